"""Orders in human voices and in noise: how many the belief has right, and how true the scores are.

DIALOG_MANAGER_CORPORA=... python -m benchmarks.audio [--noise KIND]... [--snr DB]... [--model NAME]

Recognitions are kept in the user's cache folder, so a rerun after a change to understanding costs little.
It needs the `piper` extra, for the answers to checks.
"""

import argparse
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import binomtest

from benchmarks.markdown import heading
from benchmarks.recordings import NOISES, Order, decoded, in_noise, menu, orders, recorded, synthetic
from dialog_manager import DialogManager, Reply
from dialog_manager.acts import Acts
from dialog_manager.frontends.speech.audio import Audio
from dialog_manager.frontends.speech.whisper import Whisper
from dialog_manager.frontends.speech.whisper_network import MODEL
from dialog_manager.language.vendors import Transcripts
from dialog_manager.moves import wishes
from dialog_manager.simulation.evaluation import interval

_BINS = (0.5, 0.7, 0.9, 0.97)


class Outcome(NamedTuple):
    raw: bool
    """Whether the order is right from Whisper's own likeliest text, taken as certain,"""
    top: bool
    """and from the likeliest after rescoring."""
    listed: bool
    checked: bool
    """After one more turn, if the system asked to check something."""
    asked: bool
    score: float
    """Of the top act."""
    exact: bool
    """Whether that act is the order, and nothing else."""
    seconds: float


def is_right(order: Order, reply: Reply) -> bool:
    return all(reply.belief.goal.get(slot, {}).get(value, 0) > 0.5 for slot, value in order.slots.items())


def means(order: Order, acts: Acts) -> bool:
    return {(item.slot, item.op, item.value) for item in wishes(acts)} == {
        (slot, "=", value) for slot, value in order.slots.items()
    }


def answer(order: Order, reply: Reply) -> str | None:
    """What a caller says to a question that checks values."""
    acts = [act for act in reply.acts if act.type in ("confirm", "confreq", "select")]
    if not (checked := [item for act in acts for item in act.items if item.value]):
        return None
    wrong = [item.slot for item in checked if order.slots.get(item.slot) != item.value]
    wanted = ", ".join(dict.fromkeys(order.slots[slot] for slot in wrong if slot in order.slots))
    if acts[0].type == "select":
        return f"{wanted or 'neither'}."
    return "Yes." if not wrong else f"No, {wanted}." if wanted else "No."


class Trial:
    def __init__(self, name: str) -> None:
        self.name, self.manager = name, DialogManager(domain := menu())
        self.whisper = Whisper(domain, name)
        self.hints = self.manager.session().start().hints

    def heard(self, audio: Audio, hints: Sequence[str]) -> tuple[Transcripts, float]:
        found, seconds = decoded(self.whisper, self.name, audio, hints)
        return self.whisper.rescored(found, hints), seconds

    def outcome(self, order: Order, noise: str, snr: float) -> Outcome:
        found, seconds = decoded(self.whisper, self.name, recorded(order, noise, snr), self.hints)
        heard = self.whisper.rescored(found, self.hints)
        own = sorted(found, key=lambda each: -each.log_probability)
        raw, alone = (
            self.manager.session().hear([(each[0], 1.0) for each in some[:1]]) for some in (own, heard)
        )
        first = last = (session := self.manager.session()).hear(heard)
        if words := answer(order, first):
            last = session.hear(
                self.heard(in_noise(synthetic(words), noise, snr, order.path.stem), first.hints)[0]
            )
        score, acts = (first.heard[0].score, first.heard[0].acts) if first.heard else (0.0, ())
        rights = (is_right(order, reply) for reply in (raw, alone, first, last))
        return Outcome(*rights, bool(words), score, means(order, acts), seconds)


def row(noise: str, snr: str, outcomes: Sequence[Outcome]) -> str:
    raw, top, listed, checked, asked, _, _, seconds = np.array(outcomes, float).mean(axis=0)
    low, high = binomtest(sum(each.listed for each in outcomes), len(outcomes)).proportion_ci(method="wilson")
    shares = f"{listed:.2f} ({low:.2f} to {high:.2f}) | {raw:.2f} | {top:.2f} | {checked:.2f} | {asked:.0%}"
    return f"| {noise} | {snr} | {shares} | {seconds:.2f} |"


def calibration(outcomes: Sequence[Outcome]) -> Iterator[str]:
    scores, exact = np.array([(each.score, each.exact) for each in outcomes], float).T
    bins, error = np.digitize(scores, _BINS), 0.0
    for number in np.unique(bins):
        inside = bins == number
        error += abs(scores[inside].sum() - exact[inside].sum()) / len(scores)
        score, right = scores[inside].mean(), exact[inside].mean()
        yield f"{inside.sum()} top acts scored {score:.3f}, and {right:.3f} were right"
    yield f"Expected calibration error: {error:.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--noise", action="append", choices=NOISES, help="default: all")
    parser.add_argument("--snr", type=float, action="append", help="in dB; default: 6, 12 and 24")
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--development", action="store_true", help="the orders that are not set aside")
    arguments = parser.parse_args()
    conditions = [(noise, snr) for noise in arguments.noise or NOISES for snr in arguments.snr or (6, 12, 24)]
    some = [order for order in orders() if order.is_set_aside != arguments.development]
    trial, outcomes = Trial(arguments.model), []
    print(f"{len(some)} orders")
    heading("Noise", "dB", "Right (95% CI)", "Unscored", "Top alone", "After a check", "Checked", "CPU s")
    for noise, snr in conditions:
        outcomes += (latest := [trial.outcome(order, noise, snr) for order in some])
        print(row(noise, f"{snr:g}", latest), flush=True)
    # An order's outcomes are not independent, so the interval is over each order's mean.
    raw, top, listed, checked = np.array(outcomes, float)[:, :4].reshape(-1, len(some), 4).mean(axis=0).T
    for name, gain in (("rescoring", top - raw), ("list", listed - top), ("check", checked - listed)):
        print(f"Over all rows, the {name} added {gain.mean():+.3f} ± {interval(gain):.3f}")
    print(*calibration(outcomes), sep="\n")


if __name__ == "__main__":
    main()
