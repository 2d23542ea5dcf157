"""The cache for moves of centres: each row's two nearest centres, for each slot.

Distances here are reduced ones (see `kernels.minkowski`). Those from a block of rows to a centre
are kept in a direct-mapped cache: centre c uses the line `c & line_mask`, and a tag says whose
distances a line holds.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import float64, int32, int64

from swarmkit.core.arrays import Array, Floats
from swarmkit.kernels import inlined, layout, leaf, unpack
from swarmkit.kernels.arrays import aligned, aligned_zeros, natural
from swarmkit.kernels.minkowski import raised, reduced_distances
from swarmkit.kernels.vectors.blocks import block_count
from swarmkit.kernels.vectors.simd import (
    LANES,
    Vector,
    bit_count,
    broadcast,
    greatest,
    lane,
    least,
    load,
    lowest_bit,
    mask_bits,
    maximum,
    minimum,
    select,
    store,
    total,
)

FIRST, _SECOND, _REST = range(3)
COST, FIRST_RADIUS, REST_RADIUS = range(3)

MOST_BYTES, CPU_CACHE = 2**30, 2**24
_FIXED_LAYERS = 4  # the float64 that `nearest` and `labels` take for each row

_Nearest = tuple[Vector, Vector, Vector, Vector, Vector]  # three distances, then two labels


class Cache(NamedTuple):
    """With a `tie_tolerance`, each evaluation leaves the clusters' exact sizes in the last row of
    `sizes`: a move that brings a row that near to a tie is applied and taken back."""

    blocks: Floats
    weights: Floats
    extremes: Floats  # [feature][lowest, highest][block]
    total_weight: float
    r: float
    exponent: float
    tie_tolerance: float
    line_mask: int
    centers: Floats  # [slot][k][feature]
    distances: Floats  # [slot][line][row]
    tags: Array  # [slot][line][block]: the centre whose distances those are, or −1
    nearest: Floats  # [slot][distance to the FIRST and _SECOND, lower bound for the _REST][row]
    labels: Array  # [slot][FIRST, _SECOND][row]
    lower_bounds: Floats  # [slot][k][block]: no row of the block is nearer to the centre
    summaries: Floats  # [slot][COST, the greatest FIRST, the greatest _REST][block]
    sizes: Array  # [slot][k], and a last row of scratch


CACHE = layout(
    Cache,
    **dict.fromkeys(("total_weight", "r", "exponent", "tie_tolerance"), float64),
    **dict.fromkeys(("blocks", "extremes", "centers", "distances"), float64[:, :, ::1]),
    **dict.fromkeys(("nearest", "lower_bounds", "summaries"), float64[:, :, ::1]),
    **dict.fromkeys(("tags", "labels"), int32[:, :, ::1]),
    weights=float64[::1],
    line_mask=int64,
    sizes=int64[:, ::1],
)


def least_bytes(rows: int, k: int, slots: int) -> float:
    return 8 * slots * rows * (_FIXED_LAYERS + 1 + k / LANES)


def new_cache(
    blocks: Floats,
    weights: Floats,
    k: int,
    r: float,
    exponent: float,
    tie_tolerance: float,
    slots: int,
) -> Cache:
    """Distances get as many lines as fit in the CPU's cache, or in a few times the data."""
    (count, features, _), rows = blocks.shape, len(weights)
    room = min(max(CPU_CACHE, 4 * blocks.nbytes), MOST_BYTES) // (slots * weights.nbytes)
    lines = 1 << (max(room - _FIXED_LAYERS, 1).bit_length() - 1)
    width = block_count(count) * LANES
    extremes = aligned_zeros((features, 2, width), np.float64)
    summaries = aligned_zeros((slots, 3, width), np.float64)
    extremes[:, 0, :count], extremes[:, 1, :count] = blocks.min(axis=2).T, blocks.max(axis=2).T
    summaries[:, FIRST_RADIUS:] = math.nan  # no move reaches the blocks that only fill a vector
    return Cache(
        blocks,
        weights,
        extremes,
        float(weights.sum()),
        r,
        exponent,
        float(tie_tolerance),
        line_mask=lines - 1,
        centers=np.empty((slots, k, features)),
        distances=aligned((slots, min(lines, k), rows), np.float64),
        tags=aligned((slots, min(lines, k), width), np.int32),
        nearest=aligned((slots, 3, rows), np.float64),
        labels=aligned((slots, 2, rows), np.int32),
        lower_bounds=aligned_zeros((slots, k, width), np.float64),
        summaries=summaries,
        sizes=np.empty((slots + 1, k), np.int64),
    )


