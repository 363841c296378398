"""Coded messages about a result. Programs read `code`, `severity` and `field`, never `message`."""

from collections.abc import Iterable, Sequence
from typing import Literal, TypedDict

Severity = Literal["info", "warning", "error"]


class Diagnostic(TypedDict):
    """One message about a result.

    `severity` is `info` for an assumed default, `warning` where the result needs care, and `error`
    where a value was withheld or must not be used. `field` is the request field concerned, if any.
    """

    code: str
    severity: Severity
    field: str | None
    message: str


class DiagnosedResponse(TypedDict):
    """`warnings` repeats each message of `diagnostics` as a plain string."""

    diagnostics: list[Diagnostic]
    warnings: list[str]


def build_diagnostic(code: str, severity: Severity, field: str | None, message: str) -> Diagnostic:
    """Return a diagnostic. `code` is a stable snake_case identifier, listed in docs/api.md."""
    return {"code": code, "severity": severity, "field": field, "message": message}


def format_list(items: Sequence[object], max_count: int = 5) -> str:
    """Return the first `max_count` of `items` for a message, and the count of the others."""
    listed, omitted_count = ", ".join(map(str, items[:max_count])), len(items) - max_count
    return f"{listed} and {omitted_count:,} more" if omitted_count > 0 else listed


def serialise_diagnostics(diagnostics: Iterable[Diagnostic]) -> DiagnosedResponse:
    """Return the `diagnostics` and `warnings` fields, with copies that a caller may modify."""
    copies = [diagnostic.copy() for diagnostic in diagnostics]
    return {"diagnostics": copies, "warnings": [diagnostic["message"] for diagnostic in copies]}
