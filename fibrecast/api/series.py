"""Assessing a series of steel-fibre beams."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import cast

from fibrecast.api.operations import Fields, run_operation
from fibrecast.core.diagnostics import serialise_diagnostics
from fibrecast.materials.sfrc.assessment import CHARACTERISE, SeriesResponse
from fibrecast.storage.loader import StorePath
from fibrecast.tabular.beams import reading
from fibrecast.tabular.frame_input import DataFrame
from fibrecast.tabular.options import ReadOptions

type BeamSource = str | PathLike[str] | DataFrame


def characterise(
    request: Fields | BeamSource,
    *,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    store: StorePath = None,
    version: str | None = None,
) -> SeriesResponse:
    """Return the characteristic values and the class of a series of beams.

    `request`, or its `beams`, may be a path or a data frame, which `read_beams` reads with
    `columns` and `encoding`. It may also extend the result of `read_beams`. The diagnostics of
    reading come first in the response's.
    """
    fields: dict[str, object] = (
        dict(request) if isinstance(request, Mapping) else {"beams": request}
    )
    diagnostics = []
    if fields.keys() >= reading.BeamTable.__required_keys__:
        diagnostics = cast(reading.BeamTable, request)["diagnostics"]
        for name in reading.BeamTable.__required_keys__ - {"beams"}:
            del fields[name]
    if isinstance(source := fields.get("beams"), str | PathLike | DataFrame):
        table = read_beams(source, columns=columns, encoding=encoding)
        fields["beams"], diagnostics = table["beams"], table["diagnostics"]
    response = run_operation("sfrc", CHARACTERISE, fields, store, version)
    return {**response, **serialise_diagnostics([*diagnostics, *response["diagnostics"]])}


def read_beams(
    file: BeamSource, *, columns: Mapping[str, str] | None = None, encoding: str | None = None
) -> reading.BeamTable:
    """Return the `beams` of a file or a data frame of strengths, loads or records.

    `columns` maps a header or `#N` to `FIELD`, `FIELD:UNIT` or `ignore`.
    """
    options = ReadOptions(columns or {}, encoding)
    if isinstance(file, str | PathLike):
        return reading.name_record(
            reading.read_beams(Path(file).read_bytes(), options), Path(file).stem
        )
    return reading.read_beams(file, options)
