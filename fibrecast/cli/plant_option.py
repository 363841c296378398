"""The option `--plant LOG`, which makes a plant's log the `plant_tests` of a command."""

import argparse
from typing import TYPE_CHECKING

from fibrecast.core.diagnostics import Diagnostic
from fibrecast.core.errors import InputError, build_error_detail

if TYPE_CHECKING:
    from fibrecast.materials.sfrc.plant.responses import PlantSummary

# The diagnostics of a log that change what its tests mean for a prediction.
PREDICTION_CODES = {"strength_dropped", "mix_untested_since_drop", "mix_not_described"}


def add_plant_argument(parser: argparse.ArgumentParser) -> None:
    """Add `--plant`."""
    parser.add_argument(
        "--plant",
        metavar="LOG",
        help="a plant's log of steel-fibre beams, or the output of `fibrecast plant --json`; "
        "predictions follow its tests",
    )


def load_plant_fields(arguments: argparse.Namespace) -> tuple[dict[str, object], list[Diagnostic]]:
    """Return the request fields that `--plant` sets, if it is used, and its log's diagnostics."""
    if arguments.plant is None:
        return {}, []
    if getattr(arguments, "material", "sfrc") != "sfrc":
        raise InputError(build_error_detail("--plant", "it applies only to the material sfrc"))
    try:
        response = _load_response(arguments)
    except InputError as error:
        raise InputError(build_error_detail("--plant", str(error))) from None
    if not response["plant_tests"]:
        message = (
            "the log describes no fibre mix; it needs the concrete strength, fibre_length_mm, "
            "aspect_ratio and dosage_kg_m3"
        )
        raise InputError(build_error_detail("--plant", message))
    diagnostics = [each for each in response["diagnostics"] if each["code"] in PREDICTION_CODES]
    return {"plant_tests": response["plant_tests"]}, diagnostics


def _load_response(arguments: argparse.Namespace) -> PlantSummary:
    from pydantic import TypeAdapter, ValidationError

    from fibrecast.api.mixes import assess_plant
    from fibrecast.cli.files import read_file
    from fibrecast.materials.sfrc.plant.responses import PlantSummary

    data = read_file(arguments.plant)
    try:
        return TypeAdapter(PlantSummary).validate_json(data)
    except ValidationError:
        return assess_plant(data, store=arguments.store, version=arguments.version)
