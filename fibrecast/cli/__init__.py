"""The `fibrecast` command."""

import argparse
import io
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from pkgutil import iter_modules

from fibrecast import __version__
from fibrecast.cli import commands
from fibrecast.cli.operations import OPERATIONS, add_operation_parser
from fibrecast.cli.options import ExitStatus
from fibrecast.core.errors import FibrecastError


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and turn each error that a user can correct into one line."""
    parser = argparse.ArgumentParser(
        prog="fibrecast",
        description="Predictions for steel-fibre (sfrc) and FRP-confined (frp) concrete.",
        epilog="Exit status: 0 success, 1 some rows of a table failed, 2 failure.",
    )
    parser.add_argument("--version", action="version", version=f"fibrecast {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    module_names = {module.name for module in iter_modules(commands.__path__)}
    for name in sorted(module_names | OPERATIONS.keys()):
        if name in module_names:
            import_module(f"{commands.__name__}.{name}").add_parser(subparsers)
        else:
            add_operation_parser(subparsers, name)
    arguments, remainder = parser.parse_known_args(argv)
    # argparse stops collecting positional arguments at the first option.
    if remainder and "inputs" in arguments and not any(re.match("-.", each) for each in remainder):
        arguments.inputs += remainder
    elif remainder:
        parser.error(f"unrecognized arguments: {' '.join(remainder)}")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Not every console has Greek letters.
    try:
        status = arguments.run(arguments) or ExitStatus.SUCCESS
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return ExitStatus.PIPE_CLOSED
    except KeyboardInterrupt:
        return ExitStatus.INTERRUPTED
    except (FibrecastError, OSError) as error:
        message = str(error)
        if isinstance(error, OSError) and error.filename:
            message = f"{error.filename}: {error.strerror}"
        print(f"fibrecast: {message}", file=sys.stderr)
        return ExitStatus.FAILURE
    return status
