"""From a laboratory's files to the `beams` of a series: tables of results, and raw records."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import PurePath
from typing import TypedDict

import numpy as np

from fibrecast.core.diagnostics import Diagnostic, build_diagnostic
from fibrecast.core.errors import ErrorDetail, InputError, build_error_detail
from fibrecast.core.validation import MAX_ERROR_DETAILS
from fibrecast.materials.sfrc.beam import MAX_NAME_LENGTH
from fibrecast.materials.sfrc.characterise import MAX_BEAMS
from fibrecast.tabular.beams.columns import (
    BEAM_SCHEMA,
    CHANNEL_FIELDS,
    COMBINED_SCHEMA,
    DISPLACEMENT_FIELDS,
    RECORD_SCHEMA,
    RESULT_FIELDS,
    list_fields,
    read_numbers,
)
from fibrecast.tabular.beams.results import inspect_results, read_results
from fibrecast.tabular.beams.sheet import ONE_MIX_ADVICE, BeamSheet, format_names
from fibrecast.tabular.grid import Grid
from fibrecast.tabular.options import DEFAULT_OPTIONS, ReadOptions, build_file_error, check_limit
from fibrecast.tabular.records.channels import inspect_channels
from fibrecast.tabular.records.reading import read_records
from fibrecast.tabular.report import TableMapping, describe_table
from fibrecast.tabular.table import Source, Table, load_grids

MAX_SHEETS = 200
# A table with more rows that may be either kind is a record.
MAX_AMBIGUOUS_ROWS = 50
MIN_RECORD_RANGE_MM = 1.0
NO_HEADER = (
    "it needs a header row with units: fr1_mpa and fr3_mpa for strengths, f1_kn and f3_kn for "
    "loads, or cmod_mm and load_kn for a record. Otherwise map its columns to those fields"
)

BeamFields = dict[str, float | str | list[float]]


class BeamTable(TypedDict):
    """The `beams` that `characterise` takes, and how they were read.

    `mapping` describes the first sheet that was read. `notes` repeats each message of
    `diagnostics`. `mix_name` is the mix or series that the file names, if any.
    """

    beams: list[BeamFields]
    mix_name: str | None
    mapping: TableMapping
    diagnostics: list[Diagnostic]
    notes: list[str]


def read_beams(source: Source, options: ReadOptions = DEFAULT_OPTIONS) -> BeamTable:
    """Read a file, pasted cells or a data frame. Any bad row is an error, as each beam counts."""
    selected, unread_names = _select_sheets(source, options)
    sheets = [_read_sheet(sheet, is_only=len(selected) == 1) for sheet in selected]
    beams = [beam.model_dump(exclude_none=True) for sheet in sheets for beam in sheet.beams]
    check_limit(len(beams), MAX_BEAMS, "beams")
    diagnostics = [
        diagnostic
        for sheet in sheets
        for diagnostic in [*sheet.table.diagnostics, *sheet.diagnostics]
    ]
    diagnostics = list({each["message"]: each for each in diagnostics}.values())[:MAX_ERROR_DETAILS]
    diagnostics += _diagnose_sheets(sheets, unread_names)
    return {
        "beams": beams,
        "mix_name": _require_one_mix([name for sheet in sheets for name in sheet.mix_names]),
        "mapping": _describe_sheet(sheets[0]),
        "diagnostics": diagnostics,
        "notes": [diagnostic["message"] for diagnostic in diagnostics],
    }


def inspect_beams(source: Source, options: ReadOptions = DEFAULT_OPTIONS) -> TableMapping:
    """Return the mapping of a file, whether or not its columns and rows can be read as beams."""
    (sheet, *_), _ = _select_sheets(source, options)
    try:
        return _describe_sheet(_read_sheet(sheet, is_only=True))
    except InputError as error:
        return _describe_sheet(replace(sheet, errors=list(error.problems)))


def read_beam_files(sources: Mapping[str, Source], options: ReadOptions) -> dict[str, BeamTable]:
    """Read the files of one series, by their names."""
    tables = {}
    for file_name, source in sources.items():
        try:
            table = read_beams(source, options)
        except InputError as error:
            raise type(error)(*_prefix_details(error, file_name)) from None
        tables[file_name] = name_record(table, PurePath(file_name).stem)
    _require_one_mix([table["mix_name"] for table in tables.values() if table["mix_name"]])
    return tables


def name_record(table: BeamTable, name: str) -> BeamTable:
    """Return `table`, in which a single record without a name has `name`."""
    first, *others = table["beams"]
    if others or "load_kn" not in first:
        return table
    return {**table, "beams": [{"name": name[:MAX_NAME_LENGTH], **first}]}


def _select_sheets(source: Source, options: ReadOptions) -> tuple[list[BeamSheet], list[str]]:
    """Return one sheet of results, or else every sheet of records, and the other sheets' names."""
    sheets, names, map_errors = list[BeamSheet](), [], []
    for grid in load_grids(source, COMBINED_SCHEMA, options):
        if grid.filled_counts.any():
            names.append(grid.sheet.name if grid.sheet else "")
            check_limit(len(names), MAX_SHEETS, "sheets")
            try:
                sheets.append(_inspect_grid(grid, options))
            except InputError as error:
                # An override need not apply to a workbook's cover sheet.
                is_override = grid.sheet and error.problems[0]["field"] == "map"
                if not is_override or _rank_sheet(_inspect_grid(grid, DEFAULT_OPTIONS))[0]:
                    raise
                map_errors.append(error)
    if not sheets:
        raise map_errors[0] if map_errors else build_file_error("the file is empty")
    best = max(sheets, key=_rank_sheet)
    selected = [best]
    if best.table.schema is RECORD_SCHEMA and _rank_sheet(best)[0]:
        selected = [sheet for sheet in sheets if _rank_sheet(sheet)[0]]
    read_names = set(map(_get_sheet_name, selected))
    return selected, [name for name in names if name not in read_names]


