"""Steel-fibre requests and responses of the bundled version."""

import numpy as np
import pytest
from pydantic import TypeAdapter
from scipy.stats import multivariate_normal

from fibrecast.core.errors import InputError
from fibrecast.materials.sfrc.requests import MixRequest
from fibrecast.materials.sfrc.responses import SfrcResponse
from fibrecast.materials.sfrc.uncertainty import compute_bivariate_cdf
from tests.support.mixes import build_fields, build_mix, draw_mix_fields


def predict_response(sfrc_predictor, *include, **changes):
    return sfrc_predictor.predict_responses([build_mix(**changes)], include)[0]


def list_diagnostics(response):
    return [(each["code"], each["field"]) for each in response["diagnostics"]]


def compute_relative_width(response):
    return (response["fr1_mpa"]["upper"] - response["fr1_mpa"]["lower"]) / response["fr1_mpa"][
        "value"
    ]


def test_example_response_is_plausible(sfrc_predictor):
    response = predict_response(sfrc_predictor, *sfrc_predictor.optional_sections)
    TypeAdapter(SfrcResponse).validate_python(response, extra="forbid")
    assert response["admissible"]
    assert response["in_domain"]
    assert 3 < response["fr1_mpa"]["value"] < 5.5
    assert list_diagnostics(response) == [("default_assumed", "fibre_shape")]
    assert response["fr1k_mpa"]["value"] == pytest.approx(
        0.671 * response["fr1_mpa"]["value"], abs=2e-3
    )
    assert [each["status"] for each in response["minimum_requirements"]] == ["not checked", "met"]
    effects = {each["input"]: each["effect_pct"]["fr1_mpa"] for each in response["explanation"]}
    ratio = (
        predict_response(sfrc_predictor, dosage_kg_m3=33)["fr1_mpa"]["value"]
        / response["fr1_mpa"]["value"]
    )
    assert effects["dosage_kg_m3"] == pytest.approx(100 * (ratio - 1), abs=0.1)


def test_nearest_test_of_a_training_row_is_itself(sfrc_predictor):
    test = sfrc_predictor.model.tests[0]
    nearest = sfrc_predictor.predict_responses([MixRequest.parse(test.inputs)], ["nearest_tests"])[
        0
    ]
    assert nearest["nearest_tests"][0]["id"] == test.id
    assert nearest["nearest_tests"][0]["measured"] == test.measured
    assert "Tiberti et al. 2017" in nearest["nearest_tests"][0]["source"]


def test_batch_matches_single_rows(sfrc_predictor):
    rng = np.random.default_rng(0)
    plants = [None, [build_fields(fr1_mpa=3)], [build_fields(fr1_mpa=6)]]
    items = [
        MixRequest.parse(draw_mix_fields(rng) | {"plant_tests": plants[n % 3]}) for n in range(30)
    ]
    batch = sfrc_predictor.predict(items)
    for row, item in enumerate(items):
        single = sfrc_predictor.predict([item])
        assert single.lower[0] == pytest.approx(batch.lower[row], rel=1e-5)
        assert single.diagnostics.join_messages()[0] == batch.diagnostics.join_messages()[row]


@pytest.mark.parametrize(
    "alternative",
    [
        {"fc_mpa": None, "fck_mpa": 37},
        {"fc_mpa": None, "fc_cube_mpa": 56.25},
        {"aspect_ratio": None, "fibre_diameter_mm": 0.75},
        {"dosage_kg_m3": None, "volume_fraction_pct": 30 / 78.5},
    ],
)
def test_equivalent_inputs_give_identical_responses(sfrc_predictor, alternative):
    include = sfrc_predictor.optional_sections
    assert predict_response(sfrc_predictor, *include, **alternative) == predict_response(
        sfrc_predictor, *include
    )


