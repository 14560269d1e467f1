"""What a turn's acts say about the method, the discourse and the slots' histories."""

from dialog_manager.belief.state import Discourse, Method
from dialog_manager.compiled import Records, jitable
from dialog_manager.domain.index import Index
from dialog_manager.domain.observation import Move


@jitable
def method_cue(index: Index, items: Records) -> int:
    """The method that one hypothesis points to, by the rule of the DSTC labels."""
    cue = Method.NONE.value
    for item in items:
        if item.move == Move.REQALTS:
            return Method.BYALTERNATIVES.value
        if item.move == Move.BYE:
            cue = Method.FINISHED.value
        elif item.move == Move.INFORM and item.slot == index.name and cue != Method.FINISHED:
            cue = Method.BYNAME.value
        elif item.move == Move.INFORM and cue == Method.NONE:
            cue = Method.BYCONSTRAINTS.value
    return cue


@jitable
def discourse_cue(items: Records) -> int:
    cue = Discourse.NONE.value
    for item in items:
        if item.move == Move.RESTART:
            return Discourse.RESTART.value
        if item.move == Move.REQALTS:
            return Discourse.ALTERNATIVE.value
        if item.move == Move.CONFIRM:
            return Discourse.CHECK.value
        if item.move == Move.REQMORE:
            return Discourse.MORE.value
        if item.move == Move.REPEAT:
            return Discourse.REPEAT.value
        if item.move == Move.THANKYOU or item.move == Move.ACK:
            cue = Discourse.THANKS.value
    return cue


@jitable
def tells(system: Records, slot: int) -> bool:
    """Whether the system's act gives a venue's value for the slot."""
    for item in system:
        if item.slot == slot and item.move in (Move.INFORM, Move.ANSWER, Move.OFFER):
            return True
    return False
