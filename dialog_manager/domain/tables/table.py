"""A table as it was read."""

from collections.abc import Iterable
from dataclasses import dataclass

from dialog_manager.domain.cells import Cells, fold


@dataclass(frozen=True)
class Table:
    columns: dict[str, Cells]
    name: str | None = None
    """Which table of the database it is, if it has a name."""
    title: str = ""
    semicolons: bool = False
    hidden: frozenset[str] = frozenset()
    """The columns that a workbook hides. They have no cells."""
    hidden_rows: int = 0

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())).codes) if self.columns else 0


def find_column(wanted: str, columns: Iterable[str]) -> str | None:
    """The column of that name, or else the one that differs only in case, spaces and punctuation."""

    def letters(name: str) -> str:
        return "".join(filter(str.isalnum, fold(name))) or name

    alike = [column for column in columns if letters(column) == letters(wanted)]
    return wanted if wanted in alike else alike[0] if alike else None
