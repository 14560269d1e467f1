"""Made-up turns for what the corpora lack: refusals, bounds, asides, and wishes that no column can meet.

A turn is a few clauses from the model-written frames of `data/frames.toml`, filled in from some table.
"""

import random
import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from jellyfish import metaphone
from rapidfuzz import fuzz

from dialog_manager.acts import DONTCARE, GREETING, NAME, NONE, NULL, THIS, Act, Acts, Item, parse_acts
from dialog_manager.domain.domain import Domain
from dialog_manager.importing.headings import frequencies
from dialog_manager.language.english import PHRASES, expand, key_of
from dialog_manager.language.grammar import with_article
from dialog_manager.language.numerals import in_words
from dialog_manager.language.slots import SlotProfile, profiles
from dialog_manager.language.thesaurus import other_words
from dialog_manager.language.understanding.lexicon import Lexicon
from dialog_manager.language.understanding.nearness import places_in
from dialog_manager.language.utterances import Utterances
from dialog_manager.learning.understanding.examples import NEVER_IN_CORPORA, Example
from dialog_manager.learning.understanding.tables import DATA, Tables

_TURNS = 18_000
_FIELD = re.compile(r"\{(\w+)\}")
_CHOICE = re.compile(r"\(([^()]*)\)")
_NOUN = "\0"
_ADJECTIVES = ("price_level", "attribute", "colour", "level", "brand", "cuisine", "food")
_PLACES = ("area", "city", "site", "venue", "near", "origin")

_Filling = tuple[dict[str, str], dict[str, list[Item]]]
"""The words for a frame's fields, and the items that its meaning may refer to."""


class _UnfitError(Exception):
    """The table has nothing to fill the frame with."""


@cache
def _frames() -> dict[str, Any]:
    return tomllib.loads(DATA.joinpath("frames.toml").read_text("utf-8"))


@cache
def _homophones() -> dict[str, list[str]]:
    found = defaultdict(list)
    for word, count in sorted(frequencies().items()):
        if count > 300 and word.isalpha():
            found[metaphone(word)].append(word)
    return found


@cache
def _dictionary() -> tuple[list[str], list[str]]:
    """Words that are probably nouns, and adjectives."""
    known = frequencies()
    words = sorted(word for word, count in known.items() if 300 < count < 30_000 and word.isalpha())
    nouns = [
        word for word in words if known.get(f"{word}s", 0) > 100 and f"{word.rstrip('e')}ing" not in known
    ]
    return nouns, [word for word in words if word.endswith(("able", "ful", "ic", "ous", "ive", "less", "al"))]


def examples(root: Path, tables: Tables) -> Iterator[Example]:
    rng = random.Random(0)
    names = [*tables.own, *["town"] * 7, "laptops", "hotels", "venues", "cambridge", "attraction"]
    lexicons = {name: Lexicon(tables[name]) for name in names}
    for _ in range(_TURNS):
        name = rng.choice(names)
        yield _Turn(rng, lexicons[name]).example(name)


