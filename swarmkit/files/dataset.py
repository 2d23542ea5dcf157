"""From a table to the array that is clustered."""

import os
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

import attrs
import numpy as np
import polars as pl

from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.files.cells import Notation, is_number, tidy
from swarmkit.files.columns import is_row_label, kind_of, role_of
from swarmkit.files.scaling import Scaling
from swarmkit.files.sources import SAMPLE_TRUTH, SAMPLES, open_table
from swarmkit.files.table import Table, listing, naming

MISSING_RULES = ("drop", "mean", "median")
SAMPLE_CELLS = 20_000
LABEL_NAMES = ("class", "label", "target", "cluster")
Columns = Iterable[str | int] | str | int


@attrs.frozen(eq=False)
class Dataset:
    """A table's features, ready to cluster, and an account of everything left out."""

    X: Floats  # the kept rows, scaled
    features: list[str]
    kept: Array  # one flag for each row of the table
    truth: Integers | None  # a class number for each row of X; -1 where the cell is empty
    classes: list[str]  # the names of those numbers
    left_out: dict[str, str]  # each other column, and why
    scaling: Scaling
    fill: Floats | None  # what stood in for gaps, in the file's units
    notes: list[str]
    table: Table
    notation: Notation

    def label_column(self, labels: Integers) -> pl.Series:
        """The labels of the kept rows, spread over all rows with null for the others."""
        column = pl.repeat(None, len(self.kept), dtype=pl.Int32, eager=True)
        return column.scatter(np.flatnonzero(self.kept), labels)


def load(
    source: str | os.PathLike[str],
    *,
    truth: str | int | None = None,
    columns: Columns = (),
    ignore: Columns = (),
    missing: str | None = None,
    scale: str = "none",
    decimal: str | None = None,
    **reading: Any,
) -> Dataset:
    """Read a file's features, and its known classes if `truth` names their column.

    Columns go by name, or by position from 1. Without `columns`, every numeric column that is not
    an identifier or a date is a feature. `missing` is "drop", "mean" or "median"; by default rows
    with a gap are dropped unless they are the majority. `reading` goes to `open_table`.
    """
    if missing not in (None, *MISSING_RULES):
        raise ValueError(f"missing is one of {', '.join(MISSING_RULES)}, not {missing!r}")
    table = open_table(source, **reading)
    with naming(table.source):
        chosen, ignored = table.find(_several(columns)), table.find(_several(ignore))
        if truth is None and source in SAMPLES and SAMPLE_TRUTH not in chosen + ignored:
            truth = SAMPLE_TRUTH
        truths = table.find([] if truth is None else [truth])
        if len(truths) > 1:
            raise ValueError(f"the truth is one column, not {listing(truths)}")
        reasons = {name: "not chosen" for name in table.names if chosen and name not in chosen}
        reasons |= dict.fromkeys(ignored, "ignored") | dict.fromkeys(truths, "truth")
        wanted = [name for name in chosen or table.names if name not in reasons]
        scan = scan_table(table, wanted, truths[0] if truths else None, decimal)
        if not chosen:
            reasons = _not_features(table, scan) | reasons
        features = [name for name in wanted if name not in reasons]
        return _assemble(table, scan, features, reasons, missing, scale)


class Scan(NamedTuple):
    """One pass over a table."""

    numbers: pl.DataFrame  # the columns that can hold numbers; null where a cell holds none
    sample: pl.DataFrame  # the first rows, as they were written
    last: tuple[Any, ...]  # the last row, likewise
    words: Counter[str]  # by column, the cells that are neither a number nor a gap
    first_words: dict[str, list[tuple[int, str]]]  # the rows of the first two, and complaints
    truth: pl.Series | None
    notation: Notation


