"""What the page shows beside the turn protocol: the domain, and the policy's reasons."""

from collections.abc import Mapping
from typing import Any

from dialog_manager.engine.session import Session
from dialog_manager.engine.setup import Setup
from dialog_manager.frontends.service import public_name
from dialog_manager.logs.protocol import AsrList
from dialog_manager.logs.turn_log import texts_json


def about(setup: Setup) -> dict[str, Any]:
    domain = setup.domain
    slots = [
        {
            "name": f"{task}.{name}" if domain.parts else name,
            "role": slot.role,
            "kind": slot.kind,
            "examples": table.values(name)[:2],
        }
        for task, table in domain.tasks.items()
        for name, slot in table.ontology.slots.items()
        if slot.is_goal and name not in table.venues.withheld
    ]
    greeting = Session(setup, "").start().to_dict() | {"explanation": explanation(setup, None, None, {})}
    del greeting["session"]
    venues = sum(len(table.venues) for table in domain.tasks.values())
    placed = any(table.ontology.of_kind("place") for table in domain.tasks.values())
    return {
        "entity": domain.ontology.entity,
        "venues": venues,
        "slots": slots,
        "greeting": greeting,
        "placed": placed,
    }


def explanation(
    setup: Setup, asr: AsrList | None, action: str | None, actions: Mapping[str, float]
) -> dict[str, Any]:
    parts = {"policy": public_name(setup.policy.name), "tracker": public_name(setup.tracker_title)}
    return {"asr": texts_json(asr), "action": action, "actions": actions, **parts}
