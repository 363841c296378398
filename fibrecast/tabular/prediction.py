"""Predicting every row of a table, a block of whole columns at a time."""

import io
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pkgutil import resolve_name
from typing import IO, Any

import numpy as np

from fibrecast.core.arrays import Flags
from fibrecast.core.batch import RequestBatch
from fibrecast.core.column_names import OptionalResults
from fibrecast.core.diagnostics import Diagnostic, build_diagnostic, format_list
from fibrecast.core.errors import InputError, build_error_detail
from fibrecast.core.predictor import BLOCK_ROWS, Predictor
from fibrecast.materials.registry import MATERIALS
from fibrecast.tabular.designations import is_present
from fibrecast.tabular.earlier_results import BOUND_SUFFIXES, COMPARED_ROWS, read_result_numbers
from fibrecast.tabular.frame_input import DataFrame
from fibrecast.tabular.frames import append_results
from fibrecast.tabular.header_rows import find_main_row
from fibrecast.tabular.mapping import ColumnMapping
from fibrecast.tabular.options import DEFAULT_OPTIONS, Limits, OutputFormat, ReadOptions
from fibrecast.tabular.output import select_format, write_blocks
from fibrecast.tabular.report import TableMapping, describe_table
from fibrecast.tabular.result_columns import ResultArray, ResultBlock
from fibrecast.tabular.schema import Schema, build_schema
from fibrecast.tabular.table import RowRole, Source, Table, check_table, inspect_table

MAX_LISTED_ERRORS = 10

# Called after each block with the number of finished rows.
ProgressCallback = Callable[[int], object]


@dataclass
class BatchSummary:
    """The outcome of a table's rows. `errors` has the first ten messages, by row number."""

    success_count: int = 0
    out_of_domain_count: int = 0
    inadmissible_count: int = 0
    error_indices: list[int] = field(default_factory=list)
    errors: dict[int, str] = field(default_factory=dict)
    output_diagnostics: list[Diagnostic] = field(default_factory=list)

    @property
    def error_count(self) -> int:
        """The number of rejected rows."""
        return len(self.error_indices)


@dataclass(frozen=True)
class FilePrediction:
    """A file with its result columns, how the input was read, and the outcome of its rows."""

    data: bytes = field(repr=False)
    format: OutputFormat
    mapping: TableMapping = field(repr=False)
    summary: BatchSummary


def inspect_prediction_table(
    predictor: Predictor[Any], source: Source, options: ReadOptions = DEFAULT_OPTIONS
) -> Table:
    """Read `source` as a table for `predictor`. Its mapping may have errors."""
    optional = MATERIALS[predictor.name].column_names.optional_results
    schema = _build_schema(predictor.name, tuple(_get_result_types(predictor, optional)))
    return _verify_earlier_estimates(predictor, inspect_table(source, schema, options))


def _verify_earlier_estimates(predictor: Predictor[Any], table: Table) -> Table:
    """Tell earlier estimates from measured values of the same name, by predicting some rows again.

    A row whose earlier bounds are reproduced had the same estimate as now. Without such a row, the
    mapping's decision stands.
    """
    earlier = {str(each.field): each for each in table.columns if each.status == "result"}
    bounds = [name for name in earlier if name.endswith(BOUND_SUFFIXES)]
    if not bounds or any(each["severity"] == "error" for each in table.diagnostics):
        return table
    results = next(TablePrediction(predictor, table).iter_blocks(COMPARED_ROWS)).columns
    rows = table.row_indices[:COMPARED_ROWS]

    def compare_column(index: int, name: str) -> Flags:
        return np.isclose(read_result_numbers(table.grid, index, rows), results[name], 1e-7, 0)

    is_reproduced = np.all([compare_column(earlier[name].index, name) for name in bounds], axis=0)
    if not is_reproduced.any():
        return table
    columns = list(table.columns)
    for name in predictor.outputs:
        if name in earlier and name not in table.header.labels[earlier[name].index]:
            continue  # The estimates have the suffix.
        has_result = False
        for column in reversed(table.columns):
            if name in table.header.labels[column.index] and not column.is_explicit:
                matches = compare_column(column.index, name)[is_reproduced]
                is_result = not has_result and 2 * int(matches.sum()) > len(matches)
                has_result |= is_result
                columns[column.index] = (
                    ColumnMapping(column.index, column.header, "result", name)
                    if is_result
                    else ColumnMapping(column.index, column.header)
                )
    is_changed = [each.status for each in columns] != [each.status for each in table.columns]
    return replace(table, columns=columns) if is_changed else table


