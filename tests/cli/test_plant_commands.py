"""`fibrecast plant`, and `fibrecast dosage` with `--trial-log` and `--plant`."""

import csv
import json
from pathlib import Path

import pytest

import fibrecast
from fibrecast.cli import main
from tests.support.plant_logs import format_csv

EXAMPLES = Path(__file__).parents[2] / "examples"
OFFERS, LOG = EXAMPLES / "offers.json", EXAMPLES / "simulated-plant-log.csv"


@pytest.fixture
def run_command(capsys):
    def run(*arguments, expected_status=0):
        assert main(list(map(str, arguments))) == expected_status
        captured = capsys.readouterr()
        return captured.err if expected_status else captured.out

    return run


def test_plant_prints_the_response_and_writes_the_report(run_command, tmp_path):
    assert json.loads(run_command("plant", LOG, "--json")) == fibrecast.assess_plant(LOG)
    lines = run_command("plant", LOG, "--report", tmp_path / "report.html").splitlines()
    assert any(line.split()[:3] == ["2025-10-27", "ALARM", "Segment"] for line in lines)
    assert (tmp_path / "report.html").read_text("utf-8").count("<svg") == 2


def test_report_cannot_replace_a_table(run_command, tmp_path):
    assert "--report" in run_command(
        "plant", LOG, "--report", tmp_path / "log.csv", expected_status=2
    )


def test_search_with_a_log_or_its_json_uses_the_plant_tests(run_command, tmp_path):
    (saved := tmp_path / "plant.json").write_text(run_command("plant", LOG, "--json"), "utf-8")
    request = json.loads(OFFERS.read_text()) | {
        "plant_tests": fibrecast.assess_plant(LOG)["plant_tests"]
    }
    for source in LOG, saved:
        response = json.loads(run_command("dosage", OFFERS, "--plant", source, "--json"))
        assert response["options"] == fibrecast.dosage(request)["options"]
        assert response["diagnostics"][0]["code"] == "strength_dropped"


def test_log_that_describes_no_mix_is_rejected_by_a_search(run_command, tmp_path):
    (log := tmp_path / "log.csv").write_text("date,mix,fr1_mpa\n2025-01-06,A,5\n")
    assert "--plant" in run_command("dosage", OFFERS, "--plant", log, expected_status=2)


def test_completed_trial_log_is_read_without_retyping(run_command, tmp_path):
    path = tmp_path / "trials.csv"
    best, *_ = json.loads(run_command("dosage", OFFERS, "--trial-log", path, "--json"))["options"]
    rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    for index, row in enumerate(rows[:18]):
        strength_mpa = float(row["dosage_kg_m3"]) / 7 + index % 3 / 2
        row |= {"date": "2026-05-04", "fr1_mpa": strength_mpa, "fr3_mpa": strength_mpa}
    path.write_bytes(format_csv(rows))
    plant = fibrecast.assess_plant(path)
    assert [(mix["n_beams"], mix["target_class"]) for mix in plant["mixes"]] == [(6, "4c")] * 3
    assert [test["dosage_kg_m3"] for test in plant["plant_tests"]] == [
        trial["dosage_kg_m3"] for trial in best["trial_mixes"]
    ]
    assert "exists" in run_command("dosage", OFFERS, "--trial-log", path, expected_status=2)


def test_search_leads_with_trials_until_there_are_plant_tests(run_command):
    unaided = run_command("dosage", OFFERS)
    assert unaided.index("Trial mixes") < unaided.index("dosage_kg_m3")
    confirmed = run_command("dosage", OFFERS, "--plant", EXAMPLES / "simulated-trials.csv")
    assert confirmed.index("dosage_kg_m3") < confirmed.index("Trial mixes")
