"""The kernels that call a user's functions, whether they are Python or compiled by Numba."""

import functools
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import float64, int64, types
from numba.extending import is_jitted, overload

from swarmkit.core._numba.interpreter import call_python, sum_in_python
from swarmkit.core._numba.pointers import (
    VECTOR,
    Address,
    address_of,
    call_at,
    integers_at,
    only_reads_vector,
    start_of,
)
from swarmkit.core.arrays import Array, Floats
from swarmkit.core.objective import Compiled
from swarmkit.core.space import Space
from swarmkit.functions.calls import EQUALITY_TOLERANCE, Function, as_numbers, as_value
from swarmkit.kernels import inlined, layout, leaf, unpack
from swarmkit.kernels.variation import clip

_INTEGERS = int64[::1]
_call_on_reals, _call_on_integers = call_at(float64(VECTOR)), call_at(float64(_INTEGERS))
_address_of = functools.lru_cache(256)(address_of.__wrapped__)  # or no user's function is freed
_only_reads = functools.lru_cache(256)(only_reads_vector)

# A kernel's address or else 0, and the ids of a Python function and of what reads an odd outcome.
_ENTRY = np.dtype(
    [(name, np.int64) for name in ("kernel", "needs_copy", "function", "reader", "is_equality")]
)


class _Calls(NamedTuple):
    lower: Floats
    upper: Floats
    point: Floats
    is_int64: int  # whether `point` is written as int64
    argument: int  # the id of what gives a Python function its argument, from `point`
    measures: Array  # of `_ENTRY`: the objective, then the constraints


_CALLS = layout(
    _Calls,
    lower=VECTOR,
    upper=VECTOR,
    point=VECTOR,
    is_int64=int64,
    argument=int64,
    measures=numba.from_dtype(_ENTRY)[::1],
)


def link(function: Function, constraints: list[tuple[Function, bool]], space: Space) -> Compiled:
    """A compiled function with an unusual outcome is called as Python, which checks that."""
    is_int64 = space.only_casts and space.dtype is np.int64
    taken = _INTEGERS if is_int64 else VECTOR

    def is_native(each: Function) -> bool:
        return is_jitted(each) and space.only_casts

    kernel = _compile_objective(function, taken) if is_native(function) else None
    measures: list[tuple[Any, ...]] = [(kernel, function, as_value, False)]
    for constraint, is_equality in constraints:
        total = functools.partial(_violation, is_equality)
        kernel = is_native(constraint) and _compile_constraint(constraint, taken, is_equality)
        measures.append((kernel, constraint, total, is_equality))
    lower, upper, point = (np.array(x) for x in (space.lower, space.upper, space.lower))
    as_cast: Any = point.view(space.dtype).copy if space.only_casts else None
    argument = as_cast or functools.partial(space.decode, point)
    held = Address.holding(id(argument), (argument, measures))
    entries = np.array([_entry(taken, *each) for each in measures], _ENTRY)
    calls = _Calls(lower, upper, point, is_int64, held, entries)
    return Compiled(calls, _evaluate_constrained if constraints else _evaluate)


def _entry(
    taken: Any, kernel: Any, function: Function, reader: Any, is_equality: bool
) -> tuple[int, ...]:
    """A row of `_ENTRY`."""
    if not kernel:
        return 0, True, id(function), id(reader), is_equality
    address = _address_of(kernel, float64(taken))
    return address, taken != VECTOR or not _only_reads(kernel), 0, 0, is_equality


def _native_outcome(function: Any, taken: Any) -> Any:
    """The Numba type of what a compiled function returns for a point of the type `taken`."""
    try:
        call = function.typingctx.resolve_function_type(numba.typeof(function), (taken,), {})
    except numba.NumbaError:  # called from Python, it gives its own complaint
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
def _compile_objective(function: Any, taken: Any) -> Any:
    def measure(point: Floats) -> float:
        return np.float64(function(point))

    outcome = _native_outcome(function, taken)
    if outcome == float64 and (taken,) in function.overloads:
        return function
    return numba.njit(measure, no_cfunc_wrapper=True) if _is_real(outcome) else None


