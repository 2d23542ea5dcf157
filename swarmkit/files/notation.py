"""How one file writes its numbers, and its cells as floats."""

import re
from collections import Counter
from collections.abc import Iterable

import attrs
import numpy as np
import polars as pl

from swarmkit.core.arrays import Floats
from swarmkit.files.cells import (
    GAPS,
    GRAMMAR,
    MISSING,
    SPACES,
    THOUSANDS,
    UNIT,
    Shapes,
    count,
    is_written,
    remembered,
    shapes,
    unit_of,
)

NEGATIVE = r"^(?:\((.+)\)|−(.+)|(.+)-)$"


@attrs.frozen
class Notation:
    decimal: str | None  # None where nothing shows it: then `1,234` is not read
    units: dict[str, str]  # by column: the `%` or `kg` in each of its cells
    is_guess: bool = False  # whether the other mark would fit as well

    @classmethod
    def of(
        cls, sample: pl.DataFrame, columns: dict[str, Shapes], decimal: str | None, semicolons: bool
    ) -> "Notation":
        """Work out the notation from the shapes in some of the sample's columns."""
        if decimal not in (None, *THOUSANDS):
            raise ValueError(f"the decimal mark is '.' or ',', not {decimal!r}")
        units = {name: unit for name, column in columns.items() if (unit := _usual_unit(column))}
        if mark := decimal or _needed_mark(columns.values()):
            return cls(mark, units)
        marks = {
            _likely_mark(sample[name], semicolons)
            for name, column in columns.items()
            if _fits(column) and any(map(_is_ambiguous, column))
        }
        return cls(min(marks, default=None), units, semicolons and bool(marks))

    def plain_columns(self, columns: dict[str, Shapes]) -> frozenset[str]:
        """Those that have only gaps and numbers as a program writes them."""
        mark, gaps = self.decimal or ".", "|".join(map(re.escape, GAPS))
        plain = re.compile(rf" *([+-]?(\d+|\d*[{mark}]\d+)([eE][+-]?\d+)?|NaN|nan)?|{gaps}")
        return frozenset(name for name in columns if all(map(plain.fullmatch, columns[name])))

    def read(self, cells: pl.DataFrame) -> Floats:
        """The cells as numbers, with NaN for a gap and an infinity for anything else."""
        if units := [_without_unit(*pair) for pair in self.units.items() if pair[0] in cells]:
            cells = cells.with_columns(units)
        is_text = np.array([dtype == pl.String for dtype in cells.dtypes])
        if not is_text.any():
            return _floats(cells)
        columns = np.empty(cells.shape[::-1])
        text = pl.concat(cells[:, is_text].get_columns())  # a call costs more than a short column
        columns[is_text] = self._parsed(text).reshape(is_text.sum(), -1)
        if not is_text.all():
            columns[~is_text] = _floats(cells[:, ~is_text]).T
        return columns.T

    def _parsed(self, text: pl.Series) -> Floats:
        numbers = self._plain(text)
        for read in self._padded, self._written:  # each is slower, and gets what the last left
            if numbers.null_count() > text.null_count():
                odd = (numbers.is_null() & text.is_not_null()).arg_true()
                numbers.scatter(odd, read(text.gather(odd).str.strip_chars()))
        return numbers.to_numpy()

    def _plain(self, text: pl.Series) -> pl.Series:
        if self.decimal == ",":  # a point then makes the cast fail, and leaves it to `_written`
            text = text.str.replace(".", "?", literal=True).str.replace(",", ".", literal=True)
        return text.cast(pl.Float64, strict=False)

    def _padded(self, text: pl.Series) -> pl.Series:
        return self._plain(text).set(text.str.to_lowercase().is_in(MISSING), np.nan)

    def _written(self, text: pl.Series) -> pl.Series:
        """With marks between thousands, or an accountant's minus."""
        digits = text.str.replace(NEGATIVE, "-${1}${2}${3}")
        digits = digits.str.extract(f"^[+-]?{GRAMMAR[self.decimal or '.']}$", 0)
        digits = digits.str.replace_all(f"[{THOUSANDS.get(self.decimal or '', SPACES)}]", "")
        return self._plain(digits).fill_null(np.inf)


def _floats(cells: pl.DataFrame) -> Floats:
    if set(map(type, cells.dtypes)) != {pl.Float64} or any(map(pl.Series.has_nulls, cells)):
        cells = cells.cast(pl.Float64).fill_null(np.nan)  # faster than `to_numpy` is at it
    return cells.to_numpy(writable=True)


def _usual_unit(column: Shapes) -> str | None:
    """The commonest unit, if most cells have one."""
    units = sorted(filter(None, set(map(unit_of, column))))
    if not units or 2 * count(unit_of, column) <= count(is_written, column):
        return None
    return max(units, key=lambda unit: count(lambda cell: unit_of(cell) == unit, column))


def _without_unit(name: str, unit: str) -> pl.Expr:
    """A cell that lacks its column's unit is spoilt, so that it is reported and not misread."""
    text = pl.col(name).str.strip_chars()
    return (
        pl.when(text.str.contains(unit, literal=True) | text.str.to_lowercase().is_in(MISSING))
        .then(text.str.replace(rf"\s*{re.escape(unit)}\s*", ""))
        .otherwise(text + " without its unit")
    )


def _bare(cell: str) -> str:
    return re.sub(NEGATIVE, r"-\1\2\3", re.sub(rf"\s*{UNIT}\s*", "", cell.strip(), count=1))


@remembered
def _marks(cell: str) -> str:
    """The decimal marks with which a cell is a number: both for `56`, `1.234` and `1,234`."""
    return "".join(mark for mark in GRAMMAR if re.fullmatch(f"[+-]?{GRAMMAR[mark]}", _bare(cell)))


def _is_ambiguous(cell: str) -> bool:
    return _marks(cell) == ".," and ("." in cell or "," in cell)


def _fits(column: Shapes) -> bool:
    return 2 * count(_marks, column) >= count(is_written, column)


def _needed_mark(columns: Iterable[Shapes]) -> str | None:
    """The mark that more cells need, if any does."""
    votes: Counter[str] = Counter()
    for column in filter(_fits, columns):
        for shape, cells in column.items():
            votes[_marks(shape)] += cells
    return max(".,", key=votes.__getitem__) if votes["."] or votes[","] else None


def _likely_mark(cells: pl.Series, semicolons: bool) -> str:
    """Thousands marks come and go with a number's size; three decimals are in every cell."""
    example, column = _bare(next(filter(_is_ambiguous, cells.drop_nulls()))), shapes(cells)
    has_comma, in_every_cell = "," in example, count(_is_ambiguous, column) == count(_marks, column)
    if not has_comma and (in_every_cell or not semicolons):
        return "."
    if has_comma and in_every_cell == semicolons:
        return "," if semicolons else "."
    raise ValueError(
        f"{example!r} in column {cells.name!r} could have decimals or thousands. "
        "Give the decimal mark: --decimal . or --decimal ,"
    )
