"""The HTTP protocols of `fibrecast serve`. No other module uses uvicorn's internals.

`BoundedHttpProtocol` bounds what one connection can make a worker hold. `FastPathProtocol` also
serves plain single predictions without a task, an ASGI scope or routing, which together cost more
than the prediction. FIBRECAST_FAST_PATH=false selects the former.

Both depend on the attributes of `HttpToolsProtocol`, so uvicorn's minor version is pinned.
"""

import asyncio
import secrets
from functools import partial
from time import monotonic, perf_counter
from typing import ClassVar, NamedTuple, cast
from weakref import WeakSet

import httptools
from fastapi import FastAPI
from uvicorn._types import ASGI3Application
from uvicorn.protocols.http.flow_control import FlowControl
from uvicorn.protocols.http.httptools_impl import (
    STATUS_LINE,
    HttpToolsProtocol,
    RequestResponseCycle,
)

from fibrecast.app.json_bodies import MAX_FLAT_BODY_BYTES, is_small_and_flat, parse_flat_body
from fibrecast.app.middleware import JSON_HEADER, NOSNIFF_HEADER
from fibrecast.app.responses import encode_json
from fibrecast.app.runtime.batcher import Sections
from fibrecast.app.runtime.service import Service
from fibrecast.core.errors import build_error_detail
from fibrecast.core.material import Material
from fibrecast.materials.registry import MATERIALS

# The request line and the headers.
MAX_HEAD_BYTES = 65_536
# The parser gets this much at a time, which bounds the pipelined requests that it can queue.
FEED_BYTES = 2048
# Each such connection holds up to one socket read (256 kB) of unparsed requests.
MAX_BACKLOGGED_CONNECTIONS = 64
MATERIALS_BY_URL = {material.route.encode(): material for material in MATERIALS.values()}
NO_SECTIONS: Sections = frozenset()
# For each connection.
MAX_CACHED_HEADS = 32
MAX_CACHED_HEAD_BYTES = 512
RESPONSE_TEMPLATE = (
    b"%bcontent-length: %d\r\n"
    + b"%b: %b\r\n%b: %b\r\n" % (*JSON_HEADER, *NOSNIFF_HEADER)
    + b"x-request-id: %b\r\n\r\n%b"
)


class _BacklogFlowControl(FlowControl):
    """uvicorn resumes reading after every response; this waits until `backlog` is parsed too."""

    backlog: bytes | memoryview = b""

    def resume_reading(self) -> None:
        if self.read_paused and not self.backlog:
            super().resume_reading()


