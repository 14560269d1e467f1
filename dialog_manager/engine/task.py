"""The search of one table, from the user's acts to the system's. It knows of no other task."""

from typing import NamedTuple

from dialog_manager.acts import NAME, REMARKS, Act, Acts, Hypothesis, NBest
from dialog_manager.belief.report import BeliefReport
from dialog_manager.compiled import is_compilable
from dialog_manager.discourse import references
from dialog_manager.discourse.memory import SURE
from dialog_manager.discourse.preferences import Preferences
from dialog_manager.discourse.transcript import Heard, Transcript
from dialog_manager.domain.actions import Action
from dialog_manager.domain.cells import fold
from dialog_manager.domain.index import NOTHING
from dialog_manager.domain.kinds.hours import Week, read_week
from dialog_manager.domain.kinds.place import Point, point
from dialog_manager.engine import remarks
from dialog_manager.engine.hearing import Hearing, as_request, likely, score_of
from dialog_manager.engine.setup import Setup
from dialog_manager.engine.state import Decision, TaskState
from dialog_manager.engine.talk import is_for_policy, talk_about
from dialog_manager.logs.dialogue import LoggedTurn
from dialog_manager.logs.protocol import Request
from dialog_manager.moves import asks_about_venue, find, items_of, offered_name, wishes
from dialog_manager.policy.mask import SETTLED

RESTART = Act("restart")


class Response(NamedTuple):
    said: Acts
    venue: int | None
    decision: Decision | None
    """None if the reply is not the policy's."""


