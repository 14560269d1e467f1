"""What a typed line does: a command if it begins with a slash, and otherwise a turn."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from dialog_manager.acts import format_acts
from dialog_manager.engine import plugins
from dialog_manager.engine.reply import Reply
from dialog_manager.errors import DialogManagerError
from dialog_manager.frontends.chat.belief_view import Row, belief_rows, drawn
from dialog_manager.frontends.chat.chat import Chat
from dialog_manager.frontends.chat.lines import SYSTEM, Line
from dialog_manager.frontends.terminal import columns
from dialog_manager.logs.entry import read_entry
from dialog_manager.logs.protocol import Request

DEFAULT_LOG = "chat.jsonl"
HYPOTHESES_SHOWN = 5


def obey(chat: Chat, line: str) -> Iterator[Line]:
    """A mistake is shown, and leaves the dialogue as it was."""
    try:
        if (line := line.strip()).startswith("/"):
            yield from _command(chat, line)
        elif line:
            yield from spoken(chat.take(read_entry(line, chat.session.id)))
            chat.keep_log()
    except DialogManagerError as error:
        yield Line("mistake", str(error))


def spoken(reply: Reply) -> list[Line]:
    lines = [Line("system", reply.text, SYSTEM)]
    if action := reply.action:
        lines.append(
            Line(
                "note",
                f"Action {action['name']}: {action.get('cause', 'done')}, with the key {action['key']}.",
            )
        )
    if reply.handover:
        lines.append(Line("note", f"The call would now go to a person, with {reply.act}."))
    return lines


def _command(chat: Chat, line: str) -> Iterable[Line]:
    name, *argument = line.split(maxsplit=1)
    name = _ALIASES.get(name.lower(), name.lower())
    if name not in COMMANDS:
        close = get_close_matches(name[:40], COMMANDS, n=1)
        advice = f"did you mean {close[0]}?" if close else "/help lists them"
        raise DialogManagerError(f"no command {name[:40]}; {advice}")
    if argument and not COMMANDS[name].argument:
        raise DialogManagerError(f"{name} takes nothing after it")
    return COMMANDS[name].run(chat, *(each.strip("\"'") for each in argument))


def _why(chat: Chat) -> Iterator[Line]:
    reply, turn = chat.replies[-1], chat.session.last_turn
    if turn is None:
        yield Line("note", "Every dialogue opens with the greeting; nothing has been chosen yet.")
        return
    heard = [f"{each.score:.0%} {format_acts(each.acts)}" for each in reply.heard[:HYPOTHESES_SHOWN]]
    yield from _section("Heard", heard or ["nothing"])
    yield from _section("Belief", _bars(belief_rows(reply.belief)) or ["nothing yet"])
    if (decision := reply.decision) is None:
        reason = "The policy was not asked: every policy gives this reply to such a turn."
        yield from _section("Action", [reason])
    else:
        yield from _section("Allowed", _options(decision.options))
        forced = len(decision.options) == 1
        reason = "the only one that the mask allowed" if forced else f"the likeliest under {turn.policy}"
        yield from _section("Action", [f"{decision.action}, {reason}"])
    yield from _section("Act", [reply.act])


def _section(title: str, texts: Iterable[str]) -> list[Line]:
    return [Line("detail", text, ("" if at else title).ljust(len(SYSTEM))) for at, text in enumerate(texts)]


def _options(options: Mapping[str, float]) -> list[str]:
    ranked = sorted(options.items(), key=lambda entry: -entry[1])
    lines = _bars([("", action, p) for action, p in ranked if p >= 0.01])
    faint = ", ".join(action for action, p in ranked if p < 0.01)
    return [*lines, f"under 1%: {faint}"] if faint else lines


def _bars(rows: list[Row]) -> list[str]:
    return ["".join(parts) for parts in drawn(rows, columns() - len(SYSTEM) - 1)]


def _belief(chat: Chat) -> list[Line]:
    return _section("Belief", _bars(belief_rows(chat.session.belief)) or ["nothing yet"])


def _toggle_bars(chat: Chat) -> list[Line]:
    chat.bars = not chat.bars
    return [Line("note", f"The live belief is {'shown' if chat.bars else 'hidden'}.")]


def _undo(chat: Chat) -> list[Line]:
    turn = chat.undo()
    stands = " Its action stays done." if turn.effect and turn.effect.status == "done" else ""
    return [Line("note", f"Turn {turn.turn} is taken back.{stands}"), *spoken(chat.replies[-1])]


def _restart(chat: Chat) -> list[Line]:
    return spoken(chat.take(Request(chat.session.id, start=True)))


def _switch(role: str) -> Callable[..., list[Line]]:
    def switch(chat: Chat, source: str = "") -> list[Line]:
        if source:
            chat.session.switch(**{role: source})
        setup = chat.session.setup
        text = f"Policy: {setup.policy.name}. Tracker: {setup.tracker_title}."
        choices = f" /{role} takes {', '.join(plugins.names(role))}, a parameter file or module:attribute."
        return [Line("note", text if source else text + choices)]

    return switch


def _save(chat: Chat, name: str = DEFAULT_LOG) -> list[Line]:
    if not chat.session.turns and not chat.earlier:
        raise DialogManagerError("there is no turn to save yet")
    try:
        path = Path(name).expanduser()
    except RuntimeError as error:
        raise DialogManagerError(f"cannot write {name}: {error}") from error
    added = chat.save(path)
    text = f"Saved {added} turn{'s' * (added != 1)} to {path}." if added else f"{path} is up to date."
    return [Line("note", text)]


def _help(chat: Chat) -> Iterator[Line]:
    yield Line("note", "Type what you are looking for, an act, or an N-best list of either:")
    for example in ("request(name)", "affirm() 0.6; negate() 0.3", "yes please 0.7; no thanks 0.2"):
        yield Line("detail", example, "  ")
    yield Line("note", "Tab completes values and commands. Up brings back earlier lines.")
    for name, command in COMMANDS.items():
        yield Line("detail", command.about, f"  {name} {command.argument}".ljust(17))


def _quit(chat: Chat) -> list[Line]:
    chat.over = True
    return []


class Command(NamedTuple):
    run: Callable[..., Iterable[Line]]
    about: str
    argument: str = ""


COMMANDS = {
    "/why": Command(_why, "why the last action was chosen"),
    "/belief": Command(_belief, "print the belief"),
    "/bars": Command(_toggle_bars, "hide or show the live belief"),
    "/undo": Command(_undo, "take back the last turn"),
    "/restart": Command(_restart, "begin a new dialogue"),
    "/policy": Command(_switch("policy"), "go on with another policy", "NAME"),
    "/tracker": Command(_switch("tracker"), "go on with another tracker", "NAME"),
    "/save": Command(_save, f"add this chat to a turn log ({DEFAULT_LOG})", "FILE"),
    "/help": Command(_help, "this list"),
    "/quit": Command(_quit, "leave, as Ctrl-D does"),
}
_ALIASES = {"/": "/help", "/?": "/help", "/exit": "/quit", "/q": "/quit"}
