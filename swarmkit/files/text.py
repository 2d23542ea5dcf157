"""Delimited text as frames. Polars parses it; what departs from RFC 4180 is rewritten first."""

import codecs
import contextlib
import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import Any

import attrs
import numpy as np
import polars as pl

from swarmkit.files.layout import Row, width_error

BLOCK, BLOCK_PER_COLUMN = 1 << 21, 1 << 13  # bytes
# A table has too little prose to tell more code pages apart: given all, French reads as Czech.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1251"]
# Those gaps that may become null in any column, unlike `None` and `-`, which can name a level.
GAPS = ["?", "NA", "N/A", "n/a", "#N/A", "<NA>", "null", "NULL", "\\N"]


def encoding_of(data: bytes) -> str:
    """Digits say nothing of an encoding, and would outweigh the letters that do."""
    import chardet

    letters = data.translate(None, b"0123456789")
    known = ENCODINGS[:-1] if b"\xa3" in data else ENCODINGS  # £ would pass for the Serbian Ј
    found = chardet.detect(letters, include_encodings=known, max_bytes=len(data) + 1)
    if not found["encoding"]:
        raise ValueError("its format or encoding is not known. If it is text, give its `encoding`")
    return found["encoding"].lower().replace("windows-", "cp")


def as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text without a byte order mark, and the encoding that it had."""
    with contextlib.suppress(UnicodeError):  # text that is valid UTF-8 needs no conversion
        if (
            encoding in (None, "utf-8")
            and b"\0" not in data[:100]
            and (data.isascii() or data.decode())
        ):
            text = data.removeprefix(codecs.BOM_UTF8)
            return text, "utf-8" if len(text) == len(data) else "utf-8-sig"
    encoding = encoding or encoding_of(data)
    try:
        return data.decode(encoding).removeprefix("\ufeff").encode(), encoding
    except LookupError as error:
        raise ValueError(f"{encoding!r} is not the name of a text encoding") from error
    except UnicodeError as error:
        raise ValueError(f"it is not {encoding} text: give its `encoding`") from error


def lines_of(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")


class NotPlain(Exception):
    """A column that starts with plain numbers holds something else further down."""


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

    splitter: Splitter
    first_line: int
    names: list[str]
    numbers: dict[str, pl.DataType]
    decimal: str | None = None
    gaps: list[str] = attrs.field(factory=list)  # those met so far: each costs time in every cell

    def place(self, data: bytes, row: int) -> str:
        """The line of a row, counted from 0."""
        lines = itertools.islice(lines_of(data), self.first_line - 1, None)
        line = next(itertools.islice(self._regular(lines, self.first_line), row, None)).line
        return f"line {line}" + f" (data row {row + 1})" * (line != row + 1)

    def batches(self, data: bytes, typed: bool) -> Iterable[pl.DataFrame]:
        """If `typed`, with plain numbers parsed; unless a later cell among them is not plain."""
        for gaps in (self.gaps, GAPS) if typed else ():
            with contextlib.suppress(NotPlain):
                return list(attrs.evolve(self, gaps=gaps)._frames(data))
        return attrs.evolve(self, numbers={}, gaps=[])._frames(data)

    def _frames(self, data: bytes) -> Iterator[pl.DataFrame]:
        above = list(itertools.islice(lines_of(data), self.first_line))
        start, mark = len("".join(above[: self.first_line - 1]).encode()), self.splitter.delimiter
        line, counted = self.first_line, start
        is_standard = above[-1][-1] != "\r" and _has_standard_quotes(data, start, mark)
        while start < len(data):
            end = _end_of_block(data, start, len(self.names)) if is_standard else len(data)
            block = data[start:end]
            tidy = _single_spaced(block) if mark == " " else block
            if (frame := self._standard(tidy) if is_standard else None) is None:
                line, counted = line + data.count(b"\n", counted, start), start
                rows = (row.cells for row in self._regular(lines_of(block), line))
                blank = [""] * len(self.names)  # or a first cell `x^` would pass for zlib
                frame = self._parse(as_csv([blank, *rows], "\t").encode(), "\t")[1:]
            yield frame
            start = end

    def _standard(self, block: bytes) -> pl.DataFrame | None:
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

    def _parse(self, block: bytes, delimiter: str) -> pl.DataFrame:
        schema = dict.fromkeys(self.names, pl.String()) | self.numbers
        comma = self.decimal == "," and bool(self.numbers)
        options: dict[str, Any] = {"null_values": self.gaps or None, "decimal_comma": comma}
        try:
            frame = pl.read_csv(
                block, has_header=False, separator=delimiter, schema=schema, **options
            )
        except pl.exceptions.ComputeError as error:
            raise NotPlain if "could not parse" in str(error) and self.numbers else error from None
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


def _has_standard_quotes(data: bytes, start: int, delimiter: str) -> bool:
    """Whether every quote is part of a quoted cell, as that of `5" disk` is not."""
    if data.find(b'"', start) < 0:
        return True
    mark = re.escape(delimiter)
    cells = rf'(?:[^"]*+(?<![^{mark}\n])(?:"[^"]*+")++(?![^{mark}\r\n]))*+[^"]*+'
    return delimiter != " " and re.compile(cells.encode()).fullmatch(data, start) is not None


def _end_of_block(data: bytes, start: int, width: int) -> int:
    """The end of the first row that is a block's size further on."""
    end, quotes, size = start, 0, max(BLOCK, BLOCK_PER_COLUMN * width)
    while end < len(data) and (end == start or quotes % 2):
        seen, end = end, data.find(b"\n", max(end, start + size)) + 1 or len(data)
        quotes += data.find(b'"', seen, end) >= 0 and data.count(b'"', seen, end)
    return end


def _is_blank(cells: pl.Series) -> pl.Series:
    return (
        (cells.str.strip_chars() == "").fill_null(True)
        if cells.dtype == pl.String
        else cells.is_null()
    )


def _outside_text(frame: pl.DataFrame, block: bytes, mark: str) -> int:
    """How often a character occurs other than in the cells that were read as text."""
    if mark.encode() not in block:
        return 0
    found = int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(mark)))
    text = (cells for cells in frame if cells.dtype == pl.String)
    return found - sum(int(cells.str.count_matches(mark, literal=True).sum()) for cells in text)


def _single_spaced(block: bytes) -> bytes:
    """With one space between cells and none at either end of a line."""
    codes = np.frombuffer(b"\n%b\n" % block.replace(b"\t", b" ").rstrip(), np.uint8)
    codes = np.delete(codes, np.flatnonzero((codes[:-1] == 32) & (codes[1:] <= 32)))
    return codes.tobytes().replace(b"\n ", b"\n")[1:]
