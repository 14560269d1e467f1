"""Any text, any vendor's result and any run of turns gives a result or one of our own errors."""

from functools import cache

import orjson
import pytest

from dialog_manager import DialogManager
from dialog_manager.acts import DONTCARE, MAX_TEXT_LENGTH, THIS, format_acts, parse_acts
from dialog_manager.language import english
from dialog_manager.language.anaphora import points_back
from dialog_manager.logs.protocol import parse_request
from tests.conversations.runner import SCRIPTS, Player
from tests.conversations.tables import OWN, Table
from tests.fuzz.mutation import DEPTH, TEXTS, damaged, fuzz

TABLES = sorted(OWN) if DEPTH > 1 else ["town", "cars", "gyms"]
ODD = [text for text in TEXTS if text != "\ud800"]  # which no JSON can carry
ODD += [*"?!:&+€", "\u202e", "ﬁ", "①", "𝟗", "1.5", "90s", "2nd", "point", "hundred", "grand", "adults"]
SMALL_WORDS = sorted(english.COMMON_WORDS | set(english.ORDINALS))
CUES: dict = {}
for _phrase, _cue in english.cues().items():
    CUES.setdefault(_cue, []).append(" ".join(_phrase))


@cache
def said_about(table=None):
    scripts = (script for script in SCRIPTS.values() if table in (None, script.table))
    return [line.text for script in scripts for line in script.turns]


