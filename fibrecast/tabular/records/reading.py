"""Reading raw load–displacement records: beams side by side, one after another, or alone."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from fibrecast.core.arrays import Floats
from fibrecast.core.diagnostics import Diagnostic, build_diagnostic
from fibrecast.core.errors import InputError, build_error_detail
from fibrecast.materials.sfrc.beam import MAX_NAME_LENGTH, Beam
from fibrecast.materials.sfrc.characterise import MAX_BEAMS
from fibrecast.materials.sfrc.codes import en14651
from fibrecast.tabular.beams.columns import SIZE_FIELDS, read_numbers
from fibrecast.tabular.beams.sheet import BeamSheet, format_names
from fibrecast.tabular.beams.sizes import resolve_sizes
from fibrecast.tabular.mapping import ColumnMapping
from fibrecast.tabular.options import build_file_error, check_limit
from fibrecast.tabular.records.channels import Channels, group_channels
from fibrecast.tabular.records.segments import (
    Segment,
    mark_text_rows,
    read_preambles,
    split_tests,
)
from fibrecast.tabular.table import Table, check_table

# The channels of one beam each cover at least this fraction of the largest one's range.
MIN_CHANNEL_FRACTION = 0.25


@dataclass(frozen=True)
class RecordedTest:
    """The rows of `segment` in the channels `readings`, which are keyed by the fields of `Beam`."""

    name: str
    segment: Segment
    readings: dict[str, Floats]


def read_records(table: Table) -> BeamSheet:
    """Return the beams of a table that `inspect_channels` resolved, or raise `InputError`."""
    channel_groups = group_channels(check_table(table))
    assert channel_groups is not None
    table, text_errors = mark_text_rows(table, channel_groups)
    tests, diagnostics = list[RecordedTest](), list[Diagnostic]()
    preambles = read_preambles(table, channel_groups)
    for channels, preamble in zip(channel_groups, preambles, strict=True):
        load_kn = _read_channels(table, channels.loads).sum(axis=0)
        displacement_mm = _read_channels(table, channels.displacements).mean(axis=0)
        diagnostics += _diagnose_channels(channels, load_kn, displacement_mm, len(channel_groups))
        readings = {str(channels.displacements[0].field): displacement_mm, "load_kn": load_kn}
        tests += [
            RecordedTest(channels.name or str(segment.metadata.get("name", "")), segment, readings)
            for segment in split_tests(table, displacement_mm, load_kn, preamble)
        ]
        check_limit(len(tests), MAX_BEAMS, "beams")
    if not tests:
        raise build_file_error("no row has both a load and a displacement")
    starts = {int(test.segment.indices[0]) for test in tests}
    for index, detail in text_errors.items():
        if index not in starts and index < len(table):
            raise InputError(detail)
    if len(tests) > 1:
        tests = _number_tests(tests)
        names = format_names([test.name for test in tests])
        message = f"The readings are of {len(tests)} beams: {names}."
        diagnostics.append(build_diagnostic("several_records", "info", None, message))
    diagnostics += _diagnose_sampling(table, tests)
    sizes = {
        name: read_numbers(table, column)
        for name in SIZE_FIELDS
        for column in table.get_columns(name)
    }
    mix_names = {text for each in table.get_columns("mix") for text in table.get_texts(each.index)}
    mix_names |= {str(test.segment.metadata.get("mix", "")) for test in tests}
    beams = [_parse_beam(table, test, _read_sizes(table, test.segment, sizes)) for test in tests]
    return BeamSheet(table, diagnostics, [], beams, sorted(mix_names - {""}))


def _number_tests(tests: list[RecordedTest]) -> list[RecordedTest]:
    """Append its position to each name that is empty or not unique."""
    name_counts = Counter(test.name for test in tests)
    return [
        test
        if test.name and name_counts[test.name] == 1
        else replace(test, name=f"{test.name} {position}".strip())
        for position, test in enumerate(tests, 1)
    ]


def _read_channels(table: Table, columns: list[ColumnMapping]) -> Floats:
    """Return the readings [channel, row]. Reject a channel that is dead or has the other sign."""
    readings = np.array([read_numbers(table, column) for column in columns])
    complete = readings[:, ~np.isnan(readings).any(axis=0)]
    if len(columns) > 1 and complete.size:
        travels = (complete - complete[:, :1]).mean(axis=1)
        largest = int(abs(travels).argmax())
        for column, travel in zip(columns, travels, strict=True):
            if travel * travels[largest] < MIN_CHANNEL_FRACTION * travels[largest] ** 2:
                raise build_file_error(
                    f"{column.description} does not follow {columns[largest].description}, so they "
                    f"cannot be combined as {column.field}; map one of them as ignore"
                )
    return readings


def _diagnose_channels(
    channels: Channels, load_kn: Floats, displacement_mm: Floats, beam_count: int
) -> Iterator[Diagnostic]:
    for columns, method in (channels.loads, "summed"), (channels.displacements, "averaged"):
        if len(columns) > 1:
            numbers = ", ".join(str(column.index + 1) for column in columns)
            message = f"Columns {numbers} were {method} as the {columns[0].field} of one beam."
            yield build_diagnostic("channels_combined", "info", columns[0].field, message)
    # Side by side, a shorter record leaves a shared column without a partner.
    is_partial = np.isnan(load_kn) != np.isnan(displacement_mm)
    if beam_count == 1 and (count := int(is_partial.sum())):
        message = f"{count:,} rows lack either the load or the displacement, and were skipped."
        yield build_diagnostic("readings_incomplete", "warning", None, message)


def _diagnose_sampling(table: Table, tests: list[RecordedTest]) -> Iterator[Diagnostic]:
    """Check the sampling rate, if one column holds the time of every reading."""
    columns = table.get_columns("time_s")
    if len(columns) != 1 or np.isnan(time_s := read_numbers(table, columns[0])).any():
        return
    slow = [test for test in tests if not en14651.meets_sampling_rate(time_s[test.segment.indices])]
    if slow:
        subject = f" of {format_names([test.name for test in slow])}" if len(tests) > 1 else ""
        message = (
            f"The readings{subject} are less frequent than EN 14651 8.2 requires: "
            f"{en14651.MIN_INITIAL_RATE_HZ:g} Hz for two minutes, then {en14651.MIN_RATE_HZ:g} Hz."
        )
        yield build_diagnostic("sampling_rate_low", "warning", "time_s", message)


def _read_sizes(table: Table, segment: Segment, columns: dict[str, Floats]) -> dict[str, object]:
    sizes: dict[str, object] = {
        name: value for name, value in segment.metadata.items() if name in SIZE_FIELDS
    }
    for name, values in columns.items():
        stated = segment.indices[~np.isnan(values[segment.indices])]
        if len(changes := stated[values[stated] != values[stated[:1]]]):
            row = f"row {table.row_numbers[changes[0]]}"
            raise InputError(build_error_detail(row, f"{name} changes within one beam"))
        if len(stated):
            sizes[name] = float(values[stated[0]])
    return sizes


def _parse_beam(table: Table, test: RecordedTest, sizes: dict[str, object]) -> Beam:
    segment = test.segment
    readings = {name: values[segment.indices].tolist() for name, values in test.readings.items()}
    fields = {"name": test.name[:MAX_NAME_LENGTH] or None, **sizes, **readings}
    try:
        return Beam.parse(resolve_sizes(fields))
    except InputError as error:
        first, last = table.row_numbers[segment.indices[[0, -1]]]
        detail, rows = error.problems[0], f"rows {first}-{last}"
        if isinstance(index := detail["loc"][-1], int):
            rows = f"row {table.row_numbers[segment.indices[index]]}"
        name = f"{fields['name']}: " if fields["name"] else ""
        message = f"{name}{detail['loc'][0]}: {detail['msg']}"
        raise InputError(build_error_detail(rows, message)) from None
