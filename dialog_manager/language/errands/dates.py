"""Days as callers name them: "tomorrow", "next Friday", "the 14th of March"."""

import re
from collections.abc import Callable
from datetime import date, timedelta

from dateutil.easter import easter
from dateutil.relativedelta import relativedelta, weekday

from dialog_manager.domain.kinds.date import MONTHS, WEEKDAYS
from dialog_manager.language.errands.words import MEASURES, Found, N, Words, number

# fmt: off
_ORDINALS = (
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth", "eleventh",
    "twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth", "seventeenth", "eighteenth",
    "nineteenth", "twentieth",
)
_FEASTS = {
    "christmas eve": (12, 24), "christmas day": (12, 25), "boxing day": (12, 26), "new years eve": (12, 31),
    "new years day": (1, 1), "valentines day": (2, 14), "independence day": (7, 4), "halloween": (10, 31),
    "st patricks day": (3, 17), "bonfire night": (11, 5), "xmas eve": (12, 24), "xmas day": (12, 25),
}
_AFTER_EASTER = {"good friday": -2, "easter saturday": -1, "easter sunday": 0, "easter monday": 1}
_SHORT_FEASTS = {
    "christmas": "christmas day", "xmas": "xmas day", "easter": "easter sunday", "new year": "new years day",
    "new years": "new years day",
}
SHIFTS = {"this": 0, "current": 0, "next": 1, "coming": 1, "last": -1, "previous": -1, "past": -1}
# fmt: on
_NTH = rf"(?:\d\d?(?:st|nd|rd|th)|(?:twenty[- ]|thirty[- ])?(?:{'|'.join(_ORDINALS)})|thirtieth)\b"
MONTH = rf"(?P<month>{'|'.join(f'{m[:3]}(?:{m[3:]})?' for m in MONTHS)}|sept)\b(?! (?:i|we|be|have)\b)"
# "Sat" and "sun" are also words, so they count only beside a date or after "on".
WEEKDAY = rf"(?P<weekday>(?:{'|'.join(WEEKDAYS)})s?|mon|tues?|weds?|thu(?:rs?)?|fri|(?<=on )(?:sat|sun))\b"
_WHICH = r"(?:(?:this coming|this|coming|next) )?"  # it adds nothing to a weekday that has its date
_LED = rf"\b(?:{_WHICH}(?:{'|'.join(WEEKDAYS)}|mon|tues?|wed|thu(?:rs?)?|fri|sat|sun)\b[., ]*)?"
YEAR = r"(?:,? *(?:of )?(?P<year>(?:19|20)\d\d|(?:this|next|last) year)\b)?"
_SPAN = rf"(?P<count>{N}|\d{{3}}|an?|a couple(?: of)?)(?: more)? (?P<unit>day|week|fortnight|month|year)s?\b"
_AND_DAYS = rf"(?:,? and (?P<days>{N}|a) days?\b)?"
_IN_MONTH = rf"(?:of|in) (?:(?P<which>the|this|next|last) month\b|{MONTH}{YEAR})"
_NO_CLOCK = r"(?![:.]\d| ?[ap]\.?m\b)"

Rule = Callable[[re.Match[str], date], date]


def _day_number(text: str) -> int:
    *tens, last = text.lower().replace("-", " ").split()
    if last in _ORDINALS:
        return _ORDINALS.index(last) + 1 + (number(tens[0]) if tens else 0)
    return 30 if last == "thirtieth" else number(re.sub(r"(?<=\d)\D+", "", text))


def month_of(match: re.Match[str]) -> int:
    return [month[:3] for month in MONTHS].index(match["month"][:3].title()) + 1


def weekday_of(word: str) -> int:
    return [day[:3] for day in WEEKDAYS].index(word[:3].title())


def _coming(today: date, month: int, day: int) -> date:
    return date(today.year + ((month, day) < (today.month, today.day)), month, day)


def year_of(match: re.Match[str], today: date) -> int | None:
    said = (match["year"] or "").lower()
    return None if not said else int(said) if said.isdecimal() else today.year + SHIFTS[said.split()[0]]


def _named(match: re.Match[str], today: date) -> date:
    month, day, year = month_of(match), _day_number(match["day"]), year_of(match, today)
    return date(year, month, day) if year else _coming(today, month, day)


def _first_of_range(match: re.Match[str], today: date) -> date:
    """ "From 5 to 23 January", and "from the 30th to the 2nd of May"."""
    month, last = month_of(match), _day_number(match["last"])
    end = date(year, month, last) if (year := year_of(match, today)) else _coming(today, month, last)
    day = _day_number(match["day"])
    return (end - relativedelta(months=day > last)).replace(day=day)


