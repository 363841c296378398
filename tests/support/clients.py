"""HTTP clients, raw sockets and assertions for the tests of the service."""

import socket
from http.client import HTTPResponse
from urllib.parse import urlsplit

import httpx
import psutil
from prometheus_client.parser import text_string_to_metric_families

from fibrecast.materials.registry import MATERIALS
from tests.support.servers import TIMEOUT_SECONDS

SFRC, FRP = MATERIALS["sfrc"].route, MATERIALS["frp"].route
EXAMPLES = {material.route: dict(material.predictor.example) for material in MATERIALS.values()}
MIX, WRAP = EXAMPLES[SFRC], EXAMPLES[FRP]


def create_client(server, **options):
    """Return a client for `server`, which is a `Server` or a base URL."""
    url = getattr(server, "url", server)
    return httpx.Client(base_url=url, timeout=TIMEOUT_SECONDS, trust_env=False, **options)


def create_asgi_client(app, prefix=""):
    """Return an asynchronous client that calls `app` in this process, with no lifespan event."""
    return httpx.AsyncClient(
        transport=httpx.ASGITransport(app), base_url=f"http://localhost{prefix}"
    )


def get_error(response, status=422):
    """Assert that `response` has `status` and the documented shape; return its first detail."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/json"
    assert response.headers["x-request-id"]
    details = response.json()["detail"]
    assert all(set(detail) == {"loc", "field", "msg", "type"} for detail in details)
    return details[0]


def read_metric(client, name, **labels):
    """Return the sum of the samples of `fibrecast_<name>` that have `labels`."""
    return sum(
        sample.value
        for family in text_string_to_metric_families(client.get("/metrics").text)
        for sample in family.samples
        if sample.name == f"fibrecast_{name}" and labels.items() <= sample.labels.items()
    )


def list_workers(server):
    """Return the live processes that have loaded a model."""
    lines = server.read_logs()
    pids = {line["pid"] for line in lines if line.get("message", "").startswith("serving")}
    processes = [psutil.Process(pid) for pid in sorted(pids) if psutil.pid_exists(pid)]
    return [process for process in processes if process.status() != psutil.STATUS_ZOMBIE]


def open_connection(server):
    address = urlsplit(server.url)
    return socket.create_connection((address.hostname, address.port), timeout=TIMEOUT_SECONDS)


def build_raw_post(path, body, *headers):
    lines = [f"POST {path} HTTP/1.1", "Host: localhost", f"Content-Length: {len(body)}", *headers]
    return "\r\n".join([*lines, "", ""]).encode() + body


def read_raw_response(connection):
    """Return the status, headers and body of the only pending response."""
    with HTTPResponse(connection) as response:
        response.begin()
        return response.status, response.headers, response.read()
