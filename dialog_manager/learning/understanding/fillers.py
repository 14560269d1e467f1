"""Fills the fields of a frame from a table, and says what the words then mean."""

import random
import re
from collections import Counter
from collections.abc import Callable, Sequence

from jellyfish import metaphone
from rapidfuzz import fuzz

from dialog_manager.acts import NAME, THIS, Item
from dialog_manager.language.english import PHRASES, expand, key_of
from dialog_manager.language.grammar import with_article
from dialog_manager.language.numerals import in_words
from dialog_manager.language.slots import SlotProfile
from dialog_manager.language.thesaurus import other_words
from dialog_manager.language.understanding.associations import groups, groups_of
from dialog_manager.language.understanding.lexicon import Lexicon
from dialog_manager.language.understanding.nearness import places_in
from dialog_manager.learning.understanding.frames import dictionary, frames, homophones, misheard, say

NOUN = "\0"
"""Stands for what a row is called."""
_PLACES = ("area", "city", "site", "venue", "near", "origin")

Filling = tuple[dict[str, str], dict[str, list[Item]]]
"""The words for a frame's fields, and the items that its meaning may refer to."""


class UnfitError(Exception):
    """The table has nothing to fill the frame with."""


def _shape_of(profile: SlotProfile) -> str:
    return (
        profile.kind
        if profile.kind in frames()["shapes"]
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


class Filler:
    """Of one turn, in which each slot is spoken of at most once."""

    def __init__(self, rng: random.Random, lexicon: Lexicon) -> None:
        self._rng, self._lexicon, self._domain = rng, lexicon, lexicon.domain
        self.free = list(lexicon.profiles.values())
        self.spoken = rng.random() < 0.25
        self.unsure: set[str] = set()
        self.asked: SlotProfile | None = None

    def fill(self, about: str) -> Filling:
        fillers: dict[str, Callable[[], Filling]] = {
            "value": self._value,
            "listed": lambda: self._value(lambda p: bool(p.slot.separator) or p.kind in ("food", "text")),
            "feature": self._feature,
            "number": self._number,
            "slot": lambda: self._slot(lambda p: p.name != NAME),
            "goal": lambda: self._slot(lambda p: p.slot.is_goal and p.name != NAME and not p.is_yes_no),
            "asked": lambda: self._slot(lambda p: p is self.asked),
            "question": self._question,
            "implied": self._implied,
            "name": self._name,
            "address": self._address,
            "unmet": self._unmet,
            "near miss": self._near_miss,
            "peer": self._peer,
            "nothing": lambda: ({}, {}),
        }
        free = list(self.free)
        try:
            return fillers[about]()
        except UnfitError:
            self.free = free
            raise

    def _take(self, fits: Callable[[SlotProfile], bool]) -> SlotProfile:
        fitting = [profile for profile in self.free if fits(profile)]
        if not fitting:
            raise UnfitError
        asked = self.asked in fitting and self._rng.random() < 0.6
        profile = self.asked if asked and self.asked else self._rng.choice(fitting)
        self.free.remove(profile)
        return profile

    def _slot_name(self, profile: SlotProfile) -> str:
        general = PHRASES["slots"].get(profile.kind, {})
        names = expand(general.get("names", ())) if general.get("shared", True) else []
        names += frames()["slot_paraphrases"].get(profile.label, ())
        return self._rng.choice((profile.label, profile.label, self._rng.choice((profile.label, *names))))

    def _value(self, fits: Callable[[SlotProfile], bool] = lambda p: True) -> Filling:
        def worded(p: SlotProfile) -> bool:
            return p.slot.is_goal and p.slot.kind == "text" and p.name != NAME and fits(p)

        profile = self._take(lambda p: worded(p) and len(self._domain.values(p.name)) > 1)
        pair = self._rng.sample(self._domain.values(profile.name), 2)
        words = {}
        for value, (bare, phrase) in zip(pair, (("v", "a"), ("w", "b"))):
            said = self._wording(value)
            fields = {"v": said, "s": self._slot_name(profile), "e": NOUN}
            words[bare] = said
            words[phrase] = say(self._rng, frames()["shapes"][_shape_of(profile)]).format(
                **fields, av=with_article(said)
            )
        return words, {"v": [Item(profile.name, pair[0])], "w": [Item(profile.name, pair[1])]}

    def _wording(self, value: str) -> str:
        rng, draw = self._rng, self._rng.random()
        if draw < 0.3 and (others := frames()["paraphrases"].get(value.lower())):
            return rng.choice(others)
        if draw < 0.4 and (others := [w for w in other_words(key_of(value)) if " " not in w]):
            return rng.choice(others)
        if draw < 0.15 and (own := groups_of(value)):
            return rng.choice([*own[0].names, *own[0].pointers[:8]])
        return self._garbled(value) if draw > (0.8 if self.spoken else 0.95) else value

    def _garbled(self, value: str) -> str:
        words = value.lower().split()
        at = self._rng.randrange(len(words))
        alike = [w for w in homophones().get(metaphone(words[at]), ()) if fuzz.ratio(w, words[at]) >= 60]
        word, place = words[at], self._rng.randrange(len(words[at]))
        slip = word[:place] + word[place : place + 2][::-1] + word[place + 2 :]
        typed = [slip if len(word) > 4 else word]
        heard = [*alike[:4], misheard(self._rng, word), misheard(self._rng, word)]
        words[at] = self._rng.choice(heard if self.spoken else typed)
        return " ".join(words)

    def _feature(self) -> Filling:
        profile = self._take(lambda p: p.is_yes_no and p.slot.is_goal)
        subject = self._rng.choice((profile.subject, *frames()["slot_paraphrases"].get(profile.label, ())))
        verbs = frames()["verbs"].get(profile.kind, frames()["verbs"]["has"])
        words = {"f": subject} | {
            field: say(self._rng, said).format(f=subject) for field, said in verbs.items()
        }
        name = profile.name
        return words, {"yes": [Item(name, profile.yes)], "no": [Item(name, profile.no)], "s": [Item(name)]}

    def _number(self) -> Filling:
        rng = self._rng
        profile = self._take(lambda p: p.is_number and p.slot.is_goal and not p.limit)
        value = rng.choice(self._domain.values(profile.name))
        if not re.fullmatch(r"[\d.]+", value):
            raise UnfitError
        op = rng.choice(("=", "<", "<=", ">", ">="))
        said = " ".join(in_words(value).split()) if rng.random() < 0.4 else value
        if profile.label.endswith("s") and value in ("2", "4") and rng.random() < 0.5:
            op, said = "=", "for" if value == "4" else rng.choice(("to", "too"))
        before, _, after = say(self._rng, frames()["bounds"][op]).partition("#")
        shape = (
            "money"
            if profile.kind in ("price", "salary")
            else "count"
            if profile.label.endswith("s")
            else "measure"
        )
        unit = profile.slot.unit if (profile.slot.unit or "").isalpha() else ""
        phrase = say(self._rng, frames()["amounts"][shape])
        fields = {"before": before, "n": said, "after": after, "s": self._slot_name(profile), "unit": unit}
        return {"n": phrase.format(**fields)}, {"v": [Item(profile.name, value, op)]}

    def _slot(self, fits: Callable[[SlotProfile], bool]) -> Filling:
        profile = self._take(fits)
        return {"s": self._slot_name(profile)}, {"s": [Item(profile.name)]}

    def _question(self) -> Filling:
        known = frames()["questions"]
        profile = self._take(lambda p: p.kind in known or p.label in known)
        self.unsure |= {p.name for p in self.free if p.kind.startswith("price") and profile.kind == "price"}
        return {"q": say(self._rng, known.get(profile.label) or known[profile.kind])}, {
            "s": [Item(profile.name)]
        }

    def _implied(self) -> Filling:
        value, ways = self._rng.choice(list(frames()["implications"].items()))
        profile = self._take(lambda p: p.slot.is_goal and value in self._domain.values(p.name)[:9])
        return {"q": say(self._rng, ways)}, {"v": [Item(profile.name, value)]}

    def _name(self) -> Filling:
        name = self._rng.choice(self._domain.values(self._take(lambda p: p.name == NAME).name))
        return {"v": self._garbled(name) if self._rng.random() < 0.5 else name}, {"v": [Item(NAME, name)]}

    def _address(self) -> Filling:
        venues, slot = self._domain.venues, self._take(lambda p: p.kind == "address").name
        venue = self._rng.randrange(len(venues))
        if not (places := places_in(" ".join(venues.cell(venue, slot)))):
            raise UnfitError
        self._take(lambda p: p.name == NAME)
        return {"v": self._rng.choice(places)}, {"v": [Item(NAME, *venues.cell(venue, NAME))]}

    def _unmet(self) -> Filling:
        sort = "places" if self._lexicon.lists_places else "things"
        words = {field: say(self._rng, frames()["unmet"][sort][field]) for field in "utg"}
        if self._rng.random() < 0.4:  # so that it is the place in the sentence that tells, and not the word
            noun, adjective = (self._rng.choice(each) for each in dictionary())
            words["t"] = self._rng.choice((noun, with_article(noun)))
            words["u"] = self._rng.choice((adjective, f"{noun} {say(self._rng, 'suitabilities')}"))
        for word in " ".join(words.values()).split():
            if self._lexicon.senses.get(key_of(word)) or self._lexicon.senses.get(key_of(word) + "s"):
                raise UnfitError
        bare = {field: re.sub(r"^an? ", "", said) for field, said in words.items()}
        return words | {"au": with_article(words["u"])}, {f: [Item(THIS, said)] for f, said in bare.items()}

    def _near_miss(self) -> Filling:
        """A phrase that ends as a value does, but is another thing."""
        profile = self._take(lambda p: p.kind in _PLACES and p.slot.is_goal)
        longer = [value for value in self._domain.values(profile.name) if " " in value]
        if not longer:
            raise UnfitError
        said = f"{say(self._rng, 'modifiers')} {self._rng.choice(longer).split()[-1].lower()}"
        if key_of(said) in self._lexicon.senses:
            raise UnfitError
        return {"v": said}, {"v": [Item(THIS, said)]}

    def _peer(self) -> Filling:
        """A thing of a column's sort that this table lacks: Vietnamese is near to Thai, but is not it."""
        if self._rng.random() < 0.4:
            profile = self._take(lambda p: p.slot.is_goal and _sort_of(p) in frames()["peers"])
            said = say(self._rng, frames()["peers"][_sort_of(profile)])
        else:
            profile = self._take(lambda p: p.slot.is_goal and p.slot.kind == "text" and p.name != NAME)
            said = self._sibling(self._domain.values(profile.name))
        if any(self._lexicon.senses.get(key_of(word)) for word in (said, *said.split())):
            raise UnfitError
        shape = say(self._rng, frames()["shapes"][_shape_of(profile)])
        phrase = shape.format(v=said, s=self._slot_name(profile), e=NOUN, av=with_article(said))
        return {"v": said, "a": phrase}, {"v": [Item(THIS, said)]}

    def _sibling(self, values: Sequence[str]) -> str:
        """A name from the part of the associations that most of the values are in, and linked to none."""
        own = [group for value in values[:30] for group in groups_of(value)]
        heading, count = (Counter(group.heading for group in own).most_common(1) or [("", 0)])[0]
        linked = {phrase for group in own for phrase in (*group.names, *group.pointers)}
        near = (group for group in groups() if group.heading == heading)
        others = [each.names[0] for each in near if linked.isdisjoint((*each.names, *each.pointers))]
        if count < 3 or not others:
            raise UnfitError
        return self._rng.choice(others)
