"""What `domain learn` gains from 50 example lines, on SGD's services that the shipped model has not seen.

DIALOG_MANAGER_CORPORA=... python -m benchmarks.adapting [--train]

The lines come from a service's even dialogues, and the errors are counted on the search turns of its odd
ones. They are either the first 50 turns with a wish, or the first 50 that were misread, as an owner who
reads `report` would choose them. `--train` takes the training services, for study.
"""

import argparse
import os
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from dialog_manager.acts import NAME, Acts
from dialog_manager.language.understanding import Understanding
from dialog_manager.language.understanding.adaptation import Adaptation
from dialog_manager.language.understanding.gathering import stated
from dialog_manager.language.understanding.lexicon import Lexicon
from dialog_manager.learning.understanding import sgd
from dialog_manager.learning.understanding.adapting import adapt
from dialog_manager.learning.understanding.examples import Example, meaning
from dialog_manager.learning.understanding.tables import Tables

LINES = 50
MOST_DIALOGUES = 300


def misread(reader: Understanding, lexicon: Lexicon, turns: list[Example], slots: set[str]) -> list[Example]:
    def wishes(acts: Acts, example: Example) -> set[object]:
        asked = [item.slot for act, item in stated(example.system) if act == "request"]
        return {item for act, item in meaning(acts, lexicon, asked) if act == "inform" and item.slot in slots}

    heard = (reader.text(each.text, each.system)[0].acts for each in turns)
    return [each for each, acts in zip(turns, heard) if wishes(acts, each) != wishes(each.acts, each)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", action="store_true")
    root, train = Path(os.environ["DIALOG_MANAGER_CORPORA"]), parser.parse_args().train
    known, totals = sgd.services(root / "sgd/train"), {"before": 0, "first": 0, "misread": 0}
    with tempfile.TemporaryDirectory() as scratch:
        tables = Tables(root, Path(scratch), Path(scratch))
        for name, service in (known if train else sgd.services(root / "sgd/dev")).items():
            if not train and name in known:
                continue
            tables.add(name, [sgd.row_for(row, at) for at, row in enumerate(service.rows.values())], name)
            domain, columns = tables[name], sgd.slots_by_column(tables[name])
            slots = {columns[slot] for slot in service.slots & columns.keys()} - {NAME}
            shown, tested = (
                [
                    sgd.example_of(each, name, domain)
                    for dialogue in service.dialogues[:MOST_DIALOGUES][half::2]
                    for each in dialogue
                    if each.frame["state"]["active_intent"] in service.searches
                ]
                for half in (0, 1)
            )
            lexicon, shipped = Lexicon(domain), Understanding(domain, adaptation=Adaptation())
            choices = {
                "first": [each for each in shown if any(act.type == "inform" for act in each.acts)],
                "misread": misread(shipped, lexicon, shown, slots),
            }
            errors, began = {"before": len(misread(shipped, lexicon, tested, slots))}, time.process_time()
            for choice, lines in choices.items():
                bare = [replace(each, system=sgd.REQMORE, foreign=False) for each in lines[:LINES]]
                taught = Understanding(domain, adaptation=adapt(domain, bare).adaptation)
                errors[choice] = len(misread(taught, lexicon, tested, slots))
            print(
                f"{name}: {len(tested)} turns; errors {errors}; {time.process_time() - began:.0f} s",
                flush=True,
            )
            totals = {key: totals[key] + errors[key] for key in totals}
    for choice in ("first", "misread"):
        print(f"The {choice} lines remove {1 - totals[choice] / totals['before']:.0%} of the errors")


if __name__ == "__main__":
    main()
