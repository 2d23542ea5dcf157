"""The centres and costs of labelled rows. Labels are int32; empty `weights` mean equal ones."""

import math

import numpy as np

from swarmkit.kernels import Array, Floats, compiler, inlined, leaf
from swarmkit.kernels.blocks import readonly

_NO_WEIGHTS = np.empty(0)
_summing = compiler(_nrt=False, forceinline=True, fastmath={"reassoc", "contract"})


def kernel_weights(weights: Floats | None) -> Floats:
    """Weights as these kernels take them."""
    return _NO_WEIGHTS if weights is None else weights


@inlined
def weight_of(weights: Floats, row: int) -> float:
    return weights[row] if len(weights) else 1.0


@_summing
def squared_distance(rows: Array, row: int, centers: Floats, center: int) -> float:
    total = 0.0
    for feature in range(rows.shape[1]):
        gap = rows[row, feature] - centers[center, feature]
        total += gap * gap
    return total


def group_means(
    rows: Array, labels: Array, k: int, weights: Floats | None
) -> tuple[Floats, Floats]:
    """Each group's mean and total weight. An empty group gets the first row as its mean."""
    (means, anchors), masses = np.empty((2, k, rows.shape[1])), np.empty(k)
    fill_means(readonly(rows), labels, kernel_weights(weights), means, masses, anchors)
    return means, masses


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
        total += weight_of(weights, row) * squared_distance(rows, row, centers, labels[row])
    return total


@leaf
def minkowski_error(
    rows: Array, labels: Array, weights: Floats, centers: Floats, r: float, exponent: float
) -> float:
    """Σ weight · span^exponent, of labelled rows about the given centres."""
    total = 0.0
    for row in range(len(rows)):
        span = 0.0
        for feature in range(rows.shape[1]):
            gap = abs(rows[row, feature] - centers[labels[row], feature])
            term = gap * gap if r == 2 else gap if r == 1 or r == math.inf else gap**r
            span = max(span, term) if r == math.inf else span + term
        total += weight_of(weights, row) * span**exponent
    return total
