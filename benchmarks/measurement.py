"""What the service's benchmarks share: CPU affinity, process statistics, wrk and output."""

import json
import os
import subprocess
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil
from tabulate import tabulate

CORES = sorted(os.sched_getaffinity(0))
SERVER_CORE, CLIENT_CORE = CORES[0], CORES[-1]


class LoadTarget(NamedTuple):
    """A URL, its server's process, and the JSON bodies to post in rotation."""

    url: str
    pid: int
    bodies: list


def list_process_tree(pid):
    process = psutil.Process(pid)
    return [process, *process.children(recursive=True)]


def set_affinity(pid, cores):
    """Restrict every thread of a server to `cores`."""
    for process in list_process_tree(pid):
        for thread in process.threads():
            os.sched_setaffinity(thread.id, cores)


def read_cpu_seconds(pid):
    return sum(sum(process.cpu_times()[:2]) for process in list_process_tree(pid))


def read_memory_mb(pid):
    """Return the resident memory of the largest of a server's processes."""
    return max(process.memory_info().rss for process in list_process_tree(pid)) / 1e6


def read_peak_memory_mb(pid):
    """Return the kernel's high-water mark of one process's resident memory."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def compute_p99(values):
    return quantiles(values, n=100, method="inclusive")[-1]


def run_wrk(target, connection_count, seconds):
    """Return wrk's statistics for `target`; raise `RuntimeError` if any request fails."""
    with TemporaryDirectory() as directory:
        bodies_path = Path(directory, "bodies")
        bodies_path.write_text("\n".join(map(json.dumps, target.bodies)))
        command = ["taskset", "-c", CLIENT_CORE, "wrk", "-t1", f"-c{connection_count}"]
        command += [f"-d{seconds}s", "-s", Path(__file__).with_name("load.lua"), target.url]
        initial_cpu_seconds = read_cpu_seconds(target.pid)
        output = subprocess.check_output(map(str, [*command, "--", bodies_path]))
    result = json.loads(output.splitlines()[-1])
    if result["failed"]:
        raise RuntimeError(f"{result['failed']} requests to {target.url} failed")
    cpu_seconds = read_cpu_seconds(target.pid) - initial_cpu_seconds
    result["per_second"] = result["requests"] / result["seconds"]
    result["cpu_us"] = 1e6 * cpu_seconds / result["requests"]
    return result


def print_table(header, rows):
    print(tabulate(rows, header, "github", disable_numparse=True), end="\n\n", flush=True)
