"""A version is a regression only if it is worse beyond the bootstrap's noise."""

from dataclasses import replace

import numpy as np
import pytest

from fibrecast.evaluation.frp import PROTOCOL
from fibrecast.storage.store import BUNDLED_STORE, Store
from fibrecast.training.promotion import compare_versions


def replace_tests(predictor, tests):
    return type(predictor)(replace(predictor.model, tests=tests))


def scale_held_out_errors(predictor, get_factor):
    """Return `predictor` with each held-out strength error multiplied by `get_factor(test)`."""
    tests = []
    for test in predictor.model.tests:
        measured = test.measured["strength_ratio"]
        error = get_factor(test) * (test.held_out["strength_ratio"] - measured)
        held_out = test.held_out | {"strength_ratio": measured + error}
        tests.append(test.model_copy(update={"held_out": held_out}))
    return replace_tests(predictor, tests)


def test_version_is_compared_on_its_held_out_predictions(frp_predictor):
    scores = Store(BUNDLED_STORE).load_version("frp").manifest.validation["scores"]
    for comparison in compare_versions(PROTOCOL, frp_predictor, frp_predictor):
        assert not comparison.is_regression
        assert comparison.series_count == scores[comparison.target]["n"]
        assert comparison.new_error == pytest.approx(scores[comparison.target]["rmse"], abs=1e-4)


def test_higher_error_within_noise_is_not_regression(frp_predictor):
    new = scale_held_out_errors(frp_predictor, lambda test: 1.3 if test.group < "m" else 0.98)
    strength, _ = compare_versions(PROTOCOL, new, frp_predictor)
    assert strength.new_error > 1.02 * strength.current_error
    assert not strength.is_regression


def test_higher_error_in_every_laboratory_is_regression(frp_predictor):
    new = scale_held_out_errors(frp_predictor, lambda test: 1.2)
    strength, strain = compare_versions(PROTOCOL, new, frp_predictor)
    assert strength.error_reduction == pytest.approx(np.full(3, -0.2))
    assert (strength.is_regression, strain.is_regression) == (True, False)


def test_smaller_table_is_scored_on_series_of_both(frp_predictor):
    tests = frp_predictor.model.tests
    strength, _ = compare_versions(PROTOCOL, replace_tests(frp_predictor, tests[:9]), frp_predictor)
    assert strength.series_count == len(tests)
