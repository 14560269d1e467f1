"""A dialogue turn by turn, as the page shows it: one from the store, or from a log that a caller opens."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from dialog_manager.acts import DONTCARE, NAME, NONE
from dialog_manager.domain.domain import Domain
from dialog_manager.engine.replay import replay
from dialog_manager.engine.session import MAX_TURNS
from dialog_manager.engine.setup import Setup
from dialog_manager.errors import LimitError, LogError
from dialog_manager.frontends.server.describing import explanation
from dialog_manager.frontends.service import Service, public_name
from dialog_manager.logs.corpus import read_logs
from dialog_manager.logs.dialogue import Dialogue
from dialog_manager.logs.dstc_calls import LOG
from dialog_manager.logs.log_file import logged_turns
from dialog_manager.logs.turn_log import Turn
from dialog_manager.store.database import OvertakenError
from dialog_manager.store.dialogues import Selection

MAX_LOG_BYTES = 16_000_000
_FAULTS_SHOWN = 3
_UNKNOWNS_SHOWN = 5

Step = dict[str, Any]


def stored_steps(service: Service, selection: Selection, known: int | None) -> list[Step] | None:
    """The turns of a session id's dialogues, or None if they are as many as the caller knows of."""
    entries = list(service.store.entries(selection))
    if sum(entry.turns for entry in entries) == known:
        return None
    steps = []
    for entry in entries:
        with suppress(OvertakenError):  # deleted meanwhile
            steps += _as_taken(service, entry.session, service.store.log(entry))
    return steps


def log_steps(setup: Setup, log: bytes, name: str, chosen: int) -> dict[str, Any]:
    """The log's dialogues, its faults, the turns of one of them, and what the domain lacks of that one."""
    listed, dialogue, faults = _read(log, name, chosen)
    if len(dialogue.turns) > MAX_TURNS:
        raise LimitError(f"{name}: dialogue {dialogue.id} has more than {MAX_TURNS:,} turns; use `replay`")
    return {
        "dialogues": listed,
        "turns": list(_tracked(setup, dialogue)),
        "skipped": len(faults),
        "faults": faults[:_FAULTS_SHOWN],
        "unknown": list(dict.fromkeys(_unknown(setup.domain, dialogue)))[:_UNKNOWNS_SHOWN],
    }


def _as_taken(service: Service, session: str, turns: Sequence[Turn]) -> list[Step]:
    """Each turn under the policy that took it, if the server still has that one."""
    dialogue = Dialogue(session, tuple(logged_turns(turns)), "the store")
    names = [public_name(turn.policy or "") for turn in turns]
    tracked = {
        name: list(_tracked(service.setup(name if name in service.policies else None), dialogue))
        for name in set(names)
    }
    return [tracked[name][at] | {"ended": turns[at].ended} for at, name in enumerate(names)]


def _tracked(setup: Setup, dialogue: Dialogue) -> Iterator[Step]:
    for turn in replay(setup, dialogue):
        logged, decision = turn.logged, turn.decision
        yield turn.to_dict() | {
            "said": logged.text,
            "prompt": logged.prompt_text,
            "text": logged.reply_text,
            "explanation": explanation(setup, logged.asr, turn.action, decision.options if decision else {}),
        }


def _unknown(domain: Domain, dialogue: Dialogue) -> Iterator[str]:
    """The slots, values and venues that either speaker informed of, and that the belief cannot hold."""
    slots = domain.ontology.slots
    for turn in dialogue.turns:
        said = (*(turn.heard[0].acts if turn.heard else ()), *(turn.reply or turn.prompt or ()))
        for item in (item for act in said if act.type == "inform" for item in act.items):
            if not item.slot or item.value is None or item.value in (DONTCARE, NONE):
                continue
            if (slot := slots.get(item.slot)) is None:
                yield item.slot[:60]
            elif slot.kind == "text" and (slot.is_goal or item.slot == NAME):
                if domain.position(item.slot, item.value) is None:
                    yield f"{item.slot}={item.value}"[:60]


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
