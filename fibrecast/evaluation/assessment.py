"""Scoring a version on a user's tests, apart from those that it was trained on."""

import math
from collections.abc import Iterator
from typing import Literal, TypedDict

import numpy as np

from fibrecast.core.arrays import Flags, Floats
from fibrecast.core.diagnostics import (
    DiagnosedResponse,
    Diagnostic,
    build_diagnostic,
    serialise_diagnostics,
)
from fibrecast.core.predictor import BLOCK_ROWS, Predictor
from fibrecast.core.responses import Estimate, ModelReference
from fibrecast.core.validation import Request
from fibrecast.evaluation.breakdowns import BandAccuracy, compute_band_accuracies
from fibrecast.evaluation.dataset import Dataset
from fibrecast.evaluation.metrics import Accuracy, Errors, compute_accuracy, compute_errors
from fibrecast.evaluation.protocol import EvaluationProtocol, get_protocol
from fibrecast.evaluation.stored_tests import NO_MATCH, build_stored_dataset, match_series
from fibrecast.evaluation.tables import UNNAMED_LABORATORY, ExcludedRow, TableSource, load_tests
from fibrecast.tabular.names import normalise_name
from fibrecast.tabular.report import TableMapping

MAX_SERIES = 50_000
# Heuristics. With fewer series the scores are mostly noise. Of more series, 5% are expected below
# the interval, and a fraction above this limit is reported.
MIN_RELIABLE_SERIES = 10
MAX_BELOW_INTERVAL = 0.15


class ScenarioScores(TypedDict):
    """The scores of the model by target, and of each published formula by name and target."""

    input_scenario: str
    scores: dict[str, Accuracy]
    formulas: dict[str, dict[str, Errors]]


class EvaluatedSeries(TypedDict):
    """One series: the mean of `row_count` rows with the same inputs and laboratory."""

    id: str
    laboratory: str
    row_count: int
    status: Literal["held_out", "trained_on"]
    in_domain: bool
    measured: dict[str, float]
    predicted: dict[str, Estimate]


class EvaluationResponse(ScenarioScores, DiagnosedResponse):
    """Every score but `training_scores` is on the held-out series only."""

    model: ModelReference
    table: str
    held_out_count: int
    trained_on_count: int
    # The scores with the measured inputs that a designer would not know, if the table has any.
    other_scenarios: list[ScenarioScores]
    bands: list[BandAccuracy]
    # In-sample scores on the series that the version was trained on.
    training_scores: dict[str, Accuracy]
    series: list[EvaluatedSeries]
    excluded_rows: list[ExcludedRow]
    mapping: TableMapping


def evaluate_predictor[R: Request](
    predictor: Predictor[R], source: TableSource
) -> EvaluationResponse:
    """Read `source` and score `predictor` on it; raise `InputError` if no row is usable."""
    protocol: EvaluationProtocol[R] = get_protocol(predictor.name)
    tests = load_tests(protocol, [source], MAX_SERIES, predictor.require_support)
    ((_, mapping),) = tests.mappings
    stored = build_stored_dataset(protocol, predictor)
    is_held_out = match_series(protocol, tests.data, stored) == NO_MATCH
    design_transform, *_ = protocol.input_scenarios.values()
    data = tests.data.apply_scenario(design_transform)
    estimates, in_domain = _estimate(predictor, data)
    held_out = data.take(is_held_out)
    primary = _score_scenario(protocol, protocol.design_scenario, held_out, estimates[is_held_out])
    other_scenarios = []
    for scenario, transform in protocol.input_scenarios.items():
        variant = tests.data.take(is_held_out).apply_scenario(transform)
        if variant.items != held_out.items:
            variant_estimates, _ = _estimate(predictor, variant)
            other_scenarios.append(_score_scenario(protocol, scenario, variant, variant_estimates))
    bands = compute_band_accuracies(protocol, held_out, estimates[is_held_out])
    diagnostics = [
        *mapping["diagnostics"],
        *(
            build_diagnostic("model_limitation", "warning", None, t)
            for t in predictor.model.warnings
        ),
        *_diagnose_independence(held_out, len(data), stored),
        *_diagnose_scores(protocol, primary["scores"], in_domain[is_held_out]),
    ]
    if count := len(tests.excluded_rows):
        message = f"Rows excluded from every score: {count:,}. Each is listed with its reason."
        diagnostics.append(build_diagnostic("rows_excluded", "warning", None, message))
    return {
        "model": predictor.model_reference,
        "table": source.name,
        "held_out_count": len(held_out),
        "trained_on_count": len(data) - len(held_out),
        **primary,
        "other_scenarios": other_scenarios,
        "bands": list(bands) if len(held_out) else [],
        "training_scores": _score_targets(
            protocol, estimates[~is_held_out], data.measured[~is_held_out]
        ),
        "series": list(_serialise_series(protocol, data, estimates, is_held_out, in_domain)),
        "excluded_rows": tests.excluded_rows,
        "mapping": mapping,
        **serialise_diagnostics(diagnostics),
    }


