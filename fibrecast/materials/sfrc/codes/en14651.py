"""EN 14651:2005: the formulas and checks of the three-point bending test on a notched beam."""

from typing import Literal

import numpy as np

from fibrecast.core.arrays import Floats

# What a record's displacement channel measures.
Displacement = Literal["cmod_mm", "deflection_mm"]

# The crack mouth opening displacement (CMOD) of each strength. fL takes the highest load up to it.
CMOD_MM = {"fl_mpa": 0.05, "fr1_mpa": 0.5, "fr2_mpa": 1.5, "fr3_mpa": 2.5, "fr4_mpa": 3.5}
LOAD_FIELDS = dict(zip(CMOD_MM, ("fl_kn", "f1_kn", "f2_kn", "f3_kn", "f4_kn"), strict=True))
SYMBOLS = dict(zip(CMOD_MM, ("fL", "fR1", "fR2", "fR3", "fR4"), strict=True))
STANDARD_BEAM = {"width_mm": 150.0, "hsp_mm": 125.0, "span_mm": 500.0}
NOTCH_DEPTH_MM = 25.0
MAX_GAUGE_DISTANCE_MM = 5.0  # Clause 9.1.

# Clause 8.2.
FINAL_CMOD_MM = 4.0
MIN_STABLE_LOAD_FRACTION = 0.3
INITIAL_PERIOD_S = 120.0
MIN_INITIAL_RATE_HZ = 5.0
MIN_RATE_HZ = 1.0
RATE_TOLERANCE = 0.05  # For the jitter of a logger's clock.


def compute_strength_mpa[T: (float, Floats)](load_kn: T, width_mm: T, hsp_mm: T, span_mm: T) -> T:
    """Return f = 3 F l / (2 b hsp²), clauses 9.2 and 9.3; hsp is the depth above the notch."""
    return 3000 * load_kn * span_mm / (2 * width_mm * hsp_mm**2)


def convert_cmod_mm(cmod_mm: float, displacement: Displacement) -> float:
    """Return `cmod_mm` on the axis `displacement`: δ = 0.85 CMOD + 0.04, clause 9.1."""
    return cmod_mm if displacement == "cmod_mm" else round(0.85 * cmod_mm + 0.04, 9)


def get_stage_displacements_mm(displacement: Displacement) -> dict[str, float]:
    """Return the displacement of each strength. That of fL is 0.05 mm on both axes, clause 9.2."""
    converted = {name: convert_cmod_mm(cmod, displacement) for name, cmod in CMOD_MM.items()}
    return converted | {"fl_mpa": CMOD_MM["fl_mpa"]}


def compute_gauge_factor(depth_mm: float, gauge_distance_mm: float) -> float:
    """Return h / (h + y), the CMOD per unit reading of a gauge y below the soffit, clause 9.1."""
    return depth_mm / (depth_mm + gauge_distance_mm)


def is_unstable(min_load_kn: float, f1_kn: float) -> bool:
    """Return whether the lowest load from FL to CMOD 0.5 mm indicates instability, clause 8.2."""
    return min_load_kn < MIN_STABLE_LOAD_FRACTION * f1_kn


def meets_sampling_rate(time_s: Floats) -> bool:
    """Return whether readings were taken at 5 Hz for two minutes and then at 1 Hz, clause 8.2."""
    intervals_s = np.diff(time_s)
    is_initial = time_s[1:] - time_s[0] <= INITIAL_PERIOD_S
    periods = (
        (intervals_s[is_initial], MIN_INITIAL_RATE_HZ),
        (intervals_s[~is_initial], MIN_RATE_HZ),
    )
    return all(
        period_s.mean() * rate_hz <= 1 + RATE_TOLERANCE
        for period_s, rate_hz in periods
        if len(period_s)
    )
