"""A log that a caller opens in the page, turn by turn."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from dialog_manager.compiled import Floats
from dialog_manager.domain.index import Index
from dialog_manager.engine.replay import replay
from dialog_manager.engine.session import MAX_TURNS
from dialog_manager.engine.setup import Setup
from dialog_manager.errors import LimitError, LogError
from dialog_manager.frontends.server.describing import explanation
from dialog_manager.logs.corpus import read_logs
from dialog_manager.logs.dialogue import Dialogue
from dialog_manager.logs.dstc_calls import LOG
from dialog_manager.policy.actions import action_names
from dialog_manager.policy.situation import Policy, Situation

MAX_LOG_BYTES = 16_000_000
_FAULTS_SHOWN = 3


class _Watched:
    """A policy, with the probabilities of each decision that it is asked for."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self.decisions: list[tuple[Floats, list[int]]] = []

    def weigh(self, index: Index, situation: Situation, weights: Floats) -> None:
        self._policy.weigh(index, situation, weights)
        # The engine goes on to mask and rescale this very array.
        self.decisions.append((weights, np.flatnonzero(situation.allowed).tolist()))


def steps(setup: Setup, log: bytes, name: str, chosen: int) -> dict[str, Any]:
    """The log's dialogues, its faults, and the turns of one of them."""
    listed, dialogue, faults = _read(log, name, chosen)
    if len(dialogue.turns) > MAX_TURNS:
        raise LimitError(f"{name}: dialogue {dialogue.id} has more than {MAX_TURNS:,} turns; use `replay`")
    watched = _Watched(setup.policy.make(setup.domain))
    turns = replay(replace(setup, policy=replace(setup.policy, make=lambda _: watched)), dialogue)
    names, decisions, shown = action_names(setup.domain), iter(watched.decisions), []
    for turn in turns:
        actions, logged = {}, turn.logged
        if turn.action is not None:
            weights, allowed = next(decisions)
            actions = {names[action]: float(weights[action]) for action in allowed}
        texts = {"said": logged.text, "prompt": logged.prompt_text, "text": logged.reply_text}
        shown.append(turn.to_dict() | texts | {"explanation": explanation(logged.asr, turn.action, actions)})
    return {"dialogues": listed, "turns": shown, "skipped": len(faults), "faults": faults[:_FAULTS_SHOWN]}


def _read(log: bytes, name: str, chosen: int) -> tuple[list[dict[str, Any]], Dialogue, list[str]]:
    listed: list[dict[str, Any]] = []
    faults: list[str] = []
    dialogue = None
    with tempfile.TemporaryDirectory() as folder:
        # The caller's name for the file is never a path here: a .flist, for one, would name other files.
        path = Path(folder, LOG if name.lower().endswith(".json") else "log.jsonl")
        path.write_bytes(log)

        def renamed(text: object) -> str:
            return str(text).replace(str(path), name).replace(folder, name)

        for found in read_logs(path, on_error=lambda error: faults.append(renamed(error))):
            if len(listed) == chosen:
                dialogue = replace(found, place=renamed(found.place))
            listed.append({"id": found.id, "turns": len(found.turns)})
    if dialogue is None:
        raise LogError(f"{name} has no dialogue {chosen}: it holds {len(listed)}" if listed else faults[0])
    return listed, dialogue, faults
