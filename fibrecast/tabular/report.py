"""The mapping of a table as JSON, for the API and the page, and as text for the terminal."""

from typing import Literal, TypedDict, cast

import numpy as np

from fibrecast.core.diagnostics import Diagnostic
from fibrecast.tabular.grid import SourceFormat, format_cell
from fibrecast.tabular.mapping import ColumnMapping, ColumnStatus
from fibrecast.tabular.numbers import DecimalSeparator
from fibrecast.tabular.row_roles import RowRole
from fibrecast.tabular.samples import read_cell
from fibrecast.tabular.schema import FieldSpec
from fibrecast.tabular.table import Table
from fibrecast.tabular.units import list_unit_symbols

RoleName = Literal["blank", "metadata", "header", "units", "data", "summary", "note", "error"]

MAX_ROW_RANGES = 50
PREVIEW_DATA_ROWS = 8
MAX_PREVIEW_ROWS = 20
MAX_PREVIEW_CELLS = 4_000
MAX_PREVIEW_LENGTH = 60
MAX_PRINTED_COLUMNS = 60
MAX_PRINTED_RANGES = 12
STATUS_LABELS: dict[ColumnStatus, str] = {
    "passed_through": "passed through",
    "ignored": "ignored",
    "result": "earlier result",
    "unresolved": "UNRESOLVED",
}


class MappedColumn(TypedDict):
    """One column. `number` counts from 1, as `#N` does in an override."""

    number: int
    header: str
    status: ColumnStatus
    field: str | None
    unit: str | None
    candidates: list[str]


class RowRange(TypedDict):
    """Consecutive rows of one role, by the numbers that a spreadsheet shows."""

    first: int
    last: int
    role: RoleName


class PreviewRow(TypedDict):
    """One row's cells as text, each truncated to 60 characters.

    `converted` has the value that was read from a cell, where its unit was converted, or else "".
    """

    number: int
    role: RoleName
    cells: list[str]
    converted: list[str]


class MappingTarget(TypedDict):
    """A field that a column can be mapped to, with its own unit and the units it converts."""

    name: str
    title: str
    unit: str | None
    units: list[str]


class TableMapping(TypedDict):
    """How a table was read. `rows` has the first 50 ranges, and `row_counts` covers all rows."""

    format: SourceFormat
    sheet: str | None
    encoding: str | None
    delimiter: str | None
    decimal_separator: DecimalSeparator | None
    columns: list[MappedColumn]
    rows: list[RowRange]
    row_counts: dict[str, int]
    preview: list[PreviewRow]
    fields: list[MappingTarget]
    diagnostics: list[Diagnostic]


ROLE_NAMES = cast("list[RoleName]", [*(role.name.lower() for role in RowRole), "error"])


def describe_table(table: Table, error_indices: list[int] | None = None) -> TableMapping:
    """Return the mapping of `table`. `error_indices` are the data rows that were rejected."""
    grid, roles = table.grid, table.row_roles.copy()
    rejected = list(table.errors) if error_indices is None else error_indices
    roles[table.row_indices[rejected]] = ROLE_NAMES.index("error")
    starts = np.flatnonzero(np.diff(roles.astype(int), prepend=-1))[: MAX_ROW_RANGES + 1].tolist()
    offset = grid.first_row_number
    return {
        "format": grid.format,
        "sheet": grid.sheet.name if grid.sheet else None,
        "encoding": grid.dialect.encoding if grid.dialect else None,
        "delimiter": grid.dialect.delimiter if grid.dialect else None,
        "decimal_separator": table.decimal.separator,
        "columns": list(map(_describe_column, table.columns)),
        "rows": [
            {"first": start + offset, "last": stop + offset - 1, "role": ROLE_NAMES[roles[start]]}
            for start, stop in zip(starts[:MAX_ROW_RANGES], [*starts[1:], len(roles)], strict=False)
        ],
        "row_counts": {
            ROLE_NAMES[role]: count
            for role, count in enumerate(np.bincount(roles).tolist())
            if count
        },
        "preview": [
            {
                "number": row + offset,
                "role": ROLE_NAMES[roles[row]],
                "cells": [format_cell(cell)[:MAX_PREVIEW_LENGTH] for cell in grid.get_row(row)],
                "converted": _describe_conversions(table, row),
            }
            for row in _select_preview_rows(table)
        ],
        "fields": list(map(_describe_target, table.schema.targets.values())),
        "diagnostics": [diagnostic.copy() for diagnostic in table.diagnostics],
    }


