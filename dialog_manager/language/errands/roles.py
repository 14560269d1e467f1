"""What each date, time, number or stop in an utterance is there for: which slot, or none."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from dialog_manager.domain.kinds.time import NOON, clock, minutes
from dialog_manager.language.errands.dates import find_dates
from dialog_manager.language.errands.model import Option, Question
from dialog_manager.language.errands.scene import Scene
from dialog_manager.language.errands.surroundings import EDGE, MARKS, beside, farther, masked, sides, tokens
from dialog_manager.language.errands.times import TIME_LEAD, Moment, find_times
from dialog_manager.language.errands.words import Found, Words, is_filler

REFUSED = "(refused)"
"""In place of a slot, as for 7 in "not at 7" and in "8 instead of 7"."""
# What a bare number may be that no slot is for. To know it for one of these is to know that it is no other.
_ELSE = (("time",), ("party",), ("count",))
_NEAR = {"number": 2, "time": 90}


class Candidate(NamedTuple):
    start: int
    end: int
    form: str
    """One of `MARKS`."""
    values: Mapping[str, Sequence[str]]
    """What it may mean to a slot of each kind."""
    traits: tuple[str, ...] = ()


class Purpose(NamedTuple):
    slot: str
    kind: str
    senses: tuple[str, ...]
    held: Sequence[str] = ()
    """The slot's values so far."""
    nouns: Sequence[str] = ()


def of_date(day: Found) -> Candidate:
    return Candidate(day.start, day.end, "date", {"date": (day.value,)})


def of_time(moment: Moment) -> Candidate:
    values = {"time": tuple(map(clock, moment.options))}
    return Candidate(moment.start, moment.end, "number" if moment.is_bare else "time", values, (moment.op,))


def assign(
    words: Words,
    candidates: Sequence[Candidate],
    purposes: Sequence[Purpose],
    scene: Scene,
    asked: str | None,
) -> list[tuple[Candidate, str]]:
    """The candidates that are for a slot or are refused, in the order said. `asked` is a slot."""
    candidates = sorted(candidates, key=lambda each: each.start)
    text = masked(words.said, (each[:3] for each in candidates))
    kinds = (each.senses[0] for each in purposes if each.slot == asked)
    standing = "checking" if scene.is_checking else f"asked {next(kinds, 'else' if asked else 'nothing')}"
    assigned: list[tuple[Candidate, str]] = []
    for at, candidate in enumerate(candidates):
        fitting = [each for each in purposes if each.kind in candidate.values]
        if not (fitting := [each for each in fitting if candidate.form != "party" or "party" in each.senses]):
            continue
        before, after = sides(text, candidate.start, candidate.end)
        rivals = [each for each in candidates[max(0, at - 3) : at + 4] if each is not candidate]
        filled = {slot for _, slot in assigned[-4:]}
        options = [
            Option(
                each.slot,
                (*each.senses, "slot"),
                [
                    *_fit(each, candidate, rivals),
                    *_labelled(each, before, after),
                    *(("asked", f"asked {before[0]} _", f"asked _ {after[0]}") if each.slot == asked else ()),
                    *(("filled", f"filled {before[0]} _") if each.slot in filled else ()),
                ],
            )
            for each in fitting
        ]
        is_held = any(_is_held(each, candidate) for each in fitting)
        options += [
            Option(None, (f"no {candidate.form}",)),
            Option(REFUSED, ("refused",), ["same"] * is_held),
        ]
        if candidate.form == "number":
            own = {each.senses[0] for each in fitting} - {"count"}
            options += [Option(None, senses, ["no slot"]) for senses in _ELSE if senses[0] not in own]
        traits = _traits(words.said[candidate.start : candidate.end], candidate, before, after, standing)
        traits += [f"last={at == len(candidates) - 1}{cue}" for cue in ("", f" _ {after[0]}")]
        traits += [f"beside a {each.form}" for each in rivals]
        question = Question("role", words.said, (candidate.start, candidate.end), traits, options)
        if (slot := scene.judge.choose(question)) is not None:
            assigned.append((candidate, slot))
    return assigned


def _traits(said: str, candidate: Candidate, before: list[str], after: list[str], standing: str) -> list[str]:
    form, others = candidate.form, (*before, *after)
    is_alone = all(is_filler(word) or word in (EDGE, ",", ".", "no", "yes") for word in others)
    return [
        form,
        *(f"{form} {trait}" for trait in (*candidate.traits, standing, f"{standing} alone={is_alone}")),
        *(f"own {word}" for word in tokens(said) if form != "stop"),
        f"{form} {before[0]} _",
        f"{form} {before[0]} _ {after[0]}",
        f"{form} _ {after[0]}",
        f"{form} {standing} {before[0]} _",
        *beside(before, after),
        *farther(before, after, MARKS[form]),
    ]


def _is_held(purpose: Purpose, candidate: Candidate) -> bool:
    return any(value in purpose.held for value in candidate.values.get(purpose.kind, ()))


def _fit(purpose: Purpose, candidate: Candidate, rivals: Sequence[Candidate]) -> Iterator[str]:
    """How a candidate stands to what the slot holds. A correction is often near what it corrects."""
    if not purpose.held:
        yield "empty"
    elif _is_held(purpose, candidate):
        yield "same" if purpose.held[1:] == () or purpose.kind != "stop" else "narrower"
    elif any(_is_held(purpose, each) for each in rivals):
        yield "in place of another"
    elif purpose.kind in _NEAR:
        new, old = (_amount(each[0]) for each in (candidate.values[purpose.kind], purpose.held))
        yield f"near={min((new - old) % NOON, (old - new) % NOON) <= _NEAR[purpose.kind]}"


def _amount(value: str) -> int:
    return int(value) if value.isdecimal() else minutes(value) or 0


def _labelled(purpose: Purpose, before: Sequence[str], after: Sequence[str]) -> Iterator[str]:
    """Where a word of the slot's label stands."""
    if not (label := tuple(word.removesuffix("s") for noun in purpose.nouns for word in tokens(noun))):
        return
    for side, words in (("before", before), ("after", after)):
        at = next((at for at, word in enumerate(words) if word.startswith(label)), None)
        if at is not None:
            is_cut_off = not {".", ",", *MARKS.values()}.isdisjoint(words[:at])
            yield f"label {side} {'a break' if is_cut_off else min(at, 3)}"
    yield f"label next={after[0].startswith(label)}"


def take_days(words: Words, scene: Scene, day_first: bool) -> list[tuple[Found, bool]]:
    """Where there is one use for a date: each that is meant, and whether it is wanted or is refused."""
    days = {day.start: day for day in find_dates(words, scene.now.date(), day_first) if day.value}
    purposes = [Purpose("date", "date", ("date", "first"))]
    assigned = assign(words, [*map(of_date, days.values())], purposes, scene, None)
    for candidate, _ in assigned:
        words.take_with(candidate.start, candidate.end, "on|for")
    return [(days[candidate.start], slot != REFUSED) for candidate, slot in assigned]


def take_times(words: Words, scene: Scene) -> list[Moment]:
    """All that are times, whatever they are for."""
    moments = find_times(words, scene.now)
    if any(each.is_bare for each in moments):
        assigned = assign(words, [*map(of_time, moments)], [Purpose("time", "time", ("time",))], scene, None)
        starts = {candidate.start for candidate, _ in assigned}
        moments = [each for each in moments if each.start in starts or not each.is_bare]
    for moment in moments:
        words.take_with(moment.start, moment.end, TIME_LEAD)
    return moments
