"""A turn of a whole call: what is heard in it, and which part of that goes to the task and to the form."""

from datetime import UTC, datetime
from functools import cache

from dialog_manager.acts import NULL, OUTCOMES, Act, Acts, Hypothesis, NBest
from dialog_manager.belief.report import NEGLIGIBLE, BeliefReport
from dialog_manager.discourse.memory import LIKELY, SURE
from dialog_manager.discourse.transcript import Heard, Transcript
from dialog_manager.engine.call import Call
from dialog_manager.engine.composing import REQMORE, composed, is_failure
from dialog_manager.engine.hearing import Hearing, as_request, likely, score_of
from dialog_manager.engine.routing import ANSWERS, OWN, has_business, of_types_other_than
from dialog_manager.engine.setup import Setup
from dialog_manager.engine.state import TaskState
from dialog_manager.engine.task import Response, TaskSearch
from dialog_manager.language.errands.scene import Scene
from dialog_manager.logs.dialogue import LoggedTurn
from dialog_manager.logs.protocol import Request
from dialog_manager.moves import find, is_only, merged, moves_in

_AGAINST_THE_FORM = 0.9  # the least score of words that move the search in answer to something else
_SAID_ONCE = frozenset(("lead", *OUTCOMES))  # to repeat an outcome would be to act again