def _get_sheet_name(sheet: BeamSheet) -> str:
    return sheet.table.grid.sheet.name if sheet.table.grid.sheet else ""


def _rank_sheet(sheet: BeamSheet) -> tuple[int, int, bool]:
    """Rank results above records, and those above other sheets; then by fields, then if active."""
    table, fields = sheet.table, list_fields(sheet.table)
    has_numbers = len(table) > 0 and not all(
        np.isnan(read_numbers(table, column)).all()
        for name in (*RESULT_FIELDS, *CHANNEL_FIELDS)
        for column in table.get_columns(name)
    )
    is_unresolved = any(column.status == "unresolved" for column in table.columns)
    kind = (
        2 if fields.intersection(RESULT_FIELDS) else int(bool(fields.intersection(CHANNEL_FIELDS)))
    )
    if kind == 1 and not _has_channels(table) and len(table) <= MAX_AMBIGUOUS_ROWS:
        kind = 0
    is_active = table.grid.sheet is not None and table.grid.sheet.is_active
    return kind * (has_numbers or is_unresolved), len(fields), is_active


def _has_channels(table: Table) -> bool:
    fields = list_fields(table)
    return "load_kn" in fields and not fields.isdisjoint(DISPLACEMENT_FIELDS)


def _inspect_grid(grid: Grid, options: ReadOptions) -> BeamSheet:
    """Inspect `grid` as a record or as results, according to the overrides and its header."""
    targets = {str(target).partition(":")[0].strip() for target in options.columns.values()}
    if targets & (BEAM_SCHEMA.fields.keys() - RECORD_SCHEMA.fields.keys()):
        return inspect_results(grid, options)
    record = inspect_channels(grid, options)
    if targets & (RECORD_SCHEMA.fields.keys() - BEAM_SCHEMA.fields.keys()) or (
        _has_channels(record) and (_has_opening_crack(record) or grid.row_count > MAX_BEAMS)
    ):
        return BeamSheet(record)
    has_channel = not list_fields(record).isdisjoint(CHANNEL_FIELDS)
    results = inspect_results(grid, options)
    has_results = not list_fields(results.table).isdisjoint(RESULT_FIELDS)
    is_record = has_channel and (
        not has_results or (_has_channels(record) and len(record) > MAX_AMBIGUOUS_ROWS)
    )
    return BeamSheet(record) if is_record else results


