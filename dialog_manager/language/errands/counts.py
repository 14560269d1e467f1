"""Words that may say how many: "two", "a dozen", "me and my wife"."""

import re
from collections.abc import Iterator, Sequence

from dialog_manager.language.errands.words import Found, N, Words, number, pattern

PEOPLE = frozenset(
    {"people", "person", "persons", "guests", "party", "party size", "covers", "passengers", "seats"}
)
HEADS = (
    r"(?:people|persons?|ppl|pax|guests?|diners?|passengers?|adults?|grown[- ]?ups?|seats?|covers|tickets?"
    r"|top|seater|of (?:us|them|you)|in (?:total|all|(?:my|our|the) (?:party|group))|all ?together)"
)
"""What follows a count of people and says no more than that,"""
PARTY_LEAD = (
    r"for(?: us)?|(?:(?:for )?an? )?(?:party|group|family|total)(?: (?:of|is|will be|size is))?|of"
    r"|(?:number of )?(?:people|guests) (?:is|to|will be)"
)
"""and what leads up to one."""
_OTHERS = (
    r"(?:adults?|kids?|child(?:ren)?|bab(?:y|ies)|toddlers?|little ones?|friends?|colleagues?|co-?workers?"
    r"|others?(?: people| person| half)?|guests?|wife|husband|hubby|missus|partner|(?:girl|boy)friend|sons?"
    r"|daughters?|mum|mom|mother|dad|father|parents|sisters?|brothers?|m[ae]n|wom[ae]n|boys?|girls?|couples"
    r"|teen(?:ager)?s?|boss|date|fianc[eé]e?|cousins?|grand\w+|mates?|buddies|people|more|clients?|spouse"
    r"|aunt|uncle|nieces?|nephews?|twins)(?:[- ]in[- ]law)?"
)
ANYBODY = rf"{HEADS}|(?:of my )?{_OTHERS}"
_SELF = "me|myself|i"
_OWNED = rf"(?:my|our|his|her|their|the) (?:{N} )?"
_MEMBER = rf"(?:(?:{_OWNED}|(?:{N}|an?|a couple of) (?:of my )?)(?:best |other |little )?{_OTHERS}|{_SELF})\b"
_AND = rf"(?:,? (?:and|plus|with|&|\+) |, ?|(?:(?<=adults)|(?<=adult)) (?={N}))"
_SUBJECT = r"(?:, ?|(?<=people) and |(?<=adults) and |(?<=guests) and |, and )i\b(?!,| and\b)"
_PARTY = (
    rf"\b{_MEMBER}(?:(?!{_SUBJECT}){_AND}(?:{_MEMBER}|(?:wife|husband|hubby|son|daughter|dad|father)\b)(?!')"
    rf"|(?<=me) (?:plus|\+) {N})+|\b{N} couples\b"
)
_FIXED = {
    r"\b(?:(?:just|only)(?: for| be| going to be)? (?:me|myself)|(?:by|for) myself|on my own|alone)\b": 1,
    r"\b(?:both of us|(?:(?<=for )|(?<=as ))a couple(?! of))\b": 2,
}
_NUMBER = rf"(?<![\w£$€:./])(?:\d{{3,9}}|{N}|a couple(?: of)?|(?:half )?a dozen)(?![:./]\d|\w|%| ?[ap]\.?m\b)"


def size_of(text: str) -> int:
    said = text.lower()
    if "dozen" in said:
        return 6 if "half" in said else 12
    is_pair = said.endswith("couples") or (said.endswith(("parents", "twins")) and not re.search(N, said))
    return number(said) * (1 + is_pair)


def take_parties(words: Words) -> Iterator[Found]:
    """People who are listed and not counted."""
    for match in words.each(_PARTY):
        members = pattern(_AND).split(match[0].lower())
        selves = sum(bool(re.fullmatch(_SELF, member)) for member in members)
        unnamed = not selves and members[0].startswith("my ") and not re.match(N, members[-1])
        if selves < len(members):
            words.strike(*match.span())
            yield Found(*match.span(), str(sum(map(size_of, members)) - max(0, selves - 1) + unnamed))
    for source, size in _FIXED.items():
        if fixed := words.take(source):
            yield Found(*fixed.span(), str(size))


def find_numbers(words: Words, nouns: Sequence[str] = ()) -> list[Found]:
    """ "A" is a number before one of the `nouns`."""
    article = rf"|\b(?:an?|a single|no)(?= (?:{any_of(nouns)})\b)" if nouns else ""
    return [
        Found(*match.span(), "0" if match[0].lower() == "no" else str(size_of(match[0])))
        for match in words.each(_NUMBER + article)
    ]


def any_of(nouns: Sequence[str]) -> str:
    return "|".join(f"{re.escape(noun.removesuffix('s'))}s?" for noun in nouns)
