"""A tracker learnt from labelled dialogues."""

import logging
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from dialog_manager import compiled
from dialog_manager.belief.buds_model import handcrafted_tables
from dialog_manager.belief.his.model import KIND, HisModel, Settings, settings_of
from dialog_manager.compiled import Floats
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.index import NOTHING
from dialog_manager.engine.plugins import find_tracker
from dialog_manager.engine.setup import Language
from dialog_manager.errors import LogError, ParameterError
from dialog_manager.learning.trackers.buds import BudsProblem
from dialog_manager.learning.trackers.descent import Descent, adam, step_rule
from dialog_manager.learning.trackers.examples import Episode, Error
from dialog_manager.learning.trackers.his import HisProblem, occurrences
from dialog_manager.learning.trackers.plausibility import fit_network
from dialog_manager.learning.trackers.pretraining import pretrain
from dialog_manager.learning.trackers.recording import episodes, with_one_list
from dialog_manager.logs.dialogue import Dialogue
from dialog_manager.logs.log_file import logged_turns
from dialog_manager.logs.scoring.alignment import check_labels, ontology_faults, refuse
from dialog_manager.parameters import Part
from dialog_manager.simulation.evaluation import Contender
from dialog_manager.simulation.simulator import Simulator
from dialog_manager.simulation.transcripts import transcripts

NOT_FITTED = "nothing was fitted"
FEW_TURNS = 2000
SIMULATED = 1500  # dialogues
_UNMET_SEEDS = 2**40  # so that `evaluate` with an everyday seed meets other callers
LEAST_STEPS = 100  # a small log gets more passes

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Recipe:
    settings: Settings | None
    """None for BUDS."""
    descent: Descent
    passes: int
    batch: int
    """Dialogues in a step."""
    restarts: int = 1
    slot_weight: float = 0.0
    """Of the marginals' L2 in the objective. It still teaches where no partition holds the whole truth."""
    doubt: tuple[float, float] | None = None
    """For BUDS with a plausibility network: see `Plausibility.doubt`."""


RECIPES = {
    "his": Recipe(Settings(), step_rule, passes=20, batch=8, restarts=3),
    "his-plus": Recipe(
        Settings(goal_change=True, hidden=32), partial(adam, 0.01, 0.15), passes=8, batch=8, slot_weight=0.5
    ),
    "buds": Recipe(None, partial(adam, 0.1, 0.0), passes=4, batch=16),
    "buds-plus": Recipe(None, partial(adam, 0.1, 0.0), passes=3, batch=16, doubt=(0.05, 0.2)),
}


@dataclass(frozen=True)
class Options:
    tracker: str = "his-plus"
    asr: bool = False
    """Also learn from the ASR lists. The result serves turns with one list too."""
    seed: int = 0
    passes: int | None = None
    """Over the dialogues, at most. With 0 there is pre-training only."""
    restarts: int | None = None
    """How many starts to try. The one with the lowest training error is kept."""
    start: str | None = None
    """A tracker's name or file to go on from, in place of pre-training."""


@dataclass(frozen=True)
class Fitted:
    part: Part
    turns: int
    parameters: int
    before: dict[str, float]
    """The errors on the training turns at the start, and `after` at the end."""
    after: dict[str, float]
    costs: list[list[float]]
    """For each start, the objective after each pass."""


Progress = Callable[[int, int, float], None]
"""Told the start and the pass, from 1, and the objective."""


