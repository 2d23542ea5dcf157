"""A partition written as centres or as labels, and the objective of each."""

from typing import TYPE_CHECKING, NamedTuple

import attrs
import numpy as np

from swarmkit.core.arrays import Array, Floats
from swarmkit.core.problem import Encoding

if TYPE_CHECKING:
    from swarmkit.clustering.problem import ClusteringProblem


class Partition(NamedTuple):
    labels: Array  # int32
    centers: Floats


@attrs.frozen(eq=False)
class CenterEncoding(Encoding):
    """Each row goes to its best centre."""

    problem: "ClusteringProblem"

    def decode(self, x: Floats, threads: int = 1) -> Partition:
        problem = self.problem
        centers = x.reshape(-1, problem.data.shape[1])
        if problem.constraints:
            from swarmkit.clustering.evaluation.constrained_centers import assign

            return Partition(assign(problem, centers, threads), centers)
        return Partition(problem.criterion.assign(problem.data, centers, threads), centers)

    def encode(self, solution: Partition) -> Floats:
        return solution.centers.ravel()


@attrs.frozen(eq=False)
class LabelEncoding(Encoding):
    """Each cluster gets its best centre."""

    problem: "ClusteringProblem"

    def decode(self, x: Array, threads: int = 1) -> Partition:
        problem, labels = self.problem, x.astype(np.int32)
        k, count = problem.k or int(labels.max()) + 1, len(problem.rows)
        if labels.shape != (count,) or labels.min() < 0 or labels.max() >= k:
            raise ValueError(f"expected one label from 0 to {k - 1} for each of {count} rows")
        centers = problem.criterion.centers(
            problem.rows.completed(labels, problem.weights), labels, k, problem.weights
        )
        return Partition(labels, centers)

    def encode(self, solution: Partition) -> Floats:
        return solution.labels.astype(np.float64)
