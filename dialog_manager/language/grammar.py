"""The little English grammar that templates need."""

import re
from collections.abc import Sequence

_VOWEL_SOUND = re.compile(r"(?!uni|eu|us[eu]|ut|one\b)[aeiou]|hour|hon[eo]|8|1[18]\b", re.IGNORECASE)


def listed(parts: Sequence[str], conjunction: str = "and") -> str:
    return f"{', '.join(parts[:-1])} {conjunction} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def with_article(phrase: str) -> str:
    return f"{'an' if _VOWEL_SOUND.match(phrase) else 'a'} {phrase}"


def is_plural(noun: str) -> bool:
    return noun.endswith(("children", "people")) or (
        noun.endswith("s") and not noun.endswith(("ss", "us", "is"))
    )


def plural(noun: str) -> str:
    if is_plural(noun):
        return noun
    if noun.endswith(("s", "x", "ch", "sh")):
        return noun + "es"
    return noun[:-1] + "ies" if re.search(r"[^aeiou]y$", noun) else noun + "s"


def negated(phrase: str) -> str:
    """Of a phrase that follows a noun."""
    for positive, negative in (("with ", "without "), ("that is ", "that is not ")):
        if phrase.startswith(positive):
            return negative + phrase.removeprefix(positive)
    return f"not {phrase}"


def capitalised(sentence: str) -> str:
    """With a capital, unless the first word has its own pattern of them, as "iPad" has."""
    first = sentence.partition(" ")[0]
    return sentence[:1].upper() + sentence[1:] if first[1:] == first[1:].lower() else sentence
