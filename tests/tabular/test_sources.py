"""Text files, workbooks of each format, and the limits on their size."""

import io
import re
import zipfile
from dataclasses import replace
from datetime import datetime

import openpyxl
import pytest

from fibrecast.core.errors import InputError, TooLargeError
from fibrecast.tabular.options import Limits
from fibrecast.tabular.schema import FieldSpec, build_schema
from fibrecast.tabular.table import read_table
from tests.support.tables import (
    FIXTURES,
    HEADER,
    MIX,
    ROW,
    build_workbook,
    convert_with_libreoffice,
    edit_part,
    inspect_source,
    open_workbook,
    predict_source,
    read_cases,
)

GERMAN = f"{HEADER.replace(',', ';')};Prüfer\r\n45,5;60;80;30;1.225;Müller €\r\n"
WORKBOOK = build_workbook([list(MIX), list(MIX.values())])
XML_VARIANTS = {
    "prefix": lambda xml: re.sub(r"<(/?)(?=[a-z])", r"<\1x:", xml).replace("xmlns=", "xmlns:x="),
    "attribute order": lambda xml: re.sub(r'<c (r="\w+")([^>]*)>', r'<c s="0"\2 \1>', xml),
    "no references": lambda xml: re.sub(r' r="\w+"', "", xml),
    "single quotes": lambda xml: xml.replace('"', "'"),
    "indented": lambda xml: re.sub(r"(</?(?:c|row|f|v)\b[^>]*>)(?=<)", r"\1\n  ", xml),
}


@pytest.mark.parametrize(
    "source",
    [
        f"\ufeff{HEADER}\r\n{ROW}",
        f"{HEADER}\r{ROW}\r",
        f"sep=;\n{GERMAN}",
        f"{HEADER}\n,,,,\n \n{ROW},\n\n",
        f"{HEADER},hooks\n{ROW}",
        f"{HEADER}\n{ROW}".replace(",", "|"),
        f"{HEADER}\n  {ROW}".replace(",", "   "),
        f"id;{HEADER.replace(',', ';')};note (a, b, c)\nMix A, 1;45,5;60;80;30;1225;x, y",
        build_workbook([["Title"], [], ["", "", *MIX], ["", "", *MIX.values()]]),
        build_workbook([[], [], ["", *MIX], ["", *MIX.values()]]),
    ],
)
def test_file_syntax_gives_clean_case(source):
    assert read_cases(source) == [MIX]


def test_single_column_keeps_decimal_commas():
    table = read_table("fr1_mpa\n5,1\n6,3", build_schema(None, extra_fields=[FieldSpec("fr1_mpa")]))
    assert table.values["fr1_mpa"].tolist() == [5.1, 6.3]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("label", ["ÄÖÜ", "Ø 0,9", "„é“", "µm³"])
def test_encoding_is_detected_and_reported(label, encoding):
    table = inspect_source((f"{label}\n{HEADER},id\n" + f'{ROW},"{label}"\n' * 50).encode(encoding))
    assert (set(table.get_texts(5)), table.grid.dialect.encoding) == ({label}, encoding)


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16-le", "utf-8-sig", "gb18030", "koi8-r"])
def test_explicit_encoding_is_used(encoding):
    table = inspect_source(f"id,{HEADER}\nБетон,{ROW}".encode(encoding), encoding=encoding)
    assert table.get_texts(0) == ["Бетон"]


