"""The parts of an XLSX archive, in transitional or Strict OOXML (ECMA-376 parts 1 and 2).

Worksheet XML is streamed in a canonical form that regular expressions can read. Building a tree
would take several times as long, and one long row would take a gigabyte.
"""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from urllib.parse import unquote
from xml.sax.saxutils import escape
from zipfile import ZipFile

from lxml import etree

from fibrecast.tabular.grid import CellRange
from fibrecast.tabular.options import build_file_error, check_limit

CHUNK_BYTES = 1 << 20
# A row of 16,384 formatted cells takes about 400 kB.
MAX_ROW_BYTES = 4 << 20
# A tree takes about 20 times the size of its XML.
MAX_PARSED_PART_BYTES = 8 << 20

ROOT = re.compile(rb"<(?:([\w.-]+):)?worksheet\b")
COMMENT_OR_CDATA = re.compile(rb"<!--.*?-->|<!\[CDATA\[(.*?)\]\]>", re.DOTALL)
# Matches up to the last point at which a chunk may end.
CHUNK_END = re.compile(
    rb"(?s:.*)<(?:/(?:[\w.-]+:)?row\s*>|(?:[\w.-]+:)?(?:row|mergeCell|hyperlink)\b[^<>]*/>)"
)
NONCANONICAL_TAG = re.compile(rb'<(?:c(?! r="[A-Z]+\d+")|row(?! r="\d+"))[\s/>]|</(?:c|row|f|v)\s')
ROW_OR_CELL_TAG = re.compile(rb"<(row|c)(?=[\s/>])([^<>]*?)(/?)>")
ATTRIBUTE = re.compile(rb"""([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
REFERENCE = re.compile(r"\$?([A-Z]{1,3})\$?(\d+)")

type Element = etree._Element


@dataclass(frozen=True)
class SheetEntry:
    """A worksheet's name, its part in the archive, and its state."""

    name: str
    part: str
    is_visible: bool
    is_active: bool


@cache
def parse_column_letters(letters: str | bytes) -> int:
    """Return the index of a column: 0 for `A`."""
    index = 0
    for code in letters.encode() if isinstance(letters, str) else letters:
        index = 26 * index + code - ord("A") + 1
    return index - 1


@cache
def format_column_letters(index: int) -> str:
    """Return the letters of a column: `A` for 0."""
    quotient, remainder = divmod(index, 26)
    return (format_column_letters(quotient - 1) if quotient else "") + chr(ord("A") + remainder)


def parse_range(reference: str) -> CellRange:
    """Return the range of a reference such as `A1:C5`."""
    corners = REFERENCE.findall(reference) or [("A", "1")]
    (left, top), (right, bottom) = corners[0], corners[-1]
    return CellRange(
        parse_column_letters(left), int(top) - 1, parse_column_letters(right), int(bottom) - 1
    )


def format_range(cells: CellRange) -> str:
    """Return the reference that `parse_range` reads."""
    left, top, right, bottom = cells
    return f"{format_column_letters(left)}{top + 1}:{format_column_letters(right)}{bottom + 1}"


def parse_xml(xml: bytes) -> Element:
    """Parse a small XML document without resolving entities."""
    check_limit(len(xml), MAX_PARSED_PART_BYTES, "bytes in a workbook's styles or structure")
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False))


def parse_part(archive: ZipFile, part: str) -> Element:
    """Parse a small part of `archive`."""
    with archive.open(part) as file:
        return parse_xml(file.read(MAX_PARSED_PART_BYTES + 1))


def get_relationships_part(part: str) -> str:
    """Return the name of the part that lists the relationships of `part`."""
    directory, name = posixpath.split(part)
    return posixpath.join(directory, "_rels", f"{name}.rels")


def find_related_parts(archive: ZipFile, part: str, relationship_type: str) -> dict[str, str]:
    """Return the existing parts that `part` refers to with a relationship type, by its id."""
    names = {name.lower(): name for name in archive.namelist()}
    if (relationships := names.get(get_relationships_part(part).lower())) is None:
        return {}
    targets = {
        element.get("Id", ""): posixpath.normpath(
            posixpath.join("/", posixpath.dirname(part), unquote(element.get("Target", "")))
        ).lstrip("/")
        for element in parse_part(archive, relationships)
        if element.get("Type", "").endswith(f"/{relationship_type}")
    }
    return {key: names[name.lower()] for key, name in targets.items() if name.lower() in names}


