"""What the coffee orders lack, in synthetic voices: answers of one word, names, and a large table.

DIALOG_MANAGER_CORPORA=... python -m benchmarks.audio_answers [--snr DB] [--development]

It needs the `piper` extra. `--development` has another voice and other names, and is the one to tune on.
"""

import argparse
import random
import tempfile
from collections.abc import Iterator, Sequence
from itertools import cycle, product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.markdown import heading, row
from benchmarks.recordings import decoded, folder, in_noise, synthetic
from dialog_manager import DialogManager, Reply
from dialog_manager.acts import NAME, parse_acts
from dialog_manager.domain.domain import Domain
from dialog_manager.frontends.speech.whisper import Whisper
from dialog_manager.frontends.speech.whisper_network import MODEL, Hypothesis
from dialog_manager.learning.understanding import sgd
from dialog_manager.learning.understanding.tables import Tables

VOICES, DEVELOPMENT_VOICES = ("en_US-john-medium", "en_GB-cori-high"), ("en_US-ljspeech-medium",)
CASES = 24
_LARGE = "Restaurants_1"
_ANSWERS = {"affirm": "Yes. Yeah. Correct.", "negate": "No. Nope. Wrong."}
_ASIDES = {
    "repeat": "Pardon? What? Repeat.",
    "help": "Help.",
    "bye": "Bye. Goodbye.",
    "restart": "Restart.",
    "hello": "Hello?",
}


class Case(NamedTuple):
    system: str
    words: str
    goal: dict[str, str]
    """What must be believed afterwards. No other name may be."""
    act: str | None = None
    """What must have been heard."""

    def holds(self, reply: Reply) -> bool:
        goal = reply.belief.goal
        believed = {(slot, value) for slot in goal for value, chance in goal[slot].items() if chance > 0.5}
        if self.act and not any(each.acts[0].type == self.act and each.score > 0.5 for each in reply.heard):
            return False
        return believed >= self.goal.items() and all(slot != NAME for slot, _ in believed - self.goal.items())


def after_a_check(domain: Domain, acts: dict[str, str]) -> Iterator[Case]:
    """`acts` gives the words for each."""
    for food, (act, words) in product(domain.values("food"), acts.items()):
        yield from (Case(f'confirm(food="{food}")', word, {}, act) for word in words.split())


def values(domain: Domain, *slots: str) -> Iterator[Case]:
    for slot in slots:
        yield from (Case(f"request({slot})", f"{value}.", {slot: value}) for value in domain.values(slot))


def names(domain: Domain) -> Iterator[Case]:
    return (Case("hello()", f"Tell me about {name}.", {NAME: name}) for name in domain.values(NAME))


def searches(domain: Domain) -> Iterator[Case]:
    for city, cuisine in zip(domain.values("city"), domain.values("cuisine")):
        words = f"I'm looking for somewhere that does {cuisine} in {city}."
        yield Case("hello()", words, {"city": city, "cuisine": cuisine})


def heard(
    manager: DialogManager, whisper: Whisper, case: Case, voice: str, snr: float
) -> tuple[list[Hypothesis], Sequence[str], float]:
    """With the hints, and the CPU seconds."""
    hints = manager.setup.language.hints_after(parse_acts(case.system))
    audio = in_noise(synthetic(case.words, voice), "kitchen", snr, case.words + case.system)
    found, seconds = decoded(whisper, MODEL, audio, hints)
    return found, hints, seconds


def outcomes(domain: Domain, cases: Sequence[Case], voices: Sequence[str], snr: float) -> np.ndarray:
    """[case]: whether it holds when typed, whether it does when spoken, and the CPU seconds."""
    manager, whisper, rows = DialogManager(domain), Whisper(domain), []
    for case, voice in zip(cases, cycle(voices)):
        found, hints, seconds = heard(manager, whisper, case, voice, snr)
        typed = manager.session().say(case.words, system=case.system)
        spoken = manager.session().hear(whisper.rescored(found, hints), system=case.system)
        rows.append((case.holds(typed), case.holds(spoken), seconds))
    return np.array(rows, float)


def trials(scratch: Path, development: bool) -> Iterator[tuple[str, Domain, list[Case]]]:
    town, tables = Domain.load(), Tables(folder().parent, scratch, scratch)
    tables.add(_LARGE, list(sgd.services(folder().parent / "sgd/train")[_LARGE].rows.values()), _LARGE)
    large = tables[_LARGE]
    for title, domain, cases in (
        ("Yes or no", town, list(after_a_check(town, _ANSWERS))),
        ("Another word in their place", town, list(after_a_check(town, _ASIDES))),
        ("An area, a price or a food", town, list(values(town, "area", "pricerange", "food"))),
        (f"One of {len(town.values(NAME))} names", town, list(names(town))),
        ("A city or a cuisine of a large table", large, list(values(large, "city", "cuisine"))),
        (f"One of its {len(large.values(NAME)):,} names", large, list(names(large))),
        ("A name that it lacks", large, [case._replace(goal={}) for case in names(town)]),
        ("A sentence with a city and a cuisine", large, list(searches(large))),
    ):
        random.Random(0).shuffle(cases)
        yield title, domain, cases[:CASES] if development else cases[-CASES:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--snr", type=float, default=12, help="in dB, in the kitchen")
    parser.add_argument("--development", action="store_true")
    arguments = parser.parse_args()
    voices = DEVELOPMENT_VOICES if arguments.development else VOICES
    heading("The caller says", "Cases", "Right if typed", "Right if spoken", "CPU s")
    with tempfile.TemporaryDirectory() as scratch:
        for title, domain, cases in trials(Path(scratch), arguments.development):
            means = outcomes(domain, cases, voices, arguments.snr).mean(axis=0)
            row(title, len(cases), *(f"{mean:.2f}" for mean in means))


if __name__ == "__main__":
    main()
