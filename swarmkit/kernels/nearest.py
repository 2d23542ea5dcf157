"""Each row's nearest centre, exactly, for rows as the user holds them.

Distances are taken in float32: by matrix products for wide rows and many centres, and otherwise
from differences. Where rounding leaves the winner in doubt, the contenders are measured again in
float64. So the answer is that of float64, on any range of values.
"""

import contextlib
import math
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from swarmkit.kernels import Array, Floats, inlined, leaf, spans, spread
from swarmkit.kernels.arrays import aligned, middle_row, natural, readonly, unsigned
from swarmkit.kernels.groups import squared_distance
from swarmkit.kernels.products import ExpandedCenters, float32_scale, single_threaded_blas
from swarmkit.kernels.vectors.blocks import distances_to_four, keep_least
from swarmkit.kernels.vectors.simd import (
    LANES,
    Vector,
    broadcast,
    cast,
    interleave,
    lane,
    load,
    lowest_bit,
    mask_bits,
    maximum,
    minimum,
    sqrt,
    store,
)

Outcome = TypeVar("Outcome")

_EPSILON = 2.0**-23
_WIDE, _MANY = 48, 48  # the features and centres from which products are quicker than differences
# In rows · centres · (features + 8): what is quicker in float64 than prepared for float32, what
# pays for a trip to another thread, and what keeps Ctrl-C waiting no more than 0.1 s.
_TINY_JOB, _LEAST_JOB, _LONGEST_JOB = 100_000, 10**7, 4 * 10**9
_JOB_VALUES = 2**20  # that are still in the CPU's cache when a job reads its rows again


