"""The HIS tracker: a belief over partitions of the joint goal, written out as marginals."""

from typing import NamedTuple

from dialog_manager.belief.cues import discourse_cue
from dialog_manager.belief.his.evidence import read_system, read_user
from dialog_manager.belief.his.history import age, forget
from dialog_manager.belief.his.intents import NO, YES, update_method, update_requests
from dialog_manager.belief.his.model import HisModel
from dialog_manager.belief.his.partitions import applies, update_partitions
from dialog_manager.belief.his.workspace import METHODS, REST, Workspace
from dialog_manager.belief.state import (
    FIRST_VALUE,
    INAPPLICABLE,
    UNSTATED,
    Belief,
    Discourse,
    History,
    Method,
    clear,
    mention,
    set_certain,
)
from dialog_manager.compiled import jitable, kernel
from dialog_manager.domain.index import NOTHING, Index
from dialog_manager.domain.observation import Observation


class HisTracker(NamedTuple):
    model: HisModel
    before: Workspace
    work: Workspace
    """In use it is `before` itself. Fitting keeps a workspace for each turn, to go back through."""

    @staticmethod
    def create(index: Index, model: HisModel) -> "HisTracker":
        work = Workspace.empty(index, len(model.method.second))
        return HisTracker(model, work, work)

    @kernel
    def reset(self, index: Index, belief: Belief) -> None:
        """One partition holds every goal."""
        work = self.before
        clear(index, belief)
        forget(index, work)
        work.lattice.sizes[0], work.lattice.posterior[0] = 1, 1.0
        for slot in range(index.goals):
            work.lattice.goals[0, 0, slot] = REST
        set_certain(work.method[0].posterior, Method.NONE.value)
        for request in work.requests:
            set_certain(request.posterior, NO)

    @kernel
    def update(self, index: Index, observation: Observation, belief: Belief) -> None:
        model, before, work = self.model, self.before, self.work
        age(index, before, work)
        read_system(index, observation.system, work)
        read_user(index, observation, model.two_lists, work)
        update_partitions(index, model, before, work)
        update_method(model, work)
        update_requests(model, observation.system, before, work)
        _write_goals(index, work, belief)
        _write_intents(work, observation, belief)

    def joint(self, index: Index, belief: Belief) -> list[tuple[tuple[int, ...], float]]:
        """The partitions that have a value. In DSTC's output, the empty goal is what those leave."""
        return [(goal, p) for goal, p in self.partitions(index) if max(goal) != NOTHING]

    def partitions(self, index: Index) -> list[tuple[tuple[int, ...], float]]:
        """Each partition's value for each goal slot, or NOTHING, and its probability, best first."""
        lattice, last = self.work.lattice, self.work.turn[0].layers
        size = lattice.sizes[last]
        values = self.work.rows["value"][range(index.goals), lattice.goals[last, :size]]
        return list(zip(map(tuple, values.tolist()), lattice.posterior[:size].tolist()))


@jitable
def _write_goals(index: Index, work: Workspace, belief: Belief) -> None:
    lattice, last = work.lattice, work.turn[0].layers
    for slot in range(index.goals):
        belief.groups[slot], belief.unmentioned[slot] = FIRST_VALUE, index.slots[slot].values
        for group in range(FIRST_VALUE):
            belief.goal[slot, group] = 0.0
        for partition in range(lattice.sizes[last]):
            goal = lattice.goals[last, partition]
            if goal[slot] == REST:
                group = UNSTATED if applies(index, work.rows, goal, slot) else INAPPLICABLE
                belief.goal[slot, group] += lattice.posterior[partition]
        for number in range(1, work.slots[slot].rows):
            row = work.rows[slot, number]
            if row.mass > 0:
                belief.goal[slot, mention(index, belief, slot, row.value)] = row.mass


@jitable
def _write_intents(work: Workspace, observation: Observation, belief: Belief) -> None:
    for method in range(METHODS):
        belief.method[method] = work.method[0].posterior[method]
    for slot in range(len(work.requests)):
        request, history = work.requests[slot], belief.history[slot]
        informed = request.told > 0 or history[History.INFORMED] > 0
        history[History.REQUESTED] = request.posterior[YES]
        history[History.INFORMED] = request.posterior[NO] * informed
        history[History.NOTHING_SAID] = request.posterior[NO] * (not informed)
    set_certain(belief.discourse, Discourse.NONE.value)
    for hypothesis in observation.hypotheses:
        moved = min(hypothesis.score, belief.discourse[Discourse.NONE])
        belief.discourse[Discourse.NONE] -= moved
        belief.discourse[discourse_cue(observation.items[hypothesis.start : hypothesis.stop])] += moved
