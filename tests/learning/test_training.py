import os
import signal
import subprocess
import sys

import numpy as np
import orjson
import pytest
from distributed import LocalCluster
from scipy.linalg import block_diag

from dialog_manager import compiled
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.index import index_of
from dialog_manager.engine.plugins import SHIPPED, find_policy, find_tracker
from dialog_manager.engine.state import TaskState
from dialog_manager.errors import ParameterError
from dialog_manager.learning.contrasts import Contrasts
from dialog_manager.learning.gradient import METHODS, GradientLearner
from dialog_manager.learning.learner import Shard, Task
from dialog_manager.learning.regression import joined
from dialog_manager.learning.training import LEARNERS, Training
from dialog_manager.parameters import ParameterFile
from dialog_manager.policy.softmax import SoftmaxPolicy
from dialog_manager.simulation.callers import Callers
from dialog_manager.simulation.evaluation import Contender, evaluate
from dialog_manager.simulation.simulator import Simulator
from dialog_manager.simulation.transcripts import transcripts
from dialog_manager.simulation.workers import Workers

COMMAND = [sys.executable, "-m", "dialog_manager"]


def train(town, out, learner="nabc", iterations=3, dialogues=200, workers=None, **task):
    training = Training(learner, Task(Simulator(town), iterations, dialogues, **task), out)
    return training, training.run(workers)


def finish(town, out, *arguments, **options):
    training, run = train(town, out, *arguments, **options)
    list(run)
    return training


@pytest.mark.parametrize("learner", [*LEARNERS, "examples.own_learner:Reinforce"])
def test_each_learner_learns_and_its_file_loads(town, tmp_path, learner):
    training = finish(town, tmp_path / "out.json", learner, 12, 8000 if learner == "shared" else 2000)
    gain = 0.5 if learner == "shared" else 1  # it starts from the rules
    assert training.history[-1].reward > training.history[0].reward + gain
    assert not training.checkpoint.exists()
    (result,) = evaluate(Simulator(town), [Contender.find(town, tmp_path / "out.json")], [0.25], 5000)
    assert result.reward > training.history[0].reward + gain


@pytest.mark.parametrize("learner", ["shared", "nabc", "spsa", "cmaes"])
def test_a_resumed_run_equals_an_unbroken_one_on_any_workers(town, tmp_path, learner):
    finish(town, tmp_path / "whole.json", learner, workers=Workers(1))
    _, run = train(town, tmp_path / "broken.json", learner, workers=Workers(2))
    next(run), next(run), run.close()
    assert not (tmp_path / "broken.json").exists()
    resumed, run = train(town, tmp_path / "broken.json", learner, workers=Workers(3))
    assert (len(resumed.history), len(list(run))) == (2, 1)
    assert (tmp_path / "broken.json").read_bytes() == (tmp_path / "whole.json").read_bytes()


def test_another_seed_gives_another_result(town, tmp_path):
    one, other = (finish(town, tmp_path / f"{seed}.json", "enac", 1, seed=seed) for seed in (1, 2))
    assert not np.array_equal(one.state["theta"], other.state["theta"])


