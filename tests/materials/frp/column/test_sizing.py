"""The search for the fewest plies, its limits, and the calculation that it reports."""

import math
import random

import orjson
import pytest
from pydantic import TypeAdapter

from fibrecast.materials.frp.column.responses import ColumnResponse
from tests.support.columns import (
    ACI,
    CNR,
    FIB,
    NO_LOADS,
    SQUARE,
    get_values,
    list_diagnostic_codes,
    list_failed_limits,
)

RESPONSE_ADAPTER = TypeAdapter(ColumnResponse)
SHEETS = (
    ("carbon", 230, 0.167, 0.013),
    ("carbon", 82, 1.0, 0.0085),
    ("hm-carbon", 390, 0.23, 0.006),
    ("glass", 73, 0.35, 0.025),
    ("aramid", 120, 0.29, 0.02),
)
PYTHON_OPERATORS = str.maketrans({"×": "*", "−": "-", "^": "**", "√": "sqrt", "π": "pi"})


def draw_column(seed, design_column):
    """Return random changes to the example, with a load near the unstrengthened capacity."""
    rng = random.Random(seed)
    size = rng.uniform(250, 800)
    sheet_fields = "fibre_type", "frp_modulus_gpa", "ply_thickness_mm", "guaranteed_rupture_strain"
    changes = {
        "code": (ACI, FIB, CNR)[seed % 3],
        "diameter_mm": size,
        "effective_length_mm": size * rng.uniform(2, 5.4),
        "fck_mpa": (fck := rng.uniform(12, 50)),
        "fco_mpa": rng.choice([None, fck + rng.uniform(2, 12)]),
        "fyk_mpa": (fyk := rng.uniform(250, 700)),
        "fym_mpa": rng.choice([None, 1.1 * fyk]),
        "bar_count": rng.randint(4, 12),
        "transverse_steel": rng.choice(["ties", "spiral"]),
        "sustained_live_load": rng.random() < 0.3,
        "exposure": rng.choice(["interior", "exterior", "aggressive"]),
        "max_plies": 20,
        **dict(zip(sheet_fields, rng.choice(SHEETS), strict=True)),
    }
    if rng.random() < 0.5:
        depth, radius = size * rng.uniform(0.75, 1.4), rng.uniform(20, 80)
        changes |= {"diameter_mm": None, "width_mm": size, "depth_mm": depth}
        changes |= {"corner_radius_mm": radius, "effective_length_mm": 3 * size}
    load_kn = design_column(**changes)["unstrengthened_capacity_kn"] * rng.uniform(0.9, 1.45)
    if rng.random() < 0.2:
        return changes | NO_LOADS | {"design_load_kn": load_kn}
    dead_fraction = rng.uniform(0.2, 0.8)
    service_kn = load_kn / 1.4
    return changes | {
        "dead_load_kn": dead_fraction * service_kn,
        "live_load_kn": (1 - dead_fraction) * service_kn,
    }


def test_returned_wrap_passes_all_limits_and_one_ply_fewer_does_not(design_column):
    wrapped_count = 0
    for seed in range(150):
        changes = draw_column(seed, design_column)
        response = design_column(**changes)
        plies, capacities_kn = response["plies"], response["capacity_by_plies_kn"]
        assert [round(value, 6) for value in capacities_kn] == sorted(
            round(value, 6) for value in capacities_kn
        )
        if plies is None:
            assert list_diagnostic_codes(response, "error")
            assert not design_column(**changes, plies=20)["adequate"]
            continue
        assert list_failed_limits(response) == []
        assert response["design_load_kn"] <= response["capacity_kn"] == capacities_kn[plies]
        assert design_column(**changes, plies=plies)["steps"] == response["steps"]
        if plies:
            wrapped_count += 1
            fewer = design_column(**changes, plies=plies - 1)
            assert (fewer["plies"], fewer["adequate"]) == (None, False)
            assert fewer["utilisation"] > 1
            assert max(capacities_kn[:plies]) < response["design_load_kn"]
    assert wrapped_count > 50


@pytest.mark.parametrize("with_bending", [False, True])
def test_printed_arithmetic_gives_value_of_each_step(design_column, with_bending):
    for seed in range(90):
        changes = draw_column(seed, design_column) | {"with_bending": with_bending}
        if seed % 5 == 0:
            changes |= {"design_load_kn": 1500, "plies": 9}
        response = design_column(**changes)
        assert RESPONSE_ADAPTER.validate_json(orjson.dumps(response)) == response
        for step in response["steps"]:
            expression = step["substitution"].translate(PYTHON_OPERATORS)
            value = eval(expression, {"sqrt": math.sqrt, "pi": math.pi})
            assert value == pytest.approx(step["value"], rel=3e-4), step


@pytest.mark.parametrize("code", [ACI, FIB, CNR])
@pytest.mark.parametrize(
    ("changes", "limit"),
    [
        (SQUARE | {"width_mm": 300, "depth_mm": 620, "effective_length_mm": 1500}, "side_ratio"),
        (SQUARE | {"width_mm": 800, "depth_mm": 950}, "size"),
        (SQUARE | {"corner_radius_mm": 19}, "corner_radius"),
        ({"diameter_mm": 1500, "max_plies": 1}, "min_confinement"),
        ({"effective_length_mm": 2201}, "slenderness"),
    ],
)
def test_failed_limit_gives_no_plies(design_column, code, changes, limit):
    short = design_column(code=code, **changes | {"effective_length_mm": 1000})
    service_kn = 1.1 * short["unstrengthened_capacity_kn"] / 1.4
    loads = {"dead_load_kn": service_kn / 2, "live_load_kn": service_kn / 2}
    response = design_column(code=code, **changes, **loads)
    assert response["plies"] is response["capacity_kn"] is response["curve"] is None
    assert response["reason"]
    assert list_diagnostic_codes(response, "error") == [f"limit_{limit}"]


