"""Pricing a move of one coordinate of one centre in O(n), from cached spans.

Applying a move recomputes that centre's spans outright. So no rounding builds up, and a price
depends on the candidate alone, not on the moves that led to it.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import float64, int32, int64

from swarmkit.clustering.pricing.centers import unflatten
from swarmkit.core.arrays import Array, Floats
from swarmkit.core.problem import Moves
from swarmkit.kernels import inlined, layout, leaf, unpack
from swarmkit.kernels.blocks import aligned
from swarmkit.kernels.minkowski import raised, spans_to_one
from swarmkit.kernels.simd import (
    LANES,
    Vector,
    bit_count,
    broadcast,
    fma,
    lane,
    load,
    lowest_bit,
    mask_bits,
    maximum,
    minimum,
    select,
    store,
    total,
)

_MOST_BYTES = 2**30
# With so few variables, a full evaluation is quicker than reading a cache from main memory.
_FEW_VARIABLES, _CPU_CACHE = 64, 2**24
_TRUSTED_STEP = 1e5  # a step this many times the mean span cancels too many digits


class _Cache(NamedTuple):
    blocks: Floats
    weights: Floats
    total_weight: float
    r: float
    exponent: float
    doubt: float
    centers: Floats  # [slot][k][d]
    spans: Floats  # [slot][k][row]
    least: Floats  # [slot][nearest, runner-up, a bound on the rest][row]
    labels: Array  # [slot][nearest, runner-up][row]
    sizes: Array  # [slot][k], and a last row of scratch


_CACHE = layout(
    _Cache,
    blocks=float64[:, :, ::1],
    weights=float64[::1],
    total_weight=float64,
    r=float64,
    exponent=float64,
    doubt=float64,
    centers=float64[:, :, ::1],
    spans=float64[:, :, ::1],
    least=float64[:, :, ::1],
    labels=int32[:, :, ::1],
    sizes=int64[:, ::1],
)


def center_moves(
    blocks: Floats, weights: Floats, k: int, r: float, exponent: float, slots: int, doubt: float = 0
) -> Moves | None:
    """None for a norm other than 1 and 2, and where the caches would be too large to pay.

    With `doubt`, each price leaves the clusters' exact sizes in the last row of `sizes`: a move
    that brings a row that near to a tie is priced outright.
    """
    rows = len(weights)
    most_bytes = _MOST_BYTES if k * blocks.shape[1] > _FEW_VARIABLES else _CPU_CACHE
    if r not in (1, 2) or 8 * slots * (k + 4) * rows > most_bytes:
        return None
    cache = _Cache(
        blocks,
        weights,
        float(weights.sum()),
        r,
        exponent,
        float(doubt),
        centers=np.empty((slots, k, blocks.shape[1])),
        spans=aligned((slots, k, rows), np.float64),
        least=aligned((slots, 3, rows), np.float64),
        labels=aligned((slots, 2, rows), np.int32),
        sizes=np.empty((slots + 1, k), np.int64),
    )
    return Moves(cache, _load, _price, _apply)


@leaf
def _load(context: int, slot: int, x: Floats) -> None:
    cache = unpack(context, _CACHE)
    k = cache.sizes.shape[1]
    unflatten(x, cache.centers[slot])
    for center in range(k):
        cache.sizes[slot, center] = 0
    for block in range(len(cache.blocks)):
        for center in range(k):
            _measure(cache, slot, block, center)
        for row in range(block * LANES, (block + 1) * LANES):
            cache.labels[slot, 0, row] = 0
            cache.sizes[slot, 0] += cache.weights[row] > 0
        _rank_all(context, slot, block * LANES)


@leaf
def _apply(context: int, slot: int, x: Floats, index: int, new: float) -> None:
    cache = unpack(context, _CACHE)
    center, feature = divmod(index, cache.blocks.shape[1])
    cache.centers[slot, center, feature] = new
    for block in range(len(cache.blocks)):
        span = _measure(cache, slot, block, center)
        if not _rank_one(cache, slot, block * LANES, center, span):
            _rank_all(context, slot, block * LANES)


@inlined
def _measure(cache: _Cache, slot: int, block: int, center: int) -> Vector:
    span = spans_to_one(cache.blocks, block, cache.centers[slot], center, cache.r)
    store(cache.spans, (slot, center, block * LANES), span)
    return span


@inlined
def _rank_one(cache: _Cache, slot: int, at: int, center: int, span: Vector) -> bool:
    """Rank a moved centre against a block's two nearest. False if that does not settle it."""
    least, labels = cache.least, cache.labels
    first, second = load(least, (slot, 0, at)), load(least, (slot, 1, at))
    rest = load(least, (slot, 2, at))
    owner, runner_up = load(labels, (slot, 0, at)), load(labels, (slot, 1, at))
    placed = (owner == center) | (runner_up == center)
    # The nearest and the next among the other centres; the next may be only a bound.
    near = select(owner == center, second, first)
    near_label = select(owner == center, runner_up, owner)
    far = select(placed, rest, second)
    if mask_bits((span == near) | (span == far) | (placed & (span > far))):
        return False
    runner_up = select(span < near, near_label, select(span < far, center, runner_up))
    second, rest = minimum(maximum(span, near), far), minimum(maximum(span, far), rest)
    owner = select(span < near, center, near_label)
    _keep(cache, slot, at, (minimum(span, near), second, rest), owner, runner_up)
    return True


