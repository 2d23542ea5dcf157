"""Clustering as a Problem."""

import copy
import functools
import weakref
from collections.abc import Mapping
from typing import Any

import numpy as np

from swarmkit.clustering.constraints.conflicts import require_possible
from swarmkit.clustering.constraints.specification import ClusterConstraints
from swarmkit.clustering.criteria import read_and_combine
from swarmkit.clustering.dissimilarity import Dissimilarity
from swarmkit.clustering.encodings import (
    LabelEncoding,
    Partition,
    PartitionEncoding,
    center_encodings,
)
from swarmkit.clustering.given_centers import as_fixed, as_start
from swarmkit.clustering.inputs import as_rows, as_weights
from swarmkit.clustering.medoids.encoding import medoid_encodings
from swarmkit.clustering.medoids.objective import AboutMedoids
from swarmkit.clustering.minkowski import Minkowski
from swarmkit.clustering.objective import ClusterObjective, PartitionObjective
from swarmkit.clustering.outliers import wild_rows
from swarmkit.clustering.pairs import Pairs
from swarmkit.clustering.result import ClusterResult, result_fields
from swarmkit.clustering.spaces import RowLabels
from swarmkit.core.arrays import Array, Floats
from swarmkit.core.errors import Unsuitable
from swarmkit.core.parameters import check
from swarmkit.core.population import Solution
from swarmkit.core.problem import Encoding, Problem
from swarmkit.core.result import Result
from swarmkit.core.space import Space