@functools.lru_cache(maxsize=256)
def _compile_constraint(constraint: Any, taken: Any, is_equality: bool) -> Any:
    def measure(point: Floats) -> float:
        total = 0.0
        for value in _as_sequence(constraint(point)):
            total += _excess(np.float64(value), is_equality)
        return total

    usable = _holds_reals(_native_outcome(constraint, taken))
    return numba.njit(measure, no_cfunc_wrapper=True) if usable else None


def _as_sequence(outcome: Any) -> Any:
    """In a kernel, a constraint's outcome as something to loop over."""


@overload(_as_sequence, strict=False)  # a strict one wants the annotations on each lambda too
def _compile_as_sequence(outcome: Any) -> Any:
    if isinstance(outcome, types.Number):
        return lambda outcome: (outcome,)
    if isinstance(outcome, types.Tuple):  # of mixed types
        return lambda outcome: np.array(outcome)
    return lambda outcome: outcome


def _violation(is_equality: bool, outcome: Any) -> float:
    return _total_excess(as_numbers(outcome).ravel(), is_equality)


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


@inlined
def _write_point(calls: _Calls, x: Floats) -> None:
    """Copy x, within the bounds: afresh for each function, which may write to it."""
    if calls.is_int64:
        whole = integers_at(start_of(calls.point), len(x))
        for i in range(len(x)):
            whole[i] = x[i]
    else:
        for i in range(len(x)):
            calls.point[i] = clip(x[i], calls.lower[i], calls.upper[i])


@inlined
def _call_kernel(calls: _Calls, entry: Any, x: Floats) -> float:
    if not entry.needs_copy:
        return _call_on_reals(entry.kernel, (x,))
    _write_point(calls, x)
    if calls.is_int64:
        return _call_on_integers(entry.kernel, (integers_at(start_of(calls.point), len(x)),))
    return _call_on_reals(entry.kernel, (calls.point,))


@leaf
def _evaluate(context: int, x: Floats) -> tuple[float, float]:
    calls = unpack(context, _CALLS)
    entry = calls.measures[0]
    if entry.kernel:
        return _call_kernel(calls, entry, x), 0.0
    _write_point(calls, x)
    return call_python(calls.argument, entry.function, entry.reader), 0.0


@leaf
def _evaluate_constrained(context: int, x: Floats) -> tuple[float, float]:
    calls, (value, violation) = unpack(context, _CALLS), _evaluate(context, x)
    for entry in calls.measures[1:]:
        if entry.kernel:
            violation += _call_kernel(calls, entry, x)
        else:
            _write_point(calls, x)
            violation += sum_in_python(
                calls.argument, entry.function, entry.reader, _excess, entry.is_equality != 0
            )
    return value, violation


def link_objectives(
    function: Any, objectives: int, constraints: list[tuple[Function, bool]], space: Space
) -> Compiled | None:
    """A kernel for compiled functions with several objectives; None if an outcome is unusual."""
    if not space.only_casts:
        return None
    kernel = _compile_objectives(function, objectives, tuple(constraints), space.dtype)
    return kernel and Compiled((), kernel)


@functools.lru_cache(maxsize=256)
def _compile_objectives(function: Any, objectives: int, constraints: Any, dtype: Any) -> Any:
    """The kernel for all but the last constraint is called by that for all of them."""
    complaint = f"with objectives={objectives} the function must return {objectives} real numbers"
    last, is_equality = constraints[-1] if constraints else (function, False)
    others = constraints and _compile_objectives(function, objectives, constraints[:-1], dtype)

    def unconstrained(context: int, x: Floats, values: Floats) -> float:
        outcome = _as_sequence(function(x.astype(dtype)))
        if len(outcome) != objectives:
            raise ValueError(complaint)
        for place, value in enumerate(outcome):
            values[place] = value
        return 0.0

    def constrained(context: int, x: Floats, values: Floats) -> float:
        violation = others(context, x, values)
        for value in _as_sequence(last(x.astype(dtype))):
            violation += _excess(np.float64(value), is_equality)
        return violation

    if others is None or not _holds_reals(_native_outcome(last, numba.from_dtype(dtype)[::1])):
        return None
    return numba.njit(constrained if constraints else unconstrained, no_cfunc_wrapper=True)
