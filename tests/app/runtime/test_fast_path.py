"""With the fast path on or off, the server keeps the same HTTP rules and the same limits."""

import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from fibrecast.app.runtime.fast_path import MAX_HEAD_BYTES
from tests.support.clients import (
    MIX,
    SFRC,
    build_raw_post,
    create_client,
    open_connection,
    read_raw_response,
)
from tests.support.servers import start_server, wait_until

BODY = json.dumps(MIX).encode()
CLOSE = "Connection: close"


@pytest.fixture(scope="module", params=[True, False], ids=["fast path", "ASGI"])
def server(request):
    with start_server(fast_path=request.param) as server:
        yield server


def encode_mix(dosage):
    return json.dumps(MIX | {"dosage_kg_m3": dosage}).encode()


def read_until_closed(connection):
    return b"".join(iter(lambda: connection.recv(65536), b""))


def start_patched_server(statement, **settings):
    script = f"{statement}; import fibrecast.cli as cli; cli.main()"
    return start_server(command=[sys.executable, "-c", script], **settings)


@pytest.mark.parametrize(("fast_path", "status"), [(True, 200), (False, 500)])
def test_setting_selects_fast_path(fast_path, status):
    break_asgi_route = "from fibrecast.app.runtime.spool import Spool; del Spool.receive_body"
    with (
        start_patched_server(break_asgi_route, fast_path=fast_path, api_key="key") as server,
        create_client(server) as client,
    ):
        for headers in {"X-API-Key": "key"}, {"Authorization": "Bearer key"}:
            assert client.post(SFRC, content=BODY, headers=headers).status_code == status


@pytest.mark.parametrize("body", [BODY, encode_mix(-1)], ids=["valid", "invalid"])
def test_headers_and_body_are_independent_of_transfer_mode(client, body):
    def send(content=body, path=SFRC, **headers):
        response = client.post(path, content=content, headers={"X-Request-ID": "a", **headers})
        assert response.headers.pop("date")
        return response.status_code, sorted(response.headers.multi_items()), response.content

    expected = send()
    assert ("x-content-type-options", "nosniff") in expected[1]
    assert send(path=f"{SFRC}?include=") == expected
    assert send(iter([body[:9], body[9:]])) == expected
    assert send(body + b" " * 100_000) == expected
    assert send(Connection="Upgrade", Upgrade="h2c") == expected  # Java's client sends these.


def test_repeated_head_keeps_each_request_distinct(server):
    request_ids = set()
    with open_connection(server) as connection:
        for dosage in 20, 21, -1, 22, 23:
            connection.sendall(build_raw_post(SFRC, encode_mix(dosage)))
            status, headers, body = read_raw_response(connection)
            request_ids.add(headers["x-request-id"])
            assert status == (422 if dosage < 0 else 200)
            assert dosage < 0 or json.loads(body)["inputs"]["dosage_kg_m3"] == dosage
        # The same bytes as the body of another request are not a request.
        inner_request = build_raw_post(SFRC, encode_mix(24))
        outer_request = build_raw_post(SFRC, inner_request, "Expect: 100-continue")
        connection.sendall(outer_request.removesuffix(inner_request))
        assert connection.recv(100).startswith(b"HTTP/1.1 100")
        connection.sendall(inner_request)
        assert read_raw_response(connection)[0] == 422
    assert len(request_ids) == 5


def test_request_may_arrive_byte_by_byte(server):
    with open_connection(server) as connection:
        for byte in build_raw_post(SFRC, BODY):
            connection.sendall(bytes([byte]))
        assert read_raw_response(connection)[0] == 200


def test_expect_100_continue_is_supported(server):
    with open_connection(server) as connection:
        connection.sendall(build_raw_post(SFRC, BODY, "Expect: 100-continue").removesuffix(BODY))
        assert connection.recv(100).startswith(b"HTTP/1.1 100")
        connection.sendall(BODY)
        assert read_raw_response(connection)[0] == 200


def test_pipelined_requests_get_responses_in_order(server):
    dosages = [-1 if index % 7 == 0 else 10 + index for index in range(100)]
    requests = [build_raw_post(SFRC, encode_mix(dosage)) for dosage in dosages]
    with open_connection(server) as connection:
        connection.sendall(b"".join(requests) + build_raw_post(SFRC, b"{}", CLOSE))
        responses = read_until_closed(connection).split(b"HTTP/1.1 ")[1:-1]
    results = [json.loads(response.partition(b"\r\n\r\n")[2]) for response in responses]
    assert [-1 if "detail" in row else row["inputs"]["dosage_kg_m3"] for row in results] == dosages


