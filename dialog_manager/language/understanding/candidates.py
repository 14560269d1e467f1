"""What a phrase may be, and the claim that it makes in each role that it could have."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import pairwise

from dialog_manager.acts import DONTCARE, NAME, Item
from dialog_manager.language.anaphora import HIGHER, HIGHEST, LOWER, LOWEST
from dialog_manager.language.english import COMMON_WORDS, is_number
from dialog_manager.language.numerals import written
from dialog_manager.language.slots import SlotProfile
from dialog_manager.language.understanding.claims import Claim
from dialog_manager.language.understanding.clauses import Sentence
from dialog_manager.language.understanding.lexicon import Lexicon
from dialog_manager.language.understanding.mentions import Mention
from dialog_manager.language.understanding.quantities import OPPOSITE, Quantities, Quantity

_SOUND_LIKE = {"won": "1", "to": "2", "too": "2", "tree": "3", "for": "4", "ate": "8"}


class Role(IntEnum):
    IDLE = 0
    """It is merely mentioned, or is not meant at all."""
    WANTED = 1
    REFUSED = 2
    CHECKED = 3
    """The user asks whether the venue has this value."""
    ASKED = 4
    WAIVED = 5
    AT_MOST = 6
    """Of a number; of a slot with numbers, its lowest third."""
    AT_LEAST = 7
    LOWER = 8
    """Than the venue on offer."""
    HIGHER = 9
    LOWEST = 10
    HIGHEST = 11
    LISTED = 12
    """The user asks what values the slot has."""


DEGREES = {Role.LOWER: LOWER, Role.HIGHER: HIGHER, Role.LOWEST: LOWEST, Role.HIGHEST: HIGHEST}


@dataclass(slots=True)
class Candidate:
    kind: str
    """How it was found. The model treats a kind that it has not been trained on by its other traits."""
    slot: str
    claims: Mapping[Role, Claim]
    words: set[int]
    """Where it was said. A slot may be meant without being named."""
    closeness: float = 1.0
    traits: list[str] = field(default_factory=list)
    """Whatever else the model may go by."""
    text: str = ""
    """The value, where there is one."""
    proposed: dict[Role, float] = field(default_factory=dict)
    """How likely the grammar thinks the roles that it proposes."""
    order: float | None = None
    """Its place among the claims of the utterance, if not that of its first word."""
    nearness: tuple[float, float] = (0.0, 0.0)
    """How much nearer in meaning the words are to it than to the slot's next value, and than to the mean."""


class Utterance:
    """The words of a passage and what was looked up for them, before any rule has read them."""

    def __init__(self, mentions: Sequence[Mention]) -> None:
        self.mentions = [Mention(m.kind, m.words, m.senses, m.score) for m in mentions]
        self.words = [word for mention in mentions for word in mention.words]
        self.owners = [at for at, mention in enumerate(mentions) for _ in mention.words]
        """For each word, the place of its mention."""

    def span(self, at: int) -> set[int]:
        return {place for place, owner in enumerate(self.owners) if owner == at}

    def is_strange(self, word: int) -> bool:
        """Whether the lexicon has nothing for it, or only a guess."""
        mention = self.mention_of(word)
        guessed = mention.kind == "term" and all(sense.score < 1 for sense in mention.senses)
        return (guessed or mention.kind == "other") and self.words[word] not in COMMON_WORDS

    def mention_of(self, word: int) -> Mention:
        return self.mentions[self.owners[word]]


def of_value(kind: str, items: Sequence[Item], words: Iterable[int], closeness: float = 1.0) -> Candidate:
    """Items of one slot, which the user may want, refuse or ask about."""
    first = items[0]
    claims = {Role.WANTED: Claim("inform", tuple(items), "or")}
    if all(item.op == first.op for item in items):
        refusal = tuple(Item(item.slot, item.value, OPPOSITE[item.op]) for item in items)
        claims[Role.REFUSED] = Claim("inform", refusal, "or")
    if first.slot != NAME:
        claims[Role.CHECKED] = Claim("confirm", tuple(items))
    traits = [f"op {first.op}", f"values {min(len(items), 3)}"]
    return Candidate(kind, first.slot, claims, set(words), closeness, traits, first.value or "")


def values(utterance: Utterance) -> Iterator[Candidate]:
    for at, mention in enumerate(utterance.mentions):
        senses = [sense for sense in mention.senses if sense.role == "value"]
        for sense in senses:
            items = [Item(sense.slot, value, sense.op) for value in sense.values]
            found = of_value("value", items, utterance.span(at), mention.score * sense.score)
            found.traits += ["vague"] * sense.vague + ["slip"] * (mention.score < 1)
            found.traits += ["part"] * (sense.score < 1) + ["shared"] * (len(senses) > 1)
            found.traits += ["verbatim"] * (mention.text == found.text.lower())
            yield found


