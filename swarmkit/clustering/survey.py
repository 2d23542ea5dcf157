"""One quick look at the data before a search: its ranges, and whether it has k distinct rows."""

import math

import numpy as np

from swarmkit.clustering.inputs import require_finite
from swarmkit.clustering.rows import too_few_rows
from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.kernels import leaf
from swarmkit.kernels.groups import kernel_weights, weight_of
from swarmkit.kernels.vectors.simd import (
    LANES,
    broadcast,
    cast,
    fma,
    least,
    load,
    load_within,
    maximum,
    minimum,
    store,
    total,
)

_WIDEST, _NARROWEST = 1e140, 1e-140  # beyond these, sums of squares leave float64


def column_ranges(rows: Array) -> tuple[Floats, Floats]:
    """The least and greatest value of each column. Refuses data that cannot be measured."""
    count, features = rows.shape
    # A stretch of this many numbers is whole rows and whole vectors, so each lane keeps its column.
    width = math.lcm(features, LANES)
    whole = count - count % (width // features)
    extremes = np.empty((3, width))
    extremes.T[:] = math.inf, -math.inf, 0.0
    _fold_extremes(rows[:whole].reshape(-1, width), extremes)
    low, high, poison = extremes.reshape(3, -1, features)
    lower = np.concatenate((low, rows[whole:])).min(0)
    upper = np.concatenate((high, rows[whole:])).max(0)
    if poison.any() or not (lower.min() > -_WIDEST and upper.max() < _WIDEST):
        require_finite(rows)
        raise ValueError(f"X has values beyond ±{_WIDEST:g}, too large to square: rescale it")
    if 0 < (upper - lower).max() < _NARROWEST:
        raise ValueError(f"X varies by less than {_NARROWEST:g}, too little to square: rescale it")
    return lower, upper


@leaf
def _fold_extremes(stretches: Array, extremes: Floats) -> None:
    for stretch in range(len(stretches)):
        for at in range(0, stretches.shape[1], LANES):
            x = cast(load(stretches, (stretch, at)), extremes)
            store(extremes, (0, at), minimum(x, load(extremes, (0, at))))
            store(extremes, (1, at), maximum(x, load(extremes, (1, at))))
            store(extremes, (2, at), load(extremes, (2, at)) + (x - x))  # NaN unless x is finite


def survey_matrix(matrix: Array) -> tuple[bool, bool]:
    """Whether a square matrix is finite and not negative, and whether it is symmetric.

    Symmetry is Freivalds' (1977) test that D v = Dᵀ v for a random v, which reads D only in order.
    """
    count = len(matrix)
    probe, by_rows, by_columns = np.zeros((3, count + LANES))
    probe[:count] = 1 + np.sin(np.arange(count) ** 2.0) ** 2
    lowest = _multiply_both_ways(matrix, probe, by_rows, by_columns)
    if not np.isfinite(by_rows).all():
        return False, False
    rounding = 100 * np.finfo(matrix.dtype).eps
    return lowest >= 0, bool((abs(by_rows - by_columns) <= rounding * abs(by_rows)).all())


@leaf
def _multiply_both_ways(matrix: Array, v: Floats, by_rows: Floats, by_columns: Floats) -> float:
    """Fill in D v and Dᵀ v. Gives the least entry, or 0 if that is less."""
    lowest = broadcast(0, v)
    for row in range(len(matrix)):
        sums = broadcast(0, v)
        for at in range(0, len(matrix), LANES):
            entries = cast(load_within(matrix[row], at), v)
            lowest, sums = minimum(entries, lowest), fma(entries, load(v, at), sums)
            store(by_columns, at, fma(entries, v[row], load(by_columns, at)))
        by_rows[row] = total(sums)
    return least(lowest)


def first_distinct(rows: Array, weights: Floats | None, k: int) -> Integers:
    """The numbers of the first k distinct rows that have weight. Refuses too large a k."""
    wanted = min(k, len(rows))
    seen = np.full(2 * wanted + 1, -1)
    if (found := _count_distinct(rows, kernel_weights(weights), wanted, seen)) < k:
        raise too_few_rows(k, found, weights)
    return np.sort(seen)[-k:]


@leaf
def _count_distinct(rows: Array, weights: Floats, enough: int, seen: Array) -> int:
    """Counts up to `enough`, with `seen` as an open-addressed hash table of row numbers."""
    found = 0
    for row in range(len(rows)):
        if weight_of(weights, row) == 0:
            continue
        code = 0
        for feature in range(rows.shape[1]):
            bits = int(np.float64(rows[row, feature] + 0.0).view(np.int64))  # + 0.0 turns −0 to 0
            code = (code ^ bits ^ (bits >> 32)) * 0x2545F4914F6CDD1D
        place = (code >> 16) % len(seen)
        while seen[place] >= 0 and not _same(rows, row, seen[place]):
            place = (place + 1) % len(seen)
        if seen[place] < 0:
            seen[place] = row
            found += 1
            if found == enough:
                break
    return found


@leaf
def _same(rows: Array, one: int, other: int) -> bool:
    differences = 0
    for feature in range(rows.shape[1]):
        differences += rows[one, feature] != rows[other, feature]
    return differences == 0
