"""From the user's data, `objective`, `metric` and `medoids` to the rows and their cost."""

from typing import Any

import attrs

from swarmkit.clustering.dissimilarity import Dissimilarity
from swarmkit.clustering.inputs import is_sparse
from swarmkit.clustering.medoids.objective import AboutMedoids
from swarmkit.clustering.minkowski import SSE, Distance
from swarmkit.clustering.objective import ClusterObjective, Index
from swarmkit.clustering.pairs import Pairs
from swarmkit.clustering.tables import rows_of
from swarmkit.core.arrays import Array, Floats


def read_and_combine(
    data: Any, objective: ClusterObjective | None, metric: Dissimilarity | None, medoids: bool
) -> tuple[Pairs, Dissimilarity | None, ClusterObjective]:
    """The rows with their dissimilarity; the metric, or None for coordinates; and the criterion."""
    if metric is None:
        objective = objective or (Distance() if medoids else SSE())
        if not is_sparse(data):
            own = objective if isinstance(objective, Dissimilarity) else Distance()
            pairs = Pairs(own.read(data) if medoids else rows_of(data), own)
            return pairs, None, AboutMedoids(pairs, objective) if medoids else objective
        metric, objective = objective.for_sparse_rows(), None
    rows = metric.read(data)
    pairs = Pairs(rows, metric := metric.fitted(rows))
    if objective is None or objective == Distance():
        is_of_rows = medoids or not metric.has_centers
        return pairs, metric, AboutMedoids(pairs, metric) if is_of_rows else metric
    if isinstance(objective, Dissimilarity):
        raise ValueError(
            f"the objective {objective} has a distance of its own: leave it out to minimise the "
            f"sum of {metric} dissimilarities, or leave out the metric"
        )
    if isinstance(objective, Index):
        objective.require_any_metric(metric)
        objective = _IndexOfPairs(objective, pairs)
    return pairs, metric, AboutMedoids(pairs, objective)


@attrs.frozen(eq=False)
class _IndexOfPairs(ClusterObjective):
    """An index under a metric, whose matrix is computed once for a whole search."""

    index: Index
    pairs: Pairs

    def __str__(self) -> str:
        return str(self.index)

    @property
    def maximize(self) -> bool:
        return self.index.maximize

    def affordable(self, data: Array, k: int) -> int:
        return self.index.affordable(self.pairs.matrix, k)

    def require_affordable(self, rows: int) -> None:
        self.index.require_affordable(rows)

    def cost(self, data: Array, labels: Array, centers: Floats, weights: Floats | None) -> float:
        if not self.index.is_defined(labels, weights):
            return float("nan")
        if data is self.pairs.rows.values:
            return self.index.of_matrix(self.pairs.matrix.T, labels)
        return self.index(data, labels, self.pairs.metric)
