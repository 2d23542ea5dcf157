"""Agglomerative clustering."""

from typing import Any, ClassVar

import attrs
import numpy as np

import swarmkit


@attrs.frozen
class AverageLinkage(swarmkit.Partitioner):
    """Average linkage: merge the two groups with the least mean distance until k are left.

    Ghosh, Halder, Kothari and Ghosh (2008), section 4.2, on SciPy's `linkage`. Exactly the first
    n − k merges are made, since a cut by height fails on ties. A row's weight counts as so many
    copies of it, and a row of no weight takes the label of the nearest that has some.
    """

    bytes_per_pair: ClassVar[int] = 16

    def partition(self, run: swarmkit.Run) -> swarmkit.Array:
        problem = swarmkit.ClusteringProblem.require(run.problem)
        assert problem.k is not None
        if problem.k == 1:
            return np.zeros(len(problem.data), np.int32)
        if problem.weights is None:
            return _link(problem.data, problem.k)
        return _link_weighted(problem.data, problem.weights, problem.k, run.threads)


def _link(rows: swarmkit.Array, k: int) -> swarmkit.Array:
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import pdist

    from swarmkit.kernels.linkage import components

    count = len(rows)
    children = linkage(pdist(rows), "average")[: count - k, :2].astype(np.intp).ravel()
    parents = np.repeat(np.arange(count, 2 * count - k), 2)
    return components(2 * count - k, np.column_stack([children, parents]))[:count]


def _link_weighted(
    rows: swarmkit.Array, weights: swarmkit.Floats, k: int, threads: int
) -> swarmkit.Array:
    from scipy.spatial.distance import cdist

    from swarmkit.kernels.linkage import components, link_by_average
    from swarmkit.kernels.nearest import nearest_centers

    points = rows[weights > 0]
    merges, _ = link_by_average(cdist(points, points), weights[weights > 0])
    labels = components(len(points), merges[: len(points) - k])
    return labels[nearest_centers(rows, points, threads)[0]]


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"average_linkage": AverageLinkage}
