"""Any text, any vendor's result and any run of turns gives a result or one of our own errors.

The seeded run is short. For a longer one: DIALOG_MANAGER_FUZZ=100 pytest tests/fuzz/test_fuzz_language.py
"""

import copy
import math
import os
import random
import time
import tracemalloc
from functools import cache

import orjson
import pytest

from dialog_manager import DialogManager
from dialog_manager.acts import DONTCARE, MAX_TEXT_LENGTH, THIS, format_acts, parse_acts
from dialog_manager.errors import DialogManagerError
from dialog_manager.language import english
from dialog_manager.language.anaphora import points_back
from dialog_manager.logs.protocol import parse_request
from tests.conversations.runner import SCRIPTS, Player
from tests.conversations.tables import OWN, Table

SCALE = int(os.environ.get("DIALOG_MANAGER_FUZZ", "1"))
TABLES = sorted(OWN) if SCALE > 1 else ["town", "cars", "gyms"]
# Caps, far above what any input needs.
MOST_SECONDS, MOST_BYTES = 2.0, 50_000_000

# fmt: off
ODD = [
    *",.?!;:()&/+£$€<>*★'\"\\{}[]@|=-",
    "", "\x00", "\x1b[2J", "\n", "\u202e", "\u200b", "\ufeff", "e\u0301", "İ", "ß", "ﬁ", "東京", "🍕",
    "0", "1", "2", "3", "00", "1.5", "90s", "2nd", "5k", "1e9", "-1", "9" * 400, "٣", "²", "½", "①", "𝟗",
    "1,000", "point", "hundred", "million", "grand", "adults", "@1", "@that", "dontcare", "nan", "{name}",
]
# fmt: on
SMALL_WORDS = sorted(english.COMMON_WORDS | set(english.ORDINALS))
CUES: dict = {}
for _phrase, _cue in english.cues().items():
    CUES.setdefault(_cue, []).append(" ".join(_phrase))
SAID = [
    text for script in SCRIPTS.values() for _, text, _ in script.turns if "(" not in text and ";" not in text
]


