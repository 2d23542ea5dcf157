"""The way to write a method that goes from data to labels in one piece."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from swarmkit.clustering.problem import ClusteringProblem
from swarmkit.core.arrays import Array
from swarmkit.core.errors import Unsuitable
from swarmkit.core.memory import require_memory
from swarmkit.core.optimizer import Optimizer
from swarmkit.core.problem import Problem
from swarmkit.core.run import Run
from swarmkit.core.space import Space


class Partitioner(Optimizer):
    """It counts as one evaluation, and is neither sliced nor stopped by a deadline."""

    spaces: ClassVar[tuple[str, ...]] = ("labels",)
    honours_constraints: ClassVar[bool] = False
    iterative: ClassVar[bool] = False
    finds_k: ClassVar[bool] = False
    needs_coordinates: ClassVar[bool] = True  # False if it takes gaps
    takes_pairs: ClassVar[bool] = False  # True if it can work from `problem.pairs` instead
    bytes_per_pair: ClassVar[int] = 0  # for a method that needs O(n²) memory

    @abstractmethod
    def partition(self, run: Run) -> Array:
        """One label from 0 up for each row of `run.problem.data`."""

    def choose_space(self, problem: Problem) -> Space:
        problem = ClusteringProblem.require(problem, coordinates=False)
        if not problem.goes_by_pairs:
            ClusteringProblem.require(problem, self.needs_coordinates)
        elif not self.takes_pairs:
            raise Unsuitable("needs dense Euclidean coordinates, with no metric or medoids")
        rows = len(problem.rows)
        require_memory(
            self.bytes_per_pair * rows * (rows - 1) // 2,
            f"the pairs of {rows:,} rows",
            "auto and peaks scale to millions of rows",
        )
        if (problem.k or self.finds_k) and not problem.constrained:
            return problem.labels
        return super().choose_space(problem)

    def default_evaluations(self, problem: Problem, space: Space) -> None:
        return None

    def advance(self, run: Run) -> None:
        from swarmkit.kernels.groups import renumbered

        problem = ClusteringProblem.require(run.problem, coordinates=False)
        labels = np.asarray(self.partition(run))
        if (
            labels.dtype.kind not in "iub"
            or labels.shape != (len(problem.rows),)
            or labels.min() < 0
        ):
            raise ValueError(f"{self.name}.partition must give each row a whole number from 0 up")
        if problem.k is None:
            labels = renumbered(labels)
        value, violation = problem.judge(*problem.decode(labels, "labels"))
        run.charge()
        run.report(labels, run.sign * value, violation)
        run.finish()
