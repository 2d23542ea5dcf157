"""Each row's nearest centre, exactly, for rows as the user holds them.

Distances are taken in float32, 32 rows at a time. Where rounding leaves the winner in doubt, the
contenders are measured again in float64. So the answer is that of float64, on any range of values.
"""

import math
from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats, inlined, leaf, spans, spread
from swarmkit.kernels.arrays import aligned, middle_row, readonly, unsigned
from swarmkit.kernels.groups import kernel_weights, squared_distance, weight_of
from swarmkit.kernels.vectors.blocks import distances_to_four, keep_least
from swarmkit.kernels.vectors.simd import (
    LANES,
    Vector,
    broadcast,
    cast,
    interleave,
    lane,
    lane_numbers,
    load,
    lowest_bit,
    mask_bits,
    maximum,
    minimum,
    select,
    sqrt,
    store,
)

_EPSILON = 2.0**-23
# Rows · centres · features: what pays for a trip to another thread, and what leaves none idle long.
_LEAST_JOB, _LONGEST_JOB = 4_000_000, 200_000_000
_NOTHING = np.empty(0)


class Targets(NamedTuple):
    """The centres, and their float32 copy: shifted, scaled and padded to a multiple of four."""

    centers: Floats
    rounded: Array
    origin: Floats
    middle: int  # the centre that serves as the origin
    scale: float
    masses: Floats  # empty, or the clusters' weights, to price a row as Hartigan does
    drifts: Floats  # empty, or for each cluster the margin below which its rows are looked at


