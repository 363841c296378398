"""Each fibre's own strain-efficiency uncertainty, in the interval and in the wrap search."""

from dataclasses import replace
from math import log

import numpy as np
import pytest

import fibrecast
from fibrecast.core.variance import Z_90
from fibrecast.materials.frp.fibres import FIBRES
from fibrecast.materials.frp.predictor import FrpPredictor
from tests.support.wraps import build_request

# A sheet that every fibre type can be, at a stated efficiency, so that only the type differs.
SHEET = {"frp_modulus_gpa": 70, "coupon_strain": 0.015, "strain_efficiency": 0.6}
VERSION_0_1_0 = "20270105-194408-87f5a988"


def build_requests(**changes):
    return [build_request(**SHEET, frp_thickness_mm=1, fibre_type=f, **changes) for f in FIBRES]


def compute_log_sd(predictor, requests):
    """Return the SD of ln(ratio) that each reported interval implies."""
    predictions = predictor.predict(requests)
    return np.log(predictions.upper / predictions.value)[:, :2] / Z_90


@pytest.fixture
def predictor_without_term(frp_predictor):
    parameters = {**frp_predictor.model.parameters, "efficiency_log_sd": {}}
    return FrpPredictor(replace(frp_predictor.model, parameters=parameters))


def test_glass_is_wider_than_carbon_and_basalt_is_widest(frp_predictor):
    log_sd = dict(zip(FIBRES, compute_log_sd(frp_predictor, build_requests()), strict=True))
    for fibre in "carbon", "hm-carbon", "aramid":
        assert (log_sd["glass"] > 1.5 * log_sd[fibre]).all()
    assert (log_sd["basalt"] > 1.2 * log_sd["glass"]).all()


def test_added_error_equals_finite_difference_in_efficiency(frp_predictor, predictor_without_term):
    request = build_request(**SHEET, frp_thickness_mm=1, fibre_type="glass")
    total, base = (compute_log_sd(p, [request])[0] for p in (frp_predictor, predictor_without_term))
    pair = [request.replace_fields({"strain_efficiency": 0.6 * f}) for f in (1 / 1.1, 1.1)]
    slope = np.diff(np.log(frp_predictor.predict(pair).value[:, :2]), axis=0)[0] / log(1.21)
    # ln(1 + (0.364 / 0.624)²) = 0.2929, less carbon's 0.0659, plus 0.2929 / 7, is 0.518².
    assert np.sqrt(total**2 - base**2) == pytest.approx(0.518 * slope, rel=0.05)


def test_measured_strain_removes_added_error(frp_predictor, predictor_without_term):
    requests = build_requests(hoop_rupture_strain=0.009)
    actual, expected = (p.predict(requests) for p in (frp_predictor, predictor_without_term))
    assert np.array_equal(actual.estimates, expected.estimates)


def test_only_glass_and_basalt_have_diagnostic(frp_predictor):
    responses = zip(FIBRES, frp_predictor.predict_responses(build_requests()), strict=True)
    assert {
        fibre
        for fibre, response in responses
        for diagnostic in response["diagnostics"]
        if diagnostic["code"] == "uncertain_strain_efficiency"
    } == {"glass", "basalt"}


def test_wrap_search_needs_more_plies_of_uncertain_fibre():
    def count_plies(fibre_type, version=None):
        request = SHEET | {"fibre_type": fibre_type, "ply_thickness_mm": 0.2, "max_plies": 20}
        request |= {"diameter_mm": 150, "fco_mpa": 30, "target_fcc_mpa": 40}
        return fibrecast.design(request, version=version)["options"][0]["plies"]

    assert count_plies("carbon") < count_plies("glass") < count_plies("basalt")
    assert count_plies("glass", VERSION_0_1_0) < count_plies("glass")
