"""Describing the columns of a frame, and reading new rows by those descriptions."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import attrs
import numpy as np
import polars as pl

from swarmkit.columns import kinds
from swarmkit.columns.cells import CURRENCY
from swarmkit.columns.column import Column, Kind, TypedTable, column_range
from swarmkit.columns.frames import as_frame
from swarmkit.columns.notation import Notation, holds_numbers, sample_of
from swarmkit.columns.raw import RawTable, copy_columns
from swarmkit.core.arrays import Floats

PLAIN = Notation()


def describe(
    data: Any,
    notation: Notation = PLAIN,
    *,
    measurements: Collection[str] = (),
    categories: Collection[str] = (),
) -> TypedTable:
    """Find the kind of each column of a pandas, Polars or Arrow frame, and read its cells.

    Numbers under a name in `measurements` are never taken for dates or identifiers, and text there
    is a category. Numbers under a name in `categories` are levels.
    """
    raw = _as_raw(data)
    if not raw.values.size:
        raise ValueError("it has no rows of data")
    samples, words = {}, {}
    for name in filter(raw.series.__contains__, raw.wanted):
        cells, dtype = raw.series[name], raw.series[name].dtype
        samples[name] = sample = sample_of(cells) if dtype == pl.String else []
        if dtype.is_integer():  # whose least tells if they are long codes
            samples[name] = [str(cells.min())]
        is_numeric = dtype.is_numeric() or (dtype == pl.String and holds_numbers(sample))
        if name in categories or not is_numeric:
            declared = is_numeric or name in measurements or dtype in (pl.Categorical, pl.Enum)
            words[name] = kinds.describe_words(cells, sample, declared)
    return _with_kinds(_read(raw, words, notation, {}), samples, measurements)


def _as_raw(data: Any, wanted: list[str] | None = None) -> RawTable:
    if isinstance(data, RawTable):
        return data
    frame = as_frame(data)
    if absent := set(wanted or ()).difference(frame.columns):
        raise ValueError(f"it has no column {min(absent)!r}")
    return RawTable.of([frame], wanted or frame.columns, len(frame))


def _with_kinds(
    table: TypedTable, samples: dict[str, list[str]], measurements: Collection[str]
) -> TypedTable:
    """Find the kind of each column of numbers, and turn its gap markers into NaN."""
    lows, highs = column_range(table.values)
    first = table.values[:100]
    are_whole = list(~np.any(np.floor(first) < first, axis=0).ravel())
    for at, (low, high) in enumerate(zip(lows.tolist(), highs.tolist(), strict=True)):
        column, values = table.columns[at], table.values[:, at]
        if column.reason:
            continue
        if np.inf in (high, -low):
            row = int(np.isinf(values).argmax())
            table.strays.setdefault(column.name, (row, str(values[row])))
            values[np.isinf(values)] = np.nan
            low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        if (marker := kinds.gap_marker(values, low, high)) is not None:
            values[values == marker] = np.nan
            low, high = float(np.nanmin(values)), float(np.nanmax(values))
        name, unit = column.name, column.unit
        sample = samples.get(name, [])
        kind, reason = kinds.kind_of_numbers(name, values, low, high, are_whole[at], sample)
        if reason and reason != "empty" and name in measurements:
            kind, reason = Kind.NUMBER, None
        unit = kinds.degrees(name) if kind == Kind.COORDINATE else unit
        magnitude = max(0.0, high, -low)
        table.columns[at] = Column(name, kind, unit, column.decimal, (), marker, magnitude, reason)
    return table


def apply(columns: Sequence[Column], data: Any, notation: Notation = PLAIN) -> TypedTable:
    """Read a frame's columns of the same names as `columns` were read.

    An unseen level is a gap. Another unit is refused; percentages and fractions are converted.
    """
    table = read_like(columns, data, notation).select(column.name for column in columns)
    return TypedTable(list(columns), table.values)


def read_like(columns: Sequence[Column], data: Any, notation: Notation) -> TypedTable:
    """As `apply`, with the columns' new notation, and stray cells noted but not yet refused."""
    earlier, words = {column.name: column for column in columns}, {}
    raw = _as_raw(data, list(earlier))
    for name, column in earlier.items():
        dtype = raw.series[name].dtype if name in raw.series else pl.Float64()
        if column.levels or (column.kind == Kind.FLAG and not dtype.is_numeric()):
            as_words = attrs.evolve(column, reason="text")
            words[name] = as_words, _known_levels(column, raw.column(name))
        elif not (dtype.is_numeric() or dtype in (pl.String, pl.Null, pl.Boolean)):
            raise ValueError(f"column {name!r} holds {dtype}, not numbers")
    table = _with_kinds(_read(raw, words, notation, earlier), {}, earlier)
    for at, (old, new) in enumerate(zip(columns, table.columns, strict=True)):
        values = table.values[:, at]
        if old.marker is not None:
            values[values == old.marker] = np.nan
        if old.unit != new.unit and Kind.COORDINATE not in (old.kind, new.kind) and new.magnitude:
            values *= _conversion(old, new)
        table.columns[at] = attrs.evolve(old, unit=new.unit, decimal=new.decimal, marker=new.marker)
    return table


