"""What general knowledge links to a table's values and slots: a budgie is a bird, a guarantee a warranty."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from importlib import resources
from itertools import pairwise
from typing import NamedTuple

from dialog_manager.acts import NAME, Item
from dialog_manager.language.english import COMMON_WORDS, FUNCTION_WORDS, PUNCTUATION, key_of, singulars
from dialog_manager.language.understanding.candidates import Candidate, Role, Utterance, of_value
from dialog_manager.language.understanding.lexicon import FEW_VALUES, Lexicon

SHUNNED = "shunned"
"""The kind of a candidate whose words rule its value out."""
_LONGEST = 4  # words
_MOST_COVERED = 8  # values under one broader word
_CLOSENESS = {
    "shuns": 1.0,
    "synonym": 1.0,
    "pointer": 0.8,
    "broader": 0.6,
    "synonym of a part": 0.5,
    "pointer to a part": 0.4,
}


Pointed = dict[str, tuple[str, set[int]]]
"""For each slot, the closest relation that some words have to it, and their places."""


class Group(NamedTuple):
    names: list[str]
    pointers: list[str]
    heading: str


class _Link(NamedTuple):
    relation: str
    slot: str
    values: tuple[str, ...]
    """Empty where it is to the slot itself."""


@cache
def groups() -> list[Group]:
    found, heading = [], ""
    for line in resources.files(__package__).joinpath("associations.txt").read_text("utf-8").splitlines():
        names, _, pointers = line.partition(":")
        if line.startswith("#"):
            heading = line
        elif line:
            found.append(Group(names.split(", "), pointers[1:].split(", ") if pointers else [], heading))
    return found


@cache
def _index(by_pointers: bool) -> Mapping[str, list[Group]]:
    found = defaultdict(list)
    for group in groups():
        for phrase in group.pointers if by_pointers else group.names:
            found[phrase.replace(" ", "")].append(group)
    return dict(found)


def groups_of(words: str, by_pointers: bool = False) -> list[Group]:
    """Those that have the words among their names, or their pointers."""
    keys, index = dict.fromkeys((words.lower().replace(" ", ""), key_of(words))), _index(by_pointers)
    return [group for key in keys for form in (key, *singulars(key)) for group in index.get(form, ())]


def standing(word: str) -> str:
    """Whether other tables have the word as a value or a heading, or it points to one, or neither."""
    return "name" if groups_of(word) else "pointer" if groups_of(word, by_pointers=True) else "none"


class Associations:
    """Its index is made at first need, so a table loads no slower for it."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon

    @cached_property
    def _links(self) -> Mapping[str, Sequence[_Link]]:
        links: dict[str, list[_Link]] = defaultdict(list)
        for slot, profile in self._lexicon.profiles.items():
            worded = profile.slot.is_goal and profile.slot.kind == "text" and slot != NAME
            values = self._lexicon.domain.values(slot) if worded else ()
            covered: dict[str, dict[str, None]] = defaultdict(dict)
            for label in {profile.label, profile.subject}:
                for relation, phrase in _related(label):
                    links[key_of(phrase)].append(_Link(relation, slot, ()))
            for value in values if len(values) <= FEW_VALUES else ():
                for relation, phrase in _related(value):
                    links[key_of(phrase)].append(_Link(relation, slot, (value,)))
                for group in groups_of(f"{value} free"):  # a coeliac shuns gluten
                    for phrase in (
                        each for each in (*group.names, *group.pointers) if value.lower() not in each
                    ):
                        links[key_of(phrase)].append(_Link("shuns", slot, (value,)))
                for name in (name for group in groups_of(value, by_pointers=True) for name in group.names):
                    covered[key_of(name)][value] = None
            for key, narrower in covered.items():
                links[key] += [_Link("broader", slot, tuple(narrower))] * (len(narrower) <= _MOST_COVERED)
        return {key: sorted(own, key=lambda link: -_CLOSENESS[link.relation]) for key, own in links.items()}

    @cached_property
    def nouns(self) -> frozenset[str]:
        """The other words for a row: a pushchair is a stroller, which is therefore no kind of pushchair."""
        return frozenset(
            name for group in groups_of(self._lexicon.domain.ontology.entity) for name in group.names
        )

    def found_in(self, utterance: Utterance) -> tuple[list[Candidate], Pointed]:
        """Candidates for values, and the slots that are pointed to."""
        values, slots = [], Pointed()
        for span, link in sorted(self._matches(utterance), key=lambda match: -_CLOSENESS[match[1].relation]):
            if link.relation == "shuns":
                values.append(_refusal(Item(link.slot, link.values[0]), span))
            elif link.values:
                items = [Item(link.slot, value) for value in link.values]
                values.append(of_value("associated", items, span, _CLOSENESS[link.relation]))
                values[-1].traits += [link.relation, f"span {len(span)}"]
            else:
                slots.setdefault(link.slot, (link.relation, set()))[1].update(span)
        return values, slots

    def _matches(self, utterance: Utterance) -> Iterator[tuple[range, _Link]]:
        words = utterance.words
        for start in range(len(words)):
            for end in range(start + 1, min(len(words), start + _LONGEST) + 1):
                if words[end - 1] in PUNCTUATION:
                    break
                key, span = "".join(words[start:end]), range(start, end)
                links = next(filter(None, map(self._links.get, (key, *singulars(key)))), ())
                if links and not FUNCTION_WORDS.issuperset(words[start:end]):
                    spelt = [{s.slot for s in utterance.mention_of(at).senses if s.score == 1} for at in span]
                    yield from ((span, link) for link in links if link.slot not in set.intersection(*spelt))


def _refusal(item: Item, span: range) -> Candidate:
    """The words cannot be a wish for the value, so the model decides only whether they are meant."""
    found = of_value(SHUNNED, [item], span)
    found.claims = dict.fromkeys((Role.WANTED, Role.REFUSED), found.claims[Role.REFUSED])
    found.proposed[Role.REFUSED] = 1.0
    return found


def _related(text: str) -> Iterator[tuple[str, str]]:
    """The relations and phrases of the groups that it is a name of, or else that a part of it is."""
    own, part = groups_of(text), False
    if not own:
        words = text.lower().replace("-", " ").split()[:_LONGEST]
        parts = [*map(" ".join, pairwise(words)), *(word for word in words if word not in COMMON_WORDS)]
        own, part = [group for each in parts for group in groups_of(each)], True
    for group in own:
        yield from (("synonym of a part" if part else "synonym", name) for name in group.names)
        yield from (("pointer to a part" if part else "pointer", pointer) for pointer in group.pointers)
