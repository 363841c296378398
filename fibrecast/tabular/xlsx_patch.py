"""Adding the results to the user's own workbook, by editing its XML.

A library that loads and saves the whole workbook would drop the saved values of formulas, and the
charts, shapes and extensions that it does not know. No formula is removed, so that `calcChain.xml`
stays valid.
"""

import io
import re
import shutil
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import IO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from lxml import etree

from fibrecast.core.diagnostics import Diagnostic, build_diagnostic
from fibrecast.tabular.options import Limits, build_file_error, check_limit
from fibrecast.tabular.result_columns import (
    ResultBlock,
    ResultLayout,
    get_table_range,
    iter_row_spans,
    plan_results,
)
from fibrecast.tabular.table import Table
from fibrecast.tabular.xlsx_cells import (
    ROW_NUMBER,
    ZIP64_ROW_COUNT,
    format_cell_xml,
    format_column_xml,
)
from fibrecast.tabular.xlsx_formulas import (
    FormulaReader,
    find_dependent_formulas,
    remove_stale_values,
)
from fibrecast.tabular.xlsx_package import (
    Element,
    find_related_parts,
    find_workbook_part,
    get_relationships_part,
    iter_sheet_chunks,
    list_sheets,
    parse_column_letters,
    parse_part,
)
from fibrecast.tabular.xlsx_ranges import (
    extend_filter_name,
    extend_list_object,
    extend_sheet_ranges,
    find_first_free_column,
    load_list_objects,
)

CONTENT_TYPES_PART = "[Content_Types].xml"
WORKBOOK_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"
MACRO_WORKBOOK_TYPE = "application/vnd.ms-excel.sheet.macroEnabled.main+xml"
# The children of `workbook` that precede `calcPr` (ECMA-376 part 1, 18.2.27).
BEFORE_CALCULATION = ("{*}sheets", "{*}functionGroups", "{*}externalReferences", "{*}definedNames")
ROW_START = re.compile(r'<row r="(\d+)"[^>]*>')
SPANS = re.compile(r' spans="[^"]*"')
CELL = re.compile(r'(<c r="([A-Z]+)\d+"([^>]*+)(?:(?<=/)>|>.*?</c>))', re.DOTALL)
LAST_CELL = re.compile(r'<c r="([A-Z]+)')
STYLE = re.compile(r'\ss="\d+"')


def patch_workbook(
    table: Table,
    names: Sequence[str],
    blocks: Iterable[ResultBlock],
    file: IO[bytes],
    limits: Limits,
    *,
    keep_macros: bool,
) -> list[Diagnostic]:
    """Write the workbook of `table` with the results `names`; return the diagnostics about it."""
    assert table.grid.sheet
    try:
        with (
            ZipFile(io.BytesIO(table.grid.sheet.data)) as source,
            ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as target,
        ):
            return _Patcher(table, names, source).write(blocks, target, limits, keep_macros)
    except (BadZipFile, zlib.error, etree.XMLSyntaxError, UnicodeError) as error:
        message = f"the workbook is corrupt ({str(error)[:100]}); save it again, or request CSV"
        raise build_file_error(message) from None


