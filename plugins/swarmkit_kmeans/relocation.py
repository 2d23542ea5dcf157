"""Guided swaps for Σ weight · ‖row − centre‖_r^p, where a cluster's best centre has no formula.

The descent alternates between assigning rows and one step of iteratively reweighted least squares,
which for (r, p) = (2, 1) is Weiszfeld's. A gap counts as no less than half the centre's last step,
so that a centre does not stick to a row that it lies on.
"""

import math
from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats, Stream, below, inlined, leaf
from swarmkit.kernels.arrays import unsigned
from swarmkit.kernels.minkowski import cost_exponent, raised, reduced_distances
from swarmkit.kernels.seeding import accumulate, draw
from swarmkit.kernels.table import Table
from swarmkit.kernels.vectors.blocks import block_count, keep_least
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
from swarmkit_kmeans.effort import (
    Effort,
    begin,
    close_trial,
    entrants,
    is_record,
    open_trial,
    review,
    scrutiny,
    spent,
    trying,
)
from swarmkit_kmeans.partition import features_of

_DISTANCE, _COST, _LOSS, _KEPT_COST, _BORDERING = range(5)
"""Of a row: its distance, its cost, the rise in that without its centre, and in the current
solution its cost and whether it is near a border."""

_PACE, _SIZE, _STIR, _KEPT_LOSS = range(4)
"""Of a cluster: its centre's last step, its rows, the distances of those that have just come or
gone, and the rise in cost without it."""

_STEEPEST = 10.0  # a greater r steps as this one does
_NEAR = 0.05  # a row is near a border if another centre is within this share of as close
_SETTLED, _HOPE, _MOST_PASSES = 1e-8, 8, 200


class _Work(NamedTuple):
    r: float
    p: float
    exponent: float
    labels: Array
    rows: Floats
    clusters: Floats
    centers: Floats  # (k, d rounded up to whole vectors), like the next two
    pulls: Floats
    grips: Floats
    totals: Floats


class RelocationSearch:
    """Like `SwapSearch`, for a Minkowski objective on a float64 table."""

    def __init__(self, table: Table, k: int, r: float, p: float) -> None:
        count, features = len(table.weights), table.rows.shape[1]
        self.table, self.best = table, np.empty((k, features))
        centers, pulls, grips = np.zeros((3, k, block_count(features) * LANES))
        self.work = _Work(
            float(r),
            float(p),
            cost_exponent(r, p),
            np.zeros(count, np.int32),
            np.zeros((5, count)),
            np.zeros((4, k)),
            centers,
            pulls,
            grips,
            np.empty(len(table.blocks)),
        )

    def advance(self, centers: Floats, effort: Effort, rng: Stream) -> Floats | None:
        """Descend from the centres, then try swaps while `effort` allows, updating them in place.

        Returns new best centres, or None.
        """
        self.work.labels.fill(-1)
        self.work.clusters.fill(0)
        _search(self.table, self.work, centers, self.best, np.empty_like(centers), effort, rng)
        review(effort, self.work.rows[_BORDERING, : len(self.table.rows)])
        return self.best if effort["records"] else None


@leaf
def _search(
    table: Table,
    work: _Work,
    centers: Floats,
    best: Floats,
    tried: Floats,
    effort: Effort,
    rng: Stream,
) -> None:
    begin(effort)
    costs, value, bar = work.rows[_KEPT_COST], np.inf, np.inf
    _copy(centers, work.centers)
    while True:
        outcome = _descend(table, work, effort, bar, tried)
        if bar < np.inf:
            close_trial(effort, len(centers), value, outcome)
        if outcome < bar or bar == np.inf:
            value = outcome
            _copy(tried, centers)
            _keep(table, work)
            if is_record(effort, value):
                _copy(centers, best)
        if not (work.totals[-1] > 0 and trying(effort)):
            return
        bar = open_trial(effort, rng, value)
        cluster, site = (
            _least_missed(work, rng, scrutiny(effort)),
            draw(table, rng, costs, work.totals),
        )
        _copy(centers, work.centers)
        for feature in range(table.rows.shape[1]):
            work.centers[cluster, feature] = table.rows[site, feature]
        work.clusters[_PACE, cluster] = costs[site] ** (1 / work.p)


@leaf
def _copy(source: Floats, target: Floats) -> None:
    for center in range(len(source)):
        for feature in range(min(source.shape[1], target.shape[1])):
            target[center, feature] = source[center, feature]


@inlined
def _keep(table: Table, work: _Work) -> None:
    """Note what guides the swaps from a solution that has just been accepted."""
    for cluster in range(len(work.centers)):
        work.clusters[_KEPT_LOSS, cluster] = 0
    for row in range(len(table.rows)):
        work.rows[_KEPT_COST, row] = work.rows[_COST, row]
        work.rows[_BORDERING, row] = work.rows[_LOSS, row] < _NEAR * work.p * work.rows[_COST, row]
        work.clusters[_KEPT_LOSS, work.labels[row]] += table.weights[row] * work.rows[_LOSS, row]
    accumulate(table, work.rows[_KEPT_COST], work.totals)


