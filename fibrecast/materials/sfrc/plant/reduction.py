"""The reduction of a log to `plant_tests`: one test for each mix, from its current results."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from fibrecast.core.arrays import Flags, Floats
from fibrecast.core.diagnostics import Diagnostic, build_diagnostic, format_list
from fibrecast.materials.sfrc import features
from fibrecast.materials.sfrc.codes.en1990 import MIN_COV
from fibrecast.materials.sfrc.plant.detection import DROP, Change
from fibrecast.materials.sfrc.plant.history import MixHistory, compute_column_means
from fibrecast.materials.sfrc.plant.log import MONITORED_COLUMNS, STRENGTH_NAMES, SeriesTable
from fibrecast.materials.sfrc.requests import (
    MAX_BEAM_COV,
    MAX_PLANT_TESTS,
    MAX_TEST_BEAMS,
    MIN_RESIDUAL_MPA,
    STAGES,
    TestedMix,
)
from fibrecast.materials.sfrc.uncertainty import DEFAULT_BEAM_COV

# A heuristic: fewer degrees of freedom can show a wide scatter, but not a narrow one.
MIN_SCATTER_DOF = 20
# A mix that was not tested after a drop is scaled only if the tested mixes are below this fraction
# of their earlier level.
MAX_DROP_FACTOR = 0.9


@dataclass(frozen=True)
class Reduction:
    """The tests, and the diagnostics about mixes that they omit or scale."""

    tests: list[TestedMix]
    diagnostics: list[Diagnostic]


def reduce_log(
    histories: Sequence[MixHistory], changes: Sequence[Change], series: SeriesTable
) -> Reduction:
    """Return a test for each described fibre mix, at most `MAX_PLANT_TESTS` of the most recent."""
    drops = {change.onset_row: change for change in changes if change.direction == DROP}
    onset_rows = sorted(drops)
    onset_dates = series.dates[onset_rows]
    usable = [history for history in histories if _has_test(history)]
    order = np.argsort([history.mix.series_rows[-1] for history in usable])
    recent = [usable[index] for index in np.sort(order[-MAX_PLANT_TESTS:])]
    diagnostics = _describe_omissions(histories, len(usable))

    @cache
    def get_drop_factors(onset_row: int) -> Floats:
        return _compute_drop_factors(recent, drops[onset_row])

    tests = []
    for history, beam_cov in zip(recent, _estimate_beam_covs(recent), strict=True):
        later = np.searchsorted(onset_dates, history.mix.dates[-1], "right")
        factors = get_drop_factors(onset_rows[later]) if later < len(onset_rows) else np.ones(2)
        start = _find_current_start(history, onset_rows)
        tests.append(_build_test(history, start, factors, beam_cov))
        if factors.min() < 1:
            message = (
                f"Mix {history.mix.label} has no series since the plant's strengths dropped. Its "
                f"plant test is its last results times {factors[0]:.2f} for fR1 and "
                f"{factors[1]:.2f} for fR3, the change measured on the other mixes. Test it again."
            )
            diagnostics.append(
                build_diagnostic("mix_untested_since_drop", "warning", "mix", message)
            )
    return Reduction(tests, diagnostics)


def _estimate_beam_covs(histories: Sequence[MixHistory]) -> list[float]:
    """Return the CoV of each mix's single beams about its level, batch scatter included.

    A mix with few beams takes the plant's pooled CoV, and a mix's latest results take its own,
    unless they scatter significantly more. The greater value of fR1 and fR3 applies.
    """
    pooled = [
        np.sum([_sum_squares(history, *period) for period in history.periods], axis=0)
        for history in histories
    ]
    plant_sums, plant_dofs = np.sum(pooled, axis=0) if pooled else np.zeros((2, 2))
    plant_covs = np.sqrt(plant_sums / np.maximum(plant_dofs, 1))
    if plant_dofs.max() < MIN_SCATTER_DOF:
        plant_covs = np.maximum(plant_covs, DEFAULT_BEAM_COV)
    beam_covs = []
    for history, (sums, dofs) in zip(histories, pooled, strict=True):
        covs = _update_covs(plant_covs, sums, dofs, dofs >= MIN_SCATTER_DOF)
        covs = _update_covs(covs, *_sum_squares(history, history.latest_start, None), False)
        beam_covs.append(round(float(np.clip(covs.max(), MIN_COV, MAX_BEAM_COV)), 3))
    return beam_covs


def _update_covs(covs: Floats, sums: Floats, dofs: Floats, is_preferred: Flags | bool) -> Floats:
    """Return the sample's CoVs where they are preferred or three standard errors above `covs`."""
    sample_covs = np.sqrt(sums / np.maximum(dofs, 1))
    is_wider = sample_covs > covs * (1 + 3 / np.sqrt(2 * np.maximum(dofs, 1)))
    return np.where(is_preferred | is_wider, sample_covs, covs)


