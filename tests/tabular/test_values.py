"""Numbers, decimal separators, dates, booleans and row roles."""

from datetime import date, datetime

import pytest

from fibrecast.core.errors import InputError
from fibrecast.tabular.numbers import parse_number
from fibrecast.tabular.options import ReadOptions
from fibrecast.tabular.schema import FieldSpec, build_schema
from fibrecast.tabular.table import RowRole, read_table
from tests.support.tables import HEADER, MIX, ROW, build_workbook, inspect_source, read_cases

SEMICOLON_HEADER = HEADER.replace(",", ";")
LOG_SCHEMA = build_schema(
    None,
    extra_fields=[FieldSpec("date", "date"), FieldSpec("cured", "boolean"), FieldSpec("load_kn")],
)


@pytest.mark.parametrize(
    ("text", "separator", "expected"),
    [
        ("1.225", ".", 1.225),
        ("1.225", ",", 1225),
        ("45.5", ",", 45.5),
        ("0,167", None, 0.167),
        ("1.225,5", None, 1225.5),
        ("1\u00a0225", None, 1225),
        ("1'225.5", None, 1225.5),
        ("−3e-2", None, -0.03),
        ("５０", None, 50),
    ],
)
def test_parse_number(text, separator, expected):
    assert parse_number(text, separator) == expected


@pytest.mark.parametrize(
    "text", ["", "1_0", "1,2,3", "12.34.5", "4 5", "nan", "1.5%", "4²", "30-40", "45±2", "<5"]
)
def test_parse_number_rejects_other_text(text):
    assert parse_number(text, ".") is None


def test_parse_number_rejects_ambiguous_separator():
    with pytest.raises(ValueError, match="1,225 is ambiguous"):
        parse_number("1,225")


@pytest.mark.parametrize(
    "source",
    [
        f"{HEADER}\n45.5 MPa,60mm,80,30 kg/m3,1225 N/mm²",
        f'{HEADER}\n45.5,60,80,30,"1,225"',
        f'{HEADER}\n"45,5",60,80,3e1,1 225',
        f"{HEADER},hooks,concrete_type\n{ROW},n/a,-",
        f"{SEMICOLON_HEADER}\n45,5;60;80;30;1.225",
        build_workbook([list(MIX), ["45,5", " 60", "80", 30, "1.225"]]),
    ],
)
def test_number_spellings_give_clean_case(source):
    assert read_cases(source) == [MIX]


def test_field_limits_decide_when_file_shows_no_separator():
    (case,) = read_cases(f"{SEMICOLON_HEADER}\n45,125;60;80;30;1,225")
    assert (case["fc_mpa"], case["fibre_strength_mpa"]) == (45.125, 1225)


def test_number_with_two_possible_readings_is_row_error():
    table = "diameter_mm;fco_mpa;fibre_type;frp_modulus_gpa;frp_thickness_mm;frp_strength_mpa;"
    (message,) = read_cases(f"{table}clear_spacing_mm\n150;32;carbon;230;1;3450;1,250", "frp")
    assert message.startswith("clear_spacing_mm: 1,250 is ambiguous")


def test_decimal_point_is_not_reinterpreted_to_fit_limits():
    table = "diameter_mm,fco_mpa,fibre_type,frp_modulus_gpa,frp_thickness_mm,frp_strength_mpa"
    (case,) = read_cases(f"{table}\n3.937,32,carbon,230,1,3450", "frp")
    assert case["diameter_mm"] == 3.937


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("45,5,60,80,30,1225", "row: the row has 6 cells and the header 5"),
        (f"45,5,60,80,30,\n{ROW}\n{ROW}", "row: the row has 6 cells and the header 5"),
        ("45,60,80,30,#N/A", "fibre_strength_mpa: '#N/A' is not a number"),
        ("45,60,80,30 mm,", "dosage_kg_m3: '30 mm' has a unit that cannot be converted"),
        ("45,60,80,30 bags,", "'30 bags' is not a number with a known unit"),
        ("45,60,80,30,1e999", "'1e999' is not a number"),
    ],
)
def test_unreadable_cell_is_row_error(rows, message):
    assert message in read_cases(f"{HEADER}\n{rows}")[0]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["A", "B", "n", "Mean", "SD"], "DDSSS"),
        (["A", "B", "Mittelwert:", "C", "D", "Std. dev. (MPa)"], "DDSDDS"),
        (["Oben-1", "Oben-2", "Mittel-1"], "DDD"),
        (["Low", "Average", "High"], "DDD"),
        (["min", "mean", "max"], "DDD"),
        (["A", "B", "SD", "C"], "DDDD"),
    ],
)
def test_summary_rows_are_recognised_by_label_and_position(labels, expected):
    table = inspect_source("\n".join([f"id,{HEADER}", *(f"{label},{ROW}" for label in labels)]))
    assert "".join(RowRole(role).name[0] for role in table.row_roles[1:]) == expected


