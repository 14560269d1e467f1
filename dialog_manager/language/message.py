"""A reply's acts, read by the part that each plays. They hold all that is said.

Its moves are the acts of the notation, and these about the conversation itself:

    help()                           what the system can do
    options(food=thai,food=indian)   values still open; with names, venues that match
    count(food=thai,area=north)      how many venues meet these constraints
    unknown(food=martian)            no such value; `unknown(=martian)` when the slot is not known either
    unknown(name=@3)                 a reference that points to nothing
    unsupported()                    out of scope; with `name`, while that venue is on offer
    repeat()                         nothing was understood
    restart()                        the search begins again

Its remarks follow them:

    lead(thankyou)                   a sentence of `[replies]` to say first
    noted(food=thai)                 wishes taken from this turn, acknowledged in passing
    ignored(pets=yes)                wishes that the table has no use for
    inapplicable(music=jazz,type=hotel)   a wish that this kind of venue has no slot for
    new()                            the venue was not the one on offer
    asked(phone,addr)                the facts that answer a question; the others are why the venue fits
    yes(area=north), no(area=north)  the verdict on a yes-or-no question
    unmet(food=thai)                 wishes that the venue does not meet
    mark(addr="1 Quay")              what tells the venue from the others of its name,
    namesakes(addr="2 Mill Lane")    and what tells some of those apart
    relax(area=east,area=south,=3)   three venues would match with these values; a bare slot is just dropped
    unrecorded(allergens,name="x")   x may match, but its cell is empty
    examples(food=thai,food=greek)   values to suggest
    kept(food=chinese)               the wish that stands, where an unknown value was named in its place
    total(=12)                       how many options, matches or namesakes there are in all
    continued()                      the options follow on from those read out before
    attempt(=1)                      how often this has just been said; each attempt is worded differently
    standing()                       what follows is the question that still stands, put again
"""

from dataclasses import dataclass
from itertools import dropwhile
from typing import NamedTuple

from dialog_manager.acts import THIS, Act, Acts, Item
from dialog_manager.language.anaphora import points_back
from dialog_manager.moves import find, items_of, moves_in


class Relaxation(NamedTuple):
    """What would match if one constraint of a fruitless search were dropped."""

    slot: str
    matches: int
    values: tuple[str, ...]
    """The commonest values of the dropped slot among those matches."""
    also: tuple[str, ...] = ()
    """More slots to drop, where one is not enough."""

    def act(self) -> Act:
        dropped = [Item(self.slot, value) for value in self.values] or [Item(self.slot)]
        return Act("relax", (*dropped, *map(Item, self.also), Item(THIS, str(self.matches))))

    @classmethod
    def of(cls, act: Act) -> "Relaxation":
        slot = act.items[0].slot
        values = tuple(item.value for item in act.items if item.slot == slot and item.value)
        return cls(
            slot, _number(act.items), values, tuple(i.slot for i in act.items if i.slot not in (slot, THIS))
        )


@dataclass(frozen=True, slots=True)
class Message:
    acts: Acts

    @property
    def moves(self) -> Acts:
        return moves_in(self.acts)

    def has(self, act_type: str) -> bool:
        return find(self.acts, act_type) is not None

    def items(self, act_type: str) -> tuple[Item, ...]:
        return items_of(self.acts, act_type)

    def slots(self, act_type: str) -> list[str]:
        return [item.slot for item in self.items(act_type)]

    @property
    def attempt(self) -> int:
        return _number(self.items("attempt"))

    @property
    def total(self) -> int:
        return _number(self.items("total"))

    @property
    def relaxations(self) -> tuple[Relaxation, ...]:
        """The best first."""
        return tuple(Relaxation.of(act) for act in self.acts if act.type == "relax" and act.items)

    @property
    def standing(self) -> Acts:
        return tuple(dropwhile(lambda act: act.type != "standing", self.acts))[1:]

    @property
    def ignored(self) -> tuple[str, ...]:
        """The wishes that the reply says it could not use or meet, as words or in the notation."""
        unknown = (item for item in self.items("unknown") if not points_back(item))
        wishes = (*unknown, *self.items("ignored"), *self.items("inapplicable")[:1], *self.items("unmet"))
        return tuple(dict.fromkeys(str(item) if item.slot != THIS else item.value or "" for item in wishes))


def remark(act_type: str, *items: Item) -> Acts:
    """Nothing, if there are no items."""
    return (Act(act_type, items),) if items else ()


def counted(act_type: str, number: int) -> Acts:
    return remark(act_type, Item(THIS, str(number))) if number else ()


def lead(key: str) -> Acts:
    return remark("lead", Item(key))


def _number(items: tuple[Item, ...]) -> int:
    texts = (item.value or "" for item in items if item.slot == THIS)
    return next((int(text[:12]) for text in texts if text.isdecimal()), 0)
