"""What each release stored opens whole, and gives the beliefs and replies that it gave then.

The folders are never edited. Where a test fails, the product has to learn to read the older file.
"""

import asyncio
import shutil
from contextlib import closing
from pathlib import Path

import numpy as np
import orjson
import pytest
from starlette.requests import HTTPConnection

from dialog_manager.acts import format_acts
from dialog_manager.belief.perceptron import HIDDEN
from dialog_manager.domain.domain import Domain
from dialog_manager.engine.manager import DialogManager
from dialog_manager.engine.migrations import migrated
from dialog_manager.engine.plugins import find_policy
from dialog_manager.engine.replay import replay, tracker_outputs
from dialog_manager.frontends.server.access import Access
from dialog_manager.frontends.service import Service
from dialog_manager.importing.check import check_domain
from dialog_manager.language.wording import wording_faults
from dialog_manager.logs.corpus import read_logs
from dialog_manager.logs.log_writer import LogWriter
from dialog_manager.logs.protocol import parse_request
from dialog_manager.logs.scoring import score
from dialog_manager.logs.turn_log import FORMAT, Turn
from dialog_manager.parameters import ParameterFile
from dialog_manager.policy.inputs import Input
from dialog_manager.store.dialogues import Selection, Store
from tests.released import make

RELEASES = sorted(path.parent for path in make.HERE.glob("*/expected.json"))
DOMAINS = list(make.LOGGED)


def expected(release):
    return orjson.loads((release / "expected.json").read_bytes())


def each(section):
    return [
        pytest.param(release, name, id=f"{release.name}-{name}")
        for release in RELEASES
        for name in expected(release)[section]
    ]


def approximately(data):
    if isinstance(data, dict):
        return {key: approximately(part) for key, part in data.items()}
    if isinstance(data, list):
        return list(map(approximately, data))
    return pytest.approx(data, abs=1e-6) if isinstance(data, float) else data


def manager_of(release, name, as_then=True):
    """Town-Info's dialogues were held under the shipped default, which a later release retrains."""
    if name == "town-info":
        return DialogManager.load(policy=release / "policies/shipped.json" if as_then else None)
    return DialogManager.load(release / name)


def records(path):
    return [Turn.from_json(line) for line in path.read_bytes().splitlines()]


def assert_goes_on(reply, then, as_then):
    assert (reply.turn, reply.act) == (then["turn"], then["act"])
    if as_then:
        assert reply.to_dict()["belief"] == approximately(then["belief"])


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


def test_a_domain_folder_has_its_cells_words_and_policy(release):
    domain = Domain.load(release / "stays")
    assert make.cells(domain) == expected(release)["cells"]
    assert find_policy(domain).name == str(release / "stays/policy.json")
    session = DialogManager(domain).session()
    assert session.start().text == "Welcome to the stays line!"
    assert format_acts(session.say("by the coast").heard[0].acts) == "inform(area=south)"
    findings = check_domain(release / "stays", None, wording_faults)
    assert [finding for finding in findings if finding.level == "error"] == []


def beliefs(folder, then, **parts):
    """After each turn of the call, with the replies that the release gave. A later mask may give others."""
    session = DialogManager(Domain.load(folder / "stays"), **parts).session("a")
    prompts = [{}, *({"system": reply["act"]} for reply in then)]
    requests = (parse_request({"session": "a", **prompt, **own}) for prompt, own in zip(prompts, make.CALL))
    return [session.handle(request).to_dict()["belief"] for request in requests]


@pytest.mark.parametrize(("folder", "name"), each("policies"))
def test_a_policys_model_believes_what_it_did(folder, name):
    then = expected(folder)["policies"][name]
    # From the fourth turn the wishes are such that no venue meets them, which 0.2.0 held against them.
    turns = 3 if "plausibility" in ParameterFile.load(folder / name).tracker.tables else len(then)
    now = beliefs(folder, then, policy=folder / name)
    assert now[:turns] == approximately([reply["belief"] for reply in then[:turns]])


@pytest.mark.parametrize(("folder", "name"), each("policies"))
def test_a_policy_keeps_every_weight(folder, name):
    stored = ParameterFile.load(folder / name).policy
    loaded = find_policy(Domain.load(folder / "stays"), folder / name).file.policy
    assert (loaded.kind, loaded.settings) == (stored.kind, stored.settings)
    for key, table in stored.tables.items():
        np.testing.assert_array_equal(*(each[each != 0] for each in (loaded.tables[key], table)))


