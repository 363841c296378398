"""A real `fibrecast serve` process on a free loopback port. This imports no fibrecast module.

with start_server() as server:
    httpx.get(f"{server.url}/models")
"""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

BUNDLED_STORE = Path(find_spec("fibrecast").origin).parent / "models_store"
TIMEOUT_SECONDS = 60


@dataclass
class Server:
    """A running service."""

    process: subprocess.Popen
    log_file: Path
    url: str = ""

    def read_logs(self) -> list[dict]:
        """Return the complete log lines written so far. Each must be JSON."""
        return [json.loads(line) for line in self.log_file.read_bytes().split(b"\n")[:-1]]


def wait_until(condition: Callable[[], object]):
    """Poll `condition` until its result is true, and return that result."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, f"the condition is false after {TIMEOUT_SECONDS} s"
        time.sleep(0.02)
    return result


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_live(url):
    try:
        return httpx.get(f"{url}/health/live", timeout=TIMEOUT_SECONDS, trust_env=False).is_success
    except httpx.TransportError:
        return False


@contextmanager
def start_process(*command, **options) -> Iterator[subprocess.Popen]:
    """Start `command`, and terminate it on exit."""
    process = subprocess.Popen(command, **options)
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(TIMEOUT_SECONDS)
        finally:
            process.kill()


@contextmanager
def start_server(
    store: Path = BUNDLED_STORE,
    *,
    cwd: Path | None = None,
    command: Sequence[str] = (sys.executable, "-m", "fibrecast"),
    **settings: object,
) -> Iterator[Server]:
    """Serve `store`. Each of `settings` sets a variable: `workers=2` is FIBRECAST_WORKERS=2."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("FIBRECAST_")}
    env |= {f"FIBRECAST_{name.upper()}": str(value) for name, value in settings.items()}
    arguments = [*command, "serve", "--port", "0", "--store", str(store)]
    with TemporaryDirectory() as directory:
        log_file, error_file = Path(directory, "stdout"), Path(directory, "stderr")
        with (
            log_file.open("ab") as stdout,
            error_file.open("ab") as stderr,
            start_process(*arguments, env=env, cwd=cwd, stdout=stdout, stderr=stderr) as process,
        ):
            server = Server(process, log_file)
            wait_until(lambda: server.read_logs() or process.poll() is not None)
            assert process.poll() is None, error_file.read_text()
            server.url = server.read_logs()[0]["message"].split()[-1]
            assert is_live(server.url), error_file.read_text() + log_file.read_text()
            yield server
