"""`fibrecast evaluate`."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from fibrecast.cli.files import add_table_arguments, build_read_options
from fibrecast.cli.formatting import format_status, format_table, print_response, wrap_text
from fibrecast.cli.options import (
    ExitStatus,
    Subparsers,
    add_command_parser,
    add_material_argument,
    add_response_arguments,
)

if TYPE_CHECKING:
    from fibrecast.evaluation.assessment import EvaluationResponse

MAX_PRINTED_EXCLUSIONS = 20


def add_parser(subparsers: Subparsers) -> None:
    """Declare the command."""
    summary = "score a model version on your own tests"
    parser = add_command_parser(subparsers, "evaluate", summary, run_command)
    add_material_argument(parser)
    parser.add_argument("tests", type=Path, metavar="FILE", help="a table of inputs and results")
    parser.add_argument(
        "-o", "--report", type=Path, metavar="HTML", help="also write a report with a parity plot"
    )
    add_table_arguments(parser)
    add_response_arguments(parser)


def run_command(arguments: argparse.Namespace) -> ExitStatus:
    """Print the scores. The status is `INVALID_ROWS` if any row was excluded."""
    from fibrecast.api.models import evaluate_model

    options = build_read_options(arguments)
    response = evaluate_model(
        arguments.material,
        arguments.tests,
        columns=options.columns,
        encoding=options.encoding,
        report=arguments.report,
        store=arguments.store,
        version=arguments.version,
    )
    if arguments.json:
        print_response(response, as_json=True)
    else:
        _print_evaluation(response)
        print(f"Report: {arguments.report or 'add -o report.html for the parity plot and bands'}")
    return ExitStatus.INVALID_ROWS if response["excluded_rows"] else ExitStatus.SUCCESS


def _print_evaluation(response: EvaluationResponse) -> None:
    from fibrecast.evaluation.report import SCORE_LEGEND, build_score_tables, describe_evaluation
    from fibrecast.evaluation.tables import format_excluded_row
    from fibrecast.tabular.report import format_mapping

    print(format_mapping(response["mapping"]), end="\n\n", file=sys.stderr)
    lines = wrap_text(describe_evaluation(response))
    for table in build_score_tables(response):
        headings = list(table.columns)
        rows = ([row.get(heading, "") for heading in headings] for row in table.rows)
        lines += ["", table.caption, *format_table([headings, *rows])]
    lines += ["", *wrap_text(SCORE_LEGEND, 0), ""]
    lines += map(format_excluded_row, response["excluded_rows"][:MAX_PRINTED_EXCLUSIONS])
    if (omitted_count := len(response["excluded_rows"]) - MAX_PRINTED_EXCLUSIONS) > 0:
        lines.append(f"... and {omitted_count:,} more rows, which --json lists")
    print(*lines, *format_status({"diagnostics": response["diagnostics"]}), sep="\n")
