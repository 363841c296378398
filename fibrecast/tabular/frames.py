"""Adding result columns to a pandas or polars data frame."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from fibrecast.core.arrays import Flags
from fibrecast.tabular.frame_input import DataFrame, is_polars_frame
from fibrecast.tabular.result_columns import ResultArray, plan_results
from fibrecast.tabular.table import Table

PANDAS_TYPES = {"b": "boolean", "i": "Int64", "O": "string"}
EMPTY_VALUES: dict[str, float | str] = {"f": np.nan, "b": False, "i": 0, "O": ""}


def append_results[Frame: DataFrame](
    frame: Frame, table: Table, columns: Mapping[str, ResultArray], failed: Flags | None = None
) -> Frame:
    """Return a copy of `frame` with `columns`, which have a value for each data row of `table`.

    Empty results are null, as are the booleans and integers of `failed` rows.
    """
    layout = plan_results(table, list(columns), len(table.columns))
    rows, row_count = table.row_indices - 1, table.grid.row_count - 1
    is_polars = is_polars_frame(frame)
    library = sys.modules["polars" if is_polars else "pandas"]
    result: Any = frame
    result = result.clone() if is_polars else result.copy(deep=False)
    for name, header, index in zip(layout.names, layout.headers, layout.indices, strict=True):
        values, is_null = _split_nulls(columns[name])
        if failed is not None and values.dtype.kind in "bi":
            is_null = is_null | failed
        if len(rows) < row_count:
            all_values = np.full(row_count, EMPTY_VALUES[values.dtype.kind], values.dtype)
            all_nulls = np.ones(row_count, bool)
            all_values[rows], all_nulls[rows] = values, is_null
            values, is_null = all_values, all_nulls
        if is_polars:
            series = _create_polars_series(library, header, values, is_null)
            is_new = index >= layout.first_new_index
            result = result.with_columns(series) if is_new else result.replace_column(index, series)
        else:
            array = _create_pandas_array(library, values, is_null)
            if index < layout.first_new_index:
                result.isetitem(index, array)
            else:
                result[header] = array
    return result


def _split_nulls(values: ResultArray) -> tuple[ResultArray, Flags]:
    """Return `values` as float, bool, int or text, and the mask of the empty ones."""
    if values.dtype.kind == "f":
        return values, np.isnan(values)
    if values.dtype.kind != "O":
        return values, np.zeros(len(values), bool)
    is_null = np.equal(values, np.array(None)) | (values == "")
    example = "" if is_null.all() else values[np.argmin(is_null)]
    if isinstance(example, str):
        return values, is_null
    dtype = np.array(example if isinstance(example, bool) else values[~is_null].tolist()).dtype
    return np.where(is_null, EMPTY_VALUES[dtype.kind], values).astype(dtype), is_null


def _create_polars_series(polars: Any, name: str, values: ResultArray, is_null: Flags) -> Any:
    if values.dtype.kind == "O":
        # Gathering from the distinct texts stores each of them once.
        texts = np.where(is_null, np.array(None), values).tolist()
        codes = {text: code for code, text in enumerate(dict.fromkeys(texts))}
        indices = np.fromiter(map(codes.__getitem__, texts), np.uint32, len(texts))
        return polars.Series(name, list(codes), polars.String).gather(indices)
    series = polars.Series(name, values)
    return series.scatter(np.flatnonzero(is_null), None) if is_null.any() else series


def _create_pandas_array(pandas: Any, values: ResultArray, is_null: Flags) -> Any:
    if values.dtype.kind == "f":
        return values
    if values.dtype.kind == "O":
        values = np.where(is_null, pandas.NA, values)
    array = pandas.array(values, dtype=PANDAS_TYPES[values.dtype.kind])
    if values.dtype.kind != "O":
        array[is_null] = pandas.NA
    return array