def _within_month(match: re.Match[str], today: date) -> date:
    """ "The first Monday of May", "the end of the month", "the 5th of next month"."""
    if match["month"]:
        month = month_of(match)
        first = date(year_of(match, today) or today.year + (month < today.month), month, 1)
    else:
        first = today + relativedelta(day=1, months=SHIFTS.get(match["which"].lower(), 0))
    said = match["day"].lower()
    place = -1 if said in ("last", "end") else 1 if said in ("start", "beginning") else _day_number(said)
    if match["weekday"]:
        nth = weekday(weekday_of(match["weekday"]), place)
        return first + relativedelta(day=31 if place < 0 else 1, weekday=nth)
    return first + relativedelta(day=31) if place < 0 else first.replace(day=place)


def _feast(match: re.Match[str], today: date) -> date:
    name = re.sub(r"['.]", "", match[0].lower())
    name = _SHORT_FEASTS.get(name, name)
    if name in _FEASTS:
        return _coming(today, *_FEASTS[name])
    days = (
        easter(year) + timedelta(_AFTER_EASTER[name])
        if name in _AFTER_EASTER
        else date(year, 11, 1) + relativedelta(weekday=weekday(3, 4))  # Thanksgiving
        for year in (today.year, today.year + 1)
    )
    return next(day for day in days if day >= today)


def _of_month(match: re.Match[str], today: date) -> date:
    """The next such day of a month that falls on the weekday, if one is named."""
    wanted, step = _day_number(match["day"]), -1 if match["last"] else 1
    named = match["weekday"] and weekday_of(match["weekday"])
    for day in (today + timedelta(step * days) for days in range(700)):
        if day.day == wanted and named in (None, day.weekday()):
            return day
    raise ValueError


def _length(match: re.Match[str]) -> relativedelta:
    days = {"day": 1, "week": 7, "fortnight": 14}.get(unit := match["unit"].lower(), 0)
    length = relativedelta(days=days, months={"month": 1, "year": 12}.get(unit, 0)) * number(match["count"])
    return length + relativedelta(days=number(more) if (more := match.groupdict().get("days")) else 0)


def _weekday(match: re.Match[str], today: date) -> date:
    """ "Next Friday" is in next week. With nothing more said, today's own name is a week away."""
    wanted, said = weekday_of(match["weekday"]), match[0].lower()
    this_week = today + timedelta(wanted - today.weekday())
    if "after next" in said:
        return this_week + timedelta(14)
    if said.endswith("ago"):
        return this_week - _length(match)
    if re.search("last|past|previous", said):
        return (
            this_week - timedelta(7)
            if "week" in said
            else today + relativedelta(days=-1, weekday=weekday(wanted, -1))
        )
    if re.search("next|following", said):
        return this_week + timedelta(7)
    if match["count"]:
        return this_week + _length(match)
    coming = today + relativedelta(days=int("this" not in said), weekday=wanted)
    return coming + timedelta(7 * ("week" in said and "this" not in said))


def _shift(days: int) -> Rule:
    return lambda _, today: today + timedelta(days)


