"""The proxy's real configuration in front of real replicas."""

import json
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import psutil
import pytest

from fibrecast.app.settings import Settings
from tests.support.clients import MIX, SFRC, create_client
from tests.support.deployment import assert_passes_smoke_tests
from tests.support.proxy import start_proxy
from tests.support.servers import wait_until

FIRST_ADDRESS, SECOND_ADDRESS = "127.0.0.2", "127.0.0.3"
MAX_BODY_BYTES = Settings.model_fields["max_body_bytes"].default


@pytest.fixture(scope="module")
def proxy():
    with start_proxy() as proxy:
        yield proxy


@pytest.fixture(scope="module")
def first_replica(proxy):
    with proxy.start_replica(FIRST_ADDRESS) as replica:
        yield replica


@pytest.fixture
def client(proxy, first_replica):
    proxy.publish_addresses(FIRST_ADDRESS)
    with create_client(proxy.url) as client:
        yield client


def count_predictions(replica):
    return sum(line.get("route") == SFRC for line in replica.read_logs())


def list_peers(replica):
    connections = psutil.Process(replica.process.pid).net_connections("tcp")
    return {entry.raddr for entry in connections if entry.status == psutil.CONN_ESTABLISHED}


def test_host_and_request_id_are_forwarded(proxy, client):
    assert_passes_smoke_tests(proxy.url)
    assert client.get("/models", headers={"Host": "other.example"}).status_code == 403
    assert client.get("/models", headers={"X-Request-ID": "a1"}).headers["X-Request-ID"] == "a1"


def test_upstream_connections_are_reused(client, first_replica):
    client.post(SFRC, json=MIX).raise_for_status()
    assert (initial_peers := list_peers(first_replica))
    for _ in range(20):
        client.post(SFRC, json=MIX).raise_for_status()
    assert list_peers(first_replica) == initial_peers


def test_largest_body_is_accepted_and_larger_one_gets_json_413(client):
    body = json.dumps({"items": [MIX]}).encode()
    response = client.post(f"{SFRC}/batch", content=body.ljust(MAX_BODY_BYTES))
    assert response.json()["results"][0]["admissible"]
    for size in MAX_BODY_BYTES + 1, 2 * MAX_BODY_BYTES:
        response = client.post(f"{SFRC}/batch", content=body.ljust(size))
        assert (response.status_code, response.json()["detail"][0]["type"]) == (413, "too_big")


@pytest.mark.parametrize("signal_name", ["SIGTERM", "SIGKILL"])
def test_requests_succeed_while_replica_joins_and_leaves(proxy, client, signal_name):
    expected, finished = client.post(SFRC, json=MIX).json()["fr1_mpa"], threading.Event()

    def send_requests():
        while not finished.is_set():
            result = client.post(SFRC, json=MIX).raise_for_status().json()
            assert result["fr1_mpa"] == pytest.approx(expected, abs=2e-3)

    with proxy.start_replica(SECOND_ADDRESS) as replica, ThreadPoolExecutor() as pool:
        futures = [pool.submit(send_requests) for _ in range(4)]
        try:
            proxy.replica_addresses = FIRST_ADDRESS, SECOND_ADDRESS
            wait_until(lambda: count_predictions(replica) > 20)
            replica.process.send_signal(signal.Signals[signal_name])
            replica.process.wait()
            proxy.publish_addresses(FIRST_ADDRESS)
        finally:
            finished.set()
        assert [future.exception() for future in futures] == [None] * 4


def test_request_is_retried_when_replica_dies_after_dns_change(proxy, client):
    with proxy.start_replica(SECOND_ADDRESS) as replica, ThreadPoolExecutor() as pool:
        proxy.publish_addresses(SECOND_ADDRESS)
        replica.process.send_signal(signal.SIGSTOP)
        try:
            pending = pool.submit(client.post, SFRC, json=MIX)
            proxy.publish_addresses(FIRST_ADDRESS)
            assert not pending.done()
        finally:
            replica.process.kill()
        assert pending.result().raise_for_status().json()["admissible"]


def test_request_is_retried_after_connect_timeout_and_dns_change(proxy, client):
    with proxy.start_unresponsive_replica(SECOND_ADDRESS):
        proxy.publish_addresses(SECOND_ADDRESS)
        proxy.replica_addresses = [FIRST_ADDRESS]  # nginx applies this during its connect timeout.
        assert client.post(SFRC, json=MIX).raise_for_status().json()["admissible"]


@pytest.mark.parametrize("addresses", [[], [SECOND_ADDRESS]], ids=["none", "connect timeout"])
def test_unavailable_replicas_give_json_503(proxy, client, addresses):
    with proxy.start_unresponsive_replica(*addresses) if addresses else nullcontext():
        proxy.publish_addresses(*addresses)
        response = client.post(SFRC, json=MIX)
    assert (response.status_code, response.json()["detail"][0]["type"]) == (503, "not_ready")
    assert response.headers["Content-Type"] == "application/json"
    assert response.headers["Retry-After"] == "1"
