"""Which columns measure something, and which only name, date or count the rows."""

import itertools
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl

from swarmkit.core.arrays import Floats
from swarmkit.files.cells import Shapes, count, is_word, is_written, shapes, unit_of

GLANCE = 50  # how many cells show that a column is still text, and of what kind
IDENTIFIER = re.compile(
    r"(.* )?(id|uid|uuid|zip|zipcode|postcode|phone)|id .*|(zip|postal|post) code"
    r"|(customer|user|row|order|item|product|sample|patient)id|unnamed \d+|index level \d+"
)
SERIAL = re.compile(r".+ (number|num|no|nr|code|key)|index|idx|row|key|code")
DATE = re.compile(r"(.* )?(date|datetime|timestamp|dob)( .*)?|(created|updated)( at)?")
DATE_CELL = re.compile(
    r"\s*(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}\b|\d\d?:\d\d|\d\d?[ -][A-Za-z]{3,9}[ -]\d{2,4})"
)
WORD = re.compile(r"[^\W_](?:(?<![a-z])[^\W_]|[^\W_A-Z])*")  # `CustomerID` has two


def starts_as_text(written: Shapes) -> bool:
    """Whether nearly all of a column's first cells are words, and not amounts like `5kg`."""
    first = list(itertools.islice(written, GLANCE))
    words = sum(written[shape] for shape in filter(is_word, first) if not unit_of(shape))
    return words >= 10 and words >= 0.9 * sum(written[shape] for shape in filter(is_written, first))


def kind_of(cells: pl.Series) -> str:
    """What to call a column that does not hold numbers."""
    if cells.dtype.is_nested() or cells.dtype == pl.Binary:
        return "nested values"
    if cells.dtype.is_temporal():
        return "date"
    first = shapes(cells.drop_nulls().head(GLANCE).cast(pl.String).to_list())
    return "date" if 2 * count(DATE_CELL.match, first) > count(is_written, first) else "text"


def role_of(heading: str, written: Iterable[str], values: Floats, starts_whole: bool) -> str | None:
    """Why a column of numbers is not a feature, if it is not. `written` is of its first cells."""
    words = " ".join(WORD.findall(heading)).lower()
    if words == "year" and not ((values < 1800) | (values > 2200)).any():
        return "date"
    if DATE.fullmatch(words) and not (values < 10_000).any():
        return "date"
    if not starts_whole:
        return None
    if re.fullmatch(r"cluster(_\d+)?", heading) and is_whole(values):  # as `--output` writes it
        return "earlier clusters"
    is_serial = heading.strip() == "#" or SERIAL.fullmatch(words)
    is_named = IDENTIFIER.fullmatch(words) or (is_serial and _variety(values) > 1 / 3)
    if (is_named or _are_codes(written)) and is_whole(values):
        return "identifier"
    return "row number" if len(values) >= 20 and _counts_rows(values) else None


def is_row_label(header: list[str], columns: list[Floats]) -> bool:
    """Whether an unnamed first column, the first of the numeric `columns`, labels the rows.

    Beside named columns it is a data frame's index. Where no column has a name, it must be long
    serial numbers that dwarf all the others.
    """
    values, *others = columns
    if header[0].strip() or not others or not is_whole(values):
        return False
    if any(header):
        return True
    if len(values) < 20 or (least := np.fmin.reduce(values)) <= 10_000 or _variety(values) <= 0.9:
        return False
    return not any((abs(other) > least / 1000).any() for other in others)


def is_whole(values: Floats) -> Any:
    """Whether a column, or each of several, has no fraction."""
    return ~(abs(values - values.round()) > 0).any(axis=0)  # which a gap never has


def _are_codes(written: Iterable[str]) -> bool:
    """Whether any is padded with zeros, or all have more digits than a float holds."""
    codes = list(filter(str.isdecimal, map(str.strip, written)))
    is_padded = any(len(code) > 2 and code[0] == "0" for code in codes)
    return is_padded or min(map(len, codes), default=0) > 15


def _variety(values: Floats) -> float:
    return len(np.unique(values)) / len(values)


def _counts_rows(values: Floats) -> bool:
    values = values[:-1] if np.isnan(values[-1]) else values  # beside a row of totals
    first, last = values[0], values[-1]
    return first in (0, 1) and last == first + len(values) - 1 and (np.diff(values) == 1).all()
