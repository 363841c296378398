"""Primitives for rules that are written once, and run on one row or on many.

A column holds one value for each row of a batch: a NumPy array, a Python scalar where every row has
the same value, or a `Symbol` while the rule is traced. A missing value is None in a scalar, and
otherwise NaN for a number and "" for a text.

Annotations describe the batch of one. A rule that takes a `Column` combines masks with `&`, `|`
and `negate`, and never branches on one. `column is None` may skip work but must decide nothing: an
array or a symbol is never None. Scalar arithmetic must not overflow or divide by zero.
"""

# mypy: disable-error-code="comparison-overlap"

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from itertools import repeat
from typing import Any, Protocol

import numpy as np
from numpy import ndarray
from numpy.typing import DTypeLike, NDArray

from fibrecast.core.arrays import Floats, Numbers
from fibrecast.core.tracing import MatrixFunction, Symbol, find_trace

type Column = float
type Mask = bool

# Array columns reach a matrix function this many rows at a time, which fit the processor's cache.
MATRIX_ROWS = 256


class _Function(Protocol):
    def __call__(self, column: Numbers, /) -> Numbers: ...


def _dispatch(
    on_scalar: Callable[[float], float], on_array: Callable[[Floats], Floats]
) -> _Function:
    def apply(column: Any) -> Any:
        if type(column) is Symbol:
            return column.trace.record_call(on_scalar, column)
        return on_array(column) if type(column) is ndarray else on_scalar(column)

    return apply


sqrt = _dispatch(math.sqrt, np.sqrt)
exp = _dispatch(math.exp, np.exp)
log = _dispatch(math.log, np.log)
log1p = _dispatch(math.log1p, np.log1p)
tanh = _dispatch(math.tanh, np.tanh)
sin = _dispatch(math.sin, np.sin)
asin = _dispatch(math.asin, np.arcsin)
# NumPy has no erfc, and importing SciPy's would slow the start of every command.
erfc = _dispatch(
    math.erfc,
    lambda array: np.fromiter(map(math.erfc, array.ravel().tolist()), float).reshape(array.shape),
)


def is_set(column: object) -> Mask:
    """Return the rows in which `column` has a value."""
    if type(column) is ndarray or type(column) is Symbol:
        return column != "" if column.dtype == object else column == column
    return column is not None


def is_not_none(value: object) -> Mask:
    """Return whether a nested value of a batch of one is other than None."""
    if type(value) is Symbol:
        return value.trace.record("({} is not None)", value, dtype=bool)
    return value is not None


def fill_missing[T](column: T | None, default: T) -> T:
    """Return `column`, with `default` in the rows that have no value."""
    if column is None:
        return default
    return column if default is math.nan else where(is_set(column), column, default)


def negate(mask: Mask) -> Mask:
    """Return the rows that `mask` excludes. `~True` would be −2."""
    return mask.trace.record("(not {})", mask, dtype=bool) if type(mask) is Symbol else mask ^ True


def is_any(mask: Mask) -> bool:
    """Return whether `mask` may include any row, to skip work that would change no result."""
    if type(mask) is bool:
        return mask
    return type(mask) is Symbol or bool(np.count_nonzero(mask))


def intersect_masks(masks: Iterable[Mask]) -> Mask:
    """Return the rows that all `masks` include."""
    return reduce(lambda later, mask: mask & later, reversed([*masks]), True)


def unite_masks(masks: Iterable[Mask]) -> Mask:
    """Return the rows that at least one of `masks` includes."""
    # From the right, so that a traced mask can reuse what the earlier ones computed.
    return reduce(lambda later, mask: mask | later, reversed([*masks]), False)


def where[T](mask: Mask, if_true: T, if_false: T) -> T:
    """Return `if_true` in the rows of `mask`, and `if_false` in the others."""
    if type(mask) is ndarray:
        return np.where(mask, if_true, if_false)
    if type(mask) is Symbol:
        return mask.trace.record_conditional(mask, if_true, if_false)
    return if_true if mask else if_false


