"""A change that is said by its size: "half an hour later", "one more person", "the day after"."""

from datetime import timedelta

from dialog_manager.domain.kinds.date import day_of
from dialog_manager.domain.kinds.time import DAY, clock, minutes
from dialog_manager.language.errands.times import LENGTH, length_of
from dialog_manager.language.errands.words import Found, N, Words, number

_MOVE = r"(?:push|move|put|bring|shift|pull)(?: (?:it|that|us|things|the \w+))?"
_LATER, _EARLIER = "later|back", "earlier|sooner|forward"
_BY = r"(?:{0}) (?P<way>{1})(?: by)? {2}\b(?! (?:to|at|from)\b)"
_DAYS = rf"(?P<count>{N}|an?|the) (?P<unit>day|night|week)s?"
_JOINS = r"(?:(?:is|are|will be|might be) )?(?:coming|joining(?: us)?)"
_DROPS = r"(?:(?:has|have|just) )?(?:dropped out|pulled out|cancell?ed|can'?t (?:come|make it))"


def take_time_shift(words: Words, held: str) -> Found | None:
    moved = rf"\b{_BY.format(_MOVE, f'{_LATER}|{_EARLIER}', LENGTH)}"
    match = words.find(moved) or words.find(rf"\b{LENGTH} (?P<way>later|earlier|sooner)\b(?! than)")
    if not match or (time := minutes(held)) is None:
        return None
    words.take_with(*match.span(), _MOVE)
    sign = 1 if match["way"].lower() in _LATER else -1
    return Found(*match.span(), clock((time + sign * round(length_of(match))) % DAY))


def take_day_shift(words: Words, held: str) -> Found | None:
    match = (
        words.find(rf"\b{_BY.format(_MOVE, f'{_LATER}|{_EARLIER}', _DAYS)}")
        or words.find(
            rf"\b{_DAYS} (?P<way>later|earlier|sooner|after|before)(?: that)?\b(?= *(?:[^\w ]|$|inst|pl))"
        )
        or words.find(r"\b(?P<count>the) (?P<way>next|following|previous) (?P<unit>day|night)\b")
    )
    if not match or (day := day_of(held)) is None:
        return None
    words.take_with(*match.span(), _MOVE)
    sign = 1 if match["way"].lower() in f"{_LATER}|after|next|following" else -1
    days = number(match["count"]) * (7 if match["unit"].lower() == "week" else 1)
    return Found(*match.span(), (day + timedelta(sign * days)).isoformat())


def take_count_shift(words: Words, held: str, nouns: str, of_people: bool) -> Found | None:
    """`nouns` is a pattern for what is counted. People need not be named: "two more are coming"."""
    count, noun = rf"(?P<count>{N}|an?(?= extra)|another)", rf"(?: (?:{nouns})\b)"
    forms = [
        (rf"\b(?:add )?{count} (?:more|extra|additional){noun}(?: {_JOINS})?", 1),
        (rf"\badd (?P<count>{N}|an?|another){noun}", 1),
        (rf"\b{count} (?:fewer|less){noun}|\b{N}{noun} (?:fewer|less)\b", -1),
    ]
    if of_people:
        forms += [
            (rf"\b{count}(?: more| extra)?{noun}? (?:(?:is|are|will be) )?joining(?: us)?", 1),
            (rf"\b{count} (?:more|extra)(?: {_JOINS}|(?=\W*$))|\badd {N}(?: more)?(?=\W*$)", 1),
            (rf"\b{count}{noun}? {_DROPS}|\b{N} (?:fewer|less)(?=\W*$)", -1),
        ]
    for source, sign in forms:
        if held.isdecimal() and (match := words.take(source)):
            return Found(*match.span(), str(max(0, int(held) + sign * number(match[0]))))
    return None
