import io
import json
import os
import subprocess
import sys

import pexpect
import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document
from rich.cells import cell_len

from dialog_manager import DialogManager
from dialog_manager.belief.report import BeliefReport
from dialog_manager.frontends.chat.belief_view import belief_rows, drawn
from dialog_manager.frontends.chat.chat import Chat
from dialog_manager.frontends.chat.commands import obey
from dialog_manager.frontends.chat.completion import ChatCompleter
from dialog_manager.frontends.chat.plain import run_plain
from dialog_manager.logs.corpus import read_logs
from dialog_manager.logs.entry import read_entry
from dialog_manager.logs.log_writer import LogWriter
from dialog_manager.logs.protocol import parse_request

COMMAND = [sys.executable, "-m", "dialog_manager", "chat"]
FOODS = [{"act": "inform(food=thai)", "score": 0.6}, {"act": "inform(food=indian)", "score": 0.3}]
AREAS = [{"text": "in the north", "score": 0.7}, {"text": "south", "score": 0.2}]


@pytest.fixture(scope="module")
def manager(town):
    return DialogManager(town, policy="handcrafted")


@pytest.fixture
def chat(manager):
    return Chat(manager)


def type_in(chat, *lines):
    """What the last line shows."""
    return ["\n".join(map(str, obey(chat, line))) for line in lines][-1]


def texts(path):
    return [[turn.text for turn in dialogue.turns] for dialogue in read_logs(path)]


@pytest.mark.parametrize(
    ("typed", "fields"),
    [
        ("inform(food=thai) 0.6; inform(food=indian) .3", {"acts": FOODS}),
        ("0.6 inform(food=thai); 0.3 inform(food=indian);", {"acts": FOODS}),
        (json.dumps(FOODS), {"acts": FOODS}),
        ("affirm(); negate()", {"acts": ["affirm()", "negate()"]}),
        ('inform(name="a; b") | request(phone)', {"acts": 'inform(name="a; b")|request(phone)'}),
        ("in the north 0.7; south 0.2", {"asr": AREAS}),
        (json.dumps(AREAS), {"asr": AREAS}),
        (json.dumps({"text": "any", "system": "request(food)"}), {"text": "any", "system": "request(food)"}),
        *(
            (text, {"text": text})
            for text in ("hotel(s)", "hello (again)", "stars: 4; under 0.5", "[cough] a bar")
        ),
    ],
)
def test_a_line_is_read_as_text_an_act_or_a_list(typed, fields):
    assert read_entry(typed, "a") == parse_request({"session": "a", **fields})


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("inform(food=thai", "column 17"),
        ("infrom(food=thai)", "unknown act type 'infrom'"),
        ("affirm() 7", "a score is a probability"),
        ('[{"act": 3}]', "acts.0.act"),
        ("/undoo", "did you mean /undo?"),
        ("/undo 2", "takes nothing"),
        ("/tracker nope", "no tracker 'nope'"),
        ("/save .", "cannot write"),
        ("/save a\0b", "cannot write"),
    ],
)
def test_a_mistake_is_shown_and_changes_nothing(chat, typed, cause):
    type_in(chat, "a hotel")
    before = chat.session.turns, chat.session.belief
    (line,) = obey(chat, typed)
    assert line.style == "mistake" and cause in line.text
    assert (chat.session.turns, chat.session.belief) == before


def test_why_explains_the_turn_that_stands_after_an_undo(chat):
    why = type_in(chat, "inform(food=thai) 0.5; inform(food=indian) 0.4", "/why")
    decision = chat.replies[-1].decision
    assert f"Action  {decision.action}" in why and "40% inform(food=indian)" in why
    assert all(action in why for action in decision.options)
    assert "not asked" in type_in(chat, "null()", "/why")
    assert type_in(chat, "/undo", "/why") == why
    assert "greeting" in type_in(chat, "/restart", "/why")


def test_a_switch_of_tracker_shows_in_the_belief(chat):
    assert "Tracker: focus" in type_in(chat, "inform(food=thai) 0.6", "/tracker focus")
    assert "60%" in type_in(chat, "/belief")


def test_save_adds_each_turn_of_the_chat_once(chat, tmp_path):
    save = f"/save {tmp_path / 'my log.jsonl'}"
    assert "Saved 2 turns" in type_in(chat, "a bar", "cheap", "/undo", "north", save)
    assert "up to date" in type_in(chat, save)
    type_in(chat, "bye", "a hotel", "/restart", "thai food", save)
    expected = [["a bar", "north", "bye"], ["a hotel"], ["thai food"]]
    assert texts(tmp_path / "my log.jsonl") == expected
    (tmp_path / "my log.jsonl").unlink()
    type_in(chat, save)
    assert texts(tmp_path / "my log.jsonl") == expected


