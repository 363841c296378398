"""`evaluate_model` and `fibrecast evaluate`."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from lxml import html

import fibrecast
from fibrecast.cli import main
from fibrecast.core.errors import InputError
from tests.support.reports import get_table_rows
from tests.support.training import CYLINDER_TEST, read_bundled_rows, write_table

MIX = {"fc_mpa": 47.0, "fibre_length_mm": 60.0, "aspect_ratio": 71.0, "fibre_strength_mpa": 1300.0}
DOSAGES = [22.0, 27.0, 33.0, 38.0, 44.0, 52.0]
CYLINDER = {name: value for name, value in CYLINDER_TEST.items() if name not in ("fcc_mpa", "ecc")}


def build_mix_tests(factor):
    """Return simulated tests whose fR1 and fR3 are `factor` times the prediction."""
    rows = []
    for dosage in DOSAGES:
        mix = MIX | {"dosage_kg_m3": dosage}
        response = fibrecast.predict("sfrc", mix)
        rows.append(
            mix | {name: factor * response[name]["value"] for name in ("fr1_mpa", "fr3_mpa")}
        )
    return rows


def get_codes(response):
    return {diagnostic["code"] for diagnostic in response["diagnostics"]}


@pytest.fixture
def evaluate_rows(tmp_path):
    def evaluate(material, rows, **options):
        return fibrecast.evaluate_model(material, write_table(tmp_path / "t.csv", rows), **options)

    return evaluate


def test_error_and_bias_match_simulated_offset(evaluate_rows):
    rows = build_mix_tests(0.9)
    response = evaluate_rows("sfrc", rows)
    scores, error = response["scores"]["fr1_mpa"], np.mean([row["fr1_mpa"] for row in rows]) / 9
    assert list(response["scores"]) == ["fr1_mpa", "fr3_mpa"]
    assert (scores["mae"], scores["bias"]) == pytest.approx((error, error))
    assert (scores["n"], scores["coverage"], scores["below_interval"]) == (6, 1, 0)
    assert scores["median_ratio"] == pytest.approx(0.9)
    assert response["formulas"]["power laws"]["fr3_mpa"]["n"] == 6
    assert get_codes(response) == {"few_tests"}
    dosage_bands = [band for band in response["bands"] if band["breakdown"].startswith("Dosage")]
    assert [band["n"] for band in dosage_bands if band["target"] == "fr1_mpa"] == [1, 2, 2, 1]


def test_misses_below_interval_are_diagnosed(evaluate_rows):
    response = evaluate_rows("sfrc", build_mix_tests(0.2))
    assert response["scores"]["fr1_mpa"]["below_interval"] == 1
    assert "lower_bound_unreliable" in get_codes(response)


@pytest.mark.parametrize("frame_type", [pd.DataFrame, pl.DataFrame])
def test_data_frame_equals_file(evaluate_rows, frame_type):
    rows = build_mix_tests(1.1)
    expected = evaluate_rows("sfrc", rows)["scores"]
    assert fibrecast.evaluate_model("sfrc", frame_type(rows))["scores"] == expected


def test_frp_formulas_and_measured_strain_are_scored(evaluate_rows):
    case = {"fco_mpa": 30, "eco": 0.002, "frp_thickness_mm": 0.334, "hoop_rupture_strain": 0.012}
    response = evaluate_rows("frp", [CYLINDER_TEST | case | {"fcc_mpa": 60}])
    # Lam & Teng give 1.990 from the coupon strain, and 1 + 0.9904 × 0.012 / 0.00879 as measured.
    biases = [
        scenario["formulas"]["Lam & Teng 2003"]["strength_ratio"]["bias"]
        for scenario in (response, *response["other_scenarios"])
    ]
    assert biases == pytest.approx([1.990 - 2, 2.352 - 2], abs=1e-3)


@pytest.mark.parametrize("material", ["sfrc", "frp"])
def test_training_table_has_no_held_out_score(evaluate_rows, material):
    response = evaluate_rows(material, read_bundled_rows(material, "watanabe", "Gao"))
    assert (response["held_out_count"], response["scores"], response["bands"]) == (0, {}, [])
    assert response["training_scores"]
    assert "trained_on_tests" in get_codes(response)


def test_renamed_and_rounded_training_tests_are_detected(evaluate_rows):
    copies = [
        row
        | dict.fromkeys(("id", "study", "source", "hoop_rupture_strain", "height_mm"), "")
        | {"group": "mine", "frp_modulus_gpa": round(float(row["frp_modulus_gpa"]))}
        for row in read_bundled_rows("frp", "watanabe")
    ]
    response = evaluate_rows("frp", [*copies, CYLINDER_TEST | {"group": "mine"}])
    assert [series["status"] for series in response["series"]] == ["trained_on"] * 9 + ["held_out"]
    assert response["scores"]["strength_ratio"]["n"] == 1


def test_new_test_from_training_laboratory_is_scored_with_warning(evaluate_rows):
    response = evaluate_rows("frp", [CYLINDER_TEST | {"group": "Xiao-Wu"}])
    assert response["held_out_count"] == 1
    assert "training_laboratory" in get_codes(response)


def test_unsupported_fibre_shape_excludes_only_its_row(evaluate_rows):
    first, second, *_ = build_mix_tests(1)
    response = evaluate_rows("sfrc", [first, second | {"fibre_shape": "crimped"}])
    assert [excluded["row"] for excluded in response["excluded_rows"]] == [3]
    assert response["held_out_count"] == 1


def test_earlier_predictions_are_not_read_as_tests(tmp_path):
    inputs, output = write_table(tmp_path / "in.csv", [CYLINDER]), tmp_path / "out.csv"
    assert main(["predict", "frp", str(inputs), "-o", str(output)]) == 0
    with pytest.raises(InputError, match="fcc_mpa"):
        fibrecast.evaluate_model("frp", output)


def test_report_path_must_be_html(tmp_path):
    table = write_table(tmp_path / "t.csv", [CYLINDER_TEST])
    with pytest.raises(InputError, match="report"):
        fibrecast.evaluate_model("frp", table, report=table)


def test_command_maps_columns_and_writes_escaped_report(tmp_path, capsys):
    rows = [CYLINDER | {"id": "<script>é", "Bruch": 7500}, CYLINDER | {"id": "B", "Bruch": "x"}]
    table, report = write_table(tmp_path / "t.csv", rows), tmp_path / "report.html"
    table.write_bytes(table.read_text("utf-8").encode("cp1250"))
    options = ["--map", "Bruch=fcc_mpa:psi", "--encoding", "cp1250", "-o", str(report), "--json"]
    assert main(["evaluate", "frp", str(table), *options]) == 1
    (series,) = json.loads(capsys.readouterr().out)["series"]
    assert series["measured"] == pytest.approx({"strength_ratio": 51.71 / 30.1}, rel=1e-3)
    document = html.fromstring(report.read_text("utf-8"))
    assert not document.xpath("//script")
    assert len(document.xpath("//figure[@id='parity']//circle")) == 1
    assert get_table_rows(document, "Rows of one laboratory")[0]["Series"] == "<script>é"
    assert get_table_rows(document, "Not scored")[0]["Row"] == "3"


def test_command_runs_without_training_libraries(tmp_path):
    table = write_table(tmp_path / "t.csv", [CYLINDER_TEST])
    blocked = ["fibrecast.training", "matplotlib", "sklearn", "xgboost", "keras", "joblib", "PIL"]
    program = (
        f"import sys; sys.modules.update(dict.fromkeys({blocked}));"
        "from fibrecast.cli import main; sys.exit(main(sys.argv[1:]))"
    )
    arguments = ["evaluate", "frp", table, "-o", tmp_path / "report.html"]
    process = subprocess.run(
        [sys.executable, "-c", program, *arguments],
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    assert "Lam & Teng 2003" in process.stdout
    assert "frp_modulus_gpa" in process.stderr
