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
        typed = describer.words(describer.type_slot or "")
        wanted = [typed.noun(typed.value(each)) for each in types] if len(types) <= _MAX_LISTED else []
        unlisted = (NAME, describer.type_slot, *domain.venues.withheld)
        slots = [words for name, words in describer.slots.items() if name not in unlisted and words.is_noun]
        goals = [words for words in slots if words.profile.slot.is_goal and words.profile.kind != "near"]
        plain = [words for words in goals if len(domain.values(words.profile.name)) != 1]
        plain.sort(
            key=lambda words: (words.profile.slot.role != "ask", words.profile.kind in ("text", "drinks"))
        )
        searchable = [words.label for words in plain]
        details = [words.label for words in slots if not words.profile.slot.is_goal and words.label != "ID"]
        if len(details) < 2:  # those that a search does not ask for are the likeliest to be news
            details += [words.label for words in plain if words.profile.slot.role != "ask"][
                : 3 - len(details)
            ]
        else:
            del details[2:]
        self._fields = {
            "entity": describer.entity,
            "an_entity": _wanted([describer.entity]),
            "wanted": _wanted(wanted or [describer.entity]),
            "searchable": listed(searchable[:3] or ["name"], "or"),
            "details": listed(details or searchable[:2] or ["name"], "or"),
        }

    def reply(self, key: str, attempt: int = 0, **fields: object) -> str:
        return fill(self._templates[key], {**self._fields, **fields}, attempt)


def _wanted(nouns: Sequence[str]) -> str:
    if not any(map(is_plural, nouns)):
        return with_article(listed(nouns, "or"))
    return listed([noun if is_plural(noun) else with_article(noun) for noun in nouns], "or")
