"""The kernels that call a user's operator, whether it is Python or compiled by Numba.

An *adapter* `(rng, a, b)` calls the function on two vectors, and writes its answer over them.
"""

import ctypes
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import float64, int64
from numba.extending import is_jitted

from swarmkit.core._numba.generators import address_of_generator, generator_at
from swarmkit.core._numba.interpreter import call_python
from swarmkit.core._numba.pointers import VECTOR, Address, address_of, call_at, start_of
from swarmkit.core.operators import Crossover, Neighbourhood, Selection
from swarmkit.core.space import Space
from swarmkit.kernels import (
    Array,
    Floats,
    Integers,
    Move,
    Stream,
    change,
    inlined,
    kernel,
    layout,
    leaf,
    unpack,
)
from swarmkit.kernels.selection import copy
from swarmkit.kernels.variation import clip

Function = Callable[..., Any]

_ADAPTER = numba.none(int64, VECTOR, VECTOR)
_call_adapter = call_at(_ADAPTER)


class _Call(NamedTuple):
    native: int  # the address of a compiled adapter, or 0
    generator: int  # its address
    python: int  # the id of a function that calls the adapter in Python
    vectors: Integers  # for that, the address and the length of each of the two


class _Variation(NamedTuple):
    call: _Call
    lower: Floats
    upper: Floats
    rounds: int  # whether the space holds only whole numbers
    is_taken: Integers  # for each value, where the variables must be distinct
    child: Floats


_CALL = layout(_Call, native=int64, generator=int64, python=int64, vectors=int64[:, ::1])
_VARIATION = layout(
    _Variation,
    call=_CALL,
    lower=float64[::1],
    upper=float64[::1],
    rounds=int64,
    is_taken=int64[::1],
    child=float64[::1],
)


def as_neighbourhood(function: Function, space: Space, rng: np.random.Generator) -> Neighbourhood:
    def adapter(x: Floats, _: Floats) -> None:
        x[:] = _encoded(function(rng, space.decode(x)), space)

    native = space.only_casts and is_jitted(function) and _native_move(function, space.dtype)
    return Neighbourhood(_propose, _variation(_call(native, adapter, rng), space))


def as_crossover(function: Function, space: Space, rng: np.random.Generator) -> Crossover:
    def adapter(a: Floats, b: Floats) -> None:
        children = function(rng, space.decode(a), space.decode(b))
        if not (isinstance(children, tuple | list | np.ndarray) and len(children) == 2):
            raise TypeError(f"a crossover must return two children, not {children!r:.80}")
        a[:], b[:] = (_encoded(child, space) for child in children)

    native = space.only_casts and is_jitted(function) and _native_crossover(function, space.dtype)
    return Crossover(_cross, _variation(_call(native, adapter, rng), space))


def as_selection(function: Function, rng: np.random.Generator) -> Selection:
    def adapter(values: Floats, places: Floats) -> None:
        _write.py_func(np.ravel(function(rng, values.copy(), len(places))), places)  # type: ignore[attr-defined]

    native = is_jitted(function) and _native_selection(function)
    return Selection(_select, _call(native, adapter, rng))


def _encoded(candidate: Any, space: Space) -> Floats:
    if candidate is None or (x := space.encode(candidate)).shape != (space.size,):
        raise ValueError(
            f"an operator must return candidates of {space.size} variables, not {candidate!r:.80}"
        )
    return x


def _call(
    native: int, adapter: Callable[[Floats, Floats], None], rng: np.random.Generator
) -> _Call:
    vectors = np.zeros((2, 2), np.int64)

    def python() -> int:
        adapter(*(_vector_at(start, length) for start, length in vectors.tolist()))
        return 0

    held = Address.holding(id(python), (python, rng))
    return _Call(native, address_of_generator(rng) if native else 0, held, vectors)


def _vector_at(start: int, length: int) -> Floats:
    return np.frombuffer(memoryview((ctypes.c_char * (8 * length)).from_address(start)))


