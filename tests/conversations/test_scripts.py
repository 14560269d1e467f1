import random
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

SCRIPTS = {
    f"{path.stem}: {script.table}: {script.title}": script
    for path in sorted((Path(__file__).parent / "scripts").glob("*.txt"))
    for script in read_scripts(path)
}
each_script = pytest.mark.parametrize("script", SCRIPTS.values(), ids=SCRIPTS)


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
    assert_follows_from_the_log(*played(None))


def assert_follows_from_the_log(manager, player):
    log = [Turn.from_json(turn.to_json()) for turn in player.session.turns]
    live = player.replies[-len(log) :]
    for done, (turn, reply) in enumerate(zip(log, live)):
        request = Request(turn.session, turn.text, turn.asr, turn.acts, system=turn.system)
        assert manager.session(turn.session, log[:done]).handle(request).to_dict() == reply.to_dict()
    replayed = replay(manager.setup, Dialogue("script", tuple(logged_turns(log)), ""))
    assert [turn.acts for turn in replayed] == [reply.acts for reply in live]


@pytest.mark.parametrize("name", sorted(OWN))
def test_the_scripts_turns_in_any_order_get_true_sentences_and_can_be_resumed(load, name):
    manager, table = load(name, OWN[name], None)
    rng, texts = random.Random(0), [text for script in SCRIPTS.values() for _, text, _ in script.turns]
    own = [text for script in SCRIPTS.values() if script.table == name for _, text, _ in script.turns]
    for _ in range(20):
        player = Player(manager, table)
        for _ in range(12):
            player.say(rng.choice(rng.choice([texts, own])), expected=None)
        assert_follows_from_the_log(manager, player)
