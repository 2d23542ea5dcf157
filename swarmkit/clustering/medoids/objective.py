"""The cost of a partition whose centres are rows."""

import attrs
import numpy as np

from swarmkit.clustering.dissimilarity import groups
from swarmkit.clustering.objective import ClusterObjective
from swarmkit.clustering.pairs import Pairs
from swarmkit.core.arrays import Array, Floats

_EXACT_PAIRS = 2**24  # within all clusters together
_AFFORDABLE_PAIRS = 2e8


@attrs.frozen(eq=False)
class AboutMedoids(ClusterObjective):
    """`objective`, for centres that are given as the numbers of rows.

    Each row goes to its nearest medoid by `pairs`, and each medoid to its own cluster.
    """

    pairs: Pairs
    objective: ClusterObjective

    def __str__(self) -> str:
        return str(self.objective)

    @property
    def name(self) -> str:
        return self.objective.name

    @property
    def maximize(self) -> bool:
        return self.objective.maximize

    @property
    def prefers_labels(self) -> bool:  # type: ignore[override]
        return self.objective.prefers_labels

    def cost(self, data: Array, labels: Array, centers: Array, weights: Floats | None) -> float:
        return self.objective.cost(data, labels, self.pairs.rows.as_centers(centers), weights)

    def centers(self, data: Array, labels: Array, k: int, weights: Floats | None) -> Array:
        """Each cluster's medoid. An empty cluster gets the first row."""
        medoids, exact_up_to = np.zeros(k, np.int64), _EXACT_PAIRS // len(labels)
        for label, group in enumerate(groups(labels, k)):
            if len(group):
                shares = np.ones(len(group)) if weights is None else weights[group]
                medoids[label] = self.pairs.medoid(group, shares, exact_up_to)
        return medoids

    def assign(self, data: Array, centers: Array, threads: int) -> Array:
        labels = self.pairs.nearest(centers, threads)
        labels[centers] = np.arange(len(centers))
        return labels

    def affordable(self, data: Array, k: int) -> int:
        own = max(100, min(20_000, int(_AFFORDABLE_PAIRS / (data.shape[0] * k))))
        return min(own, self.objective.affordable(data, k))

    def require_affordable(self, rows: int) -> None:
        self.objective.require_affordable(rows)