class _Patcher:
    def __init__(self, table: Table, names: Sequence[str], source: ZipFile) -> None:
        assert table.grid.sheet
        self.table, self.source, self.sheet = table, source, table.grid.sheet
        self.workbook_part = find_workbook_part(source)
        self.workbook = parse_part(source, self.workbook_part)
        list_objects = load_list_objects(source, self.sheet.part)
        self.layout = plan_results(table, names, find_first_free_column(table, list_objects))
        self.extension = extend_list_object(table, self.layout, list_objects)

    def write(
        self, blocks: Iterable[ResultBlock], target: ZipFile, limits: Limits, keep_macros: bool
    ) -> list[Diagnostic]:
        table, layout, source = self.table, self.layout, self.source
        sheets = list_sheets(source, self.workbook_part, self.workbook)
        headers = {
            label: index for index, labels in enumerate(table.header.labels) for label in labels
        } | dict(zip(layout.headers, layout.indices, strict=True))
        formula_sheets = [
            each for each in sheets if each.part != self.sheet.part or self.sheet.formula_rows
        ]
        stale = find_dependent_formulas(
            source, self.workbook, formula_sheets, self.sheet.name, layout.indices, headers
        )
        stale_sheets = {formula.sheet for formula in stale}
        sheet_names = {
            each.part: each.name
            for each in sheets
            if each.part == self.sheet.part or each.name.lower() in stale_sheets
        }
        header_rows = range(get_table_range(table).top, table.header.body_start)
        edited = dict(self.extension.parts)
        if extend_filter_name(self.workbook, self.sheet.name, layout, header_rows) | bool(stale):
            edited[self.workbook_part] = self.workbook
        if stale:
            _request_calculation(self.workbook)
        removed = self._set_file_type(edited, keep_macros)
        rows = _RowPatcher(table, layout, blocks, self.extension.headers)
        for name in dict.fromkeys(source.namelist()):
            if name in removed:
                continue
            is_large = name == self.sheet.part and len(table) > ZIP64_ROW_COUNT
            with target.open(name, "w", force_zip64=is_large) as part:
                if name in edited:
                    edited[name].getroottree().write(
                        part, encoding="UTF-8", xml_declaration=True, standalone=True
                    )
                elif name in sheet_names:
                    reader, byte_count = FormulaReader(sheet_names[name]), 0
                    for original in iter_sheet_chunks(source, name):
                        chunk = remove_stale_values(original, reader, stale)
                        if name == self.sheet.part:
                            chunk = rows.patch_chunk(
                                extend_sheet_ranges(chunk, layout, header_rows)
                            )
                        byte_count += part.write(chunk)
                        check_limit(byte_count, limits.max_output_bytes, "bytes with its results")
                else:
                    with source.open(name) as original_part:
                        shutil.copyfileobj(original_part, part)
        rows.finish()
        return list(self._iter_diagnostics(rows.kept_formulas, bool(removed)))

    def _set_file_type(self, edited: dict[str, Element], keep_macros: bool) -> set[str]:
        """Declare the content type that matches the output's extension; return parts to omit."""
        content_types = parse_part(self.source, CONTENT_TYPES_PART)
        expected = MACRO_WORKBOOK_TYPE if keep_macros else WORKBOOK_TYPE
        macros = (
            {} if keep_macros else find_related_parts(self.source, self.workbook_part, "vbaProject")
        )
        removed = {name for name in self.source.namelist() if macros and "vbaProject" in name}
        removed.update(macros.values())
        for entry in list(content_types):
            part = entry.get("PartName", "").lstrip("/")
            if part == self.workbook_part and entry.get("ContentType") != expected:
                entry.set("ContentType", expected)
                edited[CONTENT_TYPES_PART] = content_types
            elif part in removed or (
                macros and entry.get("ContentType", "").endswith(".vbaProject")
            ):
                content_types.remove(entry)
                edited[CONTENT_TYPES_PART] = content_types
        if macros:
            part = get_relationships_part(self.workbook_part)
            edited[part] = relationships = parse_part(self.source, part)
            relationships[:] = [each for each in relationships if each.get("Id") not in macros]
        return removed

    def _iter_diagnostics(
        self, kept_formulas: list[str], lost_macros: bool
    ) -> Iterator[Diagnostic]:
        if kept_formulas:
            message = (
                f"{len(kept_formulas):,} result cells hold a formula, which was kept instead of "
                f"the new result: {', '.join(kept_formulas[:5])}."
            )
            yield build_diagnostic("formula_kept", "warning", None, message)
        cells, columns = get_table_range(self.table), self.table.grid.columns
        has_gap = any(
            index >= len(columns) or not columns[index].filled[cells.top : cells.bottom + 1].any()
            for index in range(cells.left, self.layout.first_new_index)
        )
        if self.extension.is_blocked or (
            has_gap and self.layout.new_indices and not self.extension.parts
        ):
            message = (
                "The result columns are outside the table's range, because other cells are beside "
                "it. Select the whole rows before you sort."
            )
            yield build_diagnostic("results_detached", "warning", None, message)
        if lost_macros:
            message = "The macros were removed, because XLSX cannot hold them; XLSM keeps them."
            yield build_diagnostic("macros_removed", "warning", None, message)


