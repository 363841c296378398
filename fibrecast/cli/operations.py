"""The generic command of an operation: a JSON file and fields in, the response out."""

import argparse
from functools import partial

from fibrecast.cli.options import Subparsers, add_command_parser, add_request_arguments
from fibrecast.materials.registry import MATERIALS

OPERATIONS = {
    entry.name: (material, entry)
    for material in MATERIALS.values()
    for entry in material.operations
}


def add_operation_parser(
    subparsers: Subparsers, name: str, file_help: str = "a JSON file"
) -> argparse.ArgumentParser:
    """Declare the command of operation `name`. A caller may add options, and replace `run`."""
    _, entry = OPERATIONS[name]
    summary = entry.summary[0].lower() + entry.summary[1:]
    example = f"example: fibrecast {name} {entry.example_arguments}"
    run = partial(run_operation_command, name)
    parser = add_command_parser(subparsers, name, summary, run, example)
    add_request_arguments(parser, file_help)
    return parser


def run_operation_command(name: str, arguments: argparse.Namespace) -> None:
    """Run operation `name` on the request that `arguments` give, and print the response."""
    from fibrecast.api.operations import run_operation
    from fibrecast.cli.arguments import parse_request
    from fibrecast.cli.formatting import print_response

    request = parse_request(arguments.inputs)
    material, entry = OPERATIONS[name]
    response = run_operation(
        material.name, entry.operation, request, arguments.store, arguments.version
    )
    print_response(response, arguments.json)
