"""`fibrecast column` and `fibrecast design`."""

import json
from pathlib import Path

import openpyxl
import pytest

import fibrecast
from fibrecast.cli import main
from tests.support.columns import build_column

EXAMPLES = Path(__file__).parents[2] / "examples"
COLUMN_PATH = EXAMPLES / "reinforced-column.json"
SCHEDULE_PATH = EXAMPLES / "column-schedule.csv"


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Return a function that runs a command, and returns its status, output and error output."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: (main(list(map(str, arguments))), *capsys.readouterr())


def test_column_json_equals_python_response(run):
    status, output, _ = run("column", COLUMN_PATH, "--json")
    assert (status, json.loads(output)) == (0, fibrecast.design_column(build_column()))


@pytest.mark.parametrize(
    ("field", "conclusion"),
    [
        ("code=aci-440.2r-17", "2 plies by ACI 440.2R-17; utilisation 0.967"),
        ("live_load_kn=100", "no wrap is needed"),
        ("plies=1", "NOT adequate"),
        ("with_bending=true", "not checked"),
        ("effective_length_mm=6000", "not checked"),
    ],
)
def test_column_note_ends_with_conclusion(run, field, conclusion):
    status, output, _ = run("column", COLUMN_PATH, field)
    assert status == 0
    assert "λ = l0 / i = " in output
    assert conclusion in output.splitlines()[-1]


def test_schedule_is_written_as_workbook(run):
    assert run("column", SCHEDULE_PATH, "-o", "results.xlsx")[0] == 0
    header, *rows = openpyxl.load_workbook("results.xlsx").active.values
    assert [row[header.index("plies")] for row in rows] == [2, 4, 0, 3, None]


def test_fields_fill_schedule_and_rejected_row_sets_status(run):
    Path("loads.csv").write_text("mark,diameter_mm,live_load_kn\nA,400,100\nB,40,100\n")
    status, output, errors = run("column", "loads.csv", COLUMN_PATH)
    assert status == 1
    assert output.splitlines()[1].lower().startswith("a,400,100,true,0,1260")
    assert "row 3: diameter_mm" in errors


@pytest.mark.parametrize(
    "arguments",
    [
        ("column", COLUMN_PATH, "-o", "results.csv"),
        ("column", SCHEDULE_PATH, "--json"),
        ("design", SCHEDULE_PATH),
    ],
)
def test_inapplicable_argument_is_rejected(run, arguments):
    assert run(*arguments)[:2] == (2, "")


def test_design_labels_each_strength_with_its_kind(run):
    lines = [
        " ".join(line.split()) for line in run("design", EXAMPLES / "column.json")[1].split("\n")
    ]
    for start in (
        "ACI 440.2R-17 nominal ",
        "fib Bulletin 14 design ",
        "CNR-DT 200 R1/2013 design before gamma_rd 20.57",
        "model, 90% confidence mean ",
    ):
        assert any(line.startswith(start) for line in lines)
