"""The update of a prediction by `plant_tests`."""

import numpy as np
import pytest

from fibrecast.materials.sfrc.requests import MixRequest

MIX = {
    "fc_mpa": 45,
    "fibre_length_mm": 60,
    "aspect_ratio": 80,
    "dosage_kg_m3": 30,
    "fibre_strength_mpa": 1225,
}
DISTANT_MIX = MIX | {"fc_mpa": 25, "fibre_length_mm": 35, "aspect_ratio": 50}
LOGGED = {"n_series": 10, "n_beams": 60}


@pytest.fixture
def predict(sfrc_predictor):
    def predict_mix(mix, *tests):
        return sfrc_predictor.predict([MixRequest.parse(mix | {"plant_tests": list(tests)})])

    return predict_mix


@pytest.fixture
def build_test(predict):
    def build_scaled_test(mix, factor):
        fr1_mpa, _, fr3_mpa, _ = (factor * predict(mix).value[0]).tolist()
        return mix | {"fr1_mpa": fr1_mpa, "fr3_mpa": fr3_mpa}

    return build_scaled_test


def list_codes(predictions):
    return [diagnostic["code"] for diagnostic in predictions.diagnostics.to_list()]


def test_single_distant_series_gives_conjugate_posterior(sfrc_predictor, predict):
    variance = sfrc_predictor.model.variance_components["fr1_mpa"]
    gain = variance.between_sd**2 / variance.sd**2
    updated = predict(MIX, DISTANT_MIX | {"fr1_mpa": 1.2 * predict(DISTANT_MIX).value[0, 0]})
    assert updated.value[0, 0] / predict(MIX).value[0, 0] == pytest.approx(1.2**gain, rel=1e-3)
    expected_variance = variance.sd**2 - gain * variance.between_sd**2
    assert updated.sd[0] ** 2 == pytest.approx(expected_variance, rel=1e-3)


def test_weight_rises_with_similarity_and_beam_count(predict, build_test):
    query, other = MIX | {"dosage_kg_m3": 45}, build_test(MIX | {"fc_mpa": 30}, 1.3)
    tests = [build_test(MIX, 1.3)], [other], [other | {"n_beams": 1}], []
    similar, distant, single_beam, prior = (predict(query, *each).value[0, 0] for each in tests)
    assert 1.3 * prior > similar > distant > single_beam > prior


def test_n_series_counts_as_separately_listed_series(predict, build_test):
    test = build_test(MIX, 1.2)
    pooled, listed = predict(MIX, test | LOGGED), predict(MIX, *[test] * 10)
    assert pooled.value == pytest.approx(listed.value, rel=1e-4)


def test_loads_entered_as_strengths_do_not_raise_the_estimate(predict, build_test):
    updated = predict(MIX, build_test(MIX, 3.125))
    assert np.array_equal(updated.value, predict(MIX).value)
    assert "plant_test_implausible" in list_codes(updated)


def test_very_low_series_bounds_estimate(predict):
    updated = predict(MIX, MIX | {"fr1_mpa": 1.7, "fr3_mpa": 1.7})
    assert updated.lower[0, 0] < 1.7 < updated.value[0, 0] < 1.15 * 1.7
    assert updated.compute_target_probability(1.7, 0) < 0.85
    assert "plant_test_low" in list_codes(updated)


@pytest.mark.parametrize("factor", [0.4, 0.6, 1.5, 2.0])
def test_plant_far_from_the_model_gets_its_own_level(predict, build_test, factor):
    mixes = MIX, DISTANT_MIX, MIX | {"fc_mpa": 60, "aspect_ratio": 65}
    tests = [build_test(mix, factor) | LOGGED for mix in mixes]
    assert predict(MIX, *tests).value[0, 0] == pytest.approx(tests[0]["fr1_mpa"], rel=0.04)
    untested = MIX | {"fc_mpa": 35, "fibre_length_mm": 50, "aspect_ratio": 60}
    ratio = predict(untested, *tests).value[0, 0] / predict(untested).value[0, 0]
    assert ratio == pytest.approx(factor, rel=0.15)


def test_strong_mix_does_not_raise_a_weak_one_of_the_same_fibre(predict, build_test):
    weak, strong = build_test(MIX, 0.7), build_test(MIX | {"dosage_kg_m3": 50}, 1.2)
    updated = predict(MIX, weak | LOGGED, strong | LOGGED)
    assert updated.value[0, 0] < 1.03 * weak["fr1_mpa"]


def test_low_fr4_bounds_the_estimate_of_fr4_alone(predict, build_test):
    test = build_test(MIX, 1) | LOGGED
    fr4_mpa = 0.7 * predict(MIX).value[0, 3]
    updated = predict(MIX, test | {"fr4_mpa": fr4_mpa})
    assert updated.value[0, 3] == pytest.approx(fr4_mpa, rel=0.06)
    assert updated.value[0, :3] == pytest.approx(predict(MIX, test).value[0, :3])


@pytest.mark.parametrize("seed", range(10))
def test_strength_rises_with_dosage_given_any_tests(sfrc_predictor, build_test, seed):
    rng = np.random.default_rng(seed)
    tests = [build_test(MIX | {"dosage_kg_m3": dosage}, 1) | LOGGED for dosage in (20, 35, 60)]
    for test in tests:
        test["fr1_mpa"] *= rng.uniform(0.4, 1.6)
        test["fr3_mpa"] *= rng.uniform(0.4, 1.6)
    mix = MixRequest.parse(MIX | {"plant_tests": tests})
    sweep = [mix.replace_fields({"dosage_kg_m3": float(dosage)}) for dosage in range(5, 120)]
    assert np.diff(sfrc_predictor.predict(sweep).value, axis=0).min() > 0
