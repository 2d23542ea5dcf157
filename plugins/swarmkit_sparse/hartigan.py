"""Hartigan's moves on sparse rows, under SSE or cosine.

With S for the weighted sum of a cluster's rows and W for its weight, the objective is a constant
less the clusters' *scores*: ‖S‖² / W under SSE, and ‖S‖ under cosine, where rows have length 1.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats, Integers, inlined, leaf
from swarmkit.kernels.arrays import aligned_zeros, unsigned
from swarmkit.kernels.vectors.blocks import block_count
from swarmkit.kernels.vectors.simd import (
    LANES,
    Vector,
    broadcast,
    cast,
    fma,
    greatest,
    lane_numbers,
    load,
    lowest_bit,
    mask_bits,
    maximum,
    select,
    sqrt,
    store,
)

_TINY = 1e-150
_MOST_SHARED = 0.9  # ‖mean‖² over the mean of ‖row‖², for float32


class Documents(NamedTuple):
    """The rows in CSR form, each multiplied by its weight, without the columns that are all 0."""

    starts: Integers
    columns: Array  # uint32
    values: Array
    weights: Floats
    squares: Floats  # ‖weight · row‖²
    is_spherical: bool
    rounding: float  # of `values`: a smaller share of a row's own score is no gain

    @staticmethod
    def of(matrix: Any, weights: Floats, is_spherical: bool) -> "Documents":
        """From a CSR array and positive weights. Both are rescaled, which changes no partition."""
        counts, weights = np.diff(matrix.indptr), weights / weights.mean()
        owners = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
        values = matrix.data / abs(matrix.data).max(initial=_TINY)
        squares = np.bincount(owners, values * values, len(counts)).astype(np.float64)
        factors = weights / np.sqrt(np.where(squares, squares, 1)) if is_spherical else weights
        values *= factors[owners]
        is_used = np.zeros(matrix.shape[1], bool)
        is_used[matrix.indices] = True
        columns = (is_used.cumsum(dtype=np.uint32) - np.uint32(1))[matrix.indices]
        # Where all rows share much, their differences would drown in the rounding of float32.
        mean = np.bincount(columns, values) / len(counts)
        squares *= factors * factors
        dtype = (
            np.float32 if mean @ mean < _MOST_SHARED * (squares / weights).mean() else np.float64
        )
        starts = matrix.indptr.astype(np.int64)
        rounding = float(np.finfo(dtype).eps)
        return Documents(
            starts, columns, values.astype(dtype), weights, squares, is_spherical, rounding
        )


class Clusters(NamedTuple):
    """There is room for whole vectors of clusters, of which the first are in use."""

    labels: Array
    sums: Array  # [feature][cluster]
    masses: Floats
    sizes: Integers
    squares: Floats  # ‖S‖²
    dots: Array  # [cluster]: scratch for one row

    @staticmethod
    def empty(rows: Documents, room: int) -> "Clusters":
        width, dtype = block_count(room) * LANES, rows.values.dtype
        return Clusters(
            np.zeros(len(rows.weights), np.int32),
            aligned_zeros((int(rows.columns.max(initial=0)) + 1, width), dtype),
            np.zeros(width),
            np.zeros(width, np.int64),
            np.zeros(width),
            aligned_zeros((width,), dtype),
        )


@leaf
def recount(rows: Documents, clusters: Clusters) -> None:
    """Bring the clusters in line with their labels, free of the rounding of earlier moves."""
    sums = clusters.sums
    for at in range(0, sums.shape[1], LANES):
        store(clusters.masses, at, broadcast(0, clusters.masses))
        store(clusters.sizes, at, broadcast(0, clusters.sizes))
    for feature in range(len(sums)):
        for at in range(0, sums.shape[1], LANES):
            store(sums, (feature, at), broadcast(0, sums))
    for row, label in enumerate(clusters.labels):
        _add(rows, clusters, row, label, 1)
    for at in range(0, sums.shape[1], LANES):
        squares = broadcast(0, np.float64)
        for feature in range(len(sums)):
            entries = cast(load(sums, (feature, at)), np.float64)
            squares = fma(entries, entries, squares)
        store(clusters.squares, at, squares)


@inlined
def _add(rows: Documents, clusters: Clusters, row: int, cluster: int, sign: int) -> None:
    clusters.masses[cluster] += sign * rows.weights[row]
    clusters.sizes[cluster] += sign
    for place in range(rows.starts[row], rows.starts[row + 1]):
        clusters.sums[rows.columns[unsigned(place)], unsigned(cluster)] += sign * rows.values[place]


@inlined
def _dots(rows: Documents, sums: Array, row: int, at: int) -> Vector:
    dots = broadcast(0, sums)
    for place in range(np.uint64(rows.starts[row]), np.uint64(rows.starts[row + 1])):
        dots = fma(load(sums, (rows.columns[place], at)), rows.values[place], dots)
    return dots


@inlined
def _loss_on_leaving(rows: Documents, clusters: Clusters, row: int, fall: float) -> float:
    """The fall of the score of a row's cluster, if without the row ‖S‖² is less by `fall`."""
    own, weight = clusters.labels[row], rows.weights[row]
    square, mass = clusters.squares[own], clusters.masses[own]
    if rows.is_spherical:
        return fall / (math.sqrt(abs(square)) + math.sqrt(abs(square - fall)) + _TINY)
    return (fall * mass - square * weight) / (mass * (mass - weight))


@inlined
def _gains_on_joining(rows: Documents, clusters: Clusters, row: int, at: int) -> Vector:
    """The rise of the score of each of a vector of clusters, if a row joins it."""
    rises = cast(load(clusters.dots, at), np.float64) * 2 + rows.squares[row]
    squares, masses = maximum(load(clusters.squares, at), 0), load(clusters.masses, at)
    if rows.is_spherical:
        return rises / (sqrt(maximum(squares + rises, 0)) + sqrt(squares) + _TINY)
    weight = rows.weights[row]
    return (rises * masses - squares * weight) / (masses * (masses + weight))


@inlined
def _best_target(
    rows: Documents, clusters: Clusters, row: int, count: int, least: float
) -> tuple[int, float]:
    """The other cluster that gains most by a row, and more than `least`; or else its own."""
    own = target = clusters.labels[row]
    for at in range(0, count, LANES):
        gains, numbers = _gains_on_joining(rows, clusters, row, at), lane_numbers() + at
        is_better = (gains > least) & (numbers < count) & (numbers != own)
        if mask_bits(is_better):
            least = greatest(select(is_better, gains, -math.inf))
            target = at + lowest_bit(mask_bits(is_better & (gains == least)))
    return target, least


@leaf
def sweep(rows: Documents, clusters: Clusters, count: int) -> float:
    """Move each row to whichever of the first `count` clusters gains most. Gives the total gain."""
    labels, sums, _, sizes, squares, dots = clusters
    total = 0.0
    for row in range(len(labels)):
        for at in range(0, count, LANES):
            store(dots, at, _dots(rows, sums, row, at))
        own = labels[row]
        if sizes[own] > 1:
            fall = 2.0 * dots[own] - rows.squares[row]
            loss = _loss_on_leaving(rows, clusters, row, fall)
            least = loss + rows.rounding * rows.squares[row] / rows.weights[row]
            target, gain = _best_target(rows, clusters, row, count, least)
            if target != own:
                _add(rows, clusters, row, own, -1)
                _add(rows, clusters, row, target, 1)
                squares[own] -= fall
                squares[target] += 2.0 * dots[target] + rows.squares[row]
                labels[row], total = target, total + gain - loss
    return total
