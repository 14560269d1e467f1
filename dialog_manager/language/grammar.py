"""The little English grammar that templates need."""

import re
from collections.abc import Sequence

_VOWEL_SOUND = re.compile(r"(?!uni|eu|us[eu]|ut|one\b)[aeiou]|hour|hon[eo]|8|1[18]\b", re.IGNORECASE)
_SPELT_WITH_A_VOWEL_SOUND = re.compile(r"[AEFHILMNORSX][A-Z]{0,2}(?![A-Za-z])")  # an SUV, an MP3
_SPELT = re.compile(r"[A-Z]{1,3}(?![A-Za-z])")


def listed(parts: Sequence[str], conjunction: str = "and") -> str:
    return f"{', '.join(parts[:-1])} {conjunction} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def with_article(phrase: str) -> str:
    vowel = _SPELT_WITH_A_VOWEL_SOUND if _SPELT.match(phrase) else _VOWEL_SOUND
    return f"{'an' if vowel.match(phrase) else 'a'} {phrase}"


def is_plural(noun: str) -> bool:
    return noun.endswith(("children", "people")) or (
        noun.endswith("s")
        and not noun.endswith(("ss", "us", "is", "ics", "gas", "lens", "canvas", "series", "species"))
    )


def plural(noun: str) -> str:
    if is_plural(noun):
        return noun
    if noun.endswith(("s", "x", "ch", "sh")):
        return noun + "es"
    return noun[:-1] + "ies" if re.search(r"[^aeiou]y$", noun) else noun + "s"


def infinitive(verb: str) -> str:
    return {"is": "be", "has": "have", "does": "do", "goes": "go"}.get(verb) or re.sub(
        r"(?<=ch|sh|ss)es$|s$", "", verb
    )


def third_person(verb: str) -> str:
    return {"be": "is", "have": "has", "do": "does", "go": "goes"}.get(verb) or plural(verb)


def negated(predicate: str) -> str:
    """Of a predicate in the third person singular."""
    verb, _, rest = predicate.partition(" ")
    return f"is not {rest}" if verb == "is" else f"does not {infinitive(verb)} {rest}"


def for_several(phrase: str) -> str:
    """A phrase that follows a noun, made to follow its plural."""
    if not phrase.startswith("that "):
        return phrase
    verb, _, rest = phrase.removeprefix("that ").partition(" ")
    return f"that {'are' if verb == 'is' else infinitive(verb)} {rest}"


def capitalised(sentence: str) -> str:
    """With a capital, unless the first word has its own pattern of them, as "iPad" has."""
    first = sentence.partition(" ")[0]
    return sentence[:1].upper() + sentence[1:] if first[1:] == first[1:].lower() else sentence
