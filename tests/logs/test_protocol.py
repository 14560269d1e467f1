import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialog_manager.acts import Act, Hypothesis, Item, parse_acts
from dialog_manager.errors import DialogManagerError, LimitError, LogError
from dialog_manager.logs.dialogue import Label
from dialog_manager.logs.protocol import parse_request, session_of
from dialog_manager.logs.turn_log import Turn


def test_lists_are_normalised_as_they_come():
    asr = [{"text": t, "score": math.log(p)} for t, p in (("south", 0.2), ("north", 0.3), ("north", 0.4))]
    request = parse_request({"session": "a", "scale": "log", "asr": asr, "acts": "inform(area=north)"})
    assert request.asr == (("north", pytest.approx(0.7)), ("south", pytest.approx(0.2)))
    assert request.acts == (Hypothesis(parse_acts("inform(area=north)"), 1.0),)


def test_bare_strings_are_weighted_by_rank():
    assert parse_request('{"session": "a", "asr": ["x", "y"]}').asr == (("x", 2 / 3), ("y", 1 / 3))


def test_empty_input_is_input():
    assert parse_request({"session": "a", "text": ""}).text == ""
    assert parse_request({"session": "a", "acts": []}).acts == ()


@pytest.mark.parametrize(
    ("line", "cause", "session"),
    [
        (b'{"session": "a", ', "not JSON", None),
        (b'{"session": "\xff", "text": ""}', "not JSON", None),
        (b"[]", "JSON object", None),
        ({"sesion": "a", "text": "x"}, "did you mean 'session'", None),
        ({"session": 7, "text": "x"}, "session: .*string", None),
        ({"session": "a"}, "needs one of", "a"),
        ({"session": "a", "text": "x", "start": True}, "text and start", "a"),
        ({"session": "a", "text": "x", "turn": True}, "turn: ", "a"),
        ({"session": "a", "text": "x", "system": "request("}, "system: .*column", "a"),
        ({"session": "a", "asr": [{"text": "x", "conf": 1}]}, "asr.0: unknown key 'conf'", "a"),
        ({"session": "a", "asr": [{"text": "x", "score": -1}]}, "asr: .*log", "a"),
        ({"session": "a", "acts": [{"act": "bye()", "score": "1"}]}, "acts.0.score", "a"),
    ],
)
def test_a_bad_request_names_its_cause_and_keeps_its_session(line, cause, session):
    with pytest.raises(DialogManagerError, match=cause):
        parse_request(line)
    assert session_of(line) == session


@pytest.mark.parametrize(
    "line",
    [b" " * 1_000_001, {"session": "a", "text": "x" * 10_001}, {"session": "a", "asr": ["x"] * 201}],
    ids=["line", "text", "list"],
)
def test_input_past_a_limit_is_refused(line):
    with pytest.raises(LimitError):
        parse_request(line)


@pytest.mark.parametrize(
    "lists",
    [
        {"asr": [f"{n} {'thai ' * 940}" for n in range(200)]},
        {"asr": [{"transcript": f"{n} {'thai ' * 940}", "confidence": 0.1} for n in range(20)]},
        {"acts": [f"inform(name={n}{'x' * 300})" for n in range(200)]},
        {"asr": [f"{n}{'x' * 9000}" for n in range(3)], "acts": [f"inform(name={'x' * 9000})"] * 3},
    ],
    ids=["texts", "vendor", "acts", "both"],
)
def test_the_total_text_of_a_request_is_limited_but_not_that_of_a_logged_one(lists):
    request = {"session": "a", **lists}
    with pytest.raises(LimitError, match="in all; the limit is 50,000"):
        parse_request(request)
    for line in (request, request | {"format": 1, "turn": 1, "heard": [], "act": "hello()"}):
        assert Turn.from_json(line).has_input


def test_a_full_list_of_long_sentences_is_within_the_limits():
    assert len(parse_request({"session": "a", "asr": [f"{n} {'thai ' * 45}" for n in range(200)]}).asr) == 200


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.text(max_size=3), st.none() | st.floats(0, 3)), max_size=12))
def test_a_stored_turn_comes_back_to_the_last_bit_and_knows_its_retry(entries):
    body = {
        "session": "a",
        "asr": [{"text": text, "score": score} for text, score in entries],
        "acts": [{"act": f"inform(food=f{len(text)})", "score": score} for text, score in entries],
    }
    request = parse_request(body)
    label = Label({"food": "thai"}, "byconstraints", ("phone",), parse_acts("request(phone)"), "phone")
    turn = Turn("a", 1, None, request.asr, request.acts, None, request.acts, parse_acts("bye()"), label=label)
    stored = Turn.from_json(turn.to_json())
    assert stored == turn
    assert stored.answers(parse_request(body))
    assert not stored.answers(parse_request(body | {"system": "hello()"}))


def test_a_record_holds_the_text_of_both_speakers():
    turn = Turn("a", 1, text="hi", heard=(), act=parse_acts("request(area)"), reply="Where?", venue="7")
    assert Turn.from_json(turn.to_json()) == turn


def test_a_newer_record_is_refused():
    with pytest.raises(LogError, match="format 3 is newer"):
        Turn.from_json('{"format": 3, "session": "a", "mood": "calm"}')


def test_a_record_reads_back_though_its_acts_are_longer_than_a_request_may_be():
    request = parse_request({"session": "a", "acts": f"inform({'name=a,' * 1400})"})
    answer = (Act("inform", (Item("comment", "word " * 3000),)),)
    turn = Turn("a", 1, acts=request.acts, heard=request.acts, act=answer)
    assert Turn.from_json(turn.to_json()) == turn
    with pytest.raises(LogError, match="6,000 items"):
        Turn.from_json(Turn("a", 1, heard=(), act=(Act("request", (Item("area"),) * 6000),)).to_json())


@pytest.mark.parametrize("key", ["text", "asr", "acts"])
def test_text_that_no_log_could_hold_is_refused(key):
    with pytest.raises(DialogManagerError, match="not text in UTF-8"):
        parse_request({"session": "a", key: b"inform(name=Caf\xe9)".decode(errors="surrogateescape")})
