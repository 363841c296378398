"""`fibrecast train`."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fibrecast.cli.files import add_table_arguments, build_read_options
from fibrecast.cli.options import (
    Subparsers,
    add_command_parser,
    add_material_argument,
    add_store_argument,
)

if TYPE_CHECKING:
    from fibrecast.training.pipeline import TrainingRun
    from fibrecast.training.results import TrainingResults
    from fibrecast.training.tables import TrainingTables

FLAGS = {
    "--with-shipped": "train on the bundled table as well as on --data",
    "--full": "add the slow baselines and two more splitting schemes",
    "--quick": "truncate tuning and fitting, to test a table or an installation",
    "--promote": "make the new version current even if it scores worse",
}


def add_parser(subparsers: Subparsers) -> None:
    """Declare the command."""
    summary = "train and validate a model, and add it to the store"
    parser = add_command_parser(subparsers, "train", summary, run_command)
    add_material_argument(parser)
    parser.add_argument(
        "--data", type=Path, metavar="FILE", help="a table of tests (default: the bundled one)"
    )
    add_table_arguments(parser)
    add_store_argument(parser)
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="random seed (default: 0)")
    for flag, description in FLAGS.items():
        parser.add_argument(flag, action="store_true", help=description)


def run_command(arguments: argparse.Namespace) -> None:
    """Train a version, and print its scores and whether it was promoted."""
    from fibrecast.api.models import train_model

    options = build_read_options(arguments)
    training_run = train_model(
        arguments.material,
        arguments.data,
        columns=options.columns,
        encoding=options.encoding,
        with_bundled=arguments.with_shipped,
        store=arguments.store,
        seed=arguments.seed,
        full=arguments.full,
        quick=arguments.quick,
        promote=arguments.promote,
        on_tables_loaded=_print_tables,
    )
    print(f"\n{_format_scores(training_run.results)}\n")
    print(f"Added {training_run.material} version {training_run.version}")
    print(f"Report: {training_run.report_path}")
    for warning in training_run.warnings:
        print(f"Warning: {warning}")
    if training_run.comparisons:
        print(f"\n{_format_comparisons(training_run)}\n")
    if training_run.promoted:
        print("It is now current.")
    else:
        print(f"It is not current, because {training_run.rejection_reason}.")
        command = f"fibrecast models promote {training_run.material} {training_run.version}"
        print(f"To use it anyway: {command}")


def _print_tables(tables: TrainingTables[Any]) -> None:
    from fibrecast.tabular.report import format_mapping
    from fibrecast.training.tables import BUNDLED_TABLE_NAME

    for name, mapping in tables.mappings:
        if name != BUNDLED_TABLE_NAME:
            print(format_mapping(mapping), file=sys.stderr)
    for note in tables.list_notes():
        print(note)
    print(f"{len(tables.data)} series from {tables.data.laboratory_count} laboratories", flush=True)


def _format_scores(results: TrainingResults) -> str:
    from tabulate import tabulate

    from fibrecast.training.report.page import describe_missing_validation

    if not results.validated:
        return describe_missing_validation(results)
    summary = results.build_summary()
    heading = f"{results.metric.upper()}, {summary['scheme']}"
    rows: dict[str, dict[str, str | float]] = {}
    for scores in results.select_scores():
        row = rows.setdefault(scores.method, {heading: scores.method})
        row[scores.target] = scores.get_error(results.metric)
    coverage = ", ".join(f"{k} {v['coverage']:.0%}" for k, v in summary["scores"].items())
    table = tabulate(rows.values(), "keys", floatfmt=".3f", missingval="-")
    return f"{table}\nInside the 90% interval: {coverage}"


def _format_comparisons(training_run: TrainingRun) -> str:
    from tabulate import tabulate

    from fibrecast.training.report.formatting import format_bootstrap_percent

    rows = [
        {
            training_run.results.metric.upper(): comparison.target,
            "on the series of": comparison.scope,
            "series": comparison.series_count,
            "new": comparison.new_error,
            "current": comparison.current_error,
            "reduction (95% interval)": format_bootstrap_percent(comparison.error_reduction),
        }
        for comparison in training_run.comparisons
    ]
    return tabulate(rows, "keys", floatfmt=".3f")
