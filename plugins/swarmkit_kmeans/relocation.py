"""Guided swaps for Σ weight · ‖row − centre‖_r^p, where a cluster's best centre has no formula.

The descent alternates between assigning rows and one step of iteratively reweighted least squares
(IRLS), which for (r, p) = (2, 1) is Weiszfeld's. A gap counts as no less than half the centre's
last step, so that a centre does not stick to a row that it lies on.
"""

import math
from typing import NamedTuple

import attrs
import numpy as np

from swarmkit.kernels import Array, Floats, Stream, below, inlined, leaf
from swarmkit.kernels.arrays import unsigned
from swarmkit.kernels.minkowski import cost_exponent, raised, reduced_distances
from swarmkit.kernels.records import record_dtype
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
from swarmkit_kmeans import tuning
from swarmkit_kmeans.partition import features_of
from swarmkit_kmeans.stopping import (
    Trials,
    begin_step,
    begin_swap,
    end_swap,
    out_of_budget,
    tournament_size,
    wants_swap,
)

_STEEPEST = 10.0  # a greater r steps as this one does
_SETTLED, _MOST_PASSES = 1e-8, 200


@attrs.define
class _Cluster:
    step: float  # the length of its centre's last
    size: int
    turnover: float  # the distances of the rows that have just come or gone
    loss: float  # the rise in the value without it, in the accepted solution


class _Rows(NamedTuple):
    labels: Array
    distance: Floats
    cost: Floats
    loss: Floats  # the rise in that without the row's centre
    accepted_cost: Floats
    on_boundary: Floats  # in the accepted solution


class _Centers(NamedTuple):
    at: Floats  # (k, d rounded up to whole vectors), like the next two
    gaps: Floats  # the sums of IRLS: of weight × gap,
    weights: Floats  # and of weight
    clusters: Array


class RelocationSearch:
    """Like `SwapSearch`, for a Minkowski objective on a float64 table. It searches centres."""

    def __init__(self, table: Table, k: int, r: float, p: float) -> None:
        count, features = len(table.weights), table.rows.shape[1]
        self.table, self.norm = table, (float(r), float(p), cost_exponent(r, p))
        self.rows = _Rows._make([np.zeros(count, np.int32), *np.zeros((5, count))])
        sums = np.zeros((3, k, block_count(features) * LANES))
        self.centers = _Centers._make([*sums, np.zeros(k, record_dtype(_Cluster))])
        self.scratch = np.empty((k, features)), np.empty((k, features)), np.empty(len(table.blocks))

    def step(
        self, current: Floats, trials: Trials, gains: Floats, rng: Stream
    ) -> tuple[Floats, Array]:
        """Descend from `current`, then try swaps while `trials` allows, updating it in place.

        Returns the best centres, if `trials.gains`, and which rows are on a boundary.
        """
        self.rows.labels.fill(-1)
        self.centers.clusters.fill(0)
        state = self.table, self.norm, self.rows, self.centers
        _search(*state, *self.scratch, current, trials, gains, rng)
        return self.scratch[0], self.rows.on_boundary[: len(self.table.rows)]


_Norm = tuple[float, float, float]  # r, p, and the power that turns a reduced distance into a cost


@leaf
def _search(
    table: Table,
    norm: _Norm,
    rows: _Rows,
    centers: _Centers,
    best: Floats,
    tried: Floats,
    totals: Floats,
    current: Floats,
    trials: Trials,
    gains: Floats,
    rng: Stream,
) -> None:
    begin_step(trials)
    trials.passes = 0
    k, value, threshold = len(current), np.inf, np.inf
    _copy(current, centers.at)
    while True:
        outcome = _descend(table, norm, rows, centers, trials, threshold, tried)
        if end_swap(trials, gains, k, value, outcome):
            _copy(tried, best)
        if outcome < threshold or threshold == np.inf:
            value = outcome
            _copy(tried, current)
            _accept(table, norm[1], rows, centers.clusters)
            accumulate(table.weights, rows.accepted_cost, totals)
        if not (totals[-1] > 0 and wants_swap(trials)):
            return
        threshold, thorough = begin_swap(trials, rng, value)
        size = tournament_size(k, rng, below(rng, 8) == 0) + int(3 * k * thorough)
        cluster = _cheapest_to_remove(centers.clusters, rng, size)
        site = draw(table.weights, rng, rows.accepted_cost, totals)
        _copy(current, centers.at)
        for feature in range(table.rows.shape[1]):
            centers.at[cluster, feature] = table.rows[site, feature]
        centers.clusters[cluster].step = rows.accepted_cost[site] ** (1 / norm[1])


@leaf
def _copy(source: Floats, target: Floats) -> None:
    for center in range(len(source)):
        for feature in range(min(source.shape[1], target.shape[1])):
            target[center, feature] = source[center, feature]


@inlined
def _accept(table: Table, p: float, rows: _Rows, clusters: Array) -> None:
    """Note what guides the swaps from a solution that has just been accepted."""
    for cluster in range(len(clusters)):
        clusters[cluster].loss = 0
    for row in range(len(table.rows)):
        rows.accepted_cost[row] = rows.cost[row]
        rows.on_boundary[row] = rows.loss[row] < (tuning.BOUNDARY_COST - 1) * p / 2 * rows.cost[row]
        clusters[rows.labels[row]].loss += table.weights[row] * rows.loss[row]


