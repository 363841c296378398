"""Scheduling by cost, and bounded queues."""

import asyncio
import io
import json
import threading

import pytest

from fibrecast.app.factory import create_app
from fibrecast.app.routes import batches
from fibrecast.app.runtime import executors
from fibrecast.app.runtime.spool import SpooledBody
from fibrecast.app.settings import Settings
from tests.support.clients import MIX, SFRC, create_asgi_client, get_error
from tests.support.servers import BUNDLED_STORE, TIMEOUT_SECONDS


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        pytest.param(json.dumps({"items": [MIX] * 10}).encode(), "cheap", id="small batch"),
        pytest.param(b"a,b\n" * 100, "cheap", id="small table"),
        pytest.param(b"1\n" * 20_000, "expensive", id="many short rows"),
        pytest.param(b'{"items":[%b0]}' % (b"0," * 19_999), "expensive", id="many short items"),
        pytest.param(b"PK\x03\x04", "expensive", id="workbook"),
        pytest.param(b" " * 100_000, "expensive", id="large body"),
    ],
)
def test_executor_is_selected_by_cost(data, expected):
    pool = executors.Executors()
    assert pool.select_executor(SpooledBody(io.BytesIO(data), len(data))) is getattr(pool, expected)


@pytest.mark.anyio
async def test_expensive_request_blocks_no_cheap_one_and_its_queue_is_bounded(monkeypatch):
    started, released = threading.Event(), threading.Event()

    def block_then_fail(*_):
        started.set()
        released.wait(TIMEOUT_SECONDS)
        raise RuntimeError("a secret")

    monkeypatch.setattr(batches, "predict_items", block_then_fail)
    monkeypatch.setattr(executors, "MAX_QUEUED_TASKS", 1)
    app = create_app(Settings(store=BUNDLED_STORE, api_key=None, access_log=False))
    batch = {"items": [MIX] * 1000}
    async with create_asgi_client(app) as client:
        blocked = asyncio.create_task(client.post(f"{SFRC}/batch", json=batch))
        try:
            assert await asyncio.to_thread(started.wait, TIMEOUT_SECONDS)
            assert (await client.get("/health/ready")).is_success
            assert (await client.post(SFRC, json=MIX)).is_success
            assert (await client.post("/sfrc/characterise", json={"beams": []})).status_code == 422
            busy = await client.post(f"{SFRC}/batch", json=batch)
            assert (get_error(busy, 503)["type"], busy.headers["retry-after"]) == ("busy", "1")
        finally:
            released.set()
        assert "secret" not in get_error(await blocked, 500)["msg"]
