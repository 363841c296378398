"""Checking that a table's beams are one series: no row or column may divide them into mixes."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from fibrecast.core.diagnostics import Diagnostic, build_diagnostic
from fibrecast.core.errors import build_error_detail
from fibrecast.core.validation import MAX_ERROR_DETAILS
from fibrecast.materials.sfrc.characterise import MAX_BEAMS
from fibrecast.tabular.beams.columns import mark_unresolved, replace_columns
from fibrecast.tabular.beams.rows import get_label_pattern, get_label_stem
from fibrecast.tabular.beams.sheet import ONE_MIX_ADVICE, BeamSheet, format_names
from fibrecast.tabular.grid import format_cell
from fibrecast.tabular.header_rows import holds_number
from fibrecast.tabular.mapping import ColumnMapping
from fibrecast.tabular.names import normalise_name, split_words
from fibrecast.tabular.numbers import is_missing_value, parse_readings
from fibrecast.tabular.options import check_limit
from fibrecast.tabular.table import RowRole, Table

# Header words of a property of the mix, and of a circumstance in which beams of one mix may differ.
MIX_PROPERTY = re.compile(r"dos\w+|fib\w+|faser\w*|vf|age|alter|fck|grade|mix\w*|seri\w+|group\w*")
DOSAGE = re.compile(r"dos\w+|vf")
CIRCUMSTANCE = re.compile(
    r"date|datum|day|time|cast\w*|tested|operator|technician|prufer|by|machine|frame|mould|mold"
    r"|position|location|lage|layer|remarks?|comments?|notes?|bemerkung\w*|failure|crack\w*|status"
    r"|results?|valid|pass\w*|ok|check\w*|conform\w*"
)
# The part of a name such as `M2-3` before the beam's number, and one that names a mix.
NAME_PREFIX = re.compile(r"(.*\w)[-_/. ]\d+")
MIX_PREFIX = re.compile(r"m ?\d+|mix.+", re.IGNORECASE)
# Of the largest to the smallest value in different mixes: stated for groups, or for each beam.
MIN_NOMINAL_RATIO = 1.1
MIN_MEASURED_RATIO = 1.5
MAX_GROUP_WARNINGS = 3


def check_single_series(sheet: BeamSheet) -> BeamSheet:
    """Return `sheet` with an error or a warning for whatever divides its beams into groups."""
    sheet = _check_other_rows(sheet)
    unresolved, warnings = [], list[Diagnostic]()
    for column, groups, is_mix in _iter_groupings(sheet.table):
        reason = f"divides the beams into {format_names(groups)}"
        if is_mix:
            reason += f"; {ONE_MIX_ADVICE}, or ignore the column if they are one mix"
            unresolved.append(mark_unresolved(column, "several_series", reason, []))
        else:
            message = f"{column.title} {reason}, which were read as one series."
            warnings.append(build_diagnostic("beams_in_groups", "warning", None, message))
    diagnostics = [*sheet.diagnostics, *warnings[:MAX_GROUP_WARNINGS]]
    return replace(sheet, table=replace_columns(sheet.table, unresolved), diagnostics=diagnostics)


def read_labels(table: Table) -> list[str]:
    """Return the name of each data row, or "" if the table has no column of names."""
    names = table.get_columns("name")
    return table.get_texts(names[0].index) if names else [""] * len(table)


def read_magnitude(text: str) -> float:
    """Return the smaller of a number's readings under the two decimal separators."""
    return float(np.fmin(*parse_readings(text)[:2]))


