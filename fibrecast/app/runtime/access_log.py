"""One JSON object a line on standard output. No line holds a body, a query or a key."""

import logging
import os
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from time import perf_counter, time

import orjson

STDOUT_DESCRIPTOR = 1
# A write of up to 4,096 bytes to a pipe is never interleaved with another worker's.
FLUSH_BYTES = 3600

# The request id, method, route and status, and `perf_counter` at the start and at the end.
type RequestRecord = tuple[bytes, str, str, int, float, float]


class JsonFormatter(logging.Formatter):
    """Formats every log record; `write_access_log` formats its own lines."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "message": record.getMessage().encode(errors="replace").decode(),
            "pid": record.process,
        }
        if request_id := getattr(record, "request_id", None):
            line["request_id"] = request_id
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return orjson.dumps(line).decode()


LOGGING_CONFIG: dict[str, object] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": JsonFormatter}},
    "handlers": {
        "out": {"class": "logging.StreamHandler", "formatter": "json", "stream": "ext://sys.stdout"}
    },
    "root": {"handlers": ["out"], "level": "WARNING"},
    "loggers": {"fibrecast": {"level": "INFO"}, "uvicorn.error": {"level": "WARNING"}},
}


def write_access_log(records: Iterable[RequestRecord]) -> None:
    """Write a line for each request. `logging` would cost more than a batched prediction."""
    buffer, clock_offset_seconds = bytearray(), time() - perf_counter()
    for request_id, method, route, status, start_time, end_time in records:
        line = {
            "time": datetime.fromtimestamp(clock_offset_seconds + end_time, UTC),
            "level": "info",
            "request_id": request_id.decode(),
            "method": method,
            "route": route,
            "status": status,
            "duration_ms": int(1e6 * (end_time - start_time)) / 1000,
        }
        buffer += orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE)
        if len(buffer) > FLUSH_BYTES:
            _flush_buffer(buffer)
    if buffer:
        _flush_buffer(buffer)


def _flush_buffer(buffer: bytearray) -> None:
    """Write `buffer` and empty it. If the disk is full or the pipe is closed, discard it."""
    with suppress(OSError):
        os.write(STDOUT_DESCRIPTOR, buffer)
    buffer.clear()
