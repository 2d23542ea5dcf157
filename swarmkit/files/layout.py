"""Where the table starts among a file's first rows, and which of them names the columns."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from swarmkit.columns.cells import is_number, is_word
from swarmkit.core.wording import counted

HEAD_ROWS = 200
_NINES = str.maketrans("12345678", "9" * 8)
Line = TypeVar("Line")


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, map(str.strip, self.cells)))

    @property
    def is_comment(self) -> bool:
        return re.match(r"#( |$)", self.cells[0]) is not None

    @property
    def is_prose(self) -> bool:
        """Whether it is a title or a footnote: one word, or words split at their commas."""
        return all(map(is_word, self.cells)) and all(cell[:1] == " " for cell in self.cells[1:])


class Layout(NamedTuple):
    header: list[str]
    first_line: int  # of the data
    notes: list[str]


def head_of(lines: Iterable[Line], characters: Callable[[Line], int]) -> list[Line]:
    """The lines from which the layout is worked out: fewer, if they are long."""
    head, size = [], 0
    for line in itertools.islice(lines, HEAD_ROWS):
        head.append(line)
        size += characters(line)
        if size > 50_000 and len(head) >= 20:
            break
    return head


def as_shapes(cells: Iterable[str]) -> list[str]:
    """The cells' patterns of digits, of which there are few: `3.14` and `2.72` are both `9.99`."""
    text = "\x1f".join(cells).translate(_NINES).replace("90", "99")
    return text.split("\x1f")


def data_rows(rows: Iterable[Row]) -> list[Row]:
    """The rows that are most likely data: those with a number and the usual count of cells."""
    numeric = [row for row in rows if any(map(is_number, row.cells))]
    widths = Counter(len(row.cells) for row in reversed(numeric))
    usual = max(widths, key=widths.__getitem__, default=0)
    return [row for row in numeric if len(row.cells) == usual]


def find_layout(rows: list[Row], header: bool | None) -> Layout:
    """`rows` are the first that are not blank. `header` says whether the first has the names."""
    if not rows:
        raise ValueError("it is empty")
    data = data_rows(rows)
    if header is False:
        return Layout([""] * len(rows[0].cells), rows[0].line, [])
    if header:
        return Layout(_header(rows[0], data or rows[:1]), _next_row(rows, rows[0]).line, [])
    if not data or (
        len(rows) > 20 and 10 * len(data) < len(rows) and data[0].line < rows[-10].line
    ):
        return _layout_of_words(rows)
    # Below a header, rows as wide as it are sound even if most are shorter.
    widest = [row for row in rows if len(row.cells) > len(data[0].cells) and row.cells[-1].strip()]
    if widest and not any(map(is_number, widest[0].cells)) and widest[0].line < data[0].line:
        data = data_rows(row for row in widest if len(row.cells) == len(widest[0].cells)) or data

    numeric = _numeric_columns(data)
    first = next((row for row in data if _is_data(row, numeric)), data[0])
    above = rows[: rows.index(first)]
    names = _names_row(above, numeric, data)
    if (not names or names.filled < first.filled - 1) and _has_numeric_names(first, data):
        names = first
    notes = []
    if names and any(map(is_number, names.cells)):
        notes.append(
            f"Line {names.line} was read as the header. If it is data, use `header=False`."
        )
    if names:
        below = _next_row(rows, names)
        start = (_next_row(rows, below) if _is_units(below, numeric) else below).line
    else:
        start = _start_without_names(above, first, numeric)
    notes += _skipped([row for row in above if row.line < start and row is not names])
    return Layout(_header(names, data) if names else [""] * len(first.cells), start, notes)


def _layout_of_words(rows: list[Row]) -> Layout:
    """Without numbers, the first full row is the header unless its words recur in their columns."""
    usual = Counter(row.filled for row in reversed(rows)).most_common(1)[0][0]
    top = next(row for row in rows if row.filled >= usual - (usual > 2) or row is rows[-1])
    below = [row.cells for row in rows if row.line > top.line]
    columns = zip(top.cells, zip(*below, strict=False), strict=False)
    if 2 * sum(bool(cell) and cell in column for cell, column in columns) > len(top.cells):
        return Layout([""] * len(top.cells), top.line, [])
    return Layout(top.cells, _next_row(rows, top).line, _skipped(rows[: rows.index(top)]))


def _skipped(rows: list[Row]) -> list[str]:
    lines = f"Line {rows[0].line} is" if len(rows) == 1 else f"{len(rows)} lines are"
    return [f"{lines} above the data, and not part of it."] if rows else []


def _next_row(rows: list[Row], row: Row) -> Row:
    if row is rows[-1]:
        raise ValueError("it has no rows of data")
    return rows[rows.index(row) + 1]


def width_error(row: Row, width: int) -> str:
    cells, start = counted(len(row.cells), "cell"), " ".join(row.cells)[:40]
    return f"line {row.line} has {cells} where the table has {width} columns: {start!r}"


