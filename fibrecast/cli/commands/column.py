"""`fibrecast column`: one reinforced column, or each row of a schedule."""

import argparse
import sys
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

from fibrecast.cli import files
from fibrecast.cli.operations import add_operation_parser
from fibrecast.cli.options import ExitStatus, Subparsers, use_one_blas_thread
from fibrecast.core.errors import InputError, build_error_detail

MAX_PRINTED_ERRORS = 10


def add_parser(subparsers: Subparsers) -> None:
    """Declare the command."""
    parser = add_operation_parser(subparsers, "column", "JSON files or one schedule of columns")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="OUT",
        help="file for a schedule's results, such as results.xlsx (default: CSV on standard "
        "output); fields and JSON files fill the cells that the schedule lacks",
    )
    files.add_table_arguments(parser)
    parser.set_defaults(run=run_command)


def run_command(arguments: argparse.Namespace) -> ExitStatus:
    """Size the schedule or the single column that the arguments hold."""
    use_one_blas_thread()
    from fibrecast.cli.arguments import parse_inputs

    fields, tables = parse_inputs(arguments.inputs)
    if not tables:
        return _size_column(arguments, fields)
    if len(tables) > 1 or arguments.json:
        message = "pass one schedule at a time; --json is for a single column"
        raise InputError(build_error_detail("file", message))
    return _size_schedule(arguments, fields, *tables.popitem())


def _size_column(arguments: argparse.Namespace, request: Mapping[str, object]) -> ExitStatus:
    from fibrecast.api.wraps import design_column
    from fibrecast.cli.column_note import format_column
    from fibrecast.cli.formatting import print_response

    if arguments.output or arguments.map:
        option = "-o" if arguments.output else "--map"
        raise InputError(build_error_detail(option, "it applies to a schedule, not to one column"))
    response = design_column(request, store=arguments.store, version=arguments.version)
    if arguments.json:
        print_response(response, as_json=True)
    else:
        print(*format_column(response), sep="\n")
    return ExitStatus.SUCCESS


def _size_schedule(
    arguments: argparse.Namespace, defaults: Mapping[str, object], name: str, data: bytes
) -> ExitStatus:
    from fibrecast.tabular.output import write_results
    from fibrecast.tabular.schedule.assessment import assess_schedule, inspect_schedule

    output_format = files.get_output_format(arguments.output)
    files.require_distinct_output(name, arguments.output)
    table = inspect_schedule(data, files.build_read_options(arguments), defaults)
    files.print_mapping(table)
    schedule = assess_schedule(table, defaults)
    written = write_results(table, schedule.columns, output_format)
    files.write_output(arguments.output, written.data)

    files.print_diagnostics([*table.diagnostics, *written.diagnostics])
    errors = islice(schedule.errors.items(), MAX_PRINTED_ERRORS)
    print(
        *(f"row {number}: {message}" for number, message in errors),
        f"Columns adequate: {schedule.count_rows(adequate=True):,}. "
        f"Not adequate: {schedule.count_rows(adequate=False):,}. "
        f"Not checked (bending or slender): {schedule.count_rows(adequate=None):,}. "
        f"Rows rejected: {len(schedule.errors):,}.",
        sep="\n",
        file=sys.stderr,
    )
    return ExitStatus.INVALID_ROWS if schedule.errors else ExitStatus.SUCCESS
