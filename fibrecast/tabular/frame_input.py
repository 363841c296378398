"""Reading a pandas or polars data frame, without importing either library."""

from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any, Protocol, runtime_checkable

import numpy as np

from fibrecast.core.errors import InputError, build_error_detail
from fibrecast.tabular.grid import Cell, Column, ColumnBuilder, Grid
from fibrecast.tabular.options import Limits


@runtime_checkable
class DataFrame(Protocol):
    """The attribute that the frames of both libraries have."""

    @property
    def columns(self) -> object:
        """The names of the columns."""


def is_polars_frame(frame: DataFrame) -> bool:
    """Return whether `frame` is of polars rather than of pandas."""
    return hasattr(frame, "with_columns")


def read_frame(frame: Any, limits: Limits) -> Grid:
    """Return a grid whose first row holds the names of the columns."""
    if not hasattr(frame, "get_columns") and not hasattr(frame, "items"):
        message = f"{type(frame).__name__} is not a table; pass a pandas or polars DataFrame"
        raise InputError(build_error_detail("file", message))
    if is_polars_frame(frame):
        named_series = [(series.name, series) for series in frame.get_columns()]
    else:
        named_series = list(frame.items())
    # The caller holds the frame in memory already, so that only its width is limited.
    limits.check_extent(1, len(named_series))
    columns = [_read_series(name, series, is_polars_frame(frame)) for name, series in named_series]
    return Grid(columns, np.full(len(frame) + 1, len(columns), np.int32), "frame")


def _read_series(name: object, series: Any, is_polars: bool) -> Column:
    parts = name if isinstance(name, tuple) else (name,)
    builder = ColumnBuilder()
    builder.extend([" ".join(str(part) for part in parts if not str(part).startswith("Unnamed: "))])
    is_numeric = series.dtype.is_numeric() if is_polars else series.dtype.kind in "fiu"
    if is_numeric:
        is_single = str(series.dtype).lower() == "float32"
        numbers = (
            series.cast(float).to_numpy()
            if is_polars
            else series.to_numpy(dtype=float, na_value=np.nan)
        )
        if is_single:  # 0.167 as float32 is 0.16699999570846558 as float64.
            distinct, inverse = np.unique(numbers, return_inverse=True)
            numbers = distinct.astype(np.float32).astype(str).astype(float)[inverse]
        header = builder.build()
        codes = np.zeros(len(numbers) + 1, np.int32)
        codes[0] = header.codes[0]
        return Column(header.values, codes, np.append(np.nan, numbers))
    cells = series.to_list() if is_polars else series.to_numpy(dtype=object, na_value="").tolist()
    builder.extend([cell if type(cell) is str else convert_cell(cell) for cell in cells])
    return builder.build()


def convert_cell(value: object) -> Cell:
    """Return any Python or NumPy value as a cell."""
    if value is None or (isinstance(value, float | date) and value != value):
        return ""
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if isinstance(value, float | np.number | Decimal) or (
        isinstance(value, int) and abs(value) < 1e300
    ):
        return float(value)
    return value if isinstance(value, date | time | timedelta) else str(value)
