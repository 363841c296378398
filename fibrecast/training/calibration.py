"""Variance components from held-out residuals, and the applicability domain from inputs."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import stdtrit

from fibrecast.core.applicability import Domain, DomainRecord
from fibrecast.core.arrays import Floats, Labels
from fibrecast.core.variance import Z_90, VarianceComponents
from fibrecast.storage.store import BUNDLED_STORE, Store

MIN_CALIBRATION_LABORATORIES = 3
# Each fold calibrates on one laboratory fewer.
MIN_VALIDATION_LABORATORIES = MIN_CALIBRATION_LABORATORIES + 1
FALLBACK_INFLATION_FACTOR = 1.5
# With few laboratories, either variance component could be estimated as 0 by chance.
MIN_VARIANCE_FRACTION = 0.1
# The distance threshold is this quantile of the distance to another laboratory's nearest test.
DISTANCE_QUANTILE = 0.9
MIN_DISTANCE_THRESHOLD_SD = 1.0
MIN_LOG_SCALE = 0.1


def fit_variance_components(residuals: Floats, groups: Labels) -> VarianceComponents:
    """Fit a random-effects model by moments, weighting laboratories equally and skipping NaNs.

    Residuals are not centred, so a common bias counts as error. Student's t on the number of
    laboratories accounts for the uncertainty of the estimated variance.
    """
    known = np.isfinite(residuals)
    samples = [residuals[known & (groups == group)] for group in np.unique(groups[known])]
    if not samples:
        return VarianceComponents(between_sd=np.nan, within_sd=np.nan, laboratories=0)
    total_variance = np.mean([np.mean(sample**2) for sample in samples])
    degrees_of_freedom = sum(len(sample) - 1 for sample in samples)
    within_fraction = 0.5
    if degrees_of_freedom and total_variance:
        within_variance = sum(sample.var() * len(sample) for sample in samples) / degrees_of_freedom
        within_fraction = np.clip(
            within_variance / total_variance, MIN_VARIANCE_FRACTION, 1 - MIN_VARIANCE_FRACTION
        )
    sd = np.sqrt(total_variance) * stdtrit(len(samples), 0.95) / Z_90
    return VarianceComponents(
        between_sd=sd * np.sqrt(1 - within_fraction),
        within_sd=sd * np.sqrt(within_fraction),
        laboratories=len(samples),
    )


def apply_fallback_variance(
    material: str, variance_components: Mapping[str, VarianceComponents]
) -> tuple[dict[str, VarianceComponents], list[str]]:
    """Replace components from too few laboratories; return the components and any warning."""
    insufficient_keys = [
        key
        for key, components in variance_components.items()
        if components.laboratories < MIN_CALIBRATION_LABORATORIES
    ]
    if not insufficient_keys:
        return dict(variance_components), []
    bundled = Store(BUNDLED_STORE).load_version(material).manifest.variance_components
    fallback = {
        key: VarianceComponents(
            between_sd=FALLBACK_INFLATION_FACTOR * bundled[key].between_sd,
            within_sd=FALLBACK_INFLATION_FACTOR * bundled[key].within_sd,
            laboratories=0,
        )
        for key in insufficient_keys
    }
    warning = (
        "This version had too few laboratories to calibrate its intervals. It uses the bundled "
        f"version's standard errors, times a heuristic factor of {FALLBACK_INFLATION_FACTOR:g}."
    )
    return {**variance_components, **fallback}, [warning]


def fit_domain(names: Sequence[str], inputs: Floats, groups: Labels) -> Domain:
    """Return the ranges of `inputs`, with the distance from a test that validation covers."""
    offset = 0.05 * np.where(inputs.any(axis=0), inputs.mean(axis=0), 1)  # Keeps ln 0 finite.
    record = DomainRecord(
        names=list(names),
        offset=offset.tolist(),
        scale=np.maximum(np.log(inputs + offset).std(axis=0), MIN_LOG_SCALE).tolist(),
        tests=inputs.tolist(),
        distance_threshold=MIN_DISTANCE_THRESHOLD_SD,
    )
    if len(set(groups)) > 1:
        distances = np.where(
            groups[:, None] == groups, np.inf, Domain(record).compute_distances(inputs)
        )
        threshold = np.quantile(distances.min(axis=1), DISTANCE_QUANTILE)
        record.distance_threshold = max(float(threshold), MIN_DISTANCE_THRESHOLD_SD)
    return Domain(record)
