"""`cluster` as a scikit-learn estimator."""

from typing import Any, Self

import attrs
import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.cluster import KMeans
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from swarmkit.api import cluster
from swarmkit.clustering.dissimilarities.sparse import SparseRows
from swarmkit.clustering.inputs import as_rows, as_weights, is_sparse, require_finite
from swarmkit.clustering.minkowski import Distance
from swarmkit.clustering.result import ClusterResult
from swarmkit.clustering.rows import Rows
from swarmkit.clustering.tables import rows_of, word_columns
from swarmkit.core.arrays import Array, Floats
from swarmkit.core.parameters import check
from swarmkit.core.threads import available_threads
from swarmkit.kernels.pairs import euclidean_distances
from swarmkit.parts import Recipe, metric, optimizer

__all__ = ["SwarmClustering"]

_MAX_ITER = 300  # KMeans's default, which is meant to be no limit
_OF_KMEANS = KMeans().get_params().keys()  # every other parameter goes to `cluster` as it is


class SwarmClustering(
    ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator
):
    """A replacement for KMeans that searches with any swarmkit optimizer.

    `n_clusters=None` finds the number of clusters. `init` is as in KMeans, except that
    "k-means++" leaves the start to the optimizer. `n_init` keeps the best of so many runs; the
    default optimizer needs only one. `max_iter` and `tol` stop `optimizer="kmeans"`. For any other,
    a `max_iter` below 300 limits the evaluations of each start. `algorithm` and `copy_x` change no
    result, here as in KMeans. The other parameters are those of `cluster`.

    Fitting sets `labels_`, `cluster_centers_`, `medoid_indices_` (or None), `inertia_` (the
    objective's value), `n_iter_` (evaluations) and `result_`, the whole ClusterResult.
    """

    def __init__(
        self,
        n_clusters: int | None = 8,
        *,
        optimizer: Recipe = "auto",
        init: Any = "k-means++",
        n_init: int | str = "auto",
        max_iter: int = _MAX_ITER,
        tol: float = 0.0,
        verbose: int = 0,
        random_state: Any = None,
        copy_x: bool = True,
        algorithm: str = "lloyd",
        objective: Any = None,
        metric: Any = "euclidean",
        medoids: bool = False,
        min_size: int | None = None,
        max_size: int | None = None,
        capacity: Any = None,
        fixed: Any = None,
        must_link: Any = None,
        cannot_link: Any = None,
        handler: Any = "deb",
        max_evaluations: int | None = None,
        max_seconds: float | None = None,
        target: float | None = None,
        threads: int | None = None,
        callback: Any = None,
        callback_every: int | None = None,
        checkpoint: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.optimizer = optimizer
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.verbose = verbose
        self.random_state = random_state
        self.copy_x = copy_x
        self.algorithm = algorithm
        self.objective = objective
        self.metric = metric
        self.medoids = medoids
        self.min_size = min_size
        self.max_size = max_size
        self.capacity = capacity
        self.fixed = fixed
        self.must_link = must_link
        self.cannot_link = cannot_link
        self.handler = handler
        self.max_evaluations = max_evaluations
        self.max_seconds = max_seconds
        self.target = target
        self.threads = threads
        self.callback = callback
        self.callback_every = callback_every
        self.checkpoint = checkpoint

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        rows, k = self._read(X), self.n_clusters
        if k is not None and len(rows) < k:
            raise ValueError(f"n_samples={len(rows)} should be >= n_clusters={k}")
        weights = as_weights(_per_row(sample_weight, len(rows)), len(rows))
        runs, keywords = self._plan()
        results = (self._run(rows, weights, seed, keywords) for seed in self._seeds(runs))
        self.result_ = result = min(results, key=_badness)
        self.labels_, self.medoid_indices_ = result.labels, result.medoids
        self.cluster_centers_ = result.centers.astype(rows.values.dtype)
        self.inertia_, self.n_iter_ = result.value, result.evaluations
        self._n_features_out = result.k
        return self

    def predict(self, X: Any) -> Array:
        rows = self._validated(X)
        return self._current().predict(rows, self.threads)

    @available_if(lambda self: str(self.optimizer).startswith("mixture"))
    def predict_proba(self, X: Any) -> Floats | None:
        """The probability of each cluster for each row."""
        rows = self._validated(X)
        return self.result_.predict_probabilities(rows)

    def transform(self, X: Any) -> Array:
        """The distance from each row to each centre, by the metric or in the objective's norm."""
        rows, result = self._validated(X), self._current()
        if is_sparse(rows) and self.metric == "euclidean":
            return Distance().for_sparse_rows().between(rows, result.centers).astype(rows.dtype)
        if self.metric != "euclidean" and result.metric:
            return result.metric.between(rows, result.centers)
        require_finite(rows)
        centers, norm = result.centers, getattr(result.objective, "r", 2)
        if norm != 2:
            return cdist(rows, centers, "minkowski", p=norm).astype(rows.dtype)
        return euclidean_distances(rows, centers, rows.dtype, self.threads or available_threads())

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The objective on these rows, signed so that higher is better."""
        rows, result = self._validated(X), self._current()
        weights = as_weights(_per_row(sample_weight, rows.shape[0]), rows.shape[0])
        labels = result.predict(rows, self.threads).astype(np.int32, copy=False)
        objective = result.objective.for_sparse_rows() if is_sparse(rows) else result.objective
        value = objective.cost(rows, labels, result.centers, weights)
        return value if objective.maximize else -value

    def _current(self) -> ClusterResult:
        """As with KMeans, centres that were reordered or set by hand are the ones that count."""
        result, centers = self.result_, np.asarray(self.cluster_centers_)
        if centers.dtype.kind not in "iuf" or (
            centers.dtype.kind == "f"
            and np.array_equal(centers, result.centers.astype(centers.dtype), equal_nan=True)
        ):
            return result
        return attrs.evolve(result, centers=centers.astype(np.float64, order="C"), model=None)

    def _read(self, X: Any) -> Rows:
        """The rows to fit. A metric reads them itself, since they need not be numbers."""
        if (own := metric(self.metric)) or _has_categories(X):
            validate_data(self, X, skip_check_array=True, ensure_2d=_is_table(X))
            return own.read(X) if own else rows_of(X)
        numbers = self._numbers(X, reset=True)
        return SparseRows(numbers) if is_sparse(numbers) else rows_of(numbers)

    def _validated(self, X: Any) -> Any:
        """New rows, in the form of those that were fitted."""
        check_is_fitted(self)
        result = self.result_
        if self.metric != "euclidean" and (own := result.metric_for(X)):
            validate_data(self, X, reset=False, skip_check_array=True, ensure_2d=_is_table(X))
            return own.read_new(X, result.values_of, result.centers)
        if result.columns:
            validate_data(self, X, reset=False, skip_check_array=True)
            return result.values_of(X)
        numbers = self._numbers(X, reset=False)
        return SparseRows(numbers).values if is_sparse(numbers) else as_rows(numbers)

    def _numbers(self, X: Any, reset: bool) -> Any:
        # swarmkit finds NaN on a pass that it makes anyway.
        options = {"dtype": [np.float64, np.float32], "order": "C", "ensure_all_finite": False}
        return validate_data(self, X, reset=reset, accept_sparse="csr", **options)

    def _plan(self) -> tuple[int, dict[str, Any]]:
        """KMeans's parameters in swarmkit's terms: a number of runs, and keywords of `cluster`."""
        starts = 1 if self.n_init == "auto" else self.n_init
        check("n_init", starts, "int", at_least=1)
        check("max_iter", self.max_iter, "int", at_least=1)
        check("tol", self.tol, "float", at_least=0)
        assert not isinstance(starts, str)
        varies = isinstance(self.init, str) or callable(self.init)
        runs = starts if varies and self.optimizer != "auto" else 1
        if runs > 1 and self.checkpoint is not None:
            raise ValueError(f"a checkpoint holds one run, not n_init={runs}")
        parameters = self.get_params(deep=False)
        keywords = {name: parameters[name] for name in parameters.keys() - _OF_KMEANS}
        if self.optimizer == "kmeans":
            keywords["optimizer"] = optimizer("kmeans", passes=self.max_iter, tolerance=self.tol)
        elif self.max_iter < _MAX_ITER and self.max_evaluations is None:
            keywords["max_evaluations"] = self.max_iter * (starts // runs if varies else 1)
        return runs, keywords

    def _seeds(self, runs: int) -> list[Any]:
        """A whole number is the first run's seed as it is, so that `cluster` repeats that run."""
        first = self.random_state
        if isinstance(first, np.random.RandomState):
            first = first.randint(2**31 - 1)
        return [first, *np.random.default_rng(first).integers(2**31 - 1, size=runs - 1)]

    def _run(
        self, rows: Rows, weights: Floats | None, seed: Any, keywords: dict[str, Any]
    ) -> ClusterResult:
        init = self._starting_centers(rows, weights, seed)
        result = cluster(
            rows, self.n_clusters, sample_weight=weights, init=init, seed=seed, **keywords
        )
        if self.verbose:
            print(f"{result.optimizer}: {result.value} after {result.evaluations} evaluations")
        return result

    def _starting_centers(self, rows: Rows, weights: Floats | None, seed: Any) -> Any:
        if callable(self.init):
            state = np.random.RandomState(seed if isinstance(seed, int | np.integer) else None)
            return self.init(rows.values, self.n_clusters, random_state=state)
        if not isinstance(self.init, str):
            return self.init
        if self.init == "random" and self.n_clusters:
            rng, chances = np.random.default_rng(seed), None
            if weights is not None:
                chances = weights / weights.sum()
            numbers = rng.choice(len(rows), self.n_clusters, replace=False, p=chances)
            return rows.as_centers(numbers) if rows.have_coordinates or rows.are_sparse else numbers
        if self.init not in ("k-means++", "random"):
            raise ValueError(
                f"init must be 'k-means++', 'random', centres or a function, not {self.init!r}"
            )
        return None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        tags.input_tags.pairwise = self.metric == "precomputed"
        tags.input_tags.sparse = self.metric in ("euclidean", "cosine")
        return tags


def _is_table(X: Any) -> bool:
    return len(getattr(X, "shape", ())) == 2


def _has_categories(X: Any) -> bool:
    """Boolean columns alone are numbers here, as they are to KMeans."""
    return any(not kind.startswith("bool") for kind in word_columns(X).values())


def _badness(result: ClusterResult) -> tuple[float, float]:
    return result.violation, -result.value if result.objective.maximize else result.value


def _per_row(sample_weight: Any, count: int) -> Any:
    """scikit-learn lets one number stand for the weight of every row."""
    return np.full(count, sample_weight) if np.isscalar(sample_weight) else sample_weight
