"""Pricing a move of one coordinate of one centre in O(n) at most, from cached spans.

A move passes over the blocks of rows that the centre cannot reach. Floors only decide what is
skipped, and applying a move measures spans outright. So no rounding builds up, and a price depends
on the candidate alone, not on the moves that led to it.
"""

from swarmkit.clustering.pricing.center_ranks import (
    CACHE,
    COST,
    CPU_CACHE,
    FIRST,
    HORIZON,
    MOST_BYTES,
    REACH,
    Cache,
    least_bytes,
    new_cache,
    rank_blocks,
    ranks_of,
    recount,
    spans_to,
)
from swarmkit.clustering.pricing.centers import CenterPricing, unflatten
from swarmkit.core.arrays import Floats
from swarmkit.core.problem import Moves
from swarmkit.kernels import inlined, leaf, unpack
from swarmkit.kernels.arrays import natural
from swarmkit.kernels.minkowski import raised
from swarmkit.kernels.vectors.simd import (
    LANES,
    Vector,
    bit_count,
    broadcast,
    fma,
    load,
    lowest_bit,
    mask_bits,
    maximum,
    minimum,
    select,
    store,
    total,
)

_CANCELLING = 1e-5  # a result below this share of its terms has lost too many digits
_SLACK = 1e-9  # keeps a floor below any rounding


def center_moves(pricing: CenterPricing, slots: int, doubt: float) -> Moves | None:
    """None for a norm other than 1 and 2, and where the caches would be too large."""
    needed = least_bytes(len(pricing.weights), pricing.k, slots)
    if pricing.r not in (1, 2) or needed > MOST_BYTES:
        return None
    may_copy = pricing.blocks.nbytes <= max(CPU_CACHE, needed)
    blocks, weights = pricing.gathered if may_copy else (pricing.blocks, pricing.weights)
    cache = new_cache(blocks, weights, pricing.k, pricing.r, pricing.exponent, doubt, slots)
    return Moves(cache, _load, _price, _apply)


@leaf
def _load(context: int, slot: int, x: Floats) -> None:
    cache = unpack(context, CACHE)
    unflatten(x, cache.centers[slot])
    for center in range(cache.sizes.shape[1]):
        cache.sizes[slot, center] = 0
    for block in range(len(cache.blocks)):
        for center in range(cache.sizes.shape[1]):
            cache.floors[slot, center, block] = 0.0
        for way in range(cache.tenants.shape[1]):
            cache.tenants[slot, way, block] = -1
        store(cache.labels, (slot, FIRST, block * LANES), broadcast(0, cache.labels))
        cache.sizes[slot, 0] += bit_count(mask_bits(load(cache.weights, block * LANES) > 0))
        rank_blocks(context, slot, block, 1, -1)


@leaf
def _apply(context: int, slot: int, x: Floats, index: int, new: float) -> None:
    cache = unpack(context, CACHE)
    center, feature = divmod(natural(index), natural(cache.blocks.shape[1]))
    old, cache.centers[slot, center, feature] = cache.centers[slot, center, feature], new
    for at in range(0, len(cache.blocks), LANES):
        place = slot, center & cache.way_mask, at
        tenants = load(cache.tenants, place)
        store(cache.tenants, place, select(tenants == center, -1, tenants))
        floors = _floors(cache, slot, center, at, feature, old, new)
        store(cache.floors, (slot, center, at), floors)
        near = mask_bits(floors <= load(cache.summaries, (slot, HORIZON, at)))
        rank_blocks(context, slot, at, near, center)


@inlined
def _change(column: Vector, old: float, new: float, r: float) -> Vector:
    """What a move adds to the spans of rows with these values. It is monotonic in them."""
    before, after = column - old, column - new
    return (old - new) * (after + before) if r == 2 else abs(after) - abs(before)


@inlined
def _floors(
    cache: Cache, slot: int, center: int, at: int, feature: int, old: float, new: float
) -> Vector:
    """For a vector of blocks, a floor for the centre's spans both before and after a move."""
    change = _change(load(cache.ends, (feature, int(new > old), at)), old, new, cache.r)
    floors = load(cache.floors, (slot, center, at))
    return (1 - _SLACK) * floors + (1 + _SLACK) * minimum(change, 0.0)


