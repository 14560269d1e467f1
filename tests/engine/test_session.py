import json
import math
import os
import subprocess
import sys

import pytest

from dialog_manager import DialogManager, DialogManagerError
from dialog_manager.engine import session as session_module
from dialog_manager.errors import LimitError, TurnConflictError
from dialog_manager.logs.protocol import parse_request
from dialog_manager.logs.turn_log import Turn

# Each kind of input, an aside, an offer, an alternative and a restart.
SCRIPT = (
    {"text": "somewhere to eat"},
    {"asr": [{"text": "thai food", "score": 0.5}, {"text": "indian food", "score": 0.3}]},
    {"text": ""},
    {"acts": [{"act": "affirm()", "score": 0.7}], "asr": ["yes"], "system": "confirm(food=indian)"},
    {"acts": "inform(pricerange=cheap,area=dontcare)"},
    {"text": "anything else?"},
    {"text": "what is the phone number"},
    {"acts": "restart()"},
    {"acts": "inform(type=hotel,stars>=4,area!=north)"},
    {"acts": "inform(area=centre)"},
)


@pytest.fixture(scope="module")
def manager(town):
    return DialogManager(town)


def send(session, **fields):
    return session.handle(parse_request({"session": session.id, **fields})).to_dict()


def run(session, script=SCRIPT):
    return [send(session, **fields) for fields in script]


@pytest.fixture(scope="module")
def unbroken(manager):
    return run(manager.session("a"))


def test_a_reply_has_the_shape_of_the_protocol(manager):
    reply = send(manager.session("a"), text="a cheap indian place please")
    assert list(reply) == [
        "session",
        "turn",
        "heard",
        "act",
        "text",
        "speech",
        "ended",
        "listen",
        "hints",
        "belief",
        "venue",
        "ignored",
        "handover",
    ]
    assert (reply["session"], reply["turn"], reply["ended"]) == ("a", 1, False)
    assert list(reply["belief"]) == ["goal", "method", "requested"]
    assert reply["belief"]["goal"]["food"]["indian"] > 0.9
    assert reply["belief"]["goal"]["pricerange"]["cheap"] > 0.9


def test_start_gives_the_greeting_and_forgets_the_dialogue(manager, unbroken):
    session = manager.session("a")
    session.say("an expensive bar in the west")
    greeting = send(session, start=True)
    assert (greeting["turn"], greeting["act"], greeting["heard"]) == (0, "hello()", [])
    assert run(session) == unbroken


def test_input_after_the_end_begins_a_new_dialogue(manager, unbroken):
    session = manager.session("a")
    session.say("an expensive bar in the west")
    assert session.act("bye()").ended
    assert run(session) == unbroken


def test_any_turn_can_be_retried_and_changes_nothing(manager, unbroken):
    session = manager.session("a")
    for number, fields in enumerate(SCRIPT, 1):
        assert send(session, turn=number, **fields) == unbroken[number - 1]
        for earlier in (number, 1):
            assert send(session, turn=earlier, **SCRIPT[earlier - 1]) == unbroken[earlier - 1]
    assert len(session.turns) == len(SCRIPT)


@pytest.mark.parametrize("before", [0, 1])
def test_a_retried_goodbye_does_not_begin_a_dialogue(manager, before):
    session = manager.session("a")
    run(session, SCRIPT[:before])
    goodbye = send(session, acts="bye()", turn=before + 1)
    assert send(session, acts="bye()", turn=before + 1) == goodbye
    assert session.ended
    assert send(session, text="a bar", turn=1)["turn"] == 1
    assert not session.ended


@pytest.mark.parametrize("turn", [0, 1, 2, 4])
def test_another_body_or_a_turn_beyond_the_next_is_a_conflict(manager, unbroken, turn):
    session = manager.session("a")
    run(session, SCRIPT[:2])
    with pytest.raises(TurnConflictError, match="the next turn is 3"):
        send(session, text="a hotel", turn=turn)
    assert run(session, SCRIPT[2:]) == unbroken[2:]


def test_a_bad_request_changes_nothing(manager, unbroken):
    session = manager.session("a")
    bad = (
        {"acts": "inform(food"},
        {"text": "a", "acts": "bye()"},
        {"acts": [{"act": "bye()", "score": -1}]},
        {"text": "thai " * 3000, "system": "request(stars)"},
        {
            "acts": [
                f"inform(stars>{n}.1,stars<{n}.2)|inform(stars>{n}.3)|inform(stars>{n}.4)" for n in range(200)
            ]
        },
    )
    for fields, expected in zip(SCRIPT, unbroken):
        for each in bad:
            with pytest.raises(DialogManagerError):
                send(session, **each)
        assert send(session, **fields) == expected


