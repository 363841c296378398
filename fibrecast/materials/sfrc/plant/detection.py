"""Change detection on the series means of a log, by self-starting CUSUM charts.

Each series mean is scored against the running mean of its own mix (Hawkins 1987, "Self-starting
cusum charts for location and scale"), which the model's error does not affect. The scores feed
Page's CUSUM (1954, "Continuous inspection schemes") in its log-likelihood form: one chart for each
mix and one over all mixes, for each monitored strength and direction.

A mix's first series has no running mean. In a log of many mixes, its ratio to the model is scored
against those of the earlier mixes' first series.
"""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from fibrecast.core.arrays import Floats
from fibrecast.materials.sfrc.plant.log import MONITORED_NAMES, SeriesTable
from fibrecast.materials.sfrc.uncertainty import DEFAULT_BEAM_COV

DROP, RISE = -1, 1
# The charts are tuned to this relative change, and to at most this many standard errors.
DESIGN_SHIFT = 0.28
MAX_DESIGN_SHIFT_SD = 2.5
# Log-likelihood ratios at which a chart signals, set by simulation (benchmarks/plant.py). A rise
# needs more evidence, because it discards weaker results.
DECISION_LIMITS = {DROP: 5.5, RISE: 8.0}
# A rise, and a change that only new mixes show, need at least this many series.
MIN_RISE_SERIES, MIN_NEW_MIX_SERIES = 3, 2
# A first series is scored only after this many others.
MIN_REFERENCE_MIXES = 10

# Heuristic priors for a short log, each with its weight in degrees of freedom.
PLANT_PRIOR_DOF = 2
MIX_PRIOR_DOF = 30
BATCH_PRIOR_COV, BATCH_PRIOR_DOF = 0.06, 6
NEW_MIX_PRIOR_COV, NEW_MIX_PRIOR_DOF = 0.2, 3
MIN_SERIES_COV = 0.04
# Successive differences above this many standard deviations are changes, not scatter.
MAX_DIFFERENCE_SD = 3.5
TRIMMING_PASSES = 3
# A running mean below this has no relative error.
MIN_BASELINE_MPA = 0.05


@dataclass(frozen=True)
class Change:
    """A signal of one chart. Rows are those of the `SeriesTable`."""

    direction: int
    # Index into `MONITORED_NAMES`.
    strength_index: int
    # The series at which the chart signalled, and the estimate of the first changed series.
    signal_row: int
    onset_row: int
    # The mixes whose series showed the change, the strongest evidence first.
    mix_indices: tuple[int, ...]
    # The mean of the changed series over the running mean before them, less 1.
    relative_change: float


@dataclass(frozen=True)
class Detection:
    """The changes in order of time, and the control chart's values for each series."""

    changes: list[Change]
    # The CoV that a series mean has while its mix is unchanged: [series, monitored strength].
    series_covs: Floats
    # The greater of the two CUSUMs for a drop, as a fraction of its decision limit. Same shape.
    drop_statistics: Floats


def detect_changes(series: SeriesTable, expected_mpa: Floats) -> Detection:
    """Run the charts over every series. `expected_mpa` is the model's [mix, strength], or NaN."""
    columns = range(len(MONITORED_NAMES))
    series_covs = np.column_stack([estimate_series_covs(series, column) for column in columns])
    mix_indices = series.mix_indices.tolist()
    monitors = [
        _StrengthMonitor(
            column,
            mix_indices,
            series.means_mpa[:, column],
            series_covs[:, column],
            expected_mpa[:, column],
        )
        for column in columns
    ]
    changes = []
    for row in range(len(mix_indices)):
        if signals := [signal for monitor in monitors if (signal := monitor.add_series(row))]:
            # A drop takes precedence over a rise, and then the greater statistic.
            _, change = min(signals, key=lambda signal: (signal[1].direction, -signal[0]))
            changes.append(change)
            for monitor in monitors:
                monitor.restart_mixes(change)
    statistics = np.column_stack([monitor.drop_statistics for monitor in monitors])
    return Detection(changes, series_covs, statistics / DECISION_LIMITS[DROP])