def _numeric_columns(data: list[Row]) -> list[int]:
    some = data[:: len(data) // 20 + 1]
    columns = zip(*(as_shapes(row.cells) for row in some), strict=False)
    return [
        index
        for index, column in zip(range(len(some[0].cells)), columns, strict=False)
        if sum(map(is_number, column)) >= max(1, sum(map(is_word, column)))
    ]


def _is_data(row: Row, numeric: list[int]) -> bool:
    cells = [row.cells[index] for index in numeric]
    words = sum(map(is_word, cells))
    return not row.is_comment and sum(map(is_number, cells)) >= max(len(cells) / 2, 2 * words)


def _is_units(row: Row, numeric: list[int]) -> bool:
    """Words under the names of two or more numeric columns, and nothing under the others."""
    filled = [index for index, cell in enumerate(row.cells) if cell.strip()]
    return (
        len(filled) >= 2
        and set(filled) <= set(numeric)
        and any(is_word(cell) or cell == "-" for cell in row.cells)
        and not any(map(is_number, row.cells))
    )


def _has_numeric_names(first: Row, data: list[Row]) -> bool:
    """Whether the first row's numbers are names: years, months, wavelengths, or pandas' `0,1,2`."""
    names, others = _ascending(first), [row for row in data if row.line > first.line]
    if len(names) < 2 or not others:
        return False
    if all(map(_is_year, filter(is_number, first.cells))):
        return 2 * sum(any(map(_is_year, row.cells)) for row in others) < len(others)
    counts = names[0] in (0, 1) and names == [names[0] + step for step in range(len(names))]
    if len(others) >= 5 and len(names) >= (5 if counts else 8) and not any(map(_ascending, others)):
        return True
    if len(others) >= 5 and _are_short_equal_steps(first, names, others):
        return True
    has_fractions = all(re.search(r"\d[.,]\d", " ".join(row.cells)) for row in others)
    return counts and first.cells[-len(names)] == "0" and has_fractions


def _are_short_equal_steps(first: Row, names: list[float], others: list[Row]) -> bool:
    """Whether numbers rise in equal steps, and have fewer digits than most cells below them."""
    columns = zip(first.cells, *(row.cells for row in others), strict=True)
    shorter = sum(
        is_number(top) and sum(len(cell) > len(top) for cell in rest) > 0.7 * len(rest)
        for top, *rest in columns
    )
    steps = {b - a for a, b in itertools.pairwise(names)}
    return len(steps) == 1 and (len(names) > 2 or names == [1, 2]) and 2 * shorter > len(names)


def _ascending(row: Row) -> list[float]:
    """The row's plain numbers, if each is greater than the last."""
    values: list[float] = []
    for cell in filter(is_number, row.cells):
        is_plain = re.fullmatch(r"\s*-?\d+(\.\d*)?\s*", cell)
        if not is_plain or (values and float(cell) <= values[-1]):
            return []
        values.append(float(cell))
    return values


def _is_year(cell: str) -> bool:
    return re.fullmatch(r"(1[89]|20)\d\d", cell.strip()) is not None


def _names_row(above: list[Row], numeric: list[int], data: list[Row]) -> Row | None:
    """The row with the most names that fit the columns.

    Of several, it is the first in the last group of consecutive lines.
    """

    def fits(row: Row) -> bool:
        cells = _as_header(row, data)
        words = sum(is_word(cells[index]) for index in numeric) if cells else 0
        return 2 * words >= max(1, len(numeric))

    fitting = [row for row in above if fits(row)]
    fitting = [row for row in fitting if not row.is_comment] or fitting[-1:]
    most = max((row.filled for row in fitting), default=0)
    fullest = {row.line: row for row in fitting if row.filled == most}
    tops = [row for row in fullest.values() if row.line - 1 not in fullest]
    return tops[-1] if tops else None


def _start_without_names(above: list[Row], first: Row, numeric: list[int]) -> int:
    """Rows with gaps, or of the wrong width, are still data: they must not pass for titles."""
    start, width = first.line, len(first.cells)
    for row in itertools.takewhile(lambda row: not row.is_comment, reversed(above)):
        numbers = sum(map(is_number, row.cells))
        is_gaps = len(row.cells) == width and not any(is_word(row.cells[i]) for i in numeric)
        if not ((is_gaps and row.filled > 1) or 2 * numbers > row.filled):
            if row.filled > 1 and not numbers and row.line + 1 == start:
                raise ValueError(width_error(row, width) + ". If it is a title, use `skip`")
            break
        start = row.line
    return start


def _as_header(row: Row, data: list[Row]) -> list[str] | None:
    """A name for each column, or None. A column of row names may lack one, as R writes it."""
    cells, width = row.cells, len(data[0].cells)
    if cells[0] == "#" and len(cells) > width:  # as NumPy writes it
        cells = cells[1:]
    if len(cells) >= width:
        return None if any(map(str.strip, cells[width:])) else cells[:width]
    if len(cells) < width - 1 or row.is_comment:
        return None
    if not any(other.cells[-1].strip() for other in data):
        return [*cells, ""]
    labels = [other.cells[0] for other in data]
    is_index = all(map(str.isdecimal, labels)) and len(set(labels)) == len(labels)
    is_index = is_index and (labels[:3] == ["1", "2", "3"] or len(labels) >= 20)
    return ["", *cells] if is_index or all(map(is_word, labels)) else None


def _header(row: Row, data: list[Row]) -> list[str]:
    if (cells := _as_header(row, data)) is None:
        raise ValueError(width_error(row, len(data[0].cells)))
    return cells
