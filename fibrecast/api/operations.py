"""Running an operation on a request that is made of any Python types."""

from collections.abc import Mapping

import numpy as np

from fibrecast.core.operation import Operation
from fibrecast.core.validation import Request
from fibrecast.storage.loader import StorePath, open_predictor

Fields = Mapping[str, object]

MAX_DEPTH = 8  # No request is nested more deeply.
SCALAR_TYPES = frozenset({float, int, str, bool, type(None)})


def run_operation[R: Request, Response](
    material: str,
    operation: Operation[R, Response],
    request: Fields,
    store: StorePath,
    version: str | None,
) -> Response:
    """Validate `request`, and run `operation` with the predictor of `material`."""
    valid_request = operation.request.parse(convert_to_builtin(request))
    return operation.run(open_predictor(material, store, version), valid_request)


def convert_to_builtin(value: object, depth: int = 0) -> object:
    """Convert mappings, tuples, arrays and NumPy scalars to the types that requests require."""
    if depth > MAX_DEPTH:
        return value
    if isinstance(value, dict | Mapping):
        return {
            name: item if type(item) in SCALAR_TYPES else convert_to_builtin(item, depth + 1)
            for name, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [convert_to_builtin(item, depth + 1) for item in value]
    return np.asarray(value).tolist() if hasattr(value, "__array__") else value
