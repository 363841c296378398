"""Peak memory of one worker, and the latency of cheap requests, while it is under costly load.

python -m benchmarks.overload [--seconds N] [SCENARIO ...]    (needs Linux)

Each scenario gets a new server on loopback, restricted to one core. A probe sends a health check
and a single prediction every 10 ms. The exit status is 1 if a target is missed.
"""

import argparse
import io
import sys
import time
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import xlsxwriter

from benchmarks.cases import (
    encode_csv,
    encode_json,
    generate_cases,
    generate_plant_log,
    generate_schedule,
)
from benchmarks.measurement import (
    SERVER_CORE,
    compute_p99,
    print_table,
    read_peak_memory_mb,
    set_affinity,
)
from tests.support.clients import (
    MIX,
    SFRC,
    build_raw_post,
    open_connection,
    read_raw_response,
)
from tests.support.servers import start_server

MAX_MEMORY_MB = 400
MAX_P99_MS = 50
RESPONSE_TIMEOUT_SECONDS = 600
PROBE_INTERVAL_SECONDS = 0.01
HEALTH_CHECK = b"GET /health/ready HTTP/1.1\r\nHost: localhost\r\n\r\n"
PREDICTION = build_raw_post(SFRC, encode_json(MIX))


def post_repeatedly(request, server, deadline):
    """Send `request` until `deadline`, at least once; return the statuses."""
    statuses = []
    while not statuses or time.monotonic() < deadline:
        with open_connection(server) as connection:
            connection.settimeout(RESPONSE_TIMEOUT_SECONDS)
            connection.sendall(request)
            statuses.append(read_raw_response(connection)[0])
    return statuses


def send_without_reading(request, repeat_count, server, deadline):
    with open_connection(server) as connection, suppress(TimeoutError):
        for _ in range(repeat_count):
            connection.settimeout(max(0.01, deadline - time.monotonic()))
            connection.sendall(request)
        time.sleep(max(0, deadline - time.monotonic()))
    return []


def create_clients(path, body, client_count=1):
    return [partial(post_repeatedly, build_raw_post(path, body))] * client_count


