import json
import shutil
import tracemalloc

import pytest

from dialog_manager.acts import format_acts, parse_acts
from dialog_manager.errors import LogError
from dialog_manager.logs.corpus import count_dialogues, read_logs
from dialog_manager.logs.dstc_acts import system_acts, user_acts


def write_log(path, *lines):
    path.write_text("".join((each if isinstance(each, str) else json.dumps(each)) + "\n" for each in lines))
    return path


def said(text, session="a", **more):
    return {"session": session, "text": text, **more}


def reply(turn, act, heard="hello()", **more):
    heard = [{"act": heard, "score": 1.0}]
    return {"session": "a", "turn": turn, "heard": heard, "act": act, "text": "Well?", "belief": {}} | more


def texts(path):
    return [(dialogue.id, [turn.text for turn in dialogue.turns]) for dialogue in read_logs(path)]


def dstc(*acts):
    return [{"act": act, "slots": list(slots)} for act, *slots in acts]


def write_call(folder):
    live = {
        "asr-hyps": [{"asr-hyp": "thai", "score": -1.0}],
        "slu-hyps": [{"slu-hyp": dstc(("inform", ["food", "thai"])), "score": 0.6}],
    }
    turns = [
        {"output": {"transcript": text, "dialog-acts": dstc(act)}, "input": {"live": live, "batch": {}}}
        for text, act in (("Hello", ("welcomemsg",)), ("Where?", ("request", ["slot", "area"])))
    ]
    label = {"goal-labels": {"food": "thai"}, "method-label": "byconstraints", "requested-slots": []}
    folder.mkdir(parents=True)
    (folder / "log.json").write_text(json.dumps({"session-id": folder.name, "turns": turns}, indent=4))
    (folder / "label.json").write_text(json.dumps({"session-id": folder.name, "turns": [label] * 2}))
    return folder


def test_interleaved_sessions_and_starts_make_separate_dialogues(tmp_path):
    start = {"session": "a", "start": True}
    log = write_log(tmp_path / "log", start, said("1"), said("2", "b"), said("3"), start, said("4"), start)
    assert texts(log) == [("a", ["1", "3"]), ("b", ["2"]), ("a", ["4"])]
    assert count_dialogues(log) == 3


def test_the_prompt_is_the_stated_one_or_the_reply_before_or_the_greeting(tmp_path):
    lines = said("1"), reply(1, "request(area)"), said("2"), said("3"), said("4", system="reqmore()")
    (dialogue,) = read_logs(write_log(tmp_path / "log", *lines))
    prompts = [turn.prompt and format_acts(turn.prompt) for turn in dialogue.turns]
    assert prompts == ["hello()", "request(area)", None, "reqmore()"]
    assert (dialogue.turns[0].text, dialogue.turns[0].reply_text) == ("1", "Well?")


def test_captured_replies_are_a_log(tmp_path):
    last = reply(2, "bye()", "bye()", ended=True)
    failed = {"session": None, "error": {"code": "bad_request", "message": "?"}}
    lines = reply(1, "request(area)"), failed, last, last, reply(1, "reqmore()"), reply(1, "repeat()")
    dialogues = list(read_logs(write_log(tmp_path / "log", *lines)))
    assert [len(dialogue.turns) for dialogue in dialogues] == [2, 1, 1]
    assert dialogues[0].turns[1].heard[0].acts == parse_acts("bye()")
    assert dialogues[0].turns[1].text is None


def test_a_retry_counts_once_and_another_body_is_a_fault(tmp_path):
    lines = said("1", turn=1), said("1", turn=1), said("2", turn=2)
    assert texts(write_log(tmp_path / "log", *lines)) == [("a", ["1", "2"])]
    with pytest.raises(LogError, match=r"log:4: turn 2 .* another body"):
        texts(write_log(tmp_path / "log", *lines, said("x", turn=2)))


def test_a_bad_line_is_reported_with_its_place_and_the_rest_is_read(tmp_path):
    log = write_log(tmp_path / "log", said("1"), "{oops", {"session": "a", "acts": "inform("}, said("2"))
    faults = []
    (dialogue,) = read_logs(log, on_error=faults.append)
    assert [turn.text for turn in dialogue.turns] == ["1", "2"]
    assert [str(fault).split(": ")[:2] for fault in faults] == [
        [f"{log}:2", "not JSON"],
        [f"{log}:3", "acts"],
    ]


def test_a_log_saved_on_windows_reads_the_same(tmp_path):
    log = write_log(tmp_path / "log", said("1"), "", said("2"))
    log.write_bytes(b"\xef\xbb\xbf" + log.read_bytes().replace(b"\n", b"\r\n").rstrip())
    assert texts(log) == [("a", ["1", "2"])]


@pytest.mark.parametrize("content", [b"", b"a,b\n1,2\n3,4\n", '{"session": "a"}\n\n'.encode("utf-16")])
def test_what_is_no_log_is_one_fault(tmp_path, content):
    (tmp_path / "log").write_bytes(content)
    faults = []
    assert not list(read_logs(tmp_path / "log", on_error=faults.append))
    assert len(faults) == 1


def test_open_sessions_are_not_held_in_memory(tmp_path):
    log = write_log(tmp_path / "log", *(said("x" * 5000, str(n % 200)) for n in range(1000)))
    tracemalloc.start()
    turns = sum(len(dialogue.turns) for dialogue in read_logs(log))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert turns == 1000
    assert peak < log.stat().st_size / 10


