"""Centres under sizes and links: free rows take the nearest, and linked rows are placed."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numba import float64, int32, int64

from swarmkit.clustering.constraints.rules import (
    PLACEMENT,
    RULES,
    Placement,
    Rules,
    place_units,
    violation_given_sizes,
)
from swarmkit.clustering.evaluation.center_cache import Cache
from swarmkit.clustering.evaluation.centers import MinkowskiOfCenters, unflatten
from swarmkit.clustering.minkowski import Minkowski
from swarmkit.clustering.objective import PartitionObjective
from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.core.compiled.nesting import (
    INNER,
    Inner,
    inner_apply,
    inner_evaluate_change,
    inner_load,
)
from swarmkit.core.objective import Compiled, Moves
from swarmkit.kernels import layout, leaf, unpack
from swarmkit.kernels.minkowski import (
    cost_exponent,
    least_reduced_distances,
    nearest_by_minkowski,
    raised,
)
from swarmkit.kernels.vectors.simd import LANES, broadcast, fma, load, select, store, total

if TYPE_CHECKING:
    from swarmkit.clustering.problem import ClusteringProblem

_TIE_TOLERANCE = 1e-12  # searches end on the very edge of feasibility, where a row all but ties


def _placement_for(problem: "ClusteringProblem") -> Placement:
    """Under any other objective than a Minkowski one, units go by squared distance."""
    assert problem.k is not None
    norm = problem.criterion if isinstance(problem.criterion, Minkowski) else Minkowski()
    rules, exponent = problem.constraints.rules, cost_exponent(norm.r, norm.p)
    return Placement.of(rules, problem.data, problem.weights, problem.k, norm.r, exponent)


def assign(problem: "ClusteringProblem", centers: Floats, threads: int) -> Array:
    """The labels that centres stand for, with ties rounded as the kernels below round them."""
    if problem.constraints.capacity is not None:
        return problem.constraints.greedy_labels(
            problem.pairs.metric.between(problem.data, centers)
        )
    if isinstance(problem.criterion, Minkowski):
        labels = nearest_by_minkowski(problem.data, centers, problem.criterion.r, threads)
    else:
        labels = problem.criterion.assign(problem.data, centers, threads).copy()
    if problem.constraints.linked:
        rules, placement = problem.constraints.rules, _placement_for(problem)
        place_units(rules, placement, np.array(centers), np.zeros(len(centers), np.int64))
        labels[rules.linked_rows] = placement.labels[rules.linked_rows]
    return labels


class ConstrainedCenters(PartitionObjective):
    """`free` is the objective of the rows that have no link."""

    concurrent = True

    def __init__(self, free: MinkowskiOfCenters) -> None:
        super().__init__(free.problem, free.space)
        self.free = free

    def affordable_evaluations(self) -> int:
        return self.free.affordable_evaluations()

    def compiled(self) -> Compiled:
        return Compiled(self._context(Inner(), np.empty(self.free.k + 1, np.int64)), _evaluate)

    def moves(self, slots: int) -> Moves | None:
        """A move is cheap for the free rows; the linked ones are placed afresh."""
        if not self.free.weights.any() or (inner := self.free.moves(slots, _TIE_TOLERANCE)) is None:
            return None
        assert isinstance(inner.context, Cache)
        context = self._context(Inner.of_moves(inner), inner.context.sizes[-1])
        return Moves(context, _load, _evaluate_change, _apply, inner.most_changes)

    def _context(self, inner: Inner, sizes: Integers) -> "_Context":
        free, rules = self.free, self.problem.constraints.rules
        scratch = np.empty((free.k, free.blocks.shape[1])), np.empty(LANES, np.int32)
        placement = _placement_for(self.problem)
        return _Context(inner, rules, placement, free.blocks, free.weights, sizes, *scratch)


class _Context(NamedTuple):
    inner: Inner
    rules: Rules
    placement: Placement
    blocks: Floats
    weights: Floats
    sizes: Integers  # of the candidate being evaluated
    centers: Floats
    labels: Array


_CONTEXT = layout(
    _Context,
    inner=INNER,
    rules=RULES,
    placement=PLACEMENT,
    blocks=float64[:, :, ::1],
    weights=float64[::1],
    sizes=int64[::1],
    centers=float64[:, ::1],
    labels=int32[::1],
)


@leaf
def _evaluate(context: int, x: Floats) -> tuple[float, float]:
    own = unpack(context, _CONTEXT)
    k, r, exponent = len(own.centers), own.placement.r, own.placement.exponent
    unflatten(x, own.centers)
    for cluster in range(k + 1):  # the last counts the lanes that hold no free row
        own.sizes[cluster] = 0
    costs = broadcast(0, own.blocks)
    for block in range(len(own.blocks)):
        distance, label = least_reduced_distances(own.blocks, block, own.centers, r)
        weight = load(own.weights, block * LANES)
        costs = fma(weight, raised(distance, exponent), costs)
        store(own.labels, 0, select(weight > 0, label, k))
        for lane in range(LANES):
            own.sizes[np.uint32(own.labels[lane])] += 1
    return _add_linked(context, total(costs))


@leaf
def _add_linked(context: int, free_cost: float) -> tuple[float, float]:
    own = unpack(context, _CONTEXT)
    sizes, empty = own.sizes[: len(own.centers)], 0
    cost = free_cost + place_units(own.rules, own.placement, own.centers, sizes)
    for size in sizes:
        empty += size == 0
    return cost, empty + violation_given_sizes(own.rules, own.placement.labels, sizes)


@leaf
def _load(context: int, slot: int, x: Floats) -> None:
    inner_load(unpack(context, _CONTEXT).inner, slot, x)


@leaf
def _evaluate_change(
    context: int, slot: int, x: Floats, value: float, index: int, new: float
) -> tuple[float, float]:
    own = unpack(context, _CONTEXT)
    free_cost, _ = inner_evaluate_change(own.inner, slot, x, value, index, new)
    unflatten(x, own.centers)
    own.centers[divmod(index, own.centers.shape[1])] = new
    return _add_linked(context, free_cost)


@leaf
def _apply(context: int, slot: int, x: Floats, index: int, new: float) -> None:
    inner_apply(unpack(context, _CONTEXT).inner, slot, x, index, new)
