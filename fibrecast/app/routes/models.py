"""Model cards and validation reports."""

import asyncio
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Annotated, TypedDict

from fastapi import Path, Query, Response
from fastapi.responses import HTMLResponse

from fibrecast.app.dependencies import Context
from fibrecast.app.error_handlers import HttpError
from fibrecast.app.queries import VersionQuery
from fibrecast.app.responses import build_json_response
from fibrecast.app.routing import create_router
from fibrecast.app.runtime.model_cache import LoadedModel, ModelCache
from fibrecast.core.errors import build_error_detail
from fibrecast.materials.registry import MATERIALS
from fibrecast.storage.store import Store

# A report quotes a user's training table, so it may run no script and load no resource.
REPORT_SECURITY_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'self'"
)
ModelName = Annotated[str, Path(json_schema_extra={"enum": [*MATERIALS]})]

router = create_router(404, 422, 503)


class ModelCard(TypedDict):
    """A version: its training data, and its scores on held-out laboratories.

    `versions` lists those that a request may pin. `report` is the path of this version's report
    below the service's base URL, if it has one.
    """

    name: str
    version: str
    created: datetime
    data_sha256: str
    input_ranges: Mapping[str, Sequence[float]]
    validation: dict[str, object]
    parameters: dict[str, object]
    cautions: list[str]
    versions: list[str]
    report: str | None


class ModelList(TypedDict):
    """The models being served. `problems` says why a store's current version is not among them."""

    models: list[ModelCard]
    problems: dict[str, str]


@router.get("/models", summary="List the models being served", response_model=ModelList)
async def list_models(context: Context) -> Response:
    cache = context.service.models
    models = [cache.current[name] for name in MATERIALS if name in cache.current]
    cards = [await asyncio.to_thread(_build_card, cache.store, model) for model in models]
    return build_json_response(ModelList(models=cards, problems=cache.errors.copy()))


@router.get("/models/{name}", summary="Get a version's card", response_model=ModelCard)
async def get_card(
    name: ModelName, query: Annotated[VersionQuery, Query()], context: Context
) -> Response:
    cache = context.service.models
    model = await _get_model(cache, name, query.version)
    return build_json_response(await asyncio.to_thread(_build_card, cache.store, model))


@router.get("/models/{name}/report", summary="Get a version's report", response_class=HTMLResponse)
async def get_report(
    name: ModelName, query: Annotated[VersionQuery, Query()], context: Context
) -> Response:
    model = await _get_model(context.service.models, name, query.version)
    if model.report is None:
        message = "this version has no report"
        raise HttpError(404, build_error_detail("version", message, "not_found"))
    return HTMLResponse(model.report, headers={"Content-Security-Policy": REPORT_SECURITY_POLICY})


async def _get_model(cache: ModelCache, name: str, version: str | None) -> LoadedModel:
    if name not in MATERIALS:
        message = f"the models are {' and '.join(MATERIALS)}"
        raise HttpError(404, build_error_detail("name", message, "not_found"))
    return await cache.get_model(name, version)


def _build_card(store: Store, model: LoadedModel) -> ModelCard:
    manifest, version = model.manifest, model.predictor.model.version
    stored_fields = manifest.model_dump(mode="json", by_alias=True)
    return {
        "name": manifest.name,
        "version": version,
        "created": manifest.created,
        "data_sha256": manifest.data_sha256,
        "input_ranges": stored_fields["input_ranges"],
        "validation": stored_fields["validation"],
        "parameters": stored_fields["parameters"],
        "cautions": stored_fields["cautions"],
        "versions": store.list_versions(manifest.name),
        "report": f"/models/{manifest.name}/report?version={version}" if model.report else None,
    }
