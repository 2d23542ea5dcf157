"""Calling one objective's kernels from those of another that wraps it."""

from typing import NamedTuple

from numba import int64

from swarmkit.core._numba.jit import inlined
from swarmkit.core._numba.pointers import address_of, layout, pack
from swarmkit.core.arrays import Floats
from swarmkit.core.compiled import record
from swarmkit.core.compiled.evaluator import call_evaluate
from swarmkit.core.compiled.moves import call_apply_change, call_evaluate_change, call_load
from swarmkit.core.objective import Compiled, Moves


class Inner(NamedTuple):
    """The addresses of a context and its kernels, as a field of the outer context."""

    context: int = 0
    evaluate: int = 0
    load: int = 0
    apply: int = 0

    @staticmethod
    def of_compiled(compiled: Compiled) -> "Inner":
        return Inner(pack(compiled.context), address_of(compiled.evaluate, record.EVALUATE))

    @staticmethod
    def of_moves(moves: Moves) -> "Inner":
        return Inner(
            pack(moves.context),
            address_of(moves.price, record.EVALUATE_CHANGE),
            address_of(moves.load, record.LOAD),
            address_of(moves.apply, record.APPLY_CHANGE),
        )


INNER = layout(Inner, **dict.fromkeys(Inner._fields, int64))


@inlined
def inner_evaluate(inner: Inner, x: Floats) -> tuple[float, float]:
    return call_evaluate(inner.evaluate, (inner.context, x))


@inlined
def inner_load(inner: Inner, slot: int, x: Floats) -> None:
    call_load(inner.load, (inner.context, slot, x))


@inlined
def inner_evaluate_change(
    inner: Inner, slot: int, x: Floats, value: float, index: int, new: float
) -> tuple[float, float]:
    return call_evaluate_change(inner.evaluate, (inner.context, slot, x, value, index, new))


@inlined
def inner_apply(inner: Inner, slot: int, x: Floats, index: int, new: float) -> None:
    call_apply_change(inner.apply, (inner.context, slot, x, index, new))