def test_a_running_log_keeps_both_courses_of_an_undone_dialogue(manager, tmp_path):
    with LogWriter(path := tmp_path / "log.jsonl") as log:
        type_in(Chat(manager, log), "a bar", "cheap", "/undo", "north", f"/save {path}")
    assert texts(path) == [["a bar", "cheap"], ["a bar", "north"]]


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("/tr", "/tracker"),
        ("/tracker fo", "/tracker focus"),
        ("near the main sq", "near the main square"),
        ("near the m", "near the museum"),
        ("inf", "inform("),
        ("inform(pri", "inform(pricerange="),
        ("inform(area=north,food=fast", "inform(area=north,food=fast food"),
        ("inform(name=little d", 'inform(name="Little Delhi"'),
        ("affirm()|request(ph", "affirm()|request(phone"),
    ],
)
def test_tab_completes(chat, typed, completed):
    offered = ChatCompleter(chat).get_completions(Document(typed), CompleteEvent())
    assert completed in [typed[: len(typed) + each.start_position] + each.text for each in offered]


@pytest.mark.parametrize("width", [20, 40, 80])
def test_bars_fit_the_width_and_cannot_drive_the_terminal(width):
    belief = BeliefReport(
        {"name": {"東京" * 40: 0.7, "\x1b[2J\n": 0.3}, "pricerange": {"cheap": 0.1}}, {}, {}, {}
    )
    rows = ["".join(parts) for parts in drawn(belief_rows(belief), width)]
    assert len(rows) == 3 and all(cell_len(row) <= width and row.isprintable() for row in rows)
    assert [slot for slot, _, _ in belief_rows(belief, most=2)] == ["name", "pricerange"]


def test_the_bars_and_the_reply_show_what_is_ruled_out_until_it_is_asked_for(chat):
    list(obey(chat, "a restaurant, but not chinese or thai"))
    assert chat.replies[-1].to_dict()["belief"]["excluded"] == {"food": ["chinese", "thai"]}
    assert ("food", "not chinese, thai", 1.0) in belief_rows(chat.session.belief)
    list(obey(chat, "chinese after all"))
    assert chat.session.belief.excluded == {"food": ("thai",)}
    list(obey(chat, "I don't care about the food"))
    assert "excluded" not in chat.replies[-1].to_dict()["belief"]
    assert not any(value.startswith("not ") for _, value, _ in belief_rows(chat.session.belief))


def test_piped_input_carries_on_after_bad_lines_and_stops_at_quit(chat):
    typed = b"\xef\xbb\xbfa bar\r\n\ncaf\xe9\ninform(\n" + b"x" * 1_500_000 + b"\ncheap\n/quit\nnorth\n"
    assert run_plain(chat, io.BytesIO(typed), io.StringIO()) == 3
    assert [turn.text for turn in chat.session.turns] == ["a bar", "cheap"]


def test_the_piped_command_is_plain_and_says_what_it_skipped():
    result = subprocess.run(COMMAND, input="inform(\nthai food\n/why\n", capture_output=True, text=True)
    assert (result.returncode, result.stdout.count("System: ")) == (2, 2)
    assert "\x1b" not in result.stdout and "line 1: " in result.stderr


def test_json_is_one_document():
    result = subprocess.run([*COMMAND, "--json"], input="a bar\nbye\na hotel", capture_output=True, text=True)
    assert [reply["turn"] for reply in json.loads(result.stdout)["replies"]] == [0, 1, 2, 0, 1]


def test_a_terminal_has_bars_completion_and_history(tmp_path):
    environment = os.environ | {"XDG_STATE_HOME": str(tmp_path), "TERM": "xterm", "PYTHONUTF8": "1"}
    arguments = [*COMMAND[1:], "--log", str(tmp_path / "log.jsonl")]
    terminal = pexpect.spawn(COMMAND[0], arguments, env=environment, encoding="utf-8", timeout=60)
    for keys, shown in (
        ("", "nothing yet"),
        ("vegeta\t", "rian"),
        ("\r", "████"),
        ("oops\x03", "Belief"),
        ("/restart\r", "turn 0"),
        ("\x1b[A\x1b[A", "vegetarian"),
        ("\r", "turn 1"),
        ("\x04", pexpect.EOF),
    ):
        terminal.send(keys)
        terminal.expect(shown)
    assert terminal.wait() == 0
    assert texts(tmp_path / "log.jsonl") == [["vegetarian"], ["vegetarian"]]