def build_workbook(rows):
    output, names = io.BytesIO(), list(dict.fromkeys(name for row in rows for name in row))
    with xlsxwriter.Workbook(output, {"constant_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, names)
        for index, row in enumerate(rows, 1):
            sheet.write_row(index, 0, [row.get(name) for name in names])
    return output.getvalue()


def build_compressed_workbook(unpacked_mb):
    """Return a workbook whose sheet unpacks to `unpacked_mb`, as rows of repeated text."""
    output = io.BytesIO()
    cell = b'<c t="inlineStr"><is><t>%b</t></is></c>' % (b"x" * 9950)
    with (
        zipfile.ZipFile(io.BytesIO(build_workbook([MIX]))) as source,
        zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target,
    ):
        for name in source.namelist():
            head, end_tag, tail = source.read(name).partition(b"</sheetData>")
            with target.open(name, "w") as part:
                part.write(head)
                for _ in range(unpacked_mb if end_tag else 0):
                    part.write(b"<row>%b</row>" % cell * 100)
                part.write(end_tag + tail)
    return output.getvalue()


def build_near_miss_table():
    header = [*MIX, *(f"fibre_strenght_mpa_{index}" for index in range(200))]
    row = ",".join(map(str, MIX.values()))
    return "\n".join([",".join(header), *[row] * 40_000]).encode()


def build_plant_prediction():
    results = {"fr1_mpa": 4.5, "fr3_mpa": 4.8, "n_beams": 6}
    tests = [case | results for case in generate_cases("sfrc", 200)]
    return encode_json(MIX | {"plant_tests": tests})


def build_long_records():
    steps = range(450_000)
    record = {"cmod_mm": [step / 100_000 for step in steps], "load_kn": [15.5] * len(steps)}
    return encode_json({"beams": [record] * 2})


def create_stalled_upload_clients():
    table = encode_csv(generate_cases("sfrc", 10_000))
    half_upload = build_raw_post(f"{SFRC}/file", table)[: len(table) // 2]
    stalled_clients = [partial(send_without_reading, half_upload, 1)] * 3
    return stalled_clients + create_clients(f"{SFRC}/file", table)


def build_batch(item_count):
    return encode_json({"items": generate_cases("sfrc", item_count)})


# By name: a description, and a function that returns the clients.
SCENARIOS = {
    "pipelining": (
        "One client pipelines requests and never reads",
        lambda: [partial(send_without_reading, PREDICTION * 1000, 5000)],
    ),
    "unread": (
        "Eight clients never read the response to a batch of 20,000",
        lambda: (
            [partial(send_without_reading, build_raw_post(f"{SFRC}/batch", build_batch(20_000)), 1)]
            * 8
        ),
    ),
    "zeros": (
        '30 MB of `{"beams":[0,0,…]}`',
        lambda: create_clients("/sfrc/characterise", b'{"beams":[%b0]}' % (b"0," * 15_000_000)),
    ),
    "floats": (
        '31 MB of `{"items":[1.1,…]}`',
        lambda: create_clients(f"{SFRC}/batch", b'{"items":[%b0]}' % (b"1.1," * 7_750_000)),
    ),
    "values": (
        "The same, just within the limit on values",
        lambda: create_clients(f"{SFRC}/batch", b'{"items":[%b0]}' % (b"1.1," * 1_999_000)),
    ),
    "records": (
        "Two records of 450,000 readings",
        lambda: create_clients("/sfrc/characterise", build_long_records()),
    ),
    "compressed": (
        "A workbook that unpacks to 490 MB",
        lambda: create_clients(f"{SFRC}/file", build_compressed_workbook(490)),
    ),
    "headers": (
        "A CSV file with 200 near-miss headers",
        lambda: create_clients(f"{SFRC}/file", build_near_miss_table()),
    ),
    "plant": (
        "64 predictions at once, each with 200 `plant_tests`",
        lambda: create_clients(SFRC, build_plant_prediction(), 64),
    ),
    "sections": (
        "64 predictions at once, each with `include=explanation,nearest_tests`",
        lambda: create_clients(f"{SFRC}?include=explanation,nearest_tests", encode_json(MIX), 64),
    ),
    "stalled": ("Three uploads stop half-way, beside a fourth", create_stalled_upload_clients),
    "batches": (
        "Four batches of 20,000 at once",
        lambda: create_clients(f"{SFRC}/batch", build_batch(20_000), 4),
    ),
    "csv": (
        "Two CSV files of 250,000 rows at once",
        lambda: create_clients(f"{SFRC}/file", encode_csv(generate_cases("sfrc", 250_000)), 2),
    ),
    "log": (
        "A plant's log of 250,000 beams and 2,000 mixes",
        lambda: create_clients("/sfrc/plant", encode_csv(generate_plant_log(250_000, 2000))),
    ),
    "schedule": (
        "A schedule of 20,000 columns",
        lambda: create_clients("/frp/column/file", encode_csv(generate_schedule(20_000))),
    ),
    "xlsx": (
        "A workbook of 100,000 rows",
        lambda: create_clients(f"{SFRC}/file", build_workbook(generate_cases("sfrc", 100_000))),
    ),
}


def measure_latency_ms(connection, request):
    start_time = time.perf_counter()
    connection.sendall(request)
    assert read_raw_response(connection)[0] == 200
    return 1000 * (time.perf_counter() - start_time)


def run_scenario(clients, seconds):
    """Return the clients' statuses, the peak memory, and the probe's two lists of latencies."""
    health_ms, prediction_ms = [], []
    with (
        start_server() as server,
        open_connection(server) as probe,
        ThreadPoolExecutor(len(clients)) as pool,
    ):
        set_affinity(server.process.pid, [SERVER_CORE])
        deadline = time.monotonic() + seconds
        futures = [pool.submit(client, server, deadline) for client in clients]
        while len(health_ms) < 2 or not all(future.done() for future in futures):
            health_ms.append(measure_latency_ms(probe, HEALTH_CHECK))
            prediction_ms.append(measure_latency_ms(probe, PREDICTION))
            time.sleep(PROBE_INTERVAL_SECONDS)
        statuses = Counter(status for future in futures for status in future.result())
        return statuses, read_peak_memory_mb(server.process.pid), health_ms, prediction_ms


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "scenarios", nargs="*", choices=SCENARIOS, help="default: each, then all at once"
    )
    parser.add_argument("--seconds", type=float, default=2)
    options = parser.parse_args()
    scenarios = {
        description: create_scenario()
        for name, (description, create_scenario) in SCENARIOS.items()
        if name in (options.scenarios or SCENARIOS)
    }
    if not options.scenarios:
        scenarios["All of these at once, with up to 8 clients each"] = [
            client for clients in scenarios.values() for client in clients[:8]
        ]
    rows, is_target_missed = [], False
    for description, clients in scenarios.items():
        statuses, memory_mb, health_ms, prediction_ms = run_scenario(clients, options.seconds)
        p99_ms = compute_p99(health_ms), compute_p99(prediction_ms)
        is_target_missed |= memory_mb > MAX_MEMORY_MB or max(p99_ms) > MAX_P99_MS
        counts = ", ".join(f"{count} × {status}" for status, count in sorted(statuses.items()))
        figures = memory_mb, *p99_ms, max(health_ms + prediction_ms)
        rows.append([description, counts, *(f"{figure:.0f}" for figure in figures)])
    header = ["Load", "Responses", "Peak MB", "Health p99 ms", "Prediction p99 ms", "Max ms"]
    print_table(header, rows)
    return is_target_missed


if __name__ == "__main__":
    sys.exit(main())
