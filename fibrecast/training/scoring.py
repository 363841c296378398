"""Scoring the cross-validation results into `TrainingResults`."""

from collections.abc import Iterator, Mapping

import numpy as np

from fibrecast.core.arrays import Floats
from fibrecast.core.validation import Request
from fibrecast.evaluation.breakdowns import compute_band_accuracies
from fibrecast.evaluation.dataset import Dataset
from fibrecast.evaluation.metrics import (
    compute_accuracy,
    compute_bootstrap_interval,
    compute_error_reduction,
    compute_scores,
    is_covered,
)
from fibrecast.evaluation.protocol import MODEL_NAME, EvaluationProtocol
from fibrecast.training.results import (
    ALL_SERIES,
    IntervalCoverage,
    MethodPredictions,
    MethodScores,
    TrainingResults,
)
from fibrecast.training.splits import PRIMARY_SCHEME
from fibrecast.training.tables import TrainingTables
from fibrecast.training.trainer import CrossValidationResult, Trainer

STORED_DECIMALS = 5


def build_results[R: Request](
    trainer: Trainer[R], tables: TrainingTables[R], schemes: Mapping[str, CrossValidationResult]
) -> TrainingResults:
    """Score `schemes`, which is empty for a version that could not be validated."""
    protocol, data = trainer.protocol, tables.data
    results = TrainingResults(
        series_count=len(data),
        row_count=int(data.row_counts.sum()),
        laboratory_count=data.laboratory_count,
        targets=list(protocol.targets),
        input_scenarios=list(protocol.input_scenarios),
        metric=protocol.metric,
        validated=bool(schemes),
        table_notes=tables.list_notes(),
        provenance=tables.provenance,
    )
    if not schemes:
        return results
    primary = schemes[PRIMARY_SCHEME]
    results.method_notes = {baseline.name: baseline.note for baseline in trainer.get_baselines()}
    results.method_notes |= {formula.name: formula.note for formula in protocol.formulas}
    for scheme, result in schemes.items():
        results.scores += _score_methods(protocol, data, scheme, result)
    for scenario, estimates in primary.estimates.items():
        results.coverage += _score_intervals(protocol, data, scenario, estimates)
        results.estimates[scenario] = estimates.round(STORED_DECIMALS).tolist()
    results.violations = {method: dict(counts) for method, counts in primary.violations.items()}
    results.predictions = [
        MethodPredictions(
            input_scenario=scenario,
            method=method,
            values=values.astype(float).round(STORED_DECIMALS).tolist(),
        )
        for (scenario, method), values in primary.predicted.items()
    ]
    results.band_accuracies = list(
        compute_band_accuracies(protocol, data, primary.estimates[protocol.design_scenario])
    )
    return results


def _score_methods[R: Request](
    protocol: EvaluationProtocol[R], data: Dataset[R], scheme: str, result: CrossValidationResult
) -> Iterator[MethodScores]:
    for (scenario, method), predicted in result.predicted.items():
        for column, target in enumerate(protocol.targets):
            measured = data.measured[:, column]
            if scores := compute_scores(predicted[:, column], measured):
                error_reduction = compute_error_reduction(
                    result.predicted[scenario, MODEL_NAME][:, column],
                    predicted[:, column],
                    measured,
                    data.groups,
                    protocol.metric,
                )
                yield MethodScores(
                    **dict(scores),
                    scheme=scheme,
                    input_scenario=scenario,
                    method=method,
                    target=target,
                    error_reduction=None if method == MODEL_NAME else error_reduction,
                )


def _score_intervals[R: Request](
    protocol: EvaluationProtocol[R], data: Dataset[R], scenario: str, estimates: Floats
) -> Iterator[IntervalCoverage]:
    for target, bounds, measured in zip(
        protocol.targets, estimates.T, data.measured.T, strict=True
    ):
        if not (known := np.isfinite(measured)).any():
            continue
        value, lower, upper = bounds
        is_low = value <= np.median(value[known])
        covered = is_covered(bounds, measured).astype(float)
        for band, mask in (ALL_SERIES, known), ("low", known & is_low), ("high", known & ~is_low):
            if accuracy := compute_accuracy(bounds[:, mask], measured[mask]):
                yield IntervalCoverage(
                    input_scenario=scenario,
                    target=target,
                    band=band,
                    count=accuracy["n"],
                    coverage=compute_bootstrap_interval(
                        covered[mask, None], data.groups[mask], lambda mean: mean
                    ),
                    below_interval=accuracy["below_interval"],
                    mean_width=np.mean(upper[mask] - lower[mask]),
                )
