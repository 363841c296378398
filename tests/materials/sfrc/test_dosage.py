"""The dosage search, its trial plan and its comparison of fibres."""

from statistics import NormalDist

import numpy as np
import pytest
from pydantic import TypeAdapter

from fibrecast.core.errors import InputError
from fibrecast.materials.sfrc.dosage import DOSAGE, DosageRequest, DosageResponse, find_dosage
from fibrecast.materials.sfrc.fibre_comparison import (
    compute_minimum_probabilities,
    sample_required_dosages,
)
from fibrecast.materials.sfrc.requests import MixRequest
from fibrecast.materials.sfrc.trial_plan import plan_trial_mixes

FIBRE = {"fibre_length_mm": 60, "aspect_ratio": 80, "fibre_strength_mpa": 1225}
MIX = {"fc_mpa": 45, **FIBRE}
STRONG_FIBRE = {"fibre_length_mm": 60, "aspect_ratio": 65, "hooks": 2, "fibre_strength_mpa": 2300}
SHORT_FIBRE = {"fibre_length_mm": 35, "aspect_ratio": 65, "fibre_strength_mpa": 1100}


@pytest.fixture
def search(sfrc_predictor):
    def search_dosage(**changes):
        request = ({"fc_mpa": 45} if "fibres" in changes else MIX) | changes
        return find_dosage(sfrc_predictor, DosageRequest.parse(request))

    return search_dosage


def predict_dosages(predictor, dosages_kg_m3, **changes):
    mixes = [MixRequest.parse(MIX | changes | {"dosage_kg_m3": each}) for each in dosages_kg_m3]
    return predictor.predict(mixes)


def list_codes(response):
    return [diagnostic["code"] for diagnostic in response["diagnostics"]]


@pytest.mark.parametrize("seed", range(15))
def test_dosage_is_the_minimum_that_meets_the_target(sfrc_predictor, search, seed):
    rng = np.random.default_rng(seed)
    test = MIX | {"dosage_kg_m3": 30, "fr1_mpa": rng.uniform(3, 6)}
    changes = {
        "fc_mpa": rng.uniform(25, 70),
        "fibre_length_mm": rng.uniform(35, 60),
        "aspect_ratio": rng.uniform(50, 80),
        "plant_tests": [test] if seed % 2 else None,
    }
    fr1k, fr3k, confidence = rng.uniform(1, 5), rng.uniform(1, 5), rng.uniform(0.6, 0.95)
    response = search(target_fr1k_mpa=fr1k, target_fr3k_mpa=fr3k, confidence=confidence, **changes)
    grid = np.arange(response["grid"]["from_kg_m3"], response["grid"]["to_kg_m3"] + 1).tolist()
    predictions = predict_dosages(sfrc_predictor, grid, **changes)
    means_mpa = np.array([fr1k, fr3k]) / (1 - 1.6448536 * 0.2)
    probabilities = predictions.compute_target_probability(*means_mpa) * predictions.in_domain
    by_dosage = dict(zip(grid, probabilities, strict=True))
    for name, level in ("dosage_kg_m3", confidence), ("even_odds_dosage_kg_m3", 0.5):
        assert response[name] == next((each for each in grid if by_dosage[each] >= level), None)
    assert (response["reason"] is None) == (response["dosage_kg_m3"] is not None)
    for trial in response["trial_mixes"]:
        assert trial["probability"] == pytest.approx(by_dosage[trial["dosage_kg_m3"]], abs=1e-3)


@pytest.mark.parametrize(("field", "stage"), [("target_fr1_mpa", 0), ("target_fr4_mpa", 3)])
def test_95_percent_dosage_puts_the_lower_bound_at_the_target(sfrc_predictor, search, field, stage):
    dosage = search(**{field: 3}, fc_mpa=35, confidence=0.95)["dosage_kg_m3"]
    lower = predict_dosages(sfrc_predictor, [dosage - 2, dosage + 1], fc_mpa=35).lower[:, stage]
    assert lower[0] < 3 <= lower[1]


def test_fr4_target_adds_to_the_other_targets(search):
    alone, both = search(target_fr1_mpa=4), search(target_fr1_mpa=4, target_fr4_mpa=3.5)
    assert both["dosage_kg_m3"] > alone["dosage_kg_m3"]
    assert both["targets"] == {"fr1_mpa": 4, "fr4_mpa": 3.5}


