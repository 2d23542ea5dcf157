"""A sweep of Hartigan's local search on a table, 32 rows at a time.

Moving a row x of weight w from cluster A to B changes the SSE by
w·(n_B / (n_B + w)·‖x − m_B‖² − n_A / (n_A − w)·‖x − m_A‖²), where n is a cluster's weight and m
its mean (Hartigan and Wong 1979). A sweep looks only at the *active* centres, which have moved
since the last one, and only in blocks that have them within their radius. The other centres are
looked at where a row's lower bound allows a gain.
"""

from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Array, inlined, leaf, linked
from swarmkit.kernels.arrays import natural
from swarmkit.kernels.groups import hartigan_factor
from swarmkit.kernels.table import Table
from swarmkit.kernels.vectors.blocks import block_count, distances_to_four, distances_to_one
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
)
from swarmkit_kmeans.partition import Clusters, Partition, Rows, add_row, distance_to, recenter
from swarmkit_kmeans.stopping import Trials

MOVE, ASSIGN, MEASURE = range(3)
"""A sweep moves rows and centres, or only rows, or only brings the rows' costs up to date."""

_MARGIN = 1 - 1e-5  # a move must gain more than rounding could


class Lists(NamedTuple):
    """A sweep's scratch space, with an entry for each cluster."""

    active: Array
    blocks: Array  # [0]: bits for the blocks that an active centre matters to; [1]: an idle one
    listed: Array  # the centres that a block is compared with next

    @classmethod
    def of(cls, k: int) -> "Lists":
        scratch = np.zeros((4, block_count(k) * LANES), np.int32)
        return cls(scratch[0], scratch[1:3], scratch[3])


@linked
@leaf
def sweep(
    table: Table, part: Partition, lists: Lists, trials: Trials, active: int, mode: int
) -> float:
    """Offer each row its best move, given the number of active centres. Returns the gain."""
    gain, (clusters, rows, radius, near) = 0.0, part
    features = table.rows.shape[1]
    trials.passes += 1
    trials.work += active * len(near) * (features + 4) + 200
    for group in range(len(near)):
        blocks = _mark_blocks(table.boxes, clusters, radius, near, lists, group, active)
        blocks = existing(blocks, len(table.blocks) - group * LANES)
        while blocks:
            place = lowest_bit(blocks)
            blocks &= blocks - 1
            block = group * LANES + place
            at, reach = block * LANES, radius[block]
            labels, bound = load(rows.labels, at), load(rows.elsewhere, at)
            costs = load(rows.distance, at), load(rows.saving, at), broadcast(np.inf, bound), labels
            # First the active centres, then the others within the radius, then all, as needed.
            for ring in range(3):
                count = _list_centers(lists, near[group], len(clusters.records), place, ring)
                costs = _compare(table, clusters, block, labels, lists.listed, count, costs)
                distance, saving, best, target = costs
                trials.work += count * (features + 4) + 30
                if ring == 0:
                    enough = (mode == MEASURE) | (mask_bits(bound < saving) == 0)
                    bound = minimum(bound, best)
                elif ring == 1:
                    enough = mask_bits(minimum(saving, best) > reach) == 0
                    bound = minimum(best, reach)
                else:
                    enough, bound, radius[block] = True, best, greatest(best)
                if enough:
                    break
            store(rows.distance, at, distance)
            store(rows.saving, at, saving)
            store(rows.elsewhere, at, bound)
            movers = mask_bits(best < saving) * (mode != MEASURE)
            lanes = movers | mask_bits(saving > reach)
            while lanes:
                member = lowest_bit(lanes)
                lanes &= lanes - 1
                if movers >> member & 1:
                    row, cluster = at + member, natural(lane(target, member))
                    gain += _move(table.rows, table.weights, clusters, rows, row, cluster, mode)
                    trials.work += 50 + features
                # The row's own centre must visit the block when it next moves, near or not.
                near[group, natural(rows.labels[at + member])] |= 1 << place
    return gain


@linked
@inlined
def existing(bits: int, blocks: int) -> int:
    """Bits for a group's blocks, without any past the number that are left."""
    return bits & (1 << blocks) - 1 if blocks < LANES else bits & (1 << LANES) - 1


