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

from swarmkit.files.layout import Row, to_batch
from swarmkit.files.splitter import Splitter
from swarmkit.files.table import Batch, Hints

BLOCK, BLOCK_PER_COLUMN = 1 << 21, 1 << 13  # characters
# A table has too little prose to tell more code pages apart: given all, French reads as Czech.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1251"]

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

    def batches(self, names: list[str], hints: Hints | None) -> Iterator[Batch]:
        """Polars reads each block of whole rows; the csv module, which names faults, the others."""
        splitter = Splitter(names, self.options["delimiter"], hints)
        size = max(BLOCK, BLOCK_PER_COLUMN * len(names))
        sizes = itertools.chain([size // 16], itertools.repeat(size))  # the first has no hints
        with self.open() as stream:
            done = sum(1 for _ in itertools.islice(stream, self.start - 1))
            while block := _whole_rows(stream, next(sizes)):
                if self._is_simple(block) and (found := splitter.split(block.encode(), done)):
                    batch, done = found
                else:
                    rows, done = self._irregular(block, stream, done)
                    batch = to_batch(rows, names)
                yield batch

    def _is_simple(self, block: str) -> bool:
        """Without ARFF's comments, quotes, escapes and padding, or quotes after padding."""
        marks = self.comment + "'\\ " if self.comment else ""
        return not any(mark in block for mark in marks + '"' * self.options["skipinitialspace"])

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


def _whole_rows(stream: TextIO, size: int) -> str:
    """So many characters, and the rest of their last row unless a quote stays open for long."""
    lines = [stream.read(size), stream.readline()]
    quotes = sum(line.count('"') for line in lines if '"' in line)
    while quotes % 2 and len(lines) < 100:
        lines.append(stream.readline())
        quotes += lines[-1].count('"')
    return "".join(lines)


def encoding_of(path: Path) -> str:
    """By the first block that is not plain ASCII: the whole file would take thrice its size."""
    with path.open("rb") as stream:
        while (block := stream.read(1 << 16)).isascii() and stream.peek():
            pass
        block += stream.readline(BLOCK)
    whole_units = block + b"\n" * (len(block) % 2)
    matches = charset_normalizer.from_bytes(whole_units, cp_isolation=ENCODINGS, threshold=3)
    match = min(matches, key=_doubt, default=None)
    if match is None:
        raise ValueError("its format or encoding is not known. If it is text, give its --encoding")
    return "utf-8-sig" if match.bom and match.encoding == "utf_8" else match.encoding


def _doubt(match: charset_normalizer.CharsetMatch) -> tuple[bool, bool, float, int]:
    """The library's own choice goes by prose, and would turn the € of a price into a letter."""
    has_prices = "€" in str(match) or "£" in str(match)
    return match.encoding != "utf_8", not has_prices, match.chaos, ENCODINGS.index(match.encoding)


def cell_reader(lines: Iterable[str], options: dict[str, Any], strict: bool = False) -> Any:
    if options["delimiter"] == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, strict=strict, **options)