def _estimate[R: Request](predictor: Predictor[R], data: Dataset[R]) -> tuple[Floats, Flags]:
    """Return the reported estimates, indexed [series, bound, target], and `in_domain`."""
    estimates, in_domain = [], []
    for start in range(0, len(data), BLOCK_ROWS):
        predictions = predictor.predict(data.items[start : start + BLOCK_ROWS])
        estimates.append(predictor.round_estimates(predictions).swapaxes(0, 1))
        in_domain.append(predictions.in_domain)
    return np.concatenate(estimates)[..., : data.measured.shape[1]], np.concatenate(in_domain)


def _score_targets[R: Request](
    protocol: EvaluationProtocol[R], estimates: Floats, measured: Floats
) -> dict[str, Accuracy]:
    return {
        target: accuracy
        for target, bounds, values in zip(protocol.targets, estimates.T, measured.T, strict=True)
        if (accuracy := compute_accuracy(bounds, values))
    }


def _score_scenario[R: Request](
    protocol: EvaluationProtocol[R], scenario: str, data: Dataset[R], estimates: Floats
) -> ScenarioScores:
    formulas: dict[str, dict[str, Errors]] = {}
    for formula in protocol.formulas if len(data) else ():
        columns = zip(protocol.targets, formula.predict(data.items).T, data.measured.T, strict=True)
        for target, predicted, measured in columns:
            if errors := compute_errors(predicted, measured):
                formulas.setdefault(formula.name, {})[target] = errors
    scores = _score_targets(protocol, estimates, data.measured)
    return {"input_scenario": scenario, "scores": scores, "formulas": formulas}


def _serialise_series[R: Request](
    protocol: EvaluationProtocol[R],
    data: Dataset[R],
    estimates: Floats,
    is_held_out: Flags,
    in_domain: Flags,
) -> Iterator[EvaluatedSeries]:
    for index, bounds in enumerate(estimates.swapaxes(1, 2).tolist()):
        measured = zip(protocol.targets, data.measured[index].tolist(), strict=True)
        yield {
            "id": str(data.ids[index]),
            "laboratory": str(data.groups[index]),
            "row_count": int(data.row_counts[index]),
            "status": "held_out" if is_held_out[index] else "trained_on",
            "in_domain": bool(in_domain[index]),
            "measured": {target: value for target, value in measured if math.isfinite(value)},
            "predicted": {
                target: {"value": value, "lower": lower, "upper": upper}
                for target, (value, lower, upper) in zip(protocol.targets, bounds, strict=True)
            },
        }


def _diagnose_independence[R: Request](
    held_out: Dataset[R], series_count: int, stored: Dataset[R]
) -> Iterator[Diagnostic]:
    if trained_on_count := series_count - len(held_out):
        consequence = (
            "They are scored separately." if len(held_out) else "There is no held-out score."
        )
        yield build_diagnostic(
            "trained_on_tests",
            "warning",
            None,
            f"This version was trained on {trained_on_count:,} of the {series_count:,} series, so "
            f"they are no evidence of its accuracy on new tests. {consequence}",
        )
    training_groups = set(map(normalise_name, stored.groups.tolist())) - {UNNAMED_LABORATORY}
    if count := sum(normalise_name(name) in training_groups for name in held_out.groups.tolist()):
        yield build_diagnostic(
            "training_laboratory",
            "warning",
            "group",
            f"{count:,} of the {len(held_out):,} held-out series are from laboratories whose other "
            "tests this version was trained on. A new laboratory should expect a larger error.",
        )


def _diagnose_scores[R: Request](
    protocol: EvaluationProtocol[R], scores: dict[str, Accuracy], in_domain: Flags
) -> Iterator[Diagnostic]:
    if 0 < len(in_domain) < MIN_RELIABLE_SERIES:
        message = f"The scores rest on only {len(in_domain)} series, and are weak evidence."
        yield build_diagnostic("few_tests", "warning", None, message)
    if count := int((~in_domain).sum()):
        message = (
            f"{count:,} of the {len(in_domain):,} held-out series are outside the model's domain. "
            "They are scored, with their widened intervals."
        )
        yield build_diagnostic("tests_out_of_domain", "warning", None, message)
    for target, accuracy in scores.items():
        below_count = round(accuracy["below_interval"] * accuracy["n"])
        if below_count > 1 and accuracy["below_interval"] > MAX_BELOW_INTERVAL:
            message = (
                f"{protocol.get_symbol(target)} is below its 90% interval in {below_count:,} of "
                f"{accuracy['n']:,} series, where 5% are expected. Do not rely on the lower bound "
                "for such tests."
            )
            yield build_diagnostic("lower_bound_unreliable", "warning", target, message)
