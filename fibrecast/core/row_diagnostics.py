"""The diagnostics of a batch, held as masks. Messages are formatted only when serialised."""

from collections.abc import Callable
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fibrecast.core.arrays import Indices
from fibrecast.core.diagnostics import Diagnostic
from fibrecast.core.elementwise import Mask, broadcast, call_on_row, is_any, where


class RowDiagnostics:
    """Each row's diagnostics, in the order in which they were added."""

    __slots__ = ("_entries", "_row_count")

    def __init__(self, row_count: int) -> None:
        self._row_count = row_count
        self._entries: list[tuple[Mask, Callable[..., Diagnostic], tuple[Any, ...]]] = []

    def add(self, mask: Mask, diagnostic: Diagnostic) -> None:
        """Add the same `diagnostic` to the rows of `mask`."""
        if mask is not False and is_any(mask):
            self._entries.append((mask, diagnostic.copy, ()))

    def add_formatted[*Values](
        self, mask: Mask, build: Callable[[*Values], Diagnostic], *columns: *Values
    ) -> None:
        """Add to each row of `mask` what `build` returns for that row's values of `columns`."""
        if mask is not False and is_any(mask):
            self._entries.append((mask, build, columns))

    def extend(self, other: RowDiagnostics) -> None:
        """Append the diagnostics that `other` has for the same rows."""
        self._entries += other._entries

    def to_list(self) -> list[Diagnostic]:
        """Return the diagnostics of a batch of one."""
        candidates = [
            where(mask, call_on_row(build, *columns), None)
            for mask, build, columns in self._entries
        ]
        return call_on_row(_drop_missing, *candidates)

    def join_messages(self) -> NDArray[np.object_]:
        """Return each row's messages as one text. Rows with the same text share one string."""
        texts, text_indices = [""], np.zeros(self._row_count, np.intp)
        for mask, build, columns in self._entries:
            rows = np.flatnonzero(broadcast(mask, self._row_count, bool))
            messages, message_indices = _format_distinct(build, columns, rows)
            keys = text_indices[rows] * len(messages) + message_indices
            distinct_keys, inverse = np.unique(keys, return_inverse=True)
            text_indices[rows] = len(texts) + inverse
            texts += [
                f"{texts[text]} {messages[message]}" if text else messages[message]
                for text, message in map(divmod, distinct_keys.tolist(), repeat(len(messages)))
            ]
        return np.array(texts, object)[text_indices]


def _drop_missing(*candidates: Diagnostic | None) -> list[Diagnostic]:
    return [*filter(None, candidates)]


def _format_distinct(
    build: Callable[..., Diagnostic], columns: tuple[Any, ...], rows: Indices
) -> tuple[list[str], Indices]:
    """Return a message for each distinct tuple of values in `rows`, and each row's index."""
    indices, first_rows = np.zeros(len(rows), np.intp), rows[:1]
    for column in columns:
        if isinstance(column, np.ndarray):
            keys = indices * len(rows) + np.unique(column[rows], return_inverse=True)[1]
            _, first, indices = np.unique(keys, return_index=True, return_inverse=True)
            first_rows = rows[first]
    values = [
        column[first_rows].tolist() if isinstance(column, np.ndarray) else repeat(column)
        for column in columns
    ]
    return [build(*each)["message"] for _, *each in zip(first_rows, *values, strict=False)], indices