class Errand:
    def __init__(self, setup: Setup) -> None:
        self.setup, self._call = setup, Call(setup)
        self._passed: Hearing | None = None
        """The turn as the task in focus was given it, if it was."""

    def clear(self) -> None:
        """Forget everything but the time and place, as if the greeting had just been said."""
        self._call, self._passed = Call(self.setup, self._call.now, self._call.position), None

    @property
    def task(self) -> TaskSearch:
        """The one in focus."""
        return self._call.agenda.task

    @property
    def state(self) -> TaskState:
        return self.task.state

    @property
    def transcript(self) -> Transcript:
        return self._call.transcript

    @property
    def offered(self) -> int | None:
        """The venue that the last reply is about, if it is about one."""
        return None if self._passed is None else self.task.transcript.last.venue

    def belief(self, negligible: float = NEGLIGIBLE) -> BeliefReport:
        return self._call.belief(negligible)

    def hear(
        self,
        request: Request,
        restart: bool | None = None,
        resolved: NBest | None = None,
        clock: datetime | None = None,
    ) -> Hearing:
        """As a task does, for words, keys or acts about any. `clock` is the time, unless one is stated."""
        call = self._call
        call.now = call.domain.local(request.now or clock or datetime.now(UTC).astimezone())
        call.position = request.position or call.position
        system = None if request.system is None else self._stated(request.system)
        call.agenda.task.state.settle(system)
        understood = self._understood(request) if request.acts is None else request.acts
        if restart is None:
            restart = score_of(understood, "restart") >= SURE
        heard = self._resolved(understood) if resolved is None else resolved
        if restart:
            self.clear()
            call, system = self._call, None
        best = heard[0] if heard else Hypothesis((), 0.0)
        call.transcript.add_heard(Heard(best.acts, (), best.score))
        call.agenda.turn_to(heard, call.domain.actions)
        call.form.listen(heard, call.agenda.focus)
        hearing = Hearing(understood, heard, likely(heard), restart)
        self._passed = self._passed_on(request, hearing, system)
        return hearing

    def hear_again(self, turn: LoggedTurn, asr: bool = False) -> Hearing:
        return self.hear(*as_request(turn, asr))

    def _stated(self, system: Acts) -> Acts | None:
        """The caller has heard `system` in place of the last reply. Gives the task's part of it."""
        call = self._call
        said, asked = call.router.split_reply(system)
        said = of_types_other_than(_SAID_ONCE, said)
        if system != moves_in(call.transcript.last.acts):
            call.transcript.add_said(system, None)
            call.form.question = asked
        call.agenda.focus = next(iter(call.router.tasks_in(said)), call.agenda.focus)
        if (asked or call.form.action) and not find(said, "inform", "request", "confirm", "select"):
            return None
        return call.router.part(said, call.agenda.focus)

    def _understood(self, request: Request) -> NBest:
        call = self._call
        reader, form, agenda = self.setup.language.reader, call.form, call.agenda
        action = form.action or call.sole_action
        scene = Scene(
            call.now,
            agenda.focus,
            cache(agenda.context),
            lambda name: agenda.tasks[name].ground.constraints(),
            action,
            form.question,
            {slot: tuple(values) for slot, values in form.belief.values.items()},
            form.done,
            agenda.task.week(agenda.task.on_offer) if call.domain.actions else None,
            bool(agenda.waiting),
            agenda.weekday,
            form.amending,
        )
        if request.dtmf is not None:
            return reader.keys(request.dtmf, scene)
        texts = request.asr if request.text is None else [(request.text, 1.0)]
        return () if texts is None else reader.understand(texts, scene)

    def _resolved(self, understood: NBest) -> NBest:
        call = self._call
        told = tuple([act for act in call.transcript.last.acts if act.type == "answer"])
        # No task knows of an owner's answer, so "say that again" after one asks for it anew.
        spelt = [
            told
            if told and is_only(each.acts, "repeat")
            else call.agenda.resolved(each.acts, call.form, call.position)
            for each in understood
        ]
        if spelt == [each.acts for each in understood]:
            return understood
        return merged(zip(spelt, [each.score for each in understood]))

    def _passed_on(self, request: Request, hearing: Hearing, system: Acts | None) -> Hearing | None:
        """Give the task in focus its part of the turn, unless the turn is all the form's or the call's."""
        task, heard = self.task, hearing.heard
        parts = self._parts(heard)
        task.preferences.note(task.ground, likely(parts))
        own = [self._for_tracker(task, each.acts) for each in parts]
        if not self._call.has_search or self._is_for_others(heard, own):
            return None
        tracked = heard
        if own != [each.acts for each in heard]:
            # To name a task or ask for a booking is to invite its next question.
            tracked = merged(
                (acts or (NULL if each.acts == NULL else (Act("ack"),)), each.score)
                for acts, each in zip(own, heard)
            )
        part = Request(
            request.session,
            asr=None if request.acts is None else request.asr,
            acts=parts if hearing.understood is heard else self._parts(hearing.understood),
            system=system,
            weighed=request.is_weighed,
        )
        # After a restart the task is new already, and has just been told how to order its offers.
        passed = task.hear(part, False, tracked)
        return passed._replace(restart=True) if hearing.restart else passed

    def _is_for_others(self, heard: NBest, own: list[Acts]) -> bool:
        """Whether the form or the call is spoken to, and the search hardly. `own` is the search's part."""
        call, form = self._call, self._call.form
        row = self.task.on_offer if form.action else None
        aside = score_of(heard, "handover", "cancel", "lacking", "answer") >= LIKELY
        if not (aside or call.venue(row) or call.refusal(row)):
            return False
        acts = heard[0].acts if heard else ()
        answers = form.asks_for_input or (form.question and find(acts, "affirm"))
        least = _AGAINST_THE_FORM if answers and not find(acts, "request", "confirm") else LIKELY
        return sum(each.score for each, part in zip(heard, own) if has_business(part)) < least

    def _parts(self, heard: NBest) -> NBest:
        """What each hypothesis holds for the task in focus."""
        part, focus = self._call.router.part, self._call.agenda.focus
        return tuple(
            [
                each if (acts := part(each.acts, focus)) is each.acts else Hypothesis(acts, each.score)
                for each in heard
            ]
        )

    def _for_tracker(self, task: TaskSearch, acts: Acts) -> Acts:
        acts = of_types_other_than(OWN, task.preferences.for_tracker(acts))
        if self._call.form.question:  # a bare yes or no answers that
            return tuple([act for act in acts if act.items or act.type not in ANSWERS])
        return acts

    def listen(self) -> None:
        """Track the turn just heard, whose reply is in the log."""
        if self._passed is not None:
            self.task.listen(self._passed)

    def answer(self, hearing: Hearing) -> Response:
        """Track a turn, and give all that is to be said."""
        return composed(self._call, hearing, None if self._passed is None else self.task.answer(self._passed))

    def say(self, said: Acts, venue: int | None) -> None:
        call, searched = self._call, self._passed is not None
        call.transcript.add_said(said, None)
        call.failures = call.failures + 1 if call.domain.ontology.handover and is_failure(said) else 0
        call.agenda.note_said(said)
        own, asked = call.router.split_reply(said)
        own = of_types_other_than(OWN, call.router.part(own, call.agenda.focus))
        if asked or call.form.question:
            call.form.note(asked)
            own += (REQMORE,) * asked.count(REQMORE)
        # After an owner's answer alone, the search stays just as it was.
        if call.agenda.focus is not None and (searched or (own and not find(said, "answer"))):
            call.agenda.task.say(own, venue, searched)

    def say_again(self, turn: LoggedTurn) -> None:
        """The system makes its logged reply."""
        self.say(turn.said or turn.reply or (), self.task.venue_in(turn))
