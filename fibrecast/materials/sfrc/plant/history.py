"""A mix's series, divided at its detected changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from fibrecast.core.arrays import Floats
from fibrecast.materials.sfrc.plant.detection import DROP, MIN_RISE_SERIES, Change
from fibrecast.materials.sfrc.plant.log import MONITORED_COLUMNS, LoggedMix

# The latest results are this many series, or more if they have fewer than `LATEST_MIN_BEAMS`.
LATEST_SERIES = 10
LATEST_MIN_BEAMS = 30


@dataclass(frozen=True)
class MixHistory:
    """A mix, and the index of the first series of each period without a detected change."""

    mix: LoggedMix
    period_starts: list[int]

    @property
    def has_changed(self) -> bool:
        """Whether the mix has more than one period."""
        return len(self.period_starts) > 1

    @cached_property
    def periods(self) -> list[tuple[int, int]]:
        """The start and stop of each period."""
        return list(pairwise([*self.period_starts, len(self.mix.dates)]))

    @cached_property
    def latest_start(self) -> int:
        """The first series of the latest results, which never precede the last change."""
        return max(self.find_window_start(len(self.mix.dates)), self.period_starts[-1])

    def compute_levels(self, start: int, stop: int | None = None) -> Floats:
        """Return the mean fR1 and fR3 of the series from `start` up to `stop`."""
        return compute_column_means(self.mix.select_strengths(start, stop)[:, MONITORED_COLUMNS])

    def find_window_start(self, stop: int) -> int:
        """Return the first series of the latest results before series `stop`."""
        offsets = self.mix.beam_offsets
        by_beams = int(np.searchsorted(offsets, offsets[stop] - LATEST_MIN_BEAMS, "right")) - 1
        return max(min(stop - LATEST_SERIES, by_beams), 0)


def build_histories(mixes: Sequence[LoggedMix], changes: Sequence[Change]) -> list[MixHistory]:
    """Return the history of each of `mixes`."""
    starts = [{0} for _ in mixes]
    for change in changes:
        for index in change.mix_indices:
            start = mixes[index].find_series_index(change.onset_row)
            if change.direction == DROP or len(mixes[index].dates) - start >= MIN_RISE_SERIES:
                starts[index].add(start)
    return [MixHistory(mix, sorted(own)) for mix, own in zip(mixes, starts, strict=True)]


def compute_column_means(values: Floats) -> Floats:
    """Return the mean of the finite values of each column, or NaN where it has none."""
    is_finite = np.isfinite(values)
    counts = is_finite.sum(axis=0)
    return values.sum(axis=0, where=is_finite) / np.where(counts, counts, np.nan)
