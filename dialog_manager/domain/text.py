"""The text of a file that a person saved."""

from pathlib import Path

from bs4.dammit import UnicodeDammit

from dialog_manager.errors import DomainError


def decoded(data: bytes) -> str:
    """UTF-8, UTF-16 with a byte-order mark, or Windows-1252, which is what Excel's plain CSV is."""
    return (
        (UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or "") if data else ""
    )


def read_text(path: Path) -> str:
    try:
        return decoded(path.read_bytes())
    except OSError as error:
        raise DomainError(f"{path}: {error.strerror}") from error
