"""Delimited text as frames. Polars parses it; what departs from RFC 4180 is rewritten first."""

import csv
import io
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import attrs
import numpy as np
import polars as pl

from swarmkit.files.content import BLOCK, lines_of
from swarmkit.files.layout import Row, width_error
from swarmkit.files.table import NotPlain

Text = Callable[[int], Iterable[bytes]]  # UTF-8, in blocks of whole lines of about so many bytes

BLOCK_PER_COLUMN = 2**13  # bytes, so that a block of a wide table has many rows too
_CELLS_AT_ONCE = 2**18  # of the rows that the csv module reads
# Those gaps that may become null in any column, unlike `None` and `-`, which can name a level.
GAPS = ["?", "NA", "N/A", "n/a", "#N/A", "<NA>", "null", "NULL", "\\N"]


@attrs.frozen
class Splitter:
    """How a text's lines divide into cells."""

    delimiter: str = ","
    padded: bool = False  # whether spaces may stand before a cell's opening quote

    def rows(self, lines: Iterable[str], line: int, strict: bool = False) -> Iterator[Row]:
        """The rows that are not blank, each with the number of its first line, from `line` on."""
        if self.delimiter == " ":
            lines = (text.replace("\t", " ").strip() for text in lines)
        reader = csv.reader(
            lines, delimiter=self.delimiter, skipinitialspace=self.padded, strict=strict
        )
        first, limit = line, csv.field_size_limit(2**31 - 1)  # the default refuses a long document
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    yield Row(line, cells)
                line = first + reader.line_num
        except csv.Error as error:
            raise ValueError(f"line {line} has a stray or unclosed quote ({error})") from None
        finally:
            csv.field_size_limit(limit)


