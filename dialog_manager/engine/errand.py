"""A whole call: a search for each task, the task in focus, the wishes that wait their turn, and the form.

Each task is a `State` of one table, which is given its own part of each turn and knows of no other.
"""

from dataclasses import replace
from datetime import UTC, datetime
from functools import cache

from dialog_manager.acts import NAME, NULL, OUTCOMES, Act, Acts, Hypothesis, Item, NBest
from dialog_manager.belief.report import NEGLIGIBLE, BeliefReport
from dialog_manager.discourse.inputs import trusted
from dialog_manager.discourse.memory import LIKELY, SURE
from dialog_manager.discourse.transcript import Heard, Transcript
from dialog_manager.domain.actions import Action
from dialog_manager.domain.kinds.place import Point
from dialog_manager.engine.agenda import Agenda
from dialog_manager.engine.form import Form, Venue
from dialog_manager.engine.routing import ANSWERS, OWN, Router, has_business
from dialog_manager.engine.setup import Setup
from dialog_manager.engine.state import TaskState
from dialog_manager.engine.talk import again
from dialog_manager.engine.turn import Hearing, Response, as_request, likely
from dialog_manager.language.errands.scene import Scene
from dialog_manager.language.message import counted, remark
from dialog_manager.logs.dialogue import LoggedTurn
from dialog_manager.logs.protocol import Request
from dialog_manager.moves import find, is_only, items_of, merged, moves_in, offered_name, qualified

FAILURES = 3
"""In a row, after which a domain that has somebody to hand to does so."""
_AGAINST_THE_FORM = 0.9  # the least score of words that move the search in answer to something else
_SAID_ONCE = ("lead", *OUTCOMES)  # to repeat an outcome would be to act again
_RESTART, _REQMORE = Act("restart"), Act("reqmore")


