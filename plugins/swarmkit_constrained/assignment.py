"""What each unit costs at each centre, and the steps of a descent.

A unit is a group of must-linked rows, or a row in no link.
"""

import functools
from typing import NamedTuple

import numpy as np

import swarmkit
from swarmkit.kernels import Array, Floats, Integers, leaf, stream
from swarmkit.kernels.arrays import readonly
from swarmkit.kernels.groups import group_means
from swarmkit.kernels.minkowski import cost_exponent, raised, reduced_distances
from swarmkit.kernels.vectors.blocks import padded, to_blocks
from swarmkit.kernels.vectors.simd import LANES, load, minimum, store
from swarmkit_constrained.exchange import Exchange, exchange
from swarmkit_constrained.links import Links, improve, repair
from swarmkit_constrained.transport import Network, assign, cost_matrix

_GREATEST_COST = 1e295  # a high power may overflow, and the flow needs finite costs
_LEAST_WEIGHT = 1e-12  # of the mean weight: it takes a row without weight to its nearest centre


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


class Assignment:
    """Labels here are of units: first the linked ones, then the free rows."""

    def __init__(self, problem: swarmkit.ClusteringProblem, norm: swarmkit.Minkowski) -> None:
        assert problem.k is not None
        wanted, k, count = problem.constraints, problem.k, len(problem.data)
        self.problem, self.norm, self.k = problem, norm, k
        self.weights = np.ones(count)
        if problem.weights is not None:
            self.weights = np.maximum(problem.weights / problem.weights.mean(), _LEAST_WEIGHT)
        self.linked, free = len(wanted.unit_sizes), wanted.units < 0
        self.units = np.where(free, self.linked + free.cumsum() - 1, wanted.units)
        self.sizes = np.bincount(self.units)
        limits = max(wanted.min_size, 1), wanted.max_size, len(self.sizes) - self.linked
        self.links = Links(wanted.unit_sizes, *wanted.enemies, *limits, np.zeros(k, np.int64))
        self.costs = cost_matrix(len(self.sizes), k)
        self._limits = np.repeat(limits[:2], k).reshape(2, k)
        self._network = Network.of(self.links.free, k)
        self._inputs = _CostInputs(
            to_blocks(problem.data, np.float64),
            padded(self.weights, np.float64),
            float(norm.r),
            cost_exponent(norm.r, norm.p),
            self.units,
            self.linked,
            measured=np.full((k, problem.data.shape[1]), np.nan),
            moved=np.empty(k, np.int64),
            tile=np.empty((k, LANES)),
        )

    def measure(self, centers: Floats) -> None:
        """Bring `costs` up to date."""
        _measure(self._inputs, centers, self.costs)

    def value(self, labels: Array) -> float:
        return _total(self.costs, labels)

    def first_labels(
        self, centers: Floats, duals: Floats, rng: np.random.Generator, perturb: bool
    ) -> tuple[Array, bool]:
        """New labels, and whether they are feasible. `perturb` misplaces a linked unit."""
        labels, feasible = np.zeros(len(self.costs), np.int32), True
        if self.linked:
            dual_costs, draws = (
                self.links.sizes[:, np.newaxis] * duals,
                stream(int(rng.integers(2**62))),
            )
            labels[: self.linked] = (self.costs[: self.linked] + dual_costs).argmin(axis=1)
            if perturb:
                labels[rng.integers(self.linked)] = rng.integers(self.k)
            if not repair(self.links, self.costs, duals, labels, draws):
                # The problem's own assignment follows the cannot-links, which suits long chains.
                labels[self.units] = self.problem.decode(centers.ravel(), "box")[0]
                feasible = repair(self.links, self.costs, duals, labels, draws)
        self._assign_free(labels, duals)
        return labels, feasible

    def reassign(self, labels: Array, duals: Floats) -> Array:
        """Labels that cost no more about the same centres."""
        fresh = labels.copy()
        if self.linked and improve(self.links, self.costs, duals, fresh):
            self._assign_free(fresh, duals)
            if self.value(fresh) < self.value(labels):
                return fresh
            fresh = labels.copy()  # duals understate what it costs to move many rows
        self._assign_free(fresh, duals)
        return fresh

    def _assign_free(self, labels: Array, duals: Floats) -> None:
        bounds, linked = self._limits, self.linked
        if linked:
            loads = np.bincount(labels[:linked], self.links.sizes, self.k).astype(np.int64)
            bounds = np.maximum(bounds - loads, 0)
            if bounds[0].sum() > self.links.free:  # the linked labels are not feasible
                bounds[0] = 0
        assign(self._network, self.costs[linked:], bounds, labels[linked:], duals)

    def exchange(self, labels: Array, centers: Floats, duals: Floats) -> Array:
        """The labels after a sweep of exact moves and swaps."""
        fresh = labels.copy()
        if self.norm.is_sse or self.linked:
            points, weights = self._points
            state = Exchange(
                *(self.costs, duals, fresh, points, weights, self.sizes),
                members=labels.argsort(kind="stable"),
                member_starts=np.append(0, np.bincount(labels, minlength=self.k).cumsum()),
                means=centers.copy() if self.norm.is_sse else np.empty((self.k, 0)),
                masses=np.bincount(labels, weights, self.k).astype(np.float64),
                counts=np.bincount(labels, self.sizes, self.k).astype(np.int64),
            )
            exchange(state, self.links)
        return fresh

    @functools.cached_property
    def _points(self) -> tuple[Floats, Floats]:
        points, weights = self.problem.data.astype(np.float64, copy=False), self.weights
        if self.linked:
            units = self.units.astype(np.int32)
            points, weights = group_means(points, units, len(self.sizes), weights)
        return readonly(points), weights

    def recenter(self, centers: Floats, labels: Array, previous: Array | None) -> Floats:
        """The best centres for the labels, given those for the previous labels."""
        data, of_rows = self.problem.data, labels[self.units] if self.linked else labels
        if previous is None or self.norm.is_sse:
            return self.norm.centers(data, of_rows, self.k, self.weights)
        changed, movers = np.zeros(self.k, bool), labels != previous
        changed[labels[movers]] = changed[previous[movers]] = True
        rows = changed[of_rows]  # a median takes many passes, so spare the other clusters
        fresh = self.norm.centers(data[rows], of_rows[rows], self.k, self.weights[rows])
        return np.where(changed[:, np.newaxis], fresh, centers)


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


@leaf
def _total(costs: Floats, labels: Array) -> float:
    total = 0.0
    for unit, label in enumerate(labels):
        total += costs[unit, label]
    return total
