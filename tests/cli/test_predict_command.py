"""`fibrecast predict` with tables."""

import json
from pathlib import Path

import pytest

from fibrecast.cli import main
from fibrecast.storage.store import BUNDLED_STORE
from tests.support.tables import FIXTURES, HEADER, MIX, ROW, STRIPS, predict_case, read_records

PLANT_LOG = Path(__file__).parents[2] / "examples" / "simulated-plant-log.csv"


@pytest.fixture
def run_predict(capsys, monkeypatch, tmp_path):
    """Return a function that runs the command, and returns its status, stdout and stderr."""
    monkeypatch.setenv("FIBRECAST_STORE", str(BUNDLED_STORE))
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text(f"{HEADER}\n{ROW}\n")
    return lambda *arguments: (main(["predict", *map(str, arguments)]), *capsys.readouterr())


def test_unresolved_column_is_printed_and_resolved_by_map(run_predict):
    path = FIXTURES / "paper-symbols.csv"
    status, stdout, stderr = run_predict("frp", path, "-o", "out.csv")
    assert (status, stdout, [each.name for each in Path().iterdir()]) == (2, "", ["in.csv"])
    assert "UNRESOLVED" in stderr
    assert "--map '#11=clear_spacing_mm'" in stderr

    status, stdout, _ = run_predict(
        "frp", path, "--map", "sf=clear_spacing_mm", "--map", "#5=ignore"
    )
    expected = predict_case(STRIPS, "frp")["fcc_mpa"]["value"]
    assert (status, float(read_records(stdout.encode())[0]["fcc_mpa"])) == (0, expected)


def test_summary_names_encoding_and_conversions(run_predict):
    options = "--encoding", "cp1250", "-o", "out.xlsx"
    assert "encoding cp1250" in run_predict("sfrc", FIXTURES / "windows-1250.csv", *options)[2]
    assert "psi -> MPa" in run_predict("sfrc", FIXTURES / "us-units.csv")[2]


def test_tsv_extension_selects_tabs(run_predict):
    assert run_predict("sfrc", "in.csv", "-o", "out.tsv")[0] == 0
    assert read_records(Path("out.tsv").read_bytes(), delimiter="\t")[0]["fc_mpa"] == "45.5"


def test_plant_log_applies_to_case_and_table(run_predict):
    fields = [f"{name}={value}" for name, value in MIX.items()]
    response = json.loads(run_predict("sfrc", *fields, "--plant", PLANT_LOG, "--json")[1])
    (row,) = read_records(run_predict("sfrc", "in.csv", "--plant", PLANT_LOG)[1].encode())
    assert (
        float(row["fr1_mpa"]) == response["fr1_mpa"]["value"] != predict_case()["fr1_mpa"]["value"]
    )
