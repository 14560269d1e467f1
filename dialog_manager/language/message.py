"""What the engine hands to generation: the system's acts, and what makes them pleasant to hear."""

from dataclasses import dataclass

from dialog_manager.acts import Acts, Item


@dataclass(frozen=True, slots=True)
class Relaxation:
    """What would match if one constraint of a fruitless search were dropped."""

    slot: str
    matches: int
    values: tuple[str, ...]
    """The commonest values of the dropped slot among those matches."""
    also: tuple[str, ...] = ()
    """More slots to drop, where one is not enough."""


@dataclass(frozen=True, slots=True)
class Message:
    """The system's acts are those of the notation, and these replies about the conversation itself:

    help()                           what the system can do
    options(food=thai,food=indian)   values still open; `total` says how many there are in all
    options(name="a",name="b")       venues that match
    count(food=thai,area=north)      `total` venues meet these constraints
    unknown(food=martian)            no such value; `unknown(=martian)` when the slot is not known either
    unknown(name=@3)                 a reference that points to nothing
    unknown(music,type=hotel)        that kind of venue has no such slot
    unsupported()                    out of scope; with `name`, while that venue is on offer
    repeat()                         nothing was understood
    restart()                        the search begins again
    """

    acts: Acts
    asked: tuple[str, ...] = ()
    """Slots of an `inform` that answer the user's question. The others are why the venue fits."""
    checked: tuple[Item, ...] = ()
    """The user's yes-or-no questions that an `inform` answers, each with whether it holds in `verdicts`."""
    verdicts: tuple[bool, ...] = ()
    new_offer: bool = False
    """An `inform` puts forward a venue that was not the one on offer."""
    understood: tuple[Item, ...] = ()
    """Constraints taken from this turn, to acknowledge in passing."""
    examples: tuple[str, ...] = ()
    """Values to suggest, for a question that the user is stuck on or a value that is unknown."""
    relaxations: tuple[Relaxation, ...] = ()
    """Ways forward when nothing, or nothing else, matches; the best first."""
    kept: tuple[Item, ...] = ()
    """The wish that stands, where the user named an unknown value in its place."""
    namesakes: tuple[tuple[Item, ...], ...] = ()
    """What tells apart some of the `total` other venues that have the offered one's name."""
    total: int = 0
    continued: bool = False
    """The `options` follow on from those read out before."""
    verbatim: str | None = None
    """The very words, of a reply that is said again."""
    lead: str = ""
    """The key of a sentence in `[replies]` to say first."""
    pending: Acts = ()
    """The question that still stands after a reply about the conversation, to put again."""
    attempt: int = 0
    """How many times in a row this has been said before. Each attempt is worded differently."""
