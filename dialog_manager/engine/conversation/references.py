"""References to what was said before ("the first one", "the same area", "cheaper"), made into values.

One that points to nothing becomes `unknown(slot=@...)`, so that the reply can say so.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

from dialog_manager.acts import DONTCARE, NAME, Act, Acts, Item, NBest, nbest
from dialog_manager.compiled import Ints
from dialog_manager.domain.index import NOTHING
from dialog_manager.domain.kinds.number import comparable
from dialog_manager.engine.conversation import search
from dialog_manager.engine.conversation.namesakes import namesakes
from dialog_manager.engine.recall import Offer, offered_name, unmet
from dialog_manager.engine.setup import Language
from dialog_manager.engine.state import DialogueState
from dialog_manager.engine.user_turn import COURTESIES, wanted_name, wishes
from dialog_manager.language.anaphora import (
    ALL,
    CHECKED,
    HIGHER,
    HIGHEST,
    LAST,
    LOWER,
    LOWEST,
    MARK,
    OTHER,
    PREVIOUS,
    SAME,
    SIMILAR,
    THAN,
    THAT,
    points_back,
)
from dialog_manager.language.slots import headline_slots, profiles

if TYPE_CHECKING:
    from dialog_manager.language.understanding.quantities import Scales

_EXTREMES = {LOWEST: min, HIGHEST: max}
_ALIKE_IN = 3  # slots, for "something similar"


def resolved(state: DialogueState, language: Language, heard: NBest) -> tuple[NBest, int | None]:
    """The list, and the venue that its best hypothesis points to, which a shared name would not tell."""
    if not any(_is_reference(state, item) for each in heard for act in each.acts for item in act.items):
        return heard, None
    resolvers = [_Resolver(state, language, each.acts) for each in heard]
    entries = [(resolver.acts(), each.score) for resolver, each in zip(resolvers, heard)]
    return nbest(entries), resolvers[0].meant


def _is_reference(state: DialogueState, item: Item) -> bool:
    return points_back(item) and item.slot in state.domain.ontology.goal_slots


def _place(reference: str | None, length: int) -> int | None:
    """Where in a list "the second" or "the last" is."""
    digits = (reference or "").removeprefix(MARK)
    place = length if reference == LAST else int(digits) if digits.isdecimal() and len(digits) < 5 else 0
    return place - 1 if 0 < place <= length else None


class _Resolver:
    """Of one hypothesis."""

    def __init__(self, state: DialogueState, language: Language, acts: Acts) -> None:
        self._state, self._language, self._acts = state, language, acts
        self._plain = [item for item in wishes(acts) if not _is_reference(state, item)]
        self._compares = any(item in (SIMILAR, THAN) for item in wishes(acts))
        """If so, a name in it is the venue to compare with, and not the one wanted."""
        self._ranked: str | None = None
        self.meant: int | None = None

    @property
    def _model(self) -> int | None:
        """The venue to compare with."""
        name = wanted_name((Act("inform", tuple(self._plain)),)) if self._compares else None
        return next(iter(search.called(self._state, name)), None) if name else self._state.venue

    @property
    def _scales(self) -> "Scales":
        return self._language.understanding.scales

    def acts(self) -> Acts:
        if THAT in wishes(self._acts) and (singled := self._singled_out()):
            return singled
        result, lost = [], []
        for act in self._acts:
            items: list[Item] = []
            for item in act.items:
                refers = act.type != "unknown" and _is_reference(self._state, item)
                found = self._values(item) if refers else [item]
                items += found
                lost += [] if found or item in (THAT, THAN) else [self._unresolved(item)]
            if self._compares and act.type != "unknown":
                items = [item for item in items if item.slot != NAME or item.op == "!="]
            if self._ranked:
                items = [item for item in items if item != Item(self._ranked, DONTCARE)]
            if items or not act.items:
                result.append(Act(act.type, tuple(items)))
        return (*result, *lost[:1], *([] if lost else self._implied()))

    def _implied(self) -> list[Act]:
        """ "The cheapest" also asks what it costs, and "by the same author" asks for another."""
        said, slots = wishes(self._acts), self._state.domain.ontology.slots
        if self._ranked and slots[self._ranked].kind == "number":
            return [Act("request", (Item(self._ranked),))]
        alike = said and all(item.value == SAME and item.op == "=" for item in said)
        only = all(act.type in ("inform", *COURTESIES) for act in self._acts)
        return [Act("reqalts")] if alike and only and offered_name(self._state.prompt) else []

    def _unresolved(self, item: Item) -> Act:
        baseless = item.value in (LOWER, HIGHER) and not self._standard(item.slot)
        if item == Item(NAME, OTHER) and self._state.venue is not None and not self._state.by_name:
            return Act("reqalts")
        return Act("unknown", (Item(item.slot, SAME if baseless else item.value),))

    def _values(self, item: Item) -> list[Item]:
        if item == SIMILAR:
            return self._similar()
        if item == CHECKED:
            return self._checked()
        if item == Item(NAME, ALL):
            recall = self._state.recall
            names = recall.listed_names or [
                offer.name for offer in (recall.previous, recall.current) if offer
            ]
            return [Item(NAME, name) for name in dict.fromkeys(names)]
        if item.slot == NAME:
            listed = self._state.recall.listed
            if listed and listed[0].slot != NAME and (place := _place(item.value, len(listed))) is not None:
                return [replace(listed[place], op=item.op)]
            offer = self._offer(item.value)
            self.meant = offer.venue if offer else self.meant
            return [Item(NAME, offer.name, item.op)] if offer else []
        if item.value == SAME:
            return [replace(own, op=item.op) for own in self._standard(item.slot) if own.op == "="]
        if item.value in _EXTREMES:
            return self._best(item)
        return self._beyond(item.slot, item.value == HIGHER) if item.value in (LOWER, HIGHER) else []

    def _offer(self, reference: str | None) -> Offer | None:
        state, recall = self._state, self._state.recall
        if reference in (PREVIOUS, OTHER):
            others = namesakes(state, state.venue) if state.venue is not None and state.by_name else []
            if recall.current and others and not (recall.previous and recall.previous.venue in others):
                return Offer(recall.current.name, others[0])
            rest = [name for name in recall.listed_names if recall.current and name != recall.current.name]
            if len(rest) == 1 and len(recall.listed) == 2:
                return Offer(rest[0], None)
            return recall.current if unmet(state.prompt) is not None else recall.previous
        choices = [Offer(name, None) for name in recall.listed_names] or recall.offers
        place = _place(reference, len(choices))
        return None if place is None else choices[place]

    def _singled_out(self) -> Acts:
        """ "The Thai one", "which is cheaper?": one of the venues that have been named, the latest first."""
        state, recall = self._state, self._state.recall
        named = [venue for name in recall.listed_names for venue in search.called(state, name)]
        named = named or [v for _, v in reversed(recall.offers) if v is not None and v != NOTHING]
        rest = [act for act in self._acts if act.type not in ("inform", "reqalts", "negate")]
        if extreme := next((item for item in wishes(self._acts) if item.value in _EXTREMES), None):
            rivals = search.among(state, named, search.constraints(state))
            best = self._extreme(extreme, rivals) if len(rivals) > 1 else []
            fitting = search.among(state, rivals.tolist(), best) if best else rivals[:0]
            rest.append(Act("request", (Item(extreme.slot),)))
        else:
            fitting = search.among(state, named, self._plain)
            settled = unmet(state.prompt) is not None or fitting[:1].tolist() == [state.venue]
            if not self._plain or (settled and Act("request", (Item(NAME),)) not in rest):
                return ()
        if not len(fitting):
            return ()
        self.meant = int(fitting[0])
        return (*rest, Act("inform", (Item(NAME, search.name_of(state, self.meant)),)))

    def _similar(self) -> list[Item]:
        """The main traits of the venue, as far as some other venue shares them."""
        state, venue = self._state, self._model
        if venue is None:
            return []
        said = search.without(self._plain, NAME)
        spoken_for = [item.slot for item in wishes(self._acts)]
        alike = [Item(NAME, search.name_of(state, venue), "!=")]
        for slot in headline_slots(state.domain):
            trait = search.without(search.facts(state, venue, slot)[:1], *spoken_for)
            if trait and len(alike) <= _ALIKE_IN and len(search.matches(state, [*said, *alike, *trait])):
                alike += trait
        return alike

    def _checked(self) -> list[Item]:
        """What the user's last yes-or-no question hoped for."""
        known, hoped = profiles(self._state.domain), []
        for act in self._state.recall.last_heard:
            for item in (item for item in act.items if item.slot in known):
                if act.type == "confirm":
                    hoped.append(item)
                elif act.type == "request" and known[item.slot].is_yes_no:
                    hoped.append(Item(item.slot, known[item.slot].yes))
        return hoped

    def _standard(self, slot: str) -> list[Item]:
        """What "same" and "cheaper" compare with: the venue on offer or, failing that, the wish so far."""
        state, venue = self._state, self._model
        cell = [] if venue is None else search.facts(state, venue, slot)
        return cell or [item for item in search.constraints(state) if item.slot == slot and item.op != "!="]

    def _beyond(self, slot: str, up: bool) -> list[Item]:
        op = ">" if up else "<"
        for scale in self._scales.finer(slot):  # below the lowest price range there is still the price
            standard = self._standard(scale)
            if standard and scale == slot and profiles(self._state.domain)[slot].kind == "stars":
                bound = Item(scale, standard[0].value, op)
                return [bound] if len(search.matches(self._state, [bound])) else []
            if self._state.domain.ontology.slots[scale].kind == "number" and standard:
                bound = Item(scale, standard[0].value, op)
                if len(search.matches(self._state, [bound])):
                    return [bound]
            elif (
                scale == slot
                and scale in self._scales
                and not self._state.domain.ontology.slots[slot].applies_to
            ):
                return list(filter(None, [self._scales.third(slot, low=not up)]))  # "an older cat", of none
            elif grades := self._scales.graded(scale, op, standard[0].value if standard else None):
                return [Item(scale, grade) for grade in grades]
        return []

    def _best(self, item: Item) -> list[Item]:
        """Of venues that have no stars, the best is the dearest."""
        stars = profiles(self._state.domain)[item.slot].kind == "stars"
        for slot in self._scales.finer(item.slot) if stars else [item.slot]:
            if found := self._extreme(replace(item, slot=slot), self._searched(slot)):
                self._ranked = slot
                return found
        return []

    def _searched(self, slot: str) -> Ints:
        """The venues that meet this turn's wishes and, if any are left, the earlier ones too."""
        said = [item for item in self._plain if item.value != DONTCARE]
        old = search.without(search.constraints(self._state), slot, *(item.slot for item in self._plain))
        venues = search.matches(self._state, said + old)
        return venues if len(venues) else search.matches(self._state, said)

    def _extreme(self, item: Item, venues: Ints) -> list[Item]:
        values = comparable(search.commonest(self._state, venues, item.slot, None)[0])
        rank = self._scales.ranking(item.slot)
        return [Item(item.slot, _EXTREMES[item.value or ""](values, key=rank))] if values else []