class ClusteringProblem(Problem):
    """Split `rows` into k clusters, encoded as centres, medoids or labels.

    `criterion` is the ClusterObjective, and `pairs` gives the dissimilarities among the rows.
    `metric` is None for Euclidean coordinates, and `weights` where all rows weigh the same. The
    first centres are `fixed`; any other with an empty cluster is a violation. The keywords
    `min_size`, `max_size`, `capacity`, `must_link` and `cannot_link` become its `constraints`.
    """

    def __init__(
        self,
        data: Any,
        k: int | None = None,
        criterion: ClusterObjective | None = None,
        sample_weight: Any = None,
        init: Any = None,
        *,
        metric: Dissimilarity | None = None,
        medoids: bool = False,
        fixed: Any = None,
        **constraints: Any,
    ) -> None:
        if not isinstance(criterion, ClusterObjective | None):
            raise TypeError(
                f"criterion must be a ClusterObjective, not {criterion!r:.80}; "
                "swarmkit.objective makes one from a name or a function"
            )
        if not isinstance(metric, Dissimilarity | None):
            raise TypeError(
                f"metric must be a Dissimilarity, not {metric!r:.80}; "
                "swarmkit.metric makes one from a name or a function"
            )
        check("medoids", medoids, "bool")
        self.pairs, self.metric, self.criterion = read_and_combine(data, criterion, metric, medoids)
        self.rows, self.maximize = self.pairs.rows, self.criterion.maximize
        self.weights = as_weights(sample_weight, len(self.rows))
        if k is None and init is not None:
            k = len(as_rows(init, "init"))
        if k is not None:
            check("k", k, "int", at_least=1)
            self.rows.first_distinct(k := int(k), self.weights)  # refuses too large a k
        self.k = k
        self.fixed = as_fixed(fixed, self.pairs, k, self.has_medoids)
        if k is not None and init is not None:
            self.start = as_start(init, self, k)
        self.constraints = ClusterConstraints(len(self.rows), k, self.weights, **constraints)
        if self.constraints:
            require_possible(self.constraints, k, self.weights)

    @staticmethod
    def require(problem: Problem, coordinates: bool = True) -> "ClusteringProblem":
        """The problem itself, or `Unsuitable` if it is of another kind.

        With `coordinates`, the rows must have them, and centres must be free to lie anywhere.
        """
        if not isinstance(problem, ClusteringProblem):
            raise Unsuitable("only clusters data")
        if coordinates:
            _ = problem.rows.coordinates  # which says why, if there are none
            if problem.has_medoids:
                raise Unsuitable("moves centres freely, and here they are rows")
        return problem

    @property
    def has_medoids(self) -> bool:
        """Whether centres are rows. They then go by their row numbers, in `fixed` too."""
        return isinstance(self.criterion, AboutMedoids)

    @property
    def goes_by_pairs(self) -> bool:
        """Whether rows are to be compared through `pairs`, and not as points."""
        return self.metric is not None or self.has_medoids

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
    def is_sum(self) -> bool:
        """Whether the objective is the weighted sum of the dissimilarities in `pairs`."""
        criterion = self.criterion
        own = criterion.objective if isinstance(criterion, AboutMedoids) else criterion
        return own is self.pairs.metric

    @property
    def is_sse(self) -> bool:
        return isinstance(self.criterion, Minkowski) and self.criterion.is_sse

    @property
    def constrained(self) -> bool:
        return bool(self.constraints or len(self.fixed)) or super().constrained

    def inlier_weights(self) -> Floats | None:
        """`weights`, but 0 for a few rows that lie far beyond the others in some column."""
        wild = wild_rows(self.rows.values, self.weights)
        return (
            ~wild * (1.0 if self.weights is None else self.weights) if wild.any() else self.weights
        )

    def identity(self) -> dict[str, Any]:
        optional = {
            "the metric": self.metric,
            "medoids": self.has_medoids or None,
            "fixed": self.fixed if len(self.fixed) else None,
        }
        return {
            **self.rows.identity(),
            "k": self.k,
            "the objective": self.criterion,
            "sample_weight": self.weights,
            "init": self.start and self.start.x,
            **self.constraints.identity(),
            **{name: value for name, value in optional.items() if value is not None},
        }

    def relaxed(self, objective: Dissimilarity, weights: Floats | None) -> "ClusteringProblem":
        """The same rows and k under a sum of dissimilarities, with no constraint or start.

        Fixed medoids stay, since the searches for medoids all honour them.
        """
        relaxed = copy.copy(self)
        relaxed.pairs = (
            self.pairs if objective is self.pairs.metric else Pairs(self.rows, objective)
        )
        relaxed.criterion = (
            AboutMedoids(relaxed.pairs, objective) if self.has_medoids else objective
        )
        relaxed.weights, relaxed.start, relaxed.maximize = weights, None, False
        relaxed.fixed = self.fixed if self.has_medoids else self.fixed[:0]
        relaxed.constraints = ClusterConstraints(len(self.rows))
        return relaxed

    # Encodings

    def encodings(self) -> Mapping[str, Encoding]:
        return self._encodings

    @functools.cached_property
    def _encodings(self) -> dict[str, PartitionEncoding]:
        # A cycle would keep the objectives' copies of the data past the run.
        problem, criterion = weakref.proxy(self), self.criterion
        on_labels = PartitionObjective if len(self.fixed) else criterion.on_labels
        labels = self.constraints.on_labels(on_labels(problem, self.labels))
        by_labels = [LabelEncoding(self.labels, labels, problem)]
        by_centers = (medoid_encodings if self.has_medoids else center_encodings)(problem)
        prefers_labels = criterion.prefers_labels or self.k is None
        offered = [*by_labels, *by_centers] if prefers_labels else [*by_centers, *by_labels]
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
        if self.rows.have_columns and not self.metric:
            _ = self.rows.coordinates  # a search takes no gaps
        return super().space_of(*kinds)

    def decode(self, x: Array, kind: str, threads: int = 1) -> Partition:
        """The labels and centres that a candidate of some kind of space stands for."""
        return self._encodings[kind].decode(x, threads)

    def assign(self, centers: Array, threads: int) -> Array:
        """The best labels for some centres or medoids, without regard to any constraint."""
        return self.criterion.assign(self.rows.values, centers, threads)

    def judge(self, labels: Array, centers: Array) -> tuple[float, float]:
        """The value and violation of a partition."""
        masses = np.bincount(labels, self.weights, len(centers))[len(self.fixed) :]
        values = self.rows.values if self.metric else self.rows.completed(labels, self.weights)
        value = self.criterion.cost(values, labels, centers, self.weights)
        broken = self.constraints.violation(labels, len(centers)) if self.constraints else 0.0
        return float(value), float(np.count_nonzero(masses == 0) if self.k else 0) + broken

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
        if self.k is None and self.is_sum:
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
        return ClusterResult, result_fields(self, best, model, threads)

    def solution_of(self, best: Solution) -> Floats:
        """The candidate itself, since decoding it takes a pass over the data."""
        return best.x.copy()

    def align_to_start(self, result: Result, threads: int) -> Result:
        """Number the clusters so that the most rows keep the label that `init` gives them."""
        from swarmkit.clustering.matching import numbered_like_start

        assert isinstance(result, ClusterResult)
        return numbered_like_start(self, result, threads)

    def __getstate__(self) -> dict[str, Any]:
        """A copy or a pickle builds its encodings anew."""
        return {k: v for k, v in vars(self).items() if k not in ("_encodings", "labels")}
