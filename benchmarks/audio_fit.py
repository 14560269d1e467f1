"""Finds the recogniser's `Calibration`, on the orders and the answers that are not set aside.

DIALOG_MANAGER_CORPORA=... python -m benchmarks.audio_fit

It needs the `piper` extra.
"""

import tempfile
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks import audio_answers
from benchmarks.audio import Trial, means
from benchmarks.recordings import decoded, orders, recorded
from dialog_manager import DialogManager
from dialog_manager.acts import Acts
from dialog_manager.frontends.speech.whisper import Calibration, Evidence, Whisper
from dialog_manager.frontends.speech.whisper_network import MODEL

CONDITIONS = (("kitchen", 12), ("street", 6), ("telephone", 6))

Example = tuple[Evidence, np.ndarray]
"""A list, and which of its texts mean what was said."""


@cache
def meaning(manager: DialogManager, text: str, system: str | None = None) -> Acts:
    heard = manager.session().say(text, system=system).heard
    return heard[0].acts if heard else ()


def from_orders() -> Iterator[Example]:
    trial = Trial(MODEL)
    for order in (order for order in orders() if not order.is_set_aside):
        for noise, snr in CONDITIONS:
            if found := decoded(trial.whisper, MODEL, recorded(order, noise, snr), trial.hints)[0]:
                right = [means(order, meaning(trial.manager, each.text)) for each in found]
                yield trial.whisper.evidence(found, trial.hints), np.array(right)


def from_answers(scratch: Path) -> Iterator[Example]:
    for _, domain, cases in audio_answers.trials(scratch, development=True):
        manager, whisper = DialogManager(domain), Whisper(domain)
        for case in (case for case in cases if case.goal or case.act):
            found, hints, _ = audio_answers.heard(
                manager, whisper, case, *audio_answers.DEVELOPMENT_VOICES, 12
            )
            if found:
                said = (case.words, *(each.text for each in found))
                meant, *read = (meaning(manager, text, case.system) for text in said)
                yield whisper.evidence(found, hints), np.array([each == meant for each in read])


def loss(numbers: Sequence[float], examples: Sequence[Example]) -> float:
    """By the likelihood of what was meant, which may be "none of these"."""
    lists = ((Calibration(*numbers).probabilities(evidence), right) for evidence, right in examples)
    return -np.mean([np.log(1e-9 + (p[right].sum() if right.any() else 1 - p.sum())) for p, right in lists])


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        examples = [*from_orders(), *from_answers(Path(scratch))]
    print(Calibration(*minimize(loss, Calibration(), (examples,)).x.round(2).tolist()))


if __name__ == "__main__":
    main()
