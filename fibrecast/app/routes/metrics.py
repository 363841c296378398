"""The Prometheus scrape endpoint."""

from fastapi import Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from fibrecast.app.dependencies import Context
from fibrecast.app.routing import create_router

router = create_router(403)


@router.get("/metrics", summary="Get Prometheus metrics", response_class=PlainTextResponse)
async def get_metrics(context: Context) -> Response:
    await context.service.flush_records()
    exposition = context.service.metrics.render_exposition()
    return Response(exposition, media_type=CONTENT_TYPE_PLAIN_0_0_4)
