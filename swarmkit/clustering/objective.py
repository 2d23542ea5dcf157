"""What a partition costs: the interface, and the ways to supply one without a kernel."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

import attrs
import numpy as np

from swarmkit.core.arrays import Array, Floats
from swarmkit.core.configured import Configured
from swarmkit.core.errors import Unsuitable
from swarmkit.core.objective import Objective
from swarmkit.core.space import Space

if TYPE_CHECKING:
    from swarmkit.clustering.dissimilarity import Dissimilarity
    from swarmkit.clustering.problem import ClusteringProblem

_MOST_PAIRED = 10_000  # rows whose pairs an index goes through in about a second


class ClusterObjective(Configured, ABC):
    """The cost of labelled rows about centres. Only `cost` is required.

    Set `prefers_labels` where a row may be better off in another cluster than its nearest centre's.
    """

    prefers_labels: ClassVar[bool] = False

    @abstractmethod
    def cost(
        self, data: Array, labels: Array, centers: Floats, weights: Floats | None
    ) -> float: ...

    @property
    def maximize(self) -> bool:
        return False

    def centers(self, data: Array, labels: Array, k: int, weights: Floats | None) -> Floats:
        """The best centres for fixed labels: by default the means."""
        from swarmkit.kernels.groups import group_means

        return group_means(data, labels, k, weights)[0]

    def assign(self, data: Array, centers: Floats, threads: int) -> Array:
        """The best labels (int32) for fixed centres: by default the nearest."""
        from swarmkit.kernels.nearest import nearest_labels

        return nearest_labels(data, centers, threads)

    def center_ranges(self, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
        """The bounds of a centre's coordinates, given those of the rows: by default the same."""
        return lower, upper

    def for_sparse_rows(self) -> "Dissimilarity":
        """The same objective, in a form that reads SciPy's sparse matrices."""
        raise TypeError(
            f"X is sparse, and {self} needs dense rows. Use sse, distance or metric='cosine', "
            "or pass X.toarray()"
        )

    def affordable(self, data: Array, k: int) -> int:
        """The evaluations of a search that has no limit: some seconds' worth of NumPy."""
        return max(500, min(50_000, int(5e8 / data.size)))

    def require_affordable(self, rows: int) -> None:
        """Refuse a search with no limit, if each evaluation would take long."""

    def on_centers(self, problem: "ClusteringProblem", space: Space) -> "PartitionObjective":
        """The Objective of one problem's sets of centres. Override it to bring kernels."""
        return PartitionObjective(problem, space)

    def on_labels(self, problem: "ClusteringProblem", space: Space) -> "PartitionObjective":
        """The Objective of one problem's vectors of labels. Override it to bring kernels."""
        return PartitionObjective(problem, space)


class PartitionObjective(Objective):
    """A ClusterObjective applied to one problem in one space.

    A subclass may add `compiled` and `moves`, whose violation is the number of empty clusters.
    It is made for every problem, so leave costly preparation to those two.
    """

    def __init__(self, problem: "ClusteringProblem", space: Space) -> None:
        self.problem, self.space = problem, space

    def evaluate(self, x: Floats) -> Floats:
        return self.evaluate_with_violations(x, 1)[0]

    def evaluate_with_violations(self, x: Floats, threads: int) -> tuple[Floats, Floats]:
        problem = self.problem
        partitions = (problem.decode(row, self.space.kind, threads) for row in x)
        values, violations = np.array([problem.judge(*partition) for partition in partitions]).T
        return values, violations

    def affordable_evaluations(self) -> int:
        """The evaluations that take some seconds."""
        return self.problem.criterion.affordable(self.problem.rows.values, self.problem.k or 1)

    def affordable_moves(self) -> int:
        """The moves that a search with no limit should get, where they are far cheaper."""
        return 0

    def constrained(self) -> "PartitionObjective":
        """The objective of centres under sizes and links, with as much of its speed as can stay."""
        return PartitionObjective(self.problem, self.space)