def numbers(utterance: Utterance, scales: Quantities, lexicon: Lexicon) -> Iterator[Candidate]:
    """Each number, as a value or a bound of each slot that it could fit."""
    mentions = [Mention(_plain_kind(m), m.words, m.senses) for m in utterance.mentions]
    sentence = Sentence(mentions)
    for mention, following in pairwise(mentions):
        if mention.text in _SOUND_LIKE and following.kind == "slot" and following.slot in scales:
            mention.kind, mention.words = "number", (_SOUND_LIKE[mention.text],)
    for at, mention in enumerate(mentions):
        if mention.kind != "number" or mention.used:
            continue
        quantity = scales.read(sentence, at)
        for slot in dict.fromkeys((*scales.candidates(quantity, ()), *scales.fitting(quantity))):
            if found := _of_number(slot, quantity, scales, utterance.span(at)):
                found.traits += ["tied"] * (slot in quantity.slots) + ["money"] * quantity.is_money
                found.traits += ["within"] * scales.spans(slot, quantity.bounds[0][1])
                found.traits += ["homophone"] * (mention.words != utterance.mentions[at].words)
                found.traits += ["tied elsewhere"] * bool(quantity.slots and slot not in quantity.slots)
                yield found
        yield from _numbered_values(utterance.span(at), quantity, scales, lexicon)


def _of_number(slot: str, quantity: Quantity, scales: Quantities, words: set[int]) -> Candidate | None:
    """Whatever the words beside it say, it may be a bound either way: "I can't go above 25"."""
    (op, number), claims = quantity.bounds[0], dict[Role, Claim]()
    if said := scales.items(slot, quantity, False):
        if said[1:] or said[0].op == "=":
            claims[Role.WANTED] = Claim("inform", said, "or")
        if not said[1:] and said[0].op == "=":
            claims[Role.REFUSED] = Claim("inform", (Item(slot, said[0].value, "!="),), "or")
        claims[Role.CHECKED] = Claim("confirm", said)
    for role, sign in ((Role.AT_MOST, "<"), (Role.AT_LEAST, ">")) if not quantity.bounds[1:] else ():
        bound = quantity._replace(bounds=((sign if op == sign else f"{sign}=", number),))
        claims[role] = Claim("inform", scales.items(slot, bound, False) or (), "or")
    traits = [f"op {op}", f"bounds {len(quantity.bounds)}", f"held {Role.REFUSED in claims}"]
    return Candidate("number", slot, claims, words, 1.0, traits, written(number)) if claims else None


def _numbered_values(
    words: set[int], quantity: Quantity, scales: Quantities, lexicon: Lexicon
) -> Iterator[Candidate]:
    """ "Three stars", where the values are texts such as "3 guide stars"."""
    op, number = quantity.bounds[0]
    for slot, by_number in lexicon.numbered.items():
        if value := by_number.get(number):
            meant = (value,) if op in ("=", "~") else scales.graded(slot, op, value)
            if meant:
                yield of_value("numbered", [Item(slot, each) for each in meant], words)


def _plain_kind(mention: Mention) -> str:
    if len(mention.words) == 1 and is_number(mention.text):
        return "number"
    if mention.kind != "term":
        return mention.kind
    return "value" if all(sense.role == "value" for sense in mention.senses) else "slot"


def of_slot(profile: SlotProfile, utterance: Utterance, scales: Quantities) -> Candidate:
    """The slot itself. It may be asked for or waived, a feature wanted or refused, and a scale graded."""
    name = profile.name
    claims = {Role.ASKED: Claim("request", (Item(name),))}
    if profile.slot.is_goal and name != NAME:
        claims[Role.WAIVED] = Claim("inform", (Item(name, DONTCARE),))
    if profile.slot.is_goal and profile.slot.kind == "text" and name != NAME:
        claims[Role.LISTED] = Claim("options", (Item(name),))
    if profile.slot.is_goal and profile.is_yes_no:
        claims[Role.WANTED] = Claim("inform", (Item(name, profile.yes),))
        claims[Role.REFUSED] = Claim("inform", (Item(name, profile.no),))
    if name in scales or scales.has_grades(name):
        degrees = list(DEGREES.items())[: 4 if name in scales else 2]
        claims |= {role: Claim("inform", (Item(name, degree),)) for role, degree in degrees}
    for role in (Role.AT_MOST, Role.AT_LEAST):
        if third := scales.third(name, role == Role.AT_MOST):
            claims[role] = Claim("inform", (third,))
    found = Candidate("slot", name, claims, set(), 0.0)
    for at, mention in enumerate(utterance.mentions):
        for sense in mention.senses:
            if sense.slot == name and sense.role != "value":
                found.words |= utterance.span(at)
                found.closeness = max(found.closeness, sense.score * mention.score)
                found.traits += [f"named by {sense.role}{sense.op}"]
    return found
