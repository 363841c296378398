"""Dividing the rows of a record's table into tests, and into the text between them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from fibrecast.core.arrays import Flags, Floats, Indices
from fibrecast.core.errors import ErrorDetail, InputError, build_error_detail
from fibrecast.materials.sfrc.characterise import MAX_BEAMS
from fibrecast.materials.sfrc.load_record import GAP_MM, find_restarts
from fibrecast.tabular.beams.columns import read_numbers
from fibrecast.tabular.beams.metadata import Metadata, read_beam_metadata
from fibrecast.tabular.header_rows import holds_number
from fibrecast.tabular.options import build_file_error, check_limit
from fibrecast.tabular.records.channels import Channels
from fibrecast.tabular.table import RowRole, Table

MAX_TEXT_ROWS = 20_000
WORD_START = re.compile(r"[\s#*]*[^\W\d]")


@dataclass(frozen=True)
class Segment:
    """The data rows of one test, by their indices, and what the rows above them state."""

    indices: Indices
    metadata: Metadata


def mark_text_rows(
    table: Table, channel_groups: list[Channels]
) -> tuple[Table, dict[int, ErrorDetail]]:
    """Mark rows such as `Width (mm), 150` between the readings as notes.

    Also returns the error of each such row by the index of the next reading. The error applies
    unless a header follows or a test starts there, since the row is then a faulty reading.
    """
    columns = [each for group in channel_groups for each in group.columns]
    cell_errors = {
        index: detail
        for each in columns
        for index, detail in table.read_column(each).errors.items()
    }
    cell_errors |= {
        index: details[0] for index, details in table.errors.items() if details[0]["field"] == "row"
    }
    is_numeric = np.array([~np.isnan(read_numbers(table, column)) for column in columns])
    names = {column.index for field in ("name", "mix") for column in table.get_columns(field)}
    label_columns = [
        column
        for index, column in enumerate(table.grid.columns)
        if index not in names and len(table) and holds_number(column.get_cell(table.row_indices[0]))
    ]
    has_label = np.zeros(len(table), bool)
    if label_columns:
        incomplete = np.flatnonzero(~is_numeric.all(axis=0))
        labels = label_columns[0].format_rows(table.row_indices[incomplete]).tolist()
        has_label[incomplete] = [bool(WORD_START.match(label)) for label in labels]
    is_text_row = has_label | ~is_numeric.any(axis=0)
    text_count = has_label.sum() + np.isin(table.row_roles, (RowRole.NOTE, RowRole.HEADER)).sum()
    check_limit(
        int(text_count) * len(channel_groups), MAX_TEXT_ROWS, "rows of text among the readings"
    )
    next_indices = np.cumsum(~is_text_row)
    text_errors: dict[int, ErrorDetail] = {}
    for index, detail in sorted(cell_errors.items()):
        message = f"{detail['field']}: {detail['msg']}"
        row_error = build_error_detail(f"row {table.row_numbers[index]}", message)
        if not is_text_row[index]:
            raise InputError(row_error)
        text_errors.setdefault(int(next_indices[index]), row_error)
    table = table.assign_role(np.flatnonzero(is_text_row).tolist(), RowRole.NOTE)
    header_counts = np.cumsum(table.row_roles == RowRole.HEADER)[table.row_indices]
    for index in np.flatnonzero(np.diff(header_counts)).tolist():
        text_errors.pop(index + 1, None)
    return table, text_errors


def read_preambles(table: Table, channel_groups: list[Channels]) -> list[Metadata]:
    """Return what the rows above the readings state for each of the beams side by side."""
    first_row = int(table.row_indices[0]) if len(table) else 0
    if len(channel_groups) == 1:
        return [_read_text_rows(table, 0, first_row)]
    ends = [1 + max(each.index for each in group.columns) for group in channel_groups]
    own = [_read_text_rows(table, 0, first_row, slice(*bounds)) for bounds in pairwise([0, *ends])]
    if all(each.keys() == own[0].keys() for each in own):
        return own
    return [_omit_name(_read_text_rows(table, 0, first_row))] * len(channel_groups)


def split_tests(
    table: Table, displacement_mm: Floats, load_kn: Floats, preamble: Metadata
) -> list[Segment]:
    """Return the complete readings of each test in one pair of channels."""
    is_reading = ~np.isnan(load_kn) & ~np.isnan(displacement_mm)
    return [
        segment
        for block in _split_blocks(table, displacement_mm, preamble)
        for named in _split_names(table, block)
        for segment in _split_restarts(named, is_reading, displacement_mm, load_kn)
    ]


def _read_text_rows(table: Table, start: int, stop: int, columns: slice = slice(None)) -> Metadata:
    is_text = np.isin(table.row_roles[start:stop], (RowRole.METADATA, RowRole.NOTE))
    return read_beam_metadata(table, (start + np.flatnonzero(is_text)).tolist(), columns)


def _omit_name(metadata: Metadata) -> Metadata:
    return {field: value for field, value in metadata.items() if field != "name"}


def _split_blocks(table: Table, displacement_mm: Floats, preamble: Metadata) -> Iterator[Segment]:
    """Split the readings at another name or size, and at a header where the gauge jumps."""
    if not len(rows := table.row_indices):
        return
    text_counts = np.cumsum(~np.isin(table.row_roles, (RowRole.DATA, RowRole.BLANK)))
    starts, current = {0: preamble}, preamble
    for index in (1 + np.flatnonzero(np.diff(text_counts[rows]))).tolist():
        start, stop = rows[index - 1] + 1, rows[index]
        metadata = _read_text_rows(table, start, stop)
        # A logger repeats its header within one test.
        is_continued = abs(displacement_mm[index] - displacement_mm[index - 1]) <= GAP_MM
        if not metadata.items() <= current.items() or (
            not is_continued and (metadata or RowRole.HEADER in table.row_roles[start:stop])
        ):
            starts[index] = current = metadata
    footer = _omit_name(_read_text_rows(table, rows[-1] + 1, table.grid.row_count))
    if footer and len(starts) > 1:
        raise build_file_error("sizes follow the last of several records; put them above each one")
    for start, stop in pairwise([*starts, len(rows)]):
        yield Segment(np.arange(start, stop), _omit_name(preamble) | footer | starts[start])


def _split_names(table: Table, block: Segment) -> Iterator[Segment]:
    """Split `block` by its column of names. An empty cell continues the name above it."""
    columns = table.get_columns("name")
    rows = table.row_indices[block.indices]
    names = table.grid.columns[columns[0].index].format_rows(rows).tolist() if columns else []
    # A logger's `Sample` column counts the readings.
    if not any(names) or 2 * len(set(names)) > len(names) + 2:
        yield block
        return
    indices_by_name, current = defaultdict[str, list[int]](list), ""
    for index, name in zip(block.indices.tolist(), names, strict=True):
        indices_by_name[current := name or current].append(index)
    check_limit(len(indices_by_name), MAX_BEAMS, "beams")
    for name, indices in indices_by_name.items():
        yield Segment(np.array(indices), block.metadata | {"name": name})


def _split_restarts(
    segment: Segment, is_reading: Flags, displacement_mm: Floats, load_kn: Floats
) -> list[Segment]:
    indices = segment.indices[is_reading[segment.indices]]
    if not len(indices):
        return []
    restarts = find_restarts(displacement_mm[indices], load_kn[indices])
    return [replace(segment, indices=part) for part in np.split(indices, restarts)]
