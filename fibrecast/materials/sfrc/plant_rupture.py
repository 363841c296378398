"""The probability of fibre rupture, conditional on a plant's own tests.

It is the linear Bayes estimate for correlated binary outcomes. Rupture is mostly a property of the
pair of concrete and fibre, so the outcomes of similar mixes are strongly correlated.
"""

import numpy as np

from fibrecast.core.arrays import Floats, Indices
from fibrecast.materials.sfrc.features import PhysicalInputs
from fibrecast.materials.sfrc.rupture import RuptureParameters
from fibrecast.materials.sfrc.uncertainty import ErrorModel, compute_error

# Heuristics: the correlation between any two mixes of a plant, and the addition for the same mix.
PLANT_CORRELATION, MIX_CORRELATION = 0.3, 0.6
# Ductile tests never lower the probability below this fraction of its prior.
MIN_PRIOR_FRACTION = 0.05
# Limits the extrapolation from a test whose outcome was almost certain to a less certain mix.
MAX_SD_RATIO = 2.0
MIN_OUTCOME_SD = 1e-9


class RupturePosterior:
    """`outcomes` holds the probability that each test ruptured; 0 for a test without fR3.

    `residuals` is ln(test / pull-out estimate) as [test, fR1 or fR3], with NaN for no result.
    `kernel` is the similarity of each pair of tests, from 0 to 1.
    """

    def __init__(
        self,
        parameters: RuptureParameters,
        errors: ErrorModel,
        physical: Floats,
        residuals: Floats,
        sampling_variance: Floats,
        series_counts: Indices,
        kernel: Floats,
    ) -> None:
        self._parameters = parameters
        prior, sd = self._compute_prior(physical)
        fr1_errors, fr3_errors = compute_error(np.exp(residuals)).T
        # Subtracting fR1's error removes what lowers the whole curve, such as a low dosage.
        contrasts = np.column_stack([-1.0 * np.isfinite(fr1_errors), np.ones(len(physical))])
        variance = np.vecdot(contrasts @ (errors.between + errors.within), contrasts)
        difference, loss = fr3_errors - np.nan_to_num(fr1_errors), errors.rupture_error
        log_likelihood_ratio = -loss * (difference + loss / 2) / (variance + sampling_variance)
        log_odds = 2 * np.log(np.maximum(prior, MIN_OUTCOME_SD) / sd) + log_likelihood_ratio
        self._is_used = used = np.isfinite(difference)
        self.outcomes = np.where(used, (1 + np.tanh(log_odds / 2)) / 2, 0)
        self._sd, self._deviations = sd[used], (self.outcomes - prior)[used]
        noise = np.diag((1 - PLANT_CORRELATION - MIX_CORRELATION) / series_counts)
        correlation = PLANT_CORRELATION + MIX_CORRELATION * kernel + noise
        self._precision = np.linalg.inv(correlation[np.ix_(used, used)])

    def compute_probability(self, physical: Floats, kernel: Floats) -> Floats:
        """Return the probability for each mix. `kernel` is indexed [mix, test]."""
        prior, sd = self._compute_prior(physical)
        gain = (PLANT_CORRELATION + MIX_CORRELATION * kernel[:, self._is_used]) @ self._precision
        change = gain * np.minimum(sd[:, None] / self._sd, MAX_SD_RATIO) @ self._deviations
        return np.clip(prior + change, MIN_PRIOR_FRACTION * prior, 1)

    def _compute_prior(self, physical: Floats) -> tuple[Floats, Floats]:
        """Return each mix's prior probability, and the standard deviation of its outcome."""
        prior = np.asarray(self._parameters.compute_probability(PhysicalInputs(*physical.T)))
        return prior, np.maximum(np.sqrt(prior * (1 - prior)), MIN_OUTCOME_SD)
