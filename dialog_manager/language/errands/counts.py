"""How many: "a table for two", "me and my wife", "three nights"."""

import re
from collections.abc import Sequence

from dialog_manager.language.errands.words import MEASURES, Found, N, Words, number

PEOPLE = frozenset(
    {"people", "person", "persons", "guests", "party", "party size", "covers", "passengers", "seats"}
)
_HEADS = (
    r"(?:people|persons?|ppl|pax|guests?|diners?|passengers?|adults?|grown[- ]?ups?|seats?|covers|tickets?)"
)
_OTHERS = (
    r"(?:adults?|kids?|child(?:ren)?|bab(?:y|ies)|toddlers?"
    r"|friends?|colleagues?|co-?workers?|others?(?: people| person)?"
    r"|guests?|wife|husband|partner|(?:girl|boy)friend|sons?|daughters?|mum|mom|mother|dad|father|parents|sisters?"
    r"|brothers?|m[ae]n|wom[ae]n|boys?|girls?|teen(?:ager)?s?|boss|date|fianc[eé]e?|cousins?|grand\w+|mates?|buddies|people|more|clients?|spouse|aunt|uncle)"
)
_MEMBER = (
    rf"(?:(?:(?:my|our|his|her|their) (?:{N} )?|(?:{N}|an?"
    rf"|a couple of) (?:of my )?)(?:best |other |little )?{_OTHERS}|me|myself|i)\b"
)
_AND = r"(?:,? (?:and|plus|with|&|\+) |, ?)"
_PARTY = rf"\b{_MEMBER}(?:{_AND}{_MEMBER}(?! (?:am|was|want|need|would|will be there|have|had|think)\b|'))+"
_COUNT = rf"(?<![\w£$€:./])(?P<count>\d{{3}}\b|{N}|a couple(?: of)?|a dozen)"
_NOT_A_TIME = r"(?![:./]\d|\w| ?[ap]\.?m\b| o'? ?clock)"
_GROUPS = (
    r"(?:table|party|group|family|booking|reservations?|room"
    r"|space|seating|book(?:ed)?(?: it)?|reserve|seat|fit)"
)


def _size(member: str) -> int:
    return 2 if member.lower().endswith("parents") and not re.search(N, member) else number(member)


def _value(match: re.Match[str]) -> str:
    return "12" if "dozen" in match["count"].lower() else str(number(match["count"]))


def take_party(words: Words) -> list[Found]:
    """Counts that are plainly of people. They are read before times, so that "for two thirty" is left."""
    found = []
    for match in words.each(_PARTY):
        members = re.split(_AND, match[0], flags=re.IGNORECASE)
        selves = sum(member.lower() in ("me", "myself", "i") for member in members)
        unnamed = not selves and all(member.lower().startswith("my ") for member in members)
        if selves < len(members):
            found.append(Found(*match.span(), str(sum(map(_size, members)) - max(0, selves - 1) + unnamed)))
            words.strike(*match.span())
    for source in (
        rf"{_COUNT}(?:[- ]{_HEADS}|[- ](?:top|seater)|(?<!one) of (?:us|them|you)"
        r"| in (?:total|all|(?:my|our|the) (?:party|group)))\b",
        rf"\b(?:(?:party|group|family|total) (?:of|is|will be|size is)|for us) {_COUNT}{_NOT_A_TIME}",
        rf"\b(?:number of )?(?:people|guests) (?:is|to|will be) {_COUNT}{_NOT_A_TIME}",
    ):
        for match in words.each(source):
            found.append(Found(*match.span(), _value(match)))
            words.take_with(*match.span(), "for")
    if alone := words.take(
        r"\b(?:(?:just|only)(?: for| be)? (?:me|myself)|(?:by|for) myself|on my own|alone)\b"
    ):
        found.append(Found(*alone.span(), "1"))
    if pair := words.take(r"\b(?:both of us|for a couple(?! of))\b"):
        found.append(Found(*pair.span(), "2"))
    return sorted(found)


def take_implied(words: Words) -> list[Found]:
    """Those that are of people once dates and times are taken: "for four", "we are six"."""
    lead = rf"for|{_GROUPS}(?: of| in)?|(?:we|there)(?: are|'re| will be|'ll be|'s)(?: only| just)?"
    found = []
    for match in words.each(rf"\b(?:{lead}) {_COUNT}{_NOT_A_TIME}(?![- ]?{MEASURES})"):
        if not (match["count"].lower() == "one" and words.after(match.end(), "of|that|with|in|near")):
            found.append(Found(*match.span("count"), _value(match)))
            words.take_with(*match.span("count"), "for|of")
    return found


def take_counted(words: Words, nouns: Sequence[str]) -> list[Found]:
    """Numbers beside one of the nouns: "three nights", "nights: 3"."""
    noun = "|".join(f"{re.escape(noun.removesuffix('s'))}s?" for noun in nouns)
    found = []
    for source in (
        rf"\b(?P<count>\d{{1,6}}|{N}|an?|a couple of)[- ](?:{noun})\b",
        rf"\b(?:{noun})(?: is| of|:| to)? {_COUNT}\b",
    ):
        for match in words.each(source):
            found.append(Found(*match.span(), _value(match)))
            words.take_with(*match.span(), "for")
    return sorted(found)


def take_bare(words: Words) -> list[Found]:
    """Numbers that nothing else accounts for."""
    source = rf"(?<![\w£$€:./])(?P<count>\d{{1,9}}\b|{N}|a couple|a dozen){_NOT_A_TIME}(?![- ]?{MEASURES})"
    found = []
    for match in words.each(source):
        if not (
            match[0].lower() == "one"
            and words.before(match.start(), r"the(?: \w+)?|that|this|another|which|no")
        ):
            found.append(Found(*match.span(), _value(match)))
            words.strike(*match.span())
    return found