def find_workbook_part(archive: ZipFile) -> str:
    """Return the name of the workbook part."""
    part = next(iter(find_related_parts(archive, "", "officeDocument").values()), "")
    if not posixpath.basename(part).startswith("workbook") or not part.endswith(".xml"):
        raise build_file_error("the archive is not an XLSX or ODS workbook; save it as XLSX or CSV")
    return part


def list_sheets(archive: ZipFile, workbook_part: str, workbook: Element) -> list[SheetEntry]:
    """Return the worksheets of `workbook`, without its chart sheets."""
    parts = find_related_parts(archive, workbook_part, "worksheet")
    view = workbook.find("{*}bookViews/{*}workbookView")
    active_index = 0 if view is None else int(view.get("activeTab", 0))
    entries = []
    for index, sheet in enumerate(workbook.iterfind("{*}sheets/{*}sheet")):
        key = next((value for name, value in sheet.items() if name.endswith("}id")), "")
        if key in parts:
            is_visible = sheet.get("state", "visible") == "visible"
            entries.append(
                SheetEntry(sheet.get("name", ""), parts[key], is_visible, index == active_index)
            )
    return entries


def iter_sheet_chunks(archive: ZipFile, part: str) -> Iterator[bytes]:
    """Yield a worksheet's XML in chunks that do not split a row.

    In the chunks, elements have no prefix, and each row and cell starts with its `r` attribute.
    """
    canonicaliser, pending = _Canonicaliser(), b""
    with archive.open(part) as file:
        while block := file.read(CHUNK_BYTES):
            pending += block
            if complete := CHUNK_END.match(pending):
                yield canonicaliser.convert(pending[: complete.end()])
                pending = pending[complete.end() :]
            check_limit(len(pending), MAX_ROW_BYTES, "bytes in one row of a worksheet")
    yield canonicaliser.convert(pending)


class _Canonicaliser:
    def __init__(self) -> None:
        self._prefix: bytes | None = None
        self._row_number = 0
        self._column_index = -1

    def convert(self, xml: bytes) -> bytes:
        if b"<!" in xml:
            xml = COMMENT_OR_CDATA.sub(lambda text: escape((text[1] or b"").decode()).encode(), xml)
        if self._prefix is None:
            root = ROOT.search(xml)
            if root is None or b"<!DOCTYPE" in xml:
                raise ValueError("a worksheet is not plain UTF-8 XML")
            self._prefix = root[1] or b""
            if self._prefix:
                xml = _declare_default_namespace(xml, self._prefix)
        if self._prefix:
            xml = xml.replace(b"<%b:" % self._prefix, b"<").replace(b"</%b:" % self._prefix, b"</")
        if NONCANONICAL_TAG.search(xml) or b"='" in xml:
            xml = re.sub(rb"(</\w+)\s+>", rb"\1>", xml)
            return ROW_OR_CELL_TAG.sub(self._convert_tag, xml)
        if (start := xml.rfind(b'<row r="')) >= 0:
            self._row_number = int(xml[start + 8 : xml.index(b'"', start + 8)])
        return xml

    def _convert_tag(self, tag: re.Match[bytes]) -> bytes:
        attributes = {name: double or single for name, double, single in ATTRIBUTE.findall(tag[2])}
        reference = attributes.pop(b"r", b"")
        if tag[1] == b"row":
            self._row_number = int(float(reference)) if reference else self._row_number + 1
            self._column_index, reference = -1, b"%d" % self._row_number
        elif reference:
            reference = reference.upper().replace(b"$", b"")
            self._column_index = parse_column_letters(reference.rstrip(b"0123456789"))
        else:
            self._column_index += 1
            check_limit(self._column_index + 1, 16_384, "cells in one row of a worksheet")
            reference = f"{format_column_letters(self._column_index)}{self._row_number}".encode()
        others = b"".join(b' %b="%b"' % attribute for attribute in attributes.items())
        return b'<%b r="%b"%b%b>' % (tag[1], reference, others, tag[3])


def _declare_default_namespace(xml: bytes, prefix: bytes) -> bytes:
    """Make the namespace of `prefix` the default one, and keep the prefix declared."""
    xml = re.sub(rb"""(:worksheet\b[^<>]*?)\sxmlns\s*=\s*("[^"]*"|'[^']*')""", rb"\1", xml, count=1)
    declaration = rb"""\sxmlns:%b\s*=\s*("[^"]*"|'[^']*')""" % re.escape(prefix)
    return re.sub(declaration, rb" xmlns=\1\g<0>", xml, count=1)
