"""What the server tells Prometheus. No label holds anything that a caller said."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

from dialog_manager.frontends.service import Service
from dialog_manager.store.dialogues import Selection

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)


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
        self._turns.labels("ok")
        self._seconds = Histogram(
            "dialog_manager_turn_seconds", "From request to stored reply", buckets=_BUCKETS, registry=registry
        )
        stored = Gauge("dialog_manager_open_dialogues", "Of this domain, in the store", registry=registry)
        stored.set_function(lambda: service.store.count_open(Selection(service.domain)))

    def answered(self, seconds: float) -> None:
        self._turns.labels("ok").inc()
        self._seconds.observe(seconds)

    def refused(self, code: str) -> None:
        self._turns.labels(code).inc()

    def text(self) -> bytes:
        return generate_latest(self._registry)
