"""Logged dialogues through a tracker and a policy again."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod
from typing import Any, NamedTuple
from weakref import WeakSet

from dialog_manager.acts import NULL, Acts, NBest, format_acts
from dialog_manager.belief.report import NEGLIGIBLE, BeliefReport, Distribution
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.encoding import Codec
from dialog_manager.domain.index import NOTHING
from dialog_manager.engine.errand import Errand
from dialog_manager.engine.floor import Floor
from dialog_manager.engine.plugins import Source
from dialog_manager.engine.setup import Language, Setup
from dialog_manager.engine.state import Decision, TaskState
from dialog_manager.engine.task import Response, TaskSearch
from dialog_manager.errors import LimitError, LogError
from dialog_manager.logs.dialogue import Dialogue, LoggedTurn
from dialog_manager.logs.tracker_output import DialogueOutput, Joint, TurnOutput
from dialog_manager.logs.turn_log import nbest_json
from dialog_manager.moves import find, moves_in
from dialog_manager.records import value_class

ASIDE = "(not asked)"

_log = logging.getLogger(__name__)
_doubted: WeakSet[Domain] = WeakSet()  # one warning serves for a whole corpus


@value_class
class ReplayedTurn:
    logged: LoggedTurn
    heard: NBest
    """The list that was tracked: the logged one, or what was understood from the logged text."""
    belief: BeliefReport
    """Whole: no value is left out for being unlikely, and one that has faded to 0 stays listed."""
    joint: Joint | None
    acts: Acts
    """What the manager would reply."""
    decision: Decision | None
    """None for a turn that no policy is asked about."""

    @property
    def action(self) -> str | None:
        """The policy's summary action."""
        return self.decision.action if self.decision else None

    @property
    def is_read_otherwise(self) -> bool:
        """Whether the best reading is another than the log's."""
        then = self.logged.heard
        return then is not None and then is not self.heard and _best(then) != _best(self.heard)

    @property
    def is_answered_otherwise(self) -> bool:
        """Replay stops short of carrying an action out, so any outcome in the log agrees with that."""
        if (then := self.logged.reply) is None or (
            find(self.acts, "unconfirmed") and find(then, "done", "failed")
        ):
            return False
        return _types(then) != _types(self.acts) or _items(then) != _items(self.acts)

    @property
    def output(self) -> TurnOutput:
        return TurnOutput(self.belief.goal, self.belief.method, self.belief.requested, self.joint)

    def to_dict(self) -> dict[str, Any]:
        logged, belief = self.logged, self.belief
        goal = {slot: kept for slot, values in belief.goal.items() if (kept := _notable(values))}
        return {
            "turn": logged.number,
            "system": None if logged.prompt is None else format_acts(logged.prompt),
            "heard": nbest_json(self.heard),
            **({"logged_heard": nbest_json(logged.heard or ())} if self.is_read_otherwise else {}),
            "belief": BeliefReport(
                goal, _notable(belief.method), _notable(belief.requested), belief.excluded
            ).to_dict(),
            "logged": None if logged.reply is None else format_acts(logged.reply),
            "act": format_acts(self.acts),
            "action": self.action,
        }


class Step(NamedTuple):
    """A logged turn that has just been tracked, with our own reply."""

    turn: LoggedTurn
    heard: NBest
    response: Response


def follow(state: Errand | TaskSearch, dialogue: Dialogue, asr: bool = False) -> Iterator[Step]:
    """Yields once each turn is tracked, and goes on with the logged reply.

    Where a turn log has none, it goes on with the policy's, as `pipe` did.
    """
    floor = Floor()
    for turn in dialogue.turns:
        # A call lacks its last reply, but what the user said there restarted nothing.
        settled = replace(turn, reply=()) if dialogue.is_call and turn.reply is None else turn
        with placed(dialogue, turn):
            if turn.heard is None and not dialogue.is_call:  # a bare request has yet to take the floor
                floor, settled = floor.given_again(settled, state)
                if floor.passed:
                    yield Step(turn, (), Response(NULL, None, None))
                    continue
            hearing = state.hear_again(settled, asr)
            response = state.answer(hearing)
            yield Step(turn, hearing.heard, response)
            if dialogue.is_call:
                continue  # each turn states its own prompt
            if turn.reply is not None:
                state.say_again(turn)
            elif find(response.said, "bye"):
                state.clear()
            else:
                state.say(response.said, response.venue)


@contextmanager
def placed(dialogue: Dialogue, turn: LoggedTurn) -> Iterator[None]:
    """A limit that a logged turn passes is a fault of the log."""
    try:
        yield
    except LimitError as error:
        raise LogError(f"{dialogue.place_of(turn)}: {error}") from error


def replay(
    setup: Setup, dialogue: Dialogue, *, asr: bool = False, afresh: bool = False
) -> list[ReplayedTurn]:
    """`asr` gives the tracker a second list, understood from the ASR list, where a turn has both.

    `afresh` understands the logged words again, in place of taking the log's reading of them.
    """
    domain = setup.domain
    is_simple = not (asr or afresh) and _is_mere_search(domain, dialogue)
    call = TaskSearch(setup, terse=True) if is_simple else Errand(setup)
    if domain not in _doubted and not domain.parts and (stranger := _stranger(call.state.codec, dialogue)):
        _doubted.add(domain)
        _log.warning(
            "%s: the domain has no %s. If the log is of another, give --domain.", dialogue.place, stranger
        )
    turns, belief = [], BeliefReport({}, {"none": 1.0}, {})
    played = replace(dialogue, turns=tuple(map(_unread, dialogue.turns))) if afresh else dialogue
    for turn, (_, heard, (said, _, decision)) in zip(dialogue.turns, follow(call, played, asr)):
        belief = _with_faded(call.belief(0.0), belief)
        turns.append(ReplayedTurn(turn, heard, belief, _joint(call.state), moves_in(said), decision))
    return turns