@pytest.mark.parametrize(
    ("changes", "field", "message_part"),
    [
        ({"fc_mpa": 4000}, "fc_mpa", "psi"),
        ({"fibre_length_mm": 0.06}, "fibre_length_mm", "metres"),
        ({"dosage_kg_m3": None, "volume_fraction_pct": 40}, "volume_fraction_pct", "kg/m³"),
        ({"dosage_kg_m3": None, "volume_fraction_pct": 0.005}, "volume_fraction_pct", "fraction"),
        ({"dosage_kg_m3": 0.5}, "dosage_kg_m3", "per cent"),
        ({"volume_fraction_pct": 0.5}, "dosage_kg_m3", "5%"),
        ({"volume_fraction_pct": 0}, "dosage_kg_m3", "5%"),
        ({"fibre_diameter_mm": 0.9}, "aspect_ratio", "5%"),
        ({"aspect_ratio": None, "fibre_diameter_mm": 0.1}, "fibre_diameter_mm", "600"),
        ({"aspect_ratio": None}, "aspect_ratio", "fibre_diameter_mm"),
        ({"fck_mpa": 37}, "fc_mpa", "only one"),
        ({"fc_mpa": None}, "fc_mpa", "required"),
        ({"fc_mpa": True}, "fc_mpa", "number"),
        ({"fc_mpa": float("nan")}, "fc_mpa", "finite"),
        ({"fiber_strength_mpa": 1200}, "fiber_strength_mpa", "fibre_strength_mpa"),
        ({"fibre_shape": "crimped"}, "hooks", "crimped"),
        ({"plant_tests": [build_fields()]}, "plant_tests.0.fr1_mpa", "requires"),
    ],
)
def test_invalid_input_names_the_field(changes, field, message_part):
    with pytest.raises(InputError) as raised:
        build_mix(**changes)
    (detail,) = raised.value.problems
    assert detail["field"] == field
    assert message_part in detail["msg"]


def test_nominal_aspect_ratio_is_accepted_with_diameter():
    assert build_mix(aspect_ratio=65, fibre_diameter_mm=0.9).aspect_ratio == 65


def test_plain_concrete_has_no_residual_strength_and_no_class(sfrc_predictor):
    response = predict_response(sfrc_predictor, dosage_kg_m3=0)
    assert response["fr3_mpa"] == {"value": 0, "lower": 0, "upper": 0}
    assert response["mc2010_class"] is response["class_probability"] is None


def test_interval_widens_outside_the_domain(sfrc_predictor):
    responses = [predict_response(sfrc_predictor, fc_mpa=fc) for fc in (45, 110, 150, 200)]
    assert [response["in_domain"] for response in responses] == [True, False, False, False]
    assert np.all(np.diff([compute_relative_width(response) for response in responses]) > 0)
    assert list_diagnostics(responses[2])[0] == ("out_of_range", "fc_mpa")


def test_untested_combination_is_out_of_domain(sfrc_predictor):
    response = predict_response(
        sfrc_predictor, fc_mpa=90, fibre_length_mm=30, aspect_ratio=45, hooks=2
    )
    assert not response["in_domain"]
    assert response["diagnostics"][0]["code"] == "unusual_combination"
    assert compute_relative_width(response) > compute_relative_width(
        predict_response(sfrc_predictor)
    )


@pytest.mark.parametrize(
    ("fibre", "field"),
    [
        ({"hooks": 0}, "hooks"),
        ({"hooks": 0.5}, "hooks"),
        ({"hooks": 0, "fibre_shape": "straight"}, "fibre_shape"),
        ({"hooks": None, "fibre_shape": "crimped"}, "fibre_shape"),
    ],
)
@pytest.mark.parametrize("other_count", [0, 2])
def test_untested_shape_is_rejected(sfrc_predictor, fibre, field, other_count):
    with pytest.raises(InputError) as raised:
        sfrc_predictor.predict([*[build_mix()] * other_count, build_mix(**fibre)])
    assert raised.value.problems[0]["field"] == field


