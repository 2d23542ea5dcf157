"""A partition written as its medoids, and the objective of that."""

from typing import TYPE_CHECKING

import attrs
import numpy as np

from swarmkit.clustering.encodings import Partition, PartitionEncoding
from swarmkit.clustering.medoids.spaces import MedoidKeys, Medoids
from swarmkit.clustering.objective import PartitionObjective
from swarmkit.core.arrays import Floats, Integers
from swarmkit.core.objective import Compiled, Moves

if TYPE_CHECKING:
    from swarmkit.clustering.problem import ClusteringProblem

_SWEEPS = 100  # through every row as a new medoid, for a search with no limit
_AFFORDABLE_PAIRS = 4e9  # that compiled evaluations read in some seconds


def medoid_encodings(problem: "ClusteringProblem") -> list[PartitionEncoding]:
    medoids = Medoids(problem.pairs, problem.k or 1, problem.weights, problem.fixed)
    is_compiled = problem.is_sum and problem.pairs.fit_in_matrix and not problem.constraints
    objective = SumToMedoids if is_compiled else PartitionObjective
    spaces = medoids, MedoidKeys(medoids)
    return [MedoidEncoding(space, objective(problem, space), problem) for space in spaces]


@attrs.frozen(eq=False)
class MedoidEncoding(PartitionEncoding):
    """Each row goes to its nearest medoid; under constraints, to the nearest that can take it."""

    def decode(self, x: Floats, threads: int = 1) -> Partition:
        problem, medoids = self.problem, self.space.decode(x)
        if not problem.constraints:
            return Partition(problem.assign(medoids, threads), medoids)
        costs = problem.pairs.between(np.arange(len(problem.rows)), medoids)
        costs[medoids, np.arange(len(medoids))] = -1  # each is in its own cluster
        return Partition(problem.constraints.greedy_labels(costs), medoids)

    def encode(self, solution: Partition) -> Floats:
        return self.space.encode(solution.centers)


class SumToMedoids(PartitionObjective):
    """Σ weight · dissimilarity to the nearest medoid, from the matrix of all pairs."""

    concurrent = True

    def affordable_evaluations(self) -> int:
        return max(1_000, int(_AFFORDABLE_PAIRS / (len(self.problem.rows) * self.space.size)))

    def affordable_moves(self) -> int:
        count = len(self.problem.rows)
        return min(_SWEEPS * count + 1_000 * self.space.size, int(_AFFORDABLE_PAIRS / count))

    def compiled(self) -> Compiled:
        from swarmkit.clustering.medoids.evaluation import compiled

        return compiled(*self._arrays())

    def moves(self, slots: int) -> Moves:
        from swarmkit.clustering.medoids.evaluation import moves

        return moves(*self._arrays(), slots)

    def _arrays(self) -> tuple[Floats, Floats, Integers]:
        problem, count = self.problem, len(self.problem.rows)
        weights = np.ones(count) if problem.weights is None else problem.weights
        return problem.pairs.matrix, weights, self.space.decode(np.arange(count, dtype=np.float64))
