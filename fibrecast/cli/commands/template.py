"""`fibrecast template`: a table to fill in."""

import argparse
from pathlib import Path

from fibrecast.cli.files import get_output_format, write_output
from fibrecast.cli.options import Subparsers, add_command_parser, add_material_argument
from fibrecast.core.errors import InputError, build_error_detail


def add_parser(subparsers: Subparsers) -> None:
    """Declare the command."""
    summary = "write a table with every input column and one example row"
    parser = add_command_parser(subparsers, "template", summary, run_command)
    add_material_argument(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="OUT",
        help="new .csv, .tsv or .xlsx file (default: CSV on standard output)",
    )


def run_command(arguments: argparse.Namespace) -> None:
    """Write the template. An existing file, which may be filled in, is never overwritten."""
    from fibrecast.materials.registry import MATERIALS
    from fibrecast.tabular.template import build_template

    output = arguments.output
    if output and output.exists():
        raise InputError(build_error_detail("-o", f"{output} exists already; choose another name"))
    write_output(
        output, build_template(MATERIALS[arguments.material].predictor, get_output_format(output))
    )
