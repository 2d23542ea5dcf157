"""Guided swaps: move a centre that is little missed to where it saves much, then descend.

This is Fränti's random swap (2018) with both ends of the swap guided, Hartigan's search in place
of Lloyd's, early rejection of hopeless trials, and a slight tolerance for worse solutions.
"""

import numpy as np

from swarmkit.kernels import Array, Floats, Stream, below, compiler, inlined, leaf, uniform
from swarmkit.kernels.arrays import unsigned
from swarmkit.kernels.seeding import accumulate, best_of_four, draw
from swarmkit.kernels.table import Table
from swarmkit.kernels.vectors.simd import (
    LANES,
    bit_count,
    broadcast,
    fma,
    load,
    lowest_bit,
    select,
    total,
)
from swarmkit_kmeans.effort import (
    Effort,
    begin,
    close_trial,
    entrants,
    is_record,
    open_trial,
    review,
    scrutiny,
    trying,
)
from swarmkit_kmeans.hartigan import FROZEN, HOPE, blocks_of, descend, sweep
from swarmkit_kmeans.partition import (
    CHANGED,
    JOIN,
    LEAVE,
    OWN,
    RIVAL,
    Partition,
    allocate,
    assign,
    copy,
    export,
    measure,
    recenter_changed,
    transfer,
)

_INSET = 0.7  # a new centre starts up to this share of the way from a row to the row's centre
_LEAST_GREED = 0.05
_NEAR = 1.1  # a row is contested if it would cost less than this multiple in another cluster
_FLAW = 0.03  # a fall, in shares of the SSE of one cluster
_pasted = compiler(_nrt=False, inline="always")  # into the one caller, so as to be compiled once


class SwapSearch:
    """The scratch memory of a search for the least SSE. It carries nothing from call to call."""

    def __init__(self, table: Table, k: int) -> None:
        self.table, self.part = table, allocate(table, k)
        self.scratch = np.empty_like(self.part.memory), np.empty(len(table.blocks)), np.empty(k)

    def advance(self, centers: Floats, effort: Effort, rng: Stream) -> Array | None:
        """Descend from the centres, then try swaps while `effort` allows, updating them in place.

        Returns the labels of a new best partition, in the table's order, or None.
        """
        _search(self.table, self.part, *self.scratch, centers, np.empty_like(centers), effort, rng)
        count, costs = len(self.table.rows), self.part.costs
        review(effort, (costs[RIVAL] < _NEAR * costs[OWN])[:count])
        return self.part.labels[:count] if effort["records"] else None


@leaf
def _search(
    table: Table,
    part: Partition,
    saved: Array,
    totals: Floats,
    errors: Floats,
    centers: Floats,
    best: Floats,
    effort: Effort,
    rng: Stream,
) -> None:
    begin(effort)
    effort.passes += 1
    effort.work += len(table.blocks) * len(centers) * (table.rows.shape[1] + 4)
    own, k, sse, bar, greedy = part.costs[OWN], len(centers), np.inf, np.inf, False
    outcome, hopeful = assign(table, part, centers), True
    while True:
        if hopeful:
            outcome = descend(table, part, effort, outcome, bar, False)
        if bar < np.inf:
            close_trial(effort, k, sse, outcome)
        if greedy:  # which pays for as long as there are gross flaws to mend
            mended = outcome < sse * (1 - _FLAW / k)
            effort.greed = min(effort.greed + 0.3, 1.0) if mended else 0.9 * effort.greed
        if outcome < bar or bar == np.inf:
            sse = outcome
            if is_record(effort, sse):
                export(part, best)
            copy(part.memory, saved)
            accumulate(table, own, totals)
        else:
            copy(saved, part.memory)
        if not (totals[-1] > 0 and trying(effort)):
            break
        bar, doubt = open_trial(effort, rng, sse), scrutiny(effort)
        greedy = uniform(rng) < _LEAST_GREED + effort.greed + doubt
        if greedy:
            site = _in_worst_cluster(table, part, rng, totals, errors)
        else:
            site = best_of_four(table, rng, own, totals)[0]
        count = entrants(k, rng, greedy) + int(3 * k * doubt)
        cluster = _least_missed(table, part, effort, rng, count)
        outcome, gain = _relocate(table, part, effort, cluster, site, _INSET * uniform(rng))
        hopeful = outcome - bar <= HOPE * gain
        effort.work += len(table.blocks) * (4 * table.rows.shape[1] + 64 * greedy) + len(saved) // 6
    export(part, centers)
    if effort.records:
        descend(table, part, effort, assign(table, part, best), np.inf, True)


@_pasted
def _in_worst_cluster(
    table: Table, part: Partition, rng: Stream, totals: Floats, errors: Floats
) -> int:
    """Of many drawn rows, one from the cluster with the greatest error."""
    own = part.costs[OWN]
    for cluster in range(len(errors)):
        errors[cluster] = 0
    for row in range(len(table.rows)):
        errors[unsigned(part.labels[row])] += table.weights[row] * own[row]
    chosen = draw(table, rng, own, totals)
    for _ in range(entrants(len(errors), rng, True) - 1):
        row = draw(table, rng, own, totals)
        chosen = row if errors[part.labels[row]] > errors[part.labels[chosen]] else chosen
    return chosen


@inlined
def _least_missed(table: Table, part: Partition, effort: Effort, rng: Stream, count: int) -> int:
    """Of some random clusters, the one whose rows would cost least more elsewhere."""
    chosen, lowest = 0, np.inf
    for _ in range(count):
        cluster, loss = below(rng, len(part.centers)), broadcast(0, table.weights)
        for group in range(len(table.boxes)):
            blocks = blocks_of(table, group, part.near[group, cluster])
            effort.work += 4 + 6 * bit_count(blocks)
            while blocks:
                at = (group * LANES + lowest_bit(blocks)) * LANES
                blocks &= blocks - 1
                rise = load(part.costs, (RIVAL, at)) - load(part.costs, (OWN, at))
                rise = select(load(part.labels, at) == cluster, rise, 0)
                loss = fma(rise, load(table.weights, at), loss)
        if total(loss) < lowest:
            chosen, lowest = cluster, total(loss)
    return chosen


@_pasted
def _relocate(
    table: Table, part: Partition, effort: Effort, cluster: int, site: int, inset: float
) -> tuple[float, float]:
    """Put a centre near a row, let the rows choose anew, and recentre.

    Returns the SSE, and what the recentring gained.
    """
    donor = part.labels[site]
    transfer(table, part, site, cluster)
    for feature in range(table.rows.shape[1]):
        x = table.rows[site, feature]
        part.centers[cluster, feature] = x + inset * (part.centers[donor, feature] - x)
    part.clusters[cluster, JOIN] = part.clusters[cluster, LEAVE] = 1
    for other in range(len(part.centers)):
        part.notes[CHANGED, other] = other == cluster
    part.near[site // LANES**2, cluster] |= 1 << site // LANES % LANES
    sweep(table, part, effort, FROZEN, 0.0)
    part.notes[CHANGED, donor] = part.notes[CHANGED, cluster] = 1
    sse = measure(table, part)
    gain = recenter_changed(part)
    return sse - gain, gain
