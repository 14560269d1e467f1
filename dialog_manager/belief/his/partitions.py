"""The update of the partitions: b'(ψ') = η Σ_u Σ_ψ P_O(u, f, a, b(ψ)) P_U(u | ψ', a) P_R(ψ' | ψ) b(ψ).

That is equation 6 of the paper, in which each ψ' has one ψ; with goal change it has several. P_U and P_R are
products over the slots, so the sum is taken one slot at a time. A partition carries a weight for each
hypothesis, equal partitions are merged, and the lightest are pruned. Only the pruning is approximate.
"""

import numpy as np

from dialog_manager.belief.his.evidence import loudness
from dialog_manager.belief.his.history import wipe
from dialog_manager.belief.his.model import HisModel, Step, Term
from dialog_manager.belief.his.network import run, sigmoid
from dialog_manager.belief.his.workspace import (
    GUESS_FEATURES,
    PARTITIONS,
    REST,
    ROW_FEATURES,
    SLOT_FEATURES,
    TURN_FEATURES,
    Lattice,
    Standing,
    Voice,
    Workspace,
)
from dialog_manager.compiled import Records, jitable
from dialog_manager.domain.index import ANY, NOTHING, Index, is_set

NEGLIGIBLE = 1e-7  # a partition with less of the weight is pruned
RESERVE = 1e-3  # what a certain act leaves to the rest, from which later values are split
KEEP, DROP, ENTER, SWITCH = (step.value for step in Step)
BASE, BELIEF, SURPRISE = (term.value for term in Term)


@jitable
def update_partitions(index: Index, model: HisModel, before: Workspace, work: Workspace) -> None:
    lattice, turn, last = work.lattice, work.turn[0], before.turn[0].layers
    lattice.sizes[0] = before.lattice.sizes[last]
    for partition in range(lattice.sizes[0]):
        lattice.prior[partition] = before.lattice.posterior[partition]
        for slot in range(index.goals):
            lattice.goals[0, partition, slot] = before.lattice.goals[last, partition, slot]
    # Without goal change, certain acts can only wear a goal down, turn by turn, so none is weighed.
    turn.literal = turn.certain and not model.goal_change
    for note in work.slots:
        note.dictated = note.dictated or turn.literal
    _observe(model, work)
    turn.layers = 0
    for position in range(index.goals):
        slot = slot_at(index, position)
        if work.slots[slot].rows > 1:
            if work.slots[slot].dictated:
                _take_at_its_word(work, slot)
            else:
                _weigh_acts(index, model, work, slot)
                if model.goal_change:
                    _change(model, work, slot)
                else:
                    _refine(index, model, work, slot)
            work.slots[slot].layer = turn.layers
            _advance(index, work, slot)
            turn.layers += 1
    _normalise(index, work)


@jitable
def slot_at(index: Index, position: int) -> int:
    """The parent goes first: its value decides which other slots apply."""
    if position > index.parent:
        return position
    return index.parent if position == 0 else position - 1


@jitable
def is_said(saying: np.record) -> bool:
    return saying.wanted != NOTHING or saying.refused != 0


@jitable
def surprise(work: Workspace, partition: int, hypothesis: int) -> float:
    total = 0.0
    for slot in range(len(work.rows)):
        if is_said(work.sayings[hypothesis, slot]) and not work.slots[slot].dictated:
            total += loudness(1.0) - work.rows[slot, work.lattice.goals[0, partition, slot]].log_belief
    return total


@jitable
def _observe(model: HisModel, work: Workspace) -> None:
    """Layer 0: each partition's belief, times the observation model for each hypothesis."""
    lattice, shared = work.lattice, work.features.turn[:TURN_FEATURES]
    for hypothesis in range(work.turn[0].hypotheses):
        terms = work.units.guesses[hypothesis]
        run(model.observation, work.features.guesses[hypothesis, :GUESS_FEATURES], shared[:0], shared, terms)
        for partition in range(lattice.sizes[0]):
            prior = lattice.prior[partition]
            logit = (
                terms[BASE] + terms[BELIEF] * prior + terms[SURPRISE] * surprise(work, partition, hypothesis)
            )
            lattice.likelihood[partition, hypothesis] = 1.0 if work.turn[0].literal else sigmoid(logit)
            lattice.weights[0, partition, hypothesis] = prior * lattice.likelihood[partition, hypothesis]


