"""Reading XLSX and XLSM workbooks.

python-calamine reads the values. It reports neither number formats nor uncalculated formulas, and
allocates a sheet's whole bounding box, so each sheet's XML is scanned for these first.
"""

import io
import re
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from zipfile import ZipFile

from python_calamine import CalamineWorkbook

from fibrecast.tabular.grid import (
    UNCALCULATED,
    Cell,
    CellRange,
    Grid,
    SheetSource,
    fill_merged_cells,
)
from fibrecast.tabular.options import Limits, check_limit
from fibrecast.tabular.workbook_input import (
    PERCENT_FORMAT,
    NumberFormat,
    parse_number_format,
    read_calamine_sheet,
)
from fibrecast.tabular.xlsx_package import (
    CHUNK_BYTES,
    find_related_parts,
    find_workbook_part,
    iter_sheet_chunks,
    list_sheets,
    parse_column_letters,
    parse_part,
    parse_range,
)

BUILTIN_PERCENT_FORMAT_IDS = ("9", "10")
FILLED_CELL = re.compile(rb'<c r="([A-Z]+\d+)"[^>]*+(?<!/)>(?!\s*</c>)')
FORMULA_CELL = re.compile(
    rb'<c r="([A-Z]+)(\d+)"([^>]*+)>\s*<f\b[^>]*+>(?:[^<]*</f>)?\s*(?:<v\b[^>]*+>([^<]*)|(<is>))?'
)
MERGED_RANGE = re.compile(rb"""<mergeCell\s[^>]*?ref\s*=\s*["']([A-Z]+\d+:[A-Z]+\d+)""")
SHARED_STRING = re.compile(rb"<(?:\w+:)?si(?=[\s/>])")
SHARED_REFERENCE = re.compile(
    rb' t="s"[^>]*+>(?:\s*<f\b[^>]*+>(?:[^<]*</f>)?)?\s*<v[^>]*>\s*(\d{1,9})'
)
INLINE_TEXT = re.compile(rb"<(?:t(?:\s[^>]*)?>|v>(?=[^<]{24}))([^<]+)")
DIGITS = b"0123456789"
LETTERS = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ"
# A text of this length costs as much memory as one distinct value.
BYTES_PER_VALUE = 64
BYTES_PER_CELL = 80
ALLOCATION_BYTES = 16


@dataclass
class _SheetScan:
    row_count: int = 0
    column_count: int = 0
    cell_count: int = 0
    text_bytes: int = 0
    annotations: defaultdict[int, dict[int, NumberFormat | Cell]] = field(
        default_factory=lambda: defaultdict(dict)
    )
    formula_rows: defaultdict[int, array[int]] = field(
        default_factory=lambda: defaultdict(partial(array, "i"))
    )
    merged_ranges: list[CellRange] = field(default_factory=list)


def read_xlsx(data: bytes, archive: ZipFile, limits: Limits) -> Iterator[Grid]:
    """Yield each visible worksheet."""
    workbook_part = find_workbook_part(archive)
    workbook = parse_part(archive, workbook_part)
    calculation = workbook.find("{*}calcPr")
    # A program that cannot calculate writes 0 as each result, and asks for a calculation on load.
    distrusts_zero = calculation is not None and calculation.get("fullCalcOnLoad") in ("1", "true")
    formats = _read_number_formats(archive, workbook_part)
    shared_sizes = _measure_shared_strings(archive, workbook_part, limits)
    has_macros = b"macroEnabled" in archive.read("[Content_Types].xml")
    cell_count = 0
    with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
        for entry in list_sheets(archive, workbook_part, workbook):
            if not entry.is_visible:
                continue
            scan = _SheetScan()
            for chunk in iter_sheet_chunks(archive, entry.part):
                _scan_extent(chunk, scan)
                limits.check_extent(scan.row_count, scan.column_count)
                scan.text_bytes += _measure_text(chunk, shared_sizes)
                sheet_cell_count = max(scan.cell_count, scan.row_count * scan.column_count)
                sheet_cell_count += scan.text_bytes // BYTES_PER_CELL
                check_limit(
                    cell_count + sheet_cell_count,
                    limits.max_workbook_cells,
                    "cells in a workbook; look for a stray cell, or save the sheet as CSV",
                )
                _scan_annotations(chunk, scan, formats, distrusts_zero)
                check_limit(
                    2 * len(scan.annotations) + len(scan.merged_ranges),
                    limits.max_distinct_values,
                    "formatted or merged cells",
                )
            cell_count += sheet_cell_count
            sheet = book.get_sheet_by_name(entry.name, load_merged_cells=False)
            grid = read_calamine_sheet(sheet, scan.annotations, limits)
            del sheet
            yield replace(
                fill_merged_cells(grid, scan.merged_ranges, limits),
                format="xlsm" if has_macros else "xlsx",
                sheet=SheetSource(
                    entry.name,
                    entry.is_active,
                    data,
                    entry.part,
                    dict(scan.formula_rows),
                    scan.merged_ranges,
                ),
            )


