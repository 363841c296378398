"""The XML of worksheet cells (ECMA-376 part 1, 18.3.1.4), formatted a column at a time."""

import re
from math import isfinite

from fibrecast.tabular.options import build_file_error
from fibrecast.tabular.result_columns import ResultArray, format_numbers
from fibrecast.tabular.xlsx_package import format_column_letters

MAX_TEXT_LENGTH = 32_767
MAX_ROWS = 1_048_576
# Sheets above this size may pass the 2 GiB that a ZIP entry holds without the ZIP64 extension.
ZIP64_ROW_COUNT = 500_000
COLUMN_WIDTH = 17
# Stands for the row's number in a cell's XML, which cannot contain this character.
ROW_NUMBER = "\1"
# Characters that XML cannot hold, and text that would be read as such a character's escape.
NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def format_cell_xml(column_index: int, value: object, style: int | None = None) -> str:
    """Return the XML of one cell, or "" for an empty one. Text is never a formula."""
    start = f'<c r="{format_column_letters(column_index)}{ROW_NUMBER}"'
    start += f' s="{style}"' if style else ""
    if isinstance(value, bool):
        return f'{start} t="b"><v>{value:d}</v></c>'
    if isinstance(value, float | int):
        return f"{start}><v>{value}</v></c>" if isfinite(value) else ""
    if not value:
        return ""
    text = str(value)
    if len(text) > MAX_TEXT_LENGTH // 2 and len(text.encode("utf-16-le")) > 2 * MAX_TEXT_LENGTH:
        raise build_file_error(
            f"a cell of column {column_index + 1} ({text[:20]!r}...) has {len(text):,} characters, "
            f"and a workbook's limit is {MAX_TEXT_LENGTH:,}; request CSV"
        )
    text = NEEDS_ESCAPE.sub(lambda character: f"_x{ord(character[0]):04X}_", text)
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    space = ' xml:space="preserve"' if text != text.strip() else ""
    return f'{start} t="inlineStr"><is><t{space}>{text}</t></is></c>'


def format_column_xml(column_index: int, values: ResultArray) -> list[str]:
    """Return the XML of each cell of a result column."""
    if values.dtype.kind == "f":
        start, end = format_cell_xml(column_index, 0).split("0</v>")[0], "</v></c>"
        xml = start + format_numbers(values).replace(",", f"{end}\0{start}") + end
        return xml.replace(f"{start}null{end}", "").split("\0")
    results = values.tolist()
    cells = {result: format_cell_xml(column_index, result) for result in set(results)}
    return list(map(cells.__getitem__, results))
