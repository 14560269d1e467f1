"""Venues that share a name: which one is meant, and what tells them apart."""

from collections.abc import Sequence
from dataclasses import replace

from dialog_manager.acts import DONTCARE, NAME, Act, Hypothesis, Item
from dialog_manager.engine.conversation import search
from dialog_manager.engine.recall import asked_slot
from dialog_manager.engine.state import DialogueState
from dialog_manager.engine.user_turn import UserTurn, wanted_name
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


def with_venue(state: DialogueState, turn: UserTurn) -> UserTurn:
    """Settle which venue is meant. "The one in the north", of some just named, gains its name."""
    if turn.meant is not None or turn.does("count", "options"):
        return turn
    if (name := wanted_name(turn.acts)) is not None:
        venues = search.called(state, name)
        return replace(turn, meant=_singled_out(state, venues, turn)) if venues[1:] else turn
    if turn.words is None:
        return turn
    meant = None
    if asked_slot(state.prompt) == NAME:
        listed = [venue for name in state.recall.listed_names for venue in search.called(state, name)]
        meant = None if turn.does("reqalts") else _singled_out(state, listed, turn)
    elif state.venue is not None and state.by_name and (others := namesakes(state, state.venue)):
        offered = {offer.venue for offer in state.recall.offers}
        unseen = next((venue for venue in others if venue not in offered), None)
        meant = unseen if turn.only("reqalts") else _singled_out(state, [*others, state.venue], turn)
    if meant is None:
        return turn
    kept = (act for act in turn.acts if act.type not in ("reqalts", "unknown", "unsupported", "null"))
    acts = (*kept, Act("inform", (Item(NAME, search.name_of(state, meant)),)))
    return replace(turn, heard=(Hypothesis(acts),), meant=meant)


def _singled_out(state: DialogueState, venues: Sequence[int], turn: UserTurn) -> int | None:
    """The venue whose own words the text quotes, or else the first that the turn's wishes fit."""
    wanted = [item for item in search.without(turn.wishes, NAME) if item.value != DONTCARE]
    venues = search.among(state, venues, wanted)[:MAX_COMPARED].tolist()
    said = set(tokenise(turn.words or "")) - FUNCTION_WORDS - PUNCTUATION - {"1"}
    quoted = [len(said & _own_words(state, venue)) for venue in venues] if said and venues[1:] else []
    if quoted and quoted.count(max(quoted)) == 1:
        return venues[quoted.index(max(quoted))]
    return venues[0] if venues and wanted else None


def _own_words(state: DialogueState, venue: int) -> set[str]:
    """Of its name and its address, say, which understanding does not listen for. Prose would fit anything."""
    details = (name for name, slot in state.domain.ontology.slots.items() if not slot.is_goal)
    short = [slot for slot in details if not state.codec.index.slots[state.codec.slot(slot)]["prose"]]
    cells = (state.domain.venues.cell(venue, slot) for slot in (NAME, *short))
    return {word for cell in cells for value in cell for word in tokenise(value)}
