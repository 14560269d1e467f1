"""The little English grammar that templates need."""

import re
import tomllib
from collections.abc import Sequence
from importlib import resources
from typing import Any

from dialog_manager.importing.headings import IRREGULAR_PLURALS, frequencies, is_count_noun, singular
from dialog_manager.language.english import PHRASES

LEXICON: dict[str, Any] = tomllib.loads(
    resources.files(__package__).joinpath("lexicon.toml").read_text("utf-8")
)
VERBS, UNCOUNTABLE, PREPOSITIONS, MODALS, _PARTICIPLES = (
    frozenset(LEXICON[name].split())
    for name in ("verbs", "uncountable", "prepositions", "modals", "participles")
)
_ADJECTIVES = frozenset((*LEXICON["adjectives"].split(), *PHRASES["adjectives"].split()))

_VOWEL_SOUND = re.compile(r"(?!uni|eu|us[eu]|ut|one\b)[aeiou]|hour|hon[eo]|8|1[18]\b", re.IGNORECASE)
_SPELT_WITH_A_VOWEL_SOUND = re.compile(r"[AEFHILMNORSX][A-Z]{0,2}(?![A-Za-z])")  # an SUV, an MP3
_SPELT = re.compile(r"[A-Z]{1,3}(?![A-Za-z])")
_DETERMINERS = ("a", "an", "the", "any", "no", "its", "their", "some", "lots", "plenty")
_AFTER_NOUNS = ("available", "nearby", "onsite", "inside", "outside")
_THIRD_PERSONS = {"be": "is", "have": "has", "do": "does", "go": "goes", **{each: each for each in MODALS}}
_INFINITIVES = {third: verb for verb, third in _THIRD_PERSONS.items()}


def listed(parts: Sequence[str], conjunction: str = "and") -> str:
    return f"{', '.join(parts[:-1])} {conjunction} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def with_article(phrase: str) -> str:
    vowel = _SPELT_WITH_A_VOWEL_SOUND if _SPELT.match(phrase) else _VOWEL_SOUND
    return f"{'an' if vowel.match(phrase) else 'a'} {phrase}"


def is_participle(word: str) -> bool:
    return word in _PARTICIPLES or (len(word) > 4 and word.endswith("ed") and not word.endswith("eed"))


def is_adjective(word: str) -> bool:
    """By a list, or by the dictionary, which has "explicitly" and "happiness", but no "explicits"."""
    if word in _ADJECTIVES or word.endswith("less"):
        return True
    count, stem = frequencies().get, re.sub("y$", "i", word)
    derived = count(f"{stem}ly") or count(f"{stem}ness")
    return bool(derived) and word not in UNCOUNTABLE and 100 * count(_with_s(word), 0) < count(word, 0)


def is_verb_form(word: str) -> bool:
    """Whether a word in -s is a listed verb, or is rarer than its past and its -ing form, as "prints" is."""
    if not word.endswith("s") or (verb := infinitive(word)) in VERBS:
        return word.endswith("s")
    count, stem = frequencies().get, verb.removesuffix("e")
    return min(count(f"{stem}ed", 0), count(f"{stem}ing", 0)) > count(word, 0) / 4 > 0


def is_verb_alone(word: str) -> bool:
    """Whether a word in -s can only be a verb, as "attracts" can and "stops" cannot."""
    return word.endswith("s") and infinitive(word) in VERBS - frozenset(LEXICON["also_nouns"].split())


def _around_head(phrase: str) -> tuple[list[str], str, list[str]]:
    """The noun that decides a phrase's number, as in "extra years of study" and "places left"."""
    words = phrase.split(" ")
    end = next((at for at, word in enumerate(words[:-1]) if at and word in PREPOSITIONS), len(words))
    if end > 1:
        last, doing = words[end - 1], words[end - 1].endswith("ing") and words[end - 2].endswith("s")
        end -= is_participle(last) or doing or last in _AFTER_NOUNS
    return words[: end - 1], words[end - 1], words[end:]


def head(phrase: str) -> str:
    return _around_head(phrase)[1].lower()


def is_plural(phrase: str) -> bool:
    noun = head(phrase)
    if noun in IRREGULAR_PLURALS.values():
        return noun not in IRREGULAR_PLURALS
    return noun.endswith("s") and not noun.endswith(("ss", "us", "is", "ics", "gas", "lens", "canvas"))


def is_countable(phrase: str) -> bool:
    noun = head(phrase)
    derived = noun.endswith(("ing", "ness", "ics")) and noun not in LEXICON["countable"].split()
    abstract = noun.endswith(("tion", "ance", "ence", "ment", "ity")) and not is_count_noun(noun)
    return not (noun in UNCOUNTABLE or derived or abstract or noun[:1].isdigit())


def with_any_article(phrase: str) -> str:
    """ "A garden", but "parking", "toilets" and "some cream"."""
    is_bare = phrase.partition(" ")[0].lower() not in _DETERMINERS and not phrase[:1].isdigit()
    return with_article(phrase) if is_bare and is_countable(phrase) and not is_plural(phrase) else phrase


def plural(phrase: str) -> str:
    if is_plural(phrase):
        return phrase
    before, noun, after = _around_head(phrase)
    return " ".join([*before, IRREGULAR_PLURALS.get(noun) or _with_s(noun), *after])


def one_of(phrase: str) -> str:
    """The phrase in the singular."""
    if not is_plural(phrase):
        return phrase
    before, noun, after = _around_head(phrase)
    return " ".join([*before, singular(noun), *after])


def _with_s(word: str) -> str:
    if word.endswith(("s", "x", "ch", "sh")):
        return word + "es"
    return word[:-1] + "ies" if re.search(r"[^aeiou]y$", word) else word + "s"


def infinitive(verb: str) -> str:
    if verb in _INFINITIVES:
        return _INFINITIVES[verb]
    return re.sub(r"(?<=ch|sh|ss)es$|(?<=x)es$|s$", "", re.sub(r"(?<=\w\w)ies$", "y", verb))


def third_person(verb: str) -> str:
    return _THIRD_PERSONS.get(verb) or _with_s(verb)


def negated(predicate: str) -> str:
    """Of a predicate in the third person singular, as the next two take too."""
    verb, _, rest = predicate.partition(" ")
    if verb in ("is", "was", *MODALS):
        return f"{'cannot' if verb == 'can' else f'{verb} not'} {rest}"
    return f"does not {infinitive(verb)} {rest}".strip()


def after_should(predicate: str) -> str:
    verb, _, rest = predicate.partition(" ")
    if verb in MODALS:
        return f"be able to {rest}" if verb == "can" and not rest.startswith("be ") else rest
    return f"{infinitive(verb)} {rest}".strip()


def after_they(predicate: str) -> str:
    verb, _, rest = predicate.partition(" ")
    form = {"is": "are", "was": "were", "cannot": "cannot"}.get(verb) or infinitive(verb)
    return f"{form} {rest}".strip()


def for_several(phrase: str) -> str:
    """A phrase that follows a noun, made to follow its plural."""
    return f"that {after_they(phrase.removeprefix('that '))}" if phrase.startswith("that ") else phrase


def capitalised(sentence: str) -> str:
    """With a capital, unless the first word has its own pattern of them, as "iPad" has."""
    first = sentence.partition(" ")[0]
    return sentence[:1].upper() + sentence[1:] if first[1:] == first[1:].lower() else sentence
