"""A schedule of reinforced columns: one request a row, and its conclusion as added columns."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import ceil, floor
from types import MappingProxyType

import numpy as np

from fibrecast.core.errors import InputError, build_error_detail
from fibrecast.materials.frp.codes.registry import CODES
from fibrecast.materials.frp.column.column_names import SCHEDULE_NAMES
from fibrecast.materials.frp.column.diagnostics import BENDING_REASON, iter_diagnostics
from fibrecast.materials.frp.column.requests import RECTANGLE_FIELDS, ColumnRequest
from fibrecast.materials.frp.column.sizing import ColumnCheck
from fibrecast.materials.frp.column.summaries import (
    compute_sheet_m2_per_m,
    describe_confined_concrete,
    summarise_column,
    summarise_other_codes,
)
from fibrecast.tabular.options import ReadOptions, check_limit
from fibrecast.tabular.result_columns import ResultArray
from fibrecast.tabular.schedule.scope import BENDING_HEADER, STRIP_HEADER, find_nonzero_rows
from fibrecast.tabular.schema import build_schema
from fibrecast.tabular.table import Source, Table, check_table, inspect_table

MAX_SCHEDULE_ROWS = 20_000
NO_DEFAULTS: Mapping[str, object] = MappingProxyType({})

PLIES_BY_CODE = {key: f"{code.short_name.lower()}_plies" for key, code in CODES.items()}
# The dtype of each added column, in order. An object column holds text, integers or booleans.
RESULT_TYPES: Mapping[str, type] = {
    "adequate": object,
    "plies": object,
    "design_load_kn": float,
    "unstrengthened_capacity_kn": float,
    "capacity_kn": float,
    "utilisation": float,
    "sheet_m2_per_m": float,
    **dict.fromkeys(PLIES_BY_CODE.values(), object),
    "evaluated_plies": object,
    "strength_kind": object,
    "confined_fcc_mpa": float,
    "confined_ecu": float,
    "reason": object,
    "warnings": object,
    "error": object,
}
SCHEMA = build_schema(ColumnRequest, SCHEDULE_NAMES, result_names=RESULT_TYPES)


@dataclass(frozen=True)
class Schedule:
    """A table and its added columns. `errors` holds each rejected row's message, by row number."""

    table: Table
    columns: dict[str, ResultArray]
    errors: dict[int, str]

    def count_rows(self, *, adequate: bool | None) -> int:
        """Return the number of valid rows that are adequate, inadequate, or not checked (None)."""
        count: int = self.columns["adequate"].tolist().count(adequate)
        return count - len(self.errors) if adequate is None else count


def inspect_schedule(
    source: Source, options: ReadOptions, defaults: Mapping[str, object] = NO_DEFAULTS
) -> Table:
    """Read a schedule whose mapping may have errors. A field in `defaults` needs no column."""
    required = tuple(group for group in SCHEMA.required if defaults.keys().isdisjoint(group))
    table = inspect_table(
        source, replace(SCHEMA, required=required) if defaults else SCHEMA, options
    )
    check_limit(len(table), MAX_SCHEDULE_ROWS, "rows for a schedule of columns")
    return table


def assess_schedule(table: Table, defaults: Mapping[str, object] = NO_DEFAULTS) -> Schedule:
    """Size or check the wrap of each row. `defaults` fill the fields that a row leaves empty.

    Raises:
        InputError: If the table's mapping has an error.
    """
    check_table(table)
    rows: list[Mapping[str, object]] = []
    errors = {}
    bending_columns = find_nonzero_rows(table, BENDING_HEADER)
    strip_columns = find_nonzero_rows(table, STRIP_HEADER)
    for index, row_number in enumerate(table.row_numbers.tolist()):
        try:
            if index in table.errors:
                raise InputError(*table.errors[index])
            if index in strip_columns:
                message = f"{strip_columns[index]} describes strips; only a full wrap is checked"
                raise InputError(build_error_detail("row", message))
            fields = _merge_defaults(table.get_fields(index), defaults)
            rows.append(_assess_row(fields, bending_columns.get(index)))
        except InputError as error:
            errors[row_number] = str(error)
            rows.append({"error": errors[row_number]})
    columns: dict[str, ResultArray] = {
        name: np.array([row.get(name) for row in rows], dtype)
        for name, dtype in RESULT_TYPES.items()
    }
    return Schedule(table, columns, errors)


def _merge_defaults(
    fields: Mapping[str, object], defaults: Mapping[str, object]
) -> dict[str, object]:
    """Fill `fields` from `defaults`, except with the dimensions of the other shape."""
    excluded: tuple[str, ...] = ()
    if "diameter_mm" in fields:
        excluded = RECTANGLE_FIELDS
    elif "width_mm" in fields:
        excluded = ("diameter_mm",)
    return {**{name: defaults[name] for name in defaults if name not in excluded}, **fields}


def _assess_row(fields: dict[str, object], bending_column: str | None) -> dict[str, object]:
    """Return the added cells. `bending_column` describes a column that holds the row's moment."""
    request = ColumnRequest.parse(fields | {"with_bending": True} if bending_column else fields)
    column = ColumnCheck(request, CODES[request.code])
    summary = summarise_column(column)
    warnings = [
        diagnostic["message"]
        for diagnostic in iter_diagnostics(column)
        if diagnostic["severity"] != "error" and diagnostic["message"] != summary["reason"]
    ]
    row: dict[str, object] = {
        **summary,
        "design_load_kn": _round_up(summary["design_load_kn"], 10),
        "unstrengthened_capacity_kn": _round_down(summary["unstrengthened_capacity_kn"], 10),
        "capacity_kn": _round_down(summary["capacity_kn"], 10),
        "utilisation": _round_up(summary["utilisation"], 1000),
        "sheet_m2_per_m": compute_sheet_m2_per_m(column),
        "warnings": " ".join(warnings),
    }
    if bending_column and summary["reason"] == BENDING_REASON:
        row["reason"] = (
            f"The member is not checked, because {bending_column} holds a moment or an "
            "eccentricity. Use an N–M diagram, or map that column to ignore if it is negligible."
        )
    for result in summary, *summarise_other_codes(request):
        row[PLIES_BY_CODE[result["code"]]] = result["plies"]
    if (concrete := describe_confined_concrete(column)) and column.outcome.trial:
        row["evaluated_plies"] = column.outcome.trial.plies
        row["strength_kind"] = concrete["strength_kind"]
        row["confined_fcc_mpa"] = _round_down(concrete["fcc_mpa"], 100)
        row["confined_ecu"] = _round_down(concrete["ecu"], 1_000_000)
    return row


# Demands are rounded up and capacities down, so that an overload never looks acceptable.
def _round_up(value: float | None, scale: int) -> float | None:
    return None if value is None else ceil(round(value * scale, 6)) / scale


def _round_down(value: float | None, scale: int) -> float | None:
    return None if value is None else floor(round(value * scale, 6)) / scale
