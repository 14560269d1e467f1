"""The values that an action needs, read from the caller's words."""

import re
from collections.abc import Mapping, Sequence
from datetime import date, timedelta

from dialog_manager.acts import Act, Acts, Item
from dialog_manager.domain.actions import Action
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.kinds.date import day_of
from dialog_manager.domain.kinds.hours import is_open
from dialog_manager.domain.kinds.time import DAY, NOON, clock, minutes
from dialog_manager.domain.ontology import Slot
from dialog_manager.language.anaphora import SAME
from dialog_manager.language.errands import counts, shifts
from dialog_manager.language.errands.dates import find_dates
from dialog_manager.language.errands.names import Setting, take_name
from dialog_manager.language.errands.purposes import SEARCH, nouns_of, numbered, purposes_of
from dialog_manager.language.errands.roles import REFUSED, Candidate, Purpose, assign, of_date, of_time
from dialog_manager.language.errands.scene import Scene
from dialog_manager.language.errands.spelling import respelt, take_phone, take_spelling
from dialog_manager.language.errands.surroundings import masked
from dialog_manager.language.errands.times import TIME_LEAD, Moment, find_times, half_of_day, take_from_now
from dialog_manager.language.errands.words import Found, N, Words, number

_DINING = re.compile("table|restaurant|dinner|bar|pub")
_LEADS = {"date": "on|for|from|until|till|to", "time": TIME_LEAD, "number": counts.PARTY_LEAD}
_CALLED = {
    "date": ("day", "date"),
    "time": ("time",),
    "person": ("name", "spelling"),
    "phone": ("phone", "number"),
}


