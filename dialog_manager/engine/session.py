"""One caller's dialogue. Its turn log is all its state: the belief is a cache, made by tracking the log."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from dialog_manager.acts import GREETING, NULL, Acts, Scale
from dialog_manager.belief.report import BeliefReport
from dialog_manager.discourse.preferences import Preferences
from dialog_manager.domain.index import NOTHING
from dialog_manager.engine.effects import Performers, key_for
from dialog_manager.engine.errand import Errand
from dialog_manager.engine.floor import Floor
from dialog_manager.engine.form import concluded
from dialog_manager.engine.plugins import Source
from dialog_manager.engine.reply import Reply, Voicing
from dialog_manager.engine.setup import Setup
from dialog_manager.engine.state import Decision
from dialog_manager.errors import DialogManagerError, LimitError, TurnConflictError
from dialog_manager.language.understander import Context
from dialog_manager.logs.effect import Effect
from dialog_manager.logs.log_file import logged_turns
from dialog_manager.logs.protocol import Request, parse_request
from dialog_manager.logs.turn_log import RATED, Chosen, Turn
from dialog_manager.moves import find, items_of, moves_in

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
        self._origin: str | None = None
        self._undone: dict[str, Effect] = {}
        """By key, the actions that were done in turns that have been taken back."""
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
        return self._state.belief()

    @property
    def preferences(self) -> Preferences:
        """What orders the offers of the task in focus. None of it is in the belief."""
        return self._state.task.preferences

    def start(self) -> Reply:
        """Begin a new dialogue, and give the greeting."""
        self._setup, self._turns, self._last = self._setup.refreshed(), [], None
        self._origin, self._undone = None, {}
        self._rebuild()
        text = self._setup.language.text(GREETING)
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

    def press(self, keys: str) -> Reply:
        """Take keys pressed on a telephone."""
        return self._handle_fields(dtmf=keys)

    def rate(self, rating: float) -> Reply:
        """Record a verdict on the dialogue, from 0 to 1. It takes no turn, and may follow the goodbye."""
        return self._handle_fields(rating=rating)

    def handle(self, request: Request) -> Reply:
        """Take a request of the turn protocol. If it is refused, nothing has changed."""
        while True:
            following, reply = self.comes_after_pending(request), self.take(request)
            if (effect := self.pending) is None:
                return reply
            outcome = self._undone.get(effect.key) or self.performers.carry_out(effect, self.id)
            reply = self.conclude(outcome)
            if not following:
                return reply

    @property
    def performers(self) -> Performers:
        return self._setup.performers or Performers(self._setup.domain.actions)

    @property
    def pending(self) -> Effect | None:
        """The action that the last turn agreed on, while its outcome is not in the log."""
        effect = self._turns[-1].effect if self._turns else None
        return effect if effect and effect.status == "pending" else None

    def comes_after_pending(self, request: Request) -> bool:
        """Whether a request is still to be taken once the pending action is concluded."""
        return self.pending is not None and (request.turn == len(self._turns) + 1 or request.only_rates)

    def conclude(self, effect: Effect) -> Reply:
        """Put the outcome of the pending action in its turn, and give that turn's reply."""
        turn = self._turns[-1]
        before = turn.said or ()
        said = *before[: [act.type for act in before].index("unconfirmed")], *concluded(effect)
        text = self._setup.language.text(said)
        self._turns = [
            *self._turns[:-1],
            replace(turn, effect=effect, act=moves_in(said), said=said, reply=text),
        ]
        self._rebuild()
        self._last = self._reply(len(self._turns), self._state)
        return self._last

    def take(self, request: Request) -> Reply:
        """The first half of `handle`: an action is left `pending`, to be stored before it is tried.

        Whoever finds one pending has never been told its outcome, so that is the reply that they are owed.
        """
        if request.start:
            return self.start()
        if self.pending and (request.turn is None or self.comes_after_pending(request)):
            return self._reply_again(len(self._turns))
        if request.only_rates:
            return self._rate(request.rating)
        if (number := self._retried(request)) is not None:
            return self._reply_again(number)
        if len(self._turns) >= MAX_TURNS and not self.ended:
            raise LimitError(f"a dialogue may have {MAX_TURNS:,} turns; start a new one")
        before = self._setup, self._turns, self._last, self._origin, self._undone
        try:
            if self.ended:
                self.start()
            self._last = self._take(request)
            if request.rating is not None:
                self._rate(request.rating)
        except BaseException:
            self._setup, self._turns, self._last, self._origin, self._undone = before
            self._rebuild()
            raise
        return self._last

    def undo(self) -> Turn:
        """Take back the last turn, and give its record. An action stays done, and is not done again."""
        if not self._turns:
            raise DialogManagerError("there is no turn to undo")
        turn, self._last = self._turns.pop(), None
        if turn.effect and turn.effect.status == "done":
            self._undone[turn.effect.key] = turn.effect
        if self._undone and not self._turns:
            self._origin = self._origin or _origin_of(turn)
        self._rebuild()
        return turn

    def switch(self, *, policy: Source | None = None, tracker: Source | None = None) -> None:
        """Go on with another policy or tracker. A policy brings its own tracker, unless one was chosen."""
        self._setup = self._setup.switched(policy, tracker)
        self._rebuild()

    def _handle_fields(self, **fields: Any) -> Reply:
        return self.handle(parse_request({"session": self.id, **fields}))

    def _rate(self, rating: float | None) -> Reply:
        if not self._turns:
            raise DialogManagerError("there is no dialogue to rate: it has had no turn, or has expired")
        self._turns = [*self._turns[:-1], replace(self._turns[-1], rating=rating)]
        reply = self._reply(len(self._turns), self._state)
        return replace(reply, heard=(), said=NULL, text="", passed=RATED, effect=None)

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
        clock = datetime.now(UTC).astimezone()
        hearing = state.hear(floor.applied(request), clock=clock)
        said, venue, decision = state.answer(hearing)
        text = setup.language.text(said)
        state.say(said, venue)
        venue, moves = state.offered, moves_in(said)
        turn = Turn(
            session=self.id,
            turn=len(self._turns) + 1,
            time=clock.isoformat(timespec="milliseconds"),
            text=request.text,
            asr=request.asr,
            acts=request.acts,
            system=request.system,
            dtmf=request.dtmf,
            now=request.now,
            position=request.position,
            understood=None if hearing.understood == hearing.heard else hearing.understood,
            heard=hearing.heard,
            decision=Chosen(decision.action, (*decision.options.items(),), decision.reason)
            if decision
            else None,
            act=moves,
            said=None if said == moves else said,
            reply=text,
            venue=None if venue in (None, NOTHING) else state.task.domain.venues.keys[venue],
            ended=find(moves, "bye") is not None,
            policy=setup.policy.name,
            tracker=setup.tracker.name,
            parameters=setup.parameters,
        )
        turn = replace(turn, effect=self._effect(said, turn)) if find(moves, "unconfirmed") else turn
        self._turns = [*self._turns, floor.noted(turn, request)]
        return self._reply(len(self._turns), state, decision)

    def _effect(self, said: Acts, turn: Turn) -> Effect:
        name = items_of(said, "unconfirmed")[0].slot
        values = tuple((item.slot, item.value or "") for item in said[-1].items)
        origin = self._origin or _origin_of(self._turns[0] if self._turns else turn)
        return Effect(name, key_for(self.id, origin, name, values, self._turns), values)

    def _reply(self, number: int, state: Errand, decision: Decision | None = None) -> Reply:
        """That of a recorded turn. `state` is the one that it left."""
        turn, task = self._turns[number - 1], state.task
        said = turn.heard or (), turn.said or turn.act or (), turn.reply or "", turn.ended
        voicing = Voicing.after(self._turns[:number], self._setup.language, state.transcript.prompt.prompt)
        venue = None if (row := task.on_offer) is None else task.domain.venues.row(row)
        return Reply(
            self.id,
            number,
            *said,
            state.belief(),
            voicing,
            venue,
            decision,
            passed=turn.passed,
            effect=turn.effect,
        )

    def _rebuild(self) -> None:
        self._state = self._tracked(self._turns)

    def _tracked(self, turns: Sequence[Turn]) -> Errand:
        """Past replies are never decided again."""
        state = Errand(self._setup)
        for turn in logged_turns(turns):
            state.hear_again(turn)
            state.listen()
            state.say_again(turn)
        return state


def warm_up(setup: Setup) -> None:
    """Load what the first caller would wait for."""
    Session(setup, "first").say("hello")
    for task in setup.language.tasks.values():  # slips call for the English dictionary
        task.understander.understand([("is there anythng cheep", 1.0)], Context())


def _origin_of(first: Turn) -> str:
    """When a dialogue began, by the caller's word if given: the same requests then give the same keys."""
    return first.now.isoformat() if first.now else first.time or ""


def _entries(hypotheses: Any) -> Any:
    return (
        list(hypotheses)
        if isinstance(hypotheses, Iterable) and not isinstance(hypotheses, str | Mapping)
        else hypotheses
    )
