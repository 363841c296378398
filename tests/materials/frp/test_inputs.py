"""Invalid wrap requests, and equivalent ways to state a valid one."""

import json
import math

import pytest

from fibrecast.core.batch import to_batch
from fibrecast.core.errors import InputError
from fibrecast.materials.frp.design_values import build_code_columns
from fibrecast.materials.frp.predictor import FrpPredictor
from fibrecast.materials.frp.requests import WrapRequest
from tests.support.wraps import build_request


@pytest.mark.parametrize(
    ("changes", "field", "cause"),
    [
        ({"coupon_strain": 1.5}, "coupon_strain", "per cent"),
        ({"hoop_rupture_strain": 0.9}, "hoop_rupture_strain", "per cent"),
        ({"eco": 0.2}, "eco", "per cent"),
        ({"strain_efficiency": 55}, "strain_efficiency", "per cent"),
        ({"frp_modulus_gpa": 230000}, "frp_modulus_gpa", "MPa"),
        ({"frp_strength_mpa": 3.45}, "frp_strength_mpa", "GPa"),
        ({"fco_mpa": 4000}, "fco_mpa", "psi"),
        ({"diameter_mm": 0.4}, "diameter_mm", "metres"),
        ({"frp_thickness_mm": 0.000334}, "frp_thickness_mm", "metres"),
        ({"frp_thickness_mm": 334}, "frp_thickness_mm", "micrometres"),
        ({"fco_mpa": float("nan")}, "fco_mpa", "finite"),
        ({"diameter_mm": float("inf")}, "diameter_mm", "finite"),
        ({"diameter_mm": True}, "diameter_mm", "number"),
        ({"diameter_mm": None}, "diameter_mm", "number"),
        ({"fco_mpa": None}, "fco_mpa", "required"),
        ({"coupon_strain": None}, "coupon_strain", "frp_strength_mpa"),
        ({"frp_thickness_mm": None}, "frp_thickness_mm", "plies"),
        ({"strain_eficiency": 0.5}, "strain_eficiency", "did you mean strain_efficiency"),
        ({"fck_mpa": 24}, "fco_mpa", "only one"),
        ({"design": {"fck_mpa": 40}}, "design.fck_mpa", "above the mean"),
        (
            {"design": {"guaranteed_rupture_strain": 0.02}},
            "design.guaranteed_rupture_strain",
            "above",
        ),
        ({"fco_mpa": None, "fck_mpa": 24, "design": {"fck_mpa": 30}}, "fck_mpa", "differs"),
        ({"exposure": "interior", "design": {"exposure": "exterior"}}, "exposure", "differs"),
        ({"guaranteed_rupture_strain": 0.02}, "guaranteed_rupture_strain", "above"),
        ({"strip_width_mm": 30}, "clear_spacing_mm", "required"),
        ({"clear_spacing_mm": 45}, "strip_width_mm", "required"),
        ({"plies": 2}, "ply_thickness_mm", "required"),
        ({"ply_thickness_mm": 0.167}, "plies", "required"),
        ({"plies": 3, "ply_thickness_mm": 0.167}, "frp_thickness_mm", "0.501"),
        ({"frp_thickness_mm": None, "plies": 99, "ply_thickness_mm": 0.6}, "plies", "limit"),
        ({"frp_strength_mpa": 600}, "frp_strength_mpa", "laminate"),
        ({"fibre_type": "glass"}, "frp_modulus_gpa", "100 GPa"),
        ({"fibre_type": "hm-carbon", "frp_modulus_gpa": 640}, "coupon_strain", "9,600 MPa"),
        ({"frp_modulus_gpa": 80, "coupon_strain": 0.04}, "coupon_strain", "0.03"),
        ({"coupon_strain": None, "hoop_rupture_strain": 0.08}, "hoop_rupture_strain", "0.03"),
        (
            {"frp_thickness_mm": 1, "plies": 1, "ply_thickness_mm": 1},
            "ply_thickness_mm",
            "cured laminate",
        ),
        (
            {
                "coupon_strain": None,
                "hoop_rupture_strain": 0.009,
                "design": {"guaranteed_rupture_strain": 0.05},
            },
            "design.guaranteed_rupture_strain",
            "0.03",
        ),
        ({"fibre_type": "steel"}, "fibre_type", "carbon"),
        ({"fibre_type": 3}, "fibre_type", "carbon"),
    ],
)
def test_invalid_request_names_field(changes, field, cause):
    with pytest.raises(InputError) as raised:
        WrapRequest.parse(json.dumps({**FrpPredictor.example, **changes}).encode())
    (problem,) = raised.value.problems
    assert problem["field"] == field
    assert cause in problem["msg"]


