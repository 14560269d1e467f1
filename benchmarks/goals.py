"""Joint goal accuracy on other people's written dialogues, with tables from an unedited `domain init`.

DIALOG_MANAGER_CORPORA=... python -m benchmarks.goals [--beside CHECKOUT] [--train --errors N]

It measures on what training never reads. With `--train` it plays training dialogues, for study.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.understanding import DSTC2, calibration
from dialog_manager.acts import DONTCARE, GREETING, NAME, THIS, Acts, format_acts, parse_acts
from dialog_manager.language.english import key_of
from dialog_manager.language.understanding.encoder import SETTING
from dialog_manager.learning.understanding import multiwoz, sgd
from dialog_manager.learning.understanding.corpora import WOZ_SLOTS, woz_prompt
from dialog_manager.learning.understanding.tables import Tables


class Turn(NamedTuple):
    system: Acts
    text: str
    goal: dict[str, str]
    said: dict[str, str] | None = None
    """The wishes of this very turn, where the corpus has exact labels for them."""


class Set(NamedTuple):
    corpus: str
    table: Path
    slots: set[str]
    """Those that are scored."""
    dialogues: list[list[Turn]]


def sgd_sets(root: Path, scratch: Path, train: bool) -> Iterator[Set]:
    """The search turns of a dialogue's first service. Dates and times are not scored."""
    tables = Tables(root, scratch, scratch)
    known = {each["service_name"] for each in json.loads((root / "sgd/train/schema.json").read_text())}
    for name, service in sgd.services(root / ("sgd/train" if train else "sgd/dev")).items():
        if not train and name in known:
            continue
        tables.add(name, list(service.rows.values()), name)
        columns = sgd.slots_by_column(tables[name])
        scored = {slot: columns[slot] for slot in service.slots & columns.keys() if not sgd.WHEN.search(slot)}
        goals = {slot: own for slot, own in columns.items() if own in tables[name].ontology.goal_slots}
        dialogues = [list(_sgd_turns(each, service, scored, goals)) for each in service.dialogues]
        dialogues = list(filter(None, dialogues))[: 15 if train else None]
        if scored and dialogues:
            yield Set("SGD", next((scratch / name).glob("*.json")), set(scored.values()), dialogues)


def _sgd_turns(
    exchanges: list[sgd.Exchange], service: sgd.Service, scored: dict[str, str], goals: dict[str, str]
) -> Iterator[Turn]:
    goal: dict[str, str] = {}
    for each in exchanges:
        actions = each.frame["actions"]
        searching = each.frame["state"]["active_intent"] in service.searches
        if not (each.first and searching) or any(action["act"] == "GOODBYE" for action in actions):
            return
        said = {
            scored[a["slot"]]: sgd.value_of(a)
            for a in actions
            if a["act"] == "INFORM" and a["slot"] in scored
        }
        goal = goal | said
        yield Turn(sgd.prompt(each.system, goals), each.text, goal, said)


def multiwoz_sets(root: Path, train: bool) -> Iterator[Set]:
    """Dialogues about one table of venues. Names are not scored. Of those for training, the first table."""
    for table in multiwoz.TABLES:
        dialogues = []
        for dialogue in multiwoz.dialogues(root, single=not train):
            turns = list(multiwoz.exchanges(dialogue, table)) if dialogue["goal"][table] else []
            if train:
                own = (table.title(), "general")
                turns = turns[
                    : next(
                        (at for at, t in enumerate(turns) if any(not a.startswith(own) for a in t.acts)), 0
                    )
                ]
            dialogues += [[Turn(turn.system, turn.text, turn.goal) for turn in turns]] * bool(turns)
        slots = dialogue["log"][1]["metadata"][table]["semi"].keys() - {NAME}
        yield Set(
            "MultiWOZ", root / f"multiwoz/db/{table}_db.json", slots, dialogues[:80] if train else dialogues
        )


