"""The steps of a descent under sizes and links.

A unit is a group of must-linked rows, or a row in no link.
"""

import functools

import numpy as np

from swarmkit.kernels import Array, Floats, leaf, stream
from swarmkit.kernels.arrays import readonly
from swarmkit.kernels.groups import group_means
from swarmkit_constrained import tuning
from swarmkit_constrained.centers import Centers
from swarmkit_constrained.exchange import Exchange, exchange
from swarmkit_constrained.links import Links, improve, repair
from swarmkit_constrained.transport import Network, assign, cost_matrix


class Assignment:
    """Labels here are of units: first the linked ones, then the free rows."""

    settled_gain = tuning.SETTLED_GAIN

    def __init__(self, centers: Centers, most_rows: int | None = None) -> None:
        self.centers, self.problem, self.k = centers, centers.problem, centers.k
        self.units, self.linked = centers.units, centers.linked
        self.sizes = np.bincount(self.units)
        constraints, k = self.problem.constraints, self.k
        limits = (
            max(constraints.min_size, 1),
            min(most_rows or constraints.max_size, constraints.max_size),
        )
        free = len(self.sizes) - self.linked
        self.links = Links(
            constraints.unit_sizes, *constraints.units_apart, *limits, free, np.zeros(k, np.int64)
        )
        self.costs = cost_matrix(len(self.sizes), k)
        self.limits = np.repeat(limits, k).reshape(2, k)
        self.limits[0, : centers.fixed] = constraints.min_size  # a fixed centre need not have rows

    @functools.cached_property
    def _network(self) -> Network:
        return Network.of(self.links.free, self.k)

    def measure(self, centers: Array) -> None:
        """Bring `costs` up to date."""
        self.centers.measure(centers, self.costs)

    @property
    def is_exact(self) -> bool:
        """Whether `costs` are those of the problem's own objective."""
        return self.problem.is_sum and self.centers.metric is self.problem.pairs.metric

    def default_effort(self) -> tuple[float, float]:
        """The descents in vain, and the passes, that end a search with no limit."""
        passes = self.centers.most_passes()
        return tuning.patience(self.k, self.linked > 0), passes

    def value(self, labels: Array) -> float:
        return _total(self.costs, labels)

    def first_labels(
        self, centers: Array, duals: Floats, rng: np.random.Generator, perturb: bool
    ) -> tuple[Array, bool]:
        """New labels, and whether they are feasible. `perturb` misplaces a linked unit."""
        labels, feasible = np.zeros(len(self.costs), np.int32), True
        if self.linked:
            dual_costs = self.links.sizes[:, np.newaxis] * duals
            draws = stream(int(rng.integers(2**62)))
            labels[: self.linked] = (self.costs[: self.linked] + dual_costs).argmin(axis=1)
            if perturb:
                labels[rng.integers(self.linked)] = rng.integers(self.k)
            if not repair(self.links, self.costs, duals, labels, draws):
                # The problem's own assignment follows the cannot-links, which suits long chains.
                labels[self.units] = self.centers.labels_for(centers, self.costs)
                feasible = repair(self.links, self.costs, duals, labels, draws)
        self._assign_free(labels, duals)
        return labels, feasible

    def reassign(self, labels: Array, duals: Floats, rng: np.random.Generator) -> Array:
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
        bounds, linked = self.limits, self.linked
        if linked:
            loads = np.bincount(labels[:linked], self.links.sizes, self.k).astype(np.int64)
            bounds = np.maximum(bounds - loads, 0)
            if bounds[0].sum() > self.links.free:  # the linked labels are not feasible
                bounds[0] = 0
        assign(self._network, self.costs[linked:], bounds, labels[linked:], duals)

    def exchange(self, labels: Array, centers: Array, duals: Floats) -> Array:
        """The labels after a sweep of exact moves and swaps."""
        fresh = labels.copy()
        if self.centers.are_means or self.linked:
            points, weights = self._points
            state = Exchange(
                *(self.costs, duals, fresh, points, weights, self.sizes),
                members=labels.argsort(kind="stable"),
                member_starts=np.append(0, np.bincount(labels, minlength=self.k).cumsum()),
                means=centers.copy() if self.centers.are_means else np.empty((self.k, 0)),
                masses=np.maximum(np.bincount(labels, weights, self.k), 1e-300),
                counts=np.bincount(labels, self.sizes, self.k).astype(np.int64),
            )
            exchange(state, self.links)
        return fresh

    @functools.cached_property
    def _points(self) -> tuple[Array, Array]:
        """Each unit's mean, which has no columns unless centres are means; and its weight."""
        weights = self.centers.weights
        if not self.centers.are_means:
            return readonly(np.empty((len(self.sizes), 0))), np.bincount(self.units, weights)
        points = self.problem.data.astype(np.float64, copy=False)
        if self.linked:
            units = self.units.astype(np.int32)
            points, weights = group_means(points, units, len(self.sizes), weights)
        return readonly(points), weights

    def recenter(self, centers: Array, labels: Array, previous: Array | None) -> Array:
        """The best centres for the labels, given those for the previous labels."""
        changed = np.full(self.k, previous is None)
        if previous is not None:
            movers = labels != previous
            changed[labels[movers]] = changed[previous[movers]] = True
        return self.centers.recenter(
            centers, labels[self.units] if self.linked else labels, changed
        )


@leaf
def _total(costs: Floats, labels: Array) -> float:
    total = 0.0
    for unit, label in enumerate(labels):
        total += costs[unit, label]
    return total
