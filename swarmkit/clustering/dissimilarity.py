"""How unlike two rows are, and the objective that follows from that."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import numpy as np

from swarmkit.clustering.inputs import is_sparse, require_finite
from swarmkit.clustering.objective import ClusterObjective
from swarmkit.clustering.rows import Rows
from swarmkit.clustering.tables import rows_of
from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.core.threads import spans

_PAIRS_AT_ONCE = 2**18


class Embedding(NamedTuple):
    """Points whose clusters under a Minkowski objective are close to those of the rows."""

    points: Array
    objective: "Dissimilarity"


class Dissimilarity(ClusterObjective):
    """A dissimilarity d(row, centre). As an objective it is Σ weight · d(row, its centre).

    Only `between` is required. As a `metric` it has rows for centres, unless it sets `has_centers`
    to say that `center` or `centers` gives the best ones. The matrix of all pairs is made for up to
    `matrix_rows` rows.
    """

    has_centers: ClassVar[bool] = False
    matrix_rows: ClassVar[int] = 10_240

    @abstractmethod
    def between(self, rows: Any, others: Any) -> Floats:
        """The dissimilarity of each row to each of some other rows or centres, as a matrix."""

    # Reading rows

    def read(self, data: Any) -> Rows:
        """The user's X, checked: by default a table of numbers without gaps."""
        if is_sparse(data):
            self.for_sparse_rows()
        rows = rows_of(data)
        require_finite(rows.values)
        return rows

    def fitted(self, rows: Rows) -> "Dissimilarity":
        """The dissimilarity with any scales that it takes from the data."""
        return self

    def read_new(self, data: Any, as_table: Callable[[Any], Array], centers: Floats) -> Any:
        """New rows for `assign`. `as_table` reads them into the columns that were clustered."""
        require_finite(rows := as_table(data))
        return rows

    # What may spare work

    def is_symmetric(self, rows: Any) -> bool:
        """Whether to compute only half of a matrix, and mirror it. That pays if pairs are slow."""
        return False

    def embedding(self, rows: Rows) -> Embedding | None:
        """Coordinates on which the searches for k-means and k-medians can stand in."""
        return None

    # As an objective

    def center(self, rows: Array, weights: Floats, mean: Floats) -> Floats:
        """The centre with the least weighted dissimilarity to some rows: by default their mean."""
        return mean

    def cost(self, data: Array, labels: Array, centers: Floats, weights: Floats | None) -> float:
        costs = self.costs(data, labels, centers)
        return float(costs.sum() if weights is None else costs @ weights)

    def costs(self, data: Array, labels: Array, centers: Floats) -> Floats:
        """Each row's dissimilarity to its centre."""
        costs = np.zeros(len(labels))
        for label, group in enumerate(groups(labels, len(centers))):
            for start, stop in spans(len(group), _PAIRS_AT_ONCE):
                some = group[start:stop]
                costs[some] = self.between(data[some], centers[[label]])[:, 0]
        return costs

    def centers(self, data: Array, labels: Array, k: int, weights: Floats | None) -> Floats:
        centers = super().centers(data, labels, k, weights)
        for center, group in zip(centers, groups(labels, k), strict=True):
            shares = np.ones(len(group)) if weights is None else weights[group]
            if shares.any():
                center[:] = self.center(data[group], shares, center)
        return centers

    def assign(self, data: Array, centers: Floats, threads: int) -> Array:
        labels = np.empty(data.shape[0], np.int32)
        at_once = max(_PAIRS_AT_ONCE, centers.size) // len(centers) + 1
        for start, stop in spans(len(labels), at_once):
            labels[start:stop] = self.between(data[start:stop], centers).argmin(axis=1)
        return labels


def groups(labels: Array, k: int) -> list[Integers]:
    """The numbers of each cluster's rows."""
    from swarmkit.kernels.groups import group_order

    return np.split(group_order(labels), np.bincount(labels, minlength=k).cumsum()[:-1])
