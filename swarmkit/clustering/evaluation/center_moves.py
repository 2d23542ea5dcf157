"""Evaluating a move of one coordinate of one centre in O(n) at most, from cached distances.

A block of rows is skipped where a lower bound shows that the centre is not, and will not be, the
nearest for any of them. Bounds decide nothing else, and applying a move recomputes the distances.
So no rounding builds up, and a value depends on the candidate alone, not on the moves before it.
"""

from swarmkit.clustering.evaluation.center_cache import (
    CACHE,
    COST,
    CPU_CACHE,
    FIRST,
    FIRST_RADIUS,
    MOST_BYTES,
    REST_RADIUS,
    Cache,
    distances_to,
    least_bytes,
    nearest_of,
    new_cache,
    recount,
    update_blocks,
)
from swarmkit.clustering.evaluation.centers import MinkowskiOfCenters, unflatten
from swarmkit.core.arrays import Floats
from swarmkit.core.objective import Moves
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
_SLACK = 1e-9  # keeps a lower bound below any rounding


def center_moves(objective: MinkowskiOfCenters, slots: int, tie_tolerance: float) -> Moves | None:
    """None for a norm other than 1 and 2, and where the caches would be too large."""
    needed = least_bytes(len(objective.weights), objective.k, slots)
    if objective.r not in (1, 2) or needed > MOST_BYTES:
        return None
    may_copy = objective.blocks.nbytes <= max(CPU_CACHE, needed)
    blocks, weights = objective.sorted_blocks if may_copy else (objective.blocks, objective.weights)
    cache = new_cache(
        blocks, weights, objective.k, objective.r, objective.exponent, tie_tolerance, slots
    )
    return Moves(cache, _load, _evaluate_change, _apply, most_changes=1)


@leaf
def _load(context: int, slot: int, x: Floats) -> None:
    cache = unpack(context, CACHE)
    unflatten(x, cache.centers[slot])
    for center in range(cache.sizes.shape[1]):
        cache.sizes[slot, center] = 0
    for block in range(len(cache.blocks)):
        for center in range(cache.sizes.shape[1]):
            cache.lower_bounds[slot, center, block] = 0.0
        for line in range(cache.tags.shape[1]):
            cache.tags[slot, line, block] = -1
        store(cache.labels, (slot, FIRST, block * LANES), broadcast(0, cache.labels))
        cache.sizes[slot, 0] += bit_count(mask_bits(load(cache.weights, block * LANES) > 0))
        update_blocks(context, slot, block, 1, -1)


@leaf
def _apply(context: int, slot: int, x: Floats, index: int, new: float) -> None:
    cache = unpack(context, CACHE)
    center, feature = divmod(natural(index), natural(cache.blocks.shape[1]))
    old, cache.centers[slot, center, feature] = cache.centers[slot, center, feature], new
    for at in range(0, len(cache.blocks), LANES):
        place = slot, center & cache.line_mask, at
        tags = load(cache.tags, place)
        store(cache.tags, place, select(tags == center, -1, tags))
        lower_bounds = _lower_bounds(cache, slot, center, at, feature, old, new)
        store(cache.lower_bounds, (slot, center, at), lower_bounds)
        near = mask_bits(lower_bounds <= load(cache.summaries, (slot, REST_RADIUS, at)))
        update_blocks(context, slot, at, near, center)


@inlined
def _change(column: Vector, old: float, new: float, r: float) -> Vector:
    """What a move adds to the distances of rows with these values. It is monotonic in them."""
    before, after = column - old, column - new
    return (old - new) * (after + before) if r == 2 else abs(after) - abs(before)


@inlined
def _lower_bounds(
    cache: Cache, slot: int, center: int, at: int, feature: int, old: float, new: float
) -> Vector:
    """For a vector of blocks, a lower bound on the centre's distances before and after a move."""
    change = _change(load(cache.extremes, (feature, int(new > old), at)), old, new, cache.r)
    lower_bounds = load(cache.lower_bounds, (slot, center, at))
    return (1 - _SLACK) * lower_bounds + (1 + _SLACK) * minimum(change, 0.0)


