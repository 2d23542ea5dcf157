"""Clustering as a Problem."""

import copy
import functools
import math
import weakref
from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from swarmkit.clustering.constraints.conflicts import require_possible
from swarmkit.clustering.constraints.specification import ClusterConstraints
from swarmkit.clustering.dissimilarity import Dissimilarity
from swarmkit.clustering.encodings import CenterEncoding, LabelEncoding, Partition
from swarmkit.clustering.inputs import as_centers, as_rows, as_weights
from swarmkit.clustering.minkowski import SSE, Minkowski
from swarmkit.clustering.models import Predictor
from swarmkit.clustering.objective import ClusterObjective, PartitionObjective
from swarmkit.clustering.outliers import Outliers, wild_rows
from swarmkit.clustering.result import ClusterResult, Sample
from swarmkit.clustering.spaces import Centers, RowLabels
from swarmkit.clustering.tables import rows_of
from swarmkit.core.arrays import Array, Floats
from swarmkit.core.errors import Unsuitable
from swarmkit.core.parameters import check
from swarmkit.core.population import Solution
from swarmkit.core.problem import Encoding, Problem
from swarmkit.core.result import Result
from swarmkit.core.space import Space


class ClusteringProblem(Problem):
    """Split `rows` into k clusters, encoded as centres or as labels. An empty one is a violation.

    `criterion` is the ClusterObjective. `weights` is None where all rows weigh the same.
    The keywords `min_size`, `max_size`, `must_link` and `cannot_link` become its `constraints`.
    """

    def __init__(
        self,
        data: Any,
        k: int | None = None,
        criterion: ClusterObjective | None = None,
        sample_weight: Any = None,
        init: Any = None,
        **constraints: Any,
    ) -> None:
        self.rows = rows_of(data)
        self.weights = as_weights(sample_weight, len(self.rows))
        self.criterion = criterion or SSE()
        if not isinstance(self.criterion, ClusterObjective):
            raise TypeError(
                f"criterion must be a ClusterObjective, not {criterion!r:.80}; "
                "swarmkit.objective makes one from a name or a function"
            )
        self.maximize = self.criterion.maximize
        if k is None and init is not None:
            k = len(as_rows(init, "init"))
        if k is not None:
            check("k", k, "int", at_least=1)
            self.rows.first_distinct(k := int(k), self.weights)  # refuses too large a k
            if init is not None:
                centers = as_centers(init, k, len(self.lower), self.feature_names)
                self.start = Solution.unevaluated(centers.ravel(), Centers.kind)
        self.k = k
        self.constraints = ClusterConstraints(len(self.rows), **constraints)
        if self.constraints:
            require_possible(self.constraints, k, self.weights)

    @staticmethod
    def require(problem: Problem, coordinates: bool = True) -> "ClusteringProblem":
        """The problem itself, or `Unsuitable` if it is of another kind or lacks `coordinates`."""
        if not isinstance(problem, ClusteringProblem):
            raise Unsuitable("only clusters data")
        if coordinates:
            _ = problem.rows.coordinates  # which says why, if there are none
        return problem

    @property
    def data(self) -> Array:
        """The rows' coordinates."""
        return self.rows.coordinates

    @property
    def lower(self) -> Floats:
        return self.rows.ranges[0]

    @property
    def upper(self) -> Floats:
        return self.rows.ranges[1]

    @property
    def feature_names(self) -> list[str] | None:
        return self.rows.feature_names

    @property
    def dissimilarity(self) -> Dissimilarity:
        """How unlike two rows are: the objective itself if it is one, else squared distance."""
        return self.criterion if isinstance(self.criterion, Dissimilarity) else SSE()

    @property
    def is_sse(self) -> bool:
        return isinstance(self.criterion, Minkowski) and self.criterion.is_sse

    @property
    def constrained(self) -> bool:
        return bool(self.constraints) or super().constrained

    def inlier_weights(self) -> Floats | None:
        """`weights`, but 0 for a few rows that lie far beyond the others in some column."""
        wild = wild_rows(self.rows.values, self.weights)
        return (
            ~wild * (1.0 if self.weights is None else self.weights) if wild.any() else self.weights
        )

    def identity(self) -> dict[str, Any]:
        return {
            "the data": self.rows.values,
            "k": self.k,
            "the objective": self.criterion,
            "sample_weight": self.weights,
            "init": self.start and self.start.x,
            **self.constraints.identity(),
        }

    # Encodings

    def encodings(self) -> Mapping[str, Encoding]:
        return self._encodings

    @functools.cached_property
    def _encodings(self) -> dict[str, CenterEncoding | LabelEncoding]:
        # A cycle would keep the objectives' copies of the data past the run.
        problem, criterion = weakref.proxy(self), self.criterion
        on_labels = self.constraints.on_labels(criterion.on_labels(problem, self.labels))
        offered: list[CenterEncoding | LabelEncoding] = [
            LabelEncoding(self.labels, on_labels, problem)
        ]
        if self.rows.have_coordinates:
            centers = Centers(self.rows, self.k or 1, self.weights)
            on_centers = self.constraints.on_centers(criterion.on_centers(problem, centers))
            place = len(offered) if criterion.prefers_labels or self.k is None else 0
            offered.insert(place, CenterEncoding(centers, on_centers, problem))
        return {encoding.space.kind: encoding for encoding in offered}

    @property
    def space(self) -> Space:
        return next(iter(self._encodings.values())).space

    @property
    def objective(self) -> PartitionObjective:
        return self._objective_on(self.space)

    @functools.cached_property
    def labels(self) -> RowLabels:
        """The space of labels. Without k, any number of clusters fits in it."""
        return RowLabels(self.rows, self.k or len(self.rows))

    def space_of(self, *kinds: str) -> Space:
        if self.k is None:
            raise Unsuitable("needs k, the number of clusters")
        self.require(self, coordinates=self.rows.have_columns)  # a search takes no gaps
        return super().space_of(*kinds)

    def decode(self, x: Array, kind: str, threads: int = 1) -> Partition:
        """The labels and centres that a candidate of some kind of space stands for."""
        return self._encodings[kind].decode(x, threads)

    def judge(self, labels: Array, centers: Floats) -> tuple[float, float]:
        """The value and violation of a partition."""
        filled = np.count_nonzero(np.bincount(labels, self.weights))
        value = self.criterion.cost(
            self.rows.completed(labels, self.weights), labels, centers, self.weights
        )
        broken = self.constraints.violation(labels, len(centers)) if self.constraints else 0.0
        return float(value), float(len(centers) - filled if self.k else 0) + broken

    def _objective_on(self, space: Space) -> PartitionObjective:
        objective = self._encodings[space.kind].objective
        assert isinstance(objective, PartitionObjective)
        return objective

    # Without k

    @property
    def open_ended(self) -> bool:
        return self.k is None

    def sized_like(self, solution: Solution | None) -> "ClusteringProblem":
        return self.with_k(len(self.decode(solution.x, solution.kind).centers) if solution else 1)

    def with_k(self, k: int) -> "ClusteringProblem":
        """The same problem, once another method has found the number of clusters."""
        narrowed = copy.copy(self)
        narrowed.k = k
        return narrowed

    def require_comparable(self) -> None:
        if self.k is None and isinstance(self.criterion, Dissimilarity):
            raise Unsuitable(
                "needs k, or an index such as silhouette as the objective, "
                "since distances always favour more clusters"
            )

    # Default budgets

    def require_affordable(self) -> None:
        self.criterion.require_affordable(len(self.rows))

    def default_evaluations(self, space: Space) -> int:
        affordable = self._objective_on(space).affordable_evaluations()
        return min(super().default_evaluations(space), affordable)

    def default_moves(self, space: Space) -> int:
        return max(self.default_evaluations(space), self._objective_on(space).affordable_moves())

    # The result

    def conclude(
        self, best: Solution, model: object, threads: int
    ) -> tuple[type[ClusterResult], dict[str, Any]]:
        labels, centers = self.decode(best.x, best.kind, threads)
        value, violation = self.judge(labels, centers)
        rows = self.rows
        return ClusterResult, {
            "x": centers.ravel(),
            "value": value,
            "violation": np.inf if np.isnan(value) else violation,
            "labels": labels,
            "centers": centers,
            "objective": self.criterion,
            "model": model,
            "feature_names": self.feature_names,
            "sample": Sample.of(rows.completed(labels, self.weights))
            if rows.have_columns
            else None,
            "columns": rows.columns,
            "screening": Outliers(rows.values, labels, len(centers), self.weights)
            if rows.have_columns
            else None,
        }

    def solution_of(self, best: Solution) -> Floats:
        """The candidate itself, since decoding it takes a pass over the data."""
        return best.x.copy()

    def align_to_start(self, result: Result, threads: int) -> Result:
        """Number the clusters so that the most rows keep the label that `init` gives them."""
        from swarmkit.clustering.matching import match_labels

        assert isinstance(result, ClusterResult)
        assert self.start is not None
        if isinstance(result.model, Predictor):  # it has a numbering of its own
            return result
        given = self.criterion.assign(self.data, self.start.x.reshape(result.k, -1), threads)
        numbers = match_labels(result.labels, given, result.k, self.weights)
        if np.array_equal(numbers, np.arange(result.k)):
            return result
        labels, centers = numbers[result.labels], result.centers[numbers.argsort()]
        if not math.isclose(self.judge(labels, centers)[0], result.value):  # numbers matter to it
            return result
        return attrs.evolve(result, x=centers.ravel(), labels=labels, centers=centers)

    def __getstate__(self) -> dict[str, Any]:
        """A copy or a pickle builds its encodings anew."""
        return {k: v for k, v in vars(self).items() if k not in ("_encodings", "labels")}