def _read_number_formats(archive: ZipFile, workbook_part: str) -> dict[bytes, NumberFormat]:
    """Return the format of each style index that displays a unit."""
    formats = {}
    for part in find_related_parts(archive, workbook_part, "styles").values():
        styles = parse_part(archive, part)
        formats_by_id: dict[str | None, NumberFormat | None] = dict.fromkeys(
            BUILTIN_PERCENT_FORMAT_IDS, PERCENT_FORMAT
        )
        for element in styles.iterfind("{*}numFmts/{*}numFmt"):
            formats_by_id[element.get("numFmtId")] = parse_number_format(
                element.get("formatCode", "")
            )
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
            if number_format := formats_by_id.get(style.get("numFmtId")):
                formats[b"%d" % index] = number_format
    return formats


def _measure_shared_strings(archive: ZipFile, workbook_part: str, limits: Limits) -> array[int]:
    """Return the size of each shared string's XML. python-calamine loads them all on opening."""
    sizes = array("q", [0])  # The first entry collects the XML before the first string.
    for part in find_related_parts(archive, workbook_part, "sharedStrings").values():
        value_count = archive.getinfo(part).file_size // BYTES_PER_VALUE
        check_limit(value_count, limits.max_distinct_values, "distinct values")
        with archive.open(part) as file:
            pending = b""
            while block := file.read(CHUNK_BYTES):
                # A tag that the block's end splits is kept for the next block.
                head, separator, tail = (pending + block).rpartition(b">")
                first, *others = SHARED_STRING.split(head + separator)
                sizes[-1] += len(first)
                sizes.extend(map(len, others))
                pending = tail
                check_limit(len(sizes), limits.max_distinct_values, "distinct values")
    return sizes[1:]


def _measure_text(chunk: bytes, shared_sizes: array[int]) -> int:
    """Return the memory of the cells' text, once in python-calamine and once in Python."""
    sizes = list(map(len, INLINE_TEXT.findall(chunk)))
    if shared_sizes and b't="s"' in chunk:
        indices = map(int, SHARED_REFERENCE.findall(chunk))
        sizes += [shared_sizes[index] for index in indices if index < len(shared_sizes)]
    return 2 * sum(sizes) + len(sizes) * ALLOCATION_BYTES


def _scan_extent(chunk: bytes, scan: _SheetScan) -> None:
    if references := FILLED_CELL.findall(chunk):
        text = b" ".join(references)
        columns = map(parse_column_letters, set(text.translate(None, DIGITS).split()))
        rows = map(int, set(text.translate(None, LETTERS).split()))
        scan.column_count = max(scan.column_count, max(columns) + 1)
        scan.row_count = max(scan.row_count, *rows)
        scan.cell_count += len(references)


def _scan_annotations(
    chunk: bytes, scan: _SheetScan, formats: Mapping[bytes, NumberFormat], distrusts_zero: bool
) -> None:
    if formats:
        pattern = rb'<c r="([A-Z]+)(\d+)"[^>]*?\ss="(%b)"[^>]*+(?<!/)>' % b"|".join(formats)
        for letters, number, style in re.findall(pattern, chunk):
            scan.annotations[int(number) - 1][parse_column_letters(letters)] = formats[style]
    if b"<f" in chunk:
        for letters, number, attributes, value, inline_text in FORMULA_CELL.findall(chunk):
            row_index, column_index = int(number) - 1, parse_column_letters(letters)
            scan.formula_rows[column_index].append(row_index)
            is_text = inline_text or b't="str"' in attributes
            if (not value and not is_text) or (distrusts_zero and value.strip() == b"0"):
                scan.annotations[row_index][column_index] = UNCALCULATED
    for reference in MERGED_RANGE.findall(chunk):
        scan.merged_ranges.append(parse_range(reference.decode()))
