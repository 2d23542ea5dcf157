"""Workbooks: calamine reads xlsx, xls and ods, and XlsxWriter writes xlsx."""

import contextlib
import datetime
import io
import math
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import polars as pl

from swarmkit.columns.frames import column_names
from swarmkit.core.wording import listing
from swarmkit.files.layout import Row, data_rows, find_layout, head_of
from swarmkit.files.table import Table

MAX_ROWS, MAX_COLUMNS = 1_048_575, 16_384
DATE_FORMATS = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def read_workbook(
    data: bytes, source: str, sheet: str | None, header: bool | None, skip: int
) -> Table:
    """The sheet asked for, or else the first visible one that holds a table of numbers."""
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        if sheet is not None and sheet not in book.sheet_names:
            raise ValueError(f"it has no sheet {sheet!r}, only {listing(book.sheet_names)}")
        shown = calamine.SheetVisibleEnum.Visible, calamine.SheetTypeEnum.WorkSheet
        names = [each.name for each in book.sheets_metadata if (each.visible, each.typ) == shown]
        chosen, rows, head = _best_sheet(
            book, [sheet] if sheet else names or book.sheet_names, skip
        )
    except calamine.CalamineError as error:
        raise ValueError(f"it is not a workbook that can be read ({error})") from error
    layout = find_layout(head, header)
    lines = [line for line in rows if line >= layout.first_line]
    columns = zip(*map(rows.__getitem__, lines), strict=True)
    frame = pl.DataFrame(list(map(_typed, column_names(layout.header), columns)))
    notes = layout.notes
    if sheet is None and (sheets := len(book.sheet_names)) > 1:
        notes.insert(0, f"Read the sheet {chosen!r}, one of {sheets} (`sheet`).")
    return Table(
        source, layout.header, lambda _: [frame], lambda row: f"row {lines[row]}", notes=notes
    )


def write_workbook(
    path: Path, header: list[str], rows: Iterable[tuple[Any, ...]], formats: dict[int, str]
) -> None:
    """`formats` shows numbers, by column. Text is written as text, never as a formula or a link."""
    with _new_workbook(path) as book:
        sheet, bold = book.add_worksheet("clusters"), book.add_format({"bold": True})
        styles = {
            k: book.add_format({"num_format": f}) for k, f in (DATE_FORMATS | formats).items()
        }
        for column, name in enumerate(header):
            sheet.write_string(0, column, name, bold)
        sheet.freeze_panes(1, 0)
        for row, cells in enumerate(rows, 1):
            for column, cell in enumerate(cells):
                if _fits_a_number_cell(cell):
                    sheet.write(row, column, cell, styles.get(type(cell)) or styles.get(column))
                elif cell is not None and sheet.write_string(row, column, str(cell)):
                    raise ValueError(f"row {row} has more text than a cell of a workbook holds")


@contextlib.contextmanager
def _new_workbook(path: Path) -> Iterator[Any]:
    """On a full disk it raises an OSError, and whatever happens it leaves no scratch file."""
    import xlsxwriter

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        options = {"constant_memory": True, "remove_timezone": True, "tmpdir": scratch}
        yield (book := xlsxwriter.Workbook(content := io.BytesIO(), options))
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
    path.write_bytes(content.getbuffer())


def _fits_a_number_cell(cell: Any) -> bool:
    """Excel keeps 15 digits, and counts days from 1900."""
    if type(cell) in DATE_FORMATS:
        return getattr(cell, "year", 1900) >= 1900
    is_short = isinstance(cell, int) and abs(cell) < 10**15
    return is_short or (isinstance(cell, float) and math.isfinite(cell))


def _best_sheet(
    book: Any, names: list[str], skip: int
) -> tuple[str, dict[int, list[Any]], list[Row]]:
    """Its name, its rows that are not blank by their numbers, and the first of them as text."""
    sheets = []
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        numbered = enumerate(sheet.to_python(skip_empty_area=False)[skip:], skip + 1)
        rows = {line: cells for line, cells in numbered if any(map(_is_filled, cells))}
        as_text = (Row(line, list(map(_text, cells))) for line, cells in rows.items())
        head = head_of(as_text, lambda row: sum(map(len, row.cells)))
        sheets.append((name, rows, head))
        if len(data_rows(head)) >= 3:
            break
    return max(sheets, key=lambda sheet: (len(data_rows(sheet[2])), len(sheet[1])))


def _is_filled(value: Any) -> bool:
    return not isinstance(value, str) or bool(value.strip())


def _text(value: Any) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _typed(name: str, cells: tuple[Any, ...]) -> pl.Series:
    """A column of one type keeps it; a mixed one is text."""
    values, kinds = list(cells), set(map(type, cells))
    if str in kinds:  # as an empty cell is
        values = [None if cell == "" else cell for cell in cells]
        kinds = set(map(type, values)) - {type(None)}
    if kinds <= {int, float}:
        is_whole = all(value % 1 == 0 and abs(value) < 1e16 for value in filter(None, values))
        numbers = pl.Series(name, values, pl.Float64)
        return numbers.cast(pl.Int64) if is_whole else numbers
    if len(kinds) == 1:
        return pl.Series(name, values)
    if kinds == {datetime.date, datetime.datetime}:
        return pl.Series(
            name, [day and datetime.datetime.fromisoformat(str(day)) for day in values]
        )
    return pl.Series(name, [_text(cell) or None for cell in cells])
