import csv
import itertools
import math
from dataclasses import replace

import numpy as np
import pytest

from dialog_manager.acts import nbest, parse_acts
from dialog_manager.errors import LogError
from dialog_manager.logs.corpus import read_logs
from dialog_manager.logs.dialogue import Dialogue, Label, LoggedTurn
from dialog_manager.logs.scoring import score, score_all
from dialog_manager.logs.scoring.calibration import calibration
from dialog_manager.logs.scoring.report import summarise, worst_dialogues, write_official_table
from dialog_manager.logs.tracker_output import (
    DialogueOutput,
    TurnOutput,
    read_tracker_output,
    write_tracker_output,
)

THAI = {"food": "thai"}


def dialogue(key="a", goal=THAI, turns=1):
    heard, label = nbest([("inform(food=thai)", 1.0)]), Label(goal, "byconstraints")
    logged = (LoggedTurn(n + 1, parse_acts("hello()"), heard, label=label) for n in range(turns))
    return Dialogue(key, tuple(logged), "log")


def output(key="a", turns=1, joint=None, **goal):
    return DialogueOutput(key, [TurnOutput(goal, {"byconstraints": 1.0}, {}, joint)] * turns)


@pytest.fixture(scope="module")
def dev(dstc2_config):
    return list(read_logs(dstc2_config / "dstc2_dev.flist", labels=True))


def rows(path):
    table = list(csv.reader(path.read_text().splitlines(), skipinitialspace=True))[1:]
    return {tuple(row[:5]): None if row[5] == "-" else float(row[5]) for row in table if row[0] != "basic"}


@pytest.mark.parametrize("with_domain", [False, True])
@pytest.mark.parametrize("tracker", ["focus", "hwu", "hwu_original"])
def test_the_official_tables_are_reproduced(corpora, dev, dstc2, tmp_path, tracker, with_domain):
    official = corpora / "dstc2/official_scores"
    outputs = read_tracker_output(official / f"dstc2_dev.{tracker}.json")
    write_official_table(score(outputs, dev, dstc2 if with_domain else None), tmp_path / "table.csv")
    expected = rows(official / f"dstc2_dev.{tracker}.csv")
    assert len(expected) == 810
    assert rows(tmp_path / "table.csv") == pytest.approx(expected, abs=1e-6)


def test_a_joint_from_marginals_scores_as_its_enumeration():
    goal = {"food": {"thai": 0.5, "greek": 0.3}, "area": {"north": 0.35}}
    full = [
        [(slot, *pair) for pair in (*each.items(), (None, 1 - sum(each.values())))]
        for slot, each in goal.items()
    ]
    joint = [
        ({slot: value for slot, value, _ in picks if value}, math.prod(p for *_, p in picks))
        for picks in itertools.product(*full)
    ]
    card = score([output(joint=[each for each in joint if each[0]], **goal)], [dialogue()])
    assert card.metrics("goal.joint") == pytest.approx(card.metrics("goal.joint_independent"))
    assert card.metrics("goal.joint")["avgp"] == pytest.approx(0.5 * 0.65)


def test_an_explicit_empty_hypothesis_never_matches_so_it_is_not_written(tmp_path):
    outputs = [output(joint=[({}, 0.9), (THAI, 0.1)])]
    assert score(outputs, [dialogue(goal={})]).metrics("goal.joint")["acc"] == 0
    with write_tracker_output(tmp_path / "track.json") as write:
        write(*outputs[0])
    written = read_tracker_output(tmp_path / "track.json")
    assert score(written, [dialogue(goal={})]).metrics("goal.joint")["avgp"] == pytest.approx(0.9)


def test_a_failed_run_leaves_the_earlier_output(tmp_path):
    outputs = [output("a", 2, food={"thai": np.float64(0.5)}), output("b")]
    with write_tracker_output(tmp_path / "track.json") as write:
        for each in outputs:
            write(*each)
    with pytest.raises(KeyboardInterrupt), write_tracker_output(tmp_path / "track.json"):
        raise KeyboardInterrupt
    assert read_tracker_output(tmp_path / "track.json") == outputs


def test_dialogues_are_paired_by_id_and_then_in_order():
    dialogues = [dialogue("a"), dialogue("b", turns=2), dialogue("a", {"food": "Greek"})]
    outputs = [output("b", 2, food={"thai": 1}), output(food={"thai": 1}), output(food={"greek": 1})]
    assert score(outputs, dialogues).metrics("goal.joint")["acc"] == 1


@pytest.mark.parametrize(
    ("outputs", "cause"),
    [
        ([], "no output for dialogue a"),
        ([output(turns=2), output("b")], "dialogue b is not in the logs"),
        ([output()], "dialogue a, turn 2: the output has 1 turns and the log has 2"),
        ([output(turns=2, food={"martian": 1})], "dialogue a, turn 1: 'martian' is not a value of food"),
        ([output(turns=2, food={"thai": math.nan})], "dialogue a: a score is not finite"),
        ([output(turns=2, colour={"red": 1})], "no slot 'colour'"),
    ],
)
def test_what_does_not_line_up_is_named_and_nothing_is_scored(town, outputs, cause):
    with pytest.raises(LogError, match=cause):
        score(outputs, [dialogue(turns=2)], town)


@pytest.mark.parametrize(
    ("label", "cause"),
    [
        (None, "no label"),
        (Label(THAI), "the label has no method"),
        (Label(THAI, "byfood"), "'byfood' is not a method"),
    ],
)
def test_missing_and_misspelt_labels_are_refused(label, cause):
    partial = Dialogue("b", (replace(dialogue().turns[0], label=label),), "log")
    with pytest.raises(LogError, match=f"dialogue b, turn 1: {cause}"):
        score([output(), output("b")], [dialogue(), partial])


def test_intervals_count_dialogues_not_turns_and_differences_are_paired():
    dialogues = [dialogue(str(n), turns=10) for n in range(400)]
    half = [output(str(n), 10, food={"thai": n % 2}) for n in range(400)]
    first, second = summarise(score_all([("x", half), ("y", half)], dialogues))
    margin = 1.96 * math.sqrt(0.25 / 400)
    assert first["goal.joint"]["acc_ci95"] == pytest.approx([0.5 - margin, 0.5 + margin], abs=0.008)
    assert second["goal.joint"]["acc_difference_ci95"] == [0, 0]


@pytest.mark.parametrize(("score", "expected"), [(1, [0.8316, 1]), (0, [0, 0.1684])])
def test_a_perfect_record_has_the_exact_binomial_interval(score, expected):
    outputs = [output(str(n), food={"thai": score}) for n in range(20)]
    (summary,) = summarise(score_all([("x", outputs)], [dialogue(str(n)) for n in range(20)]))
    assert summary["goal.joint"]["acc_ci95"] == pytest.approx(expected, abs=1e-4)


def test_the_worst_dialogues_come_first_and_right_ones_are_left_out():
    outputs = [output(key, food={"thai": p}) for key, p in zip("abc", (0.4, 0.9, 0.1))]
    worst = worst_dialogues(score(outputs, map(dialogue, "abc")), 5)
    assert [(each["id"], each["l2"]) for each in worst] == [
        ("c", pytest.approx(1.62)),
        ("a", pytest.approx(0.72)),
    ]


def test_a_tracker_that_is_right_as_often_as_it_says_is_calibrated():
    dialogues = [dialogue(str(n), THAI if n else {}) for n in range(4)]
    card = score([output(str(n), food={"thai": 0.75}) for n in range(4)], dialogues)
    assert calibration(card.items("goal.joint")) == [(4, 0.75, 0.75)]
