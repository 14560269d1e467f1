"""A caller's name: the model chooses one run of words, or none."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from importlib import resources
from itertools import islice
from math import log10
from typing import NamedTuple

from rapidfuzz import fuzz

from dialog_manager.language.english import FUNCTION_WORDS, frequencies, is_everyday
from dialog_manager.language.errands.model import Judge, Option, Question
from dialog_manager.language.errands.surroundings import EDGE, beside, sides
from dialog_manager.language.errands.words import Found, Words, is_filler, pattern

_WORD = r"(?<![\w'-])[^\W\d_]+(?:['-][^\W\d_]+)*"
_STYLE = r"(?:mr|mrs|ms|mx|miss|mister|dr|doctor|prof|professor)\b\.?"
_TITLE = rf"\b{_STYLE} (?:(?:and|&) {_STYLE} )?"
_CONTRACTED = r".+(?:'(?:ll|re|ve|d|m)|n't)"
_NAMING = (
    r"(?:(?:under|in) )?(?:(?:my|the|our|his|her) )?(?:(?:first|last|full|family) )?"
    r"(?:sur)?name(?: is|'?s| will be| would be| should be| of| to|:)?"
    r"|(?:(?:put|listed|booked) )?(?:it )?under|call me|known as|down as"
)
_LEAD = f"{_NAMING}|called|for"
_INTRODUCING = f"{_LEAD}|this is|i am|i'?m|it'?s|it is|with|by"
_TAIL = r"is (?:my|the) (?:sur)?name|speaking|here|calling"
_SURNAME = rf"\b(?:my )?(?:last |family |second |sur)name(?: is|'s|:)? (?!is\b)({_WORD})"
_LINKS = frozenset(
    {"not", "no", "yes", "if", "or", "name", "name's", "surname", "surname's", "thanks", "under", "called"}
)
_MOST_WORDS = 4
_MOST_RUNS = 200

Run = Sequence[re.Match[str]]


class Setting(NamedTuple):
    """What a name is looked for in."""

    is_known: Callable[[str], bool]
    """Tells the table's own values."""
    standing: str = ""
    """The question that the words answer: "name", "checking", or "" for any other."""
    held: str = ""
    """The name so far."""
    shown: str = ""
    """The text with the turn's other values masked."""


def take_name(words: Words, setting: Setting, judge: Judge) -> Found | None:
    setting = setting._replace(shown=setting.shown or words.said)
    casing = "mixed" if any(map(str.isupper, words.said[1:])) and not words.said.isupper() else "flat"
    runs = [(run[0].start(), run[-1].end(), run) for run in islice(_runs(words), _MOST_RUNS)]
    # One of the table's own values is the caller's name only if they say so.
    known = [(a, b) for a, b, _ in runs if setting.is_known(words.said[a:b]) and not words.before(a, _NAMING)]
    options = [
        Option((start, end), ("name",), _traits(words, run, setting, casing))
        for start, end, run in runs
        if not any(a <= start and end <= b for a, b in known)
    ]
    if not options:
        return None
    question = Question("name", words.said, (0, len(words.said)), (), [Option(None, ("name",)), *options])
    if (span := judge.choose(question)) is None:
        return None
    title = pattern(f"{_TITLE}$").search(words.text, max(0, span[0] - 30), span[0])
    start, end = title.start() if title else span[0], span[1]
    name = words.said[start:end].replace(",", "")
    words.take_with(start, tail.end() if (tail := words.after(end, _TAIL)) else end, _LEAD)
    if " " not in name and (surname := words.take(_SURNAME)):
        return Found(start, max(end, surname.end()), f"{name} {surname[1]}")
    return Found(start, end, name)


def find_introduced(text: str, is_known: Callable[[str], bool]) -> str | None:
    """A name that is given as one. Outside a form, a strange word alone is more often a wish."""
    words = Words(text)
    found = take_name(words, Setting(is_known), Judge())
    if found and (words.before(found.start, _INTRODUCING) or words.after(found.end, _TAIL)):
        return found.value
    return None


@cache
def common_names() -> frozenset[str]:
    """A model-written list of names that the dictionary has, and so cannot tell from other words."""
    return frozenset((resources.files(__package__) / "names.txt").read_text("utf-8").split())


