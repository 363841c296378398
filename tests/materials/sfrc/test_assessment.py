"""A series against its target and its mix."""

import json

import pytest
from pydantic import TypeAdapter

import fibrecast
from fibrecast.materials.sfrc.assessment import CHARACTERISE, SeriesResponse
from tests.support.beams import build_beams, get_codes

BEAMS, MIX = CHARACTERISE.example["beams"], CHARACTERISE.example["mix"]
FIBRE_AND_CONCRETE = {name: value for name, value in MIX.items() if name != "dosage_kg_m3"}
RESPONSE = TypeAdapter(SeriesResponse)


def assess_beams(beams=BEAMS, **fields):
    response = fibrecast.characterise({"beams": beams, **fields})
    assert RESPONSE.validate_json(json.dumps(response, allow_nan=False), strict=True)
    return response


def build_equal_beams(*strengths_mpa):
    return build_beams(*zip(strengths_mpa, strengths_mpa, strict=True))


@pytest.mark.parametrize(
    ("beams", "target", "expected"),
    [
        (BEAMS, {"target_class": "3b"}, True),
        (BEAMS, {"target_class": "4b"}, False),
        (BEAMS, {"target_class": "3c"}, False),  # fR3k exceeds 0.9 × 3 MPa, but the letter is b.
        (BEAMS, {"target_fr1k_mpa": 3.8, "target_fr3_mpa": 5.4}, True),
        (BEAMS, {"target_fr1k_mpa": 3.8, "target_fr3_mpa": 5.5}, False),
        (BEAMS, {"target_fr4_mpa": 1}, None),
        (BEAMS[:2], {"target_class": "3b"}, None),
    ],
)
def test_target_is_checked_without_mix(beams, target, expected):
    response = assess_beams(beams, **target)
    assert response["target_met"] is expected
    assert "dosage" not in response


def test_target_checks_are_numeric():
    checks = assess_beams(target_class="4b")["target_checks"]
    assert [(check["name"], check["minimum"], check["met"]) for check in checks] == [
        ("fr1k_mpa", 4, False),
        ("fr3k_mpa", 2.8, True),
        ("ratio", 0.7, True),
    ]
    assert [check["value"] for check in checks] == pytest.approx([3.84, 3.43, 0.895], abs=0.01)


def test_near_miss_requires_more_fibre():
    response = assess_beams(mix=MIX, target_class="4b")
    means = {"fr1_mpa": 5.667, "fr3_mpa": 5.417}
    assert response["plant_test"] == MIX | means | {"n_beams": 6, "beam_cov": 0.2}
    assert 30 < response["dosage"]["even_odds_dosage_kg_m3"] < response["dosage"]["dosage_kg_m3"]
    assert response["expected"]["fr1_mpa"] == fibrecast.predict("sfrc", MIX)["fr1_mpa"]


@pytest.mark.parametrize(
    ("target", "extra_strengths"),
    [
        ({"target_class": "4b"}, [{"fr4_mpa": 4}, {}, {}, {}, {}, {}]),
        ({"target_class": "4b"}, [{"fr2_mpa": value} for value in (0, 9, 2, 8, 1, 7)]),
        ({"target_fr1k_mpa": 4}, [{"fr3_mpa": value} for value in (0, 9, 2, 8, 1, 7)]),
    ],
)
def test_untargeted_strengths_do_not_change_dosage(target, extra_strengths):
    beams = [beam | extra for beam, extra in zip(BEAMS, extra_strengths, strict=True)]
    expected = assess_beams(mix=MIX, **target)["dosage"]
    assert expected["dosage_kg_m3"]
    assert assess_beams(beams, mix=MIX, **target)["dosage"] == expected


def test_plant_test_carries_scatter_to_later_requests():
    beams = build_equal_beams(*(3.4, 5.5, 7.6) * 4)
    response = assess_beams(beams, mix=MIX, target_class="3b")
    plant_tests = [response["plant_test"]]
    assert response["plant_test"]["beam_cov"] == pytest.approx(0.326)
    search = fibrecast.dosage(
        FIBRE_AND_CONCRETE | {"target_class": "3b", "plant_tests": plant_tests}
    )
    assert search["dosage_kg_m3"] == response["dosage"]["dosage_kg_m3"] > 30


