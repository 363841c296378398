"""Opening a workbook of any format, and the conversions that the formats share."""

import io
import re
from collections.abc import Iterator, Mapping
from typing import Any
from zipfile import ZipFile

from python_calamine import CalamineSheet, CellError

from fibrecast.core.errors import InputError
from fibrecast.tabular.grid import Cell, FormattedNumber, Grid, build_error_cell, build_grid
from fibrecast.tabular.options import Limits, build_file_error, check_limit
from fibrecast.tabular.units import PLAIN_RATIO, find_unit

MAX_PARTS = 10_000
# In a number format: quoted text, an escaped character, a padding character, or a [code].
FORMAT_LITERAL = re.compile(r'"([^"]*)"|\\(.)|[_*].|\[[^\]]*\]')
CONVERTED_TYPES = frozenset({bool, int, CellError})

# What a cell's format or formula adds to its value: the unit that it displays, or a replacement.
CellAnnotations = Mapping[int, Mapping[int, "NumberFormat | Cell"]]


class NumberFormat:
    """A number format that displays a unit. A per-cent format also multiplies by 100."""

    def __init__(self, unit: str, scale: float = 1) -> None:
        self.unit, self.scale = unit, scale

    def apply(self, value: float) -> FormattedNumber:
        """Return `value` as the format displays it."""
        return FormattedNumber(float(f"{value * self.scale:.15g}"), self.unit)


PERCENT_FORMAT = NumberFormat("%", 100)


def parse_number_format(code: str) -> NumberFormat | None:
    """Return the unit that a format code displays (ECMA-376 part 1, 18.8.31), if any."""
    code = code.split(";")[0]
    if "%" in FORMAT_LITERAL.sub("", code):
        return PERCENT_FORMAT
    literal = "".join(quoted or escaped for quoted, escaped in FORMAT_LITERAL.findall(code))
    unit = find_unit(literal or code.strip("0#.,? "))
    if unit is None or unit is PLAIN_RATIO or unit.dimension in ("date", "time", "other"):
        return None
    # Each comma after the last digit divides the displayed number by 1000.
    digits = FORMAT_LITERAL.sub("", code).strip()
    return NumberFormat(unit.symbol, 1000.0 ** (len(digits.rstrip(",")) - len(digits)))


def read_workbook(data: bytes, limits: Limits, *, is_zip: bool) -> Iterator[Grid]:
    """Yield each visible worksheet of an XLSX, XLSM, ODS or XLS file."""
    try:
        if not is_zip:
            from fibrecast.tabular.xls_input import read_xls

            yield from read_xls(data, limits)
            return
        with ZipFile(io.BytesIO(data)) as archive:
            parts = archive.infolist()
            check_limit(len(parts), MAX_PARTS, "parts in a workbook")
            unpacked_size = sum(part.file_size for part in parts)
            check_limit(unpacked_size, limits.max_unpacked_bytes, "bytes once unpacked")
            if "content.xml" in archive.namelist():
                from fibrecast.tabular.ods_input import read_ods

                yield from read_ods(data, archive, limits)
            else:
                from fibrecast.tabular.xlsx_input import read_xlsx

                yield from read_xlsx(data, archive, limits)
    except InputError:
        raise
    except Exception as error:  # The parsers raise errors of many unrelated classes.
        raise build_file_error(
            f"the workbook is corrupt, encrypted or of an unsupported format ({str(error)[:100]}); "
            "save it as XLSX or CSV"
        ) from None


def read_calamine_sheet(sheet: CalamineSheet, annotations: CellAnnotations, limits: Limits) -> Grid:
    """Return the grid of `sheet`, from cell A1, with `annotations` by row and column index."""
    return build_grid(_iter_rows(sheet, annotations), limits)


def _iter_rows(sheet: CalamineSheet, annotations: CellAnnotations) -> Iterator[list[Cell]]:
    # `iter_rows` starts at the sheet's first row, but at the first column that has a value.
    padding: list[Cell] = [""] * (sheet.start[1] if sheet.start else 0)
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True) if sheet.start else iter(())
    for row_index in range(max(sheet.end[0] if sheet.end else -1, *annotations, -1) + 1):
        values = next(rows, [])
        if not CONVERTED_TYPES.isdisjoint(map(type, values)):
            values = [_convert_value(value) for value in values]
        row: list[Cell] = padding + values
        if row_index in annotations:
            for column_index, annotation in annotations[row_index].items():
                if not isinstance(annotation, NumberFormat):
                    row += [""] * (column_index + 1 - len(row))
                    row[column_index] = annotation
                elif column_index < len(row) and isinstance(value := row[column_index], float):
                    row[column_index] = annotation.apply(value)
        yield row


def _convert_value(value: Cell | CellError) -> Cell:
    if isinstance(value, CellError):
        return build_error_cell(value.value)
    if isinstance(value, bool):
        return str(value).upper()
    return float(value) if isinstance(value, int) else value
