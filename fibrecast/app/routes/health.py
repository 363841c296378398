"""Liveness and readiness checks."""

from typing import TypedDict

from fastapi import Response

from fibrecast.app.dependencies import Context
from fibrecast.app.error_handlers import ErrorResponse
from fibrecast.app.responses import build_json_response
from fibrecast.app.routing import create_router
from fibrecast.core.errors import StoreError
from fibrecast.materials.registry import MATERIALS

router = create_router(403)


class Health(TypedDict):
    """`models` has the version being served, by model."""

    status: str
    models: dict[str, str]


@router.get("/health/live", summary="Check that the process responds", response_model=Health)
async def check_liveness(context: Context) -> Response:
    return build_json_response(Health(status="live", models=context.service.models.get_versions()))


@router.get(
    "/health/ready",
    summary="Check that every model is loaded",
    response_model=Health,
    responses={503: {"model": ErrorResponse, "description": "A model is not loaded."}},
)
async def check_readiness(context: Context) -> Response:
    models = context.service.models
    if missing_names := [name for name in MATERIALS if name not in models.current]:
        raise StoreError(". ".join(models.errors.get(name, name) for name in missing_names))
    return build_json_response(Health(status="ready", models=models.get_versions()))