@inlined
def _cheapest_to_remove(clusters: Array, rng: Stream, size: int) -> int:
    chosen = below(rng, len(clusters))
    for _ in range(size - 1):
        other = below(rng, len(clusters))
        chosen = other if clusters[other].loss < clusters[chosen].loss else chosen
    return chosen


@leaf
def _descend(
    table: Table,
    norm: _Norm,
    rows: _Rows,
    centers: _Centers,
    trials: Trials,
    threshold: float,
    best: Floats,
) -> float:
    """The least value on the way down, whose centres are left in `best`."""
    least, gain, idle = np.inf, np.inf, 0
    for done in range(_MOST_PASSES):
        value = _assign(table, norm, rows, centers)
        trials.passes += 1
        trials.work += len(table.blocks) * (2 * len(best) * (table.rows.shape[1] + 4) + 400)
        if done == 0 or value < least:
            gain, least = least - value, value
            _copy(centers.at, best)
        else:
            gain /= 4
        idle = idle + 1 if value > least or gain <= _SETTLED * least else 0
        hopeless = least - threshold > tuning.MINKOWSKI_GAIN_AHEAD * gain
        if idle > 2 or hopeless or out_of_budget(trials):
            break
        _sum_gaps(table, min(norm[0], _STEEPEST), norm[1], rows, centers)
        _step(centers, max(min(norm[0], _STEEPEST), norm[1]))
    return least


@inlined
def _assign(table: Table, norm: _Norm, rows: _Rows, centers: _Centers) -> float:
    """Give each row to its nearest centre, and return the value."""
    (r, _, exponent), value = norm, broadcast(0, table.blocks)
    for block in range(len(table.blocks)):
        at, label = block * LANES, broadcast(0, rows.labels)
        first = second = broadcast(math.inf, value)
        for center in range(len(centers.at)):
            reduced = reduced_distances(table.blocks, block, centers.at, center, r)
            second = minimum(maximum(reduced, first), second)
            first, label = keep_least(first, label, reduced, center)
        cost = raised(first, exponent)
        value = fma(cost, load(table.weights, at), value)
        store(rows.distance, at, raised(first, 1.0 if r == math.inf else 1 / r))
        store(rows.cost, at, cost)
        store(rows.loss, at, raised(second, exponent) - cost)
        movers = mask_bits(label != load(rows.labels, at))
        while movers:
            place = lowest_bit(movers)
            movers &= movers - 1
            _count(centers.clusters, rows.labels[at + place], rows.distance[at + place], -1)
            _count(centers.clusters, lane(label, place), rows.distance[at + place], 1)
        store(rows.labels, at, label)
    return total(value)


@inlined
def _count(clusters: Array, cluster: int, distance: float, sign: int) -> None:
    """A row joins or leaves a cluster, whose centre will have to move accordingly."""
    if cluster >= 0:
        clusters[cluster].size += sign
        clusters[cluster].turnover += distance


@inlined
def _sum_gaps(table: Table, r: float, p: float, rows: _Rows, centers: _Centers) -> None:
    """Take the sums of IRLS, for each centre that has not come to rest."""
    for record in centers.clusters:
        record.step = max(record.step, record.turnover / max(record.size, 1) / 4)
        record.turnover = 0
    for row in range(len(table.rows)):
        cluster = unsigned(rows.labels[row])
        floor = centers.clusters[cluster].step / 2
        if floor > 0:
            distance = max(rows.distance[row], floor)
            weight = table.weights[row] * (1 / distance if p == 1 else distance ** (p - 2))
            for at in range(0, table.rows.shape[1], LANES):
                place = cluster, at
                gaps = features_of(table.rows, row, at) - load(centers.at, place)
                weights = _by_feature(gaps, floor, distance, r) * weight
                store(centers.gaps, place, fma(weights, gaps, load(centers.gaps, place)))
                store(centers.weights, place, weights + load(centers.weights, place))


@inlined
def _step(centers: _Centers, power: float) -> None:
    """Move each centre towards its rows' reweighted mean."""
    # Up to a power of 2 the squares bound the cost from above, so any relaxation below 2 gains.
    relaxation = 1.6 if power <= 2 else 1 / (power - 1)
    for cluster in range(len(centers.at)):
        length = 0.0
        for at in range(0, centers.at.shape[1], LANES):
            place = cluster, at
            weights = load(centers.weights, place)
            step = select(weights > 0, load(centers.gaps, place) / weights * relaxation, 0)
            step = select(abs(step) < math.inf, step, 0)
            store(centers.at, place, load(centers.at, place) + step)
            store(centers.gaps, place, broadcast(0, weights))
            store(centers.weights, place, broadcast(0, weights))
            length = max(length, greatest(abs(step)))
        centers.clusters[cluster].step = length


@inlined
def _by_feature(gaps: Vector, floor: float, distance: float, r: float) -> Vector:
    """(|gap| / distance)^(r − 2), the weight of each feature of a row."""
    if r == 2:
        return broadcast(1, gaps)
    shares = maximum(abs(gaps), floor) * (1 / distance)
    return raised(shares, r - 2) if r > 2 else 1 / raised(shares, 2 - r)
