"""Rows of numbers and categories, with gaps."""

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from swarmkit.clustering.inputs import as_rows, column_names
from swarmkit.clustering.rows import DenseRows, Rows
from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.core.errors import Unsuitable

if TYPE_CHECKING:
    from swarmkit.columns import Column, TypedTable


class TableRows(DenseRows):
    """`values` has a column for each number or flag, and an indicator for each level of a category.

    A missing number is NaN, and a missing category sets no indicator. With no number missing, the
    values are coordinates, so every method can cluster them.
    """

    def __init__(
        self,
        values: Array,
        feature_names: list[str] | None = None,
        categories: Sequence[range] = (),
        columns: "list[Column] | None" = None,
    ) -> None:
        from swarmkit.clustering.survey import column_ranges

        self.values, self.feature_names = as_rows(values), feature_names
        self.categories, self.columns = tuple(categories), columns
        self._gaps = np.divmod(np.flatnonzero(np.isnan(self.values)), self.values.shape[1])
        self.have_coordinates = not len(self._gaps[0])
        self._ranges = column_ranges(self.completed(np.zeros(len(self), np.int32), None))

    @classmethod
    def of(cls, table: "TypedTable") -> "TableRows":
        """From the features of a described table."""
        values, names, origins = table.one_hot()
        ends = np.bincount(origins).cumsum().tolist()
        runs = zip([0, *ends], ends, table.is_discrete, strict=False)
        categories = [range(start, stop) for start, stop, is_discrete in runs if is_discrete]
        return cls(values, names, categories, table.columns)

    @property
    def have_columns(self) -> bool:
        return True

    @property
    def coordinates(self) -> Array:
        if not self.have_coordinates:
            row, column = (places[0] for places in self._gaps)
            raise Unsuitable(
                f"cannot take gaps: X has NaN at row {row}, column {column} (counting from 0); "
                "drop or fill in such values, or use mixture"
            )
        return self.values

    def completed(self, labels: Array, weights: Floats | None) -> Array:
        """Each gap takes the mean of its cluster, or of all rows if the cluster has no value."""
        if self.have_coordinates:
            return self.values
        values = self.values.copy()
        for column in np.unique(self._gaps[1]):
            cells = values[:, column]
            missing = np.isnan(cells)
            cells[missing] = 0
            masses = ~missing * (1.0 if weights is None else weights)
            sums, sizes = np.bincount(labels, masses * cells), np.bincount(labels, masses)
            means = np.full(len(sums), sums.sum() / (sizes.sum() or 1))
            cells[missing] = np.divide(sums, sizes, out=means, where=sizes > 0)[labels[missing]]
        return as_rows(values)

    def first_distinct(self, k: int, weights: Floats | None) -> Integers:
        from swarmkit.clustering.survey import first_distinct

        return first_distinct(self.completed(np.zeros(len(self), np.int32), None), weights, k)


def rows_of(data: Any) -> Rows:
    """Dense rows, unless there are gaps, or a frame has columns that are not numbers."""
    if isinstance(data, Rows):
        return data
    if word_columns(data):
        return TableRows.of(_described(data))
    try:
        return DenseRows(data)
    except ValueError:
        if not np.isnan(values := as_rows(data)).any():
            raise
        return TableRows(values, column_names(data))


def read_like(columns: "list[Column]", frame: Any) -> Array:
    """The values of a frame whose columns are read as `columns` were. An unseen level is a gap."""
    from swarmkit.columns import apply

    return as_rows(apply(columns, frame).one_hot()[0])


def word_columns(data: Any) -> dict[str, str]:
    """The names and types of a pandas, Polars or Arrow frame's columns that are not of numbers."""
    if hasattr(type(data), "collect") or not (names := column_names(data)):
        return {}
    dtypes = (
        data.schema.types if hasattr(type(data), "column_names") else getattr(data, "dtypes", ())
    )
    numeric = "int", "uint", "float", "double", "decimal", "halffloat", "sparse"
    kinds = {name: str(dtype).lower() for name, dtype in zip(names, dtypes, strict=False)}
    return {name: kind for name, kind in kinds.items() if not kind.startswith(numeric)}


def _described(frame: Any) -> "TypedTable":
    """Every column of numbers, whatever its name, and the flags and categories."""
    from swarmkit.columns import Kind, TypedTable, describe
    from swarmkit.columns.frames import column_names as tidy

    words, given = word_columns(frame), column_names(frame) or []
    types = {name: words.get(old) for name, old in zip(tidy(given), given, strict=True)}
    declared = [name for name, kind in types.items() if (kind or "").startswith(("cat", "enum"))]
    table = describe(frame, measurements=[n for n in types if not types[n]], categories=declared)
    columns = [
        attrs.evolve(column, levels=(), reason=None) if column.kind == Kind.FLAG else column
        for column in table.columns
    ]
    unused = [column for column in columns if column.reason and not column.levels]
    if dates := [repr(column.name) for column in unused if column.kind == Kind.DATE]:
        raise TypeError(f"X holds dates: leave out or convert the columns {', '.join(dates)}")
    if len(unused) == len(columns):
        raise ValueError("X has no column of numbers or categories, only identifiers or free text")
    if unused:
        names = ", ".join(repr(column.name) for column in unused)
        warnings.warn(f"left out as identifiers, free text or empty: {names}", stacklevel=6)
    return TypedTable(columns, table.values, table.strays).features()
