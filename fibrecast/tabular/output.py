"""Writing a table with result columns, in the format of the input or in another one."""

import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import IO

from fibrecast.core.diagnostics import Diagnostic, build_diagnostic
from fibrecast.core.errors import InputError, build_error_detail
from fibrecast.tabular.csv_output import format_csv_cell, write_csv
from fibrecast.tabular.frame_input import convert_cell
from fibrecast.tabular.options import DEFAULT_OPTIONS, Limits, OutputFormat
from fibrecast.tabular.result_columns import ResultArray, ResultBlock
from fibrecast.tabular.table import Table

MEDIA_TYPES: dict[OutputFormat, str] = {
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "xlsm": "application/vnd.ms-excel.sheet.macroEnabled.12",
}


@dataclass(frozen=True)
class WrittenTable:
    """A file, and the diagnostics about how it differs from the input."""

    data: bytes
    format: OutputFormat
    diagnostics: list[Diagnostic]


def select_format(table: Table, format: OutputFormat | None) -> OutputFormat:
    """Return `format`, by default that of the input, or XLSX for an XLS or ODS file."""
    source = table.grid.format
    if format == "xlsm" and source != "xlsm":
        raise InputError(build_error_detail("format", "XLSM output requires XLSM input; use XLSX"))
    return format or ("csv" if source == "csv" else "xlsm" if source == "xlsm" else "xlsx")


def write_results(
    table: Table,
    columns: Mapping[str, ResultArray],
    format: OutputFormat | None = None,
    limits: Limits = DEFAULT_OPTIONS.limits,
) -> WrittenTable:
    """Return the file of `table` with `columns`, each of which has a value for every data row."""
    file, format = io.BytesIO(), select_format(table, format)
    diagnostics = write_blocks(table, list(columns), [ResultBlock(columns)], format, file, limits)
    return WrittenTable(file.getvalue(), format, diagnostics)


def write_rows(rows: Sequence[Sequence[object]], format: OutputFormat) -> bytes:
    """Return a new file of `rows`, of which the first is the header. Text is never a formula."""
    if format in ("csv", "tsv"):
        delimiter = "," if format == "csv" else "\t"
        lines = (
            delimiter.join(format_csv_cell(convert_cell(cell), delimiter) for cell in row)
            for row in rows
        )
        return "".join(f"{line}\r\n" for line in lines).encode(errors="replace")
    if format != "xlsx":
        raise InputError(build_error_detail("format", "a new file can be CSV, TSV or XLSX"))
    from fibrecast.tabular.xlsx_output import write_xlsx_rows

    return write_xlsx_rows([list(map(convert_cell, row)) for row in rows])


def write_blocks(
    table: Table,
    names: Sequence[str],
    blocks: Iterable[ResultBlock],
    format: OutputFormat,
    file: IO[bytes],
    limits: Limits = DEFAULT_OPTIONS.limits,
) -> list[Diagnostic]:
    """Write `table` to `file`, consuming `blocks` one at a time; return the diagnostics."""
    source, diagnostics = table.grid.format, []
    if any(column.status == "result" for column in table.columns):
        message = "The table's earlier results were replaced."
        diagnostics.append(build_diagnostic("results_replaced", "info", None, message))
    # The libraries for workbooks are imported on first use, because they are slow to import.
    if format in ("csv", "tsv"):
        diagnostics += write_csv(
            table, names, blocks, file, limits, "\t" if format == "tsv" else None
        )
    elif source in ("xlsx", "xlsm"):
        from fibrecast.tabular.xlsx_patch import patch_workbook

        diagnostics += patch_workbook(
            table, names, blocks, file, limits, keep_macros=format == "xlsm"
        )
    else:
        from fibrecast.tabular.xlsx_output import write_xlsx

        write_xlsx(table, names, blocks, file, limits)
        if source in ("xls", "ods"):
            message = (
                f"The output is a new workbook with the values of one sheet. Save the "
                f"{source.upper()} file as XLSX first to keep its formats, formulas and "
                "other sheets."
            )
            diagnostics.append(build_diagnostic("workbook_converted", "info", None, message))
    return diagnostics
