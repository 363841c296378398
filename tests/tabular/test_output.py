"""Writing results into text files and workbooks, and replacing those of an earlier run."""

import csv
import io
import re
import zipfile

import openpyxl
import pytest

from fibrecast.core.errors import InputError
from tests.support.tables import (
    HEADER,
    MIX,
    ROW,
    build_workbook,
    convert_with_libreoffice,
    edit_part,
    list_codes,
    open_workbook,
    predict_case,
    predict_source,
    read_cases,
    read_records,
)

FORMULAS = ["=1+1", "@SUM(A1)", "+cmd|x!A0", "-2+3", " =A1"]
ROWS = [list(MIX), *([*list(MIX.values())[:3], dosage, 1225] for dosage in (20, 30, 40))]


def compute_fr1_mpa(dosage=30):
    return predict_case(MIX | {"dosage_kg_m3": dosage})["fr1_mpa"]["value"]


def encode_rows(rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue().encode()


def decode_rows(data):
    return list(csv.reader(io.StringIO(data.decode(), "")))


def save_workbook(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


def read_part(data, name):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return archive.read(name).decode()


@pytest.mark.parametrize(
    ("encoding", "preamble"), [("cp1252", "sep=;\r\n"), ("utf-16", ""), ("utf-8-sig", "")]
)
def test_text_keeps_its_dialect(encoding, preamble):
    lines = ["Prüfung", HEADER.replace(",", ";") + ";Nr", '45,5;60;80;30;1.225;"007; ü"', ""]
    result = predict_source((preamble + "\r\n".join(lines)).encode(encoding)).data
    estimate = str(compute_fr1_mpa()).replace(".", ",")
    assert result.startswith(f"{preamble}Prüfung\r\n{lines[1]};fr1_mpa;".encode(encoding))
    assert f"\r\n{lines[2]};{estimate};" in result.decode(encoding)


def test_quoted_decimal_commas_are_written_back():
    (row,) = read_records(predict_source(f'{HEADER}\n"45,5",60,80,30,1225').data)
    assert row["fr1_mpa"] == str(compute_fr1_mpa()).replace(".", ",")


@pytest.mark.parametrize("source", [encode_rows(ROWS), build_workbook(ROWS)], ids=["csv", "xlsx"])
def test_tsv_has_tabs(source):
    records = read_records(predict_source(source, "tsv").data, delimiter="\t")
    assert float(records[1]["fr1_mpa"]) == compute_fr1_mpa()


@pytest.mark.parametrize("encode", [encode_rows, build_workbook])
def test_text_never_becomes_formula(encode):
    harmless = ["-", "-5 °C", "-1.5e3x", 'a "b"\nc', "<&_x0041_> "]
    rows = [[*MIX, "=note"], *([*MIX.values(), text] for text in FORMULAS + harmless)]
    result = predict_source(encode(rows), "csv")
    assert [row["'=note"] for row in read_records(result.data)] == [
        f"'{text}" for text in FORMULAS
    ] + harmless
    assert list_codes(result.summary.output_diagnostics) == ["formula_text_escaped"]
    workbook = predict_source(encode(rows), "xlsx").data
    assert {cell.data_type for cell in open_workbook(workbook).active["F"]} == {"s"}
    assert predict_source(workbook, "csv").data.count(harmless[-1].encode()) == 1


def test_new_workbook_has_numbers_and_labels():
    result = predict_source(f"{HEADER},a,b,c\n{ROW},007,1.10,2.5", "xlsx")
    row = list(open_workbook(result.data).active.values)[1]
    assert row[:9] == (*MIX.values(), "007", "1.10", 2.5, compute_fr1_mpa())


def test_cell_too_long_for_workbook_is_error():
    with pytest.raises(InputError, match=r"column 6 .* has 40,000 characters"):
        predict_source(f"{HEADER},note\n{ROW},{'x' * 40_000}", "xlsx")


def test_user_columns_with_result_names_are_kept():
    first = predict_source(f"{HEADER},Error,fr1_mpa\n{ROW},mine,4.4")
    (row,) = read_records(first.data)
    assert (row["fr1_mpa"], row["Error"], row["error_predicted"]) == ("4.4", "mine", "")
    assert float(row["fr1_mpa_predicted"]) == compute_fr1_mpa()
    assert predict_source(first.data).data == first.data


@pytest.mark.parametrize(
    "measured",
    [["4.4", "19"], ["4.4", "4.51", "4.2", "4.65"], ["4.4"], ["4.213", "4.517"], ["4.4166667"] * 5],
)
def test_measured_values_survive_deletion_of_predicted_column(measured):
    lines = [f"45,60,80,{28 + index},1225,{value}" for index, value in enumerate(measured)]
    rows = decode_rows(predict_source("\n".join([f"{HEADER},fr1_mpa", *lines])).data)
    records = read_records(predict_source(encode_rows([[*row[:6], *row[7:]] for row in rows])).data)
    assert [row["fr1_mpa"] for row in records] == measured
    assert all(row["fr1_mpa_predicted"] for row in records)


@pytest.mark.parametrize(
    ("value", "is_replaced"),
    [("4.298", True), ("4.3", True), ("4.9", False), ("3.85", False), ("4.316667", False)],
)
def test_estimate_of_another_model_version_is_told_from_measured_value(value, is_replaced):
    header = f"{HEADER},fr1_mpa,fr1_mpa_lower,fr1_mpa_upper,model_version"
    (row,) = read_records(predict_source(f"{header}\n{ROW},{value},2.706,6.257,old").data)
    assert ("fr1_mpa_predicted" not in row) == is_replaced
    assert float(row["fr1_mpa"]) == (compute_fr1_mpa() if is_replaced else float(value))


def test_predictions_of_another_program_are_kept():
    source = f"{HEADER},fr1_mpa_predicted,fr3_mpa_predicted\n{ROW},1.5,2.5"
    (row,) = read_records(predict_source(source).data)
    assert (row["fr1_mpa_predicted"], row["fr3_mpa_predicted"]) == ("1.5", "2.5")
    assert float(row["fr1_mpa"]) == compute_fr1_mpa()


def test_second_column_named_error_is_kept():
    rows = decode_rows(predict_source(f"{HEADER}\n{ROW}").data)
    header, row = decode_rows(
        predict_source(encode_rows([[*rows[0], "error"], [*rows[1], "0.3"]])).data
    )
    assert (header[-1], row[-1]) == ("error", "0.3")


def test_user_column_added_after_earlier_results_is_kept():
    header = f"{HEADER},admissible,in_domain,model_version,fr1k_mpa,mc2010_class"
    first = predict_source(f"{header}\n{ROW},true,true,old,3.1,3c")
    (row,) = read_records(first.data)
    assert (row["fr1k_mpa"], row["mc2010_class"]) == ("3.1", "3c")
    assert predict_source(first.data).data == first.data


@pytest.mark.parametrize("format", ["csv", "xlsx"])
@pytest.mark.parametrize(
    ("deleted", "inserted_at"),
    [([], 6), ([5], None), ([6, 7], 10), (list(range(6, 17)), None), ([-1, -2, -3], 5)],
)
def test_second_run_replaces_results_after_column_edits(format, deleted, inserted_at):
    rows = decode_rows(predict_source(encode_rows(ROWS)).data)
    names = rows[0].copy()
    for number, row in enumerate(rows):
        for index in sorted((index % len(names) for index in deleted), reverse=True):
            del row[index]
        if inserted_at:
            row.insert(inserted_at, f"mine {number}")
    rows[1][3] = "50"
    result = predict_source(encode_rows(rows) if format == "csv" else build_workbook(rows))
    if format == "csv":
        header, first, *_ = decode_rows(result.data)
    else:
        header, first, *_ = open_workbook(result.data).active.values
    assert sorted(header) == sorted(names + ["mine 0"] * bool(inserted_at))
    record = dict(zip(header, first, strict=True))
    assert (float(record["fr1_mpa"]), record.get("mine 0", "mine 1")) == (
        compute_fr1_mpa(50),
        "mine 1",
    )
    assert "results_replaced" in list_codes(result.summary.output_diagnostics)


def test_second_run_clears_results_of_removed_inputs():
    rows = decode_rows(predict_source(encode_rows(ROWS)).data)
    rows[2][:5] = [""] * 5
    assert set(decode_rows(predict_source(encode_rows(rows)).data)[2]) == {""}


def test_patch_changes_only_data_sheet():
    def decorate(book):
        sheet, other = book.worksheets()
        bold, euro = book.add_format({"bold": True}), book.add_format({"num_format": "0.00 €"})
        sheet.merge_range("A1:K1", "Stahlfaserbeton – Übersicht", bold)
        sheet.write_row("A3", [*MIX, "Preis"], bold)
        sheet.write_formula("F4", "=D4*1.2", euro, 24)
        sheet.write_blank("I4", None, euro)
        sheet.set_column("A:AZ", 22)
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": "=Sheet1!$B$4:$B$6"})
        other.insert_chart("C3", chart)

    data = build_workbook([[], [], *ROWS], [["Hinweise"]], edit=decorate)
    result = predict_source(data).data
    with zipfile.ZipFile(io.BytesIO(data)) as before, zipfile.ZipFile(io.BytesIO(result)) as after:
        changed = [name for name in before.namelist() if before.read(name) != after.read(name)]
    assert changed == ["xl/worksheets/sheet1.xml"]
    sheet = open_workbook(result).active
    assert (sheet["F4"].value, sheet["F4"].number_format) == ("=D4*1.2", "0.00 €")
    assert (sheet["G3"].value, sheet["G3"].font.b, sheet["G5"].value) == (
        "fr1_mpa",
        True,
        compute_fr1_mpa(),
    )
    assert open_workbook(result, data_only=True).active["F4"].value == 24
    assert list(open_workbook(predict_source(result).data).active.values) == list(sheet.values)


def test_filter_covers_results():
    data = build_workbook(ROWS, edit=lambda book: book.worksheets()[0].autofilter("A1:E4"))
    result = predict_source(data).data
    sheet = open_workbook(result).active
    assert sheet.auto_filter.ref == sheet.dimensions
    assert f"$A$1:${sheet.cell(1, sheet.max_column).column_letter}$4" in read_part(
        result, "xl/workbook.xml"
    )


def build_list_object(*extra_cells):
    def add_table(book):
        sheet = book.worksheets()[0]
        sheet.add_table("A1:E5", {"columns": [{"header": name} for name in MIX], "total_row": True})
        for reference, value in extra_cells:
            sheet.write(reference, value)

    return build_workbook(ROWS, edit=add_table)


@pytest.mark.parametrize("extra_cells", [[], [("G2", "side note")]])
def test_format_as_table_range_covers_results(extra_cells):
    first = predict_source(build_list_object(*extra_cells)).data
    for result in first, predict_source(first).data:
        sheet = open_workbook(result).active
        (table,) = sheet.tables.values()
        last_column = sheet.cell(1, sheet.max_column).column_letter
        assert (table.ref, table.autoFilter.ref) == (f"A1:{last_column}5", f"A1:{last_column}4")
        assert table.column_names == [cell.value for cell in sheet[1]]
        assert len({column.id for column in table.tableColumns}) == sheet.max_column


def test_range_that_cannot_be_extended_gets_warning():
    result = predict_source(build_list_object(("G1", 42)))
    assert "results_detached" in list_codes(result.summary.output_diagnostics)


def test_formula_in_result_cell_is_kept_and_reported():
    book = open_workbook(predict_source(build_workbook(ROWS)).data)
    book.active["G2"] = "=F2*0.7"
    result = predict_source(save_workbook(book))
    assert open_workbook(result.data).active["G2"].value == "=F2*0.7"
    assert "formula_kept" in list_codes(result.summary.output_diagnostics)


def test_libreoffice_recalculates_dependent_formulas(tmp_path):
    book = open_workbook(predict_source(build_list_object()).data)
    sheet, report = book.active, book.create_sheet("My report")
    sheet["F7"], sheet["AC2"], sheet["AD2"] = "=AVERAGE(F2:F4)", "=F2*2", "=D2*2"
    book.defined_names["first"] = openpyxl.workbook.defined_name.DefinedName(
        "first", attr_text="Sheet1!$F$2"
    )
    for row, formula in enumerate(
        ["=Sheet1!AC2+1", "='My report'!A1*10", "=first", "=SUM(Table1[fr1_mpa])"], 1
    ):
        report.cell(row, 1, formula)
    calculated = convert_with_libreoffice(tmp_path, {"a.xlsx": save_workbook(book)}, "xlsx")[
        "a.xlsx"
    ]
    edited = edit_part(calculated, lambda xml: re.sub(r'(r="D2"[^>]*><v>)20', r"\g<1>50", xml))
    patched = predict_source(edited).data
    assert open_workbook(patched, data_only=True).active["AD2"].value == 40

    files = {"patched.xlsx": patched, "new.xlsx": predict_source(encode_rows(ROWS), "xlsx").data}
    reopened = convert_with_libreoffice(tmp_path, files, "xlsx")
    sheet, report = open_workbook(reopened["patched.xlsx"], data_only=True).worksheets
    fr1_mpa = [compute_fr1_mpa(dosage) for dosage in (50, 30, 40)]
    doubled = 2 * fr1_mpa[0]
    assert [
        sheet["F7"].value,
        sheet["AC2"].value,
        *(cell.value for cell in report["A"]),
    ] == pytest.approx(
        [sum(fr1_mpa) / 3, doubled, doubled + 1, 10 * (doubled + 1), fr1_mpa[0], sum(fr1_mpa)]
    )
    assert read_cases(reopened["new.xlsx"]) == read_cases(encode_rows(ROWS))
    assert open_workbook(reopened["new.xlsx"]).active["F3"].value == compute_fr1_mpa()


def test_shared_formula_loses_stale_value():
    cells = (
        '<c r="F7"><f t="shared" ref="F7:G7" si="0">SUM(E2:E4)</f><v>1</v></c>'
        '<c r="G7"><f t="shared" si="0"/><v>2</v></c>'
    )
    data = edit_part(
        build_workbook(ROWS),
        lambda xml: xml.replace("</sheetData>", f'<row r="7">{cells}</row></sheetData>'),
    )
    sheet = open_workbook(predict_source(data).data, data_only=True).active
    assert (sheet["F7"].value, sheet["G7"].value) == (1, None)


def test_macros_are_kept_in_xlsm_and_removed_from_xlsx():
    data = build_workbook(ROWS, edit=lambda book: book.add_vba_project(io.BytesIO(b"macro"), True))
    kept, removed = predict_source(data), predict_source(data, "xlsx")
    assert (kept.format, read_part(kept.data, "xl/vbaProject.bin")) == ("xlsm", "macro")
    assert list_codes(removed.summary.output_diagnostics) == ["macros_removed"]
    declarations = read_part(removed.data, "[Content_Types].xml")
    declarations += read_part(removed.data, "xl/_rels/workbook.xml.rels")
    assert not re.search("macroEnabled|vbaProject", declarations)
    assert b"vbaProject" not in removed.data
    with pytest.raises(InputError, match="XLSM output requires XLSM input"):
        predict_source(build_workbook(ROWS), "xlsm")
