"""A Minkowski objective of k centres in a row. The violation is the number of empty clusters."""

import functools
import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numba import float64
from numpy.typing import ArrayLike

from swarmkit.clustering.objective import PartitionObjective
from swarmkit.core.arrays import Floats
from swarmkit.core.objective import Compiled, Moves
from swarmkit.core.space import Space
from swarmkit.kernels import inlined, layout, leaf, spans, spread, unpack
from swarmkit.kernels.groups import group_order
from swarmkit.kernels.minkowski import cost_exponent, least_reduced_distances, raised
from swarmkit.kernels.vectors.blocks import add_square, distances_to_four, padded, to_blocks
from swarmkit.kernels.vectors.simd import (
    LANES,
    Vector,
    broadcast,
    fma,
    load,
    mask_bits,
    minimum,
    total,
)

if TYPE_CHECKING:
    from swarmkit.clustering.problem import ClusteringProblem

_THREAD_WORK = 4_000_000  # rows · centres · features that pay for a trip through Python
_PIVOTS = 4  # for each centre
_DEFAULT_WORK = 2e11  # rows · centres · features that a search with no limit may go through
_POWER_WORK = 20  # what a feature costs under any other norm than 1, 2 and ∞, roughly


def affordable_passes(problem: "ClusteringProblem", r: float) -> int:
    """The compiled evaluations under the norm r that a search with no limit may make."""
    slowdown = 1 if r in (1, 2, math.inf) else _POWER_WORK
    return max(1_000, int(_DEFAULT_WORK / (slowdown * problem.data.size * (problem.k or 1))))


class MinkowskiOfCenters(PartitionObjective):
    """The rows in `left_out` count as if they had no weight."""

    concurrent = True

    def __init__(
        self,
        problem: "ClusteringProblem",
        space: Space,
        r: float,
        p: float,
        left_out: ArrayLike = (),
    ) -> None:
        super().__init__(problem, space)
        self.k, self._left_out = space.size // problem.data.shape[1], np.array(left_out, np.intp)
        self.r, self.p, self.exponent = float(r), p, cost_exponent(r, p)

    @functools.cached_property
    def blocks(self) -> Floats:
        return to_blocks(self.problem.data, np.float64)

    @functools.cached_property
    def weights(self) -> Floats:
        given = self.problem.weights
        weights = padded(np.ones(len(self.problem.data)) if given is None else given, np.float64)
        weights[self._left_out] = 0
        return weights

    @functools.cached_property
    def chunks(self) -> list[tuple[int, int]]:
        return spans(len(self.blocks), max(1, _THREAD_WORK // (self.space.size * LANES)))

    def affordable_evaluations(self) -> int:
        return affordable_passes(self.problem, self.r)

    def constrained(self) -> PartitionObjective:
        from swarmkit.clustering.evaluation.constrained_centers import ConstrainedCenters

        problem, linked = self.problem, self.problem.constraints.rules.linked_rows
        if problem.weights is not None and not problem.weights.all():  # kernels skip such rows
            return super().constrained()
        return ConstrainedCenters(MinkowskiOfCenters(problem, self.space, self.r, self.p, linked))

    def evaluate_with_violations(self, x: Floats, threads: int) -> tuple[Floats, Floats]:
        blocks, weights = self.blocks, self.weights

        def evaluate_chunk(job: tuple[Floats, tuple[int, int]]) -> tuple[float, Floats]:
            candidate, (start, stop) = job
            used, centers = np.empty(self.k), candidate.reshape(self.k, -1)
            rows = blocks[start:stop], weights[start * LANES :]
            return _cost(*rows, centers, self.r, self.exponent, used)[0], used

        jobs = [(candidate, chunk) for candidate in x for chunk in self.chunks]
        costs, used = zip(*spread(evaluate_chunk, jobs, threads), strict=True)
        filled = np.reshape(used, (len(x), -1, self.k)).any(axis=1)
        return np.reshape(costs, (len(x), -1)).sum(axis=1), self.k - filled.sum(axis=1)

    def compiled(self) -> Compiled | None:
        if len(self.chunks) > 1:
            return None
        scratch = np.empty((self.k, self.blocks.shape[1])), np.empty(self.k)
        return Compiled(
            _Rows(self.blocks, self.weights, self.r, self.exponent, *scratch), _evaluate
        )

    def moves(self, slots: int, tie_tolerance: float = 0) -> Moves | None:
        from swarmkit.clustering.evaluation.center_moves import center_moves

        return center_moves(self, slots, tie_tolerance)

    @functools.cached_property
    def sorted_blocks(self) -> tuple[Floats, Floats]:
        """A copy of the blocks and weights, in which rows with the same nearest pivot adjoin."""
        data = self.problem.data
        count = min(_PIVOTS * self.k, len(data) // (2 * LANES) + 1)
        pivots = data[:: len(data) // count][:count].astype(np.float64)
        order = group_order(self.problem.criterion.assign(data, pivots, 1))
        return to_blocks(data[order], np.float64), padded(self.weights[order], np.float64)


class _Rows(NamedTuple):
    blocks: Floats
    weights: Floats
    r: float
    exponent: float
    centers: Floats
    used: Floats


_ROWS = layout(
    _Rows,
    blocks=float64[:, :, ::1],
    weights=float64[::1],
    r=float64,
    exponent=float64,
    centers=float64[:, ::1],
    used=float64[::1],
)


@inlined
def unflatten(x: Floats, centers: Floats) -> None:
    for center in range(len(centers)):
        for feature in range(centers.shape[1]):
            centers[center, feature] = x[center * centers.shape[1] + feature]


@leaf
def _evaluate(context: int, x: Floats) -> tuple[float, float]:
    blocks, weights, r, exponent, centers, used = unpack(context, _ROWS)
    unflatten(x, centers)
    return _cost(blocks, weights, centers, r, exponent, used)


@leaf
def _cost(
    blocks: Floats,
    weights: Floats,
    centers: Floats,
    r: float,
    exponent: float,
    used: Floats,
) -> tuple[float, float]:
    """The rows' cost and how many centres none of them took. `used` marks the others."""
    empty, costs = len(centers), broadcast(0, blocks)
    for center in range(len(centers)):
        used[center] = False
    for block in range(len(blocks)):
        weight = load(weights, block * LANES)
        if empty:
            distance, label = least_reduced_distances(blocks, block, centers, r)
            for center in range(len(centers)):
                if not used[center] and mask_bits((label == center) & (weight > 0)):
                    used[center], empty = True, empty - 1
        elif r == 2:
            distance = _least_square(blocks, block, centers)
        else:  # a call of its own, from which the compiler drops the work on labels
            distance = least_reduced_distances(blocks, block, centers, r)[0]
        costs = fma(weight, raised(distance, exponent), costs)
    return total(costs), float(empty)


@inlined
def _least_square(blocks: Floats, block: int, centers: Floats) -> Vector:
    """Four centres at a time, then two. Repeating the last costs less than a pass of its own."""
    least, last = broadcast(np.inf, blocks), len(centers) - 1
    for j in range(0, last - 1, 4):
        a, b, c, d = distances_to_four(blocks, block, centers, j, j + 1, j + 2, min(j + 3, last))
        least = minimum(minimum(minimum(a, b), minimum(c, d)), least)
    if last % 4 < 2:
        a = b = broadcast(0, blocks)
        for feature in range(blocks.shape[1]):
            x = load(blocks, (block, feature))
            a = add_square(a, x - centers[max(last - 1, 0), feature])
            b = add_square(b, x - centers[last, feature])
        least = minimum(minimum(a, b), least)
    return least
