"""What holds for every tracker and policy, whatever is heard."""

import csv
import random

import numpy as np
import pytest

from dialog_manager import compiled
from dialog_manager.acts import USER_ACT_TYPES, nbest
from dialog_manager.domain.domain import Domain
from dialog_manager.engine.plugins import find_policy, find_tracker, names
from dialog_manager.engine.state import TaskState
from dialog_manager.files import DATA

PAIRS = [("handcrafted", tracker) for tracker in names("tracker")] + [(p, None) for p in names("policy")[1:]]
KINDS = {name: slot.applies_to for name, slot in Domain.load().ontology.slots.items() if slot.applies_to}


@pytest.fixture(scope="module")
def rows():
    with (DATA / "database/town_info.csv").open(encoding="utf-8") as file:
        return {row["name"]: row for row in csv.DictReader(file)}


def random_list(town, chance):
    def item():
        slot = chance.choice([*town.ontology.slots, "colour"])
        if slot not in town.ontology.goal_slots or chance.random() < 0.2:
            return slot
        value = chance.choice([*town.values(slot)[:6], "dontcare", "martian"])
        return f'{chance.choice([slot] * 9 + [""])}{chance.choice(["="] * 6 + ["!=", ">="])}"{value}"'

    def act():
        kind = chance.choice(["inform"] * 25 + ["request", "reqalts"] * 3 + list(USER_ACT_TYPES))
        return f"{kind}({','.join(item() for _ in range(chance.randint(0, 3)))})"

    scores = [1.0, 0.0, 1e-300, 5.0, None, chance.random(), chance.random()]
    count = chance.choice([0, 1, 1, 1, 3, 12])
    return nbest(
        [("|".join(act() for _ in range(chance.randint(1, 2))), chance.choice(scores)) for _ in range(count)]
    )


def cell(row, slot):
    return [value.strip() for value in row[slot].split(";") if value] if slot == "drinks" else [row[slot]]


def meets(row, items):
    for slot in {item.slot for item in items}:
        own, values = [item for item in items if item.slot == slot], cell(row, slot)
        wanted = [item.value for item in own if item.op == "="]
        if wanted and not set(wanted) & set(values):
            return False
        unknown = not row[slot] and row["type"] in KINDS.get(slot, [row["type"]])
        if any(item.op == "!=" and (item.value in values or unknown) for item in own):
            return False
        if any(item.op == ">=" and not (row[slot] and int(row[slot]) >= int(item.value)) for item in own):
            return False
    return True


@pytest.mark.parametrize(("policy", "tracker"), PAIRS)
def test_beliefs_stay_normalised_and_replies_true(town, rows, policy, tracker):
    compiled.enable()
    found = find_policy(town, policy)
    make_tracker, chance = find_tracker(town, tracker, found).make, random.Random(policy + str(tracker))
    offers = apologies = 0
    for _ in range(40):
        state, chooser = TaskState(town, make_tracker(town)), found.make(town)
        for _ in range(25):
            decision = state.step(chooser, random_list(town, chance))
            belief = state.situation.belief
            goals = [belief.goal[slot, :groups] for slot, groups in enumerate(belief.groups)]
            for distribution in (*goals, *belief.history, belief.method, belief.discourse):
                assert distribution.min() >= -1e-12
                assert distribution.sum() == pytest.approx(1, abs=1e-6)
            assert np.isclose(sum(decision.options.values()), 1)
            state.said(decision.acts, decision.venue)
            if decision.acts[0].type == "inform":
                name, *items = decision.acts[0].items
                if name.value == "none":
                    apologies += 1
                    assert not any(meets(row, items) for row in rows.values())
                else:
                    offers += 1
                    for item in items:
                        assert item.value in ([*filter(None, cell(rows[name.value], item.slot))] or ["none"])
    assert min(offers, apologies) > 10
