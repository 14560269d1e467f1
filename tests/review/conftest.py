import orjson
import pytest
from typer.testing import CliRunner

from dialog_manager import compiled
from dialog_manager.cli.main import app


@pytest.fixture
def run(tmp_path, monkeypatch):
    """The command, in a folder of its own. A user's mistake is raised."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DIALOG_MANAGER_STORE", str(tmp_path / "store.db"))
    monkeypatch.setattr(compiled, "enable_when_ready", lambda: None)
    return lambda *words, typed=None: CliRunner().invoke(app, words, typed, catch_exceptions=False)


@pytest.fixture
def hold(run):
    """Holds calls, given by session, into calls.jsonl. A turn is a text or the keys of a request."""

    def held(calls, *options):
        requests = (
            {"session": session, "now": "2027-03-10T10:00:00+00:00"}
            | (turn if isinstance(turn, dict) else {"text": turn})
            for session, turns in calls.items()
            for turn in turns
        )
        done = run("pipe", "--log", "calls.jsonl", *options, typed=b"\n".join(map(orjson.dumps, requests)))
        return [orjson.loads(line) for line in done.stdout.splitlines()]

    return held
