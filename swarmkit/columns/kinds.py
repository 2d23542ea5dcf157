"""The rules that tell a column's kind from its values and its name."""

import re
from collections.abc import Callable

import numpy as np
import polars as pl

from swarmkit.columns.cells import MISSING
from swarmkit.columns.column import Column, Kind
from swarmkit.core.arrays import Floats, Integers

MOST_LEVELS = 100  # of a category that nobody declared
FLAGS = [("false", "true"), ("no", "yes"), ("n", "y"), ("f", "t"), ("0", "1")]
WORD = re.compile(r"[^\W_](?:(?<![a-z])[^\W_]|[^\W_A-Z])*")  # `CustomerID` has two
IDENTIFIER = re.compile(
    r"(.* )?(id|uu?id|sku|ean|upc|isbn|ssn|zip|zipcode|postcode|plz|phone)|id .*|unnamed \d+"
    r"|(zip|postal|post|pin) ?code|index level \d+|(cust|client|user|emp|member|acc|row|order"
    r"|invoice|item|prod|store|sample|patient|subj|student|kunden)[a-z]*(id|no|nr|num)"
)
SERIAL = re.compile(r".+ (number|num|no|nr|code|key)|index|idx|row|key|code|ref")
DATE = re.compile(
    r"(?!.*\bto date)(.* )?(date|datetime|timestamp|dob|datum|fecha|birthdate|\w+ed (at|on))( .*)?"
    r"|created|updated|modified"
)
# Dates as numbers: a spreadsheet's days (1927 to 2064), yyyymmdd, and Unix time to nanoseconds.
DATE_RANGES = [(1e4, 6e4), (1.8e7, 2.2e7), *((1e8 * 1000**n, 4e9 * 1000**n) for n in range(4))]
# An event's name, such as `joined`, needs more evidence: days from 1980 or Unix time from 2000.
EVENT = re.compile(r"(.* )?(\w+[^e]ed|\w+date|start|end|since|day|signup|login)|(first|last) \w+")
EVENT_RANGES = [(29_221, 50_000), (9.4e8, 2.1e9), (9.4e11, 2.1e12)]
YEAR = re.compile("year")
DATE_CELL = re.compile(
    r"\s*(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}\b|\d\d?:\d\d|\d\d?[ -][A-Za-z]{3,9}[ -]\d{2,4})"
)
COORDINATE = re.compile(r"(?:.* )?(?:(lat|latitude)|lon|lng|longitude|long$)(?: .*)?")
NINES = re.compile(r"-99+(\.0|\.9+)|999+(\.0|\.9+)")


def kind_of_numbers(
    heading: str, values: Floats, low: float, high: float, is_whole: bool, sample: list[str]
) -> tuple[Kind, str | None]:
    """The kind, and why it is no feature. `is_whole` is of its first rows; `sample`, any text."""
    words = " ".join(WORD.findall(heading)).lower()
    if not low <= high:
        return Kind.TEXT, "empty"
    for name, ranges in (DATE, DATE_RANGES), (EVENT, EVENT_RANGES), (YEAR, [(1800, 2200)]):
        if any(a <= low and high <= b for a, b in ranges) and name.fullmatch(words):
            return Kind.DATE, "date"
    if degrees(heading) and max(-low, high) <= {"°N": 90, "°E": 360}[degrees(heading)]:
        return Kind.COORDINATE, None
    if is_whole:
        kind, reason = _kind_of_whole_numbers(heading, words, values, low, high, sample)
        if kind != Kind.NUMBER and not (np.floor(values) < values).any():
            return kind, reason
    return Kind.NUMBER, None


def _kind_of_whole_numbers(
    heading: str, words: str, values: Floats, low: float, high: float, sample: list[str]
) -> tuple[Kind, str | None]:
    if low > 19e6 and high < 21e6 and len(values) >= 10:  # perhaps yyyymmdd
        days = values % 100
        if not ((values % 10_000 > 1231) | (days > 31) | (days == 0)).any():
            return Kind.DATE, "date"
    if re.fullmatch(r"cluster(_\d+)?", heading):  # as the output has it
        return Kind.IDENTIFIER, "earlier clusters"
    is_serial = heading.strip() == "#" or SERIAL.fullmatch(words)
    if IDENTIFIER.fullmatch(words) or (is_serial and variety(values) > 1 / 3) or _are_codes(sample):
        return Kind.IDENTIFIER, "identifier"
    if len(values) >= 20 and high - low == len(values) - 1:
        if low in (0, 1) and (np.diff(values) == 1).all():
            return Kind.IDENTIFIER, "row number"
        if low >= 1000 and variety(values) == 1:  # consecutive numbers, in any order
            return Kind.IDENTIFIER, "identifier"
    return Kind.FLAG if (low, high) == (0, 1) else Kind.NUMBER, None


