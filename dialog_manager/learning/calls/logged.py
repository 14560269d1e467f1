"""The searches in an owner's logs, on a tape."""

import random
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from dialog_manager.acts import NONE
from dialog_manager.compiled import Flags, Ints
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.encoding import Codec
from dialog_manager.domain.index import NOTHING, index_of
from dialog_manager.errors import LogError
from dialog_manager.logs.dialogue import Dialogue, LoggedTurn
from dialog_manager.moves import find, items_of
from dialog_manager.simulation.callers import MAX_HYPOTHESES, Traits
from dialog_manager.simulation.tape import Tape, note_turn

FEWEST = 50
MOST = 3000
"""More calls than this would not sharpen the fit, so they are sampled."""
_KNOWN = 0.7  # the share of the values in the replies that the domain must still have


@dataclass(frozen=True)
class Calls:
    tape: Tape
    turns: Ints
    """[call]."""
    whole: Flags
    """[call]: whether it ended where its tape does."""


@dataclass(frozen=True)
class Logged:
    calls: Calls
    read: int
    """The calls in the logs, whether they are on the tape or not."""
    policy: str | None
    tracker: str | None
    """The names of those that held most of the calls."""


def read_calls(domain: Domain, dialogues: Iterable[Dialogue], seed: int = 0) -> Logged:
    """Labels are not read."""
    sample: list[Dialogue] = []
    chance, read, usable = random.Random(seed), 0, 0
    for dialogue in dialogues:
        read += 1
        if _search(dialogue):
            usable += 1
            if len(sample) < MOST:
                sample.append(dialogue)
            elif (place := chance.randrange(usable)) < MOST:
                sample[place] = dialogue
    _check_domain(domain, sample)
    if usable < FEWEST:
        lacking = f" Another {read - usable:,} lack what was heard or replied, or hold no search."
        raise LogError(
            f"to fit callers takes {FEWEST} calls or more, as `pipe --log` and `dialogues export` write "
            f"them; these logs have {usable}.{lacking * (read > usable)}"
        )
    searches = [_search(dialogue) for dialogue in sample]
    calls = Calls(
        Tape.joined([_tape(domain, search) for search in searches]),
        np.array([len(search) for search in searches]),
        np.array([len(search) == len(dialogue.turns) for search, dialogue in zip(searches, sample)]),
    )
    holders = Counter((turn.policy, turn.tracker) for each in sample for turn in each.records if turn.policy)
    return Logged(calls, read, *(holders.most_common(1)[0][0] if holders else (None, None)))


def _search(dialogue: Dialogue) -> list[LoggedTurn]:
    """The turns before any action, since simulated callers only search."""

    def searching(turn: LoggedTurn) -> bool:
        logged = turn.heard is not None and turn.prompt is not None
        return logged and find(turn.said or (), "acting", "handover") is None

    turns = list(takewhile(searching, dialogue.turns))[: int(Traits.most_turns)]
    return turns if turns[1:] or (turns and turns[0].reply is not None) else []


def _check_domain(domain: Domain, dialogues: list[Dialogue]) -> None:
    """Callers may say anything, but the system names only its own table's values."""
    codec, known, foreign = Codec(domain), 0, Counter[str]()
    for turn in (turn for dialogue in dialogues for turn in _search(dialogue)):
        for item in items_of(turn.reply or (), "inform"):
            if item.op == "=" and item.value != NONE and (slot := codec.slot(item.slot)) < codec.index.goals:
                if slot != NOTHING and (codec.value(slot, item.value) != NOTHING or codec.can_use(item)):
                    known += 1
                else:
                    foreign[str(item)] += 1
    if known < _KNOWN * (known + foreign.total()):
        examples = " and ".join(item for item, _ in foreign.most_common(2))
        raise LogError(
            f"these calls seem to be of another domain: their replies name {examples}, which this one "
            "lacks. Give the --domain that they were held in"
        )
    if len(dialogues) >= FEWEST and not known:
        raise LogError("no call in these logs got as far as a search of the table")


def _tape(domain: Domain, turns: list[LoggedTurn]) -> Tape:
    codec, tape = Codec(domain), Tape.empty(len(turns), index_of(domain).goals)
    for at, turn in enumerate(turns):
        heard = codec.observation(codec.system_items(turn.prompt or ()), (turn.heard or ())[:MAX_HYPOTHESES])
        note_turn(codec.index, heard.system, heard, tape, at)
    return tape
