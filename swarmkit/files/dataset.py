"""From a table to the array that is clustered."""

import os
from collections import Counter
from collections.abc import Iterable
from typing import Any

import attrs
import numpy as np
import polars as pl

from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.core.errors import naming
from swarmkit.core.wording import counted, listing
from swarmkit.files.cells import MISSING
from swarmkit.files.columns import kind_of
from swarmkit.files.notation import Notation
from swarmkit.files.samples import SAMPLE_TRUTH, SAMPLES
from swarmkit.files.scaling import Scaling
from swarmkit.files.scan import Scan
from swarmkit.files.sources import open_table
from swarmkit.files.table import Table

MISSING_RULES = ("drop", "mean", "median")
LABEL_NAMES = ("class", "label", "target", "cluster")
Columns = Iterable[str | int] | str | int


@attrs.frozen(eq=False)
class Dataset:
    """A table's features, ready to cluster, and an account of everything left out."""

    table: Table
    notation: Notation
    features: list[str]
    X: Floats  # the kept rows, scaled
    kept: Array  # one flag for each row of the table
    scaling: Scaling
    fill: Floats | None  # what stands in for a gap in each feature, in the file's units
    notes: list[str]
    left_out: dict[str, str] = attrs.field(factory=dict)  # each other column, and why
    truth: Integers | None = None  # a class number for each row of X; -1 for an empty cell
    classes: list[str] = attrs.field(factory=list)  # the names of those numbers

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
        if truth is None and table.source in SAMPLES and SAMPLE_TRUTH not in chosen + ignored:
            truth = SAMPLE_TRUTH
        truths = table.find([] if truth is None else [truth])
        if len(truths) > 1:
            raise ValueError(f"the truth is one column, not {listing(truths)}")
        scan, features, left_out = _choose(table, chosen, ignored, truths, decimal)
        numbers = scan.features(features)
        fill = _fill(scan, numbers, missing)
        X, kept = _complete_rows(scan, numbers, fill)
        if not len(X) or (missing is None and len(numbers) > 2 * len(X)):
            raise ValueError(
                f"{len(numbers) - len(X):,} of its {len(numbers):,} rows have a gap "
                f"({_gaps(scan)}). Fill them with --missing mean or --missing median, "
                "--ignore those columns, or lose the rows with --missing drop"
            )
        notes = _notes(scan, numbers, X) + [
            f"Column {name!r} is used as a feature. If it holds classes, name it with --truth."
            for name in features
            if name.lower() in LABEL_NAMES
        ]
        known = (None, []) if scan.truth is None else _class_numbers(scan.truth.filter(kept))
        scaling = Scaling.fit(scale, X)
    return Dataset(table, scan.notation, features, X, kept, scaling, fill, notes, left_out, *known)


def load_like(
    table: Table, features: list[str], scaling: Scaling, fill: Floats | None, decimal: str | None
) -> Dataset:
    """Read new rows as earlier ones were read."""
    scan = Scan(table, features, None, decimal)
    numbers = scan.features(features)
    X, kept = _complete_rows(scan, numbers, fill)
    scaling.apply(X)
    return Dataset(table, scan.notation, features, X, kept, scaling, fill, _notes(scan, numbers, X))


def _choose(
    table: Table, chosen: list[str], ignored: list[str], truths: list[str], decimal: str | None
) -> tuple[Scan, list[str], dict[str, str]]:
    """Read the table, and split its columns into features and the rest."""
    reasons = dict.fromkeys(set(table.names).difference(chosen or table.names), "not chosen")
    reasons |= dict.fromkeys(ignored, "ignored") | dict.fromkeys(truths, "truth")
    wanted = [name for name in chosen or table.names if name not in reasons]
    scan = Scan(table, wanted, truths[0] if truths else None, decimal)
    if not chosen:
        reasons = scan.not_features() | reasons
    left_out = {name: reasons[name] for name in table.names if name in reasons}
    if not (features := [name for name in wanted if name not in reasons]):
        why = listing([f"{name} ({reason})" for name, reason in left_out.items()])
        raise ValueError(f"no column of numbers is left to cluster: {why}. Try --columns")
    return scan, features, left_out


def _fill(scan: Scan, numbers: Floats, missing: str | None) -> Floats | None:
    for name, gaps in zip(scan.places, scan.gaps, strict=True):
        if gaps >= len(numbers):
            raise ValueError(f"column {name!r} is empty")
    if missing in (None, "drop"):
        return None
    if missing == "median":
        return np.array([np.nanmedian(column) for column in numbers.T])
    # As `nanmean`, but without its branch in every cell: `fmax` and `fmin` take NaN for absent.
    sums = [(np.fmax(column, 0) + np.fmin(column, 0)).sum() for column in map(np.copy, numbers.T)]
    return sums / (len(numbers) - scan.gaps)


def _complete_rows(scan: Scan, numbers: Floats, fill: Floats | None) -> tuple[Floats, Array]:
    """The rows with no gap, once any are filled; and a flag for each row of the table."""
    kept = np.arange(scan.rows) < len(numbers)
    if not scan.gaps.any():
        return numbers, kept
    if fill is not None:
        gaps = np.flatnonzero(np.isnan(numbers))
        numbers.put(gaps, fill[gaps % len(fill)])
        return numbers, kept
    kept[: len(numbers)] = ~np.isnan(numbers).any(axis=1)
    return numbers[kept[: len(numbers)]], kept


def _notes(scan: Scan, numbers: Floats, X: Floats) -> list[str]:
    notes = list(scan.table.notes)
    if scan.notation.is_guess:
        mark = scan.notation.decimal
        notes.append(f"Took {mark!r} for the decimal mark. If it marks thousands, use --decimal.")
    if len(numbers) < scan.rows:
        notes.append("The last row holds totals, and was left out.")
    if dropped := len(numbers) - len(X):
        rows = counted(dropped, "row")
        notes.append(f"Left out {rows} with a gap ({_gaps(scan)}); --missing can fill gaps.")
    elif gaps := _gaps(scan):
        notes.append(f"Filled the gaps ({gaps}).")
    return notes


def _gaps(scan: Scan) -> str:
    counts = +Counter(dict(zip(scan.places, scan.gaps, strict=True)))
    return listing([f"{count:,} in {name}" for name, count in counts.most_common()], 3)


def _class_numbers(cells: pl.Series) -> tuple[Integers, list[str]]:
    if cells.dtype.is_nested() or cells.dtype == pl.Binary:
        raise ValueError(f"column {cells.name!r} holds {kind_of(cells)}, not classes")
    cells = cells.cast(pl.String)
    spellings = cells.unique(maintain_order=True)
    names = spellings.str.strip_chars().str.normalize("NFC").str.replace(r"^(-?\d+)\.0+$", "$1")
    gaps = set(MISSING) - {"none", "-"}
    names = names.set(names.str.to_lowercase().is_in(gaps).fill_null(False), None)
    classes = names.drop_nulls().unique(maintain_order=True).to_list()
    if not classes:
        raise ValueError(f"column {cells.name!r} has no classes: it is empty")
    numbers = names.replace_strict(classes, range(len(classes)), default=-1)
    return cells.replace_strict(spellings, numbers).to_numpy(), classes


def _several(columns: Columns) -> Iterable[str | int]:
    return [columns] if isinstance(columns, str | int) else columns
