"""One pass over a table, which keeps its numbers and notes what else it met."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import polars as pl

from swarmkit.core.arrays import Floats
from swarmkit.files.cells import Shapes, count, is_number, is_word, is_written, shapes
from swarmkit.files.columns import GLANCE, is_row_label, is_whole, kind_of, role_of, starts_as_text
from swarmkit.files.notation import Notation
from swarmkit.files.table import SAMPLE_CELLS, Hints, Table


class Scan:
    """`numbers` has those of the wanted columns that can hold any, with NaN for other cells."""

    def __init__(
        self, table: Table, wanted: list[str], truth: str | None, decimal: str | None
    ) -> None:
        self.table, hints = table, Hints()
        batches = (batch.cells for batch in table.batches(hints) if len(batch.cells))
        if (first := next(batches, None)) is None:
            raise ValueError("it has no rows of data")
        self.sample = first.head(max(20, SAMPLE_CELLS // first.width))
        self._written: dict[str, Shapes] = {}
        # Columns that start as text are not converted. Each has an estimate of words less numbers.
        self._wordiness: dict[str, int] = {}
        self.places = {name: at for at, name in enumerate(self._candidates(wanted))}
        semicolons = table.dialect is not None and table.dialect.delimiter != ","
        self.notation = Notation.of(self.sample, self._written, decimal, semicolons)
        hints.floats = self.notation.plain_columns(self._written)
        hints.decimal = self.notation.decimal
        self.gaps, self.words = np.zeros((2, len(self.places)), int)  # counts, by column
        self.truth: pl.Series | None = None
        self._last_cells: tuple[Any, ...] = ()
        if table.matrix and list(self.places) == table.names:
            self.numbers = self._counted(np.ascontiguousarray(table.matrix(), np.float64))
        else:
            self._read(itertools.chain([first], batches), truth)
        self.rows = len(self.numbers)

    def _candidates(self, wanted: list[str]) -> Iterator[str]:
        """The columns that can hold numbers, noting how they are written."""
        types = dict(zip(self.table.names, self.sample.dtypes, strict=True))
        for name in wanted:
            if types[name] == pl.String:
                if starts_as_text(written := shapes(self.sample[name].to_list())):
                    self._wordiness[name] = 0
                    continue
                self._written[name] = written
            elif types[name].is_integer():  # whose shortest tells if they are long codes
                self._written[name] = shapes([str(self.sample[name].min() or 0)])
            elif not types[name].is_numeric():
                continue
            yield name

    def _read(self, batches: Iterable[pl.DataFrame], truth: str | None) -> None:
        names, rows, classes = list(self.places), 0, []
        stored = bytearray()  # which grows without a second copy
        for cells in batches:
            if names:
                stored += np.ascontiguousarray(self._counted(self.notation.read(cells[names]))).data
            classes += [cells[truth]] if truth else []
            rows += len(cells)
            for name in self._wordiness:
                self._wordiness[name] += _words_over_numbers(cells[name])
        self.numbers = np.frombuffer(stored).reshape(rows, len(names))
        self.truth, self._last_cells = pl.concat(classes) if truth else None, cells.row(-1)

    def _counted(self, values: Floats) -> Floats:
        """Count the gaps and the words, and leave NaN for both."""
        if not np.isfinite(values).all():
            self.gaps += np.isnan(values).sum(axis=0)
            if (is_odd := np.isinf(values)).any():
                self.words += is_odd.sum(axis=0)
                values[is_odd] = np.nan
        return values

    def not_features(self) -> dict[str, str]:
        """The columns that measure nothing, each with what it holds."""
        reasons, table = {}, self.table
        starts_whole = is_whole(self.numbers[:100])
        for heading, name in zip(table.header, table.names, strict=True):
            written = self._written.get(name, ())
            if name in table.categories or self._is_text(name):
                reasons[name] = kind_of(self.sample[name])
            elif (at := self.places.get(name)) is None:
                continue  # words at first and then mostly numbers, which `features` refuses
            elif self.gaps[at] == self.rows:
                reasons[name] = "empty"
            elif role := role_of(heading, written, self.numbers[:, at], starts_whole[at]):
                reasons[name] = role
        rest = [name for name in table.names if name not in reasons]
        if not rest:  # with nothing else to go by, a count is the measurement
            return {name: why for name, why in reasons.items() if why != "row number"}
        if rest[0] == table.names[0] and self.places.keys() >= set(rest):
            columns = [self.numbers[:, self.places[name]] for name in rest]
            if is_row_label(table.header, columns):
                reasons[rest[0]] = "identifier"
        return reasons

    def features(self, names: list[str]) -> Floats:
        """These columns, which must hold only numbers and gaps, without any row of totals."""
        for name in itertools.filterfalse(self.places.__contains__, names):
            if name in self._wordiness:
                self._refuse_words(name, self.rows)
            raise ValueError(f"column {name!r} holds {kind_of(self.sample[name])}, not numbers")
        if names != list(self.places):  # keep only these, to free the rest
            columns = [self.places[name] for name in names]
            self.numbers, self.gaps = self.numbers.take(columns, axis=1), self.gaps[columns]
            self.places, self.words = {n: at for at, n in enumerate(names)}, self.words[columns]
        numbers = self.numbers
        if _ends_in_totals(numbers, self._last_cells):
            self.gaps, numbers = np.isnan(numbers[:-1]).sum(axis=0), numbers[:-1]
        for name in itertools.compress(names, self.words.flat):
            self._refuse_words(name, len(numbers))
        return numbers

    def _refuse_words(self, name: str, rows: int) -> None:
        """Name the first word, if any, in so many rows of a column. The file is read again."""
        done = 0
        for cells, lines in self.table.batches(None):
            at = np.isinf(self.notation.read(cells[[name]])).nonzero()[0]
            if len(at) and (number := done + at[0] + 1) <= rows:
                line, cell = lines[at[0]], cells[name][int(at[0])]
                row = "" if line == number else f" (data row {number})"
                raise ValueError(
                    f"{self.table.line_word} {line}{row} has {cell!r:.60} in column {name!r}, "
                    "where a finite number should be. "
                    "Correct it, empty the cell, or --ignore the column"
                )
            done += len(cells)

    def _is_text(self, name: str) -> bool:
        """Mostly words. Numbers in a notation that is not the file's are an error, not text."""
        if (at := self.places.get(name)) is None:
            return self._wordiness.get(name, 0) >= 0
        if name not in self._written or 2 * self.words[at] <= self.rows - self.gaps[at]:
            return False
        return 2 * count(is_number, self._written[name]) <= count(is_written, self._written[name])


def _words_over_numbers(cells: pl.Series) -> int:
    step = len(cells) // GLANCE + 1
    some = shapes(cells.gather_every(step).to_list())
    return step * (count(is_word, some) - count(is_number, some))


def _ends_in_totals(numbers: Floats, last_cells: tuple[Any, ...]) -> bool:
    """Whether the last row says so and adds up some column, or exactly adds up all of several."""

    def adds_up(column: Floats, tolerance: float) -> bool:
        with np.errstate(over="ignore", invalid="ignore"):
            return bool(abs(np.nansum(column[:-1]) - column[-1]) < tolerance * abs(column[-1]))

    if any(isinstance(cell, str) and "total" in cell.lower() for cell in last_cells):
        return len(numbers) > 2 and any(adds_up(column, 1e-3) for column in numbers.T)
    rows, columns = numbers.shape
    return rows > 10 and columns > 1 and all(adds_up(column, 1e-9) for column in numbers.T)
