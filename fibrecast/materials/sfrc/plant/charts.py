"""The values of a mix's control chart."""

from collections.abc import Sequence
from math import isnan

import numpy as np

from fibrecast.core.arrays import Floats
from fibrecast.core.variance import Z_90
from fibrecast.materials.sfrc.plant.detection import Detection
from fibrecast.materials.sfrc.plant.history import MixHistory
from fibrecast.materials.sfrc.plant.log import MONITORED_NAMES, SeriesTable
from fibrecast.materials.sfrc.plant.responses import ControlChart, StrengthChart
from fibrecast.materials.sfrc.uncertainty import compute_ratio

MAX_CHART_SERIES = 500
CONTROL_LIMIT_SD = 3


def build_chart(
    history: MixHistory,
    series: SeriesTable,
    detection: Detection,
    alarm_rows: Sequence[int],
    beam_cov: float | None,
) -> ControlChart:
    """Return the chart of the last `MAX_CHART_SERIES` series. `alarm_rows` are the mix's own."""
    rows = history.mix.series_rows[-MAX_CHART_SERIES:]
    levels = [history.compute_levels(*period) for period in history.periods]
    lengths = [stop - start for start, stop in history.periods]
    centres = np.repeat(levels, lengths, axis=0)[-MAX_CHART_SERIES:]
    spreads = CONTROL_LIMIT_SD * detection.series_covs[rows]
    lower, upper = centres * compute_ratio(-spreads), centres * compute_ratio(spreads)
    strengths: dict[str, StrengthChart] = {
        name: {
            "mean_mpa": _serialise_values(series.means_mpa[rows, column]),
            "centre_mpa": _serialise_values(centres[:, column]),
            "lower_limit_mpa": _serialise_values(lower[:, column]),
            "upper_limit_mpa": _serialise_values(upper[:, column]),
            "cusum": detection.drop_statistics[rows, column].round(3).tolist(),
            "required_mean_mpa": _compute_required_mean_mpa(history, name, beam_cov),
        }
        for column, name in enumerate(MONITORED_NAMES)
        if series.result_counts[rows, column].any()
    }
    return {
        "dates": series.dates[rows].astype(str).tolist(),
        "n_beams": series.beam_counts[rows].tolist(),
        "alarm_indices": np.searchsorted(
            rows, [row for row in alarm_rows if row >= rows[0]]
        ).tolist(),
        "strengths": strengths,
    }


def _compute_required_mean_mpa(
    history: MixHistory, name: str, beam_cov: float | None
) -> float | None:
    minimums = history.mix.target.get_minimum_strengths() if history.mix.target else {}
    required_mpa = minimums.get(name, 0.0)
    if beam_cov is not None and (fraction := 1 - Z_90 * beam_cov) > 0:
        required_mpa = max(required_mpa, minimums.get(name.replace("_", "k_"), 0.0) / fraction)
    return round(required_mpa, 3) or None


def _serialise_values(values: Floats) -> list[float | None]:
    return [None if isnan(value) else value for value in values.round(3).tolist()]
