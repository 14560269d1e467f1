"""The domain as tools of the Model Context Protocol.

Every tool is a turn of an ordinary dialogue. So an agent, like a caller, gets an action carried out only
by saying yes to its read-back.
"""

import logging
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from dialog_manager import version
from dialog_manager.acts import NAME, Act, Item, format_acts
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.encoding import Codec
from dialog_manager.domain.ontology import Slot
from dialog_manager.domain.search import Search
from dialog_manager.engine.manager import DialogManager
from dialog_manager.engine.reply import Reply
from dialog_manager.engine.session import Session
from dialog_manager.errors import DialogManagerError, LogError
from dialog_manager.frontends.pipe import Sessions
from dialog_manager.logs.log_writer import LogWriter
from dialog_manager.logs.protocol import parse_request
from dialog_manager.moves import by_slot, find, items_of
from dialog_manager.moves import wishes as wishes_in

MOST_ROWS = 5
_MOST_VALUES = 40
_LIVE_SESSIONS = 100
_OPERATORS = ("!=", "<=", ">=", "<", ">")
_INSTRUCTIONS = """\
These tools search a table and act on its rows. Call `describe` once. Then pass the user's own words to `say`,
or typed values to `wish`. Each result has `text` to tell the user, `venue`, `rows`, `ignored` for wishes
that could not be used, and `ask` for the slots to ask about next. When a result has `read_back`, show it to
the user and pass their answer to `confirm`. Nothing is booked until `action.status` is `done`."""

Conversation = Annotated[str, Field(description="Any name. Use another for each user or errand.")]
Value = str | int | float | bool
Result = dict[str, Any]

_log = logging.getLogger(__name__)


class Tools:
    """The docstring of each public method is what the agent reads."""

    def __init__(self, manager: DialogManager, log: LogWriter | None) -> None:
        self._manager, self._writer = manager, log
        self._sessions = Sessions(manager, _LIVE_SESSIONS)
        self._lock = threading.Lock()  # the SDK runs tools in threads

    def describe(self) -> Result:
        """The slots that can be wished for or asked about, and the actions with what each needs."""
        domain = self._manager.setup.domain
        slots = {
            _prefix(domain, name) + slot: _described(own, task.values(slot) if own.is_goal else ())
            for name, task in domain.tasks.items()
            for slot, own in task.ontology.columns.items()
            if slot in task.venues.columns and slot not in task.venues.withheld
        }
        actions = {
            name: {need: _described(slot, slot.values) for need, slot in action.inputs.items()}
            for name, action in domain.actions.items()
        }
        return {"tasks": list(domain.tasks), "slots": slots, "actions": actions}

    def say(self, text: str, conversation: Conversation = "default") -> Result:
        """Pass on the user's own words. A yes to a `read_back` carries the action out."""
        with self._session(conversation) as session:
            return self._turn(session, text=text)

    def wish(
        self,
        wishes: Annotated[
            dict[str, Value | list[Value]],
            Field(
                description='By slot. A list means either. Write "!=thai", "<=500" or "dontcare" as needed.'
            ),
        ],
        action: Annotated[str | None, Field(description="An action to begin at the row on offer.")] = None,
        another: Annotated[bool, Field(description="Offer a row that has not been offered yet.")] = False,
        conversation: Conversation = "default",
    ) -> Result:
        """Add typed wishes or an action's inputs to the earlier ones. A date is 2027-03-13, a time 19:30.

        Wish for a row's `name` to put it on offer. This never carries an action out.
        """
        with self._session(conversation) as session:
            if action is not None and action not in (actions := session.setup.domain.actions):
                raise ToolError(f"no action {action!r}; there are: {', '.join(actions) or 'none'}")
            items = tuple(_items(wishes))
            acts = [Act("perform", (Item(action),))] if action else []
            acts += [Act("reqalts")] * another + [Act("inform", items)] * bool(items)
            if not acts:
                raise ToolError("give a wish, an action or `another`")
            return self._turn(session, acts=format_acts(tuple(acts)))

    def confirm(self, yes: bool, conversation: Conversation = "default") -> Result:
        """Give the user's answer to the last result's question. A yes to a `read_back` carries it out."""
        with self._session(conversation) as session:
            asked = next((turn.act for turn in reversed(session.turns) if not turn.passed), None)
            if not find(asked or (), "confirm", "confreq"):
                raise ToolError("nothing has been read back, so there is nothing to confirm")
            return self._turn(session, acts="affirm()" if yes else "negate()")

    def start_over(self, conversation: Conversation = "default") -> Result:
        """Forget the conversation's wishes. An action that is done stays done."""
        with self._session(conversation) as session:
            return _result(session, session.start())

    @contextmanager
    def _session(self, conversation: str) -> Iterator[Session]:
        with self._lock:
            try:
                yield self._sessions.get(conversation)
            except DialogManagerError as error:
                raise ToolError(str(error)) from error

    def _turn(self, session: Session, **fields: str) -> Result:
        reply = session.handle(parse_request({"session": session.id, **fields}))
        try:
            if self._writer:
                self._writer.write(session.turns[-1:])
        except LogError as error:  # the turn is taken, and an agent that is told otherwise would book again
            _log.error("%s", error)
        return _result(session, reply)


