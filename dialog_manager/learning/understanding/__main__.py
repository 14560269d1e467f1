"""Remakes the shipped weights of the understander.

python -m dialog_manager.learning.understanding CORPORA tests/conversations/tables
"""

import argparse
import logging
import sys
import tempfile
from pathlib import Path

import numpy as np

from dialog_manager.language.understanding.encoder import find_encoder
from dialog_manager.language.understanding.network import WEIGHTS
from dialog_manager.learning.understanding.fitting import fit
from dialog_manager.learning.understanding.lessons import SOURCES, lessons
from dialog_manager.learning.understanding.tables import Tables


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder of the public corpora")
    parser.add_argument("tables", type=Path, help="a folder of made-up tables")
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--out", type=Path, default=Path(str(WEIGHTS)))
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    if (encoder := find_encoder()) is None:
        sys.exit("training needs the encoder")
    with tempfile.TemporaryDirectory() as scratch:
        tables = Tables(arguments.corpora, arguments.tables, Path(scratch))
        shown = [
            each
            for source in SOURCES.values()
            for each in lessons(source, arguments.corpora, tables, encoder)
        ]
    np.savez_compressed(arguments.out, **fit(shown, arguments.epochs))


if __name__ == "__main__":
    main()
