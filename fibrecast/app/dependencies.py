"""The dependency through which an endpoint reaches the models, the body and the executors."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any

from fastapi import Depends, Request, Response

from fibrecast.app.json_bodies import parse_json_body
from fibrecast.app.queries import TableQuery
from fibrecast.app.runtime.service import Service
from fibrecast.app.runtime.spool import SpooledBody
from fibrecast.core import validation
from fibrecast.core.predictor import Predictor
from fibrecast.tabular.options import Limits, ReadOptions, parse_column_overrides


class RequestContext:
    """One request and the worker that serves it.

    Each `process_…` method receives the body, then calls `handler` on an executor thread chosen by
    the body's cost. `handler` does all the CPU-bound work, serialisation included.
    """

    def __init__(self, request: Request) -> None:
        self.request = request
        self.service: Service = request.app.state.service
        self.settings = self.service.settings
        # Set by `process_upload` before it calls its handler.
        self.form_fields: Mapping[str, str] = {}

    async def get_predictor(self, material: str, version: str | None) -> Predictor[Any]:
        """Return the predictor of `version`, or of the current version for None."""
        return (await self.service.models.get_model(material, version)).predictor

    def build_read_options(self, query: TableQuery) -> ReadOptions:
        """Return the `map` and `encoding` of `query`, with limits that bound the memory."""
        limits = Limits.for_service(self.settings.max_body_bytes, self.settings.max_file_rows)
        return ReadOptions(parse_column_overrides(query.map), query.encoding, limits)

    async def process_json[R: validation.Request](
        self, request_type: type[R], handler: Callable[[R], Response]
    ) -> Response:
        """Call `handler` with the body, validated as `request_type`."""
        return await self.process_body(lambda data: handler(parse_json_body(request_type, data)))

    async def process_body(self, handler: Callable[[bytes], Response]) -> Response:
        """Call `handler` with the body's bytes."""
        async with self.service.spool.receive_body(self.request) as body:
            return await self.run_handler(handler, body)

    async def process_upload(self, handler: Callable[[bytes], Response]) -> Response:
        """Call `handler` with the one file of a multipart form, or else with the body's bytes."""
        async with self.service.spool.receive_body(self.request, parse_form=True) as body:
            self.form_fields = body.form_fields
            return await self.run_handler(handler, body)

    async def run_handler(
        self, handler: Callable[[bytes], Response], body: SpooledBody
    ) -> Response:
        """Call `handler` with the bytes of `body`, on the executor for its cost."""
        spool, executor = self.service.spool, self.service.executors.select_executor(body)
        return await executor.run_task(lambda: spool.spool_response(handler(body.read_bytes())))


async def _create_context(request: Request) -> RequestContext:
    return RequestContext(request)


Context = Annotated[RequestContext, Depends(_create_context)]
