"""Schedules of reinforced columns, as files and as data frames."""

import csv
import io
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import fibrecast
from fibrecast.core.errors import InputError, TooLargeError
from fibrecast.tabular.options import ReadOptions
from fibrecast.tabular.output import write_results
from fibrecast.tabular.schedule.assessment import (
    MAX_SCHEDULE_ROWS,
    assess_schedule,
    inspect_schedule,
)
from tests.support.columns import NO_LOADS, build_column

EXAMPLE_PATH = Path(__file__).parents[2] / "examples" / "column-schedule.csv"
DEFAULTS = build_column(diameter_mm=None, fck_mpa=None, **NO_LOADS)


def size_file(data, defaults=None, columns=None):
    """Return the schedule of the CSV file `data`, and the file with its results."""
    table = inspect_schedule(data, ReadOptions(columns or {}), defaults or {})
    schedule = assess_schedule(table, defaults or {})
    return schedule, write_results(table, schedule.columns).data


def parse_rows(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


@pytest.mark.parametrize("library", [pd, pl])
def test_frame_rows_equal_single_responses(library):
    results = fibrecast.design_column(library.read_csv(EXAMPLE_PATH))
    assert isinstance(results, library.DataFrame)
    rows = results.to_dicts() if library is pl else results.to_dict("records")
    for row, request in zip(rows, pl.read_csv(EXAMPLE_PATH).drop("column").to_dicts(), strict=True):
        response = fibrecast.design_column(request)
        for name in "plies", "adequate", "reason":
            assert row[name] == response[name]
        assert [row["fib_plies"], row["cnr_plies"]] == [
            other["plies"] for other in response["other_codes"]
        ]
        if response["adequate"]:
            assert 0 <= response["capacity_kn"] - row["capacity_kn"] < 0.1
    assert [row["plies"] for row in rows] == [2, 4, 0, 3, None]


def test_engineers_headers_and_units_are_converted():
    data = (
        "Mark;Ø (cm);b (mm);depth (mm);r (mm);Concrete;Gk (MN);Qk (kN);Exposure;Code\n"
        "C1;40;;;;C20/25;0,85;650;Indoor;ACI\n"
        "C2;;400;400;25;C30/37;1,2;1700;exterior;CNR\n"
        "C3;40;;;;C20/25;0,85;much;interior;ACI\n"
    ).encode()
    schedule, _ = size_file(data, DEFAULTS)
    assert schedule.columns["design_load_kn"][:2].tolist() == [2060, 4170]
    assert schedule.columns["plies"].tolist() == [2, 3, None]
    assert list(schedule.errors) == [4]
    assert [schedule.count_rows(adequate=state) for state in (True, False, None)] == [2, 0, 0]


@pytest.mark.parametrize(
    ("header", "field"), [("f'c (MPa)", "fck_mpa"), ("N (kN)", "design_load_kn")]
)
def test_ambiguous_header_must_be_mapped(header, field):
    fields = {"diameter_mm": 400, "fck_mpa": 22, "design_load_kn": 2000}
    names = [header if name == field else name for name in fields]
    data = f"{','.join(names)}\n400,22,2000\n".encode()
    with pytest.raises(InputError) as raised:
        size_file(data, DEFAULTS)
    assert raised.value.problems[0]["type"] == "column_ambiguous"
    assert size_file(data, DEFAULTS, {header: field})[0].columns["plies"].tolist() == [2]


@pytest.mark.parametrize("extra_field", [None, "plies", "design_load_kn"])
def test_second_run_never_reads_results_as_inputs(extra_field):
    extra = {"plies": 5, "design_load_kn": 1000}
    header, row = "diameter_mm,fck_mpa,dead_load_kn,live_load_kn", "400,22,900,650"
    if extra_field:
        header, row = f"{header},{extra_field}", f"{row},{extra[extra_field]}"
    _, first = size_file(f"{header}\n{row}\n".encode(), DEFAULTS)
    assert size_file(first, DEFAULTS)[1] == first
    schedule, _ = size_file(first.replace(b"900,650", b"500,100"), DEFAULTS)
    assert schedule.columns["plies"].tolist() == [5 if extra_field == "plies" else 0]
    assert schedule.columns["design_load_kn"][0] == (1000 if "load" in str(extra_field) else 760)


def test_row_without_bending_flag_gets_only_material_values():
    data = b"diameter_mm,fck_mpa,design_load_kn,plies\n400,22,2000,4\n"
    defaults = {name: value for name, value in DEFAULTS.items() if name != "with_bending"}
    (row,) = parse_rows(size_file(data, defaults)[1])
    assert row["plies_predicted"] == row["adequate"] == row["utilisation"] == ""
    assert (row["confined_fcc_mpa"], row["strength_kind"]) == ("31.63", "nominal")


def test_missing_column_and_excess_rows_are_rejected():
    with pytest.raises(InputError) as raised:
        size_file(b"diameter_mm,fck_mpa\n400,22\n", DEFAULTS)
    assert raised.value.problems[0]["type"] == "column_missing"
    with pytest.raises(TooLargeError):
        size_file(b"diameter_mm,fck_mpa\n" + b"400,22\n" * (MAX_SCHEDULE_ROWS + 1), DEFAULTS)


def size_example_rows(header, cells, columns=None):
    """Return the schedule of the example column with one further column of `cells`."""
    lines = [f"diameter_mm,fck_mpa,dead_load_kn,live_load_kn,{header}"]
    lines += [f"400,22,900,650,{cell}" for cell in cells]
    return size_file("\n".join(lines).encode(), DEFAULTS, columns)[0]


@pytest.mark.parametrize(
    "header",
    ["MEd (kNm)", "M2 top [kN·m]", "Mu (kip-ft)", "Mux", "Moment", "moment_knm", "e (mm)", "My,Ed"],
)
def test_row_with_moment_is_not_checked(header):
    quoted = f'"{header}"'
    schedule = size_example_rows(quoted, [85, -0.5, 0, ""])
    assert schedule.columns["adequate"].tolist() == [None, None, True, True]
    assert not schedule.errors
    assert header in schedule.columns["reason"][0]
    assert size_example_rows(quoted, [85], {"#5": "ignore"}).columns["plies"].tolist() == [2]


@pytest.mark.parametrize("header", ["Mark", "Level (m)", "Ec (N/mm2)", "Moment of inertia (cm4)"])
def test_other_numbers_are_not_moments(header):
    assert size_example_rows(header, [30]).columns["plies"].tolist() == [2]


def test_row_with_strips_is_rejected():
    schedule = size_example_rows("Strip width (mm)", [100, ""])
    assert list(schedule.errors) == [2]
    assert schedule.columns["plies"].tolist() == [None, 2]


@pytest.mark.parametrize("header", ["Snow (kN)", "SDL (kips)", "Wind load (kN)"])
def test_further_load_is_never_dropped(header):
    with pytest.raises(InputError) as raised:
        size_example_rows(header, [200])
    assert raised.value.problems[0]["type"] == "column_ambiguous"


@pytest.mark.parametrize("bars_header", ["Bars", "Reinforcement"])
def test_drawing_notation_and_default_corner_radius(bars_header):
    data = (
        f"Mark,Size (mm),fck (MPa),{bars_header},Gk (kN),Qk (kN)\n"
        "C1,Ø400,22,8Ø20,900,650\n"
        "C2,400 x 400,28,8T20,1200,850\n"
        "C3,400 dia,22,8-H20,900,650\n"
        "C4,400x400,28,4T25+4T20,1200,850\n"
        "C5,40x40,28,8T20,1200,850\n"
    ).encode()
    defaults = DEFAULTS | {"corner_radius_mm": 25, "bar_count": 12, "bar_diameter_mm": 25}
    schedule, _ = size_file(data, defaults)
    assert schedule.columns["capacity_kn"][:3].tolist() == [2191.6, 2885.5, 2191.6]
    assert list(schedule.errors) == [5, 6]