def test_a_checkpoint_of_another_run_is_neither_used_nor_lost(town, tmp_path):
    training, run = train(town, tmp_path / "out.json")
    next(run), run.close()
    before = training.checkpoint.read_bytes()
    with pytest.raises(ParameterError, match="differs in seed"):
        train(town, tmp_path / "out.json", seed=5)
    assert training.checkpoint.read_bytes() == before


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_diverging_run_keeps_its_last_good_checkpoint_and_the_old_output(town, tmp_path):
    (tmp_path / "out.json").write_bytes(earlier := (SHIPPED / "shared.json").read_bytes())
    training, run = train(town, tmp_path / "out.json", "shared", 10, settings={"ridge": -1e9})
    with pytest.raises(ParameterError, match="diverged in iteration"):
        list(run)
    assert (tmp_path / "out.json").read_bytes() == earlier
    assert find_policy(town, training.checkpoint).file.training is not None


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_the_command_resumes_after_a_signal(town, tmp_path, stop):
    finish(town, tmp_path / "whole.json", "enac", 25, 400)
    out, checkpoint = tmp_path / "out.json", tmp_path / "out.json.checkpoint"
    command = [
        *COMMAND,
        "train",
        "--learner=enac",
        "--iterations=25",
        "--dialogues=400",
        f"--out={out}",
        "--json",
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        assert "/25" in process.stderr.readline()
        process.send_signal(stop)
        assert "Traceback" not in process.stderr.read()
    assert checkpoint.exists()
    assert not out.exists()
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Resuming" in finished.stderr
    assert out.read_bytes() == (tmp_path / "whole.json").read_bytes()
    report = orjson.loads(finished.stdout)
    assert (report["dialogues"], len(report["iterations"]), report["model_parameters"]) == (10_000, 25, 0)


def test_the_papers_scale_is_really_used(town):
    learner = GradientLearner(METHODS["nabc"], Task(Simulator(town)))
    sums = learner.collect(learner.start(), Shard(0, 0, 0, 4000))["sparse"]
    contrasts = Contrasts.of(SoftmaxPolicy.create(index_of(town)))
    scores, gram = block_diag(*contrasts.blocks()), joined(sums[:, : len(sums)], np.zeros((0, 0)))
    used = (scores @ gram * scores).sum(axis=1) > 1e-3
    assert used.sum() >= 1200


def test_at_least_400_model_parameters_bear_on_the_belief(town):
    calls = list(transcripts(Simulator(town, Callers().at(0.4)), Contender.find(town, "handcrafted"), 15))
    tracker = find_tracker(town, "buds").make(town)
    read = np.zeros(len(tracker.model.flat), bool)

    class Watched(np.ndarray):
        def __getitem__(self, key):
            read[self.places[key]] = True
            return np.asarray(self)[key]

    views, start = {}, 0
    for name, table in tracker.model.tables().items():
        views[name] = table.view(Watched)
        views[name].places, start = (
            np.arange(start, start + table.size).reshape(table.shape),
            start + table.size,
        )
    with compiled.interpreted():
        for call in calls:
            state = TaskState(town, tracker._replace(model=tracker.model._replace(**views)))
            for turn in call.turns:
                state.listen(turn.heard)
                state.said(turn.act)
    assert read.sum() >= 400


def test_nbc_trains_a_model_under_a_users_own_policy(town, tmp_path):
    finish(town, tmp_path / "out.json", "nbc", 2, 40, Workers(2), policy="examples.own_policy:Careful")
    file = ParameterFile.load(tmp_path / "out.json")
    assert (file.policy, file.tracker.kind) == (None, "buds")
    contender = Contender.find(town, "examples.own_policy:Careful", tmp_path / "out.json")
    assert evaluate(Simulator(town), [contender], [0], 5, workers=Workers(1))[0].turns > 1


def test_a_users_own_tracker_loses_to_the_belief(town):
    pair = [
        Contender.find(town, "handcrafted", tracker) for tracker in ("buds", "examples.own_tracker:TopOnly")
    ]
    _, clean, _, noisy = evaluate(Simulator(town), pair, [0, 0.4], 300, workers=Workers(1))
    assert clean.success > 0.95
    assert noisy.gain < 0


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "truncated"),
        (lambda text: text.replace('"format":2', '"format":3'), "format 3 is newer"),
        (lambda text: text.replace('"music"', '"parking"'), "made for other slots"),
        (lambda text: text.replace('"theta":[', '"theta":[1,'), "should have .* weights"),
        (lambda text: text.replace('"theta":[', '"theta":[null,'), "not a finite number"),
        (lambda text: text.replace('"missed":[', '"missed":[1,'), "'missed' should hold probabilities"),
        (lambda text: "[]", "not a parameter file"),
    ],
)
def test_a_bad_parameter_file_is_refused_with_the_reason(town, tmp_path, damage, message):
    training, _ = train(town, tmp_path / "out.json")
    training.checkpoint.write_text(damage(training.checkpoint.read_text()))
    with pytest.raises(ParameterError, match=message):
        Contender.find(town, training.checkpoint)


def test_a_policy_says_when_it_runs_on_other_tracker_parameters(town, caplog):
    policy = find_policy(town, "nabc")
    assert find_tracker(town, None, policy).name == "nabc"
    assert not caplog.text
    find_tracker(town, "focus", policy)
    assert "learnt with other tracker parameters" in caplog.text


def test_a_policy_trained_in_a_domain_folder_becomes_its_default(tmp_path):
    rows = [
        f"Book {n},{['crime', 'poetry', 'travel'][n % 3]},{['hard', 'soft'][n % 2]},shelf {n}"
        for n in range(30)
    ]
    (tmp_path / "books.csv").write_text("\n".join(["name,genre,cover,place", *rows]))
    folder = tmp_path / "books"
    subprocess.run([*COMMAND, "domain", "init", tmp_path / "books.csv", "--out", folder], check=True)
    assert find_policy(Domain.load(folder)).name == "shared"
    subprocess.run([*COMMAND, "train", "--domain", folder, "--iterations=2", "--dialogues=50"], check=True)
    assert find_policy(Domain.load(folder)).name == str(folder / "policy.json")


def test_a_cluster_gives_the_local_result_even_when_a_worker_is_killed(town, tmp_path):
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    local = finish(town, tmp_path / "local.json", "shared", 6, 400)
    with LocalCluster(**options) as cluster:
        workers = Workers(scheduler=cluster.scheduler_address)
        remote, run = train(town, tmp_path / "remote.json", "shared", 6, 400, workers)
        next(run), next(run), next(run)
        os.kill(cluster.workers[0].pid, signal.SIGKILL)
        list(run)
        contender = [Contender.find(town, tmp_path / "remote.json")]
        here = evaluate(Simulator(town), contender, [0.3], 1500)
        assert evaluate(Simulator(town), contender, [0.3], 1500, workers=workers) == here
    np.testing.assert_allclose(remote.state["theta"], local.state["theta"], atol=1e-9)
