"""Weighted means, covariances, whitening and principal axes.

The kernels take `columns`, the transpose of the rows, so that their inner loops run over points.
"""

import math

import numpy as np

from swarmkit.kernels import Array, Floats, compiler, kernel, leaf, spans

_PIECE = 2**20  # values that are centred at a time

summing = compiler(_nrt=False, fastmath={"reassoc", "contract"})
"""Like `leaf`, but sums may be taken in any order, and so in vectors."""


@summing
def total(values: Floats) -> float:
    """The sum of a vector."""
    result = 0.0
    for place in range(len(values)):
        result += values[place]
    return result


@summing
def dot(a: Floats, b: Floats) -> float:
    """The dot product of two vectors."""
    result = 0.0
    for place in range(len(a)):
        result += a[place] * b[place]
    return result


@summing
def add_multiple(target: Floats, factor: float, values: Floats) -> None:
    """`target += factor * values`."""
    for place in range(len(target)):
        target[place] += factor * values[place]


@leaf
def trace(matrix: Floats) -> float:
    """The sum of the diagonal."""
    result = 0.0
    for i in range(len(matrix)):
        result += matrix[i, i]
    return result


@kernel
def moments(columns: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The points' offsets from their weighted mean, and their covariance."""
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


@summing
def add_squares(squares: Floats, columns: Floats, weights: Floats) -> None:
    """Add each point's squared distance from the weighted mean to `squares`."""
    unit = 1 / total(weights)
    for feature in range(len(columns)):
        mean = dot(columns[feature], weights) * unit
        for point in range(len(squares)):
            squares[point] += (columns[feature, point] - mean) ** 2


@leaf
def whiten(offsets: Floats, covariance: Floats, ridge: float) -> float:
    """Replace `offsets` by L⁻¹·offsets and return log det L, where LLᵀ = covariance + ridge·I.

    The Cholesky factor L overwrites the lower triangle of `covariance`.
    """
    factor, log_determinant = covariance, 0.0
    for i in range(len(factor)):
        for j in range(i):
            factor[i, j] = (factor[i, j] - dot(factor[i, :j], factor[j, :j])) / factor[j, j]
            add_multiple(offsets[i], -factor[i, j], offsets[j])
        factor[i, i] = math.sqrt(ridge + factor[i, i] - dot(factor[i, :i], factor[i, :i]))
        log_determinant += math.log(factor[i, i])
        inverse = 1 / factor[i, i]
        for point in range(offsets.shape[1]):
            offsets[i, point] *= inverse
    return log_determinant


def principal_components(rows: Array, count: int) -> Floats:
    """The rows' coordinates on about their `count` leading principal axes, up to a common scale.

    Two steps of subspace iteration (Halko, Martinsson and Tropp 2011). Unlike scikit-learn's PCA
    it never holds a centred copy of the rows. The leading axis comes last.
    """
    mean = rows.mean(axis=0, dtype=np.float64)
    extent = np.ptp(rows, axis=0).max() or 1.0

    def times_gram_matrix(basis: Floats) -> Floats:
        product = np.zeros_like(basis)
        for start, stop in spans(rows.shape[1], 1 + _PIECE // len(rows)):
            offsets = rows[:, start:stop] - mean[start:stop]
            offsets /= extent
            product += offsets @ (offsets.T @ basis)
        return product

    basis = np.random.default_rng(0).normal(size=(len(rows), min(count, *rows.shape)))
    for _ in range(2):
        basis = np.linalg.qr(times_gram_matrix(basis))[0]
    variances, axes = np.linalg.eigh(basis.T @ times_gram_matrix(basis))
    return basis @ (axes * np.sqrt(variances.clip(0)))
