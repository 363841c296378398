"""A sample of a column's cells, from which the mapping decides what the column can hold."""

from contextlib import suppress
from dataclasses import dataclass
from math import isnan

import numpy as np

from fibrecast.core.column_names import Designation
from fibrecast.tabular.grid import Cell, Column, FormattedNumber
from fibrecast.tabular.numbers import (
    NOT_A_NUMBER,
    NumberReadings,
    is_missing_value,
    parse_readings,
)
from fibrecast.tabular.schema import FieldSpec
from fibrecast.tabular.units import Unit, find_unit

SAMPLE_SIZE = 64


def read_cell(cell: Cell) -> NumberReadings:
    """Return the readings of any cell as a number."""
    if isinstance(cell, str):
        return parse_readings(cell)
    if isinstance(cell, float | int):
        return NumberReadings(cell, cell)
    if isinstance(cell, FormattedNumber):
        return NumberReadings(cell.value, cell.value, cell.unit)
    return NOT_A_NUMBER


@dataclass(frozen=True)
class Sample:
    """Distinct cells of a column, without missing values. `unit` is one that a cell states."""

    cells: list[Cell]
    numbers: list[float]
    unit: Unit | None

    @property
    def texts(self) -> list[str]:
        """The cells that hold text."""
        return [cell for cell in self.cells if isinstance(cell, str)]

    def list_in_range(self, spec: FieldSpec, unit: Unit | None) -> list[bool]:
        """Return whether each number, taken in `unit`, is within the limits of `spec`."""
        factor = unit.factor / spec.base_unit.factor if unit else 1
        return [spec.minimum <= number * factor <= spec.maximum for number in self.numbers]

    def excludes(self, spec: FieldSpec, unit: Unit | None) -> bool:
        """Return whether the unit or the numbers show that the column is not the field `spec`."""
        unit = unit or self.unit
        if not spec.is_numeric:
            return bool(spec.choices) and len(self.numbers) >= len(self.cells)
        if unit is None:
            is_count = not spec.needs_unit and spec.maximum > 1
            return is_count and bool(self.numbers) and not any(self.list_in_range(spec, None))
        return not spec.accepts_unit(unit) or not any(self.list_in_range(spec, unit))

    def count_designations(self, designation: Designation) -> int:
        """Return the number of texts that are valid designations."""
        count = 0
        for text in self.texts:
            with suppress(ValueError):
                count += designation.parse(text) is not None
        return count

    def list_designated_fields(self, designation: Designation) -> list[set[str]]:
        """Return the fields that each text determines. Text that excludes its row counts as all."""
        fields = []
        for text in self.texts:
            try:
                fields.append(set(designation.parse(text) or ()))
            except ValueError:
                fields.append(set(designation.fields))
        return fields


def take_sample(column: Column, body_start: int) -> Sample:
    """Sample the rows of `column` from `body_start` on."""
    cells: list[Cell] = []
    if column.numbers is not None:
        cells += column.numbers[~np.isnan(column.numbers)][:SAMPLE_SIZE].tolist()
    for code in np.flatnonzero(np.bincount(column.codes[body_start:])):
        value = column.values[code]
        if not isinstance(value, str) or not is_missing_value(value):
            cells.append(value)
            if len(cells) >= SAMPLE_SIZE:
                break
    numbers, units = [], []
    for with_point, with_comma, unit_text in map(read_cell, cells):
        unit = find_unit(unit_text) if unit_text else None
        if unit or not unit_text:
            numbers += [number for number in {with_point, with_comma} if not isnan(number)]
            units += [unit] if unit else []
    return Sample(cells, numbers, units[0] if units else None)