def test_a_policy_that_fails_leaves_the_dialogue_as_it_was(town):
    class Brittle:
        def __init__(self, domain):
            pass

        def weigh(self, index, situation, weights):
            raise ZeroDivisionError

    session = DialogManager(town, policy=Brittle).session()
    before = session.belief
    with pytest.raises(ZeroDivisionError):
        session.act("inform(food=thai)")
    assert (session.turns, session.belief) == ((), before)


def test_interleaved_dialogues_do_not_touch_each_other(manager, unbroken):
    ours, other = manager.session("a"), manager.session("b")
    for fields, theirs, expected in zip(SCRIPT, reversed(SCRIPT), unbroken):
        send(other, **theirs)
        assert send(ours, **fields) == expected


def test_undo_equals_an_unbroken_dialogue(manager, unbroken):
    session = manager.session("a")
    with pytest.raises(DialogManagerError, match="no turn to undo"):
        session.undo()
    for fields, expected in zip(SCRIPT, unbroken):
        session.say("no, a bar with jazz, not in the centre")
        session.act("bye()")
        assert session.undo().ended
        session.undo()
        assert send(session, **fields) == expected


def test_resuming_from_the_written_log_equals_an_unbroken_dialogue(manager, unbroken):
    log = []
    for fields, expected in zip(SCRIPT, unbroken):
        session = manager.session("a", [Turn.from_json(line) for line in log])
        assert send(session, **fields) == expected
        log.append(session.last_turn.to_json())


def test_switching_there_and_back_equals_an_unbroken_dialogue(manager, unbroken):
    session = manager.session("a")
    for fields, expected in zip(SCRIPT, unbroken):
        session.switch(tracker="focus")
        with pytest.raises(DialogManagerError, match="no policy 'nope'"):
            session.switch(policy="nope")
        session.switch(tracker=manager.setup.tracker.name, policy=manager.setup.policy.name)
        assert send(session, **fields) == expected


def test_another_tracker_takes_in_the_turns_so_far(manager):
    session = manager.session()
    session.act([("inform(food=thai)", 0.6), ("inform(food=indian)", 0.3)])
    session.switch(tracker="focus")
    assert session.belief.goal["food"] == pytest.approx({"thai": 0.6, "indian": 0.3})
    assert session.act("inform(area=north)").turn == 2
    assert session.last_turn.tracker == "focus"


def test_lists_as_they_come_equal_the_tidy_list(manager):
    thai, indian = "inform(food=thai)", "inform(food=indian)"
    tidy = manager.session().act([(thai, 2 / 3), (indian, 1 / 3)]).belief.goal["food"]
    for entries, scale in (
        ([(indian, 1 / 3), (thai, 1 / 3), (thai, 1 / 3)], "probability"),
        ([(thai, 80), (indian, 40)], "probability"),
        ([(thai, math.log(2 / 3)), (indian, math.log(1 / 3))], "log"),
        ([thai, indian], "probability"),
    ):
        assert manager.session().act(entries, scale=scale).belief.goal["food"] == pytest.approx(tidy)


@pytest.mark.parametrize("fields", [{"text": ""}, {"asr": []}, {"acts": []}])
def test_empty_input_is_a_turn_that_keeps_the_goal(manager, fields):
    session = manager.session()
    session.act("inform(type=bar)")
    reply = send(session, **fields)
    assert reply["turn"] == 2 and reply["text"]
    assert reply["belief"]["goal"]["type"]["bar"] > 0.9


def test_a_stated_system_act_takes_the_place_of_ours(manager):
    session = manager.session()
    session.act("inform(type=restaurant)")
    goal = session.act("inform(=dontcare)", system="request(music)").belief.goal
    assert [slot for slot, values in goal.items() if values.get("dontcare", 0) > 0.5] == ["music"]


def test_a_dialogue_past_the_limit_is_refused_until_it_starts_again(manager, monkeypatch):
    monkeypatch.setattr(session_module, "MAX_TURNS", 2)
    session = manager.session()
    run(session, SCRIPT[:2])
    with pytest.raises(LimitError):
        session.say("a bar")
    session.start()
    assert session.say("a bar").turn == 1


def test_replies_do_not_depend_on_the_hash_seed(unbroken):
    requests = "".join(json.dumps({"session": "a", **fields}) + "\n" for fields in SCRIPT)
    for seed in "12":
        result = subprocess.run(
            [sys.executable, "-m", "dialog_manager", "pipe"],
            input=requests,
            capture_output=True,
            text=True,
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        assert [json.loads(line) for line in result.stdout.splitlines()] == unbroken
