"""Rows that stay in SciPy's sparse form."""

import itertools
from typing import Any

import numpy as np

from swarmkit.clustering.rows import Rows, too_few_rows
from swarmkit.core.arrays import Floats, Integers

_WIDEST = 1e140  # beyond this, sums of squares leave float64


class SparseRows(Rows):
    """`values` is a CSR array of float64 in canonical form. Centres are dense."""

    are_sparse = True

    def __init__(self, data: Any) -> None:
        from scipy.sparse import csr_array

        if data.ndim != 2 or 0 in data.shape:
            raise ValueError(f"X must be a table of rows and columns, not of shape {data.shape}")
        if data.dtype.kind not in "biuf":
            raise TypeError(f"X must be a table of real numbers: it holds {data.dtype}")
        values = csr_array(data, dtype=np.float64)
        if not (values.has_canonical_format and values.data.all()):
            values = values.copy()  # it may share the user's arrays
            values.sum_duplicates()
            values.eliminate_zeros()
        if not (usable := abs(values.data) < _WIDEST).all():
            place = usable.argmin()
            found = "NaN" if np.isnan(cell := values.data[place]) else f"{cell:g}"
            raise ValueError(
                f"X has {found} at row {values.indptr.searchsorted(place, 'right') - 1}, column "
                f"{values.indices[place]} (counting from 0); values must lie within ±{_WIDEST:g}"
            )
        self.values = values

    def identity(self) -> dict[str, Any]:
        values = self.values
        places = np.concatenate((values.shape, values.indptr, values.indices), dtype=np.int64)
        return {"the data": values.data, "the pattern of the data": places}

    def as_centers(self, numbers: Integers) -> Floats:
        return self.values[numbers].toarray()

    def first_distinct(self, k: int, weights: Floats | None) -> Integers:
        values, firsts = self.values, dict[bytes, int]()
        for row, (start, stop) in enumerate(itertools.pairwise(values.indptr)):
            if weights is None or weights[row]:
                cells = values.indices[start:stop].tobytes() + values.data[start:stop].tobytes()
                firsts.setdefault(cells, row)
            if len(firsts) == k:
                return np.array(list(firsts.values()))
        raise too_few_rows(k, len(firsts), weights)
