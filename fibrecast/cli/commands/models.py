"""`fibrecast models`: what a store holds, and which versions are current."""

import argparse
from typing import TYPE_CHECKING

from fibrecast.cli.formatting import format_table
from fibrecast.cli.options import (
    Command,
    ExitStatus,
    Subparsers,
    add_command_parser,
    add_material_argument,
    add_store_argument,
)
from fibrecast.core.errors import InputError, StoreError, build_error_detail
from fibrecast.materials.registry import MATERIALS

if TYPE_CHECKING:
    from fibrecast.storage.manifest import Manifest
    from fibrecast.storage.store import Store


def add_parser(subparsers: Subparsers) -> None:
    """Declare the command and its actions."""
    summary = "list, compare, verify, promote and roll back model versions"
    parser = add_command_parser(subparsers, "models", summary, _list_versions)
    add_store_argument(parser)
    parser.set_defaults(material=None)
    actions = parser.add_subparsers(title="actions (default: list)", metavar="ACTION")

    def add_action(name: str, action: Command, summary: str) -> argparse.ArgumentParser:
        parser = actions.add_parser(
            name, help=summary, description=summary, argument_default=argparse.SUPPRESS
        )
        add_store_argument(parser)
        parser.set_defaults(run=action)
        return parser

    listing = add_action("list", _list_versions, "show each version with its held-out errors")
    compare = add_action("compare", _compare_versions, "show two versions' scores side by side")
    verify = add_action("verify", _verify_versions, "check each version's hashes and prediction")
    promote = add_action("promote", _promote_version, "verify a version, and make it current")
    rollback = add_action("rollback", _roll_back, "restore the previous current version")
    add_action(
        "init", _initialise_store, "copy the bundled versions; promote one if none is current"
    )
    for action in listing, verify:
        action.add_argument(
            "material", nargs="?", choices=MATERIALS, default=None, help="default: all"
        )
    for action in compare, promote, rollback:
        add_material_argument(action)
    compare.add_argument("first", nargs="?", default=None, help="default: the newest other one")
    compare.add_argument("second", nargs="?", default=None, help="default: the current one")
    promote.add_argument("version")


def _list_versions(arguments: argparse.Namespace) -> None:
    from fibrecast.api.models import list_versions

    rows = []
    for material in _get_materials(arguments):
        records = list_versions(material, store=arguments.store)
        rows += [
            [
                material,
                record.version,
                "current" if record.current else "",
                _summarise_validation(record.manifest) if record.manifest else record.error,
            ]
            for record in records
        ] or [[material, "no versions", "", ""]]
    print(*format_table(rows), sep="\n")


def _summarise_validation(manifest: Manifest) -> str:
    summary = manifest.validation
    size = f"{summary['series']} series, {summary['laboratories']} laboratories"
    if not summary["validated"]:
        return f"{size}; not validated"
    metric = summary["metric"]
    errors = (f"{target} {scores[metric]:.3f}" for target, scores in summary["scores"].items())
    return f"{size}; {metric.upper()} {', '.join(errors)}"


def _compare_versions(arguments: argparse.Namespace) -> None:
    material, store = arguments.material, _open_store(arguments)
    second = arguments.second or store.get_current_version(material)
    others = [version for version in store.list_versions(material) if version != second]
    if not (arguments.first or others):
        message = f"the store has only one {material} version"
        raise InputError(build_error_detail("version", message))
    pair = [
        store.load_version(material, version) for version in (arguments.first or others[-1], second)
    ]
    summaries = [version.manifest.validation for version in pair]
    rows = {
        "": [version.id for version in pair],
        "series": [str(summary["series"]) for summary in summaries],
        "laboratories": [str(summary["laboratories"]) for summary in summaries],
    }
    for column, summary in enumerate(summaries):
        for target, scores in summary.get("scores", {}).items():
            for name, value in scores.items():
                if name != "n" and value is not None:
                    rows.setdefault(f"{target} {name}", ["-", "-"])[column] = f"{value:.3f}"
    print(*format_table([label, *cells] for label, cells in rows.items()), sep="\n")
    print("\nEach score is on laboratories that were held out of training.")
    for version in pair:
        if not version.manifest.validation["validated"]:
            print(f"{version.id} could not be validated, and has no scores.")
        for warning in version.manifest.warnings:
            print(f"{version.id}: {warning}")
    if pair[0].manifest.data_sha256 != pair[1].manifest.data_sha256:
        print("The two were not scored on the same data, so a lower error may be an easier table.")


def _verify_versions(arguments: argparse.Namespace) -> ExitStatus:
    from fibrecast.storage.loader import load_predictor

    status, store = ExitStatus.SUCCESS, _open_store(arguments)
    for material in _get_materials(arguments):
        current = store.read_history(material)[-1:]
        versions: list[str | None] = [*sorted({*store.list_versions(material), *current})]
        # Loading None reports that no version is current.
        for version in versions if current else [*versions, None]:
            try:
                load_predictor(store.load_version(material, version))
                print(f"{material} version {version} is valid")
            except StoreError as error:
                print(error)
                status = ExitStatus.FAILURE
    return status


def _promote_version(arguments: argparse.Namespace) -> None:
    from fibrecast.api.models import promote_version

    record = promote_version(arguments.material, arguments.version, store=arguments.store)
    print(f"{record.material} version {record.version} is now current")
    for warning in record.manifest.warnings if record.manifest else ():
        print(f"Warning: {warning}")


def _roll_back(arguments: argparse.Namespace) -> None:
    from fibrecast.storage.loader import load_predictor

    version = _open_store(arguments).roll_back(arguments.material, load_predictor)
    print(f"{arguments.material} version {version} is now current")


def _initialise_store(arguments: argparse.Namespace) -> None:
    store = _open_store(arguments)
    for material in MATERIALS:
        store.copy_bundled_versions(material)
        print(f"{material} version {store.get_current_version(material)} is current")


def _open_store(arguments: argparse.Namespace) -> Store:
    from fibrecast.storage.store import Store

    return Store(arguments.store)


def _get_materials(arguments: argparse.Namespace) -> list[str]:
    return [arguments.material] if arguments.material else list(MATERIALS)
