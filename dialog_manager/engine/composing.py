"""A whole reply: that of the task in focus, with the owner's answers, the form's question or a handover."""

from dialog_manager.acts import NAME, Act, Acts, Item
from dialog_manager.discourse.inputs import trusted
from dialog_manager.discourse.memory import LIKELY, SURE
from dialog_manager.domain.actions import Action
from dialog_manager.engine.call import Call
from dialog_manager.engine.hearing import Hearing, score_of
from dialog_manager.engine.routing import ANSWERS, OWN, has_business
from dialog_manager.engine.talk import again
from dialog_manager.engine.task import RESTART, Response
from dialog_manager.language.message import counted, remark
from dialog_manager.moves import find, items_of, moves_in, offered_name, qualified

FAILURES = 3
"""In a row, after which a domain that has somebody to hand to does so."""
REQMORE = Act("reqmore")


def composed(call: Call, hearing: Hearing, response: Response | None) -> Response:
    """`response` is that of the task in focus, if it was given the turn."""
    agenda, task, heard = call.agenda, call.agenda.task, hearing.heard
    said, venue, decision = response or Response((), None, None)
    said = task.preferences.completed(task.ground, said, venue, call.position)
    row = _row_after(call, said, venue) if call.form.action else None
    if score_of(heard, "answer") >= LIKELY:
        said = _with_answers(call, hearing, said)
    if call.domain.parts and agenda.focus:
        said = *qualified(said, agenda.focus), Act("focus", (Item(agenda.focus),))
    said += remark("lacking", *items_of(hearing.acts, "lacking")) + agenda.announced(said)
    if score_of(heard, "handover") >= LIKELY:
        return Response(_handed_over(call), venue, None)
    said = _with_form(call, hearing, said, row, searched=response is not None)
    if call.domain.ontology.handover and heard and is_failure(said) and call.failures + 1 >= FAILURES:
        return Response((*_handed_over(call), *counted("again", FAILURES)), None, None)
    return Response(said, venue, decision)


def is_failure(said: Acts) -> bool:
    moves = moves_in(said)
    lost = find(moves, "repeat", "unknown", "unsupported", "unconfirmed")
    stuck = find(said, "again") or (lost and not find(moves, "inform", "handover"))
    return bool(stuck) and not find(moves, "answer")


def _row_after(call: Call, said: Acts, venue: int | None) -> int | None:
    """The venue on offer once a task has said this. There is none while it searches."""
    if offered_name(said):
        return venue
    searching = find(moves_in(said), "request", "confirm", "select", "confreq", "inform")
    return None if searching else call.agenda.task.on_offer


def _with_answers(call: Call, hearing: Hearing, said: Acts) -> Acts:
    """The owner's answers come first. If nothing else was asked for, the search's question stands."""
    asked = next(items_of(each.acts, "answer") for each in hearing.heard if find(each.acts, "answer"))
    answers = tuple(Act("answer", (item,)) for item in asked if item.slot in call.domain.answers)
    if said or not call.has_search:
        return *answers, *said
    first, *rest = answers or (Act("unsupported"),)
    return again(call.agenda.task.ground, first, *rest)


def _with_form(call: Call, hearing: Hearing, said: Acts, row: int | None, searched: bool) -> Acts:
    form, heard = call.form, hearing.heard
    if hearing.restart and not searched:
        said = RESTART, *said
    leaving = bool(find(moves_in(said), "bye") or (not searched and score_of(heard, "bye") >= SURE))
    if score_of(heard, "cancel") >= LIKELY or form.is_refused:
        return *_answer_in(said), *_cancellation(call, hearing), Act("bye") if leaving else REQMORE
    if refused := call.refusal(row):
        asked = remark("unsupported", Item("", refused.name)) if form.is_addressed(hearing.acts) else ()
        return *said, _acting(refused), *asked, Act("dropped")
    if (venue := call.venue(row)) is not None:
        opening, *rest = asked = form.decide(venue, call.now)
        agreed = find(asked, "unconfirmed") is not None
        if agreed or not leaving or _is_doubtful_goodbye(call, hearing):
            helps = score_of(heard, "help") >= LIKELY and not find(said, "help")
            aside = [Act("help")] * helps + [Act("unfinished")] * (leaving and not agreed)
            return *_answer_in(said), opening, *aside, *rest
    if leaving:
        dropped = (_acting(form.action), Act("cancel")) if form.question else ()
        return *_answer_in(said), *dropped, Act("bye")
    return said if searched or find(said, "standing") else (*said, *_idle(call, hearing))


def _cancellation(call: Call, hearing: Hearing) -> Acts:
    """Only an action that is still open can be called off."""
    form, names_one = call.form, bool(items_of(hearing.acts, "cancel"))
    if form.action and (form.question or not form.done) and not names_one:
        outcome = Act("cancel")
    else:
        outcome = Act("cannot", (Item("change" if form.done or names_one else "cancel"),))
    return _acting(form.action), outcome, *remark("doubt", *items_of(form.question, "unconfirmed"))


def _is_doubtful_goodbye(call: Call, hearing: Hearing) -> bool:
    """One that may have been misheard does not end a half-made booking, unless it is said again."""
    unsure = bool(hearing.heard) and trusted(hearing.heard[0].score) < 1
    return unsure and not find(call.transcript.last.acts, "unfinished")


def _idle(call: Call, hearing: Hearing) -> Acts:
    """Where there is no search to go on with: no table, no task chosen yet, or only a remark to make."""
    acts = hearing.acts
    if call.is_form and call.form.done:
        return (Act("bye") if find(acts, "negate") else REQMORE,)
    if call.has_search:
        return () if items_of(acts, "lacking") else (Act("repeat"),)
    question = Act("request", (Item("task"),))
    if find(acts, "unsupported"):
        return Act("unsupported"), question
    understood = has_business(acts) or find(acts, *ANSWERS, "later", "answer") or hearing.restart
    return (question,) if understood else (Act("repeat"), question)


def _handed_over(call: Call) -> Acts:
    """With what is known so far, so that the person need not ask again."""
    if not call.domain.ontology.handover:
        question = () if find(call.form.question, "unconfirmed", "failed") else call.form.question
        return Act("unsupported"), Act("nobody"), *question
    goal, task = call.belief().goal, call.agenda.task
    known = [Item(slot, value) for slot, values in goal.items() for value, p in values.items() if p > LIKELY]
    if (row := task.on_offer) is not None:
        slot = f"{call.agenda.focus}.{NAME}" if call.domain.parts else NAME
        known = [Item(slot, task.ground.search.name_of(row)), *(item for item in known if item.slot != slot)]
    return (Act("handover", tuple(known)),)


def _acting(action: Action | None) -> Act:
    return Act("acting", (Item(action.name),) if action else ())


def _answer_in(said: Acts) -> Acts:
    """A task's reply without its closing question, for which the form has one of its own."""
    end = next((at for at, act in enumerate(said) if act.type == "standing"), len(said))
    answer = [act for act in said[:end] if act.type not in ("reqmore", "bye")]
    return *answer, *(act for act in said[end:] if act.type in OWN)
