"""The product's player, made stricter: every reply is also held against the oracle of `tables.py`."""

import re
from pathlib import Path

from dialog_manager.engine.replay import replay
from dialog_manager.logs.dialogue import Dialogue
from dialog_manager.logs.log_file import logged_turns
from dialog_manager.logs.protocol import Request
from dialog_manager.logs.turn_log import Turn
from dialog_manager.review import player
from dialog_manager.review.scripts import read_scripts

SCRIPTS = {
    f"{path.stem}: {script.table}: {script.title}": script
    for path in sorted((Path(__file__).parent / "scripts").glob("*.txt"))
    for script in read_scripts(path)
}


class Player(player.Player):
    def __init__(self, manager, table):
        super().__init__(manager, table)
        self.manager = manager

    def take(self, request, expected=()):
        super().take(request, expected)
        self._assert_true_and_well_said()

    def logged(self):
        return [Turn.from_json(turn.to_json()) for turn in self.session.turns]

    def assert_follows_from_the_log(self):
        log = self.logged()
        live = self.replies[-len(log) :]
        for done, (turn, reply) in enumerate(zip(log, live)):
            request = Request(turn.session, turn.text, turn.asr, turn.acts, system=turn.system, now=turn.now)
            assert self.manager.session(turn.session, log[:done]).handle(request).to_dict() == reply.to_dict()
        replayed = replay(self.manager.setup, Dialogue("script", tuple(logged_turns(log)), ""))
        turns = [(reply.turn, reply.acts) for reply in live if not reply.passed]  # the rest were no turns
        assert [(turn.logged.number, turn.acts) for turn in replayed] == turns

    def _assert_true_and_well_said(self):
        reply = self.reply
        assert reply.text[-1] in ".?!" and not reply.text[0].islower(), "not a sentence"
        assert not re.search(r"\bNone\b|dontcare|(?<!\w)@\w|  |\.\.|[,:] ?[.,]", reply.text), "a placeholder"
        informs = [act for act in reply.acts if act.type == "inform"]
        for act in informs:
            facts = [item for item in act.items if item.value != "none"]
            if facts and self.row is None:
                assert not self.table.matches(facts), "something does match"
            rows = [self.row] if act is informs[-1] else self.table.matches(facts[:1])
            if facts and self.row is not None:
                assert any(all(self.table.meets(row, [i]) for i in facts) for row in rows), f"{act} is not so"
