"""Throughput of fibrecast and of other servers of the same models, each on one core.

python -m benchmarks.compare [--mlserver PATH] [--rounds N] [--seconds N]    (needs Linux and wrk)
"""

import argparse
import json
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx

from benchmarks.cases import generate_cases
from benchmarks.measurement import SERVER_CORE, LoadTarget, print_table, run_wrk, set_affinity
from fibrecast.materials.registry import MATERIALS
from fibrecast.storage.loader import open_predictor
from fibrecast.storage.manifest import GRAPH
from tests.support.servers import BUNDLED_STORE, find_free_port, start_server, wait_until

PEER_DIRECTORY = Path(__file__).with_name("peers")
CASE_COUNT = 2000
CONNECTION_COUNTS = 16, 1


def record_features(predictor, cases):
    """Return the graph's input row for each case. The peers receive these precomputed."""
    model, rows = predictor.model, []

    def run_and_record(features):
        rows.append(features[0].tolist())
        return model.inference_function(features)

    recording_predictor = type(predictor)(replace(model, inference_function=run_and_record))
    for case in cases:
        recording_predictor.predict([predictor.parse_request(case)])
    return rows[-len(cases) :]


@contextmanager
def start_peer(command, model_path, url, bodies):
    def is_ready():
        assert process.poll() is None, f"{command} exited"
        with suppress(httpx.TransportError):
            return httpx.post(url, json=bodies[0], trust_env=False).is_success

    python_path = os.pathsep.join(map(str, [PEER_DIRECTORY, PEER_DIRECTORY.parents[1]]))
    env = os.environ | {"PEER_MODEL": str(model_path), "PYTHONPATH": python_path}
    env["OMP_NUM_THREADS"] = env["OPENBLAS_NUM_THREADS"] = "1"
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), env=env, **streams) as process:
        try:
            wait_until(is_ready)
            yield LoadTarget(url, process.pid, bodies)
        finally:
            process.kill()


def start_stock_fastapi(model_path, rows):
    port = find_free_port()
    command = [sys.executable, "-m", "uvicorn", "stock_fastapi:app", "--port", port]
    command += ["--no-access-log", "--no-proxy-headers", "--no-server-header"]
    bodies = [{"features": row} for row in rows]
    return start_peer(command, model_path, f"http://127.0.0.1:{port}/predict", bodies)


@contextmanager
def start_mlserver(program, model_path, rows, **batching):
    port = find_free_port()
    settings = {"host": "127.0.0.1", "http_port": port, "grpc_port": find_free_port()}
    # On one core, its process pool only adds copying.
    settings |= {"parallel_workers": 0, "metrics_endpoint": None}
    settings |= {"gzip_enabled": False, "debug": False}
    model_settings = {"name": "model", "implementation": "mlserver_runtime.Graph", **batching}
    tensor = {"name": "x", "shape": [1, len(rows[0])], "datatype": "FP32"}
    bodies = [{"inputs": [tensor | {"data": row}]} for row in rows]
    url = f"http://127.0.0.1:{port}/v2/models/model/infer"
    with TemporaryDirectory() as directory:
        settings |= {"metrics_dir": directory, "environments_dir": directory}
        Path(directory, "settings.json").write_text(json.dumps(settings))
        Path(directory, "model-settings.json").write_text(json.dumps(model_settings))
        with start_peer([program, "start", directory], model_path, url, bodies) as target:
            yield target


@contextmanager
def start_fibrecast(material, cases, **settings):
    with start_server(**settings) as server:
        yield LoadTarget(server.url + MATERIALS[material].route, server.process.pid, cases)


def iterate_servers(material, mlserver):
    """Yield each server's name and its context manager."""
    predictor, cases = open_predictor(material, BUNDLED_STORE), generate_cases(material, CASE_COUNT)
    rows = record_features(predictor, cases)
    directory = BUNDLED_STORE / material / predictor.model.version
    graph = directory / GRAPH
    yield "fibrecast", start_fibrecast(material, cases)
    yield "fibrecast, fast path off", start_fibrecast(material, cases, fast_path=False)
    yield "FastAPI, ONNX Runtime", start_stock_fastapi(graph, rows)
    for trees in directory.glob("strength_ratio.xgboost.json"):
        yield "FastAPI, XGBoost (strength only)", start_stock_fastapi(trees, rows)
    if mlserver:
        yield "MLServer, ONNX Runtime", start_mlserver(mlserver, graph, rows)
        batching = {"max_batch_size": max(CONNECTION_COUNTS), "max_batch_time": 0.002}
        yield "MLServer, adaptive batching", start_mlserver(mlserver, graph, rows, **batching)


def measure_servers(material, mlserver, round_count, seconds):
    """Yield table rows. Every round runs every server, so that machine drift affects all alike."""
    with ExitStack() as stack:
        targets = {
            name: stack.enter_context(server)
            for name, server in iterate_servers(material, mlserver)
        }
        for target in targets.values():
            set_affinity(target.pid, [SERVER_CORE])
            run_wrk(target, max(CONNECTION_COUNTS), 1)
        for connection_count in CONNECTION_COUNTS:
            results = {name: [] for name in targets}
            for _ in range(round_count):
                for name, target in targets.items():
                    results[name].append(run_wrk(target, connection_count, seconds))
            medians = {
                name: {key: median(run[key] for run in runs) for key in runs[0]}
                for name, runs in results.items()
            }
            peer_rate = max(
                run["per_second"] for name, run in medians.items() if "fibrecast" not in name
            )
            for name, run in medians.items():
                yield [
                    *(material, connection_count, name),
                    *(f"{run['per_second']:,.0f}", f"{run['per_second'] / peer_rate:.2f}"),
                    *(f"{run['p50_ms']:.2f}", f"{run['p99_ms']:.2f}", f"{run['cpu_us']:.0f}"),
                ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mlserver", help="the mlserver program, in an environment of its own")
    parser.add_argument("--materials", nargs="+", choices=MATERIALS, default=list(MATERIALS))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=int, default=2)
    options = parser.parse_args()
    header = ["Model", "Connections", "Server", "Requests/s", "× fastest peer", "p50 ms", "p99 ms"]
    for material in options.materials:
        rows = measure_servers(material, options.mlserver, options.rounds, options.seconds)
        print_table([*header, "CPU µs a request"], list(rows))


if __name__ == "__main__":
    main()