def test_pipelining_without_reading_meets_back_pressure(server, client):
    process = psutil.Process(server.process.pid)
    initial_rss, requests = process.memory_info().rss, build_raw_post(SFRC, BODY) * 1000
    with open_connection(server) as connection:
        connection.settimeout(1)
        with pytest.raises(TimeoutError):  # noqa: PT012
            for _ in range(500):
                connection.sendall(requests)
        assert process.memory_info().rss - initial_rss < 20e6
    assert client.post(SFRC, json=MIX).is_success
    assert [line for line in server.read_logs() if line["level"] == "error"] == []


@pytest.mark.parametrize(
    ("request_bytes", "status"),
    [
        pytest.param(build_raw_post(SFRC, BODY, CLOSE), b"200", id="close"),
        pytest.param(build_raw_post(SFRC, BODY).replace(b"/1.1", b"/1.0"), b"200", id="1.0"),
        pytest.param(build_raw_post(SFRC, BODY).replace(b"Host:", b"X:"), b"400", id="no host"),
        pytest.param(build_raw_post(SFRC, BODY, "Host: localhost"), b"400", id="two hosts"),
        pytest.param(
            build_raw_post(SFRC, BODY, "Transfer-Encoding: chunked"), b"400", id="framing"
        ),
        pytest.param(b"CONNECT a:80 HTTP/1.1\r\nHost: a\r\n\r\n", b"400", id="tunnel"),
        pytest.param(
            build_raw_post(SFRC, BODY, "Connection: Upgrade, close", "Upgrade: websocket"),
            b"200",
            id="upgrade",
        ),
    ],
)
def test_connection_is_closed_when_required(server, request_bytes, status):
    with open_connection(server) as connection:
        connection.sendall(request_bytes)
        assert read_until_closed(connection).split()[1] == status


@pytest.mark.parametrize(("excess_bytes", "status"), [(0, 200), (1, 400), (464, 400)])
def test_header_limit_is_exact(server, excess_bytes, status):
    other_bytes = len(build_raw_post(SFRC, BODY, "Cookie: ")) - len(BODY)
    cookie = "x" * (MAX_HEAD_BYTES + excess_bytes - other_bytes)
    with open_connection(server) as connection:
        connection.sendall(build_raw_post(SFRC, BODY, f"Cookie: {cookie}"))
        actual_status, _, body = read_raw_response(connection)
    assert actual_status == status
    assert status == 200 or json.loads(body)["detail"][0]["type"] == "too_big"


def test_stalled_connections_time_out_but_active_one_does_not():
    shorten_timeout = "from fibrecast.app.runtime import server; server.KEEP_ALIVE_SECONDS = 1"
    with (
        start_patched_server(shorten_timeout) as server,
        open_connection(server) as uploading,
        open_connection(server) as silent,
        open_connection(server) as partial,
        open_connection(server) as not_reading,
    ):
        batch = build_raw_post(f"{SFRC}/batch", json.dumps({"items": [MIX] * 8000}).encode())
        uploading.sendall(batch[:-1])
        not_reading.sendall(batch)
        partial.sendall(b"GET / HTTP/1.1\r\nHost: loc")
        for connection in silent, partial:
            with suppress(ConnectionResetError):
                assert connection.recv(1) == b""
        wait_until(lambda: re.search("/batch", server.log_file.read_text()))
        uploading.sendall(batch[-1:])
        assert read_raw_response(uploading)[0] == 200


def test_disconnected_clients_cause_no_error(server, client):
    for path in SFRC, f"{SFRC}/batch":
        for request_bytes in build_raw_post(path, BODY)[:-9], build_raw_post(path, BODY) * 3:
            with open_connection(server) as connection:
                connection.sendall(request_bytes)
    assert client.post(SFRC, json=MIX).status_code == 200
    assert [line for line in server.read_logs() if line["level"] == "error"] == []


def test_concurrent_requests_get_their_own_responses(server):
    def send_requests(first_dosage):
        with open_connection(server) as connection:
            for dosage in range(first_dosage, first_dosage + 100, 10):
                header = f"X-Request-ID: n{dosage}"
                connection.sendall(build_raw_post(SFRC, encode_mix(dosage), header))
                _, headers, body = read_raw_response(connection)
                assert json.loads(body)["inputs"]["dosage_kg_m3"] == dosage
                assert headers["x-request-id"] == f"n{dosage}"

    with ThreadPoolExecutor(10) as pool:
        list(pool.map(send_requests, range(10, 20)))
