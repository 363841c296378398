"""Loading the grids of a file, of pasted cells or of a data frame."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from fibrecast.tabular.csv_input import read_csv
from fibrecast.tabular.frame_input import DataFrame, read_frame
from fibrecast.tabular.grid import Grid
from fibrecast.tabular.header_rows import find_main_row
from fibrecast.tabular.options import DEFAULT_OPTIONS, ReadOptions, build_file_error, check_limit
from fibrecast.tabular.schema import Schema
from fibrecast.tabular.text import decode_text

Source = bytes | str | DataFrame | Grid

ZIP_SIGNATURE = b"PK\x03\x04"
COMPOUND_FILE_SIGNATURE = b"\xd0\xcf\x11\xe0"


def load_grids(
    source: Source, schema: Schema, options: ReadOptions = DEFAULT_OPTIONS
) -> Iterator[Grid]:
    """Yield each visible sheet of a workbook, or the one grid of any other source."""
    if isinstance(source, Grid):
        yield source
    elif isinstance(source, bytes | str):
        check_limit(len(source), options.limits.max_bytes, "bytes")
        yield from _load_file(source, schema, options)
    else:
        yield read_frame(source, options.limits)


def load_grid(source: Source, schema: Schema, options: ReadOptions = DEFAULT_OPTIONS) -> Grid:
    """Return the grid whose header names the most fields; of equal sheets, the active one."""
    best, best_score, name_counts = None, ((-1, -1), False), {}
    for grid in load_grids(source, schema, options):
        if grid.sheet is None or grid is source:
            best = grid
            break
        rows = map(grid.get_row, range(grid.row_count))
        header_score, _ = find_main_row(rows, schema, options.columns)
        name_counts[grid.sheet.name] = header_score[1]
        score = header_score, grid.sheet.is_active
        if grid.filled_counts.any() and score > best_score:
            best, best_score = grid, score
    if best is None or not best.filled_counts.any():
        raise build_file_error("the file is empty")
    if best.sheet is None or best is source:
        return best
    del name_counts[best.sheet.name]
    return replace(best, unread_sheets=tuple(name for name in name_counts if name_counts[name] > 1))


def _load_file(data: bytes | str, schema: Schema, options: ReadOptions) -> Iterator[Grid]:
    find_header = partial(find_main_row, schema=schema, override_headers=options.columns)
    # The libraries for workbooks are imported on first use, because they are slow to import.
    if isinstance(data, str):
        yield read_csv(data, "utf-8", options.limits, find_header)
    elif data.startswith((ZIP_SIGNATURE, COMPOUND_FILE_SIGNATURE)):
        from fibrecast.tabular.workbook_input import read_workbook

        yield from read_workbook(data, options.limits, is_zip=data.startswith(ZIP_SIGNATURE))
    else:
        yield read_csv(*decode_text(data, options.encoding), options.limits, find_header)
