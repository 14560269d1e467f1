import json
import shutil
import sqlite3
from contextlib import closing, suppress

import orjson
import pytest

from dialog_manager.engine.replay import replay, tracker_outputs
from dialog_manager.engine.session import Session
from dialog_manager.engine.setup import Language
from dialog_manager.frontends.replay_view import dialogue_lines
from dialog_manager.learning.trackers.fitting import labelled_episodes
from dialog_manager.logs.corpus import count_dialogues, read_logs
from dialog_manager.logs.scoring import score_files
from dialog_manager.logs.scoring.report import summarise, worst_dialogues
from dialog_manager.logs.tracker_output import write_tracker_output
from dialog_manager.store.dialogues import Scope, Selection, Store
from tests.fuzz.dialogues import RELEASE, check_reply, setup_of
from tests.fuzz.mutation import NUMBERS, TEXTS, damaged, damaged_bytes, damaged_json, fuzz
from tests.fuzz.test_fuzz_requests import ACTS, REQUESTS

LABELLED = RELEASE / "labelled.jsonl"
WORDS = [
    *ACTS,
    "area",
    "stars",
    "phone",
    "Area",
    "north",
    ">3",
    "<x",
    "byname",
    "restart()",
    "bye()",
    "The Anchor #2",
]


def dstc(*acts):
    return [{"act": act, "slots": list(slots)} for act, *slots in acts]


def call_turn(prompt, said):
    asr, slu = {"asr-hyp": "north", "score": -1.0}, {"slu-hyp": said, "score": 0.6}
    live = {"asr-hyps": [asr], "slu-hyps": [slu, {"slu-hyp": [], "score": 0.3}]}
    return {"output": {"transcript": "Well?", "dialog-acts": prompt}, "input": {"live": live}}


NORTH = dstc(("inform", ["area", "north"]))
CALL = {
    "log.json": [
        call_turn(dstc(("request", ["slot", "area"])), NORTH),
        call_turn(dstc(("offer", ["name", "Eastwood"]), ("inform", ["stars", 3])), dstc(("reqalts",))),
        call_turn(dstc(("canthelp", ["area", "north"])), dstc(("inform", ["this", "dontcare"]))),
    ],
    "label.json": [
        {
            "goal-labels": {"area": "north"},
            "method-label": "byconstraints",
            "requested-slots": ["phone"],
            "semantics": {"json": NORTH},
        }
    ]
    * 3,
}


def damaged_log(paths, rng):
    records = [json.loads(line) for line in rng.choice(paths).read_bytes().splitlines()[:8]]
    if rng.random() < 0.2:
        records.insert(rng.randrange(len(records)), rng.choice(REQUESTS) | {"session": records[0]["session"]})
    lines = [json.dumps(record).encode() for record in records]
    at = rng.randrange(len(lines))
    lines[at] = damaged_json(records[at], rng, WORDS)
    if rng.random() < 0.2:
        lines.insert(rng.randrange(len(lines)), rng.choice(lines))
    return b"\n".join(lines)


def write(path, data):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data)
    return path


def replayed(setup, folder, path):
    """What follows a bad line is read too, so that is tried before the fault is raised."""
    faults = []
    assert count_dialogues(path) >= 0
    for dialogue in read_logs(path, on_error=faults.append):
        turns = replay(setup, dialogue, asr=True)
        orjson.dumps([turn.to_dict() for turn in turns])
        assert list(dialogue_lines(dialogue, turns))
    if faults:
        assert all(str(fault).startswith(str(folder)) for fault in faults), "a fault names its place"
        raise faults[0]


def check_scores(cards):
    (summary,) = summarise(cards)
    assert all(metrics["n"] == 0 or 0 <= metrics["acc"] <= 1 for metrics in summary.values())
    assert all(metrics["n"] == 0 or 0 <= metrics["l2"] < 2.001 for metrics in summary.values())
    worst_dialogues(cards[0], 3)
    list(cards[0].table())


@pytest.fixture
def few_resamples(monkeypatch):
    monkeypatch.setattr("dialog_manager.logs.scoring.report.RESAMPLES", 5)


def write_track(path, domain, log, tracker="focus"):
    with write_tracker_output(path) as add:
        for output in tracker_outputs(domain, tracker, read_logs(log)):
            add(*output)
    return path


def test_a_damaged_turn_log_is_replayed_or_its_line_is_named(stays, tmp_path):
    setup = setup_of(stays, "handcrafted", "focus")
    fuzz(
        70,
        lambda rng: damaged_log([RELEASE / "stays.jsonl", LABELLED], rng),
        lambda data: replayed(setup, tmp_path, write(tmp_path / "log.jsonl", data)),
    )


