"""What swarmkit itself registers, through the same hooks as any plugin."""

from typing import Any

import attrs

from swarmkit.clustering.minkowski import SSE, Distance, Minkowski
from swarmkit.clustering.objective import Index
from swarmkit.core.handler import Deb
from swarmkit.registry.hooks import hookimpl


@hookimpl
def swarmkit_objectives() -> dict[str, Any]:
    return {"sse": SSE, "distance": Distance, "minkowski": Minkowski}


@hookimpl
def swarmkit_handlers() -> dict[str, Any]:
    return {"deb": Deb}


@hookimpl
def swarmkit_indices() -> dict[str, Index]:
    external = "rand", "adjusted_rand", "jaccard", "nmi"
    return {
        **{name: Index(_Metric(name), needs_truth=True) for name in external},
        "beta": Index(_Metric("beta")),
        "calinski_harabasz": Index(_Metric("calinski_harabasz")),
        "silhouette": Index(_Metric("silhouette"), pairwise=True),
        "s_dbw": Index(_Metric("s_dbw"), higher_is_better=False),
        "davies_bouldin": Index(_Metric("davies_bouldin"), higher_is_better=False),
    }


@attrs.frozen
class _Metric:
    """A function of `swarmkit.metrics`, which loads Numba and so is imported only when called."""

    name: str

    def __call__(self, reference: Any, labels: Any) -> float:
        from swarmkit import metrics

        return getattr(metrics, self.name)(reference, labels)
