import csv
import io
import json
import shutil
import subprocess
import sys

import pytest

from dialog_manager import DialogManager
from dialog_manager.belief.focus import FocusTracker
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.encoding import Codec
from dialog_manager.engine.corpus_domain import domain_of
from dialog_manager.engine.replay import replay, tracker_outputs
from dialog_manager.errors import DialogManagerError
from dialog_manager.frontends.pipe import run_pipe
from dialog_manager.logs.corpus import read_logs
from dialog_manager.logs.log_writer import LogWriter

REQUESTS = (
    {"text": "somewhere to eat"},
    {"asr": [{"text": "thai food", "score": 0.5}, {"text": "indian food", "score": 0.3}]},
    {"text": ""},
    {"acts": [{"act": "affirm()", "score": 0.7}], "system": "confirm(food=indian)"},
    {"text": "i don't mind"},
    {"text": "anything else?"},
    {"text": "start again"},
    {"acts": "inform(type=hotel,stars>=4)"},
    {"text": "bye"},
    {"text": "a bar"},
)
BOTH = {"acts": [{"act": "inform(area=north)", "score": 0.6}], "asr": ["in the south"]}


@pytest.fixture(scope="module")
def manager(town):
    return DialogManager(town)


def write(path, requests, session="a"):
    path.write_text("".join(json.dumps({"session": session, **fields}) + "\n" for fields in requests))
    return path


def live(manager, folder, requests):
    replies = io.BytesIO()
    with (
        LogWriter(folder / "log.jsonl") as log,
        write(folder / "requests.jsonl", requests).open("rb") as lines,
    ):
        run_pipe(manager, lines, replies, log)
    (folder / "replies.jsonl").write_bytes(replies.getvalue())
    return [(reply["belief"], reply["act"]) for reply in map(json.loads, replies.getvalue().splitlines())]


def replayed(manager, path, **options):
    turns = [turn.to_dict() for each in read_logs(path) for turn in replay(manager.setup, each, **options)]
    return [(turn["belief"], turn["act"]) for turn in turns]


