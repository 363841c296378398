"""The concrete type is learned where a simulated table supports it, and is 0 elsewhere."""

import numpy as np
import pytest

from fibrecast.materials.sfrc import features
from fibrecast.materials.sfrc.predictor import SfrcPredictor
from fibrecast.training.sfrc.concrete_types import fit_type_effects
from fibrecast.training.sfrc.trainer import SfrcTrainer
from tests.support.mixes import build_fields, build_mix
from tests.support.sfrc_tables import compute_mean_mpa, simulate_dataset

MIX = {"fc_mpa": 40, "fibre_length_mm": 50, "aspect_ratio": 65, "fibre_strength_mpa": 1200}


def train_predictor(data):
    trainer = SfrcTrainer(quick=True)
    fitted = trainer.fit(data, seed=0)
    variance_components = trainer.calibrate(data, fitted.held_out)
    return SfrcPredictor(trainer.assemble_model(data, fitted, variance_components))


def predict_by_type(predictor, **changes):
    mixes = [build_mix(**MIX, concrete_type=name, **changes) for name in ("CC", "SCC", None, "HSC")]
    return predictor.predict(mixes).value[:, ::2]


def fit_effects(data):
    """Fit on the residuals of the simulation's own mean, in place of a network's."""
    covariates = np.log(features.build_physical_matrix(data.items))
    types = np.array([item.concrete_type for item in data.items])
    ratios = data.measured[:, ::2] / [[compute_mean_mpa(item)] for item in data.items]
    return fit_type_effects(types, data.groups, covariates, np.log(ratios))


@pytest.fixture(scope="module")
def predictor_with_effect():
    return train_predictor(simulate_dataset(0, scc_factors=(1.2, 1.35)))


def test_supported_effect_reaches_predictions(predictor_with_effect):
    conventional, scc, unstated, untested = predict_by_type(predictor_with_effect)
    assert scc / conventional == pytest.approx([1.2, 1.35], abs=0.06)
    assert (conventional < unstated).all()
    assert (unstated < scc).all()
    assert untested == pytest.approx(unstated)


def test_plant_test_is_compared_with_its_own_type(predictor_with_effect):
    expected = predict_by_type(predictor_with_effect)
    fr1_mpa, fr3_mpa = expected[1].tolist()
    test = build_fields(**MIX, concrete_type="SCC", fr1_mpa=fr1_mpa, fr3_mpa=fr3_mpa)
    actual = predict_by_type(predictor_with_effect, plant_tests=[test])
    assert actual == pytest.approx(expected, rel=1e-3)


def test_unsupported_effect_is_exactly_zero():
    predictor = train_predictor(simulate_dataset(0))
    assert predictor.parameters.concrete_type_effects == {}
    assert np.ptp(predict_by_type(predictor), axis=0).max() < 1e-5


def test_detection_rates_over_many_tables():
    seeds = range(20)
    assert not any(fit_effects(simulate_dataset(seed)) for seed in seeds)
    assert all(fit_effects(simulate_dataset(seed, scc_factors=(1.2, 1.2))) for seed in seeds)


def test_effect_in_one_laboratory_is_not_learned():
    data = simulate_dataset(0, scc_factors=(1.5, 1.5), scc_laboratory_count=1)
    assert "SCC" not in fit_effects(data)


def test_bundled_version_has_no_effect(sfrc_predictor):
    assert np.ptp(predict_by_type(sfrc_predictor), axis=0).max() < 1e-5
