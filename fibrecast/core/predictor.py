"""What the predictors share: request → columns → model → typed predictions → serialiser.

One row is a batch of one, so every interface takes this path. Tables and searches run it on arrays.
For responses it is traced once, and then runs as a compiled function for each request.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, ClassVar
from weakref import proxy

import numpy as np
import orjson
from numpy.typing import NDArray
from pydantic_core import PydanticCustomError

from fibrecast.core.arrays import Flags, Floats
from fibrecast.core.batch import RequestBatch, Requests, to_batch
from fibrecast.core.compilation import compile_batch_function
from fibrecast.core.diagnostics import build_diagnostic
from fibrecast.core.elementwise import (
    Column,
    Mask,
    broadcast,
    call_on_row,
    intersect_masks,
    is_any,
    negate,
    round_to,
    where,
)
from fibrecast.core.errors import InputError, build_error_detail
from fibrecast.core.fields import trace_fields
from fibrecast.core.model import Model
from fibrecast.core.predictions import BOUND_SUFFIXES, Predictions, split_bounds
from fibrecast.core.responses import Check, ModelReference
from fibrecast.core.row_diagnostics import RowDiagnostics
from fibrecast.core.tracing import Symbol
from fibrecast.core.validation import Request, find_violations

# Callers pass long inputs in blocks of this many rows, which bounds memory and latency.
BLOCK_ROWS = 1024


class Predictor[R: Request, P: Predictions = Any, Response = Any](ABC):
    """One material's model, with its intervals, checks and serialisers."""

    name: ClassVar[str]
    request: type[R]
    response: type[Response]
    example: ClassVar[Mapping[str, object]]
    outputs: ClassVar[tuple[str, ...]]
    # The decimal places to which each output is reported.
    decimals: ClassVar[tuple[int, ...]]
    # The parts of a response that cost time, and are added only on request.
    optional_sections: ClassVar[tuple[str, ...]]
    domain_names: ClassVar[tuple[str, ...]]
    # The nested fields that `estimate_batch` reads. A request that has one is not run compiled.
    untraced_fields: ClassVar[tuple[str, ...]] = ()

    def __init__(self, model: Model) -> None:
        self.model, self.rules = model, self.describe_rules()
        # These refer to the predictor only weakly, so that a replaced version is freed at once.
        self._compiled_functions: dict[object, Callable[[Iterable[R]], list[Response]]] = {}
        self._check_diagnostics = [
            build_diagnostic("check_failed", "error", None, f"Not met: {rule}")
            for rule in self.rules.values()
        ]
        self._version_diagnostics = [
            build_diagnostic("model_limitation", "warning", None, text) for text in model.warnings
        ]

    @property
    def model_reference(self) -> ModelReference:
        """The name and version, as responses have them."""
        return {"name": self.name, "version": self.model.version}

    @abstractmethod
    def describe_rules(self) -> Mapping[str, str]:
        """Return each check's name and description, in the order of `Predictions.checks`."""

    @staticmethod
    @abstractmethod
    def build_domain_inputs(requests: Requests[R]) -> Floats:
        """Return the non-negative columns that `domain_names` names."""

    @abstractmethod
    def estimate_batch(self, batch: RequestBatch[R]) -> P:
        """Return the predictions for a valid batch."""

    @abstractmethod
    def serialise(self, request: R, predictions: P, include: Collection[str]) -> Response:
        """Return the response of a batch of one, with the optional sections in `include`."""

    @abstractmethod
    def build_material_columns(self, predictions: P) -> dict[str, NDArray[Any]]:
        """Return the columns that a table gains after the estimates."""

    @abstractmethod
    def build_variations(self, request: R) -> Mapping[tuple[str, str], R]:
        """Return `request` with each main input changed alone, by (input, change)."""

    @abstractmethod
    def get_domain_columns(self, predictions: P) -> Sequence[Column]:
        """Return the inputs that this version's stored domain names."""

    def check_support(self, request: R, is_violated: Callable[[Mask], bool]) -> None:  # noqa: B027
        """Raise a field error for a valid request that this version cannot predict."""

    def require_support(self, request: R) -> R:
        """Return `request`; raise `InputError` if this version cannot predict it."""
        try:
            self.check_support(request, bool)
        except PydanticCustomError as error:
            field = (error.context or {})["field"]
            raise InputError(build_error_detail(field, error.message())) from None
        return request

    def parse_request(self, data: object) -> R:
        """Validate `data` as a request that this version can predict, or raise `InputError`."""
        return self.require_support(self.request.parse(data))

    def find_invalid_rows(self, batch: RequestBatch[R]) -> Flags:
        """Return the rows of a `from_columns` batch that `parse_request` would reject."""
        return batch.find_invalid_rows(self.check_support)

    def estimate(self, requests: Requests[R]) -> P:
        """Predict without `check_support`, as validation on held-out tests must."""
        return self.estimate_batch(to_batch(requests))

    def estimate_values(self, requests: Sequence[R]) -> Floats:
        """Return `estimate(requests).value`, faster for a few requests."""
        if any(getattr(request, name) for request in requests for name in self.untraced_fields):
            return self.estimate(requests).value
        return np.array(self._compiled_values(requests))

    def predict(self, requests: Requests[R]) -> P:
        """Return the predictions; raise `InputError` if this version cannot predict a row."""
        batch = to_batch(requests)
        if is_any(is_unsupported := find_violations(self.check_support, batch.columns)):
            self.require_support(batch.get_request(int(np.argmax(is_unsupported))))
        return self.estimate_batch(batch)

    def predict_responses(
        self, requests: Iterable[R], include: Collection[str] = (), *, for_orjson: bool = False
    ) -> list[Response]:
        """Return each request's response, with the optional sections in `include`.

        With `for_orjson`, `checks` and `model` may be fragments that are already encoded.
        """
        key = frozenset(include), for_orjson
        if (function := self._compiled_functions.get(key)) is None:
            function = self._compiled_functions[key] = self._compile_responses(*key)
        return function(requests)

    def predict_uncompiled(self, request: R, include: Collection[str] = ()) -> Response:
        """Return one response, by running the rules themselves on floats."""
        return self.serialise(request, self.predict([request]), include)

    def round_columns(self, predictions: Predictions) -> list[Column]:
        """Return `predictions.estimate_columns` as they are reported."""
        decimals = self.decimals * len(BOUND_SUFFIXES)
        return list(map(round_to, predictions.estimate_columns, decimals, strict=True))

    def round_estimates(self, predictions: Predictions) -> Floats:
        """Return `predictions.estimates` as they are reported."""
        return split_bounds(self.round_columns(predictions), predictions.row_count)

    def build_result_columns(self, predictions: P) -> dict[str, NDArray[Any]]:
        """Return the columns that a table gains: float, bool, or object with "" for no text."""
        estimates, row_count = self.round_estimates(predictions), predictions.row_count
        columns: dict[str, NDArray[Any]] = {
            output + suffix: estimates[bound, :, index]
            for index, output in enumerate(self.outputs)
            for bound, suffix in enumerate(BOUND_SUFFIXES)
        }
        columns |= self.build_material_columns(predictions)
        columns["admissible"] = broadcast(predictions.is_admissible, row_count, bool)
        columns["in_domain"] = predictions.in_domain
        columns["warnings"] = predictions.diagnostics.join_messages()
        return columns

    def start_diagnostics(self, checks: Sequence[Mask], row_count: int) -> RowDiagnostics:
        """Return a batch's first diagnostics: failed checks, then the version's limitations."""
        diagnostics = RowDiagnostics(row_count)
        if is_any(negate(intersect_masks(checks))):
            for has_passed, diagnostic in zip(checks, self._check_diagnostics, strict=True):
                diagnostics.add(negate(has_passed), diagnostic)
        for diagnostic in self._version_diagnostics:
            diagnostics.add(True, diagnostic)
        return diagnostics

    def serialise_checks(self, checks: Iterable[Mask]) -> list[Check]:
        """Return each rule with its outcome, for a batch of one."""
        return [
            {"name": name, "passed": passed, "detail": where(passed, rule, failure["message"])}
            for (name, rule), failure, passed in zip(
                self.rules.items(), self._check_diagnostics, checks, strict=True
            )
        ]

    def _trace_batch(self, request: Symbol) -> tuple[R, P, Mask]:
        """Return the columns of `request`, its predictions, and whether those do not apply."""
        fields, has_untraced_field = trace_fields(self.request, request, self.untraced_fields)
        columns = self.request.model_construct().replace_fields(fields)
        return columns, self.estimate_batch(RequestBatch(columns, 1)), has_untraced_field

    def _compile_responses(
        self, include: frozenset[str], for_orjson: bool
    ) -> Callable[[Iterable[R]], list[Response]]:
        def build_response(request: Any) -> Response:
            columns, predictions, has_untraced_field = self._trace_batch(request)
            is_unsupported = find_violations(self.check_support, columns)
            response: Any = self.serialise(request, predictions, include)
            if for_orjson:
                all_passed = _pre_encode(self.serialise_checks(True for _ in self.rules))
                response["checks"] = where(
                    predictions.is_admissible, all_passed, response["checks"]
                )
                response["model"] = _pre_encode(response["model"])
            uncompiled = call_on_row(
                partial(type(self).predict_uncompiled, proxy(self)), request, include
            )
            return where(has_untraced_field | is_unsupported, uncompiled, response)

        return compile_batch_function(build_response)

    @cached_property
    def _compiled_values(self) -> Callable[[Iterable[R]], list[Sequence[float]]]:
        return compile_batch_function(
            lambda request: self._trace_batch(request)[1].estimate_columns[: len(self.outputs)]
        )


def _pre_encode(value: object) -> orjson.Fragment:
    return orjson.Fragment(orjson.dumps(value))
