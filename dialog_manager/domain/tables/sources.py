"""The database that a path or a URL means."""

from pathlib import Path

from dialog_manager.domain.tables.database import Database
from dialog_manager.domain.tables.table_file import TableFile
from dialog_manager.errors import DomainError
from dialog_manager.files import exists, expanded, is_file, without_password


def open_database(source: str | Path, folder: Path = Path()) -> Database:
    """A table file, a SQLite file or a SQLAlchemy URL. A relative path starts from `folder`."""
    if "://" in str(source):  # SQLAlchemy is slow to import, and table files do without it
        from dialog_manager.domain.tables.sql_databases import Postgres, Server, parse_url

        url = parse_url(str(source))
        if url.get_backend_name() != "sqlite":
            return Postgres(url) if url.get_backend_name() == "postgresql" else Server(url)
        source = (url.database or "").removeprefix("file:")
    path = (folder / expanded(source)).absolute()
    if not is_file(path):
        raise DomainError(
            f"{without_password(source)}: {'a table must be a file' if exists(path) else 'no such file'}"
        )
    if not _is_sqlite(path):
        return TableFile(path)
    from dialog_manager.domain.tables.sql_databases import SqliteFile

    return SqliteFile(path)


def _is_sqlite(path: Path) -> bool:
    if path.suffix.lower() in (".db", ".sqlite", ".sqlite3"):
        return True  # not opened: closing a file drops the locks that this process's connections hold on it
    try:
        with path.open("rb") as file:
            return file.read(16) == b"SQLite format 3\0"
    except OSError as error:
        raise DomainError(f"{path}: {error.strerror}") from error
