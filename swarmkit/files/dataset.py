"""From a table to the array that is clustered."""

import contextlib
import functools
import itertools
import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import attrs
import numpy as np
import polars as pl

from swarmkit.clustering.dissimilarities.haversine import around, middle_longitude
from swarmkit.clustering.outliers import wild_rows
from swarmkit.clustering.tables import TableRows
from swarmkit.columns import Column, Kind, StrayCell, TypedTable, describe, kinds
from swarmkit.columns.reading import read_like, with_kinds
from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.core.errors import naming
from swarmkit.core.wording import counted, listing
from swarmkit.files.scaling import Scaling
from swarmkit.files.sources import SAMPLE_TRUTH, SAMPLES, open_table
from swarmkit.files.summaries import footnotes, summary_rows
from swarmkit.files.table import Table

MISSING_RULES = ("drop", "mean", "median", "keep")
LABEL_NAMES = ("class", "label", "target", "cluster")
_MOST_OTHER_COLUMNS = 200
Columns = Iterable[str | int] | str | int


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
    other_cells: pl.DataFrame | None = None  # left-out columns that may describe the rows of X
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
    def place(self) -> list[int]:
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

    def other_columns(self, which: Array | slice) -> list[tuple[Column, Floats]]:
        """The numbers and categories that were left out, with their values in `which` rows of X."""
        marks = (column.decimal for column in self.columns if column.decimal)
        notation = attrs.evolve(self.table.notation, shown=next(marks, None))
        found = []
        for cells in () if self.other_cells is None else self.other_cells:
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

    def settled(self, missing: str | None, scale: str) -> "Dataset":
        """With its gaps dropped, filled or kept, and then scaled. This changes X in place."""
        if missing not in (None, *MISSING_RULES):
            raise ValueError(f"missing is one of {', '.join(MISSING_RULES)}, not {missing!r}")
        with naming(self.table.source):
            X, complete, fill, gaps = _without_gaps(self.X, self.axes, missing)
            if not len(X) or (missing is None and len(complete) > 2 * len(X)):
                raise ValueError(
                    f"{len(complete) - len(X):,} of its {len(complete):,} rows have a gap "
                    f'({gaps}). Fill them with `missing="mean"` or `missing="median"`, `ignore` '
                    'those columns, or lose the rows with `missing="drop"`'
                )
            data = self if complete.all() else self._only(complete)
            if self.place and scale != "none":  # or a town across 180° would be half wild
                longitudes = X[:, self.place[1]]
                longitudes[:] = around(longitudes, middle_longitude(longitudes))
            wild = None if scale == "none" else wild_rows(X, data.weights)
            indicators = [at for run in self.categories for at in run]
            scaling = Scaling.fit(scale, X, data.weights, wild, indicators, self.place)
        notes = [*self.notes, *_gap_notes(complete, gaps, missing == "keep")]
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
            other_cells=None if self.other_cells is None else self.other_cells.filter(rows),
        )


def load(
    source: str | os.PathLike[str],
    *,
    truth: str | int | None = None,
    columns: Columns = (),
    ignore: Columns = (),
    categories: bool = False,
    weights: str | int | None = None,
    missing: str | None = None,
    scale: str = "none",
    decimal: str | None = None,
    **reading: Any,
) -> Dataset:
    """Read a file's features, and any column of known classes (`truth`) or sample `weights`.

    Columns go by name, or by position from 1. Without `columns`, every numeric column that is not
    an identifier or a date is a feature; so are categories, with `categories` or if there are no
    numbers. `missing` is "drop", "mean", "median" or "keep"; by default rows with a gap in a number
    are dropped unless they are the majority. `reading` goes to `open_table`.
    """
    table = open_table(source, **reading)
    return select(table, truth, columns, ignore, categories, weights, decimal).settled(
        missing, scale
    )