@inlined
def distances_to(cache: Cache, slot: int, block: int, center: int) -> Vector:
    """The distances from a block's rows to a centre, measured unless they are still kept."""
    line = natural(center & cache.line_mask)
    if cache.tags[slot, line, block] == center:
        return load(cache.distances, (slot, line, block * LANES))
    distance = reduced_distances(cache.blocks, block, cache.centers[slot], center, cache.r)
    store(cache.distances, (slot, line, block * LANES), distance)
    cache.tags[slot, line, block], cache.lower_bounds[slot, center, block] = center, least(distance)
    return distance


@inlined
def nearest_of(cache: Cache, slot: int, block: int) -> _Nearest:
    return (
        load(cache.nearest, (slot, FIRST, block * LANES)),
        load(cache.nearest, (slot, _SECOND, block * LANES)),
        load(cache.nearest, (slot, _REST, block * LANES)),
        load(cache.labels, (slot, FIRST, block * LANES)),
        load(cache.labels, (slot, _SECOND, block * LANES)),
    )


@inlined
def recount(former: Vector, owner: Vector, weight: Vector, sizes: Array) -> None:
    """Move the rows that have a new owner from one size to another."""
    movers = mask_bits((owner != former) & (weight > 0))
    while movers:
        source, target = lane(former, lowest_bit(movers)), lane(owner, lowest_bit(movers))
        alike = movers & mask_bits((former == source) & (owner == target))
        sizes[natural(source)] -= bit_count(alike)
        sizes[natural(target)] += bit_count(alike)
        movers ^= alike


@leaf
def update_blocks(context: int, slot: int, at: int, chosen: int, moved: int) -> None:
    """Bring blocks up to date with a moved centre, or with all for −1. They are bits from `at`."""
    cache = unpack(context, CACHE)
    summary = cache.summaries[slot]
    while chosen:
        block, chosen = natural(at + lowest_bit(chosen)), chosen & (chosen - 1)
        first, second, rest, owner, runner_up = _updated(cache, slot, block, moved)
        row, weight = block * LANES, load(cache.weights, block * LANES)
        recount(load(cache.labels, (slot, FIRST, row)), owner, weight, cache.sizes[slot])
        summary[COST, block] = total(weight * raised(first, cache.exponent))
        summary[FIRST_RADIUS, block], summary[REST_RADIUS, block] = greatest(first), greatest(rest)
        store(cache.nearest, (slot, FIRST, row), first)
        store(cache.nearest, (slot, _SECOND, row), second)
        store(cache.nearest, (slot, _REST, row), rest)
        store(cache.labels, (slot, FIRST, row), owner)
        store(cache.labels, (slot, _SECOND, row), runner_up)


@inlined
def _updated(cache: Cache, slot: int, block: int, moved: int) -> _Nearest:
    if moved >= 0:
        distance = distances_to(cache, slot, block, moved)
        first, second, rest, owner, runner_up = nearest_of(cache, slot, block)
        # The nearest and the next among the other centres; the next may be only a lower bound.
        owned, placed = owner == moved, (owner == moved) | (runner_up == moved)
        first, owner = select(owned, second, first), select(owned, runner_up, owner)
        second = select(placed, rest, second)
        if not mask_bits(
            (distance == first) | (distance == second) | (placed & (distance > second))
        ):
            return _insert((first, second, rest, owner, runner_up), distance, moved)
    far, none = broadcast(math.inf, cache.nearest), broadcast(0, cache.labels)
    found, radius = (far, far, far, none, none), math.inf
    for center in range(cache.sizes.shape[1]):
        if cache.lower_bounds[slot, center, block] <= radius:
            found = _insert(found, distances_to(cache, slot, block, center), center)
            radius = greatest(found[_REST])
    return found


@inlined
def _insert(nearest: _Nearest, distance: Vector, center: int) -> _Nearest:
    first, second, rest, owner, runner_up = nearest
    return (
        minimum(distance, first),
        minimum(maximum(distance, first), second),
        minimum(maximum(distance, second), rest),
        select(distance < first, center, owner),
        select(distance < first, owner, select(distance < second, center, runner_up)),
    )
