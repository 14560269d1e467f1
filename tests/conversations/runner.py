"""Reads the scripts and plays them. README.md describes their form."""

import re
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from dateutil.parser import parse

from dialog_manager.acts import format_acts, parse_acts
from dialog_manager.engine.replay import replay
from dialog_manager.frontends.chat.entry import read_entry
from dialog_manager.logs.dialogue import Dialogue
from dialog_manager.logs.log_file import logged_turns
from dialog_manager.logs.protocol import Request
from dialog_manager.logs.turn_log import Turn
from tests.conversations.tables import number

_HEADING = re.compile(r"\[(\w+)\] (.+)")
_TURN = re.compile(r"\s+(?:\{(.*?\))\} ?)?(.*?)(?: ?=> (.*))?")
_QUESTIONS = ("request", "confirm", "select")
_MISSES = ("repeat", "unknown", "unsupported")
NOW = datetime.fromisoformat("2027-03-13T13:00:00+00:00")
_GRADES = {"free": 0, "cheap": 1, "budget": 1, "moderate": 2, "expensive": 3}


class Script(NamedTuple):
    table: str
    title: str
    turns: list


def read_scripts(path):
    scripts = []
    for line in Path(path).read_text("utf-8").splitlines():
        if heading := _HEADING.fullmatch(line):
            scripts.append(Script(*heading.groups(), []))
        elif line.strip() and not line.startswith("#"):
            system, text, checks = _TURN.fullmatch(line).groups()
            scripts[-1].turns.append(
                (system, text, [check.strip() for check in (checks or "").split(";") if check])
            )
    return scripts


SCRIPTS = {
    f"{path.stem}: {script.table}: {script.title}": script
    for path in sorted((Path(__file__).parent / "scripts").glob("*.txt"))
    for script in read_scripts(path)
}


def _items(text):
    return parse_acts(f"inform({text})")[0].items


def _without_thousands(text):
    return re.sub(r"(?<=\d),(?=\d{3})", "", text)


