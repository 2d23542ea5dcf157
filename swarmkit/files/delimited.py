"""CSV, TSV and space-aligned text: finding the delimiter, the table and its plain numbers."""

import functools
import itertools
import re
from collections import Counter

import polars as pl

from swarmkit.columns.cells import is_number, is_word
from swarmkit.columns.frames import column_names
from swarmkit.columns.notation import Notation
from swarmkit.files.content import lines_of
from swarmkit.files.layout import Row, as_shapes, data_rows, find_layout, head_of
from swarmkit.files.table import Dialect, Table
from swarmkit.files.text import GAPS, Body, Splitter, Text

HEAD_BLOCK = 2**16  # bytes
DELIMITERS = ",\t;| "
# These apply to shapes, in which every digit but a leading zero is 9.
SHOWS_MARK = re.compile(r"(?![+-]?9[90]{0,2}[.,][90]{3}$)[+-]?[90]*([.,])[90]+(?:[eE][+-]?[90]+)?")
WHOLE = r"[+-]?(?:[90]{1,2}|9[90]{2,14})"  # neither padded with zeros nor too long for a float


def read_delimited(
    text: Text,
    size: int,
    source: str,
    encoding: str,
    delimiter: str | None,
    header: bool | None,
    skip: int,
) -> Table:
    head = head_of(itertools.islice(lines_of(text(HEAD_BLOCK)), skip, None), len)
    if head and (hint := re.fullmatch(r'"?sep=(.)"?[\s,;]*', head[0])):  # as Excel understands it
        delimiter, skip, head = delimiter or hint[1], skip + 1, head[1:]

    delimiter = {"tab": "\t", "\\t": "\t", "space": " "}.get(delimiter or "", delimiter)
    if delimiter is not None and len(delimiter.encode()) != 1:
        raise ValueError(
            f"the delimiter is one ASCII character, 'tab' or 'space', not {delimiter!r}"
        )
    splitter = _splitter(head, delimiter := delimiter or _delimiter(head))
    layout = find_layout(rows := list(splitter.rows(head, skip + 1)), header)
    rows = [row for row in rows if row.line >= layout.first_line]
    cells = _body(text, splitter, layout.first_line, column_names(layout.header), rows)
    dialect = Dialect(encoding, delimiter, "\r\n" if head[0].endswith("\r\n") else "\n")
    return Table(
        source,
        layout.header,
        cells.batches,
        cells.locate,
        dialect=None if delimiter == " " else dialect,
        notation=Notation(shown=cells.decimal, delimiter=delimiter),
        notes=layout.notes,
        expected_rows=int(1.2 * size * len(head) / sum(map(len, head))),
        names=cells.names,
    )


def _body(
    text: Text, splitter: Splitter, first_line: int, names: list[str], rows: list[Row]
) -> Body:
    """The decimal mark that the first rows show, and the columns that are plain numbers there."""
    full = (row.cells for row in rows if len(row.cells) >= len(names))
    columns = dict(zip(names, map(set, map(as_shapes, zip(*full, strict=False))), strict=False))
    found = set().union(*columns.values())
    numeric = (column for column in columns.values() if not any(map(is_word, column)))
    marks = set(filter(None, map(_shown_mark, set().union(*numeric))))
    shown = marks.pop() if len(marks) == 1 else None
    mark = shown or ("." if splitter.delimiter == "," else None)
    number = rf"{WHOLE}|[+-]?[90]*[{mark}][90]+([eE][+-]?[90]+)?|NaN|nan" if mark else WHOLE
    plain = {*GAPS, *filter(re.compile(rf" *({number})?").fullmatch, found)}
    dtype: pl.DataType = pl.Float64() if mark else pl.Int64()
    numbers = {
        name: dtype
        for name, column in columns.items()
        if plain.issuperset(column) and any(map(is_number, column)) and mark != splitter.delimiter
    }
    return Body(text, splitter, first_line, names, numbers, shown, [g for g in GAPS if g in found])


def _shown_mark(shape: str) -> str | None:
    return (number := SHOWS_MARK.fullmatch(shape.strip())) and number[1]


def _splitter(head: list[str], delimiter: str) -> Splitter:
    mark = re.escape(delimiter)
    # A quote that opens after a space, unless that is within a cell that is quoted as usual.
    quoted_or_padded = rf'(?<![^{mark}\r\n])"(?:[^"]|"")*+"|({mark} +")'
    text = "".join(head)
    padded = delimiter == " " or (' "' in text and any(re.findall(quoted_or_padded, text)))
    return Splitter(delimiter, padded)


def _delimiter(head: list[str]) -> str:
    text = "".join(head)
    first, *rest = text.strip().splitlines() or [""]
    is_one_name = not re.search(r"^#|[\t,;|]", first) and all(map(str.strip, rest[:1]))
    if is_one_name and not any(is_word(line) or " " in line.strip() for line in rest):
        return ";" if any("," in line for line in rest) else ","  # one column
    found = [mark for mark in DELIMITERS if mark in text.replace("\t\t", "\t ")]
    some = head[:20] + head[20:][-20:] if '"' not in text else head  # whole rows from both ends
    return (
        found[0]
        if len(found) == 1
        else max(found or ",", key=functools.partial(_plausibility, some))
    )


def _plausibility(head: list[str], delimiter: str) -> tuple[bool, float, int]:
    """Whether this delimiter gives a name to each column, and how many digits it makes numbers."""
    rows = list(_splitter(head, delimiter).rows(head, 1))
    data = [row for row in data_rows(rows) if len(row.cells) > 1]
    if not data:
        return False, 0, sum(len(row.cells) > 1 for row in rows if delimiter != " ")
    cells = Counter(as_shapes(itertools.chain.from_iterable(row.cells for row in data)))
    digits = sum(sum(map(str.isdigit, cell)) * cells[cell] for cell in filter(is_number, cells))
    if delimiter == " ":  # which also splits any text
        return False, digits / 2, 0
    above = rows[: rows.index(data[0])]
    return any(len(row.cells) == len(data[0].cells) for row in above), digits, 0
