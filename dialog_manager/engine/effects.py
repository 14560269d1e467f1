"""Carrying an action out: by the owner's function, by their webhook, or by keeping it in the store."""

import hashlib
import inspect
import logging
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import orjson
from pydantic import BaseModel, ConfigDict, model_validator

from dialog_manager.domain.actions import Action
from dialog_manager.domain.cells import tidy
from dialog_manager.domain.kinds import KINDS
from dialog_manager.engine.plugins import find_code
from dialog_manager.errors import ParameterError
from dialog_manager.logs.effect import Effect, Values
from dialog_manager.logs.turn_log import Turn

if TYPE_CHECKING:
    from dialog_manager.store.database import StoreDatabase

TIMEOUT = 10.0
_LONGEST = 300  # characters of the owner's that are said to the caller

Performer = Callable[[dict[str, Any]], Any]
"""Takes `{"name": ..., "key": ..., "values": {...}, "session": ...}`. `Answer` is what it may give."""

_log = logging.getLogger(__name__)


class Answer(BaseModel):
    """A function may also give None for done, or a text for the reference."""

    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)

    status: Literal["done", "refused", "failed"] | None = None
    reference: str | None = None
    reason: str | None = None
    propose: dict[str, str] = {}

    @model_validator(mode="after")
    def _say_what_happened(self) -> "Answer":
        if not (self.status or self.reference or self.propose):
            raise ValueError("it has no status, reference or propose")
        if self.status == "done" and self.propose:
            raise ValueError("it is done, and yet proposes other values")
        return self


def key_for(session: str, origin: str, name: str, values: Values, turns: Sequence[Turn]) -> str:
    """It follows from the dialogue alone, so no retry, undo or second server can make another.

    `origin` tells dialogues of one session apart, and the count lets a caller order one thing twice.
    """
    before = sum(
        turn.effect is not None and turn.effect.status == "done" and turn.effect.values == values
        for turn in turns
    )
    return hashlib.sha256(orjson.dumps([session, origin, name, values, before])).hexdigest()[:32]


class Performers:
    """Who carries out each action of a domain. Safe to share between threads."""

    def __init__(
        self,
        actions: Mapping[str, Action],
        given: Mapping[str, Performer | str] | None = None,
        store: "str | Path | StoreDatabase | None" = None,
        timeout: float = TIMEOUT,
        domain: str = "",
    ) -> None:
        self._actions, self._timeout, self._store, self._domain = actions, timeout, store, domain
        self._lock = threading.Lock()
        if not 0 < timeout <= 600:
            raise ParameterError(f"an action's timeout is from 0 to 600 seconds, and not {timeout}")
        self._given = {name: self._found(name, source) for name, source in (given or {}).items()}

    def keep_in(self, store: "StoreDatabase", domain: str) -> None:
        self._store, self._domain = store, domain

    def _found(self, name: str, source: Performer | str) -> Performer:
        if name not in self._actions:
            raise ParameterError(
                f"the domain has no action {name!r}; it has {', '.join(self._actions) or 'none'}"
            )
        if isinstance(source, str) and "://" in source:
            from dialog_manager.engine.webhook import Webhook

            return Webhook(source, self._timeout)
        found = find_code("dialog_manager.actions", source) if isinstance(source, str) else source
        if not callable(found):
            raise ParameterError(f"action {name}: give module:function or a URL, and not {source!r}")
        return found

    def carry_out(self, effect: Effect, session: str) -> Effect:
        """The effect with its outcome. Whatever the owner's code does, this returns within the timeout."""
        return self.outcome(effect, self.begin(effect, session), self._timeout)

    async def carry_out_async(self, effect: Effect, session: str) -> Effect:
        import asyncio  # slow, and a chat does without it

        call = self.begin(effect, session)
        loop, finished = asyncio.get_running_loop(), asyncio.Event()
        call.add_done_callback(lambda _: loop.is_closed() or loop.call_soon_threadsafe(finished.set))
        with suppress(TimeoutError):
            await asyncio.wait_for(finished.wait(), self._timeout)
        return self.outcome(effect, call, 0)

    def begin(self, effect: Effect, session: str) -> "Future[Any]":
        """In a thread of its own, so that a call that never returns holds up no other, nor the exit."""
        call: Future[Any] = Future()
        order = {"name": effect.name, "key": effect.key, "values": dict(effect.values), "session": session}

        def run() -> None:
            try:
                answer = self._given.get(effect.name, self._keep)(order)
                if inspect.iscoroutine(answer):
                    import asyncio

                    answer = asyncio.run(answer)
                call.set_result(answer)
            except BaseException as error:
                call.set_exception(error if isinstance(error, Exception) else RuntimeError(repr(error)))

        threading.Thread(target=run, name=f"action {effect.name}", daemon=True).start()
        return call

    def outcome(self, effect: Effect, call: "Future[Any]", patience: float) -> Effect:
        try:
            return self._read(effect, call.result(patience))
        except Exception as error:
            cause = f"{type(error).__name__}: {error}" if call.done() else f"no answer in {self._timeout:g} s"
            _log.error("The action %s with key %s is unconfirmed: %s", effect.name, effect.key, cause[:500])
            return replace(effect, status="unconfirmed")

    def _read(self, effect: Effect, given: Any) -> Effect:
        if given is None or isinstance(given, bool):
            given = {"status": "refused" if given is False else "done"}
        answer = Answer.model_validate({"reference": given} if isinstance(given, str | int) else given)
        if answer.status == "done" or not (answer.status or answer.propose):
            return replace(effect, status="done", reference=_sayable(answer.reference))
        inputs = self._actions[effect.name].inputs
        offered = {
            name: KINDS[inputs[name].kind].given(inputs[name], value)
            for name, value in answer.propose.items()
            if name in inputs
        }
        proposal = tuple((name, value) for name, value in offered.items() if value)
        whole = len(proposal) == len(answer.propose)
        return replace(effect, status="refused", reason=_sayable(answer.reason), proposal=proposal * whole)

    def _keep(self, order: dict[str, Any]) -> str:
        from dialog_manager.store.actions import keep
        from dialog_manager.store.database import StoreDatabase

        with self._lock:
            if not isinstance(self._store, StoreDatabase):
                self._store = StoreDatabase(self._store)
        return keep(self._store, self._domain, order)


def _sayable(text: str | None) -> str | None:
    return "".join(filter(str.isprintable, tidy(text or "")))[:_LONGEST] or None
