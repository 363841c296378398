"""The rows of a plant's log: which are beams, and errors and diagnostics that name them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, pairwise

import numpy as np

from fibrecast.core.arrays import Flags, Indices
from fibrecast.core.diagnostics import Diagnostic, build_diagnostic, format_list
from fibrecast.core.errors import ErrorDetail, InputError, build_error_detail
from fibrecast.core.validation import MAX_ERROR_DETAILS
from fibrecast.tabular.beams.columns import RESULT_FIELDS
from fibrecast.tabular.beams.groups import MIN_MEASURED_RATIO, read_magnitude
from fibrecast.tabular.beams.results import ROW_ERRORS, is_invalid_mark, restore_summary_rows
from fibrecast.tabular.beams.rows import RowKind, classify_rows, has_summary_word
from fibrecast.tabular.designations import is_present
from fibrecast.tabular.names import split_words
from fibrecast.tabular.row_roles import SHORT_STATISTIC, STATISTIC
from fibrecast.tabular.table import RowRole, Table

AGE = re.compile(r"age|(?:pruf)?alter|edad|eta|idade|leeftijd")
MAX_LISTED_ROWS = 5
# A longer run of rows with one date and mix is not searched for an unlabelled mean.
MAX_SERIES_ROWS = 100


def exclude_summary_rows(table: Table) -> Table:
    """Return `table` without the statistics and requirements that follow its series."""
    table, was_summary = restore_summary_rows(table)
    is_presumed = was_summary[table.row_indices]
    is_summary = np.zeros(len(table), bool)
    for column in table.columns:
        if column.field in ("name", "date"):
            is_summary |= _match_labels(table, column.index, _is_summary_label)
        elif column.field in ("mix", "series") or column.status == "passed_through":
            # A remark such as "below target" must not remove a weak beam.
            has_label = _match_labels(table, column.index, STATISTIC.match)
            if is_presumed.any():
                has_label |= is_presumed & _match_labels(table, column.index, SHORT_STATISTIC.match)
            is_category = _find_categories(table, column.index, has_label)
            is_summary |= has_label & ~is_category
            is_presumed &= ~is_category
    if (is_summary := is_summary | is_presumed).any():
        table = table.assign_role(np.flatnonzero(is_summary).tolist(), RowRole.SUMMARY)
    unlabelled = dict(_classify_unlabelled_rows(table))
    detail = build_error_detail("name", ROW_ERRORS[RowKind.POSSIBLE_MEAN])
    raise_row_errors(
        table, ((row, [detail]) for row in unlabelled if unlabelled[row] is RowKind.POSSIBLE_MEAN)
    )
    summaries = [row for row, kind in unlabelled.items() if kind is RowKind.SUMMARY]
    return table.assign_role(summaries, RowRole.SUMMARY) if summaries else table


def diagnose_unread_columns(table: Table) -> Iterator[Diagnostic]:
    """Warn of the unread columns that set some beams apart: their age, or a mark as invalid."""
    for column in table.columns:
        if column.status != "passed_through":
            continue
        if any(map(AGE.fullmatch, split_words(column.header))):
            texts = set(table.get_texts(column.index))
            ages = [age for text in texts if (age := read_magnitude(text)) > 0]
            if ages and max(ages) > MIN_MEASURED_RATIO * min(ages):
                message = (
                    f"{column.title} ranges from {min(ages):g} to {max(ages):g}, and "
                    "the beams of a mix were pooled. Give each age its own mix name."
                )
                yield build_diagnostic("beams_in_groups", "warning", None, message)
        elif (is_marked := _match_labels(table, column.index, is_invalid_mark)).any():
            subject = f"Rows that {column.description} marks as invalid, which count until deleted"
            (diagnostic,) = describe_rows(table.row_numbers[is_marked], "marked_invalid", subject)
            yield diagnostic | {"severity": "warning"}


def find_previous_rows(has_value: Flags) -> Indices:
    """Return for each row the last row up to it that has a value, or row 0 if there is none."""
    return np.maximum.accumulate(np.where(has_value, np.arange(len(has_value)), 0))


def raise_row_errors(table: Table, errors: Iterable[tuple[int, Sequence[ErrorDetail]]]) -> None:
    """Raise `InputError` with the first row that has each distinct error, if there is any."""
    details: dict[tuple[str, str], ErrorDetail] = {}
    for row, row_details in islice(errors, MAX_ERROR_DETAILS):
        for detail in row_details:
            message = f"row {table.row_numbers[row]}: {detail['msg']}"
            details.setdefault((detail["field"], detail["msg"]), detail | {"msg": message})
    if details:
        raise InputError(*islice(details.values(), MAX_ERROR_DETAILS))


def describe_rows(row_numbers: Indices, code: str, subject: str) -> list[Diagnostic]:
    """Return an info diagnostic that lists `row_numbers`, or none if there are no such rows."""
    if not len(row_numbers):
        return []
    listed = format_list(row_numbers.tolist(), MAX_LISTED_ROWS)
    return [build_diagnostic(code, "info", None, f"{subject}: {listed}.")]


def _is_summary_label(label: str) -> object:
    is_short_statistic = len(label) > 1 and SHORT_STATISTIC.match(label)
    return label == "n" or is_short_statistic or STATISTIC.match(label) or has_summary_word(label)


def _match_labels(table: Table, column_index: int, is_label: Callable[[str], object]) -> Flags:
    """Return the rows with such a label, or none if the first beam has one too."""
    column = table.grid.columns[column_index]
    codes = column.codes[table.row_indices]
    # A label of statistics recurs or has no digit; this spares matching each specimen's number.
    counts = np.bincount(codes, minlength=len(column.values)).tolist()
    matches = np.array(
        [
            type(cell) is str and (count > 1 or not cell[-1:].isdigit()) and bool(is_label(cell))
            for cell, count in zip(column.values, counts, strict=True)
        ]
    )[codes]
    return matches & ~matches[:1]


def _find_categories(table: Table, column_index: int, has_label: Flags) -> Flags:
    """Return the rows whose label describes beams, as a mix `STD` or a workability `average` does.

    Such a label is in consecutive rows of one series. In a log of single beams, it has a date of
    its own, in a column that the other rows fill too.
    """
    if not has_label.any():
        return has_label
    column, dates = table.grid.columns[column_index], table.values["date"]
    codes = column.codes[table.row_indices]
    is_evidence = has_label & is_present(dates)
    is_repeated = np.append(codes[1:] == codes[:-1], False)
    is_repeated[_find_series_starts(table) - 1] = False
    other_dates = dates[~has_label & is_present(dates)]
    has_single_beams = 2 * len(np.unique(other_dates)) > np.count_nonzero(~has_label)
    if has_single_beams and column.filled[table.row_indices][~has_label].all():
        is_evidence &= is_repeated | ~np.isin(dates, other_dates)
    else:
        is_evidence &= is_repeated
    return np.isin(codes, codes[is_evidence])


def _find_series_starts(table: Table) -> Indices:
    """Return each row whose date or mix differs from that of the row above."""
    keys = [table.values[name] for name in ("date", "mix") if name in table.values]
    keys = [key[find_previous_rows(is_present(key))] for key in keys]
    return 1 + np.flatnonzero(np.any([key[1:] != key[:-1] for key in keys], axis=0))


def _classify_unlabelled_rows(table: Table) -> Iterator[tuple[int, RowKind]]:
    """Classify the rows without a name in a log whose beams have names, by their own series."""
    if not (name_columns := table.get_columns("name")):
        return
    names = np.array(table.get_texts(name_columns[0].index), object)
    results = np.column_stack(
        [table.values[name] for name in RESULT_FIELDS if name in table.values]
    ).astype(float)
    is_unlabelled = (names == "") & np.isfinite(results).any(axis=1)
    if not is_unlabelled.any() or is_unlabelled[0]:
        return
    for start, stop in pairwise([0, *_find_series_starts(table).tolist(), len(table)]):
        rows = slice(start, stop)
        if stop - start <= MAX_SERIES_ROWS and is_unlabelled[rows].any() and any(names[rows]):
            kinds = classify_rows(names[rows].tolist(), results[rows], [False] * (stop - start))
            yield from (
                (row, kinds[row - start]) for row in range(start, stop) if is_unlabelled[row]
            )
