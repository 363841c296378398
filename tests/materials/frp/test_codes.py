"""Worked values of ACI 440.2R, fib Bulletin 14 and CNR-DT 200 for a plain circular section."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter
from structuralcodes.codes import ec2_2004

from fibrecast.core.errors import InputError
from fibrecast.materials.frp.codes import CodeInputs, CodeResult
from fibrecast.materials.frp.codes.material_values import WrappedCylinder, compute_design_values
from fibrecast.materials.frp.codes.unfactored import compute_unfactored_point
from fibrecast.materials.frp.mechanics import Wrap

CYLINDER = Wrap(150, 230_000, 0.334)
STRIPS = Wrap(150, 230_000, 0.334, 50, 50)
COLUMN = Wrap(400, 230_000, 0.668)
UNFACTORED = {
    "fck_mpa": 30,
    "guaranteed_rupture_strain": 0.015,
    "fib_strain_efficiency": 0.586,
    "aci_with_bending": False,
    **dict.fromkeys(
        ("gamma_c", "alpha_cc", "aci_ce", "fib_gamma_f", "cnr_eta_a", "cnr_gamma_f"), 1
    ),
}
FACTORED = {
    "fck_mpa": 25,
    "guaranteed_rupture_strain": 0.012,
    "gamma_c": 1.5,
    "alpha_cc": 0.85,
    "aci_ce": 0.85,
    "fib_gamma_f": 1.35,
    "fib_strain_efficiency": 0.6,
    "cnr_eta_a": 0.85,
    "cnr_gamma_f": 1.1,
}
BY_EXPOSURE = {"fck_mpa": 22, "guaranteed_rupture_strain": 0.013, "exposure": "interior"}
RESULTS_ADAPTER = TypeAdapter(list[CodeResult])


def compute_results(wrap, inputs=UNFACTORED, fibre="carbon", fcm=0.0, height=None, **changes):
    cylinder = WrappedCylinder(wrap, fibre, fcm, height)
    results = compute_design_values(CodeInputs.parse(inputs | changes), cylinder)
    encoded = json.dumps(results, allow_nan=False)
    assert RESULTS_ADAPTER.validate_json(encoded, strict=True) == results
    return results


def approximate(*values):
    return pytest.approx(values, rel=5e-4)


def get_point(result):
    return result["fcc_mpa"], result["ecu"]


def get_limit(result, identifier):
    return next(limit for limit in result["limits"] if limit["id"] == identifier)


def test_full_wrap_without_factors():
    aci, fib, cnr = compute_results(CYLINDER)
    names = "frp_strain", "pressure_mpa", "fcc_before_cap_mpa", "ecu_before_cap"
    assert tuple(map(aci["steps"].get, names)) == approximate(0.00825, 8.4501, 56.49, 0.01579)
    assert get_point(aci) == approximate(46.78, 0.01)
    assert get_point(fib) == approximate(55.30, 0.01440)
    steps = cnr["steps"]
    assert (steps["fccd_mpa"], cnr["ecu"], steps["capacity_before_cap_kn"]) == approximate(
        50.69, 0.01181, 814.3
    )


def test_strips_without_factors():
    aci, fib, cnr = compute_results(STRIPS)
    assert get_point(fib) == approximate(1.168 * 30, 5.063 * 0.002)
    assert get_point(aci) == get_point(cnr) == (None, None)
    assert not get_limit(aci, "full_wrap")["passed"]
    assert get_limit(cnr, "min_confinement")["value"] == pytest.approx(0.0474, abs=5e-5)


def test_baselines_use_equations_without_cap_on_gain():
    point = compute_unfactored_point("cnr-dt-200-r1", CYLINDER, 30, 0.015, 0.00879)
    assert point == approximate(50.69, 0.01181)
    assert compute_unfactored_point("fib-14", CYLINDER, 30, 0.015, 0.00879) == approximate(
        55.30, 0.01440
    )
    assert compute_unfactored_point("aci-440.2r-17", STRIPS, 30, 0.015, 0.00879) is None


def test_factored_column():
    """2Et/D = 576.15 MPa and fcd = 14.167 MPa."""
    results = aci, fib, cnr = compute_results(
        Wrap(400, 230_000, 0.501), FACTORED, aci_with_bending=False
    )
    # εfe = 0.00561 and fl = 3.2322.
    assert get_point(aci) == approximate(35.133, 0.007936)
    # εju = 0.005333, fl = 3.0728 and √(fl/fck) = 0.35059.
    assert get_point(fib) == approximate(17.733, 0.008422)
    # fl = 2.3046 at 0.004 for the strength, and 4.1483 at 0.0072 for the strain.
    assert (cnr["steps"]["fccd_mpa"], cnr["ecu"]) == approximate(25.143, 0.011617)
    assert fib["steps"]["fcd_mpa"] == cnr["steps"]["fcd_mpa"] == ec2_2004.fcd(25, 0.85, 1.5)
    reported = {name: value for result in results for name, value in result["factors"].items()}
    assert FACTORED.items() <= reported.items()


def test_results_state_their_strength_kind():
    kinds = [result["strength_kind"] for result in compute_results(CYLINDER)]
    assert kinds == ["nominal", "design", "design before gamma_rd"]


def test_cnr_caps_gain_at_half_the_unstrengthened_capacity():
    cnr = compute_results(COLUMN, BY_EXPOSURE)[2]
    assert cnr["steps"]["fccd_mpa"] == pytest.approx(25.21, abs=0.005)
    assert cnr["fcc_mpa"] / 1.1 == pytest.approx(1.5 * 0.85 * 22 / 1.5)
    assert cnr["steps"]["concrete_resistance_kn"] == pytest.approx(2349.9, abs=0.05)
    assert get_limit(cnr, "gain_cap")["governs"]


@pytest.mark.parametrize(
    ("changes", "expected_mpa"),
    [
        ({"fck_mpa": None, "gamma_c": 1, "alpha_cc": 1}, 14.81),  # The guide's example: 20 / 1.35.
        ({"fck_mpa": 18}, 0.85 * 20 / 1.35 / 1.5),
        ({"fck_mpa": 12}, 0.85 * 12 / 1.5),
        ({"fck_mpa": None, "cnr_confidence_factor": 1.2}, 0.85 * 20 / 1.2 / 1.5),
    ],
)
def test_cnr_divides_mean_strength_by_confidence_factor(changes, expected_mpa):
    cnr = compute_results(COLUMN, BY_EXPOSURE, fcm=20, **changes)[2]
    assert cnr["steps"]["fcd_mpa"] == pytest.approx(expected_mpa, abs=0.005)


def test_cnr_factors_govern_brittle_sheet():
    """εfd = 0.5 × 0.006 / 1.25 = 0.0024, under both caps, so fl/fcd = 0.08194 for both."""
    changes = {"guaranteed_rupture_strain": 0.006, "cnr_eta_a": 0.5, "cnr_gamma_f": 1.25}
    assert get_point(compute_results(CYLINDER, **changes)[2]) == approximate(44.715, 0.007794)


def test_aci_defaults_to_bending():
    assert compute_results(COLUMN, BY_EXPOSURE)[0]["fcc_mpa"] == pytest.approx(
        22 + 0.95 * 3.3 * 768.2 * 0.004
    )
    aci = compute_results(CYLINDER, aci_with_bending=True)[0]
    assert (aci["steps"]["frp_strain"], *get_point(aci)) == approximate(0.004, 42.844, 0.007477)


@pytest.mark.parametrize(("height_mm", "has_values"), [(4000, True), (4001, False), (7200, False)])
def test_values_are_withheld_above_ten_diameters(height_mm, has_values):
    for result in compute_results(COLUMN, BY_EXPOSURE, height=height_mm):
        assert (result["fcc_mpa"] is not None) == has_values
        assert get_limit(result, "slenderness")["source"] == "own rule"


def test_fib_counts_no_pressure_above_fck():
    fib = compute_results(Wrap(150, 230_000, 16.7), BY_EXPOSURE)[1]
    assert fib["fcc_mpa"] == pytest.approx(3.2 * 0.85 * 22 / 1.5)
    assert get_limit(fib, "pressure_cap")["governs"]


def test_fib_gives_softening_column_no_gain():
    fib = compute_results(Wrap(400, 230_000, 0.167), FACTORED)[1]
    assert fib["fcc_mpa"] == fib["steps"]["fcd_mpa"] > fib["steps"]["rupture_stress_mpa"]


@pytest.mark.parametrize(
    ("wrap", "changes", "covered"),
    [
        (Wrap(150, 230_000, 0), {}, [False, False, False]),
        (Wrap(150, 230_000, 3, 50, 75), {}, [False, True, True]),
        (Wrap(150, 230_000, 3, 50, 76), {}, [False, True, False]),
        (Wrap(150, 230_000, 3, 50, 600), {}, [False, False, False]),
        (Wrap(150, 230_000, 0.09), {}, [False, True, False]),
        (Wrap(150, 230_000, 3), {"fck_mpa": 80}, [False, True, True]),
        (Wrap(330, 200_000, 0.24), {}, [True, True, False]),  # ACI's ratio is exactly 0.08.
    ],
)
def test_case_outside_limits_has_no_value(wrap, changes, covered):
    results = compute_results(wrap, **changes)
    assert [all(limit["passed"] for limit in result["limits"]) for result in results] == covered
    assert [get_point(result) != (None, None) for result in results] == covered
    assert [result["reason"] is None for result in results] == covered


@pytest.mark.parametrize("name", FACTORED)
def test_inputs_have_no_default_without_exposure(name):
    results = compute_results(CYLINDER, FACTORED, **{name: None})
    for complete, result in zip(compute_results(CYLINDER, FACTORED), results, strict=True):
        if name in complete["factors"]:
            assert get_point(result) == (None, None)
            assert result["missing_inputs"] == [f"design.{name}"]
        else:
            assert result == complete


@pytest.mark.parametrize(
    ("fibre", "environmental_factors", "partial_factors"),
    [
        ("carbon", (0.95, 0.85, 0.85), (1.20, 1.35)),
        ("hm-carbon", (0.95, 0.85, 0.85), (1.20, 1.35)),
        ("aramid", (0.85, 0.75, 0.70), (1.25, 1.45)),
        ("glass", (0.75, 0.65, 0.50), (1.30, 1.50)),
    ],
)
def test_exposure_and_system_select_table_values(fibre, environmental_factors, partial_factors):
    exposures = "interior", "exterior", "aggressive"
    for exposure, expected in zip(exposures, environmental_factors, strict=True):
        aci, fib, cnr = compute_results(COLUMN, BY_EXPOSURE, fibre, exposure=exposure)
        assert aci["factors"]["aci_ce"] == cnr["factors"]["cnr_eta_a"] == expected
        assert fib["factors"]["fib_gamma_f"] == partial_factors[1]
    fib = compute_results(COLUMN, BY_EXPOSURE, fibre, system="prefabricated")[1]
    assert fib["factors"]["fib_gamma_f"] == partial_factors[0]


def test_basalt_names_missing_factors_and_accepts_overrides():
    aci, fib, cnr = compute_results(COLUMN, BY_EXPOSURE, "basalt", cnr_eta_a=0.6)
    assert aci["missing_inputs"] == ["design.aci_ce"]
    assert fib["missing_inputs"] == ["design.fib_gamma_f", "design.fib_strain_efficiency"]
    assert cnr["fcc_mpa"]


def test_strain_in_per_cent_is_rejected():
    with pytest.raises(InputError) as raised:
        CodeInputs.parse({"guaranteed_rupture_strain": 1.5})
    assert raised.value.problems[0]["field"] == "guaranteed_rupture_strain"


@settings(deadline=None, derandomize=True)
@given(st.floats(0, 10), st.floats(5, 200), st.floats(0.002, 0.06), st.floats(0, 400))
def test_factors_never_raise_strength(thickness, fck, strain, spacing):
    """Except at ACI's cap, where a lower FRP strain can steepen the line that the cap cuts."""
    wrap = Wrap(300, 230_000, thickness, 100, spacing)
    case = {"fck_mpa": fck, "guaranteed_rupture_strain": strain, "fib_strain_efficiency": 0.6}
    for unfactored, factored in zip(
        compute_results(wrap, **case), compute_results(wrap, FACTORED, **case), strict=True
    ):
        is_capped = "ecu_before_cap" in unfactored["steps"]
        if unfactored["fcc_mpa"] and factored["fcc_mpa"] and not is_capped:
            assert factored["fcc_mpa"] <= unfactored["fcc_mpa"]
