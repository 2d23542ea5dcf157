"""Kernels and their data behind plain addresses.

A search loop that knows only addresses is compiled once for all objectives and cached on disk.
Unlike a `cfunc`, a kernel called this way passes its exceptions on.
"""

import array as packed
import functools
import itertools
import numbers
import struct
from collections.abc import Iterator
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array
from numba.np.numpy_support import as_dtype

from swarmkit.core.arrays import Array

VECTOR = types.float64[::1]
PAIR = types.UniTuple(types.float64, 2)

_WORD = ir.IntType(64)
_DATA_ARGUMENT = 6  # after the result, the exception, and four other fields of the array
_NUMBERS = {types.int64: numbers.Integral, types.float64: numbers.Real}
_LAYOUTS: dict[type, Any] = {}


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


def only_reads_vector(kernel: Any) -> bool:
    """Whether LLVM has proved that a kernel, compiled for one `VECTOR`, never writes to it."""
    compiled = kernel.overloads[VECTOR,]
    module = compiled.library._get_module_for_linking()
    data = list(module.get_function(compiled.fndesc.llvm_func_name).arguments)[_DATA_ARGUMENT]
    return not {b"readonly", b"readnone"}.isdisjoint(data.attributes)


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


def _reader(vector: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, operands: Any) -> Any:
        return _view(context, builder, vector, operands[0], operands[1:])

    def vector_at(typing: Any, address: Any, length: Any) -> Any:
        return vector(types.int64, types.int64), generate

    return intrinsic(vector_at)


vector_at = _reader(VECTOR)
"""`vector_at(address, length)`, in a kernel: the float64 vector there."""

integers_at = _reader(types.int64[::1])
"""Likewise for int64."""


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

    A field is an int64, a float64, an array or another layout. A class has one layout.
    """
    if set(fields) != set(record._fields):
        raise TypeError(f"the layout of {record.__name__} must have its fields, {record._fields}")
    for name, kind in fields.items():
        if not (kind in _NUMBERS or isinstance(kind, types.Array | types.BaseNamedTuple)):
            raise TypeError(f"{name} must be an int64, a float64, an array or a layout, not {kind}")
    declared = types.BaseTuple.from_types([fields[name] for name in record._fields], record)
    if _LAYOUTS.setdefault(record, declared) != declared:
        raise TypeError(f"{record.__name__} already has another layout")
    return declared


class Address(int):
    """An address that keeps alive what it points to."""

    target: object

    @staticmethod
    def holding(place: int, target: object) -> "Address":
        held = Address(place)
        held.target = target
        return held


def pack(context: tuple[Any, ...]) -> Address:
    """Write a context as 64-bit words, as its `layout` declares them, and give their address."""
    if len(context) and type(context) not in _LAYOUTS:
        raise TypeError(f"a context needs a layout, and {type(context).__name__} has none")
    words = packed.array("q", _words(context) if len(context) else ())
    return Address.holding(words.buffer_info()[0], (words, context))


def _words(context: tuple[Any, ...]) -> Iterator[int]:
    for value, (name, kind, holder, dtype) in zip(context, _fields(type(context)), strict=True):
        if not isinstance(value, holder) or (
            holder is np.ndarray
            and (value.dtype != dtype or value.ndim != kind.ndim or not value.flags.c_contiguous)
        ):
            given = numba.typeof(value) if isinstance(value, np.ndarray) else type(value).__name__
            raise TypeError(f"the layout declares {name} as {kind}, but it is {given}")
        if holder is np.ndarray:
            yield from (address(value), *value.shape)
        elif holder is numbers.Real:
            yield from struct.unpack("q", struct.pack("d", value))
        else:
            yield from [value] if holder is numbers.Integral else _words(value)


@functools.cache
def _fields(record: type) -> list[tuple[str, Any, Any, Any]]:
    """Each field's name and Numba type, the class of a value that fits it, and an array's dtype."""
    declared, fields = _LAYOUTS[record], list[tuple[str, Any, Any, Any]]()
    for name, kind in zip(declared.fields, declared, strict=True):
        if isinstance(kind, types.Array):
            fields.append((name, kind, np.ndarray, as_dtype(kind.dtype)))
        else:
            fields.append((name, kind, _NUMBERS.get(kind) or kind.instance_class, None))
    return fields


def address(array: Array) -> int:
    return int(array.ctypes.data)


@intrinsic
def unpack(typing: Any, context_address: Any, context_layout: Any) -> Any:
    """`unpack(context, LAYOUT)`, in a kernel: the NamedTuple that was packed there."""
    record = context_layout.instance_type

    def generate(context: Any, builder: Any, _: Any, operands: Any) -> Any:
        start = builder.inttoptr(operands[0], _WORD.as_pointer())
        words = (builder.load(builder.gep(start, [_WORD(i)])) for i in itertools.count())

        def read(kind: Any) -> Any:
            if isinstance(kind, types.BaseNamedTuple):
                return context.make_tuple(builder, kind, [read(field) for field in kind])
            word = next(words)
            if isinstance(kind, types.Array):
                return _view(context, builder, kind, word, [next(words) for _ in range(kind.ndim)])
            return builder.bitcast(word, context.get_value_type(kind))

        return read(record)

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
