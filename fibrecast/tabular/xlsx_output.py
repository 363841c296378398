"""Writing a table and its results as a new workbook.

XlsxWriter makes an empty workbook, whose rows are then written a column at a time, which is about
ten times as fast as writing cells through it.
"""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, time
from math import isnan
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import xlsxwriter

from fibrecast.tabular.dates import SERIAL_EPOCH
from fibrecast.tabular.grid import Cell, FormattedNumber, format_cell
from fibrecast.tabular.numbers import parse_readings
from fibrecast.tabular.options import Limits, check_limit
from fibrecast.tabular.result_columns import (
    ResultBlock,
    ResultLayout,
    iter_row_spans,
    plan_results,
)
from fibrecast.tabular.table import Table
from fibrecast.tabular.xlsx_cells import (
    COLUMN_WIDTH,
    MAX_ROWS,
    ROW_NUMBER,
    ZIP64_ROW_COUNT,
    format_cell_xml,
    format_column_xml,
)

SHEET_PART = "xl/worksheets/sheet1.xml"
# A style's index is its position here, from 1.
STYLES = (
    {"bold": True},
    {"num_format": "0.0##%"},
    {"num_format": "yyyy-mm-dd"},
    {"num_format": "yyyy-mm-dd hh:mm:ss"},
)
BOLD, PERCENT, DATE, DATE_TIME = range(1, len(STYLES) + 1)
# Numbers that a spreadsheet displays as they were written, unlike the labels 007 and 1.10.
EXACT_NUMBER = {
    separator: re.compile(rf"-?(0|[1-9]\d{{0,8}})([{separator}]\d{{0,5}}[1-9])?")
    for separator in ".,"
}


def write_xlsx(
    table: Table,
    names: Sequence[str],
    blocks: Iterable[ResultBlock],
    file: IO[bytes],
    limits: Limits,
) -> None:
    """Write `table` with the results `names`, with numbers as numbers and a frozen header."""
    check_limit(table.grid.row_count, MAX_ROWS, "rows in a workbook; request CSV")
    layout = plan_results(table, names, len(table.grid.columns))
    frozen_row_count = table.header.body_start if table.header.name_rows else 0
    empty = _create_empty_workbook("Predictions", max(layout.indices) + 1, frozen_row_count)
    rows_xml = _iter_rows_xml(table, layout, blocks)
    _fill_workbook(empty, rows_xml, file, limits, table.grid.row_count > ZIP64_ROW_COUNT)


def write_xlsx_rows(rows: Sequence[Sequence[Cell]]) -> bytes:
    """Return a workbook of `rows`, of which the first is the header."""
    rows_xml = (
        _format_row_xml(
            number,
            "".join(format_cell_xml(index, *_convert_cell(cell)) for index, cell in enumerate(row)),
            is_header=number == 1,
        )
        for number, row in enumerate(rows, 1)
    )
    file = io.BytesIO()
    _fill_workbook(
        _create_empty_workbook("Sheet1", len(rows[0]), 1), rows_xml, file, Limits(), False
    )
    return file.getvalue()


def _create_empty_workbook(name: str, column_count: int, frozen_row_count: int) -> io.BytesIO:
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet(name)
        sheet.set_column(0, column_count - 1, COLUMN_WIDTH)
        if frozen_row_count:
            sheet.freeze_panes(frozen_row_count, 0)
        for index, style in enumerate(STYLES):  # Only a style that a cell uses is saved.
            sheet.write_blank(0, index, None, book.add_format(style))
    return file


def _fill_workbook(
    empty: io.BytesIO, rows_xml: Iterable[str], file: IO[bytes], limits: Limits, is_large: bool
) -> None:
    with ZipFile(empty) as source, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as target:
        for name in source.namelist():
            if name != SHEET_PART:
                target.writestr(name, source.read(name))
                continue
            head, _, rest = source.read(name).partition(b"<sheetData>")
            with target.open(name, "w", force_zip64=is_large) as part:
                byte_count = part.write(re.sub(rb"<dimension [^>]*>", b"", head) + b"<sheetData>")
                for xml in rows_xml:
                    byte_count += part.write(xml.encode(errors="replace"))
                    check_limit(byte_count, limits.max_output_bytes, "bytes with its results")
                part.write(rest[rest.index(b"</sheetData>") :])


def _format_row_xml(number: int, cells_xml: str, *, is_header: bool) -> str:
    if is_header:
        cells_xml = cells_xml.replace(' t="inlineStr"><is>', f' s="{BOLD}" t="inlineStr"><is>')
    return f'<row r="{number}">{cells_xml.replace(ROW_NUMBER, str(number))}</row>'


def _iter_rows_xml(
    table: Table, layout: ResultLayout, blocks: Iterable[ResultBlock]
) -> Iterator[str]:
    grid = table.grid
    number_columns = {
        column.index
        for column in table.columns
        if column.status == "mapped" and table.schema.targets[str(column.field)].is_numeric
    }
    for span in iter_row_spans(table, layout, blocks):
        columns = {}
        for index, column in enumerate(grid.columns):
            codes, inverse = np.unique(column.codes[span.start : span.stop], return_inverse=True)
            values = [column.values[code] for code in codes.tolist()]
            if grid.dialect:
                values = [
                    _convert_text(table, str(text), index in number_columns) for text in values
                ]
            cells = [format_cell_xml(index, *_convert_cell(value)) for value in values]
            columns[index] = np.array(cells, object)[inverse]
        for index, array in zip(layout.indices, span.columns, strict=True):
            results = np.array(format_column_xml(index, array), object)
            columns[index] = np.where(span.written, results, columns.get(index, ""))
        rows = map(
            "".join, zip(*(columns[index].tolist() for index in sorted(columns)), strict=True)
        )
        is_header = span.start == table.header.main_row
        yield "".join(
            _format_row_xml(number, row, is_header=is_header)
            for number, row in enumerate(rows, span.start + 1)
            if row
        )


def _convert_cell(cell: Cell) -> tuple[object, int | None]:
    """Return the value and the style that `cell` has in a workbook."""
    if isinstance(cell, FormattedNumber) and cell.unit == "%":
        return cell.value / 100, PERCENT
    if isinstance(cell, date):
        moment = cell if isinstance(cell, datetime) else datetime.combine(cell, time())
        days = (moment.replace(tzinfo=None) - SERIAL_EPOCH).total_seconds() / 86_400
        return days, DATE if days.is_integer() else DATE_TIME
    return (cell if isinstance(cell, float) else format_cell(cell)), None


def _convert_text(table: Table, text: str, is_number_column: bool) -> float | str:
    """Return the number that `text` certainly is, and otherwise the text."""
    separator, is_certain = table.decimal
    if not is_number_column and not EXACT_NUMBER[separator or "."].fullmatch(text):
        return text
    with_point, with_comma, unit = parse_readings(text)
    values = {value for value in (with_point, with_comma) if not isnan(value)}
    if len(values) > 1 and (is_certain or (separator == "." and "." in text)):
        values = {with_point if separator == "." else with_comma}
    return values.pop() if len(values) == 1 and not unit else text
