"""Blocks of delimited text through Polars, with checks on what it lets pass."""

from typing import Any

import attrs
import numpy as np
import polars as pl

from swarmkit.core.arrays import Array
from swarmkit.files.cells import GAPS
from swarmkit.files.table import Batch, Hints

NEWLINE, RETURN, SPACE, QUOTE = b'\n\r "'


@attrs.define
class Splitter:
    names: list[str]
    delimiter: str
    hints: Hints | None
    gaps: list[str] = attrs.field(factory=list)  # only those met, for each costs time in every cell

    def split(self, data: bytes, done: int) -> tuple[Batch, int] | None:
        """The rows below line `done`, and the last line; None if Polars is in any doubt."""
        data = data if data.endswith(b"\n") else data + b"\n"
        data = _single_spaced(data) if self.delimiter == " " else data
        codes = np.frombuffer(data, np.uint8)
        ends = np.flatnonzero(codes == NEWLINE)
        if b"\r" in data and _count(data, "\r") > np.count_nonzero(codes[ends - 1] == RETURN):
            return None
        quotes = np.flatnonzero(codes == QUOTE) if b'"' in data else ends[:0]
        last_lines = np.flatnonzero(quotes.searchsorted(ends) % 2 == 0)  # of each row
        if len(last_lines) < len(ends) and not self._enclose_cells(quotes, codes):
            return None
        first_lines, ends = np.append(0, last_lines[:-1] + 1), ends[last_lines]
        if not (is_row := self._is_row(codes, ends)).all():
            is_kept = is_row.repeat(np.diff(ends, prepend=-1))
            if QUOTE in codes[~is_kept]:
                return None
            data = codes[is_kept].tobytes()
        lines, cells = done + 1 + first_lines[is_row], self._cells(data)
        if cells is None or len(cells) != len(lines) or self._has_short_rows(cells, data):
            return None
        return Batch(cells, lines), done + 1 + int(last_lines[-1])

    def _enclose_cells(self, quotes: Array, codes: Array) -> bool:
        """Whether quotes pair up and open at the start of a cell, as that of `5" disk` does not."""
        before = set(codes[quotes[::2] - 1].tobytes())
        return len(quotes) % 2 == 0 and before <= {ord(self.delimiter), NEWLINE, QUOTE}

    def _is_row(self, codes: Array, ends: Array) -> Array:
        """Whether each line has more than spaces, delimiters and quotes."""
        is_filler = np.zeros(256, bool)
        is_filler[list(f' \t\r\u00a0"{self.delimiter}'.encode())] = True
        at = np.append(0, ends[:-1] + 1)
        moving = np.flatnonzero(is_filler[codes[at]])
        while len(moving):
            at[moving] += 1
            moving = moving[is_filler[codes[at[moving]]]]
        return at < ends

    def _cells(self, data: bytes) -> pl.DataFrame | None:
        """With floats where they are hinted at; but if one of those cells is not, all as text."""
        if self.hints and self.hints.floats:
            comma = self.hints.decimal == ","
            cells = self._read(data, self.hints.floats, decimal_comma=comma, null_values=self.gaps)
            # Told of a decimal comma, Polars still takes the point in 1.234 for one.
            if cells is not None and not (comma and _outside_text(cells, data, ".")):
                return cells
        if self.hints:
            met = {gap for gap in GAPS if gap[-1].encode() in data and gap.encode() in data}
            self.gaps = list(met.union(self.gaps))
        return self._read(data, frozenset())

    def _read(self, data: bytes, floats: frozenset[str], **options: Any) -> pl.DataFrame | None:
        number, text = pl.Float64(), pl.String()
        schema = {name: number if name in floats else text for name in self.names}
        try:
            return pl.read_csv(
                data, has_header=False, separator=self.delimiter, schema=schema, **options
            )
        except (pl.exceptions.PolarsError, OSError):  # the latter if it starts like a zlib stream
            return None

    def _has_short_rows(self, cells: pl.DataFrame, data: bytes) -> bool:
        """Polars fills them up with nulls."""
        if not cells.to_series(-1).has_nulls():
            return False
        return _outside_text(cells, data, self.delimiter) != len(cells) * (cells.width - 1)


def _count(data: bytes, mark: str) -> int:
    """Several times as fast as `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(mark)))


def _outside_text(cells: pl.DataFrame, data: bytes, mark: str) -> int:
    """How often a character occurs other than in the cells that were read as text."""
    found = _count(data, mark)
    if found and (text := [column for column in cells if column.dtype == pl.String]):
        found -= int(pl.concat(text).str.count_matches(mark, literal=True).sum())
    return found


def _single_spaced(data: bytes) -> bytes:
    """With one space between cells and none at either end of a line."""
    codes = np.frombuffer(data.replace(b"\t", b" "), np.uint8)
    if (is_spare := (codes == SPACE) & (np.roll(codes, -1) <= SPACE)).any():
        codes = codes[~is_spare]
    if (is_spare := (codes == SPACE) & (np.roll(codes, 1) == NEWLINE)).any():
        codes = codes[~is_spare]
    return codes.tobytes()