def _request_calculation(workbook: Element) -> None:
    calculation = workbook.find("{*}calcPr")
    if calculation is None:
        calculation = etree.Element(workbook.tag.removesuffix("workbook") + "calcPr")
        list(workbook.iterchildren(*BEFORE_CALCULATION))[-1].addnext(calculation)
    calculation.set("fullCalcOnLoad", "1")


class _RowPatcher:
    """Writes the results into the rows of the sheet's XML, which are in ascending order."""

    def __init__(
        self,
        table: Table,
        layout: ResultLayout,
        blocks: Iterable[ResultBlock],
        extra_headers: Mapping[int, str],
    ) -> None:
        self.kept_formulas: list[str] = []
        self._table, self._layout, self._extra_headers = table, layout, extra_headers
        self._only_appends = len(layout.new_indices) == len(layout.indices)
        self._rows = self._iter_result_rows(blocks)
        self._number, self._cells = next(self._rows, (0, ()))

    def patch_chunk(self, chunk: bytes) -> bytes:
        xml, parts, position = SPANS.sub("", chunk.decode()), list[str](), 0
        for start in ROW_START.finditer(xml):
            if int(start[1]) != self._number or start[0].endswith("/>"):
                continue
            end = xml.index("</row>", start.end())
            last_cell = LAST_CELL.match(xml, max(xml.rfind("<c ", start.end(), end), 0))
            if (
                self._only_appends
                and self._number > self._table.header.body_start
                and last_cell
                and parse_column_letters(last_cell[1]) < self._layout.first_new_index
                and xml.endswith(("</c>", "/>"), 0, end)
            ):
                parts += xml[position:end], "".join(self._cells).replace(ROW_NUMBER, start[1])
            else:
                parts += xml[position : start.end()], self._merge_cells(xml[start.end() : end])
            position = end
            self._number, self._cells = next(self._rows, (0, ()))
        parts.append(xml[position:])
        return "".join(parts).encode(errors="replace")

    def finish(self) -> None:
        if self._number:
            raise build_file_error(
                f"row {self._number} is out of order in the workbook; save it again, or request CSV"
            )

    def _iter_result_rows(
        self, blocks: Iterable[ResultBlock]
    ) -> Iterator[tuple[int, Sequence[str]]]:
        for span in iter_row_spans(self._table, self._layout, blocks):
            columns = map(format_column_xml, self._layout.indices, span.columns, strict=True)
            rows = enumerate(zip(*columns, strict=True), span.start + 1)
            yield from (
                row for row, written in zip(rows, span.written.tolist(), strict=True) if written
            )

    def _merge_cells(self, xml: str) -> str:
        """Replace or insert the result cells, keeping formulas and styles."""
        cells, styles = {}, {}
        for cell, letters, attributes in CELL.findall(xml):
            cells[index := parse_column_letters(letters)] = cell
            styles[index] = style[0] if (style := STYLE.search(attributes)) else ""
        results = dict(zip(self._layout.indices, self._cells, strict=True))
        if self._number - 1 == self._table.header.main_row:
            results |= {
                index: format_cell_xml(index, text) for index, text in self._extra_headers.items()
            }
            last_own = max(
                (index for index in styles if index < self._layout.first_new_index), default=0
            )
            styles |= dict.fromkeys(self._layout.new_indices, styles.get(last_own, ""))
        for index, result in results.items():
            if "<f" in cells.get(index, ""):
                self.kept_formulas += [cells[index].split('"')[1]] if result else []
            else:
                cells[index] = result.replace(
                    ROW_NUMBER + '"', f'{self._number}"{styles.get(index, "")}'
                )
        return "".join(cells[index] for index in sorted(cells)) + CELL.sub("", xml)
