"""A partition of a table's rows, with what it takes to price a row's move at once."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats, inlined, leaf
from swarmkit.kernels.arrays import aligned_zeros, unsigned
from swarmkit.kernels.table import Table
from swarmkit.kernels.vectors.blocks import block_count, nearest_in_block
from swarmkit.kernels.vectors.simd import (
    LANES,
    Vector,
    broadcast,
    cast,
    fma,
    greatest,
    lane_numbers,
    load,
    minimum,
    select,
    store,
    total,
)

DISTANCE, OWN, RIVAL = range(3)
"""Of a row: its squared distance to its centre, what a unit of its weight saves by leaving, and a
lower bound on what that unit costs in any other cluster."""

MASS, SIZE, JOIN, LEAVE, STIR = range(5)
"""Of a cluster: its weight, its rows, Hartigan's factors n / (n + 1) and n / (n − 1), and the
rows that came or went since a sweep last looked at it."""

CHANGED, ACTIVE, WANTED, IDLE, LISTED = range(5)
"""A sweep's notes on the clusters."""

_REACH = 4  # a block's first reach, as a multiple of its greatest squared distance


class Partition(NamedTuple):
    """Views of one block of memory, so that a single copy saves or restores them all."""

    memory: Array
    labels: Array  # −1 in the spare lanes
    costs: Array  # (3, rows), by DISTANCE, OWN and RIVAL
    centers: Array  # (k, d rounded up to whole vectors)
    sums: Floats  # likewise
    clusters: Floats  # (k, 5), by MASS, SIZE, JOIN, LEAVE and STIR
    reach: Array  # for each block, a cost that none of its rows' costs exceeds
    near: Array  # (blocks / 32, k): a bit for each block that the centre is within reach of
    notes: Array  # scratch


def allocate(table: Table, k: int) -> Partition:
    """Room for a partition into k clusters, which `assign` fills."""
    if not 1 <= k <= len(table.rows):
        raise ValueError(f"{len(table.rows)} rows cannot fill {k} clusters")
    size, fields = _layout(*table.blocks.shape[:2], k, table.blocks.dtype)
    memory = aligned_zeros((size,), np.int32)
    views = [np.ndarray(shape, dtype, memory, offset) for shape, dtype, offset in fields]
    return Partition._make([memory, *views, np.zeros((5, block_count(k) * LANES), np.int32)])


