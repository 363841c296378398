"""Converting the cells of a mapped column to the values of its field."""

import sys
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date, time, timedelta
from functools import cache, lru_cache, partial
from itertools import compress, count, islice
from math import nan
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fibrecast.core.arrays import Flags, Floats, Indices
from fibrecast.core.errors import ErrorDetail, build_error_detail
from fibrecast.tabular.dates import DateParser
from fibrecast.tabular.grid import Cell, Column, Dialect, InvalidCell, format_cell
from fibrecast.tabular.names import normalise_name, split_names
from fibrecast.tabular.numbers import (
    MAX_NUMBER_LENGTH,
    PLAIN,
    DecimalSeparator,
    describe_ambiguity,
    is_missing_value,
)
from fibrecast.tabular.samples import read_cell
from fibrecast.tabular.schema import FieldSpec, Schema
from fibrecast.tabular.units import Unit, find_unit

# float64 for numbers and booleans, object for text, datetime64[D] for dates.
Values = NDArray[np.float64] | NDArray[np.object_] | NDArray[np.datetime64]

BOOLEANS = dict.fromkeys(
    split_names("true; yes; y; 1; ja; wahr; oui; vrai; si"), 1.0
) | dict.fromkeys(split_names("false; no; n; 0; nein; falsch; non; faux"), 0.0)
VOTING_VALUES = 200
# Beyond this many distinct unreadable cells in a column, their errors share one message.
MAX_QUOTED_CELLS = 5_000
UNQUOTED_MESSAGE = f"the cell is unreadable, like {MAX_QUOTED_CELLS:,} others in its column"
# A conversion's rounding error must not move a value past its limit, or an integer off itself.
SIGNIFICANT_DIGITS = 14


class ColumnValues(NamedTuple):
    """A value for each data row, and the error of each unreadable cell by its index among them."""

    values: Values
    errors: Mapping[int, ErrorDetail]


@dataclass(frozen=True)
class NumberScan:
    """The readings of a column's distinct values. `units` has the unit that each states, or ""."""

    with_point: Floats
    with_comma: Floats
    units: list[str]

    @property
    def is_number(self) -> Flags:
        """Whether each value has a reading."""
        return ~(np.isnan(self.with_point) & np.isnan(self.with_comma))

    def count_votes(self, codes: NDArray[np.int32]) -> Counter[DecimalSeparator]:
        """Count the cells that are valid under only one decimal separator."""
        counts = np.bincount(codes, minlength=len(self.with_point))[: len(self.with_point)]
        has_point, has_comma = ~np.isnan(self.with_point), ~np.isnan(self.with_comma)
        return Counter(
            {
                ".": int(counts[has_point & ~has_comma].sum()),
                ",": int(counts[has_comma & ~has_point].sum()),
            }
        )


class DecimalChoice(NamedTuple):
    """A table's decimal separator, if it shows one.

    It is `certain` if the fields' own cells show it, and otherwise yields to a field's limits.
    """

    separator: DecimalSeparator | None
    certain: bool


def scan_numbers(values: Iterable[Cell]) -> NumberScan:
    """Read each of `values` under both decimal separators."""
    with_point, with_comma, units = array("d"), array("d"), []
    for cell in values:
        # A shortcut of `parse_readings`, which halves the time for a logger's distinct readings.
        if (
            type(cell) is str
            and len(cell) <= MAX_NUMBER_LENGTH
            and (plain := PLAIN.fullmatch(cell))
        ):
            value, separator, unit = float(cell.replace(",", ".")), plain[1], ""
            point, comma = nan if separator == "," else value, nan if separator == "." else value
        else:
            point, comma, unit = read_cell(cell)
        with_point.append(point)
        with_comma.append(comma)
        units.append(sys.intern(unit))
    return NumberScan(np.array(with_point, float), np.array(with_comma, float), units)


