"""The files that a command reads and writes, and the options for reading a table."""

import argparse
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, TYPE_CHECKING

from fibrecast.core.diagnostics import Diagnostic
from fibrecast.core.errors import InputError, build_error_detail
from fibrecast.tabular.options import (
    DEFAULT_OPTIONS,
    OutputFormat,
    ReadOptions,
    check_limit,
    parse_column_overrides,
)

if TYPE_CHECKING:
    from fibrecast.tabular.table import Table

FORMATS: dict[str, OutputFormat] = {
    ".csv": "csv",
    ".txt": "csv",
    ".tsv": "tsv",
    ".xlsx": "xlsx",
    ".xlsm": "xlsm",
}
MAX_BUFFERED_BYTES = 64_000_000


def add_table_arguments(parser: argparse.ArgumentParser) -> None:
    """Add `--map` and `--encoding`."""
    parser.add_argument(
        "--map",
        action="append",
        default=[],
        metavar="HEADER=FIELD[:UNIT]",
        help="read a table's column as FIELD, or as `ignore`; HEADER may be #3, the third column; "
        "repeatable",
    )
    parser.add_argument(
        "--encoding",
        help="encoding of a text file, such as cp1250 (default: UTF-8, UTF-16 or Windows-1252)",
    )


def build_read_options(arguments: argparse.Namespace) -> ReadOptions:
    """Return the options that `add_table_arguments` declares."""
    return ReadOptions(parse_column_overrides(arguments.map), arguments.encoding)


def print_mapping(table: Table, error_indices: list[int] | None = None) -> None:
    """Print how `table` was read to standard error, without its diagnostics."""
    from fibrecast.tabular.report import describe_table, format_mapping

    print(format_mapping(describe_table(table, error_indices)), file=sys.stderr)


def print_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    """Print each message to standard error."""
    for diagnostic in diagnostics:
        label = "Note" if diagnostic["severity"] == "info" else diagnostic["severity"].title()
        print(f"{label}: {diagnostic['message']}", file=sys.stderr)


def read_file(name: str) -> bytes:
    """Return the bytes of a file, or of standard input for `-`."""
    max_bytes = DEFAULT_OPTIONS.limits.max_bytes
    if name == "-":
        data = sys.stdin.buffer.read(max_bytes + 1)
    else:
        check_limit(Path(name).stat().st_size, max_bytes, "bytes")
        with Path(name).open("rb") as file:
            data = file.read(max_bytes + 1)
    check_limit(len(data), max_bytes, "bytes")
    return data


def get_output_format(output: Path | None) -> OutputFormat:
    """Return the format of the extension of `output`; raise `InputError` for an unusable path."""
    if output is None:
        return "csv"
    if output.suffix.lower() not in FORMATS:
        message = f"{output} must end in one of {', '.join(FORMATS)}"
        raise InputError(build_error_detail("-o", message))
    if not output.parent.is_dir():
        raise InputError(build_error_detail("-o", f"the directory {output.parent} does not exist"))
    return FORMATS[output.suffix.lower()]


def require_distinct_output(input_name: str, output: Path | None) -> None:
    """Raise `InputError` if `output` is the input file, under any name."""
    if output and output.exists():
        source = os.fstat(sys.stdin.fileno()) if input_name == "-" else Path(input_name).stat()
        if os.path.samestat(source, output.stat()):
            raise InputError(build_error_detail("-o", "it is the input file; choose another name"))


@contextmanager
def open_output(output: Path | None) -> Iterator[IO[bytes]]:
    """Yield a temporary file, which becomes `output` or standard output only if no error occurs."""
    if output is None:
        with SpooledTemporaryFile(MAX_BUFFERED_BYTES) as buffer:
            yield buffer
            buffer.seek(0)
            while remainder := memoryview(buffer.read(1 << 20)):
                while remainder:  # An unbuffered stream may accept only a part.
                    remainder = remainder[sys.stdout.buffer.write(remainder) :]
        sys.stdout.buffer.flush()
        return
    target = output.resolve()
    temporary_path = target.with_name(f".fibrecast-{os.getpid()}.part")
    try:
        with temporary_path.open("xb") as file:
            if target.exists():
                temporary_path.chmod(target.stat().st_mode & 0o777)
            yield file
        temporary_path.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(output)) from None
    finally:
        temporary_path.unlink(missing_ok=True)


def write_output(output: Path | None, data: bytes) -> None:
    """Write `data` to standard output, or atomically to `output`."""
    with open_output(output) as file:
        file.write(data)
