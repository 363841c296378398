"""JSON batches, for every material."""

from collections.abc import Collection
from io import BytesIO
from typing import Annotated, Any, TypedDict

from fastapi import Query, Response
from pydantic import create_model

from fibrecast.app.dependencies import Context
from fibrecast.app.json_bodies import load_batch_document
from fibrecast.app.queries import PredictionQuery, create_prediction_query
from fibrecast.app.responses import build_json_response, encode_json
from fibrecast.app.routing import create_router, describe_body
from fibrecast.app.runtime.metrics import Metrics
from fibrecast.core.errors import ErrorDetail, InputError, TooLargeError, build_error_detail
from fibrecast.core.material import Material
from fibrecast.core.predictor import Predictor
from fibrecast.core.validation import Request
from fibrecast.materials.registry import MATERIALS

MAX_ITEMS_WITH_SECTIONS = 500
# Items are predicted and encoded in blocks, which bounds memory and the time that the GIL is held.
BLOCK_SIZE = 256

router = create_router()


class BatchEnvelope(Request):
    """A batch before its items are validated, each on its own."""

    items: list[object]


class ItemError(TypedDict):
    """The result of an invalid item."""

    error: list[ErrorDetail]


def _add_route(material: Material) -> None:
    prefix, query_type = material.name.title(), create_prediction_query(material)
    item_type, result_type = material.predictor.request, material.predictor.response | ItemError
    batch_type = create_model(f"{prefix}Batch", __base__=Request, items=list[item_type])  # type: ignore[valid-type]
    results_type = TypedDict(f"{prefix}Results", {"results": list[result_type]})  # type: ignore[misc, valid-type]  # noqa: UP013

    @router.post(
        f"{material.route}/batch",
        summary="Predict many cases",
        response_model=results_type,
        **describe_body(batch_type, {"items": [dict(material.predictor.example)]}),
    )
    async def predict_batch(
        query: Annotated[query_type, Query()],  # type: ignore[valid-type]
        context: Context,
    ) -> Response:
        """One result for each item, in order. An invalid item gets `error` and fails no other.

        By default a batch may have 20,000 items, or 500 with `include`.
        """
        parameters: PredictionQuery = query
        predictor = await context.get_predictor(material.name, parameters.version)

        def handle_body(data: bytes) -> Response:
            items = BatchEnvelope.parse(load_batch_document(data)).items
            _check_item_count(len(items), context.settings.max_batch_items, parameters.include)
            metrics = context.service.metrics
            return build_json_response(predict_items(predictor, items, parameters.include, metrics))

        return await context.process_body(handle_body)


def predict_items(
    predictor: Predictor[Any], items: list[object], include: Collection[str], metrics: Metrics
) -> bytes:
    """Return the encoded `{"results": […]}`. `items` is emptied as the output grows."""
    output = BytesIO()
    output.write(b'{"results":[')
    while items:
        block = [_validate_item(predictor, item) for item in items[:BLOCK_SIZE]]
        del items[:BLOCK_SIZE]
        valid_items = [item for item in block if isinstance(item, Request)]
        responses = predictor.predict_responses(valid_items, include, for_orjson=True)
        metrics.count_responses(predictor.name, responses)
        response_iterator = iter(responses)
        results = [next(response_iterator) if isinstance(item, Request) else item for item in block]
        output.write(b",".join(map(encode_json, results)) + (b"," if items else b""))
    output.write(b"]}")
    return output.getvalue()


def _check_item_count(item_count: int, max_batch_items: int, include: Collection[str]) -> None:
    limit = min(max_batch_items, MAX_ITEMS_WITH_SECTIONS) if include else max_batch_items
    if item_count > limit:
        condition = " with include" if include else ""
        message = f"{item_count:,} items exceed the limit of {limit:,}{condition}"
        raise TooLargeError(build_error_detail("items", message, "too_long"))


def _validate_item(predictor: Predictor[Any], item: object) -> Request | ItemError:
    if isinstance(item, InputError):
        return {"error": list(item.problems)}
    try:
        return predictor.parse_request(item)
    except InputError as error:
        return {"error": list(error.problems)}


for material in MATERIALS.values():
    _add_route(material)
