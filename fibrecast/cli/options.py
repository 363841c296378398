"""What the commands share: exit statuses and common arguments."""

import argparse
import os
from collections.abc import Callable
from enum import IntEnum
from pathlib import Path

from fibrecast.materials.registry import MATERIALS

type Subparsers = argparse._SubParsersAction[argparse.ArgumentParser]
type Command = Callable[[argparse.Namespace], ExitStatus | None]


class ExitStatus(IntEnum):
    """Exit statuses. The last two are what a shell reports for SIGINT and SIGPIPE."""

    SUCCESS = 0
    INVALID_ROWS = 1
    FAILURE = 2
    INTERRUPTED = 130
    PIPE_CLOSED = 141


def add_command_parser(
    subparsers: Subparsers, name: str, summary: str, run: Command, epilog: str | None = None
) -> argparse.ArgumentParser:
    """Declare the command `name`, which calls `run`."""
    parser = subparsers.add_parser(name, help=summary, description=summary, epilog=epilog)
    parser.set_defaults(run=run)
    return parser


def add_material_argument(parser: argparse.ArgumentParser) -> None:
    """Declare the material."""
    titles = " or ".join(material.title for material in MATERIALS.values())
    parser.add_argument("material", choices=MATERIALS, help=titles)


def add_store_argument(parser: argparse.ArgumentParser) -> None:
    """Declare the directory of model versions."""
    parser.add_argument(
        "--store",
        type=Path,
        metavar="DIR",
        help="model store (default: FIBRECAST_STORE, else your own and the bundled versions)",
    )


def add_request_arguments(parser: argparse.ArgumentParser, file_help: str) -> None:
    """Declare a request's files and fields, and the response arguments."""
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="FILE|name=value",
        help=f"{file_help} (- is standard input), fields such as fck_mpa=40, or both",
    )
    add_response_arguments(parser)


def add_response_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the response's format, and the model version that computes it."""
    parser.add_argument("--json", action="store_true", help="print the whole response as JSON")
    add_store_argument(parser)
    parser.add_argument("--version", help="version of the model (default: the current one)")


def use_one_blas_thread() -> None:
    """Call before NumPy is imported. The matrices are small, and idle threads spin on a core."""
    for name in "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS":
        os.environ.setdefault(name, "1")
