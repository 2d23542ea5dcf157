"""S_Dbw, which also looks for rows between the clusters."""

import math
from typing import Any, NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats, Integers, inlined, leaf
from swarmkit.kernels.groups import squared_distance
from swarmkit.metrics.labelled import Clusters

_ROOM = 1.001  # for rounding, in the bounds that pass rows over


class _Shells(NamedTuple):
    """The rows cluster by cluster, each with its distance from its mean."""

    rows: Array
    order: Integers
    edges: Integers
    lengths: Floats


def s_dbw(X: Any, labels: Any, *, noise: Any = None) -> float:
    """Scatter within clusters plus density between them (Halkidi and Vazirgiannis 2001).

    Lower is better. It is NaN for one cluster and for constant data.
    """
    rows, codes, means, sizes = clusters = Clusters.of(X, labels, noise)
    squares, lengths, k = np.zeros_like(means), np.empty(len(rows)), clusters.k
    _measure_spread(rows, codes, means, squares, lengths)
    about_the_mean = squares.sum(axis=0) + sizes @ np.square(clusters.offsets())
    whole = np.hypot.reduce(about_the_mean, initial=0.0) / len(rows)
    if k == 1 or whole == 0:
        return math.nan
    scatters = np.hypot.reduce(squares, axis=1, initial=0.0) / sizes
    radius = math.sqrt(scatters.sum()) / k
    order, edges = clusters.in_order()
    shells = _Shells(rows, order, edges, lengths[order])
    reaches = _ROOM * (np.maximum.reduceat(shells.lengths, edges[:-1]) + radius)
    overlap = _overlap(shells, means, reaches, radius, np.empty_like(means[:1]))
    return float(scatters.mean() / whole + 2 * overlap / (k * (k - 1)))


@leaf
def _measure_spread(
    rows: Array, codes: Array, means: Floats, squares: Floats, lengths: Floats
) -> None:
    """Each cluster's sum of squares by feature, and each row's distance from its mean."""
    for row in range(len(rows)):
        cluster = codes[row]
        for feature in range(rows.shape[1]):
            gap = rows[row, feature] - means[cluster, feature]
            squares[cluster, feature] += gap * gap
        lengths[row] = math.sqrt(squared_distance(rows, row, means, cluster))


@leaf
def _overlap(
    shells: _Shells, means: Floats, reaches: Floats, radius: float, middle: Floats
) -> float:
    """Over pairs of clusters, the density midway between them against that at their means."""
    overlap = 0.0
    for i in range(len(means)):
        for j in range(i):
            if math.sqrt(squared_distance(means, i, means, j)) > 2 * max(reaches[i], reaches[j]):
                continue  # no row of either comes near the middle
            for feature in range(means.shape[1]):
                middle[0, feature] = (means[i, feature] + means[j, feature]) / 2
            between = _density(shells, means, (i, j), middle, 0, radius)
            if between:
                at_i = _density(shells, means, (i, j), means, i, radius)
                at_j = _density(shells, means, (i, j), means, j, radius)
                overlap += between / max(at_i, at_j, 1)
    return overlap


@inlined
def _density(
    shells: _Shells, means: Floats, pair: tuple[int, int], points: Floats, point: int, radius: float
) -> int:
    """How many rows of two clusters lie within the radius of a point."""
    count = 0
    for cluster in pair:
        to_mean = math.sqrt(squared_distance(means, cluster, points, point))
        least, most = to_mean / _ROOM - radius, (to_mean + radius) * _ROOM
        for place in range(shells.edges[cluster], shells.edges[cluster + 1]):
            if least <= shells.lengths[place] <= most:
                row = shells.order[place]
                count += squared_distance(shells.rows, row, points, point) <= radius * radius
    return count
