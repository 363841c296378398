"""`fibrecast characterise`."""

import argparse
import sys
from typing import TYPE_CHECKING

from fibrecast.cli.files import add_table_arguments, build_read_options
from fibrecast.cli.operations import add_operation_parser
from fibrecast.cli.options import Subparsers
from fibrecast.core.diagnostics import Diagnostic, serialise_diagnostics
from fibrecast.core.errors import InputError, build_error_detail

if TYPE_CHECKING:
    from fibrecast.tabular.beams.reading import BeamTable

# Arguments that apply to each beam of a table that does not state its own.
BEAM_DEFAULTS = ("width_mm", "hsp_mm", "span_mm", "gauge_distance_mm")


def add_parser(subparsers: Subparsers) -> None:
    """Declare the command."""
    file_help = "a JSON file, tables of beams or load–CMOD records"
    parser = add_operation_parser(subparsers, "characterise", file_help)
    add_table_arguments(parser)
    parser.set_defaults(run=run_command)


def run_command(arguments: argparse.Namespace) -> None:
    """Assess the series, and print how each table was read and the response."""
    from fibrecast.api.operations import run_operation
    from fibrecast.cli.arguments import parse_inputs
    from fibrecast.cli.formatting import print_response
    from fibrecast.materials.sfrc.assessment import CHARACTERISE
    from fibrecast.tabular.beams.reading import read_beam_files
    from fibrecast.tabular.report import format_mapping

    request, sources = parse_inputs(arguments.inputs)
    if sources and "beams" in request:
        raise InputError(build_error_detail("beams", "provide them as JSON or as tables, not both"))
    defaults = {name: request.pop(name) for name in BEAM_DEFAULTS if sources and name in request}
    tables = read_beam_files(sources, build_read_options(arguments))
    if tables:
        request["beams"] = [defaults | beam for each in tables.values() for beam in each["beams"]]
    response = run_operation("sfrc", CHARACTERISE, request, arguments.store, arguments.version)
    diagnostics = [*_label_diagnostics(tables), *response["diagnostics"]]
    output = {**response, **serialise_diagnostics(diagnostics)}
    if arguments.json:
        output["mappings"] = {name: table["mapping"] for name, table in tables.items()}
    else:
        del output["curves"]
        for name, table in tables.items():
            print(f"{name}: {format_mapping(table['mapping'])}\n", file=sys.stderr)
    print_response(output, arguments.json)


def _label_diagnostics(tables: dict[str, BeamTable]) -> list[Diagnostic]:
    return [
        {**diagnostic, "message": f"{name}: {diagnostic['message']}"}
        for name, table in tables.items()
        for diagnostic in table["diagnostics"]
    ]
