"""Predicting one case, a data frame or a file."""

import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from fibrecast.api.operations import Fields, convert_to_builtin
from fibrecast.core.errors import InputError, build_error_detail
from fibrecast.storage.loader import StorePath, open_predictor

if TYPE_CHECKING:
    from fibrecast.materials.frp.responses import FrpResponse
    from fibrecast.materials.sfrc.responses import SfrcResponse
    from fibrecast.tabular.frame_input import DataFrame
    from fibrecast.tabular.options import OutputFormat
    from fibrecast.tabular.prediction import FilePrediction

TableFile = str | os.PathLike[str] | bytes


@overload
def predict(
    material: Literal["sfrc"],
    inputs: Fields,
    *,
    include: Collection[str] = (),
    plant_tests: Sequence[Fields] | None = None,
    store: StorePath = None,
    version: str | None = None,
) -> SfrcResponse: ...
@overload
def predict(
    material: Literal["frp"],
    inputs: Fields,
    *,
    include: Collection[str] = (),
    store: StorePath = None,
    version: str | None = None,
) -> FrpResponse: ...
@overload
def predict(
    material: Literal["sfrc", "frp"],
    inputs: TableFile,
    *,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    format: OutputFormat | None = None,
    plant_tests: Sequence[Fields] | None = None,
    store: StorePath = None,
    version: str | None = None,
) -> FilePrediction: ...
@overload
def predict[Frame: DataFrame](
    material: Literal["sfrc", "frp"],
    inputs: Frame,
    *,
    columns: Mapping[str, str] | None = None,
    plant_tests: Sequence[Fields] | None = None,
    store: StorePath = None,
    version: str | None = None,
) -> Frame: ...
def predict(
    material: str,
    inputs: Any,
    *,
    include: Collection[str] = (),
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    format: OutputFormat | None = None,
    plant_tests: Sequence[Fields] | None = None,
    store: StorePath = None,
    version: str | None = None,
) -> Any:
    """Predict one case, or each row of a pandas or polars data frame or of a file.

    Args:
        material: `sfrc` or `frp`.
        inputs: A mapping of fields, a data frame, or the path or the bytes of a file.
        include: The optional sections of one case's response.
        columns: For a table, `FIELD`, `FIELD:UNIT` or `ignore` by header or by `#N`.
        encoding: The encoding of a text file.
        format: The format of the returned file; by default that of the input.
        plant_tests: Series from the same plant, which apply to every row.
        store: The model store; by default the bundled one.
        version: The model version; by default the current one.

    Returns:
        The response for a mapping, and a copy with the result columns for a data frame. For a file,
        its `data` with the result columns, its `mapping` and its `summary`. A table's rejected row
        has its message in the `error` column.

    Raises:
        InputError: If the case is invalid, or the table cannot be read.
    """
    predictor = open_predictor(material, store, version)
    shared = {} if plant_tests is None else {"plant_tests": convert_to_builtin(plant_tests)}
    is_file = type(inputs) is not dict and isinstance(inputs, str | os.PathLike | bytes)
    is_table = is_file or (type(inputs) is not dict and hasattr(inputs, "columns"))
    sections = () if is_table else predictor.optional_sections
    for name in include:
        if name not in sections:
            message = (
                f"{name!r} is not an optional section: {', '.join(sections) or 'a table has none'}"
            )
            raise InputError(build_error_detail("include", message))
    if (columns and not is_table) or (format and not is_file):
        field = "format" if format else "columns"
        raise InputError(build_error_detail(field, f"it does not apply to {type(inputs).__name__}"))
    if not is_table:
        fields = convert_to_builtin(inputs)
        if shared and isinstance(fields, dict):
            if "plant_tests" in fields:
                raise InputError(build_error_detail("plant_tests", "it is provided twice"))
            fields |= shared
        return predictor.predict_responses([predictor.request.parse(fields)], include)[0]

    # Imported on first use, so that a single case does not wait for it.
    from fibrecast.tabular.options import ReadOptions
    from fibrecast.tabular.prediction import predict_file, predict_frame

    options = ReadOptions(columns or {}, encoding)
    if not is_file:
        return predict_frame(predictor, inputs, options, shared)
    data = inputs if isinstance(inputs, bytes) else Path(inputs).read_bytes()
    return predict_file(predictor, data, format, options, shared)
