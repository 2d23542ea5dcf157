"""Pricing a move of one coordinate of one centre in O(n), from cached spans.

Applying a move recomputes that centre's spans outright. So no rounding builds up, and the cache
depends on the candidate alone, not on the moves that led to it.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import float64, int32, int64

from swarmkit.clustering.center_pricing import unflatten
from swarmkit.core.arrays import Array, Floats
from swarmkit.core.problem import Moves
from swarmkit.kernels import layout, leaf, unpack
from swarmkit.kernels.blocks import aligned
from swarmkit.kernels.minkowski import raised, spans_to_one
from swarmkit.kernels.simd import (
    LANES,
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
_TRUSTED_STEP = 1e5  # a step this many times the mean span cancels too many digits


class _Cache(NamedTuple):
    blocks: Floats
    weights: Floats
    total_weight: float
    r: float
    exponent: float
    centers: Floats  # [slot][k][d]
    spans: Floats  # [slot][k][row]
    least: Floats  # [slot][nearest, runner-up][row]
    labels: Array  # likewise
    sizes: Array  # [slot][k], and a last row of scratch


_CACHE = layout(
    _Cache,
    blocks=float64[:, :, ::1],
    weights=float64[::1],
    total_weight=float64,
    r=float64,
    exponent=float64,
    centers=float64[:, :, ::1],
    spans=float64[:, :, ::1],
    least=float64[:, :, ::1],
    labels=int32[:, :, ::1],
    sizes=int64[:, ::1],
)


def center_moves(
    blocks: Floats, weights: Floats, k: int, r: float, exponent: float, slots: int
) -> Moves | None:
    """None for a norm other than 1 and 2, and where the caches would pass 1 GiB."""
    rows = len(weights)
    if r not in (1, 2) or 8 * slots * (k + 3) * rows > _MOST_BYTES:
        return None
    cache = _Cache(
        blocks,
        weights,
        float(weights.sum()),
        r,
        exponent,
        centers=np.empty((slots, k, blocks.shape[1])),
        spans=aligned((slots, k, rows), np.float64),
        least=aligned((slots, 2, rows), np.float64),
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
    for row in range(len(cache.weights)):
        cache.labels[slot, 0, row] = 0
        cache.sizes[slot, 0] += cache.weights[row] > 0
    _refresh(context, slot, 0, k)


@leaf
def _apply(context: int, slot: int, x: Floats, index: int, new: float) -> None:
    cache = unpack(context, _CACHE)
    center, feature = divmod(index, cache.blocks.shape[1])
    cache.centers[slot, center, feature] = new
    _refresh(context, slot, center, center + 1)


@leaf
def _refresh(context: int, slot: int, start: int, stop: int) -> None:
    """Recompute the spans to some centres, then each row's two nearest and the clusters' sizes."""
    blocks, weights, _, r, _, centers, spans, least, labels, sizes = unpack(context, _CACHE)
    for block in range(len(blocks)):
        at = block * LANES
        for center in range(start, stop):
            store(spans, (slot, center, at), spans_to_one(blocks, block, centers[slot], center, r))
        first = second = broadcast(math.inf, blocks)
        owner = runner_up = broadcast(0, labels)
        for center in range(sizes.shape[1]):
            span = load(spans, (slot, center, at))
            runner_up = select(span < first, owner, select(span < second, center, runner_up))
            owner = select(span < first, center, owner)
            first, second = minimum(span, first), minimum(maximum(span, first), second)
        movers = mask_bits((owner != load(labels, (slot, 0, at))) & (load(weights, at) > 0))
        while movers:
            sizes[slot, labels[slot, 0, at + lowest_bit(movers)]] -= 1
            sizes[slot, lane(owner, lowest_bit(movers))] += 1
            movers &= movers - 1
        store(least, (slot, 0, at), first)
        store(least, (slot, 1, at), second)
        store(labels, (slot, 0, at), owner)
        store(labels, (slot, 1, at), runner_up)


@leaf
def _price(
    context: int, slot: int, x: Floats, value: float, index: int, new: float
) -> tuple[float, float]:
    cache = unpack(context, _CACHE)
    center, feature = divmod(index, cache.blocks.shape[1])
    cost, empty = _price_by_difference(context, slot, center, feature, new)
    step = abs(new - x[index])
    step_span = step * step if cache.r == 2 else step
    mean_cost = cost / cache.total_weight
    mean_span = mean_cost if cache.exponent == 1 else mean_cost ** (1 / cache.exponent)
    if step_span > _TRUSTED_STEP * mean_span:
        _apply(context, slot, x, index, new)
        cost, empty = _price_by_difference(context, slot, center, feature, new)
        _apply(context, slot, x, index, x[index])
    return cost, empty


@leaf
def _price_by_difference(
    context: int, slot: int, center: int, feature: int, new: float
) -> tuple[float, float]:
    blocks, weights, _, r, exponent, centers, spans, least, labels, sizes = unpack(context, _CACHE)
    old, scratch, k = centers[slot, center, feature], len(sizes) - 1, sizes.shape[1]
    for j in range(k):
        sizes[scratch, j] = sizes[slot, j]
    costs = broadcast(0, blocks)
    for block in range(len(blocks)):
        at = block * LANES
        column, weight = load(blocks, (block, feature)), load(weights, at)
        before, after = column - old, column - new
        change = (old - new) * (after + before) if r == 2 else abs(after) - abs(before)
        span = maximum(load(spans, (slot, center, at)) + change, 0.0)
        owned = load(labels, (slot, 0, at)) == center
        rival_span = select(owned, load(least, (slot, 1, at)), load(least, (slot, 0, at)))
        costs = fma(weight, raised(minimum(span, rival_span), exponent), costs)

        rival = select(owned, load(labels, (slot, 1, at)), load(labels, (slot, 0, at)))
        won = (span < rival_span) | ((span == rival_span) & (rival > center))
        movers = mask_bits(weight > 0) & (mask_bits(won) ^ mask_bits(owned))
        while movers:
            row = at + lowest_bit(movers)
            leaves = int(labels[slot, 0, row] == center)
            sizes[scratch, labels[slot, leaves, row]] += 2 * leaves - 1
            sizes[scratch, center] -= 2 * leaves - 1
            movers &= movers - 1
    empty = 0.0
    for j in range(k):
        empty += sizes[scratch, j] == 0
    return total(costs), empty
