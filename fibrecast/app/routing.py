"""What every router shares: the route class, and the OpenAPI description of bodies and errors.

router = create_router()

@router.post("/sfrc/beams", response_model=BeamTable, **describe_body(upload=True))
async def read_beam_table(query: Annotated[TableQuery, Query()], context: Context) -> Response:
    return await context.process_upload(lambda data: build_json_response(read_beams(data)))
"""

import re
from collections import Counter
from collections.abc import Callable, Coroutine, Mapping
from typing import Annotated, Any, TypedDict, get_origin

from fastapi import APIRouter, Body, Depends, Request, Response, params
from fastapi.routing import APIRoute
from pydantic import ConfigDict, GetCoreSchemaHandler
from pydantic_core import CoreSchema

from fibrecast.app.responses import JSON_MEDIA_TYPE
from fibrecast.core.errors import InputError, build_error_detail

OpenApiResponses = dict[int | str, dict[str, object]]

ERROR_DESCRIPTIONS = {
    400: "The request is not valid HTTP, or its URL and headers are too long.",
    401: "The service has an API key, and the request lacks it.",
    403: "The request comes from a page of another origin, or names an unlisted host.",
    404: "There is no such version or report.",
    408: "The body did not arrive within the upload timeout.",
    413: "The request exceeds a size limit.",
    422: "The input is invalid. Each entry names the field and the cause.",
    503: "The model is not loaded, or too many requests are queued.",
}
TEXT_SCHEMA = {"type": "string"}
BINARY_SCHEMA = {"type": "string", "format": "binary"}


class BodyOptions(TypedDict):
    """Keyword arguments for `router.post`."""

    dependencies: list[params.Depends]
    openapi_extra: dict[str, object]


class _UnreadRequest(Request):
    async def body(self) -> bytes:
        return b""


class DeferredBodyRoute(APIRoute):
    """A route whose endpoint reads the body itself, through `RequestContext`.

    FastAPI would otherwise buffer and validate up to 32 MB on the event loop, and before it checks
    the API key. It would also keep only the last value of a repeated query parameter.
    """

    def __init__(self, *args: Any, **options: Any) -> None:
        if isinstance(options.get("response_model"), type):
            options["response_model"] = _defer_schema(options["response_model"])
        super().__init__(*args, **options)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()
        scalar_names = {
            name
            for parameter in self.dependant.query_params
            for name, field in getattr(parameter.field_info.annotation, "model_fields", {}).items()
            if get_origin(field.annotation) is not list
        }

        async def handle_request(request: Request) -> Response:
            request = _UnreadRequest(request.scope, request.receive)
            counts = Counter(name for name, _ in request.query_params.multi_items())
            if repeated := [name for name in scalar_names if counts[name] > 1]:
                message = "this query parameter is given twice"
                raise InputError(build_error_detail(repeated[0], message, "duplicate"))
            return await handler(request)

        return handle_request


def create_router(*error_statuses: int) -> APIRouter:
    """Return a router that documents `error_statuses`; by default, those of a calculation."""
    return APIRouter(
        route_class=DeferredBodyRoute,
        generate_unique_id_function=_derive_operation_id,
        responses=describe_errors(*error_statuses or (404, 408, 413, 422, 503)),
    )


def describe_body(
    json_type: type | None = None,
    example: Mapping[str, object] | None = None,
    *,
    upload: bool = False,
    form_fields: Mapping[str, str] | None = None,
) -> BodyOptions:
    """Document a POST body: JSON of `json_type`, with `upload` a file, or either.

    `form_fields` has the description of each optional text field of an upload's form.
    """
    content: dict[str, object] = {}
    dependencies = []
    if json_type:

        async def declare_json_body(body: Annotated[json_type, Body()] = None) -> None:  # type: ignore[valid-type]
            """Give FastAPI the schema. `DeferredBodyRoute` leaves `body` empty."""

        dependencies.append(Depends(declare_json_body))
        content[JSON_MEDIA_TYPE] = {"example": dict(example)} if example else {}
    if upload:
        content["application/octet-stream"] = {"schema": BINARY_SCHEMA}
        properties = {"file": BINARY_SCHEMA} | {
            name: {"type": "string", "description": description}
            for name, description in (form_fields or {}).items()
        }
        form_schema = {"type": "object", "properties": properties, "required": ["file"]}
        content["multipart/form-data"] = {"schema": form_schema}
    request_body = {"required": True, "content": content}
    return {"dependencies": dependencies, "openapi_extra": {"requestBody": request_body}}


def describe_download(*media_types: str) -> OpenApiResponses:
    """Return `responses` for a route that returns a file. Also set `response_class=Response`."""
    content = {
        media_type: {"schema": TEXT_SCHEMA if media_type.startswith("text/") else BINARY_SCHEMA}
        for media_type in media_types
    }
    return {200: {"content": content}}


def describe_errors(*statuses: int) -> OpenApiResponses:
    """Return `responses` for these error statuses."""
    # A `model` would take the media type of the route's 200 response, and errors are always JSON.
    # `/health/ready` declares the model, so that FastAPI generates this component.
    content = {JSON_MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/ErrorResponse"}}}
    return {
        status: {"description": ERROR_DESCRIPTIONS[status], "content": content}
        for status in statuses
    }


def _defer_schema(response_type: type) -> type:
    """Return a proxy for `response_type` whose schema pydantic builds on first use.

    Endpoints encode their own responses, so only the OpenAPI document needs these schemas. Building
    them eagerly would add a third to the start-up time.
    """

    class DeferredSchema:
        __pydantic_config__ = ConfigDict(defer_build=True)

        @classmethod
        def __get_pydantic_core_schema__(cls, _: type, handler: GetCoreSchemaHandler) -> CoreSchema:
            return handler.generate_schema(response_type)

    return DeferredSchema


def _derive_operation_id(route: APIRoute) -> str:
    """Return `sfrc_residual_strength_batch` for `/sfrc/residual-strength/batch`."""
    return "_".join(re.findall(r"\w+", route.path))
