"""Extending a sheet's ranges over new result columns, so that a sort keeps each row together."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from zipfile import ZipFile

from lxml import etree

from fibrecast.tabular.grid import CellRange, format_cell
from fibrecast.tabular.result_columns import ResultLayout, get_table_range
from fibrecast.tabular.table import Table
from fibrecast.tabular.xlsx_cells import COLUMN_WIDTH
from fibrecast.tabular.xlsx_package import (
    ATTRIBUTE,
    Element,
    find_related_parts,
    format_column_letters,
    format_range,
    parse_part,
    parse_range,
)

EXTENT = re.compile(rb"""(<(dimension|autoFilter)\s[^>]*?\bref=["'])([^"']*)""")
COLUMN_WIDTHS = re.compile(rb"(?:<cols\b[^>]*?(?:/>|>(.*?)</cols>)\s*)?(?=<sheetData\b)", re.DOTALL)


@dataclass
class TableExtension:
    """The Format-as-Table range that holds the data, once extended.

    `headers` has the header cells to write for the empty columns that the range now includes.
    """

    parts: dict[str, Element] = field(default_factory=dict)
    headers: dict[int, str] = field(default_factory=dict)
    is_blocked: bool = False


def load_list_objects(archive: ZipFile, sheet_part: str) -> dict[str, Element]:
    """Return a sheet's Format-as-Table ranges, by part."""
    parts = find_related_parts(archive, sheet_part, "table").values()
    return {part: parse_part(archive, part) for part in parts}


def find_first_free_column(table: Table, list_objects: Mapping[str, Element]) -> int:
    """Return the first column right of all values, formulas and ranges beside the table's rows."""
    assert table.grid.sheet
    cells = get_table_range(table)
    ranges = [
        cells,
        *table.grid.sheet.merged_ranges,
        *(parse_range(element.get("ref", "")) for element in list_objects.values()),
    ]
    beside = [
        each.right for each in ranges if each.top <= cells.bottom and each.bottom >= cells.top
    ]
    formula_columns = [
        index
        for index, rows in table.grid.sheet.formula_rows.items()
        if index > cells.right and any(cells.top <= row <= cells.bottom for row in rows)
    ]
    return max(beside + formula_columns) + 1


def extend_list_object(
    table: Table, layout: ResultLayout, list_objects: Mapping[str, Element]
) -> TableExtension:
    """Add the result columns to the range that holds the table, unless something is in the way."""
    assert table.grid.sheet
    main_row, last_index = table.header.main_row, max(layout.indices)
    first_field = next(column.index for column in table.columns if column.status == "mapped")
    first_row = int(table.row_indices[0])
    ranges = {part: parse_range(element.get("ref", "")) for part, element in list_objects.items()}
    first_cell = CellRange(first_field, first_row, first_field, first_row)
    part = next((part for part, cells in ranges.items() if cells.intersects(first_cell)), None)
    if part is None:
        return TableExtension()
    element, cells = list_objects[part], ranges[part]
    columns = element.find("{*}tableColumns")
    headers = dict(zip(layout.indices, layout.headers, strict=True))
    added = CellRange(cells.right + 1, cells.top, last_index, cells.bottom)
    obstacles = [*ranges.values(), *table.grid.sheet.merged_ranges]
    if columns is None or cells.top != main_row or element.get("headerRowCount") == "0":
        return TableExtension(is_blocked=last_index > cells.right)
    for index, column in enumerate(columns, cells.left):
        if index in headers:
            column.set("name", headers[index])
    extension = TableExtension({part: element})
    if last_index <= cells.right:
        return extension
    row = table.grid.get_row(main_row)
    names = {}
    for index in range(added.left, added.right + 1):
        cell = headers.get(index, row[index] if index < len(row) else "")
        names[index] = format_cell(cell) or f"Column{index + 1}"
        has_formula = main_row in table.grid.sheet.formula_rows.get(index, ())
        extension.is_blocked |= not isinstance(cell, str) or has_formula or "\n" in names[index]
    all_names = [column.get("name", "") for column in columns] + list(names.values())
    extension.is_blocked |= (
        len({name.lower() for name in all_names}) < len(all_names)
        or element.get("tableType", "worksheet") != "worksheet"
        or any(added.intersects(other) for other in obstacles)
    )
    if not extension.is_blocked:
        extension.headers = {
            index: name
            for index, name in names.items()
            if index not in headers and name != format_cell(row[index] if index < len(row) else "")
        }
        _append_columns(element, columns, list(names.values()), last_index)
    return extension


def extend_sheet_ranges(chunk: bytes, layout: ResultLayout, header_rows: Sequence[int]) -> bytes:
    """Extend the sheet's dimension and filter, and give the new columns a readable width."""

    def extend_range(extent: re.Match[bytes]) -> bytes:
        cells = parse_range(extent[3].decode())
        if extent[2] == b"autoFilter" and cells.top not in header_rows:
            return extent[0]
        return (
            extent[1]
            + format_range(cells._replace(right=max(cells.right, *layout.indices))).encode()
        )

    if not layout.new_indices or not re.search(rb"<(?:dimension|autoFilter|sheetData)\b", chunk):
        return chunk
    first, last = layout.new_indices[0] + 1, layout.new_indices[-1] + 1
    chunk = EXTENT.sub(extend_range, chunk)
    return COLUMN_WIDTHS.sub(lambda widths: _set_widths(widths[1] or b"", first, last), chunk, 1)


def extend_filter_name(
    workbook: Element, sheet_name: str, layout: ResultLayout, header_rows: Sequence[int]
) -> bool:
    """Extend the hidden name that mirrors the sheet's filter; return whether there is one."""
    sheet_names = [sheet.get("name") for sheet in workbook.iterfind("{*}sheets/{*}sheet")]
    for element in workbook.iterfind(
        "{*}definedNames/{*}definedName[@name='_xlnm._FilterDatabase']"
    ):
        prefix, _, reference = (element.text or "").rpartition("!")
        cells = parse_range(reference)
        is_own = element.get("localSheetId") == str(sheet_names.index(sheet_name))
        if is_own and cells.top in header_rows and cells.right < max(layout.indices):
            left, right = map(format_column_letters, (cells.left, max(layout.indices)))
            element.text = f"{prefix}!${left}${cells.top + 1}:${right}${cells.bottom + 1}"
            return True
    return False


def _append_columns(element: Element, columns: Element, names: list[str], last_index: int) -> None:
    last_id = max(int(column.get("id", 0)) for column in columns)
    for identifier, name in enumerate(names, last_id + 1):
        etree.SubElement(columns, columns[0].tag, id=str(identifier), name=name)
    columns.set("count", str(len(columns)))
    for ranged in [element, *element.iter("{*}autoFilter", "{*}sortState")]:
        cells = parse_range(ranged.get("ref", ""))
        ranged.set("ref", format_range(cells._replace(right=last_index)))


def _set_widths(xml: bytes, first: int, last: int) -> bytes:
    """Return a `cols` element in which columns `first` to `last`, from 1, are visible."""
    spans = [(first, last, b' width="%d" customWidth="1"' % COLUMN_WIDTH)]
    for tag in re.findall(rb"<col\b[^>]*>", xml):
        attributes = {name: double or single for name, double, single in ATTRIBUTE.findall(tag)}
        low, high = int(attributes.pop(b"min", 1)), int(attributes.pop(b"max", 1))
        others = b"".join(b' %b="%b"' % attribute for attribute in attributes.items())
        spans += [(low, min(high, first - 1), others), (max(low, last + 1), high, others)]
    columns = (b'<col min="%d" max="%d"%b/>' % span for span in sorted(spans) if span[0] <= span[1])
    return b"<cols>%b</cols>" % b"".join(columns)