class Errand:
    def __init__(self, setup: Setup) -> None:
        self.setup, self._domain = setup, setup.domain
        self._is_form = bool(self._domain.actions) and not (
            self._domain.parts or self._domain.ontology.database or len(self._domain.venues)
        )
        self.now = datetime.min
        self.position: Point | None = None
        self.clear()

    def clear(self) -> None:
        """Forget everything, as if the greeting had just been said."""
        self.transcript, self.form = Transcript(), Form(self._domain.actions, self.setup.confirming)
        self._router = Router(self._domain.parts, self.form.inputs)
        self.agenda = Agenda(self.setup, self._router)
        self._heard: Hearing | None = None
        """The turn as the task in focus was given it, if it was."""
        self._failures = 0
        self._only = (
            next(iter(self._domain.actions.values()))
            if self._is_form and len(self._domain.actions) == 1
            else None
        )
        self.form.action = self._only

    @property
    def focus(self) -> TaskState:
        return self.agenda.task.state.focus

    @property
    def on_offer(self) -> int | None:
        return self.agenda.task.state.on_offer

    @property
    def offered(self) -> int | None:
        """The venue that the last reply is about, if it is about one."""
        return None if self._heard is None else self.agenda.task.state.transcript.last.venue

    def hear(
        self,
        request: Request,
        restart: bool | None = None,
        resolved: NBest | None = None,
        clock: datetime | None = None,
    ) -> Hearing:
        """As `State.hear`, for words, keys or acts about any task. `clock` is the time if it gives none."""
        self.now = self._domain.local(request.now or clock or datetime.now(UTC).astimezone())
        self.position = request.position or self.position
        system = self._settle(request.system)
        understood = self._understood(request)
        if restart is None:
            restart = _score(understood, "restart") >= SURE
        heard = self._resolved(understood) if resolved is None else resolved
        if restart:
            self.clear()
        self.transcript.add_heard(Heard(heard[0].acts if heard else (), (), heard[0].score if heard else 0.0))
        self.agenda.turn_to(heard, self._domain.actions)
        self.form.listen(heard, self.agenda.focus)
        hearing = Hearing(understood, heard, None, request.system, restart)
        self._heard = self._passed_on(request, hearing, system)
        return hearing

    def hear_again(self, turn: LoggedTurn, asr: bool = False) -> Hearing:
        return self.hear(*as_request(turn, asr))

    def _settle(self, system: Acts | None) -> Acts | None:
        """The caller has heard the last reply, or `system` in its place. Gives the task's part of that."""
        own = None
        if system is not None:
            said, asked = self._router.split_reply(system)
            said = tuple(act for act in said if act.type not in _SAID_ONCE)
            if system != moves_in(self.transcript.last.acts):
                self.transcript.add_said(system, None)
                self.form.question = asked
            self.agenda.focus = next(iter(self._router.tasks_in(said)), self.agenda.focus)
            own = (
                None
                if (asked or self.form.action) and not find(said, "inform", "request", "confirm", "select")
                else self._router.part(said, self.agenda.focus)
            )
        self.focus.settle(own)
        return own

    def _understood(self, request: Request) -> NBest:
        if request.acts is not None:
            return request.acts
        reader, form, agenda = self.setup.language.reader, self.form, self.agenda
        action = form.action or self._only
        scene = Scene(
            self.now,
            agenda.focus,
            cache(agenda.context),
            lambda name: agenda.tasks[name].ground.constraints(),
            action,
            form.question,
            {slot: tuple(values) for slot, values in form.belief.values.items()},
            form.done,
            agenda.task.week(self.on_offer) if self._domain.actions else None,
            bool(agenda.waiting),
            agenda.weekday,
            form.amending,
        )
        if request.dtmf is not None:
            return reader.keys(request.dtmf, scene)
        texts = request.asr if request.text is None else [(request.text, 1.0)]
        return () if texts is None else reader.understand(texts, scene)

    def _resolved(self, understood: NBest) -> NBest:
        told = tuple([act for act in self.transcript.last.acts if act.type == "answer"])

        def resolved(acts: Acts) -> Acts:
            """No task knows of an owner's answer, so "say that again" after one asks for it anew."""
            if told and is_only(acts, "repeat"):
                return told
            return self.agenda.resolved(acts, self.form, self.position)

        spelt = [(resolved(each.acts), each.score) for each in understood]
        return (
            understood
            if all(acts == each.acts for (acts, _), each in zip(spelt, understood))
            else merged(spelt)
        )

    def _passed_on(self, request: Request, hearing: Hearing, system: Acts | None) -> Hearing | None:
        """Give the task in focus its part of the turn, unless the turn is all the form's or the call's."""
        task, heard = self.agenda.task, hearing.heard
        parts = self._parts(heard)
        task.preferences.note(task.ground, likely(parts))
        own = [self._for_tracker(each.acts) for each in parts]
        row = self.on_offer if self.form.action else None
        spoken_to = (
            self._venue(row)
            or self._refusal(row)
            or _score(heard, "handover", "cancel", "lacking", "answer") >= LIKELY
        )
        business = (each.score for each, acts in zip(heard, own) if has_business(acts))
        least = _AGAINST_THE_FORM if heard and self._strays(heard[0].acts) else LIKELY
        if self._is_form or self.agenda.focus is None or (spoken_to and sum(business) < least):
            return None
        if own == [each.acts for each in heard]:
            tracked = heard
        else:  # to name a task or ask for a booking is to invite its next question
            tracked = merged(
                (acts or (NULL if each.acts == NULL else (Act("ack"),)), each.score)
                for acts, each in zip(own, heard)
            )
        understood = parts if hearing.understood is heard else self._parts(hearing.understood)
        beside = request.asr if request.acts is not None else None
        own_request = Request(
            request.session, asr=beside, acts=understood, system=system, weighed=request.is_weighed
        )
        return task.state.hear(own_request, hearing.restart, tracked)

    def _parts(self, heard: NBest) -> NBest:
        """What each hypothesis holds for the task in focus."""
        parts = [(self._router.part(each.acts, self.agenda.focus), each) for each in heard]
        return tuple([each if acts is each.acts else Hypothesis(acts, each.score) for acts, each in parts])

    def _strays(self, acts: Acts) -> bool:
        """Whether a turn that is about an input, or is a yes to the form, might also move the search."""
        answers = self.form.asks_for_input or (self.form.question and find(acts, "affirm"))
        return bool(answers) and not find(acts, "request", "confirm")

    def _for_tracker(self, acts: Acts) -> Acts:
        taken, acts = ANSWERS if self.form.question else (), self.agenda.task.preferences.for_tracker(acts)
        return tuple([act for act in acts if act.type not in OWN and (act.items or act.type not in taken)])

    def _refusal(self, row: int | None) -> Action | None:
        """The action that is asked for, if it cannot be done at this venue."""
        action = self.form.action
        at_hand = (
            action is not None
            and action.task is not None
            and action.task == self.agenda.focus
            and row is not None
        )
        return action if action and at_hand and not self.agenda.task.admits(action, row or 0) else None

    def _venue(self, row: int | None) -> Venue | None:
        """What the open action needs of the venue, once there is one."""
        if (action := self.form.action) is None or action.task is None:
            return Venue({}) if action else None
        if action.task != self.agenda.focus or row is None or self._refusal(row):
            return None
        cell = self.agenda.task.domain.venues.cell
        return Venue(
            {need: ", ".join(cell(row, slot)) for need, slot in action.cells.items()},
            self.agenda.task.week(row),
        )

    def listen(self, hearing: Hearing) -> None:
        """Track a turn whose reply is in the log."""
        if self._heard is not None:
            self.agenda.task.state.listen(self._heard)

    def answer(self, hearing: Hearing) -> Response:
        """Track a turn, and give all that is to be said."""
        task, heard = self.agenda.task, hearing.heard
        said, venue, decision = (
            Response((), None, None) if self._heard is None else task.state.answer(self._heard)
        )
        said = task.preferences.completed(task.ground, said, venue, self.position)
        row = self._row_after(said, venue) if self.form.action else None
        said = self._with_answers(said, heard)
        if self._domain.parts and self.agenda.focus:
            said = *qualified(said, self.agenda.focus), Act("focus", (Item(self.agenda.focus),))
        said += remark("lacking", *items_of(hearing.acts, "lacking")) + self.agenda.announced(said)
        if _score(heard, "handover") >= LIKELY:
            return Response(self._handed_over(said), venue, None)
        said = self._with_form(said, hearing, row)
        if self._domain.ontology.handover and heard and _is_failure(said) and self._failures + 1 >= FAILURES:
            return Response((*self._handed_over(()), *counted("again", FAILURES)), None, None)
        return Response(said, venue, decision)

    def _row_after(self, said: Acts, venue: int | None) -> int | None:
        """The venue on offer once a task has said this. There is none while it searches."""
        if offered_name(said):
            return venue
        return (
            None
            if find(moves_in(said), "request", "confirm", "select", "confreq", "inform")
            else self.on_offer
        )

    def _with_answers(self, said: Acts, heard: NBest) -> Acts:
        """The owner's answers come first. If nothing else was asked for, the search's question stands."""
        if _score(heard, "answer") < LIKELY:
            return said
        asked, known = next(each.acts for each in heard if find(each.acts, "answer")), self._domain.answers
        answers = tuple(Act("answer", (item,)) for item in items_of(asked, "answer") if item.slot in known)
        if said or self._is_form or self.agenda.focus is None:
            return *answers, *said
        first, *rest = answers or (Act("unsupported"),)
        return again(self.agenda.task.ground, first, *rest)

    def _with_form(self, said: Acts, hearing: Hearing, row: int | None) -> Acts:
        form, heard, action = self.form, hearing.heard, self.form.action
        said = (_RESTART,) * (hearing.restart and self._heard is None) + said
        leaving = find(moves_in(said), "bye") or (self._heard is None and _score(heard, "bye") >= SURE)
        if _score(heard, "cancel") >= LIKELY or form.is_refused:
            made = bool(items_of(hearing.acts, "cancel"))
            undone = (
                Act("cancel")
                if action and (form.question or not form.done) and not made
                else Act("cannot", (Item("change" if form.done or made else "cancel"),))
            )
            doubt = remark("doubt", *items_of(form.question, "unconfirmed"))
            return *_answer_in(said), *_acting(action), undone, *doubt, Act("bye") if leaving else _REQMORE
        if refused := self._refusal(row):
            asked = remark("unsupported", Item("", refused.name)) if form.is_addressed(hearing.acts) else ()
            return *said, *_acting(refused), *asked, Act("dropped")
        if (venue := self._venue(row)) is not None:
            asked = form.decide(venue, self.now)
            # A goodbye that may have been misheard does not end a half-made booking, unless it is said again.
            doubtful = (
                bool(heard)
                and trusted(heard[0].score) < 1
                and not find(self.transcript.last.acts, "unfinished")
            )
            if not leaving or doubtful or find(asked, "unconfirmed"):
                aside = (Act("help"),) * (_score(heard, "help") >= LIKELY and not find(said, "help"))
                aside += (Act("unfinished"),) * bool(leaving and not find(asked, "unconfirmed"))
                return *_answer_in(said), *asked[:1], *aside, *asked[1:]
        if leaving:
            return *_answer_in(said), *(*_acting(action), Act("cancel")) * bool(form.question), Act("bye")
        is_whole = self._heard is not None or find(said, "standing")
        return said if is_whole else (*said, *self._idle(hearing))

    def _idle(self, hearing: Hearing) -> Acts:
        """Where there is no search to go on with: no table, no task chosen yet, or only a remark to make."""
        if self._is_form and self.form.done:
            return (Act("bye") if find(hearing.acts, "negate") else _REQMORE,)
        if self._is_form or self.agenda.focus is None:
            lost = find(hearing.acts, "unsupported") or (
                None
                if has_business(hearing.acts)
                or find(hearing.acts, *ANSWERS, "later", "answer")
                or hearing.restart
                else Act("repeat")
            )
            return *([Act(lost.type)] if lost else []), Act("request", (Item("task"),))
        return () if items_of(hearing.acts, "lacking") else (Act("repeat"),)

    def _handed_over(self, said: Acts) -> Acts:
        """With what is known so far, so that the person need not ask again."""
        if not self._domain.ontology.handover:
            moves = (Act("unsupported"), Act("nobody"))
            return (
                (*moves, *self.form.question)
                if self.form.question and not find(self.form.question, "unconfirmed", "failed")
                else moves
            )
        goal = self.belief().goal
        known = [
            Item(slot, value) for slot, values in goal.items() for value, p in values.items() if p > LIKELY
        ]
        if (row := self.on_offer) is not None:
            name = Item(
                f"{self.agenda.focus}.{NAME}" if self._domain.parts else NAME,
                self.agenda.task.ground.search.name_of(row),
            )
            known = [name, *(item for item in known if item.slot != name.slot)]
        return (Act("handover", tuple(known)),)

    def say(self, said: Acts, venue: int | None) -> None:
        self.transcript.add_said(said, None)
        own, asked = self._router.split_reply(said)
        self._failures = self._failures + 1 if self._domain.ontology.handover and _is_failure(said) else 0
        if asked or self.form.question:
            self.form.note(asked)
        if find(asked, "dropped"):
            self.form.action = None
        self.agenda.note_said(said)
        own = tuple(
            act
            for act in (
                *self._router.part(own, self.agenda.focus),
                *(act for act in asked if act == _REQMORE),
            )
            if act.type not in OWN
        )
        is_aside = find(said, "answer") is not None  # the search stays just as it was
        if self.agenda.focus is not None and ((own and not is_aside) or self._heard is not None):
            self.agenda.task.say(own, venue, self._heard is not None)

    def say_again(self, turn: LoggedTurn) -> None:
        """The system makes its logged reply."""
        self.say(turn.said or turn.reply or (), self.agenda.task.state.venue_in(turn))

    def belief(self, negligible: float = NEGLIGIBLE) -> BeliefReport:
        report = self.agenda.belief(negligible)
        inputs = {slot: dict(values) for slot, values in self.form.belief.values.items()}
        if self.form.action is None:
            inputs = {
                slot: {value: 1.0} for slot, value in self.form.done.items() if slot in self.form.inputs
            } | inputs
        return replace(report, goal={**report.goal, **inputs}) if inputs else report


def _score(heard: NBest, *act_types: str) -> float:
    total = 0.0
    for each in heard:
        for act in each.acts:
            if act.type in act_types:
                total += each.score
                break
    return total


def _acting(action: Action | None) -> Acts:
    return (Act("acting", (Item(action.name),) if action else ()),)


def _answer_in(said: Acts) -> Acts:
    """A task's reply without its closing question, for which the form has one of its own."""
    end = next((at for at, act in enumerate(said) if act.type == "standing"), len(said))
    return *(act for act in said[:end] if act.type not in ("reqmore", "bye")), *(
        act for act in said[end:] if act.type in OWN
    )


def _is_failure(said: Acts) -> bool:
    moves = moves_in(said)
    return not find(moves, "answer") and bool(
        find(said, "again")
        or (
            find(moves, "repeat", "unknown", "unsupported", "unconfirmed")
            and not find(moves, "inform", "handover")
        )
    )
