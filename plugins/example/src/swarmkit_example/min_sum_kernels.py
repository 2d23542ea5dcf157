"""`MinSum` of a vector of labels, in O(n²) in full and in O(n) for the move of one row."""

import math
from typing import NamedTuple

import numpy as np
from numba import float64, int64

import swarmkit
from swarmkit.kernels import Floats, Integers, inlined, layout, leaf, unpack


class MinSumOfLabels(swarmkit.PartitionObjective):
    def compiled(self) -> swarmkit.Compiled:
        return swarmkit.Compiled(self._context(1), evaluate)

    def moves(self, slots: int) -> swarmkit.Moves:
        most_changes = max(2, self.space.size // 4)
        return swarmkit.Moves(self._context(slots), load, evaluate_change, apply, most_changes)

    def _context(self, slots: int) -> "Context":
        rows, weights = self.problem.data.astype(np.float64), self.problem.weights
        sizes = np.empty((slots, self.problem.k or 1), np.int64)
        return Context(rows, np.ones(len(rows)) if weights is None else weights, sizes)


class Context(NamedTuple):
    rows: Floats
    weights: Floats
    sizes: Integers  # [slot][cluster]: its rows that have weight


CONTEXT = layout(Context, rows=float64[:, ::1], weights=float64[::1], sizes=int64[:, ::1])


@leaf
def evaluate(context: int, x: Floats) -> tuple[float, float]:
    own, total = unpack(context, CONTEXT), 0.0
    for row in range(len(x)):
        total += _cost_in_cluster(own, x[:row], row, x[row])
    load(context, 0, x)
    return total, _empty_clusters(own.sizes[0])


@leaf
def load(context: int, slot: int, x: Floats) -> None:
    own = unpack(context, CONTEXT)
    own.sizes[slot] = 0
    for row in range(len(x)):
        own.sizes[slot, int(x[row])] += own.weights[row] > 0


@leaf
def evaluate_change(
    context: int, slot: int, x: Floats, value: float, row: int, new: float
) -> tuple[float, float]:
    own, old = unpack(context, CONTEXT), x[row]
    value += _cost_in_cluster(own, x, row, new) - _cost_in_cluster(own, x, row, old)
    _transfer(own, slot, row, old, new)
    empty = _empty_clusters(own.sizes[slot])
    _transfer(own, slot, row, new, old)
    return value, empty


@leaf
def apply(context: int, slot: int, x: Floats, row: int, new: float) -> None:
    _transfer(unpack(context, CONTEXT), slot, row, x[row], new)


@inlined
def _cost_in_cluster(own: Context, labels: Floats, row: int, label: float) -> float:
    """The weighted distances from a row to the rows that have this label."""
    total = 0.0
    for other in range(len(labels)):
        if labels[other] == label:
            squared = 0.0
            for feature in range(own.rows.shape[1]):
                squared += (own.rows[row, feature] - own.rows[other, feature]) ** 2
            total += own.weights[other] * math.sqrt(squared)
    return own.weights[row] * total


@inlined
def _transfer(own: Context, slot: int, row: int, source: float, target: float) -> None:
    own.sizes[slot, int(source)] -= own.weights[row] > 0
    own.sizes[slot, int(target)] += own.weights[row] > 0


@inlined
def _empty_clusters(sizes: Integers) -> float:
    empty = 0.0
    for size in sizes:
        empty += size == 0
    return empty
