"""Reading a table: source → grid → header → column mapping → row roles → typed columns.

This is the entry point for prediction, training, beams, records, plant logs and schedules.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from fibrecast.core.arrays import Indices
from fibrecast.core.diagnostics import Diagnostic, build_diagnostic
from fibrecast.core.errors import ErrorDetail, InputError, build_error_detail
from fibrecast.core.validation import MAX_ERROR_DETAILS, Request
from fibrecast.tabular.designations import apply_designation, apply_difference, is_present
from fibrecast.tabular.grid import Grid
from fibrecast.tabular.header_rows import MAX_HEADER_ROW, Header, find_header
from fibrecast.tabular.mapping import ColumnMapping, map_columns
from fibrecast.tabular.metadata import list_stated_fields, read_metadata
from fibrecast.tabular.options import DEFAULT_OPTIONS, ReadOptions
from fibrecast.tabular.row_roles import RowRole, assign_row_roles
from fibrecast.tabular.schema import Schema
from fibrecast.tabular.sources import Source, load_grid, load_grids
from fibrecast.tabular.values import (
    ColumnValues,
    DecimalChoice,
    NumberScan,
    Values,
    choose_decimal_separator,
    convert_cells,
    convert_numbers,
    scan_numbers,
)

__all__ = [
    "RowRole",
    "Source",
    "Table",
    "check_table",
    "inspect_table",
    "load_grid",
    "load_grids",
    "read_table",
]

RowErrors = Mapping[int, tuple[ErrorDetail, ...]]

MAX_COLUMN_DIAGNOSTICS = 20


@dataclass(frozen=True)
class Table:
    """A grid with its mapping. Values, errors and texts are indexed by data row, from 0."""

    grid: Grid
    schema: Schema
    header: Header
    columns: list[ColumnMapping]
    row_roles: NDArray[np.uint8]
    _scans: Mapping[int, NumberScan]
    _missing_fields: Sequence[Diagnostic]

    def __len__(self) -> int:
        return len(self.row_indices)

    @cached_property
    def row_indices(self) -> Indices:
        """The index in the grid of each data row."""
        return np.flatnonzero(self.row_roles == RowRole.DATA)

    @cached_property
    def row_numbers(self) -> Indices:
        """The number that a spreadsheet shows for each data row."""
        return self.row_indices + self.grid.first_row_number

    @cached_property
    def header_width(self) -> int:
        """The number of columns, without those that only a text file's overlong rows have."""
        if self.grid.dialect is None or not len(self):
            return len(self.grid.columns)
        lengths = self.grid.row_lengths[list(self.header.name_rows)]
        return int(lengths.max()) if len(lengths) else self._usual_row_length

    @cached_property
    def _usual_row_length(self) -> int:
        return int(np.bincount(self.grid.row_lengths[self.row_indices]).argmax())

    @cached_property
    def decimal(self) -> DecimalChoice:
        """The decimal separator of the table's text."""
        columns = self.grid.columns
        return choose_decimal_separator(
            [(scan, columns[index]) for index, scan in self._scans.items()],
            [column for index, column in enumerate(columns) if index not in self._scans],
            self.row_indices,
            self.grid.dialect,
        )

    @property
    def values(self) -> Mapping[str, Values]:
        """The values of each field that has exactly one column, or that a designation fills."""
        return self._contents[0]

    @property
    def errors(self) -> RowErrors:
        """The errors of each row that has an unreadable cell or more cells than the header."""
        return self._contents[1]

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        """The messages about the whole table, errors first."""
        by_column = [column.diagnostic for column in self.columns if column.diagnostic]
        by_column.sort(key=lambda each: ("error", "warning", "info").index(each["severity"]))
        diagnostics = [*self._iter_structure_errors(), *by_column[:MAX_COLUMN_DIAGNOSTICS]]
        if omitted := by_column[MAX_COLUMN_DIAGNOSTICS:]:
            message = f"{len(omitted):,} more columns were not read; the mapping lists them."
            diagnostics.append(
                build_diagnostic("more_columns_not_read", omitted[0]["severity"], None, message)
            )
        if self.grid.sheet and self.grid.unread_sheets:
            names = ", ".join(map(repr, self.grid.unread_sheets[:5]))
            message = (
                f"Sheet {self.grid.sheet.name!r} was read, and {names} not. To read another sheet, "
                "save it as its own file."
            )
            diagnostics.append(build_diagnostic("sheet_not_read", "warning", None, message))
        return [*diagnostics, *self._contents[2], *self._iter_unapplied_statements()]

    def get_columns(self, field: str) -> list[ColumnMapping]:
        """Return the columns that are mapped to `field`."""
        return [each for each in self.columns if each.status == "mapped" and each.field == field]

    def get_texts(self, column_index: int) -> list[str]:
        """Return the stripped text of any column."""
        texts: list[str] = self.grid.columns[column_index].format_rows(self.row_indices).tolist()
        return texts

    def read_column(self, mapping: ColumnMapping) -> ColumnValues:
        """Convert one mapped column to the type and the unit of its field."""
        assert mapping.field is not None
        spec, column = self.schema.targets[mapping.field], self.grid.columns[mapping.index]
        if not spec.is_numeric:
            return convert_cells(column, self.row_indices, spec, self.schema, mapping.unit)
        scan = self._scans.get(mapping.index) or scan_numbers(column.values)
        parse_text = partial(self._parse_designated_number, spec.name)
        return convert_numbers(
            column, scan, self.row_indices, spec, mapping.unit, self.decimal, parse_text
        )

    def read_metadata(self) -> dict[str, float | str]:
        """Return the fields that the rows above the header state, as in `Width (mm), 150`."""
        rows = np.flatnonzero(self.row_roles == RowRole.METADATA).tolist()
        return read_metadata(self.grid, rows, self.schema, self.decimal.separator)

    def assign_role(self, data_indices: Iterable[int], role: RowRole) -> Table:
        """Return a table in which the data rows at `data_indices` have `role`."""
        row_roles = self.row_roles.copy()
        row_roles[self.row_indices[list(data_indices)]] = role
        return replace(self, row_roles=row_roles)

    def get_fields(self, index: int) -> dict[str, object]:
        """Return the values of one data row as Python objects, without the missing ones."""
        fields: dict[str, object] = {}
        for name, values in self.values.items():
            value, field_type = values.item(index), self.schema.fields[name].type
            if isinstance(value, float):
                if field_type == "boolean" and value in (0, 1):
                    value = bool(value)
                elif field_type == "integer" and value.is_integer():
                    value = int(value)
            if value == value and value not in (None, ""):  # NaN differs from itself.
                fields[name] = value
        return fields

    def build_request[R: Request](self, request_type: type[R], index: int) -> R | InputError:
        """Validate one data row; return its request or its error."""
        if index in self.errors:
            return InputError(*self.errors[index])
        fields = self.get_fields(index)
        try:
            return request_type.parse(
                {name: value for name, value in fields.items() if name in request_type.model_fields}
            )
        except InputError as error:
            return error.with_traceback(None)

    def iter_requests[R: Request](
        self, request_type: type[R]
    ) -> Iterator[tuple[int, R | InputError]]:
        """Yield each data row's number, and its request or its error."""
        for index, row_number in enumerate(self.row_numbers.tolist()):
            yield row_number, self.build_request(request_type, index)

    @cached_property
    def _contents(self) -> tuple[dict[str, Values], RowErrors, list[Diagnostic]]:
        values: dict[str, Values] = {}
        errors: dict[int, tuple[ErrorDetail, ...]] = {}
        diagnostics = []

        def add_errors(details: Iterable[tuple[int, ErrorDetail]]) -> None:
            for index, detail in details:
                errors[index] = (*errors.get(index, ()), detail)

        for name in self.schema.fields:
            if len(columns := self.get_columns(name)) == 1:
                values[name], cell_errors = self.read_column(columns[0])
                add_errors(cell_errors.items())
        for difference in self.schema.differences.values():
            for mapping in self.get_columns(difference.name):
                minuends, cell_errors = self.read_column(mapping)
                add_errors(cell_errors.items())
                add_errors(apply_difference(difference, minuends.astype(float), values))
        for name, designation in self.schema.designations.items():
            for mapping in self.get_columns(name):
                details, unrecognised = apply_designation(
                    designation,
                    self.grid.columns[mapping.index],
                    self.row_indices,
                    self.schema,
                    values,
                )
                add_errors(details)
                if unrecognised and not self._has_values(values, designation.fields):
                    texts = ", ".join(repr(text[:40]) for text in unrecognised[:3])
                    message = (
                        f"In {mapping.description}, {texts} was not recognised as a "
                        f"{designation.title.lower()}, and did not affect the results."
                    )
                    diagnostics.append(
                        build_diagnostic("designation_unrecognised", "warning", name, message)
                    )
        errors.update((index, (detail,)) for index, detail in self._iter_shifted_rows())
        return values, {index: errors[index] for index in sorted(errors)}, diagnostics

    def _iter_unapplied_statements(self) -> Iterator[Diagnostic]:
        """Warn of a critical field that a title or a caption states, and that has no column."""
        absent = {name for name in self.schema.names.critical if name in self.schema.fields}
        rows = np.flatnonzero(np.isin(self.row_roles, (RowRole.METADATA, RowRole.NOTE)))
        for row in rows[:MAX_HEADER_ROW].tolist():
            if not (absent := absent - self.values.keys()):
                return
            if stated := sorted(absent & list_stated_fields(self.grid.get_row(row), self.schema)):
                message = (
                    f"Row {self.grid.first_row_number + row} may state {stated[0]}, but only "
                    "columns are read. If it does, add a column for it."
                )
                yield build_diagnostic("row_not_applied", "warning", stated[0], message)
                absent -= set(stated)

    def _has_values(self, values: Mapping[str, Values], fields: Iterable[str]) -> bool:
        """Return whether every row has each of `fields` that is critical."""
        return all(
            name in values and is_present(values[name]).all()
            for name in fields
            if name in self.schema.names.critical and name in self.schema.fields
        )

    def _parse_designated_number(self, field: str, text: str) -> float | None:
        """Read `C35/45` in a column of fck, or `4D` in a column of hooks."""
        for designation in self.schema.designations.values():
            with suppress(ValueError):
                if isinstance(value := (designation.parse(text) or {}).get(field), float | int):
                    return value
        return None

    def _iter_shifted_rows(self) -> Iterator[tuple[int, ErrorDetail]]:
        """Yield the rows of a text file whose surplus cells may have shifted the others."""
        if self.grid.dialect is None or not len(self):
            return
        lengths = self.grid.row_lengths[self.row_indices]
        width = self.header_width
        is_shifted = lengths > max(width, self._usual_row_length)
        for column in self.grid.columns[width:]:
            is_shifted |= column.filled[self.row_indices]
        details = {
            length: build_error_detail(
                "row",
                f"the row has {length} cells and the header {width}; look for a decimal comma, or "
                "for a delimiter in unquoted text",
            )
            for length in set(lengths[is_shifted].tolist())
        }
        for index in np.flatnonzero(is_shifted).tolist():
            yield index, details[lengths[index]]

    def _iter_structure_errors(self) -> Iterator[Diagnostic]:
        if not any(column.status in ("mapped", "unresolved") for column in self.columns):
            message = (
                f"no header was found in the first {MAX_HEADER_ROW} rows; map the columns, or name "
                f"them after the fields: {', '.join(self.schema.fields)}"
            )
            yield build_diagnostic("header_missing", "error", None, message)
        elif not self.grid.filled_counts[self.header.body_start :].any() or not len(self):
            yield build_diagnostic("rows_missing", "error", None, "the table has no data rows")
        else:
            yield from self._missing_fields


