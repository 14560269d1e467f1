"""What a turn implies in the light of those before it, spelt out as acts before it is tracked."""

from dataclasses import replace

from dialog_manager.acts import nbest
from dialog_manager.engine.conversation import carry_over, proposals, short_answers
from dialog_manager.engine.state import DialogueState
from dialog_manager.engine.user_turn import UserTurn

# Each gives the acts that replace the best hypothesis, or None. It sees what the earlier ones gave.
_RULES = (*proposals.RULES, *short_answers.RULES, *carry_over.RULES)


def spelt_out(state: DialogueState, turn: UserTurn) -> UserTurn:
    for rule in _RULES if turn.words and turn.acts and len(state.domain.venues) else ():
        if (acts := rule(state, turn)) is not None:
            best, *rest = turn.heard
            turn = replace(turn, heard=nbest([(acts, best.score), *((h.acts, h.score) for h in rest)]))
    return turn
