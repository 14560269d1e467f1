"""Values that every turn makes, and that nothing changes afterwards."""

from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

Value = TypeVar("Value")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def value_class(cls: type[Value]) -> type[Value]:
    """A dataclass that only the type checker holds frozen: Python's check makes one five times as dear."""
    return dataclass(slots=True, unsafe_hash=True)(cls)