def woz_set(root: Path, train: bool) -> Set:
    def turn(logged: dict[str, Any]) -> Turn:
        pairs = (entry["slots"][0] for entry in logged["belief_state"] if entry["act"] == "inform")
        goal = {WOZ_SLOTS.get(slot, slot): value.replace("center", "centre") for slot, value in pairs}
        return Turn(
            woz_prompt(logged["system_acts"]) if logged["turn_idx"] else GREETING, logged["transcript"], goal
        )

    read = json.loads((root / f"woz2/woz_{'train' if train else 'validate'}_en.json").read_text())[:200]
    dialogues = [list(map(turn, dialogue["dialogue"])) for dialogue in read]
    return Set("WOZ 2.0", root / DSTC2 / "ontology_dstc2.json", {"area", "food", "pricerange"}, dialogues)


def played(sets: list[Set], checkout: Path, encoder: str) -> dict[str, list[list[dict[str, Any]]]]:
    work = {str(s.table): [[(format_acts(t.system), t.text) for t in d] for d in s.dialogues] for s in sets}
    done = subprocess.run(
        [sys.executable, Path(__file__).absolute().with_name("goal_player.py")],
        input=json.dumps(work).encode(),
        stdout=subprocess.PIPE,
        cwd=checkout,
        env=os.environ | {SETTING: encoder, "PYTHONPATH": "."},
        check=True,
    )
    return json.loads(done.stdout)


def _plain(value: str) -> str:
    return {"true": "yes", "false": "no"}.get(key := key_of(value), key)


def _scored(goal: dict[str, str], slots: set[str]) -> dict[str, str]:
    return {slot: _plain(value) for slot, value in goal.items() if slot in slots}


def _reads_rightly(turn: Turn, heard: str, slots: set[str]) -> bool:
    asked = next((act.items[0].slot for act in turn.system if act.type == "request"), THIS)
    wishes = (item for act in parse_acts(heard) if act.type == "inform" for item in act.items)
    found = {(item.slot or asked, _plain(item.value or DONTCARE), item.op) for item in wishes}
    true = {(slot, value, "=") for slot, value in _scored(turn.said or {}, slots).items()}
    return {each for each in found if each[0] in slots - {NAME}} == {each for each in true if each[0] != NAME}


def report(title: str, sets: list[Set], results: dict[str, list[list[dict[str, Any]]]], errors: int) -> None:
    for corpus in dict.fromkeys(each.corpus for each in sets):
        verdicts, readings, left = [], [], errors
        for each in (each for each in sets if each.corpus == corpus):
            for dialogue, replies in zip(each.dialogues, results[str(each.table)]):
                before: set[tuple[str, str]] = set()
                for turn, reply in zip(dialogue, replies):
                    wrong = (
                        _scored(reply["goal"], each.slots).items() ^ _scored(turn.goal, each.slots).items()
                    )
                    verdicts.append(not wrong)
                    if turn.said is not None:
                        readings.append((reply["score"], _reads_rightly(turn, reply["heard"], each.slots)))
                    if wrong - before and (left := left - 1) >= 0:
                        print(f"  {turn.text!r} {reply['heard']} {reply['score']:.2f} {wrong - before}")
                    before = wrong
        fit = f"; {calibration(readings)}" if readings else ""
        print(
            f"{title}, {corpus}: {statistics.mean(verdicts):.3f} on {len(verdicts):,} turns{fit}", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--beside", type=Path, help="a checkout of another version, to measure in the same run"
    )
    parser.add_argument("--train", action="store_true")
    parser.add_argument("--errors", type=int, default=0, help="how many mistakes to list for each corpus")
    arguments = parser.parse_args()
    root = Path(os.environ["DIALOG_MANAGER_CORPORA"])
    with tempfile.TemporaryDirectory() as scratch:
        train = arguments.train
        sets = [*sgd_sets(root, Path(scratch), train), *multiwoz_sets(root, train), woz_set(root, train)]
        runs = {"With the encoder": (Path.cwd(), os.environ.get(SETTING, ""))}
        runs |= {} if train else {"Without it": (Path.cwd(), "none")}
        runs |= {str(arguments.beside): (arguments.beside, "none")} if arguments.beside else {}
        with ThreadPoolExecutor() as pool:
            for title, results in zip(runs, pool.map(lambda run: played(sets, *run), runs.values())):
                report(title, sets, results, arguments.errors)


if __name__ == "__main__":
    main()
