"""The chat in a terminal: the transcript scrolls, and the belief stays under the prompt."""

import textwrap
import threading
from collections.abc import Iterable
from contextlib import suppress

import platformdirs
from prompt_toolkit import PromptSession
from prompt_toolkit.application import get_app, get_app_session
from prompt_toolkit.filters import Condition, is_done
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.layout import (
    BufferControl,
    CompletionsMenu,
    ConditionalContainer,
    Dimension,
    Float,
    FloatContainer,
    FormattedTextControl,
    HSplit,
    Layout,
    Window,
)
from prompt_toolkit.layout.processors import BeforeInput
from prompt_toolkit.renderer import CPR_Support, print_formatted_text
from prompt_toolkit.styles import Style
from prompt_toolkit.widgets import SearchToolbar

from dialog_manager.frontends.chat.belief_view import belief_rows, drawn
from dialog_manager.frontends.chat.chat import Chat
from dialog_manager.frontends.chat.commands import obey, spoken
from dialog_manager.frontends.chat.completion import ChatCompleter
from dialog_manager.frontends.chat.lines import USER, Line
from dialog_manager.frontends.terminal import columns, one_line

# The terminal's own colours, which suit a light background as well as a dark one.
STYLE = Style.from_dict(
    {
        "label": "bold",
        "system label": "ansicyan",
        "prompt": "bold ansigreen",
        "note": "italic",
        "mistake": "ansired",
        "bar": "ansicyan",
        "title": "reverse",
    }
)
_MENU_ROWS = 6
_WELCOME = "Say what you are looking for. /help lists the commands; Ctrl-D leaves."
_ENDED = "The dialogue is over. Type to begin another, or Ctrl-D to leave."


def run_screen(chat: Chat) -> None:
    prompt = _prompt(chat)
    show([Line("note", _WELCOME), *spoken(chat.replies[-1])])
    # Compiled code loads with the first new session, which is best made while the user is still reading.
    prompt.app.pre_run_callables.append(threading.Thread(target=chat.manager.session).start)
    while not chat.over:
        try:
            typed = prompt.prompt()
        except KeyboardInterrupt:
            if prompt.default_buffer.text:
                continue  # it only drops what was typed
            return
        except EOFError:
            return
        for line in typed.splitlines():  # several, if they were pasted
            last = chat.replies[-1]
            show(() if chat.over else obey(chat, line))
            if chat.replies[-1] is not last and chat.session.ended:
                show([Line("note", _ENDED)])


def show(lines: Iterable[Line]) -> None:
    fragments: StyleAndTextTuples = []
    for line in lines:
        width = max(10, columns() - len(line.label) - 1)
        text = one_line(line.text)
        rows = [text] if len(text) <= width else textwrap.wrap(text, width, break_on_hyphens=False)
        fragments.append((f"class:{line.style},label", line.label))
        fragments.append((f"class:{line.style}", ("\n" + " " * len(line.label)).join(rows) + "\n"))
    output = get_app_session().output
    print_formatted_text(output, fragments, STYLE, color_depth=output.get_default_color_depth())


def _prompt(chat: Chat) -> PromptSession[str]:
    prompt: PromptSession[str] = PromptSession(
        USER,
        history=_history(),
        completer=ChatCompleter(chat),
        complete_while_typing=False,
        validate_while_typing=False,
        enable_suspend=True,
        style=STYLE,
        include_default_pygments_style=False,
    )
    prompt.layout = prompt.app.layout = _layout(chat, prompt)
    # A terminal that does not report the cursor's place would cost a second's wait on each line.
    prompt.app.renderer.cpr_support = CPR_Support.NOT_SUPPORTED
    return prompt


def _layout(chat: Chat, prompt: PromptSession[str]) -> Layout:
    """Only what the chat shows: the library's own has thrice the parts, and walks them all for each key."""
    typed, search = prompt.default_buffer, SearchToolbar(prompt.search_buffer)
    control = BufferControl(
        typed,
        [BeforeInput(USER, "class:prompt")],
        search_buffer_control=search.control,
        preview_search=True,
    )
    line = Window(
        control,
        height=lambda: Dimension(min=_MENU_ROWS if typed.complete_state and not is_done() else 1),
        wrap_lines=True,
        dont_extend_height=True,
    )
    menu = Float(
        CompletionsMenu(max_height=16, scroll_offset=1), xcursor=True, ycursor=True, transparent=True
    )
    panel = Window(FormattedTextControl(lambda: _panel(chat)), dont_extend_height=True)
    shown = ~is_done & Condition(lambda: chat.bars)
    return Layout(HSplit([FloatContainer(line, [menu]), search, ConditionalContainer(panel, shown)]), line)


def _panel(chat: Chat) -> StyleAndTextTuples:
    size, setup = get_app().output.get_size(), chat.session.setup
    tracker, policy = setup.tracker_title, setup.policy.name
    title = f" Belief at turn {len(chat.replies) - 1} | tracker: {tracker} | policy: {policy}"
    fragments: StyleAndTextTuples = [("", "\n"), ("class:title", one_line(title).ljust(size.columns))]
    rows = belief_rows(chat.session.belief, most=size.rows // 3)
    for names, bar, figure in drawn(rows, size.columns - 2):
        fragments += [("", f"\n {names}"), ("class:bar", bar), ("", figure)]
    return fragments if rows else [*fragments, ("", "\n nothing yet")]


def _history() -> History:
    """Kept between runs where it can be, for this user's eyes only."""
    with suppress(OSError):
        path = platformdirs.user_state_path("dialog-manager", ensure_exists=True) / "chat_history"
        path.touch(mode=0o600)
        path.open("ab").close()
        return FileHistory(path)
    return InMemoryHistory()