def plain(root: Path, tables: Tables) -> Iterator[Example]:
    """Acts in the plainest words, as `Utterances` has them, which no oddity of the corpora may spoil."""
    rng, names = random.Random(1), [*tables.own, *["town"] * 6, "laptops", "laptops", "venues", "venues"]
    speakers = {name: Utterances(tables[name]) for name in names}
    for variant in range(_TURNS // 5):
        domain = tables[name := rng.choice(names)]
        slots = [slot for slot in domain.ontology.goal_slots if slot != NAME and domain.values(slot)[1:]]
        wishes = [
            Item(slot, rng.choice(domain.values(slot))) for slot in rng.sample(slots, min(3, len(slots)))
        ]
        slot, kind = wishes[0].slot, domain.ontology.slots[wishes[0].slot].kind
        acts = [Act("inform", tuple(wishes[: rng.randint(1, 3)])), Act("inform", (Item(slot, DONTCARE),))]
        acts += [Act("request", (Item(slot),)), Act("inform", (Item(NAME, rng.choice(domain.values(NAME))),))]
        if kind != "boolean":
            op = rng.choice(("<", ">=")) if kind == "number" else "!="
            acts += [Act("inform", (Item(slot, wishes[0].value, op),)), Act("confirm", (wishes[0],))]
            acts += [Act("deny", tuple(Item(slot, value) for value in rng.sample(domain.values(slot), 2)))]
            acts += [Act("options", (Item(slot),))]
        act = rng.choice([acts[0], *acts])
        yield Example(name, (Act("reqmore"),), speakers[name].say((act,), variant), (act,), foreign=False)


def terse(root: Path, tables: Tables) -> Iterator[Example]:
    """Bare amounts, answers and questions, in which only the form tells what is meant."""
    rng, names = random.Random(2), [*tables.own, "town", "laptops", "venues", "hotels"]
    for _ in range(_TURNS // 6):
        domain, shape = tables[name := rng.choice(names)], rng.choice(list(_frames()["terse"]))
        fitting = [p for p in profiles(domain).values() if shape in ("any", p.kind, p.slot.kind)]
        if not fitting or not (values := domain.values((profile := rng.choice(fitting)).name)):
            continue
        low, high = sorted(rng.choices(values, k=2), key=lambda value: (len(value), value))
        text = _chosen(rng, _frames()["terse"][shape]).format(s=profile.label, n=low, m=high)
        system = (
            (Act("request", (Item(profile.name),)),) if shape == "boolean" else rng.choice((GREETING, ()))
        )
        yield Example(name, system, text, NULL, complete=(), as_proposed=True, foreign=False)


def _chosen(rng: random.Random, patterns: list[str]) -> str:
    return _CHOICE.sub(lambda match: rng.choice(match[1].split("|")), rng.choice(patterns))


def _shape_of(profile: SlotProfile) -> str:
    return (
        profile.kind
        if profile.kind in _frames()["shapes"]
        else "place"
        if profile.kind in _PLACES
        else "other"
    )


def _sort_of(profile: SlotProfile) -> str:
    return (
        {"cuisine": "food", "area": "city"}.get(profile.kind, profile.kind)
        if profile.kind != "text"
        else profile.label
    )


class _Turn:
    def __init__(self, rng: random.Random, lexicon: Lexicon) -> None:
        self._rng, self._lexicon = rng, lexicon
        self._domain: Domain = lexicon.domain
        self._free = list(lexicon.profiles.values())
        self._spoken = rng.random() < 0.25
        self._unsure: set[str] = set()
        self._asked: SlotProfile | None = None
        self._situation = rng.choices(("opening", "asked", "offered", "other"), (3, 3, 4, 1))[0]

    def example(self, table: str) -> Example:
        rng, system, clauses, acts = self._rng, self._prompt(), list[str](), list[Act]()
        kinds = [
            kind
            for kind in _frames()["clauses"].values()
            if self._situation in kind.get("when", self._situation)
        ]
        wanted, leading = rng.choices((1, 2, 3), (5, 4, 1))[0], True
        while len(clauses) < wanted:
            kind = rng.choices(kinds, [kind["weight"] for kind in kinds])[0]
            if kind.get("alone") and not leading:
                continue
            try:
                text, meant = self._clause(kind)
            except _UnfitError:
                continue
            clauses.insert(rng.randint(0, len(clauses)) if kind.get("anywhere") else len(clauses), text)
            acts += meant
            wanted, leading = 1 if kind.get("alone") else wanted, False
        text = "".join(clause + self._say("joints") + " " for clause in clauses[:-1]) + clauses[-1]
        kind = self._lexicon.type_slot  # "a Thai restaurant" may name it by the way
        self._unsure |= {profile.name for profile in self._free if profile.name == kind}
        complete = ("unknown", *NEVER_IN_CORPORA, "bye", "unsupported", *("gist",) * (len(clauses) == 1))
        return Example(
            table,
            system,
            self._roughened(text),
            tuple(acts) or NULL,
            self._unsure,
            complete,
            self._spoken,
            foreign=False,
        )

    def _prompt(self) -> Acts:
        rng, domain = self._rng, self._domain
        goals = [p for p in self._free if p.slot.is_goal and p.name != NAME and domain.values(p.name)]
        profile = rng.choice(goals)
        told = Item(profile.name, rng.choice(domain.values(profile.name)))
        if self._situation == "asked":
            self._asked = profile
            return (Act("request", (Item(profile.name),)),)
        if self._situation == "offered":
            return (
                Act("inform", (Item(NAME, rng.choice(domain.values(NAME))), *[told] * rng.randint(0, 1))),
            )
        others = (Act("reqmore"), Act("inform", (Item(NAME, NONE), told)), Act("confirm", (told,)))
        return GREETING if self._situation == "opening" else (rng.choice(others),)

    def _say(self, words: str | list[str]) -> str:
        """One of the patterns of a list of the frames, with each of its choices made."""
        patterns = _frames()["words"][words] if isinstance(words, str) else words
        return _chosen(self._rng, patterns)

    def _clause(self, kind: dict[str, Any]) -> tuple[str, list[Act]]:
        frame, free = self._say(kind["frames"]), list(self._free)
        fillers: dict[str, Callable[[], _Filling]] = {
            "value": self._value,
            "listed": lambda: self._value(lambda p: bool(p.slot.separator) or p.kind in ("food", "text")),
            "feature": self._feature,
            "number": self._number,
            "slot": lambda: self._slot(lambda p: p.name != NAME),
            "goal": lambda: self._slot(lambda p: p.slot.is_goal and p.name != NAME and not p.is_yes_no),
            "asked": lambda: self._slot(lambda p: p is self._asked),
            "question": self._question,
            "implied": self._implied,
            "name": self._name,
            "address": self._address,
            "unmet": self._unmet,
            "near miss": self._near_miss,
            "peer": self._peer,
            "nothing": lambda: ({}, {}),
        }
        try:
            words, items = fillers[kind.get("about", "nothing")]()
        except _UnfitError:
            self._free = free
            raise
        text = _FIELD.sub(
            lambda match: words.get(match[1]) or self._say(match[1]), frame.replace("{e}", _NOUN)
        )
        acts = [act for meaning in kind.get("means", ()) for act in _meant(meaning, items, frame)]
        entity = self._domain.ontology.entity
        noun = self._rng.choice((entity, entity, "place" if self._lexicon.lists_places else entity, "one"))
        if kind.get("headed") and text.count(_NOUN) == 1:
            noun, text = self._with_more_wishes(noun, text, acts)
        return text.replace(_NOUN, noun), acts

    def _with_more_wishes(self, noun: str, text: str, acts: list[Act]) -> tuple[str, str]:
        """One noun phrase may hold several: "a cheap halal restaurant in the north"."""
        for kinds, share in ((("type",), 0.7), (_ADJECTIVES, 0.3), (("area", "city"), 0.3)):
            fitting = [p for p in self._free if p.kind in kinds and p.slot.is_goal and p is not self._asked]
            if fitting and self._rng.random() < share:
                self._free.remove(profile := self._rng.choice(fitting))
                value = self._rng.choice(self._domain.values(profile.name))
                acts.append(Act("inform", (Item(profile.name, value),)))
                if profile.kind == "type":
                    noun = value
                elif kinds != _ADJECTIVES:
                    noun = f"{noun} in {'the ' * value.islower()}{value}"
                elif f"a {_NOUN}" in text or self._rng.random() < 0.5:
                    noun = f"{value} {noun}"
                else:
                    text = re.sub(r"^(.*)\ban? ", lambda match: f"{match[1]}a {value} ", text, count=1)  # noqa: B023
                    noun = noun if value in text else f"{value} {noun}"
        return noun, text

    def _take(self, fits: Callable[[SlotProfile], bool]) -> SlotProfile:
        fitting = [profile for profile in self._free if fits(profile)]
        if not fitting:
            raise _UnfitError
        asked = self._asked in fitting and self._rng.random() < 0.6
        profile = self._asked if asked and self._asked else self._rng.choice(fitting)
        self._free.remove(profile)
        return profile

    def _slot_name(self, profile: SlotProfile) -> str:
        general = PHRASES["slots"].get(profile.kind, {})
        names = expand(general.get("names", ())) if general.get("shared", True) else []
        names += _frames()["slot_paraphrases"].get(profile.label, ())
        return self._rng.choice((profile.label, profile.label, self._rng.choice((profile.label, *names))))

    def _value(self, fits: Callable[[SlotProfile], bool] = lambda p: True) -> _Filling:
        def worded(p: SlotProfile) -> bool:
            return p.slot.is_goal and p.slot.kind == "text" and p.name != NAME and fits(p)

        profile = self._take(lambda p: worded(p) and len(self._domain.values(p.name)) > 1)
        pair = self._rng.sample(self._domain.values(profile.name), 2)
        words = {}
        for value, (bare, phrase) in zip(pair, (("v", "a"), ("w", "b"))):
            said = self._wording(value)
            fields = {"v": said, "s": self._slot_name(profile), "e": _NOUN}
            words[bare] = said
            words[phrase] = self._say(_frames()["shapes"][_shape_of(profile)]).format(
                **fields, av=with_article(said)
            )
        return words, {"v": [Item(profile.name, pair[0])], "w": [Item(profile.name, pair[1])]}

    def _wording(self, value: str) -> str:
        rng, draw = self._rng, self._rng.random()
        if draw < 0.3 and (others := _frames()["paraphrases"].get(value.lower())):
            return rng.choice(others)
        if draw < 0.4 and (others := [w for w in other_words(key_of(value)) if " " not in w]):
            return rng.choice(others)
        return self._garbled(value) if draw > (0.8 if self._spoken else 0.95) else value

    def _garbled(self, value: str) -> str:
        words = value.lower().split()
        at = self._rng.randrange(len(words))
        alike = [w for w in _homophones().get(metaphone(words[at]), ()) if fuzz.ratio(w, words[at]) >= 60]
        word, place = words[at], self._rng.randrange(len(words[at]))
        slip = word[:place] + word[place : place + 2][::-1] + word[place + 2 :]
        typed = [slip if len(word) > 4 else word]
        words[at] = self._rng.choice((alike or typed) if self._spoken else typed)
        return " ".join(words)

    def _feature(self) -> _Filling:
        profile = self._take(lambda p: p.is_yes_no and p.slot.is_goal)
        subject = self._rng.choice((profile.subject, *_frames()["slot_paraphrases"].get(profile.label, ())))
        verbs = _frames()["verbs"].get(profile.kind, _frames()["verbs"]["has"])
        words = {"f": subject} | {field: self._say(said).format(f=subject) for field, said in verbs.items()}
        name = profile.name
        return words, {"yes": [Item(name, profile.yes)], "no": [Item(name, profile.no)], "s": [Item(name)]}

    def _number(self) -> _Filling:
        rng = self._rng
        profile = self._take(lambda p: p.is_number and p.slot.is_goal and not p.limit)
        value = rng.choice(self._domain.values(profile.name))
        if not re.fullmatch(r"[\d.]+", value):
            raise _UnfitError
        op = rng.choice(("=", "<", "<=", ">", ">="))
        said = " ".join(in_words(value).split()) if rng.random() < 0.4 else value
        if profile.label.endswith("s") and value in ("2", "4") and rng.random() < 0.5:
            op, said = "=", "for" if value == "4" else rng.choice(("to", "too"))
        before, _, after = self._say(_frames()["bounds"][op]).partition("#")
        shape = (
            "money"
            if profile.kind in ("price", "salary")
            else "count"
            if profile.label.endswith("s")
            else "measure"
        )
        unit = profile.slot.unit if (profile.slot.unit or "").isalpha() else ""
        phrase = self._say(_frames()["amounts"][shape])
        fields = {"before": before, "n": said, "after": after, "s": self._slot_name(profile), "unit": unit}
        return {"n": phrase.format(**fields)}, {"v": [Item(profile.name, value, op)]}

    def _slot(self, fits: Callable[[SlotProfile], bool]) -> _Filling:
        profile = self._take(fits)
        return {"s": self._slot_name(profile)}, {"s": [Item(profile.name)]}

    def _question(self) -> _Filling:
        known = _frames()["questions"]
        profile = self._take(lambda p: p.kind in known or p.label in known)
        self._unsure |= {p.name for p in self._free if p.kind.startswith("price") and profile.kind == "price"}
        return {"q": self._say(known.get(profile.label) or known[profile.kind])}, {"s": [Item(profile.name)]}

    def _implied(self) -> _Filling:
        value, ways = self._rng.choice(list(_frames()["implications"].items()))
        profile = self._take(lambda p: p.slot.is_goal and value in self._domain.values(p.name)[:9])
        return {"q": self._say(ways)}, {"v": [Item(profile.name, value)]}

    def _name(self) -> _Filling:
        name = self._rng.choice(self._domain.values(self._take(lambda p: p.name == NAME).name))
        return {"v": self._garbled(name) if self._rng.random() < 0.5 else name}, {"v": [Item(NAME, name)]}

    def _address(self) -> _Filling:
        venues, slot = self._domain.venues, self._take(lambda p: p.kind == "address").name
        venue = self._rng.randrange(len(venues))
        if not (places := places_in(" ".join(venues.cell(venue, slot)))):
            raise _UnfitError
        self._take(lambda p: p.name == NAME)
        return {"v": self._rng.choice(places)}, {"v": [Item(NAME, *venues.cell(venue, NAME))]}

    def _unmet(self) -> _Filling:
        sort = "places" if self._lexicon.lists_places else "things"
        words = {field: self._say(_frames()["unmet"][sort][field]) for field in "utg"}
        if self._rng.random() < 0.4:  # so that it is the place in the sentence that tells, and not the word
            noun, adjective = (self._rng.choice(each) for each in _dictionary())
            words["t"] = self._rng.choice((noun, with_article(noun)))
            words["u"] = self._rng.choice((adjective, f"{noun} {self._say('suitabilities')}"))
        for word in " ".join(words.values()).split():
            if self._lexicon.senses.get(key_of(word)) or self._lexicon.senses.get(key_of(word) + "s"):
                raise _UnfitError
        bare = {field: re.sub(r"^an? ", "", said) for field, said in words.items()}
        return words | {"au": with_article(words["u"])}, {f: [Item(THIS, said)] for f, said in bare.items()}

    def _near_miss(self) -> _Filling:
        """A phrase that ends as a value does, but is another thing."""
        profile = self._take(lambda p: p.kind in _PLACES and p.slot.is_goal)
        longer = [value for value in self._domain.values(profile.name) if " " in value]
        if not longer:
            raise _UnfitError
        said = f"{self._say('modifiers')} {self._rng.choice(longer).split()[-1].lower()}"
        if key_of(said) in self._lexicon.senses:
            raise _UnfitError
        return {"v": said}, {"v": [Item(THIS, said)]}

    def _peer(self) -> _Filling:
        """A thing of a column's sort that this table lacks: Vietnamese is near to Thai, but is not it."""
        profile = self._take(lambda p: p.slot.is_goal and _sort_of(p) in _frames()["peers"])
        said = self._say(_frames()["peers"][_sort_of(profile)])
        if any(self._lexicon.senses.get(key_of(word)) for word in (said, *said.split())):
            raise _UnfitError
        shape = self._say(_frames()["shapes"][_shape_of(profile)])
        phrase = shape.format(v=said, s=self._slot_name(profile), e=_NOUN, av=with_article(said))
        return {"v": said, "a": phrase}, {"v": [Item(THIS, said)]}

    def _roughened(self, text: str) -> str:
        rng, words = self._rng, text.split()
        if rng.random() < 0.15:
            words.insert(0, self._say("openers"))
        if self._spoken and rng.random() < 0.3:
            at = rng.randrange(len(words))
            words[at:at] = rng.choice((["uh"], ["you", "know"], words[at : at + 1] * (len(words[at]) < 4)))
        text = " ".join(words)
        if self._spoken or rng.random() < 0.2:
            return re.sub(r"[,?!]|\.(?!\d)", "", text)
        return text + rng.choice(("", "", ".", " please")) * (text[-1] != "?")


def _meant(meaning: str, items: dict[str, list[Item]], frame: str) -> list[Act]:
    """A meaning is an act, or a verb and the field that it is about: `refuse v`."""
    if meaning.endswith(")"):
        return list(parse_acts(meaning))
    verb, field = meaning.split()
    if verb == "unknown" and field in "utg" and not re.search(rf"\{{a?{field}\}}", frame):
        return []
    own = items[field]
    if verb == "refuse":
        return [Act("inform", tuple(Item(item.slot, item.value, "!=") for item in own))]
    if verb == "waive":
        return [Act("inform", tuple(Item(item.slot, DONTCARE) for item in own))]
    return [Act(verb, tuple(own))]