class NearestCenters:
    """Centres, prepared for searches among C-ordered float32 or float64 `rows`."""

    def __init__(self, rows: Array, centers: Array) -> None:
        if len(rows) >= 2**31:
            raise ValueError(
                f"{len(rows):,} rows are too many for one array: pass them as a Dask array"
            )
        self.rows, self.centers = readonly(rows), np.array(centers, np.float64, order="C")
        k, features = self.centers.shape
        self._row_work = k * (features + 8)
        self._expanded, self._rounded = None, None
        if len(rows) * self._row_work <= _TINY_JOB:
            return
        if features >= _WIDE and k >= _MANY:
            self._expanded = ExpandedCenters.of(self.centers)
            return
        self._rounded = np.zeros((-(-k // 4) * 4, features), np.float32)
        self._middle, self._scale = _round(self.centers, middle_row(self.centers), self._rounded)

    def in_jobs(self, work: Callable[[int, int], Outcome], threads: int) -> list[Outcome]:
        """`work(start, stop)` for spans of all the rows, on threads. `work` calls `find`."""
        count, features = self.rows.shape
        size = min(_LONGEST_JOB // self._row_work, _JOB_VALUES // features, count // 8)
        size = max(size, _LEAST_JOB // self._row_work, 1)
        if self._expanded:
            size = -(-size // self._expanded.chunk) * self._expanded.chunk
        with single_threaded_blas() if self._expanded else contextlib.nullcontext():
            return spread(lambda span: work(*span), spans(count, size), threads)

    def find(self, chosen: Array) -> tuple[Array, Floats]:
        """For the rows with these numbers (int32), the nearest centre, and a lower bound on how
        much farther the next one is. Ties go to the lowest label."""
        rows, centers, count = self.rows, self.centers, len(chosen)
        labels, leads = np.empty(count + LANES, np.int32), np.empty(count + LANES)
        if self._expanded:
            for start, stop in spans(count, self._expanded.chunk):
                some = chosen[start:stop]
                costs, squares = self._expanded.squared_distances(rows, some)
                _from_products(rows, some, centers, costs, squares, labels[start:], leads[start:])
            leads[:count] /= self._expanded.scaling.scale
        elif self._rounded is not None:
            features, lines = rows.shape[1], max(len(self._rounded), LANES + 1)
            scratch = aligned((features + 1 + lines, LANES), np.float32)  # `_gather` reads ahead
            block, costs = scratch[np.newaxis, :features], scratch[features + 1 :]
            prepared = self._rounded, self._middle, self._scale
            _from_differences(rows, chosen, centers, *prepared, block, costs, labels, leads)
        else:
            _in_float64(rows, chosen, centers, labels, leads)
        return labels[:count], leads[:count]


def nearest_labels(rows: Array, centers: Array, threads: int = 1) -> Array:
    """The label (int32) of each row's nearest centre. `rows` is not copied."""
    search, labels = NearestCenters(rows, centers), np.empty(len(rows), np.int32)

    def label(start: int, stop: int) -> None:
        labels[start:stop] = search.find(np.arange(start, stop, dtype=np.int32))[0]

    search.in_jobs(label, threads)
    return labels


def nearest_centers(rows: Array, centers: Array, threads: int = 1) -> tuple[Array, Floats]:
    """`nearest_labels`, and the squared distances (float64) to those centres."""
    search = NearestCenters(rows, centers)
    labels, distances = np.empty(len(rows), np.int32), np.empty(len(rows))

    def measure(start: int, stop: int) -> None:
        labels[start:stop] = search.find(np.arange(start, stop, dtype=np.int32))[0]
        _fill_distances(search.rows[start:stop], labels[start:], search.centers, distances[start:])

    search.in_jobs(measure, threads)
    return labels, distances


@leaf
def _round(centers: Floats, median: Floats, rounded: Array) -> tuple[int, float]:
    """The origin is the centre nearest the median, so a row's distance to it comes for free."""
    middle, least, extent = 0, math.inf, 0.0
    for center in range(len(centers)):
        farthest = 0.0
        for feature in range(len(median)):
            farthest = max(farthest, abs(centers[center, feature] - median[feature]))
        extent = max(extent, farthest)
        if farthest < least:
            middle, least = center, farthest
    scale = float32_scale(extent)
    for center in range(len(centers)):
        for feature in range(len(median)):
            rounded[center, feature] = (centers[center, feature] - centers[middle, feature]) * scale
    return middle, scale


@leaf
def _fill_distances(rows: Array, labels: Array, centers: Floats, distances: Floats) -> None:
    for row in range(len(rows)):
        distances[row] = squared_distance(rows, row, centers, natural(labels[row]))


@leaf
def _in_float64(rows: Array, chosen: Array, centers: Floats, labels: Array, leads: Floats) -> None:
    for place in range(len(chosen)):
        labels[place], leads[place], least = 0, 0.0, math.inf
        for center in range(len(centers)):
            cost = squared_distance(rows, natural(chosen[place]), centers, center)
            if cost < least:
                labels[place], least = center, cost


@leaf
def _from_differences(
    rows: Array,
    chosen: Array,
    centers: Floats,
    rounded: Array,
    middle: int,
    scale: float,
    block: Array,
    costs: Array,
    labels: Array,
    leads: Floats,
) -> None:
    """32 rows at a time. `rounded` is (centers − centers[middle]) · scale, padded to fours."""
    origin, rounding = centers[middle], (rows.shape[1] + 8) * _EPSILON
    for at in range(0, len(chosen), LANES):
        _gather(rows, chosen[at:], origin, scale, block[0], costs)
        for j in range(0, len(rounded), 4):
            a, b, c, d = distances_to_four(block, 0, rounded, j, j + 1, j + 2, j + 3)
            store(costs, j, a)
            store(costs, j + 1, b)
            store(costs, j + 2, c)
            store(costs, j + 3, d)
        first, second = _two_least(costs, 0, len(centers), labels[at:])
        limit = first * (1 + rounding) + sqrt(load(costs, middle)) * (4 * _EPSILON) + 1e-17
        lead = second * (1 - rounding) - limit
        store(leads, at, maximum(lead, 0) * (1 / scale))
        _settle_doubts(rows, chosen[at:], centers, costs, 0, lead, limit, labels[at:])


@inlined
def _gather(
    rows: Array, chosen: Array, origin: Floats, scale: float, block: Array, square: Array
) -> None:
    """Copy 32 rows into a block: in squares of 32 features, and what is left one by one."""
    squared, last = rows.shape[1] // LANES * LANES, len(chosen) - 1
    for at in range(0, squared, LANES):
        for place in range(LANES):
            x = cast(load(rows, (chosen[min(place, last)], at)), origin)
            store(square, place, (x - load(origin, at)) * scale)
        source, target = square, block[at:]
        for _ in range(5):  # five perfect shuffles transpose 32 × 32 numbers (Stone 1971)
            for line in range(LANES):
                upper, lower = load(source, (0, 16 * line)), load(source, (16, 16 * line))
                store(target, line, interleave(upper, lower))
            source, target = target, source
    for place in range(LANES):
        row = unsigned(chosen[min(place, last)])
        for rest in range(rows.shape[1] % LANES):
            feature = unsigned(squared) + unsigned(rest)
            block[feature, place] = (rows[row, feature] - origin[feature]) * scale


@leaf
def _from_products(
    rows: Array,
    chosen: Array,
    centers: Floats,
    costs: Array,
    squares: Array,
    labels: Array,
    leads: Floats,
) -> None:
    """A cost errs by under rounding · (‖x‖ + ‖c‖)², and so by rounding · (8‖x‖² + 2‖x − c‖²)."""
    rounding = (rows.shape[1] + 8) * _EPSILON / 2
    for at in range(0, len(chosen), LANES):
        first, second = _two_least(costs, at, len(centers), labels[at:])
        limit = sqrt(first * first * (1 + 5 * rounding) + load(squares, at) * (17 * rounding))
        lead = second * (1 - 2 * rounding) - limit - 1e-17
        store(leads, at, maximum(lead, 0))
        _settle_doubts(rows, chosen[at:], centers, costs, at, lead, limit + 1e-17, labels[at:])


@inlined
def _two_least(costs: Array, at: int, k: int, labels: Array) -> tuple[Vector, Vector]:
    """The roots of the two least costs in 32 columns. `labels` gets the least one's centre."""
    first = second = broadcast(math.inf, costs)
    label = broadcast(0, labels)
    for center in range(k):
        cost = load(costs, (center, at))
        second = minimum(maximum(cost, first), second)
        first, label = keep_least(first, label, cost, center)
    store(labels, 0, label)
    return sqrt(maximum(first, 0)), sqrt(minimum(second, 1e38))


@inlined
def _settle_doubts(
    rows: Array,
    chosen: Array,
    centers: Floats,
    costs: Array,
    at: int,
    lead: Vector,
    limit: Vector,
    labels: Array,
) -> None:
    """Where there is no sure lead, choose in float64 among the centres within `limit`."""
    doubtful = mask_bits(~(lead > 0)) & (1 << min(LANES, len(chosen))) - 1
    while doubtful:
        place, least = lowest_bit(doubtful), math.inf
        doubtful &= doubtful - 1
        for center in range(len(centers)):
            if not costs[center, at + place] > lane(limit * limit, place):
                cost = squared_distance(rows, natural(chosen[place]), centers, center)
                if cost < least:
                    labels[place], least = center, cost
