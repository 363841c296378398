"""Reading ODS workbooks (OpenDocument 1.3, part 3, chapter 9).

python-calamine reads the values. It reports no units, merged cells, error values or hidden sheets,
and expands repeated rows without a useful limit, so `content.xml` is scanned for these first.
"""

import io
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from xml.parsers import expat
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from fibrecast.tabular.grid import (
    UNCALCULATED,
    Cell,
    CellRange,
    Grid,
    SheetSource,
    build_error_cell,
    fill_merged_cells,
)
from fibrecast.tabular.options import Limits, check_limit
from fibrecast.tabular.workbook_input import (
    PERCENT_FORMAT,
    NumberFormat,
    parse_number_format,
    read_calamine_sheet,
)
from fibrecast.tabular.xlsx_package import parse_part

ERROR_CELL = build_error_cell("#N/A")
# The characters of text that a workbook may have, per cell of its limit.
CHARACTERS_PER_CELL = 16


@dataclass
class _SheetScan:
    row_count: int = 0
    column_count: int = 0
    annotations: defaultdict[int, dict[int, NumberFormat | Cell]] = field(
        default_factory=lambda: defaultdict(dict)
    )
    merged_ranges: list[CellRange] = field(default_factory=list)
    # The index at which each run of columns ends, and the run's default cell style.
    column_styles: list[tuple[int, str]] = field(default_factory=list)


def read_ods(data: bytes, archive: ZipFile, limits: Limits) -> Iterator[Grid]:
    """Yield each visible sheet."""
    scanner = _Scanner(limits)
    for part in "styles.xml", "content.xml":
        if part in archive.namelist():
            with archive.open(part) as file:
                scanner.create_parser().ParseFile(file)
    active_name = _find_active_sheet(archive)
    with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
        for metadata in book.sheets_metadata:
            if metadata.visible == SheetVisibleEnum.Visible:
                scan = scanner.sheets[metadata.name]
                sheet = book.get_sheet_by_name(metadata.name, load_merged_cells=False)
                grid = read_calamine_sheet(sheet, scan.annotations, limits)
                source = SheetSource(metadata.name, is_active=metadata.name == active_name)
                grid = fill_merged_cells(grid, scan.merged_ranges, limits)
                yield replace(grid, format="ods", sheet=source)


def _find_active_sheet(archive: ZipFile) -> str | None:
    if "settings.xml" not in archive.namelist():
        return None
    items = parse_part(archive, "settings.xml").iter("{*}config-item")
    return next((item.text for item in items if "ActiveTable" in item.values()), None)


