"""Large request and response bodies wait in temporary files, so a slow client costs no memory."""

import asyncio
import os
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import AsyncExitStack, ExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass, field
from tempfile import SpooledTemporaryFile, TemporaryFile
from typing import IO

from fastapi import Request, Response
from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from fibrecast.app.error_handlers import HttpError, build_busy_error
from fibrecast.app.settings import Settings
from fibrecast.core.errors import InputError, build_error_detail

MAX_MEMORY_BYTES = 64_000
# The spool's capacity, as a multiple of `max_body_bytes`, and its minimum.
CAPACITY_BODY_COUNT = 8
MIN_CAPACITY_BYTES = 256_000_000
MAX_CONCURRENT_BODIES = 512
# Of all the text fields of a form.
MAX_FORM_TEXT_BYTES = 256_000
MAX_FORM_FIELDS = 32
RESPONSE_CHUNK_BYTES = 256_000


@dataclass(frozen=True)
class SpooledBody:
    """A complete request body, or the file and the text fields of a form."""

    file: IO[bytes]
    size: int
    form_fields: Mapping[str, str] = field(default_factory=dict)

    def read_bytes(self) -> bytes:
        """Return the content."""
        self.file.seek(0)
        return self.file.read()


class _FormParser(MultiPartParser):
    spool_max_size = MAX_MEMORY_BYTES

    def on_part_end(self) -> None:
        super().on_part_end()
        if isinstance(value := self.items[-1][1], str):
            self.max_part_size -= len(value)


class Spool:
    """Accounts for the bodies that one worker holds. The synchronous methods are thread-safe."""

    def __init__(self, settings: Settings) -> None:
        self._timeout_seconds = settings.upload_seconds
        self._capacity = max(MIN_CAPACITY_BYTES, CAPACITY_BODY_COUNT * settings.max_body_bytes)
        self._body_count = 0
        self.used_bytes = 0

    @asynccontextmanager
    async def receive_body(
        self, request: Request, *, parse_form: bool = False
    ) -> AsyncIterator[SpooledBody]:
        """Receive the body within `upload_seconds`; with `parse_form`, extract a form's file."""
        if self._body_count >= MAX_CONCURRENT_BODIES:
            raise build_busy_error(f"{MAX_CONCURRENT_BODIES} request bodies are in progress")
        received_bytes = 0

        async def stream_chunks() -> AsyncGenerator[bytes]:
            nonlocal received_bytes
            async with aclosing(request.stream()) as chunks:
                async for chunk in chunks:
                    received_bytes += len(chunk)
                    self.used_bytes += len(chunk)
                    if received_bytes > MAX_MEMORY_BYTES and self.used_bytes > self._capacity:
                        raise build_busy_error(f"queued bodies exceed {self._capacity:,} bytes")
                    yield chunk

        content_type = request.headers.get("content-type", "").lower()
        self._body_count += 1
        try:
            async with AsyncExitStack() as stack:
                async with self._translate_errors(), aclosing(stream_chunks()) as chunks:
                    if parse_form and content_type.startswith("multipart/"):
                        body = await _receive_form(request, chunks, stack)
                    else:
                        body = await _receive_raw_body(chunks, stack)
                yield body
        finally:
            self._body_count -= 1
            self.used_bytes -= received_bytes

    def spool_response(self, response: Response) -> Response:
        """Return `response`, with its body moved to a temporary file if it is large."""
        if len(response.body) <= RESPONSE_CHUNK_BYTES:
            return response
        try:
            with ExitStack() as stack:
                file = stack.enter_context(TemporaryFile())
                file.write(response.body)
                file.flush()
                stack.pop_all()
        except OSError:  # The result exists already, so send it from memory.
            return response
        return self.create_file_response(response, file)

    def create_file_response(self, response: Response, file: IO[bytes]) -> Response:
        """Return `response` with the content of `file` as its body. Sending it closes `file`."""
        return _SpooledResponse(response, file, self)

    @asynccontextmanager
    async def _translate_errors(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(self._timeout_seconds):
                yield
        except TimeoutError:
            message = f"the body did not arrive within upload_seconds={self._timeout_seconds:g}"
            detail = build_error_detail("body", message, "too_slow")
            raise HttpError(408, detail, {"Connection": "close"}) from None
        except ClientDisconnect:
            message = "the client disconnected before it sent the whole body"
            raise HttpError(499, build_error_detail("body", message, "incomplete")) from None
        except OSError as error:
            raise build_busy_error(f"the body cannot be stored ({error.strerror})") from error


class _SpooledResponse(Response):
    """Sends a file in chunks. The server suspends `send` while the client is not reading."""

    def __init__(self, response: Response, file: IO[bytes], spool: Spool) -> None:
        super().__init__(status_code=response.status_code)
        self.raw_headers, self._file, self._spool = response.raw_headers, file, spool
        self._size = file.seek(0, os.SEEK_END)
        self.headers["content-length"] = str(self._size)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._file.seek(0)
        self._spool.used_bytes += self._size
        try:
            start = {"status": self.status_code, "headers": self.raw_headers}
            await send({"type": "http.response.start", **start})
            while chunk := self._file.read(RESPONSE_CHUNK_BYTES):
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
                await asyncio.sleep(0)  # `send` does not yield while the client keeps up.
            await send({"type": "http.response.body", "body": b""})
        finally:
            self._spool.used_bytes -= self._size
            self._file.close()


async def _receive_raw_body(chunks: AsyncIterator[bytes], stack: AsyncExitStack) -> SpooledBody:
    file = stack.enter_context(SpooledTemporaryFile(MAX_MEMORY_BYTES))  # noqa: SIM115
    upload = UploadFile(file, size=0)  # type: ignore[arg-type]
    async for chunk in chunks:
        await upload.write(chunk)
    return SpooledBody(file, upload.size or 0)


async def _receive_form(
    request: Request, chunks: AsyncGenerator[bytes], stack: AsyncExitStack
) -> SpooledBody:
    parser = _FormParser(
        request.headers,
        chunks,
        max_files=1,
        max_fields=MAX_FORM_FIELDS,
        max_part_size=MAX_FORM_TEXT_BYTES,
    )
    try:
        form = await parser.parse()
    except MultiPartException:
        form = FormData()
    stack.push_async_callback(form.close)
    uploads = [value for _, value in form.multi_items() if isinstance(value, UploadFile)]
    if not uploads:
        message = (
            f"the form must hold one file, and at most {MAX_FORM_FIELDS} text fields of "
            f"{MAX_FORM_TEXT_BYTES:,} bytes in all; "
            "or send the file itself: curl --data-binary @FILE"
        )
        raise InputError(build_error_detail("file", message))
    fields = {name: value for name, value in form.multi_items() if isinstance(value, str)}
    return SpooledBody(uploads[0].file, uploads[0].size or 0, fields)
