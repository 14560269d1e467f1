from functools import cache

import pytest

from dialog_manager import DialogManager
from tests.conversations.runner import SCRIPTS, Player
from tests.conversations.tables import OWN, PUBLISHED, Table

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
        return player

    return play


@each_script
@pytest.mark.parametrize("policy", [None, "handcrafted"], ids=["default", "handcrafted"])
def test_the_conversation_holds(played, policy):
    played(policy)


@each_script
def test_resuming_and_replaying_the_log_equal_the_live_dialogue(played):
    played(None).assert_follows_from_the_log()
