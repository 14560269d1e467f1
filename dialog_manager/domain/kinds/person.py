"""A person's name."""

from typing import TYPE_CHECKING

from dialog_manager.domain.cells import tidy
from dialog_manager.domain.kinds.text import Text

if TYPE_CHECKING:
    from dialog_manager.domain.ontology import Slot

_LONGEST = 100


class Person(Text):
    title = "person"

    @staticmethod
    def given(slot: "Slot", value: str) -> str | None:
        """A recogniser writes names in lower case, and those are the same names."""
        name = tidy(value)
        if len(name) > _LONGEST or not name.isprintable() or not any(map(str.isalpha, name)):
            return None
        return " ".join(word.title() if word.islower() and word != "and" else word for word in name.split())
