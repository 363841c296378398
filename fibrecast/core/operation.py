"""A calculation other than a plain prediction. HTTP, the command line and Python all run these."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from fibrecast.core.validation import Request


@dataclass(frozen=True)
class Operation[R: Request, Response]:
    """`run` takes the material's predictor and a valid `request`, and returns the `response`."""

    request: type[R]
    response: type[Response]
    example: Mapping[str, object]
    run: Callable[[Any, R], Response]
