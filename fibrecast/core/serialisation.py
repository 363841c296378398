"""The fields of a response that do not depend on the material. Each takes a batch of one."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any
from weakref import proxy

import numpy as np

from fibrecast.core.diagnostics import Diagnostic
from fibrecast.core.elementwise import Column, call_on_row
from fibrecast.core.model import Model
from fibrecast.core.predictions import BOUND_SUFFIXES, Predictions
from fibrecast.core.predictor import Predictor
from fibrecast.core.responses import Effect, Estimate, NearbyTest
from fibrecast.core.validation import Request

NEAREST_TEST_COUNT = 5


def serialise_shared[R: Request, P: Predictions](
    predictor: Predictor[R, P], request: R, predictions: P, include: Collection[str]
) -> Any:
    """Return a response that lacks only the material's own fields."""
    estimates = serialise_estimates(predictor.round_columns(predictions))
    model, diagnostics = predictor.model, predictions.diagnostics.to_list()
    response: dict[str, object] = {
        **dict(zip(predictor.outputs, estimates, strict=True)),
        "admissible": predictions.is_admissible,
        "in_domain": predictions.is_in_domain,
        "diagnostics": diagnostics,
        "warnings": call_on_row(_get_messages, diagnostics),
        "checks": predictor.serialise_checks(predictions.checks),
        "model": predictor.model_reference,
    }
    if "explanation" in include:
        response["explanation"] = call_on_row(partial(_compute_effects, proxy(predictor)), request)
    if "nearest_tests" in include:
        count = min(NEAREST_TEST_COUNT, len(model.tests))
        nearest = model.domain.find_nearest(predictor.get_domain_columns(predictions), count)
        describe_test = partial(_describe_test, model)
        response["nearest_tests"] = [call_on_row(describe_test, *pair) for pair in nearest]
    return response


def serialise_estimates(columns: Sequence[Column]) -> list[Estimate]:
    """Return each quantity's estimate, from all values, then all lower and all upper ends."""
    count = len(columns) // len(BOUND_SUFFIXES)
    return [
        {"value": value, "lower": lower, "upper": upper}
        for value, lower, upper in (columns[index::count] for index in range(count))
    ]


def _get_messages(diagnostics: list[Diagnostic]) -> list[str]:
    return [diagnostic["message"] for diagnostic in diagnostics]


def _compute_effects[R: Request](predictor: Predictor[R], request: R) -> list[Effect]:
    variations = predictor.build_variations(request)
    value = predictor.estimate_values([request, *variations.values()])
    ratios = np.divide(value[1:], value[0], out=np.ones_like(value[1:]), where=value[0] > 0)
    effects_pct = ((100 * (ratios - 1)).round(1) + 0.0).tolist()  # Adding 0 removes −0.
    return [
        {
            "input": name,
            "change": change,
            "effect_pct": dict(zip(predictor.outputs, row, strict=True)),
        }
        for (name, change), row in zip(variations, effects_pct, strict=True)
    ]


def _describe_test(model: Model, index: float, distance: float) -> NearbyTest:
    test = model.tests[int(index)]
    return {
        "id": test.id,
        "source": test.source,
        "distance": distance,
        "inputs": dict(test.inputs),
        "measured": dict(test.measured),
    }