def test_rows_have_roles_and_keep_their_numbers():
    lines = ["Title", "", HEADER, "MPa,mm,-,kg/m³,MPa", ROW, "Series B", HEADER, ROW, "* A note"]
    table = inspect_source("\n".join(lines))
    roles = ["METADATA", "BLANK", "HEADER", "UNITS", "DATA", "NOTE", "HEADER", "DATA", "NOTE"]
    assert [RowRole(role).name for role in table.row_roles] == roles
    assert table.row_numbers.tolist() == [5, 8]


@pytest.mark.parametrize(
    "second_header",
    [HEADER.replace("fc_", "fck_"), HEADER.replace("fc_mpa", "fc (psi)"), "psi,in,,lb/yd³,ksi"],
)
def test_different_second_header_is_error(second_header):
    with pytest.raises(InputError, match="row 4 is a second header"):
        read_cases(f"{HEADER}\n{ROW}\n\n{second_header}\n{ROW}")


def read_dates(cells, **options):
    def write_dates(book):
        style = book.add_format({"num_format": "yyyy-mm-dd"})
        for row, cell in enumerate(cells, 1):
            book.worksheets()[0].write(row, 1, cell, style if isinstance(cell, date) else None)

    rows = [["load_kn", "date"], *[[1]] * len(cells)]
    table = read_table(build_workbook(rows, edit=write_dates), LOG_SCHEMA, ReadOptions(**options))
    return [
        table.errors[index][0]["msg"] if index in table.errors else value
        for index, value in enumerate(table.values["date"].tolist())
    ]


@pytest.mark.parametrize(
    "cell",
    [
        *("2025-03-04", "2025/3/4 10:30", "20250304", "4.3.25", "4. 3. 2025", "2025年3月4日"),
        *("4-Mar-25", "Tuesday, March 4th, 2025", "martes, 4 de marzo de 2025", "4. März 2025"),
        *(45720, "45720,35", datetime(2025, 3, 4, 10, 30)),
    ],
)
def test_date_spellings(cell):
    assert read_dates([cell]) == [date(2025, 3, 4)]


def test_column_or_override_decides_order_of_day_and_month():
    assert read_dates(["04/03/2025", "13/03/2025"])[0] == date(2025, 3, 4)
    assert read_dates(["04/03/2025", "04/13/2025"])[0] == date(2025, 4, 3)
    assert read_dates(["04/03/2025"], columns={"date": "date:MDY"}) == [date(2025, 4, 3)]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["04/03/2025"], "is ambiguous"),
        (["13/04/2025", "04/14/2025"], "mixes orders"),
        ([datetime(2025, 4, 3), "13/03/2025"], "may have swapped"),
        (["31/02/2025"], "is not a date"),
    ],
)
def test_doubtful_date_is_row_error(cells, message):
    assert message in read_dates(cells)[0]


def test_booleans():
    data = build_workbook([["load_kn", "cured"], [1, True], [1, "no"], [1, 1], [1, "maybe"]])
    table = read_table(data, LOG_SCHEMA)
    assert [table.get_fields(index).get("cured") for index in range(4)] == [True, False, True, None]
    assert list(table.errors) == [3]


@pytest.mark.parametrize(
    "row", ["Load (N),1500", "load: 1.5 kN", "Load,1500,N", "Load,[N],1500", "load_kn = 1.5"]
)
def test_metadata_is_converted(row):
    table = read_table(f"{row}\ndate,cured,load_kn\n2025-03-04,yes,1", LOG_SCHEMA)
    assert table.read_metadata() == {"load_kn": 1.5}
