"""What the chat shows, before it is known whether the output has colour."""

from typing import Literal, NamedTuple

from dialog_manager.frontends.terminal import one_line


class Line(NamedTuple):
    style: Literal["system", "user", "detail", "note", "mistake"]
    text: str
    label: str = ""
    """Stands before the text, which wraps beside it."""

    def __str__(self) -> str:
        return one_line(self.label + self.text)


SYSTEM = "System: "
USER = "You:    "
