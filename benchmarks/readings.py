"""How often a turn about a new table is read wholly rightly.

python -m benchmarks.readings [--study [--errors]]

The turns in `turns/` were written and labelled by a model that had seen neither the grammar nor the training
data. Half of their tables are for study; the others are only ever scored.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from benchmarks.understanding import calibration
from dialog_manager.acts import format_acts
from dialog_manager.language.understanding import Understanding
from dialog_manager.language.understanding.lexicon import Lexicon
from dialog_manager.learning.understanding.corpora import turns_in
from dialog_manager.learning.understanding.examples import in_brief
from dialog_manager.learning.understanding.tables import Tables

TURNS = Path(__file__).with_name("turns")
STUDIED = ("pools", "vets", "cameras", "workshops")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--study", action="store_true", help="score the tables that may be looked at")
    parser.add_argument("--errors", action="store_true", help="list the mistakes on those")
    arguments = parser.parse_args()
    readings, harmful = [], 0
    with tempfile.TemporaryDirectory() as scratch:
        tables = Tables(TURNS, TURNS, Path(scratch))
        for path in (
            path for path in sorted(TURNS.glob("*.tsv")) if (path.stem in STUDIED) == arguments.study
        ):
            understanding, lexicon = Understanding(tables[path.stem]), Lexicon(tables[path.stem])
            for example in turns_in(path):
                best = understanding.text(example.text, example.system)[0]
                heard, true = (in_brief(acts, example, lexicon) for acts in (best.acts, example.acts))
                readings.append((best.score, heard == true))
                harmful += best.score > 0.9 and any(act == "inform" for act, _ in heard - true)
                if heard != true and arguments.errors and arguments.study:
                    read = f"{format_acts(best.acts)} {best.score:.2f}"
                    print(f"{example.text} => {read}, not {format_acts(example.acts)}")
    print(
        f"{statistics.mean(right for _, right in readings):.1%} of {len(readings)} turns are read rightly; "
        f"{harmful / len(readings):.1%} give a false wish a score above 0.9; {calibration(readings)}"
    )


if __name__ == "__main__":
    main()