def scan_table(table: Table, names: list[str], truth: str | None, decimal: str | None) -> Scan:
    numbers, classes, done = [], [], 0
    words: Counter[str] = Counter()
    first_words: dict[str, list[tuple[int, str]]] = {}
    for cells, lines in table.batches():
        if cells.is_empty():
            continue
        if not done:
            sample = cells.head(max(20, SAMPLE_CELLS // cells.width))
            types = cells.schema
            names = [name for name in names if _holds_numbers(types[name])]
            semicolons = table.dialect is not None and table.dialect.delimiter != ","
            notation = Notation.of(sample[names], decimal, semicolons)
        values, word_rows = notation.read(cells[names])
        for name, rows in word_rows.items():
            words[name] += len(rows)
            for row in rows.head(2 - len(first_words.setdefault(name, []))):
                place = f"{table.line_word} {lines[row]}"
                if lines[row] != done + row + 1:
                    place += f" (data row {done + row + 1})"
                first_words[name].append((done + row, f"{place} has {cells[row, name]!r:.60}"))
        numbers.append(values)
        if truth:
            classes.append(_class_names(cells[truth]))
        done, last = done + len(cells), cells.row(-1)
    if not done:
        raise ValueError("it has no rows of data")
    known = pl.concat(classes) if truth else None
    return Scan(
        pl.concat(numbers, rechunk=False), sample, last, words, first_words, known, notation
    )


def feature_rows(scan: Scan, features: list[str], fill: Floats | None) -> tuple[Floats, Array]:
    """The rows that have every feature, once any gaps are filled; and which rows those are."""
    has_totals = _ends_in_totals(scan, features)
    for name in features:
        if name not in scan.numbers:
            raise ValueError(f"column {name!r} holds {kind_of(scan.sample[name])}, not numbers")
        for row, complaint in scan.first_words.get(name, []):
            if not (has_totals and row == len(scan.numbers) - 1):
                raise ValueError(
                    f"{complaint} in column {name!r}, where a finite number should be. "
                    "Correct it, empty the cell, or --ignore the column"
                )
    numbers = scan.numbers[features]
    if fill is not None:
        numbers = pl.DataFrame(list(map(pl.Series.fill_null, numbers, fill)))
    kept = numbers.select(pl.all_horizontal(pl.all().is_not_null())).to_series().to_numpy().copy()
    kept[-1] &= not has_totals
    X, start, done = np.empty((kept.sum(), len(features))), 0, 0
    for size in numbers.to_series().chunk_lengths():
        block, keep = numbers.slice(start, size).to_numpy(), kept[start : start + size]
        X[done : done + keep.sum()] = block if keep.all() else block[keep]
        start, done = start + size, done + keep.sum()
    return X, kept


def _assemble(
    table: Table,
    scan: Scan,
    features: list[str],
    reasons: dict[str, str],
    missing: str | None,
    scale: str,
) -> Dataset:
    left_out = {name: reasons[name] for name in table.names if name in reasons}
    if not features:
        why = listing([f"{name} ({reason})" for name, reason in left_out.items()])
        raise ValueError(f"no column of numbers is left to cluster: {why}. Try --columns")
    has_totals = _ends_in_totals(scan, features)
    numbers = scan.numbers.select(name for name in features if name in scan.numbers)
    numbers = numbers.head(-1) if has_totals else numbers
    gaps = Counter({column.name: column.null_count() for column in numbers})
    where = listing([f"{name} {count:,}" for name, count in gaps.most_common() if count], 5)

    fill = None
    if missing in ("mean", "median"):
        if empty := [name for name in gaps if gaps[name] == len(numbers) and not scan.words[name]]:
            raise ValueError(f"column {empty[0]!r} is empty")
        fill = getattr(numbers, missing)().to_numpy().ravel()
    X, kept = feature_rows(scan, features, fill)
    dropped = len(numbers) - len(X)
    if not len(X) or (missing is None and dropped > len(X)):
        raise ValueError(
            f"{dropped:,} of its {len(numbers):,} rows have a gap (gaps by column: {where}). Fill "
            "them with --missing mean or median, --ignore those columns, or use --missing drop"
        )

    notes = list(table.notes)
    if has_totals:
        notes.append("The last row holds totals, and was left out.")
    if dropped:
        notes.append(f"Left out {dropped:,} of the rows for gaps ({where}); --missing fills them.")
    elif where:
        notes.append(f"Filled each gap with its column's {missing} ({where}).")
    notes += [
        f"Column {name!r} is used as a feature. If it holds classes, name it with --truth."
        for name in features
        if name.lower() in LABEL_NAMES
    ]
    truth, classes = _class_numbers(scan.truth, kept) if scan.truth is not None else (None, [])
    scaling = Scaling.fit(scale, X)
    return Dataset(
        X, features, kept, truth, classes, left_out, scaling, fill, notes, table, scan.notation
    )


def _not_features(table: Table, scan: Scan) -> dict[str, str]:
    reasons, readable = {}, set(scan.numbers.columns)
    for heading, cells in zip(table.header, scan.sample, strict=True):
        name = cells.name
        if name not in readable or name in table.categories or _is_text(scan, cells):
            reasons[name] = kind_of(cells)
        elif not scan.numbers[name].count() + scan.words[name]:
            reasons[name] = "empty"
        elif role := role_of(heading, cells, scan.numbers[name]):
            reasons[name] = role
    features = [name for name in table.names if name not in reasons]
    if features[:1] == table.names[:1] and is_row_label(table.header, scan.numbers[features]):
        reasons[features[0]] = "identifier"
    return reasons


def _is_text(scan: Scan, cells: pl.Series) -> bool:
    """Mostly words. Numbers in a notation that is not the file's are an error, and not text."""
    if scan.words[cells.name] <= scan.numbers[cells.name].count():
        return False
    written = tidy(cells).drop_nulls()
    return 2 * sum(map(is_number, written)) <= len(written)


def _ends_in_totals(scan: Scan, features: list[str]) -> bool:
    """Whether the last row says so and adds up some column, or adds up several."""
    if len(scan.numbers) < 4:
        return False
    numbers = scan.numbers.select(name for name in features if name in scan.numbers)
    last, sums = numbers.tail(1).to_numpy().ravel(), numbers.head(-1).sum().to_numpy().ravel()
    adds_up = np.isclose(last, sums, rtol=1e-3, atol=0) & (sums != 0)
    if any(isinstance(cell, str) and "total" in cell.lower() for cell in scan.last):
        return bool(adds_up.any())
    return len(numbers) > 10 and len(last) > 1 and bool(adds_up.all())


def _holds_numbers(dtype: pl.DataType) -> bool:
    return dtype == pl.String or dtype.is_numeric()


def _class_names(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_nested() or cells.dtype == pl.Binary:
        raise ValueError(f"column {cells.name!r} holds {kind_of(cells)}, not classes")
    return cells.cast(pl.String)


def _class_numbers(cells: pl.Series, kept: Array) -> tuple[Integers, list[str]]:
    spellings = cells.filter(kept).unique(maintain_order=True)
    names = spellings.str.strip_chars().str.normalize("NFC").str.replace(r"^(-?\d+)\.0+$", "$1")
    is_gap = tidy(names).is_null() & ~names.str.to_lowercase().is_in(["none", "-"]).fill_null(False)
    names = names.set(is_gap, None)
    classes = names.drop_nulls().unique(maintain_order=True).to_list()
    if not classes:
        raise ValueError(f"column {cells.name!r} has no classes: it is empty")
    numbers = names.replace_strict(classes, range(len(classes)), default=-1)
    return cells.filter(kept).replace_strict(spellings, numbers).to_numpy(), classes


def _several(columns: Columns) -> Iterable[str | int]:
    return [columns] if isinstance(columns, str | int) else columns
