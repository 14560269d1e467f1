"""Examples recorded from the engine's own steps, so that fitting sees what replay will."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from dialog_manager.acts import Item
from dialog_manager.belief.focus import FocusTracker
from dialog_manager.belief.state import Belief, Method
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.encoding import Codec
from dialog_manager.domain.index import NOTHING, Index
from dialog_manager.domain.observation import ITEM, Observation, apply_context
from dialog_manager.engine.plugins import Plugin, find_policy
from dialog_manager.engine.replay import follow, placed
from dialog_manager.engine.setup import Language, Setup
from dialog_manager.engine.task import TaskSearch
from dialog_manager.learning.trackers.examples import Episode, Example, Truth
from dialog_manager.logs.dialogue import Dialogue, Label
from dialog_manager.logs.scoring.schedules import label_of

_BOUND = re.compile(r"([<>]=?)\s*(\S+)")


class _Recorder:
    """Keeps what a tracker is given. It tracks too, for the logs in which replay must supply the replies."""

    def __init__(self, domain: Domain) -> None:
        self._tracker = FocusTracker.create(domain)
        self.episodes: list[Episode] = []
        self.observation: Observation | None = None

    def reset(self, index: Index, belief: Belief) -> None:
        self.episodes.append(Episode(index))
        self._tracker.reset(index, belief)

    def update(self, index: Index, observation: Observation, belief: Belief) -> None:
        self.observation = observation
        self._tracker.update(index, observation, belief)


def episodes(language: Language, dialogues: Sequence[Dialogue], asr: bool = False) -> Iterator[Episode]:
    """With `asr`, turns that have both lists give both, as in `replay --asr`."""
    setup = Setup(language, find_policy(language.domain, "handcrafted"), Plugin("recorder", _Recorder), None)
    for dialogue in dialogues:
        search = TaskSearch(setup)
        recorder = search.state.tracker
        assert isinstance(recorder, _Recorder)
        for step in follow(search, dialogue, asr):
            observation, recorder.observation = recorder.observation, None
            if observation is not None:  # an aside is not tracked
                with placed(dialogue, step.turn):
                    example = _example(search.state.codec, observation, label_of(step.turn))
                recorder.episodes[-1].examples.append(example)
                recorder.episodes[-1].index = search.state.codec.index
        yield from (episode for episode in recorder.episodes if episode.examples)


def _example(codec: Codec, observation: Observation, label: Label) -> Example:
    goal, requested = np.full(codec.index.goals, NOTHING), np.zeros(len(codec.slots), np.bool_)
    for name, text in label.goal.items():
        slot = codec.slot(name)
        goal[slot] = codec.value(slot, text)
        if goal[slot] == NOTHING:
            goal[slot] = codec.constraint(slot, [Item(name, bound, op) for op, bound in _BOUND.findall(text)])
    requested[[codec.slot(name) for name in label.requested]] = True
    method = NOTHING if label.method is None else Method[label.method.upper()].value
    said = None
    if label.acts is not None:
        said = observation._replace(items=np.array(codec.user_items(label.acts), ITEM))
        apply_context(said)
    return Example(observation, Truth(goal, method, requested), said)


def with_one_list(episode: Episode, from_asr: bool) -> Episode:
    """As if each turn with two lists had come with only the one."""
    examples = []
    for example in episode.examples:
        hypotheses = example.observation.hypotheses
        if hypotheses["from_asr"].any():
            hypotheses = hypotheses[hypotheses["from_asr"] == from_asr]
            hypotheses["score"] *= 2
            hypotheses["from_asr"] = False
        examples.append(example._replace(observation=example.observation._replace(hypotheses=hypotheses)))
    return Episode(episode.index, examples)