@leaf
def _evaluate_change(
    context: int, slot: int, x: Floats, value: float, index: int, new: float
) -> tuple[float, float]:
    cache, step = unpack(context, CACHE), abs(new - x[index])
    resolution = _CANCELLING * (step * step if cache.r == 2 else step)
    least_cost = cache.total_weight * (
        resolution if cache.exponent == 1 else resolution**cache.exponent
    )
    former_cost, (difference, is_safe) = _cost(cache, slot), _cost_change(context, slot, index, new)
    cost = former_cost + difference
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
def _cost_change(context: int, slot: int, index: int, new: float) -> tuple[float, bool]:
    """What a move adds to the cost, and whether the clusters need no counting."""
    cache = unpack(context, CACHE)
    center, feature = divmod(natural(index), natural(cache.blocks.shape[1]))
    old = cache.centers[slot, center, feature]
    changes, taken, held = broadcast(0, cache.blocks), 0, 0
    for at in range(0, len(cache.blocks), LANES):
        near = _affected(cache, slot, center, at, feature, old, new)
        tags = load(cache.tags, (slot, center & cache.line_mask, at))
        evicted = near & mask_bits(tags != center)
        if evicted:
            _measure_blocks(context, slot, at, evicted, center)
        while near:
            block, near = natural(at + lowest_bit(near)), near & (near - 1)
            distance = _moved_distances(cache, slot, block, center, feature, old, new)[0]
            first, second, _, owner, _ = nearest_of(cache, slot, block)
            weight = load(cache.weights, block * LANES)
            rival_distance = select(owner == center, second, first)
            costs = raised(minimum(distance, rival_distance), cache.exponent)
            changes = fma(weight, costs - raised(first, cache.exponent), changes)
            taken += bit_count(mask_bits(distance <= first) & ~mask_bits(owner == center))
            held = held or mask_bits((distance < rival_distance) & (weight > 0))
    # No cluster is empty if the moved centre holds a row, and takes fewer than the others have.
    is_safe = held != 0 and not cache.tie_tolerance
    for other in range(cache.sizes.shape[1]):
        is_safe &= (other == center) | (cache.sizes[slot, other] > taken)
    return total(changes), is_safe


@leaf
def _count_empty(context: int, slot: int, index: int, new: float) -> tuple[int, int]:
    """The empty clusters after the move just evaluated, and whether a row comes close to a tie."""
    cache = unpack(context, CACHE)
    center, feature = divmod(natural(index), natural(cache.blocks.shape[1]))
    old, sizes = cache.centers[slot, center, feature], cache.sizes[-1]
    empty = close = 0
    for cluster in range(len(sizes)):
        sizes[cluster] = cache.sizes[slot, cluster]
    for at in range(0, len(cache.blocks), LANES):
        near = _affected(cache, slot, center, at, feature, old, new)
        while near:
            block, near = natural(at + lowest_bit(near)), near & (near - 1)
            distance, change = _moved_distances(cache, slot, block, center, feature, old, new)
            first, second, _, owner, runner_up = nearest_of(cache, slot, block)
            owned = owner == center
            rival_distance, rival = select(owned, second, first), select(owned, runner_up, owner)
            won = (distance < rival_distance) | ((distance == rival_distance) & (rival > center))
            recount(owner, select(won, center, rival), load(cache.weights, block * LANES), sizes)
            if cache.tie_tolerance:
                close |= mask_bits(
                    abs(distance - rival_distance) <= cache.tie_tolerance * (distance + abs(change))
                )
    for size in sizes:
        empty += size == 0
    return empty, close


@inlined
def _affected(
    cache: Cache, slot: int, center: int, at: int, feature: int, old: float, new: float
) -> int:
    """As bits from `at`, the blocks in which the centre may be a row's nearest."""
    lower_bounds = _lower_bounds(cache, slot, center, at, feature, old, new)
    return mask_bits(lower_bounds <= load(cache.summaries, (slot, FIRST_RADIUS, at)))


@leaf
def _measure_blocks(context: int, slot: int, at: int, chosen: int, center: int) -> None:
    cache = unpack(context, CACHE)
    while chosen:
        distances_to(cache, slot, natural(at + lowest_bit(chosen)), center)
        chosen &= chosen - 1


@inlined
def _moved_distances(
    cache: Cache, slot: int, block: int, center: int, feature: int, old: float, new: float
) -> tuple[Vector, Vector]:
    change = _change(load(cache.blocks, (block, feature)), old, new, cache.r)
    kept = load(cache.distances, (slot, center & cache.line_mask, block * LANES))
    return maximum(kept + change, 0.0), change
