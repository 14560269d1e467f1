"""Making and saving a figure."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dialog_manager.errors import DialogManagerError, import_extra
from dialog_manager.files import replacing


def check_plot(path: Path) -> None:
    """Fail before the work that is to be plotted, if the plot could not be made."""
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise DialogManagerError(f"cannot plot to {path}: end its name in .png, .svg or .pdf")
    import_extra("matplotlib", "plot")


@contextmanager
def figure_for(path: Path, inches: tuple[float, float]) -> Iterator[Any]:
    check_plot(path)
    figure = import_extra("matplotlib.figure", "plot").Figure(figsize=inches, layout="constrained")
    yield figure
    with replacing(path) as file:
        figure.savefig(file, format=path.suffix.lower()[1:], dpi=120)


def plain(label: str) -> str:
    """A user's text as a label: $ would begin a formula, and a leading _ would hide it."""
    return label.replace("$", r"\$").replace("_", "\u200b_", label.startswith("_"))
