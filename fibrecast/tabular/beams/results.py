"""Reading a table of results, with one beam in each row or in each column."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np

from fibrecast.core.arrays import Flags
from fibrecast.core.diagnostics import build_diagnostic
from fibrecast.core.errors import ErrorDetail, InputError, build_error_detail
from fibrecast.core.validation import MAX_ERROR_DETAILS
from fibrecast.materials.sfrc.beam import MAX_NAME_LENGTH, Beam
from fibrecast.materials.sfrc.characterise import MAX_BEAMS
from fibrecast.materials.sfrc.codes.en14651 import CMOD_MM, LOAD_FIELDS
from fibrecast.tabular.beams.columns import (
    BEAM_SCHEMA,
    RESULT_FIELDS,
    SIZE_FIELDS,
    find_stage,
    has_loads,
    inspect_with_matchers,
    mark_unresolved,
    match_result_columns,
    pass_through,
    read_numbers,
    replace_columns,
)
from fibrecast.tabular.beams.groups import check_single_series, read_labels, read_magnitude
from fibrecast.tabular.beams.metadata import read_beam_metadata
from fibrecast.tabular.beams.rows import RowKind, classify_rows, has_summary_word
from fibrecast.tabular.beams.sheet import BeamSheet
from fibrecast.tabular.beams.sizes import match_span_column, resolve_size_columns, resolve_sizes
from fibrecast.tabular.grid import Grid, build_grid
from fibrecast.tabular.header_rows import holds_number
from fibrecast.tabular.mapping import ColumnMapping
from fibrecast.tabular.names import split_words
from fibrecast.tabular.numbers import is_missing_value
from fibrecast.tabular.options import ReadOptions, check_limit
from fibrecast.tabular.table import RowRole, Table, check_table, inspect_table

HEADERLESS_FIELDS = {2: ("fr1_mpa", "fr3_mpa"), 4: ("fr1_mpa", "fr2_mpa", "fr3_mpa", "fr4_mpa")}
MAX_HEADERLESS_ROWS = 100
MAX_TRANSPOSED_ROWS = 200
MAX_SUMMARY_ROWS = 100
# Above this mean, numbers without a unit are more probably loads in kN than strengths in MPa.
MAX_UNITLESS_MEAN = 10
INVALID_WORD = re.compile(r"invalid|excluded|discarded|ungultig|verworfen")
REMARK_ERROR = "it is marked {remark!r}; delete the row, or that mark if it is a valid beam"
ROW_ERRORS = {
    RowKind.UNRECOGNISED: "its label {label!r} is unlike the names of the beams; if it is a beam, "
    "name it like them, and otherwise delete it",
    RowKind.POSSIBLE_MEAN: "it equals the mean of the rows above it; delete it if it is that "
    "mean, and otherwise give each beam a numbered name, such as B1",
}


def inspect_results(grid: Grid, options: ReadOptions) -> BeamSheet:
    """Resolve the columns of `grid` as results of beams. The sheet has no beams yet."""
    diagnostics = []
    if _has_beams_in_columns(grid):
        rows = zip(*map(grid.get_row, range(grid.row_count)), strict=True)
        transposed = build_grid(rows, options.limits)
        grid = replace(grid, columns=transposed.columns, row_lengths=transposed.row_lengths)
        message = "The table has a beam in each column, so its rows and columns were exchanged."
        diagnostics.append(build_diagnostic("table_transposed", "info", None, message))
    table = inspect_with_matchers(
        grid, BEAM_SCHEMA, options, match_result_columns, match_span_column
    )
    if not options.columns and (overrides := _match_headerless_columns(table)):
        table = inspect_table(grid, BEAM_SCHEMA, replace(options, columns=overrides))
        message = (
            f"There is no header, so the columns were read as {', '.join(overrides.values())}."
        )
        diagnostics.append(build_diagnostic("header_assumed", "warning", None, message))
        table = _reject_probable_loads(table, table.columns)
    check_limit(len(table), MAX_BEAMS + MAX_SUMMARY_ROWS, "rows of beams")
    unitless = [each for each in table.columns if each.status == "mapped" and each.diagnostic]
    table = _reject_probable_loads(table, unitless)
    sizes = [each for each in table.columns if each.field in SIZE_FIELDS and not each.is_exact]
    table = resolve_size_columns(table)
    if not has_loads(table):
        table = pass_through(table, [each for each in sizes if each.field != "hsp_mm"])
    return _classify_rows(BeamSheet(table, diagnostics))


def read_results(sheet: BeamSheet) -> BeamSheet:
    """Return `sheet` with its beams; raise `InputError` for any bad row, as each beam counts."""
    table = check_table(sheet.table)
    if sheet.errors:
        raise InputError(*sheet.errors[:MAX_ERROR_DETAILS])
    check_limit(len(table), MAX_BEAMS, "beams")
    text_rows = np.flatnonzero(np.isin(table.row_roles, (RowRole.METADATA, RowRole.NOTE))).tolist()
    metadata = read_beam_metadata(table, text_rows, has_loads=has_loads(table))
    sizes = {name: metadata[name] for name in SIZE_FIELDS if name in metadata}
    beams, details = [], []
    for index, name in enumerate(read_labels(table)):
        fields = sizes | table.get_fields(index) | {"name": name[:MAX_NAME_LENGTH] or None}
        fields.pop("mix", None)
        try:
            if index in table.errors:
                raise InputError(*table.errors[index])
            beams.append(Beam.parse(resolve_sizes(fields)))
        except InputError as error:
            details.append(_build_row_error(table, index, str(error)))
    if details:
        raise InputError(*details[:MAX_ERROR_DETAILS])
    mix_names = [
        text for each in table.get_columns("mix") for text in table.get_texts(each.index) if text
    ]
    mix_name = next(iter(mix_names), str(metadata.get("mix", "")))
    return replace(sheet, beams=beams, mix_names=[mix_name] if mix_name else [])


def _has_beams_in_columns(grid: Grid) -> bool:
    """Return whether one of the first columns names more stages than any row does."""
    if grid.row_count > MAX_TRANSPOSED_ROWS or grid.format == "frame":
        return False
    stages = [
        [isinstance(cell, str) and find_stage(cell) for cell in grid.get_row(index)]
        for index in range(grid.row_count)
    ]
    row_count = max((len(set(filter(None, row))) for row in stages), default=0)
    column_counts = [
        len(set(filter(None, column))) for column in list(zip(*stages, strict=True))[:3]
    ]
    return max(column_counts, default=0) > row_count


def _match_headerless_columns(table: Table) -> dict[str, str]:
    """Return the fields of two or four columns of bare numbers, which may follow the names."""
    grid = table.grid
    rows = np.flatnonzero(grid.filled_counts)
    if table.header.name_rows or not 0 < len(rows) <= MAX_HEADERLESS_ROWS:
        return {}
    first_row = {index: cell for index, cell in enumerate(grid.get_row(rows[0])) if cell != ""}
    indices = [index for index, cell in first_row.items() if holds_number(cell)]
    if len(indices) not in HEADERLESS_FIELDS or list(first_row)[-len(indices) :] != indices:
        return {}
    texts = grid.columns[indices[0]].format_rows(rows).tolist()
    numbers = [read_magnitude(text) for text in texts if holds_number(text)]
    # A first column that counts up numbers the beams, and one that starts at 0 is a record's.
    is_counter = len(numbers) > 2 and all(
        second - first == 1 for first, second in pairwise(numbers)
    )
    is_split_number = grid.dialect and grid.dialect.delimiter == "," and "." not in "".join(texts)
    if is_counter or is_split_number or min(numbers) < CMOD_MM["fl_mpa"]:
        return {}
    fields = HEADERLESS_FIELDS[len(indices)]
    return {f"#{index + 1}": field for index, field in zip(indices, fields, strict=True)}


def _reject_probable_loads(table: Table, columns: list[ColumnMapping]) -> Table:
    unresolved = []
    for column in columns:
        if column.field in LOAD_FIELDS:
            values = read_numbers(table, column)
            values = values[~np.isnan(values)]
            if len(values) and np.median(values) > MAX_UNITLESS_MEAN:
                reason = "states no unit, and its values may be strengths or loads"
                targets = [f"{column.field}:MPa", f"{LOAD_FIELDS[column.field]}:kN"]
                unresolved.append(mark_unresolved(column, "unit_missing", reason, targets))
    return replace_columns(table, unresolved)


def _list_result_columns(table: Table) -> list[ColumnMapping]:
    return [each for name in RESULT_FIELDS for each in table.get_columns(name)]


def _find_label_column(table: Table) -> ColumnMapping | None:
    """Return the column that best identifies the rows: a name, or a label before the results."""
    first_result = min((column.index for column in _list_result_columns(table)), default=0)

    def rank_column(column: ColumnMapping) -> tuple[bool, bool, int, bool]:
        texts = set(table.get_texts(column.index)) - {""}
        has_words = not all(map(holds_number, texts))
        return column.is_explicit, column.field == "name", len(texts), has_words

    def is_label(column: ColumnMapping) -> bool:
        texts = [text for text in table.get_texts(column.index) if text]
        is_text = not all(holds_number(text) and not text.isdigit() for text in texts)
        has_unit = table.header.meanings[column.index].unit is not None
        return is_text and not has_unit and len(set(texts)) == len(texts)

    unnamed = [each for each in table.columns[:first_result] if each.status == "passed_through"]
    candidates = [*table.get_columns("name"), *filter(is_label, unnamed)]
    return max(candidates, key=rank_column, default=None)


def _read_remarks(table: Table) -> list[str]:
    """Return the unread cell of each row, if any, that marks it as a summary or as invalid."""
    remarks = [""] * len(table)
    for column in table.columns:
        texts = table.get_texts(column.index) if column.status == "passed_through" else []
        marks = {text for text in set(texts) if _is_mark(text)}
        indices = [index for index, text in enumerate(texts) if text in marks]
        for index in indices if 2 * len(indices) < len(table) else ():
            remarks[index] = texts[index]
    return remarks


def restore_summary_rows(table: Table) -> tuple[Table, Flags]:
    """Return `table` with its summary rows as data rows, and their mask over the grid's rows."""
    if (is_summary := table.row_roles == RowRole.SUMMARY).any():
        row_roles = np.where(is_summary, np.uint8(RowRole.DATA), table.row_roles)
        table = replace(table, row_roles=row_roles)
    return table, is_summary