@pytest.mark.parametrize(
    "changes",
    [
        {"fibre_type": " Carbon"},
        {"frp_thickness_mm": None, "plies": 2, "ply_thickness_mm": 0.167},
        {"plies": 2, "ply_thickness_mm": 0.167},
        {"fco_mpa": None, "fck_mpa": 24},
        {"fco_mpa": None, "fc_cube_mpa": 40},
        {"coupon_strain": None, "frp_strength_mpa": 3450},
        {"coupon_strain": None, "hoop_rupture_strain": 0.00879},
        {"coupon_strain": 0.02, "strain_efficiency": 0.9, "hoop_rupture_strain": 0.00879},
        {"clear_spacing_mm": 0},
        {"clear_spacing_mm": 0, "strip_width_mm": 30},
        {"height_mm": None},
        {"design": {"fck_mpa": 20}},
    ],
)
def test_equivalent_inputs_give_same_estimate(frp_predictor, changes):
    first, second = frp_predictor.predict([build_request(), build_request(**changes)]).value
    assert second == pytest.approx(first)
    assert (
        len(
            frp_predictor.predict_responses([build_request(**changes)], ["explanation"])[0][
                "explanation"
            ]
        )
        == 5
    )


@pytest.mark.parametrize(
    ("likely", "doubtful", "code"),
    [
        ({"height_mm": 750}, {"height_mm": 3000}, "slender_member"),
        ({"eco": 0.0026}, {"eco": 0.003}, "high_eco"),
        ({"strain_efficiency": 0.7}, {"strain_efficiency": 1}, "high_strain_efficiency"),
    ],
)
def test_optimistic_input_has_diagnostic(frp_predictor, likely, doubtful, code):
    responses = frp_predictor.predict_responses(
        [build_request(**likely), build_request(**doubtful)]
    )
    codes = [[each["code"] for each in response["diagnostics"]] for response in responses]
    assert [code in row for row in codes] == [False, True]


@pytest.mark.parametrize(
    "changes",
    [
        {"frp_thickness_mm": None, "plies": 2, "ply_thickness_mm": 0.167},
        {"fco_mpa": None, "fck_mpa": 24},
        {"fco_mpa": None, "fc_cube_mpa": 40},
        {"coupon_strain": None, "frp_strength_mpa": 3450},
        {"clear_spacing_mm": 0, "strip_width_mm": 30},
        {"height_mm": None},
        {"height_mm": 700},
    ],
)
def test_equivalent_inputs_give_identical_responses(frp_predictor, changes):
    include = frp_predictor.optional_sections
    expected = frp_predictor.predict_responses([build_request()], include)
    assert frp_predictor.predict_responses([build_request(**changes)], include) == expected


def test_exposure_fills_design_at_top_level_or_nested(frp_predictor):
    inputs = {"exposure": "exterior", "guaranteed_rupture_strain": 0.013}
    strength = {"fco_mpa": None, "fck_mpa": 24}
    requests = [
        build_request(**strength, **inputs),
        build_request(**strength, design=inputs),
        build_request(**strength),
    ]
    flat, nested, without = frp_predictor.predict_responses(requests)
    assert flat == nested
    assert flat["codes"][0]["factors"]["aci_ce"] == 0.85
    assert all(code["fcc_mpa"] for code in flat["codes"])
    assert without["codes"] is None

    columns = build_code_columns(to_batch([requests[0], requests[2]]))
    assert columns["aci_nominal_fcc_mpa"][0] == round(flat["codes"][0]["fcc_mpa"], 2)
    assert columns["cnr_fccd_mpa"][0] == round(flat["codes"][2]["fcc_mpa"], 2)
    assert math.isnan(columns["fib_design_fcc_mpa"][1])


def test_storey_height_moves_neither_interval_nor_domain(frp_predictor):
    short, tall = (
        frp_predictor.predict([build_request(height_mm=height)]) for height in (300, 3000)
    )
    assert (short.estimates == tall.estimates).all()
    assert tall.is_in_domain


def test_absurd_confinement_is_inadmissible(frp_predictor):
    (response,) = frp_predictor.predict_responses([build_request(frp_thickness_mm=16.7)])
    failed = {check["name"] for check in response["checks"] if not check["passed"]}
    assert failed == {"strength_possible", "axial_strain_possible"}
