"""A matrix of dissimilarities in place of the rows. A centre is the number of a row."""

import math
from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from swarmkit.clustering.dissimilarity import Dissimilarity
from swarmkit.clustering.inputs import as_rows, is_sparse
from swarmkit.clustering.rows import Rows
from swarmkit.core.arrays import Array, Floats, Integers

_ROUNDING = 1e-6  # of the mean entry: 1 − cos, for one, can fall a little below 0


class MatrixRows(Rows):
    """`values[i, j]` is the dissimilarity of row i to row j. It need not be symmetric."""

    def __init__(self, data: Any) -> None:
        from swarmkit.clustering.survey import survey_matrix

        self.values = matrix = as_rows(_expanded(data))
        if matrix.shape[0] != matrix.shape[1]:
            raise ValueError(
                "a precomputed matrix must be square or condensed, "
                f"not of {matrix.shape[0]} rows and {matrix.shape[1]} columns"
            )
        is_sound, self.is_symmetric = survey_matrix(matrix)
        if not is_sound:
            _require_dissimilarities(matrix)
        if matrix[0, 0] > matrix[0].min() and (matrix.diagonal() >= matrix.max(axis=1)).all():
            raise ValueError(
                f"X has {matrix[0, 0]:g} at row 0, column 0, and every row is greatest on the "
                "diagonal: these are similarities. Pass dissimilarities, such as X.max() - X"
            )

    def as_centers(self, numbers: Integers) -> Floats:
        return numbers[:, np.newaxis].astype(np.float64)

    def between(self, metric: Dissimilarity, some: Integers, others: Integers) -> Floats:
        return self.values[np.ix_(some, others)].astype(np.float64, copy=False)

    def matrix(self, metric: Dissimilarity, some: Integers | None, compact: bool) -> Array:
        matrix = self.values if some is None else self.values[np.ix_(some, some)]
        dtype = matrix.dtype if compact else np.float64
        return as_rows(np.ascontiguousarray(matrix if self.is_symmetric else matrix.T, dtype))


@attrs.frozen
class Precomputed(Dissimilarity):
    """X is a square matrix of dissimilarities, or a condensed one as from SciPy's `pdist`."""

    matrix_rows = 2**31

    def read(self, data: Any) -> Rows:
        return data if isinstance(data, MatrixRows) else MatrixRows(data)

    def read_new(self, data: Any, as_table: Callable[[Any], Array], centers: Floats) -> Array:
        """The dissimilarity of each new row to each of those that were clustered."""
        rows = as_rows(data)
        if rows.shape[1] <= centers.max():
            raise ValueError(
                f"X has {rows.shape[1]} columns, but needs one for each row that was clustered"
            )
        _require_dissimilarities(rows)
        return rows

    def between(self, rows: Array, others: Floats) -> Floats:
        return rows.take(others[:, 0].astype(np.intp), axis=1)

    def costs(self, data: Array, labels: Array, centers: Floats) -> Floats:
        medoids = centers[:, 0].astype(np.intp)
        return data[np.arange(len(labels)), medoids[labels]].astype(np.float64, copy=False)


def _expanded(data: Any) -> Any:
    """A condensed matrix in its square form, and any other as it is."""
    if is_sparse(data):
        raise TypeError("a precomputed matrix must be dense, since every pair needs a value")
    if np.ndim(data) != 1:
        return data
    from scipy.spatial.distance import squareform

    count = (1 + math.isqrt(1 + 8 * len(data))) // 2
    if count * (count - 1) // 2 != len(data):
        raise ValueError(
            f"a condensed matrix has n(n − 1)/2 entries, such as {count * (count - 1) // 2} "
            f"for {count} rows, not {len(data)}"
        )
    return squareform(as_rows(data).ravel())


def _require_dissimilarities(matrix: Array) -> None:
    usable = np.isfinite(matrix)
    if usable.all():
        usable = matrix >= -_ROUNDING * abs(matrix.mean())
    if not usable.all():
        row, column = np.unravel_index(usable.argmin(), matrix.shape)
        found = "NaN" if np.isnan(cell := matrix[row, column]) else f"{cell:g}"
        raise ValueError(
            f"X has {found} at row {row}, column {column} (counting from 0); "
            "dissimilarities must be finite and not negative"
        )
