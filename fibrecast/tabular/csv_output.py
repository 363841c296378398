"""Writing a table and its results as delimited text, in the dialect of the input.

`csv.writer` examines each character of each row, which takes longer than the predictions. Here each
distinct value is quoted once.
"""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import IO

import numpy as np

from fibrecast.core.diagnostics import Diagnostic, build_diagnostic
from fibrecast.tabular.grid import Cell, Column, Dialect, Objects, format_cell
from fibrecast.tabular.options import Limits, check_limit
from fibrecast.tabular.result_columns import (
    ResultArray,
    ResultBlock,
    ResultLayout,
    RowSpan,
    format_numbers,
    iter_row_spans,
    plan_results,
)
from fibrecast.tabular.table import Table

# Text that a spreadsheet would evaluate. A dash, and a signed quantity such as -5 °C, are not.
FORMULA = re.compile(
    r"\s*(?:[=@]|[+-](?![+-]*\s*$|[\d.,]+(?:[eE][+-]?\d+)?(?: ?[\w°%]{1,9})?\s*$))"
)
FORMULA_CHARACTER = re.compile(r"\0\s*[=@+-]")


def write_csv(
    table: Table,
    names: Sequence[str],
    blocks: Iterable[ResultBlock],
    file: IO[bytes],
    limits: Limits,
    delimiter: str | None = None,
) -> list[Diagnostic]:
    """Write `table` with the results `names`; return the diagnostics about changed cells."""
    dialect = table.grid.dialect or Dialect()
    delimiter = delimiter or dialect.delimiter.replace(" ", "\t")
    writer = _Writer(table, plan_results(table, names, table.header_width), delimiter)
    encoder, byte_count = codecs.getincrementalencoder(dialect.encoding)("replace"), 0
    file.write(encoder.encode(dialect.preamble.replace(f"={dialect.delimiter}", f"={delimiter}")))
    for span in iter_row_spans(table, writer.layout, blocks):
        lines = writer.format_span(span)
        byte_count += file.write(encoder.encode(dialect.newline.join([*lines, ""])))
        check_limit(byte_count, limits.max_output_bytes, "bytes with its results")
    if not writer.escaped_count:
        return []
    message = (
        "An apostrophe was added to text that a spreadsheet would evaluate as a formula "
        f"(cells: {writer.escaped_count:,})."
    )
    return [build_diagnostic("formula_text_escaped", "info", None, message)]


class _Writer:
    def __init__(self, table: Table, layout: ResultLayout, delimiter: str) -> None:
        self.layout, self.escaped_count = layout, 0
        self._table, self._delimiter = table, delimiter
        self._separator = _choose_decimal_separator(table, delimiter)
        self._texts = [self._format_column(column) for column in table.grid.columns]
        self._results = {index: position for position, index in enumerate(layout.indices)}

    def format_span(self, span: RowSpan) -> list[str]:
        grid, width = self._table.grid, self.layout.first_new_index
        cells = [
            texts[column.codes[span.start : span.stop]]
            for texts, column in zip(self._texts, grid.columns, strict=True)
        ]
        lines = list(map(self._delimiter.join, zip(*self._iter_parts(span, cells), strict=True)))
        lengths = grid.row_lengths[span.start : span.stop]
        # Rows without results keep their length, and surplus cells follow the results.
        for row in np.flatnonzero(~span.written | (lengths > width)).tolist():
            own_cells = [column[row] for column in cells[: lengths[row]]]
            parts = [lines[row], *own_cells[width:]] if span.written[row] else own_cells
            lines[row] = self._delimiter.join(parts)
        return lines

    def _iter_parts(self, span: RowSpan, cells: list[Objects]) -> Iterator[Sequence[str]]:
        """Yield the text of each column, or of a run of numeric results, in every row."""

        def is_numeric_result(index: int) -> bool:
            return index in self._results and span.columns[self._results[index]].dtype.kind == "f"

        column_count = self.layout.first_new_index + len(self.layout.new_indices)
        for is_numeric, indices in groupby(range(column_count), is_numeric_result):
            if is_numeric:
                yield self._format_numbers([span.columns[self._results[each]] for each in indices])
                continue
            for index in indices:
                if index in self._results:
                    yield self._format_results(span.columns[self._results[index]])
                else:
                    yield cells[index].tolist()

    def _format_numbers(self, columns: list[ResultArray]) -> list[str]:
        text = format_numbers(np.column_stack(columns))[1:-1].replace("null", "")
        if self._separator == self._delimiter:
            text = re.sub(r"(-?\d+)\.([\d.e+-]+)", r'"\1.\2"', text)
        rows = text.replace("],[", "\n").replace(",", self._delimiter)
        return rows.replace(".", self._separator).split("\n")

    def _format_results(self, values: ResultArray) -> list[str]:
        if values.dtype == bool:
            return list(map(("false", "true").__getitem__, values.tolist()))
        results, delimiter = values.tolist(), self._delimiter
        texts = {
            # A shortcut for messages, of which most rows have their own.
            result: f'"{result}"'
            if type(result) is str
            and result[:1].isalpha()
            and delimiter in result
            and '"' not in result
            else self._format_result(result)
            for result in set(results)
        }
        return list(map(texts.__getitem__, results))

    def _format_result(self, result: object) -> str:
        if result is None or result != result:
            return ""
        if isinstance(result, bool):
            return str(result).lower()
        cell = result if isinstance(result, float) else str(result)
        return format_csv_cell(cell, self._delimiter, self._separator)

    def _format_column(self, column: Column) -> Objects:
        if self._table.grid.dialect:
            text = "\0".join(map(str, column.values))
            if not _needs_quotes(text, self._delimiter) and not FORMULA_CHARACTER.search(text):
                return np.array(column.values, object)
        is_escaped = [
            isinstance(value, str) and bool(FORMULA.match(value)) for value in column.values
        ]
        self.escaped_count += int(np.array(is_escaped)[column.codes].sum())
        texts = [
            format_csv_cell(value, self._delimiter, self._separator) for value in column.values
        ]
        return np.array(texts, object)


def format_csv_cell(cell: Cell, delimiter: str, decimal_separator: str = ".") -> str:
    """Return a cell's text, quoted where necessary, with an apostrophe before a formula."""
    if isinstance(cell, str):
        text = f"'{cell}" if FORMULA.match(cell) else cell
    elif isinstance(cell, float):
        text = format_cell(cell).replace(".", decimal_separator)
    else:
        text = format_cell(cell)
    return '"' + text.replace('"', '""') + '"' if _needs_quotes(text, delimiter) else text


def _needs_quotes(text: str, delimiter: str) -> bool:
    return delimiter in text or '"' in text or "\n" in text or "\r" in text


def _choose_decimal_separator(table: Table, delimiter: str) -> str:
    """Return the separator of the input's numbers, by default the one that suits its delimiter."""
    if table.grid.dialect is None or (delimiter == "," and not table.decimal.certain):
        return "."
    return table.decimal.separator or ("," if table.grid.dialect.delimiter == ";" else ".")
