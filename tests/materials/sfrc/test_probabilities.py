"""The closed-form probabilities agree with sampling from the error model."""

import numpy as np
import pytest

from fibrecast.materials.sfrc.uncertainty import compute_ratio
from tests.support.mixes import build_mix

SAMPLE_COUNT = 200_000


def sample_strengths(predictor, predictions):
    """Draw fR1 to fR4 of the first mix of `predictions`."""
    rng, errors, parameters = np.random.default_rng(0), predictor.errors, predictor.parameters
    pairs = rng.multivariate_normal([0, 0], errors.between + errors.within, SAMPLE_COUNT)
    noise = rng.normal(0, parameters.blend_sd, (SAMPLE_COUNT, 4))
    pairs[rng.random(SAMPLE_COUNT) < predictions.rupture_probability, 1] -= errors.rupture_error
    return predictions.pull_out_mpa * compute_ratio(pairs @ np.array(parameters.blend).T + noise)


@pytest.mark.parametrize(
    "fractions", [(0.7, 0.7, 0), (0, 0, 0.6), (0.7, 0, 0.6), (0.7, 0.65, 0.62), (1, 1, 1)]
)
@pytest.mark.parametrize("fc_mpa", [45, 60])
def test_target_probability_is_joint(sfrc_predictor, fractions, fc_mpa):
    predictions = sfrc_predictor.predict([build_mix(fc_mpa=fc_mpa)])
    targets_mpa = predictions.value[0, [0, 2, 3]] * fractions
    samples = sample_strengths(sfrc_predictor, predictions)[:, [0, 2, 3]]
    expected = (samples >= targets_mpa).all(axis=1).mean()
    actual = predictions.compute_target_probability(*targets_mpa.tolist())
    assert expected - 0.015 < actual < expected + 0.004


def test_target_probability_accepts_columns(sfrc_predictor):
    mixes, fr4_targets_mpa = (
        [build_mix(), build_mix(dosage_kg_m3=50), build_mix(fc_mpa=110)],
        [3.0, 0.0, 2.0],
    )
    expected = [
        sfrc_predictor.predict([each]).compute_target_probability(3.0, 2.5, fr4_mpa)
        for each, fr4_mpa in zip(mixes, fr4_targets_mpa, strict=True)
    ]
    predictions = sfrc_predictor.predict(mixes)
    actual = predictions.compute_target_probability(3.0, 2.5, np.array(fr4_targets_mpa))
    assert actual == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("fc_mpa", "ductility_status"), [(45, "met"), (60, "uncertain")])
def test_requirement_probabilities(sfrc_predictor, fc_mpa, ductility_status):
    mixes = [build_mix(fc_mpa=fc_mpa, flk_mpa=6)]
    fr1_mpa, _, fr3_mpa, _ = sample_strengths(sfrc_predictor, sfrc_predictor.predict(mixes)).T
    strength, ductility = sfrc_predictor.predict_responses(mixes)[0]["minimum_requirements"]
    assert strength["probability"] == pytest.approx(np.mean(0.671 * fr1_mpa / 6 > 0.4), abs=0.005)
    assert ductility["probability"] == pytest.approx(np.mean(fr3_mpa > fr1_mpa / 2), abs=0.005)
    assert (strength["status"], ductility["status"]) == ("uncertain", ductility_status)


@pytest.mark.parametrize("fc_mpa", [45, 60, 70])
def test_intervals_hold_90_percent(sfrc_predictor, fc_mpa):
    predictions = sfrc_predictor.predict([build_mix(fc_mpa=fc_mpa)])
    samples = sample_strengths(sfrc_predictor, predictions)
    assert (samples < predictions.lower).mean(axis=0) == pytest.approx(0.05, abs=0.015)
    assert (samples > predictions.upper).mean(axis=0) == pytest.approx(0.05, abs=0.015)