class BoundedHttpProtocol(HttpToolsProtocol):
    """Adds a header size limit, back-pressure on pipelining, and a timeout on stalled clients.

    The parser calls the `on_…` methods.
    """

    _backlogged_connections: ClassVar[WeakSet[BoundedHttpProtocol]] = WeakSet()
    flow: _BacklogFlowControl
    _running_cycle: RequestResponseCycle | None = None
    # Parsed since a request began or its body last grew. Chunk trailers count too.
    _head_bytes = 0
    _feed_size = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.flow = _BacklogFlowControl(transport)
        self._progress_time = monotonic()
        self._timer = self.loop.call_later(self.timeout_keep_alive, self._check_timeout)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        self._set_backlog(b"")
        # uvicorn notifies only the last of several pipelined requests.
        if (cycle := self._running_cycle) and not cycle.response_complete:
            cycle.disconnected = True
            cycle.message_event.set()
        super().connection_lost(exc)

    def data_received(self, data: bytes | memoryview) -> None:
        if self.flow.backlog:
            data = b"".join([self.flow.backlog, data])
        while data and not self.transport.is_closing():
            if self.pipeline:
                return self._set_backlog(data)
            self._feed_size = size = min(len(data), FEED_BYTES, MAX_HEAD_BYTES - self._head_bytes)
            self._head_bytes += size
            try:
                self._feed_parser(data[:size])
            except httptools.HttpParserError:
                return self._reject_request("the request is not valid HTTP", "http_invalid")
            if self._head_bytes >= MAX_HEAD_BYTES:
                message = f"the request line and headers exceed {MAX_HEAD_BYTES:,} bytes"
                return self._reject_request(message, "too_big")
            data = memoryview(data)[size:] if size < len(data) else b""

    def on_message_begin(self) -> None:
        self._head_bytes = self._feed_size
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._head_bytes = 0
        if not self.parser.should_upgrade():
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        if not self.parser.should_upgrade():
            super().on_message_complete()

    def on_response_complete(self) -> None:
        """Replaces uvicorn's method, which creates and cancels a timer for every request."""
        self.server_state.total_requests += 1
        self._progress_time, self._running_cycle = monotonic(), None
        if self.transport.is_closing():
            return
        if self.pipeline:
            self._start_asgi_task(*self.pipeline.pop())
        if self.flow.backlog and not self.pipeline:
            backlog = self.flow.backlog
            self._set_backlog(b"")
            self.data_received(backlog)
        self.flow.resume_reading()

    def pause_writing(self) -> None:
        self._progress_time = monotonic()
        super().pause_writing()

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: ASGI3Application) -> None:
        self._running_cycle = cycle
        super()._start_asgi_task(cycle, app)

    def _feed_parser(self, data: bytes | memoryview) -> None:
        """Parse `data`, declining any protocol upgrade.

        The parser stops before the body of a request that offers one, as Java's client does by
        default. That request is parsed again without its Upgrade header.
        """
        try:
            self.parser.feed_data(data)
        except httptools.HttpParserUpgrade as upgrade:
            if (method := self.parser.get_method()) == b"CONNECT":
                raise httptools.HttpParserError from None
            line = b"%b %b HTTP/%b" % (method, self.url, self.parser.get_http_version().encode())
            headers = [b"%b: %b" % header for header in self.headers if header[0] != b"upgrade"]
            self.parser = httptools.HttpRequestParser(self)
            self._feed_parser(b"\r\n".join([line, *headers, b"", data[upgrade.args[0] :]]))

    def _reject_request(self, message: str, error_type: str) -> None:
        """Send a 400 response in the documented error shape, and close the connection."""
        body = encode_json({"detail": [build_error_detail("request", message, error_type)]})
        self._write_response(400, body, secrets.token_hex(8).encode(), keep_alive=False)

    def _write_response(
        self, status: int, body: bytes, request_id: bytes, *, keep_alive: bool
    ) -> None:
        head = STATUS_LINE[status]
        for header in self.server_state.default_headers:
            head += b"%b: %b\r\n" % header
        if not keep_alive:
            head += b"connection: close\r\n"
        if not self.transport.is_closing():
            self.transport.write(RESPONSE_TEMPLATE % (head, len(body), request_id, body))
            if not keep_alive:
                self.transport.close()

    def _set_backlog(self, data: bytes | memoryview) -> None:
        self.flow.backlog = data
        if not data:
            self._backlogged_connections.discard(self)
            return
        self.flow.pause_reading()
        self._backlogged_connections.add(self)
        if len(self._backlogged_connections) > MAX_BACKLOGGED_CONNECTIONS:
            self.transport.abort()  # A client that pipelines must retry: RFC 9112, section 9.3.2.

    def _check_timeout(self) -> None:
        """Abort a connection whose client has been idle, or has not read, for the timeout."""
        remaining_seconds: float = self.timeout_keep_alive
        if self._running_cycle is None or self.flow.write_paused:
            remaining_seconds -= monotonic() - self._progress_time
        if remaining_seconds > 0:
            self._timer = self.loop.call_later(remaining_seconds, self._check_timeout)
        else:
            self.transport.abort()


class _EligibleHead(NamedTuple):
    """What the fast path needs of a request line and headers that it has accepted."""

    material: Material
    content_length: int
    keep_alive: bool
    client_request_id: bytes | None


class _FastPathCycle:
    """One prediction. It has the attributes of `RequestResponseCycle` that the protocol uses."""

    body = b""
    response_started = response_complete = disconnected = False
    # uvicorn sets this on disconnection to wake the request's task. This cycle has none.
    message_event = asyncio.Event()

    def __init__(self, head: _EligibleHead) -> None:
        self.head, self.keep_alive, self.start_time = head, head.keep_alive, perf_counter()


