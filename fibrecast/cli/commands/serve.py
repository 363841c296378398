"""`fibrecast serve`."""

import argparse

from fibrecast.cli.options import (
    Subparsers,
    add_command_parser,
    add_store_argument,
    use_one_blas_thread,
)


def add_parser(subparsers: Subparsers) -> None:
    """Declare the command."""
    summary = "serve the web page and the API"
    epilog = (
        "Each option is also a variable, such as FIBRECAST_PORT. To require an API key, set "
        "FIBRECAST_API_KEY."
    )
    parser = add_command_parser(subparsers, "serve", summary, run_command, epilog)
    parser.add_argument("--host", help="address to listen on (default: 127.0.0.1, this machine)")
    parser.add_argument("--port", type=int, help="default: 8000; 0 takes any free port")
    parser.add_argument("--workers", type=int, metavar="N", help="processes (default: 1)")
    add_store_argument(parser)


def run_command(arguments: argparse.Namespace) -> None:
    """Serve until stopped."""
    use_one_blas_thread()
    from fibrecast.app.runtime.server import run_server
    from fibrecast.app.settings import load_settings

    options = {name: getattr(arguments, name) for name in ("host", "port", "workers", "store")}
    run_server(load_settings(**options))
