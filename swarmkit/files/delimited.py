"""CSV, TSV and space-aligned text: finding the delimiter and the table."""

import functools
import itertools
import re
from collections.abc import Iterator
from typing import Any

import attrs

from swarmkit.files.cells import is_number, is_word, shapes
from swarmkit.files.layout import Row, body, find_layout, head_of
from swarmkit.files.table import Dialect, Table, column_names
from swarmkit.files.text import Text, cell_reader

DELIMITERS = ",\t;| "


def read_delimited(
    text: Text, source: str, delimiter: str | None, header: bool | None, skip: int
) -> Table:
    with text.open() as stream:
        head = head_of(itertools.islice(stream, skip, None), len)
    if head and (hint := re.fullmatch(r'"?sep=(.)"?\s*', head[0])):  # as Excel understands it
        delimiter, skip, head = delimiter or hint[1], skip + 1, head[1:]

    delimiter = {"tab": "\t", "\\t": "\t", "space": " "}.get(delimiter or "", delimiter)
    if delimiter is not None and len(delimiter.encode()) != 1:
        raise ValueError(
            f"the delimiter is one ASCII character, 'tab' or 'space', not {delimiter!r}"
        )
    delimiter = delimiter or _delimiter(head)
    options = _options(head, delimiter)
    layout = find_layout(list(_rows(head, skip, options)), header)
    text = attrs.evolve(text, options=options, start=layout.first_line)
    dialect = Dialect(text.encoding, delimiter, "\r\n" if head[0].endswith("\r\n") else "\n")
    return Table(
        source,
        layout.header,
        functools.partial(text.batches, column_names(layout.header)),
        line_word="line",
        dialect=None if delimiter == " " else dialect,
        notes=layout.notes,
    )


def _options(head: list[str], delimiter: str) -> dict[str, Any]:
    mark = re.escape(delimiter)
    # A quote that opens after a space, unless that is within a cell that is quoted as usual.
    quoted_or_padded = rf'(?<![^{mark}\r\n])"(?:[^"]|"")*+"|({mark} ")'
    text = "".join(head)
    padded = delimiter == " " or (' "' in text and any(re.findall(quoted_or_padded, text)))
    return {"delimiter": delimiter, "skipinitialspace": padded}


def _rows(lines: list[str], skipped: int, options: dict[str, Any]) -> Iterator[Row]:
    """The rows that are not blank, each with the number of its first line."""
    reader = cell_reader(lines, options)
    line = skipped + 1
    for cells in reader:
        if any(map(str.strip, cells)):
            yield Row(line, cells)
        line = skipped + reader.line_num + 1


def _delimiter(head: list[str]) -> str:
    text = "".join(head)
    first, *rest = text.strip().splitlines() or [""]
    is_one_name = not re.search(r"^#|[\t,;|]", first) and all(map(str.strip, rest[:1]))
    if is_one_name and not any(is_word(line) or " " in line.strip() for line in rest):
        return ";" if any("," in line for line in rest) else ","  # one column
    found = [mark for mark in DELIMITERS if mark in text.replace("\t", "\t ")]
    return found[0] if len(found) == 1 else max(found or ",", key=functools.partial(_fit, head))


def _fit(head: list[str], delimiter: str) -> tuple[bool, float, int]:
    """Whether this delimiter gives a name to each column, and how many digits it makes numbers."""
    rows = list(_rows(head, 0, _options(head, delimiter)))
    data = [row for row in body(rows) if len(row.cells) > 1]
    if not data:
        return False, 0, sum(len(row.cells) > 1 for row in rows if delimiter != " ")
    cells = shapes(itertools.chain.from_iterable(row.cells for row in data))
    digits = sum(sum(map(str.isdigit, cell)) * cells[cell] for cell in filter(is_number, cells))
    if delimiter == " ":  # which also splits any text
        return False, digits / 2, 0
    above = rows[: rows.index(data[0])]
    return any(len(row.cells) == len(data[0].cells) for row in above), digits, 0
