import io
import json
import signal
import subprocess
import sys

import pytest

from dialog_manager import DialogManager
from dialog_manager.errors import LogError
from dialog_manager.frontends.pipe import run_pipe
from dialog_manager.logs.corpus import read_logs
from dialog_manager.logs.log_writer import LogWriter

COMMAND = [sys.executable, "-m", "dialog_manager", "pipe"]


@pytest.fixture(scope="module")
def manager(town):
    return DialogManager(town)


def line(session, **fields):
    return json.dumps({"session": session, **fields}).encode()


def piped(manager, lines, **options):
    replies = io.BytesIO()
    refused = run_pipe(manager, io.BytesIO(b"\n".join(lines)), replies, **options)
    return [json.loads(reply) for reply in replies.getvalue().splitlines()], refused


def logged(manager, path, lines):
    with LogWriter(path) as log:
        piped(manager, lines, log=log)
    return [[turn.text for turn in dialogue.turns] for dialogue in read_logs(path)]


def test_each_bad_line_gets_one_error_and_the_dialogue_goes_on(manager):
    good = [line("a", text="a hotel"), line("a", text="in the north")]
    bad = [
        b"{oops",
        b'{"session": "a", "text": "caf\xe9"}',
        b"x" * 2_500_000,
        b"[]",
        line("a", acts="inform("),
    ]
    replies, refused = piped(manager, [b"\xef\xbb\xbf" + good[0] + b"\r", *bad, b"", good[1]])
    assert refused == len(bad)
    assert [reply["session"] for reply in replies[1:-1]] == [None, None, None, None, "a"]
    assert [reply["error"]["code"] for reply in replies[3:-1]] == ["too_large", "bad_request", "bad_act"]
    assert [replies[0], replies[-1]] == piped(manager, good)[0]


def test_a_dialogue_that_was_put_away_comes_back_whole(manager):
    script = [{"text": "cheap indian food"}, {"text": "anything else"}, {"text": "anything else", "turn": 2}]
    script += [
        {"text": "the address"},
        {"start": True},
        {"text": "a bar"},
        {"text": "bye"},
        {"text": "hotel"},
    ]
    lines = [line(session, **fields) for fields in script for session in ("a", "b\0", "c")]
    assert piped(manager, lines, live_sessions=1) == piped(manager, lines)


def test_a_fault_in_a_plug_in_costs_one_turn_only(town):
    class Brittle:
        def __init__(self, domain):
            pass

        def weigh(self, index, situation, weights):
            weights[0] = 1 / int(situation.facts[0].accepted - 1)

    lines = [line("a", acts="inform(area=north)"), line("a", acts="inform(area=north,type=bar)")]
    replies, refused = piped(DialogManager(town, policy=Brittle), lines)
    assert (refused, replies[0]["error"]["code"], replies[1]["turn"]) == (1, "internal", 1)


def test_a_log_is_added_to_and_holds_a_retry_once(manager, tmp_path):
    path = tmp_path / "log.jsonl"
    path.write_bytes(line("a", text="a bar"))  # with no line break at its end
    lines = [line("a", text="a bar"), line("a", text="a bar", turn=1), b"{oops", line("a", text="cheap")]
    assert logged(manager, path, lines) == [["a bar"], ["a bar", "cheap"]]
    assert path.read_text().count('"a bar"') == 2


def test_a_file_that_is_no_log_is_left_alone(tmp_path):
    (path := tmp_path / "venues.csv").write_text("name,area\n")
    with pytest.raises(LogError, match="not a turn log"):
        LogWriter(path)
    assert path.read_text() == "name,area\n"


def test_the_input_is_refused_as_the_log(tmp_path):
    (path := tmp_path / "requests.jsonl").write_bytes(line("a", text="a bar"))
    with path.open() as requests:
        result = subprocess.run([*COMMAND, "--log", path], stdin=requests, capture_output=True, text=True)
    assert (result.returncode, path.read_bytes()) == (2, line("a", text="a bar"))


@pytest.mark.parametrize(("interrupted", "status"), [(False, 2), (True, 130)])
def test_the_command_replies_before_its_input_ends(tmp_path, interrupted, status):
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [*COMMAND, "--seed", "1", "--log", tmp_path / "log.jsonl"],
        bufsize=0,
        **streams,
    ) as pipe:
        for request, key in ((b"{oops", "error"), (line("a", text="a bar"), "belief")):
            pipe.stdin.write(request + b"\n")
            assert key in json.loads(pipe.stdout.readline())
        assert "a bar" in (tmp_path / "log.jsonl").read_text()
        if interrupted:
            pipe.send_signal(signal.SIGINT)
            pipe.wait()
        complaints = pipe.communicate()[1].decode()
    assert pipe.returncode == status
    assert complaints.startswith("dialog-manager: line 1: not JSON") and "Traceback" not in complaints