def aim(centers: Floats, masses: Floats = _NOTHING, drifts: Floats = _NOTHING) -> Targets:
    """Centres in the form that `scan` takes."""
    rounded = np.zeros((-(-len(centers) // 4) * 4, centers.shape[1]), np.float32)
    middle, scale = _round(centers, middle_row(centers), rounded)
    return Targets(centers, rounded, centers[middle], middle, scale, masses, drifts)


@leaf
def _round(centers: Floats, median: Floats, rounded: Array) -> tuple[int, float]:
    middle, least, extent = 0, math.inf, 0.0
    for center in range(len(centers)):
        farthest = 0.0
        for feature in range(len(median)):
            farthest = max(farthest, abs(centers[center, feature] - median[feature]))
        extent = max(extent, farthest)
        if farthest < least:
            middle, least = center, farthest
    scale = 2.0**40 / extent if extent > 1e-280 else 1.0  # high, so that less underflows
    for center in range(len(centers)):
        for feature in range(len(median)):
            rounded[center, feature] = (centers[center, feature] - centers[middle, feature]) * scale
    return middle, scale


def nearest_centers(rows: Array, centers: Array, threads: int = 1) -> tuple[Array, Floats]:
    """The label (int32) of each row's nearest centre, and the squared distance to it (float64).

    `rows` is C-ordered float32 or float64, and is not copied. Ties go to the lowest label.
    """
    labels, distances = np.empty(len(rows), np.int32), np.empty(len(rows))
    scan(
        rows, None, aim(np.array(centers, np.float64, order="C")), labels, distances, None, threads
    )
    return labels, distances


def nearest_labels(rows: Array, centers: Array, threads: int = 1) -> Array:
    """`nearest_centers` without the distances."""
    labels = np.empty(len(rows), np.int32)
    scan(rows, None, aim(np.array(centers, np.float64, order="C")), labels, _NOTHING, None, threads)
    return labels


def scan(
    rows: Array,
    weights: Floats | None,
    targets: Targets,
    labels: Array,
    measures: Floats,
    moves: Array | None,
    threads: int,
) -> list[Array]:
    """Find the rows' best centres, on threads. No result depends on how many there are.

    Without `moves`, they are written to `labels`. With that (n, 2) scratch array, `labels` is
    only read, and the rows that have a better centre are returned as arrays of (row, centre).

    Without `targets.drifts`, `measures` gets the squared distances, unless it is empty. With them
    it holds each row's margin: its cluster's drift when it was last looked at, plus the lead that
    the cluster had.
    """
    (count, features), k = rows.shape, len(targets.centers)
    if count >= 2**31:
        raise ValueError(f"{count:,} rows are too many for one array: pass them as a Dask array")
    rows, shares = readonly(rows), kernel_weights(weights)
    found = np.empty((0, 2), np.int32) if moves is None else moves

    def scan_span(span: tuple[int, int]) -> Array:
        scratch = aligned((features + 1 + max(len(targets.rounded), LANES + 1), LANES), np.float32)
        mine = found[span[0] :]
        picked = np.zeros((2, LANES), np.int32)
        block, costs = scratch[np.newaxis, :features], scratch[features + 1 :]
        moved = _scan(rows, shares, targets, *span, labels, measures, mine, block, costs, picked)
        return mine[:moved]

    job = min(max(count * k * features // (4 * threads), _LEAST_JOB), _LONGEST_JOB)
    size = count + 1 if threads == 1 else (job // (k * features * LANES) + 1) * LANES
    return spread(scan_span, spans(count, size), threads)


@leaf
def _scan(
    rows: Array,
    weights: Floats,
    targets: Targets,
    start: int,
    stop: int,
    labels: Array,
    measures: Floats,
    moves: Array,
    block: Array,
    costs: Array,
    picked: Array,
) -> int:
    """Returns the number of moves. `picked` holds 32 rows that are due, then their best centres."""
    drifts, moved = targets.drifts, 0
    while start < stop:
        count = 0
        while count < LANES and start < stop:
            picked[0, count] = start
            count += measures[start] <= drifts[unsigned(labels[start])] if len(moves) else 1
            start += 1
        _gather(rows, targets, picked[0], block[0], costs)
        _fill_costs(block, targets.rounded, costs)
        size = sqrt(load(costs, targets.middle))
        if len(targets.masses):
            _weigh(weights, targets.masses, labels, picked[0], count, costs)
        lead, limit, doubtful = _rank(targets, costs, size, picked)
        while doubtful := doubtful & (1 << count) - 1:
            place = lowest_bit(doubtful)
            picked[1, place] = _decide(
                rows, weights, targets, labels, picked[0, place], costs, place, lane(limit, place)
            )
            doubtful &= doubtful - 1
        store(costs, 0, lead)
        for place in range(count):
            row, best = unsigned(picked[0, place]), unsigned(picked[1, place])
            if len(drifts):
                measures[row] = drifts[best] + costs[0, place] * (1 / targets.scale)
            elif len(measures):
                measures[row] = squared_distance(rows, row, targets.centers, best)
            if not len(moves):
                labels[row] = best
            elif labels[row] != best:
                moves[moved, 0], moves[moved, 1] = row, best
                moved += 1
    return moved


@inlined
def _gather(rows: Array, targets: Targets, picked: Array, block: Array, square: Array) -> None:
    """Copy 32 rows into a block: in squares of 32 features, and what is left one by one."""
    squared = rows.shape[1] // LANES * LANES
    for at in range(0, squared, LANES):
        origin = load(targets.origin, at)
        for place in range(LANES):
            gaps = cast(load(rows, (picked[place], at)), origin) - origin
            store(square, place, gaps * targets.scale)
        _transpose(square, block[at:])
    for place in range(LANES):
        row = unsigned(picked[place])
        for rest in range(rows.shape[1] % LANES):
            feature = unsigned(squared) + unsigned(rest)
            block[feature, place] = (rows[row, feature] - targets.origin[feature]) * targets.scale


@inlined
def _transpose(source: Array, target: Array) -> None:
    """Five perfect shuffles transpose 32 × 32 numbers (Stone 1971). They overwrite `source`."""
    for _ in range(5):
        for at in range(LANES):
            upper, lower = load(source, (0, 16 * at)), load(source, (16, 16 * at))
            store(target, at, interleave(upper, lower))
        source, target = target, source


@inlined
def _fill_costs(block: Array, centers: Array, costs: Array) -> None:
    for j in range(0, len(centers), 4):
        a, b, c, d = distances_to_four(block, 0, centers, j, j + 1, j + 2, j + 3)
        store(costs, j, a)
        store(costs, j + 1, b)
        store(costs, j + 2, c)
        store(costs, j + 3, d)


@inlined
def hartigan_factor(mass: float, weight: float, member: bool) -> float:
    """What a row costs in a cluster, for each unit of its weight and of its squared distance."""
    if not member:
        return mass / (mass + weight)
    return mass / (mass - weight) if mass > weight * (1 + 1e-12) else 0.0


@leaf
def _weigh(
    weights: Floats, masses: Floats, labels: Array, picked: Array, count: int, costs: Array
) -> None:
    """Turn squared distances into Hartigan's costs."""
    shares = broadcast(1, np.float64)
    for place in range(count):
        own, weight = labels[picked[place]], weight_of(weights, picked[place])
        leave = hartigan_factor(masses[own], weight, True)
        costs[own, place] *= leave / hartigan_factor(masses[own], weight, False)
        if len(weights):
            shares = select(lane_numbers() == place, weight, shares)
    for j in range(len(masses)):
        if len(weights):
            store(costs, j, load(costs, j) * cast(masses[j] / (shares + masses[j]), costs))
        else:
            store(costs, j, load(costs, j) * (masses[j] / (masses[j] + 1)))


@inlined
def _rank(
    targets: Targets, costs: Array, size: Vector, picked: Array
) -> tuple[Vector, Vector, int]:
    """Pick the least costs. Returns their sure leads, the cost that is surely worse, and as bits
    the lanes where the runner-up is not. `size` is the rows' distance from the origin."""
    first = second = broadcast(math.inf, costs)
    label = broadcast(0, picked)
    for j in range(len(targets.centers)):
        cost = load(costs, j)
        second = minimum(maximum(cost, first), second)
        first, label = keep_least(first, label, cost, j)
    store(picked, 1, label)
    rounding = (len(targets.origin) + 8) * _EPSILON
    limit = sqrt(first) * (1 + rounding) + size * (4 * _EPSILON) + 1e-17
    lead = sqrt(minimum(second, 1e38)) * (1 - rounding) - limit
    return maximum(lead, 0), limit * limit, mask_bits(~(lead > 0))


@leaf
def _decide(
    rows: Array,
    weights: Floats,
    targets: Targets,
    labels: Array,
    row: int,
    costs: Array,
    place: int,
    limit: float,
) -> int:
    """The best of a row's contenders, in float64."""
    best, least = 0, math.inf
    for j in range(len(targets.centers)):
        if not costs[j, place] > limit:
            cost = squared_distance(rows, unsigned(row), targets.centers, unsigned(j))
            if len(targets.masses):
                cost *= hartigan_factor(
                    targets.masses[j], weight_of(weights, row), labels[row] == j
                )
            if cost < least:
                best, least = j, cost
    return best
