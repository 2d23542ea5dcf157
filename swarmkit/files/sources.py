"""From a path, standard input or a sample's name to a Table."""

import atexit
import functools
import gzip
import itertools
import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

import attrs
import numpy as np
import polars as pl

from swarmkit.core.errors import naming
from swarmkit.files.arff import is_arff, read_arff
from swarmkit.files.delimited import read_delimited
from swarmkit.files.samples import read_sample
from swarmkit.files.table import BATCH_CELLS, SAMPLE_CELLS, Batch, Hints, Table
from swarmkit.files.text import Text, encoding_of
from swarmkit.files.workbook import read_workbook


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
            return _from_frame(read_sample(name), name)
        path = _rereadable(source)
        stamp, magic = _stamp(path), _first_bytes(path)
        if magic.startswith(b"PAR1\x15"):
            return _read_parquet(path, name)
        if magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return read_workbook(path, name, sheet, header, skip)
        if magic.startswith(b"\x93NUMPY"):
            table = _read_npy(path, name)
        elif is_arff(text := Text(path, encoding or encoding_of(path))):
            table = read_arff(text, name)
        else:
            table = read_delimited(text, name, delimiter, header, skip)
    notes = list(table.notes)
    if table.dialect and not encoding and table.dialect.encoding.startswith("cp"):
        notes.append(f"Read as {table.dialect.encoding}. If letters look wrong, give --encoding.")
    batches = functools.partial(_while_unchanged, table, path, stamp)
    return attrs.evolve(table, notes=notes, batches=batches)


def _while_unchanged(
    table: Table, path: Path, stamp: tuple[int, int], hints: Hints | None
) -> Iterator[Batch]:
    """Labels must not be written beside other rows than those they were found for."""
    batches = table.batches(hints)
    while _stamp(path) == stamp:
        if (batch := next(batches, None)) is None:
            return
        yield batch
    raise ValueError(f"{table.source} changed while it was being clustered")


def _stamp(path: Path) -> tuple[int, int]:
    return path.stat().st_size, path.stat().st_mtime_ns


def _rereadable(source: str | os.PathLike[str]) -> Path:
    """Rows are read once to cluster and once to write, so a pipe is first copied to disk."""
    path = Path(source)
    if source == "-":
        path = _spooled(sys.stdin.buffer)
    elif not path.exists():
        raise ValueError("there is no such file")
    elif path.is_dir():
        raise ValueError("it is a folder, not a file")
    elif not path.is_file():
        with path.open("rb") as pipe:
            path = _spooled(pipe)
    if not _first_bytes(path).startswith(b"\x1f\x8b"):
        return path
    try:
        with gzip.open(path) as unpacked:
            return _spooled(unpacked)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise ValueError(f"it is a damaged gzip file ({error})") from error


def _spooled(stream: IO[bytes] | gzip.GzipFile) -> Path:
    with tempfile.NamedTemporaryFile(prefix="swarmkit-", delete=False) as copy:
        atexit.register(Path(copy.name).unlink, missing_ok=True)
        shutil.copyfileobj(stream, copy)
    return Path(copy.name)


def _first_bytes(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(8)


def _read_parquet(path: Path, source: str) -> Table:
    try:
        with path.open("rb") as stream:
            return _from_frame(pl.read_parquet(stream), source)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise ValueError(f"it is not a Parquet file that can be read ({error})") from error


def _read_npy(path: Path, source: str) -> Table:
    array = np.load(path, mmap_mode="r", allow_pickle=False)
    if array.dtype.names and array.ndim == 1:
        return _from_frame(pl.DataFrame(np.array(array)), source)
    if array.ndim not in (1, 2) or array.dtype.kind not in "biuf" or not array.size:
        raise ValueError(f"it holds {array.dtype} of shape {array.shape}, not rows of numbers")
    rows = array.reshape(len(array), -1)
    header = [""] * rows.shape[1]
    dtype = {"f": np.float64, "u": np.uint64}.get(rows.dtype.kind, np.int64)

    def part(span: slice) -> pl.DataFrame:
        return pl.DataFrame(np.array(rows[span], dtype, order="F"), table.names, orient="row")

    batches = functools.partial(_batches, part, *rows.shape)
    table = Table(source, header, batches, matrix=lambda: np.load(path).reshape(rows.shape))
    return table


def _from_frame(frame: pl.DataFrame, source: str) -> Table:
    table = Table(
        source, frame.columns, functools.partial(_batches, frame.__getitem__, *frame.shape)
    )
    frame.columns = table.names
    return table


def _batches(
    part: Callable[[slice], pl.DataFrame], rows: int, width: int, _: Hints | None
) -> Iterator[Batch]:
    first, step = max(20, SAMPLE_CELLS // (width or 1)), max(2048, BATCH_CELLS // (width or 1))
    for start, end in itertools.pairwise([0, *range(first, rows, step), rows]):
        yield Batch(part(slice(start, end)), range(start + 1, end + 1))
