"""A log that a caller opens in the page, turn by turn."""

import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from dialog_manager.engine.replay import follow, replay
from dialog_manager.engine.session import MAX_TURNS
from dialog_manager.engine.setup import Setup
from dialog_manager.engine.state import DialogueState
from dialog_manager.errors import LimitError, LogError
from dialog_manager.frontends.server.describing import explanation
from dialog_manager.logs.corpus import read_logs
from dialog_manager.logs.dialogue import Dialogue
from dialog_manager.logs.dstc_calls import LOG

MAX_LOG_BYTES = 16_000_000
_FAULTS_SHOWN = 3


def steps(setup: Setup, log: bytes, name: str, chosen: int) -> dict[str, Any]:
    """The log's dialogues, its faults, and the turns of one of them."""
    listed, dialogue, faults = _read(log, name, chosen)
    if len(dialogue.turns) > MAX_TURNS:
        raise LimitError(f"{name}: dialogue {dialogue.id} has more than {MAX_TURNS:,} turns; use `replay`")
    shown = []
    for turn, actions in zip(replay(setup, dialogue), _probabilities(setup, dialogue)):
        logged = turn.logged
        texts = {"said": logged.text, "prompt": logged.prompt_text, "text": logged.reply_text}
        shown.append(turn.to_dict() | texts | {"explanation": explanation(logged.asr, turn.action, actions)})
    return {"dialogues": listed, "turns": shown, "skipped": len(faults), "faults": faults[:_FAULTS_SHOWN]}


def _probabilities(setup: Setup, dialogue: Dialogue) -> Iterator[Mapping[str, float]]:
    """Of the policy's actions at each turn, which a replayed turn does not keep."""
    domain = setup.domain
    state, policy = DialogueState(domain, setup.tracker.make(domain)), setup.policy.make(domain)
    for step in follow(state, setup.language, policy, dialogue):
        _, decision = step.response
        yield decision.options if decision else {}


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
