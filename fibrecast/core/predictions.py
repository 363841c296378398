"""The typed result that every material's predictor returns."""

from collections.abc import Sequence
from dataclasses import dataclass

from fibrecast.core.arrays import Flags, Floats
from fibrecast.core.elementwise import Column, Mask, broadcast, intersect_masks, stack_columns
from fibrecast.core.row_diagnostics import RowDiagnostics

BOUND_SUFFIXES = ("", "_lower", "_upper")


@dataclass(slots=True)
class Predictions:
    """Unrounded results. `estimate_columns` has each output's value, then lower, then upper end."""

    row_count: int
    estimate_columns: Sequence[Column]
    # A mask for each of the predictor's `rules`.
    checks: Sequence[Mask]
    is_in_domain: Mask
    diagnostics: RowDiagnostics

    @property
    def estimates(self) -> Floats:
        """The estimates, indexed [value or lower or upper, row, output]."""
        return split_bounds(self.estimate_columns, self.row_count)

    @property
    def is_admissible(self) -> Mask:
        """The rows that pass every check."""
        return intersect_masks(self.checks)

    @property
    def value(self) -> Floats:
        """The central estimates, indexed [row, output]."""
        return self.estimates[0]

    @property
    def lower(self) -> Floats:
        """The lower ends of the 90% intervals."""
        return self.estimates[1]

    @property
    def upper(self) -> Floats:
        """The upper ends of the 90% intervals."""
        return self.estimates[2]

    @property
    def passed(self) -> Flags:
        """`checks` as an array, indexed [row, rule]."""
        return stack_columns(self.checks, self.row_count, bool)

    @property
    def in_domain(self) -> Flags:
        """`is_in_domain` as an array."""
        return broadcast(self.is_in_domain, self.row_count, bool)


def split_bounds(columns: Sequence[Column], row_count: int) -> Floats:
    """Return columns in the order of `estimate_columns`, indexed [bound, row, output]."""
    matrix = stack_columns(columns, row_count)
    return matrix.reshape(row_count, len(BOUND_SUFFIXES), -1).swapaxes(0, 1)
