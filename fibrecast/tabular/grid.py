"""A grid of cells from any source, stored as dictionary-encoded columns.

A column holds each distinct value once, and a code for each row. Text is therefore interpreted once
per distinct value, and all work per row is done by NumPy.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from functools import cached_property
from itertools import batched, count, zip_longest
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fibrecast.core.arrays import Flags, Floats, Indices
from fibrecast.tabular.options import Limits, check_limit

Objects = NDArray[np.object_]
SourceFormat = Literal["csv", "xlsx", "xlsm", "xls", "ods", "frame"]

ROWS_PER_BLOCK = 512


@dataclass(frozen=True, slots=True)
class FormattedNumber:
    """A number as its format displays it, with a unit: 0.015 in a per-cent format is 1.5 %."""

    value: float
    unit: str


@dataclass(frozen=True, slots=True)
class InvalidCell:
    """A cell without a value, such as `#REF!`. `text` is what a copy of the cell shows."""

    text: str
    reason: str


UNCALCULATED = InvalidCell(
    "", "the formula has no calculated result; recalculate the workbook and save it"
)

# An empty cell is "". A boolean is the text TRUE or FALSE, because True == 1.0 as a key.
Cell = str | float | date | time | timedelta | FormattedNumber | InvalidCell


def format_cell(cell: Cell) -> str:
    """Return a cell as text, with a decimal point."""
    match cell:
        case str():
            return cell
        case float() | int():
            return f"{cell:.15g}"
        case FormattedNumber(value, unit):
            return f"{value:.15g}{unit if unit == '%' else f' {unit}'}"
        case InvalidCell(text):
            return text
        case datetime():
            return str(cell).removesuffix(" 00:00:00")
    return str(cell)


def build_error_cell(text: str) -> InvalidCell:
    """Return the cell for a spreadsheet's error value."""
    return InvalidCell(text, f"the cell holds the error value {text[:20]!r}")


@dataclass(frozen=True)
class Column:
    """Row `i` holds `values[codes[i]]`, and `values[0]` is the empty cell.

    A numeric column of a data frame is not encoded: `numbers` holds it, with NaN in other rows.
    """

    values: list[Cell]
    codes: NDArray[np.int32]
    numbers: Floats | None = None

    def get_cell(self, row_index: int) -> Cell:
        """Return the cell in one row."""
        if self.numbers is not None and not np.isnan(number := self.numbers[row_index]):
            return float(number)
        return self.values[self.codes[row_index]]

    def format_rows(self, row_indices: Indices) -> Objects:
        """Return the stripped text of the cells in `row_indices`."""
        distinct = np.array([format_cell(value).strip() for value in self.values], object)
        texts = distinct[self.codes[row_indices]]
        if self.numbers is not None:
            numbers = self.numbers[row_indices]
            present = ~np.isnan(numbers)
            texts[present] = list(map(format_cell, numbers[present].tolist()))
        return texts

    @cached_property
    def texts(self) -> list[str]:
        """`values`, with `?` in place of each one that is not text."""
        return [value if type(value) is str else "?" for value in self.values]

    @cached_property
    def filled(self) -> Flags:
        """Whether each row holds more than white space."""
        is_blank = np.fromiter(map(str.isspace, self.texts), bool, len(self.texts))
        is_blank[0] = True
        filled = ~is_blank[self.codes]
        return filled if self.numbers is None else filled | ~np.isnan(self.numbers)


@dataclass(frozen=True)
class Dialect:
    """The syntax of a text file. `preamble` is Excel's `sep=;` line, if the file has one."""

    delimiter: str = ","
    newline: str = "\n"
    encoding: str = "utf-8"
    preamble: str = ""


class CellRange(NamedTuple):
    """A rectangle of cells, by the indices of its first and last columns and rows."""

    left: int
    top: int
    right: int
    bottom: int

    def intersects(self, other: CellRange) -> bool:
        """Return whether the two ranges share a cell."""
        return (
            self.left <= other.right
            and other.left <= self.right
            and self.top <= other.bottom
            and other.top <= self.bottom
        )


@dataclass(frozen=True)
class SheetSource:
    """Where a worksheet came from. The other fields are set for XLSX, which can be patched.

    `part` is the sheet's path in the archive `data`. `formula_rows` has the row indices of the
    formulas in each column.
    """

    name: str
    is_active: bool = False
    data: bytes = field(default=b"", repr=False)
    part: str = ""
    formula_rows: Mapping[int, Sequence[int]] = field(default_factory=dict, repr=False)
    merged_ranges: Sequence[CellRange] = field(default=(), repr=False)


