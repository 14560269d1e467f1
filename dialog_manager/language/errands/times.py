"""Times as callers say them: "half eight", "7.30pm", "by quarter to ten", "in two hours"."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from dialog_manager.domain.kinds.time import DAY, NOON
from dialog_manager.language.errands.words import MEASURES, TEEN, TENS, UNIT, N, Words, number

_HALF = (
    r"(?:[- ]?ish\b)?(?: ?o['\"]? ?clock\b| ?h(?:rs?)?\b)?(?: *(?P<half>[ap])\.? ?m\b\.?)?"
    r"(?: (?:in the |at )?(?P<part>morning|afternoon|evening|(?<!\b1 )(?<!one )night)\b)?"
)
_START = r"(?<![\w£$€:./])"
_END = rf"(?![\d%]|[:.,/]\d|(?:st|nd|rd|th)\b|[- ]?{MEASURES})"
_HOUR = rf"(?P<hour>{N}|noon|midday|midnight)"
_SPOKEN_MINUTES = rf"(?P<minute>(?:oh?|zero)[- ](?:{UNIT})\b|{TENS}|(?:{TEEN})\b|hundred(?: hours)?)"
_LATER = (
    r"after|from|past|(?:no|not|n't) (?:\w+ )?(?:earlier than|before|until|till)|later than|at the earliest"
    r"|(?:can'?t|cannot|won't be able to|unable to) (?:\w+ ){1,5}(?:before|until|till|earlier than)"
)
_EARLIER = (
    r"before|by|until|till?|up to|(?:no|not|n't) (?:\w+ )?(?:later than"
    r"|after)|earlier than|prior to|in time for"
)
_ABOUT = r"(?: ?\b(?:at|about|around|approximately|roughly|say|sometime|some time|maybe)\b)*"
TIME_LEAD = rf"(?:at|around|about|between|{_LATER}|{_EARLIER}){_ABOUT}|for"
_PART_FIRST = r"(?<!good )(morning|afternoon|evening|night)(?:,? at)?"
LENGTH = (
    rf"(?P<count>{N}|\d{{3}}|an?|half an?|(?:a )?quarter of an|a couple(?: of)?)"
    r"(?P<halved> and a half)? (?P<unit>hour|hr|minute|min)s?"
    rf"(?:(?P<more> and a half)|(?: and)? (?P<minutes>{N}) min(?:ute)?s?)?"
)
PARTS = {
    "morning": (0, NOON),
    "afternoon": (NOON, 18 * 60),
    "evening": (17 * 60, DAY),
    "night": (18 * 60, DAY),
}
_EVENING = r"\b(?:toni(?:ght|te)|evening|afternoon|night|dinner|supper|after work|p\.?m)\b"
_MORNING = r"\b(?:morning|breakfast|brunch|a\.m)\b|^\W*am\b(?! i)"


class Moment(NamedTuple):
    start: int
    end: int
    options: tuple[int, ...]
    """Minutes since midnight: two, the earlier first, if the half of the day is left open."""
    op: str = "="
    is_bare: bool = False
    """Whether it may as well be a mere number."""

    def likeliest(self, possible: Callable[[int], bool] = lambda _: True, evening: bool = False) -> int:
        """Of those possible, the one in the working day; or with `evening`, the one at which people dine."""
        options = [option for option in self.options if possible(option)] or self.options
        first = (11 if evening else 7) * 60
        return next((option for option in options if first <= option < first + NOON), options[0])


def half_of_day(words: Words) -> int | None:
    """0 or NOON, if words such as "tonight" tell."""
    morning, evening = words.mentions(_MORNING), words.mentions(_EVENING)
    return None if morning == evening else NOON * evening


def _options(match: re.Match[str], minute: int, words: Words) -> tuple[int, ...]:
    led = words.before(match.start(), _PART_FIRST)
    said, half = match["hour"].lower(), (match["half"] or "").lower()
    part = (match["part"] or (led[1] if led and not half else "")).lower()
    if said in ("noon", "midday", "midnight"):
        return ((NOON * (said != "midnight") + minute) % DAY,)
    if (hour := number(said)) > 24 or minute > 59:
        return ()
    early, late = ((hour % 12 * 60 + minute + shift) % DAY for shift in (0, NOON))
    if hour > 12:
        return ((hour * 60 + minute) % DAY,)
    if hour == 12 and minute < 0 and part == "morning":  # a quarter to twelve is still in it
        return (late,)
    if hour == 12 and part == "evening":
        return (early,)
    if half or part:
        small_hours = part == "night" and hour % 12 < 5
        return (early if half == "a" or (not half and (part == "morning" or small_hours)) else late,)
    if said.startswith("0"):
        return (early,)
    if (told := half_of_day(words)) is not None and hour != 12:
        return (late if told else early,)
    return tuple(sorted((early, late)))


def _offset(match: re.Match[str]) -> int:
    said = match["minute"].lower()
    minutes = 30 if "half" in said else 15 if "quarter" in said else number(said)
    return -minutes if (match["way"] or "").lower() in ("to", "till", "until", "before") else minutes


def _minute(match: re.Match[str]) -> int:
    said = re.sub(r"^(?:oh?|zero)\b|^hundred.*", "0 ,", (match["minute"] or "0").lower())
    return number(said.rpartition(",")[2].strip(" -") or "0")


_NONE = r"(?P<minute>\0)?"
# A pattern, how its minutes are read, and whether it is a mere number unless a word such as "pm" follows.
_FORMS: tuple[tuple[str, Callable[[re.Match[str]], int], bool], ...] = (
    (
        rf"\b(?P<minute>half|(?:a )?quarter|twenty[- ]five|five|ten|twenty|5|1[05]|2[05]|{N}(?= min| past))"
        r"(?: min(?:ute)?s?)?[- ](?P<way>past|to"
        rf"|(?:(?<=quarter )|(?<=mins )|(?<=minutes ))(?:after|before|till|until))[- ]{_HOUR}{_END}{_HALF}",
        _offset,
        False,
    ),
    (rf"\b(?P<minute>half)(?P<way>\0)? {_HOUR}{_END}{_HALF}", _offset, False),
    (rf"{_START}(?P<hour>\d\d?)(?: ?: ?|[.h])(?P<minute>\d\d)(?::00)?{_END}{_HALF}", _minute, False),
    (rf"{_START}(?P<hour>{N})[- ]{_SPOKEN_MINUTES}{_END}{_HALF}", _minute, False),
    (rf"{_START}(?P<hour>\d\d?) ?(?P<minute>[0-5]\d){_END}{_HALF}", _minute, True),
    (rf"\b(?:12 |twelve )?(?P<hour>noon|midday|midnight)\b{_NONE}{_HALF}", _minute, False),
    (rf"\b(?P<hour>{UNIT}|{TEEN})(?=ish\b){_NONE}{_HALF}", _minute, False),
    (rf"{_START}(?P<hour>{N}){_NONE}{_END}{_HALF}", _minute, True),
)


def _op(words: Words, start: int, end: int) -> str:
    later, earlier = (words.before(start, f"(?:{cue}){_ABOUT}") for cue in (_LATER, _EARLIER))
    if later and earlier:  # "no later than" ends in "later than"
        return ">=" if later.start() < earlier.start() else "<="
    if (
        later
        or words.before(start, "between")
        or words.after(end, "or (?:later|after)|onwards?|at the earliest")
    ):
        return ">="
    closing = words.before(start, r"(?:between|from) \S+(?: ?[ap]m)? (?:and|to)")
    return "<=" if earlier or closing or words.after(end, "or (?:earlier|before)|at the latest") else "="


def find_times(words: Words, now: datetime) -> list[Moment]:
    """All that may be one, in the order said."""
    words, found = words.copy(), []
    for decimal in list(words.each(rf"\b{N} point(?: {N})+\b")):
        words.strike(*decimal.span())
    if shifted := take_from_now(words, now):
        found.append(Moment(*shifted[0], (shifted[1].hour * 60 + shifted[1].minute,)))
    for source, minute, may_be_bare in _FORMS:
        for match in words.each(source):
            is_range = minute is _offset and (match["way"] or "").lower() == "to" and _offset(match) >= -10
            if (
                is_range
                and words.before(match.start(), "from")
                and not words.after(match.end(), "to|until|till")
            ):
                continue
            if options := _options(match, minute(match), words):
                is_bare = may_be_bare and match.end() == max(match.end("hour"), match.end("minute"))
                found.append(Moment(*match.span(), options, _op(words, *match.span()), is_bare))
                words.strike(*match.span())
    return sorted(found)


def length_of(match: re.Match[str]) -> float:
    """The minutes in what `LENGTH` matches."""
    said = match["count"].lower()
    count = 0.5 if "half" in said else 0.25 if "quarter" in said else number(said)
    count += 0.5 * bool(match["more"] or match["halved"])
    return count * (60 if match["unit"][0] in "hH" else 1) + number(match["minutes"] or "0")


def take_from_now(words: Words, now: datetime) -> tuple[tuple[int, int], datetime] | None:
    """ "In two hours" is by the time that passes, even over a change of the clocks."""
    for source, sign in (
        (rf"\b(?:with)?in (?:about |around |the next )?{LENGTH}\b(?:'? time\b)?", 1),
        (rf"\b{LENGTH} from now\b", 1),
        (rf"\b{LENGTH} ago\b", -1),
    ):
        if match := words.take(source):
            length = timedelta(minutes=sign * length_of(match))
            return match.span(), (now.astimezone(UTC) + length).astimezone(now.tzinfo)
    return None
