"""Dissimilarities from elsewhere: SciPy's, and a user's function of two rows."""

import functools
import pickle
from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from swarmkit.clustering.dissimilarity import Dissimilarity
from swarmkit.clustering.inputs import as_rows, column_names, is_sparse
from swarmkit.clustering.rows import Rows
from swarmkit.core.arrays import Array, Floats, Integers

SCIPY_NAMES = (
    *("braycurtis", "canberra", "chebyshev", "cityblock", "correlation", "dice", "hamming"),
    *("jaccard", "jensenshannon", "mahalanobis", "minkowski", "rogerstanimoto", "russellrao"),
    *("seuclidean", "sokalsneath", "sqeuclidean", "yule"),
)
_PLAIN_MATRIX_ROWS = 2_000  # two million calls of a Python function
_SYMMETRY_ROWS = 8


@attrs.frozen(eq=False)
class SciPyMetric(Dissimilarity):
    """A metric of `scipy.spatial.distance.cdist`.

    `keywords` are what it would otherwise estimate anew from each batch of rows.
    """

    metric: str
    keywords: dict[str, Array] = attrs.Factory(dict)

    @property
    def name(self) -> str:
        return self.metric

    def __str__(self) -> str:
        return self.metric

    def fitted(self, rows: Rows) -> "SciPyMetric":
        if self.keywords:
            return self
        if self.metric == "seuclidean":
            variances = rows.values.var(axis=0, ddof=1, dtype=np.float64)
            return attrs.evolve(self, keywords={"V": np.where(variances > 0, variances, 1)})
        if self.metric == "mahalanobis":
            covariance = np.atleast_2d(np.cov(rows.values.T))
            scales = np.outer(*[np.sqrt(covariance.diagonal() + (covariance.diagonal() == 0))] * 2)
            inverse = np.linalg.pinv(covariance / scales, 1e-12, hermitian=True) / scales
            return attrs.evolve(self, keywords={"VI": inverse})
        return self

    def between(self, rows: Array, others: Array) -> Floats:
        from scipy.spatial.distance import cdist

        return _checked(cdist(rows, others, self.metric, **self.keywords), self, rows, others)


class ObjectRows(Rows):
    """Anything that a function compares: an array of any shape, strings, series of any length."""

    def __init__(self, data: Any) -> None:
        self.values, self.feature_names = _as_objects(data), column_names(data)

    def identity(self) -> dict[str, Any]:
        if self.values.dtype != object:
            return super().identity()
        pickled = b"".join(map(pickle.dumps, self.values))
        return {"the data": np.frombuffer(pickled, np.uint8)}

    def as_centers(self, numbers: Integers) -> Array:
        return self.values[numbers]


@attrs.frozen
class PairFunction(Dissimilarity):
    """A function of two rows, in plain Python or compiled with `@numba.njit`."""

    function: Callable[[Any, Any], float]

    def __str__(self) -> str:
        return getattr(self.function, "__name__", "a function")

    @property
    def matrix_rows(self) -> int:  # type: ignore[override]
        return Dissimilarity.matrix_rows if self._is_compiled else _PLAIN_MATRIX_ROWS

    @property
    def _is_compiled(self) -> bool:
        return hasattr(self.function, "py_func")

    def read(self, data: Any) -> Rows:
        return data if isinstance(data, Rows) else ObjectRows(data)

    def read_new(self, data: Any, as_table: Callable[[Any], Array], centers: Array) -> Array:
        is_table = column_names(data) and centers.dtype != object
        return as_table(data) if is_table else _as_objects(data)

    def is_symmetric(self, rows: Array) -> bool:
        some = rows[:: len(rows) // _SYMMETRY_ROWS + 1]
        return bool(np.allclose(matrix := self.between(some, some), matrix.T, 1e-9, 0))

    def between(self, rows: Array, others: Array) -> Floats:
        is_compiled = self._is_compiled and rows.dtype != object and others.dtype != object
        matrix = np.empty((len(rows), len(others)))
        (_compiled_fill() if is_compiled else _fill)(self.function, rows, others, matrix)
        return _checked(matrix, self, rows, others)


def _fill(function: Callable[..., float], rows: Array, others: Array, matrix: Floats) -> None:
    for i, row in enumerate(rows):
        for j, other in enumerate(others):
            matrix[i, j] = function(row, other)


@functools.cache
def _compiled_fill() -> Callable[..., None]:
    import numba

    return numba.njit(_fill, nogil=True)


def _as_objects(data: Any) -> Array:
    """A read-only array whose first axis runs over the rows."""
    if is_sparse(data) or isinstance(data, str | bytes) or not hasattr(data, "__len__"):
        raise TypeError(f"X must be an array, a frame or a list of rows, not {data!r:.80}")
    if not len(data):
        raise ValueError("X has no rows")
    try:
        values = np.asarray(data)
    except ValueError:  # rows of different lengths
        values = np.fromiter(data, object)
    if values.dtype.kind in "iuf":
        return as_rows(values).reshape(values.shape) if values.ndim < 3 else _frozen(values)
    return _frozen(values if values.dtype.kind == "b" else values.astype(object))


def _frozen(values: Array) -> Array:
    view = np.ascontiguousarray(values).view()
    view.flags.writeable = False
    return view


def _checked(matrix: Floats, metric: Dissimilarity, rows: Array, others: Array) -> Floats:
    usable = (matrix > -1e-9) & (matrix < np.inf)  # rounding may take 0 a little below
    if not usable.all():
        i, j = np.unravel_index(usable.argmin(), matrix.shape)
        raise ValueError(
            f"the metric {metric} gives {matrix[i, j]} between {rows[i]!s:.60} and "
            f"{others[j]!s:.60}; dissimilarities must be finite and not negative"
        )
    return matrix
