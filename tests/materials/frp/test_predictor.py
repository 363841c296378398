"""The FRP response: estimates, intervals, diagnostics, checks and optional sections."""

from dataclasses import replace
from math import exp, log

import numpy as np
import orjson
import pytest
from pydantic import TypeAdapter

from fibrecast.materials.frp.predictor import FrpPredictor
from fibrecast.materials.frp.responses import FrpResponse
from tests.support.wraps import STRIPS, build_request, sample_requests

COLUMN = {"diameter_mm": 400, "height_mm": None, "fco_mpa": 30, "strain_efficiency": 0.55}


@pytest.fixture
def predict(frp_predictor):
    def predict_response(*include, **changes):
        return frp_predictor.predict_responses([build_request(**changes)], include)[0]

    return predict_response


def get_log_width(response):
    return log(response["strength_ratio"]["upper"] / response["strength_ratio"]["value"])


def get_diagnostics(response):
    return {(each["code"], each["field"]) for each in response["diagnostics"]}


def get_failed_checks(response):
    return {check["name"] for check in response["checks"] if not check["passed"]}


def test_ordinary_cylinder(predict):
    response = predict()
    assert response["admissible"]
    assert response["in_domain"]
    assert response["strength_ratio"]["value"] == pytest.approx(1.93, rel=0.1)  # Lam & Teng.
    assert response["eco"] == pytest.approx(0.0015 + 32 / 70000, abs=1e-7)
    for bound in "value", "lower", "upper":
        assert response["fcc_mpa"][bound] == pytest.approx(
            32 * response["strength_ratio"][bound], abs=0.01
        )
        assert response["ecc"][bound] == pytest.approx(
            response["eco"] * response["strain_ratio"][bound], 1e-3
        )
    assert get_diagnostics(response) == {
        ("default_assumed", "eco"),
        ("default_assumed", "strain_efficiency"),
    }
    assert predict(eco=0.002, strain_efficiency=0.6)["warnings"] == []


def test_pressure_counts_coverage_and_arching(predict):
    assert predict(**COLUMN)["confining_pressure_mpa"] == pytest.approx(3.17, abs=0.005)
    strips = predict(**COLUMN, strip_width_mm=100, clear_spacing_mm=100)
    assert strips["confining_pressure_mpa"] == pytest.approx(1.21, abs=0.005)


def test_strips_rest_on_mechanics(predict):
    response = predict(**STRIPS)
    assert 1.2 < response["strength_ratio"]["value"] < 1.6
    assert ("untested_layout", "clear_spacing_mm") in get_diagnostics(response)
    assert not response["in_domain"]
    same_pressure = predict(frp_thickness_mm=0.334 * 0.4 * 0.85**2)
    assert get_log_width(response) == pytest.approx(1.5 * get_log_width(same_pressure), rel=0.01)


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"fibre_type": "basalt", "frp_modulus_gpa": 90}, "untested_fibre"),
        ({"fco_mpa": 120, "frp_thickness_mm": 1.2}, "out_of_range"),
        ({"frp_thickness_mm": 3}, "out_of_range"),
        ({"diameter_mm": 400, "height_mm": 800, "frp_thickness_mm": 0.9}, "larger_than_tests"),
        (
            {
                "fco_mpa": 74,
                "diameter_mm": 200,
                "frp_thickness_mm": 9,
                "hoop_rupture_strain": 0.002,
            },
            "unusual_combination",
        ),
    ],
)
def test_input_outside_domain_has_diagnostic_and_wider_interval(predict, changes, code):
    response = predict(**changes)
    assert not response["in_domain"]
    assert code in dict(get_diagnostics(response))
    assert get_log_width(response) > 1.05 * get_log_width(predict())


def test_size_is_counted_once(predict):
    largest, doubled = (
        predict(diameter_mm=200 * n, height_mm=600 * n, frp_thickness_mm=0.4 * n) for n in (1, 2)
    )
    assert get_log_width(doubled) == pytest.approx(1.3 * get_log_width(largest), rel=0.01)
    assert ("larger_than_tests", "diameter_mm") in get_diagnostics(doubled)


def test_measured_strain_has_its_own_interval(predict, frp_predictor):
    sd = frp_predictor.model.variance_components["strength_ratio from measured strain"].sd
    assert get_log_width(predict(hoop_rupture_strain=0.009)) == pytest.approx(1.645 * sd, rel=0.01)


