"""The sum of dissimilarities to medoids, in full or by a swap in O(n).

The cache holds each row's dissimilarity to its nearest medoid and to its second nearest.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import float64, int64

from swarmkit.clustering.medoids.operators import MATRIX
from swarmkit.core.arrays import Floats, Integers
from swarmkit.core.objective import Compiled, Moves
from swarmkit.kernels import inlined, layout, leaf, unpack
from swarmkit.kernels.groups import inlined_sum


class _Context(NamedTuple):
    matrix: Floats
    weights: Floats
    order: Integers  # the row that each whole value of a variable stands for
    nearest: Floats  # [slot][row]
    second: Floats
    repeats: Floats  # [slot]
    counts: Integers  # [row], zeros between calls


_CONTEXT = layout(
    _Context,
    matrix=MATRIX,
    weights=float64[::1],
    order=int64[::1],
    nearest=float64[:, ::1],
    second=float64[:, ::1],
    repeats=float64[::1],
    counts=int64[::1],
)


def compiled(matrix: Floats, weights: Floats, order: Integers) -> Compiled:
    return Compiled(_context(matrix, weights, order, 1), _evaluate)


def moves(matrix: Floats, weights: Floats, order: Integers, slots: int) -> Moves:
    return Moves(_context(matrix, weights, order, slots), _load, _evaluate_change, _apply, 1)


def _context(matrix: Floats, weights: Floats, order: Integers, slots: int) -> _Context:
    nearest, second = np.empty((2, slots, len(order)))
    return _Context(matrix, weights, order, nearest, second, np.empty(slots), np.zeros_like(order))


@inlined
def _count_repeats(own: _Context, x: Floats) -> float:
    repeats = 0.0
    for key in x:
        repeats += own.counts[int(key)]
        own.counts[int(key)] = 1
    for key in x:
        own.counts[int(key)] = 0
    return repeats


@leaf
def _evaluate(context: int, x: Floats) -> tuple[float, float]:
    own = unpack(context, _CONTEXT)
    nearest = own.nearest[0]
    for row in range(len(nearest)):
        nearest[row] = math.inf
    for key in x:
        to_medoid = own.matrix[own.order[int(key)]]
        for row in range(len(nearest)):
            nearest[row] = min(nearest[row], to_medoid[row])
    return _sum_after(own.weights, nearest, nearest, nearest, nearest), _count_repeats(own, x)


@leaf
def _load(context: int, slot: int, x: Floats) -> None:
    own = unpack(context, _CONTEXT)
    nearest, second = own.nearest[slot], own.second[slot]
    for row in range(len(nearest)):
        nearest[row] = second[row] = math.inf
    for key in x:
        to_medoid = own.matrix[own.order[int(key)]]
        for row in range(len(nearest)):
            _insert(nearest, second, row, to_medoid[row])
    own.repeats[slot] = _count_repeats(own, x)


@inlined
def _insert(nearest: Floats, second: Floats, row: int, dissimilarity: float) -> None:
    second[row] = min(second[row], max(nearest[row], dissimilarity))
    nearest[row] = min(nearest[row], dissimilarity)


@inlined_sum
def _sum_after(weights: Floats, nearest: Floats, second: Floats, old: Floats, new: Floats) -> float:
    """The objective once the medoid at the dissimilarities `old` gives way to one at `new`."""
    total = 0.0
    for row in range(len(weights)):
        first, next_best = nearest[row], second[row]
        total += weights[row] * min(next_best if old[row] == first else first, new[row])
    return total


@inlined
def _repeats_after(own: _Context, slot: int, x: Floats, index: int, new: float) -> float:
    copies_of_old = copies_of_new = 0
    for at in range(len(x)):
        copies_of_old += at != index and int(x[at]) == int(x[index])
        copies_of_new += at != index and int(x[at]) == int(new)
    return own.repeats[slot] + (copies_of_new > 0) - (copies_of_old > 0)


@leaf
def _evaluate_change(
    context: int, slot: int, x: Floats, value: float, index: int, new: float
) -> tuple[float, float]:
    own = unpack(context, _CONTEXT)
    to_old, to_new = own.matrix[own.order[int(x[index])]], own.matrix[own.order[int(new)]]
    value = _sum_after(own.weights, own.nearest[slot], own.second[slot], to_old, to_new)
    return value, _repeats_after(own, slot, x, index, new)


@leaf
def _apply(context: int, slot: int, x: Floats, index: int, new: float) -> None:
    own = unpack(context, _CONTEXT)
    nearest, second = own.nearest[slot], own.second[slot]
    to_old, to_new = own.matrix[own.order[int(x[index])]], own.matrix[own.order[int(new)]]
    for row in range(len(nearest)):
        if to_old[row] <= second[row]:
            nearest[row] = second[row] = math.inf
            for at in range(len(x)):
                if at != index:
                    _insert(nearest, second, row, own.matrix[own.order[int(x[at])], row])
        _insert(nearest, second, row, to_new[row])
    own.repeats[slot] = _repeats_after(own, slot, x, index, new)
