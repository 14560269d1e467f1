"""A belief, and a policy's probabilities, as bars."""

from collections.abc import Mapping

from rich.cells import cell_len, set_cell_size

from dialog_manager.belief.report import BeliefReport
from dialog_manager.frontends.terminal import bar, one_line

FAINTEST = 0.02
VALUES_SHOWN = 3
WIDEST_BAR = 24

Row = tuple[str, str, float]
"""A slot, one of its values, and that value's probability."""


def belief_rows(belief: BeliefReport, most: int | None = None) -> list[Row]:
    """With too little room, the runners-up go first, so that each slot keeps its best value."""
    parts: list[tuple[str, Mapping[str, float]]] = []
    for slot in {**belief.goal, **belief.excluded}:
        refused = belief.excluded.get(slot, ())
        parts.append(
            (slot, {value: p for value, p in belief.goal.get(slot, {}).items() if value not in refused})
        )
        parts.append((slot, {f"not {', '.join(refused)}": 1.0} if refused else {}))
    parts.append(("requested", belief.requested))
    parts.append(("method", {name: p for name, p in belief.method.items() if name != "none"}))
    ranked = [
        (rank, (slot, value, p))
        for slot, values in parts
        for rank, (value, p) in enumerate(list(values.items())[:VALUES_SHOWN])
        if p >= FAINTEST
    ]
    kept = sorted(range(len(ranked)), key=lambda at: (ranked[at][0] > 0, ranked[at][0] and -ranked[at][1][2]))
    return [ranked[at][1] for at in sorted(kept[:most])]


def drawn(rows: list[Row], width: int) -> list[tuple[str, str, str]]:
    """Each row's names, bar and figure, aligned and no wider than `width` together."""
    slots = [one_line(slot) for slot, _, _ in rows]
    values = [one_line(value) for _, value, _ in rows]
    room = max(4, width - len(" 100%") - 2)
    slot_width = min(max(map(cell_len, slots), default=0), room // 3)
    value_width = min(max(map(cell_len, values), default=0), room - slot_width - room // 5)
    bar_width = min(WIDEST_BAR, room - slot_width - value_width)
    result = []
    for at, (slot, value, (_, _, p)) in enumerate(zip(slots, values, rows)):
        title = _fitted("" if at and slot == slots[at - 1] else slot, slot_width) + " " * bool(slot_width)
        result.append((f"{title}{_fitted(value, value_width)} ", bar(p, bar_width), f" {p:4.0%}"))
    return result


def _fitted(text: str, width: int) -> str:
    return set_cell_size(text, width - 1) + "~" if cell_len(text) > width else set_cell_size(text, width)
