"""From a path, standard input or a sample's name to a Table."""

import bz2
import contextlib
import functools
import gzip
import io
import lzma
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

import attrs
import numpy as np
import polars as pl

from swarmkit.columns.frames import as_frame
from swarmkit.core.arrays import Array
from swarmkit.core.errors import naming
from swarmkit.core.wording import listing
from swarmkit.files import arff
from swarmkit.files.delimited import read_delimited
from swarmkit.files.table import Table
from swarmkit.files.text import as_utf8
from swarmkit.files.workbook import read_workbook

SAMPLE_TRUTH = "class"
SAMPLES = ("sample:wine", "sample:iris", "sample:digits")
ZIP = b"PK\x03\x04"
COMPRESSED = {rb"\x1f\x8b": gzip, rb"BZh\d1AY": bz2, rb"\xfd7zXZ": lzma}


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
        content = _content(source)
        data = _unpacked(content())
        if data.startswith(b"PAR1\x15"):
            return _read_by_polars(pl.read_parquet, data, name, "Parquet")
        if data.startswith((ZIP, b"\xd0\xcf\x11\xe0")):
            return read_workbook(data, name, sheet, header, skip)
        if data.startswith(b"\x93NUMPY"):
            return _read_npy(np.load(io.BytesIO(data), allow_pickle=False), name)
        text, found = as_utf8(data, encoding)
        if arff.START.match(text):
            return arff.read_arff(text, name)
        if start := re.match(rb'\s*(\[\s*)?\{\s*"', text):
            read = pl.read_json if start[1] else pl.read_ndjson
            return _read_by_polars(
                functools.partial(read, infer_schema_length=None), text, name, "JSON"
            )
        unread = [text]  # kept until the first pass only, since it is as large as the numbers

        def again() -> bytes:
            return unread.pop() if unread else as_utf8(_unpacked(content()), found)[0]

        table = read_delimited(text, again, name, found, delimiter, header, skip)
    if encoding or not found.startswith("cp"):
        return table
    guess = f"Read as {found}. If letters look wrong, give its `encoding`."
    return attrs.evolve(table, notes=[*table.notes, guess])


def _content(source: str | os.PathLike[str]) -> Callable[[], bytes]:
    """A file is read again for each pass, and a pipe is kept in memory."""
    path = Path(source)
    if source != "-" and (path.is_dir() or not path.exists()):
        raise ValueError("it is a folder, not a file" if path.is_dir() else "there is no such file")
    if source == "-" or not path.is_file():
        return functools.cache(sys.stdin.buffer.read if source == "-" else path.read_bytes)
    path, before = path.absolute(), path.stat()

    def read() -> bytes:
        data, now = path.read_bytes(), path.stat()
        if (now.st_size, now.st_mtime_ns) != (before.st_size, before.st_mtime_ns):
            raise ValueError(f"{source} changed while it was being clustered")
        return data

    return read


def _unpacked(data: bytes) -> bytes:
    """The content of a compressed file, or of a zip archive of one file that is not a workbook."""
    try:
        for magic, module in COMPRESSED.items():
            if re.match(magic, data):
                return module.decompress(data)
        if not data.startswith(ZIP):
            return data
        archive = zipfile.ZipFile(io.BytesIO(data))
        names = [n for n in archive.namelist() if not re.search(r"(^|/)(__MACOSX|\.|$)", n)]
        if {"[Content_Types].xml", "mimetype"} & set(names):
            return data
        if len(names) != 1:
            raise ValueError(f"it holds {len(names)} files ({listing(names, 5)}): unpack one")
        return archive.read(names[0])
    except (
        EOFError,
        OSError,
        RuntimeError,
        zlib.error,
        lzma.LZMAError,
        zipfile.BadZipFile,
    ) as error:
        raise ValueError(f"it is a compressed file that cannot be unpacked ({error})") from error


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
