"""The constraints hold for any weights, and each check detects a model that violates its rule."""

from dataclasses import replace

import numpy as np
import pytest

from fibrecast.materials.sfrc import features
from fibrecast.materials.sfrc.predictor import SfrcPredictor
from fibrecast.materials.sfrc.requests import MixRequest
from fibrecast.training.sfrc.network import build_hard_pinn
from tests.support.mixes import build_fields, build_mix, draw_mix_fields

DOSAGES = [0, *np.geomspace(3, 400, 24).clip(3, 400).tolist()]


def replace_network(sfrc_predictor, inference_function, **parameters):
    parameters = {**sfrc_predictor.model.parameters, **parameters}
    return SfrcPredictor(
        replace(sfrc_predictor.model, inference_function=inference_function, parameters=parameters)
    )


def assert_admissible_everywhere(sfrc_predictor, rng, **extra):
    mixes = [draw_mix_fields(rng) | extra for _ in range(150)]
    items = [MixRequest.parse(m | {"dosage_kg_m3": dosage}) for m in mixes for dosage in DOSAGES]
    predictions = sfrc_predictor.predict(items)
    swept = predictions.value.reshape(len(mixes), len(DOSAGES), 4)
    assert (swept[:, 0] == 0).all()
    assert (swept >= 0).all()
    assert (np.diff(swept, axis=1) >= -1e-6 * swept[:, 1:].max(axis=2, keepdims=True)).all()
    assert (
        (predictions.lower >= 0)
        & (predictions.lower <= predictions.value)
        & (predictions.value <= predictions.upper)
    ).all()
    return predictions


def test_bundled_model_is_admissible_for_all_valid_inputs(sfrc_predictor):
    assert (
        assert_admissible_everywhere(sfrc_predictor, np.random.default_rng(0)).passed[:, :3].all()
    )


@pytest.mark.parametrize(("fr1_mpa", "fr3_mpa"), [(9, 0.5), (0.5, 12)])
def test_plant_tests_preserve_the_constraints(sfrc_predictor, fr1_mpa, fr3_mpa):
    tests = [build_fields(fr1_mpa=fr1_mpa, fr3_mpa=fr3_mpa)]
    predictions = assert_admissible_everywhere(
        sfrc_predictor, np.random.default_rng(1), plant_tests=tests
    )
    assert predictions.passed[:, :3].all()


@pytest.mark.parametrize("weight_sd", [0.1, 0.3, 1, 3, 10])
def test_random_weights_are_admissible(sfrc_predictor, weight_sd):
    rng, network = np.random.default_rng(2), build_hard_pinn()
    for variable in network.trainable_variables:
        variable.assign(rng.normal(0, weight_sd, variable.shape))
    confine = network.get_layer("confine")
    confine.low.assign(np.full(confine.low.shape, -10))
    confine.high.assign(np.full(confine.high.shape, 10))
    bound = float(network.get_layer("step").beta)
    untrained = replace_network(sfrc_predictor, lambda x: network(x).numpy(), step_bound_mpa=bound)
    value = assert_admissible_everywhere(untrained, rng).value
    assert (np.abs(np.diff(value)) <= bound + 1e-6 * value.max(axis=1, keepdims=True)).all()


@pytest.mark.parametrize(
    ("check", "inference_function"),
    [
        ("non_negative", lambda x: np.tile(x[:, :1] / 100 - 1, 4)),
        ("bounded_steps", lambda x: x[:, :1] * np.float32([0.1, 0.1, 0.3, 0.3])),
        ("rises_with_dosage", lambda x: np.tile(100 / (1 + x[:, :1]), 4)),
        ("strength_possible", lambda x: np.tile(x[:, :1], 4)),
    ],
)
def test_check_fails_for_a_violating_model(sfrc_predictor, check, inference_function):
    response = replace_network(sfrc_predictor, inference_function).predict_responses(
        [build_mix()], ["tensile_laws"]
    )[0]
    assert [each["name"] for each in response["checks"] if not each["passed"]] == [check]
    assert not response["admissible"]
    assert response["mc2010_class"] is None
    assert response["tensile_laws"] is None


def test_backbone_inputs_are_independent_of_dosage():
    inputs = features.build_network_inputs(
        features.build_physical_matrix([build_mix(), build_mix(dosage_kg_m3=90)])
    )
    assert np.flatnonzero(inputs[0] != inputs[1]).tolist() == [0]
