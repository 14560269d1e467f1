from functools import cache, partial

import pytest

from dialog_manager import DialogManager
from dialog_manager.language.understanding import Understanding
from tests.conversations.runner import SCRIPTS, Player
from tests.conversations.tables import OWN, PUBLISHED, Table


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    table = cache(lambda name, path: Table(name, path, tmp_path_factory.mktemp(name)))

    @cache
    def loaded(name, path, policy, encoder):
        understander = partial(Understanding, encoder=lambda: encoder)
        return DialogManager(table(name, path).domain, policy, understander=understander), table(name, path)

    return loaded


@pytest.mark.parametrize("script", SCRIPTS.values(), ids=SCRIPTS)
@pytest.mark.parametrize(
    ("policy", "encoded"),
    [(None, False), ("handcrafted", False), (None, True)],
    ids=["default", "handcrafted", "encoder"],
)
def test_the_conversation_holds_and_follows_from_its_log(load, script, policy, encoded, request):
    path = OWN.get(script.table) or request.getfixturevalue("corpora") / PUBLISHED[script.table]
    player = Player(
        *load(script.table, path, policy, request.getfixturevalue("encoder") if encoded else None)
    )
    try:
        player.play(script)
    finally:
        print("\n".join(player.transcript))
    if policy is None and not encoded:
        player.assert_follows_from_the_log()
