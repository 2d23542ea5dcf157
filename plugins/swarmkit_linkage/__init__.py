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

    takes_pairs: ClassVar[bool] = True
    bytes_per_pair: ClassVar[int] = 16

    def partition(self, run: swarmkit.Run) -> swarmkit.Array:
        from swarmkit.kernels.linkage import components, link_by_average

        problem = swarmkit.ClusteringProblem.require(run.problem, coordinates=False)
        count, k = len(problem.rows), problem.k
        assert k is not None
        if k == 1:
            return np.zeros(count, np.int32)
        weights = np.ones(count) if problem.weights is None else problem.weights
        counted = np.flatnonzero(weights)
        merges, _ = link_by_average(_distances(problem, counted, run.threads), weights[counted])
        labels = np.zeros(count, np.int32)
        labels[counted] = components(len(counted), merges[: len(counted) - k])
        if len(others := np.flatnonzero(weights == 0)):
            values, centers = problem.rows.values[others], problem.rows.as_centers(counted)
            metric = problem.metric or swarmkit.Minkowski()
            labels[others] = labels[counted[metric.assign(values, centers, run.threads)]]
        return labels


def _distances(
    problem: swarmkit.ClusteringProblem, rows: swarmkit.Integers, threads: int
) -> swarmkit.Floats:
    """A fresh symmetric matrix. A metric that is not symmetric counts by its mean both ways."""
    from swarmkit.kernels.pairs import euclidean_distances

    if problem.metric is None:
        points = problem.data[rows]
        return euclidean_distances(points, points, np.float64, threads, fused=False)
    matrix = problem.rows.matrix(problem.metric, rows, compact=False)
    both_ways = np.add(matrix, matrix.T, order="C")
    both_ways /= 2
    np.fill_diagonal(both_ways, 0)
    return both_ways


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"average_linkage": AverageLinkage}