def _sum_squares(history: MixHistory, start: int, stop: int | None) -> tuple[Floats, Floats]:
    """Return the sum of squared relative deviations of fR1 and fR3, and its degrees of freedom."""
    strengths = history.mix.select_strengths(start, stop)[:, MONITORED_COLUMNS]
    means = compute_column_means(strengths)
    deviations = (strengths - means) / np.maximum(means, MIN_RESIDUAL_MPA)
    return np.nansum(deviations**2, axis=0), np.maximum(np.isfinite(strengths).sum(axis=0) - 1.0, 0)


def _has_test(history: MixHistory) -> bool:
    physical = history.mix.physical
    is_fibre_mix = np.isfinite(physical).all() and physical[-1, features.DOSAGE] > 0
    return bool(is_fibre_mix and np.isfinite(history.compute_levels(history.latest_start)).any())


def _find_current_start(history: MixHistory, onset_rows: Sequence[int]) -> int:
    """Return the start of the latest results, or of those since any mix's drop if they are lower.

    A drop in another mix may have a cause that this mix shares before its own chart signals.
    """
    latest_start = history.latest_start
    latest_levels = history.compute_levels(latest_start)
    onsets = np.unique(np.searchsorted(history.mix.series_rows, onset_rows))
    level_sums = {latest_start: float(np.nansum(latest_levels))}
    for start in onsets[(onsets > latest_start) & (onsets < len(history.mix.dates))].tolist():
        levels = history.compute_levels(start)
        if (np.isfinite(levels) == np.isfinite(latest_levels)).all():
            level_sums[start] = float(np.nansum(levels))
    return min(level_sums, key=level_sums.__getitem__)


def _compute_drop_factors(histories: Sequence[MixHistory], drop: Change) -> Floats:
    """Return the current fR1 and fR3 of the mixes that span `drop`, over those before it.

    If no mix spans it, the detector's own estimate of the drop applies.
    """
    ratios = [np.full(2, np.nan)]
    for history in histories:
        onset = history.mix.find_series_index(drop.onset_row)
        if 0 < onset < len(history.mix.dates):
            before = history.compute_levels(history.find_window_start(onset), onset)
            after = history.compute_levels(max(onset, history.latest_start))
            ratios.append(after / np.maximum(before, MIN_RESIDUAL_MPA))
    factors = np.nan_to_num(compute_column_means(np.array(ratios)), nan=1 + drop.relative_change)
    return np.minimum(factors, 1) if factors.min() < MAX_DROP_FACTOR else np.ones(2)


def _build_test(history: MixHistory, start: int, factors: Floats, beam_cov: float) -> TestedMix:
    mix = history.mix
    strengths = mix.select_strengths(start)
    means = dict(zip(STRENGTH_NAMES, compute_column_means(strengths).tolist(), strict=True))
    physical = mix.physical[mix.beam_offsets[start] :].mean(axis=0).round(3).tolist()
    stage_factors = factors[0], factors.mean(), factors[1], factors[1]
    beam_counts = np.isfinite(strengths[:, MONITORED_COLUMNS]).sum(axis=0)
    return TestedMix.parse(
        dict(zip(features.PHYSICAL, physical, strict=True))
        | dict(mix.descriptors)
        | {
            name: max(round(float(factor * means[name]), 3), MIN_RESIDUAL_MPA)
            for name, factor in zip(STAGES, stage_factors, strict=True)
            if np.isfinite(means[name])
        }
        | {
            "n_beams": min(int(beam_counts[beam_counts > 0].min()), MAX_TEST_BEAMS),
            "n_series": len(mix.dates) - start,
            "beam_cov": beam_cov,
        }
    )


def _describe_omissions(histories: Sequence[MixHistory], usable_count: int) -> list[Diagnostic]:
    diagnostics = []
    fibre_mixes = (each.mix for each in histories if each.mix.physical[-1, features.DOSAGE] != 0)
    if labels := [mix.label for mix in fibre_mixes if np.isnan(mix.physical).any()]:
        message = (
            f"The log does not describe mix {format_list(labels)}, so predictions cannot "
            "use those beams. Add the concrete strength, fibre_length_mm, aspect_ratio and "
            "dosage_kg_m3."
        )
        diagnostics.append(build_diagnostic("mix_not_described", "warning", "mix", message))
    if usable_count > MAX_PLANT_TESTS:
        message = (
            f"plant_tests holds the {MAX_PLANT_TESTS} most recently tested of {usable_count} mixes."
        )
        diagnostics.append(build_diagnostic("plant_tests_limited", "info", "plant_tests", message))
    return diagnostics