_RULES: tuple[tuple[str, Rule], ...] = (
    (rf"{_LED}(\d{{4}})[-/.](\d\d?)[-/.](\d\d?)\b", lambda m, _: date(int(m[1]), int(m[2]), int(m[3]))),
    (
        rf"\b(?:the )?(?P<day>last|end|start|beginning|{_NTH}(?= day| \w+day| of (?:next|last)))"
        rf"(?: day| {WEEKDAY})? {_IN_MONTH}",
        _within_month,
    ),
    (
        rf"(?:(?<=from )|(?<=between )|(?=the |{_NTH}))(?:the )?(?<![\w:.])(?P<day>{_NTH}|{N})"
        rf"(?= ?(?:to|and|until|till|through|-) ?(?:the )?(?P<last>{_NTH}|{N}) (?:of )?{MONTH}{YEAR})",
        _first_of_range,
    ),
    (
        rf"{_LED}(?:the )?(?<![:.])(?P<day>{_NTH}|{N})(?: ?(?:of )?|(?<=day \d\d), )"
        rf"{MONTH}(?! (?:the )?{_NTH}){YEAR}",
        _named,
    ),
    (
        rf"\b(?:{'|'.join([*_FEASTS, *_AFTER_EASTER, 'thanksgiving']).replace('s ', chr(39) + '?s ')})\b",
        _feast,
    ),
    (  # "Christmas" alone may be a menu
        r"(?:(?<=on )|(?<=at )|(?<=for )|(?<=until )|(?<=since )|(?<=before )|(?<=after )|^)"
        r"(?:christmas|xmas|easter|new year(?:'?s)?)\b(?! (?:food|menu|dinner|lunch|party|style))",
        _feast,
    ),
    (
        rf"\b(?P<count>{N}) {WEEKDAY} from (?:now|today)\b",
        lambda m, today: (
            today + relativedelta(days=1, weekday=weekday(weekday_of(m["weekday"]), number(m["count"])))
        ),
    ),
    (rf"{_LED}{MONTH}\.? ?(?:the )?(?P<day>{_NTH}|{N}){_NO_CLOCK}{YEAR}", _named),
    (
        rf"\b(?:{_WHICH}{WEEKDAY},? (?:the )?|(?P<last>last )|the |(?=\d))(?P<day>{_NTH})"
        r"(?: of (?:the|this) month)?(?! (?:one|floor|street"
        r"|st|ave|avenue|class|birthday|time|option|train)\b)",
        _of_month,
    ),
    (
        rf"\b(?:(?:this coming|this|coming|next|last|(?:this )?past|previous|a week (?:on|from)"
        rf"|(?:next|last|this) week,?(?: on)?) )?{WEEKDAY}"
        r"(?:,? (?:of )?(?:next|last|this|the (?:following|previous)) week\b"
        rf"| after next\b| week\b| (?:in |(?=\w+ weeks? ago)){_SPAN}(?: ago\b)?)?",
        _weekday,
    ),
    (rf"\b{_SPAN} (?:from |after )?tomorrow\b", lambda m, today: today + timedelta(1) + _length(m)),
    (
        rf"\b(?:in )?{_SPAN}{_AND_DAYS}(?:'? time| from now| (?:from |after )?today)\b",
        lambda m, today: today + _length(m),
    ),
    (rf"\b(?:in|within) (?:about |exactly )?{_SPAN}{_AND_DAYS}", lambda m, today: today + _length(m)),
    (rf"\b{_SPAN}{_AND_DAYS} (?:ago|back)\b", lambda m, today: today - _length(m)),
    (r"\b(?:the )?day after tomm?orr?ow\b", _shift(2)),
    (r"\b(?:the )?day before yesterday\b", _shift(-2)),
    (r"\b(?:tomm?orr?ow|tmrw?)(?:'s)?\b", _shift(1)),
    (r"\b(?:today(?:'s)?|toni(?:ght|te)|this (?:morning|afternoon|evening|lunchtime))\b", _shift(0)),
    (r"\b(?:yesterday|last night)\b", _shift(-1)),
)
_FIGURES = (
    rf"{_LED}(?<![\d/.-])(\d\d?)(?:/(\d\d?)(?:/(\d\d(?:\d\d)?))?|[-.](\d\d?)[-.](\d{{4}}))\b(?! {MEASURES})"
)


def _from_figures(match: re.Match[str], today: date, day_first: bool) -> date:
    first, second, year = int(match[1]), int(match[2] or match[4]), match[3] or match[5]
    day, month = (first, second) if first > 12 or (day_first and second <= 12) else (second, first)
    return date(int(year) + 2000 * (len(year) == 2), month, day) if year else _coming(today, month, day)


def find_dates(words: Words, today: date, day_first: bool = True, asked: bool = False) -> list[Found]:
    """In the order said. If a date was `asked` for, a bare number is a day of the month.

    One that the calendar lacks, as the 31st of April, has an empty value.
    """
    words = words.copy()
    rules = [*_RULES]
    rules.insert(1, (_FIGURES, lambda match, today: _from_figures(match, today, day_first)))
    if asked:
        rules.append(
            (rf"^\W*(?:the )?(?P<weekday>\0)?(?P<last>\0)?(?P<day>{_NTH}|{N})\W*(?:please\W*)?$", _of_month)
        )
    found = []
    for source, rule in rules:
        for match in words.each(source):
            # "The second" is more often a place in a list.
            if rule is _of_month and not (asked or match["weekday"] or match["day"][0].isdecimal()):
                if not words.before(match.start(), "on|for") or words.after(
                    match.end(), r"(?!at|for|please|of)\w+"
                ):
                    continue
            try:
                found.append(Found(*match.span(), rule(match, today).isoformat()))
            except (ValueError, OverflowError):  # no part of it is a day either
                found.append(Found(*match.span(), ""))
            words.strike(*match.span())
    return sorted(found)
