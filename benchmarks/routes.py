"""Latency of every route, small and large; start-up time, memory and scaling to two workers.

python -m benchmarks.routes [--repeats N]    (needs Linux and wrk)
"""

import argparse
import sys
import time
from statistics import median
from subprocess import DEVNULL, check_call
from typing import NamedTuple

from benchmarks.cases import (
    encode_csv,
    encode_json,
    generate_cases,
    generate_plant_log,
    generate_schedule,
)
from benchmarks.measurement import (
    CORES,
    LoadTarget,
    print_table,
    read_memory_mb,
    read_peak_memory_mb,
    run_wrk,
    set_affinity,
)
from fibrecast.app.routes.batches import MAX_ITEMS_WITH_SECTIONS
from fibrecast.materials.registry import MATERIALS
from tests.support.clients import SFRC, create_client, read_metric
from tests.support.servers import start_server, wait_until

BATCH_SIZES = 10, 1000, 20_000
FILE_ROW_COUNTS = 10, 2000, 100_000
# A request is not repeated once its total time exceeds this.
TIME_BUDGET_SECONDS = 1.5


class TimedRequest(NamedTuple):
    """A POST, or a GET if `body` is None."""

    path: str
    description: str = ""
    body: bytes | None = None
    row_count: int = 0


def iterate_prediction_requests(material):
    path, cases = material.route, generate_cases(material.name, max(FILE_ROW_COUNTS))
    include = f"?include={','.join(material.predictor.optional_sections)}"
    yield TimedRequest(path, "one case", encode_json(cases[0]))
    yield TimedRequest(path + include, "one case, all sections", encode_json(cases[0]))
    for size in BATCH_SIZES:
        body = encode_json({"items": cases[:size]})
        yield TimedRequest(f"{path}/batch", f"{size:,} items", body, size)
    size = MAX_ITEMS_WITH_SECTIONS
    body = encode_json({"items": cases[:size]})
    yield TimedRequest(f"{path}/batch{include}", f"{size} items, all sections", body, size)
    for size in FILE_ROW_COUNTS:
        yield TimedRequest(f"{path}/file", f"CSV, {size:,} rows", encode_csv(cases[:size]), size)
    body = encode_csv(cases[:2000])
    yield TimedRequest(f"{path}/file/mapping", "CSV, 2,000 rows", body, 2000)
    yield TimedRequest(f"{path}/file?format=xlsx", "CSV to XLSX, 2,000 rows", body, 2000)
    yield TimedRequest(f"{path}/template?format=xlsx", "XLSX")


def iterate_operation_requests(client, document):
    """Yield the OpenAPI example of every other JSON route, then large inputs."""
    examples = {}
    for path, operations in document["paths"].items():
        content = operations.get("post", {}).get("requestBody", {}).get("content", {})
        is_prediction = any(path.startswith(material.route) for material in MATERIALS.values())
        if "application/json" in content and not is_prediction:
            examples[path] = content["application/json"]["example"]
            yield TimedRequest(path, "the example", encode_json(examples[path]))
    search = examples["/sfrc/dosage"]
    body = encode_json(search | {"fibres": (search["fibres"] * 12)[:12]})
    yield TimedRequest("/sfrc/dosage", "12 fibres", body)
    readings = [{"cmod_mm": step / 5000, "load_kn": min(step / 10, 15)} for step in range(20_001)]
    yield TimedRequest("/sfrc/beams", "a record of 20,000 readings", record := encode_csv(readings))
    yield TimedRequest("/sfrc/beams/mapping", "the same record", record)
    beams = client.post("/sfrc/beams", content=record).raise_for_status().json()["beams"]
    yield TimedRequest("/sfrc/characterise", "six such records", encode_json({"beams": beams * 6}))
    for size, mix_count in (600, 5), (100_000, 100):
        description, body = (
            f"{size:,} beams of {mix_count} mixes",
            encode_csv(generate_plant_log(size, mix_count)),
        )
        for path in "/sfrc/plant", "/sfrc/plant/report", "/sfrc/plant/mapping":
            yield TimedRequest(path, description, body, size)
    for size in 10, 2000:
        body = encode_csv(generate_schedule(size))
        for path in "/frp/column/file", "/frp/column/file/mapping":
            yield TimedRequest(path, f"{size:,} columns", body, size)


def measure_seconds(function, *arguments, **options):
    start_time = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start_time


def measure_routes(client, repeat_count):
    def send_request(request):
        method = "POST" if request.body else "GET"
        response = client.request(method, request.path, content=request.body)
        assert response.is_success, (request.path, response.text)

    document = client.get("/openapi.json").json()
    requests = [
        *(
            request
            for material in MATERIALS.values()
            for request in iterate_prediction_requests(material)
        ),
        *iterate_operation_requests(client, document),
        *map(TimedRequest, ["/", "/health/ready", "/models", "/metrics", "/openapi.json"]),
    ]
    timed_paths = {request.path.partition("?")[0] for request in requests}
    post_paths = {path for path, operations in document["paths"].items() if "post" in operations}
    if untimed_paths := post_paths - timed_paths:
        print("Not timed:", *sorted(untimed_paths), file=sys.stderr)
    for request in requests:
        times = []
        while len(times) < repeat_count and sum(times) < TIME_BUDGET_SECONDS:
            times.append(measure_seconds(send_request, request))
        rate = f"{request.row_count / median(times):,.0f}" if request.row_count else ""
        path = request.path.partition("?")[0]
        yield f"`{path}`", request.description, f"{1000 * median(times):,.1f}", rate


def measure_startup():
    """Return the seconds until the first response, and the worker's memory in MB."""
    start_time = time.perf_counter()
    with start_server() as server:
        return time.perf_counter() - start_time, read_memory_mb(server.process.pid)


def measure_throughput(worker_count):
    """wrk runs on the last core, which on a two-core machine it shares with a worker."""
    with start_server(workers=worker_count) as server, create_client(server) as client:
        wait_until(lambda: read_metric(client, "workers") == worker_count)
        set_affinity(server.process.pid, CORES[:worker_count])
        target = LoadTarget(server.url + SFRC, server.process.pid, generate_cases("sfrc", 2000))
        return median(run_wrk(target, 64, 2)["per_second"] for _ in range(3))


def measure_command(arguments):
    command = [sys.executable, "-m", "fibrecast", *arguments.split()]
    seconds = median(measure_seconds(check_call, command, stdout=DEVNULL) for _ in range(3))
    return f"`fibrecast {arguments}`", f"{seconds:.2f} s"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=25)
    repeat_count = parser.parse_args().repeats
    with start_server() as server, create_client(server) as client:
        rows = list(measure_routes(client, repeat_count))
        print_table(["Route", "Request", "Median ms", "Rows/s"], rows)
        peak_mb = read_peak_memory_mb(server.process.pid)
    startup_seconds, idle_mb = map(median, zip(*(measure_startup() for _ in range(3)), strict=True))
    single_rate, double_rate = measure_throughput(1), measure_throughput(2)
    rows = [
        ("From launch to ready", f"{startup_seconds:.2f} s"),
        ("A worker's memory when ready", f"{idle_mb:.0f} MB"),
        ("Its peak memory over the requests above", f"{peak_mb:.0f} MB"),
        (
            f"Two workers against one, on {len(CORES)} cores",
            f"{double_rate / single_rate:.2f}× ({double_rate:,.0f}/s)",
        ),
        *map(measure_command, ["--help", "models list", "models verify"]),
    ]
    print_table(["Measure", "Result"], rows)


if __name__ == "__main__":
    main()