def _prefix(domain: Domain, task: str) -> str:
    return f"{task}." if domain.parts else ""


def _described(slot: Slot, values: tuple[str, ...]) -> Result:
    listed = {"values" if len(values) <= _MOST_VALUES else "some_values": values[:_MOST_VALUES]}
    return {"kind": slot.kind, "can_wish": slot.role != "detail", **(listed if values else {})}


def _items(wishes: Mapping[str, Value | list[Value]]) -> Iterator[Item]:
    for slot, given in wishes.items():
        for value in given if isinstance(given, list) else [given]:
            text = ("yes" if value else "no") if isinstance(value, bool) else str(value).strip()
            op = next((op for op in _OPERATORS if text.startswith(op)), "=")
            yield Item(slot, text.removeprefix(op).strip(), op)


def _held(values: Mapping[str, float]) -> list[str]:
    """The likely wish. The values of an "either" share its probability, and a range may have two bounds."""
    best = [value for value, p in values.items() if p > 0.9 * max(values.values())]
    if sum(values[value] for value in best) <= 0.5:
        return []
    return [part for value in best for part in (value.split(" and ") if value[:1] in "<>" else [value])]


def _was_picked(session: Session, slot: str) -> bool:
    """Whether the slot holds the name of the nearest, or the like, which the user did not say."""
    for turn in reversed(session.turns) if slot.rpartition(".")[2] == NAME else ():
        if turn.heard and slot in by_slot(wishes_in(acts := turn.heard[0].acts)):
            as_put = (turn.understood or turn.heard)[0].acts
            return find(acts, "prefer") is not None and slot not in by_slot(wishes_in(as_put))
    return False


def _result(session: Session, reply: Reply) -> Result:
    domain = session.setup.domain
    wishes = {slot: held for slot, values in reply.belief.goal.items() if (held := _held(values))}
    wishes = {slot: held for slot, held in wishes.items() if not _was_picked(session, slot)}
    standing = reply.voicing.prompt if find(reply.acts, "repeat") else ()
    questions = (act for act in (*reply.acts, *standing) if act.type in ("request", "select", "confirm"))
    checked = {item.slot: item.value for item in items_of(reply.acts, "confirm")}
    is_whole = any(set(action.section.needs) == set(checked) for action in domain.actions.values())
    read_back = checked if is_whole and find(reply.said, "acting") else None
    return {
        "text": reply.text,
        "act": reply.act,
        "wishes": wishes,
        "ignored": list(reply.ignored),
        "ask": [] if read_back else list(dict.fromkeys(i.slot for act in questions for i in act.items)),
        "venue": reply.venue,
        **_rows(session, reply, wishes),
        "read_back": read_back,
        "action": reply.action,
        "handover": reply.handover,
        "ended": reply.ended,
    }


def _rows(session: Session, reply: Reply, wishes: Mapping[str, list[str]]) -> Result:
    """The first that meet the wishes, whether or not the policy is ready to offer one."""
    domain = session.setup.domain
    focus = next((item.slot for item in items_of(reply.said, "focus")), None)
    if (name := focus if domain.parts else next(iter(domain.tasks))) is None:
        return {"matches": None, "rows": []}
    task, prefix = domain.tasks[name], _prefix(domain, name)
    own = {slot.removeprefix(prefix): values for slot, values in wishes.items() if slot.startswith(prefix)}
    items = list(_items({slot: list(values) for slot, values in own.items()}))
    items += [
        Item(slot.removeprefix(prefix), value, "!=")
        for slot, values in reply.belief.excluded.items()
        if slot.startswith(prefix)
        for value in values
    ]
    venues = session.preferences.ordered(Search(Codec(task)).matches(items))
    return {"matches": len(venues), "rows": [task.venues.row(row) for row in venues[:MOST_ROWS].tolist()]}


def tool_server(manager: DialogManager, log: LogWriter | None = None) -> MCPServer[Any]:
    server: MCPServer[Any] = MCPServer(
        "dialog-manager", instructions=_INSTRUCTIONS, version=version(), log_level="WARNING"
    )
    tools = Tools(manager, log)
    server.add_tool(tools.describe, annotations=ToolAnnotations(read_only_hint=True))
    for harmless in (tools.wish, tools.start_over):
        server.add_tool(harmless, annotations=ToolAnnotations(destructive_hint=False))
    server.add_tool(tools.say)
    server.add_tool(tools.confirm)
    return server
