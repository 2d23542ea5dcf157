"""Dissimilarities that follow from inner products, and so read sparse rows as well as dense."""

from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from swarmkit.clustering.dissimilarities.sparse import SparseRows
from swarmkit.clustering.dissimilarity import Dissimilarity, Embedding
from swarmkit.clustering.inputs import is_sparse
from swarmkit.clustering.minkowski import SSE
from swarmkit.clustering.rows import Rows
from swarmkit.core.arrays import Array, Floats
from swarmkit.core.threads import spans

_VALUES_AT_ONCE = 2**22


class _OfProducts(Dissimilarity):
    def read(self, data: Any) -> Rows:
        if isinstance(data, SparseRows):
            return data
        return SparseRows(data) if is_sparse(data) else super().read(data)

    def read_new(self, data: Any, as_table: Callable[[Any], Array], centers: Floats) -> Any:
        if not is_sparse(data):
            return super().read_new(data, as_table, centers)
        if data.shape[-1] != centers.shape[1]:
            raise ValueError(
                f"X has {data.shape[-1]} features, but the clusters have {centers.shape[1]}"
            )
        return SparseRows(data).values

    def for_sparse_rows(self) -> Dissimilarity:
        return self


@attrs.frozen
class Cosine(_OfProducts):
    """1 − cos θ, for the angle θ between two rows. A centre is a direction, of length 1.

    A row of zeros is at 1 from everything, as in scikit-learn.
    """

    has_centers = True

    def between(self, rows: Any, others: Any) -> Floats:
        cosines = _products(rows, others) * _inverse_norms(others)
        return np.maximum(1 - cosines * _inverse_norms(rows)[:, np.newaxis], 0)

    def cost(self, data: Any, labels: Array, centers: Floats, weights: Floats | None) -> float:
        sums = _group_sums(data, labels, len(centers), _inverse_norms(data), weights)
        mass = len(labels) if weights is None else weights.sum()
        return max(float(mass - np.einsum("ij,ij->i", sums, centers) @ _inverse_norms(centers)), 0)

    def centers(self, data: Any, labels: Array, k: int, weights: Floats | None) -> Floats:
        return _unit(_group_sums(data, labels, k, _inverse_norms(data), weights))

    def assign(self, data: Any, centers: Floats, threads: int) -> Array:
        """Among centres of one length, the nearest in space is also the nearest by angle."""
        if is_sparse(data) or not centers.any(axis=1).all():
            return super().assign(data, centers, threads)
        pieces = (data[a:b] for a, b in spans(len(data), _VALUES_AT_ONCE // data.shape[1] + 1))
        return np.concatenate([SSE().assign(_unit(x), _unit(centers), threads) for x in pieces])

    def center_ranges(self, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
        return np.where(lower < 0, np.minimum(lower, -1), 0), np.maximum(upper, upper > 0)

    def embedding(self, rows: Rows) -> Embedding | None:
        """Rows of length 1, between which the squared distance is 2 (1 − cos θ)."""
        return Embedding(_unit(rows.values), SSE()) if rows.have_coordinates else None


@attrs.frozen
class SparseEuclidean(_OfProducts):
    """The Euclidean distance to the power p, from ‖a − b‖² = ‖a‖² − 2 a·b + ‖b‖²."""

    p: float = 2

    def __str__(self) -> str:
        return {1.0: "distance", 2.0: "sse"}.get(self.p, f"minkowski(p={self.p})")

    @property
    def has_centers(self) -> bool:  # type: ignore[override]
        return self.p == 2

    def between(self, rows: Any, others: Any) -> Floats:
        squares = _squared_norms(others) - 2 * _products(rows, others)
        return np.maximum(squares + _squared_norms(rows)[:, np.newaxis], 0) ** (self.p / 2)

    def cost(self, data: Any, labels: Array, centers: Floats, weights: Floats | None) -> float:
        if self.p != 2:
            return super().cost(data, labels, centers, weights)
        squares = _squared_norms(data) + _squared_norms(centers)[labels]
        sums = _group_sums(data, labels, len(centers), np.ones(len(labels)), weights)
        total = squares.sum() if weights is None else squares @ weights
        return max(float(total - 2 * np.vdot(sums, centers)), 0)

    def centers(self, data: Any, labels: Array, k: int, weights: Floats | None) -> Floats:
        masses = np.bincount(labels, weights, k)
        return _group_sums(data, labels, k, 1 / np.where(masses, masses, 1)[labels], weights)


def _dense(matrix: Any) -> Floats:
    return matrix.toarray() if is_sparse(matrix) else matrix


def _products(rows: Any, others: Any) -> Floats:
    return _dense(rows @ others.astype(np.float64, copy=False).T)


def _squared_norms(rows: Any) -> Floats:
    if is_sparse(rows):
        return rows.power(2).sum(axis=1)
    return np.einsum("ij,ij->i", rows, rows, dtype=np.float64)


def _inverse_norms(rows: Any) -> Floats:
    norms = np.sqrt(_squared_norms(rows))
    return np.divide(1, norms, out=norms, where=norms > 0)


def _unit(rows: Array) -> Array:
    return np.multiply(rows, _inverse_norms(rows)[:, np.newaxis], out=np.empty_like(rows))


def _group_sums(rows: Any, labels: Array, k: int, factors: Floats, weights: Any) -> Floats:
    """Σ factor · weight · row for each cluster."""
    from scipy.sparse import csr_array

    from swarmkit.kernels.groups import group_means

    shares = factors if weights is None else factors * weights
    if not is_sparse(rows):
        means, masses = group_means(rows, labels, k, shares)
        return means * masses[:, np.newaxis]
    members = csr_array((shares, (labels, np.arange(len(labels)))), (k, len(labels)))
    return (members @ rows).toarray()
