import json

import pytest

from dialog_manager.engine.plugins import DEFAULT_POLICY, SHIPPED
from dialog_manager.engine.session import Session
from dialog_manager.logs.protocol import parse_request
from tests.fuzz.dialogues import RELEASE, check_reply, setup_of
from tests.fuzz.mutation import damaged, damaged_json, fuzz
from tests.released.make import CALL

KINDS = ["buds", "his", "focus", "shared", "softmax", "handcrafted", "theta", "area", "north"]
FILES = [
    DEFAULT_POLICY,
    "stays/policy",
    "policies/nabc",
    "policies/enac",
    "trackers/buds",
    "trackers/his",
    "trackers/his-plus",
]


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_parameter_file_holds_a_dialogue_or_is_refused(name, stays, tmp_path):
    source = SHIPPED / f"{name}.json" if name == DEFAULT_POLICY else RELEASE / f"{name}.json"
    document, path = json.loads(source.read_bytes()), tmp_path / "file.json"
    parts = [part for part in ("policy", "tracker") if part in document]

    def make(rng):
        if rng.random() < 0.3:
            return damaged_json(document, rng, KINDS)
        part = rng.choice(parts)
        return json.dumps(document | {part: damaged(document[part], rng, KINDS)}).encode()

    def load(data):
        path.write_bytes(data)
        return setup_of(stays, path) if "policy" in parts else setup_of(stays, "handcrafted", path)

    def talk(setup):
        session = Session(setup, "a")
        for request in CALL[:5]:
            check_reply(session.handle(parse_request({"session": "a", "acts": request["acts"]})))

    fuzz(25, make, load, talk)
