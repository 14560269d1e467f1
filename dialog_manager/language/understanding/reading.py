"""What each mention claims, given its neighbours and the system's last act."""

from collections.abc import Iterable, Sequence

from dialog_manager.acts import Item
from dialog_manager.language.understanding.claims import Choice, Claim, Link
from dialog_manager.language.understanding.clauses import Sentence
from dialog_manager.language.understanding.expectation import Expectation
from dialog_manager.language.understanding.lexicon import Lexicon
from dialog_manager.language.understanding.mentions import Mention
from dialog_manager.language.understanding.quantities import Quantities

_IDLE = frozenset(
    {"word", "number", ",", ".", "?", "or", "no", "not", "negate", "affirm", "ack", "fine", "thankyou"}
    | {"wish", "about", "change", "correction"}
)


class Reading:
    """The state that the rules share while they read one utterance."""

    def __init__(
        self, lexicon: Lexicon, scales: Quantities, mentions: Sequence[Mention], context: Expectation
    ) -> None:
        self.lexicon, self.scales, self.context = lexicon, scales, context
        self.sentence = Sentence(mentions)
        self.mentions = mentions
        self._found: list[tuple[int, Choice]] = []
        self.guesses: list[Choice] = []
        """What the whole may be, where no part of it claims anything."""

    def claim(self, at: int, act: str, *items: Item, score: float = 1.0, link: Link = "instead") -> None:
        self._found.append((at, [(Claim(act, items, link), score)]))

    def doubt(self, at: int, rivals: Choice) -> None:
        self._found.append((at, rivals))

    def guess(self, act: str, *items: Item) -> None:
        self.guesses.append([(Claim(act, items), 1.0)])

    def proposals(self) -> list[tuple[int, Choice]]:
        return sorted(self._found, key=lambda found: found[0])

    def choices(self) -> list[Choice]:
        return [choice for _, choice in self.proposals()]

    def claims(self) -> Iterable[Claim]:
        return (claim for _, choice in self._found for claim, _ in choice)

    def slots_claimed(self) -> set[str]:
        return {item.slot for claim in self.claims() for item in claim.items if item.value is not None}

    def of_kind(self, *kinds: str) -> Iterable[tuple[int, Mention]]:
        return ((at, m) for at, m in enumerate(self.mentions) if m.kind in kinds and not m.used)

    def goal_slot(self, mention: Mention) -> str | None:
        """The slot to search by that a mention names."""
        senses = [
            s for s in mention.senses if s.role != "value" and self.lexicon.profiles[s.slot].slot.is_goal
        ]
        return max(senses, key=lambda s: (s.slot in self.context.asked, s.score)).slot if senses else None

    def is_alone(self, at: int) -> bool:
        """Whether the utterance says nothing much besides this mention."""
        return all(next(self.sentence.walk(at, step, _IDLE, 12), None) is None for step in (-1, 1))

    def link(self, at: int) -> Link:
        """How a value stands to an earlier one of its slot, going by the nearest word that tells."""
        links: dict[str, Link] = {"or": "or", "and": "or", "otherwise": "otherwise", "correction": "instead"}
        before = (self.mentions[place].kind for place in self.sentence.walk(at, -1, reach=8))
        return next((links[kind] for kind in before if kind in links), "instead")

    def slots_wished(self) -> set[str]:
        return {item.slot for claim in self.claims() if claim.act == "inform" for item in claim.items}
