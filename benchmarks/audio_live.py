"""Listening to a stream: how soon the reply begins, and whether noise takes a turn.

DIALOG_MANAGER_CORPORA=... python -m benchmarks.audio_live latency [--synthesiser piper]
DIALOG_MANAGER_CORPORA=... python -m benchmarks.audio_live noise

The latency is by the clock, so measure it on an idle machine.
"""

import argparse
import time
from contextlib import closing
from types import SimpleNamespace

import numpy as np

from benchmarks.recordings import Order, menu, noise, orders, recorded
from dialog_manager import DialogManager
from dialog_manager.frontends.speech.activity import FRAME, Detector
from dialog_manager.frontends.speech.audio import RATE, Audio
from dialog_manager.frontends.speech.engines import (
    Recogniser,
    Synthesiser,
    by_sentence,
    find_recogniser,
    find_synthesiser,
)
from dialog_manager.frontends.speech.listening import Listener

ORDERS = 11
_PACED_SECONDS = 1.5  # before the last word ends; the earlier sound is fed at once, to save time
_BLOCK = RATE // 50


def last_word_ends(order: Order) -> int:
    """In the clean recording: the last sample of speech within 30 dB of the loudest."""
    clean = Audio.read(order.path).at(RATE).samples
    loudness = np.abs(clean[: (np.flatnonzero(Detector().judge(clean))[-1] + 1) * FRAME])
    return int(np.flatnonzero(loudness > loudness.max() / 10**1.5)[-1])


def stream(order: Order) -> np.ndarray:
    return np.pad(recorded(order, "kitchen", 12).samples, (0, 2 * RATE))


def latency(order: Order, manager: DialogManager, recogniser: Recogniser, synthesiser: Synthesiser) -> float:
    samples, end, session = stream(order), last_word_ends(order), manager.session()
    paced = max(0, end - int(_PACED_SECONDS * RATE))
    with closing(Listener(recogniser)) as listener:
        listener.hints = session.start().hints
        listener.feed(samples[:paced])
        zero = time.perf_counter() - paced / RATE
        for at in range(paced + _BLOCK, len(samples), _BLOCK):
            time.sleep(max(0.0, zero + at / RATE - time.perf_counter()))
            if (results := listener.feed(samples[at - _BLOCK : at])) and at > end:
                sounds = by_sentence(synthesiser, session.hear(results[-1].result()).speech)
                next(sounds)
                return time.perf_counter() - zero - end / RATE
    return np.inf


def is_split(order: Order) -> bool:
    """Whether a pause within the order is taken for its end."""
    with closing(Listener(SimpleNamespace(recognise=lambda audio, hints: []))) as listener:
        return bool(listener.feed(stream(order)[: last_word_ends(order)]))


def turns_in_noise(recogniser: Recogniser) -> None:
    hiss = np.random.default_rng(0).normal(0, 1, 60 * RATE).astype(np.float32)
    sounds = {"silence": (0 * hiss, [0]), "hiss": (hiss, [0.05])}
    sounds |= {
        "kitchen": (noise("kitchen"), [0.02, 0.1, 0.3, 0.6, 1]),
        "street": (noise("street"), [0.03, 0.2, 0.6]),
    }
    for name, (minute, peaks) in sounds.items():
        with closing(Listener(recogniser)) as listener:
            minutes = (minute * (peak / max(np.abs(minute).max(), 1e-9)) for peak in peaks)
            results = [result.result() for each in minutes for result in listener.feed(each)]
        turns = [each[0] for each in results if each]
        print(
            f"{len(peaks)} min of {name}: {len(results)} sounds were heard, and {len(turns)} took a turn",
            *turns,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("latency", "noise"))
    parser.add_argument("--recogniser")
    parser.add_argument("--synthesiser")
    arguments = parser.parse_args()
    manager = DialogManager(domain := menu())
    recogniser = find_recogniser(arguments.recogniser, domain)
    if arguments.what == "noise":
        return turns_in_noise(recogniser)
    aside, synthesiser = (
        [each for each in orders() if each.is_set_aside],
        find_synthesiser(arguments.synthesiser),
    )
    synthesiser.speak(manager.session().hear(recogniser.recognise(recorded(aside[-1], "kitchen", 12))).speech)
    seconds = [latency(order, manager, recogniser, synthesiser) for order in aside[:ORDERS]]
    print(
        f"From the last word to the first sound: a median of {np.median(seconds):.2f} s",
        np.sort(seconds).round(2),
    )
    print(f"A pause ended {sum(map(is_split, aside))} of {len(aside)} orders too soon")


if __name__ == "__main__":
    main()
