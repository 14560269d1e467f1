"""What acts do: the wishes in a user's, and the question, offer or apology in the system's."""

from collections.abc import Iterable

from dialog_manager.acts import (
    DONTCARE,
    MAX_HYPOTHESES,
    NAME,
    NONE,
    REMARKS,
    THIS,
    Act,
    Acts,
    Hypothesis,
    Item,
    NBest,
)

COURTESIES = frozenset({"hello", "thankyou", "ack", "null", "silence"})
PROMPTS = frozenset({"hello", "request", "confirm", "select", "confreq", "inform", "reqmore", "bye"})
_SLOTLESS = frozenset({"lead", "focus", "perform", "answer"})  # their items name something else
_WISHING = frozenset({"inform", "hello", "affirm", "negate", "deny", "reqalts", "request"})


def find(acts: Acts, *act_types: str) -> Act | None:
    """The first act of any of these types."""
    for act in acts:  # a turn comes here a hundred times, and a generator would cost thrice as much
        if act.type in act_types:
            return act
    return None


def items_of(acts: Acts, act_type: str) -> tuple[Item, ...]:
    items: tuple[Item, ...] = ()
    for act in acts:
        if act.type == act_type:
            items += act.items
    return items


def inform(*items: Item) -> Act:
    return Act("inform", items)


def without(items: Iterable[Item], *slots: str) -> list[Item]:
    return [item for item in items if item.slot not in slots]


def by_slot(items: Iterable[Item]) -> dict[str, list[Item]]:
    groups: dict[str, list[Item]] = {}
    for item in dict.fromkeys(items):
        groups.setdefault(item.slot, []).append(item)
    return groups


def merged(entries: Iterable[tuple[Acts, float]]) -> NBest:
    """Hypotheses whose scores are probabilities already, with those that are the same added up."""
    scores: dict[Acts, float] = {}
    for acts, score in entries:
        scores[acts] = scores.get(acts, 0.0) + score
    best = sorted(scores.items(), key=lambda entry: -entry[1])[:MAX_HYPOTHESES]
    return tuple(Hypothesis(acts, min(1.0, round(score, 12))) for acts, score in best)


def qualified(acts: Acts, task: str) -> Acts:
    """With each slot as `task.slot`, as a domain of several tasks writes it."""

    def renamed(item: Item) -> Item:
        return item if item.slot == THIS else Item(f"{task}.{item.slot}", item.value, item.op)

    return tuple(
        act if act.type in _SLOTLESS else Act(act.type, tuple(map(renamed, act.items))) for act in acts
    )


def unqualified(acts: Acts, task: str) -> Acts:
    return tuple(
        Act(act.type, tuple(Item(i.slot.removeprefix(f"{task}."), i.value, i.op) for i in act.items))
        for act in acts
    )


def is_only(acts: Acts, *act_types: str) -> bool:
    """Whether a user's turn is one or more of these with no items, and courtesies at most besides."""
    return find(acts, *act_types) is not None and all(
        not act.items and (act.type in act_types or act.type in COURTESIES) for act in acts
    )


def asks_about_venue(acts: Acts) -> bool:
    return find(acts, "request", "confirm", "reqmore") is not None


def wishes(acts: Acts) -> list[Item]:
    """The values that a user's acts ask for or rule out."""
    found: list[Item] = []
    for act in acts:
        if act.items and act.type in _WISHING:
            items = [item for item in act.items if item.value is not None]
            if act.type == "deny" and items:
                items[0] = Item(items[0].slot, items[0].value, "!=")
            found += items
    return found


def wanted_names(acts: Acts) -> list[str]:
    names = (item.value for item in wishes(acts) if item.slot == NAME and item.op == "=")
    return [name for name in dict.fromkeys(names) if name and name != DONTCARE]


def wanted_name(acts: Acts) -> str | None:
    return next(iter(wanted_names(acts)), None)


def moves_in(said: Acts) -> Acts:
    """A reply without its remarks, and without a standing question that it only puts again."""
    moves = []
    for act in said:
        if act.type == "standing":
            break
        if act.type not in REMARKS:
            moves.append(act)
    return tuple(moves)


def prompt_in(said: Acts) -> Acts:
    """The part of a reply that the user's next turn answers. Talk about the conversation has none.

    Of answers about several venues, it is that about the last.
    """
    prompts = [act for act in moves_in(said) if act.type in PROMPTS]
    if not prompts[1:] or (last := offered_name(tuple(reversed(prompts)))) is None:
        return tuple(prompts)
    return tuple(act for act in prompts if offered_name((act,)) in (None, last))


def asked_slot(acts: Acts) -> str | None:
    """The slot that a system act asks for, or checks."""
    for act in acts:
        if act.items and act.type in ("request", "confirm", "select"):
            return act.items[0].slot
    return None


def _name_in(acts: Acts) -> str | None:
    for item in items_of(acts, "inform"):
        if item.slot == NAME and item.op == "=":
            return item.value
    return None


def offered_name(acts: Acts) -> str | None:
    """The name of the venue that a system act is about."""
    name = _name_in(acts)
    return None if name == NONE else name


def failed_search(acts: Acts) -> list[Item] | None:
    """The search that a system act says is fruitless, or None if it says no such thing."""
    if _name_in(acts) != NONE:
        return None
    return [item for item in items_of(acts, "inform") if item != Item(NAME, NONE)]