def detect_material(table: Table, default: str) -> str:
    """Return the material whose fields the header names best, preferring `default` in a tie."""

    def score_material(name: str) -> tuple[float, int, bool]:
        schema = _build_schema(name, ())
        rows = map(table.grid.get_row, range(table.grid.row_count))
        (group_count, name_count), _ = find_main_row(rows, schema)
        return group_count / len(schema.required), name_count, name == default

    return max(MATERIALS, key=score_material)


class TablePrediction:
    """The predictions for one table. `summary` is complete once they have been written.

    `shared` holds request fields that apply to every row, such as `plant_tests`.

    Raises:
        InputError: If the mapping of `table` has an error, or `shared` is invalid.
    """

    def __init__(
        self,
        predictor: Predictor[Any],
        table: Table,
        shared: Mapping[str, object] | None = None,
        on_progress: ProgressCallback | None = None,
    ) -> None:
        self.predictor, self.table = predictor, check_table(table)
        self.summary = BatchSummary()
        self._on_progress, self._optional = on_progress, _select_optional_results(predictor, table)
        self.result_types = _get_result_types(predictor, self._optional)
        self._shared: dict[str, object] = {}
        if shared:
            request = predictor.parse_request({**predictor.example, **shared})
            self._shared = {name: getattr(request, name) for name in shared}

    def write_file(
        self, format: OutputFormat, file: IO[bytes], limits: Limits = DEFAULT_OPTIONS.limits
    ) -> BatchSummary:
        """Write the table with its results to `file`."""
        names = list(self.result_types)
        self.summary.output_diagnostics = _describe_skipped_rows(self.table) + write_blocks(
            self.table, names, self.iter_blocks(), format, file, limits
        )
        return self.summary

    def iter_blocks(self, block_rows: int = 4 * BLOCK_ROWS) -> Iterator[ResultBlock]:
        """Predict the data rows. A rejected row has its message in the `error` column."""
        has_error = np.zeros(len(self.table), bool)
        has_error[list(self.table.errors)] = True
        for start in range(0, len(self.table), block_rows):
            block = self._predict_block(start, has_error[start : start + block_rows])
            if start == 0:
                self._add_table_warnings(block.columns["warnings"])
            yield block
            if self._on_progress:
                self._on_progress(start + len(block))

    def _predict_block(self, start: int, has_error: Flags) -> ResultBlock:
        predictor, row_count = self.predictor, len(has_error)
        arrays = {name: each[start : start + row_count] for name, each in self.table.values.items()}
        batch = RequestBatch.from_columns(predictor.request, arrays, row_count, self._shared)
        failed = has_error | predictor.find_invalid_rows(batch)
        results: Mapping[str, ResultArray] = {}
        if not failed.all():
            valid_batch = batch.select_rows(~failed) if failed.any() else batch
            results = _build_results(predictor, valid_batch, self._optional)
            self.summary.success_count += valid_batch.row_count
            self.summary.out_of_domain_count += int((~results["in_domain"]).sum())
            self.summary.inadmissible_count += int((~results["admissible"]).sum())
        columns = {}
        for name, dtype in self.result_types.items():
            columns[name] = np.zeros(row_count, dtype)
            if dtype.kind in "fO":
                columns[name].fill(np.nan if dtype.kind == "f" else "")
            if name in results:
                columns[name][~failed] = results[name]
        columns["model_version"][~failed] = predictor.model.version
        for row in np.flatnonzero(failed).tolist():
            columns["error"][row] = self._record_error(start + row)
        return ResultBlock(columns, failed)

    def _record_error(self, index: int) -> str:
        try:
            if index in self.table.errors:
                raise InputError(*self.table.errors[index])
            self.predictor.parse_request(self.table.get_fields(index) | self._shared)
            raise InputError(build_error_detail("row", "the values are invalid"))
        except InputError as error:
            message = str(error)
        self.summary.error_indices.append(index)
        if len(self.summary.errors) < MAX_LISTED_ERRORS:
            self.summary.errors[int(self.table.row_numbers[index])] = message
        return message

    def _add_table_warnings(self, warnings: ResultArray) -> None:
        """Put the warnings about the whole table in its first row, so that the file has them."""
        messages = [
            each["message"] for each in self.table.diagnostics if each["severity"] != "info"
        ]
        warnings[0] = " ".join([*messages, warnings[0]]).strip()


