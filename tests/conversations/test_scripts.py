from functools import cache
from pathlib import Path

import pytest

from dialog_manager import DialogManager
from dialog_manager.engine.replay import replay
from dialog_manager.logs.dialogue import Dialogue
from dialog_manager.logs.log_file import logged_turns
from dialog_manager.logs.protocol import Request
from dialog_manager.logs.turn_log import Turn
from tests.conversations.runner import Player, read_scripts
from tests.conversations.tables import OWN, PUBLISHED, Table

each_script = pytest.mark.parametrize(
    "script",
    [
        pytest.param(script, id=f"{path.stem}: {script.title}")
        for path in sorted((Path(__file__).parent / "scripts").glob("*.txt"))
        for script in read_scripts(path)
    ],
)


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    table = cache(lambda name, path: Table(name, path, tmp_path_factory.mktemp(name)))
    return cache(
        lambda name, path, policy: (DialogManager(table(name, path).domain, policy), table(name, path))
    )


@pytest.fixture
def played(load, script, request):
    def play(policy):
        path = OWN.get(script.table) or request.getfixturevalue("corpora") / PUBLISHED[script.table]
        manager, table = load(script.table, path, policy)
        player = Player(manager, table)
        try:
            player.play(script)
        finally:
            print("\n".join(player.transcript))
        return manager, player

    return play


@each_script
@pytest.mark.parametrize("policy", [None, "handcrafted"], ids=["default", "handcrafted"])
def test_the_conversation_holds(played, policy):
    played(policy)


@each_script
def test_resuming_and_replaying_the_log_equal_the_live_dialogue(played):
    manager, player = played(None)
    log = [Turn.from_json(turn.to_json()) for turn in player.session.turns]
    live = player.replies[-len(log) :]
    for done, (turn, reply) in enumerate(zip(log, live)):
        request = Request(turn.session, turn.text, turn.asr, turn.acts, system=turn.system)
        assert manager.session(turn.session, log[:done]).handle(request).to_dict() == reply.to_dict()
    replayed = replay(manager.setup, Dialogue("script", tuple(logged_turns(log)), ""))
    assert [turn.acts for turn in replayed] == [reply.acts for reply in live]