def choose_decimal_separator(
    field_scans: Iterable[tuple[NumberScan, Column]],
    other_columns: Iterable[Column],
    rows: Indices,
    dialect: Dialect | None,
) -> DecimalChoice:
    """Return the separator that at least two thirds of the decisive cells of `rows` have."""
    field_votes = Counter[DecimalSeparator]()
    for scan, column in field_scans:
        field_votes += scan.count_votes(column.codes[rows])
    votes = field_votes.copy()
    for column in other_columns:
        scan = scan_numbers(islice(column.values, VOTING_VALUES))
        labels = [code for code, unit in enumerate(scan.units) if unit and not find_unit(unit)]
        scan.with_point[labels] = scan.with_comma[labels] = nan
        codes = column.codes[rows]
        votes += scan.count_votes(codes[codes < VOTING_VALUES])
    if not votes:
        is_comma_delimited = dialect is not None and dialect.delimiter == ","
        return DecimalChoice("." if is_comma_delimited else None, certain=False)
    ((separator, vote_count),) = votes.most_common(1)
    if 3 * vote_count < 2 * votes.total():
        return DecimalChoice(None, certain=False)
    return DecimalChoice(separator, certain=2 * field_votes[separator] > field_votes.total())


def convert_numbers(
    column: Column,
    scan: NumberScan,
    rows: Indices,
    spec: FieldSpec,
    unit: Unit | None,
    decimal: DecimalChoice,
    parse_text: Callable[[str], float | None],
) -> ColumnValues:
    """Convert `rows` to the unit of `spec`. `parse_text` reads a designation in a number's cell."""
    column_factor = unit.factor / spec.base_unit.factor if unit else nan
    factors = np.full(len(column.values), column_factor)
    get_factor = lru_cache(partial(_get_factor, spec))
    for code in compress(count(), scan.units):
        factors[code] = get_factor(scan.units[code])
    with np.errstate(over="ignore", invalid="ignore"):
        with_point = _scale(scan.with_point, factors)
        with_comma = _scale(scan.with_comma, factors)
    values = np.where(np.isnan(with_point), with_comma, with_point)
    is_ambiguous = np.isfinite(with_point) & np.isfinite(with_comma) & (with_point != with_comma)
    for code in np.flatnonzero(is_ambiguous).tolist():
        values[code] = _choose_reading(
            str(column.values[code]), with_point[code], with_comma[code], spec, decimal
        )
    codes = column.codes[rows]
    is_used = np.bincount(codes, minlength=len(values)) > 0
    is_number, messages = scan.is_number, dict[int, str]()
    for code in np.flatnonzero(is_used & ~np.isfinite(values)).tolist():
        cell, values[code] = column.values[code], nan
        if isinstance(cell, str) and is_missing_value(cell):
            continue
        if len(messages) >= MAX_QUOTED_CELLS:
            messages[code] = UNQUOTED_MESSAGE
        elif isinstance(cell, str) and (parsed := parse_text(cell)) is not None:
            values[code] = parsed
        elif is_ambiguous[code]:
            messages[code] = describe_ambiguity(str(cell))
        elif is_number[code] and np.isnan(factors[code]):
            messages[code] = _describe_unit_error(cell, scan.units[code], spec)
        else:
            messages[code] = _describe_non_number(cell)
    result = values[codes]
    if column.numbers is not None:
        result = _scale(column.numbers[rows], np.array(column_factor))
    return ColumnValues(result, expand_errors(spec.name, codes, messages))


def convert_cells(
    column: Column, rows: Indices, spec: FieldSpec, schema: Schema, unit: Unit | None
) -> ColumnValues:
    """Convert `rows` of a column of text, booleans or dates."""
    cells, codes = list_distinct_cells(column, rows)
    convert: Callable[[Cell], object]
    missing: object
    if spec.type == "date":
        convert, missing, dtype = (
            DateParser(cells, unit.symbol if unit else None).parse_cell,
            None,
            "datetime64[D]",
        )
    elif spec.type == "boolean":
        convert, missing, dtype = _parse_boolean, nan, "float64"
    else:
        convert, missing, dtype = _create_text_parser(spec, schema), "", "object"
    values: list[object] = [missing] * len(cells)
    messages: dict[int, str] = {}
    keeps_placeholders = spec.type == "text" and not spec.choices
    for code, cell in enumerate(cells):
        if isinstance(cell, InvalidCell):
            messages[code] = cell.reason
        elif keeps_placeholders or not isinstance(cell, str) or not is_missing_value(cell):
            try:
                values[code] = convert(cell)
            except ValueError as error:
                messages[code] = (
                    str(error) if len(messages) < MAX_QUOTED_CELLS else UNQUOTED_MESSAGE
                )
    return ColumnValues(np.array(values, dtype)[codes], expand_errors(spec.name, codes, messages))


