"""A partition written as centres or as labels, and the objective of each."""

from typing import TYPE_CHECKING, NamedTuple

import attrs
import numpy as np

from swarmkit.clustering.objective import PartitionObjective
from swarmkit.clustering.spaces import Centers
from swarmkit.core.arrays import Array, Floats
from swarmkit.core.problem import Encoding

if TYPE_CHECKING:
    from swarmkit.clustering.problem import ClusteringProblem


class Partition(NamedTuple):
    labels: Array  # int32
    centers: Array  # with medoids, their row numbers


@attrs.frozen(eq=False)
class PartitionEncoding(Encoding):
    problem: "ClusteringProblem"

    def decode(self, x: Floats, threads: int = 1) -> Partition:
        raise NotImplementedError


@attrs.frozen(eq=False)
class CenterEncoding(PartitionEncoding):
    """Each row goes to its best centre."""

    def decode(self, x: Floats, threads: int = 1) -> Partition:
        problem = self.problem
        centers = x.reshape(-1, problem.data.shape[1])
        if problem.constraints:
            from swarmkit.clustering.evaluation.constrained_centers import assign

            return Partition(assign(problem, centers, threads), centers)
        return Partition(problem.assign(centers, threads), centers)

    def encode(self, solution: Partition) -> Floats:
        return solution.centers.ravel()


@attrs.frozen(eq=False)
class LabelEncoding(PartitionEncoding):
    """Each cluster gets its best centre, unless that is fixed."""

    def decode(self, x: Array, threads: int = 1) -> Partition:
        problem, labels = self.problem, x.astype(np.int32)
        k, count = problem.k or int(labels.max()) + 1, len(problem.rows)
        if labels.shape != (count,) or labels.min() < 0 or labels.max() >= k:
            raise ValueError(f"expected one label from 0 to {k - 1} for each of {count} rows")
        if problem.has_medoids:
            labels[problem.fixed] = np.arange(len(problem.fixed))
        values = problem.rows.completed(labels, problem.weights)
        centers = problem.criterion.centers(values, labels, k, problem.weights)
        if len(problem.fixed):
            centers[: len(problem.fixed)] = problem.fixed
        return Partition(labels, centers)

    def encode(self, solution: Partition) -> Floats:
        return solution.labels.astype(np.float64)


def center_encodings(problem: "ClusteringProblem") -> list[PartitionEncoding]:
    """The encoding by centres, if the rows have coordinates."""
    rows, criterion = problem.rows, problem.criterion
    if not rows.have_coordinates:
        return []
    ranges = criterion.center_ranges(*rows.ranges)
    space = Centers(rows, problem.k or 1, problem.weights, ranges, problem.fixed)
    if len(problem.fixed):  # a kernel would count a fixed centre without rows as a violation
        return [CenterEncoding(space, PartitionObjective(problem, space), problem)]
    objective = problem.constraints.on_centers(criterion.on_centers(problem, space))
    return [CenterEncoding(space, objective, problem)]
