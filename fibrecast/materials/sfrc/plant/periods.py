"""The class, scatter and margin of one mix's beams from a given series on."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fibrecast.core.diagnostics import Diagnostic, build_diagnostic
from fibrecast.materials.sfrc.codes.en1990 import MIN_TEST_COUNT, Statistics, compute_statistics
from fibrecast.materials.sfrc.plant.log import MONITORED_NAMES, STRENGTH_NAMES, LoggedMix
from fibrecast.materials.sfrc.plant.responses import PeriodSummary
from fibrecast.materials.sfrc.series_class import (
    SeriesClass,
    TargetCheck,
    check_target,
    classify_series,
    is_target_met,
)

# Beams with no strength make the lognormal value 0. If they are rarer than this fraction, well
# below the 5% that a characteristic value admits, the normal value applies alone.
MAX_ZERO_FRACTION = 0.02
# If more than this fraction of the beams with fR1 lack fR3, the survivors may overstate it.
MAX_MISSING_FRACTION = 0.05
# A heuristic, relative to the mean of a mix's other beams, or to 1 MPa if that is more.
MIN_OUTLIER_RATIO = 3


class Outlier(NamedTuple):
    """A beam's strength, and the date of its series."""

    date: str
    strength_mpa: float


@dataclass(frozen=True)
class Period:
    """The beams of `mix` from its series `start` to its last, as one sample."""

    mix: LoggedMix
    start: int
    statistics: dict[str, Statistics]
    series_class: SeriesClass
    target_checks: list[TargetCheck]

    @property
    def target_met(self) -> bool | None:
        """Whether the beams reach the mix's target; None without one, or if they cannot decide."""
        return is_target_met(self.target_checks) if self.target_checks else None

    @property
    def beam_cov(self) -> float | None:
        """The greater CoV of fR1 and fR3."""
        covs = [self.statistics[name]["cov"] for name in MONITORED_NAMES if name in self.statistics]
        return max((cov for cov in covs if cov is not None), default=None)

    def find_outlier(self, name: str) -> Outlier | None:
        """Return the highest value of strength `name` if it may be a load or a typing error."""
        strengths_mpa = self.mix.select_strengths(self.start)[:, STRENGTH_NAMES.index(name)]
        stage, highest_mpa = self.statistics[name], float(np.fmax.reduce(strengths_mpa))
        others_mpa = (stage["n"] * stage["mean_mpa"] - highest_mpa) / max(stage["n"] - 1, 1)
        if stage["n"] < MIN_TEST_COUNT or highest_mpa <= MIN_OUTLIER_RATIO * max(others_mpa, 1):
            return None
        beam_index = self.mix.beam_offsets[self.start] + np.nanargmax(strengths_mpa)
        series_index = np.searchsorted(self.mix.beam_offsets, beam_index, "right") - 1
        return Outlier(str(self.mix.dates[series_index]), highest_mpa)

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """Those of the class, and a warning if many beams lack fR3."""
        diagnostics = list(self.series_class.diagnostics)
        fr1, fr3 = map(self.statistics.get, MONITORED_NAMES)
        if fr1 and fr3 and fr3["n"] < (1 - MAX_MISSING_FRACTION) * fr1["n"]:
            message = f"only {fr3['n']} of {fr1['n']} beams have fR3; enter 0 for any that broke."
            diagnostics.append(build_diagnostic("fr3_incomplete", "warning", "fr3_mpa", message))
        return diagnostics


def assess_period(mix: LoggedMix, start: int) -> Period:
    """Evaluate the beams of `mix` from series `start` on, as a tested series is evaluated."""
    statistics = {}
    for name, column in zip(STRENGTH_NAMES, mix.select_strengths(start).T, strict=True):
        if len(sample := column[np.isfinite(column)]):
            has_rare_zeros = 0 < np.mean(sample == 0) < MAX_ZERO_FRACTION
            statistics[name] = compute_statistics(
                sample, None, "normal" if has_rare_zeros else "lower"
            )
    checks = check_target(statistics, mix.target) if mix.target else []
    return Period(mix, start, statistics, classify_series(statistics), checks)


def serialise_period(period: Period) -> PeriodSummary:
    """Return `period` as a part of the response."""
    mix, series_class = period.mix, period.series_class
    margins_mpa = [
        check["value"] - check["minimum"]
        for check in period.target_checks
        if check["value"] is not None and check["name"].endswith("_mpa")
    ]
    return {
        "first_date": str(mix.dates[period.start]),
        "last_date": str(mix.dates[-1]),
        "n_series": len(mix.dates) - period.start,
        "n_beams": len(mix.select_strengths(period.start)),
        "strengths": period.statistics,
        "fr1k_mpa": series_class.fr1k_mpa,
        "fr3k_mpa": series_class.fr3k_mpa,
        "beam_cov": period.beam_cov,
        "mc2010_class": series_class.name,
        "reason": series_class.reason,
        "minimum_requirements": series_class.requirements,
        "target_checks": period.target_checks,
        "margin_mpa": min(margins_mpa, default=None),
        "target_met": period.target_met,
    }