@pytest.mark.parametrize(("hooks", "wire_mpa"), [(1, 1200), (1.5, 1550), (2, 2300), (3, 2300)])
@pytest.mark.parametrize("length_mm", [30, 60])
def test_default_wire_depends_on_hooks_alone(sfrc_predictor, hooks, wire_mpa, length_mm):
    response = predict_response(
        sfrc_predictor, hooks=hooks, fibre_length_mm=length_mm, fibre_strength_mpa=None
    )
    assert response["inputs"]["fibre_strength_mpa"] == wire_mpa
    assert ("default_assumed", "fibre_strength_mpa") in list_diagnostics(response)


def test_absurd_strength_is_inadmissible(sfrc_predictor):
    extreme = {"fc_mpa": 200, "aspect_ratio": 200, "dosage_kg_m3": 400, "fibre_strength_mpa": 5000}
    response = predict_response(sfrc_predictor, **extreme)
    assert [each["name"] for each in response["checks"] if not each["passed"]] == [
        "strength_possible"
    ]
    assert not response["admissible"]
    assert response["diagnostics"][0]["severity"] == "error"


def test_plant_test_carries_its_beam_cov(sfrc_predictor):
    tests = [
        build_fields(fr1_mpa=5, fr3_mpa=5, beam_cov=0.31),
        build_fields(fr1_mpa=5, beam_cov=0.1),
    ]
    assert predict_response(sfrc_predictor, plant_tests=tests)["inputs"]["beam_cov"] == 0.31
    assert (
        predict_response(sfrc_predictor, plant_tests=tests, beam_cov=0.15)["inputs"]["beam_cov"]
        == 0.15
    )


@pytest.mark.parametrize("correlation", [-0.9, 0, 0.5, 0.95])
def test_bivariate_cdf_matches_scipy(correlation):
    limits = np.random.default_rng(0).normal(0, 2, (20, 2))
    normal = multivariate_normal(cov=[[1, correlation], [correlation, 1]], seed=0)
    actual = [compute_bivariate_cdf(*pair, correlation) for pair in limits]
    assert actual == pytest.approx(normal.cdf(limits), abs=2e-4)


def test_interval_ends_match_target_probability(sfrc_predictor):
    predictions = sfrc_predictor.predict([build_mix()])
    assert predictions.compute_target_probability(predictions.lower[0, 0], 0) == pytest.approx(0.95)
    assert predictions.compute_target_probability(0, predictions.upper[0, 2]) == pytest.approx(
        0.05, abs=1e-3
    )


def test_beam_cov_lowers_the_class_but_not_the_mean(sfrc_predictor):
    low_cov, high_cov = (predict_response(sfrc_predictor, beam_cov=cov) for cov in (0.1, 0.3))
    assert low_cov["fr1_mpa"] == high_cov["fr1_mpa"]
    assert float(low_cov["mc2010_class"][:-1]) > float(high_cov["mc2010_class"][:-1])


@pytest.mark.parametrize("changes", [{"fibre_length_mm": 10}, {"fc_mpa": 200, "aspect_ratio": 200}])
def test_distant_mix_has_no_class_or_law(sfrc_predictor, changes):
    (response,) = sfrc_predictor.predict_responses([build_mix(**changes)], ["tensile_laws"])
    assert (
        response["mc2010_class"]
        is response["class_probability"]
        is response["tensile_laws"]
        is None
    )
    assert ("class_withheld", None) in list_diagnostics(response)


def test_mix_just_outside_the_domain_has_a_class(sfrc_predictor):
    (response,) = sfrc_predictor.predict_responses([build_mix(fc_mpa=98, fibre_strength_mpa=2800)])
    assert not response["in_domain"]
    assert response["mc2010_class"]


@pytest.mark.parametrize("wire_mpa", [1100, 1600, 2300])
def test_strength_does_not_decrease_with_hooks(sfrc_predictor, wire_mpa):
    mixes = [build_mix(hooks=hooks, fibre_strength_mpa=wire_mpa) for hooks in (1, 1.5, 2)]
    assert np.diff(sfrc_predictor.predict(mixes).value, axis=0).min() > -0.01
