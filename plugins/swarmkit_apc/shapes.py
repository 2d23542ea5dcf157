"""Small measures of groups of points. The kernels take `columns`: a row for each feature."""

import math

import numpy as np

from swarmkit.kernels import Floats, Integers, compiler, kernel, leaf
from swarmkit.kernels.groups import group_order

_MOST_FEATURES = 64

summing = compiler(_nrt=False, fastmath={"reassoc", "contract"})
"""Like `leaf`, but sums may be taken in any order, and so in vectors."""


def members(labels: Integers) -> list[Integers]:
    """The rows of each label."""
    order, stops = group_order(labels), np.bincount(labels).cumsum().tolist()
    return [order[start:stop] for start, stop in zip([0, *stops], stops, strict=False)]


def totals(labels: Integers, values: Floats) -> Floats:
    """The sum of `values` for each label."""
    return np.bincount(labels, values).astype(np.float64, copy=False)


def middle(values: Floats) -> Floats:
    """The lower median along the last axis, without the overhead of `np.median`."""
    half = (values.shape[-1] - 1) // 2
    return np.partition(values, half)[..., half]


def condensed(points: Floats) -> Floats:
    """Wide points in about their leading principal components, since shapes cost features cubed."""
    if points.shape[1] <= _MOST_FEATURES:
        return points
    offsets = points - points.mean(axis=0)
    offsets /= max(offsets.max(), -offsets.min()) or 1.0
    basis = np.random.default_rng(0).normal(size=(len(points), min(_MOST_FEATURES, len(points))))
    for _ in range(2):  # subspace iteration
        basis = np.linalg.qr(offsets @ (offsets.T @ basis))[0]
    reduced = basis.T @ offsets
    variances, axes = np.linalg.eigh(reduced @ reduced.T)
    return basis @ (axes * np.sqrt(variances.clip(0)))


def leading_axes(columns: Floats, weights: Floats, count: int) -> tuple[Floats, Floats]:
    """The places in `count` principal components, and the squared distances from those."""
    if len(columns) <= count:  # no turn is needed
        return columns, np.zeros(len(weights))
    offsets, covariance = moments(columns, weights)
    turned = np.linalg.eigh(covariance)[1].T @ offsets
    return turned[-count:], np.einsum("ij,ij->j", turned[:-count], turned[:-count])


@summing
def total(values: Floats) -> float:
    result = 0.0
    for place in range(len(values)):
        result += values[place]
    return result


@summing
def dot(a: Floats, b: Floats) -> float:
    result = 0.0
    for place in range(len(a)):
        result += a[place] * b[place]
    return result


@summing
def add_multiple(target: Floats, factor: float, values: Floats) -> None:
    for place in range(len(target)):
        target[place] += factor * values[place]


@kernel
def moments(columns: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The offsets from the mean, and the covariance."""
    features, count = columns.shape
    offsets, covariance = np.empty((features, count)), np.empty((features, features))
    weighted, unit = np.empty(count), 1 / total(weights)
    for i in range(features):
        mean = dot(columns[i], weights) * unit
        for point in range(count):
            offsets[i, point] = columns[i, point] - mean
            weighted[point] = offsets[i, point] * weights[point] * unit
        for j in range(i + 1):
            covariance[i, j] = covariance[j, i] = dot(weighted, offsets[j])
    return offsets, covariance


@leaf
def trace(matrix: Floats) -> float:
    result = 0.0
    for i in range(len(matrix)):
        result += matrix[i, i]
    return result


@leaf
def whiten(offsets: Floats, covariance: Floats, ridge: float) -> float:
    """Put the offsets in units of `covariance` + `ridge`, and return the log of that unit's volume.

    The covariance is overwritten by its Cholesky factor.
    """
    factor, log_volume = covariance, 0.0
    for i in range(len(factor)):
        for j in range(i):
            factor[i, j] = (factor[i, j] - dot(factor[i, :j], factor[j, :j])) / factor[j, j]
            add_multiple(offsets[i], -factor[i, j], offsets[j])
        factor[i, i] = math.sqrt(ridge + factor[i, i] - dot(factor[i, :i], factor[i, :i]))
        log_volume += math.log(factor[i, i])
        shrink = 1 / factor[i, i]
        for point in range(offsets.shape[1]):
            offsets[i, point] *= shrink
    return log_volume


@summing
def add_squares(squares: Floats, columns: Floats, weights: Floats) -> None:
    """Add each point's squared distance from the weighted mean."""
    unit = 1 / total(weights)
    for feature in range(len(columns)):
        mean = dot(columns[feature], weights) * unit
        for point in range(len(squares)):
            squares[point] += (columns[feature, point] - mean) ** 2


@summing
def slope(heights: Floats, squares: Floats, weights: Floats) -> float:
    """How steadily density falls away from a centre: near 1 for a mound, 0 for a ring or slab.

    It is minus the correlation of height and radius, among the points that have any weight.
    """
    count = h = r = hh = hr = rr = 0.0
    for point in range(len(heights)):
        counted = 1.0 if weights[point] > 0 else 0.0
        height, radius = counted * heights[point], counted * math.sqrt(squares[point])
        count, h, r = count + counted, h + height, r + radius
        hh, hr, rr = hh + height * height, hr + height * radius, rr + radius * radius
    scatters = (count * hh - h * h) * (count * rr - r * r)
    return (h * r - count * hr) / math.sqrt(scatters) if count > 2 and scatters > 0 else 0.0
