"""Recognising the columns that an earlier run added, wherever the user has moved them since."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from fibrecast.core.arrays import Floats, Indices
from fibrecast.tabular.grid import Grid, format_cell
from fibrecast.tabular.header_rows import Header
from fibrecast.tabular.numbers import parse_readings
from fibrecast.tabular.samples import take_sample
from fibrecast.tabular.schema import Schema

# Appended to a result's name while the user has a column of that name.
RESULT_SUFFIX = "_predicted"
BOUND_SUFFIXES = ("_lower", "_upper")
# Result names that users also give to their own columns.
MESSAGE_NAMES = frozenset({"error", "warnings", "reason", "status"})
COMMON_NAMES = MESSAGE_NAMES | {"mc2010_class"}
# Results that a user does not compute below a table, and that therefore mark a predicted row.
ROW_MARKERS = ("model_version", "admissible", "in_domain", "error")
MIN_CERTAIN_COUNT = 2
MAX_OMITTED_ZEROS = 3
MAX_DECIMALS = 10
COMPARED_ROWS = 200


def find_earlier_results(grid: Grid, header: Header, schema: Schema) -> dict[int, str]:
    """Return the result name of each column that an earlier run added, by column index."""
    # Each result name's columns, as their number of suffixes and their index.
    columns_by_name: dict[str, list[tuple[int, int]]] = {}
    for index, labels in enumerate(header.labels):
        for label in labels:
            if (name := label.replace(RESULT_SUFFIX, "")) in schema.result_names:
                columns_by_name.setdefault(name, []).append((label.count(RESULT_SUFFIX), index))
    certain = {
        name: max(columns)[1]
        for name, columns in columns_by_name.items()
        if max(columns)[0] or not _may_be_user_column(name, schema)
    }
    # Another program's `fr1_mpa_predicted` and `fr3_mpa_predicted` alone are the user's columns.
    if len(certain) < MIN_CERTAIN_COUNT or all(_may_be_user_column(n, schema) for n in certain):
        return {}
    results = {index: name for name, index in certain.items()}
    get_rank = schema.result_names.index
    # From right to left, so that a column can adjoin one that was accepted before it.
    for name in sorted(columns_by_name.keys() - certain, key=get_rank, reverse=True):
        bounds = [certain[name + each] for each in BOUND_SUFFIXES if name + each in certain]
        markers = [certain[each] for each in ROW_MARKERS[:-1] if each in certain] + bounds
        first_index = min(results)
        following = [each for each, other in results.items() if get_rank(other) > get_rank(name)]
        end_index = max(following, default=len(header.labels))
        indices = [index for _, index in reversed(columns_by_name[name])]
        for index in sorted(indices, key=end_index.__lt__):
            if bounds:
                is_result = _is_estimate(grid, header, index, bounds, markers[0])
            elif index > end_index:
                # The user added it, unless a later run has appended a deleted column of messages.
                sample = take_sample(grid.columns[index], header.body_start)
                is_result = name in MESSAGE_NAMES and not sample.numbers
            else:
                adjoins = index == first_index - 1 and get_rank(name) < get_rank(
                    results[first_index]
                )
                is_result = index > first_index or adjoins
            if is_result:
                results[index] = name
                break
    return dict(sorted(results.items()))


def _may_be_user_column(name: str, schema: Schema) -> bool:
    is_estimate = name + BOUND_SUFFIXES[0] in schema.result_names
    return is_estimate or name in COMMON_NAMES or name in schema.fields or name.endswith("_mpa")


def _is_estimate(
    grid: Grid, header: Header, index: int, bounds: Sequence[int], marker: int
) -> bool:
    """Return whether a column lies between its bounds, and has as many decimals as they have.

    This tells estimates from measured values whose `_predicted` column has been deleted. Only the
    rows in which the column `marker` is filled are compared.
    """
    rows = np.flatnonzero(grid.columns[marker].filled[header.body_start :]) + header.body_start
    cells = np.column_stack(
        [read_result_numbers(grid, each, rows[:COMPARED_ROWS]) for each in (index, *bounds)]
    )
    cells = cells[~np.isnan(cells[:, 1:]).any(axis=1)]
    values, lower, upper = cells[:, 0], cells[:, 1], cells[:, -1]
    has_interval = len(bounds) > 1
    if np.isnan(values).any() or (has_interval and ((values < lower) | (values > upper)).any()):
        return False
    missing_decimals = _count_decimals(cells[:, 1:]) - _count_decimals(values)
    # The zeros that each row would have dropped, from the estimate or from every bound.
    zero_count = max(missing_decimals, -missing_decimals * len(bounds))
    if zero_count * len(set(lower.tolist())) > MAX_OMITTED_ZEROS:
        return False
    if missing_decimals == 0 or not has_interval:
        return True
    # A few numbers may all end in a zero, which is not written. An interval is symmetric on a
    # logarithmic or a power scale, so its estimate is between the geometric and the plain mean.
    return bool(((values**2 >= 0.999 * lower * upper) & (2 * values <= lower + upper)).all())


def _count_decimals(numbers: Floats) -> int:
    """Return the number of decimals that suffices for all of `numbers`."""
    counts = range(MAX_DECIMALS)
    rounded = (np.allclose(numbers, numbers.round(count), rtol=1e-7, atol=0) for count in counts)
    return next(compress(counts, rounded), MAX_DECIMALS)


def read_result_numbers(grid: Grid, column_index: int, rows: Indices) -> Floats:
    """Return cells as results are written: with either decimal separator, and no digit groups."""
    texts = (format_cell(grid.columns[column_index].get_cell(row)) for row in rows.tolist())
    return np.array([parse_readings(text.replace(",", ".")).with_point for text in texts], float)