def select(
    table: Table,
    truth: str | int | None,
    columns: Columns,
    ignore: Columns,
    categories: bool,
    weights: str | int | None,
    decimal: str | None,
) -> Dataset:
    """The first half of `load`: the features, unscaled and with their gaps."""
    with naming(table.source):
        chosen, ignored = table.find(_several(columns)), table.find(_several(ignore))
        if truth is None and table.source in SAMPLES and SAMPLE_TRUTH not in chosen + ignored:
            truth = SAMPLE_TRUTH
        truths, weighing = _one(table, truth), _one(table, weights or table.weights)
        reasons = dict.fromkeys(set(table.names).difference(chosen or table.names), "not chosen")
        reasons |= dict.fromkeys(ignored, "ignored") | dict.fromkeys(truths, "truth")
        reasons |= dict.fromkeys(weighing, "weights")
        if not (wanted := [name for name in chosen or table.names if name not in reasons]):
            raise ValueError("no column is left to cluster")
        forced = {*chosen, *weighing}
        notation = attrs.evolve(table.notation, given=decimal)
        read = functools.partial(
            describe, notation=notation, measurements=forced, categories=table.categories
        )
        if table.matrix is not None and wanted == table.names:
            values = np.array(table.matrix, np.float64, order="C")
            typed = with_kinds(TypedTable(list(map(Column, wanted)), values), {}, forced)
            kept, notes, body = np.ones(len(values), bool), list[str](), pl.DataFrame()
        else:
            typed, kept, notes, body = _read(table, wanted + weighing, read, decimal)
        found = {column.name: column.kind for column in typed.columns}
        reasons = _not_features(table, typed, forced, categories) | reasons
        left_out = {name: reasons[name] for name in table.names if name in reasons}
        if not (features := [name for name in wanted if name not in reasons]):
            why = listing([f"{name} ({reason})" for name, reason in left_out.items()])
            raise ValueError(f"no column of numbers is left to cluster: {why}. Try `columns`")
        with _naming_the_line(table, kept):
            sample_weight = _weights(typed.select(weighing)) if weighing else None
            typed = typed.select(features)
        X, axes, _ = typed.one_hot()
        notes = [*table.notes, *notes, *_marker_notes(typed.columns)] + [
            f"Column {name!r} is used as a feature. If it holds classes, name it with `truth`."
            for name in features
            if name.lower() in LABEL_NAMES
        ]
        truth_numbers, classes = _class_numbers(body[truths[0]]) if truths else (None, [])
    others = [
        name
        for name, reason in left_out.items()
        if reason in ("ignored", "not chosen") or found.get(name) in (Kind.CATEGORY, Kind.FLAG)
        if name not in weighing
    ]
    other_cells = body[others[:_MOST_OTHER_COLUMNS]] if others else None
    return Dataset(
        table,
        typed.columns,
        X,
        axes,
        kept,
        scaling=Scaling.fit("none", X),
        fill=None,
        notes=notes,
        left_out=left_out,
        kinds=found,
        weights=sample_weight,
        truth=truth_numbers,
        classes=classes,
        other_cells=other_cells,
    )


def load_like(
    table: Table,
    columns: list[Column],
    scaling: Scaling,
    missing: Floats | str,
    decimal: str | None,
) -> Dataset:
    """Read new rows as earlier ones were read. `missing` fills gaps, or is "drop" or "keep"."""
    names, notation = [c.name for c in columns], attrs.evolve(table.notation, given=decimal)
    read = functools.partial(read_like, columns, notation=notation)
    typed, kept, notes, _ = _read(table, names, read, decimal)
    with _naming_the_line(table, kept):
        X, axes, _ = typed.select(names).one_hot()
    X, complete, fill, gaps = _without_gaps(X, axes, missing)
    kept[kept] = complete
    scaling.apply(X)
    notes = [*table.notes, *notes, *_marker_notes(typed.columns)]
    notes += _gap_notes(complete, gaps, are_kept=fill is None and missing == "keep")
    return Dataset(table, typed.columns, X, axes, kept, scaling, fill, notes)


def _read(
    table: Table,
    names: list[str],
    read: Callable[[pl.DataFrame], TypedTable],
    decimal: str | None,
) -> tuple[TypedTable, Array, list[str], pl.DataFrame]:
    """The rows that are data; a flag for each row; a note of the rest; all their cells."""
    frame = table.frame(decimal)
    kept = np.arange(len(frame)) < len(frame) - footnotes(frame)
    body = frame.head(int(kept.sum()))
    typed = read(body if names == table.names else body[names])
    if (is_summary := summary_rows(typed, body)).any():
        kept[kept], body = ~is_summary, body.filter(~is_summary)
        typed = read(body[names])
    rows = [f"{at + 1} ({frame[at, 0]})" for at in np.flatnonzero(~kept).tolist()]
    note = f"Left out totals, averages or footnotes, in data row{'s' * (len(rows) > 1)} "
    return typed, kept, [f"{note}{listing(rows, 8)}."] * bool(rows), body


