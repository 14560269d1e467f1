"""The BUDS goal network by brute force: the joint of all the goals, by name, with no grouping or messages."""

from collections import defaultdict
from itertools import product

from dialog_manager.belief.buds_goals import REPETITION
from dialog_manager.belief.buds_model import NEW_PARENT, Mention, Prompt, Standing, Voice

UNSTATED, ABSENT = "(unstated)", "(does not apply)"


class ExactNetwork:
    def __init__(self, domain, model):
        self.model, self.parent = model, domain.ontology.parent
        self.slots = list(domain.ontology.goal_slots)
        self.values = {slot: ["dontcare", *domain.values(slot)] for slot in self.slots}
        self.applies_to = {slot: domain.ontology.slots[slot].applies_to for slot in self.slots}
        self.joint = {(UNSTATED,) * len(self.slots): 1.0}

    def marginal(self, slot):
        result = defaultdict(float)
        for goal, probability in self.joint.items():
            result[goal[self.slots.index(slot)]] += probability
        return result

    def update(self, system, hypotheses):
        """`system` is (kind, slot, value); a hypothesis is ({slot: (Mention, value)}, score)."""
        unknown = dict.fromkeys(self.slots, (Mention.UNKNOWN, None))
        posterior = defaultdict(float)
        for said, score in [*hypotheses, (unknown, 1 - sum(score for _, score in hypotheses))]:
            for before, probability in self.joint.items():
                old = dict(zip(self.slots, before))
                for kind, renewed, weight in self._parent_steps(old, system, said):
                    steps = [
                        [(kind, weight)]
                        if slot == self.parent
                        else self._steps(slot, old, kind, renewed, system, said)
                        for slot in self.slots
                    ]
                    for choice in product(*steps):
                        mass = score * probability
                        for _, factor in choice:
                            mass *= factor
                        posterior[tuple(value for value, _ in choice)] += mass
        total = sum(posterior.values())
        self.joint = {goal: mass / total for goal, mass in posterior.items()}

    def _applies(self, slot, kind):
        return not self.applies_to[slot] or kind in (UNSTATED, "dontcare", *self.applies_to[slot])

    def _steps(self, slot, old, kind, new_parent, system, said):
        if self._applies(slot, kind):
            row = NEW_PARENT if new_parent and self.applies_to[slot] else None
            before = UNSTATED if old[slot] == ABSENT else old[slot]
            merged = defaultdict(float)
            for value, _, weight in self._moves(slot, before, system, said, row):
                merged[value] += weight
            return list(merged.items())
        if said.get(slot, (None,))[0] not in (Mention.VALUE, Mention.YES):
            return [(ABSENT, sum(weight for *_, weight in self._moves(slot, UNSTATED, system, said)))]
        return [(ABSENT, self._likelihood(slot, UNSTATED, False, system, said))]

    def _parent_steps(self, old, system, said):
        if self.parent is None:
            return [(None, False, 1.0)]
        before = old[self.parent]
        moves = self._moves(self.parent, before, system, said)
        wanted = [
            slot
            for slot, (mention, value) in said.items()
            if self.applies_to[slot] and mention in (Mention.VALUE, Mention.YES) and value != "dontcare"
        ]
        if self.parent in said or not wanted:
            return moves
        context, model = _context(self.parent, system), self.model
        slip = model.voice[context, Standing.UNSTATED, Voice.WRONG]
        moves = [(v, new, w * slip if v in (UNSTATED, "dontcare") else w) for v, new, w in moves]
        if any(before not in self.applies_to[slot] for slot in wanted):
            weight = model.change[self.slots.index(self.parent), context, int(before != UNSTATED), 1]
            weight *= model.voice[context, Standing.RENEWED, Voice.RIGHT] * self._odds(Mention.VALUE)
            moves += [(value, True, weight) for value in self.values[self.parent][1:]]
        return moves

    def _moves(self, slot, before, system, said, row=None):
        row = _context(slot, system) if row is None else row
        keep, renew = self.model.change[self.slots.index(slot), row, int(before != UNSTATED)]
        values = self.values[slot]
        priors = [(before, False, keep), *((value, True, renew / len(values)) for value in values)]
        return [(v, new, p * self._likelihood(slot, v, new, system, said)) for v, new, p in priors]

    def _odds(self, mention):
        return self.model.expected[Mention.SILENT] / self.model.expected[mention]

    def _likelihood(self, slot, goal, renewed, system, said):
        kind, about, named = system
        standing = Standing.RENEWED if renewed else Standing.UNSTATED if goal == UNSTATED else Standing.KEPT
        if standing == Standing.KEPT and about == slot and named not in (None, goal):
            if kind == "confirm" or goal != "dontcare":
                standing = Standing.CONTRADICTED
        voice = self.model.voice[_context(slot, system), standing]
        mention, value = said.get(slot, (Mention.SILENT, None))
        if mention == Mention.SILENT:
            return voice[Voice.SILENT]
        if mention == Mention.UNKNOWN:
            return voice[Voice.SILENT] + self.model.missed[1] * (1 - voice[Voice.SILENT])
        if mention == Mention.NO:
            return self._odds(mention) * voice[Voice.WRONG if value == goal else Voice.REFUSES]
        if value != goal:
            return self._odds(mention) * voice[Voice.WRONG]
        lift = len(self.values[slot]) if renewed else REPETITION if mention == Mention.VALUE else 1
        return self._odds(mention) * voice[Voice.RIGHT] * lift


def _context(slot, system):
    kind, about, _ = system
    if kind == "hello":
        return Prompt.OPEN
    own = {"request": Prompt.ASKED, "confirm": Prompt.CONFIRMED, "no match": Prompt.FAILED}
    return own[kind] if about == slot else Prompt.ELSEWHERE
