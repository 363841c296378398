"""The sizes of beams in a table. A misread size scales every strength computed from a load."""

import re
from collections.abc import Mapping

from fibrecast.core.errors import InputError, build_error_detail
from fibrecast.materials.sfrc.beam import SIZE_TOLERANCE
from fibrecast.materials.sfrc.codes.en14651 import LOAD_FIELDS, NOTCH_DEPTH_MM, STANDARD_BEAM
from fibrecast.tabular.beams.columns import (
    SIZE_FIELDS,
    has_loads,
    mark_unresolved,
    pass_through_unresolved,
    replace_columns,
)
from fibrecast.tabular.mapping import ColumnMapping
from fibrecast.tabular.names import split_words
from fibrecast.tabular.samples import take_sample
from fibrecast.tabular.table import Table
from fibrecast.tabular.units import INCH_MM

STANDARD_DEPTH_MM = STANDARD_BEAM["hsp_mm"] + NOTCH_DEPTH_MM
STANDARD_LENGTH_MM = 550.0
HSP_TOLERANCE_MM = 1.0
STANDARD_SIZES_MM = (*STANDARD_BEAM.values(), STANDARD_LENGTH_MM)
MIN_SIZE_MM = 40
MIN_PRISM_RATIO = 2.5  # Of the length to the depth, which excludes cubes.
MAX_TEXT_LENGTH = 300
NUMBER = r"\d{1,4}(?:[.,]\d{1,3})?"
DIMENSIONS = re.compile(rf"{NUMBER}(?: ?(?:mm|cm|in)? ?[x×*] ?{NUMBER}){{1,2}}", re.IGNORECASE)
# Words in the header of a length that no formula uses.
OTHER_LENGTH = re.compile(r"length|lange|longu?e?ur|longitud|lunghezza|slump|flow|spread|fibre|lf")


def find_nonstandard_section(text: str, min_count: int = 2) -> str | None:
    """Return the dimensions in `text`, such as `100 x 100 x 400`, of a non-standard prism."""
    for match in DIMENSIONS.finditer(text[:MAX_TEXT_LENGTH]):
        sizes = sorted(float(size.replace(",", ".")) for size in re.findall(NUMBER, match[0]))
        is_prism = len(sizes) == 2 or sizes[2] >= MIN_PRISM_RATIO * sizes[1]
        is_standard = any(
            all(abs(size * factor / STANDARD_DEPTH_MM - 1) <= SIZE_TOLERANCE for size in sizes[:2])
            for factor in (1, 10, INCH_MM)
        )
        if len(sizes) >= min_count and is_prism and 3 * sizes[0] >= sizes[1] and not is_standard:
            return match[0]
    return None


def resolve_sizes(fields: Mapping[str, object]) -> dict[str, object]:
    """Return `fields` with `hsp_mm` in place of `depth_mm` and `notch_mm`.

    Raises:
        InputError: If a non-standard depth has neither `hsp_mm` nor `notch_mm`.
    """
    resolved = dict(fields)
    depth_mm, notch_mm = resolved.pop("depth_mm", None), resolved.pop("notch_mm", None)
    if "hsp_mm" in resolved:
        return resolved
    if isinstance(notch_mm, float):
        total_mm = depth_mm if isinstance(depth_mm, float) else STANDARD_DEPTH_MM
        return resolved | {"hsp_mm": total_mm - notch_mm}
    if isinstance(depth_mm, float) and not (
        abs(depth_mm / STANDARD_DEPTH_MM - 1) <= SIZE_TOLERANCE
        or abs(depth_mm - STANDARD_BEAM["hsp_mm"]) <= HSP_TOLERANCE_MM
    ):
        message = (
            f"a depth of {depth_mm:g} mm is not that of the standard beam, so the depth above the "
            "notch is required: add hsp_mm or notch_mm"
        )
        raise InputError(build_error_detail("hsp_mm", message))
    return resolved


def resolve_size_columns(table: Table) -> Table:
    """Make each unclear column of sizes an error if a load needs it, and otherwise skip it."""
    unneeded = [field for name, field in LOAD_FIELDS.items() if table.get_columns(name)]
    table = pass_through_unresolved(table, unneeded)
    if has_loads(table):
        return _reject_unread_sizes(_resolve_span_columns(table))
    return pass_through_unresolved(table, SIZE_FIELDS)


def _resolve_span_columns(table: Table) -> Table:
    """Tell the span l from the specimen's length L, which tables abbreviate alike."""
    spans = [
        column
        for column in table.columns
        if not column.is_explicit and "span_mm" in (column.field, *column.candidates)
    ]
    symbols = [each for each in spans if table.header.meanings[each.index].words == ("l",)]
    if len(spans) > 1:
        return table
    for column in symbols:
        sizes_mm = _sample_lengths_mm(table, column)
        is_ambiguous = "L" in column.header and any(
            abs(size_mm / STANDARD_BEAM["span_mm"] - 1) > 0.01 for size_mm in sizes_mm
        )
        if is_ambiguous or STANDARD_LENGTH_MM in sizes_mm:
            reason = "may be the span or the specimen's length"
            unresolved = mark_unresolved(column, "column_ambiguous", reason, ["span_mm"])
            return replace_columns(table, [unresolved])
    return table


def match_span_column(table: Table) -> dict[int, str]:
    """Ignore the `L` of a table that has another column for the span."""
    spans = [each for each in table.columns if "span_mm" in (each.field, *each.candidates)]
    lengths = [
        column
        for column in spans
        if table.header.meanings[column.index].words == ("l",) and "L" in column.header
    ]
    has_span = len(spans) > len(lengths)
    return {each.index: "ignore" for each in lengths if has_span and not each.is_explicit}


def _reject_unread_sizes(table: Table) -> Table:
    """Mark each unrecognised column of non-standard lengths, if a size would be assumed."""
    missing = [name for name in STANDARD_BEAM if not table.get_columns(name)]
    unresolved = [
        mark_unresolved(column, "column_unrecognised", "may hold a size of the beams", missing)
        for column in table.columns
        if missing
        and column.status == "passed_through"
        and not any(map(OTHER_LENGTH.fullmatch, split_words(column.header)))
        and _holds_nonstandard_sizes(table, column)
    ]
    return replace_columns(table, unresolved)


def _holds_nonstandard_sizes(table: Table, column: ColumnMapping) -> bool:
    sample = take_sample(table.grid.columns[column.index], table.header.body_start)
    return any(map(find_nonstandard_section, sample.texts)) or any(
        size_mm >= MIN_SIZE_MM
        and all(abs(size_mm / each - 1) > SIZE_TOLERANCE for each in STANDARD_SIZES_MM)
        for size_mm in _sample_lengths_mm(table, column)
    )


def _sample_lengths_mm(table: Table, column: ColumnMapping) -> list[float]:
    unit = table.header.meanings[column.index].unit
    if unit is None or unit.dimension != "length":
        return []
    sample = take_sample(table.grid.columns[column.index], table.header.body_start)
    return [number * unit.factor for number in sample.numbers]
