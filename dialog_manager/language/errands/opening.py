"""Wishes and questions about opening hours: "open now", "when does it close on Saturday"."""

import re
from dataclasses import replace
from datetime import date
from functools import cached_property

from dialog_manager.acts import Act, Acts, Item
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.kinds import hours
from dialog_manager.domain.kinds.time import DAY, clock
from dialog_manager.language.errands.roles import take_days, take_times
from dialog_manager.language.errands.scene import Scene
from dialog_manager.language.errands.senses import doors, weekday_slot
from dialog_manager.language.errands.words import Words
from dialog_manager.language.understander import Context
from dialog_manager.moves import items_of

_VERB = (
    r"\b(?:(?:stays?|still|be|is|are|that's|that is) )*(?:open(?:s|ing)?"
    r"|clos(?:es?|ing|ed)|shuts?)\b(?! (?:to|by|air|plan|fire|mic)\b(?! \d))"
)
_HOURS = r"\b(?:(?:opening|closing|business) (?:hours|times?)|hours(?: of operation)?(?<!\d hours))\b"
_WHEN = (
    r"\b(?:(?:until |till )?what (?:time|days?)|which days|when"
    r"(?! (?:i|we)\b)|how (?:late|early|long))(?:'s| is| does| do| are| will)?\b"
)
_CHECK = (
    r"(?:^|[,.?] ?|\b(?:and|but|so) )\W*(?:is|are|will|does|do)\b(?! (?:there"
    r"|any|you (?:have|know)))|\b(?:if|whether) (?:it|they)\b"
)
_VISIT = r"\b(?:can|could|may) (?:i|we) (?:go|come|visit|get in|(?:drop|pop|stop) (?:in|by))\b(?: to\b)?"
_THAT_DAY = r"\b(?:on )?(?:that|the same|that same) day\b|(?<=open )then\b"
_MOST_WEEKS = 500
_AT = {
    "morning": 10 * 60,
    "afternoon": 15 * 60,
    "evening": 19 * 60,
    "tonight": 19 * 60,
    "night": 21 * 60,
    "lunch": 13 * 60,
}