def _not_features(
    table: Table, typed: TypedTable, chosen: set[str], categories: bool
) -> dict[str, str]:
    """The columns that are left out for their kind, each with what it holds."""
    unused = {c.name: c for c in typed.columns if c.reason and not (c.levels and c.name in chosen)}
    for name in chosen.intersection(unused):
        why = {"text": "has one level for each row", "empty": "is empty"}
        what = why.get(reason := str(unused[name].reason), f"holds {reason}, not numbers or levels")
        raise ValueError(f"column {name!r} {what}")
    if categories or len(unused) == len(typed.columns):
        unused = {name: column for name, column in unused.items() if not column.levels}
    if len(unused) == len(typed.columns):  # with nothing else to go by, a count is the measurement
        unused = {name: column for name, column in unused.items() if column.reason != "row number"}
    reasons = {name: str(column.reason) for name, column in unused.items()}
    if "earlier clusters" in reasons.values():  # `write_labelled` wrote this table
        flags = {column.name for column in typed.columns if column.kind == Kind.FLAG} - chosen
        earlier = [name for name in flags if re.fullmatch(r"outlier(_\d+)?", name)]
        reasons |= dict.fromkeys(earlier, "earlier outliers")
    first = typed.columns[0]
    is_unnamed = first.name == table.names[0] and not table.header[0].strip()
    if is_unnamed and not first.reason and first.name not in chosen:
        rest = [at for at, column in enumerate(typed.columns) if column.name not in reasons]
        if kinds.is_row_label(table.header, typed.values, rest[1:]):
            reasons[first.name] = "identifier"
    return reasons


@contextlib.contextmanager
def _naming_the_line(table: Table, kept: Array) -> Iterator[None]:
    try:
        yield
    except StrayCell as stray:
        place = table.place(int(np.flatnonzero(kept)[stray.row]))
        raise ValueError(f"{place} {stray.complaint}. Correct it, or `ignore` the column") from None


def _weights(typed: TypedTable) -> Floats:
    (column,), weights = typed.columns, typed.values[:, 0]
    if column.levels or not np.nansum(weights):
        raise ValueError(f"column {column.name!r} holds no weights")
    for row in np.flatnonzero(~(weights >= 0))[:1].tolist():
        raise StrayCell(row, f"has a gap or a negative weight in column {column.name!r}")
    return weights


def _without_gaps(
    X: Floats, axes: list[str], rule: str | Floats | None
) -> tuple[Floats, Array, Floats | None, str]:
    """The rows that the rule leaves; their flags; the fill; where the gaps were."""
    gaps = np.flatnonzero(np.isnan(X))
    places = gaps - (rows := gaps // len(axes)) * len(axes)  # faster than `divmod`
    counts, complete = np.bincount(places, minlength=len(axes)), np.ones(len(X), bool)
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    where = listing([f"{counts[at]:,} in {axes[at]}" for at in order], 3)
    if isinstance(rule, str) and rule == "median":
        rule = np.array([np.nanmedian(column) for column in X.T])
    elif isinstance(rule, str) and rule == "mean":
        X.put(gaps, 0)
        rule = np.einsum("ij->j", X) / (len(X) - counts)
    if isinstance(rule, np.ndarray):
        X.put(gaps, rule[places])
        return X, complete, rule, where
    complete[rows] = False
    if rule == "keep":  # a row of nothing but gaps has no cluster
        complete[rows] = np.bincount(rows)[rows] < len(axes)
    return X if complete.all() else X[complete], complete, None, where


def _marker_notes(columns: list[Column]) -> list[str]:
    markers = listing([f"{c.marker:g} in {c.name}" for c in columns if c.marker is not None])
    return [f"Took {markers} for a gap."] * bool(markers)


def _gap_notes(complete: Array, gaps: str, are_kept: bool) -> list[str]:
    dropped = len(complete) - int(complete.sum())
    rows = counted(dropped, "row")
    if gaps and are_kept:
        empty = f" Left out {rows} with no values." * bool(dropped)
        return [f"Rows with gaps ({gaps}) are placed by the values that they have.{empty}"]
    if dropped:
        return [f"Left out {rows} with a gap ({gaps}); `missing` can fill gaps."]
    return [f"Filled the gaps ({gaps})."] * bool(gaps)


def _class_numbers(cells: pl.Series) -> tuple[Integers, list[str]]:
    if cells.dtype.is_nested() or cells.dtype == pl.Binary:
        raise ValueError(f"column {cells.name!r} holds nested values, not classes")
    classes, numbers = kinds.levels_of(cells)
    if not classes:
        raise ValueError(f"column {cells.name!r} has no classes: it is empty")
    return numbers, classes


def _one(table: Table, column: str | int | None) -> list[str]:
    if len(names := table.find([] if column is None else [column])) > 1:
        raise ValueError(f"the truth and the weights are one column each, not {listing(names)}")
    return names


def _several(columns: Columns) -> Iterable[str | int]:
    return [columns] if isinstance(columns, str | int) else columns
