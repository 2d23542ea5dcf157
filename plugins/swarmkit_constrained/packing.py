"""Labels within capacities: a generalised assignment problem, which is NP-hard.

Its linear relaxation is solved as a flow of equal pieces of weight. The units that lie near a
border under the flow's duals are then annealed until nothing is overloaded.
"""

import numpy as np

from swarmkit.kernels import Array, Floats, Integers, stream
from swarmkit_constrained import tuning
from swarmkit_constrained.annealing import Border, Loads, anneal
from swarmkit_constrained.assignment import Assignment
from swarmkit_constrained.centers import Centers
from swarmkit_constrained.transport import Network, assign, cost_matrix

_CHOICES = 4  # clusters that a unit mostly moves among


class Packing(Assignment):
    """`duals` are for each unit of weight."""

    settled_gain = tuning.SETTLED_PACKING_GAIN

    def __init__(self, centers: Centers) -> None:
        super().__init__(centers)
        constraints, count = self.problem.constraints, len(self.sizes)
        self.demands: Array = np.bincount(self.units, constraints.demands)
        self.capacity = np.minimum(constraints.most_loads, 2 * self.demands.sum())
        each = min(max(tuning.FEW_PIECES // count, 1), tuning.MOST_PIECES_EACH)
        pieces = count if np.ptp(self.demands) == 0 else count * each
        self._piece, self._piece_costs = self.demands.sum() / pieces, cost_matrix(pieces, self.k)
        most = np.floor(self.capacity / self._piece).astype(np.int64)
        self._bounds = np.array([np.zeros_like(most), most + (most.sum() < pieces)])
        self._piece_network = Network.of(pieces, self.k)

    def default_effort(self) -> tuple[float, float]:
        passes = tuning.most_slow_passes(len(self.units), self.k)
        return tuning.PACKING_PATIENCE * self.k, passes

    def first_labels(
        self, centers: Array, duals: Floats, rng: np.random.Generator, perturb: bool
    ) -> tuple[Array, bool]:
        nearest = (self.costs + np.outer(self.demands, duals)).argmin(axis=1).astype(np.int32)
        relaxed, width = self._relax(nearest, duals), tuning.BORDER_UNITS
        while True:
            labels, feasible = self._round(relaxed, duals, width, rng)
            if feasible or perturb or width >= min(len(labels), tuning.WIDEST_BORDER):
                return labels, feasible
            relaxed, width = labels, 4 * width

    def reassign(self, labels: Array, duals: Floats, rng: np.random.Generator) -> Array:
        fresh, feasible = self._round(self._relax(labels, duals), duals, tuning.BORDER_UNITS, rng)
        if not feasible:  # the labels at hand may well be feasible, and can be improved as they are
            fresh, feasible = self._round(labels, duals, tuning.BORDER_UNITS, rng)
        return fresh if feasible and self.value(fresh) < self.value(labels) else labels

    def exchange(self, labels: Array, centers: Array, duals: Floats) -> Array:
        return labels

    def _relax(self, labels: Array, duals: Floats) -> Array:
        """Solve the relaxation, and update `duals`. The labels that it gives may overload."""
        # Pieces are cut along the present clusters, so that each has its right number of them.
        order = labels.argsort(kind="stable")
        middles = (np.arange(len(self._piece_costs)) + 0.5) * self._piece
        owners = order[self.demands[order].cumsum().searchsorted(middles)]
        self.costs.take(owners, axis=0, out=self._piece_costs, mode="clip")
        self._piece_costs /= self.demands[owners, np.newaxis]
        of_pieces = labels[owners]
        assign(self._piece_network, self._piece_costs, self._bounds, of_pieces, duals)
        relaxed = (self.costs + np.outer(self.demands, duals)).argmin(axis=1).astype(np.int32)
        relaxed[owners] = of_pieces  # the flow has shared out the units that tie
        return relaxed

    def _round(
        self, labels: Array, duals: Floats, width: int, rng: np.random.Generator
    ) -> tuple[Array, bool]:
        """Anneal the `width` units of each cluster that lose least by leaving it."""
        reduced, places = self.costs + np.outer(self.demands, duals), np.arange(len(labels))
        own = reduced[places, labels]
        reduced[places, labels] = np.inf
        gaps = np.minimum(abs(reduced.min(axis=1) - own), self.costs.max())
        units = self._border_units(labels, gaps, width)
        reduced[places, labels] = -np.inf
        choices = reduced[units].argsort(axis=1)[:, :_CHOICES].copy()
        visitors = choices[:, :2].ravel().argsort(kind="stable")
        starts = choices[:, :2].ravel()[visitors].searchsorted(np.arange(self.k + 1))
        border = Border(units, choices, visitors // min(self.k, 2), starts)
        smallest = np.sort(gaps[gaps > 0])[: tuning.TYPICAL_GAPS * self.k]
        scale = max(smallest.sum() / max(len(smallest), 1), 1e-9 * self.costs.max()) or 1.0
        fresh, draws = labels.copy(), stream(int(rng.integers(2**62)))
        loads = Loads.of(fresh, self.demands, self.sizes, self.capacity, self.limits, duals)
        return fresh, anneal(self.costs, self.links, loads, border, fresh, scale, draws)

    def _border_units(self, labels: Array, gaps: Floats, width: int) -> Integers:
        """All of them under sizes or links, of which the flow knows nothing."""
        constraints = self.problem.constraints
        if self.linked or constraints.min_size > 1 or constraints.max_size < constraints.count:
            return np.arange(len(labels))
        order = np.lexsort((gaps / np.sqrt(self.demands + 1e-300), labels))
        ranks = np.arange(len(labels)) - labels[order].searchsorted(labels[order])
        return order[ranks < width]
