"""Filling fields from other columns: a designation such as `C35/45`, or a difference."""

from collections.abc import Iterator, MutableMapping

import numpy as np

from fibrecast.core.arrays import Flags, Floats, Indices
from fibrecast.core.column_names import Designation, DesignationValues, Difference, Requirement
from fibrecast.core.errors import ErrorDetail, build_error_detail
from fibrecast.tabular.grid import Column, InvalidCell, format_cell
from fibrecast.tabular.numbers import is_missing_value
from fibrecast.tabular.schema import Schema
from fibrecast.tabular.values import (
    MAX_QUOTED_CELLS,
    UNQUOTED_MESSAGE,
    Values,
    expand_errors,
    list_distinct_cells,
)

# A designation gives nominal values: a "65/60" fibre has been measured at 67 and 62 mm.
NOMINAL_TOLERANCE = 0.1
DIFFERENCE_TOLERANCE = 0.02
DITTO_MARKS = frozenset({*'"″“”〃', "''", ",,", "ditto", "do.", "dto.", "idem", "same", "as above"})


def apply_designation(
    designation: Designation,
    column: Column,
    rows: Indices,
    schema: Schema,
    values: MutableMapping[str, Values],
) -> tuple[list[tuple[int, ErrorDetail]], list[str]]:
    """Fill the missing entries of `values`, and check the others against the designation.

    Returns:
        The errors by index among `rows`, and the texts that were not recognised.
    """
    cells, codes = list_distinct_cells(column, rows)
    texts = [format_cell(cell).strip() for cell in cells]
    parsed: list[DesignationValues] = []
    unrecognised, exclusions = [], dict[int, str]()
    for code, (cell, text) in enumerate(zip(cells, texts, strict=True)):
        try:
            if isinstance(cell, InvalidCell):
                raise ValueError(cell.reason)
            if text.casefold() in DITTO_MARKS:
                raise ValueError(f"{text!r} refers to another row; repeat that row's text")
            result = {} if is_missing_value(text) else designation.parse(text)
        except ValueError as error:
            result = {}
            exclusions[code] = (
                str(error) if len(exclusions) < MAX_QUOTED_CELLS else UNQUOTED_MESSAGE
            )
        if result is None:
            unrecognised.append(text)
        parsed.append(result or {})
    errors = list(expand_errors(designation.name, codes, exclusions).items())
    for name in designation.fields:
        if name in schema.fields and any(name in each for each in parsed):
            entries = [each.get(name) for each in parsed]
            errors += _fill_field(name, entries, texts, codes, schema, values)
    return errors, unrecognised


def apply_difference(
    difference: Difference, minuends: Floats, values: MutableMapping[str, Values]
) -> Iterator[tuple[int, ErrorDetail]]:
    """Fill the missing entries of the difference's field; yield the errors by row."""
    missing = np.full(len(minuends), np.nan)
    current = values.get(difference.field, missing).astype(float)
    results = np.round(minuends - values.get(difference.subtrahend, missing).astype(float), 9)
    values[difference.field] = np.where(np.isnan(current), results, current)
    formula = f"{difference.name} minus {difference.subtrahend}"
    for is_invalid, field, message in (
        (
            (minuends > 0) & np.isnan(results),
            difference.subtrahend,
            f"{difference.name} requires it",
        ),
        (results < 0, difference.name, f"it is less than {difference.subtrahend}"),
        (
            np.abs(current - results) > DIFFERENCE_TOLERANCE * minuends,
            difference.field,
            f"it is not {formula}",
        ),
    ):
        detail = build_error_detail(field, message)
        yield from ((index, detail) for index in np.flatnonzero(is_invalid).tolist())


def is_present(values: Values) -> Flags:
    """Return whether each entry of `values` is not missing."""
    return np.asarray(values != "" if values.dtype == object else ~np.isnan(values))


def _fill_field(
    name: str,
    entries: list[float | str | Requirement | None],
    texts: list[str],
    codes: Indices,
    schema: Schema,
    values: MutableMapping[str, Values],
) -> Iterator[tuple[int, ErrorDetail]]:
    is_numeric = schema.fields[name].is_numeric
    missing, dtype = (np.nan, float) if is_numeric else ("", object)
    designated = np.array(
        [missing if entry in (None, Requirement.REQUIRED) else entry for entry in entries], dtype
    )[codes]
    current = values.get(name, np.full(len(codes), missing, dtype))
    is_stated = np.zeros(len(codes), bool)
    for alternative in schema.get_alternatives(name):
        if alternative in values:
            is_stated |= is_present(values[alternative])
    differs = (
        np.abs(current.astype(float) - designated) > NOMINAL_TOLERANCE * designated
        if is_numeric
        else is_present(current) & is_present(designated) & (current != designated)
    )
    unquoted = build_error_detail(name, "the value contradicts the row's designation")
    for count, index in enumerate(np.flatnonzero(differs).tolist()):
        stated, implied = format_cell(current[index]), format_cell(designated[index])
        message = f"{stated} contradicts the {implied} that {texts[codes[index]][:40]!r} implies"
        yield index, build_error_detail(name, message) if count < MAX_QUOTED_CELLS else unquoted
    requiring = [code for code, entry in enumerate(entries) if entry is Requirement.REQUIRED]
    messages = dict.fromkeys(requiring, f"{name} is required for the row's designation") | {
        code: f"{name} is required, since it cannot be read from {texts[code][:40]!r}"
        for code in requiring[:MAX_QUOTED_CELLS]
    }
    yield from expand_errors(name, np.where(is_stated, -1, codes), messages).items()
    values[name] = np.where(is_stated, current, designated)