def is_invalid_mark(text: str) -> bool:
    """Return whether a remark marks its beam as invalid."""
    words = split_words(text)
    # Among other words, a void is an air pocket.
    return words == ("void",) or (any(map(INVALID_WORD.fullmatch, words)) and "not" not in words)


def _is_mark(text: str) -> bool:
    words = split_words(text)
    return (0 < len(words) <= 2 and has_summary_word(words[0])) or is_invalid_mark(text)


def _classify_rows(sheet: BeamSheet) -> BeamSheet:
    """Assign the summary and note rows, and record the errors of rows that cannot be pooled."""
    table = sheet.table
    if not (results := _list_result_columns(table)):
        return sheet
    table, was_summary = restore_summary_rows(table)
    is_empty = np.all(
        [list(map(is_missing_value, table.get_texts(each.index))) for each in results], axis=0
    )
    table = table.assign_role(
        set(np.flatnonzero(is_empty).tolist()) - table.errors.keys(), RowRole.NOTE
    )
    label_column = _find_label_column(table)
    table = pass_through(table, table.get_columns("name"))
    if label_column:
        table = replace_columns(table, [replace(label_column, status="mapped", field="name")])
    labels = read_labels(table)
    values = np.column_stack([read_numbers(table, each) for each in results])
    remarks = _read_remarks(table)
    is_summary = [
        bool(flag) or (not label and has_summary_word(remark))
        for flag, label, remark in zip(was_summary[table.row_indices], labels, remarks, strict=True)
    ]
    kinds = classify_rows(labels, values, is_summary)
    errors = [
        _build_row_error(table, index, ROW_ERRORS[kind].format(label=labels[index][:40]))
        for index, kind in enumerate(kinds)
        if kind in ROW_ERRORS
    ]
    errors += [
        _build_row_error(table, index, REMARK_ERROR.format(remark=remark[:40]))
        for index, remark in enumerate(remarks)
        if remark and kinds[index] is RowKind.BEAM
    ]
    summaries = [index for index, kind in enumerate(kinds) if kind is RowKind.SUMMARY]
    table = table.assign_role(summaries, RowRole.SUMMARY)
    sheet = replace(sheet, table=table, errors=errors)
    return check_single_series(sheet) if len(table) else sheet


def _build_row_error(table: Table, index: int, message: str) -> ErrorDetail:
    return build_error_detail(f"row {table.row_numbers[index]}", message)