def inspect_table(source: Source, schema: Schema, options: ReadOptions = DEFAULT_OPTIONS) -> Table:
    """Read a table whose mapping may have errors, which its `diagnostics` list.

    Raises:
        InputError: If `source` cannot be read as a grid, or `options` is invalid.
    """
    grid = load_grid(source, schema, options)
    header = find_header(grid, schema, options.columns)
    columns, missing_fields = map_columns(grid, header, schema, options.columns)
    scans = {
        column.index: scan_numbers(grid.columns[column.index].values)
        for column in columns
        if column.status in ("mapped", "unresolved")
        and schema.targets[column.field or column.candidates[0]].is_numeric
    }
    row_roles = assign_row_roles(grid, header, schema, columns, scans)
    return Table(grid, schema, header, columns, row_roles, scans, missing_fields)


def read_table(source: Source, schema: Schema, options: ReadOptions = DEFAULT_OPTIONS) -> Table:
    """Read a file's bytes, pasted cells, a data frame or a grid.

    Raises:
        InputError: If the source is unreadable, a column is unresolved or a required one is
            missing. The `type` of each detail is the diagnostic's code.
    """
    return check_table(inspect_table(source, schema, options))


def check_table(table: Table) -> Table:
    """Return `table`; raise `InputError` if one of its diagnostics is an error."""
    errors = (
        build_error_detail("file", diagnostic["message"], diagnostic["code"])
        for diagnostic in table.diagnostics
        if diagnostic["severity"] == "error"
    )
    if details := list(islice(errors, MAX_ERROR_DETAILS)):
        raise InputError(*details)
    return table