class Babble:
    """Text that is made of the right words in the wrong order, with some that are no words at all."""

    def __init__(self, table, seed):
        self.rng, self.domain = random.Random(seed), table.domain
        self.own = [
            text for script in SCRIPTS.values() if script.table == table.name for _, text, _ in script.turns
        ]
        self.own = [text for text in self.own if text in SAID]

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
                lambda: rng.choice(rng.choice(SAID).split() or ODD),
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
            return " ".join(rng.choice(rng.choice([SAID, self.own])) for _ in range(rng.choice([1, 1, 2])))
        return rng.choice(" " * 8 + ",-").join(self.piece() for _ in range(rng.choice([1, 2, 3, 4, 6, 12])))

    def long_text(self):
        """A few pieces over and over, which is what makes a rule that looks far around it slow."""
        joint = self.rng.choice([" ", " ", " ", ""])
        unit = joint.join(self.piece() for _ in range(self.rng.randint(1, 4))) + joint or "a"
        return (unit * (MAX_TEXT_LENGTH // len(unit) + 1))[:MAX_TEXT_LENGTH]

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
    babble, understanding = Babble(table, f"text {name} {SCALE}"), manager.setup.language.understanding
    for _ in range(400 * SCALE):
        text, system = babble.text(), babble.system()
        print(ascii(text), system)
        assert_well_formed(understanding.text(text, parse_acts(system)), table.domain, system)


@pytest.mark.parametrize("name", TABLES)
def test_the_longest_texts_are_answered_in_bounded_time_and_can_be_logged(load, name):
    manager, table = load(name)
    babble = Babble(table, f"long {name} {SCALE}")
    for _ in range(3 * SCALE):
        player, text = Player(manager, table), babble.long_text()
        print(ascii(text[:200]))
        player.say(babble.item()[1], expected=None)
        began = time.thread_time()
        player.reply = player.session.say(text)
        assert time.thread_time() - began < MOST_SECONDS
        assert len(player.reply.text) < 2000
        assert manager.session("script", player.logged()).belief == player.session.belief


def test_the_longest_text_takes_bounded_memory(load):
    manager, _ = load("town")
    session = manager.session()
    session.say("a chepa hotel")  # loads the dictionary
    tracemalloc.start()
    try:
        session.say(("not thai or 3 stars near sakurra, " * 300)[:MAX_TEXT_LENGTH])
        assert tracemalloc.get_traced_memory()[1] < MOST_BYTES
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", TABLES)
def test_any_run_of_turns_gets_true_sentences_and_follows_from_its_log(load, name):
    manager, table = load(name)
    babble = Babble(table, f"session {name} {SCALE}")
    rng = babble.rng
    for _ in range(3 * SCALE):
        player = Player(manager, table)
        for _ in range(12):
            scores = sorted((rng.random() ** 3 for _ in range(rng.choice([0, 0, 0, 1, 3]))), reverse=True)
            said = (
                {"asr": [(babble.text(), score) for score in scores]} if scores else {"text": babble.text()}
            )
            said |= {"system": babble.system()} if rng.random() < 0.05 else {}
            print(ascii(said))
            player.take(parse_request({"session": "script", **said}), expected=None)
            assert orjson.dumps(player.reply.to_dict())
        player.assert_follows_from_the_log()


ALTERNATIVES = [{"transcript": "thai food", "confidence": 0.9}, {"transcript": "tie food"}]
RESULTS = [
    {"text": "north", "result": [{"word": "north", "conf": 0.8}]},
    {"alternatives": [{"text": "north", "confidence": 210.5}, {"text": "fourth", "confidence": 208.0}]},
    {"results": [{"alternatives": ALTERNATIVES, "isFinal": True, "channelTag": 1}] * 2, "requestId": "1"},
    {"results": {"channels": [{"alternatives": ALTERNATIVES}]}, "metadata": {}},
    {"channel": {"alternatives": ALTERNATIVES}, "is_final": True},
    {"RecognitionStatus": "Success", "NBest": [{"Display": "Thai.", "Lexical": "thai", "Confidence": 0.7}]},
    {"error": {"message": "quota"}},
    [ALTERNATIVES, ALTERNATIVES],
    ALTERNATIVES,
]
JUNK = [None, True, 0, -1, 1, 0.5, 1e308, -1e308, 10**400, math.nan, math.inf, "", "x", [], {}, [[]], [{}]]
KEYS = ["text", "score", "partial", "stability", "type", "err_msg", "DisplayText", "transcript", "results"]


def mutated(rng, node):
    """With one part replaced, dropped, repeated or added."""
    if isinstance(node, dict | list) and node and rng.random() < 0.85:
        node, key = copy.copy(node), rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if (draw := rng.random()) < 0.1:
            del node[key]
        elif draw < 0.2 and isinstance(node, dict):
            node[rng.choice(KEYS)] = rng.choice([*JUNK, *RESULTS])
        elif draw < 0.2:
            node *= rng.choice([2, 60])
        else:
            node[key] = mutated(rng, node[key])
        return node
    return rng.choice([*JUNK, rng.choice(RESULTS), "thai " * 1500])


def test_any_vendors_result_gives_a_list_of_probabilities_or_our_own_error():
    rng, read = random.Random(SCALE), 0
    for _ in range(1500 * SCALE):
        result = rng.choice(RESULTS)
        for _ in range(rng.randint(1, 3)):
            result = mutated(rng, result)
        began = time.thread_time()
        try:
            asr = parse_request({"session": "a", "asr": result}).asr
        except DialogManagerError as error:
            assert 0 < len(str(error)) < 400
        else:
            read += 1
            assert all(score >= 0 for _, score in asr)
            assert sum(score for _, score in asr) <= 1 + 1e-9
        assert time.thread_time() - began < MOST_SECONDS
    assert read > 100 * SCALE, "the mutations are too wild to reach the readers"
