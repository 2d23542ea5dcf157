"""Numbers as people write them: `12,5`, `1,234.5`, `(3.2)`, `$40`, `n/a`."""

import itertools
import re

import attrs
import numpy as np
import polars as pl

from swarmkit.core.arrays import Array, Floats

MISSING = ["", "?", "-", ".", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n"]
SPACES = " '\u00a0\u202f\u2019"  # which may stand between thousands under either decimal mark
THOUSANDS = {".": "," + SPACES, ",": "." + SPACES}
GRAMMAR = {
    mark: rf"(?:(?:\d+|[1-9]\d?\d?(?:[{group}]\d\d\d)+)(?:[{mark}]\d*)?|[{mark}]\d+)"
    r"(?:[eE][+-]?\d+)?"
    for mark, group in THOUSANDS.items()
}
MEASURE = r"(?:[km]?g|[kcm]?m|m?s|min|h|m?[lL]|°[CF])"
UNIT = rf"([$€£¥%]|{MEASURE}$)"
_NUMBER = re.compile(
    rf"[-+−($€£¥]{{0,2}}(?:{GRAMMAR['.']}|{GRAMMAR[',']})(?:[-)]|\s?[%€]|\s{MEASURE})?"
)


def is_number(cell: str) -> bool:
    """Whether a cell is a number in any notation."""
    return _NUMBER.fullmatch(cell.strip()) is not None


def is_word(cell: str) -> bool:
    return cell.strip().lower() not in MISSING and not is_number(cell)


def tidy(cells: pl.Series) -> pl.Series:
    """The cells as text with no space around it, and null for each that marks a gap."""
    text = cells.cast(pl.String).str.strip_chars()
    return text.set(text.str.to_lowercase().is_in(MISSING).fill_null(False), None)


@attrs.frozen
class Notation:
    """How one file writes its numbers."""

    decimal: str | None  # None where nothing shows it: then `1,234` is not read
    units: dict[str, str]  # by column: the `%` or `kg` in each of its cells
    is_guess: bool = False  # whether the other mark would fit as well

    @classmethod
    def of(cls, sample: pl.DataFrame, decimal: str | None, semicolons: bool) -> "Notation":
        """Work out the notation from some rows."""
        if decimal not in (None, *THOUSANDS):
            raise ValueError(f"the decimal mark is '.' or ',', not {decimal!r}")
        names = [name for name, dtype in sample.schema.items() if dtype == pl.String]
        if not names:
            return cls(decimal, {})
        column = pl.Series(names).gather(np.arange(len(names)).repeat(len(sample)))
        cells = pl.DataFrame({"column": column, "text": tidy(_stacked(sample, names))}).drop_nulls()
        mark, is_guess = (decimal, False) if decimal else _decimal_mark(cells, semicolons)
        return cls(mark, _units(cells), is_guess)

    def read(self, cells: pl.DataFrame) -> tuple[Floats, Array]:
        """The cells as numbers, else NaN; and a flag for each that is not even a gap."""
        units = [(name, unit) for name, unit in self.units.items() if name in cells]
        cells = cells.with_columns(_without_unit(*pair) for pair in units)
        values = self._plain(cells).to_numpy(order="c", writable=True)
        odd = ~np.isfinite(values)
        is_word = np.zeros_like(odd)
        if np.count_nonzero(odd) == sum(column.null_count() for column in cells):
            return values, is_word
        by_column = np.ascontiguousarray(odd.T)
        used = by_column.any(axis=1)
        stacked = _stacked(cells, list(itertools.compress(cells.columns, used.flat)))
        text = stacked.filter(by_column[used].ravel())
        if tidy(text.unique()).count():  # else all are marks for a gap
            values.T[by_column], is_word.T[by_column] = self._odd(text)
        return values, is_word

    def _plain(self, cells: pl.DataFrame) -> pl.DataFrame:
        if self.decimal == ",":  # a point then makes the cast fail, and leaves the cell to `_odd`
            text = pl.col(pl.String).str.replace(".", "?", literal=True)
            cells = cells.with_columns(text.str.replace(",", ".", literal=True))
        return cells.cast(pl.Float64, strict=False)

    def _odd(self, text: pl.Series) -> tuple[Floats, Array]:
        """Like `read`, for the cells that are not plain numbers."""
        text = text.str.strip_chars()
        values = self._plain(text.to_frame()).to_series().to_numpy(writable=True)
        left = ~np.isfinite(values)
        text = tidy(text.filter(left))
        written = text.str.contains(r"^\D?\D?\d").fill_null(False)
        digits = _signed(text.filter(written))
        digits = digits.str.extract(f"^[+-]?{GRAMMAR[self.decimal or '.']}$", 0)
        digits = digits.str.replace_all(f"[{THOUSANDS.get(self.decimal or '', SPACES)}]", "")
        values[np.flatnonzero(left)[written]] = self._plain(digits.to_frame()).to_series()
        values[np.isinf(values)] = np.nan
        left[left] = text.is_not_null().to_numpy() & np.isnan(values[left])
        return values, left


def _stacked(cells: pl.DataFrame, names: list[str]) -> pl.Series:
    """Columns end to end, since a call costs more than a short column does."""
    return pl.concat(cells[names].cast(pl.String).get_columns(), rechunk=True)


def _signed(text: pl.Series) -> pl.Series:
    return text.str.replace(r"^(?:\((.+)\)|−(.+)|(.+)-)$", "-${1}${2}${3}")


def _units(cells: pl.DataFrame) -> dict[str, str]:
    """The columns in which most cells have a unit, each with its commonest."""
    text, unit = pl.col("text"), pl.col("unit")
    cells = cells.with_columns(unit=pl.when(text.str.contains(r"\d")).then(text.str.extract(UNIT)))
    cells = cells.filter(unit.is_not_null().mean().over("column") > 0.5).drop_nulls()
    return dict(cells.group_by("column").agg(unit.mode().min()).rows())


def _without_unit(name: str, unit: str) -> pl.Expr:
    """A cell that lacks its column's unit is spoilt, so that it is reported and not misread."""
    text = pl.col(name).str.strip_chars()
    return (
        pl.when(text.str.contains(unit, literal=True) | text.str.to_lowercase().is_in(MISSING))
        .then(text.str.replace(rf"\s*{re.escape(unit)}\s*", ""))
        .otherwise(text + " without its unit")
    )


def _decimal_mark(cells: pl.DataFrame, semicolons: bool) -> tuple[str | None, bool]:
    """The mark that more cells need. `1.234` and `1,234` fit either, so they do not vote."""
    text = _signed(cells["text"].str.replace(rf"\s*{UNIT}\s*", ""))
    fits = {mark: text.str.contains(f"^[+-]?{GRAMMAR[mark]}$") for mark in GRAMMAR}
    point, comma = map(pl.col, fits)
    numeric = cells.with_columns(text, **fits).filter((point | comma).mean().over("column") >= 0.5)
    points, commas = numeric.select((point & ~comma).sum(), (comma & ~point).sum()).row(0)
    if points or commas:
        return "." if points >= commas else ",", False
    is_marked = pl.col("text").str.contains("[.,]").any().over("column")
    undecided = numeric.filter(point & comma).filter(is_marked)
    marks = {_mark_of_ambiguous(part, semicolons) for part in undecided.partition_by("column")}
    return min(marks, default=None), semicolons and bool(marks)


def _mark_of_ambiguous(cells: pl.DataFrame, semicolons: bool) -> str:
    """Thousands marks come and go with a number's size; three decimals are in every cell."""
    marked = cells.filter(pl.col("text").str.contains("[.,]"))
    column, example = marked.row(0)[:2]
    has_comma, in_every_cell = "," in example, len(marked) == len(cells)
    if not has_comma and (in_every_cell or not semicolons):
        return "."
    if has_comma and in_every_cell == semicolons:
        return "," if semicolons else "."
    raise ValueError(
        f"{example!r} in column {column!r} could have decimals or thousands. "
        "Give the decimal mark: --decimal . or --decimal ,"
    )
