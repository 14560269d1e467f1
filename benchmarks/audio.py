"""Task success over real audio: simulated users speak, noise is added, and pocketsphinx listens.

python -m benchmarks.audio [--dialogues N] [--policy NAME]... [--voice NAME]... [--snr DB]... [--show]

Every row has the same users. Recordings and recognitions are kept in the user's cache folder.
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from benchmarks.markdown import heading
from benchmarks.recordings import CACHE, VOICES, Recordings, digest, meaning
from dialog_manager import DialogManager, Reply, compiled
from dialog_manager.acts import GREETING, NAME, format_acts
from dialog_manager.domain.domain import DEFAULT_DOMAIN, Domain
from dialog_manager.domain.encoding import Codec, Coded
from dialog_manager.domain.index import NOTHING
from dialog_manager.domain.observation import ITEM, Move
from dialog_manager.frontends.speech.sentences import sentences
from dialog_manager.frontends.speech.sphinx import Sphinx, transcripts
from dialog_manager.language.speakable import spoken_words
from dialog_manager.language.utterances import Utterances
from dialog_manager.language.vendors import Transcripts
from dialog_manager.language.wording import USER_TEMPLATES
from dialog_manager.simulation.episode import USER
from dialog_manager.simulation.evaluation import interval
from dialog_manager.simulation.offers import User
from dialog_manager.simulation.reward import SUCCESS_REWARD
from dialog_manager.simulation.simulator import EVALUATION, Simulator
from dialog_manager.simulation.user import HUNG_UP, arrive, respond

# What the manager is given, of the recogniser's list.
Passing = Callable[[Transcripts], Transcripts]
PASSINGS: dict[str, Passing] = {
    "N-best": lambda heard: heard,
    "top alone": lambda heard: [(text, 1.0) for text, _ in heard[:1]],
}
_SHARES = "Top right", "Listed", "Expected"


def held_out(domain: Domain) -> Iterator[str]:
    """The language model's sentences, less each of two words or more that fits a wording of these users."""
    names = "|".join(" ".join(spoken_words(name)) for name in domain.values(NAME))
    marked = (
        re.sub(r"\{\w+\}", "FIELD", sentence.replace("{description}", "DESCRIBED"))
        for template in USER_TEMPLATES.values()
        for sentence in template.split(" | ")
    )
    patterns = (" ".join(spoken_words(sentence)) for sentence in marked)
    wording = re.compile(
        "|".join(patterns).replace("field", ".+").replace("described", f"(?:an? .+|{names})")
    )
    return (each for each in sentences(domain) if " " not in each or not wording.fullmatch(each))


@dataclass
class Tally:
    successes: list[bool] = field(default_factory=list)
    rewards: list[float] = field(default_factory=list)
    turns: int = 0
    understood: int = 0
    """Turns whose top hypothesis means what was said."""
    listed: int = 0
    """Turns where some hypothesis does."""
    expected: float = 0.0
    """What `listed` would be if the probabilities were right."""


@dataclass
class Trial:
    domain: Domain
    voices: Sequence[str]
    recordings: Recordings
    sentences: Sequence[str]
    """Of the language model."""
    seed: int = 0
    show: bool = False

    def __post_init__(self) -> None:
        self._sphinx = Sphinx(self.domain, self.sentences)
        self._utterances = Utterances(self.domain)

    def run(
        self, manager: DialogManager, dialogues: int, snr: float | None, passing: Passing | None
    ) -> Tally:
        """Without a `passing` there is no audio: the manager reads what the user says."""
        tally = Tally()
        for number in range(dialogues):
            lines = list(self._dialogue(manager, number, snr, passing, tally))
            tally.rewards.append(SUCCESS_REWARD * tally.successes[-1] - len(lines))
            if self.show and not tally.successes[-1]:
                print(f"dialogue {number} failed", *lines, sep="\n  ")
        return tally

    def _dialogue(
        self, manager: DialogManager, number: int, snr: float | None, passing: Passing | None, tally: Tally
    ) -> Iterator[str]:
        batch = Simulator(self.domain).batch([self.seed, EVALUATION, number], 1, sampling=False)
        profile, stream = batch.profiles[0], batch.streams[0, USER]
        codec, session, repeats = Codec(self.domain), manager.session(), Counter[str]()
        user, system, prompt = User.empty(codec.index), codec.system_items(GREETING), GREETING
        understanding, voice = session.setup.language.understander, self.voices[number % len(self.voices)]
        arrive(codec.index, profile, stream, user)
        while (length := respond(codec.index, profile, stream, np.array(system, ITEM), user)) != HUNG_UP:
            acts = codec.user_acts(user.agenda.act[:length])
            # The wording and the noise follow the act, not the turn, so other policies meet the same audio.
            repeats[act := format_acts(acts)] += 1
            draw = random.Random(f"{self.seed} {number} {act} {repeats[act]}").getrandbits(32)
            said = self._utterances.say(acts, draw)
            heard = [(said, 1.0)]
            if passing:
                heard = transcripts(
                    self.recordings.decoded(self._sphinx, self.recordings.said(said, voice, snr, [draw]))
                )
            meant = meaning(understanding, said, prompt)
            right = [meaning(understanding, text, prompt) == meant for text, _ in heard]
            tally.turns += 1
            tally.understood += any(right[:1])
            tally.listed += any(right)
            tally.expected += sum(score for _, score in heard)
            reply = session.hear(passing(heard) if passing else heard)
            system, prompt = _coded(codec, reply, session.turns[-1].venue), reply.voicing.prompt
            yield f"{said} -> {[(text, round(score, 2)) for text, score in heard[:2]]} -> {reply.act}"
        tally.successes.append(bool(user.mind[0]["success"]))