def _variation(call: _Call, space: Space) -> _Variation:
    rounds = not space.continuous and space.integral.all()
    is_taken = np.empty(int(space.upper.max()) + 1 if space.distinct else 0, np.int64)
    lower, upper = np.array(space.lower), np.array(space.upper)
    return _Variation(call, lower, upper, int(rounds), is_taken, np.empty(space.size))


# Compiled adapters


@functools.lru_cache(maxsize=256)
def _native_move(function: Function, dtype: type) -> int:
    def adapter(rng: int, x: Floats, _: Floats) -> None:
        _write(function(generator_at(rng), x.astype(dtype)), x)

    return _compiled(adapter)


@functools.lru_cache(maxsize=256)
def _native_crossover(function: Function, dtype: type) -> int:
    def adapter(rng: int, a: Floats, b: Floats) -> None:
        first, second = function(generator_at(rng), a.astype(dtype), b.astype(dtype))
        _write(first, a)
        _write(second, b)

    return _compiled(adapter)


@functools.lru_cache(maxsize=256)
def _native_selection(function: Function) -> int:
    def adapter(rng: int, values: Floats, places: Floats) -> None:
        _write(function(generator_at(rng), values, len(places)), places)

    return _compiled(adapter)


def _compiled(adapter: Function) -> int:
    """Its address; or 0 if it does not compile, so that Python calls the function and says why."""
    compiled = numba.njit(adapter, no_cfunc_wrapper=True)
    try:
        return Address.holding(address_of.__wrapped__(compiled, _ADAPTER), compiled)
    except numba.NumbaError:
        return 0


@inlined
def _write(answer: Array, target: Floats) -> None:
    if len(answer) != len(target):
        raise ValueError(
            "an operator must return whole candidates, or as many indices as asked for"
        )
    for i in range(len(target)):
        target[i] = answer[i]


# The operators' kernels


@leaf
def _propose(context: int, rng: Stream, x: Floats, move: Move) -> None:
    variation = unpack(context, _VARIATION)
    child = variation.child
    copy(x, child)
    _adapt(variation.call, child, child)
    _bring_into_space(variation, child)
    for i in range(len(x)):
        if child[i] != x[i]:
            change(move, i, child[i])


@leaf
def _cross(context: int, rng: Stream, a: Floats, b: Floats) -> None:
    variation = unpack(context, _VARIATION)
    _adapt(variation.call, a, b)
    _bring_into_space(variation, a)
    _bring_into_space(variation, b)


@kernel
def _select(
    context: int, rng: Stream, values: Floats, violations: Floats, order: Integers, out: Integers
) -> None:
    ranked, places = np.empty(len(order)), np.empty(len(out))
    for place, member in enumerate(order):
        ranked[place] = values[member]
    _adapt(unpack(context, _CALL), ranked, places)
    for i in range(len(out)):
        if not 0 <= places[i] < len(ranked):
            raise IndexError("a selection must return indices of the values that it is given")
        out[i] = order[int(places[i])]


@leaf
def _adapt(call: _Call, a: Floats, b: Floats) -> None:
    if call.native:
        _call_adapter(call.native, (call.generator, a, b))
    else:
        for i, vector in enumerate((a, b)):
            call.vectors[i, 0], call.vectors[i, 1] = start_of(vector), len(vector)
        call_python(call.python, 0, 0)


@leaf
def _bring_into_space(variation: _Variation, x: Floats) -> None:
    for i in range(len(x)):
        inside = clip(x[i], variation.lower[i], variation.upper[i])
        x[i] = np.rint(inside) if variation.rounds else inside
    if len(variation.is_taken):
        variation.is_taken[:] = False
        for value in x:
            if variation.is_taken[int(value)]:
                raise ValueError("an operator gave a candidate that holds an item twice")
            variation.is_taken[int(value)] = True
