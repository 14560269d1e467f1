"""Wishes and questions about a table's times and dates: "after nine", "tomorrow", "a later one"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from dialog_manager.acts import DONTCARE, NAME, Act, Acts, Item
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.encoding import Codec
from dialog_manager.domain.kinds.date import WEEKDAYS
from dialog_manager.domain.kinds.time import DAY, clock, minutes
from dialog_manager.domain.search import Search
from dialog_manager.language.anaphora import HIGHER, HIGHEST, LOWER, LOWEST
from dialog_manager.language.errands.dates import WEEKDAY
from dialog_manager.language.errands.periods import Period, take_periods
from dialog_manager.language.errands.roles import REFUSED, Candidate, Purpose, assign, of_time, take_days
from dialog_manager.language.errands.scene import Scene
from dialog_manager.language.errands.senses import doors, ends_something, journey, weekday_slot
from dialog_manager.language.errands.times import PARTS, TIME_LEAD, Moment, find_times
from dialog_manager.language.errands.words import Words, pattern
from dialog_manager.language.understander import Context
from dialog_manager.moves import asked_slot, by_slot, find, inform, items_of

_LEAVES = r"leav(?:e|es|ing)|depart(?:s|ing|ure)?|go(?:es|ing)?(?! to)|set(?:ting)? off"
_ARRIVES = (
    r"arriv(?:e|es|ing|al)|get(?:s|ting)? (?:me |us )?(?:in|into|to|there)|be (?:in|at|there|back)"
    r"|reach(?:es)?|land(?:s|ing)?"
)
_BEGINS, _FINISHES = r"start(?:s|ing)?|begin(?:s|ning)?", r"end(?:s|ing)?|finish(?:es|ing|ed)?"
_STARTS, _ENDS = f"{_LEAVES}|{_BEGINS}", f"{_ARRIVES}|{_FINISHES}"
_ENGAGEMENT = (
    r"\b(?:meeting|appointment|interview|lecture|class|exam|conference|wedding|funeral|concert|show|match"
    r"|game|dinner|lunch|party|shift|work)\b"
)
_VERBS = (
    rf"\b(?:(?P<leaves>{_LEAVES})|(?P<arrives>{_ARRIVES})|(?P<begins>{_BEGINS})"
    rf"|(?P<finishes>{_FINISHES}|over|done)|(?P<engagement>{_ENGAGEMENT}))\b"
)
_CORRECTS = (
    r"^\W*(?:(?:oh|um|er|sorry)\W+)*(?:no|nope)\b(?! (?:later|earlier|sooner|problem|worries))"
    r"|\bi meant?\b|\binstead\b"
)
_WHEN = r"\b(?:what time|when)(?:'s| is| does| do| will| would| are)?\b"
_NOW = r"(?<!not )(?<!for )\b(?:right now|(?<!right )now(?=\W*$)|as soon as possible|asap|straight away)\b"
_DECLINES = r"(?:n't|\bnot|\bno)\b[^,.?!]*$"
_NAMED_WITHIN = 30  # letters before a date
_LENGTH = r"\b(?:(?:total )?(?:travel(?:l?ing)?|journey|trip) (?:time|length)s?|how long does it take)\b"


class Timetable:
    def __init__(self, domain: Domain, day_first: bool) -> None:
        slots = domain.ontology.slots
        timed = (name for name in domain.ontology.of_kind("time") if name not in (doors(domain) or ()))
        self._times = [name for name in timed if slots[name].is_goal]
        self._dates = [name for name in domain.ontology.of_kind("date") if slots[name].is_goal]
        self._start = next((name for name in self._times if not ends_something(name, slots[name])), None)
        self._end = next((name for name in self._times if ends_something(name, slots[name])), None)
        self._weekday, self._travels = weekday_slot(domain), journey(domain) is not None
        self._domain, self._day_first = domain, day_first
        self.has_slots = bool(self._times or self._dates or self._weekday)
        self._length = next(
            (name for name in slots if re.search("duration|(?:travel|journey)_time", name)), None
        )
        self._thing = (
            rf"(?:one|{re.escape(domain.ontology.entity)}|service|departure|session|showing)(?:e?s)?\b"
        )

    def read(self, words: Words, scene: Scene, context: Context, held: Sequence[Item]) -> Acts:
        """`held` are the wishes so far, unless this turn changes them."""
        if not self.has_slots:
            return ()
        wishes = [*self._days(words, scene, asked_slot(context.prompt))]
        acts: list[Act] = []
        if self._times:
            timed = self._timed(words, scene, context)
            picked = self._picked(words, timed, held) if set(wishes) <= set(held) else ()
            acts += picked
            bounds = self._bounds(words, [] if picked else timed, context)
            wishes += *self._taken_back(words, context, bounds), *bounds
            acts += self._order(words, scene, context, wishes)
            acts += self._questions(words, bool(find(tuple(acts), "prefer")))
        return (*([Act("inform", tuple(wishes))] if wishes else ()), *acts)

    def _date_slot(self, words: Words, start: int, end: int, asked: str | None) -> str | None:
        """Of several columns of dates, the one that is named beside the date, or was asked for."""
        for slot in self._dates[1:]:
            own = "|".join(re.escape(word) for word in slot.split("_") if word not in self._dates[0])
            named = rf"\b(?:{own})(?:ing|s)?\b(?: date\b)?"
            beside = (each for each in words.each(named) if start - _NAMED_WITHIN < each.start() <= end + 1)
            if own and (match := next(beside, None)):
                words.strike(match.start(), match.end())
                return slot
        return asked if asked in self._dates else None

    def _on(self, day: date, op: str = "=", slot: str | None = None) -> Iterator[Item]:
        if self._dates:
            yield Item(slot or self._dates[0], day.isoformat(), op)
        elif self._weekday:
            name = WEEKDAYS[day.weekday()]
            held = (value for value in self._domain.values(self._weekday) if value[:3].title() == name[:3])
            yield Item(self._weekday, next(held, name), op if op == "!=" else "=")

    def _holds(self, day: date) -> bool:
        return any(self._domain.position(item.slot, item.value or "") is not None for item in self._on(day))

    def _days(self, words: Words, scene: Scene, asked: str | None) -> Iterator[Item]:
        if not (self._dates or self._weekday):
            return
        today, before = scene.now.date(), words.text
        days = take_days(words, scene, self._day_first)
        wanted = [found for found, is_wanted in days if is_wanted]
        for found, _ in days:
            if found in wanted[:-1] and not self._dates and not words.after(found.end, r"or|and|\w+day"):
                continue  # the last one corrects it
            if (
                self._weekday
                and not self._travels
                and pattern(WEEKDAY).fullmatch(words.said, found.start, found.end)
                and (days[1:] or self._holds(date.fromisoformat(found.value)))
            ):
                words.text = before  # the table's own values, with "or" and "not", are its understander's
                return
            day = date.fromisoformat(found.value)
            later, earlier = (
                words.before(found.start, "after|from|since"),
                words.before(found.start, "before|by|until"),
            )
            strict = words.before(found.start, "after|before")
            op = (">" if later else "<") + "=" * (not strict) if self._dates and (later or earlier) else "="
            words.take_with(found.start, found.end, "after|from|since|before|by|until")
            yield from self._on(
                day, op if found in wanted else "!=", self._date_slot(words, found.start, found.end, asked)
            )
        for period in take_periods(words, today) if self._dates else ():
            slot = self._date_slot(words, period.start, period.end, asked)
            yield from (replace(item, slot=slot or item.slot) for item in self._during(words, period, today))

    def _during(self, words: Words, period: Period, today: date) -> Iterator[Item]:
        first = max(today, period.first) if period.last >= today else period.first
        if words.before(period.start, "after"):
            yield from self._on(period.last, ">")
        elif words.before(period.start, "before"):
            yield from self._on(period.first, "<")
        else:
            yield from () if words.before(period.start, "by|until|till|to") else self._on(first, ">=")
            yield from () if words.before(period.start, "since|from") else self._on(period.last, "<=")
        words.take_with(period.start, period.end, "in|during|after|before|by|until|till|to|since|from")

    def _timed(self, words: Words, scene: Scene, context: Context) -> list[tuple[Moment, str]]:
        """Takes the times that are meant. Gives those that are wanted, each with its slot."""
        moments = {each.start: each for each in find_times(words, scene.now)}
        ends = ("departure", "arrival") if self._travels else ("first", "last")
        slots = dict(zip((self._start or self._times[0], self._end or self._times[0]), ends))
        purposes = [Purpose(slot, "time", ("time", end)[: len(slots)]) for slot, end in slots.items()]
        asked = asked_slot(context.prompt)
        assigned = assign(
            words, [self._with_verbs(words, each) for each in moments.values()], purposes, scene, asked
        )
        for candidate, _ in assigned:
            words.take_with(candidate.start, candidate.end, TIME_LEAD)
        if assigned and self._travels:  # it is why they travel, and no wish
            words.take(_ENGAGEMENT)
        return [(moments[candidate.start], slot) for candidate, slot in assigned if slot != REFUSED]

    @staticmethod
    def _with_verbs(words: Words, moment: Moment) -> Candidate:
        """With the kinds of the nearest words for starting and ending, which are too many to learn."""
        matches = pattern(_VERBS).finditer(words.said, max(0, moment.start - 100), moment.start)
        kinds = ["none", "none", *(match.lastgroup for match in matches)]
        following = words.after(moment.end, _VERBS)
        traits = (
            f"verb {kinds[-1]}",
            f"verb {kinds[-1]} {moment.op}",
            f"verbs {kinds[-2]} {kinds[-1]}",
            f"then {following and following.lastgroup}",
        )
        candidate = of_time(moment)
        return candidate._replace(traits=(*candidate.traits, *traits))

    def _picked(self, words: Words, timed: Sequence[tuple[Moment, str]], held: Sequence[Item]) -> Acts:
        """ "The 10:34" is one of the rows that suit, and no new bound."""
        slots = self._domain.ontology.slots.items()
        if len(timed) != 1 or not held or any(s.essential and name not in by_slot(held) for name, s in slots):
            return ()
        (moment, likeliest), search = timed[0], Search(Codec(self._domain))
        definite = words.precedes(moment.start, rf"\bthe (?:{self._thing}(?: \w+){{1,4}} )?$")
        if not (definite or (moment.op == "=" and likeliest in by_slot(held))):
            return ()
        times = (
            Item(slot, clock(at)) for slot in (likeliest, *self._times * definite) for at in moment.options
        )
        known = (time for time in times if self._domain.position(time.slot, time.value or "") is not None)
        row = next((int(row) for time in known for row in search.matches([*held, time])), None)
        if row is None:
            return ()
        words.take(rf"\b(?:the {self._thing}(?: that| which)?|(?:{_STARTS}|{_ENDS})\b(?! times?\b))")
        return inform(Item(NAME, search.name_of(row))), *search.pick(row)

    def _taken_back(self, words: Words, context: Context, bounds: list[Item]) -> list[Item]:
        """ "No, arriving by four" puts its bound in the place of the one that the last turn set."""
        if not (bounds and words.mentions(_CORRECTS)) or words.mentions(r"\b(?:also|as well|too\W*$)"):
            return []
        earlier = {item.slot for item in items_of(context.heard, "inform")} - {item.slot for item in bounds}
        return [Item(slot, DONTCARE) for slot in self._times if slot in earlier]

    def _bounds(self, words: Words, timed: Sequence[tuple[Moment, str]], context: Context) -> list[Item]:
        items = []
        for moment, slot in timed:
            held = sorted(self._domain.values(slot)) or ["00:00"]
            first, last = (minutes(held[0]) or 0) - 120, (minutes(held[-1]) or 0) + 120
            time = moment.likeliest(range(first, last).__contains__)
            op = moment.op if moment.op != "=" else "<=" if slot == self._end else ">="
            items.append(Item(slot, clock(time or DAY * (op == "<=")), op))
        part = (
            words.take(
                r"(?<!good )\b(?:in the |at )?(morning|afternoon|evening|night)s?\b(?! [A-Z](?-i:[a-z]))"
            )
            if items
            else None
        )
        part = part or (None if items else self._part_of_day(words))
        if part and not items:
            first, last = PARTS[part[1].lower().replace("tonight", "evening")]
            slot = self._start or self._times[0]
            items += [Item(slot, clock(first), ">=")] * (first > 0) + [Item(slot, clock(last), "<")] * (
                last < DAY
            )
        words.take(r"\b(?:at )?any ?time (?:after|before) (?:that|then)\b")
        if words.take(r"\b(?:at )?any ?time\b(?!\s*\0)") and not items:
            asked = asked_slot(context.prompt)
            items += [
                Item(slot, DONTCARE) for slot in self._times if asked not in self._times or slot == asked
            ]
        if items:
            words.take(
                rf"\b(?:{_STARTS}|{_ENDS}|sometime|any ?time|at the (?:latest"
                r"|earliest)|or (?:later|earlier)|onwards)\b(?! times?\b)"
            )
        return items

    def _part_of_day(self, words: Words) -> re.Match[str] | None:
        """Unless it begins a name, as in "Morning Yoga"."""
        for match in pattern(r"(?<!good )\b(morning|afternoon|evening|tonight)s?\b( \w+)?").finditer(
            words.said
        ):
            greets = (
                match[1].lower() != "tonight"
                and re.match(r"\w+(?:[!.]|,? (?i:i|we|can|could|is|do)\b)", words.said)
                and not match.start()
            )
            if not greets and self._domain.position("name", match[0]) is None:
                words.take_with(match.start(), match.start(2) if match[2] else match.end(), "in the|an?")
                return match
        return None

    def _order(self, words: Words, scene: Scene, context: Context, wishes: list[Item]) -> Acts:
        slot, on_offer = self._start or self._times[0], context.venue is not None
        thing = rf"(?: (?:possible|available))? {self._thing}"
        if not (context.listed or words.mentions(r"\bback to the (?:first|last)\b")):
            for cue, extreme in (("first|earliest", LOWEST), ("last|latest", HIGHEST)):
                if words.take(
                    rf"\b(?:the )?(?:(?:{cue}){thing}"
                    rf"|(?:{cue.partition('|')[2]})\b)(?: of the day| at night)?"
                ):
                    return (Act("prefer", (Item(slot, extreme),)),)
        upcoming, now = words.take(rf"\b(?:the )?next{thing}"), words.take(_NOW)
        if (upcoming and not (on_offer and not words.mentions(r"\b(?:from|to) \w"))) or (
            now and not words.precedes(now.start(), _DECLINES)
        ):
            if not wishes:
                wishes += [*self._on(scene.now.date()), Item(slot, f"{scene.now:%H:%M}", ">=")]
            return (Act("prefer", (Item(slot, LOWEST),)),)
        later = upcoming or words.take(
            r"\b(?:an? |any(?:thing)? |something )?(?:later"
            rf"|(?:the )?one after(?: that)?)\b(?: {self._thing})?"
        )
        earlier = words.take(
            r"\b(?:an? |any(?:thing)? |something )?(?:earlier|sooner"
            rf"|(?:the )?one before(?: that)?)\b(?: {self._thing})?"
        )
        if (later or earlier) and not any(item.slot in self._times for item in wishes):
            wishes.append(Item(slot, HIGHER if later else LOWER))
        return ()

    def _questions(self, words: Words, offers: bool) -> Acts:
        """`offers`: whether a row is to be offered anyway, with its times."""
        asked = []
        when = words.find(_WHEN)
        for slot, verbs, noun in (
            (self._start, _STARTS, "departure|leaving|start"),
            (self._end, _ENDS, "arrival|end|finish"),
        ):
            if words.take(rf"\b(?:{noun})(?: and \w+)? times?\b") or (
                when and words.take(rf"\b(?:{verbs})\b")
            ):
                asked.append(slot or self._times[0])
        if self._length and words.take(_LENGTH):
            asked.append(self._length)
        if words.take(_WHEN) and not (asked or offers):
            days = [
                slot
                for slot in filter(None, [self._weekday])
                if not self._domain.ontology.slots[slot].essential
            ]
            asked = [*self._dates[:1], *days, self._start or self._times[0]]
        return (Act("request", tuple(map(Item, dict.fromkeys(asked)))),) if asked else ()