@jitable
def voice_of(work: Workspace, slot: int, row: int, hypothesis: int) -> int:
    saying = work.sayings[hypothesis, slot]
    if saying.wanted == NOTHING:
        if saying.refused == 0:
            return work.guesses[hypothesis].silence
        return Voice.REFUSES_IT.value if saying.refused >> row & 1 else Voice.REFUSES_OTHER.value
    if saying.affirmed:
        return Voice.YES.value
    if saying.wanted == row:
        return Voice.ITS_VALUE.value
    return Voice.OTHER_ANY.value if work.rows[slot, saying.wanted].value == ANY else Voice.OTHER_VALUE.value


@jitable
def _weigh_acts(index: Index, model: HisModel, work: Workspace, slot: int) -> None:
    """The user-action model. "Another value" is any of the slot's, each as likely as the next."""
    note = work.slots[slot]
    for number in range(note.rows):
        row = work.rows[slot, number]
        if number == REST:
            row.standing = Standing.UNSPLIT.value
        elif row.named + row.told + row.failed > 0:
            row.standing = Standing.NAMED.value
        elif row.value == ANY:
            row.standing = Standing.INDIFFERENT.value
        else:
            row.standing = Standing.CONTRADICTED.value if note.named else Standing.VALUE.value
        for hypothesis in range(work.turn[0].hypotheses):
            voice = voice_of(work, slot, number, hypothesis)
            among = index.slots[slot].values if voice == Voice.OTHER_VALUE else 1
            work.fit[slot, number, hypothesis] = model.voice[note.setting, row.standing, voice] / among


@jitable
def _frequency(index: Index, model: HisModel, slot: int, value: int) -> float:
    if is_set(index, slot, value):
        return 1 / index.slots[slot].values
    return model.frequency[index.slots[slot].first + value]


@jitable
def _refine(index: Index, model: HisModel, work: Workspace, slot: int) -> None:
    """The refinement model splits off each mentioned value that no partition holds."""
    rows, count = work.rows[slot], work.slots[slot].rows
    size, occurrence = index.slots[slot].values + 1.0, 1.0  # of the rest, which includes wanting nothing
    for row in rows[1:count]:
        held, extra = row.belief > 0, is_set(index, slot, row.value)
        joins = int(extra and row.mentioned and not held) - int(held and not extra)
        size += joins
        occurrence += joins * _frequency(index, model, slot, row.value)
    mixture, unsplit = sigmoid(model.mixture[0]), 1.0
    for row in rows[:count]:
        wipe(row.steps)
        row.steps[KEEP], row.split_slope = 1.0, 0.0
        if row.mentioned and row.belief == 0:
            row.split_slope = _frequency(index, model, slot, row.value) / occurrence - 1 / size
            row.steps[ENTER] = 1 / size + mixture * row.split_slope
            unsplit -= row.steps[ENTER]
    rows[REST].steps[KEEP] = unsplit


@jitable
def _change(model: HisModel, work: Workspace, slot: int) -> None:
    """In place of refinement: a goal may be kept or dropped, and any mentioned value may take its place."""
    features = work.features
    about_slot, about_turn = features.slots[slot, :SLOT_FEATURES], features.turn[:TURN_FEATURES]
    for number in range(work.slots[slot].rows):
        row, logits = work.rows[slot, number], work.units.rows[slot, number]
        wipe(row.steps)
        if row.mentioned or row.belief > 0:
            run(model.change, features.rows[slot, number, :ROW_FEATURES], about_slot, about_turn, logits)
            for step in range(len(row.steps) if row.mentioned else ENTER):
                row.steps[step] = sigmoid(logits[step])


@jitable
def _take_at_its_word(work: Workspace, slot: int) -> None:
    """A lone hypothesis with all the probability, as from typed text, leaves nothing to infer."""
    saying = work.sayings[0, slot]
    for number in range(work.slots[slot].rows):
        steps, wanted = work.rows[slot, number].steps, number == saying.wanted
        work.fit[slot, number, 0] = 1.0
        steps[ENTER] = steps[SWITCH] = wanted
        if saying.wanted == NOTHING:
            steps[DROP] = saying.refused >> number & 1
            steps[KEEP] = 1 - steps[DROP]
        else:
            steps[DROP] = RESERVE
            steps[KEEP] = RESERVE if number == REST else 1.0 * wanted


@jitable
def step_between(source: int, target: int) -> tuple[int, int]:
    """The row that holds the weight of going from one row to another, and the Step."""
    if source == target:
        return source, KEEP
    if target == REST:
        return source, DROP
    return target, ENTER if source == REST else SWITCH


@jitable
def applies(index: Index, rows: Records, goal: np.ndarray, slot: int) -> bool:
    """Whether the slot can have a value in a partition. Where it cannot, every step ends in the rest."""
    if not index.slots[slot].dependent or goal[index.parent] == REST:
        return True
    return index.applies[slot, rows[index.parent, goal[index.parent]].value]


