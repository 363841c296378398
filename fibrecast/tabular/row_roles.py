"""Assigning a role to each row of a grid."""

import re
from collections.abc import Mapping, Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from fibrecast.core.arrays import Flags
from fibrecast.tabular.grid import Column, Grid, InvalidCell, format_cell
from fibrecast.tabular.header_rows import Header
from fibrecast.tabular.header_text import interpret_header
from fibrecast.tabular.mapping import ColumnMapping
from fibrecast.tabular.options import build_file_error, check_limit
from fibrecast.tabular.schema import Schema
from fibrecast.tabular.units import PLAIN_RATIO, find_unit
from fibrecast.tabular.values import NumberScan

LABEL_END = r"\.?(?:\s*[(\[][^)\]]{0,20}[)\]]|\s*(?:%|MPa|kN))?[\s.:=]*$"
# Labels that only a statistic has.
STATISTIC = re.compile(
    r"\s*(?:(?:overall |arithmetic |grand )?(?:mean|average|avg|median|total|sum)s?(?: values?)?"
    r"|mittelwerte?|durchschnitt|summe|gemiddelde|moyenne|promedio|x̄"
    r"|st(?:andar)?d?\.? ?(?:dev(?:iation)?|abw(?:eichung)?)(?:\.[sp])?|std|variance|écart[- ]type"
    r"|coeff?(?:icient)?\.? (?:of )?var(?:iation)?|variationskoeffizient"
    r"|characteristic(?: values?| strengths?)?|charakteristischer? wert"
    r"|5 ?%[- ]?(?:fra[ck]|quan)tile?"
    rf"){LABEL_END}",
    re.IGNORECASE,
)
# Labels that a mix or a specimen may also have.
SHORT_STATISTIC = re.compile(
    r"\s*(?:n|count|anzahl|s\.?d|c\.?o\.?v|cv|σ|μ|mw|ave|moy|mittel|m[eé]dia|[ø⌀∅]"
    rf"|min(?:imum)?|max(?:imum)?|f_?r,?[1-4j]?,?[mk]){LABEL_END}",
    re.IGNORECASE,
)
MAX_TEXT_ROWS = 5_000


class RowRole(IntEnum):
    """What a row is. `METADATA` is above the header; a `NOTE` has no value of any field."""

    BLANK = 0
    METADATA = 1
    HEADER = 2
    UNITS = 3
    DATA = 4
    SUMMARY = 5
    NOTE = 6


def assign_row_roles(
    grid: Grid,
    header: Header,
    schema: Schema,
    columns: Sequence[ColumnMapping],
    scans: Mapping[int, NumberScan],
) -> NDArray[np.uint8]:
    """Return the `RowRole` of each row. `scans` covers the columns of numeric fields."""
    value_counts = np.zeros(grid.row_count, np.int32)
    has_value = np.zeros(grid.row_count, bool)
    mapped = [column for column in columns if column.status in ("mapped", "unresolved")]
    for mapping in mapped:
        column = grid.columns[mapping.index]
        value_counts += column.filled
        if column.numbers is not None:
            has_value |= column.filled
        elif mapping.index in scans:
            is_invalid = np.array([isinstance(value, InvalidCell) for value in column.values])
            has_value |= (scans[mapping.index].is_number | is_invalid)[column.codes]
    has_value |= (value_counts > 0) & (not scans)
    is_caption = (grid.filled_counts == 1) & ~has_value & (len(scans) > 1)
    roles = np.where((value_counts > 0) & ~is_caption, RowRole.DATA, RowRole.NOTE).astype(np.uint8)
    roles[: header.body_start] = RowRole.METADATA
    roles[grid.filled_counts == 0] = RowRole.BLANK
    roles[list(header.name_rows)] = RowRole.HEADER
    if header.unit_row is not None:
        roles[header.unit_row] = RowRole.UNITS
    roles_by_cells: dict[tuple[str, ...], RowRole] = {}
    for row in np.flatnonzero((roles == RowRole.DATA) & ~has_value).tolist():
        cells = _get_mapped_texts(grid, mapped, row)
        if cells not in roles_by_cells:
            roles_by_cells[cells] = _classify_text_row(grid, header, schema, mapped, row)
            check_limit(len(roles_by_cells), MAX_TEXT_ROWS, "distinct rows without a number")
        roles[row] = roles_by_cells[cells]
    _mark_summaries(grid, roles, min(scans, default=0))
    return roles


