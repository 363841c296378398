"""The generic JSON route of each operation that a material registers."""

from collections.abc import Collection
from typing import Annotated

from fastapi import APIRouter, Query, Response

from fibrecast.app.dependencies import Context
from fibrecast.app.queries import VersionQuery
from fibrecast.app.responses import build_json_response
from fibrecast.app.routing import create_router, describe_body
from fibrecast.core.material import OperationEntry
from fibrecast.materials.registry import MATERIALS


def create_operation_router(excluded_paths: Collection[str]) -> APIRouter:
    """Return `POST /<material>/<operation>` for each operation that no route module declares."""
    router = create_router()
    for material in MATERIALS.values():
        for entry in material.operations:
            if (path := f"/{material.name}/{entry.name}") not in excluded_paths:
                _add_route(router, path, material.name, entry)
    return router


def _add_route(router: APIRouter, path: str, material_name: str, entry: OperationEntry) -> None:
    operation = entry.operation

    @router.post(
        path,
        summary=entry.summary,
        response_model=operation.response,
        **describe_body(operation.request, operation.example),
    )
    async def run_operation(query: Annotated[VersionQuery, Query()], context: Context) -> Response:
        predictor = await context.get_predictor(material_name, query.version)
        return await context.process_json(
            operation.request, lambda item: build_json_response(operation.run(predictor, item))
        )
