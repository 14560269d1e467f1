"""A turn by name, from the user's words to the system's acts. Live use, resuming and replay share it."""

from typing import NamedTuple

from dialog_manager.acts import NAME, REMARKS, Act, Acts, Hypothesis, NBest
from dialog_manager.belief.report import BeliefReport
from dialog_manager.discourse import references
from dialog_manager.discourse.memory import LIKELY, SURE
from dialog_manager.discourse.transcript import Heard, Transcript
from dialog_manager.domain.index import NOTHING
from dialog_manager.engine import remarks
from dialog_manager.engine.setup import Setup
from dialog_manager.engine.state import Decision, TaskState
from dialog_manager.engine.talk import Talk, has_business, talk_about
from dialog_manager.logs.dialogue import LoggedTurn
from dialog_manager.logs.protocol import Request
from dialog_manager.moves import asks_about_venue, find, items_of, offered_name, wishes
from dialog_manager.policy.mask import SETTLED

_RESTART = Act("restart")


class Hearing(NamedTuple):
    """The user's side of a turn."""

    understood: NBest
    heard: NBest
    """The same, with its references resolved."""
    from_asr: NBest | None
    """A second list, where an ASR list came beside the acts."""
    system: Acts | None
    restart: bool
    weighed: bool = False

    @property
    def acts(self) -> Acts:
        """What the user probably did, if anything."""
        return likely(self.heard)


class Response(NamedTuple):
    said: Acts
    venue: int | None
    decision: Decision | None
    """None if the reply is not the policy's."""


