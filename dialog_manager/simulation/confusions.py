"""Which values a recogniser mistakes for which, estimated from labelled logs."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from dialog_manager.acts import Acts
from dialog_manager.compiled import Ints
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.encoding import Codec
from dialog_manager.domain.index import is_set
from dialog_manager.domain.observation import Move
from dialog_manager.errors import LogError
from dialog_manager.logs.dialogue import Dialogue
from dialog_manager.simulation.channel import RIVALS, arbitrary_rivals


def estimate_rivals(domain: Domain, dialogues: Iterable[Dialogue]) -> Ints:
    """A `Channel.rivals` table. A wrong value counts with the score that it had against the true one."""
    confused: defaultdict[tuple[int, int], Counter[int]] = defaultdict(Counter)
    for dialogue in dialogues:
        codec = Codec(domain)
        for turn in dialogue.turns:
            truth = _wishes(codec, turn.label.acts or ()) if turn.label else {}
            for hypothesis in turn.heard or ():
                for slot, value in _wishes(codec, hypothesis.acts).items():
                    if truth.get(slot, value) != value:
                        confused[slot, truth[slot]][value] += round(1000 * hypothesis.score) + 1
    if not confused:
        raise LogError("the logs show no value of this domain mistaken for another; they need labelled acts")
    index = Codec(domain).index
    rivals = arbitrary_rivals(index)
    for (slot, value), counts in confused.items():
        values, weights = np.array(counts.most_common()).T
        quantiles = (np.arange(RIVALS) + 0.5) / RIVALS * weights.sum()
        rivals[index.slots[slot].first + value] = values[np.searchsorted(weights.cumsum(), quantiles)]
    return rivals


def _wishes(codec: Codec, acts: Acts) -> dict[int, int]:
    informed = ((slot, value) for move, slot, value, _ in codec.user_items(acts) if move == Move.INFORM)
    return {slot: value for slot, value in informed if slot >= 0 and not is_set(codec.index, slot, value)}
