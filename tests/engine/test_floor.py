import json

import pytest

from dialog_manager import DialogManager
from dialog_manager.engine.effects import Performers
from dialog_manager.engine.replay import replay
from dialog_manager.language.turn_taking import is_cut_off, murmur, without_sounds
from dialog_manager.logs.corpus import read_logs
from dialog_manager.logs.protocol import parse_request
from dialog_manager.logs.turn_log import Turn

INDIAN = "a cheap Indian restaurant in the centre"


@pytest.fixture(scope="module")
def manager(town):
    return DialogManager(town, "handcrafted")


def said(words, **more):
    return {"asr": [[words, 0.92]], **more}


def segment(words, **flags):
    alternatives = [{"transcript": words, "confidence": 0.92}]
    return {"asr": {"type": "Results", "is_final": True, "channel": {"alternatives": alternatives}, **flags}}


@pytest.fixture
def talk(manager, tmp_path):
    """Plays requests, or functions from the last reply to one. Each dialogue is also resumed before every
    request, retried, and replayed from its log and from its bare requests, which must all agree."""

    def play(*steps):
        session, replies, lines = manager.session("a"), [], []
        for number, step in enumerate(steps, 1):
            fields = step(replies[-1]) if callable(step) else step
            lines.append(json.dumps({"session": "a", "turn": number, **fields}))
            resumed = manager.session("a", [Turn.from_json(turn.to_json()) for turn in session.turns])
            replies.append(session.handle(request := parse_request(lines[-1])))
            assert resumed.handle(request).to_dict() == replies[-1].to_dict()
            assert manager.session("a", session.turns).handle(request).to_dict() == replies[-1].to_dict()
        for log in (lines, [turn.to_json().decode() for turn in session.turns]):
            (tmp_path / "log").write_text("\n".join(log))
            (dialogue,) = read_logs(tmp_path / "log")
            acts = {turn.logged.number: turn.acts for turn in replay(manager.setup, dialogue)}
            assert all(acts[reply.turn] == reply.acts for reply in replies if not reply.passed)
        return replies

    return play


def test_a_piece_that_is_cut_off_is_joined_to_the_next(talk):
    first, second = talk(said("A cheap restaurant in the centre but not..."), said("Chinese."))
    assert (first.text, first.passed, first.listen, first.belief.goal) == ("Go on.", "unfinished", True, {})
    assert second.belief.excluded == {"food": ("chinese",)} and second.belief.goal["area"]["centre"] > 0.5


@pytest.mark.parametrize("end", [segment("", speech_final=True), {"asr": {"type": "UtteranceEnd"}}])
def test_a_streams_segments_are_one_turn(talk, end):
    pieces = [
        segment(each, speech_final=False) for each in ("", "I want a restaurant but not", "", "Chinese")
    ]
    *held, whole, after = talk(*pieces, end, {"asr": {"type": "UtteranceEnd"}})
    assert all(reply.text == "" and reply.listen for reply in (*held, after))
    assert whole.belief.excluded == {"food": ("chinese",)}


def test_a_piece_is_not_lost_when_nothing_follows_or_it_is_said_again(talk):
    for then in ({"asr": []}, said("a cheap hotel and")):
        assert talk(said("a cheap hotel and"), then)[1].belief.goal["type"]["hotel"] > 0.5


@pytest.mark.parametrize(
    "text",
    [
        "anything but…",
        "on Monday after",
        "I'm looking for",
        "a hotel near the, um",
        "I'd like",
        "cheap and",
        "less than",
        "not",
    ],
)
def test_no_sentence_ends_like_this(text):
    assert is_cut_off(text)


@pytest.mark.parametrize(
    "text",
    [
        *(
            "what area is it in",
            "that's what I'm looking for",
            "I'd rather not",
            "parking or not",
            "to eat in",
        ),
        *(
            "block A",
            "the day after",
            "somewhere close by",
            "Portland, OR",
            "yes I'd love to",
            "that's all I need",
            "tell me about The Plug In",
            "...",
        ),
    ],
)
def test_a_sentence_may_end_like_this(text):
    assert not is_cut_off(text, ["The Plug In"])


@pytest.mark.parametrize(
    "sound",
    [
        "[classical music playing]",
        "(door closes)",
        "♪ la la ♪",
        "*coughs*",
        "you",
        "Thanks for watching, bye!",
    ],
)
def test_a_sound_or_an_invention_is_silence(talk, sound):
    _, *silent = talk({"text": "a cheap bar"}, *[said(sound)] * 3)
    assert all(not reply.heard and not reply.ended and "music" not in reply.belief.goal for reply in silent)
    assert [reply.listen for reply in silent] == [True, True, False]


def test_words_beside_a_sound_are_kept():
    assert without_sounds("[jazz music] a hotel (coughs) (not a dear one)") == "a hotel (not a dear one)"
    assert without_sounds("a 4* or 5* hotel, thank you") == "a 4* or 5* hotel, thank you"


