"""Indices that set the scatter within clusters against the distances between their means."""

import math
from typing import Any

import numpy as np

from swarmkit.kernels import Array, Floats, leaf
from swarmkit.kernels.groups import group_error, squared_distance
from swarmkit.metrics.labelled import Clusters


def beta(X: Any, labels: Any, *, noise: Any = None) -> float:
    """The total sum of squares over the sum within clusters: 1 or more, and higher is better."""
    return 1 + _between_over_within(Clusters.of(X, labels, noise))


def calinski_harabasz(X: Any, labels: Any, *, noise: Any = None) -> float:
    """The variance between clusters over the variance within them. Higher is better.

    It is NaN for one cluster, and for as many as there are rows.
    """
    clusters = Clusters.of(X, labels, noise)
    count, k = len(clusters.rows), clusters.k
    return _between_over_within(clusters) * (count - k) / (k - 1) if 1 < k < count else math.nan


def davies_bouldin(X: Any, labels: Any, *, noise: Any = None) -> float:
    """The mean of each cluster's worst overlap: two radii over the distance between their means.

    Lower is better. It is NaN for one cluster, and infinite where two spread about one mean.
    """
    rows, codes, means, sizes = Clusters.of(X, labels, noise)
    if len(means) == 1:
        return math.nan
    radii, worst = np.zeros((2, len(means)))
    _add_distances(rows, codes, means, radii)
    _find_worst_overlaps(means, radii / sizes, worst)
    return float(worst.mean())


def _between_over_within(clusters: Clusters) -> float:
    between = float(clusters.sizes @ np.square(clusters.offsets()).sum(axis=1))
    within = group_error(clusters.rows, clusters.codes, clusters.means, None)
    if within == 0:
        return math.inf if between else 0.0
    return between / within


@leaf
def _add_distances(rows: Array, codes: Array, means: Floats, sums: Floats) -> None:
    for row in range(len(rows)):
        sums[codes[row]] += math.sqrt(squared_distance(rows, row, means, codes[row]))


@leaf
def _find_worst_overlaps(means: Floats, radii: Floats, worst: Floats) -> None:
    for i in range(len(means)):
        for j in range(i):
            if radii[i] + radii[j] > 0:
                overlap = (radii[i] + radii[j]) / math.sqrt(squared_distance(means, i, means, j))
                worst[i], worst[j] = max(worst[i], overlap), max(worst[j], overlap)