@leaf
def _rank_all(context: int, slot: int, at: int) -> None:
    cache = unpack(context, _CACHE)
    first = second = rest = broadcast(math.inf, cache.spans)
    owner = runner_up = broadcast(0, cache.labels)
    for center in range(cache.sizes.shape[1]):
        span = load(cache.spans, (slot, center, at))
        runner_up = select(span < first, owner, select(span < second, center, runner_up))
        owner = select(span < first, center, owner)
        rest = minimum(maximum(span, second), rest)
        first, second = minimum(span, first), minimum(maximum(span, first), second)
    _keep(cache, slot, at, (first, second, rest), owner, runner_up)


@inlined
def _keep(
    cache: _Cache, slot: int, at: int, spans: Vector, owner: Vector, runner_up: Vector
) -> None:
    labels = cache.labels
    movers = mask_bits((owner != load(labels, (slot, 0, at))) & (load(cache.weights, at) > 0))
    while movers:
        cache.sizes[slot, labels[slot, 0, at + lowest_bit(movers)]] -= 1
        cache.sizes[slot, lane(owner, lowest_bit(movers))] += 1
        movers &= movers - 1
    store(labels, (slot, 0, at), owner)
    store(labels, (slot, 1, at), runner_up)
    store(cache.least, (slot, 0, at), spans[0])
    store(cache.least, (slot, 1, at), spans[1])
    store(cache.least, (slot, 2, at), spans[2])


@leaf
def _price(
    context: int, slot: int, x: Floats, value: float, index: int, new: float
) -> tuple[float, float]:
    cache = unpack(context, _CACHE)
    center, feature = divmod(index, cache.blocks.shape[1])
    cost, empty, close = _price_by_difference(context, slot, center, feature, new)
    step = abs(new - x[index])
    step_span = step * step if cache.r == 2 else step
    mean_cost = cost / cache.total_weight
    mean_span = mean_cost if cache.exponent == 1 else mean_cost ** (1 / cache.exponent)
    if close or step_span > _TRUSTED_STEP * mean_span:
        _apply(context, slot, x, index, new)
        cost, empty, _ = _price_by_difference(context, slot, center, feature, new)
        _apply(context, slot, x, index, x[index])
    return cost, empty


@leaf
def _price_by_difference(
    context: int, slot: int, center: int, feature: int, new: float
) -> tuple[float, float, int]:
    cache = unpack(context, _CACHE)
    costs = broadcast(0, cache.blocks)
    taken = held = close = 0
    for block in range(len(cache.blocks)):
        span, change, rival_span, owned = _contest(cache, slot, block, center, feature, new)
        weight = load(cache.weights, block * LANES)
        costs = fma(weight, raised(minimum(span, rival_span), cache.exponent), costs)
        taken += bit_count(mask_bits((span <= rival_span) & ~owned))
        held |= mask_bits((span < rival_span) & (weight > 0))
        if cache.doubt:
            close |= mask_bits(abs(span - rival_span) <= cache.doubt * (span + abs(change)))
    # No cluster is empty if the moved centre holds a row, and takes fewer than the others have.
    is_safe = held != 0 and not cache.doubt
    for other in range(cache.sizes.shape[1]):
        is_safe &= (other == center) | (cache.sizes[slot, other] > taken)
    empty = 0.0 if is_safe else _count_empty(context, slot, center, feature, new)
    return total(costs), empty, close


@inlined
def _contest(
    cache: _Cache, slot: int, block: int, center: int, feature: int, new: float
) -> tuple[Vector, Vector, Vector, Vector]:
    """The spans to the moved centre, their change, the least to another, and the rows it had."""
    at, old = block * LANES, cache.centers[slot, center, feature]
    column = load(cache.blocks, (block, feature))
    before, after = column - old, column - new
    change = (old - new) * (after + before) if cache.r == 2 else abs(after) - abs(before)
    span = maximum(load(cache.spans, (slot, center, at)) + change, 0.0)
    owned = load(cache.labels, (slot, 0, at)) == center
    rival_span = select(owned, load(cache.least, (slot, 1, at)), load(cache.least, (slot, 0, at)))
    return span, change, rival_span, owned


@leaf
def _count_empty(context: int, slot: int, center: int, feature: int, new: float) -> float:
    cache = unpack(context, _CACHE)
    labels, sizes = cache.labels, cache.sizes[-1]
    for j in range(len(sizes)):
        sizes[j] = cache.sizes[slot, j]
    for block in range(len(cache.blocks)):
        at = block * LANES
        span, _, rival_span, owned = _contest(cache, slot, block, center, feature, new)
        rival = select(owned, load(labels, (slot, 1, at)), load(labels, (slot, 0, at)))
        won = (span < rival_span) | ((span == rival_span) & (rival > center))
        movers = mask_bits(load(cache.weights, at) > 0) & (mask_bits(won) ^ mask_bits(owned))
        while movers:
            row = at + lowest_bit(movers)
            leaves = int(labels[slot, 0, row] == center)
            sizes[labels[slot, leaves, row]] += 2 * leaves - 1
            sizes[center] -= 2 * leaves - 1
            movers &= movers - 1
    empty = 0.0
    for size in sizes:
        empty += size == 0
    return empty
