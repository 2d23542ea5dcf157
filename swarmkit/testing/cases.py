"""Small problems to test on. Each call builds a new one, which may record how it is used."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from swarmkit.clustering.dissimilarities.functions import SciPyMetric
from swarmkit.clustering.dissimilarities.products import Cosine
from swarmkit.clustering.minkowski import SSE
from swarmkit.clustering.objective import ClusterObjective
from swarmkit.clustering.problem import ClusteringProblem
from swarmkit.core.arrays import Array, Floats
from swarmkit.core.errors import Unsuitable
from swarmkit.core.population import Solution
from swarmkit.core.problem import Problem
from swarmkit.core.space import Space
from swarmkit.functions.problem import FunctionProblem
from swarmkit.spaces import Permutation

BOUNDS = [(-2.0, 3.0), (0.0, 1.0), (-5.0, 5.0)]
OPTIMUM = [0.3, 0.3, 0.3]


class Recorded(FunctionProblem):
    """A function problem that keeps every point at which its objective was called."""

    def __init__(self, formula: Callable[[Floats], Any], bounds: Any, **options: Any) -> None:
        self.formula = formula
        self.calls: list[Floats] = []
        super().__init__(self._record, bounds, **options)

    def _record(self, x: Floats) -> Any:
        self.calls.append(x.copy())
        return self.formula(x)


class RecordedCost(ClusterObjective):
    """A cluster objective that keeps the centres of every partition whose cost was asked for."""

    def __init__(self, formula: Callable[..., float]) -> None:
        self.formula = formula
        self.calls: list[Floats] = []

    def cost(self, data: Array, labels: Array, centers: Floats, weights: Floats | None) -> float:
        self.calls.append(centers.flatten())
        return self.formula(data, labels, centers, weights)


class _RecordedSSE(SSE):
    """The same for SSE, which some methods require. Kernels that bypass `cost` are not seen."""

    def __init__(self) -> None:
        super().__init__()
        vars(self)["calls"] = []

    def cost(self, data: Array, labels: Array, centers: Floats, weights: Floats | None) -> float:
        vars(self)["calls"].append(centers.flatten())
        return super().cost(data, labels, centers, weights)


def calls_of(problem: Problem) -> list[Floats] | None:
    """The points at which the objective has been called, if the problem records them."""
    recorder = problem.criterion if isinstance(problem, ClusteringProblem) else problem
    recorders = Recorded | RecordedCost | _RecordedSSE
    return vars(recorder)["calls"] if isinstance(recorder, recorders) else None


class _OnlyLabels(ClusteringProblem):
    def space_of(self, *kinds: str) -> Space:
        if "labels" not in kinds:
            raise Unsuitable("does not search labels")
        return self.labels


def bumpy(x: Floats) -> float:
    total = 0.0
    for variable in x:
        total += (variable - 0.3) ** 2 + 1 - math.cos(7 * (variable - 0.3))
    return total


def squared_error(
    data: Array, labels: Array, centers: Floats, weights: Floats | None = None
) -> float:
    errors = ((data - centers[labels]) ** 2).sum(axis=1)
    return float(errors.sum() if weights is None else errors @ weights)


def blobs() -> Floats:
    corners = np.array([[0, 0], [6, 0], [0, 6], [6, 6], [3, 12]])
    return np.repeat(corners, 12, axis=0) + np.random.default_rng(0).normal(size=(60, 2))


def _blob_centers() -> Floats:
    return blobs().reshape(5, 12, 2).mean(axis=1)


def optimum_of(problem: Problem) -> Solution:
    """That of `a_function` or of `a_numpy_cost`, evaluated without a record."""
    if not isinstance(problem, ClusteringProblem):
        return Solution(np.array(OPTIMUM), 0.0, 0.0, "box")
    value = squared_error(blobs(), np.arange(60) // 12, _blob_centers())
    return Solution(_blob_centers().ravel(), value, 0.0, "box")


def flattened(problem: Problem) -> Problem:
    """`a_function` or `a_numpy_cost`, with the same value everywhere."""
    if isinstance(problem, ClusteringProblem):
        return ClusteringProblem(blobs(), 5, RecordedCost(lambda *partition: 1.0))
    return a_flat_function()


@functools.cache
def _compiled_bumpy() -> Any:
    from swarmkit.kernels import kernel

    return kernel(bumpy)


def a_function() -> Problem:
    return Recorded(bumpy, BOUNDS)


def a_compiled_function() -> Problem:
    return FunctionProblem(_compiled_bumpy(), BOUNDS)


def a_constrained_function() -> Problem:
    return Recorded(bumpy, BOUNDS, inequalities=lambda x: 1 - x[0] - x[1])


def whole_numbers() -> Problem:
    return Recorded(bumpy, BOUNDS, integrality=[True, False, True])


def a_permutation() -> Problem:
    return Recorded(lambda x: np.sin(x * np.arange(12)).sum(), Permutation(12))


def clustering() -> Problem:
    return ClusteringProblem(blobs(), 4)


def clustering_by_labels() -> Problem:
    return _OnlyLabels(blobs(), 4)


def weighted_clustering() -> Problem:
    return ClusteringProblem(blobs(), 4, sample_weight=np.arange(60) % 4)


def constrained_clustering() -> Problem:
    return ClusteringProblem(blobs(), 4, max_size=20, must_link=[(0, 59)], cannot_link=[(1, 2)])


def clustering_without_k() -> Problem:
    return ClusteringProblem(blobs())


def clustering_by_medoids() -> Problem:
    weights = np.arange(60) % 4
    return ClusteringProblem(blobs(), 4, None, weights, metric=SciPyMetric("cityblock"), fixed=[7])


def clustering_by_cosine() -> Problem:
    return ClusteringProblem(blobs(), 4, metric=Cosine())


def sparse_clustering() -> Problem:
    from scipy.sparse import csr_array

    return ClusteringProblem(csr_array(np.maximum(blobs(), 0)), 4)


def a_numpy_cost() -> Problem:
    return ClusteringProblem(blobs(), 5, RecordedCost(squared_error))


def recorded_clustering() -> Problem:
    return ClusteringProblem(blobs(), 4, _RecordedSSE())


def one_cluster() -> Problem:
    return ClusteringProblem(blobs(), 1)


def repeated_rows() -> Problem:
    return ClusteringProblem([[2, 7], [2, 7], [2, 7], [9, 7], [9, 7], [9, 7], [4, 7]], 3)


def an_empty_cluster_to_start() -> Problem:
    return ClusteringProblem([0, 1, 10, 11], init=[0, 10, 1000])


def good_centers_to_start() -> Problem:
    return ClusteringProblem(blobs(), init=_blob_centers())


def the_optimum_to_start() -> Problem:
    return Recorded(bumpy, BOUNDS, x0=OPTIMUM)


def one_variable() -> Problem:
    return Recorded(bumpy, [(-1, 1)])


def a_fixed_variable() -> Problem:
    return Recorded(bumpy, [(3, 3), (-1, 1)])


def only_fixed_variables() -> Problem:
    return Recorded(bumpy, [(3, 3), (1, 1)])


def a_flat_function() -> Problem:
    return Recorded(lambda x: 1.0, BOUNDS)


def a_square_root() -> Problem:
    return Recorded(lambda x: math.sqrt(x[0]), [(0, 1)], inequalities=lambda x: 0.5 - x[0] ** 0.5)


def impossible_constraints() -> Problem:
    return Recorded(lambda x: x[0], [(0, 1)], inequalities=lambda x: 2 - x[0])


def nan_on_one_side() -> Problem:
    return Recorded(lambda x: math.nan if x[0] < 0 else (x[0] - 1) ** 2, [(-2, 2)])


def nan_everywhere() -> Problem:
    return Recorded(lambda x: math.nan, BOUNDS)