def _has_opening_crack(record: Table) -> bool:
    """Return whether the displacement varies as in a test, unlike a column of results."""
    column = next(
        each for each in record.columns if set(DISPLACEMENT_FIELDS) & {each.field, *each.candidates}
    )
    readings_mm = read_numbers(record, column) if column.field else np.empty(0)
    readings_mm = readings_mm[~np.isnan(readings_mm)]
    return len(readings_mm) > 0 and float(np.ptp(readings_mm)) > MIN_RECORD_RANGE_MM


def _read_sheet(sheet: BeamSheet, *, is_only: bool) -> BeamSheet:
    if list_fields(sheet.table).isdisjoint([*RESULT_FIELDS, *CHANNEL_FIELDS]):
        raise InputError(build_error_detail("file", NO_HEADER, "header_missing"))
    if sheet.table.schema is BEAM_SCHEMA:
        return read_results(sheet)
    if is_only:
        return read_records(sheet.table)
    name = _get_sheet_name(sheet)
    try:
        sheet = read_records(sheet.table)
    except InputError as error:
        raise type(error)(*_prefix_details(error, f"sheet {name!r}")) from None
    if len(sheet.beams) == 1 and not sheet.beams[0].name:
        return replace(sheet, beams=[sheet.beams[0].model_copy(update={"name": name})])
    return sheet


def _prefix_details(error: InputError, location: str) -> Iterator[ErrorDetail]:
    for detail in error.problems:
        field = "" if detail["field"] == "file" else f"{detail['field']}: "
        yield build_error_detail(location, field + detail["msg"], detail["type"])


def _require_one_mix(mix_names: list[str]) -> str | None:
    distinct = list({name.casefold(): name for name in mix_names}.values())
    if len(distinct) > 1:
        message = f"the beams are of the mixes {format_names(distinct)}; {ONE_MIX_ADVICE}"
        raise InputError(build_error_detail("file", message, "several_series"))
    return next(iter(distinct), None)


def _diagnose_sheets(sheets: list[BeamSheet], unread_names: list[str]) -> Iterator[Diagnostic]:
    read_names = format_names(list(map(_get_sheet_name, sheets)))
    if unread_names:
        message = (
            f"The beams are from {read_names}, and not from {format_names(unread_names)}. To read "
            "another sheet, save it as its own file."
        )
        yield build_diagnostic("sheet_not_read", "warning", None, message)
    elif len(sheets) > 1:
        message = f"The records of the sheets {read_names} were read as one series."
        yield build_diagnostic("several_records", "info", None, message)


def _describe_sheet(sheet: BeamSheet) -> TableMapping:
    """Return the mapping, with the fields of both kinds of table and the errors of its rows."""
    table = sheet.table
    error_fields = {detail["field"] for detail in sheet.errors}
    row_numbers = table.row_numbers.tolist() if error_fields else []
    error_indices = [i for i, number in enumerate(row_numbers) if f"row {number}" in error_fields]
    mapping = describe_table(replace(table, schema=COMBINED_SCHEMA), error_indices)
    mapping["diagnostics"] += sheet.diagnostics
    known_messages = {diagnostic["message"] for diagnostic in mapping["diagnostics"]}
    mapping["diagnostics"][:0] = [
        build_diagnostic(detail["type"], "error", None, message.removeprefix("file: "))
        for detail in sheet.errors
        if detail["msg"] not in known_messages and (message := str(InputError(detail)))
    ]
    return mapping
