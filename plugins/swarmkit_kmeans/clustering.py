"""A partition of rows as the user holds them, whose means and SSE follow its moves in float64."""

import math

import attrs
import numpy as np

from swarmkit.kernels import Array, Floats, inlined, leaf
from swarmkit.kernels.arrays import natural, readonly
from swarmkit.kernels.groups import (
    group_error,
    group_means,
    hartigan_factor,
    kernel_weights,
    refill_empty,
    squared_distance,
    weight_of,
)
from swarmkit.kernels.nearest import nearest_centers, nearest_labels
from swarmkit.kernels.vectors.simd import prefetch

_CACHE_LINE = 64
_MARGIN = 1 - 1e-9  # a move must gain more than rounding could
_ROUNDING = 1e-10  # by which an SSE that is kept up move by move may be too low
_FALL = 1e-3  # after which such an SSE has too few digits left


@attrs.frozen(eq=False)
class Data:
    """Rows, their weights if they differ, and the threads that may go through them."""

    rows: Array = attrs.field(converter=readonly)
    weights: Floats | None
    threads: int


def filled_labels(rows: Array, weights: Floats | None, centers: Floats, threads: int) -> Array:
    """Each row's nearest centre, after moving those that would have no rows."""
    labels = nearest_labels(rows, centers, threads)
    if not np.bincount(labels, weights, len(centers)).all():
        distances, sizes = nearest_centers(rows, centers, threads)[1], np.empty(len(centers), int)
        refill_empty(readonly(rows), kernel_weights(weights), centers, labels, distances, sizes)
    return labels


@attrs.define(eq=False)
class Clustering:
    """It is plain data, so that a run can save it."""

    labels: Array
    centers: Floats
    masses: Floats
    sizes: Array  # rows with weight
    sse: float
    summed_sse: float  # when it was last summed afresh

    @classmethod
    def of(cls, data: Data, labels: Array, k: int) -> "Clustering":
        """The partition that has these labels."""
        centers, masses = group_means(data.rows, labels, k, data.weights, data.threads)
        sizes = masses if data.weights is None else np.bincount(labels, data.weights > 0, k)
        sse = group_error(data.rows, labels, centers, data.weights, data.threads)
        return cls(labels, centers, masses, sizes.astype(np.int64), sse, sse)

    @classmethod
    def around(cls, data: Data, centers: Floats) -> "Clustering":
        """The partition by the nearest centre, with no cluster left empty."""
        labels = filled_labels(data.rows, data.weights, centers.copy(), data.threads)
        return cls.of(data, labels, len(centers))

    @property
    def sse_bound(self) -> float:
        """A value that the true SSE does not exceed."""
        return self.sse + (self.sse != self.summed_sse) * _ROUNDING * self.summed_sse

    @property
    def is_accurate(self) -> bool:
        """Whether the moves have left enough digits."""
        return self.sse >= _FALL * self.summed_sse

    def copy(self) -> "Clustering":
        return self.select(np.arange(len(self.centers)), self.labels.copy())

    def select(self, clusters: Array, labels: Array) -> "Clustering":
        """These clusters in this order, which `labels` refer to."""
        totals = self.centers[clusters], self.masses[clusters], self.sizes[clusters]
        return Clustering(labels, *totals, self.sse, self.summed_sse)

    def move(self, data: Data, movers: Array, targets: Array, checked: bool) -> None:
        """Move rows one after another, or if `checked` those whose move still gains by then."""
        state = self.labels, self.centers, self.masses, self.sizes
        self.sse += _move(data.rows, kernel_weights(data.weights), movers, targets, checked, *state)


@inlined
def prefetch_row(rows: Array, chosen: Array, place: int) -> None:
    """Ask for the row after `chosen[place]`, so that it arrives while that one is worked on."""
    if place + 1 < len(chosen):
        for feature in range(0, rows.shape[1], _CACHE_LINE // rows.itemsize):
            prefetch(rows, (chosen[place + 1], feature))


@leaf
def _move(
    rows: Array,
    weights: Floats,
    movers: Array,
    targets: Array,
    checked: bool,
    labels: Array,
    centers: Floats,
    masses: Floats,
    sizes: Array,
) -> float:
    change = 0.0
    for place in range(len(movers)):
        prefetch_row(rows, movers, place)
        row, target = natural(movers[place]), natural(targets[place])
        source, weight = natural(labels[row]), weight_of(weights, row)
        last = sizes[source] == (weight > 0)
        leave = 0.0 if last else hartigan_factor(masses[source], -weight)
        saving = leave * squared_distance(rows, row, centers, source)
        cost = hartigan_factor(masses[target], weight)
        cost *= squared_distance(rows, row, centers, target)
        if checked and not cost < saving * _MARGIN:
            continue
        labels[row] = target
        if weight == 0:
            continue
        change += weight * (cost - saving) if leave > 0 or last else math.nan
        masses[source] = 0.0 if last else masses[source] - weight
        masses[target] += weight
        sizes[source] -= 1
        sizes[target] += 1
        push, pull = weight / masses[source] if leave > 0 else 0.0, weight / masses[target]
        for feature in range(rows.shape[1]):
            centers[source, feature] -= push * (rows[row, feature] - centers[source, feature])
        for feature in range(rows.shape[1]):
            centers[target, feature] += pull * (rows[row, feature] - centers[target, feature])
    return change