class FastPathProtocol(BoundedHttpProtocol):
    """Sends a small, authorised prediction request with no query directly to the micro-batcher.

    Every other request takes the ASGI path to the FastAPI route, which calls the same functions.
    """

    # The request that is eligible so far, while its body is arriving.
    _candidate: _FastPathCycle | None = None
    _parsed_head: _EligibleHead | None = None
    _is_between_requests = True

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._service: Service = cast(FastAPI, self.app).state.service
        # A client repeats its headers, so each distinct head is parsed and checked only once.
        self._head_cache: dict[bytes, _EligibleHead] = {}

    def data_received(self, data: bytes | memoryview) -> None:
        if not (self._is_between_requests and type(data) is bytes and self._can_respond()):
            return super().data_received(data)
        head_bytes, _, body = data.partition(b"\r\n\r\n")
        head = self._head_cache.get(head_bytes)
        if head and head.content_length == len(body):
            # On the only connection, no other request can join this one's batch.
            is_alone = len(self.connections) == 1
            if self._submit_prediction(_FastPathCycle(head), body, is_alone=is_alone):
                return None
        self._parsed_head = None
        super().data_received(data)
        head = self._parsed_head
        # `data` was exactly one eligible request if this is the length of that request's body.
        if head and head.content_length == len(body) and head.client_request_id is None:
            has_capacity = len(self._head_cache) < MAX_CACHED_HEADS
            if has_capacity and len(head_bytes) <= MAX_CACHED_HEAD_BYTES:
                self._head_cache[head_bytes] = head

    def on_message_begin(self) -> None:
        self._is_between_requests = False
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        if (head := self._check_eligibility()) is None:
            return super().on_headers_complete()
        self._head_bytes, self._candidate = 0, _FastPathCycle(head)
        self.cycle = cast(RequestResponseCycle, self._candidate)

    def on_body(self, body: bytes) -> None:
        if self._candidate is None:
            return super().on_body(body)
        self._head_bytes = 0
        self._candidate.body += body

    def on_message_complete(self) -> None:
        self._is_between_requests = True
        if (cycle := self._candidate) is None:
            return super().on_message_complete()
        self._candidate, self._parsed_head = None, cycle.head
        if not self._submit_prediction(cycle, cycle.body):
            # FastAPI schedules the request by its cost, or reports its error.
            cycle.response_complete = True
            super().on_headers_complete()
            self.cycle.keep_alive &= cycle.keep_alive
            super().on_body(cycle.body)
            super().on_message_complete()

    def _can_respond(self) -> bool:
        return (self.cycle is None or self.cycle.response_complete) and not self.flow.write_paused

    def _check_eligibility(self) -> _EligibleHead | None:
        if (material := MATERIALS_BY_URL.get(self.url)) is None:
            return None
        parser, headers, policy = self.parser, dict(self.headers), self._service.access_policy
        content_length = int(headers.get(b"content-length", 0))
        if (key := headers.get(b"x-api-key")) is None:
            scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
            key = token if scheme == b"Bearer" else b""
        if (
            self._can_respond()
            and parser.get_method() == b"POST"
            and parser.get_http_version() == "1.1"
            and 0
            < content_length
            <= min(MAX_FLAT_BODY_BYTES, self._service.settings.max_body_bytes)
            and b"host" in headers
            and len(headers) == len(self.headers)
            and not (self.expect_100_continue or parser.should_upgrade())
            and policy.accepts_key(key)
            and policy.find_origin_error("POST", headers) is None
        ):
            request_id = headers.get(b"x-request-id")
            return _EligibleHead(material, content_length, parser.should_keep_alive(), request_id)
        return None

    def _submit_prediction(
        self, cycle: _FastPathCycle, body: bytes, *, is_alone: bool = False
    ) -> bool:
        """Queue the prediction; return False if `body` is costly or invalid."""
        if not is_small_and_flat(body):
            return False
        service = self._service
        try:
            predictor = service.models.get_current_model(cycle.head.material.name).predictor
            item = parse_flat_body(predictor.request, body)
        except Exception:
            return False
        self.cycle = cycle  # type: ignore[assignment]
        callback = partial(self._send_response, cycle)
        if is_alone:
            service.batcher.predict_items(predictor, [item], NO_SECTIONS, [callback])
        else:
            service.batcher.submit_request(predictor, item, NO_SECTIONS, callback)
        return True

    def _send_response(self, cycle: _FastPathCycle, outcome: bytes | Exception) -> None:
        service, status = self._service, 200
        request_id = service.get_request_id(cycle.head.client_request_id)
        if isinstance(outcome, Exception):
            response = service.report_error(outcome, request_id)
            status, outcome = response.status_code, bytes(response.body)
        cycle.response_started = cycle.response_complete = True
        keep_alive = cycle.keep_alive and monotonic() < self.deadline
        self._write_response(status, outcome, request_id, keep_alive=keep_alive)
        self.on_response_complete()
        route = cycle.head.material.route
        service.record_request(request_id, "POST", route, status, cycle.start_time)
