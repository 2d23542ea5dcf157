"""CSV, TSV and space-aligned text."""

import contextlib
import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

import attrs
import charset_normalizer
import numpy as np
import polars as pl

from swarmkit.files.cells import is_number, is_word
from swarmkit.files.layout import HEAD_ROWS, Row, body, find_layout, to_batch
from swarmkit.files.table import Batch, Dialect, Table, column_names

BLOCK, BLOCK_PER_COLUMN = 1 << 21, 1 << 13  # characters
DELIMITERS = ",\t;| "
# A table has too little prose to tell more code pages apart: given all, French reads as Czech.
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1251"]

csv.field_size_limit(2**31 - 1)  # its default refuses a cell that holds a long document


def read_delimited(
    text: "Text", source: str, delimiter: str | None, header: bool | None, skip: int
) -> Table:
    with text.open() as stream:
        head = first_lines(itertools.islice(stream, skip, None))
    if head and (hint := re.fullmatch(r'"?sep=(.)"?\s*', head[0])):  # as Excel understands it
        delimiter, skip, head = delimiter or hint[1], skip + 1, head[1:]

    delimiter = {"tab": "\t", "\\t": "\t", "space": " "}.get(delimiter or "", delimiter)
    if delimiter is not None and len(delimiter.encode()) != 1:
        raise ValueError(
            f"the delimiter is one ASCII character, 'tab' or 'space', not {delimiter!r}"
        )
    delimiter = delimiter or _delimiter(head)
    options = _options(head, delimiter)
    layout = find_layout(list(_rows(head, skip, options)), header)
    text = attrs.evolve(text, options=options, start=layout.first_line)
    dialect = Dialect(text.encoding, delimiter, "\r\n" if head[0].endswith("\r\n") else "\n")
    return Table(
        source,
        layout.header,
        lambda: text.batches(column_names(layout.header)),
        line_word="line",
        dialect=None if delimiter == " " else dialect,
        notes=layout.notes,
    )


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
        if self.comment or (self.options["skipinitialspace"] and '"' in block):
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
        rows, reader = [], _reader(itertools.chain(lines, stream), self.options, strict=True)
        while reader.line_num < len(lines):  # a quoted cell may run on past the block
            line = done + reader.line_num + 1
            try:
                cells = next(reader)
            except csv.Error as error:
                raise ValueError(f"line {line} has a stray or unclosed quote ({error})") from None
            if any(map(str.strip, cells)):
                rows.append(Row(line, cells))
        return rows, done + reader.line_num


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
    return data.count(delimiter.encode()) - quoted != len(cells) * (cells.width - 1)


def _has_blank_rows(cells: pl.DataFrame) -> bool:
    suspects = cells.filter(cells.to_series().str.strip_chars().fill_null("") == "")
    is_blank = pl.all_horizontal(pl.all().str.strip_chars().fill_null("") == "")
    return len(suspects) > 0 and suspects.select(is_blank.any()).item()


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


def _single_spaced(data: bytes) -> bytes:
    """With one space between cells and none at either end of a line."""
    codes = np.frombuffer(data.replace(b"\t", b" ") + b"\n", np.uint8)
    is_spare = (codes[:-1] == ord(" ")) & (codes[1:] <= ord(" "))
    return codes[:-1][~is_spare].tobytes().replace(b"\n ", b"\n").lstrip(b" ")


def _options(head: list[str], delimiter: str) -> dict[str, Any]:
    padded = delimiter == " " or any(f'{delimiter} "' in line for line in head)
    return {"delimiter": delimiter, "skipinitialspace": padded}


def _reader(lines: Iterable[str], options: dict[str, Any], strict: bool = False) -> Any:
    if options["delimiter"] == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, strict=strict, **options)


def _rows(lines: list[str], skipped: int, options: dict[str, Any]) -> Iterator[Row]:
    """The rows that are not blank, each with the number of its first line."""
    reader = _reader(lines, options)
    line = skipped + 1
    for cells in reader:
        if any(map(str.strip, cells)):
            yield Row(line, cells)
        line = skipped + reader.line_num + 1


def _delimiter(head: list[str]) -> str:
    first, *rest = "".join(head).strip().splitlines() or [""]
    is_one_name = not re.search(r"^#|[\t,;|]", first) and all(map(str.strip, rest[:1]))
    if is_one_name and not any(is_word(line) or " " in line.strip() for line in rest):
        return ";" if any("," in line for line in rest) else ","  # one column
    return max(DELIMITERS, key=lambda delimiter: _fit(head, delimiter))


def _fit(head: list[str], delimiter: str) -> tuple[bool, float, int]:
    """Whether this delimiter gives a name to each column, and how many digits it makes numbers."""
    rows = list(_rows(head, 0, _options(head, delimiter)))
    data = [row for row in body(rows) if len(row.cells) > 1]
    if not data:
        return False, 0, sum(len(row.cells) > 1 for row in rows if delimiter != " ")
    numbers = "".join(cell for row in data for cell in row.cells if is_number(cell))
    digits = sum(map(str.isdigit, numbers))
    if delimiter == " ":  # which also splits any text
        return False, digits / 2, 0
    above = rows[: rows.index(data[0])]
    return any(len(row.cells) == len(data[0].cells) for row in above), digits, 0
