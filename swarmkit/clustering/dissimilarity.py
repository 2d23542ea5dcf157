"""How unlike two rows are, and the objective that follows from that."""

from abc import abstractmethod
from typing import Any

import numpy as np

from swarmkit.clustering.objective import ClusterObjective
from swarmkit.core.arrays import Array, Floats
from swarmkit.core.threads import spans

_PAIRS_AT_ONCE = 2**20


class Dissimilarity(ClusterObjective):
    """A dissimilarity d(row, centre). As an objective it is Σ weight · d(row, its centre).

    Only `between` is required.
    """

    @abstractmethod
    def between(self, rows: Any, others: Any) -> Floats:
        """The dissimilarity of each row to each of some other rows or centres, as a matrix."""

    def center(self, rows: Array, weights: Floats, mean: Floats) -> Floats:
        """The centre with the least weighted dissimilarity to some rows: by default their mean."""
        return mean

    def cost(self, data: Array, labels: Array, centers: Floats, weights: Floats | None) -> float:
        costs = np.zeros(len(labels))
        for label, group in enumerate(_groups(labels, len(centers))):
            if len(group):
                costs[group] = self.between(data[group], centers[[label]])[:, 0]
        return float(costs.sum() if weights is None else costs @ weights)

    def centers(self, data: Array, labels: Array, k: int, weights: Floats | None) -> Floats:
        centers = super().centers(data, labels, k, weights)
        for center, group in zip(centers, _groups(labels, k), strict=True):
            shares = np.ones(len(group)) if weights is None else weights[group]
            if shares.any():
                center[:] = self.center(data[group], shares, center)
        return centers

    def assign(self, data: Array, centers: Floats, threads: int) -> Array:
        labels = np.empty(data.shape[0], np.int32)
        for start, stop in spans(len(labels), _PAIRS_AT_ONCE // len(centers) + 1):
            labels[start:stop] = self.between(data[start:stop], centers).argmin(axis=1)
        return labels


def _groups(labels: Array, k: int) -> list[Array]:
    """The numbers of each cluster's rows."""
    return np.split(labels.argsort(kind="stable"), np.bincount(labels, minlength=k).cumsum()[:-1])
