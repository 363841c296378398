"""Receiving request bodies: forms, stalled uploads and the spool's capacity."""

import json
from contextlib import ExitStack

import pytest

from fibrecast.app.factory import create_app
from fibrecast.app.runtime import spool
from fibrecast.app.settings import Settings
from tests.support.clients import (
    MIX,
    SFRC,
    build_raw_post,
    create_asgi_client,
    get_error,
    open_connection,
    read_raw_response,
)
from tests.support.servers import BUNDLED_STORE, start_server

HEADER, ROW = f"{','.join(MIX)}\n".encode(), f"{','.join(map(str, MIX.values()))}\n".encode()
FORM_HEADERS = {"Content-Type": "multipart/form-data; boundary=x"}
PART_HEAD = b'--x\r\nContent-Disposition: form-data; name="f"; filename="f"\r\n\r\n'


@pytest.mark.parametrize("row_count", [1, 6000], ids=["in memory", "in a file"])
def test_form_with_one_file_equals_raw_body(client, row_count):
    table = HEADER + ROW * row_count
    response = client.post(f"{SFRC}/file", files={"any": ("a.csv", table)}, data={"note": "x"})
    assert response.raise_for_status().content == client.post(f"{SFRC}/file", content=table).content
    assert len(response.content.splitlines()) == 1 + row_count


@pytest.mark.parametrize(
    "options",
    [
        pytest.param({"files": {"a": HEADER + ROW, "b": HEADER + ROW}}, id="two files"),
        pytest.param(
            {"files": {"a": HEADER + ROW}, "data": dict.fromkeys("bc", "x" * 130_000)},
            id="long text",
        ),
        pytest.param({"files": {"file": (None, "mixes.csv")}}, id="no file"),
        pytest.param(
            {"content": ROW, "headers": {"Content-Type": "multipart/x"}}, id="no boundary"
        ),
        pytest.param({"content": HEADER + ROW, "headers": FORM_HEADERS}, id="no parts"),
        pytest.param(
            {"content": PART_HEAD + HEADER + ROW, "headers": FORM_HEADERS}, id="truncated"
        ),
    ],
)
def test_invalid_form_returns_422_with_curl_option(client, options):
    assert "--data-binary" in get_error(client.post(f"{SFRC}/file", **options))["msg"]


def test_stalled_uploads_delay_no_other_request(server, client):
    with ExitStack() as stack:
        for _ in range(8):
            connection = stack.enter_context(open_connection(server))
            connection.sendall(build_raw_post(f"{SFRC}/file", b" " * 400_000)[:200_000])
        assert client.post(f"{SFRC}/file", content=HEADER + ROW * 6000).is_success
        chunks = iter([json.dumps({"items": [MIX]}).encode()])
        assert client.post(f"{SFRC}/batch", content=chunks).is_success


def test_upload_timeout_returns_408():
    with start_server(upload_seconds=0.2) as server, open_connection(server) as connection:
        connection.sendall(build_raw_post(f"{SFRC}/file", b"unfinished")[:-1])
        assert read_raw_response(connection)[0] == 408


@pytest.mark.anyio
async def test_full_spool_rejects_only_large_bodies_and_releases_their_bytes():
    app = create_app(Settings(store=BUNDLED_STORE, api_key=None, access_log=False))
    app.state.service.spool.used_bytes = spool.MIN_CAPACITY_BYTES
    async with create_asgi_client(app) as client:
        response = await client.post(f"{SFRC}/file", content=HEADER + ROW * 6000)
        assert (get_error(response, 503)["type"], response.headers["retry-after"]) == ("busy", "1")
        assert (await client.post(f"{SFRC}/batch", json={"items": [MIX] * 400})).is_success
    assert app.state.service.spool.used_bytes == spool.MIN_CAPACITY_BYTES
