"""Reading a plant's log."""

import io
from datetime import date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

import fibrecast
from fibrecast.core.errors import InputError, TooLargeError
from fibrecast.tabular.plant.reading import read_plant_log
from tests.support.plant_logs import build_rows, format_csv

ROWS = build_rows([7.0] * 8 + [4.0] * 2)
HEADER = "date,mix,fck_mpa,fibre_length_mm,aspect_ratio,dosage_kg_m3,fr1_mpa,fr3_mpa\n"


def read_error(source):
    with pytest.raises(InputError) as caught:
        fibrecast.assess_plant(source.encode() if isinstance(source, str) else source)
    return caught.value.problems[0]


def test_sources_give_equal_responses(tmp_path):
    expected = fibrecast.assess_plant(ROWS)
    (path := tmp_path / "log.csv").write_bytes(format_csv(ROWS))
    dated = [row | {"date": datetime.fromisoformat(row["date"])} for row in ROWS]
    workbook = io.BytesIO()
    with xlsxwriter.Workbook(workbook, {"default_date_format": "dd/mm/yy"}) as book:
        sheet = book.add_worksheet()
        for index, cells in enumerate([dated[0].keys(), *(row.values() for row in dated)]):
            sheet.write_row(index, 0, list(cells))
    sources = path, str(path), iter(dated), pd.DataFrame(dated), pl.DataFrame(dated)
    for source in *sources, pd.DataFrame(ROWS), workbook.getvalue():
        assert fibrecast.assess_plant(source) == expected


@pytest.mark.parametrize(
    "texts",
    [
        ("2025-03-04", "2025-03-14"),
        ("2025-03-04 08:30:00", "2025/03/14"),
        ("04.03.2025", "14.3.25"),
        ("04/03/2025", "14/03/2025"),
        ("3/4/2025", "3/14/2025"),
        ("4-Mar-25", '"March 14, 2025"'),
        ("45720", "45730"),
    ],
)
def test_dates_are_read_as_spreadsheets_write_them(texts):
    log = read_plant_log(HEADER + "".join(f"{text},A,40,60,80,30,5,4\n" for text in texts))
    assert log.dates.tolist() == [date(2025, 3, 4), date(2025, 3, 14)]


def test_ambiguous_dates_are_rejected_until_their_order_is_mapped():
    data = (HEADER + "04/03/2025,A,40,60,80,30,5,4\n05/03/2025,A,40,60,80,30,5,4\n").encode()
    detail = read_error(data)
    assert detail["field"] == "date"
    assert "ambiguous" in detail["msg"]
    assert fibrecast.assess_plant(data, columns={"date": "date:MDY"})["last_date"] == "2025-05-03"


def test_laboratory_sheet_with_one_description_for_each_series():
    text = (
        "Werk Nord\n"
        "Prüfdatum;Rezeptur;Beton;Faser;Fasergehalt [kg/m³];Balken;F1 [kN];F3 [kN]\n"
        "03.02.2025;Boden 1;C30/37;Dramix 4D 65/60 BG;25;1;12,8;9,6\n"
        ";;;;;2;16,0;12,8\n"
        ";;;;;3;14,4;11,2\n"
        ";;;;;Mittelwert;14,4;11,2\n"
        "10.02.2025;boden  1;;;;1;19,2;16,0\n"
        ";;;;;2;;\n"
    )
    log = read_plant_log(text.encode("cp1252"))
    assert log.dates.astype(str).tolist() == ["2025-02-03"] * 3 + ["2025-02-10"]
    assert {log.mix_names[index] for index in log.name_indices} == {"Boden 1"}
    assert log.strengths_mpa[:, 1] == pytest.approx([4.096, 5.12, 4.608, 6.144])
    assert np.unique(log.physical, axis=0).tolist() == [[38, 60, 65, 1550, 1.5, 25]]


@pytest.mark.parametrize(
    "summary_rows",
    [
        ["Mean,5.2,4.6", "SD,0.8,0.6", "n,3,3"],
        ["Required (4c),4,3.6"],
        [",5.167,4.633", ",0.751,0.551"],
    ],
)
def test_statistics_after_each_series_are_not_beams(summary_rows):
    text = HEADER.replace("fr1_mpa,fr3_mpa", "Specimen,fR1 (MPa),fR3 (MPa),Remark")
    for day in range(1, 4):
        beams = [f"B{day}1,4.4,4.1,below target", f"B{day}2,5.9,5.2", f"B{day}3,5.2,4.6"]
        text += "".join(f"2025-01-0{day},A,40,60,80,30,{row}\n" for row in beams + summary_rows)
    assert read_plant_log(text).strengths_mpa[:, 1].tolist() == [4.4, 5.9, 5.2] * 3


