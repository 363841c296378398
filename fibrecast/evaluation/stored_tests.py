"""The series that a version was trained on, and their detection in another table."""

import numpy as np

from fibrecast.core.arrays import Floats, Indices
from fibrecast.core.predictor import BLOCK_ROWS, Predictor
from fibrecast.core.validation import Request
from fibrecast.evaluation.dataset import Dataset
from fibrecast.evaluation.protocol import EvaluationProtocol
from fibrecast.evaluation.tables import GENERATED_ID_PREFIX

NO_MATCH = -1
# Relative differences that rounding or a unit conversion can cause in a copy of a test.
INPUT_TOLERANCE = 0.02
RESULT_TOLERANCE = 0.005


def build_stored_dataset[R: Request](
    protocol: EvaluationProtocol[R], predictor: Predictor[R]
) -> Dataset[R]:
    """Return the training series of the version that `predictor` serves."""
    tests = predictor.model.tests
    return Dataset(
        # Not validated: a stored input satisfied the limits of the release that trained on it.
        items=[
            predictor.request.model_construct(
                **{name: v for name, v in test.inputs.items() if not isinstance(v, dict)}
            )
            for test in tests
        ],
        measured=np.array(
            [[test.measured.get(target, np.nan) for target in protocol.targets] for test in tests]
        ),
        groups=np.array([test.group for test in tests]),
        ids=np.array([test.id for test in tests]),
        sources=np.array([test.source for test in tests]),
        row_counts=np.ones(len(tests), np.intp),
    )


def match_series[R: Request](
    protocol: EvaluationProtocol[R], data: Dataset[R], reference: Dataset[R]
) -> Indices:
    """Return the index in `reference` of the same test for each series of `data`, or `NO_MATCH`.

    Two series are the same test if all the results that both report agree, and they have fewer
    differing inputs than agreeing results. Under the same id and laboratory, either equal results
    or equal inputs suffice, which allows for a correction.
    """
    inputs, reference_inputs = (
        protocol.predictor.build_domain_inputs(protocol.get_design_inputs(dataset.items))
        for dataset in (data, reference)
    )
    has_own_id = ~np.strings.startswith(reference.ids, GENERATED_ID_PREFIX)
    matches = np.empty(len(data), np.intp)
    for start in range(0, len(data), BLOCK_ROWS):
        block = slice(start, start + BLOCK_ROWS)
        measured = data.measured[block]
        differing_inputs = inputs.shape[1] - _count_equal(
            inputs[block], reference_inputs, INPUT_TOLERANCE
        )
        equal_results = _count_equal(measured, reference.measured, RESULT_TOLERANCE)
        shared_results = np.isfinite(measured).astype(int) @ np.isfinite(reference.measured).T
        same_results = (equal_results == shared_results) & (shared_results > 0)
        same_name = has_own_id & (data.ids[block, None] == reference.ids)
        same_name &= data.groups[block, None] == reference.groups
        is_match = same_results & (differing_inputs < equal_results)
        is_match |= same_name & (same_results | (differing_inputs == 0))
        rank = is_match * (1 + inputs.shape[1] - differing_inputs + equal_results + same_name)
        matches[block] = np.where(is_match.any(axis=1), rank.argmax(axis=1), NO_MATCH)
    return matches


def _count_equal(rows: Floats, reference_rows: Floats, tolerance: float) -> Indices:
    """Count the columns that agree within the relative `tolerance`, for each pair of rows."""
    counts = np.zeros((len(rows), len(reference_rows)), np.intp)
    for column, reference_column in zip(rows.T, reference_rows.T, strict=True):
        counts += np.abs(column[:, None] - reference_column) <= tolerance * reference_column
    return counts