@jitable
def _advance(index: Index, work: Workspace, slot: int) -> None:
    """Take one slot's steps, from its layer to the next."""
    lattice, rows, fit = work.lattice, work.rows[slot], work.fit[slot]
    layer, count, hypotheses = work.slots[slot].layer, work.slots[slot].rows, work.turn[0].hypotheses
    _find_families(lattice, layer, slot, count)
    # Once to weigh every child, and once more to give those that are kept their weight for each hypothesis.
    for pruned in (False, True):
        for partition in range(lattice.sizes[layer]):
            goal, weights = lattice.goals[layer, partition], lattice.weights[layer, partition]
            family, possible = lattice.family[layer, partition], applies(index, work.rows, goal, slot)
            for target in range(count):
                holder, step = step_between(goal[slot] + 0, target)
                landing = target if possible else REST
                chance = rows[holder].steps[step]
                if chance == 0:
                    continue
                if not pruned:
                    total = 0.0
                    for hypothesis in range(hypotheses):
                        total += weights[hypothesis] * fit[target, hypothesis]
                    lattice.scores[family, landing] += chance * total
                elif lattice.child[layer, family, landing] != NOTHING:
                    gains = lattice.weights[layer + 1, lattice.child[layer, family, landing]]
                    scaled = chance / lattice.scales[layer + 1]
                    for hypothesis in range(hypotheses):
                        gains[hypothesis] += scaled * weights[hypothesis] * fit[target, hypothesis]
        if not pruned:
            _prune(lattice, layer, slot, count, hypotheses)


@jitable
def _find_families(lattice: Lattice, layer: int, slot: int, rows: int) -> None:
    goals = lattice.goals[layer]
    for partition in range(lattice.sizes[layer]):
        for other in range(partition + 1):
            same = other == partition or lattice.family[layer, other] == other
            for each in range(goals.shape[1] if same else 0):
                if each != slot and goals[partition, each] != goals[other, each]:
                    same = False
                    break
            if same:
                lattice.family[layer, partition] = other
                break
        for row in range(rows):
            lattice.scores[partition, row], lattice.child[layer, partition, row] = 0.0, NOTHING


@jitable
def _prune(lattice: Lattice, layer: int, slot: int, rows: int, hypotheses: int) -> None:
    """Lay out the next layer with the heaviest children, in order."""
    scores, ranking, total, kept = lattice.scores, lattice.ranking, 0.0, 0
    for family in range(lattice.sizes[layer]):
        for row in range(rows):
            total += scores[family, row]
    for family in range(lattice.sizes[layer]):
        for row in range(rows):
            if scores[family, row] > NEGLIGIBLE * total:
                at = kept
                while at > 0 and scores[ranking[at - 1, 0], ranking[at - 1, 1]] < scores[family, row]:
                    ranking[at, 0], ranking[at, 1] = ranking[at - 1, 0], ranking[at - 1, 1]
                    at -= 1
                ranking[at, 0], ranking[at, 1] = family, row
                kept = min(kept + 1, PARTITIONS)
    lattice.sizes[layer + 1], lattice.scales[layer + 1] = kept, total
    for child in range(kept):
        family, row = ranking[child, 0], ranking[child, 1]
        lattice.child[layer, family, row] = child
        for each in range(lattice.goals.shape[2]):
            lattice.goals[layer + 1, child, each] = (
                row if each == slot else lattice.goals[layer, family, each]
            )
        for hypothesis in range(hypotheses):
            lattice.weights[layer + 1, child, hypothesis] = 0.0


@jitable
def total_weight(work: Workspace, partition: int) -> float:
    """Of a partition of the last layer: the paper's δ."""
    total = 0.0
    for hypothesis in range(work.turn[0].hypotheses):
        total += work.lattice.weights[work.turn[0].layers, partition, hypothesis]
    return total


@jitable
def _normalise(index: Index, work: Workspace) -> None:
    lattice, last, total = work.lattice, work.turn[0].layers, 0.0
    for partition in range(lattice.sizes[last]):
        lattice.posterior[partition] = total_weight(work, partition)
        total += lattice.posterior[partition]
    for slot in range(index.goals):
        for row in range(work.slots[slot].rows):
            work.rows[slot, row].mass = 0.0
    for partition in range(lattice.sizes[last]):
        lattice.posterior[partition] /= total
        for slot in range(index.goals):
            work.rows[slot, lattice.goals[last, partition, slot]].mass += lattice.posterior[partition]