class InputReader:
    """For one action. Inputs with a list of values are left to an understander, as a table's slots are."""

    def __init__(
        self,
        slots: Mapping[str, Slot],
        day_first: bool = True,
        tables: Sequence[Domain] = (),
        dining: bool = False,
    ) -> None:
        """The values of `tables` are seldom names, and a number beside one of their labels is a wish."""
        self._slots, self._tables, self._dining = slots, tables, dining
        self._purposes = list(purposes_of(slots))
        self._day_first = day_first or any(slots[name].day_first for name in self._of_kind("date"))
        self._party = next((each.slot for each in self._purposes if "party" in each.senses), None)
        self._nouns = [noun for each in self._purposes if each.slot != self._party for noun in each.nouns]
        self._length = next((each.slot for each in self._purposes if "nights" in each.nouns), None)
        if self._length and len(self._of_kind("date")) == 1:  # "from Friday to Sunday" is two nights
            self._purposes.append(Purpose(self._length, "date", ("date", "last")))
        if searched := [noun for table in tables for noun in numbered(table) if noun not in self._nouns]:
            self._purposes.append(Purpose(SEARCH, "number", ("count",), nouns=searched))

    @classmethod
    def of(cls, action: Action, day_first: bool, tables: Sequence[Domain] = ()) -> "InputReader":
        about = " ".join([action.section.label or "", action.task or "", *action.section.applies_to])
        return cls(action.inputs, day_first, tables, bool(_DINING.search(about)))

    def _is_known(self, text: str) -> bool:
        slots = ((table, slot) for table in self._tables for slot in table.ontology.goal_slots)
        return any(table.position(slot, text) is not None for table, slot in slots)

    def _of_kind(self, kind: str) -> list[str]:
        return [name for name, slot in self._slots.items() if slot.kind == kind]

    def read(self, words: Words, scene: Scene) -> Acts:
        values = self._same(words) | {name: found.value for name, found in self.spans(words, scene).items()}
        acts = (Act("inform", tuple(Item(name, values[name]) for name in self._slots if name in values)),)
        return acts if values else self._disowned(words, scene)

    def spans(self, words: Words, scene: Scene) -> dict[str, Found]:
        """Each input's value, with where it was said. Of several for one input, the last stands."""
        found = {name: each for name in self._of_kind("phone")[:1] if (each := take_phone(words))}
        phones = [(each.start, each.end, "phone") for each in found.values()]
        found |= self._weeks(words) | self._from_now(words, scene) | self._shifted(words, scene)
        candidates, moments = self._candidates(words, scene)
        purposes = [each._replace(held=scene.candidates.get(each.slot, ())[:1]) for each in self._purposes]
        chosen: dict[str, Candidate] = {}
        assigned = [
            each for each in assign(words, candidates, purposes, scene, scene.asked) if each[1] != SEARCH
        ]
        for candidate, name in assigned:
            self._strike(words, candidate, name)
            chosen |= {name: candidate} if name != REFUSED else {}
        for name, candidate in chosen.items():
            if values := candidate.values.get(self._slots[name].kind):
                found[name] = Found(candidate.start, candidate.end, values[0])
        refused = (
            each.values["date"][0] for each, name in assigned if name == REFUSED and each.form == "date"
        )
        for name, day in zip(self._of_kind("date")[:1], refused):  # "not tomorrow, the day after"
            found |= {name: moved} if (moved := shifts.take_day_shift(words, day)) else {}
        if self._length in chosen and chosen[self._length].form == "date":
            found |= self._stay(chosen[self._length], found, scene)
        for name in self._of_kind("time"):
            self._settle(
                name, moments.get(chosen[name].start) if name in chosen else None, found, words, scene
            )
        if assigned:
            words.take(r"\b(?:not|instead of|rather than)\b(?=[\s\0]*\0)")
        if self._party in found:
            words.take(r"\b(?:number of )?(?:people|guests)\b")
        people = self._of_kind("person")
        for name in [scene.asked] if scene.asked in people else people[:1]:
            shown = masked(words.said, [*phones, *(candidate[:3] for candidate, _ in assigned)])
            found |= self._name(words, scene, name or "", shown)
        return found

    def _candidates(self, words: Words, scene: Scene) -> tuple[list[Candidate], dict[int, Moment]]:
        """With the times among them, by where they start."""
        left, found = words.copy(), []
        asks_date = scene.asked in self._of_kind("date")
        for day in find_dates(left, scene.now.date(), self._day_first, asks_date):
            left.strike(day.start, day.end)
            found += [of_date(day)] * bool(day.value)
        # Children who have an input of their own are not added to the party.
        if self._party and not (self._nouns and "children" in self._nouns and left.find("kid|child")):
            parties = counts.take_parties(left)
            found += [Candidate(each.start, each.end, "party", {"number": (each.value,)}) for each in parties]
        moments = {each.start: each for each in find_times(left, scene.now)}
        timed = {each[:2]: of_time(each) for each in moments.values()}
        for each in timed.values():
            if each.form == "time" or " " in left.text[each.start : each.end].replace("twenty ", ""):
                left.strike(each.start, each.end)
        for count in counts.find_numbers(left, self._nouns):
            time = timed.pop(count[:2], None)
            size = f"up to {next(most for most in (1, 4, 12, 24, 99, 10**9) if int(count.value) <= most)}"
            values = {"number": (count.value,), **(time.values if time else {})}
            found.append(
                Candidate(count.start, count.end, "number", values, (size, *(time.traits if time else ())))
            )
        return [*found, *timed.values()], moments

    def _strike(self, words: Words, candidate: Candidate, name: str) -> None:
        """With the words that only say what it is for."""
        kind = self._slots[name].kind if name in self._slots else candidate.form
        kind = "date" if candidate.form == "date" else kind
        nouns = counts.any_of(self._nouns) or "$^"
        noun = kind == "number" and words.after(candidate.end, rf"-?(?:{counts.HEADS}|{nouns})")
        lead = _LEADS.get(kind, "for") + rf"|(?:{nouns})(?: is| of|:| to)?" * (kind == "number" and not noun)
        words.take_with(candidate.start, noun.end() if noun else candidate.end, lead)

    def _weeks(self, words: Words) -> dict[str, Found]:
        """A stay "for a week" is of seven nights."""
        source = rf"\b(?:for|stay(?:ing)?) ({N}|a) (week|fortnight)s?\b(?! (?:on|today|tomorrow)\b)"
        if not (self._length and (match := words.take(source))):
            return {}
        nights = number(match[1]) * (7 if match[2].lower() == "week" else 14)
        return {self._length: Found(*match.span(), str(nights))}

    def _stay(self, last: Candidate, found: Mapping[str, Found], scene: Scene) -> dict[str, Found]:
        """The nights up to a last day. A weekday is the first of its name after the stay begins."""
        dated = self._of_kind("date")[0]
        first = day_of(
            found[dated].value if dated in found else next(iter(scene.candidates.get(dated, ())), "")
        )
        if first is None or self._length is None:
            return {}
        nights = (date.fromisoformat(last.values["date"][0]) - first).days
        return {self._length: Found(last.start, last.end, str(nights if nights > 0 else nights % 7 or 7))}

    def _shifted(self, words: Words, scene: Scene) -> dict[str, Found]:
        """Changes to the values so far. A new value that is said outright takes the place of one."""
        found = {}
        for purpose in (each for each in self._purposes if each.slot in self._slots):
            held = next(iter(scene.candidates.get(purpose.slot, ())), None)
            if held is None or purpose.kind != self._slots[purpose.slot].kind:
                continue
            if purpose.kind == "time":
                found[purpose.slot] = shifts.take_time_shift(words, held)
            elif purpose.kind == "date":
                found[purpose.slot] = None if words.find(r"\bnot\b") else shifts.take_day_shift(words, held)
            else:
                of_people = purpose.slot == self._party
                nouns = counts.ANYBODY if of_people else counts.any_of(purpose.nouns) or "$^"
                found[purpose.slot] = shifts.take_count_shift(words, held, nouns, of_people)
        return {name: each for name, each in found.items() if each}

    def _from_now(self, words: Words, scene: Scene) -> dict[str, Found]:
        """ "In two hours" gives a date as well as a time."""
        if not (self._of_kind("time") and (shifted := take_from_now(words, scene.now))):
            return {}
        span, then = shifted
        values = {"time": f"{then:%H:%M}", "date": then.date().isoformat()}
        return {name: Found(*span, values[kind]) for kind in values for name in self._of_kind(kind)[:1]}

    def _settle(
        self, name: str, moment: Moment | None, found: dict[str, Found], words: Words, scene: Scene
    ) -> None:
        """Put a time in its half of the day, and the small hours on their day."""
        dated = next(iter(self._of_kind("date")), "")
        held = minutes(next(iter(scene.candidates.get(name, ())), ""))
        if (
            moment is None
            and held is not None
            and scene.question
            and (half := half_of_day(words)) is not None
        ):
            moment = Moment(0, 0, (held % NOON + half,)) if held // NOON != half // NOON else None
        if moment or dated in found:
            words.take(
                r"\b(?:in the |at |for )?(?:morning|afternoon|evening|night|lunch(?:time)?|dinner|[ap]\.?m)\b"
            )
        if moment is None:
            return
        day = day_of(
            found[dated].value if dated in found else next(iter(scene.candidates.get(dated, ())), "")
        )
        if max(moment.options) < 5 * 60 and words.mentions("night") and dated in found and day:
            # "Midnight on Friday" is as Friday ends.
            found[dated] = found[dated]._replace(value=(day + timedelta(1)).isoformat())
        found[name] = Found(moment.start, moment.end, clock(self._likeliest(moment, name, day, held, scene)))

    def _likeliest(self, moment: Moment, name: str, day: date | None, held: int | None, scene: Scene) -> int:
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

    def _name(self, words: Words, scene: Scene, slot: str, shown: str) -> dict[str, Found]:
        held = next(iter(scene.candidates.get(slot, ())), None)
        spelling = take_spelling(words) if scene.question or words.mentions("name|spel") else None
        standing = "name" if scene.asked == slot else "checking" if scene.is_checking else ""
        found = take_name(words, Setting(self._is_known, standing, held or "", shown), scene.judge)
        if spelling:
            found = (found or Found(0, 0, ""))._replace(
                value=respelt(found.value if found else held, spelling)
            )
        return {slot: found} if found else {}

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