def test_our_own_words_are_no_turn(talk):
    first, echo = talk(
        {"text": "cheap seafood in the north"}, said("I do have a cheap seafood restaurant in the centre.")
    )
    assert (echo.passed, echo.text, echo.belief) == ("echo", "", first.belief)


def test_words_after_an_echo_are_the_callers(talk):
    reply = talk({"text": "a hotel"}, lambda asked: said(f"{asked.speech} The north."))[1]
    assert [str(act) for act in reply.heard[0].acts] == ["inform(area=north)"]


@pytest.mark.parametrize(
    ("before", "words"),
    [
        (["cheap seafood in the north"], "a cheap seafood restaurant in the centre"),
        ([INDIAN, "thanks"], "is there anything else"),
        (["help"], "what are my options"),
    ],
)
def test_a_caller_may_use_our_words(talk, before, words):
    *_, last, reply = talk(*({"text": text} for text in before), said(words))
    assert words in last.text.lower() and not reply.passed


def test_uh_huh_is_a_yes_to_a_question(talk):
    asked, reply = talk({"acts": [["inform(type=hotel)", 0.5]]}, said("Uh-huh."))
    assert asked.act.startswith("conf") and reply.belief.goal["type"]["hotel"] > 0.8


@pytest.mark.parametrize("before", [INDIAN, "a restaurant"])
def test_uh_huh_is_nothing_after_a_statement_or_an_open_question(talk, before):
    first, reply = talk({"text": before}, said("Mm-hmm."))
    assert (reply.passed, reply.text, reply.belief) == ("backchannel", "", first.belief)


def test_murmurs_are_told_apart():
    sounds = {
        "uh huh, uh huh": "yes",
        "Mhm.": "yes",
        "uh-uh": "no",
        "Um...": "hesitation",
        "uh huh, cheap": None,
    }
    assert {sound: murmur(sound) for sound in sounds} == sounds


def test_a_yes_does_not_confirm_what_was_not_heard(talk):
    unsure = {"acts": [["inform(type=hotel)", 0.5]]}
    early = talk(unsure, said("yes", interrupted="You are looking"))[1]
    late = talk(unsure, lambda asked: said("yes", interrupted=asked.speech.partition(",")[0]))[1]
    assert early.belief.goal["type"]["hotel"] < 0.6 < 0.8 < late.belief.goal["type"]["hotel"]


def test_nothing_is_booked_on_a_read_back_that_was_cut(town):
    booked = []
    session = DialogManager(
        town, "handcrafted", performers=Performers(town.actions, {"book": booked.append})
    ).session("a")
    asked = session.say("book a table at Sprout for 4 people tomorrow at 1 pm, my name is Ada Okafor")
    cut = asked.speech[: asked.speech.index("Okafor")]
    again = session.handle(parse_request({"session": "a", "text": "yes", "interrupted": cut}))
    assert again.acts[-1] == asked.acts[-1] and not booked
    session.handle(parse_request({"session": "a", "text": "yes", "interrupted": again.speech}))
    assert len(booked) == 1


def test_a_venue_whose_name_was_not_heard_has_not_been_turned_down(talk):
    bar = {"text": "a cheap bar in the centre"}
    first, unheard = talk(bar, said("something else", interrupted=""))
    heard = talk(bar, lambda offer: said("something else", interrupted=f"{offer.venue['name']} is"))[1]
    assert unheard.venue == first.venue != heard.venue


def test_an_answer_that_was_cut_is_given_again(talk):
    def cut(reply):
        return said("and the address", interrupted=reply.speech[: reply.speech.index("zero") + 8])

    _, first, second = talk({"text": INDIAN}, {"text": "phone number"}, cut)
    assert first.venue["phone"] in second.text and first.venue["addr"] in second.text


@pytest.mark.parametrize("sound", ["uh-huh", "[cough]"])
def test_a_reply_that_a_noise_stopped_goes_on_from_its_sentence(talk, sound):
    first, second = talk({"text": "a hotel"}, said(sound, interrupted="All right, a hotel. Which"))
    assert second.passed and first.text == f"All right, a hotel. {second.text}"


def test_a_caller_who_cuts_in_to_ask_for_a_repeat_gets_all_of_it(talk):
    first, second = talk({"text": INDIAN}, said("say that again", interrupted=""))
    assert second.text == first.text


def test_an_interruption_holds_until_the_turn_is_whole(talk):
    unsure = {"acts": [["inform(type=hotel)", 0.5]]}
    reply = talk(unsure, said("yes and", interrupted="You"), said("cheap", interrupted="Go"))[2]
    assert reply.belief.goal["type"]["hotel"] < 0.6 and reply.belief.goal["pricerange"]["cheap"] > 0.5
