"""The assessment of a plant's log: classes, alarms, control charts and plant tests."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fibrecast.core.arrays import Floats
from fibrecast.core.batch import RequestBatch
from fibrecast.core.diagnostics import Diagnostic, build_diagnostic, serialise_diagnostics
from fibrecast.core.errors import InputError, build_error_detail
from fibrecast.materials.sfrc import features
from fibrecast.materials.sfrc.beam import MAX_USUAL_FR1_MPA
from fibrecast.materials.sfrc.plant.charts import build_chart
from fibrecast.materials.sfrc.plant.detection import DROP, RISE, Change, Detection, detect_changes
from fibrecast.materials.sfrc.plant.history import MixHistory, build_histories
from fibrecast.materials.sfrc.plant.log import (
    MONITORED_NAMES,
    LoggedMix,
    PlantLog,
    SeriesTable,
    group_beams,
)
from fibrecast.materials.sfrc.plant.periods import Period, assess_period, serialise_period
from fibrecast.materials.sfrc.plant.reduction import reduce_log
from fibrecast.materials.sfrc.plant.responses import Alarm, MixSummary, PlantResponse
from fibrecast.materials.sfrc.plant_posterior import MIN_IMPLAUSIBLE_RATIO
from fibrecast.materials.sfrc.predictor import SfrcPredictor
from fibrecast.materials.sfrc.requests import MixRequest
from fibrecast.materials.sfrc.targets import STRENGTH_LABELS

MAX_DIAGNOSTICS_PER_CODE = 20


@dataclass(frozen=True)
class MixAssessment:
    """One mix over the whole log, and over its latest results."""

    history: MixHistory
    overall: Period
    latest: Period

    @property
    def current(self) -> Period:
        """The period that sets the class: beams from before a change do not describe the mix."""
        return self.latest if self.history.has_changed else self.overall


def assess_log(predictor: SfrcPredictor, log: PlantLog) -> PlantResponse:
    """Assess every mix of `log`. The model has no part in a class."""
    mixes, series = group_beams(log)
    expected_mpa = _predict_mixes(predictor, mixes)
    detection = detect_changes(series, expected_mpa)
    histories = build_histories(mixes, detection.changes)
    reduction = reduce_log(histories, detection.changes, series)
    assessments = list(map(_assess_mix, histories))
    drops = [change for change in detection.changes if change.direction == DROP]
    alarm_rows: list[list[int]] = [[] for _ in mixes]
    for change in drops:
        alarm_rows[series.mix_indices[change.signal_row]].append(change.signal_row)
    diagnostics = [
        *_check_plausibility(log, histories, expected_mpa),
        *_diagnose_drops(drops, histories, series),
        *(diagnostic for each in assessments for diagnostic in _diagnose_mix(each)),
        *reduction.diagnostics,
        *log.diagnostics,
    ]
    return {
        "n_beams": len(log.dates),
        "n_series": len(series.dates),
        "first_date": str(series.dates[0]),
        "last_date": str(series.dates[-1]),
        "mixes": [
            _serialise_mix(each, series, detection, rows)
            for each, rows in zip(assessments, alarm_rows, strict=True)
        ],
        "alarms": [_serialise_change(change, histories, series) for change in drops],
        "rises": [
            _serialise_change(change, histories, series)
            for change in detection.changes
            if change.direction == RISE
        ],
        "plant_tests": [test.model_dump(exclude_none=True) for test in reduction.tests],
        **serialise_diagnostics(_limit_diagnostics(diagnostics)),
        "model": predictor.model_reference,
    }


def _assess_mix(history: MixHistory) -> MixAssessment:
    overall, start = assess_period(history.mix, 0), history.latest_start
    return MixAssessment(history, overall, assess_period(history.mix, start) if start else overall)


def _predict_mixes(predictor: SfrcPredictor, mixes: Sequence[LoggedMix]) -> Floats:
    """Return the model's fR1 and fR3 for each mix, with NaN for one without fibres or fields."""
    physical = np.array([mix.physical.mean(axis=0) for mix in mixes])
    is_known = np.isfinite(physical).all(axis=1) & (physical[:, features.DOSAGE] > 0)
    expected_mpa = np.full((len(mixes), 2), np.nan)
    if is_known.any():
        columns = dict(zip(features.PHYSICAL, physical[is_known].T, strict=True))
        batch = RequestBatch.from_columns(MixRequest, columns, int(is_known.sum()))
        expected_mpa[is_known] = predictor.estimate(batch).value[:, ::2]
    return expected_mpa