def list_distinct_cells(column: Column, rows: Indices) -> tuple[list[Cell], Indices]:
    """Return the distinct cells of `rows`, and the index of each row's cell among them."""
    if column.numbers is not None:
        numbers, inverse = np.unique(column.numbers[rows], return_inverse=True)
        return ["" if np.isnan(number) else number for number in numbers.tolist()], inverse
    codes = column.codes[rows]
    is_used = np.bincount(codes, minlength=len(column.values)) > 0
    cells = [column.values[code] for code in np.flatnonzero(is_used).tolist()]
    return cells, (np.cumsum(is_used) - 1)[codes]


def _scale(numbers: Floats, factors: Floats) -> Floats:
    scaled = numbers * factors
    is_converted = np.isfinite(scaled) & (factors != 1) & (np.abs(scaled) > 1e-8)
    if is_converted.any():
        converted = scaled[is_converted]
        shift = 10.0 ** np.maximum(SIGNIFICANT_DIGITS - np.ceil(np.log10(np.abs(converted))), 0)
        scaled[is_converted] = np.rint(converted * shift) / shift
    return scaled


def _get_factor(spec: FieldSpec, unit_text: str) -> float:
    unit = find_unit(unit_text)
    if unit and spec.accepts_unit(unit):
        return unit.factor / spec.base_unit.factor
    return 1 if spec.unit and normalise_name(unit_text) == normalise_name(spec.unit) else nan


def _choose_reading(
    text: str, with_point: float, with_comma: float, spec: FieldSpec, decimal: DecimalChoice
) -> float:
    """Choose between the readings of `1.225` or `1,225`; return NaN if nothing decides."""
    readings = {".": with_point, ",": with_comma}
    if decimal.separator and decimal.certain:
        return readings[decimal.separator]
    possible = [value for value in readings.values() if spec.minimum <= value <= spec.maximum]
    # A point that is a file's default decimal separator is never reinterpreted.
    if decimal.separator == "." and "." in text:
        return with_point
    if len(possible) == 1:
        return possible[0]
    return readings[decimal.separator] if decimal.separator == "," else nan


def _describe_unit_error(cell: Cell, unit_text: str, spec: FieldSpec) -> str:
    text = format_cell(cell).strip()[:40]
    if not unit_text:
        return f"{text!r} states no unit, and neither does the header"
    if find_unit(unit_text):
        return f"{text!r} has a unit that cannot be converted to {spec.base_unit.symbol}"
    return f"{text!r} is not a number with a known unit"


def _describe_non_number(cell: Cell) -> str:
    if isinstance(cell, InvalidCell):
        return cell.reason
    if isinstance(cell, date | time | timedelta):
        return "the cell holds a date, which spreadsheets make of 1.5 or 1/5; retype the number"
    return f"{format_cell(cell).strip()[:40]!r} is not a number"


def expand_errors(
    field: str, codes: Indices | NDArray[np.int32], messages: Mapping[int, str]
) -> dict[int, ErrorDetail]:
    """Return the error of each row whose code has a message."""
    if not messages:
        return {}
    build_detail = cache(partial(build_error_detail, field))
    details = {code: build_detail(message) for code, message in messages.items()}
    indices = np.flatnonzero(np.isin(codes, list(details)))
    return dict(
        zip(indices.tolist(), map(details.__getitem__, codes[indices].tolist()), strict=True)
    )


def _parse_boolean(cell: Cell) -> float:
    text = format_cell(cell).strip()
    if not text.isalnum() or (key := normalise_name(text)) not in BOOLEANS:
        raise ValueError(f"{text[:40]!r} is neither true nor false")
    return BOOLEANS[key]


def _create_text_parser(spec: FieldSpec, schema: Schema) -> Callable[[Cell], str]:
    choices = schema.get_choices(spec.name)

    def parse_text(cell: Cell) -> str:
        text = format_cell(cell).strip()
        return choices.get(normalise_name(text), text) if choices else text

    return parse_text
