"""A series of beams, from its strengths to its class."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from fibrecast.core.errors import InputError
from fibrecast.materials.sfrc.beam import MAX_STRENGTH_MPA
from fibrecast.materials.sfrc.characterise import (
    EXAMPLE_BEAMS,
    MAX_BEAMS,
    Characterisation,
    Series,
    characterise_series,
    serialise_result,
)
from tests.support.beams import (
    RECORD_STRENGTHS,
    build_beams,
    build_record,
    get_codes,
    sample_record,
)

RESPONSE = TypeAdapter(Characterisation)


def characterise_beams(beams, **options):
    response = serialise_result(characterise_series(Series.parse({"beams": beams, **options})))
    assert RESPONSE.validate_json(json.dumps(response, allow_nan=False), strict=True) == response
    return response


def get_statuses(response):
    return [requirement["status"] for requirement in response["minimum_requirements"]]


def test_example_series_is_class_3b():
    beams = build_beams(*EXAMPLE_BEAMS)
    response = characterise_beams(beams)
    fr1 = response["strengths"]["fr1_mpa"]
    # 3.83 follows from the table's rounded kn of 2.18; the closed form's 2.1765 gives 3.837.
    assert (fr1["kn"], fr1["normal_mpa"], fr1["lognormal_mpa"]) == pytest.approx(
        (2.18, 3.83, 4.07), abs=0.01
    )
    assert (response["mc2010_class"], response["reason"], get_codes(response)) == ("3b", None, [])
    assert response["annex_l_class"]["name_without_cap"] == "3.5c"
    assert get_statuses(response) == ["not checked", "met"]
    design_mpa = response["tensile_laws"]["rigid_plastic"][1]["design_mpa"]
    assert design_mpa == pytest.approx(0.763, abs=1e-3)
    assert characterise_beams(beams, distribution="lognormal")["mc2010_class"] == "4c"


@pytest.mark.parametrize(("beam_count", "fr1k_mpa"), [(1, 2.674), (2, 2.985)])
def test_fewer_than_three_beams_require_known_cov(beam_count, fr1k_mpa):
    beams = build_beams((5, 5)) * beam_count
    response = characterise_beams(beams)
    assert response["mc2010_class"] is response["fr1k_mpa"] is response["tensile_laws"] is None
    assert "at least 3 beams, or known_cov" in response["reason"]
    assert characterise_beams(beams, known_cov=0.2)["fr1k_mpa"] == pytest.approx(fr1k_mpa, abs=1e-3)


def test_identical_beams_use_minimum_cov_and_reach_ratio_on_limit():
    response = characterise_beams(build_beams((3.0, 3.3)) * 6)
    fr1 = response["strengths"]["fr1_mpa"]
    assert (fr1["normal_mpa"], fr1["lognormal_mpa"]) == pytest.approx((2.347, 2.415), abs=1e-3)
    assert (response["mc2010_class"], get_codes(response)) == ("2d", ["cov_raised_to_minimum"])


@pytest.mark.parametrize(
    ("beams", "reason"),
    [
        ([{"fr1_mpa": 4}] * 3, "needs fr3_mpa"),
        (build_beams((2, 4), (5, 4.2), (8, 4.4)), "negative"),
        (build_beams((0, 0)) * 3, "no strength"),
        (build_beams((4, 0), *[(4, 4)] * 29), "no strength"),
        (build_beams((5, 2)) * 3, "lowest class"),
    ],
)
def test_missing_class_has_reason(beams, reason):
    response = characterise_beams(beams)
    assert response["mc2010_class"] is None
    assert reason in response["reason"]


def test_refuted_known_cov_is_not_used():
    beams = build_beams(*((value, value) for value in (2, 3, 4, 5, 8, 9)))
    refuted = characterise_beams(beams, known_cov=0.1)
    assert (refuted["fr1k_mpa"], get_codes(refuted)) == (0, ["known_cov_rejected"] * 2)
    # A CoV of 0.54 in six beams is compatible with 0.35: 5.167 × (1 − 1.777 × 0.35).
    accepted = characterise_beams(beams, known_cov=0.35)
    assert accepted["fr1k_mpa"] == pytest.approx(1.954, abs=1e-3)
    assert get_codes(accepted) == ["known_cov_exceeded"] * 2


@pytest.mark.parametrize(
    ("fr3_mpa", "expected_class", "status"),
    [((2.5, 2.6, 2.7), None, "not met"), ((4.7, 4.8, 4.9), "1.5b", "met")],
)
def test_scatter_of_fr1_does_not_raise_letter(fr3_mpa, expected_class, status):
    response = characterise_beams(build_beams(*zip((4.8, 6, 7.2), fr3_mpa, strict=True)))
    assert response["ratio"] > 0.85
    assert (response["mc2010_class"], get_statuses(response)[1]) == (expected_class, status)
    assert "letter_limited_by_means" in get_codes(response)


def test_scatter_of_fl_does_not_meet_requirement():
    beams = [{"fl_mpa": fl_mpa, "fr1_mpa": 2, "fr3_mpa": 2} for fl_mpa in (4, 5, 6, 7, 5, 6)]
    response = characterise_beams(beams)
    assert get_statuses(response) == ["not met", "met"]
    assert response["minimum_requirements"][0]["value"] == pytest.approx(2 / 5.5)


@pytest.mark.parametrize(("fr1_mpa", "is_withheld"), [(4.5, True), (5.5, False)])
def test_class_is_withheld_if_weakest_beam_has_no_fr3(fr1_mpa, is_withheld):
    response = characterise_beams([*build_beams(*EXAMPLE_BEAMS), {"fr1_mpa": fr1_mpa}])
    assert (response["fr3k_mpa"] is None) == (response["mc2010_class"] is None) == is_withheld
    assert get_codes(response, "error") == ["weakest_beam_incomplete"] * is_withheld


def test_names_and_diagnostics_identify_beams():
    beams = [{"name": "A", "f1_kn": 12.5, "width_mm": 100}, {"name": "B", "f1_kn": 12.5}]
    response = characterise_beams(beams)
    assert response["beams"] == [{"name": "A", "fr1_mpa": 6}, {"name": "B", "fr1_mpa": 4}]
    assert [(each["code"], each["field"]) for each in response["diagnostics"]] == [
        ("nonstandard_beam_size", "beams.0.width_mm"),
        ("beam_size_assumed", "beams"),
        ("beam_size_assumed", "beams"),
        ("beam_size_assumed", "beams.1.width_mm"),
    ]


@pytest.mark.parametrize(
    "beams", [[RECORD_STRENGTHS, build_record()], [{"name": "A", "fr1_mpa": 4}] * 2]
)
def test_duplicate_beams_are_reported(beams):
    assert get_codes(characterise_beams(beams), "warning") == ["duplicate_beams"]


def test_curve_is_thinned_and_keeps_peak_and_marked_loads():
    (curve,) = characterise_beams([RECORD_STRENGTHS, build_record(*sample_record(0.001))])["curves"]
    assert curve["beam_index"] == 1
    assert len(curve["load_kn"]) <= 162
    assert (max(curve["load_kn"]), curve["displacement_mm"][-1]) == (14, 4)
    assert [tuple(point.values()) for point in curve["points"]] == [
        ("fl_kn", 0.04, 14),
        ("f1_kn", 0.5, 12.5),
        ("f2_kn", 1.5, 13),
        ("f3_kn", 2.5, 12),
        ("f4_kn", 3.5, 11),
    ]


@pytest.mark.parametrize("beams", [[], [RECORD_STRENGTHS] * (MAX_BEAMS + 1), [0] * 100_000])
def test_invalid_beam_list_gives_one_error(beams):
    with pytest.raises(InputError, match=r"^beams") as raised:
        Series.parse({"beams": beams})
    assert len(raised.value.problems) == 1


@settings(deadline=None, derandomize=True, max_examples=150)
@given(
    st.lists(
        st.fixed_dictionaries(dict.fromkeys(RECORD_STRENGTHS, st.floats(0, MAX_STRENGTH_MPA))),
        min_size=1,
        max_size=5,
    ),
    st.none() | st.floats(0.05, 0.6),
    st.sampled_from(["lower", "normal", "lognormal"]),
)
def test_series_has_either_class_or_reason(beams, known_cov, distribution):
    response = characterise_beams(beams, known_cov=known_cov, distribution=distribution)
    assert bool(response["mc2010_class"]) != bool(response["reason"])
    for stage in response["strengths"].values():
        assert 0 <= (stage["characteristic_mpa"] or 0) <= stage["mean_mpa"]
