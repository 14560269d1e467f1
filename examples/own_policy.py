"""A policy of one's own: it confirms every value that it is not sure of, and leaves the rest to the rules.

dialog-manager chat --policy examples.own_policy:Careful
dialog-manager train --learner nbc --policy examples.own_policy:Careful --out careful.json
"""

from dialog_manager.compiled import Floats
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.index import Index
from dialog_manager.policy.actions import Kind
from dialog_manager.policy.handcrafted import HandcraftedPolicy
from dialog_manager.policy.situation import Situation


class Careful:
    def __init__(self, domain: Domain) -> None:
        self.rules = HandcraftedPolicy()

    def weigh(self, index: Index, situation: Situation, weights: Floats) -> None:
        for action, (kind, slot) in enumerate(situation.actions.tolist()):
            if kind == Kind.CONFIRM and situation.allowed[action] and 0.3 < situation.goals[slot].first < 0.9:
                weights[action] = 1.0
                return
        self.rules.weigh(index, situation, weights)
