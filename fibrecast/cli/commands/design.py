"""`fibrecast design`: the wraps that reach a target, with each strength labelled by its kind."""

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING

from fibrecast.cli.formatting import format_fields, format_status, format_table, print_response
from fibrecast.cli.operations import add_operation_parser
from fibrecast.cli.options import Subparsers

if TYPE_CHECKING:
    from fibrecast.materials.frp.design import DesignResponse, WrapOption


def add_parser(subparsers: Subparsers) -> None:
    """Declare the command."""
    add_operation_parser(subparsers, "design").set_defaults(run=run_command)


def run_command(arguments: argparse.Namespace) -> None:
    """Search for the wraps, and print them."""
    from fibrecast.api.wraps import design
    from fibrecast.cli.arguments import parse_request

    request = parse_request(arguments.inputs, "; for a schedule, use `fibrecast column`")
    response = design(request, store=arguments.store, version=arguments.version)
    if arguments.json:
        print_response(response, as_json=True)
    else:
        print("\n".join(_format_response(response)).strip("\n"))


def _format_response(response: DesignResponse) -> Iterator[str]:
    for option in response["options"]:
        width_mm, spacing_mm = option["strip_width_mm"], option["clear_spacing_mm"]
        layout = f"{width_mm:g} mm strips, {spacing_mm:g} mm gaps" if width_mm else "full wrap"
        yield ""
        yield f"plies: {option['plies']}, {layout}, {option['sheet_m2_per_m']:g} m² of sheet per m"
        yield from (f"  {line}" for line in format_table(_list_strengths(response, option)))
    yield from format_fields({name: response[name] for name in ("target", "notes", "model")})
    yield ""
    yield from format_status(response)


def _list_strengths(response: DesignResponse, option: WrapOption) -> Iterator[list[object]]:
    reached, prediction = option["at_confidence"], option["prediction"]
    yield ["source", "kind of strength", "fcc_mpa", "ultimate strain"]
    yield ["model, estimate", "mean", prediction["fcc_mpa"], prediction["ecc"]]
    yield [
        f"model, {100 * response['confidence']:g}% confidence",
        response["target"]["strength_basis"],
        reached["fcc_mpa"],
        reached["ecc"],
    ]
    for code in prediction["codes"] or ():
        yield [code["code"], code["strength_kind"], code["fcc_mpa"], code["reason"] or code["ecu"]]