def test_earlier_plant_tests_inform_expectation_and_search():
    plant_tests = [MIX | {"fr1_mpa": 3.5, "fr3_mpa": 3.4}] * 3
    alone, informed = (
        assess_beams(mix=MIX, target_class="4b", plant_tests=tests) for tests in (None, plant_tests)
    )
    assert informed["expected"]["fr1_mpa"]["value"] < alone["expected"]["fr1_mpa"]["value"]
    assert informed["dosage"]["even_odds_dosage_kg_m3"] > alone["dosage"]["even_odds_dosage_kg_m3"]


def test_refuted_known_cov_does_not_lower_dosage():
    refuted, estimated = (
        assess_beams(mix=MIX, target_class="4b", known_cov=cov) for cov in (0.05, None)
    )
    assert refuted["dosage"] == estimated["dosage"]


@pytest.mark.parametrize(
    ("beams", "fields"),
    [
        pytest.param([*BEAMS[:5], {"fr1_mpa": 5.3, "fr3_mpa": 0}], {}, id="broken beam"),
        pytest.param([*BEAMS * 5, {"fr1_mpa": 5.3, "fr3_mpa": 0}], {}, id="one broken in 31"),
        pytest.param(build_equal_beams(1, 2, 5, 9), {}, id="wide scatter"),
        pytest.param([{"fl_mpa": 4}], {}, id="no residual strength"),
        pytest.param(BEAMS, {"mix": MIX | {"dosage_kg_m3": 0}}, id="plain concrete"),
    ],
)
def test_unusable_series_keeps_statistics_and_explains_dosage(beams, fields):
    response = assess_beams(beams, **{"mix": MIX, "target_class": "4b"} | fields)
    assert response["strengths"] == assess_beams(beams)["strengths"]
    assert response["plant_test"] is response["dosage"]["dosage_kg_m3"] is None
    assert response["dosage"]["reason"]
    assert get_codes(response, "error") == ["plant_test_withheld", "dosage_withheld"]


def test_missed_target_never_gets_lower_dosage():
    response = assess_beams(build_equal_beams(4.4, 5.6, 6.8), mix=MIX, target_class="2b")
    assert (response["target_met"], response["dosage"]["dosage_kg_m3"]) == (False, None)
    assert get_codes(response, "error") == ["dosage_withheld"]


def test_met_target_reports_higher_dosage():
    response = assess_beams(build_equal_beams(*(5.5, 5.6, 5.7) * 2), mix=MIX, target_class="4b")
    assert response["target_met"]
    assert get_codes(response, "warning") == ["dosage_above_tested"]


def test_loads_entered_as_strengths_get_no_class():
    beams = [{name: value / 0.32 for name, value in beam.items()} for beam in BEAMS]
    response = assess_beams(beams, mix=MIX, target_class="4b", target_fr1_mpa=5)
    for name in "mc2010_class", "fr1k_mpa", "tensile_laws", "target_met", "plant_test":
        assert response[name] is None
    assert get_codes(response, "error")[0] == "implausible_strengths"


@pytest.mark.parametrize(
    ("field", "value", "mix", "expected"),
    [
        ("fr1_mpa", 16, None, True),
        ("fr1_mpa", 16, MIX | {"fc_mpa": 150}, True),
        ("fr1_mpa", 11, None, False),
        ("f1_kn", 50, None, False),
    ],
)
def test_strength_as_high_as_a_load_is_reported_without_an_estimate(field, value, mix, expected):
    beams = [{field: value + change, field.replace("1", "3"): value} for change in (-0.5, 0, 0.5)]
    response = assess_beams(beams, mix=mix)
    assert ("strengths_above_expected" in get_codes(response, "warning")) == expected
    assert response["mc2010_class"] is not None


def test_strong_series_keeps_its_class_and_dosage():
    mean_mpa = 2.3 * fibrecast.predict("sfrc", MIX)["fr1_mpa"]["value"]
    beams = build_equal_beams(*(mean_mpa - 0.5, mean_mpa + 0.5) * 3)
    response = assess_beams(beams, mix=MIX, target_class="4b")
    assert response["mc2010_class"] == assess_beams(beams)["mc2010_class"] is not None
    assert response["dosage"]["dosage_kg_m3"] is not None
    assert "strengths_above_expected" in get_codes(response, "warning")


def test_unsupported_fibre_shape_names_field_of_mix():
    with pytest.raises(fibrecast.InputError, match=r"^mix\.fibre_shape: "):
        assess_beams(mix=MIX | {"hooks": 0, "fibre_shape": "crimped"})
