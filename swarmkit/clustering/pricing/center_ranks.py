"""What a move of a centre is priced from: each row's two nearest centres, kept for each slot."""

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
COST, REACH, HORIZON = range(3)

MOST_BYTES, CPU_CACHE = 2**30, 2**24
_FIXED_LAYERS = 4  # the float64 that `ranks` and `labels` take for each row

_Ranks = tuple[Vector, Vector, Vector, Vector, Vector]  # three spans, then two labels


class Cache(NamedTuple):
    """With `doubt`, each price leaves the clusters' exact sizes in the last row of `sizes`: a move
    that brings a row that near to a tie is priced outright."""

    blocks: Floats
    weights: Floats
    ends: Floats  # [feature][lowest, highest][block]
    total_weight: float
    r: float
    exponent: float
    doubt: float
    way_mask: int  # a centre's spans are kept in the way `center & way_mask`, which others share
    centers: Floats  # [slot][k][feature]
    spans: Floats  # [slot][way][row]
    tenants: Array  # [slot][way][block]: whose spans those are, or −1
    ranks: Floats  # [slot][the spans to the FIRST and _SECOND, a floor for the _REST][row]
    labels: Array  # [slot][FIRST, _SECOND][row]
    floors: Floats  # [slot][k][block]: no row of the block is nearer to the centre
    summaries: Floats  # [slot][COST, the greatest FIRST, the greatest _REST][block]
    sizes: Array  # [slot][k], and a last row of scratch


CACHE = layout(
    Cache,
    **dict.fromkeys(("total_weight", "r", "exponent", "doubt"), float64),
    **dict.fromkeys(("blocks", "ends", "centers", "spans"), float64[:, :, ::1]),
    **dict.fromkeys(("ranks", "floors", "summaries"), float64[:, :, ::1]),
    **dict.fromkeys(("tenants", "labels"), int32[:, :, ::1]),
    weights=float64[::1],
    way_mask=int64,
    sizes=int64[:, ::1],
)


def least_bytes(rows: int, k: int, slots: int) -> float:
    return 8 * slots * rows * (_FIXED_LAYERS + 1 + k / LANES)


def new_cache(
    blocks: Floats, weights: Floats, k: int, r: float, exponent: float, doubt: float, slots: int
) -> Cache:
    """Spans get as many ways as fit in the CPU's cache, or in a few times the data's memory."""
    (count, features, _), rows = blocks.shape, len(weights)
    room = min(max(CPU_CACHE, 4 * blocks.nbytes), MOST_BYTES) // (slots * weights.nbytes)
    ways = 1 << (max(room - _FIXED_LAYERS, 1).bit_length() - 1)
    width = block_count(count) * LANES
    ends = aligned_zeros((features, 2, width), np.float64)
    summaries = aligned_zeros((slots, 3, width), np.float64)
    ends[:, 0, :count], ends[:, 1, :count] = blocks.min(axis=2).T, blocks.max(axis=2).T
    summaries[:, REACH:] = math.nan  # no move reaches the blocks that only fill a vector
    return Cache(
        blocks,
        weights,
        ends,
        float(weights.sum()),
        r,
        exponent,
        float(doubt),
        way_mask=ways - 1,
        centers=np.empty((slots, k, features)),
        spans=aligned((slots, min(ways, k), rows), np.float64),
        tenants=aligned((slots, min(ways, k), width), np.int32),
        ranks=aligned((slots, 3, rows), np.float64),
        labels=aligned((slots, 2, rows), np.int32),
        floors=aligned_zeros((slots, k, width), np.float64),
        summaries=summaries,
        sizes=np.empty((slots + 1, k), np.int64),
    )


@inlined
def spans_to(cache: Cache, slot: int, block: int, center: int) -> Vector:
    """The spans from a block's rows to a centre, measured unless they are still kept."""
    way = natural(center & cache.way_mask)
    if cache.tenants[slot, way, block] == center:
        return load(cache.spans, (slot, way, block * LANES))
    span = reduced_distances(cache.blocks, block, cache.centers[slot], center, cache.r)
    store(cache.spans, (slot, way, block * LANES), span)
    cache.tenants[slot, way, block], cache.floors[slot, center, block] = center, least(span)
    return span


@inlined
def ranks_of(cache: Cache, slot: int, block: int) -> _Ranks:
    return (
        load(cache.ranks, (slot, FIRST, block * LANES)),
        load(cache.ranks, (slot, _SECOND, block * LANES)),
        load(cache.ranks, (slot, _REST, block * LANES)),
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
def rank_blocks(context: int, slot: int, at: int, chosen: int, moved: int) -> None:
    """Bring blocks up to date with a moved centre, or with all for −1. They are bits from `at`."""
    cache = unpack(context, CACHE)
    summary = cache.summaries[slot]
    while chosen:
        block, chosen = natural(at + lowest_bit(chosen)), chosen & (chosen - 1)
        first, second, rest, owner, runner_up = _ranked(cache, slot, block, moved)
        row, weight = block * LANES, load(cache.weights, block * LANES)
        recount(load(cache.labels, (slot, FIRST, row)), owner, weight, cache.sizes[slot])
        summary[COST, block] = total(weight * raised(first, cache.exponent))
        summary[REACH, block], summary[HORIZON, block] = greatest(first), greatest(rest)
        store(cache.ranks, (slot, FIRST, row), first)
        store(cache.ranks, (slot, _SECOND, row), second)
        store(cache.ranks, (slot, _REST, row), rest)
        store(cache.labels, (slot, FIRST, row), owner)
        store(cache.labels, (slot, _SECOND, row), runner_up)


@inlined
def _ranked(cache: Cache, slot: int, block: int, moved: int) -> _Ranks:
    if moved >= 0:
        span = spans_to(cache, slot, block, moved)
        first, second, rest, owner, runner_up = ranks_of(cache, slot, block)
        # The nearest and the next among the other centres; the next may be only a floor.
        owned, placed = owner == moved, (owner == moved) | (runner_up == moved)
        first, owner = select(owned, second, first), select(owned, runner_up, owner)
        second = select(placed, rest, second)
        if not mask_bits((span == first) | (span == second) | (placed & (span > second))):
            return _insert((first, second, rest, owner, runner_up), span, moved)
    far, none = broadcast(math.inf, cache.ranks), broadcast(0, cache.labels)
    found, horizon = (far, far, far, none, none), math.inf
    for center in range(cache.sizes.shape[1]):
        if cache.floors[slot, center, block] <= horizon:
            found = _insert(found, spans_to(cache, slot, block, center), center)
            horizon = greatest(found[_REST])
    return found


@inlined
def _insert(ranks: _Ranks, span: Vector, center: int) -> _Ranks:
    first, second, rest, owner, runner_up = ranks
    return (
        minimum(span, first),
        minimum(maximum(span, first), second),
        minimum(maximum(span, second), rest),
        select(span < first, center, owner),
        select(span < first, owner, select(span < second, center, runner_up)),
    )
