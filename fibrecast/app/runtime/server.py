"""`fibrecast serve`: the listening socket and its workers. The supervisor loads no model."""

import ctypes
import gc
import logging
import multiprocessing
import signal
import socket
import sys
import threading
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from fibrecast.app.runtime.access_log import LOGGING_CONFIG
from fibrecast.app.settings import Settings
from fibrecast.core.errors import InputError, build_error_detail
from fibrecast.core.garbage_collector import tune_garbage_collector

# How long an executor thread may keep the GIL from the event loop. The default is 5 ms.
GIL_SWITCH_INTERVAL_SECONDS = 0.0002
# glibc's M_MMAP_THRESHOLD and its value: return every freed block of 1 MiB or more to the system.
MMAP_THRESHOLD_OPTION = -3, 1 << 20
# Longer than the 60 s for which common proxies keep an idle connection, so that they close first.
KEEP_ALIVE_SECONDS = 75
WORKER_TIMEOUT_SECONDS = 30
PROTOCOL_MODULE = "fibrecast.app.runtime.fast_path"


def run_server(settings: Settings) -> None:
    """Serve until SIGTERM or Ctrl+C, then finish the requests in progress."""
    ports = [port for port in (settings.port, settings.metrics_port) if port is not None]
    with ExitStack() as stack:
        listeners = [stack.enter_context(_open_listener(settings.host, port)) for port in ports]
        # uvicorn raises the signal again once it has drained.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        metrics_directory = None
        if settings.workers > 1:
            metrics_directory = Path(stack.enter_context(TemporaryDirectory(prefix="fibrecast-")))
        config = build_server_config(settings, metrics_directory)
        host, port = listeners[0].getsockname()[:2]
        address = f"[{host}]" if ":" in host else host
        logging.getLogger("fibrecast").info("listening on http://%s:%d", address, port)
        if settings.workers > 1:
            Multiprocess(config, listeners).run()
        else:
            uvicorn.Server(config).run(listeners)


def build_server_config(settings: Settings, metrics_directory: Path | None) -> uvicorn.Config:
    """Return uvicorn's configuration. Constructing it also configures logging."""
    protocol = "FastPathProtocol" if settings.fast_path else "BoundedHttpProtocol"
    return uvicorn.Config(
        partial(_create_worker_app, settings, metrics_directory),
        factory=True,
        interface="asgi3",
        lifespan="on",
        workers=settings.workers,
        # On Windows uvicorn gives a single worker the Proactor loop, which closes the listening
        # socket after one aborted connection: https://github.com/python/cpython/issues/93821
        loop="asyncio:SelectorEventLoop" if sys.platform == "win32" else "auto",
        http=f"{PROTOCOL_MODULE}:{protocol}",
        ws="none",
        log_config=LOGGING_CONFIG,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_lame_duck=settings.linger_seconds,
        timeout_graceful_shutdown=settings.drain_seconds,
        timeout_worker_healthcheck=WORKER_TIMEOUT_SECONDS,
    )


def _open_listener(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        message = f"cannot listen on port {port} ({error.strerror}); change --host or --port"
        raise InputError(build_error_detail("address", message)) from None
    # Connections inherit this. Without it, Nagle's algorithm delays responses by 40 ms on asyncio.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _create_worker_app(settings: Settings, metrics_directory: Path | None) -> ASGIApp:
    """Tune this process, which fibrecast owns, and return its application with models loaded."""
    gc.disable()  # Start-up creates many objects and no garbage.
    from fibrecast.app.factory import create_app  # Only workers import NumPy.

    sys.setswitchinterval(GIL_SWITCH_INTERVAL_SECONDS)
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(*MMAP_THRESHOLD_OPTION)
    if supervisor := multiprocessing.parent_process():
        threading.Thread(target=_terminate_after, args=[supervisor], daemon=True).start()
    app = create_app(settings, metrics_directory)
    app.state.service.models.refresh_models()
    tune_garbage_collector()
    gc.enable()
    return app


def _terminate_after(supervisor: multiprocessing.process.BaseProcess) -> None:
    """Shut down when the supervisor exits, since an orphaned worker would keep the port bound."""
    supervisor.join()
    signal.raise_signal(signal.SIGTERM)
