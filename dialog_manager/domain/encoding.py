"""The edge between names and integers."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from dialog_manager.acts import DONTCARE, NAME, NONE, RANGE_OPERATORS, REMARKS, THIS, Act, Acts, Item, NBest
from dialog_manager.compiled import Floats, Records
from dialog_manager.domain import matching
from dialog_manager.domain.cells import fold
from dialog_manager.domain.domain import Domain, per_domain
from dialog_manager.domain.index import ANY, MEMBERS, NOTHING, index_of, slot_names
from dialog_manager.domain.kinds import KINDS
from dialog_manager.domain.observation import ASKED, HYPOTHESIS, ITEM, Aside, Move, Observation
from dialog_manager.errors import LimitError

MAX_SETS = 500
_MOST_RECALLED = 4096

Found = TypeVar("Found")
Coded = tuple[int, int, int, bool]
"""An ITEM: move, slot, value, implied."""

_NAMES = {move.value: move.name.lower() for move in Move}
_BARE_MOVES = {
    move.name.lower(): move
    for move in Move
    if move.name in "HELLO REQMORE REPEAT BYE AFFIRM NEGATE REQALTS RESTART THANKYOU ACK".split()  # noqa: SIM905
}
_QUESTIONS = {"confirm": Move.CONFIRM, "select": Move.SELECT, "confreq": Move.ASSUME, "request": Move.ASSUME}

_UNCODED = REMARKS | {"unknown", "pick"}
_ASIDES = dict.fromkeys(("inform", "help", "unknown", "unsupported", "restart"), Aside.OTHER.value)
_ASIDES |= dict.fromkeys(("options", "count"), Aside.SURVEY.value)


class Codec:
    """Encodes and decodes the acts of one dialogue.

    "Under 500" and "Chinese or Indian" are each one candidate goal, a set, which is added to the index.
    """

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.index = index_of(domain)
        self.slots = slot_names(domain)
        self._numbers = _slot_numbers(domain)
        self._sizes: list[int] = self.index.slots["values"].tolist()
        self._sets: list[tuple[Item, ...]] = []
        self._known = _translations(domain)

    def _recalled(self, key: Hashable, translate: Callable[..., Found], *what: Any) -> Found:
        """Both sides say much the same in every dialogue, and only a set is one dialogue's own."""
        if (found := self._known.get(key)) is None:
            found = translate(*what)
            if not self._sets:
                if len(self._known) >= _MOST_RECALLED:
                    self._known.clear()
                self._known[key] = found
        return found

    def order(self, rank: Floats | None) -> None:
        """Have venues offered from the lowest rank, or with None in the table's order."""
        if rank is not None or len(self.index.rank):
            self.index = self.index._replace(rank=np.zeros(0) if rank is None else np.array(rank, np.float64))

    def slot(self, name: str) -> int:
        slot = self._numbers.get(name)
        return self._numbers.get(fold(name), NOTHING) if slot is None else slot

    def value(self, slot: int, text: str | None) -> int:
        """The number of a goal slot's value, or NOTHING if the domain lacks it."""
        if text is None or not 0 <= slot < self.index.goals:
            return NOTHING
        if text.lower() == DONTCARE:
            return ANY
        position = self.domain.position(self.slots[slot], text)
        return NOTHING if position is None else position + 1

    def items(self, slot: int, value: int) -> tuple[Item, ...]:
        """A slot and value by name. A set gives several items."""
        name = self.slots[slot]
        if value >= self._sizes[slot]:
            return self._sets[value - self._sizes[slot]]
        if value > ANY:
            return (Item(name, self.domain.values(name)[value - 1]),)
        return (Item(name, DONTCARE if value == ANY else NONE),)

    def names(self, slot: int, value: int) -> Sequence[str]:
        """A value as a belief shows it. A range is one name, such as `>=3`, and an "either" is several."""
        if ANY < value < self._sizes[slot]:
            return self.domain.values(self.slots[slot])[value - 1 : value]
        items = self.items(slot, value)
        if items[0].op == "=":
            return [item.value or "" for item in items]
        return [" and ".join(f"{item.op}{item.value}" for item in items)]

    def shared_out(
        self, slot: int, values: Sequence[int], probabilities: Sequence[float], negligible: float
    ) -> dict[str, float]:
        """The probability of each name. An "either" shares its own among its values."""
        plain = self.domain.values(self.slots[slot])
        named: dict[str, float] = {}
        for value, p in zip(values, probabilities):
            if p <= negligible:
                continue
            if ANY <= value <= len(plain):
                name = plain[value - 1] if value != ANY else DONTCARE
                named[name] = named.get(name, 0.0) + p
            else:
                for name in (names := self.names(slot, value)):
                    named[name] = named.get(name, 0.0) + p / len(names)
        return named

    def observation(
        self, system: Sequence[Coded], heard: NBest, from_asr: NBest | None = None, stated: bool = False
    ) -> Observation:
        items: list[Coded] = []
        hypotheses = []
        share = 0.5 if from_asr else 1.0
        for source, hypotheses_of in enumerate((heard, from_asr or ())):
            for hypothesis in hypotheses_of:
                coded, aside, namesake = self._recalled(hypothesis.acts, self._hypothesis, hypothesis.acts)
                start, score = len(items), hypothesis.score * share
                items += coded
                hypotheses.append((start, len(items), score, source, score, aside, namesake))
        arrays = np.array(system, ITEM), np.array(items, ITEM), np.array(hypotheses, HYPOTHESIS)
        return Observation(*arrays, stated)

    def _hypothesis(self, acts: Acts) -> tuple[list[Coded], int, int]:
        return self.user_items(acts), *_beside(acts)

    def user_items(self, acts: Acts) -> list[Coded]:
        """Parts that are ill-formed or outside the domain are left out."""
        coded: list[Coded] = []
        for act in acts:
            if act.type in _BARE_MOVES:
                coded.append((_BARE_MOVES[act.type], NOTHING, NOTHING, False))
            if act.items and act.type not in _UNCODED:
                coded += self._user_act(act)
        return coded

    def can_use(self, wish: Item) -> bool:
        """Whether a wish or refusal bears on the search."""
        if not 0 <= (slot := self.slot(wish.slot)) < self.index.goals:
            return False
        kind = self.domain.ontology.slots[self.slots[slot]].kind
        if KINDS[kind].is_test("=", wish.value or ""):
            return True
        if wish.op == "=" and self.domain.conjuncts(self.slots[slot], wish.value or ""):
            return True
        return wish.op in ("=", "!=") and self.value(slot, wish.value) != NOTHING

    def _user_act(self, act: Act) -> Iterator[Coded]:
        wishes: dict[int, list[Item]] = {}
        for item in act.items:
            slot = self.slot(item.slot)
            if item.value is None:
                if act.type == "request" and slot != NOTHING:
                    yield Move.REQUEST, slot, NOTHING, False
            elif item.slot == THIS:
                if item.value.lower() == DONTCARE and item.op == "=" and act.type not in ("deny", "confirm"):
                    yield Move.INFORM, ASKED, ANY, False
            elif act.type == "confirm" and slot != NOTHING and (slot >= self.index.goals or item.op == "!="):
                yield Move.REQUEST, slot, NOTHING, False  # the true value answers the question
            elif item.op == "!=":
                if (value := self.value(slot, item.value)) > ANY:
                    yield Move.EXCLUDE, slot, value, False
            elif 0 <= slot < self.index.goals:
                wishes.setdefault(slot, []).append(item)
        for slot, items in wishes.items():
            if act.type == "deny":
                move = Move.DENY if len(items) > 1 else Move.EXCLUDE
                if items[0].op == "=" and (value := self.value(slot, items[0].value)) != NOTHING:
                    yield (Move.DENY if value == ANY else move), slot, value, False
                items = items[1:]
            if (value := self.constraint(slot, items)) != NOTHING:
                yield (Move.CONFIRM if act.type == "confirm" else Move.INFORM), slot, value, False
            elif act.type == "confirm":
                yield Move.REQUEST, slot, NOTHING, False

    def constraint(self, slot: int, items: Sequence[Item]) -> int:
        """The one value that an act's items on a goal slot add up to, or NOTHING."""
        if len(items) == 1 and items[0].op == "=" and (value := self.value(slot, items[0].value)) != NOTHING:
            return value
        name = self.slots[slot]
        if items and items[-1].op == "=" and self.domain.conjuncts(name, items[-1].value or ""):
            return self._set(slot, (Item(name, items[-1].value),))
        values = {self.value(slot, item.value) for item in items if item.op == "="} - {NOTHING}
        if ANY in values:
            return ANY
        if not values:
            # A number or a time that no venue has is a search that finds nothing, not noise.
            kind = KINDS[self.domain.ontology.slots[name].kind]
            tests = [item for item in items if kind.is_test(item.op, item.value or "")]
            tests = [item for item in tests if item.op in RANGE_OPERATORS] or tests[-1:]
            return self._set(slot, tuple(Item(name, t.value, t.op) for t in tests)) if tests else NOTHING
        if len(values) > 1:
            return self._set(slot, tuple(self.items(slot, value)[0] for value in sorted(values)))
        return values.pop() if values else NOTHING

    def _set(self, slot: int, items: tuple[Item, ...]) -> int:
        if items in self._sets:
            return self._sizes[slot] + self._sets.index(items)
        if len(self._sets) == MAX_SETS:
            raise LimitError(f"a dialogue may mention {MAX_SETS} ranges and alternatives; start again")
        index, members = self.index, self._members(slot, items)
        venues = np.zeros(index.sets.shape[1], np.int64)
        matching.having_any(index, venues, slot, np.array(members, np.int64))
        conjuncts = self.domain.conjuncts(items[0].slot, items[0].value or "")
        for member in members if conjuncts else ():
            matching.keep(index, venues, slot, member)
        applies = index.applies[:, members if slot == index.parent else [ANY]].any(axis=1)
        named = [*members, *[NOTHING] * MEMBERS][:MEMBERS] if items[0].op == "=" else [NOTHING] * MEMBERS
        self._sets.append(items)
        self.index = index._replace(
            sets=np.vstack([index.sets, venues]),
            members=np.vstack([index.members, named]),
            applies=np.ascontiguousarray(np.column_stack([index.applies, applies])),
        )
        return self._sizes[slot] + len(self._sets) - 1

    def _members(self, slot: int, items: tuple[Item, ...]) -> list[int]:
        if conjuncts := self.domain.conjuncts(items[0].slot, items[0].value or ""):
            return [self.value(slot, value) for value in conjuncts]
        if len(items) > 1 and items[0].op == "=":
            return [self.value(slot, item.value) for item in items]
        column = self.domain.venues.columns[self.slots[slot]]
        kind = KINDS[self.domain.ontology.slots[self.slots[slot]].kind]
        tests = [kind.meeting(column, item.op, item.value or "") for item in items]
        return (np.flatnonzero(np.all(tests, axis=0)) + 1).tolist()

    def system_items(self, acts: Acts, venue: int | None = None) -> list[Coded]:
        """`venue` says which of several with one name is meant."""
        return self._recalled((acts, venue), self._system_items, acts, venue).copy()

    def _system_items(self, acts: Acts, venue: int | None) -> list[Coded]:
        coded: list[Coded] = []
        for act in acts:
            if act.type == "inform":
                coded += self._system_inform(act.items, venue)
            elif act.type in _QUESTIONS:
                coded += self._system_question(act)
            elif act.type in ("hello", "reqmore", "repeat", "bye"):
                coded.append((_BARE_MOVES[act.type], NOTHING, NOTHING, False))
        return coded

    def _system_question(self, act: Act) -> Iterator[Coded]:
        if act.type == "select":
            pairs = [(self.slot(item.slot), [item]) for item in act.items]
            stated = [(s, self.constraint(s, item)) for s, item in pairs if 0 <= s < self.index.goals]
        else:
            stated = self._constraints(act.items)
        yield from ((_QUESTIONS[act.type], slot, value, False) for slot, value in stated)
        for item in act.items:
            if item.value is None and 0 <= (slot := self.slot(item.slot)) < self.index.goals:
                yield Move.REQUEST, slot, NOTHING, False

    def _system_inform(self, items: tuple[Item, ...], venue: int | None) -> Iterator[Coded]:
        name = next((item.value for item in items if item.slot == NAME and item.op == "="), None)
        others = [item for item in items if item.slot != NAME]
        if name == NONE:
            yield Move.NO_MATCH, NOTHING, NOTHING, False
            yield from ((Move.NO_MATCH, slot, value, False) for slot, value in self._constraints(others))
            for item in items:
                if item.op == "!=" and (value := self.value(self.slot(item.slot), item.value)) > ANY:
                    yield Move.EXCLUDE, self.slot(item.slot), value, False
            return
        if name is not None:
            venue = self.venue_named(name) if venue is None else venue
            yield Move.OFFER, self.index.name, venue, False
        for item in others:
            if (slot := self.slot(item.slot)) != NOTHING:
                is_goal = slot < self.index.goals
                value = self.value(slot, item.value) if is_goal else self._detail(venue, slot, item.value)
                yield Move.INFORM, slot, value, False

    def _detail(self, venue: int | None, slot: int, text: str | None) -> int:
        """Its number, if the venue has it. An index of all the phone numbers would cost too much."""
        if venue is None or venue == NOTHING:
            return NOTHING
        column = self.domain.venues.columns[self.slots[slot]]
        return next((at + 1 for at in column.held(venue) if column.values[at] == text), NOTHING)

    def _constraints(self, items: Sequence[Item]) -> list[tuple[int, int]]:
        by_slot: dict[int, list[Item]] = {}
        for item in items:
            if item.value is not None and item.op != "!=" and 0 <= self.slot(item.slot) < self.index.goals:
                by_slot.setdefault(self.slot(item.slot), []).append(item)
        return [(slot, self.constraint(slot, same)) for slot, same in by_slot.items()]

    def venue_named(self, name: str) -> int:
        """The first venue with this name, or NOTHING."""
        value = self.value(self.index.name, name)
        return matching.first_with(self.index, self.index.name, value) if value > ANY else NOTHING

    def system_acts(self, coded: Records) -> Acts:
        """The act that expansion or a plug-in wrote, by name."""
        items = tuple(coded.tolist())
        return self._recalled(("reply", items), self._system_acts, items)

    def _system_acts(self, coded: Sequence[Coded]) -> Acts:
        parts: dict[str, list[Item]] = {}
        for move, slot, value, _ in coded:
            kind = _NAMES[move]
            if kind == "offer":
                name = self.domain.venues.cell(value, NAME)[0]
                parts.setdefault("inform", []).append(Item(NAME, name))
            elif kind in ("inform", "answer", "no_match"):
                named = (Item(NAME, NONE),) if slot == NOTHING else self.items(slot, value)
                parts.setdefault("inform", []).extend(named)
            elif kind in ("exclude", "unavoided"):
                parts.setdefault("inform" if kind == "exclude" else "unmet", []).append(
                    self.refusal(slot, value)
                )
            else:
                parts.setdefault("confreq" if kind == "assume" else kind, []).extend(self._named(slot, value))
        return tuple(Act(act_type, tuple(items)) for act_type, items in parts.items())

    def user_acts(self, coded: Records) -> Acts:
        """A simulated user's act by name: the inverse of `user_items`."""
        acts: list[Act] = []
        for move, slot, value, implied in coded.tolist():
            act_type = "inform" if move == Move.EXCLUDE else _NAMES[move]
            if move == Move.EXCLUDE:
                named: tuple[Item, ...] = (self.refusal(slot, value),)
            elif implied or slot == ASKED:
                named = (Item(THIS, DONTCARE),) if move == Move.INFORM else ()
            else:
                named = self._named(slot, value)
            last = acts[-1] if acts else Act("")
            same_slot = bool(named) and any(item.slot == named[0].slot for item in last.items)
            corrects = last.type == "deny" and len(last.items) == 1 and move == Move.INFORM and same_slot
            # `user_items` reads the wishes of an act last, so nothing else may follow one within it.
            in_order = move not in (Move.EXCLUDE, Move.DENY) and any(item.slot != THIS for item in named)
            if corrects or (last.type == act_type and in_order and not same_slot):
                acts[-1] = Act(last.type, last.items + named)
            else:
                acts.append(Act(act_type, named))
        return tuple(acts) or (Act("null"),)

    def _named(self, slot: int, value: int) -> tuple[Item, ...]:
        if slot == NOTHING:
            return ()
        return (Item(self.slots[slot]),) if value == NOTHING else self.items(slot, value)

    def refusal(self, slot: int, value: int) -> Item:
        return Item(self.slots[slot], self.items(slot, value)[0].value, "!=")


@per_domain
def _translations(_: Domain) -> dict[Hashable, Any]:
    return {}


@per_domain
def _slot_numbers(domain: Domain) -> dict[str, int]:
    numbers = {name: slot for slot, name in enumerate(slot_names(domain))}
    return {fold(name): slot for name, slot in numbers.items()} | numbers


def _beside(acts: Acts) -> tuple[int, int]:
    """A HYPOTHESIS's `aside` and `namesake`."""
    aside = namesake = 0
    for act in acts:
        if act.type in _ASIDES:
            aside = max(aside, _ASIDES[act.type])
        if act.type == "pick" and act.items and (place := act.items[0].value or "").isdecimal():
            namesake = int(place[:9])
    return aside, namesake
