"""A telephone number. A cell stays as it is written; a caller's is its digits."""

import re
from typing import TYPE_CHECKING

from dialog_manager.domain.kinds.text import Text

if TYPE_CHECKING:
    from dialog_manager.domain.ontology import Slot


class Phone(Text):
    title = "phone"

    @staticmethod
    def given(slot: "Slot", value: str) -> str | None:
        """With a country code, or the slot's `region`, its length is checked against that country's plan."""
        if not re.fullmatch(r"\+?\d{7,15}", digits := re.sub(r"[ ().-]", "", value), re.ASCII):
            return None
        if not (slot.region or digits.startswith("+")):
            return digits
        import phonenumbers

        return digits if phonenumbers.is_possible_number_string(digits, slot.region or "ZZ") else None
