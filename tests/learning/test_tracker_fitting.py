import json
import subprocess
import sys
from itertools import islice

import numpy as np
import pytest

from dialog_manager import DialogManager, compiled
from dialog_manager.belief.buds_model import handcrafted_tables
from dialog_manager.belief.his.model import Settings
from dialog_manager.domain.index import index_of
from dialog_manager.engine.plugins import find_tracker
from dialog_manager.engine.replay import tracker_outputs
from dialog_manager.engine.setup import Language
from dialog_manager.errors import LogError
from dialog_manager.learning.trackers.buds import BudsProblem
from dialog_manager.learning.trackers.descent import step_rule
from dialog_manager.learning.trackers.examples import Error
from dialog_manager.learning.trackers.fitting import Options, fit
from dialog_manager.learning.trackers.his import HisProblem, occurrences
from dialog_manager.learning.trackers.recording import episodes
from dialog_manager.logs.corpus import read_logs
from dialog_manager.logs.scoring import score
from dialog_manager.parameters import ParameterFile


def run(*arguments):
    command = [sys.executable, "-m", "dialog_manager", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.fixture(autouse=True)
def compiling():
    with compiled.interpreted():  # which puts back, afterwards, whatever was chosen before
        compiled.enable()
        yield


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    path = tmp_path_factory.mktemp("logs") / "simulated.jsonl"
    options = "--dialogues 150 --error-rate 0.35 --policy handcrafted --tracker buds"
    assert run("simulate", *options.split(), "--out", path).returncode == 0
    return path


@pytest.fixture(scope="module")
def dialogues(log):
    return list(read_logs(log, labels=True))


def replayed(domain, part, dialogues, folder, asr=False):
    ParameterFile(tracker=part).save(folder / "tracker.json")
    return score(tracker_outputs(domain, folder / "tracker.json", dialogues, asr=asr), dialogues)


@pytest.mark.parametrize("goal_change", [False, True])
def test_the_cascading_gradient_matches_finite_differences(town, dialogues, goal_change):
    some = list(episodes(Language(town), dialogues[:8]))
    for number, example in enumerate(example for episode in some for example in episode.examples):
        hypotheses = example.observation.hypotheses
        if number % 3 == 0:
            hypotheses["from_asr"][1:] = True
            hypotheses["score"] /= 2
        elif number % 7 == 0:
            hypotheses["score"] = np.arange(len(hypotheses)) == 0
    counts = occurrences(town, some)
    settings = Settings(goal_change=goal_change, hidden=4 * goal_change, two_lists=True, occurrences=counts)
    problem, rng = HisProblem(town, settings, slot_weight=0.5), np.random.default_rng(0)
    weights = rng.normal(0, 0.2, problem.weights.shape)

    def cost_and_partitions(episode, at):
        problem.weights[:] = at
        cost = problem.cost([episode])
        kept = [
            sorted(map(bytes, work.lattice.goals[layer, : work.lattice.sizes[layer]]))
            for work in problem.cascade.workspaces[: len(episode.examples)]
            for layer in range(work.turn[0].layers + 1)
        ]
        return cost, kept

    for name, table in problem.model.tables(settings).items():
        problem.weights[:] = 0
        table[:] = rng.normal(size=table.shape)
        direction, slopes = problem.weights.copy(), []
        for episode in some:
            above, kept = cost_and_partitions(episode, weights + 1e-7 * direction)
            below, kept_below = cost_and_partitions(episode, weights - 1e-7 * direction)
            if kept == kept_below:  # where a tie in pruning falls the other way, the cost jumps
                problem.weights[:] = weights
                slopes.append(problem.gradient([episode])[0] @ direction)
                assert slopes[-1] == pytest.approx((above - below) / 2e-7, rel=1e-5, abs=1e-7), name
        assert len(slopes) >= 6 and any(slopes) == (name != "mixture" or not goal_change)


@pytest.mark.parametrize("tracker", ["his", "his-plus", "buds"])
def test_a_fit_improves_on_its_start_for_dialogues_that_it_has_not_seen(town, dialogues, tmp_path, tracker):
    def l2(passes):
        part = fit(town, dialogues[:100], Options(tracker, passes=passes, restarts=1)).part
        return replayed(town, part, dialogues[100:], tmp_path).metrics("goal.joint")["l2"]

    assert l2(4) < l2(0) - 0.005


@pytest.mark.parametrize("tracker", ["his", "his-plus", "buds"])
def test_fitting_measures_what_replay_and_score_measure(dstc2, dstc2_config, tmp_path, tracker):
    calls = list(islice(read_logs(dstc2_config / "dstc2_train.flist", labels=True), 30))
    fitted = fit(dstc2, calls, Options(tracker, passes=2, restarts=1))
    card = replayed(dstc2, fitted.part, calls, tmp_path)
    assert fitted.after["goal_l2"] == pytest.approx(card.metrics("goal.joint", 1)["l2"], abs=1e-3)
    assert fitted.after["goal_acc"] == pytest.approx(card.metrics("goal.joint", 1)["acc"], abs=1e-2)
    assert fitted.after["method_l2"] == pytest.approx(card.metrics("method", 1)["l2"], abs=1e-3)


def test_the_asr_lists_lower_the_error_of_the_shipped_tracker(dstc2, dstc2_config):
    calls = list(islice(read_logs(dstc2_config / "dstc2_dev.flist", labels=True), 150))
    without, with_asr = (
        score(tracker_outputs(dstc2, "his-plus", calls, asr=asr), calls).metrics("goal.joint")["l2"]
        for asr in (False, True)
    )
    assert with_asr < without - 0.02


def test_nudging_three_buds_weights_at_once_gives_each_its_own_derivative(town, dialogues):
    some = list(episodes(Language(town), dialogues[:5]))
    problem = BudsProblem(index_of(town), handcrafted_tables())
    gradient, weights = problem.gradient(some)[0], problem.weights.copy()
    direction = np.random.default_rng(0).normal(size=len(weights))
    costs = []
    for nudge in (1e-5, -1e-5):
        problem.weights[:] = weights + nudge * direction
        costs.append(problem.cost(some))
    assert gradient @ direction == pytest.approx((costs[0] - costs[1]) / 2e-5, rel=1e-2)
    assert problem.errors(some)[Error.GOAL] > 0


def test_a_step_that_raises_the_cost_is_undone_and_cut_to_a_tenth():
    class Bowl:
        weights = np.ones(1)

        def cost(self, episodes):
            return 5 * float(self.weights[0]) ** 2

        def gradient(self, episodes):
            return 10 * self.weights, self.cost(episodes)

    costs = list(step_rule(Bowl(), [None], 3, 1, np.random.default_rng(0)))
    assert costs == pytest.approx([5, 5 * 0.5**2, 5 * 0.25**2])


def test_restarts_differ_and_the_lowest_is_kept(town, dialogues):
    fitted = fit(town, dialogues[:30], Options("his", passes=2, restarts=3))
    finals = [costs[-1] for costs in fitted.costs]
    kept = sum(fitted.after[key] for key in ("goal_l2", "method_l2", "requested_l2")) / 2
    assert len(set(finals)) == 3 and kept == pytest.approx(min(finals))


def test_going_on_from_a_tracker_starts_at_its_weights(town, dialogues):
    fitted = fit(town, dialogues[:10], Options("his-plus", passes=0, start="his-plus"))
    for name, table in find_tracker(town, "his-plus").file.tracker.tables.items():
        assert np.array_equal(fitted.part.tables[name], table)


def test_the_command_writes_the_same_usable_file_for_the_same_seed(log, tmp_path):
    out, written = tmp_path / "mine.json", []
    for _ in range(2):
        done = run("fit", log, "--tracker", "his", "--passes", 1, "--seed", 3, "--out", out, "--json")
        assert done.returncode == 0 and "pass 1" in done.stderr
        written.append(out.read_bytes())
    document = json.loads(done.stdout)
    assert written[0] == written[1] and document["after"]["goal_l2"] < document["before"]["goal_l2"]
    assert "--seed 3" in ParameterFile.load(out).recipe["command"] and str(tmp_path) not in out.read_text()
    assert run("replay", log, "--tracker", out, "--summary").returncode == 0


GOOD = {"session": "a", "acts": "inform(food=thai)", "label": {"goal": {"food": "thai"}}}


@pytest.mark.parametrize(
    ("line", "options", "message"),
    [
        ({"session": "a", "acts": "inform(food=thai)"}, [], "label"),
        (GOOD | {"label": {"goal": {"food": "martian"}}}, [], "dialogue a, turn 1: 'martian' is not a value"),
        (GOOD | {"acts": "null()"}, [], "no turn to learn from"),
        (GOOD, ["--asr"], "--asr needs"),
        (GOOD, ["--tracker", "focus"], "choose from his, his-plus, buds"),
        (GOOD, ["--start", "his"], "another kind of tracker"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(tmp_path, line, options, message):
    (tmp_path / "log.jsonl").write_text(json.dumps(line))
    done = run("fit", tmp_path / "log.jsonl", "--out", tmp_path / "out.json", *options)
    assert done.returncode == 2 and message in done.stderr and "Traceback" not in done.stderr
    assert not (tmp_path / "out.json").exists()


def test_the_log_is_not_written_over(log):
    before = log.read_bytes()
    done = run("fit", log, "--out", log)
    assert done.returncode == 2 and "is not a tracker" in done.stderr and log.read_bytes() == before


def relabelled(log, folder, change):
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    lines = [line | {"label": change(line)} if "label" in line else line for line in lines]
    (path := folder / "relabelled.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return list(read_logs(path, labels=True))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda line: {"transcription": "thai food"}, "turn 1: the label has no goal"),
        (lambda line: {"acts": line["label"]["acts"]}, "turn 1: the label has no goal"),
        (lambda line: line["label"] if line["turn"] < 3 else {}, "turn 3: the label has no goal"),
        (lambda line: {"goal": {}}, "every label's goal is empty"),
    ],
)
def test_labels_without_goals_are_refused(town, log, tmp_path, change, message):
    with pytest.raises(LogError, match=message):
        fit(town, relabelled(log, tmp_path, change), Options())


def test_buds_plus_asks_for_the_true_acts_before_it_fits_anything(town, log, tmp_path):
    calls = relabelled(log, tmp_path, lambda line: {"goal": line["label"]["goal"]})
    with pytest.raises(LogError, match="needs the true `acts`"):
        fit(town, calls[:5], Options("buds-plus"), progress=lambda *_: pytest.fail("it has begun"))


@pytest.mark.parametrize("tracker", ["his", "his-plus", "buds"])
def test_labels_of_goals_alone_do_not_teach_a_tracker_to_miss_requests(town, log, tmp_path, tracker):
    def goal_alone(line):
        return {"goal": goal} if (goal := line["label"]["goal"]) else {}

    fitted = fit(town, relabelled(log, tmp_path, goal_alone)[:60], Options(tracker, passes=5, restarts=1))
    ParameterFile(tracker=fitted.part).save(tmp_path / "tracker.json")
    session = DialogManager(town, "handcrafted", tmp_path / "tracker.json").session()
    session.say("a cheap restaurant in the centre")
    assert session.hear([("the phone number", 0.9)]).belief.requested["phone"] > 0.5
