"""Mistakes in starting a server, and the commands on its store."""

import json
import socket
import sys
from contextlib import closing

import pytest

from dialog_manager.cli.main import app
from dialog_manager.engine.manager import DialogManager
from dialog_manager.errors import DialogManagerError
from dialog_manager.files import DATA
from dialog_manager.frontends.service import domain_name
from dialog_manager.store.dialogues import Scope, Store


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("DIALOG_MANAGER_STORE", str(tmp_path / "store.db"))
    monkeypatch.delenv("DIALOG_MANAGER_TOKEN", raising=False)

    def command(*arguments):
        app(list(map(str, arguments)), standalone_mode=False)
        return capfd.readouterr().out

    return command


@pytest.fixture
def filled(tmp_path, town):
    with closing(Store(tmp_path / "store.db")) as store:
        for domain, owner, name in [
            ("town-info", "me", "a"),
            ("town-info", "you", "a"),
            ("shop", "me", "\x1b[2J"),
        ]:
            (session := DialogManager(town).session(name)).say("a cheap bar")
            store.begin(Scope(domain, "local", owner), name, None, session.last_turn, 3600)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["serve", "--host", "0.0.0.0"], "needs a token"),
        (["wyoming", "--host", "0.0.0.0"], "--allow"),
        (["serve", "--expire", "nan"], "positive number"),
        (["serve", "--token", ""], "one word"),
        (["serve", "--origin", "*"], "not an origin"),
        (["dialogues", "list"], "there is no store"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_opened(run, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it went on to listen"))
    with pytest.raises(DialogManagerError, match=cause):
        run(*arguments)
    assert list(tmp_path.iterdir()) == []


def test_a_port_in_use_and_a_bad_certificate_are_named(run):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(DialogManagerError, match="in use"):
        run("serve", "--port", taken.getsockname()[1])
    with pytest.raises(DialogManagerError, match="PEM"):
        run("serve", "--port", 0, "--certificate", __file__)


def test_a_missing_extra_gives_the_command_that_installs_it(run, monkeypatch):
    monkeypatch.delitem(sys.modules, "dialog_manager.frontends.server.run", raising=False)
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    with pytest.raises(DialogManagerError, match=r"uvicorn is not installed.*\[server\]"):
        run("serve")


def test_a_domain_is_named_by_its_ontology_and_table(tmp_path, monkeypatch):
    (tmp_path / "shop").mkdir()
    monkeypatch.chdir(tmp_path)
    assert domain_name("shop") == domain_name(tmp_path / "shop") != domain_name(tmp_path)
    assert domain_name("town-info") == domain_name(DATA / "ontology/town_info.toml") == "town-info"
    assert domain_name("town-info", DATA / "database/town_info.csv") != "town-info"


def test_stored_dialogues_are_listed_with_control_characters_spelt_out(run, filled):
    assert [line.split()[0] for line in run("dialogues", "list").splitlines()] == [
        "Session",
        "a",
        "a",
        "\\x1b[2J",
    ]
    listed = json.loads(run("dialogues", "list", "--domain", "town-info", "--json"))["dialogues"]
    assert [each["owner"] for each in listed] == ["me", "you"]


def test_an_export_is_of_one_domain_and_replays(run, filled, tmp_path):
    with pytest.raises(DialogManagerError, match="shop, town-info"):
        run("dialogues", "export")
    with pytest.raises(DialogManagerError, match="is not a turn log"):
        run("dialogues", "export", "a", "--out", tmp_path / "store.db")
    run("dialogues", "export", "--domain", "town-info", "--out", log := tmp_path / "log.jsonl")
    assert run("dialogues", "export", "a") == log.read_text()
    run("replay", log, "--out", track := tmp_path / "track.json")
    assert len(json.loads(track.read_text())["sessions"]) == 2


def test_deleting_takes_no_more_than_was_clearly_meant(run, filled):
    for arguments, cause in [([], "or --all"), (["a"], "2 callers"), (["b"], "no dialogue 'b'")]:
        with pytest.raises(DialogManagerError, match=cause):
            run("dialogues", "delete", *arguments)
    assert run("dialogues", "delete", "a", "--owner", "you") == "Deleted 1 dialogue.\n"
    assert run("dialogues", "delete", "--all") == "Deleted 2 dialogues.\n"
