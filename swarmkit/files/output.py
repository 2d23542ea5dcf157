"""Writing every row and column back, with its cluster."""

import codecs
import io
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import attrs
import polars as pl

from swarmkit.columns import Kind
from swarmkit.columns.cells import GRAMMAR
from swarmkit.columns.frames import column_names
from swarmkit.columns.notation import numbers_of
from swarmkit.core.arrays import Array, Integers
from swarmkit.core.atomic import replacing
from swarmkit.core.errors import naming
from swarmkit.files import workbook
from swarmkit.files.dataset import Dataset
from swarmkit.files.table import Dialect

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
PLAIN_NUMBER = r"^-?(0|[1-9]\d{0,14})(\.\d+)?$"


def check_destination(
    path: Path, suffixes: Iterable[str] = (), protected: Iterable[str | Path] = ()
) -> None:
    """Refuse, before any work is done, a file that cannot or must not be written."""
    with naming(path):
        if suffixes and path.suffix.lower() not in suffixes:
            raise ValueError(f"its name must end in one of {', '.join(suffixes)}")
        if path.exists() and not path.is_file():
            raise ValueError("it is not a regular file")
        if not path.parent.is_dir():
            raise ValueError(f"there is no folder {str(path.parent)!r}")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise ValueError("there is no permission to write it")
        if any(_is_same_file(path, other) for other in protected):
            raise ValueError("it is the input, or another output, and would be overwritten")


def check_room(data: Dataset, path: Path) -> None:
    """Refuse a workbook as the destination of more than a sheet holds."""
    rows, columns = len(data.kept), len(data.table.header) + 2
    if path.suffix.lower() == ".xlsx" and (
        rows > workbook.MAX_ROWS or columns > workbook.MAX_COLUMNS
    ):
        raise ValueError(
            f"{path}: a sheet holds {workbook.MAX_ROWS:,} rows of {workbook.MAX_COLUMNS:,} "
            f"columns, not {rows:,} of {columns:,}. Write .csv or .parquet"
        )


def write_labelled(
    data: Dataset, labels: Integers, path: str | os.PathLike[str], outliers: Array | None = None
) -> None:
    """Write the table of `data` with a last column, `cluster`. The suffix picks the format.

    If any row is among the `outliers`, a column `outlier` comes before it.
    """
    path, table = Path(path), data.table
    check_destination(path, TABLE_SUFFIXES, [table.source])
    check_room(data, path)
    header = table.header if any(table.header) else table.names
    added = {"outlier": outliers} if outliers is not None and outliers.any() else {}
    added["cluster"] = labels
    names = column_names([*header, *added])[len(header) :]
    header = [*header, *names]
    columns = dict(zip(names, map(data.label_column, added.values()), strict=True))
    frames = _labelled(data, pl.DataFrame(columns))
    with naming(path), replacing(path) as scratch:
        match path.suffix.lower():
            case ".xlsx":
                rows = (row for frame in frames for row in _sheet_rows(frame, data))
                units = {
                    table.names.index(c.name): c.unit
                    for c in data.columns
                    if c.unit and c.kind == Kind.NUMBER
                }
                formats = {at: _number_format(unit) for at, unit in units.items()}
                workbook.write_workbook(scratch, header, rows, formats)
            case ".parquet":
                _write_parquet(scratch, header, (_with_numbers(frame, data) for frame in frames))
            case suffix:
                _write_delimited(scratch, header, frames, table.dialect, suffix)


def _labelled(data: Dataset, labels: pl.DataFrame) -> Iterator[pl.DataFrame]:
    done = 0
    for cells in data.table.batches(False):
        yield cells.hstack(labels.slice(done, len(cells)))
        done += len(cells)


def _write_parquet(path: Path, header: list[str], frames: Iterator[pl.DataFrame]) -> None:
    whole = pl.concat(frames, rechunk=False)
    if all(header) and len(set(header)) == len(header):
        whole.columns = header
    whole.write_parquet(content := io.BytesIO())  # Polars would not raise a full disk's OSError
    path.write_bytes(content.getbuffer())


def _write_delimited(
    path: Path, header: list[str], frames: Iterator[pl.DataFrame], own: Dialect | None, suffix: str
) -> None:
    """In the input's own spelling, if it was delimited text too."""
    dialect = own or Dialect()
    if suffix == ".tsv" or (suffix == ".csv" and dialect.delimiter == "\t"):
        dialect = attrs.evolve(dialect, delimiter="\t" if suffix == ".tsv" else ",")
    titles = pl.DataFrame([[name or None for name in header]], orient="row")
    encoder = codecs.getincrementalencoder(dialect.encoding)()
    with path.open("wb") as stream:
        for group in [titles], frames:
            for frame in group:
                text = (frame if own else _defused(frame)).write_csv(
                    include_header=False,
                    separator=dialect.delimiter,
                    line_terminator=dialect.newline,
                )
                stream.write(encoder.encode(text))


def _defused(frame: pl.DataFrame) -> pl.DataFrame:
    """Text that a spreadsheet would run as a formula gets a `'` in front."""

    def defuse(cells: pl.Series) -> pl.Series:
        if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Duration):
            cells = pl.Series(cells.name, [c if c is None else str(c) for c in cells.to_list()])
        if cells.dtype not in (pl.String, pl.Categorical, pl.Enum):
            return cells
        text = cells.cast(pl.String)
        is_number = text.str.contains(rf"^[+-]({GRAMMAR['.']}|{GRAMMAR[',']})?$")
        return text.zip_with(is_number | ~text.str.contains(r"^(\s*[-+=@]|[\t\r])"), "'" + text)

    return pl.DataFrame(list(map(defuse, frame)))


def _with_numbers(frame: pl.DataFrame, data: Dataset) -> pl.DataFrame:
    """Numeric features that were text become numbers, in the formats that tell the two apart."""
    text = (c for c in data.columns if not c.levels and frame[c.name].dtype == pl.String)
    return frame.with_columns(numbers_of(frame[c.name], c.decimal) for c in text)


def _number_format(unit: str) -> str:
    return "0.0#%" if unit == "%" else f'"{unit}"General' if unit in "$£¥₹" else f'General" {unit}"'


def _sheet_rows(frame: pl.DataFrame, data: Dataset) -> Iterator[tuple[object, ...]]:
    """A feature's cell becomes a number if it is one, so `NA` stays; so do `007` and `1e5`."""
    columns, units = [], {column.name: column.unit for column in data.columns if not column.levels}
    for cells, values in zip(frame, _with_numbers(frame, data), strict=True):
        if cells.dtype == pl.String and cells.name not in units and data.table.dialect:
            values = cells.str.extract(PLAIN_NUMBER, 0).cast(pl.Float64)
        elif cells.dtype.is_decimal():
            values = cells.cast(pl.Float64)
        elif units.get(cells.name) == "%":
            values = pl.Series(values.to_numpy() / 100, nan_to_null=True)
        pairs = zip(cells.to_list(), values.to_list(), strict=True)
        columns.append([cell if value is None else value for cell, value in pairs])
    return zip(*columns, strict=True)


def _is_same_file(path: Path, other: str | Path) -> bool:
    try:
        if other in ("-", "standard input"):  # which may be redirected from `path`
            return os.path.samestat(path.stat(), os.fstat(0))
        return path.samefile(other)
    except OSError:
        return os.path.realpath(path) == os.path.realpath(other)  # `resolve` fails on a loop