class Babble:
    """Text that is made of the right words in the wrong order, with some that are no words at all."""

    def __init__(self, table, rng):
        self.rng, self.domain = rng, table.domain
        self.own = said_about(table.name)

    def item(self):
        slot = self.rng.choice(self.domain.ontology.goal_slots)
        return slot, self.rng.choice(self.domain.values(slot))

    def piece(self):
        rng = self.rng
        return rng.choice(
            [
                lambda: rng.choice(rng.choice(list(CUES.values()))),
                lambda: rng.choice(rng.choice(list(CUES.values()))),
                lambda: self.item()[1],
                lambda: self.slip(self.item()[1]),
                lambda: rng.choice(list(self.domain.ontology.slots)).replace("_", " "),
                lambda: rng.choice(SMALL_WORDS),
                lambda: rng.choice(rng.choice(said_about()).split() or ODD),
                lambda: rng.choice(ODD),
                lambda: chr(rng.randrange(0xD800)),
            ]
        )()

    def slip(self, text):
        at = self.rng.randrange(len(text) + 1)
        return text[:at] + self.rng.choice(["", "e", *ODD]) + text[at + 1 :]

    def text(self):
        rng = self.rng
        if rng.random() < 0.4:
            return " ".join(
                rng.choice(rng.choice([said_about(), self.own])) for _ in range(rng.choice([1, 1, 2]))
            )
        return rng.choice(" " * 8 + ",-").join(self.piece() for _ in range(rng.choice([1, 2, 3, 4, 6, 12])))

    def long_text(self):
        """A few pieces over and over, which is what makes a rule that looks far around it slow."""
        joint = self.rng.choice([" ", " ", " ", ""])
        unit = joint.join(self.piece() for _ in range(self.rng.randint(1, 4))) + joint or "a"
        return (unit * (MAX_TEXT_LENGTH // len(unit) + 1))[:MAX_TEXT_LENGTH]

    def request(self):
        scores = [self.rng.random() ** 3 for _ in range(self.rng.choice([0, 0, 0, 1, 3]))]
        said = {"asr": [(self.text(), score) for score in scores]} if scores else {"text": self.text()}
        return {"session": "script", **said, "system": self.system() if self.rng.random() < 0.05 else None}

    def system(self):
        (slot, value), name = self.item(), self.rng.choice(self.domain.values("name"))
        acts = ["hello()", "reqmore()", "request(nonsense)", f"request({slot})", f'confirm({slot}="{value}")']
        acts += [f'select({slot}="{value}",{slot}=dontcare)', f'inform(name="{name}")', "inform(name=none)"]
        return self.rng.choice(acts)


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    @cache
    def loaded(name):
        table = Table(name, OWN[name], tmp_path_factory.mktemp(name))
        return DialogManager(table.domain), table

    return loaded


def assert_well_formed(heard, domain, system=""):
    assert 0 < sum(hypothesis.score for hypothesis in heard) <= 1 + 1e-9
    for acts in (hypothesis.acts for hypothesis in heard):
        assert parse_acts(format_acts(acts)) == acts
        for item in (item for act in acts if act.type != "unknown" for item in act.items):
            if item.slot != THIS and item.slot not in system and item.op in ("=", "!="):
                assert item.slot in domain.ontology.slots
                special = item.value in (None, DONTCARE) or points_back(item)
                assert special or item.value in domain.values(item.slot)


@pytest.mark.parametrize("name", TABLES)
def test_any_text_gives_probabilities_and_only_what_the_domain_holds(load, name):
    manager, table = load(name)

    def make(rng):
        babble = Babble(table, rng)
        return babble.text(), babble.system()

    def use(said):
        text, system = said
        heard = manager.setup.language.understander.text(text[:MAX_TEXT_LENGTH], parse_acts(system))
        assert_well_formed(heard, table.domain, system)

    fuzz(300, make, None, use)


@pytest.mark.parametrize("name", TABLES)
def test_the_longest_texts_get_short_replies_and_can_be_resumed(load, name):
    manager, table = load(name)

    def make(rng):
        babble = Babble(table, rng)
        return babble.item()[1], babble.long_text()

    def use(texts):
        player = Player(manager, table)
        assert all(len(player.session.say(text).text) < 2000 for text in texts)
        assert manager.session("script", player.logged()).belief == player.session.belief

    fuzz(2, make, None, use)


@pytest.mark.parametrize("name", TABLES)
def test_any_run_of_turns_gets_true_sentences_and_follows_from_its_log(load, name):
    manager, table = load(name)

    def make(rng):
        babble = Babble(table, rng)
        return [babble.request() for _ in range(12)]

    def use(requests):
        player = Player(manager, table)
        for request in requests:
            player.take(parse_request(request), expected=None)
            assert orjson.dumps(player.reply.to_dict())
        player.assert_follows_from_the_log()

    fuzz(3, make, None, use)


ALTERNATIVES = [{"transcript": "thai food", "confidence": 0.9}, {"transcript": "tie food"}]
ITEMS = [{"content": "thai", "confidence": "0.9"}]
RESULTS = [
    {"text": "north", "result": [{"word": "north", "conf": 0.8}]},
    {"alternatives": [{"text": "north", "confidence": 210.5}, {"text": "fourth", "confidence": 208.0}]},
    {"results": [{"alternatives": ALTERNATIVES, "isFinal": True, "channelTag": 1}] * 2, "requestId": "1"},
    {"results": {"channels": [{"alternatives": ALTERNATIVES}]}, "metadata": {}},
    {"channel": {"alternatives": ALTERNATIVES}, "is_final": True},
    {"RecognitionStatus": "Success", "NBest": [{"Display": "Thai.", "Lexical": "thai", "Confidence": 0.7}]},
    {"type": "TurnInfo", "event": "EndOfTurn", "transcript": "thai", "words": [{"confidence": 0.7}]},
    {"type": "Results", "channel": {"alternatives": ALTERNATIVES}, "is_final": True, "speech_final": False},
    {
        "text": "thai",
        "segments": [{"text": "thai", "avg_logprob": -0.3, "no_speech_prob": 0.1, "compression_ratio": 1.1}],
    },
    {
        "results": {
            "transcripts": [{"transcript": "thai"}],
            "items": [{"type": "word", "alternatives": ITEMS}],
        }
    },
    {
        "results": {
            "transcripts": [],
            "segments": [{"alternatives": [{"transcript": "thai", "items": ITEMS}]}],
        }
    },
    {
        "Transcript": {
            "Results": [
                {"ChannelId": "0", "Alternatives": [{"Transcript": "thai", "Items": [{"Confidence": 0.9}]}]}
            ]
        }
    },
    {"error": {"message": "quota"}},
    [ALTERNATIVES, ALTERNATIVES],
    ALTERNATIVES,
]
KEYS = ["text", "score", "partial", "stability", "type", "err_msg", "DisplayText", "transcript", "results"]
KEYS += ["segments", "items", "Results", "TranscriptEvent", "IsPartial", "UtteranceEnd", "TurnInfo"]


def test_any_vendors_result_gives_a_list_of_probabilities_or_our_own_error():
    def use(request):
        assert all(score >= 0 for _, score in request.asr)
        assert sum(score for _, score in request.asr) <= 1 + 1e-9

    fuzz(
        1500,
        lambda rng: damaged(rng.choice(RESULTS), rng, KEYS),
        lambda result: parse_request({"session": "a", "asr": result}),
        use,
    )
