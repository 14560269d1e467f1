"""The method and the requests. Each is a filter: the turn sets it to some outcome, or leaves it as it was."""

from dialog_manager.belief.cues import tells
from dialog_manager.belief.his.evidence import loudness
from dialog_manager.belief.his.model import HisModel
from dialog_manager.belief.his.network import run, softmax
from dialog_manager.belief.his.workspace import (
    METHOD_FEATURES,
    METHODS,
    REQUEST_FEATURES,
    SLOT_FEATURES,
    TURN_FEATURES,
    Workspace,
)
from dialog_manager.belief.state import Method, set_certain
from dialog_manager.compiled import Floats, Records, jitable

NO, YES = 0, 1


@jitable
def _filter(prior: Floats, chances: Floats, posterior: Floats) -> None:
    """`chances` has each outcome's, and then that of no change."""
    for outcome in range(len(prior)):
        posterior[outcome] = chances[outcome] + chances[len(prior)] * prior[outcome]


@jitable
def update_method(model: HisModel, work: Workspace) -> None:
    method, units, cue = work.method[0], work.units.method, Method.NONE.value
    for outcome in range(METHODS):
        method.prior[outcome] = method.posterior[outcome]
        for source in range(2):
            method.log_cue[source, outcome] = loudness(method.cue[source, outcome])
        if method.cue[0, outcome] > method.cue[0, cue]:
            cue = outcome
    if work.turn[0].certain and cue != Method.NONE:
        set_certain(units, cue)
    else:
        shared = work.features.turn[:TURN_FEATURES]
        run(model.method, work.features.method[:METHOD_FEATURES], shared[:0], shared, units)
        softmax(units[: METHODS + 1])
    _filter(method.prior, units, method.posterior)


@jitable
def update_requests(model: HisModel, system: Records, before: Workspace, work: Workspace) -> None:
    features = work.features
    for slot in range(len(work.requests)):
        request, units, heard = work.requests[slot], work.units.requests[slot], work.slots[slot].requested
        request.told = tells(system, slot)
        request.before = before.requests[slot].posterior[YES]
        request.prior[YES] = request.before * (1 - request.told)
        request.prior[NO] = 1 - request.prior[YES]
        for source in range(2):
            request.heard[source], request.log_heard[source] = heard[source], loudness(heard[source])
        if heard[0] + heard[1] + request.prior[YES] == 0:
            set_certain(units, NO)
        elif work.turn[0].certain and heard[0] > 0:
            set_certain(units, YES)
        else:
            own, about_slot = features.requests[slot, :REQUEST_FEATURES], features.slots[slot, :SLOT_FEATURES]
            run(model.request, own, about_slot, features.turn[:TURN_FEATURES], units)
            softmax(units[:3])
        _filter(request.prior, units, request.posterior)
