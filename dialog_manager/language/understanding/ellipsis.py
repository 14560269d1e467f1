"""What a short answer leaves unsaid, filled in from the system's last words."""

import re
from collections.abc import Iterable

from dialog_manager.acts import BOTH, DONTCARE, NAME, THIS, Act, Acts, Item
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.encoding import Codec
from dialog_manager.domain.search import Search
from dialog_manager.language.anaphora import MARK, points_back
from dialog_manager.language.english import FUNCTION_WORDS, PHRASES, PUNCTUATION, tokenise
from dialog_manager.language.message import Message
from dialog_manager.language.slots import profiles, type_slot
from dialog_manager.language.understander import Context
from dialog_manager.moves import (
    asked_slot,
    asks_about_venue,
    by_slot,
    failed_search,
    find,
    inform,
    is_only,
    items_of,
    offered_name,
    wanted_name,
    wishes,
    without,
)

_MAX_COMPARED = 50
_PROSE = 8  # spaces in a cell
_WAIVER = [Item(THIS, DONTCARE)]


class Ellipsis:
    """Of one turn. Each rule gives the acts that replace a reading, or None."""

    def __init__(self, domain: Domain, context: Context) -> None:
        self._domain, self._context, self._search = domain, context, Search(Codec(domain))
        self._failed = failed_search(context.prompt)
        self._ways = Message(context.said).relaxations if self._failed is not None else ()

    def filled(self, text: str, acts: Acts) -> Acts:
        rules = (
            self._singles_out,
            self._agrees,
            self._looks_elsewhere,
            self._goes_on_from_it,
            self._asks_what_there_is,
            self._asks_the_same,
            self._checks_another,
            self._adds_to_it,
            self._moves_on,
        )
        for rule in rules if len(self._domain.venues) else ():
            acts = rule(text, acts) or acts
        return acts

    def _agrees(self, text: str, acts: Acts) -> Acts | None:
        """ "Shall I try another area?" "Yes", or "any will do"."""
        agrees = is_only(acts, "affirm", "reqmore") or (is_only(acts, "ack") and not find(acts, "thankyou"))
        if not self._ways or not (agrees or wishes(acts) == _WAIVER):
            return None
        way = self._ways[0]
        # "Any price" would give up on the budget, when the proposal named the prices nearest to it.
        nearest = self._domain.ontology.slots[way.slot].kind == "number" and way.values
        values = [Item(way.slot, value) for value in (way.values if nearest else (DONTCARE,))]
        return (inform(*values, *_waived(way.also)),)

    def _looks_elsewhere(self, text: str, acts: Acts) -> Acts | None:
        """ "Somewhere else, then"."""
        if not (self._failed and is_only(acts, "reqalts", "affirm") and _is_worded(text, "elsewhere")):
            return None
        senses = profiles(self._domain)
        places = [
            slot for slot in by_slot(self._failed) if slot in senses and senses[slot].kind in ("area", "near")
        ]
        return (*acts, inform(*_waived(places))) if places else None

    def _goes_on_from_it(self, text: str, acts: Acts) -> Acts | None:
        """ "I do have Russian restaurants in the south." ... "Where are they?", or "Russian, then"."""
        failed, said = self._failed, wishes(acts)
        if not failed or find(acts, "reqalts", "options", "count") or any(map(points_back, said)):
            return None
        slots = {item.slot for item in said}
        repeats = bool(said) and set(said) <= set(failed) and slots != {type_slot(self._domain)}
        points = (said or asks_about_venue(acts)) and _is_worded(text, "pointing")
        wanted = [*said, *without(failed, *slots)]
        insists = repeats and _is_worded(text, "insisting")
        if not (insists or points) or NAME in by_slot(wanted) or len(self._search.matches(wanted)):
            return None
        for way in self._ways:
            dropped = (way.slot, *way.also)
            if slots.isdisjoint(dropped) and len(self._search.matches(without(wanted, *dropped))):
                return (*acts, inform(*_waived(dropped)))
        return None

    def _asks_what_there_is(self, text: str, acts: Acts) -> Acts | None:
        """ "What brand?" before any offer."""
        asked, context = items_of(acts, "request")[:1], self._context
        if not asked or context.venue is not None or wishes(acts) or NAME in by_slot(context.listed):
            return None
        slot = self._domain.ontology.slots.get(asked[0].slot)
        return (Act("options", asked),) if slot and slot.is_goal and slot.kind == "text" else None

    def _asks_the_same(self, text: str, acts: Acts) -> Acts | None:
        """ "What is the number of Sakura?" ... "And Hanami?"."""
        questions = [act for act in self._context.heard if act.type in ("request", "confirm")]
        if (
            not (questions and wanted_name(acts))
            or asks_about_venue(acts)
            or asked_slot(self._context.prompt)
        ):
            return None
        return (*acts, *questions) if _is_worded(text, "elliptical") else None

    def _checks_another(self, text: str, acts: Acts) -> Acts | None:
        """ "Do they serve wine?" ... "And beer?"; "how far is the park?" ... "And from the centre?"."""
        said, before = wishes(acts), self._context.heard
        if not (said and _is_worded(text, "follow_up")) or wanted_name(acts):
            return None
        if Act("count") in before:
            return (*acts, Act("count"))
        if not offered_name(self._context.prompt):
            return None
        if _is_worded(text, "distance"):
            return (Act("request", tuple(Item(item.slot) for item in said)),)
        checked = by_slot(items_of(before, "confirm"))
        return (Act("confirm", tuple(said)),) if all(item.slot in checked for item in said) else None

    def _adds_to_it(self, text: str, acts: Acts) -> Acts | None:
        """ "With a shed" ... "And water too", of a column in which a row may have both."""
        said, before = wishes(acts), wishes(self._context.heard)
        column = self._domain.venues.columns.get(said[0].slot) if len(said) == 1 else None
        if column is None or not _is_worded(text, "adding"):
            return None
        both = [item for item in (*before, *said) if item.slot == said[0].slot]
        plain = all(item.op == "=" and item.value != DONTCARE and not points_back(item) for item in both)
        if len(set(both)) != 2 or not plain or not column.has_lists:
            return None
        joined = Item(said[0].slot, BOTH.join(item.value or "" for item in dict.fromkeys(both)))
        return tuple(inform(joined) if act == inform(*said) else act for act in acts)

    def _moves_on(self, text: str, acts: Acts) -> Acts | None:
        """After a restaurant, "cocktails afterwards" are for the other kind of place that serves them."""
        ontology, venue, slots = self._domain.ontology, self._context.venue, by_slot(wishes(acts))
        if ontology.parent is None or venue is None or not _is_worded(text, "next_stop"):
            return None
        kinds = {kind for slot in slots if slot in ontology.slots for kind in self._search.kinds_with(slot)}
        kinds.difference_update(self._search.facts(venue, ontology.parent))
        return (
            (*acts, inform(*kinds))
            if len(kinds) == 1 and slots.keys().isdisjoint((NAME, ontology.parent))
            else None
        )

    def _singles_out(self, text: str, acts: Acts) -> Acts | None:
        """ "The one on Canal Street", of venues that share a name or have just been read out."""
        context, search, name = self._context, self._search, wanted_name(acts)
        place = (name or "").removeprefix(MARK)
        if name != place and place.isdecimal() and int(place[:9]) > len(context.listed) > 0:
            name, acts = None, tuple(act for act in acts if not wanted_name((act,)))  # as in "Quay 14"
        if find(acts, "count", "options") or any(map(points_back, wishes(acts))):
            return None
        if name is not None:
            venues = search.called(name)
            meant = self._meant(venues, text, acts) if venues[1:] else None
            return None if meant is None else (*acts, *search.pick(meant))
        if asked_slot(context.prompt) == NAME and not find(acts, "reqalts"):
            venues = [venue for item in context.listed for venue in search.called(item.value or "")]
        elif context.venue is not None and context.by_name and (others := search.namesakes(context.venue)):
            venues = [*others, context.venue]
        else:
            return None
        if is_only(acts, "reqalts"):
            meant = next((venue for venue in venues if venue > (context.venue or 0)), None)
        else:
            meant = self._meant(venues, text, acts)
        if meant is None:
            return None
        kept = (act for act in acts if act.type not in ("reqalts", "unknown", "unsupported", "null"))
        return (*kept, inform(Item(NAME, search.name_of(meant))), *search.pick(meant))

    def _meant(self, venues: list[int], text: str, acts: Acts) -> int | None:
        """The venue whose own words the text quotes, or else the first that the turn's wishes fit."""
        wanted = [item for item in without(wishes(acts), NAME) if item.value != DONTCARE]
        venues = self._search.among(venues, wanted)[:_MAX_COMPARED]
        said = set(tokenise(text)) - FUNCTION_WORDS - PUNCTUATION - {"1"}
        quoted = [len(said & self._own_words(venue)) for venue in venues] if said and venues[1:] else []
        if quoted and quoted.count(max(quoted)) == 1:
            return venues[quoted.index(max(quoted))]
        return venues[0] if venues and wanted else None

    def _own_words(self, venue: int) -> set[str]:
        """Of its name and its address, say, which no rule listens for. Prose would fit anything."""
        details = (name for name, slot in self._domain.ontology.slots.items() if not slot.is_goal)
        cells = (value for slot in (NAME, *details) for value in self._domain.venues.cell(venue, slot))
        return {word for value in cells if value.count(" ") < _PROSE for word in tokenise(value)}


def _is_worded(text: str, manner: str) -> bool:
    """Whether the words are in one of the `[manners]` of phrases.toml."""
    return re.search(PHRASES["manners"][manner], text, re.IGNORECASE) is not None


def _waived(slots: Iterable[str]) -> list[Item]:
    return [Item(slot, DONTCARE) for slot in slots]
