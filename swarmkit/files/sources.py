"""From a path, standard input or a sample's name to a Table."""

import contextlib
import functools
import io
import os
import re
from collections.abc import Callable
from pathlib import Path

import attrs
import numpy as np
import polars as pl

from swarmkit.columns.frames import as_frame
from swarmkit.core.arrays import Array
from swarmkit.core.errors import naming
from swarmkit.files import arff
from swarmkit.files.content import ZIP, Content
from swarmkit.files.delimited import read_delimited
from swarmkit.files.table import Table
from swarmkit.files.workbook import read_workbook

SAMPLE_TRUTH = "class"
SAMPLES = ("sample:wine", "sample:iris", "sample:digits")


def open_table(
    source: str | os.PathLike[str],
    *,
    encoding: str | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    skip: int = 0,
    sheet: str | None = None,
) -> Table:
    """Open a file, `-` (standard input) or a sample. Its first bytes tell its format."""
    name = "standard input" if source == "-" else os.fspath(source)
    with naming(name):
        if name.startswith("sample:"):
            return _from_frame(_read_sample(name), name)
        if name.endswith(".npy") and Path(name).is_file():  # which is mapped, and not copied
            with contextlib.suppress(ValueError, EOFError):
                return _read_npy(np.lib.format.open_memmap(name, "r"), name)
        content = Content(source)
        start = content.read(8)
        if start.startswith(b"PAR1\x15"):
            return _read_by_polars(pl.read_parquet, content.read(), name, "Parquet")
        if start.startswith((ZIP, b"\xd0\xcf\x11\xe0")):
            return read_workbook(content.read(), name, sheet, header, skip)
        if start.startswith(b"\x93NUMPY"):
            return _read_npy(np.load(io.BytesIO(content.read()), allow_pickle=False), name)
        found = encoding or content.encoding()
        text = functools.partial(content.blocks, found)
        if arff.START.match(start := next(text())):
            table = arff.read_arff(b"".join(text()), name)
        elif records := re.match(rb'\s*(\[\s*)?\{\s*"', start):
            read = pl.read_json if records[1] else pl.read_ndjson
            read_all = functools.partial(read, infer_schema_length=None)
            table = _read_by_polars(read_all, b"".join(text()), name, "JSON")
        else:
            table = read_delimited(text, content.size(), name, found, delimiter, header, skip)
    if encoding or found.startswith("utf"):
        return table
    guess = f"Read as {found}. If letters look wrong, give its `encoding`."
    return attrs.evolve(table, notes=[*table.notes, guess])


def _read_by_polars(
    read: Callable[..., pl.DataFrame], data: bytes, source: str, kind: str
) -> Table:
    try:
        return _from_frame(read(io.BytesIO(data)), source)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise ValueError(f"it is not a {kind} table that can be read ({error})") from error


def _read_npy(array: Array, source: str) -> Table:
    if array.dtype.names and array.ndim == 1:
        return _from_frame(pl.DataFrame(array), source)
    if array.ndim not in (1, 2) or array.dtype.kind not in "biuf" or not array.size:
        raise ValueError(f"it holds {array.dtype} of shape {array.shape}, not rows of numbers")
    dtype = {"f": np.float64, "u": np.uint64}.get(array.dtype.kind, np.int64)
    rows = array.reshape(len(array), -1)

    def batches(_: bool) -> list[pl.DataFrame]:
        return [pl.DataFrame(np.array(rows, dtype, order="F"), table.names, orient="row")]

    table = Table(source, [""] * rows.shape[1], batches, matrix=rows)
    return table


def _read_sample(name: str) -> pl.DataFrame:
    """One of scikit-learn's bundled sets."""
    if name not in SAMPLES:
        raise ValueError(f"there is no such sample. Try {', '.join(SAMPLES)}")
    from sklearn import datasets

    sample = getattr(datasets, "load_" + name.removeprefix("sample:"))()
    frame = pl.DataFrame(sample.data, list(sample.feature_names), orient="row")
    return frame.with_columns(pl.Series(SAMPLE_TRUTH, sample.target_names[sample.target]))


def _from_frame(frame: pl.DataFrame, source: str) -> Table:
    header, frame = frame.columns, as_frame(frame)
    return Table(source, header, lambda _: [frame], names=frame.columns)
