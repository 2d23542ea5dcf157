"""Clustering as a Problem, with two spaces: k centres in a row, or one label per row."""

import copy
import functools
import math
import weakref
from typing import Any

import attrs
import numpy as np

from swarmkit.clustering.constraints.conflicts import require_possible
from swarmkit.clustering.constraints.wanted import ClusterConstraints
from swarmkit.clustering.inputs import as_centers, as_rows, as_weights, column_names
from swarmkit.clustering.minkowski import SSE, Minkowski
from swarmkit.clustering.objective import ClusterObjective, Index, Pricing
from swarmkit.clustering.result import ClusterResult, Sample
from swarmkit.core.arrays import Array, Floats
from swarmkit.core.errors import Unsuitable
from swarmkit.core.parameters import check
from swarmkit.core.population import Solution
from swarmkit.core.problem import Compiled, Moves, Problem
from swarmkit.core.result import Result
from swarmkit.core.space import Box, Labels, Space
from swarmkit.core.threads import spans

_SWEEPS = 200  # through every move of one row, for a search with no limit
_MOVE_WORK = 5 * 10**9  # moves · (features + 20) that take some seconds
_MOST_PAIRED = 10_000  # rows whose pairs an index goes through in about a second
_MOST_MATCHED = 2 * 10**7  # pairs of centres that `align` matches in about a second


