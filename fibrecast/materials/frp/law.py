"""The confinement law that the trees correct: ratio = 1 + gain × correction.

A gain is Lam & Teng's form with free constants, a product of powers of the features. It is
continuous, rises with the FRP and is 0 without it.
"""

from collections.abc import Sequence

import numpy as np

from fibrecast.core.arrays import Floats
from fibrecast.core.elementwise import Column, compute_weighted_sum, exp, log
from fibrecast.materials.frp.specimens import Specimen

RATIOS = ("strength_ratio", "strain_ratio")

# Each feature is the logarithm of one quantity. The sign is the trees' monotonic constraint.
FEATURE_SIGNS = {
    "confinement_ratio": 1,
    "hoop_ratio": 1,
    "coverage": 1,
    "arching": 1,
    "usual_efficiency": -1,
    "fco_mpa": -1,
    "diameter_mm": -1,
}
# Replaces 0 under the logarithm. The resulting gain is lost in rounding when 1 is added.
LOG_FLOOR = 1e-300

# Lam & Teng's εcu/εco starts at 1.75. Here the 0.75 fades in, and has 97% of it at fl/fco = 0.07.
ONSET = (0.0, 0.75)
ONSET_CONFINEMENT_RATIO = 0.02

# The trees may multiply or divide a gain by this much.
MAX_CORRECTION = 1.4


def compute_features(specimen: Specimen) -> list[Column]:
    """Return the features of `FEATURE_SIGNS`."""
    return [log(getattr(specimen, name) + LOG_FLOOR) for name in FEATURE_SIGNS]


def build_features(specimen_matrix: Floats) -> Floats:
    """Return `compute_features` as a matrix [specimen, feature]."""
    return np.column_stack(compute_features(Specimen(*specimen_matrix.T)))


def compute_gain_columns(
    features: Sequence[Column], confinement_ratio: Column, constants: Sequence[Sequence[float]]
) -> list[Column]:
    """Return each ratio − 1. A column of `constants` holds exponents, ln(factor) and an onset."""
    fade_in = 1 - exp(confinement_ratio * (-1 / ONSET_CONFINEMENT_RATIO))
    return [
        exp(compute_weighted_sum(exponents, features) + log_factor) + fade_in * onset
        for *exponents, log_factor, onset in zip(*constants, strict=True)
    ]


def compute_gains(features: Floats, constants: Floats) -> Floats:
    """Return `compute_gain_columns` as a matrix [specimen, ratio]."""
    columns = list(features.T)
    return np.column_stack(compute_gain_columns(columns, exp(columns[0]), constants.tolist()))


def get_hoop_strain_exponents(constants: Sequence[Sequence[float]]) -> list[float]:
    """Return each gain's exponent of the hoop strain, which both fl/fco and εh/εco contain."""
    return [sum(exponents) for exponents in zip(*constants[:2], strict=True)]
