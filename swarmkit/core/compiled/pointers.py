"""Kernels and their data behind plain addresses.

A search loop that knows only addresses is compiled once for all objectives and cached on disk.
Unlike a `cfunc`, a kernel called this way passes its exceptions on.
"""

import functools
import struct
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

from swarmkit.core.arrays import Array

VECTOR = types.float64[::1]
PAIR = types.UniTuple(types.float64, 2)

_WORD = ir.IntType(64)


@functools.cache
def address_of(kernel: Any, signature: Any) -> int:
    """Compile a kernel for this signature and give its address, for `call_at`."""
    kernel = getattr(kernel, "native", kernel)
    if signature.args not in kernel.overloads:
        kernel.compile(signature.args)  # as a call from another kernel would, to share its cache
    compiled = kernel.overloads[signature.args]
    if (returned := compiled.signature.return_type) != signature.return_type:
        raise TypeError(f"{kernel.__name__} must return {signature.return_type}, not {returned}")
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


def call_at(signature: Any) -> Any:
    """A function `(address, arguments)` for kernels, which calls a kernel of that signature."""

    def generate(context: Any, builder: Any, _: Any, operands: Any) -> Any:
        convention, returned, taken = context.call_conv, signature.return_type, signature.args
        pointer = convention.get_function_type(returned, taken).as_pointer()
        function = builder.inttoptr(operands[0], pointer)
        arguments = cgutils.unpack_tuple(builder, operands[1])
        status, outcome = convention.call_function(builder, function, returned, taken, arguments)
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return outcome

    def call(typing: Any, address: Any, arguments: Any) -> Any:
        return signature.return_type(types.int64, types.Tuple(signature.args)), generate

    return intrinsic(call)


@intrinsic
def vector_at(typing: Any, address: Any, length: Any) -> Any:
    """The float64 vector at an address."""

    def generate(context: Any, builder: Any, _: Any, operands: Any) -> Any:
        return _view(context, builder, VECTOR, operands[0], operands[1:])

    return VECTOR(types.int64, types.int64), generate


@intrinsic
def start_of(typing: Any, array: Any) -> Any:
    """The address of an array's first element."""

    def generate(context: Any, builder: Any, _: Any, operands: Any) -> Any:
        return builder.ptrtoint(
            context.make_array(array)(context, builder, operands[0]).data, _WORD
        )

    return types.int64(array), generate


def layout(record: Any, **fields: Any) -> Any:
    """The Numba type of a context, from its NamedTuple class and the Numba type of each field.

    A field is an int64, a float64 or a C-ordered array.
    """
    return types.BaseTuple.from_types([fields[name] for name in record._fields], record)


def pack(context: tuple[Any, ...]) -> Array:
    """A context as 64-bit words. Keep both alive for as long as a kernel has the address."""
    words: list[int] = []
    for field in context:
        if isinstance(field, np.ndarray):
            if not field.flags.c_contiguous:
                raise ValueError("the arrays of a context must be C-ordered")
            words += (address(field), *field.shape)
        else:
            words += struct.unpack(
                "q", struct.pack("d" if isinstance(field, float) else "q", field)
            )
    return np.array(words, dtype=np.int64)


def address(array: Array) -> int:
    return int(array.ctypes.data)


@intrinsic
def unpack(typing: Any, context_address: Any, context_layout: Any) -> Any:
    """`unpack(context, LAYOUT)`, in a kernel: the NamedTuple that was packed there."""
    record = context_layout.instance_type

    def generate(context: Any, builder: Any, _: Any, operands: Any) -> Any:
        start = builder.inttoptr(operands[0], _WORD.as_pointer())
        count = sum(1 + getattr(field, "ndim", 0) for field in record)
        words = (builder.load(builder.gep(start, [_WORD(i)])) for i in range(count))
        values = []
        for field in record:
            word = next(words)
            if isinstance(field, types.Array):
                shape = [next(words) for _ in range(field.ndim)]
                values.append(_view(context, builder, field, word, shape))
            else:
                values.append(builder.bitcast(word, context.get_value_type(field)))
        return context.make_tuple(builder, record, values)

    return record(types.int64, context_layout), generate


def _view(context: Any, builder: Any, kind: Any, start: Any, shape: Any) -> Any:
    array = context.make_array(kind)(context, builder)
    item = context.get_data_type(kind.dtype)
    strides = [_WORD(context.get_abi_sizeof(item))]
    for extent in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], extent))
    data = builder.inttoptr(start, item.as_pointer())
    populate_array(array, data, list(shape), strides, itemsize=strides[-1], meminfo=None)
    return array._getvalue()