def fit(
    domain: Domain, dialogues: Sequence[Dialogue], options: Options, progress: Progress | None = None
) -> Fitted:
    """Raises `LogError`, naming each dialogue and turn, if a label is missing or outside the domain."""
    if options.tracker not in RECIPES:
        raise ParameterError(f"cannot fit the tracker {options.tracker!r}: choose from {', '.join(RECIPES)}")
    recipe, rng = RECIPES[options.tracker], np.random.default_rng(options.seed)
    start = _start(domain, recipe, options)
    compiled.enable()
    main = labelled_episodes(Language(domain), dialogues, options.asr)
    turns = sum(len(episode.examples) for episode in main)
    if turns == 0:
        raise LogError("the logs hold no turn to learn from: in none did the user say anything to track")
    if not any((example.truth.goal != NOTHING).any() for episode in main for example in episode.examples):
        raise LogError(f"every label's goal is empty, so there is no wish to learn from; {NOT_FITTED}")
    if recipe.doubt and any(example.said is None for episode in main for example in episode.examples):
        raise LogError(f"{options.tracker} needs the true `acts` in every label; {NOT_FITTED}")
    if turns < FEW_TURNS and start is None and recipe.settings is not None:
        _log.warning("%d turns are few to learn from; try --start %s too.", turns, options.tracker)
    training = main + list(_single_lists(main, options.asr))
    problem = _problem(domain, recipe, start, training)
    before, first = problem.errors(main), problem.weights.copy()

    passes = options.passes
    if passes is None:
        passes = max(recipe.passes, math.ceil(LEAST_STEPS / max(1, len(training) // recipe.batch)))
    best, lowest, costs = first, math.inf, list[list[float]]()
    for attempt in range((options.restarts or recipe.restarts) if passes else 0):
        problem.weights[:] = first
        if isinstance(problem, HisProblem) and start is None:
            problem.shake(rng, restart=attempt > 0)
        costs.append([])
        for cost in recipe.descent(problem, training, passes, recipe.batch, rng):
            costs[-1].append(cost)
            if progress:
                progress(len(costs), len(costs[-1]), cost)
        if (cost := problem.cost(training)) < lowest:
            best, lowest = problem.weights.copy(), cost
    problem.weights[:] = best
    part = _with_network(problem.part(), main, options.seed) if recipe.doubt else problem.part()
    size = len(best) + len(part.tables.get("plausibility", ()))
    return Fitted(part, turns, size, _named(before), _named(problem.errors(main)), costs)


def _with_network(part: Part, real: list[Episode], seed: int) -> Part:
    """Simulated calls are added to the real ones, to show it other recognisers, and kinds of venue."""
    town = Domain.load()
    calls = transcripts(
        Simulator.named(town), Contender.find(town, "handcrafted"), SIMULATED, seed + _UNMET_SEEDS
    )
    logged = [Dialogue(each.session, tuple(logged_turns(each.turns)), "simulation") for each in calls]
    *_, theta = fit_network(
        [*real, *episodes(Language(town), logged)], part.tables, np.random.default_rng(seed)
    )
    return Part(kind=part.kind, tables=part.tables | {"plausibility": theta})


def labelled_episodes(language: Language, dialogues: Sequence[Dialogue], asr: bool = False) -> list[Episode]:
    check_labels(dialogues, NOT_FITTED)
    refuse(ontology_faults(dialogues, language.domain), NOT_FITTED)
    found = list(episodes(language, dialogues, asr))
    if any(example.truth.requested.any() for episode in found for example in episode.examples):
        return found
    # Taken at their word, labels that name no request would teach the tracker never to hear one.
    return [episode.without_requests() for episode in found]


def _start(domain: Domain, recipe: Recipe, options: Options) -> Part | None:
    if options.start is None:
        return None
    file = find_tracker(domain, options.start).file
    part = file.tracker if file and file.tracker else Part(kind=options.start)
    if recipe.settings is None:
        suits = part.kind == "buds"
    else:
        suits = part.kind == KIND and settings_of(part).goal_change == recipe.settings.goal_change
    if not suits:
        raise ParameterError(f"--start {options.start} is another kind of tracker than {options.tracker}")
    return part


def _single_lists(main: list[Episode], asr: bool) -> Iterator[Episode]:
    """Each list also by itself, so that one set of weights serves text, acts, speech or both."""
    double = [e for e in main if any(x.observation.hypotheses["from_asr"].any() for x in e.examples)]
    if asr and not double:
        raise LogError(
            "--asr needs turns that have both an ASR list and a list of acts; these logs have none"
        )
    return (with_one_list(episode, from_asr) for from_asr in (False, True) for episode in double)


def _problem(
    domain: Domain, recipe: Recipe, start: Part | None, training: list[Episode]
) -> HisProblem | BudsProblem:
    if recipe.settings is None:
        return BudsProblem(
            training[0].index,
            (start and start.tables) or handcrafted_tables(),
            None if recipe.doubt is None else np.array(recipe.doubt),
        )
    if start is not None:
        problem = HisProblem(domain, settings_of(start), recipe.slot_weight)
        problem.weights[:] = HisModel.of(domain, start).flat
        return problem
    two_lists = any(x.observation.hypotheses["from_asr"].any() for e in training for x in e.examples)
    counts = {} if recipe.settings.goal_change else occurrences(domain, training)
    settings = recipe.settings.model_copy(update={"two_lists": two_lists, "occurrences": counts})
    problem = HisProblem(domain, settings, recipe.slot_weight)
    pretrain(problem.model, problem.cascade, training)
    return problem


def _named(errors: Floats) -> dict[str, float]:
    return {
        "goal_acc": float(1 - errors[Error.MISSED]),
        "goal_l2": float(errors[Error.GOAL]),
        "method_l2": float(errors[Error.METHOD]),
        "requested_l2": float(errors[Error.REQUESTED]),
    }