@linked
@inlined
def _mark_blocks(
    boxes: Array,
    clusters: Clusters,
    radius: Array,
    near: Array,
    lists: Lists,
    group: int,
    active: int,
) -> int:
    """Note which of 32 blocks each active centre matters to. Returns all such blocks, as bits."""
    features, marks, blocks = boxes.shape[1] // 2, lists.blocks, 0
    for at in range(0, marks.shape[1], LANES):
        store(marks, (0, at), broadcast(0, marks))
        store(marks, (1, at), load(near, (group, at)))
    for place in range(active):
        cluster, squares = natural(lists.active[place]), broadcast(0, boxes)
        for feature in range(features):
            x = clusters.centers[cluster, feature]
            lower, upper = load(boxes, (group, feature)), load(boxes, (group, features + feature))
            gap = minimum(maximum(lower, x), upper) - x
            squares = fma(gap, gap, squares)
        within = mask_bits(squares * clusters.records[cluster].join <= load(radius, group * LANES))
        # A centre that has just left a block's radius may still have rows there.
        marks[0, cluster], marks[1, cluster] = within | near[group, cluster], 0
        blocks |= within | near[group, cluster]
        near[group, cluster] = within
    return blocks


@linked
@inlined
def _list_centers(lists: Lists, near: Array, k: int, place: int, ring: int) -> int:
    """List the centres of one ring about the block at that place in its group."""
    count, bit = 0, 1 << place
    if ring == 2:
        for cluster in range(k):
            lists.listed[cluster] = cluster
            near[cluster] |= bit
        return k
    for at in range(0, k, LANES):
        clusters = mask_bits(load(lists.blocks, (ring, at)) & bit != 0)
        while clusters:
            lists.listed[count] = at + lowest_bit(clusters)
            clusters &= clusters - 1
            count += 1
    return count


Costs = tuple[Vector, Vector, Vector, Vector]
"""Of a block's rows: distance, saving, the least cost seen in another cluster, and that cluster."""


@linked
@inlined
def _compare(
    table: Table,
    clusters: Clusters,
    block: int,
    labels: Vector,
    listed: Array,
    count: int,
    costs: Costs,
) -> Costs:
    """Update a block's costs with those of the first `count` listed clusters."""
    blocks, (centers, _, records), fours = table.blocks, clusters, count // 4 * 4
    members = labels, load(table.weights, block * LANES), table.weighted
    for at in range(0, fours, 4):
        a, b = natural(listed[at]), natural(listed[at + 1])
        c, d = natural(listed[at + 2]), natural(listed[at + 3])
        to_a, to_b, to_c, to_d = distances_to_four(blocks, block, centers, a, b, c, d)
        costs = _with_cluster(costs, members, records, a, to_a)
        costs = _with_cluster(costs, members, records, b, to_b)
        costs = _with_cluster(costs, members, records, c, to_c)
        costs = _with_cluster(costs, members, records, d, to_d)
    for at in range(fours, count):
        a = natural(listed[at])
        to_a = distances_to_one(blocks, block, centers, a)
        costs = _with_cluster(costs, members, records, a, to_a)
    return costs


@linked
@inlined
def _with_cluster(
    costs: Costs, members: tuple[Vector, Vector, bool], records: Array, cluster: int, to: Vector
) -> Costs:
    (distance, saving, best, target), (labels, weights, weighted) = costs, members
    record, inside = records[cluster], labels == cluster
    if weighted:  # `hartigan_factor`, for 32 weights at once
        rest = maximum(select(inside, 0 - weights, weights) + record.mass, record.mass * 1e-15)
        joining = to * record.mass / rest
        leaving = joining if record.size > 1 else broadcast(0, to)
    else:
        joining, leaving = to * record.join, to * record.leave
    joining = select(inside, np.inf, joining)
    return (
        select(inside, to, distance),
        select(inside, leaving, saving),
        minimum(joining, best),
        select(joining < best, cluster, target),
    )


@linked
@inlined
def _move(
    points: Array, weights: Array, clusters: Clusters, rows: Rows, row: int, target: int, mode: int
) -> float:
    """Move a row if that still gains, now that earlier rows have moved the centres."""
    source, weight, records = natural(rows.labels[row]), np.float64(weights[row]), clusters.records
    distance = distance_to(points, row, clusters.centers, target)
    leave = hartigan_factor(records[source].mass, -weight)
    saving = leave * distance_to(points, row, clusters.centers, source)
    cost = hartigan_factor(records[target].mass, weight) * distance
    if (records[source].size < 2) | (leave == 0) | ((mode == MOVE) & (cost >= saving * _MARGIN)):
        return 0.0
    add_row(clusters, source, points, row, weight, -1.0)
    add_row(clusters, target, points, row, weight, 1.0)
    rows.labels[row], rows.distance[row] = target, distance
    if mode == MOVE:
        recenter(clusters, source)
        recenter(clusters, target)
    return weight * (saving - cost)
