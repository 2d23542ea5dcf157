"""The SSE of one label for each row, in full or by moving one row in O(d).

The cached sums are of numbers rounded to a common grid. Adding those is exact, so the cache
depends on the labels alone, not on the moves that led to them.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import float64, int32, types

from swarmkit.clustering.evaluation.centers import affordable_passes
from swarmkit.clustering.objective import PartitionObjective
from swarmkit.core.arrays import Array, Floats
from swarmkit.core.objective import Compiled, Moves
from swarmkit.kernels import inlined, layout, leaf, unpack
from swarmkit.kernels.groups import fill_means, kernel_weights, squared_error, weight_of
from swarmkit.spaces import Labels

_MATRIX, _VECTOR = float64[:, ::1], float64[::1]
_SWEEPS = 200  # through every move of one row, for a search with no limit
_MOVE_WORK = 5 * 10**9  # moves · (features + 20) that take some seconds
_ROWS_PER_CHANGE = 4  # a change that is evaluated and taken back costs about this many rows


class SSEOfLabels(PartitionObjective):
    space: Labels
    concurrent = True

    def affordable_evaluations(self) -> int:
        return affordable_passes(self.problem, 2)

    def affordable_moves(self) -> int:
        sweeps = _SWEEPS * self.space.size * (self.space.k - 1)
        return min(sweeps, _MOVE_WORK // (self.problem.data.shape[1] + 20))

    def compiled(self) -> Compiled:
        return Compiled(self._context(0), _evaluate)

    def moves(self, slots: int) -> Moves:
        most_changes = max(2, self.space.size // _ROWS_PER_CHANGE)
        return Moves(self._context(slots), _load, _evaluate_change, _apply, most_changes)

    def _context(self, slots: int) -> "_Groups":
        rows, weights = self.problem.data.astype(np.float64, copy=False), self.problem.weights
        (count, features), k = rows.shape, self.space.k
        lower, upper = self.problem.lower, self.problem.upper
        mass = count if weights is None else weights.sum()
        # Adding one of these and taking it away again rounds a term to its sum's last bit.
        rounders = 3 * np.exp2(np.frexp(mass * np.append(upper - lower, 1.0))[1].astype(float))
        means, anchors = np.empty((2, k, features))
        return _Groups(
            rows,
            kernel_weights(weights),
            np.empty(count, np.int32),
            means,
            np.empty(k),
            anchors,
            origin=lower.copy(),
            rounders=rounders,
            sums=np.empty((slots, k, features + 1)),
            empty=np.empty(slots),
        )


class _Groups(NamedTuple):
    rows: Floats
    weights: Floats
    labels: Array
    means: Floats
    masses: Floats
    anchors: Floats
    origin: Floats
    rounders: Floats
    sums: Floats  # [slot][k][Σ weight · (row − origin) for each feature, then Σ weight]
    empty: Floats  # [slot]


_GROUPS = layout(
    _Groups,
    rows=types.Array(float64, 2, "C", readonly=True),
    weights=_VECTOR,
    labels=int32[::1],
    means=_MATRIX,
    masses=_VECTOR,
    anchors=_MATRIX,
    origin=_VECTOR,
    rounders=_VECTOR,
    sums=float64[:, :, ::1],
    empty=_VECTOR,
)


@leaf
def _evaluate(context: int, x: Floats) -> tuple[float, float]:
    groups = unpack(context, _GROUPS)
    last = len(groups.masses) - 1.0
    for row in range(len(x)):
        groups.labels[row] = np.rint(min(last, x[row]) if x[row] > 0 else 0.0)
    fill_means(
        groups.rows, groups.labels, groups.weights, groups.means, groups.masses, groups.anchors
    )
    empty = 0.0
    for mass in groups.masses:
        empty += mass == 0
    return squared_error(groups.rows, groups.labels, groups.weights, groups.means), empty


@inlined
def _rounded_weight(groups: _Groups, row: int) -> float:
    rounder = groups.rounders[-1]
    return (weight_of(groups.weights, row) + rounder) - rounder


@inlined
def _add(groups: _Groups, slot: int, row: int, group: int, sign: float) -> None:
    weight, sums = _rounded_weight(groups, row), groups.sums[slot, group]
    for feature in range(len(groups.origin)):
        term = weight * (groups.rows[row, feature] - groups.origin[feature])
        sums[feature] += sign * ((term + groups.rounders[feature]) - groups.rounders[feature])
    groups.empty[slot] -= sums[-1] == 0
    sums[-1] += sign * weight
    groups.empty[slot] += sums[-1] == 0


@leaf
def _load(context: int, slot: int, x: Floats) -> None:
    groups = unpack(context, _GROUPS)
    groups.empty[slot] = len(groups.masses)
    for group in range(len(groups.masses)):
        for column in range(len(groups.rounders)):
            groups.sums[slot, group, column] = 0.0
    for row in range(len(x)):
        _add(groups, slot, row, int(x[row]), 1.0)


@leaf
def _apply(context: int, slot: int, x: Floats, row: int, new: float) -> None:
    groups = unpack(context, _GROUPS)
    _add(groups, slot, row, int(x[row]), -1.0)
    _add(groups, slot, row, int(new), 1.0)


@inlined
def _change(groups: _Groups, slot: int, row: int, group: int, weight: float) -> float:
    """Hartigan's change of SSE when a row of this weight joins a group, or leaves if negative."""
    sums = groups.sums[slot, group]
    mass = sums[-1]
    if mass == 0 or mass + weight == 0:
        return 0.0
    distance, share = 0.0, 1 / mass
    for feature in range(len(groups.origin)):
        gap = groups.rows[row, feature] - groups.origin[feature] - share * sums[feature]
        distance += gap * gap
    return distance * (weight * (mass / (mass + weight)))


@leaf
def _evaluate_change(
    context: int, slot: int, x: Floats, value: float, row: int, new: float
) -> tuple[float, float]:
    groups = unpack(context, _GROUPS)
    source, target, weight = int(x[row]), int(new), _rounded_weight(groups, row)
    if source == target or weight == 0:
        return value, groups.empty[slot]
    moved = (
        value
        + _change(groups, slot, row, target, weight)
        + _change(groups, slot, row, source, -weight)
    )
    # The running value carries the rounding of its larger past, so renew it as it shrinks.
    if not 0 < moved < math.inf or _magnitude(moved) < _magnitude(value):
        x[row] = new
        outcome = _evaluate(context, x)
        x[row] = source
        return outcome
    emptied, filled = groups.sums[slot, source, -1] == weight, groups.sums[slot, target, -1] == 0
    return moved, groups.empty[slot] + emptied - filled


@inlined
def _magnitude(value: float) -> int:
    """Rises by one with every factor of 256."""
    return int(np.float64(value).view(np.int64)) >> 55
