"""The speed of dosage searches and plant logs, and the change detector's error rates.

python -m benchmarks.plant [speed] [detection]

Speeds are the best of three runs, as wall-clock time and as this process's CPU time.
"""

import argparse
import io
import json
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import xlsxwriter

import fibrecast
from benchmarks.measurement import print_table
from fibrecast.materials.sfrc.dosage import DOSAGE, MAX_FIBRES
from tests.support.clients import create_client
from tests.support.plant_logs import (
    Scenario,
    build_rows,
    format_csv,
    measure_detection_rate,
    measure_false_alarm_rate,
)
from tests.support.servers import start_server

RUN_COUNT = 3
BEAM_COUNTS = (240, 20_000, 200_000)
MIX_COUNT = 20
MAX_JSON_BEAMS = 20_000
SCENARIOS = (
    Scenario(),
    Scenario(mix_count=4),
    Scenario(mix_count=4, is_lognormal=False),
    Scenario(mix_count=12),
    Scenario(mix_count=4, beam_cov=0.25, batch_cov=0.08, is_lognormal=False),
    Scenario(mix_count=4, beams_per_series=3),
    Scenario(mix_count=4, beams_per_series=3, beam_cov=0.25, is_lognormal=False),
    Scenario(mix_count=4, beams_per_series=1, is_lognormal=False),
)


def generate_rows(beam_count, mix_count=MIX_COUNT):
    levels_mpa = [6.0] * -(-beam_count // (6 * mix_count))
    return [
        row
        for index in range(mix_count)
        for row in build_rows(levels_mpa, name=f"M{index}", seed=index, fck_mpa=25 + index / 5)
    ][:beam_count]


def encode_workbook(rows):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        for index, cells in enumerate([rows[0].keys(), *(row.values() for row in rows)]):
            sheet.write_row(index, 0, list(cells))
    return file.getvalue()


def time_call(function):
    """Return the minimum wall-clock and CPU milliseconds of `function`, as text."""
    timings = []
    for _ in range(RUN_COUNT):
        wall_start, cpu_start = time.perf_counter(), time.process_time()
        function()
        timings.append((time.perf_counter() - wall_start, time.process_time() - cpu_start))
    return [f"{1000 * min(seconds):,.1f}" for seconds in zip(*timings, strict=True)]


def run_command(*arguments):
    command = [sys.executable, "-m", "fibrecast", *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True)


def generate_cases(client, directory):
    """Yield the name and the function of each timed case."""

    def post(route, **body):
        client.post(route, timeout=120, **body).raise_for_status()

    small = dict(DOSAGE.example)
    tests = fibrecast.assess_plant(generate_rows(1200, mix_count=200))["plant_tests"]
    large = small | {"fibres": (small["fibres"] * MAX_FIBRES)[:MAX_FIBRES], "plant_tests": tests}
    for size, request in ("3 fibres", small), ("12 fibres, 200 plant tests", large):
        yield f"fibrecast.dosage, {size}", partial(fibrecast.dosage, request)
        for route in "/sfrc/dosage", "/sfrc/dosage/trial-log":
            yield f"POST {route}, {size}", partial(post, route, json=request)
    (offers := directory / "offers.json").write_text(json.dumps(small))
    for beam_count in BEAM_COUNTS:
        rows, size = generate_rows(beam_count), f"{beam_count:,} beams"
        (log := directory / "log.csv").write_bytes(data := format_csv(rows))
        for name, source in ("CSV", data), ("XLSX", encode_workbook(rows)), ("rows", rows):
            yield f"fibrecast.assess_plant, {name}, {size}", partial(fibrecast.assess_plant, source)
        for route in "/sfrc/plant", "/sfrc/plant/report":
            yield f"POST {route}, CSV, {size}", partial(post, route, content=data)
        if beam_count <= MAX_JSON_BEAMS:
            yield f"POST /sfrc/plant, JSON, {size}", partial(post, "/sfrc/plant", json=rows)
        yield f"fibrecast plant, {size}", partial(run_command, "plant", log)
        yield (
            f"fibrecast dosage --plant, {size}",
            partial(run_command, "dosage", offers, "--plant", log),
        )


def measure_speed():
    with start_server() as server, create_client(server) as client, TemporaryDirectory() as name:
        rows = [[case, *time_call(call)] for case, call in generate_cases(client, Path(name))]
    print_table(["Case", "Wall (ms)", "Own CPU (ms)"], rows)


def measure_detection():
    rows = [
        [
            scenario.mix_count,
            scenario.beams_per_series,
            f"{scenario.beam_cov:.2f}, {'lognormal' if scenario.is_lognormal else 'normal'}",
            f"{scenario.batch_cov:.2f}",
            f"{1 / measure_false_alarm_rate(scenario, log_count=200, series_count=500):.0f}",
            f"{measure_detection_rate(scenario, log_count=1000):.0%}",
            f"{measure_detection_rate(scenario, log_count=1000, one_mix=True):.0%}",
        ]
        for scenario in SCENARIOS
    ]
    header = ["Mixes", "Beams a series", "Beam CoV", "Batch CoV", "Series per false alarm"]
    print_table([*header, "Drop of all mixes found", "Drop of one mix found"], rows)


def main():
    measurements = {"speed": measure_speed, "detection": measure_detection}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", choices=measurements)
    for name in parser.parse_args().names or measurements:
        measurements[name]()


if __name__ == "__main__":
    main()
