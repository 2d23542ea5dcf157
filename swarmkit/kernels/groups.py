"""The centres and costs of labelled rows. Labels are int32; empty `weights` mean equal ones."""

import numpy as np

from swarmkit.kernels import Array, Floats, compiler, inlined, leaf, spans, spread
from swarmkit.kernels.arrays import natural, readonly

_NO_WEIGHTS = np.empty(0)
_PIECE, _MOST_PIECES = 2**20, 16  # values that pay for a thread; each piece has sums of its own
_ROWS_PER_GROUP = 64  # in a piece, so that merging the pieces' means costs little

inlined_sum = compiler(_nrt=False, forceinline=True, fastmath={"reassoc", "contract"})
"""Like `inlined`, but sums may be taken in any order, and so in vectors."""


def kernel_weights(weights: Floats | None) -> Floats:
    """Weights as these kernels take them."""
    return _NO_WEIGHTS if weights is None else weights


@inlined
def weight_of(weights: Floats, row: int) -> float:
    """A row's weight, from `kernel_weights`."""
    return weights[row] if len(weights) else 1.0


@inlined_sum
def squared_distance(rows: Array, row: int, centers: Array, center: int) -> float:
    """‖rows[row] − centers[center]‖², in float64 unless both are float32."""
    total = centers.dtype.type(0)
    for feature in range(rows.shape[1]):
        gap = rows[row, feature] - centers[center, feature]
        total += gap * gap
    return total


@inlined
def hartigan_factor(mass: float, weight: float) -> float:
    """When a row x joins a cluster of that total weight, its SSE rises by weight · this factor ·
    ‖x − mean‖² (Hartigan and Wong 1979). A negative weight leaves; if it was all, the factor is 0.
    """
    return mass / (mass + weight) if mass + weight > 1e-12 * mass else 0.0


def renumbered(labels: Array) -> Array:
    """Whole numbers from 0 up as int32 labels in the same order, with no number left unused."""
    labels = labels.astype(np.intp, copy=False)
    return (np.cumsum(np.bincount(labels) > 0, dtype=np.int32) - 1)[labels]


def group_order(labels: Array) -> Array:
    """The numbers of the rows, group by group."""
    return labels.astype(np.min_scalar_type(labels.max())).argsort(kind="stable")  # by radix


def _pieces(rows: Array, fewest: int = 0) -> list[slice]:
    size = max(_PIECE // rows.shape[1], len(rows) // _MOST_PIECES, fewest) + 1
    return [slice(*span) for span in spans(len(rows), size)]


def group_means(
    rows: Array, labels: Array, k: int, weights: Floats | None, threads: int = 1
) -> tuple[Floats, Floats]:
    """Each group's mean and total weight. An empty group gets the first row as its mean."""
    rows, shares = readonly(rows), kernel_weights(weights)

    def means_of(piece: slice) -> tuple[Floats, Floats]:
        means, masses = np.empty((k, rows.shape[1])), np.empty(k)
        fill_means(rows[piece], labels[piece], shares[piece], means, masses, np.empty_like(means))
        return means, masses

    (means, masses), *others = spread(means_of, _pieces(rows, _ROWS_PER_GROUP * k), threads)
    for more_means, more_masses in others:
        fresh = (masses == 0) & (more_masses > 0)
        means[fresh] = more_means[fresh]
        masses += more_masses
        means += (more_masses / np.where(masses, masses, 1))[:, np.newaxis] * (more_means - means)
    return means, masses


def group_error(
    rows: Array, labels: Array, centers: Floats, weights: Floats | None, threads: int = 1
) -> float:
    """`squared_error`, on threads."""
    rows, shares = readonly(rows), kernel_weights(weights)
    return sum(
        spread(
            lambda piece: squared_error(rows[piece], labels[piece], shares[piece], centers),
            _pieces(rows),
            threads,
        )
    )


@leaf
def fill_means(
    rows: Array, labels: Array, weights: Floats, means: Floats, masses: Floats, anchors: Floats
) -> None:
    """The kernel of `group_means`. Summing about each group's first row keeps the digits."""
    features = rows.shape[1]
    for group in range(len(masses)):
        masses[group] = 0.0
        for feature in range(features):
            means[group, feature], anchors[group, feature] = 0.0, rows[0, feature]
    for row in range(len(rows)):
        group, weight = labels[row], weight_of(weights, row)
        if masses[group] == 0:
            for feature in range(features):
                anchors[group, feature] = rows[row, feature]
        masses[group] += weight
        for feature in range(features):
            means[group, feature] += weight * (rows[row, feature] - anchors[group, feature])
    for group in range(len(masses)):
        for feature in range(features):
            shift = means[group, feature] / masses[group] if masses[group] else 0.0
            means[group, feature] = anchors[group, feature] + shift


@leaf
def squared_error(rows: Array, labels: Array, weights: Floats, centers: Floats) -> float:
    """The SSE of labelled rows about the given centres."""
    total = 0.0
    for row in range(len(rows)):
        total += weight_of(weights, row) * squared_distance(
            rows, row, centers, natural(labels[row])
        )
    return total


@leaf
def refill_empty(
    rows: Array, weights: Floats, centers: Floats, labels: Array, distances: Floats, sizes: Array
) -> None:
    """Move each centre without rows onto the farthest row that is not alone in its cluster.

    `labels` and squared `distances` are to the nearest centres, and are kept so. `sizes` gets
    the number of rows with weight in each cluster.
    """
    while True:
        sizes[:] = 0
        for row in range(len(rows)):
            sizes[labels[row]] += weight_of(weights, row) > 0
        empty = 0
        while empty < len(sizes) and sizes[empty]:
            empty += 1
        if empty == len(sizes):
            return
        chosen, farthest = -1, -1.0
        for row in range(len(rows)):
            spare = sizes[labels[row]] > 1 and weight_of(weights, row) > 0
            if spare and distances[row] > farthest:
                chosen, farthest = row, distances[row]
        if chosen < 0:
            return
        for feature in range(rows.shape[1]):
            centers[empty, feature] = rows[chosen, feature]
        labels[chosen], distances[chosen] = empty, 0.0
        for row in range(len(rows)):
            distance = squared_distance(rows, row, centers, empty)
            if distance < distances[row]:
                labels[row], distances[row] = empty, distance
