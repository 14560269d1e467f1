"""Playing a script: each turn is said, and the reply is held against the turn's checks."""

import inspect
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from dateutil.parser import parse

from dialog_manager.acts import NAME, NULL, Acts, Item, format_acts, parse_acts
from dialog_manager.engine.manager import DialogManager
from dialog_manager.engine.reply import Reply
from dialog_manager.errors import DialogManagerError
from dialog_manager.logs.entry import read_entry
from dialog_manager.logs.protocol import Request
from dialog_manager.moves import items_of
from dialog_manager.review.outcome import MISSES
from dialog_manager.review.rows import Rows
from dialog_manager.review.scripts import NOW, Line, Script, ScriptError

_QUESTIONS = ("request", "confirm", "select")
_GRADES = {"free": 0, "cheap": 1, "budget": 1, "moderate": 2, "expensive": 3}
_MOST_OFFERS = 500


class CheckFailedError(Exception):
    def __init__(self, expected: str, place: str) -> None:
        super().__init__(f"{place}: expected {expected}")
        self.expected, self.place = expected, place


def misses(moves: Acts, said: Acts) -> list[str]:
    """The checks by which a script admits that a reply is one of not understanding."""
    missed = [f"act {act.type}" for act in moves if act.type in MISSES]
    return missed + [f"ignores {act.items[0]}" for act in said if act.type == "inapplicable"]


def _items(text: str) -> tuple[Item, ...]:
    return parse_acts(f"inform({text})")[0].items


def _folded(items: Iterable[Item]) -> set[str]:
    return {str(item).casefold() for item in items}


def _holds(acts: Acts, wanted: str) -> bool:
    """Whether each wanted act is there, with at least its items. A bare type stands for any of that type."""
    return all(
        any(act.type == each.type for act in acts)
        and _folded(each.items) <= _folded(items_of(acts, each.type))
        for each in parse_acts(wanted if "(" in wanted else f"{wanted}()")
    )


def _nth(things: Sequence[Any], place: str) -> Any:
    if not re.fullmatch(r"-?[1-9]\d{0,5}", place):
        raise ScriptError(f"expected a place such as 2, or -1 for the last, and not {place!r}")
    return things[int(place) - (int(place) > 0)] if abs(int(place)) <= len(things) else None


def _without_thousands(text: str) -> str:
    return re.sub(r"(?<=\d),(?=\d{3})", "", text)


def _amount(cell: str) -> float:
    if cell in _GRADES:
        return _GRADES[cell]
    if not (number := re.search(r"-?\d+(\.\d+)?", re.sub(r"[,:]|(?<=\d)-", "", cell))):
        raise ScriptError(f"{cell!r} is no amount, so it is neither lower nor higher")
    return float(number[0])