def test_a_damaged_call_or_list_of_calls_is_replayed_or_named(stays, tmp_path):
    setup = setup_of(stays, "handcrafted", "focus")

    def make(rng):
        log = {"session-id": "call", "turns": CALL["log.json"]}
        if rng.random() < 0.2:
            return json.dumps(log).encode(), damaged_bytes(b"call\ncall\n", rng).replace(b"/", b"")
        return damaged_json(log, rng, [*WORDS, "select", "impl-conf", "restart", "slot"]), b"call"

    def load(files):
        write(tmp_path / "data/call/log.json", files[0])
        replayed(setup, tmp_path, write(tmp_path / "scripts/config/calls.flist", files[1]))

    (tmp_path / "data").mkdir(), (tmp_path / "scripts").mkdir()
    fuzz(100, make, load)


@pytest.mark.parametrize("kind", ["turn log", "call"])
def test_damaged_labels_are_scored_and_fitted_or_refused(kind, stays, tmp_path, few_resamples):
    call, language = tmp_path / "call", Language(stays)
    write(call / "log.json", json.dumps({"session-id": "call", "turns": CALL["log.json"]}).encode())
    records = [json.loads(line) for line in LABELLED.read_bytes().splitlines()[1:4]]
    log = write(tmp_path / "log.jsonl", b"\n".join(map(orjson.dumps, records)))
    source, labels = (call, call / "label.json") if kind == "call" else (log, log)
    track = write_track(tmp_path / "track.json", stays, source)

    def make(rng):
        if kind == "call":
            return damaged_json({"session-id": "call", "turns": CALL["label.json"]}, rng, WORDS)
        changed = records[0] | {"label": damaged(records[0]["label"], rng, WORDS)}
        return "\n".join(map(json.dumps, [changed, *records[1:]])).encode()

    def load(data):
        write(labels, data)
        check_scores(score_files([track], source))
        labelled_episodes(language, list(read_logs(source, labels=True)))

    fuzz(60, make, load)


def test_damaged_tracker_output_is_scored_or_refused(stays, tmp_path, few_resamples):
    track = write_track(tmp_path / "track.json", stays, LABELLED, "his")
    document = json.loads(track.read_bytes())
    fuzz(
        60,
        lambda rng: damaged_json(document, rng, WORDS),
        lambda data: score_files([write(track, data)], LABELLED),
        check_scores,
    )


def test_a_damaged_store_goes_on_or_says_that_it_is_damaged(stays, tmp_path):
    setup, path = setup_of(stays, "handcrafted", "focus"), tmp_path / "store.sqlite3"
    good = (RELEASE / "store.sqlite3").read_bytes()
    with closing(Store(shutil.copy(RELEASE / "store.sqlite3", path))) as store:
        entry = next(store.entries(Selection("stays", session="open")))
        scope = Scope(entry.domain, entry.account, entry.owner)
        record = store.log(store.head(scope, "open"))[-1].to_dict()
    in_use = [at for at, byte in enumerate(good) if byte]
    columns = {
        "format": ["format"],
        "dialogues": ["id", "domain", "owner", "session", "turns", "size", "ended", "updated", "expires"],
        "turns": ["turn", "record"],
    }

    def make(rng):
        """A torn page, or an edit by another program."""
        table = rng.choice(["format", "dialogues", "dialogues", "turns", "turns"])
        if (roll := rng.random()) < 0.3:
            return rng.choice(in_use), rng.randbytes(rng.choice((1, 4)))
        if roll < 0.4:
            return f"DELETE FROM dialog_manager_{table} WHERE rowid % 2 = ?", rng.randrange(2)
        if roll < 0.6:
            value = damaged_json(record, rng, WORDS).decode(errors="replace")
            return "UPDATE dialog_manager_turns SET record = ? WHERE turn = 3", value
        value = rng.choice([b"\xff", *NUMBERS[:-3], *TEXTS[:3], "x"])
        return f"UPDATE OR IGNORE dialog_manager_{table} SET {rng.choice(columns[table])} = ?", value

    def load(damage):
        where, what = damage
        for file in tmp_path.iterdir():
            file.unlink()
        write(path, good[:where] + what + good[where + len(what) :] if isinstance(where, int) else good)
        if isinstance(where, str):
            with closing(sqlite3.connect(path)) as other, suppress(sqlite3.IntegrityError), other:
                other.execute(where, (what,))
        with closing(Store(path)) as store:
            orjson.dumps(list(store.entries(Selection())))
            list(store.export(Selection()))
            head = store.head(scope, "open")
            session = Session(setup, "open", store.log(head) if head else ())
            check_reply(session.act("request(phone)"))
            if head and not head.ended:
                store.append(head, session.last_turn, 60)
            store.sweep()

    fuzz(100, make, load)