def predict_file(
    predictor: Predictor[Any],
    data: bytes,
    format: OutputFormat | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
    shared: Mapping[str, object] | None = None,
) -> FilePrediction:
    """Return the file `data` with its result columns, by default in its own format."""
    table, file = inspect_prediction_table(predictor, data, options), io.BytesIO()
    format = select_format(table, format)
    summary = TablePrediction(predictor, table, shared).write_file(format, file, options.limits)
    mapping = describe_table(table, summary.error_indices)
    return FilePrediction(file.getvalue(), format, mapping, summary)


def predict_frame[Frame: DataFrame](
    predictor: Predictor[Any],
    frame: Frame,
    options: ReadOptions = DEFAULT_OPTIONS,
    shared: Mapping[str, object] | None = None,
) -> Frame:
    """Return a copy of `frame` with the columns that a file would gain."""
    table = inspect_prediction_table(predictor, frame, options)
    # A frame has no captions or statistics below it, so every row gets a result or an error.
    is_skipped = np.isin(table.row_roles, (RowRole.SUMMARY, RowRole.NOTE))
    table = replace(table, row_roles=np.where(is_skipped, np.uint8(RowRole.DATA), table.row_roles))
    prediction = TablePrediction(predictor, table, shared)
    columns = {name: np.empty(len(table), dtype) for name, dtype in prediction.result_types.items()}
    failed, start = np.empty(len(table), bool), 0
    for block in prediction.iter_blocks():
        rows = slice(start, start := start + len(block))
        failed[rows] = block.failed
        for name, values in block.columns.items():
            columns[name][rows] = values
    return append_results(frame, table, columns, failed)


def _describe_skipped_rows(table: Table) -> list[Diagnostic]:
    is_skipped = np.isin(table.row_roles, (RowRole.SUMMARY, RowRole.NOTE))
    numbers = np.flatnonzero(is_skipped) + table.grid.first_row_number
    if not len(numbers):
        return []
    listed = format_list(numbers.tolist(), MAX_LISTED_ERRORS)
    message = f"Rows that hold statistics or no inputs were not predicted: {listed}."
    return [build_diagnostic("rows_skipped", "info", None, message)]


def _build_results(
    predictor: Predictor[Any], batch: RequestBatch[Any], optional: Iterable[OptionalResults]
) -> dict[str, ResultArray]:
    results = predictor.build_result_columns(predictor.predict(batch))
    for each in optional:
        results |= resolve_name(each.reference)(batch)
    return results


def _get_result_types(
    predictor: Predictor[Any], optional: Iterable[OptionalResults]
) -> dict[str, np.dtype[Any]]:
    """Return the type of each added column, as the predictor returns it for its example."""
    batch = RequestBatch.from_requests([predictor.request.parse(dict(predictor.example))])
    types = {name: each.dtype for name, each in _build_results(predictor, batch, optional).items()}
    return types | dict.fromkeys(("error", "model_version"), np.dtype(object))


def _select_optional_results(predictor: Predictor[Any], table: Table) -> list[OptionalResults]:
    """Return the optional results whose trigger has values, or that an earlier run has added."""
    earlier = {column.field for column in table.columns if column.status == "result"}
    earlier -= _get_result_types(predictor, ()).keys()
    return [
        each
        for each in table.schema.names.optional_results
        if (each.trigger in table.values and is_present(table.values[each.trigger]).any())
        or not earlier.isdisjoint(_get_result_types(predictor, [each]))
    ]


@lru_cache
def _build_schema(material_name: str, result_names: tuple[str, ...]) -> Schema:
    material = MATERIALS[material_name]
    return build_schema(
        material.predictor.request, material.column_names, result_names=result_names
    )