@pytest.mark.parametrize("encoding", ["klingon", "hex", "utf-8\0"])
def test_invalid_encoding_is_input_error(encoding):
    with pytest.raises(InputError):
        read_cases(f"{HEADER}\n{ROW}", encoding=encoding)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (b"", "empty"),
        (b" \n", "empty"),
        (build_workbook([]), "empty"),
        (HEADER, "no data rows"),
        (ROW, "no header"),
        ("fc_mpa,aspect_ratio\n45,80", "no column holds fibre_length_mm"),
        (f'{HEADER},note\n{ROW},"open\n{ROW},b', "row 2 is not valid CSV"),
        (b"\x89PNG\0\0\x81", "neither a workbook nor text"),
        (b"\xd0\xcf\x11\xe0 truncated", "corrupt, encrypted"),
        (WORKBOOK[:900], "corrupt, encrypted"),
    ],
)
def test_unusable_file_names_cause(source, message):
    with pytest.raises(InputError, match=message):
        read_cases(source)


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (datetime(2026, 5, 1), "a date"),
        ("=1+0.5", "recalculate"),
        ("#REF!", "'#REF!'"),
        (True, "TRUE"),
    ],
)
def test_optional_cell_without_number_is_not_read_as_empty(cell, message):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append([*MIX, "hooks"])
    book.active.append([*MIX.values(), cell])
    book.save(file)
    assert message in read_cases(file.getvalue())[0]


@pytest.mark.parametrize("edit", XML_VARIANTS.values(), ids=XML_VARIANTS)
def test_xml_variant_is_read_and_patched(edit):
    uncalculated = edit_part((FIXTURES / "formula-cached-zero.xlsx").read_bytes(), edit)
    assert all("recalculate" in message for message in read_cases(uncalculated))
    patched = predict_source(edit_part(WORKBOOK, edit)).data
    expected = predict_source(WORKBOOK).data
    assert list(open_workbook(patched).active.values) == list(open_workbook(expected).active.values)


def test_calculated_zero_is_read():
    data = (FIXTURES / "formula-cached-zero.xlsx").read_bytes()
    data = edit_part(data, lambda xml: xml.replace('fullCalcOnLoad="1"', ""), "xl/workbook.xml")
    assert [case["dosage_kg_m3"] for case in read_cases(data)] == [0, 0, 0]


@pytest.fixture(scope="module")
def formatted_workbooks(tmp_path_factory):
    """Return one workbook in each format, with number formats, merged cells and an error value."""

    def add_formats(book):
        hidden, sheet = book.worksheets()
        sheet.activate()
        hidden.hide()
        sheet.merge_range("G3:G4", 2)
        for row in 2, 3, 4:
            sheet.write(row, 1, 6500, book.add_format({"num_format": '0 "psi"'}))
            sheet.write(row, 2, 2.5, book.add_format({"num_format": r"0.0\""}))
            sheet.write(row, 4, 0.04, book.add_format({"num_format": "0.0%"}))
        sheet.write(3, 4, 0.5, book.add_format({"num_format": '0.0"%"'}))
        sheet.write_formula("G5", "=1/0", None, "#DIV/0!")
        sheet.write_formula("F3", '=IF(1,"",1)', None, "")

    header = ["", "fc", "lf (mm)", "l/d", "Vf", "fu (MPa)", "hooks"]
    rows = [[], header, *[["", None, 60, 80]] * 3]
    data = build_workbook([list(MIX), list(MIX.values())], rows, edit=add_formats)
    directory = tmp_path_factory.mktemp("formats")
    return {
        format: convert_with_libreoffice(directory, {"book.xlsx": data}, format)["book.xlsx"]
        for format in ("xlsx", "xls", "ods")
    }


@pytest.mark.parametrize("format", ["xlsx", "xls", "ods"])
def test_formats_merged_cells_and_errors_in_each_workbook_format(formatted_workbooks, format):
    first, second, third = read_cases(formatted_workbooks[format])
    assert first["fc_mpa"] == pytest.approx(44.816, abs=1e-3)
    assert first["fibre_length_mm"] == 63.5
    assert [(case["volume_fraction_pct"], case["hooks"]) for case in (first, second)] == [
        (4, 2),
        (0.5, 2),
    ]
    assert "hooks: the cell holds the error value" in third
    prediction = predict_source(formatted_workbooks[format])
    assert (prediction.format, prediction.mapping["format"]) == ("xlsx", format)
    assert read_cases(prediction.data)[:2] == [first, second]