def minimum(column: Column, bound: Column) -> Column:
    """Return the smaller value in each row. A NaN in `column` is kept."""
    if type(column) is ndarray or type(bound) is ndarray:
        return np.minimum(column, bound)
    return where(bound < column, bound, column)


def maximum(column: Column, bound: Column) -> Column:
    """Return the larger value in each row. A NaN in `column` is kept."""
    if type(column) is ndarray or type(bound) is ndarray:
        return np.maximum(column, bound)
    return where(bound > column, bound, column)


def add_columns(columns: Iterable[Column]) -> Column:
    """Return the sum in each row."""
    return sum(columns, 0.0)


def compute_weighted_sum(weights: Iterable[float], columns: Iterable[Column]) -> Column:
    """Return the dot product in each row."""
    pairs = zip(weights, columns, strict=True)
    return add_columns(weight * column for weight, column in pairs if weight)


def round_to(column: Column, decimals: int) -> Column:
    """Round half up to `decimals` places, which is several times faster than `round`."""
    shifted = column * (scale := 10.0**decimals) + 0.5
    return (np.floor(shifted) if type(shifted) is ndarray else shifted // 1) / scale


def count_steps(steps: tuple[float, ...], column: Column) -> int:
    """Return how many of the ascending `steps` each row's value reaches."""
    if type(column) is ndarray:
        return np.array(steps).searchsorted(column, "right")
    if type(column) is Symbol:
        return column.trace.record_call(bisect_right, steps, column, dtype=int)
    return bisect_right(steps, column)


def take(table: NDArray[Any], indices: int) -> Any:
    """Return the entry of the one-dimensional float or object `table` at each row's index."""
    if type(indices) is Symbol:
        trace, dtype = indices.trace, object if table.dtype == object else float
        return trace.record(
            "{}[{}]", trace.record_global(tuple(table.tolist())), indices, dtype=dtype
        )
    return table[indices] if type(indices) is ndarray else table.item(indices)


def look_up(table: Mapping[str, float], keys: str, default: float = math.nan) -> Column:
    """Return the number that `table` has for each row's text."""
    if type(keys) is ndarray:
        return np.fromiter(map(table.get, keys.tolist(), repeat(default)), float, len(keys))
    if type(keys) is Symbol:
        return keys.trace.record_call(table.get, keys, default)
    return table.get(keys, default)


def call_on_row[*Values, T](function: Callable[[*Values], T], *columns: *Values) -> T:
    """Call a function of scalars, which may branch, in a batch of one."""
    if trace := find_trace(*columns):
        return trace.record_call(function, *columns, dtype=object)
    return function(*columns)


def call_on_matrix(
    function: MatrixFunction, columns: Sequence[Column], row_count: int, output_count: int
) -> Sequence[Column]:
    """Return the columns that `function` computes from many rows of `columns` at a time."""
    if trace := find_trace(*columns):
        return trace.record_matrix_call(function, tuple(columns), output_count)
    matrix, starts = stack_columns(columns, row_count), range(0, row_count, MATRIX_ROWS)
    outputs = [function(matrix[start : start + MATRIX_ROWS]) for start in starts]
    return split_columns(np.concatenate(outputs))


def broadcast(column: object, row_count: int, dtype: DTypeLike = float) -> NDArray[Any]:
    """Return `column` as an array of `row_count` values."""
    return np.full(row_count, column, dtype)


def stack_columns(
    columns: Sequence[Column], row_count: int, dtype: DTypeLike = float
) -> NDArray[Any]:
    """Return the matrix [row, column]."""
    if row_count == 1:
        return np.array((columns,), dtype)
    matrix = np.empty((row_count, len(columns)), dtype)
    for index, column in enumerate(columns):
        matrix[:, index] = column
    return matrix


def split_columns(matrix: NDArray[Any]) -> list[Column]:
    """Return the columns of the matrix [row, column], with floats in double precision."""
    if len(matrix) == 1:
        return matrix.tolist()[0]
    return list(np.ascontiguousarray(matrix.T, float if matrix.dtype.kind == "f" else None))


def to_column(array: NDArray[Any]) -> Any:
    """Return the one-dimensional `array` as a column."""
    return array.item() if len(array) == 1 else array
