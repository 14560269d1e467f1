"""The values that an action needs, read from the caller's words."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta

from dialog_manager.acts import Act, Acts, Item
from dialog_manager.domain.actions import Action
from dialog_manager.domain.kinds.date import day_of
from dialog_manager.domain.kinds.hours import is_open
from dialog_manager.domain.kinds.time import DAY, NOON, clock, minutes
from dialog_manager.domain.ontology import Slot
from dialog_manager.language.anaphora import SAME
from dialog_manager.language.errands import counts, names
from dialog_manager.language.errands.dates import take_dates
from dialog_manager.language.errands.scene import Scene
from dialog_manager.language.errands.times import Moment, half_of_day, take_shift, take_times
from dialog_manager.language.errands.words import Found, Words

_DINING = re.compile("table|restaurant|dinner|bar|pub")
_ENDING = re.compile(r"\b(?:end|out|until|to|return|last|leav\w+|depart\w*)\b")
_CALLED = {
    "date": ("day", "date"),
    "time": ("time",),
    "person": ("name", "spelling"),
    "phone": ("phone", "number"),
}


def nouns_of(name: str, slot: Slot) -> list[str]:
    """What callers call an input."""
    return list(dict.fromkeys([slot.label or name.replace("_", " "), name.replace("_", " "), *slot.aliases]))


def counts_people(name: str, slot: Slot) -> bool:
    plain = (noun.lower().removeprefix("number of ") for noun in nouns_of(name, slot))
    return slot.kind == "number" and not counts.PEOPLE.isdisjoint(plain)


class InputReader:
    """For one action. Inputs with a list of values are left to an understander, as a table's slots are."""

    def __init__(self, action: Action, day_first: bool, is_known: Callable[[str], bool]) -> None:
        self._slots, self._day_first, self._is_known = action.inputs, day_first, is_known
        self._party = next((name for name, slot in self._slots.items() if counts_people(name, slot)), None)
        section = action.section
        self._dining = bool(
            _DINING.search(" ".join([section.label or "", action.task or "", *section.applies_to]))
        )

    def _of_kind(self, kind: str) -> list[str]:
        return [name for name, slot in self._slots.items() if slot.kind == kind]

    def read(self, words: Words, scene: Scene) -> Acts:
        values = self._same(words) | self._values(words, scene)
        acts = (Act("inform", tuple(Item(name, values[name]) for name in self._slots if name in values)),)
        return acts if values else self._disowned(words, scene)

    def spans(self, words: Words, scene: Scene) -> Mapping[str, Sequence[Found]]:
        """Each input's values, with where they were said."""
        asked = self._slots[scene.asked].kind if scene.asked and scene.asked in self._slots else None
        found: dict[str, list[Found]] = {name: [] for name in self._slots}
        for name in self._of_kind("phone")[:1]:
            found[name] += filter(None, [names.take_phone(words)])
        for name in self._of_kind("number"):
            if name != self._party:
                found[name] += counts.take_counted(words, nouns_of(name, self._slots[name]))
        if self._party:
            found[self._party] += counts.take_party(words)
        if self._of_kind("date"):
            days = take_dates(
                words,
                scene.now.date(),
                self._slots[self._of_kind("date")[0]].day_first or self._day_first,
                asked == "date",
            )
            self._share(found, "date", days, words, scene)
        if self._of_kind("time"):
            self._times(found, words, scene, asked == "time")
        if self._party:
            found[self._party] += counts.take_implied(words)
            words.take(r"\b(?:number of )?(?:people|guests)\b" if found[self._party] else "$^")
        corrects = scene.is_checking or (scene.question and asked is None)
        corrects = corrects or (asked in ("person", "phone") and words.mentions(r"\bmake (?:it|that)\b"))
        bare = (
            scene.asked
            if asked == "number"
            else self._party
            if corrects or found.get(self._party or "")
            else None
        )
        if bare and (not found[bare] or words.is_refused(found[bare][-1].start)):
            found[bare] += counts.take_bare(words)
        for name in self._of_kind("person")[:1] if asked != "person" else [scene.asked or ""]:
            found[name] += self._name(words, scene, name, any(found.values()))
        return found

    def _values(self, words: Words, scene: Scene) -> dict[str, str]:
        """Of several values for one input, the last is the correction."""
        spans = self.spans(words, scene).items()
        kept = {
            name: sorted(each for each in found if not words.is_refused(each.start)) for name, found in spans
        }
        if any(found for _, found in spans):
            words.take(r"\b(?:not|instead of|rather than)\b(?=[\s\0]*\0)")
        return {name: found[-1].value for name, found in kept.items() if found}

    def _share(
        self, found: dict[str, list[Found]], kind: str, values: list[Found], words: Words, scene: Scene
    ) -> None:
        """Between two inputs of one kind, as a first and a last night are."""
        first, *others = self._of_kind(kind)
        for at, value in enumerate(values):
            ends = others and (
                at > 0 or words.before(value.start, r"(?:until|till|to|out|back|leaving)(?: on| at)?")
            )
            own = scene.asked if scene.asked in (first, *others) and len(values) == 1 else None
            last = next(
                (name for name in others if _ENDING.search(name.replace("_", " "))), (others or [first])[0]
            )
            found[last if ends else own or first].append(value)

    def _times(self, found: dict[str, list[Found]], words: Words, scene: Scene, asked: bool) -> None:
        name, dated = self._of_kind("time")[0], next(iter(self._of_kind("date")), None)
        if shifted := take_shift(words, scene.now):
            found[name].append(Found(shifted[0][0], shifted[0][1], f"{shifted[1]:%H:%M}"))
            if dated and not found[dated]:
                found[dated].append(Found(shifted[0][0], shifted[0][1], shifted[1].date().isoformat()))
        moments = take_times(words, scene.now, asked)
        held = minutes(next(iter(scene.candidates.get(name, ())), ""))
        if not moments and held is not None and scene.question and (half := half_of_day(words)) is not None:
            moments = [Moment(0, 0, (held % NOON + half,))] if held // NOON != half // NOON else []
        if moments or found.get(dated or ""):
            words.take(
                r"\b(?:in the |at |for )?(?:morning|afternoon|evening|night|lunch(?:time)?|dinner|[ap]\.?m)\b"
            )
        days = [each.value for each in found.get(dated or "", ())][-1:] or scene.candidates.get(
            dated or "", ()
        )
        day = day_of(days[0]) if days else None
        small_hours = moments and max(moments[-1].options) < 5 * 60 and words.mentions("night")
        if small_hours and dated and found[dated] and day:  # "midnight on Friday" is as Friday ends
            found[dated][-1] = found[dated][-1]._replace(value=(day + timedelta(1)).isoformat())
        times = [Found(m.start, m.end, clock(self._settled(m, name, day, held, scene))) for m in moments]
        self._share(found, "time", times, words, scene)

    def _settled(self, moment: Moment, name: str, day: date | None, held: int | None, scene: Scene) -> int:
        """ "At eight" is when it can be; and as a correction, it is near the time that it corrects."""
        slot, now = self._slots[name], scene.now

        def possible(time: int) -> bool:
            past = day == now.date() and time < now.hour * 60 + now.minute
            shut = scene.week and not is_open(scene.week, day.weekday() if day else None, time)
            return not (past or shut) and (minutes(slot.min or "") or 0) <= time <= (
                minutes(slot.max or "") or DAY
            )

        near = [
            time for time in moment.options if held is not None and abs(time - held) <= 180 and possible(time)
        ]
        return near[0] if near else moment.likeliest(possible, self._dining)

    def _name(self, words: Words, scene: Scene, slot: str, beside: bool) -> list[Found]:
        held = next(iter(scene.candidates.get(slot, ())), None)
        spelling = names.take_spelling(words) if scene.question or words.mentions("name|spel") else None
        found = names.take_name(words, scene.asked == slot, self._is_known, beside)
        if found is None and scene.is_checking and held:
            found = names.take_correction(words, self._is_known)
        if spelling:
            found = (found or Found(0, 0, held or ""))._replace(
                value=names.respelt(found.value if found else held, spelling)
            )
        return [found] if found else []

    def _same(self, words: Words) -> dict[str, str]:
        same = {}
        for name, slot in self._slots.items():
            if words.mentions(r"\bsame\b") and words.take(
                rf"\b(?:on |for |at )?(?:the )?same (?:{self._called(name, slot)})\b"
            ):
                same[name] = SAME
        return same

    def _called(self, name: str, slot: Slot) -> str:
        party = (
            ("(?:number|group|amount) of people", "people", "group", "party") if name == self._party else ()
        )
        return "|".join([*party, *map(re.escape, nouns_of(name, slot)), *_CALLED.get(slot.kind, ())])

    def _disowned(self, words: Words, scene: Scene) -> Acts:
        """ "The time is wrong", or "the time" as the answer to what should be changed."""
        open_question = Act("request", (Item("change"),)) in scene.question
        if not (
            open_question
            or (scene.is_checking and words.mentions(r"\b(?:wrong|change|not|no|n't|different)\b"))
        ):
            return ()
        if words.mentions(r"^\W*(?:what|when|is|does)\b"):
            return ()
        wrong = [
            name for name, slot in self._slots.items() if words.take(rf"\b(?:{self._called(name, slot)})\b")
        ]
        if wrong:
            words.take(r"\b(?:wrong|incorrect|not right|different|another)\b")
        return (Act("deny", tuple(map(Item, wrong))),) if wrong else ()
