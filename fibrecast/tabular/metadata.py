"""Reading the fields that rows above a header state."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from math import isnan

from fibrecast.tabular.grid import Cell, Grid, format_cell
from fibrecast.tabular.header_text import interpret_header
from fibrecast.tabular.names import MAX_NAME_LENGTH
from fibrecast.tabular.numbers import DecimalSeparator
from fibrecast.tabular.options import build_file_error
from fibrecast.tabular.samples import read_cell
from fibrecast.tabular.schema import FieldSpec, Schema
from fibrecast.tabular.units import Unit, find_unit

MAX_STATEMENT_CELLS = 20
NAME_AND_VALUE = re.compile(r"([^:=]+)[:=](.*\S.*)", re.DOTALL)


def read_metadata(
    grid: Grid, rows: Iterable[int], schema: Schema, separator: DecimalSeparator | None
) -> dict[str, float | str]:
    """Return the value of each field that `rows` state, with numbers in the field's unit.

    Raises:
        InputError: If a number has no usable unit, or a field has two different values.
    """
    fields: dict[str, float | str] = {}
    for row in rows:
        location = f"row {grid.first_row_number + row}"
        for label, cell, unit_cell in _iter_entries(grid.get_row(row)):
            meaning = interpret_header(schema, (label,), unit_cell)
            if len(meaning.targets) != 1 or meaning.targets[0] not in schema.fields:
                continue
            spec = schema.fields[meaning.targets[0]]
            value: float | str | None = format_cell(cell).strip()
            if spec.is_numeric:
                if not read_cell(cell).is_number:
                    continue
                unit = None if meaning.unknown_unit else meaning.unit
                if spec.name in schema.names.assumed_units or not spec.needs_unit:
                    unit = unit or spec.base_unit
                value = _convert_number(cell, spec, unit, separator)
            if value is None:
                raise build_file_error(
                    f"{location} gives {spec.name} as {format_cell(cell)[:40]!r}, whose unit or "
                    f"decimal separator is unclear; write it as in '{spec.name}, 150.0'"
                )
            if fields.setdefault(spec.name, value) != value and spec.is_numeric:
                raise build_file_error(f"{location} gives a second value for {spec.name}")
    return fields


def list_stated_fields(row: list[Cell], schema: Schema) -> set[str]:
    """Return the fields that a row outside the table names with a value, or designates."""
    fields = set[str]()
    for label, _, unit_cell in _iter_entries(row[:MAX_STATEMENT_CELLS]):
        fields.update(interpret_header(schema, (label,), unit_cell).candidates)
    for designation in schema.evident_designations.values():
        for cell in filter(None, row[:MAX_STATEMENT_CELLS]):
            with suppress(ValueError):
                fields.update(designation.parse(format_cell(cell)) or ())
    return fields


def _iter_entries(row: list[Cell]) -> Iterator[tuple[str, Cell, str]]:
    """Yield the label, the value and the unit of `label: value` and `label, value, unit`."""
    cells = [cell for cell in row if format_cell(cell).strip()]
    texts = [format_cell(cell).strip() for cell in cells] + ["", ""]
    for index, cell in enumerate(cells):
        if not isinstance(cell, str):
            continue
        following, second = texts[index + 1 : index + 3]
        if entry := NAME_AND_VALUE.fullmatch(cell[:MAX_NAME_LENGTH]):
            yield entry[1], entry[2].strip(), following if find_unit(following) else ""
        elif find_unit(following) and second:
            yield cell, cells[index + 2], following
        elif following:
            yield cell, cells[index + 1], second if find_unit(second) else ""


def _convert_number(
    cell: Cell, spec: FieldSpec, unit: Unit | None, separator: DecimalSeparator | None
) -> float | None:
    with_point, with_comma, unit_text = read_cell(cell)
    unit = find_unit(unit_text) if unit_text else unit
    if unit is None or not spec.accepts_unit(unit):
        return None
    factor = unit.factor / spec.base_unit.factor
    values = {number * factor for number in (with_point, with_comma) if not isnan(number)}
    if len(values) > 1:
        values = {value for value in values if spec.minimum <= value <= spec.maximum} or values
    if len(values) > 1 and separator:
        return (with_point if separator == "." else with_comma) * factor
    return values.pop() if len(values) == 1 else None
