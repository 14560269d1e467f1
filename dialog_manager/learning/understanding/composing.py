"""Made-up turns for what the corpora lack: refusals, bounds, asides, and wishes that no column can meet.

A turn is a few clauses from the model-written frames of `data/frames.toml`, filled in from some table.
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dialog_manager.acts import DONTCARE, GREETING, NAME, NONE, NULL, Act, Acts, Item, parse_acts
from dialog_manager.language.slots import profiles
from dialog_manager.language.understanding.lexicon import Lexicon
from dialog_manager.language.utterances import Utterances
from dialog_manager.learning.understanding.examples import NEVER_IN_CORPORA, Example
from dialog_manager.learning.understanding.fillers import NOUN, Filler, UnfitError
from dialog_manager.learning.understanding.frames import chosen, frames, say
from dialog_manager.learning.understanding.tables import Tables

_TURNS = 14_000
_FIELD = re.compile(r"\{(\w+)\}")
_ADJECTIVES = ("price_level", "attribute", "colour", "level", "brand", "cuisine", "food")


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
    for variant in range(_TURNS // 4):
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
    for _ in range(_TURNS // 5):
        domain, shape = tables[name := rng.choice(names)], rng.choice(list(frames()["terse"]))
        fitting = [p for p in profiles(domain).values() if shape in ("any", p.kind, p.slot.kind)]
        if not fitting or not (values := domain.values((profile := rng.choice(fitting)).name)):
            continue
        low, high = sorted(rng.choices(values, k=2), key=lambda value: (len(value), value))
        text = chosen(rng, frames()["terse"][shape]).format(s=profile.label, n=low, m=high)
        system = (
            (Act("request", (Item(profile.name),)),) if shape == "boolean" else rng.choice((GREETING, ()))
        )
        yield Example(name, system, text, NULL, complete=(), as_proposed=True, foreign=False)


class _Turn:
    def __init__(self, rng: random.Random, lexicon: Lexicon) -> None:
        self._rng, self._lexicon, self._domain = rng, lexicon, lexicon.domain
        self._filler = Filler(rng, lexicon)
        self._situation = rng.choices(("opening", "asked", "offered", "other"), (3, 3, 4, 1))[0]

    def example(self, table: str) -> Example:
        rng, system, clauses, acts = self._rng, self._prompt(), list[str](), list[Act]()
        kinds = [
            kind
            for kind in frames()["clauses"].values()
            if self._situation in kind.get("when", self._situation)
        ]
        wanted, leading = rng.choices((1, 2, 3), (5, 4, 1))[0], True
        while len(clauses) < wanted:
            kind = rng.choices(kinds, [kind["weight"] for kind in kinds])[0]
            if kind.get("alone") and not leading:
                continue
            try:
                text, meant = self._clause(kind)
            except UnfitError:
                continue
            clauses.insert(rng.randint(0, len(clauses)) if kind.get("anywhere") else len(clauses), text)
            acts += meant
            wanted, leading = 1 if kind.get("alone") else wanted, False
        text = "".join(clause + say(self._rng, "joints") + " " for clause in clauses[:-1]) + clauses[-1]
        kind = self._lexicon.type_slot  # "a Thai restaurant" may name it by the way
        self._filler.unsure |= {profile.name for profile in self._filler.free if profile.name == kind}
        complete = ("unknown", *NEVER_IN_CORPORA, "bye", "unsupported", *("gist",) * (len(clauses) == 1))
        return Example(
            table,
            system,
            self._roughened(text),
            tuple(acts) or NULL,
            self._filler.unsure,
            complete,
            self._filler.spoken,
            foreign=False,
        )

    def _prompt(self) -> Acts:
        rng, domain = self._rng, self._domain
        goals = [p for p in self._filler.free if p.slot.is_goal and p.name != NAME and domain.values(p.name)]
        profile = rng.choice(goals)
        told = Item(profile.name, rng.choice(domain.values(profile.name)))
        if self._situation == "asked":
            self._filler.asked = profile
            return (Act("request", (Item(profile.name),)),)
        if self._situation == "offered":
            return (
                Act("inform", (Item(NAME, rng.choice(domain.values(NAME))), *[told] * rng.randint(0, 1))),
            )
        others = (Act("reqmore"), Act("inform", (Item(NAME, NONE), told)), Act("confirm", (told,)))
        return GREETING if self._situation == "opening" else (rng.choice(others),)

    def _clause(self, kind: dict[str, Any]) -> tuple[str, list[Act]]:
        frame = say(self._rng, kind["frames"])
        words, items = self._filler.fill(kind.get("about", "nothing"))
        text = _FIELD.sub(
            lambda match: words.get(match[1]) or say(self._rng, match[1]), frame.replace("{e}", NOUN)
        )
        acts = [act for meaning in kind.get("means", ()) for act in _meant(meaning, items, frame)]
        entity = self._domain.ontology.entity
        noun = self._rng.choice((entity, entity, "place" if self._lexicon.lists_places else entity, "one"))
        if kind.get("headed") and text.count(NOUN) == 1:
            noun, text = self._with_more_wishes(noun, text, acts)
        return text.replace(NOUN, noun), acts

    def _with_more_wishes(self, noun: str, text: str, acts: list[Act]) -> tuple[str, str]:
        """One noun phrase may hold several: "a cheap halal restaurant in the north"."""
        for kinds, share in ((("type",), 0.7), (_ADJECTIVES, 0.3), (("area", "city"), 0.3)):
            fitting = [
                p
                for p in self._filler.free
                if p.kind in kinds and p.slot.is_goal and p is not self._filler.asked
            ]
            if fitting and self._rng.random() < share:
                self._filler.free.remove(profile := self._rng.choice(fitting))
                value = self._rng.choice(self._domain.values(profile.name))
                acts.append(Act("inform", (Item(profile.name, value),)))
                if profile.kind == "type":
                    noun = value
                elif kinds != _ADJECTIVES:
                    noun = f"{noun} in {'the ' * value.islower()}{value}"
                elif f"a {NOUN}" in text or self._rng.random() < 0.5:
                    noun = f"{value} {noun}"
                else:
                    text = re.sub(r"^(.*)\ban? ", lambda match: f"{match[1]}a {value} ", text, count=1)  # noqa: B023
                    noun = noun if value in text else f"{value} {noun}"
        return noun, text

    def _roughened(self, text: str) -> str:
        rng, words = self._rng, text.split()
        if rng.random() < 0.15:
            words.insert(0, say(self._rng, "openers"))
        if self._filler.spoken and rng.random() < 0.3:
            at = rng.randrange(len(words))
            words[at:at] = rng.choice((["uh"], ["you", "know"], words[at : at + 1] * (len(words[at]) < 4)))
        text = " ".join(words)
        if self._filler.spoken or rng.random() < 0.2:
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
