"""The risk that fibres break before they pull out, which leaves a mix brittle.

The network predicts the strengths for pull-out. With a probability that is logistic in the mix's
overload, the wire breaks instead: fR1 is unchanged, and fR3 falls to a fixed fraction. The error
of fR3 is therefore a mixture of two normal distributions with the same variance.
"""

import math

from pydantic import BaseModel, Field

from fibrecast.core.elementwise import Column, exp, log, maximum, minimum, sqrt, where
from fibrecast.core.variance import Z_90
from fibrecast.materials.sfrc.features import PhysicalInputs

# Above this strength the matrix no longer relieves a fibre by crushing around it. A heuristic.
RIGID_MATRIX_MPA = 60.0
# The value of fc · λ / fu at which the overload is 0 in a rigid matrix.
REFERENCE_LOAD_RATIO = 3.0
# Over this range of probability the central estimate moves from pull-out to rupture. A heuristic.
TRANSITION_START, TRANSITION_END = 0.75, 0.95

_TAIL = 0.05
# The logistic distribution with this rate has the standard normal's 5% and 95% quantiles.
_LOGISTIC_RATE = math.log(1 / _TAIL - 1) / Z_90
# These keep `exp` within the range of a float.
_MAX_SEPARATION_SD = 100.0
_MIN_LOG_ODDS = -500.0


class RuptureParameters(BaseModel, frozen=True):
    """A version's logistic regression of rupture on overload, and the effect of rupture."""

    intercept: float
    slope: float
    # The ratio of fR3 after rupture to fR3 for pull-out.
    retention: float = Field(gt=0, lt=1)

    def compute_probability(self, inputs: PhysicalInputs) -> Column:
        """Return the probability of rupture for a plant without tests."""
        log_odds = self.intercept + self.slope * compute_overload(inputs)
        return 1 / (1 + exp(-maximum(log_odds, _MIN_LOG_ODDS)))


def compute_overload(inputs: PhysicalInputs) -> Column:
    """Return the log of the pull-out stress, which grows with fc · λ, over the wire's strength."""
    fc_mpa, _, aspect_ratio, wire_mpa, _, _ = inputs
    relief = minimum(fc_mpa / RIGID_MATRIX_MPA, 1.0)
    return log(relief * fc_mpa * aspect_ratio / (REFERENCE_LOAD_RATIO * wire_mpa))


def compute_transition(probability: Column) -> Column:
    """Return how far the central estimate has moved from pull-out (0) to rupture (1)."""
    fraction = (probability - TRANSITION_START) / (TRANSITION_END - TRANSITION_START)
    return minimum(maximum(fraction, 0.0), 1.0)


def compute_interval_quantiles(probability: Column, separation_sd: Column) -> list[Column]:
    """Return the 5% and 95% quantiles of an error that is standard normal for pull-out.

    The ruptured component lies `separation_sd` lower. Each component is replaced by the logistic
    distribution with the same two quantiles, for which a mixture's quantile solves a quadratic.
    The result is exact at a `probability` of 0 or 1, and otherwise within 0.01 in probability.
    """
    k = exp(-_LOGISTIC_RATE * minimum(separation_sd, _MAX_SEPARATION_SD))
    return [_solve_quantile(level, probability, k) for level in (_TAIL, 1 - _TAIL)]


def _solve_quantile(level: float, probability: Column, k: Column) -> Column:
    """Solve (1 − p)/(1 + u) + p/(1 + k·u) = `level` for u = exp(−rate · z), and return z."""
    linear = level * (1 + k) - k - probability * (1 - k)
    # The two forms of the positive root avoid cancellation for either sign of `linear`.
    total = abs(linear) + sqrt(linear * linear + 4 * level * (1 - level) * k)
    u = where(linear > 0, 2 * (1 - level) / total, total / (2 * level * k))
    return -log(u) / _LOGISTIC_RATE