def _may_be_name(word: str) -> bool:
    plain = word.lower()
    if pattern(_CONTRACTED).fullmatch(word) and is_everyday(plain.partition("'")[0]):
        return False
    is_idle = (
        is_filler(plain) or plain in FUNCTION_WORDS or plain in _LINKS or pattern(_STYLE).fullmatch(word)
    )
    return (len(word) > 1 or word.isupper()) and (plain in common_names() or not is_idle)


def _runs(words: Words) -> Iterator[Run]:
    run: list[re.Match[str]] = []
    for word in words.each(_WORD):
        if not _may_be_name(word[0]):
            continue
        gap = words.text[run[-1].end() : word.start()] if run else ""
        joins = gap.isspace() or gap in (", ", " and ") or (gap == ". " and len(run[-1][0]) == 1)
        run = [*run[1 - _MOST_WORDS :], word] if joins else [word]
        yield from (run[at:] for at in range(len(run)))


def _rarity(word: str) -> int:
    """0 for what can hardly be anything but a name, and more the commoner a word is."""
    if word.lower() in common_names() and not is_everyday(word.lower()):
        return 0
    parts = word.lower().removesuffix("'s").split("-")
    return int(log10(1 + min(frequencies().get(part, 0) for part in parts)))


def _look(word: re.Match[str], casing: str) -> str:
    """A capital tells little at the start of a sentence, or where nothing else has one."""
    opens = word.string[max(0, word.start() - 3) : word.start()].rstrip()[-1:] in ".?!"
    shape = "capital" if word[0][0].isupper() and not word[0].isupper() else "small"
    return f"{'opening' if opens else casing} {shape}"


def _traits(words: Words, run: Run, setting: Setting, casing: str) -> list[str]:
    is_known, standing, held, shown = setting
    start, end = run[0].start(), run[-1].end()
    before, after = sides(shown, start, end)
    said, plain = shown[start:end], [word[0].lower() for word in run]
    rarities, looks = [*map(_rarity, plain)], [_look(word, casing) for word in run]
    is_whole = all(is_filler(word) or not word.isalpha() for word in (*before, *after))
    summary = [
        f"{len(run)} words",
        f"led={bool(words.before(start, _NAMING))}",
        f"like the last={len(said) > 2 and fuzz.partial_ratio(said.lower(), held.lower()) > 70}",
        f"rarities {min(rarities)} to {max(rarities)}",
        f"looks {looks[0]} to {looks[-1]}",
        f"whole={is_whole} {max(rarities)}",
        f"listed={all(word in common_names() or not rarity for word, rarity in zip(plain, rarities))}",
        f"known={is_known(said)} part={any(map(is_known, plain))}",
        f"{before[0]} _",
        f"_ {after[0]}",
    ]
    traits = [*summary, *(f"{standing}: {trait}" for trait in summary), *beside(before, after)]
    traits += [f"has {link!r}" for link in (",", "'s", " and ", "-", ".") if link in said]
    traits += [f"{before[0]} _ {max(rarities) // 2}", f"{before[0]} _ {looks[0]}"]
    for at, (word, rarity, look) in enumerate(zip(plain, rarities, looks)):
        place = "only" if not run[1:] else "first" if at == 0 else "last" if at == len(run) - 1 else "inner"
        traits += [f"{place} {look} {rarity}", f"ends {word[-3:]}", f"ends {word[-2:]} {rarity > 0}"]
        traits += [f"{place} listed"] * (word in common_names())
        traits += [f"is {word}"] * (rarity > 0)
    for side, others in (("before", before), ("after", after)):
        traits += [f"{side} {word}" for word in others[:6] if word != EDGE]
    neighbours = {
        "before": pattern(rf"({_WORD}) $").search(shown, max(0, start - 30), start),
        "after": pattern(rf" ({_WORD})").match(shown, end),
    }
    for side, neighbour in neighbours.items():
        if neighbour and _may_be_name(neighbour[1]):  # a name is seldom cut short
            traits.append(f"{side} a word {casing} {neighbour[1].istitle()} {_rarity(neighbour[1])}")
    return traits
