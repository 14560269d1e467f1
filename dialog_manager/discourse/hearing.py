"""How an N-best list enters the memory."""

import numpy as np

from dialog_manager.compiled import Records, jitable, kernel
from dialog_manager.discourse.memory import (
    FAINT,
    LIKELY,
    PLAUSIBLE,
    SURE,
    TIED,
    Memory,
    exclude,
    forget_heard,
    is_excluded,
    withdraw,
)
from dialog_manager.domain import matching
from dialog_manager.domain.index import ANY, NOTHING, Index, is_set
from dialog_manager.domain.observation import Aside, Move, Observation, is_first, is_refusal, is_wish

_BUSINESS = tuple(Move[name].value for name in ("REQALTS", "REQMORE", "REPEAT", "BYE", "RESTART"))


@jitable
def has_evidence(observation: Observation) -> bool:
    """Whether a list holds something to track, and not just silence or talk about the conversation."""
    telling = other = 0.0
    for hypothesis in observation.hypotheses:
        for item in observation.items[hypothesis.start : hypothesis.stop]:
            if item.move != Move.REPEAT and item.move != Move.RESTART:
                telling += hypothesis.score * (not hypothesis.from_asr)
                other += hypothesis.score * hypothesis.from_asr
                break
    two_lists = len(observation.hypotheses) > 0 and observation.hypotheses[-1].from_asr
    return max(telling, other) * (1 + two_lists) >= FAINT


@kernel
def note_user(index: Index, observation: Observation, memory: Memory) -> None:
    """Remember what an N-best list holds."""
    state, heard = memory.state[0], memory.heard[0]
    state.turn += 1
    forget_heard(memory)
    hypotheses, best, understood = observation.hypotheses, 0, 0.0
    for number in range(len(hypotheses)):
        best = number if _weight(hypotheses[number]) > _weight(hypotheses[best]) else best
    for place in range(len(hypotheses)):
        hypothesis = hypotheses[best if place == 0 else place - (place <= best)]
        _note_hypothesis(index, hypothesis, observation.items[hypothesis.start : hypothesis.stop], memory)
        understood += hypothesis.score * (hypothesis.start < hypothesis.stop or hypothesis.aside > 0)
    state.unheard = state.unheard + 1 if understood < FAINT else 0
    for slot in range(len(memory.notes)):
        note = memory.notes[slot]
        note.pending = max(note.pending, note.requested)
        if note.check >= LIKELY and note.checked != ANY and slot != index.name and heard.name < PLAUSIBLE:
            _note_check(index, slot, memory)
    if heard.alternative >= PLAUSIBLE:  # asked twice in doubt, it was probably asked
        state.another = 1 - (1 - state.another) * (1 - min(1.0, heard.alternative))
    elif state.another < LIKELY:
        state.another = 0.0
    if heard.constraint + heard.alternative >= LIKELY:
        state.by_name = False
    _note_wishes(index, observation, memory)


@jitable
def _weight(hypothesis: np.record) -> float:
    """A tracker may weigh a hypothesis anew, but neither overrule a sure one nor make much of a faint one."""
    least = hypothesis.score if hypothesis.score >= SURE else 0.0
    return max(least, min(hypothesis.posterior, hypothesis.score * LIKELY / PLAUSIBLE))


@jitable
def _note_check(index: Index, slot: int, memory: Memory) -> None:
    """A yes-or-no question is a wish if there is no venue to ask it of, or if it comes again after a "no"."""
    state, heard, note = memory.state[0], memory.heard[0], memory.notes[slot]
    if state.venue != NOTHING and matching.has(index, state.venue, slot, note.checked):
        return
    again = note.hoped == note.checked and (note.told or memory.query[slot] != ANY)
    note.hoped = note.checked
    if (state.venue == NOTHING or again) and not is_excluded(memory, slot, note.checked):
        heard.constraint = min(1.0, heard.constraint + note.check)
        heard.check = max(0.0, heard.check - note.check)
        note.wish, note.wished, note.told = note.checked, state.turn, False
        state.narrowed, note.check = state.narrowed + note.check, 0.0


