"""The search for the wrap with the least sheet."""

import json
from math import inf, pi
from pathlib import Path

import numpy as np
import orjson
import pytest
from pydantic import TypeAdapter

from fibrecast.core.errors import InputError
from fibrecast.materials.frp.design import DESIGN, DesignRequest, DesignResponse, WrapTarget
from fibrecast.materials.frp.requests import WrapRequest

NO_TARGET = {"target_fcc_mpa": None}
LAMINATE = {"frp_modulus_gpa": 150, "ply_thickness_mm": 6, "allow_strips": False}


@pytest.fixture
def search(frp_predictor):
    return lambda **changes: DESIGN.run(
        frp_predictor, DesignRequest.parse({**DESIGN.example, **changes})
    )


def list_codes(response):
    return [diagnostic["code"] for diagnostic in response["diagnostics"]]


def test_example_file_is_the_example_request():
    path = Path(__file__).parents[3] / "examples" / "column.json"
    assert json.loads(path.read_text()) == DESIGN.example


def test_400_mm_column_reaches_40_mpa(search):
    response = search()
    assert TypeAdapter(DesignResponse).validate_json(orjson.dumps(response)) == response
    (best,) = (option for option in response["options"] if option["strip_width_mm"] is None)
    assert best["sheet_m2_per_m"] == pytest.approx(best["plies"] * pi * 0.4, abs=0.001)
    assert 40 <= best["at_confidence"]["fcc_mpa"] < best["prediction"]["fcc_mpa"]["value"]
    assert all(code["fcc_mpa"] for code in best["prediction"]["codes"])
    assert "FRPConfinedConcrete02" in best["prediction"]["curve"]["opensees"]["tcl"]
    assert "larger_than_tests" in list_codes(response)
    assert max(response["grid"]["clear_spacings_mm"]) == 200
    assert (response["target_met"], response["target"]["fcc_mpa"]) == (True, 40)


def test_options_use_no_more_sheet_than_best_full_wrap(search):
    (full_wrap,) = search(allow_strips=False)["options"]
    areas = [option["sheet_m2_per_m"] for option in search()["options"]]
    assert max(areas) == full_wrap["sheet_m2_per_m"]


@pytest.mark.parametrize(
    ("strength", "basis"), [({"fck_mpa": 28}, "characteristic"), ({"fc_cube_mpa": 28}, "mean cube")]
)
def test_target_is_on_basis_of_provided_strength(search, strength, basis):
    column = {"diameter_mm": 500, "fco_mpa": None, "design": None, **strength}
    response = search(**column, target_fcc_mpa=35.6)
    by_ratio = search(**column, **NO_TARGET, target_strength_ratio=35.6 / 28)
    assert response["options"] == by_ratio["options"] != []
    assert response["target"]["strength_basis"] == basis
    reached = response["options"][0]["at_confidence"]
    assert 35.6 <= reached["fcc_mpa"] == pytest.approx(28 * reached["strength_ratio"], abs=0.01)


@pytest.mark.parametrize("seed", range(16))
def test_predictor_confirms_options_and_no_leaner_layout(frp_predictor, search, seed):
    """At 95% on one side, the search's bound is the lower end of the 90% interval."""
    rng = np.random.default_rng(seed)
    ratio, max_target = (("strength_ratio", 1.8), ("strain_ratio", 6))[seed % 2]
    target = float(rng.uniform(1.05, max_target))
    column = {
        "diameter_mm": float(rng.integers(120, 600)),
        "fco_mpa": float(rng.uniform(20, 60)),
        "ply_thickness_mm": float(rng.uniform(0.15, 0.4)),
        "design": None,
    }
    response = search(**column, **NO_TARGET, **{f"target_{ratio}": target}, confidence=0.95)

    base = {k: v for k, v in DESIGN.example.items() if k in WrapRequest.model_fields} | column
    grid = response["grid"]
    strips = [(w, s) for w in grid["strip_widths_mm"] for s in grid["clear_spacings_mm"]]
    layouts = [(n, w, s) for n in grid["plies"] for w, s in [(None, None), *strips]]
    fields = ("plies", "strip_width_mm", "clear_spacing_mm")
    wraps = [WrapRequest.parse(base | dict(zip(fields, each, strict=True))) for each in layouts]
    max_confinement = frp_predictor.model.domain.ranges["confining_pressure_mpa / fco_mpa"][1]
    areas = {
        (n, w, s): round(n * w / (w + s) if w else n, 9)
        for (n, w, s), result in zip(layouts, frp_predictor.predict_responses(wraps), strict=True)
        if result[ratio]["lower"] >= target
        and result["admissible"]
        and not (result["lightly_confined"] and ratio == "strength_ratio")
        and result["confining_pressure_mpa"] / column["fco_mpa"] <= max_confinement
    }
    full_area = min((area for (_, width, _), area in areas.items() if not width), default=inf)
    expected = sorted(area for area in areas.values() if area <= full_area)
    offered = [areas[tuple(option[name] for name in fields)] for option in response["options"]]
    assert offered[:8] == expected[:8]
    assert response["target_met"] == bool(areas) == (response["reason"] is None)
    assert (full_area in offered) == (full_area < inf)


def test_two_targets_share_risk(search):
    both = search(target_ecc=0.005)["options"][0]
    assert both["at_confidence"] == search(confidence=0.95)["options"][0]["at_confidence"]


def test_light_confinement_is_credited_no_strength(search):
    options = search(target_fcc_mpa=30.5, confidence=0.5)["options"]
    assert options
    assert not any(option["prediction"]["lightly_confined"] for option in options)


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"target_fcc_mpa": 25}, "no_wrap_needed"),
        ({"target_fcc_mpa": 200}, "target_not_reached"),
        ({"max_plies": 1}, "target_not_reached"),
        ({"max_plies": 1, "allow_strips": False}, "target_not_reached"),
        (LAMINATE, "confinement_untested"),
        ({"hoop_rupture_strain": 0.02}, "check_failed"),
    ],
)
def test_search_without_options_has_reason(search, changes, code):
    response = search(**changes)
    assert (response["options"], list_codes(response)) == ([], [code])
    assert response["reason"]
    assert response["target_met"] == (code == "no_wrap_needed")


def test_reason_counts_only_the_plies_within_the_thickness_limit(search):
    glass = {"fibre_type": "glass", "frp_modulus_gpa": 25, "coupon_strain": 0.02}
    response = search(**LAMINATE | glass, diameter_mm=2000, target_fcc_mpa=200)
    assert response["grid"]["plies"][-1] == 8
    assert "up to 8 plies" in response["reason"]


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        (dict.fromkeys(set(WrapTarget.model_fields) - {"confidence"}), "target_fcc_mpa"),
        ({"target_strength_ratio": 1.5}, "target_fcc_mpa"),
        ({"target_ecc": 0.01, "target_strain_ratio": 5}, "target_ecc"),
        ({"target_ecc": 1.0}, "target_ecc"),
        ({"confidence": 90}, "confidence"),
        ({"allow_strips": False, "strip_widths_mm": [100]}, "strip_widths_mm"),
        ({"frp_thickness_mm": 0.334}, "frp_thickness_mm"),
    ],
)
def test_invalid_request_names_field(search, changes, field):
    with pytest.raises(InputError) as raised:
        search(**changes)
    assert raised.value.problems[0]["field"] == field