def test_repeated_ods_rows_are_rejected_before_expansion(formatted_workbooks):
    repeated = '<table:table-row table:number-rows-repeated="1000000000" '
    data = edit_part(
        formatted_workbooks["ods"],
        lambda xml: xml.replace("<table:table-row ", repeated, 1),
        "content.xml",
    )
    with pytest.raises(TooLargeError, match="rows"):
        read_cases(data)


@pytest.mark.parametrize(
    ("limit", "source"),
    [
        ("max_bytes", f"{HEADER}\n{ROW}"),
        ("max_rows", HEADER + f"\n{ROW}" * 4),
        ("max_columns", f"{HEADER}\n{ROW}"),
        ("max_cells", f"{HEADER}\n{ROW}"),
        ("max_distinct_values", f"{HEADER}\n{ROW}"),
        ("max_output_bytes", f"{HEADER}\n{ROW}"),
        ("max_unpacked_bytes", WORKBOOK),
        ("max_workbook_cells", WORKBOOK),
        ("max_distinct_values", WORKBOOK),
        ("max_output_bytes", WORKBOOK),
    ],
    ids=lambda value: value if value in Limits.__dataclass_fields__ else type(value).__name__,
)
def test_caller_limit_is_enforced(limit, source):
    with pytest.raises(TooLargeError, match="limit of 3 "):
        predict_source(source, limits=replace(Limits(), **{limit: 3}))


def test_overlong_line_and_row_are_rejected():
    with pytest.raises(TooLargeError, match="characters in a row"):
        read_cases(f"{HEADER}\n{ROW}\n" + '"a\n",' * 300_000)
    with pytest.raises(TooLargeError, match="characters in a row"):
        read_cases(f"{HEADER}\n{ROW}\n" + "," * 2_000_000)
    long_row = f"<row>{'<c/>' * 1_500_000}</row></sheetData>"
    with pytest.raises(TooLargeError, match="one row"):
        read_cases(edit_part(WORKBOOK, lambda xml: xml.replace("</sheetData>", long_row)))


def test_archive_that_is_no_workbook_is_rejected():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("notes.txt", "text")
    with pytest.raises(InputError, match="not an XLSX or ODS workbook"):
        read_cases(file.getvalue())


@pytest.mark.parametrize("cell", ["XFD3", "ALL200000"])
def test_distant_value_is_rejected_and_distant_format_is_not(cell):
    def build_with_cell(value):
        def add_cell(book):
            book.worksheets()[0].write(cell, value, book.add_format({"bold": True}))

        return build_workbook([list(MIX), list(MIX.values())], edit=add_cell)

    assert read_cases(build_with_cell(None)) == [MIX]
    with pytest.raises(TooLargeError, match="stray cell"):
        read_cases(build_with_cell("x"))


@pytest.mark.parametrize(
    "cell",
    ['t="s"><v>5</v>', f't="inlineStr"><is><t>{"y" * 30_000}</t></is>'],
    ids=["shared", "inline"],
)
def test_repeated_long_text_counts_towards_limit(cell):
    rows = "".join(f'<row r="{row}"><c r="A{row}" {cell}</c></row>' for row in range(3, 100))
    data = edit_part(WORKBOOK, lambda xml: xml.replace("</sheetData>", f"{rows}</sheetData>"))
    string = f"<si><t>{'y' * 30_000}</t></si></sst>"
    data = edit_part(data, lambda xml: xml.replace("</sst>", string), "xl/sharedStrings.xml")
    with pytest.raises(TooLargeError, match="cells in a workbook"):
        read_cases(data, limits=Limits(max_workbook_cells=10_000))


def test_many_distinct_unreadable_cells_share_one_error():
    table = inspect_source("\n".join([HEADER, *(f"x{row},60,80,30," for row in range(6_000))]))
    assert len(table.errors) == 6_000
    assert len({id(details[0]) for details in table.errors.values()}) == 5_001