def estimate_series_covs(series: SeriesTable, column: int) -> Floats:
    """Return the CoV of each series mean: beam scatter over √n, and batch-to-batch scatter.

    Beam scatter is pooled within series. Batch scatter is what remains of the differences between
    successive series of one mix, which a change of level barely affects.
    """
    counts, means = series.result_counts[:, column], series.means_mpa[:, column]
    is_usable = means > MIN_BASELINE_MPA
    dofs = np.where(is_usable, counts - 1, 0)
    square_sums = series.square_sums[:, column] / np.where(is_usable, means, np.inf) ** 2
    plant_variance = (square_sums.sum() + PLANT_PRIOR_DOF * DEFAULT_BEAM_COV**2) / (
        dofs.sum() + PLANT_PRIOR_DOF
    )
    mix_variances = (
        np.bincount(series.mix_indices, square_sums) + MIX_PRIOR_DOF * plant_variance
    ) / (np.bincount(series.mix_indices, dofs) + MIX_PRIOR_DOF)
    sampling_variances = mix_variances[series.mix_indices] / np.maximum(counts, 1)

    rows = np.flatnonzero(is_usable)
    rows = rows[np.argsort(series.mix_indices[rows], kind="stable")]
    is_pair = np.diff(series.mix_indices[rows]) == 0
    earlier, later = rows[:-1][is_pair], rows[1:][is_pair]
    half_squares = _compute_half_squares(means[earlier], means[later])
    pair_variances = (sampling_variances[earlier] + sampling_variances[later]) / 2
    is_kept = np.ones(len(earlier), bool)
    for _ in range(TRIMMING_PASSES):
        excess = (half_squares - pair_variances)[is_kept].sum()
        batch_variance = (excess + BATCH_PRIOR_DOF * BATCH_PRIOR_COV**2) / (
            is_kept.sum() + BATCH_PRIOR_DOF
        )
        # Single-beam series show no beam scatter, so the differences may correct its prior down.
        batch_variance = max(batch_variance, 0 if dofs.sum() >= len(rows) else -plant_variance / 2)
        is_kept = half_squares < MAX_DIFFERENCE_SD**2 * (pair_variances + batch_variance)
    return np.sqrt(np.maximum(sampling_variances + batch_variance, MIN_SERIES_COV**2))


def _compute_half_squares(earlier: Floats, later: Floats) -> Floats:
    """Return half the squared relative differences, which estimate the variance of one value."""
    return 2 * ((later - earlier) / (later + earlier)) ** 2


class _Cusum:
    """One one-sided chart, with the series since it last stood at zero."""

    __slots__ = ("direction", "rows", "statistic")

    def __init__(self, direction: int) -> None:
        self.direction = direction
        self.statistic = 0.0
        self.rows: list[int] = []

    def reset(self) -> None:
        self.statistic, self.rows = 0.0, []


class _NewMixReference:
    """The ratios to the model of the mixes' first series, for one strength."""

    def __init__(self, mix_indices: list[int], means: Floats, expected_mpa: Floats) -> None:
        rows = np.sort(np.unique(mix_indices, return_index=True)[1])
        expected = expected_mpa[np.array(mix_indices)[rows]]
        is_usable = (means[rows] > MIN_BASELINE_MPA) & (expected > MIN_BASELINE_MPA)
        rows, expected = rows[is_usable], expected[is_usable]
        ratios = means[rows] / expected
        self._expected_mpa = dict(zip(rows.tolist(), expected.tolist(), strict=True))
        self._ratios = dict(zip(rows.tolist(), ratios.tolist(), strict=True))
        self._reference_rows: list[int] = []
        self._ratio_sum = 0.0
        half_squares = _compute_half_squares(ratios[:-1], ratios[1:])
        self._variance = float(half_squares.sum() + NEW_MIX_PRIOR_DOF * NEW_MIX_PRIOR_COV**2) / (
            len(half_squares) + NEW_MIX_PRIOR_DOF
        )

    def add_series(self, row: int) -> tuple[float, float]:
        """Return the baseline of series `row` and its relative variance; zeros if it has none."""
        if row not in self._ratios:
            return 0.0, 0.0
        count, ratio_sum = len(self._reference_rows), self._ratio_sum
        self._reference_rows.append(row)
        self._ratio_sum += self._ratios[row]
        if count < MIN_REFERENCE_MIXES:
            return 0.0, 0.0
        return self._expected_mpa[row] * ratio_sum / count, self._variance * (1 + 1 / count)

    def restart(self, change: Change) -> None:
        """Discard the ratios from before `change`, if a first series signalled it."""
        if change.signal_row in self._ratios:
            self._reference_rows = [row for row in self._reference_rows if row >= change.onset_row]
            self._ratio_sum = sum(self._ratios[row] for row in self._reference_rows)


