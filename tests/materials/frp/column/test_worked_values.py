"""Column capacities against values worked out elsewhere, and against tests on square prisms."""

import csv
from pathlib import Path

import pytest

from fibrecast.materials.frp.codes.aci440 import Aci440
from fibrecast.materials.frp.codes.base import Member
from fibrecast.materials.frp.codes.calculation import Calculation
from fibrecast.materials.frp.codes.factors import get_default_factors
from fibrecast.materials.frp.codes.registry import CODES
from fibrecast.materials.frp.codes.section import build_rectangle
from fibrecast.materials.frp.mechanics import Wrap
from tests.support.columns import CNR, FIB, SQUARE, get_values

# Wang, Hajirasouliha, Guadagnini and Pilakoutas, Construction and Building Materials 267 (2021)
# 121023, Tables 2 and 3; model-transcribed. fcc_mpa is the peak. For the three that soften, only
# the stress at rupture, fcu_mpa, is printed.
SQUARES_PATH = Path(__file__).parents[3] / "fixtures" / "square-columns.csv"
SQUARES = list(csv.DictReader(SQUARES_PATH.read_text().splitlines()))


def test_example_column_needs_two_plies(design_column):
    response = design_column()
    assert (response["plies"], response["adequate"], response["reason"]) == (2, True, None)
    assert response["design_load_kn"] == 2120
    assert response["utilisation"] == pytest.approx(2120 / 2191.6, abs=1e-4)
    assert get_values(response["steps"])["load_without_frp_kn"] == 1477.5
    assert response["sheet_m2_per_m"] == 2.513


@pytest.mark.parametrize(
    ("section", "plies", "confinement_ratio", "fcc_mpa", "unwrapped_kn", "wrapped_kn"),
    [
        ({}, 1, 0.059, None, 1746.4, 1746.4),
        ({}, 2, 0.119, 30.18, 1746.4, 2191.6),
        (SQUARE, 3, 0.099, 32.18, 2498.0, 2788.7),
        (SQUARE, 4, 0.132, 33.57, 2498.0, 2885.6),
    ],
)
def test_aci_capacities(
    design_column, section, plies, confinement_ratio, fcc_mpa, unwrapped_kn, wrapped_kn
):
    response = design_column(**section, plies=plies)
    steps, concrete = get_values(response["steps"]), response["confined_concrete"]
    assert round(steps["pressure_mpa"] / steps["fc_mpa"], 3) == confinement_ratio
    assert (concrete and round(concrete["fcc_mpa"], 2)) == fcc_mpa
    assert round(response["unstrengthened_capacity_kn"], 1) == unwrapped_kn
    assert round(response["capacity_kn"], 1) == wrapped_kn


def test_aci_rectangle_matches_frp_col_sample_report():
    section = build_rectangle(600, 500, 20, 0.0304 * 500 * 600)
    member, calculation = Member(section, 30, 0, 0.015, False, {"aci_ce": 0.75}), Calculation()
    Aci440().confine(calculation, member, Wrap(500, 240_000, 0.111), 30)
    steps = {equation.symbol: value for equation, value in calculation.steps}
    expected = {"D": 781.0, "fl": 0.422, "Ae/Ac": 0.4095, "κa": 0.2844, "κb": 0.4486, "f'cc": 30.38}
    assert {symbol: steps[symbol] for symbol in expected} == pytest.approx(expected, rel=5e-4)
    assert [check.rule.identifier for check in calculation.failed_checks] == ["min_confinement"]


def test_aci_spiral_and_dead_load_case(design_column):
    response = design_column(transverse_steel="spiral", dead_load_kn=1600, live_load_kn=100)
    assert response["design_load_kn"] == pytest.approx(1.4 * 1600)
    expected_kn = 1746.4 * (0.85 * 0.75) / (0.80 * 0.65)
    assert response["unstrengthened_capacity_kn"] == pytest.approx(expected_kn, abs=0.1)


