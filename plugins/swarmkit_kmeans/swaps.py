"""Guided swaps for the SSE: move a centre whose removal costs little to where it saves much.

This is Fränti's random swap (2018) with both ends of the swap guided, Hartigan's search in place
of Lloyd's, early rejection of hopeless swaps, and Metropolis' acceptance of slightly worse ones.
"""

from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats, Stream, below, inlined, leaf, linked, uniform
from swarmkit.kernels.arrays import natural
from swarmkit.kernels.seeding import accumulate, best_of_four, draw
from swarmkit.kernels.table import Table
from swarmkit.kernels.vectors.simd import (
    LANES,
    bit_count,
    broadcast,
    fma,
    greatest,
    load,
    lowest_bit,
    select,
    store,
    total,
)
from swarmkit_kmeans import tuning
from swarmkit_kmeans.hartigan import ASSIGN, MEASURE, MOVE, Lists, existing, sweep
from swarmkit_kmeans.partition import (
    Clusters,
    Partition,
    Rows,
    add_row,
    allocate,
    copy,
    distance_to,
    measure,
    recenter,
)
from swarmkit_kmeans.stopping import (
    Trials,
    begin_step,
    begin_swap,
    end_swap,
    out_of_budget,
    tournament_size,
    wants_swap,
)

_MOST_SWEEPS = 1000


class _Scratch(NamedTuple):
    memory: Array  # of the partition
    accepted: Array  # its copy
    best: Array  # labels
    totals: Floats  # for `draw`
    errors: Floats  # of each cluster


class SwapSearch:
    """The scratch memory of a search for the least SSE. It carries nothing from step to step."""

    def __init__(self, table: Table, k: int) -> None:
        memory, self.part = allocate(table, k)
        self.table, self.lists = table, Lists.of(k)
        best, totals = np.empty_like(self.part.rows.labels), np.empty(len(table.blocks))
        self.scratch = _Scratch(memory, np.empty_like(memory), best, totals, np.empty(k))

    def step(
        self, labels: Array, trials: Trials, gains: Floats, rng: Stream
    ) -> tuple[Array, Array]:
        """Descend from the labels, then try swaps while `trials` allows, updating them in place.

        Labels are in the table's order. Returns those of the best partition, if `trials.gains`, and
        which of its rows are on a boundary.
        """
        rows, count = self.part.rows, len(self.table.rows)
        _search(self.table, self.part, self.lists, self.scratch, labels, trials, gains, rng)
        return rows.labels[:count], (rows.elsewhere < tuning.BOUNDARY_COST * rows.saving)[:count]


