"""Gower's dissimilarity, for tables of numbers and categories with gaps."""

from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from swarmkit.clustering.dissimilarity import Dissimilarity
from swarmkit.clustering.inputs import is_sparse
from swarmkit.clustering.rows import Rows
from swarmkit.clustering.tables import rows_of
from swarmkit.core.arrays import Array, Floats


@attrs.frozen
class Gower(Dissimilarity):
    """The mean over the columns of |a − b| / range for a number, and of a ≠ b for a category.

    Gower (1971). A column counts only where both rows have a value; rows that share none are at 1.
    """

    # Taken from the data: each column's range, and the runs of columns that hold one category.
    spans: tuple[float, ...] = ()
    categories: tuple[tuple[int, int], ...] = ()

    def __str__(self) -> str:
        return self.name

    def read(self, data: Any) -> Rows:
        if is_sparse(data):
            self.for_sparse_rows()
        return rows_of(data)

    def fitted(self, rows: Rows) -> "Gower":
        if self.spans:
            return self
        lower, upper = rows.ranges
        runs = tuple((run.start, run.stop) for run in rows.categories if len(run) > 1)
        return Gower(tuple(np.where(lower < upper, upper - lower, 1).tolist()), runs)

    def read_new(self, data: Any, as_table: Callable[[Any], Array], centers: Floats) -> Array:
        return as_table(data)

    def between(self, rows: Array, others: Array) -> Floats:
        from swarmkit.clustering.dissimilarities.gower_kernel import fill_gower

        matrix = np.empty((len(rows), len(others)))
        columns = np.ascontiguousarray(self._scaled(others).T)
        fill_gower(self._scaled(rows), columns, len(self.categories), matrix, np.empty(len(others)))
        return matrix

    def _scaled(self, rows: Array) -> Floats:
        """Each category's level, and then each number in units of its range. A gap is NaN."""
        is_number, levels = np.ones(rows.shape[1], bool), []
        for start, stop in self.categories:
            is_number[start:stop], indicators = False, rows[:, start:stop] > 0
            levels.append(np.where(indicators.any(axis=1), indicators.argmax(axis=1), np.nan))
        scaled = np.column_stack([*levels, (rows / np.array(self.spans))[:, is_number]])
        return np.ascontiguousarray(scaled)