class _Scanner:
    """Handles the elements by their customary prefixes, as python-calamine does."""

    def __init__(self, limits: Limits) -> None:
        self.sheets: dict[str, _SheetScan] = {}
        self._limits, self._sheet = limits, _SheetScan()
        self._cell_count = self._row_index = self._row_repeats = self._column_index = 0
        self._text_length = 0
        self._cell_repeats = 1
        self._untyped_cells: list[tuple[int, int]] = []
        self._number_style: str | None = None
        self._literals = defaultdict[str, str](str)
        self._formats: dict[str, NumberFormat | None] = {}

    def create_parser(self) -> expat.XMLParserType:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start_element
        parser.CharacterDataHandler = self._add_text
        parser.StartDoctypeDeclHandler = self._reject_doctype
        return parser

    def _reject_doctype(self, *_: object) -> None:
        raise ValueError("a part has a document type declaration")

    def _add_text(self, text: str) -> None:
        if self._number_style:
            self._literals[self._number_style] += text[:40]
        self._count_text(len(text))

    def _count_text(self, length: int) -> None:
        self._text_length += length * self._cell_repeats
        if length:
            limit = self._limits.max_workbook_cells * CHARACTERS_PER_CELL
            check_limit(self._text_length, limit, "characters in a workbook")

    def _start_element(self, name: str, attributes: dict[str, str]) -> None:
        if not name.startswith("number:"):
            self._number_style = None
        match name:
            case "table:table-cell" | "table:covered-table-cell":
                self._start_cell(attributes)
            case "table:table-row":
                self._row_index += self._row_repeats
                self._row_repeats = _get_count(attributes, "table:number-rows-repeated")
                self._column_index = 0
            case "text:p":  # A formula whose result is empty text has a paragraph but no type.
                while self._untyped_cells:
                    row_index, column_index = self._untyped_cells.pop()
                    del self._sheet.annotations[row_index][column_index]
            case "text:s":
                self._count_text(_get_count(attributes, "text:c"))
            case "table:table-column":
                styles = self._sheet.column_styles
                stop = _get_count(attributes, "table:number-columns-repeated")
                style = attributes.get("table:default-cell-style-name", "")
                if len(styles) < self._limits.max_columns:
                    styles.append((stop + (styles[-1][0] if styles else 0), style))
            case "table:table":
                self._cell_count += self._sheet.row_count * self._sheet.column_count
                self._sheet = self.sheets[attributes.get("table:name", "")] = _SheetScan()
                self._row_index = self._row_repeats = 0
            case "number:number-style":
                self._number_style = attributes.get("style:name")
            case "style:style" if literal := self._literals.get(
                attributes.get("style:data-style-name", "")
            ):
                # Escaped, not quoted, because the inch mark is a quotation mark.
                code = "0" + "".join(f"\\{character}" for character in literal.strip()[:40])
                self._formats[attributes.get("style:name", "")] = parse_number_format(code)
            case _ if name.startswith("number:") and name.endswith("-style"):
                self._number_style = None

    def _start_cell(self, attributes: dict[str, str]) -> None:
        sheet, first_column = self._sheet, self._column_index
        self._column_index += _get_count(attributes, "table:number-columns-repeated")
        value_type = attributes.get("office:value-type")
        self._cell_repeats, self._untyped_cells = 1, []
        if (
            value_type is None
            and "table:formula" not in attributes
            and "office:value" not in attributes
        ):
            return
        self._cell_repeats = self._row_repeats * (self._column_index - first_column)
        sheet.row_count = self._row_index + self._row_repeats
        sheet.column_count = max(sheet.column_count, self._column_index)
        self._limits.check_extent(sheet.row_count, sheet.column_count)
        cell_count = self._cell_count + sheet.row_count * sheet.column_count
        # python-calamine also keeps each cell's formula, and all sheets at once.
        check_limit(cell_count, self._limits.max_workbook_cells // 2, "cells in an ODS workbook")
        self._count_text(len(attributes.get("office:string-value", "")))
        if (span := _get_count(attributes, "table:number-rows-spanned")) > 1:
            sheet.merged_ranges.append(
                CellRange(first_column, self._row_index, first_column, self._row_index + span - 1)
            )
        for column_index in range(first_column, self._column_index):
            if annotation := self._find_annotation(attributes, value_type, column_index):
                for row_index in range(self._row_index, sheet.row_count):
                    sheet.annotations[row_index][column_index] = annotation
                    if annotation is UNCALCULATED:
                        self._untyped_cells.append((row_index, column_index))

    def _find_annotation(
        self, attributes: dict[str, str], value_type: str | None, column_index: int
    ) -> NumberFormat | Cell | None:
        if attributes.get("calcext:value-type") == "error":
            return ERROR_CELL
        if value_type == "percentage":
            return PERCENT_FORMAT
        if value_type is None and "office:value" not in attributes:
            return UNCALCULATED
        if not self._formats:
            return None
        defaults = (style for stop, style in self._sheet.column_styles if column_index < stop)
        return self._formats.get(attributes.get("table:style-name") or next(defaults, ""))


def _get_count(attributes: dict[str, str], name: str) -> int:
    return max(1, int(attributes.get(name, 1)))
