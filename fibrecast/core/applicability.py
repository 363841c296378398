"""The applicability domain: whether inputs resemble the training tests, singly and combined."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any, NamedTuple, cast

import numpy as np
from pydantic import Field

from fibrecast.core.arrays import Floats
from fibrecast.core.diagnostics import Diagnostic, build_diagnostic
from fibrecast.core.elementwise import (
    Column,
    Mask,
    add_columns,
    call_on_matrix,
    is_any,
    log,
    maximum,
    minimum,
    negate,
    round_to,
    sqrt,
    take,
    unite_masks,
    where,
)
from fibrecast.core.row_diagnostics import RowDiagnostics
from fibrecast.core.stored_record import StoredRecord

# Heuristics, since no test lies outside the domain: the standard error grows by a quarter for each
# standard deviation beyond the tests, up to a factor at which the interval is uninformative.
INFLATION_PER_SD = 0.25
MAX_INFLATION_FACTOR = 3.0

RANGE_TOLERANCE = 1e-6


class DomainRecord(StoredRecord):
    """A stored domain. Distances are measured on ln(input + offset) / scale."""

    names: list[str]
    offset: list[float]
    scale: list[float]
    tests: list[list[float]]
    distance_threshold: Annotated[float, Field(alias="reach")]


class DomainAssessment(NamedTuple):
    """For each row: the factor on its standard error, and its distance to the nearest test.

    `out_of_range` has a mask for each input.
    """

    inflation_factor: Column
    in_domain: Mask
    distance: Column
    is_unusual_combination: Mask
    out_of_range: list[Mask]


class Domain:
    """Each input's range, and a distance from the tests within which combinations are known."""

    def __init__(self, record: DomainRecord) -> None:
        self.record = record
        tests = np.array(record.tests)
        low, high = tests.min(axis=0), tests.max(axis=0)
        self.ranges = dict(
            zip(record.names, zip(low.tolist(), high.tolist(), strict=True), strict=True)
        )
        self._range_texts = {
            name: f"the tested range of {lowest:.4g} to {highest:.4g}"
            for name, (lowest, highest) in self.ranges.items()
        }
        limits = np.array([low * (1 - RANGE_TOLERANCE), high * (1 + RANGE_TOLERANCE)])
        self._limits: list[list[float]] = self.standardise_inputs(limits).T.tolist()
        self._tests = self.standardise_inputs(tests)
        # The product of these weights with [x, 1] is |x − t|² − |x|², for each distinct test t.
        distinct = np.array(list(dict.fromkeys(map(tuple, self._tests.tolist()))))
        self._weights = np.vstack([-2 * distinct.T, np.vecdot(distinct, distinct)])
        self._distinct_columns = list(distinct.T.copy())

    def standardise_columns(self, inputs: Sequence[Column]) -> list[Column]:
        """Return the coordinates in which distances are in standard deviations."""
        terms = zip(inputs, self.record.offset, self.record.scale, strict=True)
        return [log(column + offset) / scale for column, offset, scale in terms]

    def standardise_inputs(self, inputs: Floats) -> Floats:
        """Return `standardise_columns` for a matrix [row, input]."""
        return np.column_stack(self.standardise_columns(list(inputs.T)))

    def compute_distances(self, inputs: Floats) -> Floats:
        """Return the distance from each row to each test."""
        points = self.standardise_inputs(inputs)
        squares = np.vecdot(points, points)[:, None] + np.vecdot(self._tests, self._tests)
        return np.sqrt(np.maximum(squares - 2 * points @ self._tests.T, 0))

    def find_nearest(self, inputs: Sequence[Column], count: int) -> list[tuple[Column, Column]]:
        """Return the index and the rounded distance of one row's `count` nearest tests."""

        def sort_tests(matrix: Floats) -> Floats:
            distances = self.compute_distances(matrix).round(6)  # Ties keep the order of the tests.
            order = np.argsort(distances, axis=1, kind="stable")[:, :count]
            return np.hstack([order, np.take_along_axis(distances, order, axis=1).round(2)])

        columns = call_on_matrix(sort_tests, inputs, 1, 2 * count)
        return list(zip(columns[:count], columns[count:], strict=True))

    def assess_inputs(self, inputs: Sequence[Column], row_count: int) -> DomainAssessment:
        """Assess the columns that `record.names` names."""
        point = self.standardise_columns(inputs)
        (nearest,) = call_on_matrix(self._find_nearest_index, (*point, 1.0), row_count, 1)
        differences = [
            x - take(column, cast(int, nearest))
            for x, column in zip(point, self._distinct_columns, strict=True)
        ]
        distance = sqrt(add_columns(x * x for x in differences))
        excess = maximum(distance - self.record.distance_threshold, 0.0)
        bounded = list(zip(point, self._limits, strict=True))
        out_of_range = [(x < low) | (x > high) for x, (low, high) in bounded]
        if is_any(is_outside := unite_masks(out_of_range)):
            beyond = [x - minimum(maximum(x, low), high) for x, (low, high) in bounded]
            range_excess = sqrt(add_columns(x * x for x in beyond))
            excess = where(is_outside, maximum(excess, range_excess), excess)
        factor = minimum(1 + INFLATION_PER_SD * excess, MAX_INFLATION_FACTOR)
        is_unusual = negate(is_outside) & (excess > 0)
        return DomainAssessment(factor, excess == 0, distance, is_unusual, out_of_range)

    def add_diagnostics(
        self,
        diagnostics: RowDiagnostics,
        inputs: Sequence[Column],
        assessment: DomainAssessment,
        is_reported_otherwise: Mask = False,
    ) -> None:
        """Report each input that is out of range, or else an unusual combination."""
        for name, mask, column in zip(
            self.record.names, assessment.out_of_range, inputs, strict=True
        ):
            diagnostics.add_formatted(mask, partial(self.build_range_diagnostic, name), column)
        is_unusual = assessment.is_unusual_combination & negate(is_reported_otherwise)
        distance = round_to(assessment.distance, 2)
        diagnostics.add_formatted(is_unusual, self._build_distance_diagnostic, distance)

    def build_range_diagnostic(self, name: str, value: float) -> Diagnostic:
        """Return the diagnostic for a `value` of input `name` that is outside the tested range."""
        low, high = self.ranges[name]
        side, excess = ("above", value - high) if value > high else ("below", low - value)
        message = f"{name} is {value:.4g}, which is {excess:.3g} {side} {self._range_texts[name]}."
        field = name if name.isidentifier() else None
        return build_diagnostic("out_of_range", "warning", field, message)

    def _find_nearest_index(self, points: Floats) -> Any:
        return points.dot(self._weights).argmin(1, keepdims=True)

    def _build_distance_diagnostic(self, distance: float) -> Diagnostic:
        return build_diagnostic(
            "unusual_combination",
            "warning",
            None,
            f"Each input is in range, but no test combines them like this: the nearest is "
            f"{distance:.2f} standard deviations away, and the threshold is "
            f"{self.record.distance_threshold:.2f}.",
        )