def test_example_response(sfrc_predictor):
    response = find_dosage(sfrc_predictor, DosageRequest.parse(DOSAGE.example))
    TypeAdapter(DosageResponse).validate_python(response, extra="forbid")
    best = response["options"][0]
    dosages = [option["dosage_kg_m3"] or np.inf for option in response["options"]]
    assert dosages == sorted(dosages)
    assert response["dosage_kg_m3"] == dosages[0] > response["even_odds_dosage_kg_m3"]
    assert best["name"] == DOSAGE.example["fibres"][best["fibre_index"]]["name"]
    assert response["target"] == "fR1k ≥ 4 MPa and fR3k ≥ 3.6 MPa"
    assert response["targets"] == {"fr1k_mpa": 4, "fr3k_mpa": 3.6}
    assert response["tensile_laws"]["rigid_plastic"][0]["design_mpa"] == pytest.approx(0.8)
    low, _, high = (trial["dosage_kg_m3"] for trial in response["trial_mixes"])
    assert low < response["even_odds_dosage_kg_m3"] < high < response["dosage_kg_m3"]


@pytest.mark.parametrize(
    ("median_kg_m3", "expected_kg_m3"),
    [(50, [40, 50, 65]), (12, [10, 15]), (3, [10, 15]), (100, [80, 85, 90]), (200, [])],
)
def test_trial_mixes_are_batchable_and_enclose_the_quartiles(median_kg_m3, expected_kg_m3):
    dosages = np.arange(8.0, 93)
    cdf = NormalDist(np.log(median_kg_m3), 0.3).cdf
    trials = plan_trial_mixes(dosages, np.array([cdf(np.log(dosage)) for dosage in dosages]))
    assert [trial["dosage_kg_m3"] for trial in trials] == expected_kg_m3


def test_trial_plan_remains_if_no_dosage_reaches_the_confidence(search):
    response = search(target_fr1k_mpa=6, confidence=0.999)
    assert response["dosage_kg_m3"] is None
    assert len(response["trial_mixes"]) == 3


def test_dosage_above_most_similar_tests_is_flagged_unless_the_plant_has_cast_it(search):
    response = search(target_fr1k_mpa=4.5)
    assert response["dosage_kg_m3"] > response["options"][0]["typical_max_dosage_kg_m3"]
    assert "dosage_above_typical" in list_codes(response)
    assert "dosage_above_typical" not in list_codes(search(target_fr1k_mpa=1.5))
    tested = search(target_fr1k_mpa=4.5, plant_tests=[MIX | {"dosage_kg_m3": 110, "fr1_mpa": 10}])
    assert tested["dosage_kg_m3"] > tested["options"][0]["typical_max_dosage_kg_m3"]
    assert "dosage_above_typical" not in list_codes(tested)


def test_fibre_that_misses_the_letter_gets_no_dosage(search):
    response = search(target_class="3e")
    assert (response["dosage_kg_m3"], response["even_odds_dosage_kg_m3"]) == (None, None)
    assert response["trial_mixes"] == []
    assert list_codes(response)[0] == "class_letter_missed"
    assert "target_fr1k_mpa=3 and target_fr3k_mpa=3.9" in response["reason"]
    assert search(target_fr1k_mpa=3, target_fr3k_mpa=3.9)["dosage_kg_m3"]


@pytest.mark.parametrize("fc_mpa", [30, 45, 60, 75])
@pytest.mark.parametrize("target_class", ["2b", "4c", "2d"])
def test_dosage_reaches_target_letter(search, fc_mpa, target_class):
    fibres = [FIBRE, STRONG_FIBRE, SHORT_FIBRE]
    for option in search(fibres=fibres, fc_mpa=fc_mpa, target_class=target_class)["options"]:
        if option["dosage_kg_m3"]:
            assert option["prediction"]["mc2010_class"][-1] >= target_class[-1]
            assert option["letter_probability"] > 0.3
        elif "class_letter_missed" in list_codes(option) and not option["trial_mixes"]:
            assert (option["rank"], option["min_steel_probability"]) == (None, 0)


