"""Calling a space's operators from a search loop, which is compiled once for all of them."""

import itertools
from collections.abc import Sequence
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numba import int64, none

from swarmkit.core._numba.jit import inlined, leaf
from swarmkit.core._numba.pointers import address_of, call_at, pack
from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.core.compiled.random import Stream, uniform
from swarmkit.core.compiled.record import CROSS, PROPOSE, Move
from swarmkit.core.operators import Crossover, Neighbourhood, Selection

LinkedOperator: TypeAlias = Any
KernelOperator: TypeAlias = Neighbourhood | Crossover | Selection

_SELECT = none(*CROSS.args, int64[::1], int64[::1])
_call_propose, _call_cross, _call_select = call_at(PROPOSE), call_at(CROSS), call_at(_SELECT)


class OperatorTable:
    """Weighted operators of one sort. Pass `entries` to a kernel, and keep the table meanwhile."""

    ENTRY: ClassVar[np.dtype] = np.dtype(
        [(name, np.int64) for name in ("kernel", "choices", "context")] + [("cumulative", float)]
    )

    def __init__(
        self, operators: Sequence[KernelOperator], weights: Sequence[float] | None = None
    ) -> None:
        self._contexts = [pack(operator.context) for operator in operators]
        totals = list(itertools.accumulate(weights or [1.0] * len(operators)))
        self.entries = np.array(
            [
                (*_kernel_of(operator), context, total / totals[-1])
                for operator, context, total in zip(operators, self._contexts, totals, strict=True)
            ],
            self.ENTRY,
        )


def _kernel_of(operator: KernelOperator) -> tuple[int, int]:
    """The address of its kernel, and its number of choices."""
    if isinstance(operator, Neighbourhood):
        return address_of(operator.kernel, PROPOSE), operator.choices
    return address_of(operator.kernel, CROSS if isinstance(operator, Crossover) else _SELECT), 1


@inlined
def draw_operator(rng: Stream, entries: Array) -> int:
    """The place of an operator in its table, with a chance in proportion to its weight."""
    place, draw = 0, uniform(rng) if len(entries) > 1 else 0.0
    while entries[place].cumulative <= draw:
        place += 1
    return place


@inlined
def propose(
    neighbourhood: LinkedOperator,
    rng: Stream,
    x: Floats,
    at: int,
    choice: int,
    scale: float,
    move: Move,
) -> None:
    """Fill `move` with the changes that lead from x to a neighbour. There may be none."""
    move.at, move.choice, move.scale, move.count = at, choice, scale, 0
    _call_propose(neighbourhood.kernel, (neighbourhood.context, rng, x, move))


@leaf
def cross(crossover: LinkedOperator, rng: Stream, a: Floats, b: Floats) -> None:
    """Turn two parents into their children."""
    _call_cross(crossover.kernel, (crossover.context, rng, a, b))


@inlined
def select_parents(
    selection: LinkedOperator,
    rng: Stream,
    values: Floats,
    violations: Floats,
    order: Integers,
    parents: Integers,
) -> None:
    """Fill `parents` with the indices of members, which `order` lists from best to worst."""
    _call_select(selection.kernel, (selection.context, rng, values, violations, order, parents))
