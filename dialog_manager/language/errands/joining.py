"""Joins what the readers and the understander each made of their part of an utterance."""

from collections.abc import Sequence

from dialog_manager.acts import DONTCARE, NAME, THIS, Act, Acts, Item
from dialog_manager.language.anaphora import points_back

Readings = list[tuple[Acts, float]]

_NOISE = ("null", "repeat", "unsupported", "silence")
_ANY = Item(THIS, DONTCARE)


def without_noise(acts: Acts) -> Acts:
    """What is left of a sentence may read as nonsense, or as a request for something else."""
    return tuple(act for act in acts if act.type not in _NOISE)


def at_same_venue(acts: Acts) -> Acts:
    """Without what would turn from the venue on offer. A wish that names a value, such as a food, stands."""

    def turns(act: Act, item: Item) -> bool:
        refused = item.slot == NAME and (act.type == "deny" or item.op == "!=")
        return act.type in ("inform", "deny", "reqalts") and (refused or points_back(item) or item == _ANY)

    kept = (
        Act("inform" if act.type == "reqalts" else act.type, tuple(i for i in act.items if not turns(act, i)))
        for act in acts
    )
    return tuple(act for act in kept if act.items or act.type not in ("inform", "deny"))


def without_any(acts: Acts) -> Acts:
    """ "Anything after nine" waives nothing."""
    kept = (Act(act.type, tuple(item for item in act.items if item != _ANY)) for act in acts)
    return tuple(act for act, whole in zip(kept, acts) if act.items or not whole.items)


def one_inform(acts: Acts) -> Acts:
    """With the last word on each slot, since the readers here know more of theirs than the understander."""
    slots: dict[str, list[Item]] = {}
    for act in (act for act in acts if act.type == "inform"):
        slots |= {item.slot: [each for each in act.items if each.slot == item.slot] for item in act.items}
    items = tuple(item for own in slots.values() for item in own)
    return *(Act("inform", items),) * bool(items), *dict.fromkeys(act for act in acts if act.type != "inform")


def together(parts: Sequence[Acts]) -> Acts:
    acts = tuple(act for part in parts for act in part)
    return (without_noise(acts) or acts[:1]) if parts[1:] else acts
