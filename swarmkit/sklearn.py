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
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from swarmkit.api import cluster
from swarmkit.clustering.inputs import as_rows, as_weights, require_finite
from swarmkit.clustering.result import ClusterResult
from swarmkit.core.arrays import Array
from swarmkit.core.threads import available_threads
from swarmkit.kernels.pairs import euclidean_distances
from swarmkit.parts import Recipe

__all__ = ["SwarmClustering"]


class SwarmClustering(
    ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator
):
    """A replacement for KMeans that searches with any swarmkit optimizer.

    `n_clusters=None` finds the number of clusters. `init` is as in KMeans, except that
    "k-means++" leaves the start to the optimizer. The other parameters are those of `cluster`.

    Fitting sets `labels_`, `cluster_centers_`, `inertia_` (the objective's value), `n_iter_`
    (evaluations) and `result_`, the whole ClusterResult.
    """

    def __init__(
        self,
        n_clusters: int | None = 8,
        *,
        optimizer: Recipe = "auto",
        objective: Any = "sse",
        init: Any = "k-means++",
        max_evaluations: int | None = None,
        max_seconds: float | None = None,
        threads: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.optimizer = optimizer
        self.objective = objective
        self.init = init
        self.max_evaluations = max_evaluations
        self.max_seconds = max_seconds
        self.threads = threads
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        rows = self._validated(X, reset=True)
        if self.n_clusters is not None and len(rows) < self.n_clusters:
            raise ValueError(f"n_samples={len(rows)} should be >= n_clusters={self.n_clusters}")
        seed = self.random_state
        if isinstance(seed, np.random.RandomState):
            seed = seed.randint(2**31 - 1)
        self.result_ = result = cluster(
            rows,
            self.n_clusters,
            self.optimizer,
            objective=self.objective,
            sample_weight=_per_row(sample_weight, rows),
            init=self._starting_centers(rows, seed),
            seed=seed,
            max_evaluations=self.max_evaluations,
            max_seconds=self.max_seconds,
            threads=self.threads,
        )
        self.labels_, self.cluster_centers_ = result.labels, result.centers.astype(rows.dtype)
        self.inertia_, self.n_iter_ = result.value, result.evaluations
        self._n_features_out = result.k
        return self

    def predict(self, X: Any) -> Array:
        rows = self._validated(X)
        return self._current().predict(rows, self.threads)

    def transform(self, X: Any) -> Array:
        """The distance from each row to each centre, in the objective's norm."""
        rows = self._validated(X)
        require_finite(rows)
        centers, norm = self._current().centers, getattr(self.result_.objective, "r", 2)
        if norm != 2:
            return cdist(rows, centers, "minkowski", p=norm).astype(rows.dtype)
        return euclidean_distances(rows, centers, rows.dtype, self.threads or available_threads())

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The objective on these rows, signed so that higher is better."""
        rows, result = as_rows(self._validated(X)), self._current()
        weights = as_weights(_per_row(sample_weight, rows), len(rows))
        labels = result.predict(rows, self.threads).astype(np.int32, copy=False)
        value = result.objective.cost(rows, labels, result.centers, weights)
        return value if result.objective.maximize else -value

    def _current(self) -> ClusterResult:
        """As with KMeans, centres that were reordered or set by hand are the ones that count."""
        result, centers = self.result_, np.asarray(self.cluster_centers_)
        if centers.dtype.kind == "f" and np.array_equal(
            centers, result.centers.astype(centers.dtype)
        ):
            return result
        return attrs.evolve(result, centers=centers.astype(np.float64, order="C"), model=None)

    def _validated(self, X: Any, reset: bool = False) -> Array:
        if not reset:
            check_is_fitted(self)
        # swarmkit finds NaN on a pass that it makes anyway.
        dtypes = [np.float64, np.float32]
        return validate_data(self, X, reset=reset, dtype=dtypes, order="C", ensure_all_finite=False)

    def _starting_centers(self, rows: Array, seed: Any) -> Any:
        if callable(self.init):
            return self.init(rows, self.n_clusters, check_random_state(self.random_state))
        if not isinstance(self.init, str):
            return self.init
        if self.init == "random" and self.n_clusters:
            rng = np.random.default_rng(seed)
            return rows[rng.choice(len(rows), self.n_clusters, replace=False)]
        if self.init not in ("k-means++", "random"):
            raise ValueError(
                f"init must be 'k-means++', 'random', centres or a function, not {self.init!r}"
            )
        return None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _per_row(sample_weight: Any, rows: Array) -> Any:
    """scikit-learn lets one number stand for the weight of every row."""
    return np.full(len(rows), sample_weight) if np.isscalar(sample_weight) else sample_weight
