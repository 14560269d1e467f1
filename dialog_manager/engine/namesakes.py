"""Venues that share a name: which one is meant, and what tells them apart."""

from collections.abc import Sequence

from dialog_manager.acts import NAME, Item
from dialog_manager.engine import search
from dialog_manager.engine.state import DialogueState
from dialog_manager.language.english import FUNCTION_WORDS, PUNCTUATION, tokenise

MAX_COMPARED = 50
_MAX_MARK_LENGTH = 60


def namesakes(state: DialogueState, venue: int) -> list[int]:
    """The other venues of its name."""
    return [other for other in search.called(state, search.name_of(state, venue)) if other != venue]


def mark(state: DialogueState, venue: int, others: Sequence[int]) -> str | None:
    """The slot that best tells a venue from the others: one to search by, if that does as well as any."""
    cell, slots = state.domain.venues.cell, state.domain.ontology.slots

    def worth(slot: str) -> tuple[int, bool, bool]:
        own = cell(venue, slot)
        apart = sum(cell(other, slot) not in (own, ()) for other in others[:MAX_COMPARED])
        return (
            apart if own and len("".join(own)) <= _MAX_MARK_LENGTH else 0,
            slots[slot].role == "ask",
            slots[slot].is_goal,
        )

    best = max((slot for slot in slots if slot != NAME), key=worth, default=None)
    return best if best is not None and worth(best)[0] else None


def singled_out(state: DialogueState, venues: Sequence[int], wishes: Sequence[Item], text: str) -> int | None:
    """The first of the venues that the turn's wishes fit, or the one whose details its words quote."""
    if wanted := search.without(wishes, NAME):
        fitting = set(search.matches(state, wanted).tolist())
        venues = [venue for venue in venues if venue in fitting]
    venues = venues[:MAX_COMPARED]
    said = set(tokenise(text)) - FUNCTION_WORDS - PUNCTUATION - {"1"}
    said -= set(tokenise(search.name_of(state, venues[0]))) if venues else set()
    quoted = [len(said & _detail_words(state, venue)) if said else 0 for venue in venues]
    if quoted and quoted.count(max(quoted)) == 1 and max(quoted) > 0:
        return venues[quoted.index(max(quoted))]
    return venues[0] if venues and wanted else None


def _detail_words(state: DialogueState, venue: int) -> set[str]:
    """Of an address, say, which understanding does not listen for. Prose would match by chance."""
    details = (name for name, slot in state.domain.ontology.slots.items() if not slot.is_goal)
    short = (slot for slot in details if not state.codec.index.slots[state.codec.slot(slot)]["prose"])
    return {
        word for slot in short for value in state.domain.venues.cell(venue, slot) for word in tokenise(value)
    }
