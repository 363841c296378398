"""`fibrecast plant`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from fibrecast.cli.files import add_table_arguments, build_read_options, read_file, write_output
from fibrecast.cli.formatting import format_status, format_table, print_response
from fibrecast.cli.options import Subparsers, add_command_parser, add_response_arguments
from fibrecast.core.errors import InputError, build_error_detail

if TYPE_CHECKING:
    from fibrecast.materials.sfrc.plant.responses import PlantResponse


def add_parser(subparsers: Subparsers) -> None:
    """Declare the command."""
    summary = "classify the mixes of a plant's log, and detect drops in strength"
    example = "example: fibrecast plant log.xlsx --target-class 4c --report report.html"
    parser = add_command_parser(subparsers, "plant", summary, run_command, example)
    parser.add_argument(
        "log",
        metavar="LOG",
        help="one beam a row: date, mix, the mix's fields and the strengths (- is standard input)",
    )
    parser.add_argument("--target-class", metavar="CLASS", help="target of each mix that has none")
    parser.add_argument("--report", type=Path, metavar="FILE", help="write a printable HTML report")
    add_table_arguments(parser)
    add_response_arguments(parser)


def run_command(arguments: argparse.Namespace) -> None:
    """Assess the log, write the report if one is requested, and print the response."""
    from fibrecast.api.mixes import assess_plant

    options = build_read_options(arguments)
    if arguments.report and arguments.report.suffix.lower() not in (".html", ".htm"):
        raise InputError(build_error_detail("--report", f"{arguments.report} must end in .html"))
    response = assess_plant(
        read_file(arguments.log),
        target_class=arguments.target_class,
        columns=options.columns,
        encoding=options.encoding,
        store=arguments.store,
        version=arguments.version,
    )
    if arguments.report:
        from fibrecast.materials.sfrc.plant.report import render_plant_report

        write_output(arguments.report, render_plant_report(response).encode())
    if arguments.json:
        print_response(response, as_json=True)
    else:
        print("\n".join(_format_response(response)).rstrip())


def _format_response(response: PlantResponse) -> list[str]:
    from fibrecast.materials.sfrc.plant.tables import (
        build_alarm_rows,
        build_mix_rows,
        format_extent,
    )

    lines = [format_extent(response), ""]
    for rows in build_mix_rows(response), build_alarm_rows(response):
        cells = [*map(list, rows[:1]), *(list(row.values()) for row in rows)]
        lines += [*(format_table(cells) or ["No change was detected."]), ""]
    return lines + format_status(response)
