"""A text file: its encoding, and its rows once the delimiter is known."""

import contextlib
import csv
import io
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

import attrs
import charset_normalizer
import numpy as np
import polars as pl

from swarmkit.files.layout import HEAD_ROWS, Row, to_batch
from swarmkit.files.table import Batch

BLOCK, BLOCK_PER_COLUMN = 1 << 21, 1 << 13  # characters
# A table has too little prose to tell more code pages apart: given all, French reads as Czech.
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1251"]

csv.field_size_limit(2**31 - 1)  # its default refuses a cell that holds a long document


@attrs.frozen
class Text:
    """A text file, and how to split it into cells."""

    path: Path
    encoding: str
    options: dict[str, Any] = attrs.field(factory=dict)  # of csv.reader
    start: int = 1
    comment: str | None = None

    @contextlib.contextmanager
    def open(self) -> Iterator[TextIO]:
        try:
            stream = self.path.open(encoding=self.encoding, newline="")
        except LookupError as error:
            raise ValueError(f"{self.encoding!r} is not the name of a text encoding") from error
        try:
            with stream:
                if stream.read(1) != "\ufeff":
                    stream.seek(0)
                yield stream
        except UnicodeError as error:
            raise ValueError(f"it is not {self.encoding} text: give its --encoding") from error

    def batches(self, names: list[str]) -> Iterator[Batch]:
        """Polars splits each block that has one whole row a line; the csv module, the others."""
        with self.open() as stream:
            done = sum(1 for _ in itertools.islice(stream, self.start - 1))
            size = max(BLOCK, BLOCK_PER_COLUMN * len(names))
            while block := stream.read(size) + stream.readline():
                if (cells := self._regular(block, names)) is not None:
                    yield Batch(cells, range(done + 1, done + 1 + len(cells)))
                    done += len(cells)
                else:
                    rows, done = self._irregular(block, stream, done)
                    yield to_batch(rows, names)

    def _regular(self, block: str, names: list[str]) -> pl.DataFrame | None:
        delimiter = self.options["delimiter"]
        if self.comment and any(mark in block for mark in self.comment + "'\\ "):
            return None  # ARFF's comments, quotes, escapes and padding
        if self.options["skipinitialspace"] and '"' in block:
            return None
        data = _single_spaced(block.encode()) if delimiter == " " else block.encode()
        try:
            cells = pl.read_csv(
                data, has_header=False, separator=delimiter, schema=dict.fromkeys(names, pl.String)
            )
        except (pl.exceptions.PolarsError, OSError):  # the latter if it starts like a zlib stream
            return None
        if len(cells) != _line_count(data) or _has_short_rows(cells, data, delimiter):
            return None
        return None if _has_blank_rows(cells) else cells

    def _irregular(self, block: str, stream: TextIO, done: int) -> tuple[list[Row], int]:
        lines = io.StringIO(block, newline="").readlines()
        if self.comment:
            lines = ["" if line.lstrip().startswith(self.comment) else line for line in lines]
        rows, reader = [], cell_reader(itertools.chain(lines, stream), self.options, strict=True)
        while reader.line_num < len(lines):  # a quoted cell may run on past the block
            line = done + reader.line_num + 1
            try:
                cells = next(reader)
            except csv.Error as error:
                raise ValueError(f"line {line} has a stray or unclosed quote ({error})") from None
            if any(map(str.strip, cells)):
                rows.append(Row(line, cells))
        return rows, done + reader.line_num


def encoding_of(path: Path) -> str:
    """The whole of a large file would take thrice its size, so one telling block stands for it."""
    with path.open("rb") as stream:
        blocks = iter(lambda: stream.read(BLOCK) + stream.readline(BLOCK), b"")
        first = next(blocks, b"")
        sample = next((b for b in itertools.chain([first], blocks) if not b.isascii()), first)
    whole_units = sample + b"\n" * (len(sample) % 2)
    match = charset_normalizer.from_bytes(whole_units, cp_isolation=ENCODINGS).best()
    if match is None:
        raise ValueError("its format or encoding is not known. If it is text, give its --encoding")
    return "utf-8-sig" if match.bom and match.encoding == "utf_8" else match.encoding


def first_lines(lines: Iterable[str]) -> list[str]:
    head, size = [], 0
    for line in lines:
        head.append(line)
        size += len(line)
        if len(head) >= HEAD_ROWS or (len(head) >= 20 and size > 50_000):
            break
    return head


def cell_reader(lines: Iterable[str], options: dict[str, Any], strict: bool = False) -> Any:
    if options["delimiter"] == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, strict=strict, **options)


def _line_count(data: bytes) -> int:
    codes = np.frombuffer(data, np.uint8)
    ends = codes[:-1] == ord("\n")
    if b"\r" in data:
        ends |= (codes[:-1] == ord("\r")) & (codes[1:] != ord("\n"))
    return int(np.count_nonzero(ends)) + 1


def _has_short_rows(cells: pl.DataFrame, data: bytes, delimiter: str) -> bool:
    """Polars fills them up with nulls."""
    if not cells.to_series(-1).has_nulls():
        return False
    inner = pl.sum_horizontal(pl.all().str.count_matches(delimiter, literal=True).sum())
    quoted = cells.select(inner).item() if b'"' in data else 0
    delimiters = np.count_nonzero(np.frombuffer(data, np.uint8) == ord(delimiter))
    return delimiters - quoted != len(cells) * (cells.width - 1)


def _has_blank_rows(cells: pl.DataFrame) -> bool:
    suspects = np.arange(len(cells))
    for column in cells:
        is_blank = column.gather(suspects).str.strip_chars().fill_null("") == ""
        if not len(suspects := suspects[is_blank.to_numpy()]):
            return False
    return True


def _single_spaced(data: bytes) -> bytes:
    """With one space between cells and none at either end of a line."""
    codes = np.frombuffer(data.replace(b"\t", b" ") + b"\n", np.uint8)
    is_spare = (codes[:-1] == ord(" ")) & (codes[1:] <= ord(" "))
    return codes[:-1][~is_spare].tobytes().replace(b"\n ", b"\n").lstrip(b" ")
