"""A partition of a table's rows, with what it takes to evaluate a row's move at once."""

import functools
import math
from typing import NamedTuple

import attrs
import numpy as np
from numpy.typing import DTypeLike

from swarmkit.kernels import Array, Floats, inlined, leaf, linked
from swarmkit.kernels.arrays import aligned_zeros
from swarmkit.kernels.groups import hartigan_factor
from swarmkit.kernels.records import record_dtype
from swarmkit.kernels.table import Table
from swarmkit.kernels.vectors.blocks import block_count
from swarmkit.kernels.vectors.simd import (
    LANES,
    Vector,
    broadcast,
    cast,
    fma,
    lane_numbers,
    load,
    select,
    store,
    total,
)


@attrs.define
class Cluster:
    """The fields of each record in `Clusters.records`."""

    mass: float  # the total weight
    size: float  # the number of rows
    join: float  # Hartigan's factors for a row of weight 1
    leave: float
    turnover: float  # the rows that came or went since a sweep last looked at the centre


class Clusters(NamedTuple):
    centers: Array  # (k, d rounded up to whole vectors)
    sums: Floats  # likewise
    records: Array


class Rows(NamedTuple):
    labels: Array  # −1 in the spare lanes
    distance: Array  # squared, to the row's centre
    saving: Array  # what a unit of its weight saves by leaving
    elsewhere: Array  # a lower bound on what that unit costs in any other cluster


class Partition(NamedTuple):
    """Views of one block of memory, so that a single copy saves or restores them all."""

    clusters: Clusters
    rows: Rows
    radius: Array  # for each block, a cost that none of its rows' costs exceeds
    near: Array  # (blocks / 32, k): a bit for each block that has the centre within its radius


def allocate(table: Table, k: int) -> tuple[Array, Partition]:
    """The memory of a partition into k clusters, and its views."""
    if not 1 <= k <= len(table.rows):
        raise ValueError(f"{len(table.rows)} rows cannot fill {k} clusters")
    size, fields = _layout(*table.blocks.shape[:2], k, table.blocks.dtype)
    memory = aligned_zeros((size,), np.int32)
    views = [np.ndarray(shape, dtype, memory, offset) for shape, dtype, offset in fields]
    return memory, Partition(Clusters._make(views[:3]), Rows._make(views[3:7]), *views[7:])


@functools.lru_cache(16)
def _layout(
    blocks: int, features: int, k: int, real: DTypeLike
) -> tuple[int, list[tuple[tuple[int, ...], np.dtype[np.generic], int]]]:
    width, rows, groups = block_count(features) * LANES, (blocks * LANES,), block_count(blocks)
    arrays: list[tuple[tuple[int, ...], DTypeLike]] = [
        *[((k, width), real), ((k, width), np.float64), ((k,), record_dtype(Cluster))],
        *[(rows, np.int32), (rows, real), (rows, real), (rows, real)],
        *[((groups * LANES,), real), ((groups, block_count(k) * LANES), np.int32)],
    ]
    words, fields = 0, []
    for shape, dtype in arrays:
        fields.append((shape, np.dtype(dtype), 4 * words))
        words += block_count(math.prod(shape) * np.dtype(dtype).itemsize // 4) * LANES
    return words, fields


@linked
@inlined
def copy(source: Array, target: Array) -> None:
    """Copy whole vectors of int32: a partition's memory, or its labels."""
    for at in range(0, len(source), LANES):
        store(target, at, load(source, at))


@linked
@inlined
def features_of(rows: Array, row: int, at: int) -> Vector:
    """32 of a row's features, with zeros past the last."""
    return select(lane_numbers() < rows.shape[1] - at, load(rows, (row, at)), 0)


@linked
@inlined
def distance_to(points: Array, row: int, centers: Array, cluster: int) -> float:
    """The squared distance from one of the table's rows to a centre."""
    squares = broadcast(0, points)
    for at in range(0, points.shape[1], LANES):
        gap = features_of(points, row, at) - load(centers, (cluster, at))
        squares = fma(gap, gap, squares)
    return total(squares)


@linked
@inlined
def add_row(
    clusters: Clusters, cluster: int, points: Array, row: int, weight: float, sign: float
) -> None:
    """Add a row to a cluster's totals, or with a sign of −1 take it out. The centre stays."""
    record, sums = clusters.records[cluster], clusters.sums
    record.mass += sign * weight
    record.size += sign
    record.turnover += 1
    for at in range(0, points.shape[1], LANES):
        x = cast(features_of(points, row, at), sums)
        store(sums, (cluster, at), fma(x, sign * weight, load(sums, (cluster, at))))


@linked
@inlined
def recenter(clusters: Clusters, cluster: int) -> float:
    """Put a centre on its cluster's mean. Returns the fall in SSE."""
    centers, sums, records = clusters
    record, squares = records[cluster], broadcast(0, sums)
    record.join = hartigan_factor(record.size, 1.0)
    record.leave = hartigan_factor(record.size, -1.0)
    for at in range(0, sums.shape[1], LANES):
        mean = load(sums, (cluster, at)) * (1 / record.mass)
        gap = mean - cast(load(centers, (cluster, at)), sums)
        squares = fma(gap, gap, squares)
        store(centers, (cluster, at), mean)
    return record.mass * total(squares)


@linked
@leaf
def measure(distances: Array, weights: Array) -> float:
    """The SSE as a sum of the rows' distances, in which nothing cancels."""
    sse = broadcast(0, np.float64)
    for at in range(0, len(weights), LANES):
        sse += cast(load(distances, at) * load(weights, at), np.float64)
    return total(sse)
