"""An upper bound on a plant's offset, so that shrinkage cannot overstate a mix that tested low.

The posterior mean lies between the model and the tests, and averages over a plant's mixes. As in a
limited-translation estimator (Efron and Morris 1971), it may lie above a tested mix's own mean by
only a few standard errors of that mean. The bound is one-sided, and widens for other mixes.
"""

from collections.abc import Sequence

import numpy as np

from fibrecast.core.arrays import Floats
from fibrecast.materials.sfrc import features
from fibrecast.materials.sfrc.requests import DEFAULT_BEAM_COUNT, TestedMix

# Heuristics. The standard errors that are allowed above one series, and above a mean of several.
SERIES_Z_SCORE, POOLED_Z_SCORE = 1.5, 1.0
# The bound's increase for each squared kernel length of distance in concrete and fibre.
DISTANCE_COEFFICIENT = 0.05
# Its increase with ln(dosage) above the tested dosage. It is constant below, so it never falls.
DOSAGE_COEFFICIENT = 0.5


class OffsetCeiling:
    """The bounds that `tests` set. `residuals` is ln(test / model) as [test, stage], or NaN."""

    def __init__(
        self,
        tests: Sequence[TestedMix],
        physical: Floats,
        points: Floats,
        residuals: Floats,
        beam_cov: float,
    ) -> None:
        self._points, self._log_dosages = points, np.log(physical[:, features.DOSAGE])
        # The lowest of m similar series lies about √(2 ln m) standard errors below their mean.
        similar_counts = np.exp(-self._compute_square_distances(points) / 2).sum(axis=1)
        z_scores = np.where(
            [(test.n_series or 1) > 1 for test in tests],
            POOLED_Z_SCORE,
            np.sqrt(SERIES_Z_SCORE**2 + 2 * np.log(np.maximum(similar_counts, 1))),
        )
        standard_errors = beam_cov / np.sqrt([test.n_beams or DEFAULT_BEAM_COUNT for test in tests])
        self._bounds = np.nan_to_num(residuals + (z_scores * standard_errors)[:, None], nan=np.inf)

    def compute_ceilings(self, points: Floats, dosages_kg_m3: Floats) -> Floats:
        """Return the maximum log offset as [mix, stage], for mixes at these kernel `points`."""
        dosage_excess = np.log(np.maximum(dosages_kg_m3, 1))[:, None] - self._log_dosages
        allowances = DISTANCE_COEFFICIENT * self._compute_square_distances(points)
        allowances += DOSAGE_COEFFICIENT * np.maximum(dosage_excess, 0)
        return np.column_stack([(allowances + bounds).min(axis=1) for bounds in self._bounds.T])

    def _compute_square_distances(self, points: Floats) -> Floats:
        squares = (points**2).sum(axis=1)[:, None] + (self._points**2).sum(axis=1)
        return squares - 2 * points @ self._points.T
