"""The name, the mix and the sizes of a beam, from the rows of text around its table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice, takewhile

from fibrecast.materials.sfrc.codes.en14651 import STANDARD_BEAM
from fibrecast.tabular.beams.columns import RECORD_SCHEMA, SIZE_FIELDS, find_stage
from fibrecast.tabular.beams.sizes import STANDARD_LENGTH_MM, find_nonstandard_section
from fibrecast.tabular.grid import Cell, build_grid, format_cell
from fibrecast.tabular.header_rows import holds_number
from fibrecast.tabular.header_text import interpret_header
from fibrecast.tabular.metadata import read_metadata
from fibrecast.tabular.options import Limits, build_file_error
from fibrecast.tabular.schema import build_schema
from fibrecast.tabular.table import Table
from fibrecast.tabular.units import find_unit

Metadata = dict[str, float | str]
Rows = list[list[Cell]]

IDENTITY_SCHEMA, SIZE_SCHEMA = (
    build_schema(
        None, RECORD_SCHEMA.names, extra_fields=[RECORD_SCHEMA.fields[name] for name in names]
    )
    for names in (("name", "mix"), ("name", "mix", *SIZE_FIELDS))
)
ENTRY = re.compile(r"[:=]\s*\S")
# `L` is the specimen's length in EN 14651, but the span in some reports.
LENGTH_SYMBOL = re.compile(r"\s*L\s*($|[(\[:=])")


def read_beam_metadata(
    table: Table,
    row_indices: Sequence[int],
    columns: slice = slice(None),
    *,
    has_loads: bool = True,
) -> Metadata:
    """Return the fields that `row_indices` of the grid state. Sizes are read only if `has_loads`.

    Raises:
        InputError: If a size is unclear, or the text gives a section that would be ignored.
    """
    if not len(row_indices):
        return {}
    rows = [
        table.grid.get_row(index)[columns] for index in range(row_indices[0], row_indices[-1] + 1)
    ]
    selected = set(row_indices)
    rows = [row if index in selected else [] for index, row in enumerate(rows, row_indices[0])]
    first_row_number = table.grid.first_row_number + row_indices[0]
    schema = SIZE_SCHEMA if has_loads else IDENTITY_SCHEMA

    def read_rows(cells: Rows) -> Metadata:
        grid = replace(build_grid(cells, Limits()), first_row_number=first_row_number)
        return read_metadata(grid, range(len(cells)), schema, table.decimal.separator)

    tabulated = [read_rows(entries) for entries in _extract_specimen_table(rows)]
    if len({tuple(each.get(name) for name in SIZE_FIELDS) for each in tabulated}) > 1:
        raise build_file_error(
            f"the table from row {first_row_number} gives different sizes for several specimens; "
            "put each specimen's sizes above its own readings"
        )
    lengths = read_rows(_extract_length_rows(rows))
    fields = read_rows(rows)
    if tabulated:
        fields |= {
            name: value
            for name, value in tabulated[0].items()
            if len(tabulated) == 1 or name in SIZE_FIELDS
        }
    standard_mm = STANDARD_BEAM["span_mm"], STANDARD_LENGTH_MM
    if "span_mm" not in fields and lengths.get("span_mm", standard_mm[0]) not in standard_mm:
        raise build_file_error("L may be the span or the specimen's length; state the span as such")
    if has_loads and not (table.get_columns("width_mm") or "width_mm" in fields):
        _reject_unread_section(rows, first_row_number)
    return fields


def _extract_specimen_table(rows: Rows) -> Iterator[Rows]:
    """Remove a table of sizes or results from `rows`; yield each specimen's entries."""
    for index, labels in enumerate(rows[:-1]):
        unit_cells = [text for cell in rows[index + 1] if (text := format_cell(cell).strip())]
        has_units = bool(unit_cells) and all(map(find_unit, unit_cells))
        if not _is_specimen_header(labels, has_units=has_units):
            continue
        start = index + 1 + has_units
        units = rows[index + 1] if has_units else [""] * len(labels)
        specimens = list(takewhile(partial(_holds_values, labels), islice(rows, start, None)))
        if specimens:
            rows[index : start + len(specimens)] = [[]] * (start + len(specimens) - index)
            yield from (list(map(list, zip(labels, row, units, strict=True))) for row in specimens)
            return


def _is_specimen_header(cells: list[Cell], *, has_units: bool) -> bool:
    texts = [text for cell in cells if (text := format_cell(cell).strip())]
    if len(texts) < 2 or any(holds_number(text) or ENTRY.search(text) for text in texts):
        return False
    meanings = (interpret_header(SIZE_SCHEMA, (text,)) for text in texts)
    return any(
        (has_units or meaning.unit) and ({*meaning.targets} & {*SIZE_FIELDS} or find_stage(text))
        for text, meaning in zip(texts, meanings, strict=True)
    )


def _holds_values(labels: list[Cell], row: list[Cell]) -> bool:
    return bool(row) and row.count("") <= labels.count("") and any(map(holds_number, row))


def _extract_length_rows(rows: Rows) -> Rows:
    """Remove each entry labelled `L` from `rows`, and return those entries."""
    extracted: Rows = []
    for row in rows:
        index = next(
            (i for i, cell in enumerate(row) if LENGTH_SYMBOL.match(format_cell(cell))), None
        )
        extracted.append([] if index is None else row[index : index + 3])
        if index is not None:
            row[index] = ""
    return extracted


def _reject_unread_section(rows: Rows, first_row_number: int) -> None:
    for number, row in enumerate(rows, first_row_number):
        if section := find_nonstandard_section(" ".join(map(format_cell, row)), min_count=3):
            raise build_file_error(
                f"row {number} describes specimens of {section!r}, which is not the standard beam; "
                "add width_mm, hsp_mm and span_mm to the file"
            )
