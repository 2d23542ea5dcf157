"""The S_Dbw index."""

import math
from typing import Any, NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats, Integers, inlined, leaf
from swarmkit.kernels.groups import squared_distance
from swarmkit.metrics.labelled import Clusters

_MARGIN = 1.001  # for rounding, in the triangle inequalities that skip rows


class _SortedRows(NamedTuple):
    """The rows cluster by cluster, each with its distance from its mean."""

    rows: Array
    order: Integers
    edges: Integers
    distances: Floats


def s_dbw(X: Any, labels: Any, *, noise: Any = None) -> float:
    """Scatter within clusters plus density between them (Halkidi and Vazirgiannis 2001).

    Lower is better. It is NaN for one cluster and for constant data.
    """
    rows, codes, means, sizes = clusters = Clusters.of(X, labels, noise)
    squares, distances, k = np.zeros_like(means), np.empty(len(rows)), clusters.k
    _measure_spread(rows, codes, means, squares, distances)
    about_the_mean = squares.sum(axis=0) + sizes @ np.square(clusters.offsets())
    total_scatter = np.hypot.reduce(about_the_mean, initial=0.0) / len(rows)
    if k == 1 or total_scatter == 0:
        return math.nan
    scatters = np.hypot.reduce(squares, axis=1, initial=0.0) / sizes
    radius = math.sqrt(scatters.sum()) / k
    order, edges = clusters.in_order()
    grouped = _SortedRows(rows, order, edges, distances[order])
    extents = _MARGIN * (np.maximum.reduceat(grouped.distances, edges[:-1]) + radius)
    total = _between_density(grouped, means, extents, radius, np.empty_like(means[:1]))
    return float(scatters.mean() / total_scatter + 2 * total / (k * (k - 1)))


@leaf
def _measure_spread(
    rows: Array, codes: Array, means: Floats, squares: Floats, distances: Floats
) -> None:
    """Each cluster's sum of squares by feature, and each row's distance from its mean."""
    for row in range(len(rows)):
        cluster = codes[row]
        for feature in range(rows.shape[1]):
            gap = rows[row, feature] - means[cluster, feature]
            squares[cluster, feature] += gap * gap
        distances[row] = math.sqrt(squared_distance(rows, row, means, cluster))


@leaf
def _between_density(
    grouped: _SortedRows, means: Floats, extents: Floats, radius: float, middle: Floats
) -> float:
    """Over pairs of clusters, the density midway between them against that at their means."""
    total = 0.0
    for i in range(len(means)):
        for j in range(i):
            if math.sqrt(squared_distance(means, i, means, j)) > 2 * max(extents[i], extents[j]):
                continue  # no row of either comes near the middle
            for feature in range(means.shape[1]):
                middle[0, feature] = (means[i, feature] + means[j, feature]) / 2
            between = _density(grouped, means, (i, j), middle, 0, radius)
            if between:
                at_i = _density(grouped, means, (i, j), means, i, radius)
                at_j = _density(grouped, means, (i, j), means, j, radius)
                total += between / max(at_i, at_j, 1)
    return total


@inlined
def _density(
    grouped: _SortedRows,
    means: Floats,
    pair: tuple[int, int],
    points: Floats,
    point: int,
    radius: float,
) -> int:
    """How many rows of two clusters lie within the radius of a point."""
    count = 0
    for cluster in pair:
        to_mean = math.sqrt(squared_distance(means, cluster, points, point))
        least, most = to_mean / _MARGIN - radius, (to_mean + radius) * _MARGIN
        for place in range(grouped.edges[cluster], grouped.edges[cluster + 1]):
            if least <= grouped.distances[place] <= most:
                row = grouped.order[place]
                count += squared_distance(grouped.rows, row, points, point) <= radius * radius
    return count
