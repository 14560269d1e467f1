"""What has been said so far, by name: all that "the first one" and "say that again" can point to."""

from dataclasses import dataclass, field
from typing import NamedTuple

from dialog_manager.acts import NAME, NONE, Acts, Item
from dialog_manager.engine.user_turn import UserTurn
from dialog_manager.logs.dialogue import GREETING

_PROMPTS = frozenset({"hello", "request", "confirm", "select", "confreq", "inform", "reqmore", "bye"})


class Offer(NamedTuple):
    name: str
    venue: int | None
    """NOTHING if an edit has taken it from the table, and None for any venue of that name."""


class Said(NamedTuple):
    acts: Acts
    venue: int | None = None
    text: str | None = None


@dataclass
class Recall:
    offers: list[Offer] = field(default_factory=list)
    """Each once, in order."""
    current: Offer | None = None
    previous: Offer | None = None
    """The one on offer before the current one."""
    listed: tuple[Item, ...] = ()
    """The values or names last read out, while the user may still pick from them."""
    listed_before: tuple[Item, ...] = ()
    """Those and their earlier pages."""
    last: Said = field(default_factory=lambda: Said(GREETING))
    wished: frozenset[str] = frozenset()
    """The slots of the user's latest wishes."""
    ranked: str | None = None
    """The slot whose value was not the user's own wish but that of "the cheapest", "the newest"."""
    last_heard: Acts = ()
    _prompt: Acts = GREETING
    _prompts: int = 1
    _replies: int = 1
    _echo: bool = False

    def note_offer(self, offer: Offer) -> None:
        if offer != self.current:
            self.previous, self.current = self.current, offer
        if offer not in self.offers:
            self.offers.append(offer)
        if Item(NAME, offer.name) not in self.listed:
            self.listed = self.listed_before = ()

    def note_user(self, turn: UserTurn) -> None:
        self._echo = turn.does("repeat") is not None
        if not (turn.does("unsupported", "null")):
            self.last_heard = turn.acts
        if wished := frozenset(item.slot for item in turn.wishes):
            self.wished = wished
            # Only a superlative both sets a slot and asks for it.
            asked = (item.slot for act in turn.acts if act.type == "request" for item in act.items)
            kept = None if self.ranked in wished else self.ranked
            self.ranked = next((slot for slot in asked if slot in wished), kept)
            if NAME not in wished:
                self.listed = self.listed_before = ()

    def note_reply(self, said: Said) -> None:
        acts, last = said.acts, self.last.acts
        self.last = said
        for name in filter(None, (offered_name((act,)) for act in acts if act not in prompt_in(acts))):
            self.note_offer(next((offer for offer in self.offers if offer.name == name), Offer(name, None)))
        if self._echo and acts == last:  # the same words again are no new attempt
            return
        self._replies = self._replies + 1 if _opening(acts) == _opening(last) else 1
        if prompt := prompt_in(acts):
            self._prompt, self._prompts = prompt, self._prompts + 1 if prompt == self._prompt else 1
        if listed := next((act.items for act in acts if act.type == "options"), ()):
            follows = bool(self.listed) and self.listed[0].slot == listed[0].slot
            again = not set(listed).isdisjoint(self.listed_before)
            self.listed, self.listed_before = listed, (self.listed_before if follows and not again else ())
            self.listed_before += listed

    def attempts(self, acts: Acts) -> int:
        """How many times in a row the system has just said this. A question outlasts asides."""
        if acts and acts[0].type in _PROMPTS:
            return self._prompts if prompt_in(acts) == self._prompt else 0
        return self._replies if _opening(acts) == _opening(self.last.acts) else 0

    @property
    def listed_names(self) -> list[str]:
        return [item.value for item in self.listed if item.slot == NAME and item.value]


def _opening(acts: Acts) -> str:
    return acts[0].type if acts else ""


def prompt_in(acts: Acts) -> Acts:
    """The part of a reply that the user's next turn answers. An aside has none.

    Of answers about several venues, it is that about the last.
    """
    last = offered_name(acts[::-1])
    return tuple(act for act in acts if act.type in _PROMPTS and offered_name((act,)) in (None, last))


def asked_slot(acts: Acts) -> str | None:
    """The slot that a system act asks for, or checks."""
    questions = (act for act in acts if act.type in ("request", "confirm", "select"))
    return next((item.slot for act in questions for item in act.items), None)


def _name_in(acts: Acts) -> str | None:
    items = (item for act in acts if act.type == "inform" for item in act.items)
    return next((item.value for item in items if item.slot == NAME and item.op == "="), None)


def offered_name(acts: Acts) -> str | None:
    """The name of the venue that a system act is about."""
    name = _name_in(acts)
    return None if name == NONE else name


def unmet(acts: Acts) -> list[Item] | None:
    """The search that a system act says is fruitless, or None if it says no such thing."""
    if _name_in(acts) != NONE:
        return None
    return [i for act in acts if act.type == "inform" for i in act.items if i != Item(NAME, NONE)]