class ClusteringProblem(Problem):
    """Split the rows of `data` into k clusters. An empty cluster is a violation.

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
        from swarmkit.clustering.survey import column_ranges, first_distinct

        self.data = as_rows(data)
        self.feature_names = column_names(data)
        self.weights = as_weights(sample_weight, len(self.data))
        self.lower, self.upper = column_ranges(self.data)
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
            first_distinct(self.data, self.weights, k := int(k))  # refuses too large a k
            if init is not None:
                centers = as_centers(init, k, len(self.lower), self.feature_names)
                self.start = Solution(centers.ravel(), np.inf, np.inf, "box")
        self.k = k
        self.constraints = ClusterConstraints(len(self.data), **constraints)
        if self.constraints:
            require_possible(self.constraints, k, self.weights)
        self._pricings: dict[str, Pricing] = {}

    @staticmethod
    def require(problem: Problem) -> "ClusteringProblem":
        """The problem itself, or `Unsuitable` if it is of another kind."""
        if not isinstance(problem, ClusteringProblem):
            raise Unsuitable("only clusters data")
        return problem

    @property
    def is_sse(self) -> bool:
        return isinstance(self.criterion, Minkowski) and self.criterion.is_sse

    @property
    def constrained(self) -> bool:
        return bool(self.constraints) or super().constrained

    @functools.cached_property
    def space(self) -> Space:
        if self.k is None:
            return self.labels
        return Box(np.tile(self.lower, self.k), np.tile(self.upper, self.k))

    @functools.cached_property
    def labels(self) -> Labels:
        """The space of labels. Without k, any number of clusters fits in it."""
        return Labels(len(self.data), self.k or len(self.data))

    @property
    def objective(self) -> Pricing:
        return self.pricing(self.space)

    def identity(self) -> dict[str, Any]:
        return {
            "the data": self.data,
            "k": self.k,
            "the objective": self.criterion,
            "sample_weight": self.weights,
            "init": self.start and self.start.x,
            **self.constraints.identity(),
        }

    @property
    def concurrent(self) -> bool:
        return isinstance(self.criterion, Minkowski)

    def with_k(self, k: int) -> "ClusteringProblem":
        """The same problem, once another method has found the number of clusters."""
        narrowed = copy.copy(self)
        for name in ("space", "labels", "_distinct_rows"):
            vars(narrowed).pop(name, None)
        narrowed.k = k
        return narrowed

    def space_of(self, *kinds: str) -> Space:
        if self.k is None:
            raise Unsuitable("needs k, the number of clusters")
        return self.labels if kinds[0] == "labels" else self.space

    def require_affordable(self) -> None:
        criterion, rows = self.criterion, len(self.data)
        if isinstance(criterion, Index) and criterion.pairwise and rows > _MOST_PAIRED:
            raise ValueError(
                f"{criterion} goes through all pairs of the {rows:,} rows at each evaluation. "
                f"Give a limit of evaluations or seconds, cluster up to {_MOST_PAIRED:,} rows, "
                "or use an index such as calinski_harabasz"
            )

    def default_evaluations(self, space: Space) -> int:
        criterion, k = self.criterion, self.k or 1
        affordable = criterion.affordable(self.data, k)
        if space.kind == "labels" and isinstance(criterion, Minkowski) and not criterion.is_sse:
            affordable = ClusterObjective.affordable(criterion, self.data, k)  # it has no kernel
        return min(super().default_evaluations(space), affordable)

    def default_moves(self, space: Space) -> int:
        default = self.default_evaluations(space)
        if space.kind != "labels" or not self.is_sse or not self.k:
            return default
        sweeps = _SWEEPS * len(self.data) * (self.k - 1)
        return max(default, min(sweeps, _MOVE_WORK // (self.data.shape[1] + 20)))

    @functools.cached_property
    def landmarks(self) -> Floats:
        """Up to 1,024 rows, always the same ones, for a kernel to put centres on."""
        count = len(self.data)
        picks = np.random.default_rng(0).choice(count, min(count, 1_024), replace=False)
        return self.data[picks].astype(np.float64, copy=False)

    def sample(self, space: Space, rng: np.random.Generator, count: int) -> Floats:
        """In the box, k different rows of the data: uniform centres would leave clusters empty."""
        if space.kind != "box" or self.k is None:
            return space.sample(rng, count)
        from swarmkit.clustering.survey import first_distinct

        rows = np.arange(len(self.data)) if self.weights is None else np.flatnonzero(self.weights)
        deals = spans(count, len(rows) // self.k)
        picks = np.concatenate(
            [rng.choice(rows, (stop - start, self.k), replace=False) for start, stop in deals]
        )
        # Among equal rows that is not enough, so the first candidate is made sure of.
        offered = np.append(picks[0], self._distinct_rows)
        picks[0] = offered[first_distinct(as_rows(self.data[offered]), None, self.k)]
        return self.data[picks].reshape(count, -1).astype(np.float64)

    @functools.cached_property
    def _distinct_rows(self) -> Array:
        from swarmkit.clustering.survey import first_distinct

        return first_distinct(self.data, self.weights, self.k or 1)

    def align(self, x: Floats) -> Floats:
        """The candidates, each with its centres matched to the first's, if that is quick."""
        if len(x) * (self.k or 1) ** 2 > _MOST_MATCHED:
            return x
        from scipy.optimize import linear_sum_assignment
        from scipy.spatial.distance import cdist

        sets = x.reshape(len(x), -1, self.data.shape[1])
        orders = [linear_sum_assignment(cdist(sets[0], each, "sqeuclidean"))[1] for each in sets]
        return np.take_along_axis(sets, np.array(orders)[..., np.newaxis], 1).reshape(x.shape)

    def align_to_start(self, result: Result, threads: int) -> Result:
        """Number the clusters so that the most rows keep the label that `init` gives them."""
        from swarmkit.clustering.matching import match_labels

        assert isinstance(result, ClusterResult)
        assert self.start is not None
        if hasattr(result.model, "predict"):  # it has a numbering of its own
            return result
        given = self.criterion.assign(self.data, self.start.x.reshape(result.k, -1), threads)
        numbers = match_labels(result.labels, given, result.k, self.weights)
        if np.array_equal(numbers, np.arange(result.k)):
            return result
        labels, centers = numbers[result.labels], result.centers[numbers.argsort()]
        if not math.isclose(self.judge(labels, centers)[0], result.value):  # numbers matter to it
            return result
        return attrs.evolve(result, x=centers.ravel(), labels=labels, centers=centers)

    def decode(self, x: Floats, kind: str, threads: int = 1) -> tuple[Array, Floats]:
        """The labels (int32) and centres that a candidate of either space stands for."""
        if kind == "box":
            centers = x.reshape(-1, self.data.shape[1])
            if self.constraints:
                from swarmkit.clustering.pricing.constrained_centers import assign

                return assign(self, centers, threads), centers
            return self.criterion.assign(self.data, centers, threads), centers
        labels = x.astype(np.int32)
        k = self.k or int(labels.max()) + 1
        if labels.shape != (len(self.data),) or labels.min() < 0 or labels.max() >= k:
            raise ValueError(
                f"expected one label from 0 to {k - 1} for each of {len(self.data)} rows"
            )
        return labels, self.criterion.centers(self.data, labels, k, self.weights)

    def judge(self, labels: Array, centers: Floats) -> tuple[float, float]:
        """The value and violation of a partition."""
        filled = np.count_nonzero(np.bincount(labels, self.weights))
        value = self.criterion.cost(self.data, labels, centers, self.weights)
        broken = self.constraints.violation(labels, len(centers)) if self.constraints else 0.0
        return float(value), float(len(centers) - filled if self.k else 0) + broken

    def convert(self, solution: Solution, space: Space) -> Floats:
        if solution.kind == space.kind:
            return solution.x
        labels, centers = self.decode(solution.x, solution.kind)
        return centers.ravel() if space.kind == "box" else labels.astype(np.float64)

    def pricing(self, space: Space) -> Pricing:
        if space.kind not in self._pricings:
            # A proxy, since a cycle would keep the pricing's copy of the data past the run.
            plain = self.criterion.pricing(weakref.proxy(self), space)
            self._pricings[space.kind] = self.constraints.imposed_on(plain)
        return self._pricings[space.kind]

    def evaluate(self, x: Floats, space: Space, threads: int) -> tuple[Floats, Floats]:
        return self.pricing(space).price(x, threads)

    def compiled(self, space: Space) -> Compiled | None:
        return self.pricing(space).compiled()

    def moves(self, space: Space, slots: int) -> Moves | None:
        return self.pricing(space).moves(slots)

    def conclude(
        self, best: Solution, model: Any, threads: int
    ) -> tuple[type[ClusterResult], dict[str, Any]]:
        labels, centers = self.decode(best.x, best.kind, threads)
        value, violation = self.judge(labels, centers)
        return ClusterResult, {
            "x": centers.ravel(),
            "value": value,
            "violation": np.inf if np.isnan(value) else violation,
            "labels": labels,
            "centers": centers,
            "objective": self.criterion,
            "model": model,
            "feature_names": self.feature_names,
            "sample": Sample.of(self.data),
        }

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_pricings": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, data=as_rows(state["data"]))
