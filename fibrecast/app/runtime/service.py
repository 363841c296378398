"""One worker's state and background tasks."""

import asyncio
import logging
import re
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from itertools import count
from pathlib import Path
from time import perf_counter

from fastapi import FastAPI, Response

from fibrecast.app.error_handlers import build_error_response
from fibrecast.app.runtime.access_log import RequestRecord, write_access_log
from fibrecast.app.runtime.batcher import MicroBatcher
from fibrecast.app.runtime.executors import Executors
from fibrecast.app.runtime.metrics import Metrics
from fibrecast.app.runtime.model_cache import ModelCache
from fibrecast.app.runtime.spool import Spool
from fibrecast.app.security import AccessPolicy
from fibrecast.app.settings import Settings
from fibrecast.materials.registry import MATERIALS
from fibrecast.storage.store import Store

FLUSH_INTERVAL_SECONDS = 0.25
# Counting and logging many requests in one loop is faster than each between two system calls.
MAX_BUFFERED_RECORDS = 64
VALID_REQUEST_ID = re.compile(rb"[\w.:=/+-]{1,128}")

logger = logging.getLogger("fibrecast")


class Service:
    """The state that the routes, the middleware and the fast path share."""

    def __init__(self, settings: Settings, metrics_directory: Path | None) -> None:
        self.settings = settings
        self.access_policy = AccessPolicy(settings)
        self.models = ModelCache(Store(settings.store))
        self.metrics = Metrics(list(MATERIALS), metrics_directory)
        self.batcher = MicroBatcher(self.metrics)
        self.executors = Executors()
        self.spool = Spool(settings)
        self._records: list[RequestRecord] = []
        self._request_id_prefix, self._request_numbers = secrets.token_hex(6).encode(), count(1)
        self._tasks: list[asyncio.Task[None]] = []

    async def start(self) -> None:
        """Load the models and start the background tasks, unless they are running."""
        if self._tasks and not self._tasks[0].done():
            return
        # This blocks the event loop once, so that no request sees a partly loaded cache.
        self.models.refresh_models()
        self._tasks = [
            asyncio.create_task(_repeat_task(self.settings.poll_seconds, self._poll_store)),
            asyncio.create_task(_repeat_task(FLUSH_INTERVAL_SECONDS, self.flush_records)),
        ]

    @asynccontextmanager
    async def run_lifespan(self, _: FastAPI) -> AsyncIterator[None]:
        """Start before the first request, and flush the records after the last."""
        await self.start()
        yield
        for task in self._tasks:
            task.cancel()
        await self.flush_records()

    async def flush_records(self) -> None:
        """Count and log the buffered requests, and publish the metrics to the other workers."""
        self._process_records()
        self.metrics.publish_snapshot(self.models.get_versions(), list(self.models.errors))

    def get_request_id(self, client_id: bytes | None) -> bytes:
        """Return the client's X-Request-ID if it is valid, and otherwise a new id."""
        if client_id and VALID_REQUEST_ID.fullmatch(client_id):
            return client_id
        return b"%b-%x" % (self._request_id_prefix, next(self._request_numbers))

    def report_error(self, error: Exception, request_id: bytes) -> Response:
        """Return the response for `error`, and log the error if it is unexpected."""
        response = build_error_response(error)
        if response.status_code == 500:
            extra = {"request_id": request_id.decode()}
            logger.error("a request failed", exc_info=error, extra=extra)
        return response

    def record_request(
        self, request_id: bytes, method: str, route: str, status: int, start_time: float
    ) -> None:
        """Buffer a completed request's record. `start_time` is from `perf_counter`."""
        self._records.append((request_id, method, route, status, start_time, perf_counter()))
        if len(self._records) >= MAX_BUFFERED_RECORDS:
            self._process_records()

    def _process_records(self) -> None:
        records, self._records = self._records, []
        for _, _, route, status, start_time, end_time in records:
            self.metrics.observe_request(route, status, end_time - start_time)
        if self.settings.access_log:
            write_access_log(records)

    async def _poll_store(self) -> None:
        await asyncio.to_thread(self.models.refresh_models)


async def _repeat_task(interval_seconds: float, task: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await task()
        except Exception:
            logger.exception("a background task failed, and will be retried")
        await asyncio.sleep(interval_seconds)
