"""Making and saving a figure."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dialog_manager.errors import DialogManagerError, import_extra
from dialog_manager.files import FileKind, replacing

# Matplotlib names itself in a PNG or an SVG, and opens a PDF with a comment that no other program writes.
_OPENINGS = (
    rb"\x89PNG.{0,100}Software\0Matplotlib",
    rb"<\?xml.{0,1000}<dc:title>Matplotlib",
    rb"%PDF-1.\d\n%\xac\xdc \xab\xba",
)
PLOT = FileKind("a plot", re.compile(b"|".join(_OPENINGS), re.DOTALL).match)


def check_plot(path: Path) -> None:
    """Fail before the work that is to be plotted, if the plot could not be made."""
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise DialogManagerError(f"cannot plot to {path}: end its name in .png, .svg or .pdf")
    import_extra("matplotlib", "plot")
    PLOT.check(path)


@contextmanager
def figure_for(path: Path, inches: tuple[float, float]) -> Iterator[Any]:
    check_plot(path)
    figure = import_extra("matplotlib.figure", "plot").Figure(figsize=inches, layout="constrained")
    yield figure
    with replacing(path, PLOT) as file:
        figure.savefig(file, format=path.suffix.lower()[1:], dpi=120)


def plain(label: str) -> str:
    """A user's text as a label: $ would begin a formula, and a leading _ would hide it."""
    return label.replace("$", r"\$").replace("_", "\u200b_", label.startswith("_"))
