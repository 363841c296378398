"""Sizing an FRP wrap."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, overload

from fibrecast.api.operations import Fields, convert_to_builtin, run_operation
from fibrecast.core.errors import InputError, build_error_detail
from fibrecast.materials.frp.column.operation import COLUMN
from fibrecast.materials.frp.column.responses import ColumnResponse
from fibrecast.materials.frp.design import DESIGN, DesignResponse
from fibrecast.storage.loader import StorePath

if TYPE_CHECKING:
    from fibrecast.tabular.frame_input import DataFrame


def design(
    request: Fields, *, store: StorePath = None, version: str | None = None
) -> DesignResponse:
    """Return the wraps that reach a target strength or strain, in order of sheet area."""
    return run_operation("frp", DESIGN, request, store, version)


@overload
def design_column(
    request: Fields, *, store: StorePath = None, version: str | None = None
) -> ColumnResponse: ...
@overload
def design_column[Frame: DataFrame](
    request: Frame, *, defaults: Fields | None = None, columns: Mapping[str, str] | None = None
) -> Frame: ...
def design_column(
    request: Fields | DataFrame,
    *,
    defaults: Fields | None = None,
    columns: Mapping[str, str] | None = None,
    store: StorePath = None,
    version: str | None = None,
) -> ColumnResponse | DataFrame:
    """Find the fewest plies that carry a column's load by a design code, or check a wrap.

    Args:
        request: One column's fields, or a pandas or polars data frame with one column a row.
        defaults: For a data frame, the fields that fill the cells which it lacks.
        columns: For a data frame, `FIELD`, `FIELD:UNIT` or `ignore` by header or by `#N`.
        store: The model store, for one circular column's `estimate`.
        version: The model version; by default the current one.

    Returns:
        The response with the whole calculation, or a copy of the data frame with result columns,
        where a rejected row has its message in `error`.

    Raises:
        InputError: If the column is invalid, or the data frame cannot be read.
    """
    if not hasattr(request, "columns"):
        if defaults or columns:
            field = "defaults" if defaults else "columns"
            raise InputError(build_error_detail(field, "it applies only to a data frame"))
        return run_operation("frp", COLUMN, request, store, version)

    # Imported on first use, so that a single column does not wait for them.
    from fibrecast.tabular.frames import append_results
    from fibrecast.tabular.options import ReadOptions
    from fibrecast.tabular.schedule.assessment import assess_schedule, inspect_schedule

    fields = {name: convert_to_builtin(value) for name, value in (defaults or {}).items()}
    table = inspect_schedule(request, ReadOptions(columns or {}), fields)
    return append_results(request, table, assess_schedule(table, fields).columns)