@dataclass(frozen=True)
class Grid:
    """All cells of one sheet, empty rows included.

    `row_lengths` has each row's cell count before padding. `first_row_number` is the number that a
    spreadsheet shows for row 0. `unread_sheets` names other sheets that appear to hold a table.
    """

    columns: list[Column]
    row_lengths: NDArray[np.int32]
    format: SourceFormat = "csv"
    dialect: Dialect | None = None
    sheet: SheetSource | None = None
    first_row_number: int = 1
    unread_sheets: tuple[str, ...] = ()

    @property
    def row_count(self) -> int:
        """The number of rows."""
        return len(self.row_lengths)

    @cached_property
    def filled_counts(self) -> NDArray[np.int32]:
        """The number of non-empty cells in each row."""
        counts = np.zeros(self.row_count, np.int32)
        for column in self.columns:
            counts += column.filled
        return counts

    def get_row(self, row_index: int) -> list[Cell]:
        """Return one row, with a cell for each column."""
        return [column.get_cell(row_index) for column in self.columns]

    def select_rows(self, start: int, stop: int | None = None) -> Grid:
        """Return a range of rows as a grid that keeps their row numbers."""
        rows = slice(start, stop)
        columns = []
        for column in self.columns:
            used, codes = np.unique(np.append(column.codes[rows], 0), return_inverse=True)
            numbers = None if column.numbers is None else column.numbers[rows]
            values = [column.values[code] for code in used.tolist()]
            columns.append(Column(values, codes[:-1].astype(np.int32), numbers))
        return replace(
            self,
            columns=columns,
            row_lengths=self.row_lengths[rows],
            first_row_number=self.first_row_number + start,
        )


class ColumnBuilder:
    """Encodes the cells of one column, block by block."""

    def __init__(self, empty_row_count: int = 0) -> None:
        self.codes_by_value: defaultdict[Cell, int] = defaultdict(count(1).__next__, {"": 0})
        self._blocks = [np.zeros(empty_row_count, np.int32)]

    def extend(self, cells: Sequence[Cell]) -> None:
        """Append `cells`."""
        codes = map(self.codes_by_value.__getitem__, cells)
        self._blocks.append(np.fromiter(codes, np.int32, len(cells)))

    def build(self) -> Column:
        """Return the column."""
        return Column(list(self.codes_by_value), np.concatenate(self._blocks))


def build_grid(rows: Iterable[Sequence[Cell]], limits: Limits) -> Grid:
    """Encode `rows`; raise `TooLargeError` as soon as they exceed `limits`."""
    builders: list[ColumnBuilder] = []
    row_lengths: list[int] = []
    for block in batched(rows, ROWS_PER_BLOCK, strict=False):
        lengths = list(map(len, block))
        limits.check_extent(len(row_lengths) + len(block), max(len(builders), *lengths))
        builders += [ColumnBuilder(len(row_lengths)) for _ in range(len(builders), max(lengths))]
        block_columns = zip_longest(*block, fillvalue="")
        for builder, cells in zip_longest(builders, block_columns, fillvalue=None):
            assert builder is not None
            builder.extend(cells or [""] * len(block))
        row_lengths += lengths
        distinct_count = sum(len(builder.codes_by_value) for builder in builders)
        check_limit(distinct_count, limits.max_distinct_values, "distinct values")
    return Grid([builder.build() for builder in builders], np.array(row_lengths, np.int32))


def fill_merged_cells(grid: Grid, ranges: Iterable[CellRange], limits: Limits) -> Grid:
    """Copy each vertically merged value to the non-empty rows that it spans."""
    has_cells, merged_count = grid.filled_counts > 0, 0
    for column_index, first_row, _, last_row in ranges:
        if first_row < min(last_row, grid.row_count) and column_index < len(grid.columns):
            codes = grid.columns[column_index].codes[first_row : last_row + 1]
            merged_count += len(codes)
            check_limit(merged_count, limits.max_workbook_cells, "merged cells")
            codes[has_cells[first_row : last_row + 1]] = codes[0]
    if not merged_count:
        return grid
    # New objects, because the cached properties describe the cells before they were filled.
    return replace(grid, columns=[replace(column) for column in grid.columns])
