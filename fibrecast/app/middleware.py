"""What applies to every request: a request id, origin checks, metrics and the access log."""

import asyncio
from time import perf_counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fibrecast.app.error_handlers import build_body_limit_error, build_error_response
from fibrecast.app.responses import JSON_MEDIA_TYPE
from fibrecast.app.runtime.service import Service

NOSNIFF_HEADER = (b"x-content-type-options", b"nosniff")
JSON_HEADER = (b"content-type", JSON_MEDIA_TYPE.encode())


class ServiceMiddleware:
    """Also starts the service on the first request, since a mounted app gets no lifespan event."""

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service = app, service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        service, start_time, headers = self._service, perf_counter(), dict(scope["headers"])
        request_id, status = service.get_request_id(headers.get(b"x-request-id")), 0
        replacement_body: bytes | None = None

        async def send_with_headers(message: Message) -> None:
            nonlocal status, replacement_body
            if message["type"] == "http.response.start":
                status, response_headers = message["status"], message["headers"]
                # Starlette's body limit sends its own 413, as plain text.
                if status == 413 and JSON_HEADER not in response_headers:
                    response = build_error_response(build_body_limit_error(scope))
                    response_headers, replacement_body = response.raw_headers, bytes(response.body)
                message["headers"] = [
                    *response_headers,
                    NOSNIFF_HEADER,
                    (b"x-request-id", request_id),
                ]
            elif replacement_body:
                message["body"] = replacement_body
            await send(message)

        scope.pop("route", None)  # The parent application's mount, if there is one.
        try:
            await service.start()
            if origin_error := service.access_policy.find_origin_error(scope["method"], headers):
                raise origin_error
            if scope["path"].endswith("/openapi.json") and not scope["app"].openapi_schema:
                # FastAPI caches the document, but would generate it on the event loop.
                await asyncio.to_thread(scope["app"].openapi)
            await self._app(scope, receive, send_with_headers)
        except Exception as error:
            response = service.report_error(error, request_id)
            if not status:
                await response(scope, receive, send_with_headers)
        route = getattr(scope.get("route"), "path", "other")
        service.record_request(request_id, scope["method"], route, status, start_time)
