"""Requests as whole columns, and their validation without a loop over rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fibrecast.core.arrays import Flags, Indices
from fibrecast.core.elementwise import is_set
from fibrecast.core.fields import ScalarField, get_scalar_fields
from fibrecast.core.validation import FieldCheck, Request, find_violations

type Requests[R: Request] = Sequence[R] | RequestBatch[R]


@dataclass(frozen=True, slots=True)
class RequestBatch[R: Request]:
    """`columns` is a request whose scalar fields hold columns; see `core.elementwise`."""

    columns: R
    row_count: int
    _requests: Sequence[R] = ()
    _arrays: Mapping[str, NDArray[Any]] = field(default_factory=dict)

    @classmethod
    def from_requests(cls, requests: Sequence[R]) -> Self:
        """Return the batch of one or more valid requests."""
        if len(requests) == 1:
            return cls(requests[0], 1, requests)
        request_type = type(requests[0])
        fields = get_scalar_fields(request_type)
        provided = set[str]().union(*[request.__pydantic_fields_set__ for request in requests])
        values = [request.__dict__ for request in requests]
        arrays: dict[str, Any] = {}
        for name in provided.intersection(fields):
            column = list(map(itemgetter(name), values))
            if column.count(column[0]) == len(column):
                arrays[name] = column[0]
            elif fields[name].type is str:
                arrays[name] = np.array([text or "" for text in column], object)
            else:
                arrays[name] = np.array(column, float)
        return cls(requests[0].replace_fields(arrays), len(requests), requests)

    @classmethod
    def from_columns(
        cls,
        request_type: type[R],
        arrays: Mapping[str, NDArray[Any]],
        row_count: int,
        shared: Mapping[str, object] | None = None,
    ) -> Self:
        """Return an unvalidated batch. `shared` holds valid values, nested too, for every row.

        A numeric or boolean array is float, with NaN for a missing value. A text array has dtype
        object, with "" for a missing value.
        """
        template = request_type.model_construct().replace_fields(
            {name: each.default for name, each in get_scalar_fields(request_type).items()}
            | dict(shared or {})
        )
        batch = cls(template.replace_fields(arrays), row_count, (), arrays)
        return cls(batch.get_request(0), 1, (), arrays) if row_count == 1 else batch

    def select_rows(self, rows: Flags | Indices) -> RequestBatch[R]:
        """Return `rows` of a `from_columns` batch. There is at least one."""
        indices = np.arange(self.row_count)[rows]
        arrays = {name: array[indices] for name, array in self._arrays.items()}
        shared = {name: value for name, value in self.columns if name not in arrays}
        return RequestBatch.from_columns(type(self.columns), arrays, len(indices), shared)

    def get_request(self, row: int) -> R:
        """Return one row as a request."""
        if self._requests:
            return self._requests[row]
        fields = get_scalar_fields(type(self.columns))
        values = {
            name: fields[name].convert(array.item(row)) for name, array in self._arrays.items()
        }
        return self.columns.replace_fields(values)

    def group_rows(self, name: str) -> Iterator[tuple[Any, Indices]]:
        """Yield each non-empty value of the nested field `name`, with the rows that have it."""
        if not self._requests:
            if value := getattr(self.columns, name):
                yield value, np.arange(self.row_count)
            return
        groups: dict[int, tuple[object, list[int]]] = {}
        for row, request in enumerate(self._requests):
            if value := request.__dict__[name]:
                groups.setdefault(id(value), (value, []))[1].append(row)
        for value, rows in groups.values():
            yield value, np.array(rows)

    def find_invalid_rows(self, *extra_checks: FieldCheck[R]) -> Flags:
        """Return the rows of a `from_columns` batch that `parse` or an extra check would reject."""
        request_type, invalid = type(self.columns), np.zeros(self.row_count, bool)
        if len(request_type.__pydantic_decorators__.model_validators) > 1:
            raise TypeError(f"{request_type.__name__} has rules outside check_fields")
        columns = self.columns.replace_fields(self._arrays)
        for name, scalar_field in get_scalar_fields(request_type).items():
            if name in self._arrays:
                invalid |= _find_invalid_values(scalar_field, self._arrays[name])
            elif scalar_field.is_required and getattr(columns, name) is None:
                return np.ones(self.row_count, bool)
        with np.errstate(all="ignore"):  # Rows that are already invalid may hold any value.
            for check in (request_type.check_fields, *extra_checks):
                invalid |= find_violations(check, columns)
        return invalid


def _find_invalid_values(scalar_field: ScalarField, array: NDArray[Any]) -> Flags:
    if scalar_field.type is str:
        rejected = {text for text in set(array.tolist()) if not scalar_field.accepts_text(text)}
        is_valid = ~np.isin(array, list(rejected))
    else:
        is_valid = (array >= scalar_field.minimum) & (array <= scalar_field.maximum)
        is_valid &= np.isfinite(array)
        if scalar_field.type is not float:
            is_valid &= array == np.floor(array)
    return ~is_valid & (scalar_field.is_required | is_set(array))


def to_batch[R: Request](requests: Requests[R]) -> RequestBatch[R]:
    """Return `requests` as a batch."""
    return requests if isinstance(requests, RequestBatch) else RequestBatch.from_requests(requests)
