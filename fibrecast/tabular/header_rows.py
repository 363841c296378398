"""Locating the header of a grid: the row of names, the rows that continue it, and the units."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from fibrecast.tabular.grid import Cell, FormattedNumber, Grid, format_cell
from fibrecast.tabular.header_text import BRACKETS, MAX_UNIT_LENGTH, HeaderMeaning, interpret_header
from fibrecast.tabular.names import normalise_name
from fibrecast.tabular.numbers import is_missing_value, parse_readings
from fibrecast.tabular.schema import Schema
from fibrecast.tabular.units import PLAIN_RATIO, find_unit

MAX_HEADER_ROW = 200
# Bounds the search for the header in a wide table.
MAX_SEARCHED_LABELS = 4_000
MAX_CONTINUATION_ROWS = 3
COLUMN_NUMBER = re.compile(r"#(\d{1,6})")


@dataclass(frozen=True)
class Header:
    """The header of a grid. A table without one has no `name_rows`.

    Attributes:
        name_rows: The indices of the rows that hold names.
        main_row: The one of them with the most names, which also takes the results' names.
        body_start: The index of the first row after the header.
        labels: Each column's own header cells, from top to bottom.
        unit_cells: Each column's cell in `unit_row`.
    """

    name_rows: tuple[int, ...]
    main_row: int | None
    unit_row: int | None
    body_start: int
    labels: list[tuple[str, ...]]
    unit_cells: list[str]
    meanings: list[HeaderMeaning]


def holds_number(cell: Cell) -> bool:
    """Return whether `cell` is a number, with a known unit or none."""
    if not isinstance(cell, str):
        return isinstance(cell, float | int | FormattedNumber)
    readings = parse_readings(cell)
    return readings.is_number and (not readings.unit or find_unit(readings.unit) is not None)


def list_label_keys(label: str) -> set[str]:
    """Return the keys by which an override may refer to `label`: with and without its unit."""
    return {normalise_name(label), normalise_name(BRACKETS.sub("", label))} - {""}


def find_main_row(
    rows: Iterable[Sequence[Cell]], schema: Schema, override_headers: Collection[str] = ()
) -> tuple[tuple[int, int], int]:
    """Return the score and the index of the first row that names the most fields.

    The score counts the groups of required fields, then all names. It is (0, 0) without a header.
    """
    override_keys = {normalise_name(header) for header in override_headers}
    best_score, best_index, label_count = (0, 0), 0, 0
    for row_index, row in enumerate(islice(rows, MAX_HEADER_ROW)):
        names, is_number = set[str](), [*map(holds_number, row), False]
        for index, cell in enumerate(row):
            # A name that is followed by a number is metadata, as in `Width (mm), 150`.
            if not isinstance(cell, str) or not cell or is_number[index] or is_number[index + 1]:
                continue
            label_count += 1
            meaning = interpret_header(schema, (cell,))
            names.update(meaning.candidates[:1])
            if override_keys:
                names.update(list(override_keys & list_label_keys(cell))[:1])
        score = sum(not names.isdisjoint(group) for group in schema.required), len(names)
        if score > best_score:
            best_score, best_index = score, row_index
        if label_count > MAX_SEARCHED_LABELS:
            break
    return best_score, best_index


def find_header(grid: Grid, schema: Schema, override_headers: Collection[str] = ()) -> Header:
    """Locate and interpret the header of `grid`."""
    if grid.format == "frame":
        main_row: int | None = 0
    else:
        rows = map(grid.get_row, range(grid.row_count))
        (_, name_count), main_row = find_main_row(rows, schema, override_headers)
        if not name_count or _is_detached(grid, main_row, name_count):
            main_row = _guess_main_row(grid)
    if main_row is None:
        start = _find_first_numeric_row(grid) or 0
        width = len(grid.columns)
        return Header((), None, None, start, [()] * width, [""] * width, [HeaderMeaning()] * width)
    header = _interpret_rows(grid, schema, (main_row,), main_row, None)
    header = _extend_downwards(grid, schema, header, main_row)
    return _extend_upwards(grid, schema, header, main_row)


def _is_detached(grid: Grid, row_index: int, name_count: int) -> bool:
    """Return whether a row with one name is metadata, such as `Specimen, B1`, and no header."""
    guess = _guess_main_row(grid) if name_count == 1 else None
    return guess is not None and grid.filled_counts[guess] > grid.filled_counts[row_index]


def _find_first_numeric_row(grid: Grid) -> int | None:
    """Return the first row that has numbers and as many cells as is usual below it."""
    counts = grid.filled_counts[: 2 * MAX_HEADER_ROW].tolist()
    usual_count = max(sorted(set(counts) - {0}, reverse=True), key=counts.count, default=0)
    for index, filled_count in enumerate(counts[:MAX_HEADER_ROW]):
        if filled_count >= usual_count and any(map(holds_number, grid.get_row(index))):
            return index
    return None


def _guess_main_row(grid: Grid) -> int | None:
    """Return the row of text above the first row of numbers, for a header without known names."""
    first_numeric = _find_first_numeric_row(grid) or 0
    for index in reversed(range(max(0, first_numeric - MAX_CONTINUATION_ROWS), first_numeric)):
        texts = _get_texts(grid, index)
        if any(map(holds_number, grid.get_row(index))):
            break
        is_wide = 2 * grid.filled_counts[index] > grid.filled_counts[first_numeric]
        if is_wide and not all(find_unit(text) for text in texts if text):
            return index
    return None


def _extend_downwards(grid: Grid, schema: Schema, header: Header, main_row: int) -> Header:
    for index in range(main_row + 1, min(main_row + 1 + MAX_CONTINUATION_ROWS, grid.row_count)):
        if not grid.filled_counts[index]:
            continue
        if not _is_text_row(grid, index, header, schema):
            break
        as_names = _interpret_rows(
            grid, schema, (*header.name_rows, index), main_row, header.unit_row
        )
        texts = _get_texts(grid, index)
        has_names = any(
            interpret_header(schema, (text,)).is_recognised and not find_unit(text)
            for text in texts
        )
        is_improved = _count_recognised(as_names) > _count_recognised(header) and not all(
            find_unit(text) for text in texts if text
        )
        if header.unit_row is None and not is_improved and _is_unit_row(texts, header, schema):
            header = _interpret_rows(grid, schema, header.name_rows, main_row, index)
        elif is_improved or (has_names and grid.filled_counts[index] > 1):
            header = as_names
        else:
            break
    return header


def _extend_upwards(grid: Grid, schema: Schema, header: Header, main_row: int) -> Header:
    for index in reversed(range(max(0, main_row - MAX_CONTINUATION_ROWS), main_row)):
        if not grid.filled_counts[index] or any(map(holds_number, grid.get_row(index))):
            break
        texts = _get_texts(grid, index)
        filled = [column for column, text in enumerate(texts) if text]
        if header.unit_row is None and all(find_unit(texts[column]) for column in filled):
            header = _interpret_rows(grid, schema, header.name_rows, main_row, index)
            continue
        extended = _interpret_rows(
            grid, schema, (index, *header.name_rows), main_row, header.unit_row
        )
        first_column = next(column for column, labels in enumerate(header.labels) if labels)
        is_title = filled == [first_column]
        has_groups = len(filled) > 1 and filled[-1] - filled[0] >= len(filled)
        is_improved = _count_recognised(extended) > _count_recognised(header)
        if not is_improved and (is_title or not (has_groups or _differs(extended, header))):
            break
        header = extended
    return header


def _is_text_row(grid: Grid, row_index: int, header: Header, schema: Schema) -> bool:
    """Return whether a row has no number, other than a unit `1`, under a recognised name."""
    cells = [
        cell
        for cell, meaning in zip(grid.get_row(row_index), header.meanings, strict=True)
        if meaning.is_recognised or not _count_recognised(header)
    ]
    has_unit = any(
        isinstance(cell, str) and find_unit(cell) not in (None, PLAIN_RATIO) for cell in cells
    )
    return all(
        (isinstance(cell, str) and not holds_number(cell)) or (has_unit and cell in ("1", 1))
        for cell in cells
    )


def _is_unit_row(texts: Sequence[str], header: Header, schema: Schema) -> bool:
    """Return whether `texts` has a unit, or short text where only a number or a unit can be."""
    if any(find_unit(text) not in (None, PLAIN_RATIO) for text in texts):
        return True
    numeric_texts = [
        text
        for text, meaning in zip(texts[1:], header.meanings[1:], strict=True)
        if not is_missing_value(text)
        and any(schema.targets[name].needs_unit for name in meaning.targets)
    ]
    return bool(numeric_texts) and all(
        len(text) <= MAX_UNIT_LENGTH
        and not text[0].isdigit()
        and not interpret_header(schema, (text,)).is_recognised
        for text in numeric_texts
    )


def _interpret_rows(
    grid: Grid, schema: Schema, name_rows: tuple[int, ...], main_row: int, unit_row: int | None
) -> Header:
    rows = [_get_texts(grid, index) for index in name_rows]
    unit_cells = [""] * len(grid.columns) if unit_row is None else _get_texts(grid, unit_row)
    unit_cells = ["-" if cell == "1" else cell for cell in unit_cells]
    labels, meanings = [], []
    group_labels = [""] * len(rows)
    for column, cells in enumerate(zip(*rows, strict=True)):
        stack = []
        for level, cell in enumerate(cells):
            # A label spans the empty cells on its right, as far as they have labels below them.
            has_lower = any(
                lower not in ("", cell) for lower in [*cells[level + 1 :], unit_cells[column]]
            )
            if cell or not has_lower:
                group_labels[level] = cell if has_lower and not find_unit(cell) else ""
            is_spanned = not any(cells[:level]) and (level < len(cells) - 1 or not any(cells))
            stack.append(cell or (group_labels[level] if is_spanned else ""))
        own_labels = tuple(dict.fromkeys(filter(None, cells)))
        names = tuple(dict.fromkeys(filter(None, stack)))
        unit_cell = unit_cells[column]
        if (
            len(names) > 1
            and not unit_cell
            and names[-1] not in ("n", "s")
            and find_unit(names[-1])
        ):
            names, unit_cell = names[:-1], names[-1]
        if unit_cell in names:  # A merged cell that spans the row of units.
            unit_cell = ""
        elif unit_cell and not names:
            own_labels = names = (unit_cell,)
            unit_cell = ""
        labels.append(own_labels)
        meanings.append(interpret_header(schema, names, unit_cell))
    body_start = max(*name_rows, unit_row or 0) + 1
    return Header(name_rows, main_row, unit_row, body_start, labels, unit_cells, meanings)


def _count_recognised(header: Header) -> int:
    return sum(meaning.is_recognised for meaning in header.meanings)


def _differs(first: Header, second: Header) -> bool:
    """Return whether a column that both headers recognise has another meaning or unit in one."""
    return any(
        one.is_recognised
        and (one.targets, one.unit, one.ambiguity) != (other.targets, other.unit, other.ambiguity)
        for one, other in zip(first.meanings, second.meanings, strict=True)
    )


def _get_texts(grid: Grid, row_index: int) -> list[str]:
    return [format_cell(cell).strip() for cell in grid.get_row(row_index)]
