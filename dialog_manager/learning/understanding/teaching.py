"""From a domain's `examples.txt`, whose lines are `words => act`, to the file of what they teach."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from dialog_manager.acts import BOTH, DONTCARE, MAX_TEXT_LENGTH, Act, Acts, Item, parse_acts
from dialog_manager.domain.cells import tidy
from dialog_manager.domain.domain import Domain
from dialog_manager.errors import DialogManagerError, DomainError, LimitError
from dialog_manager.files import exists, read_text, replacing
from dialog_manager.language.anaphora import points_back
from dialog_manager.language.errands.senses import as_understood
from dialog_manager.language.numerals import NUMBER
from dialog_manager.language.understanding import adaptation
from dialog_manager.learning.understanding.adapting import Fitted, adapt
from dialog_manager.learning.understanding.examples import Example
from dialog_manager.moves import unqualified

FILE = "examples.txt"
MAX_EXAMPLES = 20_000
_LINE = re.compile(r"(?:\{(?P<system>[^}]*)\}\s*)?(?P<text>.+?)\s*=>\s*(?P<acts>.+)")


class Taught(NamedTuple):
    path: Path
    examples: int
    fitted: Fitted

    def summary(self) -> dict[str, object]:
        learnt = self.fitted.adaptation
        return {
            "file": str(self.path),
            "examples": self.examples,
            "right_before": self.fitted.right_before,
            "right_now": self.examples - len(self.fitted.still_wrong),
            "phrases": [phrase.model_dump() for phrase in learnt.phrases],
            "word_for_word": len(learnt.sentences),
        }


def teach(source: str | Path) -> list[Taught]:
    """Each table learns afresh from all of the examples, so a line that is deleted is forgotten."""
    domain = Domain.load(source)
    if domain.folder is None:
        raise DomainError(f"{source} has no folder for {FILE}; give the folder that `domain init` wrote")
    if not exists(path := domain.folder / FILE):
        raise DomainError(f"there is no {path}; write one with lines such as: curry => inform(food=indian)")
    taught = []
    for task, examples in read_examples(path, domain).items():
        table = domain.tasks[task]
        out = (table.folder or domain.folder) / adaptation.FILE
        adaptation.KIND.check(out)
        fitted = adapt(as_understood(table), examples)
        with replacing(out, adaptation.KIND) as file:
            file.write(fitted.adaptation.model_dump_json(indent=1).encode())
        taught.append(Taught(out, len(examples), fitted))
    return taught


def read_examples(path: Path, domain: Domain) -> dict[str, list[Example]]:
    """By task. A line that names no task's slot teaches them all."""
    numbered = enumerate(map(tidy, read_text(path, DomainError).splitlines()), 1)
    lines = [(at, line) for at, line in numbered if line and not line.startswith("#")]
    if len(lines) > MAX_EXAMPLES:
        raise LimitError(f"{path} has {len(lines):,} examples; the limit is {MAX_EXAMPLES:,}")
    found: dict[str, list[Example]] = {task: [] for task in domain.tasks}
    for number, line in lines:
        try:
            for example in _examples(line, domain):
                found[example.table].append(example)
        except DialogManagerError as error:
            raise DomainError(f"{path}, line {number}: {error}") from error
    return found


def _examples(line: str, domain: Domain) -> Iterator[Example]:
    if len(line) > MAX_TEXT_LENGTH or not (parts := _LINE.fullmatch(line)):
        raise DomainError(
            "write the caller's words, then =>, then the act, as in: curry => inform(food=indian)"
        )
    acts, system = parse_acts(parts["acts"]), parse_acts(parts["system"] or "reqmore()")
    if any(act.type == "answer" for act in acts):
        raise DomainError("a question for an answer belongs in that answer's `examples`, in ontology.toml")
    named = {item.slot.partition(".")[0] for act in acts for item in act.items if "." in item.slot}
    if domain.parts and (len(named) > 1 or not named <= domain.parts.keys()):
        raise DomainError(f"its slots must be of one task, of {', '.join(domain.parts)}")
    for task in named if domain.parts and named else domain.tasks:
        own = _as_held(unqualified(acts, task), domain.tasks[task])
        yield Example(task, unqualified(system, task), parts["text"], own, foreign=False)


def _as_held(acts: Acts, table: Domain) -> Acts:
    """With each value spelt as the table has it."""
    return tuple(
        act if act.type == "unknown" else Act(act.type, tuple(_held(item, table) for item in act.items))
        for act in acts
    )


def _held(item: Item, table: Domain) -> Item:
    slots = table.ontology.slots
    if item.slot in table.ontology.inputs:
        raise DomainError(f"{item.slot!r} is an action's input, and only the table's slots can be taught")
    if item.slot and item.slot not in slots:
        raise DomainError(f"there is no slot {item.slot!r}; the slots are {', '.join(slots)}")
    if not item.slot or item.value in (None, DONTCARE) or points_back(item):
        return item
    if not slots[item.slot].is_goal:
        raise DomainError(f"callers cannot search by {item.slot!r}; give it the role `search`")
    if slots[item.slot].kind in ("date", "time") or NUMBER.fullmatch(item.value or ""):
        return item
    places = [table.position(item.slot, value) for value in (item.value or "").split(BOTH)]
    if None in places:
        raise DomainError(f"no row has the {item.slot} {item.value!r}; unknown({item.slot}=...) says so")
    return replace(item, value=BOTH.join(table.values(item.slot)[place or 0] for place in places))
