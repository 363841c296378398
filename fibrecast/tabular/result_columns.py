"""The position and the values of the columns that a run adds to a table, in any output format."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from fibrecast.core.arrays import Flags
from fibrecast.tabular.earlier_results import RESULT_SUFFIX, ROW_MARKERS
from fibrecast.tabular.grid import CellRange
from fibrecast.tabular.names import MAX_NAME_LENGTH, normalise_name
from fibrecast.tabular.row_roles import RowRole
from fibrecast.tabular.table import Table

# float with NaN for an empty cell, bool, int, or object with None or "" for an empty cell.
ResultArray = NDArray[Any]

MAX_SPAN_ROWS = 1024


@dataclass(frozen=True)
class ResultBlock:
    """The results of consecutive data rows. A `failed` row has no boolean or integer results."""

    columns: Mapping[str, ResultArray]
    failed: Flags | None = None

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))


@dataclass(frozen=True)
class ResultLayout:
    """Each result's name, header and column index. New columns begin at `first_new_index`."""

    names: tuple[str, ...]
    headers: tuple[str, ...]
    indices: tuple[int, ...]
    first_new_index: int

    @property
    def new_indices(self) -> list[int]:
        """The indices of the columns that do not replace an earlier run's."""
        return [index for index in self.indices if index >= self.first_new_index]


@dataclass(frozen=True)
class RowSpan:
    """Consecutive grid rows, and each result for all of them.

    The results replace the cells of the rows that are `written`; other rows keep their cells.
    """

    start: int
    stop: int
    written: Flags
    columns: Sequence[ResultArray]


def plan_results(table: Table, names: Sequence[str], first_new_index: int) -> ResultLayout:
    """Assign each result to its earlier column or to a new one, under a header that is unused."""
    earlier = {each.field: each.index for each in table.columns if each.status == "result"}
    used_keys = {
        normalise_name(label)
        for column, labels in zip(table.columns, table.header.labels, strict=True)
        if column.status != "result"
        for label in labels
    }
    headers, indices, next_index = [], [], first_new_index
    for name in names:
        header = name
        while normalise_name(header) in used_keys and len(header) < MAX_NAME_LENGTH:
            header += RESULT_SUFFIX
        headers.append(header)
        indices.append(earlier.get(name, next_index))
        next_index += name not in earlier
    return ResultLayout(tuple(names), tuple(headers), tuple(indices), first_new_index)


def get_table_range(table: Table) -> CellRange:
    """Return the rows from the header to the last data row, and the columns that they fill."""
    top = min(table.header.name_rows, default=table.header.body_start)
    bottom = int(table.row_indices[-1])
    filled = [
        index
        for index, column in enumerate(table.grid.columns)
        if column.filled[top : bottom + 1].any()
    ]
    return CellRange(filled[0], top, filled[-1], bottom)


def iter_row_spans(
    table: Table, layout: ResultLayout, blocks: Iterable[ResultBlock]
) -> Iterator[RowSpan]:
    """Cover all rows of the grid with spans: the headers, the results, and cleared stale rows."""
    is_written = (table.row_roles == RowRole.DATA) | _find_stale_rows(table)

    def iter_spans_without_results(start: int, stop: int) -> Iterator[RowSpan]:
        for first in range(start, stop, MAX_SPAN_ROWS):
            last = min(first + MAX_SPAN_ROWS, stop)
            empty = np.full(last - first, None)
            yield RowSpan(first, last, is_written[first:last], [empty] * len(layout.names))

    position = data_index = 0
    if (main_row := table.header.main_row) is not None:
        yield from iter_spans_without_results(0, main_row)
        headers = [np.array([header], object) for header in layout.headers]
        position = main_row + 1
        yield RowSpan(main_row, position, np.ones(1, bool), headers)
    for block in blocks:
        block_rows = table.row_indices[data_index : data_index + len(block)]
        data_index += len(block)
        columns = [_blank_failed_rows(block.columns[name], block.failed) for name in layout.names]
        offset = 0
        while offset < len(block_rows):
            start = int(block_rows[offset])
            end = int(np.searchsorted(block_rows, start + MAX_SPAN_ROWS))
            yield from iter_spans_without_results(position, start)
            position = int(block_rows[end - 1]) + 1
            rows = block_rows[offset:end] - start
            arrays = [scatter_rows(each[offset:end], rows, position - start) for each in columns]
            yield RowSpan(start, position, is_written[start:position], arrays)
            offset = end
    yield from iter_spans_without_results(position, table.grid.row_count)


def scatter_rows(values: ResultArray, rows: NDArray[np.intp], row_count: int) -> ResultArray:
    """Return `row_count` empty results, with `values` at `rows`."""
    if len(rows) == row_count:
        return values
    scattered = np.full(row_count, np.nan if values.dtype.kind == "f" else None)
    scattered[rows] = values
    return scattered


def format_numbers(values: NDArray[np.float64]) -> str:
    """Return an array as JSON without its outer brackets, which is several times as fast as str."""
    return orjson.dumps(np.ascontiguousarray(values), option=orjson.OPT_SERIALIZE_NUMPY)[
        1:-1
    ].decode()


def _blank_failed_rows(values: ResultArray, failed: Flags | None) -> ResultArray:
    if failed is None or values.dtype.kind not in "biu" or not failed.any():
        return values
    return np.where(failed, np.array(None), values)


def _find_stale_rows(table: Table) -> Flags:
    """Return the rows that hold earlier results, but no longer any inputs."""
    is_marked, filled_counts = np.zeros(table.grid.row_count, bool), 0
    earlier = [column for column in table.columns if column.status == "result"]
    for column in earlier:
        filled = table.grid.columns[column.index].filled
        filled_counts += filled.astype(np.int16)  # type: ignore[assignment]
        if column.field in ROW_MARKERS:
            is_marked |= filled
    if earlier and not any(column.field in ROW_MARKERS for column in earlier):
        is_marked = (table.row_roles == RowRole.NOTE) & (filled_counts == len(earlier))
    return is_marked & np.isin(table.row_roles, (RowRole.NOTE, RowRole.SUMMARY))
