"""Minkowski distances from blocks of rows to centres.

The *reduced distance* is the distance before its root is taken: Σ|x − c|^r, or max|x − c| for
r = ∞. It orders centres as the distance does, and a row costs `raised(reduced, p / r)`.
"""

import math

import numpy as np

from swarmkit.kernels import Array, Floats, inlined, leaf, spans, spread
from swarmkit.kernels.groups import weight_of
from swarmkit.kernels.vectors.blocks import (
    distances_to_one,
    keep_least,
    nearest_in_block,
    to_blocks,
)
from swarmkit.kernels.vectors.powers import power
from swarmkit.kernels.vectors.simd import LANES, Vector, broadcast, load, maximum, sqrt, store

_ROWS_AT_ONCE = 128 * LANES


def cost_exponent(r: float, p: float) -> float:
    """The power that turns a reduced distance into a row's cost."""
    return float(p if math.isinf(r) else p / r)


@inlined
def raised(base: Vector, exponent: float) -> Vector:
    if exponent == 1:
        return base
    return sqrt(base) if exponent == 0.5 else _raised_slowly(base, exponent)


@leaf
def _raised_slowly(base: Vector, exponent: float) -> Vector:
    if exponent > 16 or exponent != int(exponent):
        return power(base, exponent)
    product = base
    for _ in range(1, int(exponent)):
        product *= base
    return product


@inlined
def reduced_distances(blocks: Array, block: int, centers: Array, center: int, r: float) -> Vector:
    """The reduced distances from a block's rows to one centre."""
    if r == 2:
        return distances_to_one(blocks, block, centers, center)
    reduced = broadcast(0, blocks)
    for feature in range(blocks.shape[1]):
        gap = abs(load(blocks, (block, feature)) - centers[center, feature])
        reduced = maximum(reduced, gap) if r == math.inf else reduced + raised(gap, r)
    return reduced


@inlined
def least_reduced_distances(
    blocks: Array, block: int, centers: Array, r: float
) -> tuple[Vector, Vector]:
    """For a block's rows, the least reduced distance and its centre. Ties go to the first."""
    if r == 2:
        return nearest_in_block(blocks, block, centers)
    best, label = broadcast(np.inf, blocks), broadcast(0, np.int32)
    for j in range(len(centers)):
        best, label = keep_least(best, label, reduced_distances(blocks, block, centers, j, r), j)
    return best, label


def nearest_by_minkowski(rows: Array, centers: Array, r: float, threads: int) -> Array:
    """The index of each row's nearest centre."""
    labels = np.empty(len(rows) + LANES, np.int32)
    targets = np.array(centers, np.float64, order="C")

    def label(span: tuple[int, int]) -> None:
        start, stop = span
        _label_blocks(to_blocks(rows[start:stop], np.float64), targets, float(r), labels[start:])

    spread(label, spans(len(rows), _ROWS_AT_ONCE), threads)
    return labels[: len(rows)]


@leaf
def _label_blocks(blocks: Array, centers: Array, r: float, labels: Array) -> None:
    for block in range(len(blocks)):
        store(labels, block * LANES, least_reduced_distances(blocks, block, centers, r)[1])


@leaf
def minkowski_error(
    rows: Array, labels: Array, weights: Floats, centers: Floats, r: float, exponent: float
) -> float:
    """Σ weight · (reduced distance)^exponent, of labelled rows about the given centres."""
    total = 0.0
    for row in range(len(rows)):
        reduced = 0.0
        for feature in range(rows.shape[1]):
            gap = abs(rows[row, feature] - centers[labels[row], feature])
            term = gap * gap if r == 2 else gap if r == 1 or r == math.inf else gap**r
            reduced = max(reduced, term) if r == math.inf else reduced + term
        total += weight_of(weights, row) * reduced**exponent
    return total
