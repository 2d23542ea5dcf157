"""Hartigan's local search on a table, 32 rows at a time.

Moving a row x of weight w from cluster A to B changes the SSE by
w·(n_B / (n_B + w)·‖x − m_B‖² − n_A / (n_A − w)·‖x − m_A‖²), where n is a cluster's weight and m
its mean (Hartigan and Wong 1979). A sweep looks only at centres that moved in the last one, and
only in blocks within their reach; the rest are looked at where a row's bound allows a gain.
"""

from typing import TypeAlias

import numpy as np

from swarmkit.kernels import Array, inlined, leaf
from swarmkit.kernels.arrays import unsigned
from swarmkit.kernels.table import Table
from swarmkit.kernels.vectors.blocks import distances_to_four, distances_to_one
from swarmkit.kernels.vectors.simd import (
    LANES,
    Vector,
    broadcast,
    fma,
    greatest,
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
from swarmkit_kmeans.effort import Effort, spent
from swarmkit_kmeans.partition import (
    ACTIVE,
    CHANGED,
    DISTANCE,
    IDLE,
    JOIN,
    LEAVE,
    LISTED,
    MASS,
    OWN,
    RIVAL,
    SIZE,
    STIR,
    WANTED,
    Partition,
    features_of,
    measure,
    recenter,
    transfer,
)

Prices: TypeAlias = tuple[Vector, Vector, Vector, Vector]
"""Of a block's rows: DISTANCE, OWN, the least cost seen in another cluster, and that cluster."""

MOVING, FROZEN, LOOKING = range(3)
"""A sweep moves rows and centres, or only rows, or only brings the rows' costs up to date."""

_MARGIN = 1 - 1e-5  # a move must gain more than rounding could
_ROUGHLY = 1e-3  # of one cluster's share of the SSE
_NEGLIGIBLE = 0.15  # of the greatest stir
HOPE = 4  # what may be left to gain, in multiples of the last sweep's gain
_MOST_SWEEPS = 1000


@leaf
def descend(
    table: Table, part: Partition, effort: Effort, sse: float, bar: float, fully: bool
) -> float:
    """Sweep at the centres that moved most until little is gained, or `fully` until nothing is.

    Returns the SSE. If that looks to stay above `bar`, it gives up and leaves the costs stale.
    """
    negligible, roughly = (0.0, 0.0) if fully else (_NEGLIGIBLE, _ROUGHLY)
    for done in range(_MOST_SWEEPS):
        if spent(effort):
            break
        gain = sweep(table, part, effort, MOVING, negligible if done else 0.0)
        sse -= gain
        if sse < gain:  # so great a fall leaves few digits
            sse = measure(table, part)
        if not gain > max(roughly * sse / len(part.centers), (sse - bar) / HOPE):
            break
    if fully or sse > bar:
        return sse
    sweep(table, part, effort, LOOKING, 0.0)
    return measure(table, part)


@leaf
def sweep(table: Table, part: Partition, effort: Effort, mode: int, negligible: float) -> float:
    """Offer each row its best move, and return the gain."""
    active, gain = _activate(part, negligible), 0.0
    for group in range(len(table.boxes)):
        blocks = _mark_group(table, part, group, active)
        while blocks:
            block = group * LANES + lowest_bit(blocks)
            blocks &= blocks - 1
            gain += _visit(table, part, effort, block, mode)
    effort.passes += mode != LOOKING
    effort.work += active * len(table.boxes) * (table.rows.shape[1] + 4) + 200
    return gain


@inlined
def _activate(part: Partition, negligible: float) -> int:
    """List the changed clusters, but for those that can wait. Returns their number."""
    notes, clusters, active, most = part.notes, part.clusters, 0, 0.0
    for cluster in range(len(clusters)):
        notes[WANTED, cluster] = 0
        if notes[CHANGED, cluster]:
            most = max(most, clusters[cluster, STIR] ** 2 / clusters[cluster, SIZE])
    for cluster in range(len(clusters)):
        least = negligible * most * clusters[cluster, SIZE]
        if notes[CHANGED, cluster] and clusters[cluster, STIR] ** 2 >= least:
            notes[ACTIVE, active] = cluster
            notes[CHANGED, cluster] = clusters[cluster, STIR] = 0
            active += 1
    return active


@inlined
def _mark_group(table: Table, part: Partition, group: int, active: int) -> int:
    """Note which of 32 blocks each active centre matters to. Returns all such blocks, as bits."""
    notes, blocks = part.notes, 0
    for at in range(0, notes.shape[1], LANES):
        store(notes, (IDLE, at), load(part.near, (group, at)))
    for place in range(active):
        cluster = notes[ACTIVE, place]
        within = _within_reach(table, part, group, cluster)
        # A centre that has just left a block's reach may still have rows there.
        notes[WANTED, cluster] = within | part.near[group, cluster]
        notes[IDLE, cluster], part.near[group, cluster] = 0, within
        blocks |= notes[WANTED, cluster]
    return blocks_of(table, group, blocks)


@inlined
def blocks_of(table: Table, group: int, bits: int) -> int:
    """A group's bits, without those past the last block."""
    return bits & (1 << min(LANES, len(table.blocks) - group * LANES)) - 1


@inlined
def _box_distances(boxes: Array, group: int, centers: Array, center: int) -> Vector:
    """The squared distances from a centre to the boxes of 32 blocks."""
    features, distances = boxes.shape[1] // 2, broadcast(0, boxes)
    for feature in range(features):
        x = centers[center, feature]
        lower, upper = load(boxes, (group, feature)), load(boxes, (group, features + feature))
        gap = minimum(maximum(lower, x), upper) - x
        distances = fma(gap, gap, distances)
    return distances


@inlined
def _within_reach(table: Table, part: Partition, group: int, cluster: int) -> int:
    """Those of 32 blocks in which a row might cost less than the block's reach, as bits."""
    costs = _box_distances(table.boxes, group, part.centers, cluster) * part.clusters[cluster, JOIN]
    return mask_bits(costs <= load(part.reach, group * LANES))


@inlined
def _visit(table: Table, part: Partition, effort: Effort, block: int, mode: int) -> float:
    """Bring a block's costs up to date, and make its moves."""
    at, costs, reach = block * LANES, part.costs, part.reach[block]
    bound = load(costs, (RIVAL, at))
    distance, own = load(costs, (DISTANCE, at)), load(costs, (OWN, at))
    best, target = broadcast(np.inf, own), broadcast(0, np.int32)
    # First the active centres, then the others within reach, then all, as far as is needed.
    for stage in range(3):
        count = _list_centers(part, block, stage)
        distance, own, best, target = _scan(
            table, part, block, count, (distance, own, best, target)
        )
        effort.work += count * (table.rows.shape[1] + 4) + 30
        if stage == 0:
            if mode == LOOKING or not mask_bits(bound < own):
                bound = minimum(bound, best)
                break
        elif stage == 1:
            bound = minimum(best, reach)
            if not mask_bits(minimum(own, best) > reach):
                break
        else:
            bound, part.reach[block] = best, greatest(best)
    store(costs, (DISTANCE, at), distance)
    store(costs, (OWN, at), own)
    store(costs, (RIVAL, at), bound)
    _keep_near(part, block, mask_bits(own > reach))
    gain, lanes = 0.0, mask_bits(best < own) if mode != LOOKING else 0
    while lanes:
        place = lowest_bit(lanes)
        lanes &= lanes - 1
        gain += _offer(table, part, at + place, lane(target, place), mode == FROZEN)
        _keep_near(part, block, 1 << place)
        effort.work += 50 + table.rows.shape[1]
    return gain


@inlined
def _keep_near(part: Partition, block: int, lanes: int) -> None:
    """See that these rows' own centres visit the block when they next move, near or not."""
    while lanes:
        cluster = part.labels[block * LANES + lowest_bit(lanes)]
        part.near[block // LANES, cluster] |= 1 << block % LANES
        lanes &= lanes - 1


@inlined
def _list_centers(part: Partition, block: int, stage: int) -> int:
    notes, count, bit = part.notes, 0, 1 << block % LANES
    if stage == 2:
        for cluster in range(len(part.centers)):
            notes[LISTED, cluster] = cluster
            part.near[block // LANES, cluster] |= bit
        return len(part.centers)
    for at in range(0, notes.shape[1], LANES):
        clusters = mask_bits(load(notes, (WANTED + stage, at)) & bit != 0)
        while clusters:
            notes[LISTED, count] = at + lowest_bit(clusters)
            clusters &= clusters - 1
            count += 1
    return count


@inlined
def _scan(table: Table, part: Partition, block: int, count: int, prices: Prices) -> Prices:
    """Price a block's rows in the listed clusters."""
    notes, fours = part.notes, count // 4 * 4
    for at in range(0, fours, 4):
        a, b = unsigned(notes[LISTED, at]), unsigned(notes[LISTED, at + 1])
        c, d = unsigned(notes[LISTED, at + 2]), unsigned(notes[LISTED, at + 3])
        to_a, to_b, to_c, to_d = distances_to_four(table.blocks, block, part.centers, a, b, c, d)
        prices = _price(table, part, block, a, to_a, prices)
        prices = _price(table, part, block, b, to_b, prices)
        prices = _price(table, part, block, c, to_c, prices)
        prices = _price(table, part, block, d, to_d, prices)
    for at in range(fours, count):
        a = unsigned(notes[LISTED, at])
        to_a = distances_to_one(table.blocks, block, part.centers, a)
        prices = _price(table, part, block, a, to_a, prices)
    return prices


@inlined
def _price(
    table: Table, part: Partition, block: int, cluster: int, to: Vector, prices: Prices
) -> Prices:
    distance, own, best, target = prices
    members = load(part.labels, block * LANES) == cluster
    if table.weighted:
        mass, weights = part.clusters[cluster, MASS], load(table.weights, block * LANES)
        rest = maximum(select(members, 0 - weights, weights) + mass, mass * 1e-15)
        joining = to * mass / rest
        leaving = joining if part.clusters[cluster, SIZE] > 1 else broadcast(0, to)
    else:
        joining, leaving = to * part.clusters[cluster, JOIN], to * part.clusters[cluster, LEAVE]
    joining = select(members, np.inf, joining)
    return (
        select(members, to, distance),
        select(members, leaving, own),
        minimum(joining, best),
        select(joining < best, cluster, target),
    )


@inlined
def _offer(table: Table, part: Partition, row: int, target: int, frozen: bool) -> float:
    """Move a row if that gains, now that earlier rows have moved the centres."""
    source, weight = part.labels[row], np.float64(table.weights[row])
    here = there = broadcast(0, table.rows)
    for at in range(0, table.rows.shape[1], LANES):
        x = features_of(table.rows, row, at)
        from_here = x - load(part.centers, (source, at))
        from_there = x - load(part.centers, (target, at))
        here, there = fma(from_here, from_here, here), fma(from_there, from_there, there)
    mass_here, mass_there = part.clusters[source, MASS], part.clusters[target, MASS]
    distance = total(there)
    saving = total(here) * (mass_here / (mass_here - weight))
    cost = distance * (mass_there / (mass_there + weight))
    alone = part.clusters[source, SIZE] < 2 or mass_here <= weight
    if alone or not (frozen or cost < saving * _MARGIN):
        return 0.0
    transfer(table, part, row, target)
    part.costs[DISTANCE, row] = distance
    if not frozen:
        recenter(part, source)
        recenter(part, target)
    return weight * (saving - cost)