def run(*arguments):
    command = [sys.executable, "-m", "dialog_manager", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize("asr", [False, True])
def test_our_own_log_gives_the_live_beliefs_and_replies(manager, tmp_path, asr):
    expected = live(manager, tmp_path, (*REQUESTS, BOTH))
    assert replayed(manager, tmp_path / "log.jsonl", asr=asr) == expected


def test_so_do_the_requests_alone(manager, tmp_path):
    expected = live(manager, tmp_path, REQUESTS)
    assert replayed(manager, tmp_path / "requests.jsonl") == expected


def test_the_logged_venue_tells_apart_two_of_one_name(tmp_path):
    (tmp_path / "cafes.csv").write_text("name,area,phone\nBean,north,111\nBean,south,222\n")
    slots = '[slots.name]\nrole = "search"\n[slots.area]\n[slots.phone]\nrole = "detail"\n'
    (tmp_path / "ontology.toml").write_text(f'database = "cafes.csv"\n{slots}')
    manager = DialogManager(Domain.load(tmp_path), policy="handcrafted")
    live(manager, tmp_path, [{"acts": "inform(area=south)"}, {"acts": "request(phone)"}])
    assert "phone=222" in replayed(manager, tmp_path / "log.jsonl")[-1][1]


def test_an_asr_list_beside_the_acts_counts_only_when_asked_for(manager, tmp_path):
    path = write(tmp_path / "log.jsonl", [BOTH])
    south = [replayed(manager, path, asr=asr)[0][0]["goal"]["area"].get("south", 0) for asr in (False, True)]
    assert south[0] == 0 and south[1] > 0.3


def test_a_trackers_joint_hypotheses_are_written_by_name(town, tmp_path):
    codec = Codec(town)
    food, area = codec.slot("food"), codec.slot("area")

    class Paired(FocusTracker):
        def joint(self, index, belief):
            values = [-1] * index.goals
            values[food], values[area] = codec.value(food, "thai"), codec.value(area, "dontcare")
            return [(values, 0.7)]

    class Plain:
        def __init__(self, domain):
            focus = FocusTracker.create(domain)
            self.reset, self.update, self.joint = focus.reset, focus.update, Paired(*focus).joint

    (output,) = tracker_outputs(town, Plain, read_logs(write(tmp_path / "log.jsonl", [BOTH])))
    assert output.turns[0].joint == [({"food": "thai", "area": "dontcare"}, 0.7)]


def test_the_focus_tracker_gives_the_official_table(corpora, dstc2_config, tmp_path):
    def rows(path):
        table = csv.reader(path.read_text().splitlines()[1:], skipinitialspace=True)
        return {tuple(row[:5]): float(row[5]) for row in table if row[0] != "basic" and row[5] != "-"}

    flist, track = dstc2_config / "dstc2_dev.flist", tmp_path / "track.json"
    result = run("replay", flist, "--tracker", "focus", "--out", track, "--json")
    assert (result.returncode, json.loads(result.stdout)["turns"]) == (0, 3934)
    assert "ontology_dstc2.json" in result.stderr and "--database" in result.stderr
    run("score", track, flist, "--csv", tmp_path / "table.csv")
    ours = rows(tmp_path / "table.csv")
    for key, official in rows(corpora / "dstc2/official_scores/dstc2_dev.focus.csv").items():
        component, metric, schedule, scheme, _ = key
        featured = (schedule, scheme, metric) == ("2", "a", "roc.v2_ca05") and component != "all"
        # Ranks among values near 0, and thresholds among scores near 1, turn on the last bit.
        if featured or not metric.startswith(("roc", "mrr")):
            assert ours[key] == pytest.approx(official, abs=1e-6), key
        elif (metric, scheme) == ("mrr", "a"):
            assert ours[key] == pytest.approx(official, abs=2e-4), key


def test_calls_with_no_ontology_in_sight_are_not_tracked_as_town_info(dstc2_config, tmp_path):
    shutil.copytree(next(read_logs(dstc2_config / "dstc2_dev.flist")).place, tmp_path / "call")
    with pytest.raises(DialogManagerError, match="--domain"):
        domain_of(read_logs(tmp_path / "call"))


def test_a_bad_line_is_reported_and_the_rest_is_shown_and_written(tmp_path):
    path = write(
        tmp_path / "log.jsonl", [{"text": "thai food"}, {"acts": "inform("}, {"text": "cheap\x1b[2J"}]
    )
    result = run("replay", path, "--out", tmp_path / "track.json", "--seed", 3)
    assert result.returncode == 2 and f"{path}:2: " in result.stderr
    assert "1.00 inform(food=thai)" in result.stdout and "\x1b" not in result.stdout
    assert len(json.loads((tmp_path / "track.json").read_text())["sessions"][0]["turns"]) == 2


def test_one_session_can_be_picked(tmp_path):
    for session in "abcdefg":
        write(tmp_path / f"{session}.jsonl", [{"acts": "inform(type=bar)"}], session)
    document = json.loads(run("replay", tmp_path, "--session", "g", "--json").stdout)
    assert [each["session"] for each in document["replayed"]] == ["g"]
    assert document["replayed"][0]["turns"][0]["belief"]["goal"]["type"]["bar"] > 0.9


def test_out_never_replaces_a_log(tmp_path):
    path = write(tmp_path / "log.jsonl", REQUESTS)
    before = path.read_text()
    assert run("replay", tmp_path, "--out", path).returncode == 2
    assert path.read_text() == before


@pytest.mark.parametrize(
    ("turn", "warning"),
    [
        ({"acts": "inform(breed=collie,size=small,area=north)"}, "no slot 'breed'"),
        (
            {"heard": "inform(area=north)", "format": 1, "act": 'inform(name="Rex")', "venue": "Rex"},
            "no venue 'Rex'",
        ),
        ({"acts": "inform(breed=collie,food=thai,area=north)"}, None),
    ],
)
def test_a_log_of_another_domain_gets_one_warning(turn, warning, tmp_path, caplog):
    (log := tmp_path / "log").write_text("\n".join(json.dumps({"session": key} | turn) for key in "ab"))
    setup = DialogManager.load().setup
    for dialogue in read_logs(log):
        replay(setup, dialogue)
    assert [warning in message for message in caplog.messages] == [True] * bool(warning)
