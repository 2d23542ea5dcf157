"""Guided swaps: move a centre that is little missed to where it saves much, then descend.

This is Fränti's random swap (2018) with both ends of the swap guided, Hartigan's search in place
of Lloyd's, early rejection of hopeless trials, and a slight tolerance for worse solutions.
"""

import numpy as np

from swarmkit.kernels import Array, Floats, Stream, below, leaf
from swarmkit.kernels.blocks import absorbed, internal
from swarmkit.kernels.effort import Effort, begin, entrants, is_record, open_trial, trying
from swarmkit.kernels.hartigan import blocks_of, descend, sweep
from swarmkit.kernels.partition import (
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
from swarmkit.kernels.seeding import accumulate, best_of_four
from swarmkit.kernels.simd import LANES, broadcast, fma, load, lowest_bit, select, total
from swarmkit.kernels.table import Table


class SwapSearch:
    """The scratch memory of a search for the least SSE. It carries nothing from call to call."""

    def __init__(self, table: Table, k: int) -> None:
        self.table, self.part = table, allocate(table, k)
        self.saved, self.totals = np.empty_like(self.part.memory), np.empty(len(table.blocks))

    def advance(self, centers: Floats, effort: Effort, rng: Stream) -> Array | None:
        """Descend from the centres, then try swaps while `effort` allows, updating them in place.

        Returns the labels of a new best partition, in the table's order, or None.
        """
        best = np.empty_like(centers)
        found = _search(self.table, self.part, self.saved, self.totals, centers, best, effort, rng)
        return self.part.labels[: len(self.table.rows)] if found else None


@leaf
def _search(
    table: Table,
    part: Partition,
    saved: Array,
    totals: Floats,
    centers: Floats,
    best: Floats,
    effort: Effort,
    rng: Stream,
) -> bool:
    begin(effort)
    effort.passes += 1
    effort.work += len(table.blocks) * len(centers) * (table.rows.shape[1] + 4)
    own, found, sse, bar = part.costs[OWN], False, np.inf, np.inf
    outcome = assign(table, part, centers)
    while True:
        outcome = descend(table, part, effort, outcome, bar)
        if outcome < bar or bar == np.inf:
            sse = outcome
            if is_record(effort, sse):
                found = True
                export(part, best)
            copy(part.memory, saved)
            accumulate(table, own, totals)
        else:
            copy(saved, part.memory)
        if not (totals[-1] > 0 and trying(effort)):
            break
        bar = open_trial(effort, rng, sse)
        site = best_of_four(table, rng, own, totals)
        outcome = _relocate(table, part, effort, _least_missed(table, part, rng), site)
        effort.work += len(table.blocks) * (4 * table.rows.shape[1] + 20)
    export(part, centers)
    if found:
        assign(table, part, best)
    return found


@absorbed
def _least_missed(table: Table, part: Partition, rng: Stream) -> int:
    """Of a few random clusters, the one whose rows would cost least more elsewhere."""
    chosen, lowest = 0, np.inf
    for _ in range(entrants(len(part.centers), rng)):
        cluster, loss = below(rng, len(part.centers)), broadcast(0, table.weights)
        for group in range(len(table.boxes)):
            blocks = blocks_of(table, group, part.near[group, cluster])
            while blocks:
                at = (group * LANES + lowest_bit(blocks)) * LANES
                blocks &= blocks - 1
                rise = load(part.costs, (RIVAL, at)) - load(part.costs, (OWN, at))
                rise = select(load(part.labels, at) == cluster, rise, 0)
                loss = fma(rise, load(table.weights, at), loss)
        if total(loss) < lowest:
            chosen, lowest = cluster, total(loss)
    return chosen


@internal
def _relocate(table: Table, part: Partition, effort: Effort, cluster: int, site: int) -> float:
    """Put a centre on a row, let the rows choose anew, and recentre. Returns the SSE."""
    donor = part.labels[site]
    transfer(table, part, site, cluster)
    for feature in range(table.rows.shape[1]):
        part.centers[cluster, feature] = table.rows[site, feature]
    part.clusters[cluster, JOIN] = part.clusters[cluster, LEAVE] = 1
    for other in range(len(part.centers)):
        part.notes[CHANGED, other] = other == cluster
    sweep(table, part, effort, True)
    part.notes[CHANGED, donor] = part.notes[CHANGED, cluster] = 1
    return measure(table, part) - recenter_changed(part)