class Player:
    """Each `check_*` method is a word that a script may use after `=>`."""

    def __init__(self, manager, table):
        self.manager = manager
        self.session, self.table = manager.session("script"), table
        self.replies, self.transcript = [], []
        self.rows = []
        """For each reply, the row that it is about, or None."""

    def play(self, script):
        for system, text, checks in script.turns:
            self.first = len(self.replies)
            self.say(text, system, expected=checks)
            for check in checks:
                word, _, rest = check.partition(" ")
                assert getattr(self, f"check_{word}")(*([rest] if rest else [])), f"{text!r} => {check}"

    def say(self, text, system=None, expected=()):
        request = read_entry(text, self.session.id)
        self.take(replace(request, system=system and parse_acts(system), now=NOW), expected)

    def take(self, request, expected=()):
        reply = self.session.handle(request)
        key = self.session.last_turn.venue
        self.reply, self.row = reply, None if key is None else self.table.domain.venue(key)
        self.replies.append(reply)
        self.rows.append(self.row)
        heard = "".join(f"{format_acts(each.acts)} {each.score:.2g}" for each in reply.heard[:1])
        self.transcript += [f"> {request.text or request.asr or ''}    [{heard}]", f"  {reply.text}"]
        self._check_always(expected)

    def logged(self):
        return [Turn.from_json(turn.to_json()) for turn in self.session.turns]

    def assert_follows_from_the_log(self):
        log = self.logged()
        live = self.replies[-len(log) :]
        for done, (turn, reply) in enumerate(zip(log, live)):
            request = Request(turn.session, turn.text, turn.asr, turn.acts, system=turn.system, now=turn.now)
            assert self.manager.session(turn.session, log[:done]).handle(request).to_dict() == reply.to_dict()
        replayed = replay(self.manager.setup, Dialogue("script", tuple(logged_turns(log)), ""))
        assert [turn.acts for turn in replayed] == [reply.acts for reply in live]

    def _check_always(self, expected):
        reply = self.reply
        assert reply.text[-1] in ".?!" and not reply.text[0].islower(), "not a sentence"
        assert not re.search(r"\bNone\b|dontcare|(?<!\w)@\w|  |\.\.|[,:] ?[.,]", reply.text), "a placeholder"
        if expected is not None:
            assert reply.ended == ("ends" in expected), "only a goodbye ends a dialogue"
            missed = {f"act {act.type}" for act in reply.acts if act.type in _MISSES}
            missed |= {f"ignores {act.items[0]}" for act in reply.said if act.type == "inapplicable"}
            assert missed <= {*expected} or "again" in expected, "not understood"
        informs = [act for act in reply.acts if act.type == "inform"]
        for act in informs:
            facts = [item for item in act.items if item.value != "none"]
            if facts and self.row is None:
                assert not self.table.matches(facts), "something does match"
            rows = [self.row] if act is informs[-1] else self.table.matches(facts[:1])
            if facts and self.row is not None:
                assert any(all(self.table.meets(row, [i]) for i in facts) for row in rows), f"{act} is not so"

    def _answer_questions(self):
        """Which questions come before an offer is the policy's business."""
        for _ in range(8):
            question = self.reply.acts[-1].type
            if question not in _QUESTIONS or self.reply.acts[0].type == "options" or self.row is not None:
                return
            self.say({"request": "any", "confirm": "yes", "select": "the first one"}[question])

    def _earlier_rows(self):
        return [row for row in self.rows[: self.first] if row is not None]

    def _act(self, act_type):
        return next((act for act in self.reply.acts if act.type == act_type), None)

    def check_offers(self, constraints=""):
        return self.row is not None and self.table.meets(self.row, _items(constraints))

    def check_finds(self, constraints=""):
        self._answer_questions()
        return self.check_offers(constraints)

    def check_nothing(self, constraints):
        self._answer_questions()
        return self.reply.act.startswith("inform(name=none") and not self.table.matches(_items(constraints))

    def check_exhausts(self, constraints):
        """Asks for another until there is none: each venue that matches must come exactly once."""
        self._answer_questions()
        seen = []
        while self.row is not None and len(seen) < 40:
            seen.append(self.row)
            self.say("anything else?")
        return sorted(seen) == self.table.matches(_items(constraints)) and "That is all" in self.reply.text

    def check_new(self):
        return self.row is not None and self.row not in self._earlier_rows()

    def check_same(self):
        return self.row == self._earlier_rows()[-1]

    def check_offer(self, place):
        return self.row == list(dict.fromkeys(self._earlier_rows()))[int(place) - 1]

    def check_picks(self, place):
        acts = (act for reply in reversed(self.replies) for act in reply.acts if act.type == "options")
        item = next(acts).items[int(place) - (int(place) > 0)]
        return self.check_offers(str(item)) if item.slot == "name" else self.check_wants(str(item))

    def check_shares(self, slot):
        return self.table.cell(self.row, slot) == self.table.cell(self._earlier_rows()[-1], slot)

    def _rise(self, slot):
        cells = (self.table.cell(row, slot)[0] for row in (self._earlier_rows()[-1], self.row))
        before, now = (_GRADES[cell] if cell in _GRADES else number(cell) for cell in cells)
        return now - before

    def check_lower(self, slot):
        return self.check_finds() and self._rise(slot) < 0

    def check_higher(self, slot):
        return self.check_finds() and self._rise(slot) > 0

    def check_tells(self, slots):
        if self.row is None:
            return False
        cells = [self.table.cell(self.row, slot.strip()) for slot in slots.split(",")]
        text = _without_thousands(self.reply.text.lower())
        text += "".join(f" {parse(time):%H:%M}" for time in re.findall(r"[\d:]+ [ap]m", text))
        cells = [[_without_thousands(value) for value in cell] for cell in cells]
        cells = [[re.sub(r"(?<=\.\d)0$|\.00$", "", value) for value in cell] for cell in cells]  # 1.50 is 1.5
        return all(all(value in text for value in cell) if cell else "don't have" in text for cell in cells)

    def check_verdict(self, constraint):
        if self.row is not None and not self.table.cell(self.row, _items(constraint)[0].slot):
            return "don't have" in self.reply.text
        return (
            self.row is not None and ("Yes, " if self.check_offers(constraint) else "No, ") in self.reply.text
        )

    def check_wants(self, constraints):
        goal = self.reply.belief.goal
        return all(goal.get(item.slot, {}).get(item.value, 0) > 0.5 for item in _items(constraints))

    def check_free(self, slot):
        return (
            sum(p for value, p in self.reply.belief.goal.get(slot, {}).items() if value != "dontcare") < 0.5
        )

    def check_kept(self):
        def likely(reply):
            return {
                (slot, v) for slot, values in reply.belief.goal.items() for v, p in values.items() if p > 0.5
            }

        return likely(self.reply) == likely(self.replies[self.first - 1])

    def check_counts(self, constraints=""):
        total = len(self.table.matches(_items(constraints)))
        return self._act("count") and f" {'one' if total == 1 else total} " in self.reply.text

    def check_lists(self, rest):
        slot, _, constraints = rest.partition(" ")
        held = {
            value for row in self.table.matches(_items(constraints)) for value in self.table.cell(row, slot)
        }
        items = self._act("options").items if self._act("options") else ()
        true = all(item.slot == slot and item.value.lower() in held for item in items)
        return true and len(items) >= min(len(held), 2) and all(self.check_says(i.value) for i in items)

    def check_says(self, texts):
        return any(text.lower() in self.reply.text.lower() for text in texts.split("|"))

    def check_omits(self, texts):
        return not self.check_says(texts)

    def check_act(self, act_type):
        return self._act(act_type) is not None

    def check_ignores(self, wish):
        return wish in self.reply.ignored

    def check_again(self):
        return self.reply.text == self.replies[-2].text

    def check_reworded(self):
        return not self.check_again()

    def check_ends(self):
        return self.reply.ended