def _limit_diagnostics(diagnostics: Sequence[Diagnostic]) -> list[Diagnostic]:
    counts, kept = Counter[str](), []
    for diagnostic in diagnostics:
        counts[diagnostic["code"]] += 1
        if counts[diagnostic["code"]] <= MAX_DIAGNOSTICS_PER_CODE:
            kept.append(diagnostic)
    if omitted_count := len(diagnostics) - len(kept):
        message = f"{omitted_count:,} more messages of these kinds are omitted; see each mix."
        kept.append(build_diagnostic("diagnostics_omitted", "warning", None, message))
    return kept


def _check_plausibility(
    log: PlantLog, histories: Sequence[MixHistory], expected_mpa: Floats
) -> list[Diagnostic]:
    """Detect strengths as high as loads in kN would be; reject them if they have no stated unit."""
    fr1_mpa = np.array([history.compute_levels(0)[0] for history in histories])
    limits_mpa = np.nan_to_num(MIN_IMPLAUSIBLE_RATIO * expected_mpa[:, 0], nan=MAX_USUAL_FR1_MPA)
    if np.mean(fr1_mpa > limits_mpa) <= 0.5:
        return []
    message = (
        "The values of fR1 are as high as loads in kN would be. If they are loads, name the "
        "columns f1_kn and f3_kn"
    )
    if not log.has_stated_units:
        raise InputError(
            build_error_detail("fr1_mpa", f"{message}; otherwise, fr1_mpa and fr3_mpa.")
        )
    return [build_diagnostic("implausible_strengths", "warning", "fr1_mpa", f"{message}.")]


def _diagnose_drops(
    drops: Sequence[Change], histories: Sequence[MixHistory], series: SeriesTable
) -> list[Diagnostic]:
    """Report each drop at whose onset a mix's latest results start."""
    diagnostics = []
    for change in drops:
        affected = [histories[index] for index in change.mix_indices]
        if any(
            each.mix.find_series_index(change.onset_row) == each.latest_start for each in affected
        ):
            alarm = _serialise_change(change, histories, series)
            message = (
                f"Alarm on {alarm['date']}: the {STRENGTH_LABELS[alarm['strength']]} of mix "
                f"{', '.join(alarm['mixes'])} dropped by {-alarm['change_pct']:.0f}%. Its class "
                f"and plant test use only the series from {alarm['since']} on."
            )
            diagnostics.append(build_diagnostic("strength_dropped", "warning", "mix", message))
    return diagnostics


def _diagnose_mix(assessment: MixAssessment) -> list[Diagnostic]:
    mix, diagnostics = assessment.history.mix, []
    if assessment.latest.target_met is False:
        message = f"The latest results of mix {mix.label} miss its target."
        diagnostics.append(build_diagnostic("target_missed", "warning", "mix", message))
    for name, stage in assessment.current.statistics.items():
        if outlier := assessment.current.find_outlier(name):
            message = (
                f"Mix {mix.label}: {name} = {outlier.strength_mpa:g} on {outlier.date} is far "
                f"above the mean of {stage['mean_mpa']:.2f}, and is counted; check that entry."
            )
            diagnostics.append(build_diagnostic("strength_outlier", "warning", name, message))
    if mix.label != mix.name:
        message = (
            f"The name {mix.name} is used for more than one fibre or dosage, so {mix.label} is "
            "assessed separately."
        )
        diagnostics.append(build_diagnostic("mix_name_shared", "warning", "mix", message))
    for diagnostic in assessment.current.diagnostics:
        message = f"Mix {mix.label}: {diagnostic['message']}"
        diagnostics.append(diagnostic | {"field": "mix", "message": message})
    return diagnostics


def _serialise_mix(
    assessment: MixAssessment, series: SeriesTable, detection: Detection, alarm_rows: list[int]
) -> MixSummary:
    history, current = assessment.history, assessment.current
    mix, target = history.mix, history.mix.target
    return {
        "name": mix.name,
        "label": mix.label,
        "n_beams": len(mix.strengths_mpa),
        "n_series": len(mix.dates),
        "mc2010_class": current.series_class.name,
        "reason": current.series_class.reason,
        "target_class": target.target_class if target else None,
        "target": target.format_target() if target else None,
        "target_met": current.target_met,
        "basis": "latest" if history.has_changed else "overall",
        "changed_on": str(mix.dates[history.period_starts[-1]]) if history.has_changed else None,
        "overall": serialise_period(assessment.overall),
        "latest": serialise_period(assessment.latest),
        "chart": build_chart(history, series, detection, alarm_rows, assessment.latest.beam_cov),
    }


def _serialise_change(
    change: Change, histories: Sequence[MixHistory], series: SeriesTable
) -> Alarm:
    mixes = [histories[index].mix for index in change.mix_indices]
    return {
        "mix": mixes[0].name,
        "date": str(series.dates[change.signal_row]),
        "since": str(series.dates[change.onset_row]),
        "strength": MONITORED_NAMES[change.strength_index],
        "change_pct": round(100 * change.relative_change, 1),
        "mixes": [mix.label for mix in mixes],
    }
