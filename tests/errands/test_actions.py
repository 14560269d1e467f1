"""Collecting inputs, the read-back, the firm yes, and handing over."""

import pytest

from dialog_manager import DialogManager
from dialog_manager.errors import DialogManagerError
from dialog_manager.store.actions import kept
from dialog_manager.store.database import StoreDatabase
from tests.errands.calls import ALL_AT_ONCE, VALUES, Call

READ_BACK = {"acts": ALL_AT_ONCE}
COFFEE = """
handover = "the counter"
[actions.order]
needs = ["drink", "size", "phone"]
[slots.drink]
role = "input"
values = ["latte", "mocha", "flat white"]
[slots.size]
role = "input"
values = ["small", "large"]
[slots.phone]
role = "input"
kind = "phone"
"""


@pytest.fixture
def coffee(tmp_path, orders):
    (tmp_path / "ontology.toml").write_text(COFFEE)
    return DialogManager.load(tmp_path, actions={"order": orders.append})


def test_a_booking_is_read_back_and_made_once_after_a_yes(booking, orders):
    call = Call(booking, "Sprout", "can you get us a table for two at half eight tomorrow")
    assert call.reply.act == "request(caller)"
    assert "2 people on Sunday 14 March at 8:30 pm" in call.say("ada okafor").text and not orders
    action = call.say("yes please").to_dict()["action"]
    assert (action["status"], action["values"]) == ("done", VALUES) and "R1" in call.reply.text
    assert "action" not in call.say("yes").to_dict()
    assert [(order["key"], order["values"]) for order in orders] == [(action["key"], VALUES)]


@pytest.mark.parametrize(
    "answer",
    [
        "no", "I think so", "yes but make it three", "yes, at nine", "hang on",
        "what's the address?", "", "don't book it",
        {"acts": [["affirm()", 0.6], ["negate()", 0.4]]},
        {"acts": [["affirm()", 0.6]]},
        {"acts": [["affirm()", 0.8], ["inform(people=3)", 0.2]]},
        {"acts": "affirm()|inform(food=thai)"},
        {"asr": [["yes", 1.0]], "interrupted": ("Sprout is a cheap vegetarian"
" restaurant in the centre. Shall I book")},
        {"dtmf": "2"},
    ],
)  # fmt: skip
def test_nothing_is_done_without_a_firm_yes_to_all_of_it(booking, orders, answer):
    assert Call(booking, READ_BACK, answer).reply.action is None and not orders


@pytest.mark.parametrize(
    ("correction", "changed"),
    [
        (["no, at nine"], {"time": "21:00"}),
        (["no", "the day", "Tuesday"], {"date": "2027-03-16"}),
        (["actually there are 5 of us"], {"people": "5"}),
        (["it's spelt O K A F U R"], {"caller": "Ada Okafur"}),
        (["make it Jade Lantern"], {"name": "Jade Lantern"}),
    ],
)
def test_a_correction_changes_one_value_and_needs_a_new_yes(booking, orders, correction, changed):
    call = Call(booking, READ_BACK, *correction)
    assert not orders
    assert call.say("yes").action["values"] == VALUES | changed


def test_a_doubtful_value_is_checked_alone_and_the_runner_up_takes_its_place(booking):
    call = Call(booking, {"acts": ALL_AT_ONCE.replace("people=2,", "")})
    assert (
        call.say({"acts": [["inform(people=2)", 0.55], ["inform(people=10)", 0.45]]}).act
        == "confirm(people=2)"
    )
    assert "people=10" in call.say("no").act


@pytest.mark.parametrize(
    ("words", "asked", "reason"),
    [
        ("yesterday", "date", "passed"),
        ("today at 9am", "time", "passed"),
        ("at 4am", "time", "it is open from"),
        ("for 50 people", "people", "at most 20"),
    ],
)
def test_a_value_that_cannot_be_is_asked_for_again_with_the_reason(booking, words, asked, reason):
    reply = Call(booking, READ_BACK, words).reply
    assert reply.act.endswith(f"request({asked})") and reason in reply.text


@pytest.mark.parametrize(
    ("limits", "day", "time", "refused"),
    [
        ('max = "2027-12-31"', "2027-03-12", "20:00", "day"),
        ('max = "2027-12-31"', "2027-03-13", "09:00", "time"),
        ('max = "2027-12-31"', "2027-03-14", "09:00", None),
        ('min = "2027-01-01"', "2027-03-28", "01:30", "time"),  # the clocks skip it
        ('min = "2027-01-01"', "2027-03-12", "20:00", None),
        ('max = "2009-01-01"', "1990-05-01", "20:00", None),
    ],
)
def test_a_day_to_come_is_checked_whatever_its_limits(tmp_path, orders, limits, day, time, refused):
    (tmp_path / "ontology.toml").write_text(
        'timezone = "Europe/London"\nactions.note.needs = ["day", "time"]\n'
        f'[slots]\nday = {{ role = "input", kind = "date", {limits} }}\n'
        'time = { role = "input", kind = "time" }'
    )
    manager = DialogManager.load(tmp_path, actions={"note": orders.append})
    act = Call(manager, {"acts": f"inform(day={day},time={time})"}).reply.act
    assert act.endswith(f"request({refused})") if refused else act.startswith("confirm(")


