"""Fit the risk of fibre rupture on one training fold."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from fibrecast.core.arrays import Flags, Floats
from fibrecast.evaluation.dataset import Dataset
from fibrecast.materials.sfrc import features
from fibrecast.materials.sfrc.codes import mc2010
from fibrecast.materials.sfrc.requests import MixRequest
from fibrecast.materials.sfrc.rupture import RuptureParameters, compute_overload

# A brittle series below the overload of an ordinary mix is not attributed to rupture.
MIN_OVERLOAD = compute_overload(
    features.PhysicalInputs(45, 50, 65, features.ORDINARY_WIRE_MPA, 1, 30)
)
# Heuristic normal priors of the intercept and the slope, which a table without overloaded series
# leaves almost unchanged.
PRIOR_MEAN, PRIOR_SD = np.array([-2.0, 6.0]), np.array([1.5, 3.0])
# The prior of the retention has the weight of one series.
PRIOR_RETENTION = 0.4
# A ductile series that states no wire strength may have had a stronger wire than was imputed.
IMPUTED_WIRE_WEIGHT = 0.25


def find_brittle_series(data: Dataset[MixRequest]) -> Flags:
    """Return the mask of the series whose fR3 / fR1 is below Model Code's minimum."""
    return data.measured[:, 2] < mc2010.MIN_DUCTILITY_RATIO * data.measured[:, 0]


def find_ruptured_series(data: Dataset[MixRequest]) -> Flags:
    """Return the mask of the brittle series that are overloaded."""
    return find_brittle_series(data) & (_compute_overloads(data) > MIN_OVERLOAD)


def mask_ruptured_stages(data: Dataset[MixRequest]) -> Dataset[MixRequest]:
    """Return `data` without fR2 to fR4 of its ruptured series, which leaves pull-out results."""
    measured = data.measured.copy()
    measured[find_ruptured_series(data), 1:] = np.nan
    return replace(data, measured=measured)


def fit_rupture(data: Dataset[MixRequest], pull_out_mpa: Floats) -> RuptureParameters:
    """Return the maximum a posteriori parameters. `pull_out_mpa` holds the network's estimates."""
    ruptured = find_ruptured_series(data)
    has_stated_wire = np.array([item.fibre_strength_mpa is not None for item in data.items])
    has_both_stages = np.isfinite(data.measured[:, ::2]).all(axis=1)
    weights = has_both_stages * np.where(ruptured | has_stated_wire, 1, IMPUTED_WIRE_WEIGHT)
    design = np.column_stack([np.ones(len(data)), _compute_overloads(data)])

    def compute_loss(coefficients: Floats) -> float:
        logits = design @ coefficients
        penalty = np.sum(((coefficients - PRIOR_MEAN) / PRIOR_SD) ** 2) / 2
        return float(weights @ (np.logaddexp(0, logits) - ruptured * logits) + penalty)

    intercept, slope = minimize(compute_loss, PRIOR_MEAN, bounds=[(None, None), (0, None)]).x
    fr1_ratio, fr3_ratio = (data.measured / pull_out_mpa)[ruptured, ::2].T
    # Errors are normal on the square root of a ratio. The cap is the definition of rupture.
    roots = np.sqrt([*(fr3_ratio / fr1_ratio), PRIOR_RETENTION])
    retention = min(roots.mean() ** 2, mc2010.MIN_DUCTILITY_RATIO)
    return RuptureParameters(intercept=intercept, slope=slope, retention=retention)


def _compute_overloads(data: Dataset[MixRequest]) -> Floats:
    physical = features.build_physical_matrix(data.items)
    return np.asarray(compute_overload(features.PhysicalInputs(*physical.T)))