class Player:
    """One dialogue. Each `check_*` method is a word that a script may use after `=>`."""

    def __init__(self, manager: DialogManager, table: Rows) -> None:
        self.session, self.table = manager.session("script"), table
        self.replies = [self.session.start()]
        self.rows: list[Any] = [None]
        """For each reply, the row that it is about, or None."""
        self.transcript: list[str] = []
        self.first = 0
        """The reply to the script's own turn. A check may take more turns after it."""
        self._line = Line(None, "", (), "", NOW)

    @property
    def reply(self) -> Reply:
        return self.replies[-1]

    @property
    def row(self) -> Any:
        return self.rows[-1]

    def play(self, script: Script) -> None:
        """Raises `CheckFailedError` at the first check that fails, and `ScriptError` at a bad line."""
        for line in script.turns:
            self._line, self.first = line, len(self.replies)
            try:
                checks = [self._check(each) for each in line.checks]
                self.say(line.text, line.system, line.checks)
                for written, holds in zip(line.checks, checks):
                    self._expect(holds(), written)
            except DialogManagerError as error:
                raise ScriptError(f"{line.place}: {error}") from error

    def say(self, text: str, system: str | None = None, expected: Collection[str] | None = ()) -> None:
        request = read_entry(text, self.session.id)
        stated = parse_acts(system) if system else request.system
        self.take(replace(request, system=stated, now=request.now or self._line.now), expected)

    def take(self, request: Request, expected: Collection[str] | None = ()) -> None:
        """With None for `expected`, the reply may be a goodbye or one of not understanding."""
        reply = self.session.handle(request)
        turn = self.session.last_turn
        self.replies.append(reply)
        self.rows.append(turn and self.table.offered(turn))
        acts = request.acts and format_acts(request.acts[0].acts)
        words = request.text or (request.asr and request.asr[0][0]) or acts or request.dtmf or ""
        self.transcript += [f"Caller: {words}", f"System: {reply.text}"]
        if expected is not None:
            self._expect(not reply.ended or "ends" in expected, "the call to go on (or write `ends`)")
            for miss in misses(reply.acts, reply.said):
                admitted = "again" in expected or any(each.partition("(")[0] == miss for each in expected)
                self._expect(admitted or miss in expected, f"to be understood (or write `{miss}`)")

    def _expect(self, holds: bool, expected: str) -> None:
        if not holds:
            raise CheckFailedError(expected, self._line.place)

    def _check(self, written: str) -> Callable[[], bool]:
        word, *rest = written.split(maxsplit=1)
        if (check := getattr(self, f"check_{word.lower()}", None)) is None:
            known = [name.removeprefix("check_") for name in dir(self) if name.startswith("check_")]
            close = get_close_matches(word, known, n=1)
            raise ScriptError(
                f"no check {word!r}; "
                + (f"did you mean {close[0]!r}?" if close else f"use {', '.join(known)}")
            )
        try:
            inspect.signature(check).bind(*rest)
        except TypeError:
            raise ScriptError(f"`{word}` takes {'nothing' if rest else 'something'} after it") from None
        return lambda: check(*rest)

    def _answer_questions(self) -> None:
        """Which questions come before an offer is the policy's business."""
        for _ in range(8):
            question = self.reply.acts[-1].type
            if question not in _QUESTIONS or self.reply.acts[0].type == "options" or self.row is not None:
                return
            self.say({"request": "any", "confirm": "yes", "select": "the first one"}[question])

    def _earlier_rows(self) -> list[Any]:
        return [row for row in self.rows[: self.first] if row is not None]

    def _last_row(self) -> Any:
        return next(reversed(self._earlier_rows()), None)

    def check_offers(self, constraints: str = "") -> bool:
        return self.row is not None and self.table.meets(self.row, _items(constraints))

    def check_finds(self, constraints: str = "") -> bool:
        self._answer_questions()
        return self.check_offers(constraints)

    def check_nothing(self, constraints: str) -> bool:
        self._answer_questions()
        apologises = re.search(r"inform\(([\w-]+\.)?name=none", self.reply.act) is not None
        return apologises and not self.table.matches(_items(constraints))

    def check_exhausts(self, constraints: str) -> bool:
        """Asks for another until there is none: each venue that matches must come exactly once."""
        self._answer_questions()
        seen: list[Any] = []
        while self.row is not None and self.row not in seen[:-1] and len(seen) < _MOST_OFFERS:
            seen.append(self.row)
            self.say("anything else?")
        return sorted(seen) == self.table.matches(_items(constraints)) and "That is all" in self.reply.text

    def check_new(self) -> bool:
        return self.row is not None and self.row not in self._earlier_rows()

    def check_same(self) -> bool:
        return self.row is not None and self.row == self._last_row()

    def check_offer(self, place: str) -> bool:
        return self.row is not None and self.row == _nth(list(dict.fromkeys(self._earlier_rows())), place)

    def check_picks(self, place: str) -> bool:
        lists = (items for reply in reversed(self.replies) if (items := items_of(reply.acts, "options")))
        if (item := _nth(next(lists, ()), place)) is None:
            return False
        is_name = item.slot.rpartition(".")[2] == NAME
        return self.check_offers(str(item)) if is_name else self.check_wants(str(item))

    def _cells(self, slot: str) -> list[list[str]]:
        """Of the venue before and of this one, so far as there are any."""
        return [self.table.cell(row, slot) for row in (self._last_row(), self.row) if row is not None]

    def check_shares(self, slot: str) -> bool:
        return len(cells := self._cells(slot)) == 2 and cells[0] == cells[1]

    def _rise(self, slot: str) -> float:
        amounts = [_amount(cell[0]) for cell in self._cells(slot) if cell]
        return amounts[1] - amounts[0] if len(amounts) == 2 else 0.0

    def check_lower(self, slot: str) -> bool:
        return self.check_finds() and self._rise(slot) < 0

    def check_higher(self, slot: str) -> bool:
        return self.check_finds() and self._rise(slot) > 0

    def check_tells(self, slots: str) -> bool:
        if self.row is None:
            return False
        cells = [self.table.cell(self.row, slot.strip()) for slot in slots.split(",")]
        text = _without_thousands(self.reply.text.lower())
        text += "".join(f" {parse(time):%H:%M}" for time in re.findall(r"[\d:]+ [ap]m", text))
        text = re.sub(r" (?:is free|has no)\b", r"\g<0> 0", text)
        cells = [[_without_thousands(value) for value in cell] for cell in cells]
        cells = [[re.sub(r"(?<=\.\d)0$|\.00$", "", value) for value in cell] for cell in cells]  # 1.50 is 1.5
        return all(all(value in text for value in cell) if cell else "don't have" in text for cell in cells)

    def check_verdict(self, constraint: str) -> bool:
        if self.row is not None and not self.table.cell(self.row, _items(constraint)[0].slot):
            return "don't have" in self.reply.text
        return (
            self.row is not None and ("Yes, " if self.check_offers(constraint) else "No, ") in self.reply.text
        )

    def check_wants(self, constraints: str) -> bool:
        goal = self.reply.belief.goal
        return all(goal.get(item.slot, {}).get(item.value or "", 0) > 0.5 for item in _items(constraints))

    def check_free(self, slot: str) -> bool:
        return (
            sum(p for value, p in self.reply.belief.goal.get(slot, {}).items() if value != "dontcare") < 0.5
        )

    def check_kept(self) -> bool:
        def likely(reply: Reply) -> set[tuple[str, str]]:
            return {
                (slot, v) for slot, values in reply.belief.goal.items() for v, p in values.items() if p > 0.5
            }

        return likely(self.reply) == likely(self.replies[self.first - 1])

    def check_counts(self, constraints: str = "") -> bool:
        total = len(self.table.matches(_items(constraints)))
        return self.check_act("count") and f" {'one' if total == 1 else total} " in self.reply.text

    def check_lists(self, rest: str) -> bool:
        slot, _, constraints = rest.partition(" ")
        held = {
            value for row in self.table.matches(_items(constraints)) for value in self.table.cell(row, slot)
        }
        items = items_of(self.reply.acts, "options")
        true = all(item.slot == slot and (item.value or "").lower() in held for item in items)
        return true and len(items) >= min(len(held), 2) and all(self.check_says(i.value or "") for i in items)

    def check_says(self, texts: str) -> bool:
        return any(text.lower() in self.reply.text.lower() for text in texts.split("|"))

    def check_omits(self, texts: str) -> bool:
        return not self.check_says(texts)

    def check_act(self, acts: str) -> bool:
        return _holds(self.reply.acts, acts)

    def check_hears(self, acts: str) -> bool:
        heard = self.replies[self.first].heard
        return _holds(heard[0].acts if heard else NULL, acts)

    def check_does(self, rest: str) -> bool:
        name, _, values = rest.partition(" ")
        if (effect := self.reply.effect) is None or (effect.name, effect.status) != (name, "done"):
            return False
        return _folded(_items(values)) <= _folded(Item(*pair) for pair in effect.values)

    def check_ignores(self, wish: str) -> bool:
        return wish in self.reply.ignored

    def check_again(self) -> bool:
        return self.reply.text == self.replies[-2].text

    def check_reworded(self) -> bool:
        return not self.check_again()

    def check_ends(self) -> bool:
        return self.reply.ended