def _check_other_rows(sheet: BeamSheet) -> BeamSheet:
    """Report each row of the body that is no beam. Among the beams, it may start another series."""
    table = sheet.table
    forms = {(get_label_stem(label), get_label_pattern(label)) for label in read_labels(table)}
    first, last = table.row_indices[[0, -1]].tolist()
    errors, diagnostics, summaries = list(sheet.errors), list(sheet.diagnostics), []
    is_other = ~np.isin(table.row_roles, (RowRole.DATA, RowRole.BLANK))
    is_other[: table.header.body_start] = False
    check_limit(int(is_other.sum()), MAX_BEAMS, "rows that are not beams")
    for row in np.flatnonzero(is_other).tolist():
        role, number = table.row_roles[row], row + table.grid.first_row_number
        texts = [text for cell in table.grid.get_row(row) if (text := format_cell(cell).strip())]
        label, is_inside = next(iter(texts), "")[:40], first < row < last
        is_named = (get_label_stem(label), get_label_pattern(label)) in forms
        has_placeholder = is_inside and any(map(is_missing_value, texts))
        if role == RowRole.NOTE and (is_named or has_placeholder):
            message = f"Row {number} ({label!r}) has no results, and is not counted as a beam."
            diagnostics.append(build_diagnostic("beam_without_results", "warning", None, message))
        elif is_inside:
            message = f"{label!r} separates the beams into two series; {ONE_MIX_ADVICE}"
            errors.append(build_error_detail(f"row {number}", message, "several_series"))
        elif role == RowRole.SUMMARY:
            summaries.append(f"{number} ({label!r})")
    if summaries:
        message = f"These rows are statistics or requirements, not beams: {', '.join(summaries)}."
        diagnostics.append(build_diagnostic("summary_rows", "info", None, message))
    if 0 < np.count_nonzero(table.row_roles[first:last] == RowRole.BLANK) < len(table) - 1:
        message = "Empty rows divide the beams into groups, which were read as one series."
        diagnostics.append(build_diagnostic("beams_in_groups", "warning", None, message))
    return replace(sheet, errors=errors, diagnostics=diagnostics[:MAX_ERROR_DETAILS])


def _iter_groupings(table: Table) -> Iterator[tuple[ColumnMapping, list[str], bool]]:
    """Yield each column that groups the beams, its groups, and whether they may be mixes."""
    for column in table.columns:
        if column.status != "passed_through" and column.field not in ("mix", "name"):
            continue
        cells = table.get_texts(column.index)
        texts = [text for text in cells if not is_missing_value(text)]
        groups = list({normalise_name(text): text for text in texts}.values())
        is_repeating = 2 * len(groups) <= len(table)
        if len(groups) < 2:
            continue
        if column.field == "mix" or (column.field == "name" and is_repeating):
            yield column, groups, True
        elif column.field == "name":
            counts = Counter(match[1] for text in texts if (match := NAME_PREFIX.fullmatch(text)))
            if len(counts) > 1 and min(counts.values()) > 1:
                yield column, list(counts), all(map(MIX_PREFIX.fullmatch, counts))
        # A sparse column groups the beams only if it starts with the first one.
        elif texts[0] == cells[0] and (is_mix := _assess_groups(table, column, texts)) is not None:
            yield column, groups, is_mix


def _assess_groups(table: Table, column: ColumnMapping, texts: list[str]) -> bool | None:
    """Return whether the values of an unread column may be mixes, or None if they are no groups."""
    words, group_count = split_words(column.header), len(set(texts))
    is_repeating = 2 * group_count <= len(table)
    is_property = any(map(MIX_PROPERTY.fullmatch, words))
    is_contiguous = len(list(groupby(texts))) == group_count
    if all(map(holds_number, texts)):
        smallest, *_, largest = sorted(map(read_magnitude, texts))
        if is_property and is_repeating:
            return largest > MIN_NOMINAL_RATIO * smallest
        if any(map(DOSAGE.fullmatch, words)) and largest > MIN_MEASURED_RATIO * smallest:
            return True
        has_unit = table.header.meanings[column.index].unit is not None
        if has_unit or not is_contiguous or not all(map(str.isdigit, texts)):
            return None
    if not is_repeating:
        return None
    return not any(map(CIRCUMSTANCE.fullmatch, words)) and (is_contiguous or is_property)