class State:
    """The search of one table, with its transcript. An `Errand` has one for each task."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self._policy = setup.policy.make(setup.domain)
        self._tracker = setup.tracker.make(setup.domain)
        self.clear()

    def clear(self) -> None:
        """Forget everything, as if the greeting had just been said."""
        self.transcript = Transcript()
        self.focus = TaskState(self.setup.domain, self._tracker, self.transcript)

    def hear(self, request: Request, restart: bool | None = None, resolved: NBest | None = None) -> Hearing:
        """Words become acts, and references values. A log may have settled `restart` and `resolved`."""
        task = self.focus
        task.settle(request.system)
        texts = request.asr if request.text is None else [(request.text, 1.0)]
        read = (
            None
            if texts is None
            else self.setup.language.understander.understand(texts, task.ground.context())
        )
        understood, from_asr = (read or (), None) if request.acts is None else (request.acts, read)
        if restart is None:
            restart = sum(each.score for each in understood if _RESTART in each.acts) >= SURE
        heard = references.resolved(task.ground, understood) if resolved is None else resolved
        from_asr = from_asr and references.resolved(task.ground, from_asr)
        if restart:
            self.clear()
        self.transcript.add_heard(Heard(likely(heard), likely(understood), heard[0].score if heard else 0.0))
        system = None if restart else request.system
        return Hearing(understood, heard, from_asr, system, restart, request.is_weighed)

    def hear_again(self, turn: LoggedTurn, asr: bool = False) -> Hearing:
        """A logged turn as it was heard then. `asr` adds an ASR list that was left unused."""
        return self.hear(*as_request(turn, asr))

    def listen(self, hearing: Hearing) -> None:
        """Track a turn whose reply is in the log."""
        self.focus.listen(_trackable(hearing), hearing.from_asr, hearing.system, hearing.weighed)

    def decide(self, hearing: Hearing) -> Decision:
        return self.focus.step(
            self._policy, _trackable(hearing), hearing.from_asr, hearing.system, hearing.weighed
        )

    def answer(self, hearing: Hearing) -> Response:
        return self.respond(hearing, self.decide(hearing))

    def respond(self, hearing: Hearing, decision: Decision) -> Response:
        """All that is to be said. The state stays as it is."""
        ground, acts = self.focus.ground, hearing.acts
        aside = remarks.left_aside(ground, acts)
        unusable = list(items_of(aside, "ignored")[:1])
        if unusable == wishes(acts) != [] and hearing.heard[0].score > SETTLED:
            if unusable[0].slot in ground.domain.ontology.goal_slots and not asks_about_venue(acts):
                acts, aside = (Act("unknown", tuple(unusable)),), ()  # as understanding would have put it
        talk = talk_about(ground, acts) or Talk((), has_business(acts) or not hearing.restart)
        before = (_RESTART,) * hearing.restart + talk.acts
        if not talk.goes_on:
            return Response(_joined(before, aside), talk.venue, None)
        said = _joined((*before, *aside), remarks.said_for(ground, acts, decision))
        return Response(said, decision.venue, None if decision.reason == "unheard" else decision)

    def say(self, said: Acts, venue: int | None) -> None:
        self.focus.said(said, venue)

    def say_again(self, turn: LoggedTurn) -> None:
        """The system makes its logged reply."""
        self.say(turn.said or turn.reply or (), self.venue_in(turn))

    def belief(self, negligible: float) -> BeliefReport:
        return self.focus.belief(negligible)

    def venue_in(self, turn: LoggedTurn) -> int | None:
        venue = None if turn.venue is None else self.focus.domain.venue(turn.venue)
        gone = turn.venue is not None and venue is None  # and a namesake must not take its place
        return NOTHING if gone else venue

    @property
    def on_offer(self) -> int | None:
        """The venue that the last reply is about, or the one before it if that still suits."""
        last = self.transcript.last
        if offered_name(last.prompt):
            return None if last.venue == NOTHING else last.venue
        apologises = find(last.prompt, "inform") is not None
        return (
            self.focus.ground.venue if self.focus.situation.facts["suits"].item() and not apologises else None
        )


def as_request(turn: LoggedTurn, asr: bool) -> tuple[Request, bool | None, NBest | None]:
    """The arguments with which `hear` takes a logged turn as it was taken then."""
    with_asr = turn.heard is None or turn.asr_use == "beside" or (asr and turn.asr_use is None)
    request = Request(
        session="",
        text=turn.text if turn.heard is None else None,
        asr=turn.asr if with_asr else None,
        acts=turn.understood or turn.heard,
        system=turn.prompt if turn.prompt_stated else None,
        dtmf=turn.dtmf,
        now=turn.now,
        position=turn.position,
        weighed=turn.heard is not None and (turn.text is not None or _was_heard_alone(turn)),
    )
    restart = None if turn.reply is None else _RESTART in turn.reply
    return request, restart, turn.heard if turn.understood else None


def _was_heard_alone(turn: LoggedTurn) -> bool:
    return turn.asr_use == "alone" and Request("", asr=turn.asr).is_weighed


def likely(heard: NBest) -> Acts:
    """The best hypothesis; or, if that is doubtful, the unmet wishes on which the list agrees."""
    if not heard or heard[0].score >= LIKELY:
        return heard[0].acts if heard else ()
    lacking = [(items_of(each.acts, "unknown"), each.score) for each in heard]
    agreed = [item for item in lacking[0][0] if sum(p for items, p in lacking if item in items) >= LIKELY]
    return (Act("unknown", tuple(agreed)),) if agreed else ()


def _trackable(hearing: Hearing) -> NBest:
    """Not a question about a venue that is not known, or the next venue would be given the answer."""
    stranger = NAME in [item.slot for item in items_of(hearing.acts, "unknown")]
    return (Hypothesis((Act("unknown"),)),) if stranger and asks_about_venue(hearing.acts) else hearing.heard


def _joined(first: Acts, second: Acts) -> Acts:
    """Two parts of a reply as one: the moves, then the remarks, and last the question that stands."""
    (own, standing), (more, later) = _split(first), _split(second)
    return *sorted(own + more, key=lambda act: act.type in REMARKS), *standing, *later


def _split(acts: Acts) -> tuple[Acts, Acts]:
    end = acts.index(standing) if (standing := find(acts, "standing")) else len(acts)
    return acts[:end], acts[end:]
