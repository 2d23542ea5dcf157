"""Excel workbooks: calamine reads them, XlsxWriter writes them."""

import datetime
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import polars as pl

from swarmkit.core.wording import listing
from swarmkit.files.layout import HEAD_ROWS, Row, body, find_layout, to_batch
from swarmkit.files.table import Batch, Table, column_names

MAX_ROWS, MAX_COLUMNS = 1_048_575, 16_384
DATE_FORMATS = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def read_workbook(
    path: Path, source: str, sheet: str | None, header: bool | None, skip: int
) -> Table:
    """The sheet asked for, or else the first that holds a table of numbers."""
    sheets = _sheets(path, sheet)
    heads = {name: _text_rows(rows, skip + 1, HEAD_ROWS) for name, rows in sheets.items()}
    sheet = max(heads, key=lambda name: min(len(body(heads[name])), 3))
    layout = find_layout(heads[sheet], header)
    names, values = column_names(layout.header), sheets[sheet]

    cells, lines = to_batch(_text_rows(values, layout.first_line, len(values)), names)
    columns = zip(*(values[line - 1] for line in lines), strict=True)
    batch = Batch(pl.DataFrame(list(map(_typed, cells, columns))), lines)
    notes = (
        [f"Read the sheet {sheet!r}, one of {len(sheets)} (--sheet)."] if len(sheets) > 1 else []
    )
    return Table(source, layout.header, lambda: iter([batch]), notes=notes + layout.notes)


def write_workbook(path: Path, header: list[str], rows: Iterable[tuple[Any, ...]]) -> None:
    """Text is always written as text, so none of it becomes a formula or a link."""
    import xlsxwriter

    with xlsxwriter.Workbook(path, {"constant_memory": True, "remove_timezone": True}) as book:
        sheet = book.add_worksheet("clusters")
        styles = {kind: book.add_format({"num_format": f}) for kind, f in DATE_FORMATS.items()}
        for column, name in enumerate(header):
            sheet.write_string(0, column, name, book.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        for row, cells in enumerate(rows, 1):
            for column, cell in enumerate(cells):
                if type(cell) in styles or _fits_a_number_cell(cell):
                    sheet.write(row, column, cell, styles.get(type(cell)))
                elif cell is not None and sheet.write_string(row, column, str(cell)):
                    raise ValueError(f"row {row} has more text than a cell of a workbook holds")


def _fits_a_number_cell(cell: Any) -> bool:
    is_short = isinstance(cell, int) and abs(cell) < 10**15  # Excel keeps 15 digits
    return is_short or (isinstance(cell, float) and math.isfinite(cell))


def _sheets(path: Path, wanted: str | None) -> dict[str, list[list[Any]]]:
    import python_calamine as calamine

    try:
        with path.open("rb") as stream:
            book = calamine.CalamineWorkbook.from_filelike(stream)
        if wanted is not None and wanted not in book.sheet_names:
            raise ValueError(f"it has no sheet {wanted!r}, only {listing(book.sheet_names)}")
        return {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for name in ([wanted] if wanted else book.sheet_names)
        }
    except calamine.CalamineError as error:
        raise ValueError(f"it is not a workbook that can be read ({error})") from error


def _text_rows(values: list[list[Any]], first: int, count: int) -> list[Row]:
    numbered = enumerate(values[first - 1 : first - 1 + count], first)
    return [row for line, cells in numbered if (row := Row(line, list(map(_text, cells)))).filled]


def _text(value: Any) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _typed(text: pl.Series, values: tuple[Any, ...]) -> pl.Series:
    """A column of one type keeps it; a mixed one stays text."""
    kinds = {type(value) for value in values if value != ""}
    if kinds <= {int, float}:
        whole = text.cast(pl.Int64, strict=False)
        return whole if whole.null_count() == text.null_count() else text.cast(pl.Float64)
    if kinds == {datetime.date, datetime.datetime}:
        return text.map_elements(datetime.datetime.fromisoformat, pl.Datetime)
    if len(kinds) == 1 and kinds != {str}:
        return pl.Series(text.name, [None if value == "" else value for value in values])
    return text
