"""One pass over a table, which keeps its numbers and notes what else it met."""

from collections import Counter
from typing import Any

import attrs
import numpy as np
import polars as pl

from swarmkit.core.arrays import Array, Floats
from swarmkit.files.cells import Notation, is_number, tidy
from swarmkit.files.columns import is_row_label, kind_of, role_of
from swarmkit.files.table import Table

SAMPLE_CELLS = 20_000


@attrs.frozen(eq=False)
class Scan:
    table: Table
    notation: Notation
    numbers: pl.DataFrame  # the columns that can hold numbers; null where a cell holds none
    sample: pl.DataFrame  # the first rows, as they were written
    last: tuple[Any, ...]  # the last row, likewise
    words: Counter[str]  # by column, the cells that are neither a number nor a gap
    first_words: dict[str, tuple[int, str]]  # the row of the first such cell, and where it is
    truth: pl.Series | None

    @classmethod
    def of(cls, table: Table, names: list[str], truth: str | None, decimal: str | None) -> "Scan":
        numbers, classes, done = [], [], 0
        words: Counter[str] = Counter()
        first_words: dict[str, tuple[int, str]] = {}
        for cells, lines in table.batches():
            if cells.is_empty():
                continue
            if not done:
                sample, types = cells.head(max(20, SAMPLE_CELLS // cells.width)), cells.schema
                names = [n for n in names if types[n] == pl.String or types[n].is_numeric()]
                semicolons = table.dialect is not None and table.dialect.delimiter != ","
                notation = Notation.of(sample[names], decimal, semicolons)
            values, word_rows = notation.read(cells[names])
            for name, rows in word_rows.items():
                words[name] += len(rows)
                row, place = done + rows[0], f"{table.line_word} {lines[rows[0]]}"
                place += f" (data row {row + 1})" if lines[rows[0]] != row + 1 else ""
                first_words.setdefault(name, (row, f"{place} has {cells[rows[0], name]!r:.60}"))
            numbers.append(values)
            classes += [cells[truth]] if truth else []
            done, last = done + len(cells), cells.row(-1)
        if not done:
            raise ValueError("it has no rows of data")
        whole, known = pl.concat(numbers, rechunk=False), pl.concat(classes) if truth else None
        return cls(table, notation, whole, sample, last, words, first_words, known)

    def not_features(self) -> dict[str, str]:
        """The columns that measure nothing, each with what it holds."""
        reasons, table, readable = {}, self.table, set(self.numbers.columns)
        for heading, cells in zip(table.header, self.sample, strict=True):
            name = cells.name
            if name not in readable or name in table.categories or self._is_text(cells):
                reasons[name] = kind_of(cells)
            elif not self.numbers[name].count() + self.words[name]:
                reasons[name] = "empty"
            elif role := role_of(heading, cells, self.numbers[name]):
                reasons[name] = role
        rest = [name for name in table.names if name not in reasons]
        if not rest:  # with nothing else to go by, a count is the measurement
            return {name: why for name, why in reasons.items() if why != "row number"}
        if rest[:1] == table.names[:1] and is_row_label(table.header, self.numbers[rest]):
            reasons[rest[0]] = "identifier"
        return reasons

    def features(self, names: list[str]) -> pl.DataFrame:
        """These columns, which must hold only numbers and gaps, without any row of totals."""
        for name in set(names).difference(self.numbers.columns):
            raise ValueError(f"column {name!r} holds {kind_of(self.sample[name])}, not numbers")
        numbers = self.numbers[names]
        if _ends_in_totals(numbers, self.last):
            numbers = numbers.head(-1)
        for name in names:
            row, complaint = self.first_words.get(name, (len(numbers), ""))
            if row < len(numbers):
                raise ValueError(
                    f"{complaint} in column {name!r}, where a finite number should be. "
                    "Correct it, empty the cell, or --ignore the column"
                )
        return numbers

    def complete_rows(self, numbers: pl.DataFrame, fill: Floats | None) -> tuple[Floats, Array]:
        """The rows with no gap, once any are filled; and a flag for each row of the table."""
        kept = np.zeros(len(self.numbers), bool)
        X, start, done = np.empty(numbers.shape), 0, 0  # pages that stay untouched cost nothing
        for size in numbers.to_series().chunk_lengths():
            block = numbers.slice(start, size).to_numpy()
            if fill is not None:
                block = np.where(np.isnan(block), fill, block)
            keep = kept[start : start + size] = ~np.isnan(block).any(axis=1)
            X[done : done + keep.sum()] = block if keep.all() else block[keep]
            start, done = start + size, done + keep.sum()
        return X[:done], kept

    def _is_text(self, cells: pl.Series) -> bool:
        """Mostly words. Numbers in a notation that is not the file's are an error, not text."""
        if self.words[cells.name] <= self.numbers[cells.name].count():
            return False
        written = tidy(cells).drop_nulls()
        return 2 * sum(map(is_number, written)) <= len(written)


def _ends_in_totals(numbers: pl.DataFrame, last_cells: tuple[Any, ...]) -> bool:
    """Whether the last row says so and adds up some column, or adds up all of several."""
    if len(numbers) < 4:
        return False
    last, sums = numbers.tail(1).to_numpy().ravel(), numbers.head(-1).sum().to_numpy().ravel()
    if any(isinstance(cell, str) and "total" in cell.lower() for cell in last_cells):
        return bool(np.isclose(last, sums, rtol=1e-3, atol=0)[sums != 0].any())
    is_exact = np.allclose(last, sums, rtol=1e-9, atol=0)
    return len(numbers) > 10 and len(last) > 1 and is_exact and bool(sums.all())