def test_fibre_that_is_expected_to_break_gets_no_class_dosage(search):
    response = search(fc_mpa=75, target_class="2b")
    assert (response["dosage_kg_m3"], response["trial_mixes"]) == (None, [])
    assert {"class_letter_missed", "fibre_rupture_risk"} <= set(list_codes(response))


def test_trials_for_a_class_do_not_offset_a_rupture_risk_with_more_fibre(search):
    response = search(fc_mpa=58, target_class="4b")
    assert "fibre_rupture_risk" in list_codes(response)
    assert response["trial_mixes"][-1]["dosage_kg_m3"] < 1.5 * response["even_odds_dosage_kg_m3"]


def test_price_ranks_fibres_and_a_small_difference_is_a_tie(search):
    prices = {"high": 3.0, "low": 1.0, "near": 1.05}
    fibres = [FIBRE | {"name": name, "price_per_kg": price} for name, price in prices.items()]
    options = search(target_class="2b", fibres=fibres, rank_by="price")["options"]
    assert [(each["name"], each["rank"]) for each in options] == [
        ("low", 1),
        ("near", 1),
        ("high", 3),
    ]
    # The fibres are identical, so the lowest price is certain and the steel is a three-way tie.
    assert [each["min_cost_probability"] for each in options] == [1, 0, 0]
    assert [each["min_steel_probability"] for each in options] == [0.333] * 3


def test_price_below_half_a_cent_per_m3_ranks_first(search):
    fibres = [FIBRE | {"price_per_kg": price} for price in (1.0, 1e-4)]
    best, _ = search(target_class="1a", fibres=fibres, rank_by="price")["options"]
    assert (best["fibre_index"], best["rank"]) == (1, 1)
    assert best["price_per_m3"] == pytest.approx(1e-4 * best["dosage_kg_m3"])


def test_min_steel_probability_follows_the_dosages(search):
    first, second = search(target_fr3k_mpa=3, fibres=[SHORT_FIBRE, STRONG_FIBRE])["options"]
    assert first["fibre_index"] == 1
    assert 0.6 < first["min_steel_probability"] < 1
    assert first["min_steel_probability"] + second["min_steel_probability"] == pytest.approx(
        1, abs=2e-3
    )
    assert first["min_cost_probability"] is None


def test_minimum_probability_matches_the_closed_form_for_two_lognormals():
    dosages, correlation = np.arange(5.0, 400), 0.4
    curves = [
        (dosages, np.array([NormalDist(np.log(median), 0.3).cdf(x) for x in np.log(dosages)]))
        for median in (40, 50)
    ]
    samples = sample_required_dosages(curves, np.array([[1, correlation], [correlation, 1]]))
    expected = NormalDist().cdf(np.log(50 / 40) / (0.3 * np.sqrt(2 - 2 * correlation)))
    assert compute_minimum_probabilities(samples)[0] == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"target_fr1k_mpa": 12, "fc_mpa": 25}, "confidence_not_reached"),
        ({"target_class": "1a", "fc_mpa": 160}, "no_dosage_in_domain"),
    ],
)
def test_missing_dosage_has_a_reason(search, changes, code):
    response = search(**changes)
    assert response["dosage_kg_m3"] is None
    assert list_codes(response)[0] == code
    assert response["reason"] == response["warnings"][0]


def test_missed_minimum_requirement_is_reported(search):
    response = search(target_class="1a", flk_mpa=9)
    assert response["dosage_kg_m3"]
    assert "requirement_not_met" in list_codes(response)


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({}, "target_class"),
        ({"target_class": "4f"}, "target_class"),
        ({"target_class": "4c", "confidence": 90}, "confidence"),
        ({"target_class": "4c", "rank_by": "price"}, "rank_by"),
        ({"target_class": "4c", "fibres": [FIBRE], "hooks": 1}, "hooks"),
        ({"target_class": "4c", "fibre_shape": "twisted"}, "fibre_shape"),
        (
            {"target_class": "4c", "fibres": [FIBRE, FIBRE | {"fibre_shape": "twisted"}]},
            "fibres.1.fibre_shape",
        ),
    ],
)
def test_invalid_search_is_rejected(search, changes, field):
    with pytest.raises(InputError) as caught:
        search(**changes)
    assert caught.value.problems[0]["field"] == field