@jitable
def _note_hypothesis(index: Index, hypothesis: np.record, items: Records, memory: Memory) -> None:
    state, heard, score = memory.state[0], memory.heard[0], _weight(hypothesis)
    constrains = narrows = names = requests = checks = refuses = thanks = False
    bare = len(items) > 0 and hypothesis.aside != Aside.SURVEY
    for at in range(len(items)):
        item = items[at]
        if not is_first(items, at):
            continue
        if is_wish(item) and item.slot == index.name and item.value != ANY:
            if heard.name == 0:  # the best hypothesis comes first
                state.name, state.namesake = item.value, hypothesis.namesake
            names = names or item.value == state.name
            memory.notes[item.slot].voiced += hypothesis.score
        elif is_wish(item) or is_refusal(item):
            memory.notes[item.slot].voiced += hypothesis.score * is_wish(item)
            constrains, narrows = True, narrows or item.slot != index.parent
        elif item.move == Move.REQUEST:
            memory.notes[item.slot].requested += score
            requests = True
        elif item.move == Move.CONFIRM:
            note = memory.notes[item.slot]
            note.checked = item.value if note.check == 0 else note.checked
            note.check += score
            checks = True
        bare = bare and item.slot == NOTHING and item.move not in _BUSINESS
        refuses, thanks = refuses or item.move == Move.NEGATE, thanks or item.move == Move.THANKYOU
        heard.alternative += score * (item.move == Move.REQALTS)
        heard.more += score * (item.move == Move.REQMORE)
        heard.again += score * (item.move == Move.REPEAT)
        heard.bye += score * (item.move == Move.BYE)
    # A plain "no" answers "anything else?", or turns down a venue that has only been suggested.
    suggested = state.move == Move.OFFER and not (state.served or state.by_name or thanks)
    if bare and refuses and state.move == Move.REQMORE:
        heard.bye += score * (score >= SURE)  # so short a word is easily misheard
    elif bare and refuses and suggested:
        heard.alternative += score
    else:
        heard.courtesy += score * bare
    state.narrowed += score * narrows
    heard.constraint += score * constrains
    heard.name += score * names
    heard.request += score * requests
    heard.check += score * checks
    heard.survey += score * (hypothesis.aside == Aside.SURVEY)


@jitable
def _note_wishes(index: Index, observation: Observation, memory: Memory) -> None:
    """By the recogniser's own scores, so that no tracker can make the manager pass over a wish."""
    state = memory.state[0]
    for hypothesis in observation.hypotheses:
        if hypothesis.score < FAINT:
            continue
        for item in observation.items[hypothesis.start : hypothesis.stop]:
            if not (is_wish(item) or is_refusal(item)):
                continue
            note, (alike, opposed) = memory.notes[item.slot], _scores_of(observation, item)
            if alike <= opposed or alike < PLAUSIBLE:
                continue
            if is_wish(item) and item.value != ANY and note.tied == NOTHING:
                _note_tie(observation, item, alike, memory)
            if alike >= LIKELY:
                note.wished, note.told = state.turn, False
                _note_wish(index, item, memory)
            elif item.move == Move.EXCLUDE:
                note.shunned = item.value


@jitable
def _note_tie(observation: Observation, item: np.record, score: float, memory: Memory) -> None:
    note, held = memory.notes[item.slot], memory.query[item.slot]
    for other in observation.items:
        rivals = other.slot == item.slot and is_wish(other) and other.value != ANY
        if rivals and held != item.value != other.value != held:
            rivalry = _scores_of(observation, other)[0]
            if TIED * score <= rivalry <= score and rivalry + score <= 1 + 1e-9:
                note.tied, note.rival = item.value, other.value


@jitable
def _note_wish(index: Index, item: np.record, memory: Memory) -> None:
    state, note = memory.state[0], memory.notes[item.slot]
    if is_refusal(item):
        if item.move == Move.EXCLUDE:
            exclude(memory, item.slot, item.value)
        else:
            note.denied = item.value
        note.wish = NOTHING if note.wish == item.value else note.wish
        return
    note.wish = NOTHING if item.slot == index.name else item.value
    note.denied = NOTHING if note.denied == item.value else note.denied
    # "Any" as the answer to a question leaves "not Chinese" standing; unprompted, it lifts it.
    if item.value != ANY or not (state.move == Move.REQUEST and state.slot == item.slot):
        withdraw(memory, item.slot, item.value)
    if is_set(index, item.slot, item.value):
        for member in index.members[item.value - index.slots[item.slot].values]:
            withdraw(memory, item.slot, member)


@jitable
def _scores_of(observation: Observation, item: np.record) -> tuple[float, float]:
    """Of the hypotheses that side with an item on its value, and of those that say the opposite."""
    alike = opposed = 0.0
    for hypothesis in observation.hypotheses:
        wants = refuses = False
        for other in observation.items[hypothesis.start : hypothesis.stop]:
            if other.slot == item.slot and other.value == item.value:
                wants, refuses = wants or is_wish(other), refuses or is_refusal(other)
        if wants or refuses:
            agrees = refuses != is_wish(item)
            alike, opposed = alike + hypothesis.score * agrees, opposed + hypothesis.score * (not agrees)
    return alike, opposed
