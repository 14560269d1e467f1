"""Many callers' dialogues, kept in a store: what the HTTP server and the Wyoming service share."""

import asyncio
import logging
import threading
import time
import tracemalloc
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple
from weakref import WeakValueDictionary

from dialog_manager.domain.domain import find_ontology
from dialog_manager.domain.tables.sources import open_database
from dialog_manager.engine.manager import DialogManager
from dialog_manager.engine.plugins import names
from dialog_manager.engine.reply import Reply
from dialog_manager.engine.session import Session, warm_up
from dialog_manager.engine.setup import Setup
from dialog_manager.errors import DialogManagerError, LimitError, ParameterError, TurnConflictError
from dialog_manager.files import DATA
from dialog_manager.frontends.flushing import Flusher
from dialog_manager.frontends.limits import Limits
from dialog_manager.frontends.session_cache import Live, SessionCache
from dialog_manager.logs.effect import Effect
from dialog_manager.logs.protocol import Request
from dialog_manager.logs.turn_log import Turn
from dialog_manager.store.database import OvertakenError, StoreError
from dialog_manager.store.dialogues import Head, Scope, Selection, Store

MAX_LOG_BYTES = 16_000_000
_THREADS = 4
_QUICK_CHARACTERS = 500
_SLOW_SECONDS = 0.25
_WARY_FACTOR = 10  # turns stay in threads for this many times as long as a slow one took
_ATTEMPTS = 5
_SWEEP_SECONDS = 60.0
_RECOUNT_AFTER = 1000

_log = logging.getLogger(__name__)


class TooManyError(DialogManagerError):
    """A caller has as many open dialogues as it may."""

    code = "too_many_dialogues"


def domain_name(domain: str | Path, database: str | Path | None = None) -> str:
    """What the store calls a domain: the same for the same ontology and table, from any working folder."""
    path = find_ontology(domain)
    name = path.stem.replace("_", "-") if path.is_relative_to(DATA / "ontology") else str(path.resolve())
    return name if database is None else f"{name} + {open_database(database)}"


def public_name(name: str) -> str:
    """Of a policy or a tracker. A path on this machine is no business of the callers'."""
    return Path(name).name


class _Pending(NamedTuple):
    """A stored turn whose action has no outcome yet."""

    head: Head
    session: Session
    effect: Effect
    request_follows: bool
    """Whether the request is for another turn than that one."""


_Taken = tuple[Reply, _Pending | None]


def _session_bytes(setup: Setup) -> int:
    """What a session weighs, which depends on the domain and the tracker."""
    warm_up(setup)
    tracemalloc.start()
    try:
        session = Session(setup, "second")
        session.say("hello")
        return tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()