@pytest.mark.parametrize(
    ("section", "plies", "pressure_mpa", "fccd_mpa", "unwrapped_kn", "uncapped_kn", "wrapped_kn"),
    [
        ({}, 2, 1.536, 20.49, 2484.5, 3259.1, 3259.1),
        ({}, 4, 3.073, 25.21, 2484.5, 3797.8, 3726.7),
        (SQUARE, 4, 1.504, 24.44, 3456.6, 4473.5, 4473.5),
    ],
)
def test_cnr_capacities(
    design_column, section, plies, pressure_mpa, fccd_mpa, unwrapped_kn, uncapped_kn, wrapped_kn
):
    response = design_column(**section, code=CNR, plies=plies)
    steps = get_values(response["steps"])
    assert round(steps["pressure_mpa"], 3) == pressure_mpa
    assert round(steps["fccd_mpa"], 2) == fccd_mpa
    assert round(response["unstrengthened_capacity_kn"], 1) == unwrapped_kn
    assert round(steps["capacity_before_cap_kn"], 1) == uncapped_kn
    assert round(response["capacity_kn"], 1) == wrapped_kn


def test_cnr_existing_materials_match_example_in_guide(design_column):
    unit_factors = dict.fromkeys(("gamma_c", "alpha_cc", "gamma_s"), 1)
    means = {"fck_mpa": None, "fco_mpa": 20, "fyk_mpa": None, "fym_mpa": 380}
    response = design_column(code=CNR, **means, **unit_factors)
    steps = get_values(response["steps"])
    assert (steps["fcd_mpa"], steps["steel_stress_mpa"]) == pytest.approx((14.81, 281.48), abs=5e-3)
    assert all(other["plies"] is None and other["reason"] for other in response["other_codes"])


def test_cnr_confined_strength_matches_example_in_guide(design_column):
    """Its section 13.5.1 has fcd = 14.81 and fl,eff = 0.74 MPa, which this ply gives."""
    sheet = {"frp_modulus_gpa": 185, "ply_thickness_mm": 0.2, "plies": 1}
    steps = get_values(
        design_column(code=CNR, fck_mpa=14.81, gamma_c=1, alpha_cc=1, **sheet)["steps"]
    )
    assert (steps["pressure_mpa"], steps["fccd_mpa"]) == pytest.approx((0.74, 20.03), abs=5e-3)


def test_fib_rectangle_takes_lower_pressure(design_column):
    """ke = 1 − (240² + 390²) / (3 × 132487) = 0.47240 and εju = 0.55 × 0.95 × 0.013 / 1.35."""
    section = SQUARE | {"width_mm": 450, "depth_mm": 300, "corner_radius_mm": 30, "fyk_mpa": 500}
    response = design_column(**section, code=FIB, effective_length_mm=1800, plies=8)
    steps = get_values(response["steps"])
    # fl = 0.47240 × 2 × 230000 × 1.336 × 0.0050315 / 450, and fccd = 15.867 × (0.2 + 3 √(fl / 28)).
    assert (steps["pressure_mpa"], steps["fccd_mpa"]) == pytest.approx((3.2461, 19.380), rel=1e-4)
    assert response["capacity_kn"] == pytest.approx(0.8 * (19.380 * 132.487 + 1005.3), rel=1e-4)


@pytest.mark.parametrize("code", CODES.values(), ids=CODES)
@pytest.mark.parametrize("square", SQUARES, ids=lambda square: square["id"])
def test_rectangle_equations_are_below_tested_squares(code, square):
    """The equations alone: the prisms' 12 mm corners would otherwise get no gain at all."""
    defaults = get_default_factors(square["fibre_type"], "interior", "prefabricated")
    factors = {name: value for name, (value, _) in defaults.items()}
    width, radius = float(square["width_mm"]), float(square["corner_radius_mm"])
    section, fco = build_rectangle(width, width, radius), float(square["fco_mpa"])
    member = Member(section, fco - 8, fco, float(square["coupon_strain"]), False, factors, 400)
    wrap = Wrap(width, 1000 * float(square["frp_modulus_gpa"]), float(square["frp_thickness_mm"]))

    calculation = Calculation()
    unwrapped = code.assess_unwrapped(calculation, member)
    fcc_mpa = code.confine(calculation, member, wrap, unwrapped.concrete_mpa).fcc_mpa
    capacity_kn = code.assess_wrapped(calculation, member, unwrapped, fcc_mpa).capacity_kn
    measured_mpa = float(square["fcc_mpa"] or square["fcu_mpa"])
    assert 1000 * capacity_kn / width**2 < 0.7 * measured_mpa
    # ACI's strength is nominal and a peak, so it is comparable only with a measured peak.
    if square["fcc_mpa"] or code.strength_kind != "nominal":
        assert fcc_mpa < measured_mpa
