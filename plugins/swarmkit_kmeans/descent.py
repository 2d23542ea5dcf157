"""Lloyd's and Hartigan's passes over rows as the user holds them: exact, threaded, with no copy.

A pass finds each row's best cluster with the centres held still, then makes the moves. It skips a
row while the centres have drifted less than the lead that its cluster had (Hamerly 2010).

Among many rows the centres creep the same way for hundreds of passes. So Hartigan's passes aim
ahead of them, by Nesterov's momentum, which is dropped whenever a pass gains too little.
"""

import math

import attrs
import numpy as np

from swarmkit.kernels import Array, Floats, leaf
from swarmkit.kernels.arrays import readonly, unsigned
from swarmkit.kernels.groups import (
    group_error,
    group_means,
    kernel_weights,
    squared_distance,
    weight_of,
)
from swarmkit.kernels.nearest import aim, hartigan_factor, nearest_centers, scan

_MANY_ROWS = 40  # to a cluster; with fewer, moves that go unchecked raise the SSE
_MARGIN = 1 - 1e-9  # a move must gain more than rounding could


@attrs.define(eq=False)
class Descent:
    """A partition, its means and its SSE about them. It is plain data, so a run can save it."""

    hartigan: bool
    labels: Array
    margins: Floats
    drifts: Floats
    aimed: Floats  # the centres that the last pass measured from
    centers: Floats
    previous: Floats
    masses: Floats
    sse: float = math.inf
    exact_sse: float = math.inf  # when it was last summed afresh
    streak: int = 0  # passes since the momentum was dropped

    @classmethod
    def start(
        cls, rows: Array, weights: Floats | None, centers: Floats, hartigan: bool, threads: int
    ) -> "Descent":
        """Give each row to its nearest centre, refill empty clusters, and take the means."""
        centers, drifts = np.array(centers, np.float64, order="C"), np.zeros(len(centers))
        labels, margins = np.empty(len(rows), np.int32), np.empty(len(rows))
        scan(rows, None, aim(centers, drifts=drifts), labels, margins, None, threads)
        descent = cls(hartigan, labels, margins, drifts, centers, centers, centers, drifts)
        descent.refresh(rows, weights, threads)
        if hartigan:  # the leads were taken without Hartigan's factors
            mass = descent.masses.sum()
            drifts += (
                4 * math.sqrt(descent.sse / mass) / (descent.masses * len(rows) / mass).clip(1)
            )
        return descent

    def step(
        self, rows: Array, weights: Floats | None, threads: int, tolerance: float = 0.0
    ) -> bool:
        """Make one pass. False once a plain one gains no more than that share of the SSE."""
        creeping = self.hartigan and len(rows) >= _MANY_ROWS * len(self.centers)
        momentum = max(0, (self.streak - 1) / (self.streak + 2)) if creeping else 0
        ahead = self.centers.copy()
        if momentum:
            ahead += momentum * (self.centers - self.previous)
        _add_drift(self.aimed, ahead, self.drifts)
        self.aimed, self.previous, before = ahead, self.centers.copy(), self.sse
        targets = aim(ahead, self.masses if self.hartigan else np.empty(0), self.drifts)
        room = np.empty((len(rows), 2), np.int32)
        for moves in scan(rows, weights, targets, self.labels, self.margins, room, threads):
            self.sse = _move(
                readonly(rows),
                kernel_weights(weights),
                moves,
                self.hartigan and not momentum,
                self.labels,
                self.margins,
                self.centers,
                self.masses,
                self.sse,
            )
        if not self.sse >= 1e-3 * self.exact_sse:  # a cluster emptied, or few digits are left
            self.refresh(rows, weights, threads)
            self.margins.fill(0)
            self.drifts.fill(0)
        gaining = before - self.sse > tolerance * self.sse
        self.streak = self.streak + 1 if gaining else 0
        return gaining or momentum > 0

    def refresh(self, rows: Array, weights: Floats | None, threads: int) -> None:
        """Take the means and the SSE afresh, free of the rounding that moves leave."""
        k = len(self.centers)
        means, self.masses = group_means(rows, self.labels, k, weights, threads)
        if not self.masses.all():
            self.labels[:] = refill(rows, weights, means, self.masses == 0, threads)
            self.margins.fill(0)
            means, self.masses = group_means(rows, self.labels, k, weights, threads)
        self.centers = means
        self.sse = self.exact_sse = group_error(rows, self.labels, means, weights, threads)


def refill(
    rows: Array, weights: Floats | None, centers: Floats, empty: Array, threads: int
) -> Array:
    """Move the `empty` centres onto the rows farthest from the others, and return the labels."""
    distances = nearest_centers(rows, centers[~empty], threads)[1]
    for _ in range(len(centers)):
        if weights is not None:
            distances[weights == 0] = 0
        for cluster in np.flatnonzero(empty):
            centers[cluster] = rows[distances.argmax()]
            to_new = nearest_centers(rows, centers[cluster : cluster + 1], threads)[1]
            np.minimum(distances, to_new, out=distances)
        labels, distances = nearest_centers(rows, centers, threads)
        empty = np.bincount(labels, weights, len(centers)) == 0
        if not empty.any():
            break
    return labels


@leaf
def _add_drift(before: Floats, after: Floats, drifts: Floats) -> None:
    """A row's lead shrinks by at most its own centre's step plus the longest step."""
    longest = 0.0
    for center in range(len(after)):
        step = math.sqrt(squared_distance(before, center, after, center))
        drifts[center] += step
        longest = max(longest, step)
    for center in range(len(after)):
        drifts[center] += longest


@leaf
def _move(
    rows: Array,
    weights: Floats,
    moves: Array,
    checked: bool,
    labels: Array,
    margins: Floats,
    centers: Floats,
    masses: Floats,
    sse: float,
) -> float:
    """Make the moves, or if `checked` those that still gain. Returns the new SSE, or NaN if a
    cluster was emptied."""
    for move in range(len(moves)):
        row, target = unsigned(moves[move, 0]), unsigned(moves[move, 1])
        source, weight = unsigned(labels[row]), weight_of(weights, row)
        leave = hartigan_factor(masses[source], weight, True)
        saving = leave * squared_distance(rows, row, centers, source)
        cost = hartigan_factor(masses[target], weight, False)
        cost *= squared_distance(rows, row, centers, target)
        if checked and not cost < saving * _MARGIN:
            margins[row] = 0
            continue
        labels[row] = target
        if leave == 0:
            sse = math.nan
            continue
        sse += weight * (cost - saving)
        masses[source] -= weight
        masses[target] += weight
        push, pull = weight / masses[source], weight / masses[target]
        for feature in range(rows.shape[1]):
            centers[source, feature] -= push * (rows[row, feature] - centers[source, feature])
        for feature in range(rows.shape[1]):
            centers[target, feature] += pull * (rows[row, feature] - centers[target, feature])
    return sse
