"""Time one reinforced column and a schedule of 1,000, through each interface.

python -m benchmarks.columns
"""

import csv
import io
import json
import random
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx
import polars as pl

import fibrecast
from benchmarks.measurement import print_table
from fibrecast.materials.frp.column.operation import COLUMN
from tests.support.servers import start_server

ROW_COUNT = 1000


def build_schedule():
    """Return a CSV file of distinct circular and rectangular columns, under all three codes."""
    rng, file = random.Random(0), io.StringIO()
    fields = [*COLUMN.example, "width_mm", "depth_mm", "corner_radius_mm"]
    writer = csv.DictWriter(file, fields)
    writer.writeheader()
    for index in range(ROW_COUNT):
        size_mm, fck_mpa = rng.randrange(380, 700, 10), rng.randint(18, 35)
        load_kn = size_mm**2 * fck_mpa * rng.uniform(0.4, 0.55) / 1000
        row = dict(COLUMN.example) | {
            "code": ("aci-440.2r-17", "cnr-dt-200-r1", "fib-14")[index % 3],
            "diameter_mm": size_mm,
            "fck_mpa": fck_mpa,
            "dead_load_kn": round(0.55 * load_kn),
            "live_load_kn": round(0.45 * load_kn),
        }
        if index % 2:
            row |= {"diameter_mm": "", "width_mm": size_mm, "depth_mm": size_mm}
            row["corner_radius_mm"] = 25
        writer.writerow(row)
    return file.getvalue().encode()


def measure_ms(function, repeat_count):
    """Return the median wall-clock time of `function`, after one call to warm it up."""
    function()
    durations = []
    for _ in range(repeat_count):
        start = time.perf_counter()
        function()
        durations.append(time.perf_counter() - start)
    return f"{1000 * median(durations):,.1f}"


def run_command(*arguments):
    command = [sys.executable, "-m", "fibrecast", "column", *arguments]
    subprocess.run(command, check=True, capture_output=True)


def main():
    request, schedule = dict(COLUMN.example), build_schedule()
    frame = pl.read_csv(schedule)
    with (
        TemporaryDirectory() as directory,
        start_server() as server,
        httpx.Client(base_url=server.url, trust_env=False, timeout=60) as client,
    ):
        request_path, schedule_path = Path(directory, "column.json"), Path(directory, "in.csv")
        request_path.write_text(json.dumps(request))
        schedule_path.write_bytes(schedule)
        rows = [
            [
                "Python",
                measure_ms(lambda: fibrecast.design_column(request), 200),
                measure_ms(lambda: fibrecast.design_column(frame), 5),
            ],
            [
                "HTTP",
                measure_ms(
                    lambda: client.post("/frp/column", json=request).raise_for_status(), 200
                ),
                measure_ms(
                    lambda: client.post("/frp/column/file", content=schedule).raise_for_status(), 5
                ),
            ],
            [
                "Command, with start-up",
                measure_ms(lambda: run_command(request_path), 5),
                measure_ms(lambda: run_command(schedule_path), 5),
            ],
        ]
    print_table(["Interface", "One column, ms", f"{ROW_COUNT:,} columns, ms"], rows)


if __name__ == "__main__":
    main()
