"""What swarmkit itself registers, through the same hooks as any plugin."""

import importlib
from typing import Any

import attrs

from swarmkit.clustering.dissimilarities.gower import Gower
from swarmkit.clustering.dissimilarities.haversine import Haversine
from swarmkit.clustering.dissimilarities.precomputed import Precomputed
from swarmkit.clustering.dissimilarities.products import Cosine
from swarmkit.clustering.minkowski import SSE, Distance, Minkowski
from swarmkit.clustering.objective import Index
from swarmkit.core.handler import Deb
from swarmkit.operators.built_in import OPERATORS
from swarmkit.registry.hooks import hookimpl


@hookimpl
def swarmkit_objectives() -> dict[str, Any]:
    return {"sse": SSE, "distance": Distance, "minkowski": Minkowski}


@hookimpl
def swarmkit_metrics() -> dict[str, Any]:
    return {"cosine": Cosine, "gower": Gower, "haversine": Haversine, "precomputed": Precomputed}


@hookimpl
def swarmkit_handlers() -> dict[str, Any]:
    return {"deb": Deb}


@hookimpl
def swarmkit_operators() -> dict[str, Any]:
    return OPERATORS


@hookimpl
def swarmkit_indices() -> dict[str, Index]:
    ours, theirs = "swarmkit.metrics", "sklearn.metrics"
    return {
        "rand": Index(_Deferred(ours, "rand"), needs_truth=True),
        "jaccard": Index(_Deferred(ours, "jaccard"), needs_truth=True),
        "beta": Index(_Deferred(ours, "beta")),
        "s_dbw": Index(_Deferred(ours, "s_dbw"), higher_is_better=False),
        "adjusted_rand": Index(_Deferred(ours, "adjusted_rand"), needs_truth=True),
        "nmi": Index(_Deferred(theirs, "normalized_mutual_info_score"), needs_truth=True),
        "silhouette": Index(_Deferred(theirs, "silhouette_score"), pairwise=True, any_metric=True),
        "calinski_harabasz": Index(_Deferred(theirs, "calinski_harabasz_score")),
        "davies_bouldin": Index(_Deferred(theirs, "davies_bouldin_score"), higher_is_better=False),
    }


@attrs.frozen
class _Deferred:
    """A function whose module is imported only when it is called."""

    module: str
    name: str

    def __call__(self, reference: Any, labels: Any, **options: Any) -> float:
        function = getattr(importlib.import_module(self.module), self.name)
        return float(function(reference, labels, **options))