def degrees(heading: str) -> str:
    """The unit of a column that is named as a latitude or a longitude, else ""."""
    found = "l" in heading.lower() and COORDINATE.fullmatch(" ".join(WORD.findall(heading)).lower())
    return ("°N" if found[1] else "°E") if found else ""


def gap_marker(values: Floats, low: float, high: float) -> float | None:
    """A run of nines at either end of a column, such as -999, that cannot be one of its values.

    It is the only negative value, or lies beyond ten or more others by five times their range.
    """
    for end in low, high:
        if low < high and NINES.fullmatch(str(end)):
            rest = np.unique(values[np.isfinite(values) & (values != end)])
            beyond = max(rest[0] - end, end - rest[-1])
            if end < 0 <= rest[0] or (len(rest) >= 10 and beyond > 5 * (rest[-1] - rest[0])):
                return end
    return None


def describe_words(cells: pl.Series, sample: list[str], declared: bool) -> tuple[Column, Floats]:
    """A column that does not hold numbers, and each row's level if it is a flag or a category."""
    name, no_values = cells.name, np.array(np.nan)
    if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Object):
        return Column(name, Kind.TEXT, reason="nested values"), no_values
    dates = sum(map(bool, map(DATE_CELL.match, sample)))
    if cells.dtype.is_temporal() or 2 * dates > len(sample):
        return Column(name, Kind.DATE, reason="date"), no_values
    is_distinct = len(set(sample)) > 0.9 * len(sample)  # which spares a pass over all cells
    if declared or not is_distinct:
        levels, codes = levels_of(cells, str.lower)
        if not levels:
            return Column(name, Kind.TEXT, reason="empty"), no_values
        folded = [level.lower() for level in levels]
        for pair in FLAGS:
            if set(folded) == set(pair):
                spelled = tuple(levels[folded.index(word)] for word in pair)
                flags = np.array([*map(pair.index, folded), np.nan])[codes]
                return Column(name, Kind.FLAG, levels=spelled, reason="text"), flags
        most = len(cells) - 1 if declared else min(MOST_LEVELS, max(10, len(cells) // 2))
        if len(levels) <= most:
            column = Column(name, Kind.CATEGORY, levels=tuple(levels), reason="text")
            return column, np.where(codes < 0, np.nan, codes)
    is_short = sum(cell.count(" ") for cell in sample) < 2 * len(sample)
    kind = Kind.IDENTIFIER if is_distinct and is_short else Kind.TEXT
    return Column(name, kind, reason="text"), no_values


def levels_of(cells: pl.Series, key: Callable[[str], str] = str) -> tuple[list[str], Integers]:
    """The distinct values in order of appearance, and each row's index, -1 for a gap.

    Padding, Unicode's composed forms and a final `.0` make no difference, nor what `key` removes.
    """
    cells = cells.cast(pl.String).fill_null("")
    spellings = cells.unique(maintain_order=True)
    tidy = spellings.str.strip_chars().str.normalize("NFC").str.replace(r"^(-?\d+)\.0+$", "$1")
    gaps = MISSING - {"none", "-"}  # which can name a level
    written = [level for level in tidy.to_list() if level.lower() not in gaps]
    index = {each: at for at, each in enumerate(dict.fromkeys(map(key, written)))}
    levels = list(map({key(level): level for level in reversed(written)}.__getitem__, index))
    codes = np.array([index.get(key(level), -1) for level in tidy.to_list()], np.int32)
    return levels, codes[cells.cast(pl.Enum(spellings)).to_physical().to_numpy()]


def is_row_label(header: list[str], values: Floats, features: list[int]) -> bool:
    """Whether an unnamed first column of `values` labels the rows, given the other features.

    Beside named columns it is a data frame's index. Where no column has a name, it must be long
    serial numbers that dwarf all the others.
    """
    first = values[:, 0]
    if not features or (np.floor(first) < first).any():
        return False
    if any(header):
        return True
    least = np.fmin.reduce(first)
    is_serial = len(first) >= 20 and least > 10_000 and variety(first) > 0.9
    return is_serial and not (abs(values[:, features]) > least / 1000).any()


def variety(values: Floats) -> float:
    return len(np.unique(values)) / len(values)


def _are_codes(sample: list[str]) -> bool:
    """Whether any is padded with zeros, or all have more digits than a float holds."""
    codes = list(filter(str.isdecimal, map(str.strip, sample)))
    is_padded = any(len(code) > 2 and code[0] == "0" for code in codes)
    return is_padded or min(map(len, codes), default=0) > 15
