"""What orders the offers of one task and is told with them: times, nearness, a street, opening hours."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from dialog_manager.acts import DONTCARE, NAME, NONE, THIS, Act, Acts, Item
from dialog_manager.compiled import Floats, Ints
from dialog_manager.discourse.ground import Ground
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.kinds import hours
from dialog_manager.domain.kinds.place import Point, as_value, distances, point
from dialog_manager.domain.kinds.time import DAY
from dialog_manager.language.anaphora import HIGHER, HIGHEST, LOWER, LOWEST, SAME
from dialog_manager.language.errands.senses import doors, ends_something, is_on, weekday_slot
from dialog_manager.language.message import remark
from dialog_manager.moves import by_slot, find, inform, items_of, offered_name, wanted_name, wishes, without


class Preferences:
    """None of it is in the belief: the last thing that the caller probably said of each holds."""

    def __init__(self, domain: Domain) -> None:
        ontology = domain.ontology
        self._domain, self._slots = domain, ontology.columns
        timed = [name for name in ontology.of_kind("date", "time") if self._slots[name].is_goal]
        timed = [name for name in timed if name not in (doors(domain) or ())]
        self._timed = sorted(
            timed, key=lambda name: (ends_something(name, self._slots[name]), self._slots[name].kind)
        )
        self._hours = next(iter(ontology.of_kind("hours")), None)
        self._place = next(iter(ontology.of_kind("place")), None)
        self._has_own = bool(timed or ontology.untracked)
        self._essential = [name for name, slot in self._slots.items() if slot.essential]
        self._wanted: dict[str, Item] = {}
        self._question: Act | None = None
        """About the hours or the distance, until a reply has answered it."""

    @property
    def _asked(self) -> tuple[Item, ...]:
        return self._question.items if self._question else ()

    def _is_told_here(self, slot: str) -> bool:
        return slot in (self._hours, self._place)

    def _is_worded(self, slot: str) -> bool:
        """A leaning towards a value that could be searched by orders the offers, and picks none."""
        return slot in self._slots and self._slots[slot].is_goal and self._slots[slot].kind == "text"

    def resolved(self, ground: Ground, acts: Acts, locate: Callable[[str], Point | None]) -> Acts:
        """With "a later one" as a bound, "near me" as a point, and "the nearest" or "the last" by name."""
        if not (find(acts, "prefer") or (self._has_own and any(map(self._is_own_wish, wishes(acts))))):
            return acts
        acts = tuple(part for act in acts for part in self._spelt_out(ground, act, locate))
        preferred, said = items_of(acts, "prefer"), wishes(acts)
        if all(self._is_worded(item.slot) for item in preferred) or find(acts, "reqalts"):
            return acts
        if name := wanted_name(acts):  # it may choose among venues of one name
            rank, rows = self._rank(self._with(preferred, True)), ground.search.called(name)
            if rank is None or not rows:
                return acts
            return *acts, *ground.search.pick(min(rows, key=rank.__getitem__))
        if any((item.value or "").startswith("@") for item in said):
            return acts
        changes_kind = self._changes_kind(ground, said)
        wanted = said + ([] if changes_kind else without(ground.constraints(), *by_slot(said)))
        known = by_slot(wanted)
        matches = ground.search.matches(wanted)
        if not len(matches) or not known.keys() >= set(self._essential):
            return acts
        rank = self._rank(self._with(preferred, changes_kind))
        best = int(matches[0] if rank is None else matches[rank[matches].argmin()])
        return *acts, inform(Item(NAME, ground.search.name_of(best))), *ground.search.pick(best)

    def _changes_kind(self, ground: Ground, said: Sequence[Item]) -> bool:
        parent = self._domain.ontology.parent
        return any(item.slot == parent and item not in ground.constraints() for item in said)

    def _is_own_wish(self, item: Item) -> bool:
        relative = item.slot in self._timed and item.value in (LOWER, HIGHER, LOWEST, HIGHEST)
        return relative or item.slot in self._domain.ontology.untracked

    def _spelt_out(self, ground: Ground, act: Act, locate: Callable[[str], Point | None]) -> Iterator[Act]:
        if act.type not in ("inform", "prefer"):
            yield act
            return
        own = [item for item in act.items if item.value and (act.type == "prefer" or self._is_own_wish(item))]
        yield from remark(act.type, *(item for item in act.items if item not in own))
        for item in own:
            if item.value in (LOWER, HIGHER):
                slot = next((name for name in self._wanted if name in self._timed), item.slot)
                cell = () if ground.venue is None else self._domain.venues.cell(ground.venue, slot)
                bound = [Item(slot, value, ">" if item.value == HIGHER else "<") for value in cell[:1]]
                yield inform(*bound) if bound else Act("unknown", (Item(slot, SAME),))
            elif item.slot == self._place:
                origin = locate(item.value or "")
                yield (
                    Act("prefer", (Item(item.slot, as_value(origin)),)) if origin else Act("lacking", (item,))
                )
            elif self._is_worded(item.slot) and item.slot in by_slot(ground.constraints()):
                yield inform(item)  # "a hotel", after a guest house was wanted
            elif item.slot in self._slots:
                yield Act("prefer", (item,))

    def _with(self, items: Sequence[Item], afresh: bool) -> dict[str, Item]:
        """One time orders the offers: the last that was spoken of."""
        wanted = {} if afresh else dict(self._wanted)
        for item in (item for item in items if item.slot in self._slots):
            if item.slot in self._timed:
                wanted = {slot: each for slot, each in wanted.items() if slot not in self._timed}
            wanted[item.slot] = item
        return {slot: item for slot, item in wanted.items() if item.value != DONTCARE}

    def note(self, ground: Ground, acts: Acts) -> None:
        """Of the acts that the caller probably made, before they are tracked."""
        if not (self._timed or self._wanted or self._hours or self._place or find(acts, "prefer")):
            return
        said = wishes(acts)
        bounds = [
            item for item in said if item.slot in self._timed and (item.op != "=" or item.value == DONTCARE)
        ]
        preferred = [*sorted(bounds, key=lambda item: item.op.startswith(">")), *items_of(acts, "prefer")]
        afresh = bool(self._wanted) and self._changes_kind(ground, said)
        if preferred or afresh or (self._timed and not len(ground.codec.index.rank)):
            self._wanted = self._with(preferred, afresh)
            ground.codec.order(self._rank(self._wanted))
        for act in (act for act in acts if act.type in ("request", "about", "confirm")):
            if asked := tuple(item for item in act.items if self._is_told_here(item.slot)):
                self._question = Act(act.type, asked)

    def _rank(self, wanted: dict[str, Item]) -> Floats | None:
        """Those that meet a wish come first, then the nearest, then by time."""
        columns, venues = self._domain.venues.columns, np.arange(len(self._domain.venues), dtype=np.int32)
        keys = []
        for slot, item in sorted(wanted.items(), key=lambda entry: entry[0] == self._place):
            if slot == self._place and (origin := point(item.value or "")):
                metres = distances(columns[slot], origin)
                keys.append(np.where(metres < 1, np.inf, metres))  # a venue is not near itself
            elif slot not in self._timed:
                misses = [not self._meets(value, item) for value in columns[slot].values]
                keys.append(np.array([*misses, True], np.float64)[columns[slot].firsts(venues)])
        chosen = next((item for item in wanted.values() if item.slot in self._timed), None)
        latest = chosen is not None and (chosen.value == HIGHEST or chosen.op.startswith("<"))
        dates = [slot for slot in self._timed[:1] if self._slots[slot].kind == "date"]
        for slot in dict.fromkeys([*dates, *([chosen.slot] if chosen else []), *self._timed[:2]]):
            places = np.argsort(np.argsort(columns[slot].values)) * (-1 if latest else 1)
            keys.append(np.append(places, np.inf)[columns[slot].firsts(venues)])
        return np.argsort(np.lexsort(keys[::-1])).astype(np.float64) if keys else None

    def ordered(self, venues: Ints) -> Ints:
        """As they would be offered, less those that are closed when the caller wants one open."""
        if self._hours and (wish := self._wanted.get(self._hours)):
            column = self._domain.venues.columns[self._hours]
            is_open = np.array([*(self._meets(value, wish) for value in column.values), False])
            venues = venues[is_open[column.firsts(venues.astype(np.int32))]]
        rank = self._rank(self._wanted)
        return venues if rank is None else venues[rank[venues].argsort()]

    def _meets(self, value: str, wish: Item) -> bool:
        if wish.slot != self._hours:
            return is_on(value, wish.value or "")
        week, when = hours.read_week(value), hours.read_wish(wish.value or "")
        return bool(week and when and hours.is_open(week, *when, wish.op))

    def for_tracker(self, acts: Acts) -> Acts:
        """A question that is answered here is, to the tracker, one about the venue."""

        def stand_ins(act: Act) -> Iterator[Act]:
            own = [item for item in act.items if self._is_told_here(item.slot)]
            if not own or act.type not in ("request", "confirm"):
                yield act
                return
            yield from remark(act.type, *(item for item in act.items if item not in own))
            yield Act("request", (Item(own[0].slot if own[0].slot in self._domain.ontology.slots else NAME),))

        return tuple(part for act in acts for part in stand_ins(act)) if self._question else acts

    def completed(self, ground: Ground, said: Acts, venue: int | None, position: Point | None) -> Acts:
        """A reply about a venue, with what it owes the caller of all this."""
        if venue is None or not (self._timed or self._wanted or self._question or self._hours):
            return said
        if len(offers := [act for act in said if offered_name((act,))]) != 1:
            return said
        offer, new = offers[0], find(said, "new") is not None
        remarks: list[Act] = []
        facts, asked = list(offer.items), [item.slot for item in self._asked]
        if new and (self._timed or self._wanted):
            facts = self._introduced(ground, venue, facts, said)
        for slot, wish in self._wanted.items() if new else ():
            if slot not in self._timed and not self._is_told_here(slot):
                facts = without(facts, slot) + ground.search.facts(venue, slot)
                meets = any(self._meets(value, wish) for value in self._domain.venues.cell(venue, slot))
                remarks += remark("unmet", wish) * (not meets)
        if self._hours and (
            self._hours in (*asked, *by_slot(facts)) or (new and self._hours in self._wanted)
        ):
            fact, verdict = self._opening(ground, venue, self._hours)
            facts, remarks = [*without(facts, self._hours), fact], [*remarks, *verdict]
        if self._place and (self._place in asked or (new and self._place in self._wanted)):
            remarks += self._distance(venue, self._place, position)
        if facts == list(offer.items) and not remarks and not asked:
            return said
        questions = dict.fromkeys((*items_of(said, "asked"), *map(Item, asked)))
        answered = [item for item in questions if not (asked and item.slot == NAME)]
        kept = [replace(act, items=tuple(facts)) if act is offer else act for act in said]
        return *(act for act in kept if act.type != "asked"), *remark("asked", *answered), *remarks

    def _introduced(self, ground: Ground, venue: int, facts: list[Item], said: Acts) -> list[Item]:
        """An offer states the wishes that it meets and its times. A journey needs no other description."""
        wished = [
            slot for slot in by_slot(ground.constraints()) if slot != NAME and not self._is_told_here(slot)
        ]
        if self._essential:
            kept = {NAME, *wished, *by_slot(items_of(said, "asked"))}
            facts = [item for item in facts if item.slot in kept and item.slot not in self._essential]
        weekly = weekday_slot(self._domain) is not None
        times = [
            slot
            for slot in self._timed
            if slot in wished or not (weekly and self._slots[slot].kind == "date")
        ]
        facts = [item for item in facts if item.slot not in times or item.value == NONE]
        for slot in (*self._essential, *(slot for slot in wished if slot not in times), *times):
            facts += [] if slot in by_slot(facts) else ground.search.facts(venue, slot)
        return facts

    def _opening(self, ground: Ground, venue: int, slot: str) -> tuple[Item, Acts]:
        """The hours of the day in question, and the answer if the question was yes or no."""
        if not (cell := self._domain.venues.cell(venue, slot)):
            return Item(slot, NONE), ()
        asked = [item for item in self._asked if item.slot == slot]
        tests = asked or [
            item for item in (*ground.constraints(), *self._wanted.values()) if item.slot == slot
        ]
        week, when = hours.read_week(cell[0]), hours.read_wish(tests[0].value or "") if tests else None
        if week is None or when is None:
            return Item(slot, cell[0]), ()
        (day, time), checks = when, self._question is not None and self._question.type == "confirm"
        meets = self._meets(cell[0], tests[0])
        if checks:
            verdict = remark("yes" if meets else "no", tests[0])
        else:
            verdict = () if meets or asked else remark("unmet", tests[0])
        if day is not None and time is not None and any(time + DAY < closes for _, closes in week[day - 1]):
            day = (day - 1) % 7  # it is still open from the night before
        return Item(slot, cell[0] if day is None else hours.of_day(week, day)), verdict

    def _distance(self, venue: int, slot: str, position: Point | None) -> Acts:
        origin = point(self._wanted[slot].value or "") if slot in self._wanted else position
        if origin is None:
            return (Act("lacking", (Item(slot, "@here"),)),)
        metres = distances(self._domain.venues.columns[slot], origin)[venue]
        return (Act("distance", (Item(THIS, str(round(metres)) if np.isfinite(metres) else NONE),)),)

    def note_said(self, said: Acts) -> None:
        if self._question and any(self._is_told_here(item.slot) for item in items_of(said, "asked")):
            self._question = None
