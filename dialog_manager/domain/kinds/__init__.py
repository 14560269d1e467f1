"""The kinds of value that a slot may hold. A new kind is a file here and a line in `KINDS`."""

from collections.abc import Mapping

from dialog_manager.domain.kinds.boolean import Boolean
from dialog_manager.domain.kinds.date import Date
from dialog_manager.domain.kinds.hours import Hours
from dialog_manager.domain.kinds.number import Number
from dialog_manager.domain.kinds.person import Person
from dialog_manager.domain.kinds.phone import Phone
from dialog_manager.domain.kinds.place import Place
from dialog_manager.domain.kinds.protocol import SlotKind
from dialog_manager.domain.kinds.text import Text
from dialog_manager.domain.kinds.time import Time

KINDS: Mapping[str, type[SlotKind]] = {
    "boolean": Boolean,
    "number": Number,
    "text": Text,
    "date": Date,
    "time": Time,
    "hours": Hours,
    "place": Place,
    "person": Person,
    "phone": Phone,
}
"""By their names in an ontology, and for a published one, the first that fits."""