def test_loads_use_the_beams_sizes():
    text = (
        "Test date,Mix,b (mm),h (mm),Notch (mm),Span (mm),Load at CMOD 0.5 mm (kN)\n"
        "2025-01-06,A,100,100,17,350,6\n2025-01-06,A,150,150,25,500,16\n"
    )
    expected_mpa = [3 * 6000 * 350 / (2 * 100 * 83**2), 5.12]
    assert read_plant_log(text).strengths_mpa[:, 1] == pytest.approx(expected_mpa)


def test_series_column_separates_the_batches_of_one_day():
    rows = [row | {"date": "2025-01-06", "batch": index // 6} for index, row in enumerate(ROWS)]
    assert fibrecast.assess_plant(rows)["n_series"] == 10


def test_log_without_mix_fields_gives_classes_and_alarms():
    names = "date", "mix", "fr1_mpa", "fr3_mpa"
    response = fibrecast.assess_plant([{name: row[name] for name in names} for row in ROWS])
    expected = fibrecast.assess_plant(ROWS)
    assert (response["alarms"], response["mixes"]) == (expected["alarms"], expected["mixes"])
    assert response["plant_tests"] == []
    assert "mix_not_described" in [each["code"] for each in response["diagnostics"]]


def test_latest_stated_target_applies_before_the_default():
    rows = build_rows([6.0] * 2) + build_rows([6.0], name="B")
    rows[0]["target_class"], rows[7]["target_class"] = "2a", "3B"
    mixes = fibrecast.assess_plant(rows[::-1], target_class="1a")["mixes"]
    assert {mix["name"]: mix["target_class"] for mix in mixes} == {"A": "3b", "B": "1a"}


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"date": "soon"}, "date"),
        ({"date": "2025-02-30"}, "date"),
        ({"fr1_mpa": "broken"}, "fr1_mpa"),
        ({"fr1_mpa": -1}, "fr1_mpa"),
        ({"fr3_mpa": 5400}, "fr3_mpa"),
        ({"fr1_mpa": 5, "f1_kn": 30}, "fr1_mpa"),
        ({"f2_kn": 10, "hsp_mm": 0}, "hsp_mm"),
        ({"dosage_kg_m3": 0.5}, "dosage_kg_m3"),
        ({"fibre_diameter_mm": 0.4}, "aspect_ratio"),
        ({"target_class": "9z"}, "target_class"),
    ],
)
def test_invalid_beam_names_its_field_and_row(changes, field):
    detail = read_error(format_csv([*ROWS[:2], ROWS[2] | changes, *ROWS[3:]]))
    assert (detail["field"], detail["msg"][:6]) == (field, "row 4:")


@pytest.mark.parametrize(
    ("source", "field"),
    [
        (HEADER + ",A,40,60,80,30,5,4\n", "date"),
        (HEADER + "2025-01-06,,40,60,80,30,5,4\n", "mix"),
        (HEADER + "2025-01-06,A,40,60,80,30,,\n", "file"),
        ("mix,fr1_mpa\nA,5\n", "file"),
        ('{"beams": []}', "beams"),
        ('[{"date": [1]}]', "beams.0.date.float"),
        ([], "log"),
        ([[1, 2]], "log"),
        (7, "log"),
    ],
)
def test_unusable_log_is_rejected(source, field):
    assert read_error(source)["field"] == field


def test_loads_under_a_header_without_a_unit_are_rejected():
    text = HEADER.replace("_mpa,fr3_mpa", ",fr3") + "2025-01-06,A,40,60,80,30,16.1,15.2\n"
    assert read_error(text)["field"] == "fr1_mpa"
    assert read_error("date,mix,fr1,fr3\n2025-01-06,A,16.1,15.2\n")["field"] == "fr1_mpa"
    assert fibrecast.assess_plant(text.replace("16.1,15.2", "5.1,4.2").encode())["n_beams"] == 1


