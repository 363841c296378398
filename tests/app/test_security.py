"""The API key, other origins, host names and configurable limits."""

import json

import pytest

from tests.support.clients import (
    FRP,
    MIX,
    SFRC,
    build_raw_post,
    create_client,
    get_error,
    open_connection,
    read_raw_response,
)
from tests.support.servers import find_free_port, start_server

API_KEY = "correct-horse"
LIMITS = {"max_body_bytes": 2000, "max_batch_items": 2, "max_file_rows": 2}
POST_PATHS = [
    SFRC,
    f"{SFRC}?include=",
    f"{FRP}/batch",
    f"{FRP}/file",
    "/sfrc/beams",
    "/sfrc/dosage",
]


@pytest.fixture(scope="module")
def metrics_port():
    return find_free_port()


@pytest.fixture(scope="module")
def secured_server(metrics_port):
    settings = {"allowed_hosts": "concrete.example.com", "metrics_port": metrics_port, **LIMITS}
    with start_server(api_key=f" {API_KEY}\n", **settings) as server:
        yield server


@pytest.fixture
def authorised_client(secured_server):
    with create_client(secured_server, headers={"X-API-Key": API_KEY}) as client:
        yield client


def test_api_key_is_required_except_for_health_and_static_files(secured_server):
    with create_client(secured_server) as client:
        document = client.get("/openapi.json").json()
        assert document["components"]["securitySchemes"].keys() == {"ApiKey", "Bearer"}
        for path, operations in document["paths"].items():
            for method, operation in operations.items():
                response = client.request(method, path, json=MIX)
                requires_key = not path.startswith("/health/")
                assert response.status_code == (401 if requires_key else 200), path
                assert ("security" in operation) == requires_key
        for path in "/", "/page/index.html", "/docs", "/docs/assets/swagger-ui.css":
            assert client.get(path).status_code == 200
        assert client.get("/page/%2e%2e/models").status_code == 404


def test_api_key_is_checked_before_body_is_read(secured_server):
    with open_connection(secured_server) as connection:
        connection.sendall(build_raw_post(f"{SFRC}/batch", b"unfinished")[:-1])
        assert read_raw_response(connection)[0] == 401


@pytest.mark.parametrize("path", [SFRC, f"{SFRC}?include="])
def test_api_key_is_accepted_in_either_header_and_never_logged(secured_server, path):
    with create_client(secured_server) as client:
        for headers in {"X-API-Key": API_KEY}, {"Authorization": f"bearer {API_KEY}"}:
            assert client.post(path, json=MIX, headers=headers).status_code == 200
        for wrong_key in b"", API_KEY[:-1].encode(), API_KEY.encode() + b"x", b"\xff":
            response = client.post(path, json=MIX, headers={"X-API-Key": wrong_key})
            assert get_error(response, 401)["field"] == "X-API-Key"
            assert response.headers["www-authenticate"] == "Bearer"
        client.get("/metrics", headers={"X-API-Key": API_KEY})  # This flushes the log.
    assert API_KEY[:-1] not in secured_server.log_file.read_text()


def test_api_key_is_checked_on_every_request_of_a_connection(secured_server):
    with open_connection(secured_server) as connection:
        for key, status in [(API_KEY, 200), (API_KEY.upper(), 401)] * 2:
            connection.sendall(build_raw_post(SFRC, json.dumps(MIX).encode(), f"X-API-Key: {key}"))
            assert read_raw_response(connection)[0] == status


def test_metrics_port_waives_api_key_for_metrics_only(secured_server, metrics_port):
    with create_client(f"http://127.0.0.1:{metrics_port}") as client:
        assert "fibrecast_workers 1" in client.get("/metrics").text
        assert get_error(client.get("/models"), 401)
        assert get_error(client.post(SFRC, json=MIX), 401)
    with create_client(secured_server) as client:
        assert get_error(client.get("/metrics", headers={"Host": f"localhost:{metrics_port}"}), 401)


def test_default_server_is_on_loopback_and_rejects_other_origins(server, client):
    assert server.url.startswith("http://127.0.0.1:")
    cors_headers = {"Origin": "https://example.com", "Access-Control-Request-Method": "POST"}
    for method in "OPTIONS", "POST":
        response = client.request(method, SFRC, json=MIX, headers=cors_headers)
        assert not any(name.startswith("access-control") for name in response.headers)
    assert get_error(client.post(SFRC, json=MIX, headers={"Sec-Fetch-Site": "cross-site"}), 403)
    assert client.post(SFRC, json=MIX, headers={"Sec-Fetch-Site": "same-origin"}).is_success
    assert client.get("/", headers={"Sec-Fetch-Site": "cross-site"}).is_success  # A link.


def test_public_host_name_must_be_listed(client, authorised_client):
    for host in "localhost:8000", "[::1]:8000", "10.0.0.7", "fibrecast", "app.localhost":
        assert client.get("/models", headers={"Host": host}).is_success
    headers = {"Host": "Concrete.example.com:443"}
    assert get_error(client.post(SFRC, json=MIX, headers=headers), 403)["field"] == "Host"
    assert authorised_client.get("/models", headers=headers).is_success
    assert get_error(authorised_client.get("/models", headers={"Host": "example.com"}), 403)


@pytest.mark.parametrize("path", POST_PATHS)
def test_body_limit_applies_with_and_without_chunking(authorised_client, path):
    assert authorised_client.post(path, content=b" " * 2000).status_code == 422
    for content in b" " * 2001, iter([b" " * 1000] * 3):
        assert "2,000 bytes" in get_error(authorised_client.post(path, content=content), 413)["msg"]


def test_single_prediction_has_lower_body_limit(client):
    assert client.post(SFRC, content=b" " * 256_000).status_code == 422
    assert "256,000 bytes" in get_error(client.post(SFRC, content=b" " * 256_001), 413)["msg"]


@pytest.mark.parametrize("path", POST_PATHS)
def test_excessive_content_length_is_rejected_before_body_is_read(server, path):
    with open_connection(server) as connection:
        connection.sendall(build_raw_post(path, b"").replace(b"Length: 0", b"Length: 999999999999"))
        assert read_raw_response(connection)[0] == 413


def test_batches_and_files_have_row_limits(authorised_client):
    post = authorised_client.post
    assert post(f"{SFRC}/batch", json={"items": [MIX] * 2}).is_success
    assert get_error(post(f"{SFRC}/batch", json={"items": [MIX] * 3}), 413)["field"] == "items"
    header, row = authorised_client.get(f"{SFRC}/template").text.splitlines(keepends=True)
    assert post(f"{SFRC}/file", content=header + row * 2).is_success
    assert get_error(post(f"{SFRC}/file", content=header + row * 3), 413)["field"] == "file"