def test_aci_side_ratio_is_stricter(design_column):
    section = SQUARE | {"width_mm": 300, "depth_mm": 480, "effective_length_mm": 1500}
    response = design_column(**section, dead_load_kn=1000, live_load_kn=800)
    assert "side_ratio" in list_failed_limits(response)
    assert [other["adequate"] for other in response["other_codes"]] == [True, True]


def test_slender_column_has_no_capacity_even_under_light_load(design_column):
    response = design_column(effective_length_mm=7200, dead_load_kn=100, live_load_kn=0, plies=2)
    assert response["plies"] is response["unstrengthened_capacity_kn"] is None
    assert response["capacity_by_plies_kn"] == []


@pytest.mark.parametrize(
    "changes",
    [
        {"dead_load_kn": 1450, "live_load_kn": 250},
        {"dead_load_kn": 1100, "live_load_kn": 600, "sustained_live_load": True},
        {"code": CNR, **NO_LOADS, "design_load_kn": 3730},
        {"code": FIB, "dead_load_kn": 2000, "live_load_kn": 700, "max_plies": 30},
    ],
)
def test_strengthening_limit_gives_no_plies(design_column, changes):
    for plies in None, 20:
        response = design_column(**changes, plies=plies)
        assert (response["plies"], response["adequate"]) == (None, False)
        assert list_diagnostic_codes(response, "error") == ["limit_strengthening_limit"]


def test_design_load_alone_cannot_bypass_aci_strengthening_limit(design_column):
    """2200 kN is taken as 1375 kN dead and 343.75 kN live, for which eq. 9.2 gives 1770 kN."""
    response = design_column(**NO_LOADS, design_load_kn=2200)
    assert get_values(response["steps"])["load_without_frp_kn"] == pytest.approx(1770.3, abs=0.1)
    assert response["plies"] is None
    assert list_failed_limits(response) == ["strengthening_limit"]


def test_design_load_stands_for_dead_and_live_loads(design_column):
    response = design_column(**NO_LOADS, design_load_kn=2120)
    assert response["plies"] == 2
    assert "load_split_assumed" in [each["code"] for each in response["diagnostics"]]


def test_larger_of_provided_and_combined_load_is_used(design_column):
    assert design_column(design_load_kn=2300)["design_load_kn"] == 2300
    assert design_column(design_load_kn=1000)["design_load_kn"] == 2120


def test_adequate_column_needs_no_wrap_whatever_its_shape(design_column):
    section = SQUARE | {"depth_mm": 1000, "corner_radius_mm": 0}
    response = design_column(**section)
    assert (response["plies"], list_failed_limits(response)) == (0, [])
    assert response["capacity_kn"] == response["unstrengthened_capacity_kn"]
    checked = design_column(**section, plies=3)
    assert checked["plies"] == 0
    assert "wrap_not_counted" in list_diagnostic_codes(checked, "warning")


@pytest.mark.parametrize("code", [ACI, FIB, CNR])
@pytest.mark.parametrize("with_bending", [None, True])
def test_bending_gives_reduced_law_and_no_member_check(design_column, code, with_bending):
    response = design_column(code=code, with_bending=with_bending, plies=4)
    for name in "plies", "adequate", "capacity_kn", "utilisation":
        assert response[name] is None
    concrete = response["confined_concrete"]
    assert concrete["frp_strain"] == 0.004
    ultimate_point = {"strain": concrete["ecu"], "stress_mpa": concrete["fcc_mpa"]}
    assert response["curve"]["confined"][-1] == ultimate_point
    assert "member_not_checked" in list_diagnostic_codes(response, "warning")


def test_bending_without_plies_describes_thinnest_wrap_that_counts(design_column):
    response = design_column(with_bending=True)
    assert (response["plies"], response["evaluated_plies"]) == (None, 3)


def test_other_codes_equal_their_own_responses(design_column):
    for other in design_column()["other_codes"]:
        assert other.items() <= design_column(code=other["code"]).items()


def test_overridden_factor_is_marked_as_provided(design_column):
    response = design_column(aci_ce=0.7)
    (factor,) = (factor for factor in response["factors"] if factor["name"] == "aci_ce")
    assert (factor["value"], factor["source"], response["plies"]) == (0.7, "provided", 3)


def test_model_estimate_is_for_circles_only(design_column):
    estimate = design_column()["estimate"]
    assert estimate["margin"] == pytest.approx(estimate["fcc_mpa"]["value"] / 30.18, abs=1e-3)
    assert estimate["margin_lower"] < estimate["margin"]
    assert design_column(**SQUARE, plies=4)["estimate"] is None


def test_large_corner_radius_is_deducted_from_area(design_column):
    section = design_column(**SQUARE | {"corner_radius_mm": 200})["section"]
    assert section["gross_area_mm2"] == pytest.approx(math.pi * 200**2)
    assert section["slenderness"] == 20