def _is_mere_search(domain: Domain, dialogue: Dialogue) -> bool:
    """Whether an `Errand` would only pass each turn on. DSTC's acts speak of no task, form or preference."""
    ontology = domain.ontology
    more = domain.parts or domain.actions or ontology.handover or ontology.untracked
    plain = not more and all(slot.kind == "text" for slot in ontology.slots.values())
    return plain and dialogue.is_call and all(turn.heard is not None for turn in dialogue.turns)


def _unread(turn: LoggedTurn) -> LoggedTurn:
    """Acts that the caller's own program sent are not ours to read again."""
    worded = turn.text is not None or turn.asr_entries is not None or turn.dtmf is not None
    return replace(turn, heard=None, understood=None) if worded and turn.asr_use != "beside" else turn


def tracker_outputs(
    domain: Domain, tracker: Source | None, dialogues: Iterable[Dialogue], *, asr: bool = False
) -> Iterator[DialogueOutput]:
    """What `replay --out` writes, ready for scoring. `tracker` may be a function from the domain to one."""
    setup = Setup.of(Language(domain), None if tracker is None else "handcrafted", tracker)
    for dialogue in dialogues:
        yield DialogueOutput(dialogue.id, [turn.output for turn in replay(setup, dialogue, asr=asr)])


@dataclass
class Tally:
    """A corpus in a few counts."""

    dialogues: int = 0
    turns: int = 0
    compared: int = 0
    """Turns whose reply is in the log."""
    same_type: int = 0
    same_act: int = 0
    read_otherwise: int = 0
    actions: Counter[str] = field(default_factory=Counter)

    def add(self, turns: Iterable[ReplayedTurn]) -> None:
        self.dialogues += 1
        for turn in turns:
            self.turns += 1
            self.read_otherwise += turn.is_read_otherwise
            self.actions[turn.action or ASIDE] += 1
            if (logged := turn.logged.reply) is not None:
                self.compared += 1
                same = not turn.is_answered_otherwise
                self.same_type += same or _types(logged) == _types(turn.acts)
                self.same_act += same


def _stranger(codec: Codec, dialogue: Dialogue) -> str | None:
    """A sign that a turn log is of another domain: most of its venues, or of its slots, are unknown."""
    if dialogue.is_call:
        return None
    domain = codec.domain
    venues = [turn.venue for turn in dialogue.turns if turn.venue is not None and len(domain.venues)]
    best = (
        act for turn in dialogue.turns if turn.heard for act in turn.heard[0].acts if act.type == "inform"
    )
    slots = [item.slot for act in best for item in act.items if item.slot]
    for kind, named, unknown in (
        ("venue", venues, [key for key in venues if domain.venue(key) is None]),
        (
            "slot",
            slots,
            [slot for slot in slots if codec.slot(slot) == NOTHING and slot not in domain.ontology.inputs],
        ),
    ):
        if len(unknown) > len(named) / 2:
            return f"{kind} {unknown[0][:60]!r}"
    return None


def _with_faded(belief: BeliefReport, before: BeliefReport) -> BeliefReport:
    """The official trackers keep such values, and the mean reciprocal rank counts them."""

    def kept(now: Distribution, then: Distribution) -> Distribution:
        return now if then.keys() <= now.keys() else {**now, **{key: 0.0 for key in then if key not in now}}

    slots = {**belief.goal, **before.goal}
    goal = {slot: kept(belief.goal.get(slot, {}), before.goal.get(slot, {})) for slot in slots}
    return BeliefReport(goal, kept(belief.method, before.method), belief.requested, belief.excluded)


def _types(acts: Acts) -> set[str]:
    return {act.type for act in acts}


def _items(acts: Acts) -> set[object]:
    return {(act.type, item) for act in acts for item in act.items or (None,)}


def _best(heard: NBest) -> set[object]:
    return _items(heard[0].acts if heard else NULL)


def _notable(distribution: Distribution) -> dict[str, float]:
    return {name: p for name, p in distribution.items() if p > NEGLIGIBLE}


def _joint(state: TaskState) -> Joint | None:
    """The tracker's own joint hypotheses by name. An "either" shares its probability, as in a marginal."""
    if (joint := getattr(state.tracker, "joint", None)) is None:
        return None
    codec = state.codec
    named: dict[tuple[tuple[str, str], ...], float] = {}
    for values, p in joint(codec.index, state.situation.belief):
        choices = [
            [(codec.slots[slot], name) for name in codec.names(slot, int(value))]
            for slot, value in enumerate(values)
            if value != NOTHING
        ]
        for goal in product(*choices):
            named[goal] = named.get(goal, 0.0) + float(p) / prod(map(len, choices))
    return [(dict(goal), p) for goal, p in named.items() if goal]  # the empty goal has what is left