def test_calls_are_found_alone_at_any_depth_and_through_a_list(tmp_path):
    call = write_call(tmp_path / "data/march/one")
    (call.parent / "loop").symlink_to(tmp_path)
    (tmp_path / "scripts/config").mkdir(parents=True)
    flist = tmp_path / "scripts/config/dev.flist"
    flist.write_bytes(b"march\\one\r\n\r\n")
    for path in (call, call / "log.json", tmp_path, flist):
        (dialogue,) = read_logs(path, labels=True)
        first, second = dialogue.turns
        assert (first.reply, first.reply_text, second.reply) == (parse_acts("request(area)"), "Where?", None)
        assert (first.heard[0].score, first.asr) == (0.6, (("thai", pytest.approx(0.36788, abs=1e-5)),))
        assert second.label.goal == {"food": "thai"}
        assert count_dialogues(path) == 1


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("log.json", '"slu-hyp"', '"hyp"', "dialogue bad, turn 2: each of 'slu-hyps'"),
        ("log.json", "-1.0", '"low"', "each of 'asr-hyps'"),
        ("log.json", "welcomemsg", "sing", "turn 1: unknown system act 'sing'"),
        ("log.json", "]", "", "not JSON"),
        ("label.json", '"bad"', '"other"', "labels of dialogue other"),
        ("label.json", '"goal-labels"', '"goal"', "turn 1: 'goal-labels' is missing"),
    ],
)
def test_a_bad_call_is_reported_and_the_rest_is_read(tmp_path, name, old, new, cause):
    path = write_call(tmp_path / "bad") / name
    path.write_text(path.read_text().replace(old, new))
    write_call(tmp_path / "good")
    faults = []
    assert [each.id for each in read_logs(tmp_path, labels=True, on_error=faults.append)] == ["good"]
    assert len(faults) == 1
    assert str(path) in str(faults[0])
    assert cause in str(faults[0])


def test_labels_are_needed_only_when_asked_for(tmp_path):
    (write_call(tmp_path / "one") / "label.json").unlink()
    assert len(list(read_logs(tmp_path))) == 1
    with pytest.raises(LogError, match="dialogue one has no labels"):
        list(read_logs(tmp_path, labels=True))
    shutil.rmtree(tmp_path / "one")
    with pytest.raises(LogError, match="no such file"):
        read_logs(tmp_path / "one")


@pytest.mark.parametrize(
    ("logged", "notation"),
    [
        ([("inform", ["count", 3]), ("offer", ["name", "x"])], "inform(name=x,count=3)"),
        (
            [("canthelp", ["food", "thai"]), ("canthelp.exception", ["name", "x"])],
            "inform(name=none,food=thai,name!=x)",
        ),
        ([("request", ["slot", "area"]), ("impl-conf", ["food", "thai"])], "confreq(food=thai,area)"),
        ([("select", ["food", "thai"]), ("select", ["food", "greek"])], "select(food=thai,food=greek)"),
        ([("expl-conf", ["food", "thai"])], "confirm(food=thai)"),
        ([("confirm-domain",)], "confirm()"),
    ],
)
def test_system_acts_are_gathered_into_whole_ones(logged, notation):
    assert system_acts(dstc(*logged)) == parse_acts(notation)


def test_user_acts_stay_apart():
    logged = dstc(("deny", ["food", "a"]), ("deny", ["food", "b"]), ("inform", ["this", "dontcare"]))
    assert format_acts(user_acts(logged)) == "deny(food=a)|deny(food=b)|inform(=dontcare)"
    assert format_acts(user_acts([])) == "null()"


def test_every_act_of_the_real_calls_survives_its_notation(dstc2_config):
    turns = [turn for dialogue in read_logs(dstc2_config / "dstc2_dev.flist") for turn in dialogue.turns]
    assert len(turns) == 3934
    for acts in {turn.prompt for turn in turns} | {each.acts for turn in turns for each in turn.heard}:
        assert parse_acts(format_acts(acts)) == acts


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_a_log_reads_the_same_in_the_encodings_that_windows_saves(tmp_path, encoding):
    lines = '{"session": "é", "text": "Café Margaux"}\r\n{"session": "é", "text": "<b>£5</b> &amp;"}\r\n'
    (tmp_path / "log.jsonl").write_bytes(lines.encode(encoding))
    (dialogue,) = read_logs(tmp_path / "log.jsonl")
    assert (dialogue.id, [turn.text for turn in dialogue.turns]) == ("é", ["Café Margaux", "<b>£5</b> &amp;"])


def test_so_do_a_call_and_a_list_of_calls(tmp_path):
    call = write_call(tmp_path / "call")
    clean = list(read_logs(call))
    (call / "log.json").write_text((call / "log.json").read_text(), "utf-16")
    (flist := tmp_path / "calls.flist").write_text("call\r\n", "utf-16")
    assert list(read_logs(flist)) == clean


def test_a_loggers_own_keys_are_passed_over_but_a_misspelt_one_is_not(tmp_path):
    extras = {"timestamp": "10:00", "ts": 1, "user": "jo", "session_id": "x", "context": {}}
    assert texts(write_log(tmp_path / "log", said("1", 17, **extras), said("2", "17"))) == [
        ("17", ["1", "2"])
    ]
    with pytest.raises(LogError, match="did you mean 'system'"):
        texts(write_log(tmp_path / "log", said("1", sytem="request(area)")))


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"\x1f\x8b\x08\0", "unpack it"),
        (b"SQLite format 3\0", "dialogues export"),
        (b'[\n {"session": "a", "text": "hi"}\n]', "jq -c"),
        (b"session,text\na,hi\n", 'such as {"session"'),
    ],
)
def test_another_kind_of_file_is_told_how_to_become_a_log(tmp_path, content, advice):
    (log := tmp_path / "log").write_bytes(content)
    with pytest.raises(LogError, match=advice):
        texts(log)
