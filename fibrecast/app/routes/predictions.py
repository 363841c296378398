"""Single predictions, for every material."""

from typing import Annotated

from fastapi import Query, Response

from fibrecast.app.dependencies import Context
from fibrecast.app.json_bodies import (
    MAX_FLAT_BODY_BYTES,
    is_small_and_flat,
    parse_flat_body,
    parse_json_body,
)
from fibrecast.app.queries import PredictionQuery, create_prediction_query
from fibrecast.app.responses import build_json_response
from fibrecast.app.routing import create_router, describe_body
from fibrecast.core.material import Material
from fibrecast.materials.registry import MATERIALS

router = create_router()


def _add_route(material: Material) -> None:
    request_type, query_type = material.predictor.request, create_prediction_query(material)

    @router.post(
        material.route,
        summary="Predict one case",
        response_model=material.predictor.response,
        **describe_body(request_type, material.predictor.example),
    )
    async def predict_case(
        query: Annotated[query_type, Query()],  # type: ignore[valid-type]
        context: Context,
    ) -> Response:
        """Estimates with 90% intervals. Read `admissible`, `in_domain` and `diagnostics` first."""
        parameters: PredictionQuery = query
        predictor = await context.get_predictor(material.name, parameters.version)
        service, include = context.service, frozenset(parameters.include)

        def predict_unbatched(data: bytes) -> Response:
            item = parse_json_body(request_type, data)
            responses = predictor.predict_responses([item], include, for_orjson=True)
            service.metrics.count_responses(material.name, responses)
            return build_json_response(responses[0])

        async with service.spool.receive_body(context.request) as body:
            if body.size > MAX_FLAT_BODY_BYTES or not is_small_and_flat(data := body.read_bytes()):
                return await context.run_handler(predict_unbatched, body)
        item = parse_flat_body(request_type, data)
        return build_json_response(await service.batcher.predict_response(predictor, item, include))


for material in MATERIALS.values():
    _add_route(material)
