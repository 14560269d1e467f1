"""The sentences of `[replies]`, with what they say of one domain filled in."""

from collections.abc import Sequence

from dialog_manager.acts import NAME
from dialog_manager.domain.domain import Domain
from dialog_manager.errors import DomainError
from dialog_manager.language.generation.descriptions import Describer
from dialog_manager.language.grammar import is_plural, listed, with_article
from dialog_manager.language.wording import fill, reply_templates, wording_faults

_MAX_LISTED = 4


class Phrasebook:
    def __init__(self, domain: Domain) -> None:
        if faults := wording_faults(domain):
            raise DomainError("; ".join(faults[:3]))
        self.domain = domain
        self._templates = reply_templates(domain)
        self.describer = describer = Describer(domain)
        types = domain.values(describer.type_slot) if describer.type_slot else ()
        unlisted = (NAME, describer.type_slot, *domain.venues.withheld)
        slots = [words for name, words in describer.slots.items() if name not in unlisted]
        plain = [
            w
            for w in slots
            if w.profile.slot.is_goal and w.profile.kind != "near" and not w.profile.is_yes_no
        ]
        plain.sort(
            key=lambda words: (words.profile.slot.role != "ask", words.profile.kind in ("text", "drinks"))
        )
        searchable = [words.label for words in plain]
        details = [words.label for words in slots if not words.profile.slot.is_goal and words.label != "id"]
        if len(details) < 2:  # those that a search does not ask for are the likeliest to be news
            details += [words.label for words in plain if words.profile.slot.role != "ask"][:3]
        else:
            del details[2:]
        self._fields = {
            "entity": describer.entity,
            "an_entity": _wanted([describer.entity]),
            "wanted": _wanted(types if 0 < len(types) <= _MAX_LISTED else [describer.entity]),
            "searchable": listed(searchable[:3] or ["name"], "or"),
            "details": listed(details or searchable[:2] or ["name"], "or"),
        }

    def reply(self, key: str, attempt: int = 0, **fields: object) -> str:
        return fill(self._templates[key], {**self._fields, **fields}, attempt)


def _wanted(nouns: Sequence[str]) -> str:
    return listed(nouns, "or") if is_plural(nouns[0]) else with_article(listed(nouns, "or"))