@attrs.frozen
class CostFunction(ClusterObjective):
    """A plain function `cost(data, labels, centers)`, which also gets any `weights=`.

    It is never shown an empty cluster: such a partition costs infinity.
    """

    function: Callable[..., float]

    def __attrs_post_init__(self) -> None:
        try:
            inspect.signature(self.function).bind_partial(*range(3))
        except TypeError:
            raise TypeError(
                "a cost function must take (data, labels, centers); for a score of (data, labels), "
                "pass swarmkit.Index(score, higher_is_better=...)"
            ) from None
        except ValueError:  # a built-in function shows no signature
            pass

    def cost(self, data: Array, labels: Array, centers: Floats, weights: Floats | None) -> float:
        if not np.bincount(labels, weights, minlength=len(centers)).all():
            return np.inf
        extra: dict[str, Any] = {} if weights is None else {"weights": weights.copy()}
        cost = self.function(data, labels.copy(), centers.copy(), **extra)
        if cost is None or np.size(cost) != 1:
            raise TypeError(f"a cost function must return one number, not {cost!r:.80}")
        return float(np.asarray(cost).item())


@attrs.frozen
class OfCenters(ClusterObjective):
    """A general Objective, which is shown the centres as one flat candidate."""

    objective: Objective

    def cost(self, data: Array, labels: Array, centers: Floats, weights: Floats | None) -> float:
        return float(self.objective.evaluate(centers.reshape(1, -1).copy())[0])


@attrs.frozen
class Index(ClusterObjective):
    """A validity index: `function(data, labels)`, or `function(truth, labels)` if `needs_truth`.

    One that needs no truth can serve as the objective of `cluster`. `pairwise` says that it goes
    through all pairs of rows, so that a search of large data must be given a limit. `any_metric`
    says that the function also takes a matrix of dissimilarities, with `metric="precomputed"`.
    """

    function: Callable[..., float]
    higher_is_better: bool = True
    needs_truth: bool = False
    pairwise: bool = attrs.field(default=False, kw_only=True)
    any_metric: bool = attrs.field(default=False, kw_only=True, repr=False)
    label: str = attrs.field(default="", eq=False, kw_only=True)  # the name it was looked up by

    def __str__(self) -> str:
        return self.label or super().__str__()

    def __call__(self, reference: Any, labels: Any, metric: "Dissimilarity | None" = None) -> float:
        if metric is None or self.needs_truth:
            return float(self.function(reference, labels))
        self.require_any_metric(metric)
        rows = metric.read(reference)
        return self.of_matrix(rows.matrix(metric.fitted(rows), None, compact=False).T, labels)

    def of_matrix(self, matrix: Floats, labels: Any) -> float:
        """The index from the dissimilarities of all pairs."""
        matrix = np.maximum(matrix, 0)
        np.fill_diagonal(matrix, 0)
        return float(self.function(matrix, labels, metric="precomputed"))

    def require_any_metric(self, metric: "Dissimilarity") -> None:
        if not (self.any_metric or self.needs_truth):
            raise Unsuitable(
                f"the index {self} needs Euclidean coordinates, not the metric {metric}. "
                "These fit: silhouette, and any that compares with known classes"
            )

    @property
    def maximize(self) -> bool:
        return self.higher_is_better

    def affordable(self, data: Array, k: int) -> int:
        return max(100, min(3_000, int(1e9 / len(data) ** 2)))  # many go through all pairs of rows

    def require_affordable(self, rows: int) -> None:
        if self.pairwise and rows > _MOST_PAIRED:
            raise ValueError(
                f"{self} goes through all pairs of the {rows:,} rows at each evaluation. "
                f"Give a limit of evaluations or seconds, cluster up to {_MOST_PAIRED:,} rows, "
                "or use an index such as calinski_harabasz"
            )

    def cost(self, data: Array, labels: Array, centers: Floats, weights: Floats | None) -> float:
        return self(data, labels) if self.is_defined(labels, weights) else np.nan

    def is_defined(self, labels: Array, weights: Floats | None) -> bool:
        """Most indices need from 2 to n − 1 clusters."""
        if weights is not None:
            raise ValueError("a validity index takes no sample_weight")
        return bool(1 < np.count_nonzero(np.bincount(labels)) < len(labels))
