"""Numbers as people write them: `12,5`, `1,234.5`, `(3.2)`, `$40`, `n/a`."""

import re

import attrs
import polars as pl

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

    @classmethod
    def of(cls, sample: pl.DataFrame, decimal: str | None, semicolons: bool) -> "Notation":
        """Work out the notation from some rows."""
        if decimal not in (None, *THOUSANDS):
            raise ValueError(f"the decimal mark is '.' or ',', not {decimal!r}")
        columns = [tidy(cells).drop_nulls() for cells in sample if cells.dtype == pl.String]
        units = {cells.name: unit for cells in columns if (unit := _usual_unit(cells))}
        bare = [_bare(cells, units.get(cells.name)) for cells in columns]
        return cls(decimal or _decimal_mark(bare, semicolons), units)

    def read(self, cells: pl.DataFrame) -> tuple[pl.DataFrame, dict[str, pl.Series]]:
        """The cells as numbers, else null; and, by column, the rows that hold anything else."""
        values, words = cells.cast(pl.Float64, strict=False), {}
        finite = values.select(pl.all().is_finite().sum()).row(0)
        for column, count in zip(cells, finite, strict=True):
            is_text = column.dtype == pl.String
            special = is_text and (self.decimal == "," or column.name in self.units)
            if special or count + column.null_count() < len(column):
                numbers, word_rows = self._read_column(column)
                values = values.with_columns(numbers)
                if len(word_rows):
                    words[column.name] = word_rows
        return values, words

    def _read_column(self, cells: pl.Series) -> tuple[pl.Series, pl.Series]:
        unit = self.units.get(cells.name)
        if cells.dtype != pl.String:
            values = cells.cast(pl.Float64)
        elif unit:
            values = pl.repeat(None, len(cells), dtype=pl.Float64, eager=True).alias(cells.name)
        else:
            values = self._plain(cells.str.strip_chars())
        rows = (cells.is_not_null() & ~values.is_finite().fill_null(False)).arg_true()
        odd = tidy(cells.gather(rows))
        spellings = odd.drop_nulls().unique()
        numbers = odd.replace_strict(spellings, self._written(spellings, unit), default=None)
        return values.scatter(rows, numbers), rows.filter(odd.is_not_null() & numbers.is_null())

    def _plain(self, text: pl.Series) -> pl.Series:
        if self.decimal == ",":  # a point then makes the cast fail, and leaves it to `_written`
            text = text.str.replace(".", "?", literal=True).str.replace(",", ".", literal=True)
        return text.cast(pl.Float64, strict=False)

    def _written(self, text: pl.Series, unit: str | None) -> pl.Series:
        bare = _bare(text, unit).str.extract(f"^[+-]?{GRAMMAR[self.decimal or '.']}$", 0)
        bare = bare.str.replace_all(f"[{THOUSANDS.get(self.decimal or '', SPACES)}]", "")
        values = self._plain(bare)
        return values.set(~values.is_finite().fill_null(False), None)


def _usual_unit(cells: pl.Series) -> str | None:
    units = cells.filter(cells.str.contains(r"\d")).str.extract(UNIT).drop_nulls()
    return units.mode().sort()[0] if 2 * len(units) > len(cells) else None


def _bare(text: pl.Series, unit: str | None) -> pl.Series:
    """Without the unit (null where that is absent), and with any minus sign as a leading `-`."""
    if unit:
        text = text.set(~text.str.contains(unit, literal=True), None)
        text = text.str.replace(rf"\s*{re.escape(unit)}\s*", "")
    return text.str.replace(r"^(?:\((.+)\)|−(.+)|(.+)-)$", "-${1}${2}${3}")


def _decimal_mark(columns: list[pl.Series], semicolons: bool) -> str | None:
    """The mark that more cells need. `1.234` and `1,234` fit either, so they do not vote."""
    votes, undecided = dict.fromkeys(GRAMMAR, 0), []
    for cells in columns:
        point, comma = (cells.str.contains(f"^[+-]?{GRAMMAR[mark]}$") for mark in ".,")
        if 2 * (point | comma).sum() >= len(cells):
            votes["."] += int((point & ~comma).sum())
            votes[","] += int((comma & ~point).sum())
            undecided.append(cells.filter(point & comma))
    if any(votes.values()):
        return max(votes, key=votes.__getitem__)
    marks = {_mark_of_ambiguous(cells, semicolons) for cells in undecided}
    return "," if "," in marks else "." if "." in marks else None


def _mark_of_ambiguous(cells: pl.Series, semicolons: bool) -> str | None:
    """Thousands marks come and go with a number's size; three decimals are in every cell."""
    marked = cells.filter(cells.str.contains("[.,]"))
    if marked.is_empty():
        return None
    has_comma, in_every_cell = "," in marked[0], len(marked) == len(cells)
    if not has_comma and (in_every_cell or not semicolons):
        return "."
    if has_comma and in_every_cell == semicolons:
        return "," if semicolons else "."
    raise ValueError(
        f"{marked[0]!r} in column {cells.name!r} could have decimals or thousands. "
        "Give the decimal mark: --decimal . or --decimal ,"
    )
