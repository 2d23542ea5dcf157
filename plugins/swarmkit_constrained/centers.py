"""The kinds of centre: what rows cost at them, where they are best, and where they may move."""

from typing import NamedTuple

import numpy as np

import swarmkit
from swarmkit.kernels import Array, Floats, Integers, leaf, spans
from swarmkit.kernels.minkowski import cost_exponent, raised, reduced_distances
from swarmkit.kernels.vectors.blocks import padded, to_blocks
from swarmkit.kernels.vectors.simd import LANES, load, minimum, store
from swarmkit_constrained import tuning

_GREATEST_COST = 1e295  # a high power may overflow, and the flow needs finite costs
_LEAST_WEIGHT = 1e-12  # of the mean weight: it takes a row without weight to its nearest centre
_PAIRS_AT_ONCE = 2**17


def centers_for(problem: swarmkit.ClusteringProblem) -> "Centers":
    if problem.has_medoids:
        return Medoids(problem, problem.pairs.metric)
    if problem.metric:
        return Centers(problem, problem.metric)
    is_minkowski = isinstance(problem.criterion, swarmkit.Minkowski)
    return MinkowskiCenters(problem, problem.pairs.metric if is_minkowski else swarmkit.Minkowski())


class Centers:
    """Centres under any metric that has them.

    Costs are of units, which are first the groups of linked rows and then each other row.
    """

    def __init__(self, problem: swarmkit.ClusteringProblem, metric: swarmkit.Dissimilarity) -> None:
        assert problem.k is not None
        self.problem, self.metric, self.k = problem, metric, problem.k
        self.fixed, self.weights = len(problem.fixed), np.ones(len(problem.rows))
        if problem.weights is not None:
            self.weights = np.maximum(problem.weights / problem.weights.mean(), _LEAST_WEIGHT)
        constraints = problem.constraints
        self.linked, free = len(constraints.unit_sizes), constraints.units < 0
        self.units = np.where(free, self.linked + free.cumsum() - 1, constraints.units)
        self._measured: Array | None = None

    @property
    def are_means(self) -> bool:
        return False

    def most_passes(self) -> float:
        """Those of a search with no limit."""
        return tuning.most_slow_passes(len(self.units), self.k)

    def measure(self, centers: Array, costs: Floats) -> None:
        """Bring `costs[unit, cluster]` up to date for the centres that have moved."""
        moved = np.arange(self.k)
        if self._measured is not None:
            moved = moved[(centers != self._measured).reshape(self.k, -1).any(axis=1)]
        self._measured, costs[: self.linked, moved] = centers.copy(), 0
        for start, stop in spans(len(self.units) * bool(len(moved)), _PAIRS_AT_ONCE // self.k + 1):
            rows = np.arange(start, stop)
            block = self._between(rows, centers[moved]) * self.weights[rows, np.newaxis]
            units = self.units[rows]
            is_linked = units < self.linked
            np.add.at(costs, np.ix_(units[is_linked], moved), block[is_linked])
            costs[np.ix_(units[~is_linked], moved)] = block[~is_linked]

    def _between(self, rows: Integers, centers: Array) -> Floats:
        return self.metric.between(self.problem.rows.values[rows], centers)

    def recenter(self, centers: Array, labels: Array, changed: Array) -> Array:
        """The best centres for the rows' labels. Only the `changed` clusters need new ones."""
        changed[: self.fixed] = False
        rows = np.flatnonzero(changed[labels])  # a median takes many passes, so spare the others
        if not len(rows):
            return centers
        values = self.problem.rows.values[rows]
        fresh = self.metric.centers(values, labels[rows], self.k, self.weights[rows])
        return np.where(changed[:, np.newaxis], fresh, centers)

    def place(
        self, centers: Array, clusters: Integers, rows: Integers, rng: np.random.Generator
    ) -> None:
        """Put the centres of some clusters on some rows, or all but on them."""
        every = self.problem.rows
        sites = every.as_centers(rows)
        others = every.as_centers(rng.integers(len(every), size=len(rows)))
        centers[clusters] = sites + tuning.JITTER * (others - sites)  # breaks ties on a grid

    def labels_for(self, centers: Array, costs: Floats) -> Array:
        """The problem's own labels of the rows, which follow the cannot-links."""
        return self.problem.constraints.greedy_labels(costs[self.units])

    def of_result(self, result: swarmkit.ClusterResult) -> Array:
        """The centres of a search that knew of no fixed ones, which each replace the nearest."""
        centers = result.centers.copy()
        for cluster, fixed in enumerate(self.problem.fixed):
            nearest = self.metric.between(centers[cluster:], fixed[np.newaxis]).argmin()
            centers[cluster + nearest], centers[cluster] = centers[cluster], fixed
        return centers


class Medoids(Centers):
    """Centres are the numbers of rows."""

    def measure(self, centers: Array, costs: Floats) -> None:
        super().measure(centers, costs)
        if self.fixed:  # each is in its own cluster, so no other must be worth its while
            units, clusters = self.units[self.problem.fixed], np.arange(self.fixed)
            own, costs[units] = costs[units, clusters], 0
            costs[units], costs[units, clusters] = 1 + 4 * self.k * costs.max(), own

    def _between(self, rows: Integers, centers: Array) -> Floats:
        return self.problem.pairs.between(rows, centers)

    def recenter(self, centers: Array, labels: Array, changed: Array) -> Array:
        fresh, order = centers.copy(), labels.argsort(kind="stable")
        starts = labels[order].searchsorted(np.arange(self.k + 1))
        for cluster in range(self.fixed, self.k):
            if changed[cluster] and len(group := order[starts[cluster] : starts[cluster + 1]]):
                fresh[cluster] = self.problem.pairs.medoid(group, self.weights[group])
        return fresh

    def place(
        self, centers: Array, clusters: Integers, rows: Integers, rng: np.random.Generator
    ) -> None:
        for cluster, row in zip(clusters, rows, strict=True):
            if row not in centers:
                centers[cluster] = row

    def of_result(self, result: swarmkit.ClusterResult) -> Array:
        assert result.medoids is not None
        return result.medoids.copy()


class MinkowskiCenters(Centers):
    """The same with a kernel for the costs."""

    metric: swarmkit.Minkowski

    def __init__(self, problem: swarmkit.ClusteringProblem, metric: swarmkit.Dissimilarity) -> None:
        super().__init__(problem, metric)
        self._inputs = _CostInputs(
            to_blocks(problem.data, np.float64),
            padded(self.weights, np.float64),
            float(self.metric.r),
            cost_exponent(self.metric.r, self.metric.p),
            self.units,
            self.linked,
            measured=np.full((self.k, problem.data.shape[1]), np.nan),
            moved=np.empty(self.k, np.int64),
            tile=np.empty((self.k, LANES)),
        )

    @property
    def are_means(self) -> bool:
        return self.metric.is_sse and not self.fixed

    def most_passes(self) -> float:
        return tuning.most_passes(len(self.units), self.problem.data.shape[1], self.k)

    def measure(self, centers: Floats, costs: Floats) -> None:
        _measure(self._inputs, centers, costs)

    def recenter(self, centers: Array, labels: Array, changed: Array) -> Array:
        if self.are_means:
            return self.metric.centers(self.problem.data, labels, self.k, self.weights)
        return super().recenter(centers, labels, changed)

    def labels_for(self, centers: Array, costs: Floats) -> Array:
        return self.problem.decode(centers.ravel(), "box").labels


class _CostInputs(NamedTuple):
    """The arguments of `_measure`, and its scratch space."""

    blocks: Floats
    weights: Floats
    r: float
    exponent: float
    units: Integers
    linked: int
    measured: Floats  # the centres that the costs are about
    moved: Integers  # scratch
    tile: Floats  # likewise


@leaf
def _measure(inputs: _CostInputs, centers: Floats, costs: Floats) -> None:
    """Recompute the columns of those centres that have moved."""
    blocks, weights, r, exponent, units, linked, measured, moved, tile = inputs
    count = 0
    for center in range(len(centers)):
        moved[count], differs = center, False
        for feature in range(centers.shape[1]):
            differs |= measured[center, feature] != centers[center, feature]
            measured[center, feature] = centers[center, feature]
        count += differs
    for unit in range(linked):
        for center in moved[:count]:
            costs[unit, center] = 0.0
    for block in range(len(blocks)):
        for place in range(count):
            reduced = reduced_distances(blocks, block, centers, moved[place], r)
            cost = load(weights, block * LANES) * raised(reduced, exponent)
            store(tile, place, minimum(cost, _GREATEST_COST))
        for lane, unit in enumerate(units[block * LANES : (block + 1) * LANES]):
            for place in range(count):
                column = np.uint64(moved[place])
                so_far = costs[unit, column] if unit < linked else 0.0
                costs[unit, column] = so_far + tile[place, lane]
