"""Metrics, logs, workers and shutdown."""

import asyncio
import json
import os
import sys

import pytest

from fibrecast.app.runtime.server import build_server_config
from fibrecast.app.settings import Settings
from tests.support.clients import (
    FRP,
    MIX,
    SFRC,
    WRAP,
    build_raw_post,
    create_client,
    list_workers,
    open_connection,
    read_metric,
    read_raw_response,
)
from tests.support.servers import start_server, wait_until
from tests.support.stores import build_variant, create_store

requires_sigterm = pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM")


def test_single_batch_and_file_predictions_are_counted(client):
    def read_counts():
        return [
            read_metric(client, "predictions_total", model="sfrc"),
            read_metric(client, "out_of_domain_total", model="sfrc"),
            read_metric(client, "requests_total", route=SFRC, status="422"),
            read_metric(client, "request_duration_seconds_count", route=SFRC),
        ]

    initial_counts, out_of_domain = read_counts(), MIX | {"fc_mpa": 180}
    for case in MIX, out_of_domain, {}:
        client.post(SFRC, json=case)
    client.post(f"{SFRC}/batch", json={"items": [MIX, out_of_domain, {}]})
    client.post(f"{SFRC}/file", content=client.get(f"{SFRC}/template").content)
    pairs = zip(read_counts(), initial_counts, strict=True)
    assert [final - initial for final, initial in pairs] == [5, 2, 1, 3]


def test_client_text_reaches_neither_metrics_nor_log(server, client):
    client.get("/private-path")
    client.get("/models/private-name?version=private-version")
    client.post(SFRC, json={"private-field": 1}, headers={"X-Request-ID": 'private" \\id'})
    assert "private" not in client.get("/metrics").text + server.log_file.read_text()


@pytest.mark.parametrize("query", ["", "?include=curve"])
def test_request_is_logged_under_its_response_id(server, client, query):
    response = client.post(FRP + query, json=WRAP, headers={"X-Request-ID": "trace-7"})
    assert response.headers["x-request-id"] == "trace-7"
    request_id = client.post(FRP + query, json=WRAP).headers["x-request-id"]
    (line,) = wait_until(
        lambda: [line for line in server.read_logs() if line.get("request_id") == request_id]
    )
    assert line.keys() >= {"time", "duration_ms"}
    assert (line["method"], line["route"], line["status"]) == ("POST", FRP, 200)


@requires_sigterm
def test_sigterm_drains_requests_in_progress():
    bodies = {SFRC: MIX, f"{SFRC}/batch": {"items": [MIX] * 1000}}
    with (
        start_server() as server,
        open_connection(server) as first,
        open_connection(server) as second,
    ):
        uploads = list(zip((first, second), bodies.items(), strict=True))
        for connection, (path, body) in uploads:
            connection.sendall(build_raw_post(path, json.dumps(body).encode())[:-1])
        with open_connection(server) as idle:
            idle.sendall(build_raw_post(SFRC, b"{}"))
            read_raw_response(idle)
            server.process.terminate()
            assert idle.recv(1) == b""
        for connection, _ in uploads:
            connection.sendall(b"}")
            status, headers, _ = read_raw_response(connection)
            assert (status, headers["connection"]) == (200, "close")
        assert server.process.wait(60) == 0
        assert server.read_logs()[-1]["route"] == f"{SFRC}/batch"


@requires_sigterm
def test_workers_share_metrics_follow_store_and_are_replaced(tmp_path):
    (tmp_path / "app.py").write_text("raise SystemExit('the wrong app')")
    store = create_store(tmp_path / "store")
    with (
        start_server(tmp_path / "store", cwd=tmp_path, workers=2, poll_seconds=0.05) as server,
        create_client(server, headers={"Connection": "close"}) as client,
    ):
        wait_until(lambda: read_metric(client, "workers") == 2)
        for worker in (initial_workers := list_workers(server)):
            worker.suspend()  # The other worker must respond.
            client.post(FRP, json=WRAP).raise_for_status()
            worker.resume()
        store.add_version(promoted := build_variant("frp"))
        store.promote("frp", promoted.id)
        wait_until(lambda: read_metric(client, "model_workers", version=promoted.id) == 2)
        assert read_metric(client, "predictions_total") == 2

        (killed := initial_workers[0]).kill()
        wait_until(lambda: len(workers := list_workers(server)) == 2 and killed not in workers)
        assert client.post(FRP, json=WRAP).json()["model"]["version"] == promoted.id
        wait_until(lambda: read_metric(client, "predictions_total") == 3)

        server.process.kill()
        wait_until(lambda: not list_workers(server))


def test_server_needs_no_uvloop_training_or_workbook_library():
    blocked = ["uvloop", "tensorflow", "keras", "xgboost", "sklearn", "fibrecast.training"]
    blocked += ["openpyxl", "xlsxwriter", "lxml"]
    script = f"import sys; sys.modules.update(dict.fromkeys({blocked})); import fibrecast.cli"
    command = sys.executable, "-c", f"{script} as cli; cli.main()"
    with start_server(command=command) as server, create_client(server) as client:
        assert client.post(SFRC, json=MIX).json()["admissible"]
        assert client.post(f"{FRP}/batch", json={"items": [WRAP]}).is_success


def test_single_worker_on_windows_uses_selector_event_loop(monkeypatch):
    monkeypatch.setattr("logging.config.dictConfig", lambda _: None)
    settings = Settings(workers=1)
    monkeypatch.setattr(sys, "platform", "win32")
    assert build_server_config(settings, None).get_loop_factory() is asyncio.SelectorEventLoop
