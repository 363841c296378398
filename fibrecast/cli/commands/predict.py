"""`fibrecast predict`: one case, or every row of a table."""

import argparse
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from fibrecast.cli.files import (
    add_table_arguments,
    build_read_options,
    get_output_format,
    open_output,
    print_diagnostics,
    print_mapping,
    require_distinct_output,
)
from fibrecast.cli.options import (
    ExitStatus,
    Subparsers,
    add_command_parser,
    add_material_argument,
    add_request_arguments,
    use_one_blas_thread,
)
from fibrecast.cli.plant_option import add_plant_argument, load_plant_fields
from fibrecast.core.errors import InputError, build_error_detail
from fibrecast.core.garbage_collector import tune_garbage_collector

PROGRESS_DELAY_SECONDS = 2


def add_parser(subparsers: Subparsers) -> None:
    """Declare the command."""
    parser = add_command_parser(
        subparsers,
        "predict",
        "predict one case, or each row of a CSV, XLSX, XLS or ODS file",
        run_command,
        epilog="example: fibrecast predict sfrc fc_mpa=45 fibre_length_mm=60 aspect_ratio=80 "
        "dosage_kg_m3=30. `fibrecast template` lists every field.",
    )
    add_material_argument(parser)
    add_request_arguments(parser, "a table or a JSON file")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="OUT",
        help=".csv, .tsv, .xlsx or .xlsm file for a table's results (default: CSV on standard "
        "output)",
    )
    parser.add_argument(
        "--include",
        action="extend",
        type=lambda names: names.split(","),
        default=[],
        metavar="SECTIONS",
        help="for one case: explanation, nearest_tests, tensile_laws (sfrc), curve (frp)",
    )
    add_table_arguments(parser)
    add_plant_argument(parser)


def run_command(arguments: argparse.Namespace) -> ExitStatus:
    """Predict the table or the single case that the arguments hold."""
    use_one_blas_thread()
    from fibrecast.cli.arguments import parse_inputs

    request, tables = parse_inputs(arguments.inputs)
    plant_fields, plant_diagnostics = load_plant_fields(arguments)
    print_diagnostics(plant_diagnostics)
    if not tables:
        for name in plant_fields.keys() & request.keys():
            raise InputError(build_error_detail("--plant", f"the request already has {name}"))
        return _predict_case(arguments, request | plant_fields)
    if len(arguments.inputs) > 1 or arguments.json or arguments.include:
        message = "pass one table alone; fields, --json and --include are for a single case"
        raise InputError(build_error_detail("file", message))
    return _predict_table(arguments, *tables.popitem(), plant_fields)


def _predict_case(arguments: argparse.Namespace, request: Mapping[str, object]) -> ExitStatus:
    from fibrecast.api.predictions import predict
    from fibrecast.cli.formatting import print_response

    if arguments.output:
        message = "it applies to a table; for one case, use --json > FILE"
        raise InputError(build_error_detail("-o", message))
    if arguments.map:
        raise InputError(build_error_detail("--map", "it applies to a table, not to one case"))
    response = predict(
        arguments.material,
        request,
        include=arguments.include,
        store=arguments.store,
        version=arguments.version,
    )
    print_response(response, arguments.json)
    return ExitStatus.SUCCESS


def _predict_table(
    arguments: argparse.Namespace, name: str, data: bytes, shared: Mapping[str, object]
) -> ExitStatus:
    tune_garbage_collector()  # Collections during the imports would find nothing to free.
    from fibrecast.storage.loader import open_predictor
    from fibrecast.tabular.output import select_format
    from fibrecast.tabular.prediction import TablePrediction, inspect_prediction_table

    format = get_output_format(arguments.output)
    require_distinct_output(name, arguments.output)
    predictor = open_predictor(arguments.material, arguments.store, arguments.version)
    tune_garbage_collector()
    table = inspect_prediction_table(predictor, data, build_read_options(arguments))
    try:
        with _show_progress(len(table)) as on_progress, open_output(arguments.output) as file:
            prediction = TablePrediction(predictor, table, shared, on_progress)
            summary = prediction.write_file(select_format(table, format), file)
    except InputError:
        print_mapping(table)
        raise
    print_mapping(table, summary.error_indices)
    print_diagnostics([*table.diagnostics, *summary.output_diagnostics])
    lines = [f"row {number}: {message}" for number, message in summary.errors.items()]
    if summary.error_count > len(lines):
        lines.append(f"The error column has {summary.error_count - len(lines):,} more.")
    lines.append(
        f"Rows predicted: {summary.success_count:,} (outside the domain: "
        f"{summary.out_of_domain_count:,}, failing a check: {summary.inadmissible_count:,}). "
        f"Rows rejected: {summary.error_count:,}."
    )
    print(*lines, sep="\n", file=sys.stderr)
    return ExitStatus.INVALID_ROWS if summary.error_count else ExitStatus.SUCCESS


@contextmanager
def _show_progress(row_count: int) -> Iterator[Callable[[int], None]]:
    """Yield a callback that shows a progress bar once the run has lasted two seconds."""
    start_time, bar = time.monotonic(), None

    def update_progress(finished_count: int) -> None:
        nonlocal bar
        if bar is not None:
            bar.update(finished_count - bar.n)
        elif time.monotonic() - start_time > PROGRESS_DELAY_SECONDS:
            from tqdm import tqdm  # Slow to import.

            interval = 0.1 if sys.stderr.isatty() else 10  # A log keeps every line.
            bar = stack.enter_context(
                tqdm(
                    total=row_count,
                    initial=finished_count,
                    unit=" rows",
                    mininterval=interval,
                    leave=False,
                )
            )

    with ExitStack() as stack:
        yield update_progress
