"""Evaluation of a raw load–displacement record: its signs, its zero, and the loads FL and F1 to F4.

Readings are in time order. Each load is read where the displacement first reaches its value, so
noise and unloading cycles need no sorting or smoothing. The thresholds in this module are
fibrecast's own; those of the standard are in `codes.en14651`.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fibrecast.core.arrays import Flags, Floats
from fibrecast.core.diagnostics import Diagnostic, build_diagnostic
from fibrecast.materials.sfrc.codes import en14651

# Fractions of the record's peak load.
UNLOADED_FRACTION = 0.01
MAX_SEATING_FRACTION = 0.02  # A higher load at rest may be an offset of the load cell.
PRELOAD_FRACTION = 0.1  # Also the load below which a beam that is still opening has broken.
RELOADED_FRACTIONS = (0.2, 0.05)  # The first allows for a preload, and the second for a weak beam.
ELASTIC_FRACTION = 0.4

GAUGE_NOISE_MM = 0.005
MAX_ELASTIC_MM = en14651.CMOD_MM["fl_mpa"]
GAP_MM = 0.25  # A longer step between two readings is a gap in the record.
MAX_GAP_LOAD_CHANGE = 0.1  # Relative. Across a gap with a larger change, the lower load is used.
# An uncracked beam carries at least this fraction of its load at GAP_MM by MAX_ELASTIC_MM.
MIN_ELASTIC_LOAD_RATIO = 0.5
# Unloading leaves a crack at least this fraction open, and closes it by at most this length.
MIN_RESIDUAL_OPENING_FRACTION = 0.25
MAX_CRACK_CLOSURE_MM = 1.5
MIN_RESTING_READINGS = 3
PLOT_INTERVAL_COUNT = 80


class RecordError(ValueError):
    """The record cannot be evaluated."""


class RecordPoint(NamedTuple):
    """A point on the zeroed curve."""

    displacement_mm: float
    load_kn: float


@dataclass(frozen=True)
class EvaluatedRecord:
    """The zeroed, positive curve, and its `points` by the keys of `en14651.CMOD_MM`."""

    displacement: en14651.Displacement
    displacement_mm: Floats
    load_kn: Floats
    points: dict[str, RecordPoint]
    diagnostics: list[Diagnostic]

    def select_plot_indices(self) -> list[int]:
        """Return the readings with the lowest and highest load in each displacement interval."""
        if len(self.load_kn) <= 2 * PLOT_INTERVAL_COUNT:
            return list(range(len(self.load_kn)))
        reached_mm = np.maximum.accumulate(self.displacement_mm)
        # Quadratic spacing resolves the first peak, which lies within 1% of the axis.
        edges_mm = reached_mm[-1] * np.linspace(0, 1, PLOT_INTERVAL_COUNT)[1:] ** 2
        bounds = np.unique([0, *np.searchsorted(reached_mm, edges_mm)]).tolist()
        indices = {0, bounds[-1]}
        for start, end in pairwise(bounds):
            loads_kn = self.load_kn[start:end]
            indices |= {start + int(loads_kn.argmin()), start + int(loads_kn.argmax())}
        return sorted(indices)


def evaluate_record(
    displacement: en14651.Displacement, displacement_mm: Floats, load_kn: Floats
) -> EvaluatedRecord:
    """Read the loads of EN 14651 9.2 and 9.3, and apply the checks of 8.2.

    Nothing is extrapolated, but a broken beam carries 0 from there on: omitting it would assess
    the series by its surviving beams. Raises `RecordError` for a record that is not one valid test.
    """
    if restarts := find_restarts(displacement_mm, load_kn):
        raise RecordError(f"a second test starts at index {restarts[0]}; send one record per beam")
    displacement_mm, load_kn = _normalise_signs(displacement_mm, load_kn)
    start_index, zero_mm = _find_zero(displacement_mm, load_kn)
    # Rounding keeps a reading on a stage's displacement there after the subtraction.
    zeroed_mm = (displacement_mm[start_index:] - zero_mm).round(9)
    record = EvaluatedRecord(displacement, zeroed_mm, load_kn[start_index:], {}, [])
    if abs(zero_mm) > GAUGE_NOISE_MM:
        message = f"the gauge read {abs(zero_mm):.3f} mm at the start of loading, and was zeroed"
        record.diagnostics.append(build_diagnostic("gauge_zeroed", "info", displacement, message))
    if (resting_kn := _find_resting_load_kn(load_kn)) > MAX_SEATING_FRACTION * load_kn.max():
        message = (
            f"the load rests at {resting_kn:g} kN before loading, which was taken as a preload; if "
            "the load cell was not tared, subtract it, or the strengths are too high"
        )
        record.diagnostics.append(
            build_diagnostic("preload_assumed", "warning", "load_kn", message)
        )
    stages_mm = en14651.get_stage_displacements_mm(displacement)
    _read_limit_of_proportionality(record, stages_mm.pop("fl_mpa"))
    for name, stage_mm in stages_mm.items():
        if stage_mm <= zeroed_mm.max():
            _read_residual_load(record, name, stage_mm, start_index)
    _check_end(record, {name: mm for name, mm in stages_mm.items() if name not in record.points})
    if "fr1_mpa" not in record.points:
        raise RecordError(
            f"the record ends at {zeroed_mm.max():g} mm, before fR1 at {stages_mm['fr1_mpa']:g} "
            "mm; check that the unit is mm"
        )
    _check_stability(record)
    return record


def find_restarts(displacement_mm: Floats, load_kn: Floats) -> list[int]:
    """Return the index of the first reading of each further test in a sequence of readings.

    A test starts where load is applied again with the crack closed further than unloading can.
    """
    displacement_mm, load_kn = _normalise_signs(displacement_mm, load_kn)
    candidates = (
        _find_closures(displacement_mm, load_kn > fraction * load_kn.max())
        for fraction in RELOADED_FRACTIONS
    )
    return max(candidates, key=len)


def _find_closures(displacement_mm: Floats, is_loaded: Flags) -> list[int]:
    loadings = np.flatnonzero(is_loaded & ~np.r_[False, is_loaded[:-1]])
    if len(loadings) < 2:
        return []
    unloadings = np.flatnonzero(is_loaded[:-1] & ~is_loaded[1:]).tolist()
    cycle_maxima_mm = np.maximum.reduceat(displacement_mm, loadings).tolist()
    origin_mm, *reloading_mm = displacement_mm[loadings].tolist()
    restarts, max_mm = [], origin_mm
    cycles = zip(unloadings, loadings[1:].tolist(), cycle_maxima_mm, reloading_mm, strict=False)
    for unloading, loading, cycle_max_mm, current_mm in cycles:
        max_mm = max(max_mm, cycle_max_mm)
        max_closure_mm = (1 - MIN_RESIDUAL_OPENING_FRACTION) * (max_mm - origin_mm)
        if max_mm - current_mm > max(min(max_closure_mm, MAX_CRACK_CLOSURE_MM), GAP_MM):
            steps_mm = np.diff(displacement_mm[unloading : loading + 1])
            restarts.append(unloading + 1 + int(steps_mm.argmin()))
            origin_mm = max_mm = current_mm
    return restarts


def _normalise_signs(displacement_mm: Floats, load_kn: Floats) -> tuple[Floats, Floats]:
    """Return the channels with a positive load and a displacement that grows under it."""
    load_kn = np.maximum(-load_kn if load_kn.sum() < 0 else load_kn, 0.0)
    first_loaded = int(np.argmax(load_kn > PRELOAD_FRACTION * load_kn.max()))
    travel_mm = displacement_mm[first_loaded:] - displacement_mm[max(first_loaded - 1, 0)]
    is_reversed = np.dot(travel_mm, load_kn[first_loaded:]) < 0
    return -displacement_mm if is_reversed else displacement_mm, load_kn


def _find_resting_load_kn(load_kn: Floats) -> float:
    """Return the constant load before loading starts, or 0 if the record has no such phase."""
    first_kn, peak_kn = load_kn[:MIN_RESTING_READINGS], load_kn.max()
    is_resting = np.ptp(first_kn) <= UNLOADED_FRACTION * peak_kn / 10
    return float(first_kn[0]) if is_resting and first_kn[0] < 0.9 * peak_kn else 0.0


def _find_zero(displacement_mm: Floats, load_kn: Floats) -> tuple[int, float]:
    """Return the index at which loading starts, and the gauge's reading at zero load.

    The elastic branch is extended to zero load, so that a preload, and a gauge that was attached
    or tared after logging began, do not shift the result.
    """
    peak_kn = load_kn.max()
    if not peak_kn:
        raise RecordError("load_kn is 0 throughout")
    if (resting_kn := _find_resting_load_kn(load_kn)) > RELOADED_FRACTIONS[0] * peak_kn:
        raise RecordError(
            f"the load rests at {resting_kn:g} kN before loading; subtract it if the load cell "
            "was not tared, and remove those readings if it is a preload"
        )
    low = max(int(np.argmax(load_kn > PRELOAD_FRACTION * peak_kn)) - 1, 0)
    high = int(np.argmax(load_kn > ELASTIC_FRACTION * peak_kn))
    first_mm, elastic_mm = float(displacement_mm[0]), displacement_mm[high] - displacement_mm[low]
    is_unloaded = load_kn[: low + 1] <= load_kn[: low + 1].min() + UNLOADED_FRACTION * peak_kn
    if load_kn[high] > 1.5 * load_kn[low] and elastic_mm < MAX_ELASTIC_MM:
        compliance = elastic_mm / (load_kn[high] - load_kn[low])
        zero_mm = float(displacement_mm[low] - compliance * load_kn[low])
        if is_unloaded[0] and abs(first_mm - zero_mm) <= GAUGE_NOISE_MM:
            return 0, first_mm - float(compliance * load_kn[0])
        return low, zero_mm
    if load_kn[low] <= PRELOAD_FRACTION * peak_kn:
        start_index = int(np.flatnonzero(is_unloaded)[-1])
        return start_index, float(displacement_mm[start_index])
    if abs(first_mm) >= MAX_ELASTIC_MM:
        raise RecordError(
            f"the record starts at {first_mm:g} mm under {load_kn[0]:g} kN, so the gauge's zero is "
            "unknown; include the readings from the start of loading"
        )
    return 0, 0.0


def _interpolate_load_kn(record: EvaluatedRecord, stage_mm: float) -> tuple[int, float]:
    """Return the index of the first reading that reaches `stage_mm`, and the load at `stage_mm`."""
    index = int(np.argmax(record.displacement_mm >= stage_mm))
    pair = slice(max(index - 1, 0), index + 1)
    return index, float(np.interp(stage_mm, record.displacement_mm[pair], record.load_kn[pair]))


def _read_limit_of_proportionality(record: EvaluatedRecord, stage_mm: float) -> None:
    """Add FL. It is withheld if it may be too low, since that would overstate fR1k/fLk."""
    index, load_kn = _interpolate_load_kn(record, stage_mm)
    early_mm = record.displacement_mm[: index + 1]
    peak = int(record.load_kn[: max(index, 1)].argmax())
    point = RecordPoint(stage_mm, load_kn)
    if record.load_kn[peak] > load_kn:
        point = RecordPoint(float(early_mm[peak]), float(record.load_kn[peak]))
    gap_index, _ = _interpolate_load_kn(record, GAP_MM)
    if not np.any((early_mm >= stage_mm / 5) & (early_mm <= stage_mm)):
        cause = f"there is no reading between {stage_mm / 5:g} and {stage_mm:g} mm"
    elif point.load_kn < MIN_ELASTIC_LOAD_RATIO * record.load_kn[:gap_index].max(initial=0):
        cause = (
            f"the load more than doubles between {stage_mm:g} and {GAP_MM:g} mm, which indicates "
            "slack in the gauge or a displacement that includes the machine's"
        )
    else:
        record.points["fl_mpa"] = point
        return
    _add_warning(record, "fl_not_readable", f"fl_mpa is withheld: {cause}")


def _read_residual_load(record: EvaluatedRecord, name: str, stage_mm: float, offset: int) -> None:
    """Add the load of strength `name`. `offset` is the number of readings before the zero."""
    index, load_kn = _interpolate_load_kn(record, stage_mm)
    before_mm, after_mm = record.displacement_mm[[index - 1, index]]
    if after_mm - before_mm > GAP_MM:
        is_closed = record.displacement_mm[index:] < after_mm - GAP_MM
        if np.any(is_closed & (record.load_kn[index:] > 0.9 * record.load_kn[index])) and (
            record.load_kn[index] > PRELOAD_FRACTION * record.load_kn.max()
        ):
            raise RecordError(
                f"the reading at index {index + offset} jumps to {after_mm:g} mm, and the record "
                "then falls back under load; remove the gauge's faulty readings"
            )
        if min(stage_mm - before_mm, after_mm - stage_mm) > GAP_MM / 10:
            low_kn, high_kn = sorted(record.load_kn[[index - 1, index]].tolist())
            method = "is interpolated across"
            if high_kn - low_kn > MAX_GAP_LOAD_CHANGE * high_kn:
                load_kn, method = low_kn, "takes the lower load at the ends of"
            message = f"{name} {method} a gap from {before_mm:g} to {after_mm:g} mm"
            _add_warning(record, "record_gap", message)
    record.points[name] = RecordPoint(stage_mm, load_kn)


def _check_end(record: EvaluatedRecord, unreached_mm: dict[str, float]) -> None:
    """Give a broken beam 0 at the stages in `unreached_mm`, or report a test that stopped early."""
    end = int(record.displacement_mm.argmax())
    end_mm, names = record.displacement_mm[end], ", ".join(unreached_mm)
    final_mm = en14651.convert_cmod_mm(en14651.FINAL_CMOD_MM, record.displacement)
    has_lost_load = record.load_kn[end] < PRELOAD_FRACTION * record.load_kn.max()
    if unreached_mm and has_lost_load and end_mm >= MAX_ELASTIC_MM:
        record.points.update({name: RecordPoint(mm, 0.0) for name, mm in unreached_mm.items()})
        message = f"the beam had lost its load at {end_mm:g} mm, so it counts as 0 for {names}"
        _add_warning(record, "beam_broke", message)
    elif end_mm < final_mm - GAP_MM / 10:
        message = f"the record ends at {end_mm:g} mm, and EN 14651 8.2 requires {final_mm:g} mm"
        _add_warning(record, "record_ends_early", message + (f"; it has no {names}" * bool(names)))


def _check_stability(record: EvaluatedRecord) -> None:
    stage_mm, f1_kn = record.points["fr1_mpa"]
    crack_index, _ = _interpolate_load_kn(record, MAX_ELASTIC_MM)
    peak = int(record.load_kn[: crack_index + 1].argmax())
    f1_index, _ = _interpolate_load_kn(record, stage_mm)
    min_load_kn = float(record.load_kn[peak:f1_index].min(initial=f1_kn))
    if en14651.is_unstable(min_load_kn, f1_kn):
        message = (
            f"the load falls to {min_load_kn:.2f} kN after FL, under "
            f"{en14651.MIN_STABLE_LOAD_FRACTION:.0%} of F1 = {f1_kn:.2f} kN; EN 14651 8.2 requires "
            "checking the test for instability"
        )
        _add_warning(record, "unstable_test", message)


def _add_warning(record: EvaluatedRecord, code: str, message: str) -> None:
    record.diagnostics.append(build_diagnostic(code, "warning", record.displacement, message))
