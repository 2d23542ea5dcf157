"""Agglomerative clustering."""

from typing import Any, ClassVar

import attrs
import numpy as np

import swarmkit


@attrs.frozen
class AverageLinkage(swarmkit.Partitioner):
    """Average linkage: merge the two groups with the least mean distance until k are left.

    Ghosh, Halder, Kothari and Ghosh (2008), section 4.2. The merges are those of SciPy's `linkage`,
    ties included. Exactly the first n − k are made, since a cut by height fails on ties. A row's
    weight counts as so many copies of it, and a row of no weight takes the label of the nearest
    that has some.
    """

    bytes_per_pair: ClassVar[int] = 16

    def partition(self, run: swarmkit.Run) -> swarmkit.Array:
        from swarmkit.kernels.linkage import components, link_by_average
        from swarmkit.kernels.nearest import nearest_labels
        from swarmkit.kernels.pairs import euclidean_distances

        problem = swarmkit.ClusteringProblem.require(run.problem)
        rows, k = problem.data, problem.k
        assert k is not None
        if k == 1:
            return np.zeros(len(rows), np.int32)
        weights = np.ones(len(rows)) if problem.weights is None else problem.weights
        points = rows[weights > 0]
        distances = euclidean_distances(points, points, np.float64, run.threads, fused=False)
        merges, _ = link_by_average(distances, weights[weights > 0])
        labels = components(len(points), merges[: len(points) - k])
        return labels if weights.all() else labels[nearest_labels(rows, points, run.threads)]


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"average_linkage": AverageLinkage}
