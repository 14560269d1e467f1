import itertools
import json
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialog_manager import DialogManager, DialogManagerError
from dialog_manager.logs.protocol import parse_request
from dialog_manager.logs.turn_log import Turn

NORTH, SOUTH = "a hotel in the north", "a hotel in the south"
PAIR = [{"transcript": NORTH, "confidence": 0.8}, {"transcript": SOUTH, "confidence": 0}]
VOSK = {"alternatives": [{"text": f" {NORTH}", "confidence": 529.3}, {"text": SOUTH, "confidence": 527.1}]}
ITEMS = [{"confidence": "0.9", "type": "pronunciation"}, {"confidence": "0.0", "type": "punctuation"}]
RESULTS = {
    "vosk": VOSK,
    "vosk, as its library gives it": json.dumps(VOSK, indent=2),
    "google": {"results": [{"alternatives": [PAIR[0], {"transcript": SOUTH}], "languageCode": "en-us"}]},
    "google, streaming": {"results": [{"alternatives": PAIR, "isFinal": True}], "totalBilledTime": "3s"},
    "azure": {
        "RecognitionStatus": "Success",
        "NBest": [{"Confidence": 0.975, "Display": NORTH}, {"Confidence": 0.935, "Lexical": SOUTH}],
    },
    "azure, whose first entry leads whatever the confidences": {
        "RecognitionStatus": 0,
        "NBest": [
            {"Confidence": 0.85, "Lexical": NORTH, "Display": "A hotel in the N."},
            {"Confidence": 0.95, "Lexical": SOUTH},
        ],
    },
    "amazon": {
        "results": {
            "transcripts": [{"transcript": NORTH}],
            "segments": [{"alternatives": [{"transcript": text, "items": ITEMS} for text in (NORTH, SOUTH)]}],
        }
    },
    "amazon, streaming": {
        "Transcript": {
            "Results": [{"IsPartial": False, "Alternatives": [{"Transcript": NORTH}, {"Transcript": SOUTH}]}]
        }
    },
    "deepgram": {"metadata": {}, "results": {"channels": [{"alternatives": []}, {"alternatives": PAIR}]}},
    "deepgram, streaming": {"type": "Results", "is_final": True, "channel": {"alternatives": PAIR}},
    "web speech": {"results": [PAIR]},
    "web speech, its results alone": [PAIR],
    "web speech, one result": PAIR,
}
NOTHING = [
    {},
    {"text": ""},
    {"text": "[unk]"},
    {"alternatives": [{"text": "", "confidence": 212.0}]},
    {"totalBilledTime": "2s", "requestId": "1"},
    {"results": [{"alternatives": [{}]}]},
    {"RecognitionStatus": "NoMatch"},
    {"RecognitionStatus": "InitialSilenceTimeout", "Offset": 0},
    {"results": {"channels": [{"alternatives": [{"transcript": "", "confidence": 0.0}]}]}},
    {"error": "no-speech"},
    {"RecognitionStatus": 1},
    {"NBest": [{"Confidence": 0, "Lexical": "", "Display": ""}, {"Confidence": 0.87, "Lexical": "bye"}]},
    {"text": " Bye.", "segments": [{"text": " Bye.", "avg_logprob": -0.4, "no_speech_prob": 0.8}]},
    {"text": SOUTH, "segments": [{"text": SOUTH, "avg_logprob": -1.3, "no_speech_prob": 0.94}]},
    {"results": {"transcripts": [{"transcript": ""}], "items": []}},
    [[]],
]


@pytest.fixture(scope="module")
def manager(town):
    return DialogManager(town)


def read(asr):
    return dict(parse_request({"session": "a", "asr": asr}).asr)


@pytest.mark.parametrize("vendor", RESULTS)
def test_a_result_is_taken_as_it_comes_and_leaves_room_for_doubt(manager, vendor):
    session = manager.session("a")
    area = session.hear(RESULTS[vendor]).belief.goal["area"]
    assert area["north"] > area["south"] > 0
    assert 0.5 < sum(score for _, score in session.last_turn.asr) < 0.99
    # Read back from a log, the turn is still the one that a retry of the request repeats.
    retry = parse_request(json.dumps({"session": "a", "asr": RESULTS[vendor]}))
    assert Turn.from_json(session.last_turn.to_json()).answers(retry)


@pytest.mark.parametrize("result", NOTHING, ids=str)
def test_silence_and_no_match_are_turns_that_lose_nothing(manager, result):
    session = manager.session()
    session.say(NORTH)
    reply = session.hear(result)
    assert (reply.turn, reply.heard, reply.listen) == (2, (), True)
    assert reply.belief.goal["area"]["north"] > 0.8