@leaf
def _search(
    table: Table,
    part: Partition,
    lists: Lists,
    scratch: _Scratch,
    labels: Array,
    trials: Trials,
    gains: Floats,
    rng: Stream,
) -> None:
    begin_step(trials)
    (clusters, rows, _, near), (memory, accepted, best, totals, errors) = part, scratch
    k, sse, threshold, greedy = len(errors), np.inf, np.inf, False
    outcome, gain = _load(table, part, memory, labels), np.inf
    while True:
        outcome = _descend(table, part, lists, trials, outcome, gain, threshold, False)
        if greedy:  # which pays for as long as there are gross flaws to mend
            rate = trials.greedy_rate
            paid = outcome < sse * (1 - tuning.GREEDY_GAIN / k)
            rate = rate + tuning.GREEDY_RISE if paid else rate * tuning.GREEDY_DECAY
            trials.greedy_rate = rate if rate < 1 else 1.0
        if end_swap(trials, gains, k, sse, outcome):
            copy(rows.labels, best)
        if (outcome < threshold) | (threshold == np.inf):
            sse = outcome
            copy(memory, accepted)
            accumulate(table.weights, rows.saving, totals)
        else:
            copy(accepted, memory)
        if not (totals[-1] > 0 and wants_swap(trials)):
            break
        threshold, thorough = begin_swap(trials, rng, sse)
        greedy = uniform(rng) < tuning.GREEDY_FLOOR + trials.greedy_rate + thorough
        if greedy:
            site = _row_of_worst_cluster(table.weights, rows, rng, totals, errors)
        else:
            site = best_of_four(table, rng, rows.saving, totals)[0]
        size = tournament_size(k, rng, greedy) + int(3 * k * thorough)
        cluster = _cheapest_to_remove(table.weights, rows, near, trials, rng, k, size)
        donor = natural(rows.labels[site])
        cutting = trials.stalled == tuning.CUT_SWAP
        cluster = (cluster + (cutting & (cluster == donor))) % k
        _place_center(table.rows, table.weights, clusters, cluster, site, donor, uniform(rng))
        if cutting:
            _cut_across_one_feature(table, rows.labels, clusters.centers, cluster, donor)
        rows.labels[site], lists.active[0] = cluster, cluster
        near[site // (LANES * LANES), cluster] |= 1 << site // LANES % LANES
        sweep(table, part, lists, trials, 1, ASSIGN)
        gain = _recenter_changed(clusters)
        outcome = measure(rows.distance, table.weights) - gain
        trials.work += len(totals) * (4 * table.rows.shape[1] + 64 * greedy) + len(memory) // 6
    copy(rows.labels, labels)
    if trials.gains > 0:
        trials.passes += 1
        sse = _load(table, part, memory, best)
        _descend(table, part, lists, trials, sse, np.inf, np.inf, True)


@linked
@leaf
def _descend(
    table: Table,
    part: Partition,
    lists: Lists,
    trials: Trials,
    sse: float,
    gain: float,
    threshold: float,
    fully: bool,
) -> float:
    """Sweep at the centres that moved most until little is gained, or `fully` until nothing is.

    Returns the SSE. If that looks to stay above `threshold`, judging by the last `gain`, it gives
    up and leaves the costs stale.
    """
    records, distances = part.clusters.records, part.rows.distance
    settled, idle = tuning.SETTLED_GAIN / len(records) * (not fully), 0.0
    for _ in range(_MOST_SWEEPS):
        if (tuning.GAIN_AHEAD * gain < sse - threshold) | out_of_budget(trials):
            break
        gain = sweep(table, part, lists, trials, _activate(records, lists.active, idle), MOVE)
        sse, idle = sse - gain, tuning.IDLE_TURNOVER * (not fully)
        if sse < gain:  # so great a fall leaves few digits
            sse = measure(distances, table.weights)
        if not gain > settled * sse:
            break
    if fully | (sse > threshold):
        return sse
    sweep(table, part, lists, trials, _activate(records, lists.active, 0.0), MEASURE)
    return measure(distances, table.weights)


@linked
@inlined
def _activate(records: Array, active: Array, idle: float) -> int:
    """List the changed clusters, but for those whose turnover² / size is under `idle` times the
    greatest. Returns their number."""
    count, most = 0, 0.0
    for cluster in range(len(records)):
        change = records[cluster].turnover * records[cluster].turnover / records[cluster].size
        most = change if change > most else most
    for cluster in range(len(records)):
        turnover = records[cluster].turnover
        if (turnover > 0) & (turnover * turnover >= idle * most * records[cluster].size):
            active[count], records[cluster].turnover = cluster, 0
            count += 1
    return count


@linked
@leaf
def _load(table: Table, part: Partition, memory: Array, labels: Array) -> float:
    """Make a partition of these labels, which leave no cluster empty. Returns its SSE."""
    (clusters, rows, radius, near), points = part, table.rows
    for at in range(0, len(memory), LANES):
        store(memory, at, broadcast(0, memory))
    copy(labels, rows.labels)
    for row in range(len(points)):
        add_row(clusters, natural(labels[row]), points, row, np.float64(table.weights[row]), 1.0)
    _recenter_changed(clusters)
    for row in range(len(points)):
        cluster = natural(labels[row])
        rows.distance[row] = distance_to(points, row, clusters.centers, cluster)
        near[row // (LANES * LANES), cluster] |= 1 << row // LANES % LANES
    for at in range(0, len(labels), LANES):
        store(rows.elsewhere, at, broadcast(-1, radius))
        radius[at // LANES] = tuning.FIRST_RADIUS * greatest(load(rows.distance, at))
    return measure(rows.distance, table.weights)


@linked
@leaf
def _recenter_changed(clusters: Clusters) -> float:
    """Put the centres of changed clusters on their means. Returns the fall in SSE."""
    fall = 0.0
    for cluster in range(len(clusters.records)):
        if clusters.records[cluster].turnover > 0:
            fall += recenter(clusters, cluster)
    return fall


@linked
@inlined
def _row_of_worst_cluster(
    weights: Array, rows: Rows, rng: Stream, totals: Floats, errors: Floats
) -> int:
    """Of many rows drawn by their cost, one from the cluster with the greatest error."""
    for cluster in range(len(errors)):
        errors[cluster] = 0
    for row in range(len(weights)):
        errors[rows.labels[row]] += weights[row] * rows.saving[row]  # spare lanes weigh nothing
    chosen, greatest_error = 0, -1.0
    for _ in range(tournament_size(len(errors), rng, True)):
        row = draw(weights, rng, rows.saving, totals)
        if errors[rows.labels[row]] > greatest_error:
            chosen, greatest_error = row, errors[rows.labels[row]]
    return chosen


@linked
@inlined
def _cheapest_to_remove(
    weights: Array, rows: Rows, near: Array, trials: Trials, rng: Stream, k: int, size: int
) -> int:
    """Of `size` random clusters, the one whose rows would cost least more elsewhere."""
    chosen, lowest = 0, np.inf
    for _ in range(size):
        cluster, loss = below(rng, k), broadcast(0, weights)
        for group in range(len(near)):
            blocks = existing(natural(near[group, cluster]), len(weights) // LANES - group * LANES)
            trials.work += 4 + 6 * bit_count(blocks)
            while blocks:
                at = (group * LANES + lowest_bit(blocks)) * LANES
                blocks &= blocks - 1
                rise = load(rows.elsewhere, at) - load(rows.saving, at)
                rise = select(load(rows.labels, at) == cluster, rise, 0)
                loss = fma(rise, load(weights, at), loss)
        if total(loss) < lowest:
            chosen, lowest = cluster, total(loss)
    return chosen


@linked
@inlined
def _place_center(
    points: Array,
    weights: Array,
    clusters: Clusters,
    cluster: int,
    site: int,
    donor: int,
    inset: float,
) -> None:
    """Give a row of `donor` to `cluster`, and put its centre between the row and donor's centre."""
    centers, records = clusters.centers, clusters.records
    add_row(clusters, donor, points, site, np.float64(weights[site]), -1.0)
    add_row(clusters, cluster, points, site, np.float64(weights[site]), 1.0)
    for feature in range(points.shape[1]):
        x = points[site, feature]
        centers[cluster, feature] = x + tuning.INSET * inset * (centers[donor, feature] - x)
    records[cluster].join = records[cluster].leave = 1


@linked
@inlined
def _cut_across_one_feature(
    table: Table, labels: Array, centers: Array, cluster: int, donor: int
) -> None:
    """Put the new centre back on the donor's, but for the feature of greatest absolute deviation.

    That is where a cut at the mean gains most. Among many features of noise, a centre on a random
    row seldom finds a gap in a single one.
    """
    chosen, widest, coordinate = 0, -1.0, 0.0
    for feature in range(table.rows.shape[1]):
        mean, deviations = centers[donor, feature], broadcast(0, centers)
        for block in range(len(table.blocks)):
            weights = load(table.weights, block * LANES)
            weights = select(load(labels, block * LANES) == donor, weights, 0)
            deviations = fma(abs(load(table.blocks, (block, feature)) - mean), weights, deviations)
        if total(deviations) > widest:
            chosen, widest, coordinate = feature, total(deviations), centers[cluster, feature]
        centers[cluster, feature] = mean
    centers[cluster, chosen] = coordinate