@functools.lru_cache(16)
def _layout(blocks: int, features: int, k: int, real: Any) -> tuple[int, list[Any]]:
    width = block_count(features) * LANES
    words, fields = 0, []
    for shape, dtype in [
        ((blocks * LANES,), np.dtype(np.int32)),
        ((3, blocks * LANES), real),
        ((k, width), real),
        ((k, width), np.dtype(np.float64)),
        ((k, 5), np.dtype(np.float64)),
        ((block_count(blocks) * LANES,), real),
        ((block_count(blocks), block_count(k) * LANES), np.dtype(np.int32)),
    ]:
        fields.append((shape, dtype, 4 * words))
        words += block_count(math.prod(shape) * dtype.itemsize // 4) * LANES
    return words, fields


@inlined
def copy(source: Array, target: Array) -> None:
    """Save or restore a partition's memory."""
    for at in range(0, len(source), LANES):
        store(target, at, load(source, at))


@inlined
def features_of(rows: Array, row: int, at: int) -> Vector:
    """32 of a row's features, with zeros past the last."""
    return select(lane_numbers() < rows.shape[1] - at, load(rows, (row, at)), 0)


@inlined
def shift(table: Table, part: Partition, row: int, cluster: int, sign: float) -> None:
    """Add a row to a cluster's totals, or with a sign of −1 take it out."""
    weight = sign * table.weights[row]
    part.clusters[cluster, MASS] += weight
    part.clusters[cluster, SIZE] += sign
    part.clusters[cluster, STIR] += 1
    for at in range(0, table.rows.shape[1], LANES):
        x = cast(features_of(table.rows, row, at), np.float64)
        store(part.sums, (cluster, at), fma(x, weight, load(part.sums, (cluster, at))))


@inlined
def recenter(part: Partition, cluster: int) -> None:
    """Put a centre on its cluster's mean."""
    mass, size = part.clusters[cluster, MASS], part.clusters[cluster, SIZE]
    share = 1 / mass
    part.clusters[cluster, JOIN] = size / (size + 1)
    part.clusters[cluster, LEAVE] = size / (size - 1) if size > 1 else 0.0
    for at in range(0, part.sums.shape[1], LANES):
        store(part.centers, (cluster, at), load(part.sums, (cluster, at)) * share)


@leaf
def recenter_changed(part: Partition) -> float:
    """Put the centres of changed clusters on their means. Returns the fall in SSE."""
    fall = 0.0
    for cluster in range(len(part.centers)):
        if part.notes[CHANGED, cluster]:
            mass = part.clusters[cluster, MASS]
            for at in range(0, part.sums.shape[1], LANES):
                mean = load(part.sums, (cluster, at)) * (1 / mass)
                gap = mean - cast(load(part.centers, (cluster, at)), np.float64)
                fall += mass * total(gap * gap)
            recenter(part, cluster)
    return fall


@leaf
def measure(table: Table, part: Partition) -> float:
    """The SSE as a sum of the rows' distances, in which nothing cancels."""
    sse = broadcast(0, np.float64)
    for at in range(0, len(table.weights), LANES):
        sse += cast(load(part.costs, (DISTANCE, at)) * load(table.weights, at), np.float64)
    return total(sse)


@inlined
def transfer(table: Table, part: Partition, row: int, target: int) -> None:
    """Move a row to another cluster, leaving both centres where they are."""
    source = part.labels[row]
    shift(table, part, row, source, -1.0)
    shift(table, part, row, target, 1.0)
    part.labels[row] = target
    part.notes[CHANGED, source] = part.notes[CHANGED, target] = 1


@leaf
def assign(table: Table, part: Partition, centers: Floats) -> float:
    """Give each row to its nearest centre, then move the centres to the means. Returns the SSE."""
    count = len(table.rows)
    for cluster in range(len(centers)):
        part.clusters[cluster, MASS] = part.clusters[cluster, SIZE] = 0
        part.clusters[cluster, STIR] = 0
        part.notes[CHANGED, cluster] = 1
        for at in range(0, part.sums.shape[1], LANES):
            store(part.sums, (cluster, at), broadcast(0, np.float64))
        for feature in range(centers.shape[1]):
            part.centers[cluster, feature] = centers[cluster, feature]
    for row in range(len(table.weights)):
        part.labels[row], part.costs[DISTANCE, row] = (0, np.inf) if row < count else (-1, 0.0)
    _attract(table, part, 0, len(centers))
    _refill(table, part)
    for row in range(count):
        shift(table, part, row, part.labels[row], 1.0)
    for block in range(len(table.blocks)):
        store(part.costs, (OWN, block * LANES), broadcast(0, part.costs))
        store(part.costs, (RIVAL, block * LANES), broadcast(-1, part.costs))
        part.reach[block] = _REACH * greatest(load(part.costs, (DISTANCE, block * LANES)))
    for group in range(len(part.near)):
        for cluster in range(len(centers)):
            part.near[group, cluster] = 0
    for row in range(count):
        part.near[row // LANES**2, part.labels[row]] |= 1 << row // LANES % LANES
    return measure(table, part) - recenter_changed(part)


@leaf
def _attract(table: Table, part: Partition, start: int, stop: int) -> None:
    """Relabel the rows that are nearer to one of these centres than to their own."""
    for block in range(len(table.blocks)):
        at = block * LANES
        distance, label = nearest_in_block(table.blocks, block, part.centers[start:stop])
        known = load(part.costs, (DISTANCE, at))
        store(part.labels, at, select(distance < known, label + start, load(part.labels, at)))
        store(part.costs, (DISTANCE, at), minimum(distance, known))


@inlined
def _refill(table: Table, part: Partition) -> None:
    """Move each centre that has no rows onto the farthest row that is not alone in its cluster."""
    sizes, distances = part.notes[LISTED], part.costs[DISTANCE]
    while True:
        for cluster in range(len(part.centers)):
            sizes[cluster] = 0
        for row in range(len(table.rows)):
            sizes[unsigned(part.labels[row])] += 1
        empty = 0
        while empty < len(part.centers) and sizes[empty]:
            empty += 1
        if empty == len(part.centers):
            return
        chosen, farthest = 0, -1.0
        for row in range(len(table.rows)):
            if distances[row] > farthest and sizes[part.labels[row]] > 1:
                chosen, farthest = row, distances[row]
        for feature in range(table.rows.shape[1]):
            part.centers[empty, feature] = table.rows[chosen, feature]
        part.labels[chosen], distances[chosen] = empty, 0
        _attract(table, part, empty, empty + 1)


@leaf
def export(part: Partition, centers: Floats) -> None:
    """Write out the clusters' means."""
    for cluster in range(len(centers)):
        for feature in range(centers.shape[1]):
            centers[cluster, feature] = part.sums[cluster, feature] / part.clusters[cluster, MASS]
