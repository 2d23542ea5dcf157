"""Pricing centres under constraints: free rows take the nearest, and linked rows are placed."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numba import float64, int32, int64

from swarmkit.clustering.constraints.rules import RULES, Placing, place_units, violation_given_sizes
from swarmkit.clustering.minkowski import Minkowski
from swarmkit.clustering.objective import Pricing
from swarmkit.clustering.pricing.centers import CenterPricing, unflatten
from swarmkit.clustering.pricing.constrained_labels import addresses_of
from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.core.compiled.pointers import call_at, pack, start_of
from swarmkit.core.compiled.registers import APPLY, LOAD, PRICE
from swarmkit.core.problem import Compiled, Moves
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

_DOUBT = 1e-12  # searches end on the very edge of feasibility, where a row all but ties
_call_load, _call_price, _call_apply = call_at(LOAD), call_at(PRICE), call_at(APPLY)


def _placing_for(problem: "ClusteringProblem") -> Placing:
    """Under an objective that is not a sum over rows, units go by squared distance."""
    assert problem.k is not None
    norm = problem.criterion if isinstance(problem.criterion, Minkowski) else Minkowski()
    rules, exponent = problem.constraints.rules, cost_exponent(norm.r, norm.p)
    return Placing.of(rules, problem.data, problem.weights, problem.k, norm.r, exponent)


def assign(problem: "ClusteringProblem", centers: Floats, threads: int) -> Array:
    """The labels that centres stand for, with ties rounded as the kernels below round them."""
    if isinstance(problem.criterion, Minkowski):
        labels = nearest_by_minkowski(problem.data, centers, problem.criterion.r, threads)
    else:
        labels = problem.criterion.assign(problem.data, centers, threads).copy()
    if problem.constraints.linked:
        rules, placing = problem.constraints.rules, _placing_for(problem)
        place_units(rules, placing, np.array(centers), np.zeros(len(centers), np.int64))
        labels[rules.linked_rows] = placing.labels[rules.linked_rows]
    return labels


class ConstrainedCenters(Pricing):
    """It takes over a plain pricing, in which the linked rows lose their weight."""

    def __init__(self, free: CenterPricing) -> None:
        super().__init__(free.problem, free.space)
        free.weights[self.problem.constraints.rules.linked_rows] = 0
        self.free = free

    def compiled(self) -> Compiled:
        return Compiled(self._context((), [], np.empty(self.free.k + 1, np.int64)), _evaluate)

    def moves(self, slots: int) -> Moves | None:
        """A move is cheap for the free rows; the linked ones are placed afresh."""
        if not self.free.weights.any() or (inner := self.free.moves(slots, _DOUBT)) is None:
            return None
        kernels = addresses_of(inner)
        priced_sizes = inner.context.sizes[-1]  # type: ignore[attr-defined]
        return Moves(self._context(inner.context, kernels, priced_sizes), _load, _price, _apply)

    def _context(
        self, inner: tuple[object, ...], kernels: list[int], sizes: Integers
    ) -> tuple[object, ...]:
        free, rules, placing = self.free, self.problem.constraints.rules, _placing_for(self.problem)
        words = pack(inner), np.array(kernels, np.int64), pack(rules)
        scratch = np.empty((free.k, free.blocks.shape[1])), np.empty(LANES, np.int32)
        own = _Context(*words, pack(placing), free.blocks, free.weights, sizes, *scratch)
        return *own, *rules, *placing, *inner  # so that those live as long as their addresses


class _Context(NamedTuple):
    inner: Integers
    kernels: Integers  # the inner load, price and apply
    rules: Integers
    placing: Integers
    blocks: Floats
    weights: Floats
    sizes: Integers  # of the candidate being priced
    centers: Floats
    labels: Array


_CONTEXT = layout(
    _Context,
    **dict.fromkeys(("inner", "kernels", "rules", "placing", "sizes"), int64[::1]),
    blocks=float64[:, :, ::1],
    weights=float64[::1],
    centers=float64[:, ::1],
    labels=int32[::1],
)
_PLACING = layout(
    Placing,
    blocks=float64[:, :, ::1],
    weights=float64[::1],
    r=float64,
    exponent=float64,
    costs=float64[:, ::1],
    foes=int64[::1],
    labels=float64[::1],
)


@leaf
def _evaluate(context: int, x: Floats) -> tuple[float, float]:
    own = unpack(context, _CONTEXT)
    placing, k = unpack(start_of(own.placing), _PLACING), len(own.centers)
    unflatten(x, own.centers)
    for cluster in range(k + 1):  # the last counts the lanes that hold no free row
        own.sizes[cluster] = 0
    costs = broadcast(0, own.blocks)
    for block in range(len(own.blocks)):
        span, label = least_reduced_distances(own.blocks, block, own.centers, placing.r)
        weight = load(own.weights, block * LANES)
        costs = fma(weight, raised(span, placing.exponent), costs)
        store(own.labels, 0, select(weight > 0, label, k))
        for lane in range(LANES):
            own.sizes[np.uint32(own.labels[lane])] += 1
    return _add_linked(context, total(costs))


@leaf
def _add_linked(context: int, free_cost: float) -> tuple[float, float]:
    own = unpack(context, _CONTEXT)
    rules, placing = unpack(start_of(own.rules), RULES), unpack(start_of(own.placing), _PLACING)
    sizes, empty = own.sizes[: len(own.centers)], 0
    cost = free_cost + place_units(rules, placing, own.centers, sizes)
    for size in sizes:
        empty += size == 0
    return cost, empty + violation_given_sizes(rules, placing.labels, sizes)


@leaf
def _load(context: int, slot: int, x: Floats) -> None:
    own = unpack(context, _CONTEXT)
    _call_load(own.kernels[0], (start_of(own.inner), slot, x))


@leaf
def _price(
    context: int, slot: int, x: Floats, value: float, index: int, new: float
) -> tuple[float, float]:
    own = unpack(context, _CONTEXT)
    free_cost, _ = _call_price(own.kernels[1], (start_of(own.inner), slot, x, value, index, new))
    unflatten(x, own.centers)
    own.centers[divmod(index, own.centers.shape[1])] = new
    return _add_linked(context, free_cost)


@leaf
def _apply(context: int, slot: int, x: Floats, index: int, new: float) -> None:
    own = unpack(context, _CONTEXT)
    _call_apply(own.kernels[2], (start_of(own.inner), slot, x, index, new))