@attrs.frozen
class Body:
    """The rows of a text from `first_line` on. `numbers` has the types of plain columns."""

    text: Text
    splitter: Splitter
    first_line: int
    names: list[str]
    numbers: dict[str, pl.DataType]
    decimal: str | None = None
    gaps: list[str] = attrs.field(factory=list)  # those met so far: each costs time in every cell

    def locate(self, row: int) -> str:
        """The line of a row, counted from 0."""
        rows = self._regular(lines_of(self._blocks()), self.first_line)
        line = next(itertools.islice(rows, row, None)).line
        return f"line {line}" if line == row + 1 else f"line {line} (data row {row + 1})"

    def batches(self, typed: bool) -> Iterator[pl.DataFrame]:
        """If `typed`, with the plain numbers parsed."""
        body = self if typed else attrs.evolve(self, numbers={}, gaps=[])
        blocks, line, mark = self._blocks(), self.first_line, self.splitter.delimiter
        for block in blocks:
            if not _is_standard(block, mark):  # so it may end within a quoted cell
                yield from body._rewritten(itertools.chain([block], blocks), line)
                return
            frame = body._by_polars(_single_spaced(block) if mark == " " else block)
            yield from body._rewritten([block], line) if frame is None else [frame]
            line += _count(block, "\n")

    def _blocks(self) -> Iterator[bytes]:
        """The text from `first_line` on. A block ends only after an even number of quotes."""
        above, parts, quotes = self.first_line - 1, [], 0
        for block in self.text(max(BLOCK, BLOCK_PER_COLUMN * len(self.names))):
            skipped = list(itertools.islice(lines_of([block]), above))
            above, block = above - len(skipped), block[len("".join(skipped).encode()) :]
            parts.append(block)
            quotes += _count(block, '"')
            if block and quotes % 2 == 0:
                yield b"".join(parts)
                parts.clear()
        if any(parts):
            yield b"".join(parts)

    def _by_polars(self, block: bytes) -> pl.DataFrame | None:
        """The rows, or None if any may be blank, or has too few or too many cells."""
        try:
            frame = self._parse(block, mark := self.splitter.delimiter)
        except (pl.exceptions.PolarsError, OSError):
            return None
        if not (blank := _is_blank(frame.to_series(-1))).any():  # as that of a short row is
            return frame
        is_whole = _outside_text(frame, block, mark) == len(frame) * (frame.width - 1)
        for cells in frame:
            if not (blank := blank & _is_blank(cells)).any():
                return frame if is_whole else None
        return None

    def _rewritten(self, blocks: Iterable[bytes], line: int) -> Iterator[pl.DataFrame]:
        """The rows as the csv module splits them. It names the line of any fault."""
        rows = (row.cells for row in self._regular(lines_of(blocks), line))
        blank = [""] * len(self.names)  # or a first cell `x^` would pass for zlib
        while some := list(itertools.islice(rows, _CELLS_AT_ONCE // len(blank) + 1)):
            yield self._parse(as_csv([blank, *some], "\t").encode(), "\t")[1:]

    def _parse(self, block: bytes, delimiter: str) -> pl.DataFrame:
        comma = self.decimal == "," and bool(self.numbers)
        schema = dict.fromkeys(self.names, pl.String()) | self.numbers
        options: dict[str, Any] = {"separator": delimiter, "schema": schema, "decimal_comma": comma}
        try:
            frame = pl.read_csv(block, has_header=False, null_values=self.gaps or None, **options)
        except pl.exceptions.ComputeError as error:
            if not (self.numbers and "could not parse" in str(error)):
                raise
            if not (new := [gap for gap in GAPS if gap not in self.gaps and gap.encode() in block]):
                raise NotPlain from None
            self.gaps.extend(new)
            return self._parse(block, delimiter)
        if comma and _outside_text(frame, block, "."):
            raise NotPlain  # told of a decimal comma, Polars still takes a point for one too
        return frame

    def _regular(self, lines: Iterable[str], line: int) -> Iterator[Row]:
        """Rows with a cell for each column. Comments are dropped, and lines of prose padded."""
        width = len(self.names)
        for row in self.splitter.rows(lines, line, strict=True):
            if len(row.cells) >= width and not any(map(str.strip, row.cells[width:])):
                yield Row(row.line, row.cells[:width])
            elif row.is_comment:
                continue
            elif len(row.cells) < width and row.is_prose:
                yield Row(row.line, [self.splitter.delimiter.join(row.cells)] + [""] * (width - 1))
            else:
                raise ValueError(width_error(row, width))


def as_csv(rows: Iterable[list[str]], delimiter: str = ",") -> str:
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return text.getvalue()


def _is_standard(block: bytes, delimiter: str) -> bool:
    """Whether no line ends with a lone CR, and no quote is within a cell, as in `5" disk`."""
    if b"\r" in block and re.search(rb"\r(?!\n)", block):
        return False
    if b'"' not in block:
        return True
    mark = re.escape(delimiter)
    cells = rf'(?:[^"]*+(?<![^{mark}\n])(?:"[^"]*+")++(?![^{mark}\r\n]))*+[^"]*+'
    return delimiter != " " and re.fullmatch(cells.encode(), block) is not None


def _count(block: bytes, mark: str) -> int:
    """Several times as fast as `bytes.count`."""
    if mark.encode() not in block:
        return 0
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(mark)))


def _is_blank(cells: pl.Series) -> pl.Series:
    return (
        (cells.str.strip_chars() == "").fill_null(True)
        if cells.dtype == pl.String
        else cells.is_null()
    )


def _outside_text(frame: pl.DataFrame, block: bytes, mark: str) -> int:
    """How often a character occurs other than in the cells that were read as text."""
    if not (found := _count(block, mark)):
        return 0
    text = (cells for cells in frame if cells.dtype == pl.String)
    return found - sum(int(cells.str.count_matches(mark, literal=True).sum()) for cells in text)


def _single_spaced(block: bytes) -> bytes:
    """With one space between cells and none at either end of a line."""
    codes = np.frombuffer(b"\n%b\n" % block.replace(b"\t", b" ").rstrip(), np.uint8)
    codes = np.delete(codes, np.flatnonzero((codes[:-1] == 32) & (codes[1:] <= 32)))
    return codes.tobytes().replace(b"\n ", b"\n")[1:]
