"""A user's turn once it has been understood."""

import re
from dataclasses import dataclass
from typing import Literal

from dialog_manager.acts import DONTCARE, NAME, Act, Acts, Item, NBest
from dialog_manager.language.english import PHRASES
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

    @property
    def wishes(self) -> list[Item]:
        return wishes(self.acts)

    def does(self, *act_types: str) -> Act | None:
        """Its first act of any of these types."""
        return next((act for act in self.acts if act.type in act_types), None)

    def is_worded(self, manner: str) -> bool:
        """Whether its words are in one of the `[manners]` of phrases.toml."""
        return re.search(PHRASES["manners"][manner], self.words or "", re.IGNORECASE) is not None

    def only(self, *act_types: str) -> bool:
        """Whether the turn is one or more of these with no items, and courtesies at most besides."""
        bare = all(not act.items and (act.type in act_types or act.type in COURTESIES) for act in self.acts)
        return bare and any(act.type in act_types for act in self.acts)

    @property
    def has_business(self) -> bool:
        """Whether it holds something for the policy: a wish, or a request about venues."""
        return bool(self.wishes or self.does(*_FOR_THE_POLICY))

    @property
    def asks_about_venue(self) -> bool:
        return self.does("request", "confirm", "reqmore") is not None


def wishes(acts: Acts) -> list[Item]:
    """The values that a user's acts ask for or rule out."""
    found: list[Item] = []
    for act in acts:
        items = [item for item in act.items if item.value is not None] if act.type in _WISHING else []
        if act.type == "deny" and items:
            items[0] = Item(items[0].slot, items[0].value, "!=")
        found += items
    return found


def inform(*items: Item) -> Act:
    return Act("inform", items)


def wanted_names(acts: Acts) -> list[str]:
    names = (item.value for item in wishes(acts) if item.slot == NAME and item.op == "=")
    return [name for name in dict.fromkeys(names) if name and name != DONTCARE]


def wanted_name(acts: Acts) -> str | None:
    return next(iter(wanted_names(acts)), None)
