"""What a domain can do for a caller, with the slots that each action needs."""

from collections.abc import Mapping
from dataclasses import dataclass

from dialog_manager.acts import NAME
from dialog_manager.domain.ontology import ActionSection, Ontology, Slot
from dialog_manager.errors import DomainError


@dataclass(frozen=True)
class Action:
    name: str
    section: ActionSection
    task: str | None
    """The task whose venue it is done at, if it needs one."""
    cells: Mapping[str, str]
    """The needs that the venue's row meets, each with its slot in the task."""
    inputs: Mapping[str, Slot]
    """The needs that the caller meets, in the order in which they are asked for."""

    @property
    def venue(self) -> str | None:
        """The need that holds the venue's name."""
        return next((need for need, slot in self.cells.items() if slot == NAME), None)

    def of_kind(self, kind: str) -> str | None:
        return next((name for name, slot in self.inputs.items() if slot.kind == kind), None)


def actions_of(root: Ontology, tasks: Mapping[str, Ontology]) -> dict[str, Action]:
    """Those of the domain, and as `task.action` those that its tasks declare for themselves."""
    found = {name: _bound(name, section, root, tasks) for name, section in root.actions.items()}
    for task, ontology in tasks.items() if root.tasks else ():
        for name, section in ontology.actions.items():
            found[f"{task}.{name}"] = _bound(f"{task}.{name}", section, ontology, {task: ontology})
    return found


def _bound(name: str, section: ActionSection, owner: Ontology, tasks: Mapping[str, Ontology]) -> Action:
    inputs = {need: owner.inputs[need] for need in section.needs if need in owner.inputs}
    cells, homes = {}, set()
    for need in (need for need in section.needs if need not in inputs):
        task, _, slot = need.partition(".") if owner.tasks else (next(iter(tasks)), "", need)
        if task not in tasks or slot not in tasks[task].slots:
            form = "task.slot" if owner.tasks else "a slot of the table"
            raise DomainError(f'actions.{name}.needs: {need!r} is neither {form} nor one with role = "input"')
        cells[need] = slot
        homes.add(task)
    if len(homes) > 1:
        raise DomainError(
            f"actions.{name}.needs: an action is done at one venue, but these are of several tasks"
        )
    if cells and NAME not in cells.values():
        raise DomainError(
            f"actions.{name}.needs: add the venue's {NAME!r}, since {next(iter(cells))!r} is its cell"
        )
    home = next(iter(homes), None)
    if section.applies_to and (home is None or tasks[home].parent is None):
        raise DomainError(f"actions.{name}.applies_to: needs the venue's name, and a slot named as `parent`")
    return Action(name, section, home, cells, inputs)
