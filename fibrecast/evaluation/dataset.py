"""Test series in memory: one row for each distinct set of inputs in each laboratory."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fibrecast.core.arrays import Flags, Floats, Indices, Labels
from fibrecast.core.validation import Request


@dataclass(frozen=True)
class Dataset[R: Request]:
    """Real tests only. `items` are requests, so training and serving share their features."""

    items: list[R]
    # Indexed [series, target], with NaN for a target that was not reported.
    measured: Floats
    # The laboratory of each series.
    groups: Labels
    ids: Labels
    sources: Labels
    # The number of table rows that were averaged into each series.
    row_counts: Indices

    def __len__(self) -> int:
        return len(self.items)

    @property
    def laboratory_count(self) -> int:
        """The number of distinct `groups`."""
        return len(set(self.groups))

    def take(self, mask: Flags) -> Self:
        """Return the series that `mask` selects."""
        return type(self)(
            [self.items[index] for index in np.flatnonzero(mask)],
            self.measured[mask],
            self.groups[mask],
            self.ids[mask],
            self.sources[mask],
            self.row_counts[mask],
        )

    def apply_scenario(self, transform: Callable[[R], R]) -> Self:
        """Return the same series with `transform` applied to each request."""
        return replace(self, items=[transform(item) for item in self.items])
