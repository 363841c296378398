"""Reading delimited text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice
from typing import NamedTuple

from fibrecast.tabular.grid import Cell, Dialect, Grid, build_grid
from fibrecast.tabular.options import Limits, build_file_error, check_limit

# In order of preference. A single column takes the first, which keeps its decimal commas.
DELIMITERS = ";\t|,"
DELIMITER_DECLARATION = re.compile(r'"?sep=([^"\r\n])"?(\r\n|\r|\n)', re.IGNORECASE)
NEWLINE = re.compile(r"\r\n|\r|\n")
SAMPLE_LENGTH = 200_000
SAMPLE_ROWS = 400
MAX_SAMPLE_COLUMNS = 1_000
MAX_ROW_LENGTH = 1_000_000

# Returns the score of the best header among some rows, which ends with its count of names, and
# the header's index.
HeaderFinder = Callable[[Iterable[Sequence[Cell]]], tuple[tuple[int, int], int]]


def read_csv(text: str, encoding: str, limits: Limits, find_header: HeaderFinder) -> Grid:
    """Split `text` at its declared or detected delimiter."""
    declaration, newline = DELIMITER_DECLARATION.match(text), NEWLINE.search(text)
    preamble = declaration[0] if declaration else ""
    text = text.removeprefix(preamble)
    delimiter = declaration[1] if declaration else _detect_delimiter(text, find_header)
    grid = build_grid(_iter_rows(text, delimiter, limits), limits)
    dialect = Dialect(delimiter, newline[0] if newline else "\n", encoding, preamble)
    return replace(grid, dialect=dialect)


class _DelimiterFit(NamedTuple):
    """How well a delimiter explains a text. Earlier attributes outrank later ones."""

    splits_rows: bool = False
    has_names: bool = False
    matches_header_length: bool = False
    header_score: tuple[int, int] = (0, 0)


def _detect_delimiter(text: str, find_header: HeaderFinder) -> str:
    """Return the delimiter that best splits both the header and the rows below it."""
    sample = text[:SAMPLE_LENGTH]
    fit = cache(partial(_fit_delimiter, sample, find_header=find_header))
    # A delimiter that does not occur can be the best only if no other splits the rows.
    best = max((each for each in DELIMITERS if each in sample), key=fit, default=None)
    if best and fit(best).splits_rows:
        return best
    return (
        " " if fit(" ").matches_header_length and fit(" ").splits_rows else max(DELIMITERS, key=fit)
    )


def _fit_delimiter(sample: str, delimiter: str, find_header: HeaderFinder) -> _DelimiterFit:
    try:
        reader = _create_reader(io.StringIO(sample, newline=""), delimiter, strict=False)
        rows = [row[:MAX_SAMPLE_COLUMNS] for row in islice(reader, SAMPLE_ROWS) if row]
    except csv.Error:  # Reported when all rows are read, if this delimiter is selected.
        return _DelimiterFit()
    if not rows or (delimiter == "," and not re.search(r"[.]|[^\W\d]", sample)):
        return _DelimiterFit()  # In `5,1` alone, the comma may be a decimal separator.
    score, index = find_header(rows)
    lengths = Counter(map(len, rows[index + 1 :] or rows[index:]))
    usual_length = max(lengths, key=lambda length: (lengths[length], length))
    header_length = len(rows[index]) if score[1] else usual_length
    splits_rows = header_length > 1 and (usual_length > 1 or (score[1] > 1 and max(lengths) > 1))
    return _DelimiterFit(splits_rows, score[1] > 0, header_length == usual_length, score)


def _create_reader(lines: Iterable[str], delimiter: str, *, strict: bool) -> Iterator[list[str]]:
    if delimiter == " ":
        return csv.reader(
            map(str.strip, lines), delimiter=" ", skipinitialspace=True, strict=strict
        )
    return csv.reader(lines, delimiter=delimiter, strict=strict)


def _iter_rows(text: str, delimiter: str, limits: Limits) -> Iterator[list[str]]:
    # StringIO would take four bytes per character.
    file = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8", newline="")
    row_number, max_columns = 0, limits.max_columns

    def iter_line_blocks() -> Iterator[list[str]]:
        # Quoted line breaks let one row span any number of blocks.
        last_row_number, row_length = -1, 0
        while lines := file.readlines(MAX_ROW_LENGTH // 10):
            row_length = row_length + sum(map(len, lines)) if row_number == last_row_number else 0
            last_row_number = row_number
            check_limit(max(row_length, len(lines[-1])), MAX_ROW_LENGTH, "characters in a row")
            yield lines

    try:
        # Strict, because an unclosed quotation mark would otherwise absorb the rows after it.
        for row in _create_reader(chain.from_iterable(iter_line_blocks()), delimiter, strict=True):
            if len(row) > max_columns:
                limits.check_extent(1, len(row))
            row_number += 1
            yield row
    except csv.Error as error:
        raise build_file_error(
            f"row {row_number + 1} is not valid CSV ({error}); look for a stray quotation mark"
        ) from None
