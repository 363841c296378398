"""The errors that a user can cause or correct. Every interface shows their text as it is.

FibrecastError
├── InputError            a request, a row or a file is wrong
│   └── TooLargeError     a stated limit is exceeded
└── StoreError            a model version cannot be used
    └── UnknownVersionError
"""

from typing import TypedDict


class ErrorDetail(TypedDict):
    """One fault in an input."""

    loc: list[str | int]
    field: str
    msg: str
    type: str


class FibrecastError(Exception):
    """The base class."""


class InputError(FibrecastError, ValueError):
    """Bad input, with one entry in `problems` for each field at fault."""

    def __init__(self, *problems: ErrorDetail) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "; ".join(f"{detail['field']}: {detail['msg']}" for detail in self.problems)


class TooLargeError(InputError):
    """Input that exceeds a stated size limit."""


class StoreError(FibrecastError):
    """A store or a version in it is missing, corrupt or too new."""


class UnknownVersionError(StoreError):
    """No such version exists in the store."""


def build_error_detail(field: str, message: str, error_type: str = "value_error") -> ErrorDetail:
    """Return the detail for one top-level field, or for the whole input (`file`, `body`)."""
    return {"loc": [field], "field": field, "msg": message, "type": error_type}
