"""Tab completion of commands, of the parts of an act, and of the domain's values in plain text."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice, product

from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document

from dialog_manager.acts import DONTCARE, NAME, USER_ACT_TYPES, Item
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.ontology import fold
from dialog_manager.engine import plugins
from dialog_manager.frontends.chat.chat import Chat
from dialog_manager.frontends.chat.commands import COMMANDS
from dialog_manager.logs.entry import is_act

MOST = 100
LONGEST_VALUE = 6  # in words

_OPEN_ITEM = re.compile(r'[(,]\s*(?P<slot>[^(),=!<>]*)(?:(?P<op>!=|<=|>=|[=<>])(?P<value>"[^"]*|[^(),"]*))?$')


class ChatCompleter(Completer):
    def __init__(self, chat: Chat) -> None:
        self._chat = chat

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterable[Completion]:
        text, domain = document.text_before_cursor.lstrip(), self._chat.session.setup.domain
        if text.startswith("/"):
            return _in_command(text, complete_event)
        return islice(_in_act(text, domain) if is_act(text) else _in_text(text, domain), MOST)


def _in_command(text: str, event: CompleteEvent) -> Iterator[Completion]:
    name, space, argument = text.partition(" ")
    if not space:
        for each in _starting(COMMANDS, name):
            yield Completion(each, -len(name), display_meta=COMMANDS[each].about)
    elif name in COMMANDS and COMMANDS[name].argument:
        named = [] if name == "/save" else _starting(plugins.names(name[1:]), argument)
        yield from (Completion(each, -len(argument)) for each in named)
        if not named:
            yield from PathCompleter(expanduser=True).get_completions(Document(argument), event)


def _in_act(text: str, domain: Domain) -> Iterator[Completion]:
    item = _OPEN_ITEM.search(text)
    if item is None:
        yield from _act_types(re.split(r"\W", text)[-1])
    elif not item["op"]:
        asking = text[: text.rfind("(")].endswith("request")
        for slot in _starting(domain.ontology.slots if asking else domain.ontology.goal_slots, item["slot"]):
            yield Completion(slot + "=" * (not asking), -len(item["slot"]))
    elif (slot := item["slot"].strip()) in domain.ontology.goal_slots:
        for value in _starting((*domain.values(slot), DONTCARE), item["value"].lstrip(' "')):
            if value.isprintable():
                yield Completion(str(Item(slot, value))[len(str(Item(slot))) + 1 :], -len(item["value"]))


def _in_text(text: str, domain: Domain) -> Iterator[Completion]:
    """The values that the last words begin. Names come last, since they are so many."""
    runs = [text[word.start() :] for word in list(re.finditer(r"\w\S*", text))[-LONGEST_VALUE:]]
    for values, typed in product(_sorted_values(domain), runs):
        key = fold(typed) + " " * typed.endswith(" ")
        at = bisect_left(values, (key,))
        for folded, value, slot in values[at : at + MOST]:
            if folded.startswith(key):
                yield Completion(value, -len(typed), display_meta=slot)
    if text.isalpha():
        yield from _act_types(text)


def _act_types(typed: str) -> list[Completion]:
    return [
        Completion(f"{act}(", -len(typed), display_meta="act") for act in _starting(USER_ACT_TYPES, typed)
    ]


def _starting(words: Iterable[str], typed: str) -> list[str]:
    key = fold(typed)
    return [word for word in words if fold(word).startswith(key)]


@lru_cache(maxsize=1)
def _sorted_values(domain: Domain) -> list[list[tuple[str, str, str]]]:
    """The form under which each value is looked up, the value, and its slot; the names apart."""
    values = ((value, slot) for slot in domain.ontology.goal_slots for value in domain.values(slot))
    entries = sorted((fold(value), value, slot) for value, slot in values if value.isprintable())
    return [[entry for entry in entries if (entry[2] == NAME) == names] for names in (False, True)]
