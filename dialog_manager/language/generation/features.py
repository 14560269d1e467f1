"""What the heading of a yes-or-no column says of a row: `Licence needed` is "needs a licence"."""

import re

from dialog_manager.importing.headings import frequencies
from dialog_manager.language.grammar import (
    LEXICON,
    MODALS,
    PREPOSITIONS,
    VERBS,
    is_adjective,
    is_participle,
    is_plural,
    is_verb_alone,
    is_verb_form,
    negated,
    plural,
    third_person,
    with_any_article,
)
from dialog_manager.language.slots import SlotProfile

_ALLOWED = frozenset(LEXICON["allowed"].split())
_PRONOUNS = ("you", "it", "they", "we", "this", "he", "she")
_AUXILIARIES = ("do", "does", *MODALS)
# Without an -s, most verbs may as well be nouns: "play area", "take away".
_NEVER_NOUNS = ("accept", "allow", "contain", "have", "include", "need", "offer", "provide", "require")
_TAKE_AN_ARTICLE = ("has", "includes", "needs", "requires", "provides", "offers")
_COMMON = 200  # a count in the dictionary, which the plurals of adjectives stay below
_ADVERBS = ("still", "currently", "now", "already", "fully")


def own_clause(label: str) -> tuple[str, str] | None:
    """The statement and its denial, for a heading with a subject of its own: `Can under 18s apply?`"""
    auxiliary, *words = label.split()
    if told := re.fullmatch(rf"(?!it |they |you )(.+?) ((?:{'|'.join(MODALS)}) .+)", label):
        return label, f"{told[1]} {negated(told[2])}"
    if auxiliary not in _AUXILIARIES or not words[1:] or words[0] in (*_PRONOUNS, "be", "not", *VERBS):
        return None
    if (at := next((at for at, word in enumerate(words) if word in VERBS or word == "be"), None)) is None:
        return None
    subject, verb, rest = words[:at], words[at], words[at + 1 :]
    stated = {"do": verb, "does": third_person(verb)}.get(auxiliary, f"{auxiliary} {verb}")
    denied = f"cannot {verb}" if auxiliary == "can" else f"{auxiliary} not {verb}"
    return " ".join([*subject, stated, *rest]), " ".join([*subject, denied, *rest])


def predicate_of(profile: SlotProfile, label: str, entity: str, possessive: str) -> tuple[str, str]:
    """The verb, in the third person singular, and what follows it."""
    verb, rest = _parsed(profile, label, entity)
    first = rest.partition(" ")[0]
    if first in ("own", "your") and verb == "has":
        return verb, f"{possessive} {rest.removeprefix('your ')}"
    takes_a_noun = verb in _TAKE_AN_ARTICLE or (verb == "is" and _is_noun(rest, entity))
    return verb, with_any_article(rest) if takes_a_noun and rest and first not in PREPOSITIONS else rest


def _is_noun(phrase: str, entity: str) -> bool:
    """As "charity" is, and "sofa bed" in a table of sofas. "Part time" and "open all year" are not."""
    words = phrase.lower().split()
    if not (len(words) == 1 or entity in words) or _describes(words):
        return False
    return frequencies().get(plural(words[-1]), 0) > _COMMON


def _parsed(profile: SlotProfile, label: str, entity: str) -> tuple[str, str]:
    label = label.rstrip("?") or label
    if there := re.fullmatch(r"(?:is there|are there|with) (?:any )?(.+)", label):
        return "has", there[1]
    first, *rest = label.split()
    if rest[1:] and rest[0] in _PRONOUNS and first in (*_AUXILIARIES, "is", "are"):  # "do you deliver"
        first, *rest = (third_person(rest[1]), *rest[2:]) if first in ("do", "does") else (first, *rest[1:])
    if first in MODALS and rest:
        return first, " ".join(rest)
    copula = first in ("is", "are") and bool(rest)
    words = rest if copula else [first, *rest]
    if words[1:] and words[-1] in LEXICON["actives"] and first != "has":
        return LEXICON["actives"][words[-1]], " ".join(words[:-1])
    if copula:
        return "is", " ".join(rest)
    if first != label.split()[0] or is_verb_alone(first) or (rest and is_verb_form(first)):
        return first, " ".join(rest)
    if first in _NEVER_NOUNS and rest:
        return third_person(first), " ".join(rest)
    if len(words) == 2 and first.endswith("ing") and is_participle(words[1]):  # "visiting restricted"
        return "has", f"{words[1]} {first}"
    if profile.kind == "is" and words[-1] in ("bed", "shed", "sled"):  # which only look like participles
        return "is" if entity in words else "has", label
    if profile.kind != "has":  # the slot's name may hold a verb that its label lacks
        return profile.kind, label
    if not profile.name.startswith("has") and (label in _ALLOWED or _describes(words)):
        return "allows" if label in _ALLOWED else "is", label
    return "has", re.sub(r"^number (?:of )?", "", label)


def _describes(words: list[str]) -> bool:
    """Whether they can follow "is": "sold out", "happy with cats", "under cover", "still running"."""
    end = next((at for at, word in enumerate(words) if word in PREPOSITIONS or word == "out"), len(words))
    if not end or words[0] in _ADVERBS:
        return True
    last = words[end - 1]
    if end > 1 and is_plural(words[end - 2]):  # "toilets nearby"
        return False
    return is_participle(last) or is_adjective(last)
