"""Why a limit on the price found nothing, where the prices are in another currency."""

from collections.abc import Sequence

import numpy as np

from dialog_manager.acts import Item
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.kinds.number import currency_of, measure
from dialog_manager.moves import by_slot


def other_currencies(domain: Domain, constraints: Sequence[Item]) -> list[str]:
    """Those of the venues that have the other wanted values, if the amount was given in none of them."""
    slots, venues = domain.ontology.slots, np.arange(len(domain.venues), dtype=np.int32)
    amounts = [item for item in constraints if item.slot in slots and currency_of(slots[item.slot].unit)]
    wishes = [item for item in constraints if item.op == "=" and item.slot in slots and item not in amounts]
    if not amounts:
        return []
    for slot, items in by_slot(wishes).items():
        column = domain.venues.columns[slot]
        wanted = [at for item in items if (at := domain.position(slot, item.value or "")) is not None]
        owners = np.repeat(np.arange(len(domain.venues)), np.diff(column.starts))
        venues = np.intersect1d(venues, owners[np.isin(column.entries, wanted)]) if wanted else venues
    column, own = domain.venues.columns[amounts[0].slot], currency_of(slots[amounts[0].slot].unit) or ""
    held = column.firsts(venues)
    codes = set(column.measures[1][held[held >= 0]].tolist())
    return [] if measure(amounts[0].value or "")[1] in codes else sorted(code or own for code in codes)
