"""One caller's dialogue. Its turn log is all its state: the belief is a cache, made by tracking the log."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from dialog_manager.acts import GREETING, Scale
from dialog_manager.belief.report import BeliefReport
from dialog_manager.domain.index import NOTHING
from dialog_manager.engine.floor import Floor
from dialog_manager.engine.plugins import Source
from dialog_manager.engine.reply import Reply, Voicing
from dialog_manager.engine.setup import Setup
from dialog_manager.engine.state import Decision
from dialog_manager.engine.turn import State
from dialog_manager.errors import DialogManagerError, LimitError, TurnConflictError
from dialog_manager.language.message import Message
from dialog_manager.logs.log_file import logged_turns
from dialog_manager.logs.protocol import Request, parse_request
from dialog_manager.logs.turn_log import Chosen, Turn
from dialog_manager.moves import find, moves_in

MAX_TURNS = 1000

Scored = Iterable[tuple[str, float | None] | str | Mapping[str, Any]]
"""An N-best list: (hypothesis, score) pairs, hypotheses alone, or entries of the turn protocol."""


class Session:
    """Made by `DialogManager.session`. Use one from one thread at a time."""

    def __init__(self, setup: Setup, session_id: str, turns: Sequence[Turn] = ()) -> None:
        self.id = session_id
        self._setup = setup
        self._turns = [turn for turn in turns if turn.turn != 0]
        self._last: Reply | None = None
        self._rebuild()

    @property
    def setup(self) -> Setup:
        """The domain, policy and tracker in use."""
        return self._setup

    @property
    def turns(self) -> tuple[Turn, ...]:
        """The log of the current dialogue, without the greeting."""
        return tuple(self._turns)

    @property
    def last_turn(self) -> Turn | None:
        return self._turns[-1] if self._turns else None

    @property
    def ended(self) -> bool:
        return bool(self._turns) and self._turns[-1].ended

    @property
    def belief(self) -> BeliefReport:
        return self._state.focus.belief()

    def start(self) -> Reply:
        """Begin a new dialogue, and give the greeting."""
        self._setup, self._turns, self._last = self._setup.refreshed(), [], None
        self._rebuild()
        text = self._setup.language.generation.say(Message(GREETING))
        return Reply(
            self.id, 0, (), GREETING, text, False, self.belief, Voicing(self._setup.language, GREETING)
        )

    def say(self, text: str, *, system: str | None = None) -> Reply:
        """Take typed text. `system` states what the user was really asked, in place of our last act."""
        return self._handle_fields(text=text, system=system)

    def hear(
        self, asr: Scored | Mapping[str, Any], *, scale: Scale = "probability", system: str | None = None
    ) -> Reply:
        """Take a recogniser's N-best list of texts, or a vendor's result as it comes."""
        return self._handle_fields(asr=_entries(asr), scale=scale, system=system)

    def act(self, acts: str | Scored, *, scale: Scale = "probability", system: str | None = None) -> Reply:
        """Take an act, or an N-best list of acts, in the Cambridge notation."""
        return self._handle_fields(acts=_entries(acts), scale=scale, system=system)

    def handle(self, request: Request) -> Reply:
        """Take a request of the turn protocol. If it is refused, nothing has changed."""
        if request.start:
            return self.start()
        if (number := self._retried(request)) is not None:
            return self._reply_again(number)
        if len(self._turns) >= MAX_TURNS and not self.ended:
            raise LimitError(f"a dialogue may have {MAX_TURNS:,} turns; start a new one")
        before = self._setup, self._turns, self._last
        try:
            if self.ended:
                self.start()
            self._last = self._take(request)
        except BaseException:
            self._setup, self._turns, self._last = before
            self._rebuild()
            raise
        return self._last

    def undo(self) -> Turn:
        """Take back the last turn, and give its record."""
        if not self._turns:
            raise DialogManagerError("there is no turn to undo")
        turn, self._last = self._turns.pop(), None
        self._rebuild()
        return turn

    def switch(self, *, policy: Source | None = None, tracker: Source | None = None) -> None:
        """Go on with another policy or tracker. A policy brings its own tracker, unless one was chosen."""
        self._setup = self._setup.switched(policy, tracker)
        self._rebuild()

    def _handle_fields(self, **fields: Any) -> Reply:
        return self.handle(parse_request({"session": self.id, **fields}))

    def _retried(self, request: Request) -> int | None:
        """The number of the turn that a request repeats, if it does."""
        number, done = request.turn, len(self._turns)
        following = 1 if self.ended else done + 1
        if number is None or (
            number == following and not (number == done and self._turns[-1].answers(request))
        ):
            return None
        if not 1 <= number <= done:
            raise TurnConflictError(f"turn {number} does not fit: the next turn is {following}")
        if not self._turns[number - 1].answers(request):
            raise TurnConflictError(
                f"turn {number} was taken with another body; the next turn is {following}"
            )
        return number

    def _reply_again(self, number: int) -> Reply:
        if self._last is not None and self._last.turn == number:
            return self._last
        return self._reply(number, self._tracked(self._turns[:number]))

    def _take(self, request: Request) -> Reply:
        """One turn, from the user's words to ours."""
        state, setup = self._state, self._setup
        floor = Floor.after(self.last_turn).given(request, state)
        if floor.passed:
            self._turns = [*self._turns, floor.record(request, self.id, len(self._turns) + 1, setup)]
            return self._reply(len(self._turns), state)
        hearing = state.hear(floor.applied(request))
        said, venue, decision = state.respond(hearing, state.decide(hearing))
        text = setup.language.generation.say(Message(said))
        state.say(said, venue)
        venue, moves = state.transcript.last.venue, moves_in(said)
        turn = Turn(
            session=self.id,
            turn=len(self._turns) + 1,
            time=datetime.now(UTC).isoformat(timespec="milliseconds"),
            text=request.text,
            asr=request.asr,
            acts=request.acts,
            system=request.system,
            understood=None if hearing.understood == hearing.heard else hearing.understood,
            heard=hearing.heard,
            decision=Chosen(decision.action, (*decision.options.items(),), decision.reason)
            if decision
            else None,
            act=moves,
            said=None if said == moves else said,
            reply=text,
            venue=None if venue in (None, NOTHING) else setup.domain.venues.keys[venue],
            ended=find(moves, "bye") is not None,
            policy=setup.policy.name,
            tracker=setup.tracker.name,
            parameters=setup.parameters,
        )
        self._turns = [*self._turns, floor.noted(turn, request)]
        return self._reply(len(self._turns), state, decision)

    def _reply(self, number: int, state: State, decision: Decision | None = None) -> Reply:
        """That of a recorded turn. `state` is the one that it left."""
        turn, task = self._turns[number - 1], state.focus
        said = turn.heard or (), turn.said or turn.act or (), turn.reply or "", turn.ended
        voicing = Voicing.after(self._turns[:number], self._setup.language, task.ground.prompt)
        venue = None if (row := state.on_offer) is None else task.domain.venues.row(row)
        return Reply(self.id, number, *said, task.belief(), voicing, venue, decision, passed=turn.passed)

    def _rebuild(self) -> None:
        self._state = self._tracked(self._turns)

    def _tracked(self, turns: Sequence[Turn]) -> State:
        """Past replies are never decided again."""
        state = State(self._setup)
        for turn in logged_turns(turns):
            state.listen(state.hear_again(turn))
            state.say_again(turn)
        return state


def _entries(hypotheses: Any) -> Any:
    return (
        list(hypotheses)
        if isinstance(hypotheses, Iterable) and not isinstance(hypotheses, str | Mapping)
        else hypotheses
    )
