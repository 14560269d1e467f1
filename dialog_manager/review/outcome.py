"""How a call went, judged from its acts alone, one turn at a time."""

from enum import StrEnum

from dialog_manager.acts import DONTCARE, NAME, NONE, Acts, Item, NBest
from dialog_manager.moves import find, items_of, moves_in, wishes

STUCK_AFTER = 3
"""Replies in a row that get no further."""
MISSES = ("repeat", "unknown", "unsupported")
_FAULTS = (*MISSES, "invalid", "failed", "unconfirmed", "again")
_QUESTIONS = ("request", "confirm", "select", "confreq")


class Outcome(StrEnum):
    SERVED = "served"
    BOOKED = "booked"
    HANDED_OVER = "handed_over"
    GIVEN_UP = "given_up"
    STUCK = "stuck"

    @property
    def is_lost(self) -> bool:
        """A call that a person had to take is lost to the line too."""
        return self not in (Outcome.SERVED, Outcome.BOOKED)


def named(moves: Acts) -> str | None:
    """The venue that a reply is about, in whichever task; `none` if it says that nothing matches."""
    items = items_of(moves, "inform")
    return next((i.value for i in items if i.slot.rpartition(".")[2] == NAME and i.op == "="), None)


class Course:
    """`outcome` is what the call comes to if it stops here."""

    def __init__(self) -> None:
        self.turns = self.corrections = 0
        self._served = self._booked = self._handed_over = self._acting = False
        self._ended = self._troubled = self._thanked = False
        self._venue: str | None = None
        self._told = False
        """Whether the caller has asked about the last venue, which is the best sign that it suits."""
        self._stalled = 0
        self._last: Acts = ()
        self._stated: dict[str, str | None] = {}
        """The values that the last reply checked or assumed."""

    @property
    def outcome(self) -> Outcome:
        if self._handed_over:
            return Outcome.HANDED_OVER
        if self._booked:
            return Outcome.BOOKED
        if self._acting:
            served = False
        elif self._ended:
            served = self._told or (self._served and (self._thanked or not self._troubled))
        else:  # people do leave without a goodbye, but after trouble it is seldom because they are content
            served = (
                self._served and not self._stalled and (not self._troubled or self._thanked or self._told)
            )
        if served:
            return Outcome.SERVED
        return Outcome.STUCK if self._stalled >= STUCK_AFTER else Outcome.GIVEN_UP

    def add(self, heard: NBest, said: Acts) -> None:
        acts, moves = heard[0].acts if heard else (), moves_in(said)
        types = {act.type for act in said}
        self.turns += 1
        self.corrections += (corrects := self._corrects(acts))
        self._booked |= "done" in types
        self._handed_over |= "handover" in types
        self._thanked = find(acts, "thankyou") is not None or (self._thanked and "bye" in types)
        if "bye" in types:
            self._ended = True
            return
        if "acting" in types:
            self._acting = types.isdisjoint(("done", "cancel", "dropped"))
        name = named(moves)
        if name:
            self._told = name != NONE and (
                find(acts, "request") is not None or (self._told and name == self._venue)
            )
            self._venue = name
        if name == NONE:  # to have heard every match is to have been served
            self._served &= any(item.op == "!=" for item in items_of(moves, "inform"))
        elif name or not types.isdisjoint(("answer", "count")):
            self._served = True
        elif "acting" not in types and find(moves, *_QUESTIONS, "restart"):
            self._served = False
        stalls = not (types.isdisjoint(_FAULTS) or name) or moves == self._last
        self._stalled = self._stalled + 1 if stalls else 0
        self._troubled |= corrects or self._stalled > 1
        if "repeat" not in types:
            self._last = moves
            stated = (*items_of(moves, "confirm"), *items_of(moves, "confreq"), *items_of(said, "noted"))
            self._stated = {item.slot: item.value for item in stated if item.value}

    def _corrects(self, acts: Acts) -> bool:
        """A no to what was checked, another value in its place, or "no, the south"."""
        own = wishes(acts)
        refuses = find(acts, "negate", "deny") is not None
        return (refuses and bool(self._stated or own)) or any(map(self._differs, own))

    def _differs(self, wish: Item) -> bool:
        return wish.op == "=" and self._stated.get(wish.slot, wish.value) not in (wish.value, DONTCARE)
