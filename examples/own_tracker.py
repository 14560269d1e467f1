"""A tracker of one's own: it believes the top hypothesis outright, as a system without a belief would.

dialog-manager evaluate --policy handcrafted --tracker buds --tracker examples.own_tracker:TopOnly
"""

from dialog_manager.belief.cues import discourse_cue, method_cue
from dialog_manager.belief.state import Belief, History, clear, mention, set_certain
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.index import Index
from dialog_manager.domain.observation import Move, Observation, is_wish


class TopOnly:
    def __init__(self, domain: Domain) -> None:
        pass

    def reset(self, index: Index, belief: Belief) -> None:
        clear(index, belief)

    def update(self, index: Index, observation: Observation, belief: Belief) -> None:
        if len(observation.hypotheses) == 0:
            return
        top = observation.hypotheses[0]
        items = observation.items[top.start : top.stop]
        for history in belief.history:
            set_certain(history, History.NOTHING_SAID)
        for item in items:
            if is_wish(item):
                set_certain(belief.goal[item.slot], mention(index, belief, item.slot, item.value))
            elif item.move == Move.REQUEST:
                set_certain(belief.history[item.slot], History.REQUESTED)
        set_certain(belief.discourse, discourse_cue(items))
        if method := method_cue(index, items):
            set_certain(belief.method, method)
