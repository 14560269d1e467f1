"""The kinds of value that a slot may hold. A new kind is a file here and a line in `KINDS`."""

from collections.abc import Mapping

from dialog_manager.domain.kinds.boolean import Boolean
from dialog_manager.domain.kinds.number import Number
from dialog_manager.domain.kinds.protocol import SlotKind
from dialog_manager.domain.kinds.text import Text

KINDS: Mapping[str, type[SlotKind]] = {"boolean": Boolean, "number": Number, "text": Text}
"""By their names in an ontology, the most particular first."""
