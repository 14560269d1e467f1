"""Remakes the shipped weights that choose an errand's task, and what its times, counts and names are for.

python -m dialog_manager.learning.errands CORPORA
"""

import argparse
import gc
import logging
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from dialog_manager.language.errands.model import TOPICS, WEIGHTS
from dialog_manager.language.understanding.encoder import find_encoder
from dialog_manager.learning.errands.fitting import fit
from dialog_manager.learning.errands.teaching import examples

CREDITS = """Fitted to model-written lines, and to:
Schema-Guided Dialogue, Rastogi et al. 2020, CC BY-SA 4.0
MultiWOZ 2.1, Budzianowski et al. 2018 and Eric et al. 2020, MIT
Restaurants-8k, Coope et al. 2020, CC BY 4.0
NLU++, Casanueva et al. 2022, CC BY 4.0
CLINC150, Larson et al. 2019, CC BY 3.0"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder of the public corpora")
    parser.add_argument("--out", type=Path, default=Path(str(WEIGHTS)))
    arguments = parser.parse_args()
    if find_encoder() is None:
        sys.exit("training needs the encoder")
    logging.disable(logging.WARNING)  # of rows without names, in tables that are made only to train on
    gc.disable()  # it would walk millions of traits again and again, and free none
    with tempfile.TemporaryDirectory() as scratch:
        taught = list(examples(arguments.corpora, Path(scratch)))
    arrays: dict[str, Any] = {"credits": np.array(CREDITS)}
    for topic in TOPICS:
        own = [example for example in taught if example.question.topic == topic]
        fitted, held = fit(topic, own)
        arrays |= fitted
        print(
            f"{topic}: {len(own):,} questions. Of {held.questions:,} held back, {held.right:.1%} are right,"
            f" and {held.right_above_90:.1%} of those above 0.9; calibration error {held.error:.3f}"
            f" at temperature {held.temperature:.2f}"
        )
    np.savez_compressed(arguments.out, **arrays)


if __name__ == "__main__":
    main()
