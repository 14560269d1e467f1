"""Named tuples that enter compiled code as one pointer each, through numba's extension interface.

Numba would pass every word of every array in them to every call, which is hundreds of arguments.
Compiled code can read such a tuple's fields by name and call its kernels; it cannot unpack it.
"""

import hashlib
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
    typeof_impl,
    unbox,
)


class Reference(types.Type):
    def __init__(self, instance_class: Any, members: tuple[Any, ...]) -> None:
        self.instance_class, self.target = instance_class, types.Tuple(members)
        # The name tells types apart, and is part of the name of every function that takes one.
        digest = hashlib.sha256(f"{instance_class.__module__} {members}".encode()).hexdigest()[:16]
        super().__init__(f"{instance_class.__name__}_{digest}")

    def position(self, field: str) -> int | None:
        fields = self.instance_class._fields
        return fields.index(field) if field in fields else None


def pass_by_reference(values: tuple[Any, ...]) -> None:
    """From now on, for the class of each named tuple among the values or inside them."""
    for value in values:
        if isinstance(value, tuple):
            if hasattr(value, "_fields") and type(value) not in typeof_impl.registry:
                typeof_impl.register(type(value), _type_of)
            pass_by_reference(value)


def _type_of(value: tuple[Any, ...], context: Any) -> Reference | None:
    members = tuple(typeof_impl(member, context) for member in value)
    return None if None in members else Reference(type(value), members)


@register_model(Reference)
class _Pointer(models.PrimitiveModel):
    def __init__(self, manager: Any, reference: Reference) -> None:
        super().__init__(manager, reference, manager.lookup(reference.target).get_value_type().as_pointer())


@unbox(Reference)
def _unbox(reference: Reference, instance: Any, c: Any) -> Any:
    """The tuple is laid out on the stack of the call from Python."""
    native = c.unbox(reference.target, instance)
    return NativeValue(cgutils.alloca_once_value(c.builder, native.value), native.is_error, native.cleanup)


@infer_getattr
class _Fields(AttributeTemplate):
    key = Reference

    def generic_resolve(self, reference: Reference, field: str) -> Any:
        return None if (at := reference.position(field)) is None else reference.target[at]


@lower_getattr_generic(Reference)
def _load_field(context: Any, builder: Any, reference: Reference, pointer: Any, field: str) -> Any:
    at = reference.position(field)
    value = builder.load(cgutils.gep_inbounds(builder, pointer, 0, at))
    return impl_ret_borrowed(context, builder, reference.target[at], value)