@pytest.mark.parametrize(
    ("correction", "check"),
    [
        (lambda rows: -0.1 + 0 * rows, "ratios_at_least_one"),
        (lambda rows: np.exp(-3 * (rows + 1.27)), "no_loss_with_more_frp"),
        (lambda rows: 1.6 + 0 * rows, "agrees_with_confinement_law"),
        (lambda rows: 0.6 + 0 * rows, "agrees_with_confinement_law"),
        (lambda rows: 4 + 0 * rows, "rupture_strain_possible"),
        (lambda rows: 100 + 0 * rows, "axial_strain_possible"),
    ],
)
def test_broken_model_fails_its_check(frp_predictor, correction, check):
    model = replace(
        frp_predictor.model, inference_function=lambda rows: correction(rows[:, [0, 0]])
    )
    (response,) = FrpPredictor(model).predict_responses([build_request()], ["curve"])
    assert check in get_failed_checks(response)
    assert not response["admissible"]
    assert response["curve"]["opensees"] is None


def test_nan_output_fails_every_check(frp_predictor):
    model = replace(frp_predictor.model, inference_function=lambda rows: np.nan * rows[:, :2])
    assert not FrpPredictor(model).predict([build_request()]).passed.any()


def test_impossible_hoop_strain_is_used_and_fails(predict):
    response = predict(hoop_rupture_strain=0.016)
    assert response["hoop_rupture_strain"] == 0.016
    assert get_failed_checks(response) == {"rupture_strain_possible"}
    assert predict(strain_efficiency=1)["admissible"]


@pytest.mark.parametrize(
    ("changes", "limits"),
    [
        ({"frp_thickness_mm": 0.06}, [False, True, True]),
        ({"frp_modulus_gpa": 30, "hoop_rupture_strain": 0.02, "coupon_strain": 0.025}, [1, 0, 1]),
    ],
)
def test_light_confinement_is_admissible_but_has_no_curve(predict, changes, limits):
    response = predict("curve", **changes)
    assert [limit["passed"] for limit in response["code_limits"]] == limits
    assert response["admissible"]
    assert response["lightly_confined"]
    assert ("lightly_confined", None) in get_diagnostics(response)
    assert response["curve"]["confined"] is response["curve"]["opensees"] is None


def test_widest_spacing_is_half_the_diameter(predict):
    limits = [
        predict(strip_width_mm=50, clear_spacing_mm=gap)["code_limits"][2] for gap in (75, 76)
    ]
    assert [limit["passed"] for limit in limits] == [True, False]


def test_codes_come_only_with_their_inputs(predict):
    assert predict()["codes"] is None
    assert "design" in predict()["codes_note"]
    design = {"guaranteed_rupture_strain": 0.013, "aci_ce": 0.95}
    assert "fck_mpa" in predict(design=design)["codes"][0]["reason"]
    codes = predict(design=design | {"fck_mpa": 24})["codes"]
    assert [code["fcc_mpa"] is None for code in codes] == [False, True, True]
    assert predict(design=design, fco_mpa=None, fck_mpa=24)["codes"] == codes


def test_printed_equations_give_the_explicit_values(predict, frp_predictor):
    response = predict()
    symbols = {
        "x": response["confining_pressure_mpa"] / 32,
        "e": response["hoop_rupture_strain"] / response["eco"],
        "k": 0.586,
        "fco": 32,
    }
    onset = {"strength_ratio": 0, "strain_ratio": 0.75 * (1 - exp(-symbols["x"] / 0.02))}
    for ratio, text in frp_predictor.model.parameters["explicit"]["equations"].items():
        factor, *powers = text.rpartition(" + ")[2].split()
        terms = [symbols[name] ** float(power) for name, power in (p.split("^") for p in powers)]
        expected = 1 + onset[ratio] + float(factor) * np.prod(terms)
        assert response["explicit_equations"][ratio] == pytest.approx(expected, abs=0.002)
        assert expected == pytest.approx(response[ratio]["value"], rel=0.05)


def test_optional_sections(predict):
    response = predict(*FrpPredictor.optional_sections, **STRIPS)
    end = response["curve"]["confined"][-1]
    assert (end["strain"], end["stress_mpa"]) == (
        response["ecc"]["value"],
        response["fcc_mpa"]["value"],
    )
    effects = {e["input"]: e["effect_pct"]["strength_ratio"] for e in response["explanation"]}
    assert effects["frp_thickness_mm"] > 0 > effects["clear_spacing_mm"]
    assert all(test["source"] and test["measured"] for test in response["nearest_tests"])
    assert not set(FrpPredictor.optional_sections) & set(predict())


def test_response_matches_schema_alone_and_in_batch(frp_predictor):
    items = [*sample_requests(100, seed=3), build_request(frp_thickness_mm=0)]
    responses = frp_predictor.predict_responses(items, FrpPredictor.optional_sections)
    assert TypeAdapter(list[FrpResponse]).validate_json(orjson.dumps(responses)) == responses
    assert [
        frp_predictor.predict_responses([item], FrpPredictor.optional_sections)[0] for item in items
    ] == responses


def test_version_warnings_are_in_response(frp_predictor):
    predictor = FrpPredictor(replace(frp_predictor.model, warnings=["Provisional version."]))
    assert "Provisional version." in predictor.predict_responses([build_request()])[0]["warnings"]
