"""What the server tells Prometheus. No label holds anything that a caller said."""

import threading
import time
from collections import OrderedDict
from typing import NamedTuple

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

from dialog_manager.engine.reply import Reply
from dialog_manager.frontends.service import Service
from dialog_manager.review.outcome import Course, Outcome
from dialog_manager.store.dialogues import Selection

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)
_IDLE_SECONDS = 900.0
_MOST_FOLLOWED = 100_000


class _Followed(NamedTuple):
    course: Course | None
    """None once it is counted."""
    turn: int
    seen: float


class _Outcomes:
    """Counts each call once: when it ends, is handed over, is started again or has long been silent."""

    def __init__(self, counter: Counter, idle: float) -> None:
        self._counter, self._idle, self._lock = counter, idle, threading.Lock()
        self._calls: OrderedDict[str, _Followed] = OrderedDict()
        for outcome in Outcome:
            counter.labels(outcome.value)

    def note(self, seat: str, reply: Reply) -> None:
        with self._lock:
            known = self._calls.pop(seat, None)
            course, turn = (known.course, known.turn) if known else (Course(), 0)
            if reply.turn == 0 or (reply.turn == 1 and turn > 1 and course is None):
                self._count(course)
                course, turn = Course(), 0
            if course and reply.turn > turn and not reply.passed:  # neither a retry nor a murmur
                course.add(reply.heard, reply.said)
                if reply.ended or reply.handover:
                    self._count(course)
                    course = None
            self._calls[seat] = _Followed(course, max(turn, reply.turn), time.monotonic())
        self.sweep()

    def sweep(self) -> None:
        with self._lock:
            since = time.monotonic() - self._idle
            while self._calls and (
                next(iter(self._calls.values())).seen < since or len(self._calls) > _MOST_FOLLOWED
            ):
                self._count(self._calls.popitem(last=False)[1].course)

    def _count(self, course: Course | None) -> None:
        if course and course.turns:
            self._counter.labels(course.outcome.value).inc()


class Metrics:
    def __init__(self, service: Service) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._turns = Counter(
            "dialog_manager_turns",
            "Requests for a turn, by `ok` or error code",
            ["outcome"],
            registry=registry,
        )
        self._answered = self._turns.labels("ok")
        self._seconds = Histogram(
            "dialog_manager_turn_seconds", "From request to stored reply", buckets=_BUCKETS, registry=registry
        )
        stored = Gauge("dialog_manager_open_dialogues", "Of this domain, in the store", registry=registry)
        stored.set_function(lambda: service.store.count_open(Selection(service.domain)))
        calls = Counter("dialog_manager_calls", "Finished calls, by outcome", ["outcome"], registry=registry)
        self._outcomes = _Outcomes(calls, min(_IDLE_SECONDS, service.limits.life))

    def answered(self, seconds: float, seat: str, reply: Reply) -> None:
        self._outcomes.note(seat, reply)
        self._answered.inc()
        self._seconds.observe(seconds)

    def refused(self, code: str) -> None:
        self._turns.labels(code).inc()

    def text(self) -> bytes:
        self._outcomes.sweep()
        return generate_latest(self._registry)
