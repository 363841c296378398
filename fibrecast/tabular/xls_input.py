"""Reading XLS workbooks, with xlrd, because python-calamine does not report number formats."""

import io
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import timedelta

import xlrd

from fibrecast.tabular.grid import (
    Cell,
    CellRange,
    Grid,
    SheetSource,
    build_error_cell,
    build_grid,
    fill_merged_cells,
)
from fibrecast.tabular.options import Limits, check_limit
from fibrecast.tabular.workbook_input import NumberFormat, parse_number_format


def read_xls(data: bytes, limits: Limits) -> Iterator[Grid]:
    """Yield each visible worksheet."""
    with xlrd.open_workbook(
        file_contents=data,
        formatting_info=True,
        on_demand=True,
        ragged_rows=True,
        logfile=io.StringIO(),
    ) as book:
        formats = {
            index: parse_number_format(book.format_map[style.format_key].format_str or "")
            for index, style in enumerate(book.xf_list)
            if style.format_key in book.format_map
        }
        cell_count = 0
        for index in range(book.nsheets):
            sheet = book.sheet_by_index(index)
            cell_count += sum(map(sheet.row_len, range(sheet.nrows)))
            check_limit(cell_count, limits.max_workbook_cells, "cells in a workbook")
            if not sheet.visibility:
                rows = (_convert_row(row, formats, book.datemode) for row in sheet.get_rows())
                ranges = [
                    CellRange(left, top, left, stop - 1)
                    for top, stop, left, _ in sheet.merged_cells
                ]
                grid = fill_merged_cells(build_grid(rows, limits), ranges, limits)
                source = SheetSource(sheet.name, is_active=bool(sheet.sheet_visible))
                yield replace(grid, format="xls", sheet=source)
            book.unload_sheet(index)


def _convert_row(
    row: list[xlrd.sheet.Cell], formats: Mapping[int, NumberFormat | None], date_mode: int
) -> list[Cell]:
    cells: list[Cell] = []
    for cell in row:
        match cell.ctype:
            case xlrd.XL_CELL_NUMBER if number_format := formats.get(cell.xf_index):
                cells.append(number_format.apply(cell.value))
            case xlrd.XL_CELL_DATE if 0 <= cell.value < 1:
                cells.append(timedelta(days=cell.value))
            case xlrd.XL_CELL_DATE:
                cells.append(xlrd.xldate_as_datetime(cell.value, date_mode))
            case xlrd.XL_CELL_BOOLEAN:
                cells.append("TRUE" if cell.value else "FALSE")
            case xlrd.XL_CELL_ERROR:
                cells.append(build_error_cell(xlrd.error_text_from_code.get(cell.value, "#N/A")))
            case _:
                cells.append(cell.value)
    while cells and cells[-1] == "":
        cells.pop()
    return cells