class TaskSearch:
    def __init__(self, setup: Setup, terse: bool = False) -> None:
        """`terse` spares the remarks on the policy's moves, for replies that nobody will hear."""
        self.setup, self.domain, self._terse = setup, setup.domain, terse
        self._policy = setup.policy.make(self.domain)
        self._tracker = setup.tracker.make(self.domain)
        self._is_built_in = is_compilable(self._policy) and is_compilable(self._tracker)
        self.preferences = Preferences(self.domain)
        self.clear()

    def clear(self) -> None:
        """Forget the search, as if the greeting had just been said."""
        self.transcript = Transcript()
        known_types = self.setup.known_types if self._is_built_in else None
        self.state = TaskState(self.domain, self._tracker, self.transcript, known_types)
        self.ground = self.state.ground

    def hear(self, request: Request, restart: bool | None = None, resolved: NBest | None = None) -> Hearing:
        """Words become acts, and references values. A log may have settled `restart` and `resolved`."""
        ground = self.ground
        self.state.settle(request.system)
        texts = request.asr if request.text is None else [(request.text, 1.0)]
        read = None if texts is None else self.setup.language.understander.understand(texts, ground.context())
        understood, from_asr = (read or (), None) if request.acts is None else (request.acts, read)
        if restart is None:
            restart = score_of(understood, "restart") >= SURE
        heard = references.resolved(ground, understood) if resolved is None else resolved
        from_asr = from_asr and references.resolved(ground, from_asr)
        if restart:
            self.clear()
        acts, system = likely(heard), None if restart else request.system
        as_put = acts if understood is heard else likely(understood)
        self.transcript.add_heard(Heard(acts, as_put, heard[0].score if heard else 0.0))
        return Hearing(understood, heard, acts, restart, from_asr, system, request.is_weighed)

    def hear_again(self, turn: LoggedTurn, asr: bool = False) -> Hearing:
        """A logged turn as it was heard then. `asr` adds an ASR list that was left unused."""
        return self.hear(*as_request(turn, asr))

    def listen(self, hearing: Hearing) -> None:
        """Track a turn whose reply is in the log."""
        self.state.listen(_trackable(hearing), hearing.from_asr, hearing.system, hearing.weighed)

    def answer(self, hearing: Hearing) -> Response:
        """Track a turn, and give all that is to be said."""
        ground, acts = self.ground, hearing.acts
        decision = self.state.step(
            self._policy, _trackable(hearing), hearing.from_asr, hearing.system, hearing.weighed
        )
        aside: Acts = ()
        if wished := wishes(acts):
            unusable = remarks.unusable(ground, wished)
            if unusable[:1] == wished and self._is_plain_wish(hearing, wished[0].slot):
                acts = (Act("unknown", tuple(wished)),)  # as understanding would have put it
            elif not self._terse:
                aside = remarks.left_aside(ground, wished, unusable)
        talk = talk_about(ground, acts)
        before = (RESTART,) * hearing.restart + (talk.acts if talk else ())
        if not (talk.goes_on if talk else not hearing.restart or is_for_policy(acts)):
            return Response(_joined(before, aside), talk.venue if talk else None, None)
        said = remarks.repetition(ground, decision) or (
            decision.acts if self._terse else remarks.with_remarks(ground, acts, decision)
        )
        return Response(
            _joined(before + aside, said), decision.venue, None if decision.reason == "unheard" else decision
        )

    def _is_plain_wish(self, hearing: Hearing, slot: str) -> bool:
        is_goal = slot in self.domain.ontology.goal_slots
        return is_goal and hearing.heard[0].score > SETTLED and not asks_about_venue(hearing.acts)

    def say(self, said: Acts, venue: int | None, answers: bool = True) -> None:
        """`answers`: whether the task was given the turn that this replies to."""
        if not answers:  # or the reply would take the place of the task's last one
            self.transcript.add_heard(Heard((), (), 1.0))
        self.preferences.note_said(said)
        self.transcript.add_said(said, venue)

    def say_again(self, turn: LoggedTurn) -> None:
        """The system makes its logged reply."""
        self.say(turn.said or turn.reply or (), self.venue_in(turn))

    def belief(self, negligible: float) -> BeliefReport:
        return self.state.belief(negligible)

    def venue_in(self, turn: LoggedTurn) -> int | None:
        """NOTHING if it has left the table, since a namesake must not take its place."""
        if turn.venue is None:
            return None
        return NOTHING if (venue := self.domain.venue(turn.venue)) is None else venue

    @property
    def venue(self) -> int | None:
        """The one last offered, whether or not it still suits."""
        current = self.transcript.current
        return None if current is None or current.venue == NOTHING else current.venue

    @property
    def on_offer(self) -> int | None:
        """The venue that the last reply is about, or the one before it if that still suits."""
        last = self.transcript.last
        if offered_name(last.prompt):
            return None if last.venue == NOTHING else last.venue
        apologises = find(last.prompt, "inform") is not None
        return self.ground.venue if self.state.situation.facts["suits"].item() and not apologises else None

    def week(self, row: int | None) -> Week | None:
        return read_week(self._cell(row, "hours"))

    def place(self, row: int | None) -> Point | None:
        return point(self._cell(row, "place"))

    def _cell(self, row: int | None, kind: str) -> str:
        if row is None:
            return ""
        cells = (self.domain.venues.cell(row, slot) for slot in self.domain.ontology.of_kind(kind))
        return next((value for cell in cells for value in cell), "")

    def admits(self, action: Action, row: int) -> bool:
        if not (kinds := set(map(fold, action.section.applies_to))):
            return True
        own = self.domain.venues.cell(row, self.domain.ontology.parent or "")
        return not kinds.isdisjoint(map(fold, own))


def _trackable(hearing: Hearing) -> NBest:
    """Not a question about a venue that is not known, or the next venue would be given the answer."""
    for item in items_of(hearing.acts, "unknown"):
        if item.slot == NAME and asks_about_venue(hearing.acts):
            return (Hypothesis((Act("unknown"),)),)
    return hearing.heard


def _joined(first: Acts, second: Acts) -> Acts:
    """Two parts of a reply as one: the moves, then the remarks, and last the question that stands."""
    moves: list[Act] = []
    told: list[Act] = []
    standing: list[Act] = []
    for acts in (first, second):
        for at, act in enumerate(acts):
            if act.type == "standing":
                standing += acts[at:]
                break
            (told if act.type in REMARKS else moves).append(act)
    return *moves, *told, *standing
