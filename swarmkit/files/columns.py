"""Which columns measure something, and which only name, date or count the rows."""

import re

import polars as pl

from swarmkit.files.cells import tidy

IDENTIFIER = re.compile(
    r"(.* )?(id|uid|uuid|zip|zipcode|postcode|phone)|id .*|(zip|postal|post) code"
    r"|(customer|user|row|order|item|product|sample|patient)id|unnamed \d+|index level \d+"
)
SERIAL = re.compile(r".+ (number|num|no|nr|code|key)|index|idx|row|key|code|")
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


def role_of(heading: str, cells: pl.Series, values: pl.Series) -> str | None:
    """Why a column of numbers is not a feature, if it is not. `cells` are its first cells."""
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", heading))).lower()
    values = values.drop_nulls()
    if values.is_empty():
        return None
    is_year = words == "year" and values.is_between(1800, 2200).all()
    if is_year or (DATE.fullmatch(words) and values.gt(10_000).all()):
        return "date"
    if not _is_whole(values.head(100)):
        return None
    is_named = IDENTIFIER.fullmatch(words) or (
        heading.strip() and SERIAL.fullmatch(words) and 3 * values.n_unique() > len(values)
    )
    is_padded = cells.dtype == pl.String and tidy(cells).str.contains(r"^0\d\d+$").any()
    if (is_named or is_padded) and _is_whole(values):
        return "identifier"
    return "row number" if len(values) >= 20 and _counts_rows(values) else None


def is_row_label(header: list[str], numbers: pl.DataFrame) -> bool:
    """Whether an unnamed first column, the first of `numbers`, labels the rows.

    Beside named columns it is a data frame's index. Where no column has a name, it must be long
    serial numbers that dwarf all the others.
    """
    values = numbers.to_series().drop_nulls()
    if header[0].strip() or numbers.width < 2 or not _is_whole(values):
        return False
    if any(header):
        return True
    others = numbers.drop(values.name).select(pl.max_horizontal(pl.all().abs().max())).item()
    is_distinct = len(values) >= 20 and values.n_unique() > 0.9 * len(values)
    return is_distinct and bool(values.gt(max(10_000, 1000 * (others or 0))).all())


def _is_whole(values: pl.Series) -> bool:
    return bool((values == values.round()).all())


def _counts_rows(values: pl.Series) -> bool:
    first = values[0]
    return first in (0, 1) and values[-1] == first + len(values) - 1 and (values.diff() == 1).all()