class Service:
    """Use it from one event loop, inside `running()`."""

    def __init__(
        self, manager: DialogManager, store: Store, domain: str, limits: Limits | None = None
    ) -> None:
        self.store, self.domain, self.limits = store, domain, limits or Limits()
        self._setup, self._performers = manager.setup, manager.performers
        self._performers.keep_in(store, domain)
        self.default_policy = public_name(self._setup.policy.name)
        self._cache = SessionCache(_session_bytes(self._setup))
        self._room: dict[str, int] = {}
        self._room_lock = threading.Lock()
        self._queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._threads = ThreadPoolExecutor(_THREADS)
        self._slow_until = 0.0
        self._flusher = Flusher(store)

    @cached_property
    def policies(self) -> dict[str, Setup]:
        """All that a caller may choose: the server's own policy, and the named ones that fit the domain."""
        found = {self.default_policy: self._setup}
        for name in names("policy"):
            with suppress(ParameterError):
                found[name] = found.get(name) or self._setup.switched(name, None)
        return found

    def setup(self, policy: str | None = None) -> Setup:
        """With the table as it stands now."""
        self._setup = self._setup.refreshed()  # lets go of the table as it was
        return self.chosen(policy).refreshed()

    def chosen(self, policy: str | None) -> Setup:
        """The policy and tracker that a caller's choice means, with the table as it may once have stood."""
        if policy is None or policy == self.default_policy:
            return self._setup
        if policy not in self.policies:
            raise ParameterError(f"no policy {policy[:40]!r}; choose one of {', '.join(self.policies)}")
        return self.policies[policy]

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        sweeper = asyncio.create_task(self._sweep())
        try:
            yield
        finally:
            sweeper.cancel()
            self._threads.shutdown()
            self._flusher.close()
            self.store.close()

    async def turn(self, scope: Scope, request: Request, policy: str | None = None) -> Reply:
        """Take a turn and store it. Turns of one dialogue are taken in the order in which they came."""
        seat = scope.seat(request.session)
        work = partial(self._turn, scope, seat, request, policy or self.default_policy)
        loop = asyncio.get_running_loop()
        async with self._queues.setdefault(seat, asyncio.Lock()):
            reply, pending = (
                work() if self._looks_quick(request) else await loop.run_in_executor(self._threads, work)
            )
            while pending is not None:
                # The action is on disk with its key before it is tried, so whoever comes next can finish it.
                await self._flusher.flushed()
                tried = await self._performers.carry_out_async(pending.effect, request.session)
                reply, pending = await loop.run_in_executor(
                    self._threads, self._conclude, pending, tried, work
                )
        await self._flusher.flushed()
        return reply

    def _conclude(self, pending: _Pending, outcome: Effect, work: Callable[[], _Taken]) -> _Taken:
        reply = pending.session.conclude(outcome)
        # If another server has got there first, it tried the same key.
        with suppress(OvertakenError):
            self.store.amend(pending.head, pending.session.turns[-1])
        return work() if pending.request_follows else (reply, None)

    async def delete(self, scope: Scope, session: str) -> int:
        """Delete every dialogue held under a session id, and say how many there were."""
        self._cache.take(scope.seat(session))
        return await asyncio.to_thread(self.store.delete, Selection.of(scope, session))

    def _looks_quick(self, request: Request) -> bool:
        """A thread adds half to the cost of a usual turn, so only turns that may keep others waiting get one.

        Those are the ones with much text, a store across a network, or a slow turn shortly before them.
        """
        length = sum(len(text) for text, _ in request.asr) if request.asr else len(request.text or "")
        return length < _QUICK_CHARACTERS and self.store.is_local and time.monotonic() > self._slow_until

    def _turn(self, scope: Scope, seat: str, request: Request, policy: str) -> _Taken:
        for _ in range(_ATTEMPTS):
            with suppress(OvertakenError):  # by another process: this turn then follows that one
                return self._attempt(scope, seat, request, policy)
        raise TurnConflictError("other turns of this dialogue keep coming first; send one at a time")

    def _note_time(self, began: float) -> None:
        """Of the engine's work only: threads do not help with a slow store, which they all wait for."""
        if (spent := time.monotonic() - began) > _SLOW_SECONDS:
            self._slow_until = max(self._slow_until, began + _WARY_FACTOR * spent)

    def _attempt(self, scope: Scope, seat: str, request: Request, policy: str) -> _Taken:
        live = self._cache.take(seat)
        # The store refuses to add a turn to a head that has moved, so the next turn need not ask first.
        is_next = live and request.turn in (None, live.head.turns + 1) and request.rating is None
        head = (
            live.head if live and is_next and not request.start else self.store.head(scope, request.session)
        )
        live = live if live and live.head == head else None
        log = () if live or head is None or request.start else self.store.log(head)
        began = time.monotonic()
        try:
            session = self._under(policy, live) if live else self._resumed(policy, request.session, log)
            before, follows = session.last_turn, session.comes_after_pending(request)
            reply = session.take(request)
        finally:
            self._note_time(began)
        turn = session.last_turn
        if head is None or turn is None or turn is not before:  # a retry changes nothing
            head = self._keep(scope, request, head, turn)
        if effect := session.pending:
            follows = follows or (request.turn or head.turns) < head.turns
            return reply, _Pending(head, session, effect, follows)
        if not head.ended:
            spoke = log[-1].taken if log else None
            self._cache.put(seat, Live(head, policy, session), spoke.timestamp() if spoke else None)
        return reply, None

    def _resumed(self, policy: str, session: str, log: Sequence[Turn]) -> Session:
        return Session(self.setup(policy), session, log)

    def _under(self, policy: str, live: Live) -> Session:
        """Under another policy, a dialogue still keeps the table that it began with."""
        session = live.session
        if live.policy == policy:
            return session
        setup = replace(self.chosen(policy), language=session.setup.language)
        return Session(setup, session.id, session.turns)

    def _keep(self, scope: Scope, request: Request, head: Head | None, turn: Turn | None) -> Head:
        """Store what a request did. `turn` is None after `start`."""
        if head is not None and turn is not None and request.only_rates:
            return self.store.amend(head, turn)
        if head is None or head.ended:
            self._admit(scope)
        elif turn is not None:
            if head.size >= MAX_LOG_BYTES:
                raise LimitError(f"a dialogue's log may have {MAX_LOG_BYTES:,} bytes; start a new one")
            return self.store.append(head, turn, self.limits.life)
        return self.store.begin(scope, request.session, head, turn, self.limits.life)

    def _admit(self, scope: Scope) -> None:
        """Counting takes milliseconds in a large store, so one count admits many dialogues."""
        limit = self.limits.open_dialogues
        with self._room_lock:
            room = self._room.get(scope.account) or min(
                limit - self.store.count_open(Selection(scope.domain, scope.account)), _RECOUNT_AFTER
            )
            if room <= 0:
                raise TooManyError(f"{limit:,} dialogues are open, which is the limit; end or delete some")
            self._room[scope.account] = room - 1

    async def _sweep(self) -> None:
        while True:
            try:
                await asyncio.to_thread(self.store.sweep)
            except StoreError as error:
                _log.warning("%s", error)
            await asyncio.sleep(min(_SWEEP_SECONDS, max(self.limits.life, 1.0)))
