"""A BUDS model whose tables all slots share, as one vector of log-probabilities."""

import numpy as np
from numpy.typing import NDArray

from dialog_manager.belief.buds_model import FLOOR, BudsModel, handcrafted_tables
from dialog_manager.compiled import Floats
from dialog_manager.domain.index import Index
from dialog_manager.learning.learner import Arrays
from dialog_manager.learning.prior import normalise_rows


class TiedModel:
    def __init__(self, index: Index) -> None:
        self._tables = handcrafted_tables()
        flat = np.concatenate([table.ravel() for table in self._tables.values()])
        self.handcrafted = np.log(np.maximum(flat, FLOOR))
        self._rows = BudsModel(**self._tables, flat=flat).row_sizes()
        places, full = self._split(np.arange(len(flat))), BudsModel.of(index, self._tables).tables()
        self._sources = np.concatenate(
            [np.broadcast_to(places[name], full[name].shape).ravel() for name in full]
        )

    def untied(self, logits: Floats) -> Floats:
        """For each row of `logits`, the τ of the domain's own model."""
        return self._probabilities(logits).take(self._sources, axis=1)

    def tables(self, logits: Floats) -> Arrays:
        return self._split(self._probabilities(logits[None])[0])

    def _probabilities(self, logits: Floats) -> Floats:
        draws = np.exp(logits)
        normalise_rows(draws, self._rows, FLOOR)
        return draws

    def _split(self, vector: NDArray[np.generic]) -> Arrays:
        parts = np.split(vector, np.cumsum([table.size for table in self._tables.values()])[:-1])
        return {name: part.reshape(table.shape) for (name, table), part in zip(self._tables.items(), parts)}
