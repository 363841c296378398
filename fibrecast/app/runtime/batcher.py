"""Micro-batching: concurrent single predictions share one call to the predictor.

The fixed cost of a call equals that of many rows. There is no timer: a batch runs as soon as an
iteration of the event loop adds no request to it.
"""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any

from fibrecast.app.responses import encode_json
from fibrecast.app.runtime.metrics import Metrics
from fibrecast.core.predictor import Predictor
from fibrecast.core.validation import Request

# These keep one batch to a few milliseconds of the event loop.
MAX_BATCH_SIZE = 64
MAX_BATCH_SIZE_WITH_SECTIONS = 4

Sections = frozenset[str]
Callback = Callable[[bytes | Exception], None]
BatchKey = tuple[Predictor[Any], Sections]


class MicroBatcher:
    """Not thread-safe: only the event loop may call it."""

    def __init__(self, metrics: Metrics) -> None:
        self._metrics = metrics
        self._queues: dict[BatchKey, list[tuple[Request, Callback]]] = {}

    def submit_request(
        self, predictor: Predictor[Any], item: Request, include: Sections, callback: Callback
    ) -> None:
        """Queue `item`; call `callback` with the encoded response or the exception."""
        key = predictor, include
        if (queue := self._queues.get(key)) is None:
            queue = self._queues[key] = []
            asyncio.get_running_loop().call_soon(self._run_batch, key, 1)
        queue.append((item, callback))

    async def predict_response(
        self, predictor: Predictor[Any], item: Request, include: Sections
    ) -> bytes:
        """Queue `item` and return its encoded response."""
        outcomes = asyncio.Queue[bytes | Exception]()
        self.submit_request(predictor, item, include, outcomes.put_nowait)
        if isinstance(outcome := await outcomes.get(), Exception):
            raise outcome
        return outcome

    def _run_batch(self, key: BatchKey, previous_length: int) -> None:
        (predictor, include), queue = key, self._queues[key]
        max_size = MAX_BATCH_SIZE_WITH_SECTIONS if include else MAX_BATCH_SIZE
        if previous_length < len(queue) < max_size:
            asyncio.get_running_loop().call_soon(self._run_batch, key, len(queue))
            return
        items, callbacks = zip(*queue[:max_size], strict=True)
        del queue[:max_size]
        if queue:
            asyncio.get_running_loop().call_soon(self._run_batch, key, len(queue))
        else:
            del self._queues[key]
        self.predict_items(predictor, items, include, callbacks)

    def predict_items(
        self,
        predictor: Predictor[Any],
        items: Sequence[Request],
        include: Sections,
        callbacks: Sequence[Callback],
    ) -> None:
        """Pass each item's encoded response or exception to its callback, without queueing."""
        try:
            responses = predictor.predict_responses(items, include, for_orjson=True)
            bodies = list(map(encode_json, responses))
        except Exception as error:
            if len(items) == 1:
                return callbacks[0](error)
            # Retry each item alone, so that one item's error fails no other.
            for item, callback in zip(items, callbacks, strict=True):
                self.predict_items(predictor, [item], include, [callback])
            return None
        # No client waits for the responses to be counted and freed.
        for callback, body in zip(callbacks, bodies, strict=True):
            callback(body)
        self._metrics.count_responses(predictor.name, responses)