@inlined
def _least_missed(work: _Work, rng: Stream, doubt: float) -> int:
    losses, chosen = work.clusters[_KEPT_LOSS], below(rng, len(work.centers))
    for _ in range(
        entrants(len(losses), rng, below(rng, 8) == 0) - 1 + int(3 * len(losses) * doubt)
    ):
        other = below(rng, len(losses))
        chosen = other if losses[other] < losses[chosen] else chosen
    return chosen


@leaf
def _descend(table: Table, work: _Work, effort: Effort, bar: float, best: Floats) -> float:
    """The least value on the way down, whose centres are left in `best`."""
    least, gain, idle = np.inf, np.inf, 0
    for done in range(_MOST_PASSES):
        value = _assign(table, work)
        effort.passes += 1
        effort.work += len(table.blocks) * (2 * len(best) * (table.rows.shape[1] + 4) + 400)
        if done == 0 or value < least:
            gain, least = least - value, value
            _copy(work.centers, best)
        else:
            gain /= 4
        idle = idle + 1 if value > least or gain <= _SETTLED * least else 0
        if idle > 2 or least - bar > _HOPE * gain or spent(effort):
            break
        _gather_pulls(table, work)
        _step(work)
    return least


@inlined
def _assign(table: Table, work: _Work) -> float:
    """Give each row to its nearest centre, and return the value."""
    value = broadcast(0, table.blocks)
    for block in range(len(table.blocks)):
        at, label = block * LANES, broadcast(0, work.labels)
        first = second = broadcast(math.inf, value)
        for center in range(len(work.centers)):
            span = reduced_distances(table.blocks, block, work.centers, center, work.r)
            second = minimum(maximum(span, first), second)
            first, label = keep_least(first, label, span, center)
        cost = raised(first, work.exponent)
        value = fma(cost, load(table.weights, at), value)
        store(work.rows, (_DISTANCE, at), raised(first, 1.0 if work.r == math.inf else 1 / work.r))
        store(work.rows, (_COST, at), cost)
        store(work.rows, (_LOSS, at), raised(second, work.exponent) - cost)
        movers = mask_bits(label != load(work.labels, at))
        while movers:
            place = lowest_bit(movers)
            movers &= movers - 1
            _stir(work, work.labels[at + place], at + place, -1)
            _stir(work, lane(label, place), at + place, 1)
        store(work.labels, at, label)
    return total(value)


@inlined
def _stir(work: _Work, cluster: int, row: int, sign: int) -> None:
    """A row joins or leaves a cluster, whose centre will have to move by about this much."""
    if cluster >= 0:
        work.clusters[_SIZE, cluster] += sign
        work.clusters[_STIR, cluster] += work.rows[_DISTANCE, row]


@inlined
def _gather_pulls(table: Table, work: _Work) -> None:
    """Sum the reweighted gaps between each centre that has not come to rest and its rows."""
    r, paces, features = min(work.r, _STEEPEST), work.clusters[_PACE], table.rows.shape[1]
    for cluster in range(len(paces)):
        stir = work.clusters[_STIR, cluster] / max(work.clusters[_SIZE, cluster], 1)
        paces[cluster], work.clusters[_STIR, cluster] = max(paces[cluster], stir / 4), 0
    for row in range(len(table.rows)):
        cluster = unsigned(work.labels[row])
        if paces[cluster] > 0:
            floor = paces[cluster] / 2
            distance = max(work.rows[_DISTANCE, row], floor)
            grip = table.weights[row] * (1 / distance if work.p == 1 else distance ** (work.p - 2))
            for at in range(0, features, LANES):
                gaps = features_of(table.rows, row, at) - load(work.centers, (cluster, at))
                grips = _by_feature(gaps, floor, distance, r) * grip
                store(work.pulls, (cluster, at), fma(grips, gaps, load(work.pulls, (cluster, at))))
                store(work.grips, (cluster, at), grips + load(work.grips, (cluster, at)))


@inlined
def _step(work: _Work) -> None:
    """Move each centre towards its rows' reweighted mean."""
    power, paces = max(min(work.r, _STEEPEST), work.p), work.clusters[_PACE]
    # Up to a power of 2 the squares bound the cost from above, so any step below 2 gains.
    reach = 1.6 if power <= 2 else 1 / (power - 1)
    for cluster in range(len(paces)):
        pace = 0.0
        for at in range(0, work.centers.shape[1], LANES):
            grips = load(work.grips, (cluster, at))
            step = select(grips > 0, load(work.pulls, (cluster, at)) / grips * reach, 0)
            step = select(abs(step) < math.inf, step, 0)
            store(work.centers, (cluster, at), load(work.centers, (cluster, at)) + step)
            store(work.pulls, (cluster, at), broadcast(0, grips))
            store(work.grips, (cluster, at), broadcast(0, grips))
            pace = max(pace, greatest(abs(step)))
        paces[cluster] = pace


@inlined
def _by_feature(gaps: Vector, floor: float, distance: float, r: float) -> Vector:
    """(|gap| / distance)^(r − 2): how firmly each feature of a row holds the centre."""
    if r == 2:
        return broadcast(1, gaps)
    shares = maximum(abs(gaps), floor) * (1 / distance)
    return raised(shares, r - 2) if r > 2 else 1 / raised(shares, 2 - r)
