"""One pass over a table, which keeps its numbers and notes what else it met."""

import itertools
from typing import Any

import numpy as np
import polars as pl

from swarmkit.core.arrays import Floats
from swarmkit.files.cells import Notation, is_number, tidy
from swarmkit.files.columns import is_row_label, kind_of, role_of
from swarmkit.files.table import Batch, Table

SAMPLE_CELLS = 20_000


class Scan:
    """`numbers` has those of the wanted columns that can hold any, with NaN for other cells."""

    def __init__(
        self, table: Table, wanted: list[str], truth: str | None, decimal: str | None
    ) -> None:
        batches = (batch for batch in table.batches() if len(batch.cells))
        if (first := next(batches, None)) is None:
            raise ValueError("it has no rows of data")
        self.table, types = table, first.cells.schema
        self.sample = first.cells.head(max(20, SAMPLE_CELLS // len(types)))
        names = [name for name in wanted if types[name] == pl.String or types[name].is_numeric()]
        semicolons = table.dialect is not None and table.dialect.delimiter != ","
        self.notation = Notation.of(self.sample[names], decimal, semicolons)
        self.places = {name: at for at, name in enumerate(names)}
        self.gaps, self.words = np.zeros((2, len(names)), int)  # counts, by column
        self._first_words: dict[str, tuple[int, str]] = {}  # a row, and a complaint about it
        self.rows, stored, classes = 0, bytearray(), []  # a bytearray grows without a second copy
        for batch in itertools.chain([first], batches):
            stored += self._read(batch, names).data if names else b""
            classes += [batch.cells[truth]] if truth else []
            self.rows += len(batch.cells)
        self._last_cells = batch.cells.row(-1)
        self.numbers = np.frombuffer(stored).reshape(self.rows, len(names))
        self.truth = pl.concat(classes) if truth else None

    def not_features(self) -> dict[str, str]:
        """The columns that measure nothing, each with what it holds."""
        reasons, table, names = {}, self.table, self.sample.columns
        for heading, name, cells in zip(table.header, names, self.sample, strict=True):
            if name not in self.places or name in table.categories or self._is_text(cells):
                reasons[name] = kind_of(cells)
            elif self.gaps[self.places[name]] == self.rows:
                reasons[name] = "empty"
            elif role := role_of(heading, cells, self._column(name)):
                reasons[name] = role
        rest = [name for name in names if name not in reasons]
        if not rest:  # with nothing else to go by, a count is the measurement
            return {name: why for name, why in reasons.items() if why != "row number"}
        if rest[0] == names[0] and is_row_label(table.header, list(map(self._column, rest))):
            reasons[rest[0]] = "identifier"
        return reasons

    def features(self, names: list[str]) -> Floats:
        """These columns, which must hold only numbers and gaps, without any row of totals."""
        for name in set(names).difference(self.places):
            raise ValueError(f"column {name!r} holds {kind_of(self.sample[name])}, not numbers")
        if names != list(self.places):  # keep only these, to free the rest
            columns = [self.places[name] for name in names]
            self.numbers, self.gaps = self.numbers.take(columns, axis=1), self.gaps[columns]
            self.places, self.words = {n: at for at, n in enumerate(names)}, self.words[columns]
        numbers = self.numbers
        if _ends_in_totals(numbers, self._last_cells):
            self.gaps, numbers = np.isnan(numbers[:-1]).sum(axis=0), numbers[:-1]
        for name in names:
            row, complaint = self._first_words.get(name, (len(numbers), ""))
            if row < len(numbers):
                raise ValueError(
                    f"{complaint} in column {name!r}, where a finite number should be. "
                    "Correct it, empty the cell, or --ignore the column"
                )
        return numbers

    def _read(self, batch: Batch, names: list[str]) -> Floats:
        values, is_word = self.notation.read(batch.cells[names])
        if (is_blank := np.isnan(values)).any():
            self.gaps += is_blank.sum(axis=0)
        if is_word.any():
            words = is_word.sum(axis=0)
            for at in np.flatnonzero((words > 0) & (self.words == 0)):
                self._complain(batch, int(is_word[:, at].argmax()), names[at])
            self.words += words
            self.gaps -= words
        return values

    def _complain(self, batch: Batch, row: int, name: str) -> None:
        line, number = batch.lines[row], self.rows + row + 1
        place = f"{self.table.line_word} {line}" + f" (data row {number})" * (line != number)
        self._first_words[name] = number - 1, f"{place} has {batch.cells[row, name]!r:.60}"

    def _column(self, name: str) -> Floats:
        return self.numbers[:, self.places[name]]

    def _is_text(self, cells: pl.Series) -> bool:
        """Mostly words. Numbers in a notation that is not the file's are an error, not text."""
        at = self.places[cells.name]
        if 2 * self.words[at] <= self.rows - self.gaps[at]:
            return False
        written = tidy(cells).drop_nulls()
        return 2 * sum(map(is_number, written)) <= len(written)


def _ends_in_totals(numbers: Floats, last_cells: tuple[Any, ...]) -> bool:
    """Whether the last row says so and adds up some column, or exactly adds up all of several."""

    def adds_up(column: Floats, tolerance: float) -> bool:
        with np.errstate(over="ignore", invalid="ignore"):
            return bool(abs(np.nansum(column[:-1]) - column[-1]) < tolerance * abs(column[-1]))

    if any(isinstance(cell, str) and "total" in cell.lower() for cell in last_cells):
        return len(numbers) > 2 and any(adds_up(column, 1e-3) for column in numbers.T)
    rows, columns = numbers.shape
    return rows > 10 and columns > 1 and all(adds_up(column, 1e-9) for column in numbers.T)
