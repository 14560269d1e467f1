"""Fit pocketsphinx's calibration, on another domain and other sentences than those of `benchmarks.audio`.

DIALOG_MANAGER_CORPORA=... python -m benchmarks.audio_calibration

The sentences are what DSTC2's callers said, spoken again by the benchmark's voices. Two thirds are fitted on.
"""

import os
import random
import sys
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks.recordings import VOICES, Recordings, meaning
from dialog_manager.domain.domain import Domain
from dialog_manager.frontends.speech.sphinx import Calibration, Decoding, Sphinx
from dialog_manager.language.understanding import Understanding
from dialog_manager.logs.corpus import read_logs

SENTENCES = 600
NOISE = (None, 15, 10, 5)
_NOT_WORDS = {"noise", "sil", "unintelligible"}

Example = tuple[Decoding, list[bool]]
"""With whether each text means what was said."""


def examples(root: Path) -> list[Example]:
    config = root / "dstc2/dstc2_traindev/scripts/config"
    domain = Domain.load(config / "ontology_dstc2.json")
    calls = islice(read_logs(config / "dstc2_train.flist", labels=True), 400)
    said = [turn.label.transcription for call in calls for turn in call.turns]
    said = random.Random(0).sample(
        [text for text in said if text and _NOT_WORDS.isdisjoint(text.split())], SENTENCES
    )
    sphinx, understanding, recordings, found = Sphinx(domain), Understanding(domain), Recordings(), []
    for at, text in enumerate(said):
        audio = recordings.said(text, VOICES[at % len(VOICES)], NOISE[at // len(VOICES) % len(NOISE)], [at])
        if decoding := recordings.decoded(sphinx, audio):
            meant = meaning(understanding, text)
            found.append((decoding, [meaning(understanding, each) == meant for each in decoding.texts]))
    return found


def loss(parameters: Sequence[float], data: Sequence[Example]) -> float:
    """The mean negative log of the probability of what was meant, which may be "none of these"."""
    lists = [(np.array(Calibration(*parameters).probabilities(decoding)), right) for decoding, right in data]
    return -np.mean([np.log(1e-9 + (p[right].sum() if any(right) else 1 - p.sum())) for p, right in lists])


def main() -> None:
    if "DIALOG_MANAGER_CORPORA" not in os.environ:
        sys.exit("set DIALOG_MANAGER_CORPORA to the folder of the public corpora")
    data = examples(Path(os.environ["DIALOG_MANAGER_CORPORA"]))
    fitting, held = data[: len(data) * 2 // 3], data[len(data) * 2 // 3 :]
    bounds = [(0.01, 2)] + [(-20, 20)] * (len(Calibration()) - 1)
    fitted = Calibration(*minimize(loss, Calibration(), (fitting,), bounds=bounds).x.round(3).tolist())
    print(fitted)
    for name, calibration in (("fitted", fitted), ("shipped", Calibration()), ("raw scores", (1, 3, 0, 0))):
        print(f"{name}: log loss {loss(calibration, held):.3f} on {len(held)} held-out utterances")


if __name__ == "__main__":
    main()