def test_unique_mix_names_exceed_mix_limit():
    with pytest.raises(TooLargeError):
        fibrecast.assess_plant([ROWS[0] | {"mix": f"beam {index}"} for index in range(2001)])


@pytest.mark.parametrize("beam_count", [1, 3])
@pytest.mark.parametrize(("header", "label"), [("mix", "STD"), ("Workability", "average")])
def test_category_named_like_a_statistic_keeps_its_beams(header, label, beam_count):
    rows = [
        {"date": f"2025-01-0{day}", "mix": "A", header: label if day > 3 else "A", "fr1_mpa": day}
        for day in range(1, 6)
        for _ in range(beam_count)
    ]
    assert len(read_plant_log(format_csv(rows)).dates) == 5 * beam_count


@pytest.mark.parametrize("summary_row", ["2025-01-0{day},A,Mean", ",,Mean", ",Mean,"])
def test_mean_labelled_in_another_column_is_not_a_beam(summary_row):
    rows = ["2025-01-0{day},A,beam,4", "2025-01-0{day},A,beam,6", summary_row + ",5"]
    text = "".join(f"{row}\n".format(day=day) for day in (1, 2) for row in rows)
    log = read_plant_log("date,mix,Row type,fr1_mpa\n" + text)
    assert log.strengths_mpa[:, 1].tolist() == [4, 6, 4, 6]


@pytest.mark.parametrize("header", ["Cast date", "Date of casting", "Herstelldatum", "Data"])
def test_casting_date_is_read_only_without_a_test_date(header):
    log = read_plant_log(f"{header},mix,fr1_mpa\n2025-01-01,A,5\n")
    assert log.dates.tolist() == [date(2025, 1, 1)]
    log = read_plant_log(f"{header},Test date,mix,fr1_mpa\n2025-01-01,2025-01-29,A,5\n")
    assert log.dates.tolist() == [date(2025, 1, 29)]


def test_single_mix_may_be_named_above_the_header():
    text = "date,fr1_mpa,fr3_mpa\n2025-01-01,5,4\n"
    assert read_plant_log("Mix,Floor 2\n\n" + text).mix_names == ["Floor 2"]
    assert read_error(text)["type"] == "column_missing"


@pytest.mark.parametrize(
    ("header", "usual", "changed", "codes"),
    [
        ("Age (days)", 28, 7, ["beams_in_groups"]),
        ("Age (days)", 28, 30, []),
        ("Status", "ok", "invalid", ["marked_invalid"]),
        ("Status", "ok", "void near the notch", []),
        ("fr3_mpa", 4, 40, ["strength_outlier"]),
        ("fr3_mpa", 4, 8, []),
    ],
)
def test_beam_unlike_the_others_is_reported(header, usual, changed, codes):
    rows = [row | {header: usual} for row in build_rows([7.0] * 3)]
    rows[7][header] = changed
    response = fibrecast.assess_plant(rows)
    assert response["n_beams"] == len(rows)
    assert [each["code"] for each in response["diagnostics"]] == codes


def test_dated_means_of_several_mixes_are_not_beams():
    rows = [f"2025-01-01,{mix},,{value}" for mix in "AB" for value in (4, 6)]
    rows += ["2025-01-31,A,Average,5", "2025-01-31,B,Average,5"]
    log = read_plant_log("\n".join(["date,mix,Row type,fr1_mpa", *rows]))
    assert log.strengths_mpa[:, 1].tolist() == [4, 6, 4, 6]


@pytest.mark.parametrize(
    ("header", "cells", "is_assumed"),
    [
        ("f1_kn,f3_kn", "12.5,12.5", True),
        ("fl_mpa,f1_kn,f3_kn", "5,12.5,12.5", True),
        ("fr1_mpa,f1_kn,f3_kn", "4,12.5,12.5", True),
        ("fr1_mpa,fr3_mpa,f1_kn,f3_kn", "4,4,12.5,12.5", False),
    ],
)
def test_assumed_sizes_are_reported_if_a_load_gives_a_strength(header, cells, is_assumed):
    log = read_plant_log(f"date,mix,{header}\n2025-03-04,A,{cells}\n".encode())
    assert any(each["code"] == "beam_size_assumed" for each in log.diagnostics) == is_assumed
