"""Two workers under load through 20 version switches and one kill, with every response checked.

python -m benchmarks.soak [--requests N]
"""

import argparse
import asyncio
import re
import sys
import time
from collections import Counter
from math import isclose
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import orjson
import psutil

from benchmarks.cases import encode_json, generate_cases
from benchmarks.measurement import print_table
from fibrecast.materials.registry import MATERIALS
from fibrecast.storage.loader import load_predictor
from tests.support.clients import build_raw_post, create_client, list_workers, read_metric
from tests.support.servers import start_server, wait_until
from tests.support.stores import build_variant, create_store

CONNECTION_COUNT = 16
SWITCH_COUNT = 20
KILL_AFTER_SWITCH = 10
CASE_COUNT = 250
# Single-precision results depend on the batch size, which can change a last reported digit.
RELATIVE_TOLERANCE = 2e-3


def is_close(actual, expected):
    if isinstance(expected, dict) and isinstance(actual, dict):
        return list(actual) == list(expected) and is_close([*actual.values()], [*expected.values()])
    if isinstance(expected, list) and isinstance(actual, list):
        return len(actual) == len(expected) and all(map(is_close, actual, expected, strict=True))
    if isinstance(expected, float) and isinstance(actual, float):
        return isclose(actual, expected, rel_tol=RELATIVE_TOLERANCE)
    return actual == expected


def count_connections(worker):
    connections = worker.net_connections()
    return sum(connection.status == psutil.CONN_ESTABLISHED for connection in connections)


class SoakTest:
    def __init__(self, store, request_count):
        self.store, self.request_count, self.sent_count = store, request_count, 0
        self.counts, self.memory_mb, self.observed_versions = Counter(), [], set()
        self.requests, self.expected_results, self.versions = [], {}, []
        for name, material in MATERIALS.items():
            numbers = range(1, 1 + SWITCH_COUNT // len(MATERIALS))
            versions = [build_variant(name, number) for number in numbers]
            cases = generate_cases(name, CASE_COUNT)
            requests = [build_raw_post(material.route, encode_json(case)) for case in cases]
            for version in store.load_version(name), *versions:
                store.add_version(version)
                predictor = load_predictor(version)
                for request, case in zip(requests, cases, strict=True):
                    (result,) = predictor.predict_responses([predictor.parse_request(case)])
                    self.expected_results[version.id, request] = orjson.loads(orjson.dumps(result))
            self.versions += versions
            self.requests += requests
        self.versions.sort(key=lambda version: version.id)

    async def run_client(self, address):
        """Use one connection, and reconnect if it breaks. No request is retried."""
        while self.sent_count < self.request_count:
            reader, writer = await asyncio.open_connection(address.hostname, address.port)
            try:
                while self.sent_count < self.request_count:
                    self.sent_count += 1
                    writer.write(request := self.requests[self.sent_count * 7 % len(self.requests)])
                    head = await reader.readuntil(b"\r\n\r\n")
                    size = int(re.search(rb"content-length: (\d+)", head)[1])
                    self.check_result(request, orjson.loads(await reader.readexactly(size)))
            except ConnectionError, asyncio.IncompleteReadError:
                self.counts["lost"] += 1
            finally:
                writer.close()

    def check_result(self, request, result):
        self.observed_versions.add(version := result.get("model", {}).get("version"))
        expected = self.expected_results.get((version, request))
        if result == expected:
            self.counts["identical"] += 1
        else:
            self.counts["close" if is_close(result, expected) else "wrong"] += 1

    async def inject_changes(self, server):
        """Promote versions at equal intervals, and kill the busier worker half-way."""
        survivor, killed_worker = sorted(list_workers(server), key=count_connections)
        for number, version in enumerate(self.versions, 1):
            while self.sent_count < self.request_count * number / (SWITCH_COUNT + 1):
                await asyncio.sleep(0.01)
            self.memory_mb.append(survivor.memory_info().rss / 1e6)
            self.store.promote(version.manifest.name, version.id)
            if number == KILL_AFTER_SWITCH:
                self.counts["killed_connections"] = count_connections(killed_worker)
                killed_worker.kill()

    async def run_load(self, server):
        clients = (self.run_client(urlsplit(server.url)) for _ in range(CONNECTION_COUNT))
        await asyncio.gather(self.inject_changes(server), *clients)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=1_000_000)
    request_count = parser.parse_args().requests
    with TemporaryDirectory() as directory:
        test = SoakTest(create_store(directory), request_count)
        with start_server(directory, workers=2, poll_seconds=0.1) as server:
            with create_client(server) as client:
                wait_until(lambda: read_metric(client, "workers") == 2)
            start_time = time.perf_counter()
            asyncio.run(test.run_load(server))
            seconds = time.perf_counter() - start_time
    counts, memory = test.counts, ", ".join(f"{size:.0f}" for size in test.memory_mb[1::6])
    switch_count = len(test.observed_versions & {version.id for version in test.versions})
    rows = [
        ("Requests", f"{test.sent_count:,} in {seconds:.0f} s"),
        ("Switches seen in responses", f"{switch_count} of {SWITCH_COUNT}"),
        ("Responses identical to the in-process result", f"{counts['identical']:,}"),
        ("Responses that differ in a last digit", counts["close"]),
        ("Wrong responses and errors", counts["wrong"]),
        ("Requests lost", counts["lost"]),
        ("Connections that the killed worker held", counts["killed_connections"]),
        ("The other worker's memory at switches 2, 8, 14 and 20", f"{memory} MB"),
    ]
    print_table(["Measure", "Result"], rows)
    lost_too_many = counts["lost"] > counts["killed_connections"]
    return bool(counts["wrong"] or lost_too_many or switch_count < SWITCH_COUNT)


if __name__ == "__main__":
    sys.exit(main())
