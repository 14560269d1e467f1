"""References to what was said before ("the first one", "the same area", "cheaper"), made into values.

One that points to nothing becomes `unknown(slot=@...)`, so that the reply can say so.
"""

from dataclasses import replace
from operator import is_

import numpy as np

from dialog_manager.acts import DONTCARE, NAME, THIS, Act, Acts, Item, NBest, nbest
from dialog_manager.compiled import Ints
from dialog_manager.discourse.ground import Ground
from dialog_manager.discourse.transcript import Offer
from dialog_manager.domain.domain import per_domain
from dialog_manager.domain.index import NOTHING
from dialog_manager.domain.kinds.number import comparable
from dialog_manager.language.anaphora import (
    ALL,
    CHECKED,
    GONE,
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
from dialog_manager.language.scales import Scales
from dialog_manager.language.slots import headline_slots, profiles, type_slot
from dialog_manager.moves import (
    COURTESIES,
    asked_slot,
    asks_about_venue,
    by_slot,
    failed_search,
    find,
    inform,
    is_only,
    offered_name,
    wanted_name,
    wishes,
    without,
)

_EXTREMES = {LOWEST: min, HIGHEST: max}
_ALIKE_IN = 3  # slots, for "something similar"

_scales_of = per_domain(Scales)


def resolved(ground: Ground, heard: NBest) -> NBest:
    """The list, with each hypothesis spelt out."""
    spelt = [spelt_out(ground, each.acts) for each in heard]
    same = all(map(is_, spelt, [each.acts for each in heard]))
    return heard if same else nbest(zip(spelt, [each.score for each in heard]))


def spelt_out(ground: Ground, acts: Acts) -> Acts:
    if _refers(ground, acts):
        acts = _Resolver(ground, acts).acts()
    for rule in (_departed, _leaves_the_pick, _next_best) if ground.codec.index.venues else ():
        acts = rule(ground, acts) or acts
    return acts


def _refers(ground: Ground, acts: Acts) -> bool:
    for act in acts:
        for item in act.items:
            if item.value and item.value.startswith(MARK) and _is_reference(ground, item):
                return True
    return False


def _departed(ground: Ground, acts: Acts) -> Acts | None:
    """A question about a venue that has left the table since it was offered."""
    if not asks_about_venue(acts) or ground.venue is not None or wishes(acts):
        return None
    current = ground.transcript.current
    return (Act("unknown", (GONE,)),) if current and current.venue == NOTHING else None


def _leaves_the_pick(ground: Ground, acts: Acts) -> Acts | None:
    """ "Any", or a question about "it", after a list of names."""
    if asked_slot(ground.prompt) != NAME or not (names := ground.transcript.listed_names):
        return None
    waives = wishes(acts) == [Item(THIS, DONTCARE)] or is_only(acts, "affirm")
    if waives or (asks_about_venue(acts) and not wishes(acts) and ground.venue is None):
        return *(act for act in acts if asks_about_venue((act,))), inform(Item(NAME, names[0]))
    return None


def _next_best(ground: Ground, acts: Acts) -> Acts | None:
    """After "the cheapest", another is the next cheapest, and a further wish gets the cheapest such."""
    if (slot := ground.transcript.ranked) is None:
        return None
    said, another = wishes(acts), find(acts, "reqalts")
    if not (said or another) or by_slot(said).keys() & {slot, NAME}:
        return None
    wanted = ground.constraints()
    best = [item for item in wanted if item.slot == slot and item.op == "="]
    if not best or ground.domain.ontology.slots[slot].kind != "number":
        return None
    meets = ground.search.meeting(said + without(wanted, slot, *by_slot(said)))
    if another:
        meets[[venue for _, venue in ground.transcript.offers() if venue not in (None, NOTHING)]] = False
    nearest = ground.search.nearest(meets.nonzero()[0], slot, best)[:1]
    if not nearest:  # and the apology is then about what the user did ask for
        return *acts, inform(Item(slot, DONTCARE))
    if nearest[0] == best[0].value:
        return None
    return *acts, inform(Item(slot, nearest[0])), Act("request", (Item(slot),))


def _is_reference(ground: Ground, item: Item) -> bool:
    return points_back(item) and item.slot in ground.domain.ontology.goal_slots


def _place(reference: str | None, length: int) -> int | None:
    """Where in a list "the second" or "the last" is."""
    digits = (reference or "").removeprefix(MARK)
    place = length if reference == LAST else int(digits) if digits.isdecimal() and len(digits) < 5 else 0
    return place - 1 if 0 < place <= length else None


class _Resolver:
    """Of one hypothesis."""

    def __init__(self, ground: Ground, acts: Acts) -> None:
        self._ground, self._search, self._acts = ground, ground.search, acts
        self._plain = [item for item in wishes(acts) if not _is_reference(ground, item)]
        self._compares = any(item in (SIMILAR, THAN) for item in wishes(acts))
        """If so, a name in it is the venue to compare with, and not the one wanted."""
        self._ranked: str | None = None
        self._meant: int | None = None

    @property
    def _model(self) -> int | None:
        """The venue to compare with."""
        name = wanted_name((Act("inform", tuple(self._plain)),)) if self._compares else None
        return next(iter(self._search.called(name)), None) if name else self._ground.venue

    @property
    def _scales(self) -> Scales:
        return _scales_of(self._ground.domain)

    def acts(self) -> Acts:
        if THAT in wishes(self._acts) and (singled := self._singled_out()):
            return singled
        result, lost = [], []
        for act in self._acts:
            items: list[Item] = []
            for item in act.items:
                refers = act.type != "unknown" and _is_reference(self._ground, item)
                found = self._values(item) if refers else [item]
                items += found
                lost += [] if found or item in (THAT, THAN) else [self._unresolved(item)]
            if self._compares and act.type != "unknown":
                items = [item for item in items if item.slot != NAME or item.op == "!="]
            if self._ranked:
                items = [item for item in items if item != Item(self._ranked, DONTCARE)]
            if items or not act.items:
                result.append(Act(act.type, tuple(items)))
        if self._meant == NOTHING:
            return (Act("unknown", (GONE,)),)
        result += () if self._meant is None else self._search.pick(self._meant)
        return (*result, *(lost[:1] or [*self._same_kind(tuple(result)), *self._implied()]))

    def _same_kind(self, acts: Acts) -> list[Act]:
        """After a hotel that was asked for by name, "anything cheaper?" is about hotels."""
        ground, said, slot = self._ground, wishes(acts), type_slot(self._ground.domain)
        if slot is None or ground.venue is None or not ground.by_name or by_slot(said).keys() & {NAME, slot}:
            return []
        kind = self._search.facts(ground.venue, slot)[:1]
        wanted = ground.constraints()
        known = not kind or kind[0] in wanted or (wanted and self._search.among([ground.venue], wanted))
        return [] if known or not len(self._search.matches(said + kind)) else [inform(*kind)]

    def _implied(self) -> list[Act]:
        """ "The cheapest" also asks what it costs, and "by the same author" asks for another."""
        said, slots = wishes(self._acts), self._ground.domain.ontology.slots
        if self._ranked and slots[self._ranked].kind == "number":
            return [Act("request", (Item(self._ranked),))]
        alike = said and all(item.value == SAME and item.op == "=" for item in said)
        only = all(act.type in ("inform", *COURTESIES) for act in self._acts)
        return [Act("reqalts")] if alike and only and offered_name(self._ground.prompt) else []

    def _unresolved(self, item: Item) -> Act:
        baseless = item.value in (LOWER, HIGHER) and not self._standard(item.slot)
        if item == Item(NAME, OTHER) and self._ground.venue is not None and not self._ground.by_name:
            return Act("reqalts")
        return Act("unknown", (Item(item.slot, SAME if baseless else item.value),))

    def _values(self, item: Item) -> list[Item]:
        if item == SIMILAR:
            return self._similar()
        if item == CHECKED:
            return self._checked()
        if item == Item(NAME, ALL):
            transcript = self._ground.transcript
            names = transcript.listed_names or [
                offer.name for offer in (transcript.previous, transcript.current) if offer
            ]
            return [Item(NAME, name) for name in dict.fromkeys(names)]
        if item.slot == NAME:
            listed = self._ground.transcript.listed
            if listed and listed[0].slot != NAME and (place := _place(item.value, len(listed))) is not None:
                return [replace(listed[place], op=item.op)]
            offer = self._offer(item.value)
            self._meant = offer.venue if offer else self._meant
            return [Item(NAME, offer.name, item.op)] if offer else []
        if item.value == SAME:
            return [replace(own, op=item.op) for own in self._standard(item.slot) if own.op == "="]
        if item.value in _EXTREMES:
            return self._best(item)
        return self._beyond(item.slot, item.value == HIGHER) if item.value in (LOWER, HIGHER) else []

    def _offer(self, reference: str | None) -> Offer | None:
        ground, transcript = self._ground, self._ground.transcript
        if reference in (PREVIOUS, OTHER):
            current, previous, venue = transcript.current, transcript.previous, ground.venue
            others = self._search.namesakes(venue) if venue is not None and ground.by_name else []
            if current and others and not (previous and previous.venue in others):
                return Offer(current.name, others[0])
            rest = [name for name in transcript.listed_names if current and name != current.name]
            if len(rest) == 1 and len(transcript.listed) == 2:
                return Offer(rest[0], None)
            return current if failed_search(ground.prompt) is not None else previous
        choices = [Offer(name, None) for name in transcript.listed_names] or transcript.in_order()
        place = _place(reference, len(choices))
        return None if place is None else choices[place]

    def _singled_out(self) -> Acts:
        """ "The Thai one", "which is cheaper?": one of the venues that have been named, the latest first."""
        ground, transcript = self._ground, self._ground.transcript
        named = [venue for name in transcript.listed_names for venue in self._search.called(name)]
        named = named or [v for _, v in reversed(transcript.in_order()) if v is not None and v != NOTHING]
        rest = [act for act in self._acts if act.type not in ("inform", "reqalts", "negate")]
        if extreme := next((item for item in wishes(self._acts) if item.value in _EXTREMES), None):
            rivals = self._search.among(named, ground.constraints())
            best = self._extreme(extreme, np.array(rivals)) if len(rivals) > 1 else []
            fitting = self._search.among(rivals, best) if best else rivals[:0]
            rest.append(Act("request", (Item(extreme.slot),)))
        else:
            fitting = self._search.among(named, self._plain)
            settled = failed_search(ground.prompt) is not None or fitting[:1] == [ground.venue]
            if not self._plain or (settled and Act("request", (Item(NAME),)) not in rest):
                return ()
        if not fitting:
            return ()
        self._meant = fitting[0]
        return *rest, inform(Item(NAME, self._search.name_of(self._meant))), *self._search.pick(self._meant)

    def _similar(self) -> list[Item]:
        """The main traits of the venue, as far as some other venue shares them."""
        ground, venue = self._ground, self._model
        if venue is None:
            return []
        said = without(self._plain, NAME)
        spoken_for = [item.slot for item in wishes(self._acts)]
        alike = [Item(NAME, self._search.name_of(venue), "!=")]
        for slot in headline_slots(ground.domain):
            trait = without(self._search.facts(venue, slot), *spoken_for)  # one of several is no main trait
            if (
                len(trait) == 1
                and len(alike) <= _ALIKE_IN
                and len(self._search.matches([*said, *alike, *trait]))
            ):
                alike += trait
        return alike

    def _checked(self) -> list[Item]:
        """What the user's last yes-or-no question hoped for."""
        known, hoped = profiles(self._ground.domain), []
        for act in self._ground.transcript.last_heard:
            for item in (item for item in act.items if item.slot in known):
                if act.type == "confirm":
                    hoped.append(item)
                elif act.type == "request" and known[item.slot].is_yes_no:
                    hoped.append(Item(item.slot, known[item.slot].yes))
        return hoped

    def _standard(self, slot: str) -> list[Item]:
        """What "same" and "cheaper" compare with: the venue on offer or, failing that, the wish so far."""
        ground, venue = self._ground, self._model
        cell = [] if venue is None else self._search.facts(venue, slot)
        return cell or [item for item in ground.constraints() if item.slot == slot and item.op != "!="]

    def _beyond(self, slot: str, up: bool) -> list[Item]:
        op, slots = ">" if up else "<", self._ground.domain.ontology.slots
        for scale in self._scales.finer(slot):  # below the lowest price range there is still the price
            standard = self._standard(scale)
            if standard and scale == slot and profiles(self._ground.domain)[slot].kind == "stars":
                bound = Item(scale, standard[0].value, op)
                return [bound] if len(self._search.matches([bound])) else []
            if slots[scale].kind == "number" and standard:
                bound = Item(scale, standard[0].value, op)
                if len(self._search.matches([bound])):
                    return [bound]
            elif scale == slot and scale in self._scales and not slots[slot].applies_to:
                return list(filter(None, [self._scales.third(slot, low=not up)]))  # "an older cat", of none
            elif grades := self._scales.graded(scale, op, standard[0].value if standard else None):
                return [Item(scale, grade) for grade in grades]
        return []

    def _best(self, item: Item) -> list[Item]:
        """Of venues that have no stars, the best is the dearest."""
        stars = profiles(self._ground.domain)[item.slot].kind == "stars"
        for slot in self._scales.finer(item.slot) if stars else [item.slot]:
            if found := self._extreme(replace(item, slot=slot), self._searched(slot)):
                self._ranked = slot
                return found
        return []

    def _searched(self, slot: str) -> Ints:
        """The venues that meet this turn's wishes and, if any are left, the earlier ones too."""
        said = [item for item in self._plain if item.value != DONTCARE]
        old = without(self._ground.constraints(), slot, *(item.slot for item in self._plain))
        venues = self._search.matches(said + old)
        return venues if len(venues) else self._search.matches(said)

    def _extreme(self, item: Item, venues: Ints) -> list[Item]:
        values = comparable(self._search.commonest(venues, item.slot, None)[0])
        rank = self._scales.ranking(item.slot)
        return [Item(item.slot, _EXTREMES[item.value or ""](values, key=rank))] if values else []