def test_separate_confidences_are_conditioned_on_at_most_one_being_right():
    confidences = {"a": 0.975, "b": 0.935, "c": 0.4}
    worlds = {
        right: math.prod(c if r else 1 - c for r, c in zip(right, confidences.values()))
        for right in itertools.product((0, 1), repeat=3)
        if sum(right) <= 1
    }
    expected = {"abc"[right.index(1)]: p / sum(worlds.values()) for right, p in worlds.items() if any(right)}
    result = {"NBest": [{"Lexical": text, "Confidence": c} for text, c in confidences.items()]}
    assert read(result) == pytest.approx(expected)


def test_a_later_entry_that_claims_more_than_the_first_is_no_rival(manager):
    listed = [(0.85, "an Indian restaurant in the centre"), (0.95, "an Italian restaurant in the centre")]
    reply = manager.session().hear({"NBest": [{"Confidence": c, "Lexical": text} for c, text in listed]})
    assert reply.venue["food"] == "indian"


def test_vosk_scores_are_log_likelihoods():
    assert read(VOSK)[NORTH] / read(VOSK)[SOUTH] == pytest.approx(math.exp(529.3 - 527.1))


@pytest.mark.parametrize(
    ("result", "probability"),
    [
        ({"text": NORTH, "result": [{"conf": 0.9}] * 20}, 0.9),
        ({"text": NORTH, "result": [{"conf": 1.0}, {"conf": 0}]}, 0.5),
        (
            {"type": "TurnInfo", "event": "EndOfTurn", "transcript": NORTH, "words": [{"confidence": 0.7}]},
            0.7,
        ),
        ({"text": NORTH, "segments": [{"text": NORTH, "avg_logprob": -0.2, "no_speech_prob": 0.1}]}, 0.737),
        (
            {
                "results": {
                    "transcripts": [{"transcript": NORTH}],
                    "items": [{"type": item["type"], "alternatives": [item]} for item in ITEMS],
                }
            },
            0.9,
        ),
    ],
    ids=["vosk, long", "vosk, with a zero", "deepgram flux", "whisper", "amazon"],
)
def test_a_lone_text_is_as_sure_as_its_words(result, probability):
    assert read(result) == pytest.approx({NORTH: probability}, abs=0.001)


def test_raw_log_scores_only_compare_the_entries():
    request = parse_request({"session": "a", "scale": "log", "asr": [[NORTH, -46.1], [SOUTH, -47.9]]})
    (_, north), (_, south) = request.asr
    assert (north + south, north / south) == pytest.approx((0.9, math.exp(1.8)))


def test_segments_are_joined_and_a_second_channel_is_not():
    def segment(text, confidence, channel):
        return {"alternatives": [{"transcript": text, "confidence": confidence}], "channelTag": channel}

    results = [segment("a hotel", 0.9, 1), segment("a hotel", 0.9, 2), segment(" in the north", 0.5, 1)]
    assert read({"results": results}) == pytest.approx({NORTH: 0.45})


def test_a_doubted_top_alternative_stays_above_those_without_a_confidence():
    found = read([{"transcript": NORTH, "confidence": 0.1}, {"transcript": SOUTH}])
    assert found[NORTH] == pytest.approx(0.1) and found[SOUTH] < 0.1


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        ({"partial": "a ho"}, "interim"),
        ({"is_final": False, "channel": {"alternatives": PAIR}}, "interim"),
        ({"results": [{"alternatives": PAIR, "stability": 0.9}]}, "interim"),
        ({"type": "TurnInfo", "event": "Update", "transcript": "a ho"}, "interim"),
        ({"type": "TurnInfo", "event": "EagerEndOfTurn", "transcript": "a hotel"}, "interim"),
        ({"Transcript": {"Results": [{"IsPartial": True, "Alternatives": []}]}}, "interim"),
        ({"RecognitionStatus": "Error"}, "failed"),
        ({"RecognitionStatus": 4}, "failed.*Error"),
        ({"error": {"code": 403, "message": "billing is off"}}, "billing is off"),
        ({"hypotheses": []}, "found the keys hypotheses"),
        ([{"transcript": "a", "confidence": -0.2}], "from 0 to 1"),
        ([{"transcript": "a", "confidence": math.nan}], "finite"),
        ({"alternatives": [{"transcript": "a"}] * 5000}, "limit"),
        ("{not json", "not JSON"),
    ],
)
def test_a_bad_result_is_refused_with_its_cause(result, cause):
    with pytest.raises(DialogManagerError, match=f"^asr: .*{cause}"):
        read(result)


KEYS = "results alternatives channels channel transcript text confidence NBest RecognitionStatus result error"
KEYS += " segments transcripts items words type Transcript Results Alternatives"
ANYTHING = st.recursive(
    st.none() | st.floats() | st.integers() | st.sampled_from(["", "north", "Success"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=3)
    ),
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(ANYTHING, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), ANYTHING, max_size=2))
def test_any_shape_gives_probabilities_or_a_message(result):
    try:
        scores = read(result).values()
    except DialogManagerError:
        return
    assert all(score >= 0 for score in scores) and sum(scores) <= 1 + 1e-9
