"""Simulated plant logs, for the tests and for benchmarks/plant.py."""

import csv
import io
from dataclasses import dataclass

import numpy as np

from fibrecast.materials.sfrc.plant.detection import DROP, detect_changes
from fibrecast.materials.sfrc.plant.log import PlantLog, group_beams

FIRST_DATE = np.datetime64("2020-01-06")
DAY = np.timedelta64(1, "D")
MIX = {
    "fck_mpa": 50,
    "fibre_length_mm": 60,
    "aspect_ratio": 80,
    "fibre_strength_mpa": 1600,
    "dosage_kg_m3": 40,
}
# The correlation of fR1 and fR3 between the beams of a series.
STRENGTH_CORRELATION = 0.8


@dataclass(frozen=True)
class Scenario:
    """A plant that tests one series a day, of each mix in turn."""

    mix_count: int = 1
    beams_per_series: int = 6
    beam_cov: float = 0.2
    batch_cov: float = 0.05
    is_lognormal: bool = True


def simulate_strengths(scenario, levels_mpa, rng):
    """Return fR1 and fR3 as [series, beam, 2], for series with the true means `levels_mpa`."""
    shape = len(levels_mpa), scenario.beams_per_series
    first, other = rng.standard_normal((2, *shape))
    third = STRENGTH_CORRELATION * first + np.sqrt(1 - STRENGTH_CORRELATION**2) * other
    scores = np.stack([first, third], axis=2)
    if scenario.is_lognormal:
        sd = np.sqrt(np.log1p(scenario.beam_cov**2))
        factors = np.exp(sd * scores - sd**2 / 2)
    else:
        factors = np.maximum(1 + scenario.beam_cov * scores, 0)
    batches = np.asarray(levels_mpa) * (1 + scenario.batch_cov * rng.standard_normal(shape[0]))
    return batches[:, None, None] * factors


def simulate_log(scenario, level_factors, rng):
    """Return a log with one series for each of `level_factors`, which scale its mix's level."""
    series = np.arange(len(level_factors))
    mixes = series % scenario.mix_count
    pairs = simulate_strengths(scenario, (4.0 + mixes % 5) * level_factors, rng).reshape(-1, 2)
    strengths = np.full((len(pairs), 5), np.nan)
    strengths[:, [1, 3]] = pairs
    return PlantLog(
        dates=(FIRST_DATE + series * DAY).repeat(scenario.beams_per_series),
        mix_names=[f"M{index}" for index in range(scenario.mix_count)],
        name_indices=mixes.repeat(scenario.beams_per_series),
        series_indices=np.zeros(len(pairs), int),
        physical=np.full((len(pairs), 6), np.nan),
        strengths_mpa=strengths,
        targets={},
    )


def build_rows(levels_mpa, *, name="A", first_day=0, scenario=None, seed=0, **fields):
    """Return the rows of one mix with a weekly series for each of `levels_mpa`."""
    scenario = scenario or Scenario(beam_cov=0.15, batch_cov=0.03)
    strengths = simulate_strengths(scenario, levels_mpa, np.random.default_rng(seed)).round(2)
    return [
        {"date": str(FIRST_DATE + (first_day + 7 * week) * DAY), "mix": name, **MIX, **fields}
        | {"fr1_mpa": fr1_mpa, "fr3_mpa": fr3_mpa}
        for week, series in enumerate(strengths.tolist())
        for fr1_mpa, fr3_mpa in series
    ]


def format_csv(rows):
    """Return `rows`, which are mappings, as the bytes of a CSV file."""
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for row in rows for name in row)))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def detect_in_log(log):
    """Return the changes in `log`, whose mixes are not described."""
    mixes, series = group_beams(log)
    return detect_changes(series, np.full((len(mixes), 2), np.nan)).changes


def find_alarm_rows(log):
    return [change.signal_row for change in detect_in_log(log) if change.direction == DROP]


def measure_false_alarm_rate(scenario, log_count, series_count, seed=0):
    """Return the alarms per series in logs whose levels never change."""
    rng = np.random.default_rng(seed)
    logs = (simulate_log(scenario, np.ones(series_count), rng) for _ in range(log_count))
    return sum(len(find_alarm_rows(log)) for log in logs) / (log_count * series_count)


def measure_detection_rate(scenario, log_count, *, one_mix=False, seed=0):
    """Return the fraction of logs in which a 30% drop raises an alarm within three series.

    The drop follows 30 series, or 10 of each mix if that is more. With `one_mix` it affects the
    first mix alone, and the three series are those of that mix.
    """
    rng = np.random.default_rng(seed)
    onset = max(30, 10 * scenario.mix_count)
    onset += -onset % scenario.mix_count
    step = scenario.mix_count if one_mix else 1
    factors = np.ones(onset + 2 * step + 1)
    factors[onset::step] = 0.7
    logs = (simulate_log(scenario, factors, rng) for _ in range(log_count))
    return np.mean([max(find_alarm_rows(log), default=0) >= onset for log in logs])
