"""A simulated user, a recogniser and a reward of one's own.

dialog-manager evaluate --users examples.own_user:Hasty --errors examples.own_user:Deaf
dialog-manager train --reward examples.own_user:brisk --out brisk.json
"""

import numpy as np

from dialog_manager.acts import Act, Acts, Item, NBest, nbest
from dialog_manager.compiled import Floats, Records
from dialog_manager.domain.domain import Domain


class Hasty:
    """Wants two things that some venue has, says both, and takes the first offer."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain

    def begin(self, generator: np.random.Generator) -> None:
        venue, cell = int(generator.integers(len(self.domain.venues))), self.domain.venues.cell
        askable = [name for name, slot in self.domain.ontology.slots.items() if slot.role == "ask"]
        self.wishes = dict([(slot, cell(venue, slot)[0]) for slot in askable if cell(venue, slot)][:2])
        self.success = False

    def respond(self, system: Acts) -> Acts | None:
        act = system[0]
        if act.type == "inform":
            venue = self.domain.venue(act.items[0].value or "")
            self.success = venue is not None and all(
                value in self.domain.venues.cell(venue, slot) for slot, value in self.wishes.items()
            )
            return None
        slots = [act.items[0].slot] if act.items else self.wishes
        return (Act("inform", tuple(Item(slot, self.wishes.get(slot, "dontcare")) for slot in slots)),)


class Deaf:
    """Hears what was said, or nothing."""

    def __init__(self, domain: Domain) -> None:
        pass

    def recognise(self, said: Acts, system: Acts, error_rate: float, generator: np.random.Generator) -> NBest:
        return nbest([("null()" if generator.random() < error_rate else said, 1.0)])


def brisk(outcomes: Records) -> Floats:
    return 20.0 * outcomes["success"] - 2 * outcomes["turns"]
