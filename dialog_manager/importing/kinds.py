"""Which columns hold times, dates, hours, positions, people, phone numbers or the ends of a journey."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from dialog_manager.domain.kinds.date import is_day_first, read_date
from dialog_manager.domain.kinds.hours import read_week
from dialog_manager.domain.kinds.place import point
from dialog_manager.domain.kinds.time import date_and_time, minutes
from dialog_manager.importing.headings import Heading, words

_PAIR = re.compile(r"[^\d]{0,20}(?:\d+\.\d+[^\d]{0,20}){2}")
_GLANCE = 100  # of the commonest cells
_HOURS = words("hours open opening opens openhours times")
# 3:45 under one of these is how long something takes.
_LENGTHS = words("duration length runtime running lap pace best record finish prep cook cooking total ratio")
_TIMES = words(
    "time start starts end ends depart departs departure leave leaves arrive arrives arrival opens closes at"
)
# Dates that callers plan by. Those of the past, such as a date of publication, stay text.
_PLANNED = words(
    "date day when start starts end ends from until event departure arrival available leaving return travel"
    " pickup pick drop check show visit time datetime departs arrives begins showtime kickoff"
)
_PEOPLE = words(
    "teacher instructor tutor trainer coach doctor speaker guide host stylist contact manager author"
)
_STOPS = ("", "city", "town", "location", "place", "station", "airport", "stop", "port")
_ORIGIN = "from|origin|source|departure|departs?(?: from)?|leaves from"
_DESTINATION = "to|destination|dest|arrival|arrives (?:at|in)"


def kind_of(heading: Heading, cells: Counter[str], texts: Sequence[str]) -> str | None:
    """A kind whose cells are parsed, if these are of one. `texts` are the cells with lists left whole."""
    glance = dict(cells.most_common(_GLANCE))

    def share(fits: Callable[[str], object]) -> float:
        return sum(count for text, count in glance.items() if fits(text)) / max(1, sum(glance.values()))

    if share(lambda text: re.search(r"\d\.\d{3}", text)) > 0.8:
        paired = sum(bool(point(text) or point(text, True)) for text in texts) > 0.8 * len(texts) - 1 and any(
            map(_PAIR.fullmatch, texts)
        )
        located = heading.has(words("location position coordinates coords geo point latlng latlon gps"))
        if paired and (
            located or share(lambda text: re.fullmatch(r"\W*(?:-?\d+\.\d{4,}\W+){2}", f"{text} ")) > 0.8
        ):
            return "place"
    if share(lambda text: minutes(text) is not None and not re.fullmatch(r"[\d.]+", text)) > 0.9:
        plain = share(lambda text: re.search(r"^\d\d:|[ap]\.?m", text.lower())) > 0.9
        return "time" if (plain or heading.has(_TIMES)) and not heading.has(_LENGTHS) else None
    named_days = share(lambda text: re.search(r"(?i)\b(?:mon|sat|sun|daily)|\d ?[ap]\.?m|:\d\d", text)) > 0.5
    if heading.has(_HOURS) and named_days and share(read_week) > 0.5:
        return "hours"
    if heading.words and _PLANNED.issuperset(heading.words[:1]) and _PLANNED.issuperset(heading.words[-1:]):
        dated = (
            share(lambda text: re.search(r"\d\D+\d", text)) > 0.9
            and (first := is_day_first(cells)) is not None
        )
        if dated and share(lambda text: read_date(text, bool(first))) > 0.9:
            return "date"
    return None


def has_times(cells: Sequence[str]) -> bool:
    """Whether a column of dates also tells the time. A spreadsheet gives a bare date as its midnight."""
    parts = [date_and_time(text) for text in cells[:_GLANCE] if text.strip()]
    return sum(bool(part and minutes(part[1])) for part in parts) > 0.5 * len(parts)


def text_kind(heading: Heading, values: Sequence[str]) -> str:
    """What a column of text holds, where that is people or phone numbers."""

    def mostly(pattern: str) -> bool:
        return sum(bool(re.fullmatch(pattern, value)) for value in values[:_GLANCE]) > 0.8 * len(
            values[:_GLANCE]
        )

    if heading.has(words("phone telephone mobile")) and mostly(r"\+?[\d ().-]{7,25}"):
        return "phone"
    return "person" if heading.ends(_PEOPLE) and mostly(r"[A-Z][^\d ]*(?: [^\d ]+){1,3}") else "text"


def route(headings: Iterable[Heading]) -> tuple[Heading, Heading] | None:
    """The headings of where a journey starts and ends, if the table has both; of towns before stations."""
    labels = {" ".join(heading.words): heading for heading in headings}
    start, end = (
        next(
            (
                label
                for stop in _STOPS
                for label in labels
                if re.fullmatch(f"(?:{side}) {stop}".strip(), label)
            ),
            None,
        )
        for side in (_ORIGIN, _DESTINATION)
    )
    return (labels[start], labels[end]) if start and end else None
