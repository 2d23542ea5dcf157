"""Which columns measure something, and which only name, date or count the rows."""

import re

import numpy as np
import polars as pl

from swarmkit.core.arrays import Floats
from swarmkit.files.cells import tidy

IDENTIFIER = re.compile(
    r"(.* )?(id|uid|uuid|zip|zipcode|postcode|phone)|id .*|(zip|postal|post) code"
    r"|(customer|user|row|order|item|product|sample|patient)id|unnamed \d+|index level \d+"
)
SERIAL = re.compile(r".+ (number|num|no|nr|code|key)|index|idx|row|key|code")
DATE = re.compile(r"(.* )?(date|datetime|timestamp|dob)( .*)?|(created|updated)( at)?")
DATE_CELL = r"^\d{1,4}[-/.]\d\d?[-/.]\d{1,4}\b|^\d\d?:\d\d|^\d\d?[ -][A-Za-z]{3,9}[ -]\d{2,4}"


def kind_of(cells: pl.Series) -> str:
    """What to call a column that does not hold numbers."""
    if cells.dtype.is_nested() or cells.dtype == pl.Binary:
        return "nested values"
    if (
        cells.dtype.is_temporal()
        or 2 * (text := tidy(cells)).str.contains(DATE_CELL).sum() > text.count()
    ):
        return "date"
    return "text"


def role_of(heading: str, cells: pl.Series, values: Floats) -> str | None:
    """Why a column of numbers is not a feature, if it is not. `cells` are its first cells."""
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", heading))).lower()
    if words == "year" and not ((values < 1800) | (values > 2200)).any():
        return "date"
    if DATE.fullmatch(words) and not (values < 10_000).any():
        return "date"
    if not _is_whole(values[:100]):
        return None
    if re.fullmatch(r"cluster(_\d+)?", heading) and _is_whole(values):  # as `--output` writes it
        return "earlier clusters"
    is_serial = heading.strip() == "#" or SERIAL.fullmatch(words)
    is_named = IDENTIFIER.fullmatch(words) or (is_serial and _variety(values) > 1 / 3)
    is_padded = cells.dtype == pl.String and cells.str.contains(r"^\s*0\d\d+\s*$").any()
    if (is_named or is_padded or _are_long_codes(cells)) and _is_whole(values):
        return "identifier"
    return "row number" if len(values) >= 20 and _counts_rows(values) else None


def is_row_label(header: list[str], columns: list[Floats]) -> bool:
    """Whether an unnamed first column, the first of the numeric `columns`, labels the rows.

    Beside named columns it is a data frame's index. Where no column has a name, it must be long
    serial numbers that dwarf all the others.
    """
    values, *others = columns
    if header[0].strip() or not others or not _is_whole(values):
        return False
    if any(header):
        return True
    if len(values) < 20 or (least := np.fmin.reduce(values)) <= 10_000 or _variety(values) <= 0.9:
        return False
    return not any((abs(other) > least / 1000).any() for other in others)


def _is_whole(values: Floats) -> bool:
    return not (abs(values - values.round()) > 0).any()  # which a gap never is


def _are_long_codes(cells: pl.Series) -> bool:
    """Whether all are written with more digits than a float holds, as card numbers are."""
    if cells.dtype != pl.String and not cells.dtype.is_integer():
        return False
    digits = cells.cast(pl.String).str.extract(r"^\s*(\d+)\s*$").str.len_bytes()
    return digits.count() > 0 and (digits > 15).all()


def _variety(values: Floats) -> float:
    return len(np.unique(values)) / len(values)


def _counts_rows(values: Floats) -> bool:
    values = values[:-1] if np.isnan(values[-1]) else values  # beside a row of totals
    first, last = values[0], values[-1]
    return first in (0, 1) and last == first + len(values) - 1 and (np.diff(values) == 1).all()
