"""A call of the owner's code, as the turn log records it."""

from dataclasses import dataclass
from typing import Any, Literal

from dialog_manager.logs.protocol import Wire

Status = Literal["pending", "done", "refused", "unconfirmed"]
Values = tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class Effect:
    name: str
    key: str
    """The same for every try at one action of one dialogue."""
    values: Values
    status: Status = "pending"
    """`unconfirmed`: the owner's code gave no usable answer, so it may or may not have acted."""
    reference: str | None = None
    reason: str | None = None
    """The owner's words for a refusal."""
    proposal: Values = ()
    """Values that the owner would accept in their place."""

    def to_dict(self) -> dict[str, Any]:
        extra = {"reference": self.reference, "reason": self.reason, "proposal": dict(self.proposal)}
        fields = {"name": self.name, "key": self.key, "values": dict(self.values), "status": self.status}
        return fields | {key: value for key, value in extra.items() if value}

    def as_replied(self) -> dict[str, Any]:
        """A reply's `action`, whose status is `done` or `failed`."""
        return self.to_dict() | ({} if self.status == "done" else {"status": "failed", "cause": self.status})


class EffectFields(Wire):
    name: str
    key: str
    values: dict[str, str]
    status: Status
    reference: str | None = None
    reason: str | None = None
    proposal: dict[str, str] = {}  # noqa: RUF012 (pydantic copies it)

    def converted(self) -> Effect:
        values, proposal = tuple(self.values.items()), tuple(self.proposal.items())
        return Effect(self.name, self.key, values, self.status, self.reference, self.reason, proposal)
