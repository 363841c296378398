"""Finding the formulas that depend on the result columns, whose saved values become stale.

Dependencies are traced by column, which may include a formula needlessly. Its only consequence is
that a spreadsheet recalculates that formula on load.
"""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from zipfile import ZipFile

from fibrecast.tabular.options import check_limit
from fibrecast.tabular.xlsx_package import (
    Element,
    SheetEntry,
    iter_sheet_chunks,
    parse_column_letters,
)

FORMULA_CELL = re.compile(
    rb'<c r="(?P<letters>[A-Z]+)\d+"(?P<attributes>[^>]*+)>\s*'
    rb"(?P<formula><f\b(?P<options>[^>]*+)>(?:(?P<text>[^<]*)</f>)?)\s*(?:<v\b[^>]*+>(?:[^<]*</v>)?)?"
)
SHARED_INDEX = re.compile(rb"""\bsi=["'](\d+)""")
ROW_NUMBER = re.compile(rb"(?<=[A-Z$])\d+(?![\w(!'\]])")
STRING = re.compile(r'"[^"]*"')
REFERENCE = re.compile(
    r"(?<![\w.\]])(?:(?:'(?P<quoted>(?:[^']|'')+)'|(?P<sheet>[\w.]+))!)?"
    r"(?:(?P<first>\$?[A-Z]{1,3})(?:\$?\d+(?![\w(])|(?=:\$?[A-Z]))"
    r"(?::(?P<last>\$?[A-Z]{1,3})(?![A-Za-z(]))?|\$?\d+:\$?\d+)"
)
NAME = re.compile(r"\[@?([^\[\]]+)\]|([^\W\d][\w.]*)")
# Functions whose references are computed.
INDIRECT_FUNCTIONS = frozenset({"indirect", "offset"})
LAST_COLUMN = 16_383
MAX_DISTINCT_FORMULAS = 200_000

# A sheet's name in lower case, and the first and last column index.
ColumnSpan = tuple[str, int, int]


@dataclass(frozen=True, slots=True)
class Formula:
    """The formulas of one column that differ only in their row numbers.

    `offset` is the column's distance from the cell in which a shared formula's text is written.
    """

    sheet: str
    column_index: int
    text: bytes
    offset: int


class FormulaReader:
    """Identifies the formula cells of one sheet, in document order."""

    def __init__(self, sheet: str) -> None:
        self._sheet = sheet.lower()
        self._shared: dict[bytes, tuple[bytes, int]] = {}

    def identify_formula(self, cell: re.Match[bytes]) -> Formula:
        """Return the formula of a match of `FORMULA_CELL`."""
        column_index = origin = parse_column_letters(cell["letters"])
        text = ROW_NUMBER.sub(b"1", cell["text"] or b"")
        if index := SHARED_INDEX.search(cell["options"]):
            text, origin = self._shared.setdefault(index[1], (text, origin))
        return Formula(self._sheet, column_index, text, column_index - origin)


def find_dependent_formulas(
    archive: ZipFile,
    workbook: Element,
    sheets: Iterable[SheetEntry],
    changed_sheet: str,
    changed_columns: Iterable[int],
    columns_by_header: Mapping[str, int],
) -> set[Formula]:
    """Return the formulas that refer to `changed_columns`, directly or through other formulas.

    `columns_by_header` resolves structured references to the changed sheet, as in `Mixes[fr1_mpa]`.
    """
    formulas = set[Formula]()
    for sheet in sheets:
        reader = FormulaReader(sheet.name)
        for chunk in iter_sheet_chunks(archive, sheet.part):
            if b"<f" in chunk:
                formulas.update(map(reader.identify_formula, FORMULA_CELL.finditer(chunk)))
                check_limit(len(formulas), MAX_DISTINCT_FORMULAS, "distinct formulas; request CSV")
    changed_sheet = changed_sheet.lower()
    names = {
        header.lower(): [(changed_sheet, index, index)]
        for header, index in columns_by_header.items()
    }
    everything = [(changed_sheet, 0, LAST_COLUMN)]
    defined_names = dict.fromkeys(INDIRECT_FUNCTIONS, everything)
    for element in workbook.iterfind("{*}definedNames/{*}definedName"):
        spans = _iter_references(element.text or "", changed_sheet, 0, names, defined_names)
        key = element.get("name", "").lower()
        defined_names[key] = list({*defined_names.get(key, ()), *spans})
    dependents = defaultdict[str, dict[tuple[int, int], list[Formula]]](lambda: defaultdict(list))
    for formula in formulas:
        text = html.unescape(formula.text.decode(errors="replace"))
        for name, first, last in _iter_references(
            text, formula.sheet, formula.offset, names, defined_names
        ):
            dependents[name][first, last].append(formula)
    stale, pending = set[Formula](), [(changed_sheet, index) for index in changed_columns]
    visited = set(pending)
    while pending:
        name, index = pending.pop()
        for span in [span for span in dependents[name] if span[0] <= index <= span[1]]:
            stale.update(reached := dependents[name].pop(span))
            columns = {(formula.sheet, formula.column_index) for formula in reached} - visited
            visited |= columns
            pending += columns
    return stale


def remove_stale_values(chunk: bytes, reader: FormulaReader, stale: set[Formula]) -> bytes:
    """Remove the saved value of each `stale` formula, so that every spreadsheet recalculates it."""

    def remove_value(cell: re.Match[bytes]) -> bytes:
        if reader.identify_formula(cell) not in stale:
            return cell[0]
        start = chunk[cell.start() : cell.start("attributes")]
        return start + re.sub(rb'\st="\w+"', b"", cell["attributes"]) + b">" + cell["formula"]

    return FORMULA_CELL.sub(remove_value, chunk) if stale and b"<f" in chunk else chunk


def _iter_references(
    text: str,
    sheet: str,
    offset: int,
    columns_by_header: Mapping[str, list[ColumnSpan]],
    defined_names: Mapping[str, list[ColumnSpan]],
) -> Iterator[ColumnSpan]:
    text = STRING.sub("", text)
    for reference in REFERENCE.finditer(text):
        name = (reference["quoted"] or reference["sheet"] or sheet).replace("''", "'").lower()
        indices = [
            parse_column_letters(letters.lstrip("$")) + (0 if letters[0] == "$" else offset)
            for letters in (reference["first"], reference["last"])
            if letters
        ]
        yield name, min(indices, default=0), max(indices, default=LAST_COLUMN)
    for header, name in NAME.findall(text):
        yield from columns_by_header.get(header.lower(), defined_names.get(name.lower(), ()))
