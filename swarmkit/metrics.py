"""Validity indices. Labels may be of any one type, and −1 is a label like any other.

Pass `noise=-1` to leave out the rows that carry that label.
"""

import math
from typing import Any

import numpy as np

from swarmkit.clustering.inputs import as_rows, require_finite
from swarmkit.core.arrays import Array, Floats
from swarmkit.kernels import inlined, leaf
from swarmkit.kernels.groups import group_means, kernel_weights, squared_distance, squared_error

__all__ = ["beta", "jaccard", "rand", "s_dbw"]


def rand(a: Any, b: Any, *, noise: Any = None) -> float:
    """The share of pairs of rows on which two partitions agree. Higher is better."""
    in_both, in_either, pairs = _pair_counts(a, b, noise)
    return (pairs - in_either + in_both) / pairs if pairs else 1.0


def jaccard(a: Any, b: Any, *, noise: Any = None) -> float:
    """Of the pairs that either partition joins, the share that both join. Higher is better."""
    in_both, in_either, _ = _pair_counts(a, b, noise)
    return in_both / in_either if in_either else 1.0


def beta(X: Any, labels: Any, *, noise: Any = None) -> float:
    """The total sum of squares over the sum within clusters: 1 or more, and higher is better."""
    rows, codes, k = _labelled_rows(X, labels, noise)
    total, within = _sse(rows, np.zeros_like(codes), 1), _sse(rows, codes, k)
    if within == 0:
        return math.inf if total else 1.0
    return max(1.0, total / within)


def s_dbw(X: Any, labels: Any, *, noise: Any = None) -> float:
    """Scatter within clusters plus density between them (Halkidi and Vazirgiannis 2001).

    Lower is better. It is NaN for one cluster and for constant data.
    """
    rows, codes, k = _labelled_rows(X, labels, noise)
    whole = _scatters(rows, np.zeros_like(codes), 1)[1][0]
    if k == 1 or whole == 0:
        return math.nan
    means, scatters = _scatters(rows, codes, k)
    radius = math.sqrt(scatters.sum()) / k
    edges = np.append(0, np.bincount(codes).cumsum())
    order = codes.astype(np.min_scalar_type(k)).argsort(kind="stable")  # short codes sort by radix
    by_cluster = rows.take(order, axis=0).astype(np.float64, copy=False)
    overlap = _overlap(by_cluster, edges, means, radius, np.empty(k), np.empty((1, rows.shape[1])))
    return float(scatters.mean() / whole + 2 * overlap / (k * (k - 1)))


def _as_labels(labels: Any) -> Array:
    array = np.asarray(labels)
    if array.ndim != 1 or not len(array):
        raise ValueError(
            f"labels must be a sequence with one entry a row, not of shape {array.shape}"
        )
    return array


def _codes(labels: Array) -> tuple[Array, int]:
    """The labels renamed 0 to k − 1, and k."""
    if not len(labels):
        raise ValueError("every row is noise, so there is nothing to score")
    if labels.dtype.kind in "iu" and labels.min() >= 0 and labels.max() <= 2 * len(labels):
        codes = (np.cumsum(np.bincount(labels.astype(np.intp, copy=False)) > 0) - 1)[labels]
    elif labels.dtype.hasobject:
        names: dict[Any, int] = {}
        codes = np.array([names.setdefault(label, len(names)) for label in labels])
    else:
        codes = np.unique(labels, return_inverse=True)[1]
    return codes.astype(np.int32), int(codes.max()) + 1


def _pair_counts(a: Any, b: Any, noise: Any) -> tuple[int, int, int]:
    """The pairs that both partitions join, that either joins, and all pairs."""
    a, b = _as_labels(a), _as_labels(b)
    if len(a) != len(b):
        raise ValueError(f"the two partitions label {len(a)} and {len(b)} rows")
    if noise is not None:
        kept = (a != noise) & (b != noise)
        a, b = a[kept], b[kept]
    (a, _), (b, k) = _codes(a), _codes(b)
    in_both = _joined(_codes(a.astype(np.int64) * k + b)[0])
    return in_both, _joined(a) + _joined(b) - in_both, math.comb(len(a), 2)


def _joined(codes: Array) -> int:
    sizes = np.bincount(codes).astype(np.int64)
    return int((sizes * (sizes - 1) // 2).sum())


def _labelled_rows(X: Any, labels: Any, noise: Any) -> tuple[Array, Array, int]:
    rows, labels = as_rows(X), _as_labels(labels)
    if len(rows) != len(labels):
        raise ValueError(f"X has {len(rows)} rows, but there are {len(labels)} labels")
    if noise is not None:
        codes, k = _codes(labels[labels != noise])
        rows = as_rows(rows[labels != noise])
    else:
        codes, k = _codes(labels)
    require_finite(rows)
    return rows, codes, k


def _sse(rows: Array, codes: Array, k: int) -> float:
    return squared_error(rows, codes, kernel_weights(None), group_means(rows, codes, k, None)[0])


def _scatters(rows: Array, codes: Array, k: int) -> tuple[Floats, Floats]:
    """Each cluster's mean, and the norm of its features' variances."""
    means, sizes = group_means(rows, codes, k, None)
    squares = np.zeros_like(means)
    _add_squares(rows, codes, means, squares)
    return means, np.hypot.reduce(squares, axis=1, initial=0.0) / sizes


@leaf
def _add_squares(rows: Array, codes: Array, means: Floats, squares: Floats) -> None:
    for row in range(len(rows)):
        for feature in range(rows.shape[1]):
            gap = rows[row, feature] - means[codes[row], feature]
            squares[codes[row], feature] += gap * gap


@leaf
def _overlap(
    rows: Floats, edges: Array, means: Floats, radius: float, reach: Floats, middle: Floats
) -> float:
    """Over pairs of clusters, the density midway between them against that at their means."""
    for i in range(len(means)):
        reach[i] = 0.0
        for row in range(edges[i], edges[i + 1]):
            reach[i] = max(reach[i], squared_distance(rows, row, means, i))
        reach[i] = 1.001 * (math.sqrt(reach[i]) + radius)
    overlap = 0.0
    for i in range(len(means)):
        for j in range(i):
            if math.sqrt(squared_distance(means, i, means, j)) > 2 * max(reach[i], reach[j]):
                continue  # no row of either comes near the middle
            for feature in range(means.shape[1]):
                middle[0, feature] = (means[i, feature] + means[j, feature]) / 2
            between = _density(rows, edges, i, j, middle, 0, radius)
            if between:
                at_i = _density(rows, edges, i, j, means, i, radius)
                at_j = _density(rows, edges, i, j, means, j, radius)
                overlap += between / max(at_i, at_j, 1)
    return overlap


@inlined
def _density(
    rows: Floats, edges: Array, i: int, j: int, points: Floats, point: int, radius: float
) -> int:
    count = 0
    for cluster in (i, j):
        for row in range(edges[cluster], edges[cluster + 1]):
            count += squared_distance(rows, row, points, point) <= radius * radius
    return count
