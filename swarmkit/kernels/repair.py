"""Repairing candidates before they are evaluated. A repair is a Neighbourhood that ignores `at`."""

from typing import NamedTuple

import attrs
import numpy as np
from numba import float64, from_dtype, int64

from swarmkit.core._numba.pointers import Address
from swarmkit.core.operators import Neighbourhood
from swarmkit.kernels import (
    Array,
    Floats,
    Move,
    OperatorTable,
    Stream,
    change,
    empty_moves,
    layout,
    leaf,
    propose,
    stream,
    unpack,
    write_move,
)
from swarmkit.kernels.selection import copy


class _Repaired(NamedTuple):
    operators: Array  # the move, and then the repair
    neighbour: Floats
    table: int  # keeps the operators alive


_REPAIRED = layout(
    _Repaired, operators=from_dtype(OperatorTable.ENTRY)[::1], neighbour=float64[::1], table=int64
)


def with_repair(neighbourhood: Neighbourhood, repair: Neighbourhood, size: int) -> Neighbourhood:
    """The neighbourhood whose moves are each followed by the repair."""
    table = OperatorTable([neighbourhood, repair])
    context = _Repaired(table.entries, np.empty(size), Address.holding(0, table))
    return attrs.evolve(neighbourhood, kernel=_propose_repaired, context=context)


def repaired(x: Floats, repair: Neighbourhood | None, rng: np.random.Generator) -> Floats:
    """The rows of x, repaired in place if there is a repair."""
    if repair:
        table, move = OperatorTable([repair]), empty_moves(1, x.shape[1])[0]
        repair_rows(table.entries, stream(int(rng.integers(2**62))), x, move)
    return x


@leaf
def repair_rows(repairs: Array, rng: Stream, x: Floats, move: Move) -> None:
    """Apply each entry of a table of repairs to each row of x."""
    for row in range(len(x)):
        for which in range(len(repairs)):
            propose(repairs[which], rng, x[row], 0, 0, 0.0, move)
            write_move(move, x[row])


@leaf
def _propose_repaired(context: int, rng: Stream, x: Floats, move: Move) -> None:
    operators, neighbour, _ = unpack(context, _REPAIRED)
    copy(x, neighbour)
    for which in range(2):
        propose(operators[which], rng, neighbour, move.at, move.choice, move.scale, move)
        write_move(move, neighbour)
        move.choice = 0
    move.count = 0
    for i in range(len(x)):
        if neighbour[i] != x[i]:
            change(move, i, neighbour[i])
