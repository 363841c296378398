"""Comparing a new version with the current one, to decide on automatic promotion."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fibrecast.core.arrays import Floats
from fibrecast.core.predictor import Predictor
from fibrecast.core.validation import Request
from fibrecast.evaluation.dataset import Dataset
from fibrecast.evaluation.metrics import BootstrapEstimate, compute_error_reduction, compute_scores
from fibrecast.evaluation.protocol import EvaluationProtocol
from fibrecast.evaluation.stored_tests import NO_MATCH, build_stored_dataset, match_series

type Scope = Literal["both versions", "current version"]

# The relative increase in error that is tolerated beyond the bootstrap's noise, by whose series
# are scored. The first covers the last digits, which differ consistently between machines. The
# second is a heuristic: it catches a version that fits only its own table, even if that table
# dominates the union.
TOLERANCES: dict[Scope, float] = {"both versions": 0.001, "current version": 0.1}


@dataclass(frozen=True)
class VersionComparison:
    """The errors of two versions for one target, on the series that `scope` names."""

    target: str
    scope: Scope
    series_count: int
    new_error: float
    current_error: float
    # 1 − new_error / current_error.
    error_reduction: BootstrapEstimate

    @property
    def is_regression(self) -> bool:
        """Whether the new version is worse over the whole 95% bootstrap interval."""
        return self.error_reduction.upper < -TOLERANCES[self.scope]


def compare_versions[R: Request](
    protocol: EvaluationProtocol[R], new: Predictor[R], current: Predictor[R]
) -> list[VersionComparison]:
    """Score both versions on the union of their series, so that an easier table gains nothing.

    If `new` adds series, both are also scored on the series of `current` alone.
    """
    new_data, current_data = (build_stored_dataset(protocol, each) for each in (new, current))
    added_data = new_data.take(match_series(protocol, new_data, current_data) == NO_MATCH)
    if not len(added_data):
        return list(_compare_on_series(protocol, new, current, [current_data], "both versions"))
    return [
        *_compare_on_series(protocol, new, current, [current_data, added_data], "both versions"),
        *_compare_on_series(protocol, new, current, [current_data], "current version"),
    ]


def _compare_on_series[R: Request](
    protocol: EvaluationProtocol[R],
    new: Predictor[R],
    current: Predictor[R],
    datasets: list[Dataset[R]],
    scope: Scope,
) -> Iterator[VersionComparison]:
    measured = np.concatenate([data.measured for data in datasets])
    groups = np.strings.lower(np.concatenate([data.groups for data in datasets]))
    new_values, current_values = (
        np.concatenate([_predict_out_of_sample(protocol, predictor, data) for data in datasets])
        for predictor in (new, current)
    )
    for target in protocol.primary_targets:
        column = protocol.targets.index(target)
        pair = new_values[:, column], current_values[:, column]
        tests = np.where(np.isfinite(pair).all(axis=0), measured[:, column], np.nan)
        new_scores, current_scores = (compute_scores(values, tests) for values in pair)
        reduction = compute_error_reduction(*pair, tests, groups, protocol.metric)
        if new_scores and current_scores and reduction:
            yield VersionComparison(
                target=target,
                scope=scope,
                series_count=new_scores.count,
                new_error=new_scores.get_error(protocol.metric),
                current_error=current_scores.get_error(protocol.metric),
                error_reduction=reduction,
            )


def _predict_out_of_sample[R: Request](
    protocol: EvaluationProtocol[R], predictor: Predictor[R], data: Dataset[R]
) -> Floats:
    """Predict `data`, using the stored held-out prediction for each training series."""
    items = protocol.get_design_inputs(data.items)
    values = predictor.estimate(items).value[:, : len(protocol.targets)].copy()
    matches = match_series(protocol, data, build_stored_dataset(protocol, predictor))
    for index in np.flatnonzero(matches != NO_MATCH):
        # A version that was not validated has no held-out predictions.
        if held_out := predictor.model.tests[matches[index]].held_out:
            values[index] = [held_out.get(target, np.nan) for target in protocol.targets]
    return values
