"""The turns so far, by name: all that "the first one" and "say that again" can point to.

It keeps nothing but the turns, so a dialogue that is resumed from its log reads the same from it.
"""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from dialog_manager.acts import GREETING, NAME, Acts, Item
from dialog_manager.language.anaphora import HIGHEST, LOWEST
from dialog_manager.moves import PROMPTS, find, items_of, moves_in, offered_name, prompt_in, wishes


class Offer(NamedTuple):
    name: str
    venue: int | None
    """NOTHING if an edit has taken it from the table, and None for any venue of that name."""


class Said(NamedTuple):
    """A turn of the system."""

    acts: Acts
    venue: int | None
    prompt: Acts
    echo: bool
    """It is the turn before, said again on request."""


class Heard(NamedTuple):
    """What the user probably did in a turn, with its references resolved and as it was understood."""

    acts: Acts
    understood: Acts
    score: float


class Transcript:
    def __init__(self) -> None:
        self.last = self.prompt = Said(GREETING, None, GREETING, False)
        """The system's last turn; and the last that was not just talk about the conversation, which is
        what the user answers."""
        self._turns: list[Said | Heard] = [self.last]
        self._has_listed = self._has_ranked = False

    def add_heard(self, heard: Heard) -> None:
        self._turns.append(heard)
        for item in wishes(heard.understood):
            self._has_ranked |= item.value in (LOWEST, HIGHEST)

    def add_said(self, acts: Acts, venue: int | None) -> None:
        """A prompt takes the place of one that the user has not answered."""
        prompt, before = prompt_in(acts), self._turns[-1]
        if venue is None and prompt and offered_name(prompt) == offered_name(self.prompt.prompt):
            venue = self.prompt.venue
        echo = (
            isinstance(before, Heard) and find(before.acts, "repeat") is not None and acts == self.last.acts
        )
        if prompt and isinstance(before, Said) and len(self._turns) > 1:
            self._turns.pop()
        self.last = Said(acts, venue, prompt, echo)
        self.prompt = self.last if prompt else self.prompt
        self._turns.append(self.last)
        self._has_listed |= find(acts, "options") is not None

    def _replies(self) -> Iterator[Said]:
        return (turn for turn in reversed(self._turns) if isinstance(turn, Said))

    def _heard(self) -> Iterator[Heard]:
        return (turn for turn in reversed(self._turns) if isinstance(turn, Heard))

    @property
    def is_certain(self) -> bool:
        """Whether the user's last turn was understood beyond doubt."""
        return next(self._heard()).score == 1

    @property
    def last_heard(self) -> Acts:
        return next((turn.acts for turn in self._heard() if not find(turn.acts, "unsupported", "null")), ())

    def offers(self) -> Iterator[Offer]:
        """The latest first, with repeats."""
        for said in self._replies():
            if name := offered_name(said.prompt):
                yield Offer(name, said.venue)
                others = (offered_name((act,)) for act in reversed(moves_in(said.acts)))
                yield from (Offer(other, None) for other in others if other and other != name)

    @property
    def current(self) -> Offer | None:
        return next(self.offers(), None)

    @property
    def previous(self) -> Offer | None:
        """The one on offer before the current one."""
        current = self.current
        return next((offer for offer in self.offers() if offer != current), None)

    def in_order(self) -> list[Offer]:
        """Each offer once, the earliest first."""
        offers = list(dict.fromkeys(reversed(list(self.offers()))))
        placed = {name for name, venue in offers if venue is not None}
        return [offer for offer in offers if offer.venue is not None or offer.name not in placed]

    def pages(self) -> Iterator[tuple[Item, ...]]:
        """The values or names last read out, while the user may pick from them; then their earlier pages."""
        since: set[Item] = set()
        for turn in reversed(self._turns) if self._has_listed else ():
            if isinstance(turn, Heard):
                if (wished := wishes(turn.acts)) and all(item.slot != NAME for item in wished):
                    return
            elif listed := items_of(turn.acts, "options"):
                if not since.issubset(listed):
                    return
                yield listed
                if not find(turn.acts, "continued"):
                    return
                since.clear()
            elif name := offered_name(turn.prompt):
                since.add(Item(NAME, name))

    @property
    def listed(self) -> tuple[Item, ...]:
        return next(self.pages(), ())

    @property
    def listed_names(self) -> list[str]:
        return [item.value for item in self.listed if item.slot == NAME and item.value]

    @property
    def ranked(self) -> str | None:
        """The slot whose value was not the user's own wish, but that of "the cheapest" or "the newest"."""
        chosen: set[str] = set()
        for turn in self._heard() if self._has_ranked else ():
            wished = {item.slot for item in wishes(turn.acts)}
            asked = {item.slot for item in items_of(turn.acts, "request")}
            if any(item.value in (LOWEST, HIGHEST) for item in wishes(turn.understood)):
                return min(wished & asked - chosen, default=None)
            chosen |= wished - asked
        return None

    def attempts(self, moves: Acts) -> int:
        """How many times in a row the system has just said this. A question outlasts other talk."""
        fresh = (said for said in self._replies() if not said.echo)
        if moves[0].type in PROMPTS:
            same = (said.prompt == prompt_in(moves) for said in fresh if said.prompt)
        else:
            same = (bool(said.acts) and said.acts[0].type == moves[0].type for said in fresh)
        return sum(takewhile(bool, same))
