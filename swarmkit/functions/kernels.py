"""One kernel that calls a user's functions, whether they are Python or compiled by Numba."""

import functools
import math
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import float64, int64, types
from numba.core.errors import NumbaError
from numba.extending import is_jitted, overload

from swarmkit.core.arrays import Array, Floats
from swarmkit.core.compiled.interpreter import call_python
from swarmkit.core.compiled.pointers import VECTOR, address_of, call_at, start_of, vector_at
from swarmkit.core.problem import Compiled
from swarmkit.core.space import Space
from swarmkit.functions.calls import EQUALITY_TOLERANCE, Function, as_numbers, as_value
from swarmkit.kernels import inlined, layout, leaf, unpack

# A point goes as its address and size, which fit in registers. An array would pass through the
# stack, and the stall that this causes takes as long as a cheap objective.
_MEASURE = float64(int64, int64)
_call_measure = call_at(_MEASURE)


class _Calls(NamedTuple):
    lower: Floats
    upper: Floats
    integers: Array
    point: Floats
    copy_point: int
    coerce: int
    measures: Array  # [objective, constraints...][kernel's address, Python function's id]


class _LiveCalls(_Calls):
    """Also holds on to what the ids and addresses point to."""

    held: tuple[Any, ...]


_CALLS = layout(
    _Calls,
    lower=VECTOR,
    upper=VECTOR,
    integers=int64[::1],
    point=VECTOR,
    copy_point=int64,
    coerce=int64,
    measures=int64[:, ::1],
)


def link(function: Function, constraints: list[tuple[Function, bool]], space: Space) -> Compiled:
    """A compiled function with an unusual outcome is called as Python, which checks that."""
    measures = [_compile_objective(function) if _is_real(_native_outcome(function)) else function]
    measures += [_measure_of(*constraint) for constraint in constraints]
    table = [
        (_address(m), 0) if is_jitted(m) and m is not function else (0, id(m)) for m in measures
    ]
    point = np.empty(space.size)
    copy_point = point.copy
    integers = np.flatnonzero(space.integral).astype(np.int64)
    calls = _LiveCalls(
        space.lower,
        space.upper,
        integers,
        point,
        id(copy_point),
        id(as_value),
        np.array(table, np.int64),
    )
    calls.held = (measures, copy_point)
    return Compiled(calls, _evaluate)


def _address(measure: Any) -> int:
    # Uncached, or no user's function is ever freed.
    return address_of.__wrapped__(measure, _MEASURE)


def _native_outcome(function: Any) -> Any:
    """The Numba type of what a compiled function returns for a point; None for any other."""
    if not is_jitted(function):
        return None
    try:
        call = function.typingctx.resolve_function_type(numba.typeof(function), (VECTOR,), {})
    except NumbaError:  # called from Python, it gives its own complaint
        return None
    return call and call.return_type


def _is_real(kind: Any) -> bool:
    return isinstance(kind, types.Float | types.Integer)


def _holds_reals(kind: Any) -> bool:
    if isinstance(kind, types.BaseTuple):
        return len(kind) > 0 and all(map(_is_real, kind))
    is_vector = isinstance(kind, types.List) or getattr(kind, "ndim", None) == 1
    return _is_real(kind.dtype if is_vector else kind)


@functools.lru_cache(maxsize=256)
def _compile_objective(function: Any) -> Any:
    def measure(point: int, size: int) -> float:
        return np.float64(function(vector_at(point, size)))

    return numba.njit(measure, no_cfunc_wrapper=True)


@functools.lru_cache(maxsize=256)
def _compile_constraint(constraint: Any, is_equality: bool) -> Any:
    def measure(point: int, size: int) -> float:
        total = 0.0
        for value in _as_sequence(constraint(vector_at(point, size))):
            total += _excess(np.float64(value), is_equality)
        return total

    return numba.njit(measure, no_cfunc_wrapper=True)


def _as_sequence(outcome: Any) -> Any:
    """In a kernel, a constraint's outcome as something to loop over."""


@overload(_as_sequence, strict=False)  # a strict one wants the annotations on each lambda too
def _compile_as_sequence(outcome: Any) -> Any:
    if isinstance(outcome, types.Number):
        return lambda outcome: (outcome,)
    if isinstance(outcome, types.Tuple):  # of mixed types
        return lambda outcome: np.array(outcome)
    return lambda outcome: outcome


def _measure_of(constraint: Function, is_equality: bool) -> Function:
    """A function of x that gives the constraint's violation."""
    if _holds_reals(_native_outcome(constraint)):
        return _compile_constraint(constraint, is_equality)
    return lambda x: _total_excess(as_numbers(constraint(x)).ravel(), is_equality)


@inlined
def _excess(value: float, is_equality: bool) -> float:
    excess = abs(value) - EQUALITY_TOLERANCE if is_equality else value
    return 0.0 if excess <= 0 else excess  # NaN stays NaN


@leaf
def _total_excess(values: Floats, is_equality: bool) -> float:
    total = 0.0
    for value in values:
        total += _excess(value, is_equality)
    return total


@leaf
def add_excesses(values: Floats, is_equality: bool, totals: Floats) -> None:
    for i in range(len(values)):
        totals[i] += _total_excess(values[i], is_equality)


@leaf
def _evaluate(context: int, x: Floats) -> tuple[float, float]:
    lower, upper, integers, point, copy_point, coerce, measures = unpack(context, _CALLS)
    value, violation = math.nan, 0.0
    for turn in range(len(measures)):
        for i in range(len(x)):  # afresh for each function, which may write to its argument
            floored = x[i] if x[i] > lower[i] else lower[i]
            point[i] = floored if floored < upper[i] else upper[i]
        for i in integers:
            point[i] = np.rint(point[i])
        if measures[turn, 0]:
            outcome = _call_measure(measures[turn, 0], (start_of(point), len(point)))
        else:
            outcome = call_python(copy_point, measures[turn, 1], coerce)
        if turn == 0:
            value = outcome
        else:
            violation += outcome
    return value, violation
