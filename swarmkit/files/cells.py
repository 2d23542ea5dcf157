"""Numbers as people write them: `12,5`, `1,234.5`, `(3.2)`, `$40`, `n/a`."""

import functools
import re
from collections import Counter
from collections.abc import Callable, Iterable

MISSING = ["", "?", "-", ".", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n"]
# A reader may turn these to null in any column, unlike `None` and `-`, which can name a class.
GAPS = ("?", "NA", "N/A", "n/a", "#N/A", "<NA>", "null", "NULL", "\\N")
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
_NINES, _APART = str.maketrans("12345678", "9" * 8), "\x1f"  # ASCII's separator of cells
Shapes = Counter[str]
remembered = functools.lru_cache(4096)


def shapes(cells: Iterable[str | None]) -> Shapes:
    """How often each pattern occurs: `3.14` and `2.72` are both `9.99`.

    A column of numbers has only a few, and they tell all that its cells do about how it is written.
    """
    text = _APART.join(filter(None, cells))
    return Counter(text.translate(_NINES).replace("90", "99").split(_APART))


def count(test: Callable[[str], object], column: Shapes) -> int:
    return sum(map(column.__getitem__, filter(test, column)))


@remembered
def is_number(cell: str) -> bool:
    """Whether a cell is a number in any notation."""
    return _NUMBER.fullmatch(cell.strip()) is not None


@remembered
def is_written(cell: str) -> bool:
    return cell.strip().lower() not in MISSING


@remembered
def is_word(cell: str) -> bool:
    return is_written(cell) and not is_number(cell)


@remembered
def unit_of(cell: str) -> str | None:
    unit = re.search(r"\d", cell) and re.search(UNIT, cell.strip())
    return unit[0] if unit else None