def _read(
    raw: RawTable,
    words: dict[str, tuple[Column, Floats]],
    notation: Notation,
    earlier: dict[str, Column],
) -> TypedTable:
    """Complete `raw.values`: with `words` as given, and the other series read as numbers."""
    columns = {name: Column(name, decimal=notation.given or notation.shown) for name in raw.wanted}
    series = {name: raw.series[name] for name in raw.wanted if name in raw.series}
    text = [s for name, s in series.items() if name not in words and s.dtype == pl.String]
    strays = {}
    for cells, (values, unit, mark) in zip(text, notation.read(text, earlier), strict=True):
        name = cells.name
        columns[name], series[name] = Column(name, unit=unit, decimal=mark), pl.Series(values)
        for row in np.flatnonzero(np.isinf(values))[:1].tolist():
            strays[name] = row, cells[row]
    for name, (column, values) in words.items():
        columns[name], series[name] = column, pl.Series(np.broadcast_to(values, len(raw)))
    places = {name: at for at, name in enumerate(raw.wanted) if name in series}
    copy_columns(pl.DataFrame({n: series[n] for n in places}), raw.values, list(places.values()))
    return TypedTable(list(columns.values()), raw.values, strays)


def _known_levels(column: Column, cells: pl.Series) -> Floats:
    """Each cell's index in the column's levels. Any spelling of a flag will do."""
    index = {level.lower(): at for at, level in enumerate(column.levels)}
    if column.kind == Kind.FLAG:
        index |= {word: at for pair in kinds.FLAGS for at, word in enumerate(pair)}
    levels, codes = kinds.levels_of(cells)
    known = [index.get(level.lower(), np.nan) for level in levels]
    return np.array([*known, np.nan])[codes]


def _conversion(old: Column, new: Column) -> float:
    """The factor to the old unit. A workbook keeps 14% as 0.14, and $5 as 5."""
    if not (old.unit and new.unit):
        bare, marked = (new, old) if old.unit else (old, new)
        if marked.unit != "%":
            if re.fullmatch(CURRENCY, marked.unit or "") or old.admits(new.magnitude):
                return 1
        elif bare.magnitude <= 1 < marked.magnitude or 30 * bare.magnitude < marked.magnitude:
            return 100 if old.unit else 0.01
        elif bare.magnitude > 1:
            return 1
    now, before = (f"in {c.unit!r}" if c.unit else "without a unit" for c in (new, old))
    raise ValueError(
        f"column {old.name!r} is {now}, up to {new.magnitude:g}, but the model's was {before}, "
        f"up to {old.magnitude:g}. Convert it to the model's unit"
    )
