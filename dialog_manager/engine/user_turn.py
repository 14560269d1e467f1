"""A user's turn once it has been understood."""

from dataclasses import dataclass
from typing import Literal

from dialog_manager.acts import DONTCARE, NAME, Act, Acts, Item, NBest
from dialog_manager.policy.mask import SURE
from dialog_manager.policy.memory import LIKELY

Channel = Literal["text", "asr", "acts"]

COURTESIES = frozenset({"hello", "thankyou", "ack", "null", "silence"})
_WISHING = frozenset({"inform", "hello", "affirm", "negate", "deny", "reqalts", "request"})
_FOR_THE_POLICY = frozenset({"request", "confirm", "reqalts", "reqmore", "bye"})


@dataclass(frozen=True, slots=True)
class UserTurn:
    heard: NBest
    channel: Channel
    restart: bool = False
    meant: int | None = None
    """Which of several venues with one name the user's words point to."""
    words: str | None = None
    """What was said, while the turn's acts may still be spelt out from it. Logged acts are final."""

    @property
    def in_words(self) -> bool:
        """A caller that sends acts reads acts, so what only our wording says has no bearing on its turns."""
        return self.channel != "acts"

    @property
    def acts(self) -> Acts:
        """What the user surely did, if anything. Another recogniser's acts are trusted less than our own."""
        heard = self.heard
        return heard[0].acts if heard and heard[0].score >= (LIKELY if self.in_words else SURE) else ()

    def does(self, act_type: str) -> Act | None:
        return next((act for act in self.acts if act.type == act_type), None)

    def only(self, *act_types: str) -> bool:
        """Whether the turn is one or more of these with no items, and courtesies at most besides."""
        bare = all(not act.items and (act.type in act_types or act.type in COURTESIES) for act in self.acts)
        return bare and any(act.type in act_types for act in self.acts)

    @property
    def has_business(self) -> bool:
        """Whether it holds something for the policy: a wish, or a request about venues."""
        return bool(wishes(self.acts)) or any(act.type in _FOR_THE_POLICY for act in self.acts)

    @property
    def asks_about_venue(self) -> bool:
        return any(act.type in ("request", "confirm", "reqmore") for act in self.acts)


def wishes(acts: Acts) -> list[Item]:
    """The values that a user's acts ask for or rule out."""
    found: list[Item] = []
    for act in acts:
        items = [item for item in act.items if item.value is not None] if act.type in _WISHING else []
        if act.type == "deny" and items:
            items[0] = Item(items[0].slot, items[0].value, "!=")
        found += items
    return found


def wanted_names(acts: Acts) -> list[str]:
    names = (item.value for item in wishes(acts) if item.slot == NAME and item.op == "=")
    return [name for name in dict.fromkeys(names) if name and name != DONTCARE]


def wanted_name(acts: Acts) -> str | None:
    return next(iter(wanted_names(acts)), None)
