"""Specifying a steel-fibre mix, and monitoring it in production."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, cast

from fibrecast.api.operations import Fields, run_operation
from fibrecast.core.errors import InputError, build_error_detail
from fibrecast.materials.sfrc.dosage import DOSAGE, DosageResponse
from fibrecast.materials.sfrc.predictor import SfrcPredictor
from fibrecast.storage.loader import StorePath, open_predictor

if TYPE_CHECKING:
    from fibrecast.materials.sfrc.plant.responses import PlantResponse
    from fibrecast.tabular.frame_input import DataFrame


def dosage(
    request: Fields, *, store: StorePath = None, version: str | None = None
) -> DosageResponse:
    """Return each fibre's trial mixes, and its minimum dosage for a class or target strengths."""
    return run_operation("sfrc", DOSAGE, request, store, version)


def assess_plant(
    log: str | PathLike[str] | bytes | DataFrame | Iterable[Fields],
    *,
    target_class: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    store: StorePath = None,
    version: str | None = None,
) -> PlantResponse:
    """Return the classes, alarms, control charts and `plant_tests` of a plant's log.

    Args:
        log: One beam a row: a file's path or bytes, a pandas or polars data frame, or mappings.
        target_class: The target of each mix that has none in the log.
        columns: `FIELD`, `FIELD:UNIT` or `ignore` for each header that is not recognised.
        encoding: The encoding of a text file.
    """
    # A dosage search does not need the table readers, which are slow to import.
    from fibrecast.materials.sfrc.plant.assessment import assess_log
    from fibrecast.tabular.frame_input import DataFrame
    from fibrecast.tabular.options import ReadOptions
    from fibrecast.tabular.plant.reading import build_row_grid, read_plant_log
    from fibrecast.tabular.plant.requests import read_log_document

    options = ReadOptions(columns or {}, encoding)
    if isinstance(log, str | PathLike | bytes):
        data = log if isinstance(log, bytes) else Path(log).read_bytes()
        beams = read_log_document(data, options, target_class)
    elif isinstance(log, DataFrame):
        beams = read_plant_log(log, options, target_class)
    else:
        rows = list(log) if isinstance(log, Iterable) else []
        if not rows or not all(isinstance(row, dict | Mapping) for row in rows):
            message = "a path, a data frame, or one mapping for each beam is required"
            raise InputError(build_error_detail("log", message))
        beams = read_plant_log(build_row_grid(rows, options.limits), options, target_class)
    return assess_log(cast(SfrcPredictor, open_predictor("sfrc", store, version)), beams)
