"""What is wrong with a domain, and how to mend it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Literal

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from dialog_manager.acts import NAME
from dialog_manager.domain.actions import actions_of
from dialog_manager.domain.cells import fold, split
from dialog_manager.domain.domain import Domain, find_database, find_ontology, task_ontologies
from dialog_manager.domain.kinds.hours import read_week
from dialog_manager.domain.ontology import Ontology, Slot, read_ontology
from dialog_manager.domain.reading import (
    missing_column,
    no_venues,
    read_venues,
    wanted_columns,
    with_currencies,
)
from dialog_manager.domain.tables.table import Table, find_column
from dialog_manager.domain.venues import Column
from dialog_manager.errors import DomainError
from dialog_manager.importing.headings import frequencies

_PUNCTUATION = re.compile(r"[\s_'.-]+(?!\d)|(?<=[^\W\d])[\s_'.-]+")  # but not that of 1.5 or -4
_MAX_OF_A_KIND = 10
_MAX_COMPARED = 3_000  # each pair of a slot's values is compared


@dataclass(frozen=True)
class Finding:
    level: Literal["error", "warning", "note"]
    """An error stops a part of the domain from working, a warning may mislead users, a note is harmless."""
    message: str
    """The place, the fault and the fix."""


def check_domain(
    domain: str | Path,
    database: str | Path | None = None,
    broken_templates: Callable[[Domain], Iterable[str]] = lambda domain: (),
) -> list[Finding]:
    """Every finding, the gravest first. A file that cannot be read at all raises `DomainError`.

    Templates belong to the language code, so the caller supplies the test for them.
    """
    path = find_ontology(domain)
    ontology = read_ontology(path)
    findings: list[Finding] = []
    tasks = task_ontologies(path, ontology)
    try:
        actions_of(ontology, {name: own for name, (_, own) in tasks.items()} or {ontology.entity: ontology})
    except DomainError as error:
        findings.append(Finding("error", str(error)))
    needed = {need for action in ontology.actions.values() for need in action.needs}
    for name in (name for name in ontology.inputs if name not in needed):
        findings.append(
            Finding("warning", f"slot {name!r} is an input that no action needs: add it to `needs`")
        )
    for name, (own, _) in tasks.items():
        findings += [
            Finding(each.level, f"{name}: {each.message}")
            for each in check_domain(own, None, broken_templates)
        ]
    if (source := find_database(path, ontology, database)) is None:
        if not (tasks or ontology.actions):
            findings.append(
                Finding("note", "there is no table, so it can track but not offer: give --database")
            )
        loaded = Domain(ontology, no_venues(ontology))
    else:
        table = source[0].read(source[1], wanted_columns(ontology))
        missing = {name: missing_column(name, slot, table) for name, slot in ontology.slots.items()}
        findings += [Finding("error", fault) for fault in missing.values() if fault]
        slots = {name: slot for name, slot in ontology.slots.items() if not missing[name]}
        if NAME in slots:
            parent = ontology.parent if ontology.parent in slots else None
            ontology = with_currencies(ontology.model_copy(update={"slots": slots, "parent": parent}), table)
            venues = read_venues(ontology, table, lambda fault: findings.append(Finding("warning", fault)))
            loaded = Domain(ontology, venues)
            findings += _table_findings(loaded, table)
        else:
            return findings
    findings += [Finding("error", fault) for fault in broken_templates(loaded)]
    findings += _some(_ambiguous_values(loaded, complete=source is not None))
    findings += _some(_ambiguous_slots(ontology))
    findings += _some(_misplaced_slots(loaded))
    return sorted(findings, key=lambda finding: ("error", "warning", "note").index(finding.level))


def _some(findings: Iterable[Finding]) -> list[Finding]:
    found = list(findings)
    if len(found) <= _MAX_OF_A_KIND + 1:
        return found
    last = found[_MAX_OF_A_KIND - 1]
    more = Finding(last.level, f"{last.message} ({len(found) - _MAX_OF_A_KIND:,} more like this)")
    return [*found[: _MAX_OF_A_KIND - 1], more, *(f for f in found[_MAX_OF_A_KIND:] if f.level == "error")]


def _table_findings(domain: Domain, table: Table) -> Iterator[Finding]:
    if not len(domain.venues):
        yield Finding("error", "the table has no rows with a name: add some")
        return
    for name, slot in domain.ontology.slots.items():
        column = domain.venues.columns[name]
        if name in domain.venues.withheld:
            continue
        if not len(column.entries):
            yield Finding(
                "warning", f"slot {name!r}: every cell is empty: fill the column, or remove the slot"
            )
        elif slot.is_goal and slot.kind in ("text", "person"):
            yield from _some(_near_spellings(name, slot, column))
            if name != NAME:
                texts = table.columns[find_column(slot.column or name, table.columns) or ""].texts
                yield from _some(_merged_spellings(name, slot, column, texts))
                yield from _unsplit(name, slot, column)
    for name in domain.ontology.of_kind("hours"):
        if unread := [value for value in domain.values(name) if read_week(value) is None]:
            fix = 'they never count as open: write them like "Mon-Fri 9-5; Sat 10-1"'
            yield Finding(
                "warning", f"slot {name!r}: hours such as {unread[0][:60]!r} cannot be read, so {fix}"
            )
    yield from _some(_namesakes(domain))


def _near_spellings(name: str, slot: Slot, column: Column) -> Iterator[Finding]:
    counts = column.counts().tolist()
    # Of two spellings, the right one is the ontology's, or else the commoner.
    listed = set(slot.values)
    order = sorted(range(len(counts)), key=lambda at: (column.values[at] not in listed, -counts[at]))
    firsts: dict[str, int] = {}
    pairs = []
    for at in order:
        if (first := firsts.setdefault(_PUNCTUATION.sub("", fold(column.values[at])), at)) != at:
            pairs.append((first, at))
    if name != NAME and len(firsts) <= _MAX_COMPARED:
        texts = [text for text in firsts if len(text) >= 4]
        distances = process.cdist(texts, texts, scorer=OSA.distance, score_cutoff=1, dtype=np.int8)
        close = ((firsts[texts[a]], firsts[texts[b]]) for a, b in np.argwhere(np.triu(distances == 1)))
        pairs += [(a, b) for a, b in close if _is_slip(fold(column.values[a]), fold(column.values[b]))]
    for good, bad in pairs:
        rows = f"{counts[bad]:,} row{'s' * (counts[bad] != 1)}"
        yield Finding(
            "warning",
            f"slot {name!r}: {column.values[bad]!r} ({rows}) differs from {column.values[good]!r} only in"
            " spelling: if they are one value, spell them alike",
        )


def _is_slip(one: str, other: str) -> bool:
    """Of two texts one edit apart. `Core i5` and `Core i7`, or `beer` and `beef`, are two things."""
    if re.findall(r"\d+", one) != re.findall(r"\d+", other):
        return False
    if sorted(one) == sorted(other) or one.rstrip("s") == other.rstrip("s"):
        return True
    return any(len(word) > 2 and word not in frequencies() for word in set(one.split()) ^ set(other.split()))


def _merged_spellings(name: str, slot: Slot, column: Column, texts: Iterable[str]) -> Iterator[Finding]:
    spellings: dict[int, dict[str, None]] = defaultdict(dict)
    for text in texts:
        for part in split(text, slot.separator):
            if (at := column.positions.get(fold(part))) is not None:
                spellings[at][part] = None
    for at, found in spellings.items():
        if len(found) > 1:
            listing = ", ".join(map(repr, list(found)[:5]))
            yield Finding(
                "note", f"slot {name!r}: the spellings {listing} are all read as {column.values[at]!r}"
            )


def _unsplit(name: str, slot: Slot, column: Column) -> Iterator[Finding]:
    for mark in ";|,/" if slot.separator is None else "":
        for value in column.values[:_MAX_COMPARED]:
            if mark in value and all(fold(part) in column.positions for part in value.split(mark)):
                yield Finding(
                    "warning", f'slot {name!r}: {value!r} looks like a list: set separator = "{mark}"'
                )
                return


def _namesakes(domain: Domain) -> Iterator[Finding]:
    names = domain.venues.columns[NAME]
    counts = names.counts()
    repeated = np.flatnonzero(counts > 1).tolist()
    for number, at in enumerate(repeated):
        advice = "users tell them apart by their other columns; rename them if they should not share it"
        if number < _MAX_OF_A_KIND:
            rows = np.flatnonzero(names.entries == at)[:100].tolist()
            if len(
                {tuple(domain.venues.cell(row, slot) for slot in domain.ontology.slots) for row in rows}
            ) < len(rows):
                advice = "some are the same in every column: remove the copies"
        yield Finding(
            "warning", f"the name {names.values[at]!r} is repeated in {counts[at]:,} rows; {advice}"
        )


def _ambiguous_values(domain: Domain, complete: bool) -> Iterator[Finding]:
    """`complete`: whether the table was read, so that a value which is not known does not exist."""
    goals = domain.ontology.goal_slots
    meanings: dict[str, dict[tuple[str, str], None]] = defaultdict(dict)
    for name in goals:
        for value, synonyms in domain.ontology.slots[name].synonyms.items():
            if (at := domain.position(name, value)) is None and complete:
                yield Finding("warning", f"slots.{name}.synonyms: {_no_such_value(domain, name, value)}")
            for synonym in synonyms:
                meanings[fold(synonym)][name, value if at is None else domain.values(name)[at]] = None
    for synonym, meant in meanings.items():
        for name in goals:
            at = domain.venues.columns[name].positions.get(synonym)
            if at is not None and domain.ontology.slots[name].kind == "text":
                meant[name, domain.values(name)[at]] = None
        if len(meant) > 1:
            listing = " or ".join(f"{name}={value!r}" for name, value in meant)
            # Between two slots, the question just asked can settle it. Within one, nothing can.
            within = len({name for name, _ in meant}) < len(meant)
            message = f"the synonym {synonym!r} is ambiguous: it may mean {listing}; keep it for one of them"
            yield Finding("error" if within else "warning", message)


def _no_such_value(domain: Domain, slot: str, value: str) -> str:
    close = get_close_matches(value, domain.values(slot)[:_MAX_COMPARED], 1)
    return f"{value!r} is not a value of {slot!r}: {f'write {close[0]!r}, or ' if close else ''}remove it"


def _ambiguous_slots(ontology: Ontology) -> Iterator[Finding]:
    claims: dict[str, list[str]] = defaultdict(list)
    for name, slot in ontology.slots.items():
        for word in dict.fromkeys(map(fold, (slot.label or name, *slot.aliases))):
            claims[word].append(name)
    for word, names in claims.items():
        if len(names) > 1:
            listing = " or ".join(map(repr, names))
            yield Finding("warning", f"{word!r} may mean the slot {listing}: change a label or drop an alias")


def _misplaced_slots(domain: Domain) -> Iterator[Finding]:
    if (parent := domain.ontology.parent) is None:
        return
    types = domain.venues.columns[parent]
    owners = np.repeat(np.arange(len(domain.venues)), np.diff(types.starts))
    for name, slot in domain.ontology.slots.items():
        positions = {value: domain.position(parent, value) for value in slot.applies_to}
        for value in (value for value, at in positions.items() if at is None):
            yield Finding("error", f"slots.{name}.applies_to: {_no_such_value(domain, parent, value)}")
        if slot.applies_to:
            strays = np.diff(domain.venues.columns[name].starts) > 0
            meant = np.isin(types.entries, [at for at in positions.values() if at is not None])
            strays[owners[meant]] = False
            for value in np.unique(types.entries[strays[owners]]).tolist():
                yield Finding(
                    "warning",
                    f"slot {name!r} is filled in rows where {parent} is {types.values[value]!r}:"
                    " add that to its applies_to, or empty the cells",
                )
