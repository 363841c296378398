"""The one mapping from exceptions to HTTP statuses and error bodies."""

from collections.abc import Mapping
from typing import TypedDict

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic_core import ErrorDetails
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import MAX_BODY_SIZE_SCOPE_KEY
from starlette.types import Scope

from fibrecast.app.responses import JSON_MEDIA_TYPE, encode_json
from fibrecast.core.errors import (
    ErrorDetail,
    FibrecastError,
    InputError,
    StoreError,
    TooLargeError,
    UnknownVersionError,
    build_error_detail,
)
from fibrecast.core.validation import MAX_ERROR_DETAILS


class ErrorResponse(TypedDict):
    """Why a request was rejected: one entry for each invalid field."""

    detail: list[ErrorDetail]


class HttpError(HTTPException):
    """A rejection that exists only in HTTP, and so has no class in `core.errors`."""

    def __init__(
        self, status: int, detail: ErrorDetail, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(status, detail["msg"], headers)
        self.error_detail = detail


def build_busy_error(reason: str) -> HttpError:
    """Return the 503 error for a request that the worker has no capacity for."""
    detail = build_error_detail("service", f"{reason}; retry shortly", "busy")
    return HttpError(503, detail, {"Retry-After": "1"})


def build_body_limit_error(scope: Scope) -> TooLargeError:
    """Return the error for a body above the `max_body_size` of the request's route."""
    message = f"the body exceeds the limit of {scope[MAX_BODY_SIZE_SCOPE_KEY]:,} bytes"
    return TooLargeError(build_error_detail("body", message, "too_big"))


def build_error_response(error: Exception) -> Response:
    """Return the response for any exception. An unexpected one reveals nothing of itself."""
    headers = error.headers if isinstance(error, HTTPException) else None
    match error:
        case InputError():
            status, details = 413 if isinstance(error, TooLargeError) else 422, [*error.problems]
        case RequestValidationError():
            status, details = 422, [*map(_convert_error, error.errors()[:MAX_ERROR_DETAILS])]
        case UnknownVersionError():
            status, details = 404, [build_error_detail("version", str(error), "not_found")]
        case StoreError():
            status, details = 503, [build_error_detail("model", str(error), "not_ready")]
        case HttpError():
            status, details = error.status_code, [error.error_detail]
        case HTTPException():
            message = f"{error.detail}; /docs lists the routes"
            status, details = error.status_code, [build_error_detail("path", message, "no_route")]
        case _:
            message = "internal error; the log has its cause, under this response's X-Request-ID"
            status, details = 500, [build_error_detail("service", message, "internal")]
    return Response(encode_json(ErrorResponse(detail=details)), status, headers, JSON_MEDIA_TYPE)


def _convert_error(error: ErrorDetails) -> ErrorDetail:
    """Convert FastAPI's error, located at `("query", name, …)`, to the documented shape."""
    name = str(error["loc"][:2][-1])[:80]
    if error["type"] == "extra_forbidden":
        message = "unknown query parameter; /docs lists those of each route"
        return build_error_detail(name, message, "extra_forbidden")
    return build_error_detail(name, f"{str(error['input'])[:40]!r} is invalid. {error['msg']}")


async def _handle_error(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException) and error.status_code == 413:
        error = build_body_limit_error(request.scope)
    return build_error_response(error)


EXCEPTION_HANDLERS = dict.fromkeys(
    (FibrecastError, HTTPException, RequestValidationError), _handle_error
)
