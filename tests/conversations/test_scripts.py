from functools import cache

import pytest

from dialog_manager import DialogManager
from tests.conversations.runner import SCRIPTS, Player
from tests.conversations.tables import OWN, PUBLISHED, Table


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    table = cache(lambda name, path: Table(name, path, tmp_path_factory.mktemp(name)))
    return cache(
        lambda name, path, policy: (DialogManager(table(name, path).domain, policy), table(name, path))
    )


@pytest.mark.parametrize("script", SCRIPTS.values(), ids=SCRIPTS)
@pytest.mark.parametrize("policy", [None, "handcrafted"], ids=["default", "handcrafted"])
def test_the_conversation_holds_and_follows_from_its_log(load, script, policy, request):
    path = OWN.get(script.table) or request.getfixturevalue("corpora") / PUBLISHED[script.table]
    player = Player(*load(script.table, path, policy))
    try:
        player.play(script)
    finally:
        print("\n".join(player.transcript))
    if policy is None:
        player.assert_follows_from_the_log()
