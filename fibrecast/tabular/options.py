"""What a caller may set when a table is read: column overrides, the encoding and size limits."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from fibrecast.core.errors import InputError, TooLargeError, build_error_detail

OutputFormat = Literal["csv", "tsv", "xlsx", "xlsm"]


@dataclass(frozen=True)
class Limits:
    """Upper bounds on a table's size. The defaults are those of the command line and Python.

    Attributes:
        max_bytes: The file's size.
        max_unpacked_bytes: The total size of a workbook's parts.
        max_cells: Rows times columns of a text file. A cell takes 4 bytes.
        max_workbook_cells: Rows times columns, over a workbook's visible sheets. A cell takes about
            80 bytes while its sheet is loaded, so 40 bytes of text count as another cell.
        max_output_bytes: The size of a text file of results, or of a worksheet's XML.
        max_distinct_values: Distinct values, summed over the columns. One takes about 130 bytes.
    """

    max_bytes: int = 500_000_000
    max_unpacked_bytes: int = 2_000_000_000
    max_rows: int = 2_000_000
    max_columns: int = 1_000
    max_cells: int = 100_000_000
    max_workbook_cells: int = 40_000_000
    max_output_bytes: int = 4_000_000_000
    max_distinct_values: int = 40_000_000

    @classmethod
    def for_service(cls, max_bytes: int, max_data_rows: int) -> Limits:
        """Return limits under which a table of up to 250,000 rows takes at most about 230 MB.

        They grow in proportion to a higher `max_data_rows`.
        """
        row_count = max(max_data_rows, 250_000)
        return cls(
            max_bytes=max_bytes,
            max_unpacked_bytes=800 * row_count,
            max_rows=2 * row_count,
            max_cells=40 * row_count,
            max_workbook_cells=11 * row_count,
            max_output_bytes=2_000 * row_count,
            max_distinct_values=4 * row_count,
        )

    def check_extent(self, row_count: int, column_count: int) -> None:
        """Raise `TooLargeError` if a grid has too many rows, columns or cells."""
        check_limit(row_count, self.max_rows, "rows")
        check_limit(column_count, self.max_columns, "columns; look for a stray cell on the right")
        check_limit(row_count * column_count, self.max_cells, "cells; look for a stray cell")


@dataclass(frozen=True)
class ReadOptions:
    """`columns` maps a header or `#N` to `FIELD`, `FIELD:UNIT` or `ignore`."""

    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None
    limits: Limits = Limits()


DEFAULT_OPTIONS = ReadOptions()


def parse_column_overrides(entries: Iterable[str]) -> dict[str, str]:
    """Convert `HEADER=FIELD[:UNIT]` entries to the `columns` of `ReadOptions`."""
    overrides: dict[str, str] = {}
    for entry in entries:
        header, _, target = (part.strip() for part in entry.rpartition("="))
        if not header or not target:
            raise build_map_error(f"{entry[:80]!r} is not HEADER=FIELD or HEADER=FIELD:UNIT")
        if overrides.setdefault(header, target) != target:
            raise build_map_error(f"{header[:80]!r} is mapped twice")
    return overrides


def build_map_error(message: str) -> InputError:
    """Return the error for an invalid column override."""
    return InputError(build_error_detail("map", message))


def build_file_error(message: str) -> InputError:
    """Return the error for a file that cannot be used."""
    return InputError(build_error_detail("file", message))


def check_limit(count: int, limit: int, description: str) -> None:
    """Raise `TooLargeError` if `count` exceeds `limit`. `description` names what is counted."""
    if count > limit:
        message = f"the file exceeds the limit of {limit:,} {description}"
        raise TooLargeError(build_error_detail("file", message, "too_big"))