def test_a_time_that_the_clocks_skip_is_refused(booking):
    assert "clocks go forward" in Call(booking, READ_BACK, "28 March at 1:30 am").reply.text


def test_all_of_it_can_be_keyed(booking):
    call = Call(booking, "book a table at Sprout", *({"dtmf": keys} for keys in ("2#", "1403", "2030")))
    call.say({"asr": [["ada okafer", 0.5], ["ada okafor", 0.4]]}, {"dtmf": "232652367"})
    assert call.say({"dtmf": "1"}).action["values"] == VALUES


def test_a_hotel_takes_no_table_booking(booking):
    reply = Call(booking, "The Duchess", "book it for two").reply
    assert "only book a table at a restaurant" in reply.text


def test_a_booking_can_be_called_off_before_but_not_after(booking, orders):
    assert "won't book" in Call(booking, READ_BACK, "never mind").reply.text and not orders
    assert "can't change" in Call(booking, READ_BACK, "yes", "make it nine").reply.text and len(orders) == 1


def test_a_goodbye_that_may_be_misheard_does_not_drop_a_booking_at_once(booking):
    call, bye = Call(booking, READ_BACK), {"acts": [["bye()", 0.9]]}
    assert [call.say(bye).ended for _ in range(2)] == [False, True]


def test_questions_about_the_venue_are_no_failure_to_hear(booking):
    reply = Call(booking, "book a table at Sprout", "what's the address").reply
    assert reply.text.endswith("For how many people?")


def test_a_venue_that_doubtful_words_chose_is_checked_alone(booking):
    call = Call(booking, READ_BACK, {"acts": [["inform(name=Sakura)", 0.9]]})
    assert call.say("yes").text.endswith("Was that at Sakura?")
    assert call.say("yes").action is None and call.say("yes").action["values"]["name"] == "Sakura"


def test_the_owner_may_propose_another_time():
    def book(order):
        return (
            None
            if order["values"]["time"] == "21:00"
            else {"reason": "We are full", "propose": {"time": "21:00"}}
        )

    call = Call(DialogManager.load(actions={"book": book}), READ_BACK, "yes")
    assert call.reply.action["status"] == "failed" and "We are full. I can offer 9 pm" in call.reply.text
    assert call.say("ok").action["status"] == "done"


def test_with_no_function_a_booking_is_kept_in_the_store(tmp_path):
    manager = DialogManager.load(store=tmp_path / "store.db")
    references = {Call(manager, READ_BACK, "yes").reply.action["reference"] for _ in range(2)}
    assert [({each["reference"]}, each["values"]) for each in kept(StoreDatabase(tmp_path / "store.db"))] == [
        (references, VALUES)
    ]


def test_a_domain_may_be_a_form_with_no_table(coffee, orders):
    call = Call(coffee, "a flat white please", "large", "07700 900123", "yes")
    assert orders[0]["values"] == {"drink": "flat white", "size": "large", "phone": "07700900123"}
    call.say("and another large flat white", "yes")
    assert len({order["key"] for order in orders}) == 2 and call.say("no thanks").ended


def test_a_caller_is_handed_over_with_what_is_known(coffee):
    reply = Call(coffee, "a mocha", "can I talk to a real person").reply
    assert reply.to_dict()["handover"] and reply.act == "handover(drink=mocha)" and not reply.listen


def test_repeated_failure_hands_over(coffee):
    call = Call(coffee, "a mocha")
    assert [call.say("xyzzy plugh").handover for _ in range(3)] == [False, False, True]


def test_a_domain_with_nobody_says_so(booking):
    reply = Call(booking, "I want to speak to a human").reply
    assert not reply.handover and "nobody" in reply.text


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"size", "phone"]', '"milk"]', "'milk' is neither"),
        ('handover = "the counter"', 'timezone = "London"', "not a time zone"),
        ('kind = "phone"', 'kind = "phone"\nmin = 3', "min and max"),
    ],
)
def test_a_fault_in_an_action_is_named(tmp_path, old, new, cause):
    (tmp_path / "ontology.toml").write_text(COFFEE.replace(old, new))
    with pytest.raises(DialogManagerError, match=cause):
        DialogManager.load(tmp_path)


@pytest.mark.parametrize(
    "turns",
    [
        [READ_BACK, "yes", "oh wait, can we make that three people"],
        [READ_BACK, "yes", "actually, book it for nine instead"],
        [READ_BACK, "yes", "book Sakura for two", "cancel the first booking"],
        ["I made a booking last week at Sprout and I need to cancel it"],
        ["can you move my reservation to Friday", "it's at Sprout at eight, for four, under Patel"],
    ],
)
def test_one_that_was_made_cannot_be_changed_and_no_other_is_begun(booking, orders, turns):
    call = Call(booking, *turns)
    assert call.reply.act.startswith("cannot(change)")
    assert call.say("yes").action is None and len(orders) == turns.count("yes")


def test_a_booking_after_talk_of_changing_one_is_said_to_be_a_second(booking):
    call = Call(
        booking, "I need to change my booking", "then book Sprout for two tomorrow at nine, under Lee"
    )
    assert "in addition" in call.reply.text and call.say("yes").action["status"] == "done"


def test_a_new_search_after_a_booking_is_no_change_to_it(booking):
    reply = Call(booking, READ_BACK, "yes", "actually I need a cheap hotel in the north for tomorrow").reply
    assert reply.venue["type"] == "hotel"
