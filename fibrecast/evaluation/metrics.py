"""Scores of predictions against tests, and bootstrap intervals that resample laboratories."""

from collections.abc import Callable
from typing import Annotated, NamedTuple, TypedDict

import numpy as np
from pydantic import Field

from fibrecast.core.arrays import Flags, Floats, Labels
from fibrecast.core.stored_record import StoredRecord
from fibrecast.storage.manifest import Metric

RESAMPLE_COUNT = 2000


class Scores(StoredRecord):
    """Errors of point predictions. Each ratio is prediction / test, as in the source papers."""

    count: Annotated[int, Field(alias="n")]
    mae: float
    rmse: float
    r2: float | None
    ratio_mean: Annotated[float | None, Field(alias="mean")]
    ratio_cov: Annotated[float | None, Field(alias="cov")]
    # The average absolute error: the mean of |ratio − 1|.
    aae: float | None

    def get_error(self, metric: Metric) -> float:
        """Return `mae` or `rmse`."""
        return self.mae if metric == "mae" else self.rmse


class Errors(TypedDict):
    """Error and bias over `n` series. Over-prediction gives `bias` > 0 and `median_ratio` < 1."""

    n: int
    mae: float
    rmse: float
    r2: float | None
    # The mean of prediction − test.
    bias: float
    # The median of test / prediction.
    median_ratio: float | None


class Accuracy(Errors):
    """`Errors`, with the fractions of the tests inside and below their 90% interval."""

    coverage: float
    below_interval: float


class BootstrapEstimate(NamedTuple):
    """A statistic and its two-sided 95% bootstrap interval."""

    estimate: float
    lower: float
    upper: float


def compute_scores(predicted: Floats, measured: Floats) -> Scores | None:
    """Score the series that have both a prediction and a test; return None if none has."""
    known = np.isfinite(predicted) & np.isfinite(measured)
    if not known.any():
        return None
    predicted, measured = predicted[known], measured[known]
    error, ratio = predicted - measured, predicted[measured > 0] / measured[measured > 0]
    return Scores(
        count=len(error),
        mae=np.abs(error).mean(),
        rmse=np.sqrt(np.mean(error**2)),
        r2=1 - np.mean(error**2) / measured.var() if np.ptp(measured) else None,
        ratio_mean=ratio.mean() if ratio.size else None,
        ratio_cov=ratio.std() / ratio.mean() if ratio.sum() else None,
        aae=np.abs(ratio - 1).mean() if ratio.size else None,
    )


def compute_errors(predicted: Floats, measured: Floats) -> Errors | None:
    """Return the error and the bias, or None if no series has both a prediction and a test."""
    if (scores := compute_scores(predicted, measured)) is None:
        return None
    positive = (predicted > 0) & np.isfinite(measured)
    ratio = measured[positive] / predicted[positive]
    return {
        "n": scores.count,
        "mae": scores.mae,
        "rmse": scores.rmse,
        "r2": scores.r2,
        "bias": float(np.nanmean(predicted - measured)),
        "median_ratio": float(np.median(ratio)) if ratio.size else None,
    }


def compute_accuracy(estimates: Floats, measured: Floats) -> Accuracy | None:
    """Score `estimates`, whose three rows are the value, the lower bound and the upper bound."""
    if (errors := compute_errors(estimates[0], measured)) is None:
        return None
    return {
        **errors,
        "coverage": int(is_covered(estimates, measured).sum()) / errors["n"],
        "below_interval": int((measured < estimates[1]).sum()) / errors["n"],
    }


def is_covered(estimates: Floats, measured: Floats) -> Flags:
    """Return whether each test is inside its interval. An unreported test is not."""
    _, lower, upper = estimates
    return (lower <= measured) & (measured <= upper)


def compute_bootstrap_interval(
    columns: Floats, groups: Labels, statistic: Callable[..., Floats]
) -> BootstrapEstimate:
    """Bootstrap `statistic`, which takes the mean of each of `columns` as one argument.

    Whole laboratories are resampled, because the series of one laboratory are not independent.
    """
    _, group_indices, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    sums = np.column_stack([np.bincount(group_indices, column) for column in columns.T])
    probabilities = np.full(len(sizes), 1 / len(sizes))
    draws = np.random.default_rng(0).multinomial(len(sizes), probabilities, RESAMPLE_COUNT)
    means = draws @ sums / (draws @ sizes)[:, None]
    lower, upper = np.quantile(statistic(*means.T), [0.025, 0.975])
    return BootstrapEstimate(float(statistic(*columns.mean(axis=0))), float(lower), float(upper))


def compute_error_reduction(
    predicted: Floats, baseline: Floats, measured: Floats, groups: Labels, metric: Metric
) -> BootstrapEstimate | None:
    """Return 1 − error of `predicted` / error of `baseline`, on the series that both predict."""
    power = {"mae": 1, "rmse": 2}[metric]
    losses = np.abs(np.column_stack([predicted, baseline]) - measured[:, None]) ** power
    known = np.isfinite(losses).all(axis=1)
    if not known.any():
        return None
    return compute_bootstrap_interval(
        losses[known],
        groups[known],
        lambda loss, baseline_loss: 1 - (loss / np.maximum(baseline_loss, 1e-12)) ** (1 / power),
    )
