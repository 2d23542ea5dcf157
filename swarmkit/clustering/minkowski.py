"""The built-in objectives, Σ weight · ‖row − centre‖_r^p."""

import math
from typing import TYPE_CHECKING

import attrs
import numpy as np

from swarmkit.clustering.dissimilarity import Dissimilarity
from swarmkit.clustering.objective import ClusterObjective, PartitionObjective
from swarmkit.core.arrays import Array, Floats
from swarmkit.core.parameters import parameter
from swarmkit.core.space import Space

if TYPE_CHECKING:
    from swarmkit.clustering.problem import ClusteringProblem


@attrs.frozen
class Minkowski(Dissimilarity):
    """The sum of Minkowski distances to the centres, each raised to the power p."""

    has_centers = True

    r: float = parameter(
        2, "the norm: 1 is city-block, inf the greatest gap", at_least=1, at_most=math.inf
    )
    p: float = parameter(2, "the power of each distance", above=0)

    @property
    def is_sse(self) -> bool:
        return self.r == self.p == 2

    def between(self, rows: Array, others: Array) -> Floats:
        if self.r == 2:
            from swarmkit.kernels.pairs import euclidean_distances

            if len(rows) > len(others):  # the kernel's vectors run along its second argument
                distances = euclidean_distances(others, rows, np.float64).T
            else:
                distances = euclidean_distances(rows, others, np.float64)
        else:
            from scipy.spatial.distance import cdist

            distances = cdist(rows, others, "minkowski", p=self.r)
        return distances if self.p == 1 else distances**self.p

    def for_sparse_rows(self) -> Dissimilarity:
        from swarmkit.clustering.dissimilarities.products import SparseEuclidean

        return SparseEuclidean(self.p) if self.r == 2 else super().for_sparse_rows()

    def center(self, rows: Array, weights: Floats, mean: Floats) -> Floats:
        from swarmkit.kernels.medians import minkowski_center

        return minkowski_center(rows.astype(np.float64, copy=False), weights, mean, self.r, self.p)

    def cost(self, data: Array, labels: Array, centers: Floats, weights: Floats | None) -> float:
        from swarmkit.kernels.groups import kernel_weights, squared_error
        from swarmkit.kernels.minkowski import cost_exponent, minkowski_error

        partition = data, labels, kernel_weights(weights), centers
        if self.is_sse:
            return squared_error(*partition)
        return minkowski_error(*partition, float(self.r), cost_exponent(self.r, self.p))

    def centers(self, data: Array, labels: Array, k: int, weights: Floats | None) -> Floats:
        if self.is_sse:
            return ClusterObjective.centers(self, data, labels, k, weights)
        return super().centers(data, labels, k, weights)

    def assign(self, data: Array, centers: Floats, threads: int) -> Array:
        if self.r == 2:
            return ClusterObjective.assign(self, data, centers, threads)
        from swarmkit.kernels.minkowski import nearest_by_minkowski

        return nearest_by_minkowski(data, centers, self.r, threads)

    def on_centers(self, problem: "ClusteringProblem", space: Space) -> PartitionObjective:
        from swarmkit.clustering.evaluation.centers import MinkowskiOfCenters

        return MinkowskiOfCenters(problem, space, self.r, self.p)

    def on_labels(self, problem: "ClusteringProblem", space: Space) -> PartitionObjective:
        if not (self.is_sse and problem.k):
            return super().on_labels(problem, space)
        from swarmkit.clustering.evaluation.labels import SSEOfLabels

        return SSEOfLabels(problem, space)


@attrs.frozen
class SSE(Minkowski):
    """The sum of squared distances to the centres, which k-means minimises."""

    r: float = attrs.field(default=2, init=False)
    p: float = attrs.field(default=2, init=False)


@attrs.frozen
class Distance(Minkowski):
    """The sum of unsquared distances to the centres, which outliers sway less."""

    r: float = attrs.field(default=2, init=False)
    p: float = attrs.field(default=1, init=False)
