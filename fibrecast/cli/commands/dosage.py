"""`fibrecast dosage`."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from fibrecast.cli.operations import add_operation_parser
from fibrecast.cli.options import Subparsers
from fibrecast.cli.plant_option import add_plant_argument, load_plant_fields
from fibrecast.core.diagnostics import serialise_diagnostics
from fibrecast.core.errors import InputError, build_error_detail

if TYPE_CHECKING:
    from fibrecast.materials.sfrc.dosage import DosageOption, DosageResponse


def add_parser(subparsers: Subparsers) -> None:
    """Declare the command."""
    parser = add_operation_parser(subparsers, "dosage")
    add_plant_argument(parser)
    parser.add_argument(
        "--trial-log",
        type=Path,
        metavar="FILE",
        help="write the trial mixes as a log to fill in (.csv or .xlsx)",
    )
    parser.set_defaults(run=run_command)


def run_command(arguments: argparse.Namespace) -> None:
    """Run the search, write the trial log if one is requested, and print the response."""
    from fibrecast.api.mixes import dosage
    from fibrecast.cli.arguments import parse_request
    from fibrecast.cli.formatting import print_response

    request = parse_request(arguments.inputs, "; pass a plant's log with --plant")
    plant_fields, diagnostics = load_plant_fields(arguments)
    if plant_fields.keys() & request.keys():
        raise InputError(build_error_detail("plant_tests", "it cannot be combined with --plant"))
    response = dosage(request | plant_fields, store=arguments.store, version=arguments.version)
    response = {**response, **serialise_diagnostics([*diagnostics, *response["diagnostics"]])}
    if arguments.trial_log:
        _write_trial_log(arguments.trial_log, request, response)
    if arguments.json:
        print_response(response, as_json=True)
    else:
        print("\n".join(_format_response(response)).rstrip())


def _write_trial_log(path: Path, request: dict[str, object], response: DosageResponse) -> None:
    from fibrecast.cli.files import get_output_format, write_output
    from fibrecast.materials.sfrc.dosage import DosageRequest
    from fibrecast.tabular.output import write_rows
    from fibrecast.tabular.plant.template import build_trial_rows

    if path.exists():  # It may be a log that has been filled in.
        raise InputError(build_error_detail("--trial-log", f"{path} exists; choose another name"))
    try:
        file_format = get_output_format(path)
    except InputError as error:
        raise InputError(build_error_detail("--trial-log", error.problems[0]["msg"])) from None
    rows = build_trial_rows(DosageRequest.parse(request), response)
    write_output(path, write_rows(rows, file_format))


def _format_response(response: DosageResponse) -> Iterator[str]:
    from fibrecast.cli.formatting import format_fields, format_status, format_table, indent_lines

    options, confidence = response["options"], f"{100 * response['confidence']:g}%"
    plan = [
        "Trial mixes to cast, in kg/m³, with the probability of reaching the target:",
        *indent_lines(format_table([each["name"], *_format_trials(each)] for each in options)),
    ]
    basis = "given the plant's tests" if response["has_plant_tests"] else "that needs no trial"
    fields = [_list_option_fields(option, len(options)) for option in options]
    rows = [[name, *(each[name] for each in fields)] for name in fields[0]]
    dosages = [
        f"The dosage {basis}, at {confidence} confidence:",
        *indent_lines(format_table(row for row in rows if _is_shown(row))),
    ]
    yield f"Target: {response['target']}"
    for section in (dosages, plan) if response["has_plant_tests"] else (plan, dosages):
        yield from ["", *section]
    yield from format_fields(
        {name: dict(response)[name] for name in ("tensile_laws", "notes", "model")}
    )
    # The first option's diagnostics are printed under its name.
    own = [each for each in response["diagnostics"] if each not in options[0]["diagnostics"]]
    yield from ["", *format_status({"options": options, "diagnostics": own})]


def _format_trials(option: DosageOption) -> list[str]:
    """Round each probability down, as the page does."""
    trials = option["trial_mixes"]
    return [
        f"{each['dosage_kg_m3']:g} ({round(1000 * each['probability']) // 10}%)" for each in trials
    ] or ["none"]


def _list_option_fields(option: DosageOption, option_count: int) -> dict[str, object]:
    names = [
        "name",
        "dosage_kg_m3",
        "probability",
        "letter_probability",
        "even_odds_dosage_kg_m3",
        "price_per_m3",
    ]
    if option_count > 1:
        names += ["rank", "min_steel_probability", "min_cost_probability"]
    prediction = option["prediction"]
    fields = {name: dict(option)[name] for name in names}
    return fields | {"mc2010_class": prediction["mc2010_class"] if prediction else None}


def _is_shown(row: list[object]) -> bool:
    return row[0] == "dosage_kg_m3" or any(value is not None for value in row[1:])