def test_a_networks_weights_stay_with_their_inputs():
    stored = ParameterFile.load(make.HERE / "0.1.0/policies/shipped.json")
    then, now = (file.policy.tables["theta"] for file in (stored, migrated(stored)))
    rows = [each[: len(each) // HIDDEN * HIDDEN].reshape(-1, HIDDEN) for each in (then, now)]
    np.testing.assert_array_equal(rows[1][Input.HEARD_REQUEST], rows[0][27])
    np.testing.assert_array_equal(rows[1][len(Input)], rows[0][28])  # the biases
    assert not rows[1][Input.UNHEARD].any()


@pytest.mark.parametrize(("folder", "name"), each("trackers"))
def test_a_tracker_believes_what_it_did(folder, name):
    then = expected(folder)["trackers"][name]
    now = beliefs(folder, then, policy="handcrafted", tracker=folder / name)
    assert now == approximately([reply["belief"] for reply in then])


@pytest.mark.parametrize(("folder", "name"), [*each("policies"), *each("trackers")])
def test_nothing_in_a_parameter_file_is_dropped(folder, name, tmp_path):
    ParameterFile.load(folder / name).save(again := tmp_path / "again.json")
    assert orjson.loads(again.read_bytes()) == orjson.loads((folder / name).read_bytes())


@pytest.mark.parametrize(("folder", "learner"), each("resumed"))
def test_an_interrupted_run_goes_on_from_its_checkpoint(folder, learner, tmp_path):
    shutil.copy(folder / f"checkpoints/{learner}.json.checkpoint", tmp_path)
    domain = Domain.load(folder / "stays")
    training = make.training(domain, learner, tmp_path)
    assert len(training.history) == 2
    (last,) = training.run()
    assert last.reward > expected(folder)["resumed"][learner][0] - 1  # the mask and the learner have improved
    assert find_policy(domain, tmp_path / f"{learner}.json").file.training is None


@pytest.mark.parametrize("name", [*DOMAINS, "labelled"])
def test_nothing_in_a_turn_log_is_dropped(release, name):
    for line in (release / f"{name}.jsonl").read_bytes().splitlines():
        assert orjson.loads(Turn.from_json(line).to_json()) == orjson.loads(line) | {"format": FORMAT}


@pytest.mark.parametrize("name", DOMAINS)
def test_a_turn_log_replays_to_the_beliefs_that_it_had(release, name):
    setup, replayed = manager_of(release, name).setup, {}
    for dialogue in read_logs(release / f"{name}.jsonl"):
        replayed |= {(dialogue.id, turn.logged.number): turn.to_dict() for turn in replay(setup, dialogue)}
    then = expected(release)["replies"][name][:-1]
    assert {key: (turn["logged"], turn["belief"]) for key, turn in replayed.items()} == {
        (reply["session"], reply["turn"]): (reply["act"], approximately(reply["belief"])) for reply in then
    }


@pytest.mark.parametrize("as_then", [True, False], ids=["its policy", "today's default"])
@pytest.mark.parametrize("name", DOMAINS)
def test_a_logged_dialogue_resumes_and_its_log_grows(release, name, as_then, tmp_path):
    log = Path(shutil.copy(release / f"{name}.jsonl", tmp_path))
    turns = [turn for turn in records(log) if turn.session == "open"]
    session = manager_of(release, name, as_then).session(turns=turns)
    reply = session.handle(parse_request(make.NEXT))
    assert_goes_on(reply, expected(release)["replies"][name][-1], as_then)
    with LogWriter(log) as writer:
        writer.write([session.last_turn])
    assert [len(dialogue.turns) for dialogue in read_logs(log)] == [2, 4]


def test_a_labelled_log_is_scored(release):
    domain, dialogues = (
        Domain.load(release / "stays"),
        list(read_logs(release / "labelled.jsonl", labels=True)),
    )
    card = score(tracker_outputs(domain, "focus", dialogues), dialogues, domain)
    assert card.metrics("goal.joint", schedule=1)["n"] == sum(
        turn.turn > 0 for turn in records(release / "labelled.jsonl")
    )


@pytest.mark.parametrize("name", DOMAINS)
def test_a_store_gives_back_every_turn(release, name, tmp_path):
    with closing(Store(shutil.copy(release / "store.sqlite3", tmp_path), create=False)) as store:
        states = [(entry.session, entry.open) for entry in store.entries(Selection(name))]
        (export := tmp_path / "export.jsonl").write_bytes(b"".join(store.export(Selection(name))))
    assert states == [("over", False), ("open", True)]
    stored, piped = (
        {turn for turn in records(log) if turn.turn} for log in (export, release / f"{name}.jsonl")
    )
    assert stored == piped


@pytest.mark.parametrize("as_then", [True, False], ids=["its policy", "today's default"])
@pytest.mark.parametrize("name", DOMAINS)
def test_a_stored_dialogue_goes_on_for_the_holder_of_its_token(release, name, as_then, tmp_path):
    store = Store(shutil.copy(release / "store.sqlite3", tmp_path))
    service = Service(manager_of(release, name, as_then), store, name)
    call = HTTPConnection({"type": "http", "headers": [(b"authorization", f"Bearer {make.TOKEN}".encode())]})
    scope = Access([make.TOKEN]).scope(call, name)

    async def retry_and_go_on():
        async with service.running():
            retry = parse_request(make.LOGGED[name][-1] | {"turn": 3})
            return [await service.turn(scope, request) for request in (retry, parse_request(make.NEXT))]

    retried, reply = asyncio.run(retry_and_go_on())
    *_, last, following = expected(release)["replies"][name]
    assert retried.text == last["text"]
    assert_goes_on(retried, last, as_then)
    assert_goes_on(reply, following, as_then)