def format_mapping(mapping: TableMapping) -> str:
    """Return the source, the columns and the row roles as lines for a terminal."""
    properties = {
        "sheet": mapping["sheet"] and repr(mapping["sheet"]),
        "encoding": mapping["encoding"],
        "delimiter": mapping["delimiter"] and repr(mapping["delimiter"]),
        "decimal separator": mapping["decimal_separator"] and repr(mapping["decimal_separator"]),
    }
    details = [f"{name} {value}" for name, value in properties.items() if value]
    own_units = {field["name"]: field["unit"] for field in mapping["fields"]}
    columns = [column for column in mapping["columns"] if column["status"] != "result"]
    lines = [f"Read {', '.join([mapping['format'].upper(), *details])}"]
    for column in columns[:MAX_PRINTED_COLUMNS]:
        target = STATUS_LABELS.get(column["status"], column["field"])
        unit, own_unit = column["unit"], own_units.get(column["field"] or "")
        if unit and unit != own_unit:
            target = f"{target} ({unit} -> {'ratio' if own_unit == '-' else own_unit})"
        lines.append(f"  #{column['number']} {column['header'][:40]!r}: {target}")
    if len(columns) > MAX_PRINTED_COLUMNS:
        lines.append(f"  ... and {len(columns) - MAX_PRINTED_COLUMNS} more columns")
    ranges = [
        f"{each['first']}{f'-{each["last"]}' * (each['last'] > each['first'])} {each['role']}"
        for each in mapping["rows"]
        if each["role"] != "blank"
    ]
    if len(ranges) > MAX_PRINTED_RANGES:
        counts = ", ".join(f"{count:,} {role}" for role, count in mapping["row_counts"].items())
        ranges[MAX_PRINTED_RANGES:] = [f"... (in total {counts})"]
    lines.append(f"Rows: {', '.join(ranges)}")
    for column in columns:
        if column["status"] == "unresolved":
            override = f"#{column['number']}={column['candidates'][0]}"
            lines.append(f"To map a column: --map '{override}', '{override}:UNIT' or '#N=ignore'")
            break
    return "\n".join(lines)


def _describe_column(column: ColumnMapping) -> MappedColumn:
    return {
        "number": column.index + 1,
        "header": column.header,
        "status": column.status,
        "field": column.field,
        "unit": column.unit.symbol if column.unit else None,
        "candidates": list(column.candidates),
    }


def _describe_target(spec: FieldSpec) -> MappingTarget:
    dimension = spec.base_unit.dimension
    return {
        "name": spec.name,
        "title": spec.title or spec.name,
        "unit": spec.base_unit.symbol or None,
        "units": [] if dimension == "other" else list_unit_symbols(dimension),
    }


def _describe_conversions(table: Table, row: int) -> list[str]:
    texts = [""] * len(table.columns)
    if table.row_roles[row] != RowRole.DATA:
        return texts
    index = int(np.searchsorted(table.row_indices, row))
    for column in table.columns:
        spec = table.schema.fields.get(column.field or "")
        if column.status == "mapped" and spec and spec.is_numeric and spec.name in table.values:
            value = table.values[spec.name].item(index)
            readings = read_cell(table.grid.columns[column.index].get_cell(row))
            if readings.is_number and value == value and value not in readings[:2]:
                texts[column.index] = f"{value:.5g} {spec.base_unit.symbol.strip('-')}".strip()
    return texts


def _select_preview_rows(table: Table) -> list[int]:
    """Return the header, the first data rows, and the first rows of the other roles."""
    roles = table.row_roles
    is_other = np.isin(roles, (RowRole.METADATA, RowRole.SUMMARY, RowRole.NOTE))
    rows = [
        *np.flatnonzero(np.isin(roles[: table.header.body_start], (RowRole.HEADER, RowRole.UNITS))),
        *table.row_indices[:PREVIEW_DATA_ROWS],
        *table.row_indices[list(table.errors)[:3]],
        *np.flatnonzero(is_other)[:PREVIEW_DATA_ROWS],
    ]
    row_count = min(MAX_PREVIEW_ROWS, MAX_PREVIEW_CELLS // max(1, len(table.columns)))
    return sorted({int(row) for row in rows[:row_count]})