def _coded(codec: Codec, reply: Reply, venue: str | None) -> list[Coded]:
    """The reply as the user takes it. One that it has no move for, such as help, is a useless turn."""
    coded = codec.system_items(reply.acts, None if venue is None else codec.domain.venue(venue))
    # The codec numbers only the values of goal slots, but the user checks what it is told of the others too.
    told = {item.slot: item.value for act in reply.acts if act.type == "inform" for item in act.items}
    for at, (move, slot, _, implied) in enumerate(coded):
        if move == Move.INFORM and slot >= codec.index.goals:
            values, value = codec.domain.values(codec.slots[slot]), told[codec.slots[slot]]
            coded[at] = move, slot, values.index(value) + 1 if value in values else NOTHING, implied
    return coded or [(Move.REPEAT, NOTHING, NOTHING, False)]


def row(policy: str, audio: str, given: str, tally: Tally, first: Tally) -> str:
    """`first` is the first policy's, with the same users and audio."""
    count, won = len(tally.successes), sum(tally.successes)
    low, high = binomtest(won, count).proportion_ci(method="wilson")
    shares = (f"{part / tally.turns:.0%}" for part in (tally.understood, tally.listed, tally.expected))
    figures = f"{won / count:.1%} ({low:.0%} to {high:.0%}) | {tally.turns / count:.1f}"
    gains = np.subtract(tally.rewards, first.rewards)
    reward = f"{np.mean(tally.rewards):.1f}"
    gain = "" if tally is first else f"{gains.mean():+.2f} ± {interval(gains):.2f}"
    return f"| {policy} | {audio} | {given} | {figures} | {reward} | {gain} | {' | '.join(shares)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dialogues", type=int, default=100)
    parser.add_argument("--domain", default=DEFAULT_DOMAIN)
    parser.add_argument("--policy", action="append", help="default: the domain's own")
    parser.add_argument(
        "--voice", action="append", help=f"users take them in turn; default: {', '.join(VOICES)}"
    )
    parser.add_argument("--snr", type=float, action="append", help="in dB, beside clean speech; default: 10")
    parser.add_argument("--only", default="", help="the rows that hold these words, such as '5 dB N-best'")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cache", type=Path, default=CACHE)
    parser.add_argument(
        "--same-model",
        action="store_true",
        help="keep the last run's language model, and so its recognitions, though phrases have changed since",
    )
    parser.add_argument("--show", action="store_true", help="print the dialogues that failed")
    arguments = parser.parse_args()
    compiled.enable()
    domain, recordings = Domain.load(arguments.domain), Recordings(arguments.cache)
    kept = arguments.cache / f"{digest(arguments.domain)}.txt"
    if not (arguments.same_model and kept.exists()):
        kept.write_text("\n".join(held_out(domain)))
    trial = Trial(
        domain,
        arguments.voice or VOICES,
        recordings,
        kept.read_text().splitlines(),
        arguments.seed,
        arguments.show,
    )
    heading("Policy", "Audio", "Given", "Success (95% CI)", "Turns", "Reward", "Gain", *_SHARES)
    managers = [DialogManager(domain, policy) for policy in arguments.policy or [None]]
    conditions: list[tuple[str, str, float | None, Passing | None]] = [("none", "the sentence", None, None)]
    for snr in (None, *(arguments.snr or [10])):
        conditions += [
            ("clean" if snr is None else f"{snr:g} dB", given, snr, way) for given, way in PASSINGS.items()
        ]
    for audio, given, snr, passing in conditions:
        if arguments.only in f"{audio} {given}":
            tallies = [trial.run(manager, arguments.dialogues, snr, passing) for manager in managers]
            for manager, tally in zip(managers, tallies):
                print(row(manager.setup.policy.name, audio, given, tally, tallies[0]), flush=True)
    if recordings.audio_seconds:
        print(f"Recognition: {recordings.cpu_seconds / recordings.audio_seconds:.2f} CPU s a second of audio")


if __name__ == "__main__":
    main()
