"""The risk of fibre rupture in responses, searches and plant updates."""

import numpy as np
import pytest
from scipy.special import ndtr

import fibrecast
from fibrecast.core.variance import Z_90
from fibrecast.materials.sfrc.features import resolve_inputs
from fibrecast.materials.sfrc.rupture import RuptureParameters, compute_interval_quantiles
from tests.support.mixes import build_fields, build_mix

# The bundled series cue-60, which gave fR1 = 6.7 and fR3 = 1.91 MPa.
BRITTLE = {"fc_mpa": 96.3, "fibre_length_mm": 50, "aspect_ratio": 80.65, "dosage_kg_m3": 49.5}
AT_RISK = {"fc_mpa": 65, "fibre_length_mm": 35, "aspect_ratio": 65, "dosage_kg_m3": 40}


def predict_response(predictor, **changes):
    return predictor.predict_responses([build_mix(**changes)])[0]


def list_codes(response):
    return [diagnostic["code"] for diagnostic in response["diagnostics"]]


def test_brittle_series_is_not_reported_as_ductile(sfrc_predictor):
    response = predict_response(sfrc_predictor, **BRITTLE)
    ductility = response["minimum_requirements"][1]
    assert response["fr3_mpa"]["lower"] < 1.91 < response["fr3_mpa"]["value"] < 5
    assert ductility["status"] != "met"
    assert ductility["probability"] < 0.5
    assert (response["class_probability"] or 0) < 0.5
    assert "fibre_rupture_risk" in list_codes(response)


def test_stronger_wire_is_the_remedy(sfrc_predictor):
    response = predict_response(sfrc_predictor, **BRITTLE, fibre_strength_mpa=3070)
    assert response["minimum_requirements"][1]["status"] == "met"
    assert "fibre_rupture_risk" not in list_codes(response)


def test_risk_grows_smoothly_with_concrete_strength(sfrc_predictor):
    predictions = sfrc_predictor.predict([build_mix(fc_mpa=fc) for fc in range(25, 97)])
    steps = np.diff(predictions.rupture_probability)
    assert 0 < steps.min() < steps.max() < 0.07
    assert predictions.rupture_probability[0] < 0.001
    assert np.abs(np.diff(np.log(predictions.estimates), axis=1)).max() < 0.15


def test_dosage_search_includes_the_risk():
    request = {"fc_mpa": 70, "fibre_length_mm": 50, "aspect_ratio": 80, "target_fr3_mpa": 3.5}
    ordinary, strong = (
        fibrecast.dosage(request | {"fibre_strength_mpa": wire_mpa})["dosage_kg_m3"]
        for wire_mpa in (1200, 2300)
    )
    assert ordinary is None or ordinary > 2 * strong


@pytest.mark.parametrize("separation_sd", [0.5, 1, 2.5, 5, 40])
def test_interval_matches_the_normal_mixture(separation_sd):
    probability = np.linspace(0, 1, 201)
    quantiles = np.array(compute_interval_quantiles(probability, separation_sd))
    shifts = quantiles - [[-Z_90], [Z_90]]
    for shift, z_score, level in zip(shifts, (-Z_90, Z_90), (0.05, 0.95), strict=True):
        pull_out, ruptured = ndtr(z_score + shift), ndtr(z_score + shift + separation_sd)
        assert pull_out + probability * (ruptured - pull_out) == pytest.approx(level, abs=0.01)
        if separation_sd < 10:
            assert shift[[0, -1]] == pytest.approx([0, -separation_sd], abs=1e-9)


def test_ductile_plant_tests_lower_the_risk_of_similar_mixes(sfrc_predictor):
    def compute_risk(mix, **test):
        tests = [build_fields(**AT_RISK | {"fr1_mpa": 6, "fr3_mpa": 5.2} | test)]
        prior, posterior = (
            sfrc_predictor.predict([build_mix(**mix, plant_tests=each)]).rupture_probability
            for each in (None, tests)
        )
        return posterior / prior

    assert compute_risk(AT_RISK, n_series=5, n_beams=30) < compute_risk(AT_RISK) < 0.15
    assert compute_risk(BRITTLE) > 0.9
    assert compute_risk(AT_RISK, fc_mpa=35, fr1_mpa=4.5, fr3_mpa=4) > 0.9
    assert compute_risk(AT_RISK, fr3_mpa=None) == pytest.approx(1)


def test_brittle_plant_test_raises_the_risk_but_not_for_strong_wire(sfrc_predictor):
    tests = [build_fields(**AT_RISK, fr1_mpa=6, fr3_mpa=1.8)]
    response = predict_response(sfrc_predictor, **AT_RISK, plant_tests=tests)
    assert response["rupture_probability"] > 0.85
    assert response["fr3_mpa"]["lower"] < 1.8 < response["fr3_mpa"]["value"] < 2.6
    assert response["minimum_requirements"][1]["status"] == "not met"
    strong = predict_response(sfrc_predictor, **AT_RISK, fibre_strength_mpa=3000, plant_tests=tests)
    assert strong["minimum_requirements"][1]["status"] == "met"


def test_version_without_a_rupture_model_reports_none():
    response = fibrecast.predict(
        "sfrc", build_fields(**BRITTLE), version="20270105-195503-48c76fda"
    )
    assert response["rupture_probability"] is None
    assert response["fr3_mpa"]["value"] == pytest.approx(7.0, abs=0.05)


def test_steep_regression_does_not_overflow():
    inputs = resolve_inputs(build_mix(fc_mpa=10, aspect_ratio=15))
    rupture = RuptureParameters(intercept=0, slope=200, retention=0.3)
    assert rupture.compute_probability(inputs) == pytest.approx(0)
