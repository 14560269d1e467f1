"""The fitted errors beside DSTC2 dev's real lists, and how DSTC2's training callers react to mistakes.

DIALOG_MANAGER_CORPORA=... python -m benchmarks.error_model
"""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.markdown import heading, row
from dialog_manager import compiled
from dialog_manager.acts import DONTCARE
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.index import index_of
from dialog_manager.domain.observation import ITEM
from dialog_manager.learning.errors import Heard, as_set, labelled_lists
from dialog_manager.logs.corpus import read_logs
from dialog_manager.logs.dialogue import Dialogue
from dialog_manager.moves import by_slot, failed_search, find, items_of, offered_name, wishes
from dialog_manager.simulation.callers import Callers
from dialog_manager.simulation.chance import seeds
from dialog_manager.simulation.channel import Channel, arbitrary_rivals
from dialog_manager.simulation.fitted_errors import ErrorModel, Sort, recognise, sort_of
from dialog_manager.simulation.paper_errors import transmit
from dialog_manager.simulation.simulator import shipped_errors

REPEATS = 5


def shares(turns: Iterable[Heard]) -> dict[str, float]:
    """A list's centre is its only hypothesis that is within one item of all the others."""
    seen: dict[str, list[bool]] = {
        "top right": [],
        "truth listed": [],
        "wrong top above 0.9": [],
        "centre true": [],
    }
    for _, truth, hypotheses in turns:
        acts = [items for items, _ in hypotheses]
        seen["top right"].append(acts[0] == truth)
        if acts[0] != truth:
            seen["truth listed"].append(truth in acts)
            seen["wrong top above 0.9"].append(hypotheses[0][1] > 0.9)
        centres = [one for one in acts if all(max(len(one - other), len(other - one)) <= 1 for other in acts)]
        if len(acts) > 2 and len(centres) == 1 and centres[0] != acts[0]:
            seen["centre true"].append(centres[0] == truth)
    return {name: float(np.mean(cases)) for name, cases in seen.items()}


def wrong_share(domain: Domain, turns: list[Heard]) -> float:
    """What the dial stands for: tops that are wrong in more than a courtesy."""
    index = index_of(domain)
    differences = (truth ^ hypotheses[0][0] for _, truth, hypotheses in turns)
    return float(np.mean([any(sort_of(index, *item) < Sort.HELLO for item in each) for each in differences]))


def simulated(domain: Domain, turns: list[Heard], errors: str, error_rate: float) -> Iterator[Heard]:
    """The same true acts, through a simulated recogniser."""
    index, generator = index_of(domain), np.random.default_rng(0)
    model, channel = ErrorModel.of(shipped_errors().tables), Channel.empty(arbitrary_rivals(index))
    profile, stream = Callers.named("standard", errors).at(error_rate).draw(generator, 1)[0], seeds(generator)
    for system, truth, _ in turns * REPEATS:
        said = np.array(system, ITEM), np.array([(*item, False) for item in sorted(truth)], ITEM)
        if profile.fitted:
            count = recognise(index, model, profile, stream, said, channel)
        else:
            count = transmit(index, profile, stream, said[1], channel)
        listed = channel.hypotheses[:count].tolist()
        yield Heard(
            system, truth, [(as_set(channel.items[a:b].tolist()), score) for a, b, score, *_ in listed]
        )


def reactions(dialogues: Iterable[Dialogue]) -> Iterator[tuple[str, str]]:
    """What the system did wrong, by the labelled goal before it, and what the caller then did."""
    for dialogue in dialogues:
        for before, turn in zip(dialogue.turns, dialogue.turns[1:]):
            goal = {slot: value for slot, value in before.label.goal.items() if value != DONTCARE}
            stated = by_slot((*items_of(turn.prompt, "inform"), *items_of(turn.prompt, "confirm")))
            wrong = {s for s, items in stated.items() if s in goal and all(i.value != goal[s] for i in items)}
            said, slots = turn.label.acts, by_slot(wishes(turn.label.acts))
            new = offered_name(turn.prompt) not in (None, offered_name(before.prompt))
            if new and (missing := wrong or goal.keys() - stated.keys()):
                fault = "an offer that breaks a wish" if wrong else "an offer that omits a wish"
            elif wrong and (find(turn.prompt, "confirm") or failed_search(turn.prompt) is not None):
                fault = "a wrong confirmation" if find(turn.prompt, "confirm") else "a wrong apology"
                missing = wrong
            else:
                continue
            act = find(said, "reqalts", "confirm", "request", "bye", "negate")
            yield fault, "corrects" if missing & slots.keys() else act.type if act else "other"


def main() -> None:
    compiled.enable()
    config = Path(os.environ["DIALOG_MANAGER_CORPORA"], "dstc2/dstc2_traindev/scripts/config")
    domain = Domain.load(config / "ontology_dstc2.json")
    dev = list(labelled_lists(domain, read_logs(config / "dstc2_dev.flist", labels=True)))
    rate, own = float(shipped_errors().tables["rate"][0]), wrong_share(domain, dev)
    rows = {
        "DSTC2 dev": shares(dev),
        f"`fitted`, at train's {rate:.0%}": shares(simulated(domain, dev, "fitted", rate)),
        f"`fitted`, at dev's {own:.0%}": shares(simulated(domain, dev, "fitted", own)),
        "`standard`, at 35%": shares(simulated(domain, dev, "standard", 0.35)),
    }
    heading("", *rows["DSTC2 dev"])
    for name, found in rows.items():
        row(name, *(f"{share:.1%}" for share in found.values()))
    counts = Counter(reactions(read_logs(config / "dstc2_train.flist", labels=True)))
    for fault in sorted({fault for fault, _ in counts}):
        theirs = Counter({reaction: count for (each, reaction), count in counts.items() if each == fault})
        parts = (f"{reaction} {count / theirs.total():.0%}" for reaction, count in theirs.most_common())
        print(f"After {fault} ({theirs.total()}):", ", ".join(parts))


if __name__ == "__main__":
    main()
