"""Columns of text as numbers: their unit, their decimal mark, and their values."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

import attrs
import numpy as np
import polars as pl

from swarmkit.columns.cells import (
    GRAMMAR,
    MISSING,
    THOUSANDS,
    is_number,
    is_word,
    is_written,
    unit_of,
)
from swarmkit.columns.column import Column
from swarmkit.core.arrays import Floats

SAMPLE = 100  # cells, spread over a column, that show its kind and unit
AMBIGUOUS = r"^[+-]?[1-9]\d?\d?[.,]\d\d\d$"  # 1.234 and 1,234 have decimals or thousands


@attrs.frozen
class Notation:
    """What is known of a table's decimal mark before its columns of text are read."""

    given: str | None = attrs.field(default=None)
    shown: str | None = None  # by the columns that are numbers already
    delimiter: str = ","

    @given.validator
    def _check(self, _: object, mark: str | None) -> None:
        if mark not in (None, *THOUSANDS):
            raise ValueError(f"the decimal mark is '.' or ',', not {mark!r}")

    def read(
        self, columns: list[pl.Series], earlier: Mapping[str, Column]
    ) -> Iterator[tuple[Floats, str | None, str | None]]:
        """Each column's values, unit and decimal mark. A gap is NaN, and a stray cell infinite.

        The mark is the one given, else the one that the column shows, else that of the other
        columns, else the conventional one, else the one that the column had `earlier`.
        """
        units = [usual_unit(sample_of(cells)) for cells in columns]
        bare = list(map(_without_unit, columns, units))
        marks = [self.given or _shown_mark(cells) for cells in bare]
        others = set(filter(None, [*marks, self.shown]))
        for cells, unit, mark in zip(bare, units, marks, strict=True):
            mark = mark or (min(others) if len(others) == 1 else self._conventional(cells, earlier))
            yield _parsed(cells, mark or "."), unit, mark

    def _conventional(self, cells: pl.Series, earlier: Mapping[str, Column]) -> str | None:
        """The mark of a column that shows none. Between commas, a point is conventional."""
        unclear = cells.filter(cells.str.contains(AMBIGUOUS))
        if unclear.is_empty():
            return None
        has_fixed_points = "." in unclear[0] and len(unclear) == cells.str.contains(r"\d").sum()
        if self.delimiter == "," or (has_fixed_points and self.delimiter != ";"):
            return "."
        old = earlier.get(cells.name)
        if old and old.decimal and old.admits(abs(_parsed(unclear, old.decimal)).max()):
            return old.decimal
        raise ValueError(
            f"{unclear[0]!r} in column {cells.name!r} could have decimals or thousands. "
            'Give the decimal mark: `decimal="."` or `decimal=","`'
        )


def numbers_of(cells: pl.Series, mark: str | None) -> pl.Series:
    """A column of text as floats, with null for any other cell."""
    plain = cells.cast(pl.Float64, strict=False)
    if mark != "," and plain.null_count() == cells.null_count():
        values = plain.to_numpy()
    else:
        values = _parsed(_without_unit(cells, usual_unit(sample_of(cells))), mark or ".")
    return pl.Series(cells.name, np.where(np.isinf(values), np.nan, values), nan_to_null=True)


def sample_of(cells: pl.Series) -> list[str]:
    """Some cells of a column of text that are not gaps, wherever those begin."""
    spread = cells.gather_every(len(cells) // SAMPLE | 1).drop_nulls()
    sample = list(filter(is_written, spread.to_list()))
    if 2 * len(sample) < SAMPLE < len(cells):
        return sample_of(cells.filter(~_is_gap(cells.str.strip_chars())))
    return sample


def holds_numbers(sample: list[str]) -> bool:
    """Whether half the cells are numbers or, with an uncommon unit, nearly all have that one.

    A few values among which words recur, as in `1`, `2`, `3+`, are levels.
    """
    if 2 < len(set(sample)) <= 10 and sum(map(is_word, sample)) >= max(3, len(sample) / 20):
        return len(set(map(unit_of, sample))) == 1 and unit_of(sample[0]) is not None
    unit, cells = Counter(map(unit_of, sample)).most_common(1)[0] if sample else (None, 0)
    is_uniform = unit is not None and cells >= 0.9 * len(sample)
    return is_uniform or 2 * sum(map(is_number, sample)) >= len(sample)


def usual_unit(sample: list[str]) -> str | None:
    units = Counter(filter(None, map(unit_of, sample)))
    return max(units, key=units.__getitem__) if 2 * units.total() > len(sample) else None


def _is_gap(cells: pl.Series) -> pl.Series:
    return cells.str.to_lowercase().is_in(MISSING)


def _without_unit(cells: pl.Series, unit: str | None) -> pl.Series:
    """Signed digits. A cell that lacks its column's unit is made unreadable, to be reported."""
    cells = cells.str.strip_chars()
    if unit:
        bare = cells.str.replace(rf"\s*{re.escape(unit)}{'s?' * (len(unit) > 1)}\s*", "")
        is_sound = (bare != cells) | (cells == "0") | _is_gap(cells)
        cells = bare.zip_with(is_sound, cells + " without its unit")
    return cells.str.replace(r"^(?:\((.+)\)|−(.+)|(.*\d)-)$", "-${1}${2}${3}")


def _shown_mark(cells: pl.Series) -> str | None:
    """The decimal mark with which more cells are numbers, if there is one."""
    for some in cells.head(SAMPLE), cells:
        point, comma = (some.str.contains(f"^[+-]?{GRAMMAR[mark]}$").sum() for mark in ".,")
        if point != comma:
            return "." if point > comma else ","
    return None


def _parsed(cells: pl.Series, mark: str) -> Floats:
    if mark == ",":
        cells = cells.str.replace_many([".", ","], [",", "."])
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.null_count() > cells.null_count():
        odd = cells.gather(at := (numbers.is_null() & cells.is_not_null()).arg_true())
        digits = odd.str.extract(f"^[+-]?{GRAMMAR['.']}$", 0)
        grouped = digits.str.replace_all(f"[{THOUSANDS['.']}]", "").cast(pl.Float64, strict=False)
        is_gap = _is_gap(odd) | (odd == ",")  # the gap ".", with the marks swapped
        numbers.scatter(at, grouped.fill_null(np.inf).set(is_gap, np.nan))
    return numbers.to_numpy()