@leaf
def _price(
    context: int, slot: int, x: Floats, value: float, index: int, new: float
) -> tuple[float, float]:
    cache, step = unpack(context, CACHE), abs(new - x[index])
    blur = _CANCELLING * (step * step if cache.r == 2 else step)
    least_cost = cache.total_weight * (blur if cache.exponent == 1 else blur**cache.exponent)
    former_cost, (rise, is_safe) = _cost(cache, slot), _rise(context, slot, index, new)
    cost = former_cost + rise
    empty, close = (0, 0) if is_safe else _count_empty(context, slot, index, new)
    if close or cost < max(least_cost, _CANCELLING * former_cost):
        _apply(context, slot, x, index, new)
        cost, empty = _cost(cache, slot), 0
        for cluster in range(cache.sizes.shape[1]):
            cache.sizes[-1, cluster] = cache.sizes[slot, cluster]
            empty += cache.sizes[slot, cluster] == 0
        _apply(context, slot, x, index, x[index])
    return cost, float(empty)


@inlined
def _cost(cache: Cache, slot: int) -> float:
    costs = broadcast(0, cache.blocks)
    for at in range(0, len(cache.blocks), LANES):
        costs += load(cache.summaries, (slot, COST, at))
    return total(costs)


@inlined
def _rise(context: int, slot: int, index: int, new: float) -> tuple[float, bool]:
    """What a move adds to the cost, and whether the clusters need no counting."""
    cache = unpack(context, CACHE)
    center, feature = divmod(natural(index), natural(cache.blocks.shape[1]))
    old = cache.centers[slot, center, feature]
    rises, taken, held = broadcast(0, cache.blocks), 0, 0
    for at in range(0, len(cache.blocks), LANES):
        near = _reached(cache, slot, center, at, feature, old, new)
        tenants = load(cache.tenants, (slot, center & cache.way_mask, at))
        evicted = near & mask_bits(tenants != center)
        if evicted:
            _measure_blocks(context, slot, at, evicted, center)
        while near:
            block, near = natural(at + lowest_bit(near)), near & (near - 1)
            span = _moved_spans(cache, slot, block, center, feature, old, new)[0]
            first, second, _, owner, _ = ranks_of(cache, slot, block)
            weight = load(cache.weights, block * LANES)
            rival_span = select(owner == center, second, first)
            costs = raised(minimum(span, rival_span), cache.exponent)
            rises = fma(weight, costs - raised(first, cache.exponent), rises)
            taken += bit_count(mask_bits(span <= first) & ~mask_bits(owner == center))
            held = held or mask_bits((span < rival_span) & (weight > 0))
    # No cluster is empty if the moved centre holds a row, and takes fewer than the others have.
    is_safe = held != 0 and not cache.doubt
    for other in range(cache.sizes.shape[1]):
        is_safe &= (other == center) | (cache.sizes[slot, other] > taken)
    return total(rises), is_safe


@leaf
def _count_empty(context: int, slot: int, index: int, new: float) -> tuple[int, int]:
    """The empty clusters after the move just priced, and whether a row comes close to a tie."""
    cache = unpack(context, CACHE)
    center, feature = divmod(natural(index), natural(cache.blocks.shape[1]))
    old, sizes = cache.centers[slot, center, feature], cache.sizes[-1]
    empty = close = 0
    for cluster in range(len(sizes)):
        sizes[cluster] = cache.sizes[slot, cluster]
    for at in range(0, len(cache.blocks), LANES):
        near = _reached(cache, slot, center, at, feature, old, new)
        while near:
            block, near = natural(at + lowest_bit(near)), near & (near - 1)
            span, change = _moved_spans(cache, slot, block, center, feature, old, new)
            first, second, _, owner, runner_up = ranks_of(cache, slot, block)
            owned = owner == center
            rival_span, rival = select(owned, second, first), select(owned, runner_up, owner)
            won = (span < rival_span) | ((span == rival_span) & (rival > center))
            recount(owner, select(won, center, rival), load(cache.weights, block * LANES), sizes)
            if cache.doubt:
                close |= mask_bits(abs(span - rival_span) <= cache.doubt * (span + abs(change)))
    for size in sizes:
        empty += size == 0
    return empty, close


@inlined
def _reached(
    cache: Cache, slot: int, center: int, at: int, feature: int, old: float, new: float
) -> int:
    """As bits from `at`, the blocks in which the centre may be a row's nearest."""
    floors = _floors(cache, slot, center, at, feature, old, new)
    return mask_bits(floors <= load(cache.summaries, (slot, REACH, at)))


@leaf
def _measure_blocks(context: int, slot: int, at: int, chosen: int, center: int) -> None:
    cache = unpack(context, CACHE)
    while chosen:
        spans_to(cache, slot, natural(at + lowest_bit(chosen)), center)
        chosen &= chosen - 1


@inlined
def _moved_spans(
    cache: Cache, slot: int, block: int, center: int, feature: int, old: float, new: float
) -> tuple[Vector, Vector]:
    change = _change(load(cache.blocks, (block, feature)), old, new, cache.r)
    kept = load(cache.spans, (slot, center & cache.way_mask, block * LANES))
    return maximum(kept + change, 0.0), change
