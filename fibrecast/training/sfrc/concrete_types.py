"""The effect of the concrete type: a random effect that is 0 unless the table supports it.

The network's log residuals are modelled as a linear term in its features, a laboratory effect,
a laboratory-by-type interaction and a type effect. The marginal likelihood selects the prior
standard deviation of the type effect, separately for fR1 and for fR3 / fR1.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from fibrecast.core.arrays import Floats, Labels
from fibrecast.training.calibration import fit_variance_components

# A type that fewer laboratories tested cannot be separated from their offsets.
MIN_LABORATORIES = 3
# The effects are exactly 0 unless their log Bayes factor exceeds this, which is odds of 20 to 1.
MIN_LOG_BAYES_FACTOR = 3.0
TYPE_SD_GRID = (0.05, 0.1, 0.2, 0.4)
LABORATORY_SD_GRID = (0.03, 0.06, 0.12, 0.24)
INTERACTION_SD = 0.04
FEATURE_SD = 0.3
MIN_NOISE_SD = 0.02


def fit_type_effects(
    types: Labels, groups: Labels, covariates: Floats, log_residuals: Floats
) -> dict[str, tuple[float, float]]:
    """Return the log effects on fR1 and fR3 by type; empty if the table supports none.

    `types` is "" where it is not stated, and `log_residuals` is indexed [series, fR1 or fR3].
    """
    names = [
        name
        for name in sorted(set(types.tolist()) - {""})
        if len(set(groups[types == name])) >= MIN_LABORATORIES
    ]
    if not names:
        return {}
    fr1_residuals, fr3_residuals = log_residuals.T
    level, ratio = (
        _estimate_effects(names, types, groups, covariates, residuals)
        for residuals in (fr1_residuals, fr3_residuals - fr1_residuals)
    )
    if not (level.any() or ratio.any()):
        return {}
    return dict(zip(names, zip(level.tolist(), (level + ratio).tolist(), strict=True), strict=True))


def _estimate_effects(
    names: Sequence[str], types: Labels, groups: Labels, covariates: Floats, residuals: Floats
) -> Floats:
    """Return the posterior mean of each type's effect, or zeros without enough evidence."""
    known = np.isfinite(residuals)
    if not known.any():
        return np.zeros(len(names))
    types, groups = types[known], groups[known]
    covariates, residuals = covariates[known], residuals[known]
    cells = np.strings.add(np.strings.add(groups, "\n"), types)
    blocks = (
        types[:, None] == np.array(names),
        groups[:, None] == np.unique(groups),
        cells[:, None] == np.unique(cells),
        np.column_stack([np.ones(len(residuals)), covariates - covariates.mean(axis=0)]),
    )
    noise_sd = max(fit_variance_components(residuals, cells).within_sd, MIN_NOISE_SD)
    design = np.hstack(blocks) / noise_sd
    gram, projection = design.T @ design, design.T @ residuals / noise_sd

    def compute_posterior(type_sd: float, laboratory_sd: float) -> tuple[float, Floats]:
        """Return the log marginal likelihood, up to a constant, and the type effects."""
        prior_sd = np.repeat(
            [type_sd, laboratory_sd, INTERACTION_SD, FEATURE_SD], [b.shape[1] for b in blocks]
        )
        factor = cho_factor(np.outer(prior_sd, prior_sd) * gram + np.eye(len(gram)))
        mean = prior_sd * cho_solve(factor, prior_sd * projection)
        return mean @ projection / 2 - np.log(np.diag(factor[0])).sum(), mean[: len(names)]

    null_evidence = max(compute_posterior(0, sd)[0] for sd in LABORATORY_SD_GRID)
    evidence, effects = max(
        (compute_posterior(type_sd, sd) for type_sd in TYPE_SD_GRID for sd in LABORATORY_SD_GRID),
        key=lambda posterior: posterior[0],
    )
    return effects if evidence - null_evidence > MIN_LOG_BAYES_FACTOR else np.zeros(len(names))
