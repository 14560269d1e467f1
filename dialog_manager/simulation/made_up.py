"""Made-up tables, on which a policy learns what holds in any domain."""

import numpy as np

from dialog_manager.acts import NAME
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.ontology import Ontology, Slot
from dialog_manager.domain.venues import Column, Venues

_SIZES = (2, 2, 3, 3, 4, 5, 8, 20, 60)  # of slots


def made_up_domain(generator: np.random.Generator) -> Domain:
    """From 3 to 9 slots to search by, in which a few values are common and many are rare."""
    rows, goals = int(generator.integers(60, 300)), int(generator.choice([3, 3, 4, 5, 6, 9]))
    names = [f"venue {row}" for row in range(rows)]
    slots, cells = {NAME: Slot(role="search")}, {NAME: names}
    for number, size in enumerate(generator.choice(_SIZES, goals).tolist()):
        shares = 1 / np.arange(1, size + 1) ** generator.uniform(0, 1.2)
        slots[f"goal{number}"] = Slot(values=tuple(f"v{value}" for value in range(size)))
        cells[f"goal{number}"] = [
            f"v{value}" for value in generator.choice(size, rows, p=shares / shares.sum())
        ]
    for number in range(generator.integers(3, 7)):
        slots[f"detail{number}"], cells[f"detail{number}"] = Slot(role="detail"), names
    columns = {name: Column.of(slot, cells[name]) for name, slot in slots.items()}
    return Domain(Ontology(slots=slots), Venues(names, columns))
