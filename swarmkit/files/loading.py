"""From a table to a Dataset: which rows are data, and which columns are features."""

import contextlib
import functools
import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import attrs
import numpy as np
import polars as pl

from swarmkit.columns import Column, Kind, StrayCell, TypedTable, describe, kinds
from swarmkit.columns.raw import RawTable
from swarmkit.columns.reading import read_like
from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.core.errors import naming
from swarmkit.core.wording import listing
from swarmkit.files.dataset import Dataset
from swarmkit.files.gaps import treat_gaps
from swarmkit.files.scaling import Scaling
from swarmkit.files.sources import SAMPLE_TRUTH, SAMPLES, open_table
from swarmkit.files.summaries import footnotes, summary_rows
from swarmkit.files.table import Table

Columns = Iterable[str | int] | str | int

_LABEL_NAMES = ("class", "label", "target", "cluster")
_MOST_OTHER_COLUMNS = 200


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
    data = select(table, truth, columns, ignore, categories, weights, decimal)
    return data.prepared(missing, scale)


def select(
    table: Table,
    truth: str | int | None,
    columns: Columns,
    ignore: Columns,
    categories: bool,
    weights: str | int | None,
    decimal: str | None,
) -> Dataset:
    """The features, unscaled and with their gaps. The arguments are those of `load`."""
    with naming(table.source):
        chosen, ignored = table.find(_several(columns)), table.find(_several(ignore))
        if truth is None and table.source in SAMPLES and SAMPLE_TRUTH not in chosen + ignored:
            truth = SAMPLE_TRUTH
        truths = _one(table, truth)
        weighing = _one(table, table.weights if weights is None else weights)
        reasons = dict.fromkeys(set(table.names).difference(chosen or table.names), "not chosen")
        reasons |= dict.fromkeys(ignored, "ignored") | dict.fromkeys(truths, "truth")
        reasons |= dict.fromkeys(weighing, "weights")
        if not (wanted := [name for name in chosen or table.names if name not in reasons]):
            raise ValueError("no column is left to cluster")

        forced, notation = {*chosen, *weighing}, attrs.evolve(table.notation, given=decimal)
        read = functools.partial(
            describe, notation=notation, measurements=forced, categories=table.categories
        )
        raw, typed, kept, notes = _data_rows(table, wanted + weighing, read, decimal)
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
        truth_numbers, classes = _class_numbers(raw.column(truths[0])) if truths else (None, [])
    notes += _marker_notes(typed.columns) + [
        f"Column {name!r} is used as a feature. If it holds classes, name it with `truth`."
        for name in features
        if name.lower() in _LABEL_NAMES
    ]
    others = [name for name, why in left_out.items() if why in ("ignored", "not chosen", "text")]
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
        other_cells=list(map(raw.column, others[:_MOST_OTHER_COLUMNS])),
    )


def load_like(
    table: Table,
    columns: list[Column],
    names: list[str],
    scaling: Scaling,
    missing: Floats | str,
    decimal: str | None,
) -> Dataset:
    """Read `names` as `columns` were read. `missing` fills the gaps, or is "drop" or "keep"."""
    columns = [attrs.evolve(column, name=name) for column, name in zip(columns, names, strict=True)]
    notation = attrs.evolve(table.notation, given=decimal)
    read = functools.partial(read_like, columns, notation=notation)
    _, typed, kept, notes = _data_rows(table, names, read, decimal)
    with _naming_the_line(table, kept):
        X, axes, _ = typed.select(names).one_hot()
    treated = treat_gaps(X, axes, missing)
    kept[kept] = treated.kept
    scaling.apply(treated.X)
    notes += _marker_notes(typed.columns) + treated.notes
    return Dataset(table, typed.columns, treated.X, axes, kept, scaling, treated.fill, notes)


class _DataRows(NamedTuple):
    raw: RawTable
    typed: TypedTable
    kept: Array  # a flag for each row of the table
    notes: list[str]


def _data_rows(
    table: Table, names: list[str], read: Callable[[RawTable], TypedTable], decimal: str | None
) -> _DataRows:
    """The table without its footnotes, totals and averages."""
    whole = table.read(names, decimal)
    kept = np.arange(len(whole)) < len(whole) - footnotes(whole)
    raw = whole if kept.all() else whole.filter(kept)
    typed = read(raw)
    if (is_summary := summary_rows(typed, raw)).any():
        kept[kept] = ~is_summary
        typed = read(raw := table.read(names, decimal).filter(kept))  # the first `read` changed it
    notes = list(table.notes)
    if not kept.all():
        titles = {at + 1: whole.row(at)[0] for at in np.flatnonzero(~kept).tolist()}
        rows = [f"{at} ({title})" if title else str(at) for at, title in titles.items()]
        where = f"data row{'s' * (len(rows) > 1)} {listing(rows, 8)}"
        notes.append(f"Left out totals, averages or footnotes, in {where}.")
    return _DataRows(raw, typed, kept, notes)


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
        place = table.locate(int(np.flatnonzero(kept)[stray.row]))
        raise ValueError(f"{place} {stray.complaint}. Correct it, or `ignore` the column") from None


def _weights(typed: TypedTable) -> Floats:
    (column,), weights = typed.columns, typed.values[:, 0]
    if column.levels or not np.nansum(weights):
        raise ValueError(f"column {column.name!r} holds no weights")
    for row in np.flatnonzero(~(weights >= 0))[:1].tolist():
        raise StrayCell(row, f"has a gap or a negative weight in column {column.name!r}")
    return weights


def _marker_notes(columns: list[Column]) -> list[str]:
    markers = [f"{c.marker:g} in {c.name}" for c in columns if c.marker is not None]
    return [f"Took {listing(markers)} for a gap."] if markers else []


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
