"""A user's acts as English sentences, which understanding reads back."""

from collections.abc import Iterator, Sequence

from dialog_manager.acts import DONTCARE, NAME, THIS, Act, Acts, Item
from dialog_manager.domain.domain import Domain
from dialog_manager.language.generation.descriptions import Describer
from dialog_manager.language.grammar import capitalised, listed
from dialog_manager.language.slots import SlotProfile
from dialog_manager.language.wording import USER_TEMPLATES, fill


class Utterances:
    def __init__(self, domain: Domain) -> None:
        self._describer = Describer(domain)

    def say(self, acts: Acts, variant: int = 0) -> str:
        """Any integer chooses a wording. Wanted values that another act carries are said after it."""
        parts = [part for act in acts for part in self._parts(act)] or [("null", {})]
        return " ".join(capitalised(fill(USER_TEMPLATES[key], fields, variant)) for key, fields in parts)

    def _parts(self, act: Act) -> Iterator[tuple[str, dict[str, str]]]:
        """Templates with their fields."""
        stated = [item for item in act.items if item.value is not None]
        named = [self._describer.words(item.slot) for item in act.items if item.value is None]
        if act.type == "request":
            if labels := [words.profile.label for words in named if not words.profile.is_yes_no]:
                yield "request", {"labels": listed(labels)}
            for words in (words for words in named if words.profile.is_yes_no):
                yield "request_feature", {"clause": words.clause}
        elif act.type == "options" and named:
            yield "options_for", {"labels": _own_label(named[0].profile)}
        elif act.type == "confirm" and stated:
            yield "confirm", {"description": self._described(stated)}
            return
        elif act.type == "deny" and stated:
            refused, *stated = stated
            if len(stated) == 1 and stated[0].slot == refused.slot and stated[0].value != DONTCARE:
                yield "deny", {"refused": self._described([refused]), "description": self._described(stated)}
                return
            stated.insert(0, Item(refused.slot, refused.value, "!="))
        elif act.type not in ("inform", "confirm", "deny", "unknown"):
            yield act.type if act.type in USER_TEMPLATES else "null", {}
        if wanted := [item for item in stated if item.value != DONTCARE]:
            yield "inform", {"description": self._described(wanted)}
        for item in (item for item in stated if item.value == DONTCARE):
            label = _own_label(self._describer.words(item.slot).profile)
            label = f"kind of {self._describer.entity}" if item.slot == self._describer.type_slot else label
            yield "dontcare" if item.slot == THIS else "waived", {"label": label}

    def _described(self, items: Sequence[Item]) -> str:
        if len(items) == 1 and items[0].slot == NAME and items[0].op == "=":
            return items[0].value or ""
        return self._describer.one(items)


def _own_label(profile: SlotProfile) -> str:
    """As the table has it, which is what understanding looks for."""
    return profile.subject if profile.is_yes_no else profile.label
