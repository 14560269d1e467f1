"""The words around a candidate, as the traits that the model weighs."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from dialog_manager.domain.kinds.date import WEEKDAYS
from dialog_manager.language.errands.words import TEEN, UNIT

MARKS = {"date": "①", "time": "②", "number": "③", "party": "④", "stop": "⑤", "phone": "⑥"}
"""Each stands for any candidate of its form."""
EDGE = "|"
_TOKEN = re.compile(rf"[{''.join(MARKS.values())}]|\d+(?:[:.]\d+)?|[^\W\d_]+(?:'[a-z]+)?|[,.?!;]")
_READ_AS = {
    **dict.fromkeys(f"{UNIT}|{TEEN}".split("|")[1:], MARKS["number"]),
    **dict.fromkeys(map(str.lower, WEEKDAYS), MARKS["date"]),
    **dict.fromkeys(("um", "umm", "uh", "uhh", "er", "erm", "hmm"), ""),
    **dict.fromkeys(("leaves", "leaving", "depart", "departs", "departing"), "leave"),
    **dict.fromkeys(("arrives", "arriving"), "arrive"),
    **dict.fromkeys(("starts", "starting", "begin", "begins", "beginning"), "start"),
    **dict.fromkeys(("finishes", "finishing", "ends", "ending"), "finish"),
    **dict.fromkeys("?!;", "."),
}
_REACH = 100  # characters


def tokens(text: str) -> list[str]:
    """Without case, apostrophes or hesitations, and with all numbers alike, as are the verbs of leaving."""
    read = (
        MARKS["number"] if word[0].isdecimal() else _READ_AS.get(word, word.replace("'", ""))
        for word in _TOKEN.findall(text.lower())
    )
    return [word for word in read if word]


def masked(text: str, spans: Iterable[tuple[int, int, str]]) -> str:
    """The text with a mark in place of each span, by its form. Everything else stays where it was."""
    letters = list(text)
    for start, end, form in spans:
        letters[start:end] = MARKS[form].ljust(end - start)
    return "".join(letters)


def sides(text: str, start: int, end: int) -> tuple[list[str], list[str]]:
    """The tokens before a span and those after it, the nearest first, with at least three on each side."""
    before, after = tokens(text[max(0, start - _REACH) : start])[::-1], tokens(text[end : end + _REACH])
    return [*before, *[EDGE] * 3], [*([] if after == ["."] else after), *[EDGE] * 3]


def beside(before: Sequence[str], after: Sequence[str]) -> list[str]:
    """The runs of tokens that touch a span."""
    return [
        *(f"{' '.join(reversed(before[:size]))} _" for size in (1, 2, 3)),
        *(f"_ {' '.join(after[:size])}" for size in (1, 2, 3)),
        f"{before[0]} _ {after[0]}",
        f"{before[1]} * _",
        f"_ * {after[1]}",
    ]


def farther(before: Sequence[str], after: Sequence[str], mark: str = "") -> list[str]:
    """The other tokens. Those beyond a full stop, or another candidate with this `mark`, are told apart."""
    traits = []
    for side, words in (("before", before), ("after", after)):
        reach = next(at for at, word in enumerate(words) if word in (".", EDGE, mark))
        traits += [f"{side} {word}" for word in words[: reach + 1]]
        traits += [f"just {side} {word}" for word in words[: min(reach, 4)]]
        traits += [f"{side} {one} {two}" for one, two in pairwise(words[:reach])]
        traits += [f"far {side} {word}" for word in words[reach + 1 : reach + 8]]
    return traits
