"""Conversion to structuralcodes' materials, and the two examples that use it."""

import runpy
import sys
from pathlib import Path

import pytest

import fibrecast
from fibrecast.materials.frp.predictor import FrpPredictor
from fibrecast.materials.sfrc.predictor import SfrcPredictor
from tests.support.columns import build_column

EXAMPLES = Path(__file__).parents[2] / "examples"
LAW_FACTORS = {"characteristic_length_mm": 200, "fck_mpa": 30}


def predict_mix(**changes):
    return fibrecast.predict("sfrc", {**SfrcPredictor.example, **changes}, include=["tensile_laws"])


def test_slab_resistance_approaches_rigid_plastic_bound():
    example = runpy.run_path(str(EXAMPLES / "slab_resistance.py"))
    assert 0.9 < example["resistance_knm"] / example["upper_bound_knm"] < 1


def test_interaction_diagram_reaches_worked_axial_capacities():
    points = runpy.run_path(str(EXAMPLES / "column_interaction.py"))["points"]
    axial_kn, moments_knm = zip(*points, strict=True)
    assert max(axial_kn) == pytest.approx(3259.1, rel=2e-3)  # CNR-DT 200, eq. 4.30.
    assert min(axial_kn) == pytest.approx(-2513.3 * 420 / 1.15 / 1000, rel=2e-3)
    assert 150 < max(moments_knm) < 220


def test_predicted_mix_defaults_to_lower_estimate():
    response = predict_mix(law_factors=LAW_FACTORS)
    for options, estimate in ({}, "lower"), ({"estimate": "central"}, "central"):
        law = fibrecast.to_structuralcodes(response, **options).constitutive_law
        expected_mpa = response["tensile_laws"][estimate]["rigid_plastic"][0]["design_mpa"]
        assert law.get_stress(0.005) == pytest.approx(expected_mpa)
        assert law.get_ultimate_strain() == pytest.approx((-0.0035, 2.5 / 200))


def test_predicted_wrap_passes_through_ultimate_point():
    response = fibrecast.predict("frp", FrpPredictor.example, include=["curve"])
    material = fibrecast.to_structuralcodes(response)
    stresses = material.constitutive_law.get_stress([-response["ecc"]["value"], 0.001])
    assert stresses == pytest.approx([-response["fcc_mpa"]["value"], 0])
    assert "mean" in material.name


@pytest.mark.parametrize(
    ("build_response", "options", "field"),
    [
        (list, {}, "response"),
        (lambda: fibrecast.predict("frp", FrpPredictor.example), {}, "response"),
        (lambda: fibrecast.design_column(build_column(plies=1)), {}, "curve"),
        (lambda: fibrecast.design_column(build_column(live_load_kn=0)), {}, "curve"),
        (predict_mix, {}, "tensile_laws"),
        (predict_mix, {"law": "bilinear"}, "law"),
        (predict_mix, {"estimate": "upper"}, "estimate"),
    ],
)
def test_response_without_law_is_rejected(build_response, options, field):
    response = build_response()
    with pytest.raises(fibrecast.InputError) as raised:
        fibrecast.to_structuralcodes(response, **options)
    assert raised.value.problems[0]["field"] == field


def test_missing_library_raises_import_error(monkeypatch):
    monkeypatch.setitem(sys.modules, "structuralcodes.materials.basic", None)
    with pytest.raises(ImportError, match="pip install"):
        fibrecast.to_structuralcodes(fibrecast.design_column(build_column()))
