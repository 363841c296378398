"""Time and peak memory of predicting a table, against a reference pass over the same input.

python -m benchmarks.files [--rows N ...] [--materials sfrc frp] [--formats csv xlsx pandas polars]

A file's time is that of `fibrecast predict`, start-up included. Its reference, timed without
start-up, is a copy through the `csv` module, or openpyxl's read-only pass. A frame's time is that
of the call.
"""

import argparse
import csv
import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.cases import encode_csv, generate_cases
from benchmarks.measurement import SERVER_CORE, print_table

FRAME_LIBRARIES = ("pandas", "polars")
FRAME_SCRIPT = """
import sys, time, fibrecast
library, material, path = sys.argv[1:]
frame = __import__(library).read_csv(path)
fibrecast.predict(material, frame.head(2))
start = time.perf_counter()
fibrecast.predict(material, frame)
print(time.perf_counter() - start)
"""


def write_input(path, material, row_count):
    cases = generate_cases(material, row_count)
    data = encode_csv([{"label": f"case {index}", **case} for index, case in enumerate(cases)])
    if path.suffix != ".xlsx":
        path.write_bytes(data)
        return
    with import_module("xlsxwriter").Workbook(path, {"strings_to_numbers": True}) as book:
        sheet = book.add_worksheet()
        for index, row in enumerate(csv.reader(data.decode().splitlines())):
            sheet.write_row(index, 0, row)


def time_reference(path):
    openpyxl = import_module("openpyxl")
    start = time.perf_counter()
    if path.suffix == ".csv":
        with path.open(newline="") as source, path.with_stem("copy").open("w", newline="") as copy:
            csv.writer(copy).writerows(csv.reader(source))
    else:
        book = openpyxl.load_workbook(path, read_only=True)
        for _ in book.active.iter_rows(values_only=True):
            pass
        book.close()
    return time.perf_counter() - start


def time_prediction(material, format, path):
    """Return the seconds and the peak megabytes of one run in a new process."""
    arguments = ["-m", "fibrecast", "predict", material, path, "-o", path.with_stem("out")]
    if format in FRAME_LIBRARIES:
        arguments = ["-c", FRAME_SCRIPT, format, material, path]
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *arguments], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"predicting {path.name} for {material} failed")
    return float(output or time.perf_counter() - start), usage.ru_maxrss * 1024 / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000])
    parser.add_argument("--materials", nargs="+", choices=["sfrc", "frp"], default=["sfrc", "frp"])
    formats = ["csv", "xlsx", *FRAME_LIBRARIES]
    parser.add_argument("--formats", nargs="+", choices=formats, default=formats)
    parser.add_argument("--repeats", type=int, default=3, help="the fastest run counts")
    arguments = parser.parse_args()
    os.sched_setaffinity(0, {SERVER_CORE})
    rows, repeats = [], range(arguments.repeats)
    for material, format, row_count in product(
        arguments.materials, arguments.formats, arguments.rows
    ):
        # A child's peak memory starts at its parent's, so another process generates the input.
        with TemporaryDirectory() as directory, ProcessPoolExecutor(1) as executor:
            path = Path(directory, "in.xlsx" if format == "xlsx" else "in.csv")
            executor.submit(write_input, path, material, row_count).result()
            seconds, memory_mb = min(time_prediction(material, format, path) for _ in repeats)
            ratio = ""
            if format not in FRAME_LIBRARIES:
                reference_seconds = min(executor.map(time_reference, [path] * arguments.repeats))
                ratio = f"{seconds / reference_seconds:.1f}"
        rows.append(
            [material, format, f"{row_count:,}", f"{seconds:.2f}", ratio, f"{memory_mb:.0f}"]
        )
    print_table(["Model", "Format", "Rows", "Seconds", "Over reference", "Peak memory, MB"], rows)


if __name__ == "__main__":
    main()