class Opening:
    def __init__(self, domain: Domain, day_first: bool) -> None:
        self._slot = next(iter(domain.ontology.of_kind("hours")), None)
        self._domain, self._day_first, self._doors = domain, day_first, doors(domain)

    def read(self, words: Words, scene: Scene, context: Context, only_times: bool) -> Acts:
        """`only_times`: whether the domain has no other use for a day or a time."""
        if (slot := self._slot) is None:
            return self._by_doors(words, scene, *self._doors) if self._doors else ()
        verb, noun = words.find(_VERB), words.find(_HOURS)
        if (
            verb
            and not noun
            and re.search("closed|shut", verb[0])
            and not (words.find(_WHEN) or words.find(_CHECK))
        ):
            return ()  # "it was closed" is no wish
        if not (verb or noun):
            acts = self._visit(words, scene, slot) or self._follow_up(words, scene, context, slot)
            return acts or (self._implied(words, scene, slot) if only_times else ())
        when, check = words.take(_WHEN), words.find(_CHECK)
        test = self._test(words, scene, slot, (verb or noun).start())  # type: ignore[union-attr]
        words.take(_HOURS)
        words.take(_VERB)
        day, time = hours.read_wish(test.value or "") or (None, None)
        if (when or noun) and time is None:
            today = when and verb and "day" not in when[0].lower() and (not noun or "time" in noun[0].lower())
            meant = scene.now.weekday() if scene.day is None else scene.day
            day = None if words.mentions("weekend") else meant if day is None and today else day
            return Act("request", (Item(slot),)), *(
                [Act("about", (Item(slot, hours.wish(day, None)),))] * (day is not None)
            )
        if not test.value:
            test = Item(slot, hours.wish(scene.now.weekday(), scene.now.hour * 60 + scene.now.minute))
        if check or when:
            words.take(r"\b(?:is|are|will|does|do)(?: (?:it|they|you|that))?\b")
            return (Act("confirm", (test,)),)
        return (self._wish(test),)

    def _visit(self, words: Words, scene: Scene, slot: str) -> Acts:
        """ "Can I go on Saturday?" asks whether it is open, unless it is part of a booking or a search."""
        other = r"\b(?:book|table|reserv|some|any|an? |people|of us|for )"
        if scene.action or not words.find(_VISIT) or words.mentions(other):
            return ()
        if not (test := self._test(words, scene, slot, 0)).value:
            return ()
        words.take(_VISIT)
        return (Act("confirm", (test,)),)

    def _implied(self, words: Words, scene: Scene, slot: str) -> Acts:
        """ "A library for Sunday" is one that is open then, and so is one "after I finish work at six"."""
        trial = words.copy()
        timed = self._domain.ontology.of_kind("date", "time") or weekday_slot(self._domain)
        if timed or not (take_days(trial, scene, self._day_first) or take_times(trial, scene)):
            return ()
        test = self._test(words, scene, slot, 0)
        busy = words.take(
            r"\b(?:finish|leave|get (?:off|out of)) (?:work|school)\b|\bafter (?:that|then|work)\b"
        )
        words.take(r"\b(?:that )?(?:i|we) (?:can|could) (?:get to|go to|visit|use)\b")
        timed_too = (hours.read_wish(test.value or "") or (None, None))[1] is not None
        return (self._wish(replace(test, op=">") if busy and timed_too else test),)

    def _by_doors(self, words: Words, scene: Scene, opens: str, closes: str) -> Acts:
        """The same, of a table with a column for when each row opens and one for when it closes."""
        if not (verb := words.find(_VERB) or words.find(_HOURS)):
            return ()
        asks, test = words.take(_WHEN) or words.find(_CHECK), self._test(words, scene, "", verb.start())
        words.take(f"{_HOURS}|{_VERB}")
        time = (hours.read_wish(test.value or "") or (None, None))[1]
        if asks or time is None:
            both = time is not None or "hours" in verb[0].lower()
            slots = (
                (opens, closes)
                if both
                else (opens,)
                if "open" in verb[0].lower() and not words.mentions("until|till|late")
                else (closes,)
            )
            return (Act("request", tuple(map(Item, slots))),)
        at = clock(time)
        bounds = (
            (Item(opens, at, "<="), Item(closes, at, ">"))
            if test.op == "="
            else (Item(closes if test.op[0] == ">" else opens, at, test.op),)
        )
        return (Act("inform", bounds),)

    def _wish(self, test: Item) -> Act:
        return Act("inform" if test.slot in self._domain.ontology.slots else "prefer", (test,))

    def _test(self, words: Words, scene: Scene, slot: str, at: int) -> Item:
        """Its value is empty if no day or time is said. Of several times, that after the verb counts."""
        days = [day for day, wanted in take_days(words, scene, self._day_first) if wanted]
        day = date.fromisoformat(days[-1].value).weekday() if days else None
        if day is None and (same := words.find(_THAT_DAY)) and (scene.day is not None or "day" in same[0]):
            words.strike(*same.span())
            day = scene.now.weekday() if scene.day is None else scene.day
        if words.take(r"\b(?:(?:at|on|over) )?(?:the |this )?weekends?\b") and day is None:
            day = 5
        moments = take_times(words, scene)
        part = words.take(rf"\b(?:in the |at |for )?({'|'.join(_AT)})(?:s|time)?\b")
        late, early = words.take(r"\blate\b"), words.take(r"\bearly\b")
        if words.take(r"\b(?:right now|now|at the moment|currently|at this hour)\b") and not (
            days or moments
        ):
            return Item(slot, hours.wish(scene.now.weekday(), scene.now.hour * 60 + scene.now.minute))
        if moment := next((each for each in moments if each.start > at), moments[-1] if moments else None):
            until = words.before(moment.start, "until|till?|to")
            op = (
                ">="
                if until
                else ">"
                if words.before(moment.start, "after|past|later than")
                else "<"
                if words.before(moment.start, "before")
                else "<="
                if moment.op != "="
                else "="
            )
            time = moment.likeliest(evening=op in (">=", ">"))
            return Item(slot, hours.wish(day, time), op)
        if extreme := words.take(r"\b(?:the )?(earliest|latest)\b"):
            late_one = extreme[1].lower() == "latest"
            times = [spell[late_one] for spell in self._spells(day)] or [0]
            return Item(
                slot,
                hours.wish(day, min(max(times), DAY - 1) if late_one else min(times)),
                ">=" if late_one else "<=",
            )
        if late or early:
            return Item(slot, hours.wish(day, self._late() if late else 9 * 60), ">=" if late else "<=")
        said = part[1].lower() if part else "evening" if words.mentions("tonight|this evening") else None
        return Item(slot, hours.wish(day, _AT.get(said or "")))

    @cached_property
    def _weeks(self) -> list[hours.Week]:
        return list(filter(None, map(hours.read_week, self._domain.values(self._slot or "")[:_MOST_WEEKS])))

    def _spells(self, day: int | None) -> list[hours.Spell]:
        return [
            spell
            for week in self._weeks
            for spells in (week if day is None else [week[day]])
            for spell in spells
        ]

    def _late(self) -> int:
        """When the later half of the table's days close."""
        closing = sorted(closes for week in self._weeks for spells in week for _, closes in spells[-1:]) or [
            0
        ]
        return min(23 * 60, max(19 * 60, closing[len(closing) // 2]))

    def _follow_up(self, words: Words, scene: Scene, context: Context, slot: str) -> Acts:
        """ "And on Sunday?" asks the last question again, or changes the last wish."""
        before = next((act for act in context.heard if any(item.slot == slot for item in act.items)), None)
        if before is None or scene.question or words.mentions(r"\b(?:book|table|reserv)"):
            return ()
        test = self._test(words, scene, slot, 0)
        if not (wish := hours.read_wish(test.value or "")):
            return ()
        earlier = next(iter(items_of(context.heard, "about")), before.items[0])
        old = hours.read_wish(earlier.value or "") or (None, None)
        day, time = (new if new is not None else kept for new, kept in zip(wish, old))
        test = Item(
            slot,
            hours.wish(day, time),
            test.op if wish[1] is not None or earlier.value is None else earlier.op,
        )
        if before.type == "request" and time is None:
            return Act("request", (Item(slot),)), Act("about", (test,))
        return (self._wish(test) if before.type in ("inform", "prefer") else Act("confirm", (test,)),)
