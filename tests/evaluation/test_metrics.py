"""The metrics, against values computed by hand."""

import numpy as np
import pytest

from fibrecast.evaluation.metrics import (
    compute_accuracy,
    compute_bootstrap_interval,
    compute_error_reduction,
    compute_scores,
)
from fibrecast.evaluation.protocol import define_bands

GROUPS = np.repeat(list("abcdefg"), [9, 1, 2, 5, 3, 3, 4])


def test_scores_are_serialised_under_stored_keys():
    scores = compute_scores(np.array([2.0, 3.0, 9.0]), np.array([1.0, 6.0, np.nan]))
    expected = {"n": 2, "mae": 2, "rmse": 5**0.5, "r2": 0.2, "mean": 1.25, "cov": 0.6, "aae": 0.75}
    assert scores.model_dump() == pytest.approx(expected)


def test_measured_zero_counts_in_errors_but_not_in_ratios():
    scores = compute_scores(np.array([2.0, 3.0]), np.array([0.0, 6.0]))
    assert (scores.mae, scores.ratio_mean) == (2.5, 0.5)


def test_accuracy_counts_misses_below_interval():
    value = np.array([1.0, 2.0, 3.0, 4.0, 5.0])
    measured = np.array([1, 1.5, 6, 0, np.nan])
    accuracy = compute_accuracy(np.array([value, value - 1, value + 1]), measured)
    assert (accuracy["n"], accuracy["coverage"], accuracy["below_interval"]) == (4, 0.5, 0.25)
    assert (accuracy["bias"], accuracy["median_ratio"]) == (0.375, 0.875)


def test_bootstrap_resamples_laboratories():
    values, groups = np.repeat([0.0, 1.0, 0.0, 1.0], 500)[:, None], np.repeat(list("abcd"), 500)
    assert compute_bootstrap_interval(values, groups, lambda mean: mean) == (0.5, 0, 1)


@pytest.mark.parametrize("metric", ["mae", "rmse"])
def test_half_error_is_reduction_of_half(metric):
    measured = np.arange(len(GROUPS), dtype=float)
    reduction = compute_error_reduction(measured + 1, measured - 2, measured, GROUPS, metric)
    assert reduction == pytest.approx((0.5, 0.5, 0.5))


def test_band_includes_lower_edge():
    bands = define_bands("Dosage", np.array, (15, 25)).classify([14.9, 15, 24.9, 25])
    assert bands == ["under 15", "15 to under 25", "15 to under 25", "25 or more"]