def _get_mapped_texts(grid: Grid, mapped: Sequence[ColumnMapping], row: int) -> tuple[str, ...]:
    return tuple(format_cell(grid.columns[each.index].get_cell(row)).strip() for each in mapped)


def _classify_text_row(
    grid: Grid, header: Header, schema: Schema, mapped: Sequence[ColumnMapping], row: int
) -> RowRole:
    """Recognise a repeated header. Reject one that differs, whose rows would be misread."""
    cells = _get_mapped_texts(grid, mapped, row)
    if any(cells == _get_mapped_texts(grid, mapped, index) for index in header.name_rows):
        return RowRole.HEADER
    if header.unit_row is not None and cells == _get_mapped_texts(grid, mapped, header.unit_row):
        return RowRole.UNITS
    names, unit_count, other_count, differs = list[str](), 0, 0, False
    for mapping, text in zip(mapped, cells, strict=True):
        if not text or mapping.field is None or not schema.targets[mapping.field].is_numeric:
            continue
        spec, unit = schema.targets[mapping.field], find_unit(text)
        if unit is PLAIN_RATIO:
            continue
        if unit and spec.accepts_unit(unit):
            unit_count += 1
            differs |= unit != mapping.unit
        elif (meaning := interpret_header(schema, (text,))).is_recognised:
            names.append(meaning.candidates[0])
            differs |= mapping.field not in meaning.targets or meaning.unit not in (
                None,
                mapping.unit,
            )
        else:
            other_count += 1
    required = {name for group in schema.required for name in group} or set(schema.fields)
    is_header = len(names) >= min(2, len(mapped)) and not required.isdisjoint(names)
    if not is_header and (names or other_count or not unit_count):
        return RowRole.DATA
    if differs or other_count:
        raise build_file_error(
            f"row {grid.first_row_number + row} is a second header with other columns or units; "
            "put each table in its own file"
        )
    return RowRole.HEADER if is_header else RowRole.UNITS


def _mark_summaries(grid: Grid, roles: NDArray[np.uint8], first_number_column: int) -> None:
    """Mark each run of rows with statistical labels that follows data rows.

    Cases may have such labels too, as in Low, Average and High. A run must therefore follow two
    data rows or end a block of rows, and do both if it has only short labels.
    """
    is_data = roles == RowRole.DATA
    is_statistic, is_labelled = np.zeros((2, grid.row_count), bool)
    is_first_cell = np.ones(grid.row_count, bool)
    for index, column in enumerate(grid.columns):
        in_position = is_data & (is_first_cell | (index < first_number_column))
        if not in_position.any():
            break
        # No label ends with a digit, as most identifiers do.
        labels = {
            code: text for code, text in enumerate(column.texts) if text[-1:] not in "0123456789"
        }
        has_statistic = _match_labels(column, labels, STATISTIC) & in_position
        is_statistic |= has_statistic
        # A short label that recurs in consecutive rows is a category.
        has_label = _match_labels(column, labels, SHORT_STATISTIC) & in_position
        repeats = has_label[1:] & (column.codes[1:] == column.codes[:-1])
        is_category = np.bincount(column.codes[1:][repeats], minlength=len(column.values)) > 0
        is_labelled |= has_statistic | (has_label & ~is_category[column.codes])
        is_first_cell &= ~column.filled
    edges = np.flatnonzero(np.diff(is_labelled, prepend=False, append=False)).tolist()
    first_data_row = int(np.argmax(is_data))
    for start, stop in zip(edges[::2], edges[1::2], strict=True):
        ends_block = stop == grid.row_count or not is_data[stop]
        follows_two_rows = start > first_data_row + 1
        if is_statistic[start:stop].any():
            is_summary = follows_two_rows or (ends_block and start > first_data_row)
        else:
            is_summary = follows_two_rows and ends_block
        if is_summary:
            roles[start:stop] = RowRole.SUMMARY


def _match_labels(column: Column, labels: Mapping[int, str], pattern: re.Pattern[str]) -> Flags:
    is_match = np.zeros(len(column.values), bool)
    is_match[[code for code, text in labels.items() if pattern.match(text)]] = True
    return is_match[column.codes]