class _StrengthMonitor:
    """The running means and the charts of one strength."""

    def __init__(
        self, column: int, mix_indices: list[int], means: Floats, covs: Floats, expected_mpa: Floats
    ) -> None:
        mix_count, series_count = max(mix_indices) + 1, len(mix_indices)
        self._column, self._mix_indices = column, mix_indices
        self._means: list[float] = means.tolist()
        self._variances: list[float] = (covs**2).tolist()
        self._is_measured: list[bool] = np.isfinite(means).tolist()
        self._mix_rows: list[list[int]] = [[] for _ in range(mix_count)]
        self._weights, self._weighted_sums = [0.0] * mix_count, [0.0] * mix_count
        self._plant_charts = [_Cusum(direction) for direction in DECISION_LIMITS]
        self._charts = [
            [*(_Cusum(direction) for direction in DECISION_LIMITS), *self._plant_charts]
            for _ in range(mix_count)
        ]
        self._new_mixes = _NewMixReference(mix_indices, means, expected_mpa)
        self._baselines, self._scores = [0.0] * series_count, [0.0] * series_count
        self.drop_statistics = [0.0] * series_count

    def add_series(self, row: int) -> tuple[float, Change] | None:
        """Update the charts with series `row`; return the statistic and change if one signals."""
        if not self._is_measured[row]:
            return None
        mix = self._mix_indices[row]
        weight = self._weights[mix]
        if weight:
            baseline, variance = (
                self._weighted_sums[mix] / weight,
                self._variances[row] + 1 / weight,
            )
        else:
            baseline, variance = self._new_mixes.add_series(row)
        self._mix_rows[mix].append(row)
        self._add_to_baseline(mix, row)
        if baseline < MIN_BASELINE_MPA:
            return None
        standard_error = sqrt(max(variance, self._variances[row]))
        # The square-root scale of `compute_error` suits both normal and lognormal beams.
        score = 2 * (sqrt(self._means[row] / baseline) - 1) / standard_error
        shift = min(DESIGN_SHIFT / standard_error, MAX_DESIGN_SHIFT_SD)
        self._baselines[row], self._scores[row] = baseline, score
        signalling = None
        for chart in self._charts[mix]:
            statistic = chart.statistic + shift * (chart.direction * score - shift / 2)
            if statistic > 0:
                if chart.direction == RISE or not weight:
                    min_series = MIN_RISE_SERIES if chart.direction == RISE else MIN_NEW_MIX_SERIES
                    max_step = DECISION_LIMITS[chart.direction] / (min_series - 0.5)
                    statistic = min(statistic, chart.statistic + max_step)
                chart.statistic = statistic
                chart.rows.append(row)
                if chart.direction == DROP and statistic > self.drop_statistics[row]:
                    self.drop_statistics[row] = statistic
                if statistic > DECISION_LIMITS[chart.direction] and (
                    signalling is None or statistic > signalling.statistic
                ):
                    signalling = chart
            elif chart.statistic:
                chart.reset()
        return (signalling.statistic, self._describe_change(signalling)) if signalling else None

    def restart_mixes(self, change: Change) -> None:
        """Reset the charts of the changed mixes, and their running means to the changed series."""
        self._new_mixes.restart(change)
        for mix in change.mix_indices:
            for chart in self._charts[mix]:
                chart.reset()
            self._mix_rows[mix] = [row for row in self._mix_rows[mix] if row >= change.onset_row]
            self._weights[mix] = self._weighted_sums[mix] = 0.0
            for row in self._mix_rows[mix]:
                self._add_to_baseline(mix, row)

    def _add_to_baseline(self, mix: int, row: int) -> None:
        self._weights[mix] += 1 / self._variances[row]
        self._weighted_sums[mix] += self._means[row] / self._variances[row]

    def _describe_change(self, chart: _Cusum) -> Change:
        # The maximum-likelihood onset of a step of unknown size, within the chart's run.
        scores = chart.direction * np.array([self._scores[row] for row in chart.rows])
        evidence = np.cumsum(scores[::-1]) / np.sqrt(np.arange(1, len(scores) + 1))
        if chart.direction == RISE:
            evidence[: MIN_RISE_SERIES - 1] = -np.inf
        rows = chart.rows[len(scores) - 1 - int(evidence.argmax()) :]
        mix_scores: dict[int, float] = {}
        baselines: dict[int, float] = {}
        ratios = []
        for row in rows:
            mix = self._mix_indices[row]
            mix_scores[mix] = mix_scores.get(mix, 0.0) + chart.direction * self._scores[row]
            ratios.append(self._means[row] / baselines.setdefault(mix, self._baselines[row]))
        changed_mixes = [mix for mix, score in mix_scores.items() if score > 0]
        return Change(
            direction=chart.direction,
            strength_index=self._column,
            signal_row=rows[-1],
            onset_row=rows[0],
            mix_indices=tuple(sorted(changed_mixes, key=lambda mix: -mix_scores[mix])),
            relative_change=sum(ratios) / len(ratios) - 1,
        )
