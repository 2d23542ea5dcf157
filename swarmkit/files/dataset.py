"""The array that is clustered, with what is known of its rows and columns."""

import contextlib
import functools
import itertools

import attrs
import numpy as np
import polars as pl

from swarmkit.clustering.dissimilarities.haversine import around, middle_longitude
from swarmkit.clustering.outliers import wild_rows
from swarmkit.clustering.tables import TableRows
from swarmkit.columns import Column, Kind, describe
from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.core.errors import naming
from swarmkit.files.gaps import MISSING_RULES, treat_gaps
from swarmkit.files.scaling import Scaling
from swarmkit.files.table import Table


@attrs.frozen(eq=False)
class Dataset:
    """A table's features, ready to cluster, and an account of everything left out."""

    table: Table
    columns: list[Column]  # the features
    X: Floats  # the kept rows, scaled, with an indicator, 0 or 1, for each level of a category
    axes: list[str]  # the names of the columns of X: `age`, `plan=gold`
    kept: Array  # one flag for each row of the table
    scaling: Scaling
    fill: Floats | None  # what stands in for a gap in each column of X, in the file's units
    notes: list[str]
    left_out: dict[str, str] = attrs.field(factory=dict)  # each other column, and why
    kinds: dict[str, Kind] = attrs.field(factory=dict)  # of the columns that were looked at
    weights: Floats | None = None  # a sample weight for each row of X
    truth: Integers | None = None  # a class number for each row of X; -1 for an empty cell
    classes: list[str] = attrs.field(factory=list)  # the names of those numbers
    other_cells: list[pl.Series] = attrs.field(factory=list)  # left out, but may describe clusters
    wild: Array | None = None  # the rows of X that are too far out to count in the scaling

    @property
    def features(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def categories(self) -> list[range]:
        """The runs of columns of X that hold the indicators of one category each."""
        ends = itertools.accumulate(len(column.levels) or 1 for column in self.columns)
        pairs = zip(self.columns, ends, strict=True)
        return [range(end - len(column.levels), end) for column, end in pairs if column.levels]

    @functools.cached_property
    def row_numbers(self) -> Integers:
        """Each row of X as users count the table's: the first under the header is 1."""
        return np.flatnonzero(self.kept) + 1

    @property
    def coordinates(self) -> list[int]:
        """The columns of X that hold a latitude and a longitude, if there is just one of each."""
        found = {c.unit: c.name for c in self.columns if c.kind == Kind.COORDINATE}
        is_pair = len(found) == 2 == sum(c.kind == Kind.COORDINATE for c in self.columns)
        return [self.axes.index(found[unit]) for unit in ("°N", "°E")] if is_pair else []

    @functools.cached_property
    def has_gaps(self) -> bool:
        return bool(np.isnan(self.X.min()))

    def rows(self, which: Array | slice = slice(None)) -> Floats | TableRows:
        """X, or `which` of its rows, for `cluster`: with categories and gaps marked as such."""
        if self.categories or self.has_gaps:
            return TableRows(self.X[which], self.axes, self.categories)
        return self.X[which]

    @property
    def row_names(self) -> pl.Series | None:
        """The first column of text that was left out and seldom repeats itself."""
        texts = (cells for cells in self.other_cells if cells.dtype == pl.String)
        return next((c for c in texts if c.head(100).n_unique() > 0.9 * min(len(c), 100)), None)

    def places(self) -> "Dataset":
        """Only its latitude and its longitude, in that order; or itself if it has no such pair."""
        if not self.coordinates:
            return self
        names = [self.axes[at] for at in self.coordinates]
        others = {name: "not a coordinate" for name in self.features if name not in names}
        return attrs.evolve(
            self,
            columns=[self.columns[self.features.index(name)] for name in names],
            X=self.X.take(self.coordinates, axis=1),
            axes=names,
            left_out=self.left_out | others,
        )

    def other_columns(self, which: Array | slice) -> list[tuple[Column, Floats]]:
        """The numbers and categories that were left out, with their values in `which` rows of X."""
        marks = (column.decimal for column in self.columns if column.decimal)
        notation = attrs.evolve(self.table.notation, shown=next(marks, None))
        found = []
        for cells in self.other_cells:
            with contextlib.suppress(ValueError):  # it may have been left out for being unreadable
                typed = describe(
                    cells[which].to_frame(), notation, categories=self.table.categories
                )
                if typed.columns[0].levels or not typed.columns[0].reason:
                    found.append((typed.columns[0], typed.values[:, 0]))
        return found

    def label_column(self, labels: Array) -> pl.Series:
        """Labels or flags of the kept rows, spread over all rows with null for the others."""
        dtype = pl.Boolean if np.asarray(labels).dtype == bool else pl.Int32
        column = pl.repeat(None, len(self.kept), dtype=dtype, eager=True)
        return column.scatter(np.flatnonzero(self.kept), pl.Series(labels, dtype=dtype))

    def prepared(self, missing: str | None, scale: str) -> "Dataset":
        """With its gaps dropped, filled or kept, and then scaled. This changes X in place."""
        if missing not in (None, *MISSING_RULES):
            raise ValueError(f"missing is one of {', '.join(MISSING_RULES)}, not {missing!r}")
        with naming(self.table.source):
            X, kept, fill, notes = treat_gaps(self.X, self.axes, missing)
            if not len(X):
                raise ValueError("every row has a gap. `missing` can fill them")
            data, coordinates = self if kept.all() else self._only(kept), self.coordinates
            if coordinates and scale != "none":  # or a town across 180° would be half outliers
                longitudes = X[:, coordinates[1]]
                longitudes[:] = around(longitudes, middle_longitude(longitudes))
            wild = None if scale == "none" else wild_rows(X, data.weights)
            indicators = [at for run in self.categories for at in run]
            scaling = Scaling.fit(scale, X, data.weights, wild, indicators, coordinates)
        notes = [*self.notes, *notes]
        return attrs.evolve(data, X=X, scaling=scaling, fill=fill, notes=notes, wild=wild)

    def _only(self, rows: Array) -> "Dataset":
        """All that goes with the rows of X, cut down to the flagged ones."""
        kept = self.kept.copy()
        kept[kept] = rows
        return attrs.evolve(
            self,
            kept=kept,
            weights=None if self.weights is None else self.weights[rows],
            truth=None if self.truth is None else self.truth[rows],
            other_cells=[cells.filter(rows) for cells in self.other_cells],
        )
