"""A batch of steel-fibre predictions, and the probabilities that follow from its errors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fibrecast.core.elementwise import Column, Mask, is_any, maximum, sqrt, where
from fibrecast.core.predictions import Predictions
from fibrecast.materials.sfrc.features import PhysicalInputs
from fibrecast.materials.sfrc.uncertainty import (
    ErrorModel,
    compute_bivariate_cdf,
    compute_error,
    compute_normal_cdf,
    compute_trivariate_bound,
)

MIN_STRENGTH_MPA = 1e-9
CERTAIN_Z_SCORE = 9.0


@dataclass(slots=True)
class SfrcPredictions(Predictions):
    """`sd` is each stage's standard error; `correlation` is between those of fR1 and fR3."""

    sd: Sequence[Column]
    correlation: Column
    inputs: PhysicalInputs
    shape: str
    beam_cov: Column
    # NaN where the request has none.
    flk_mpa: Column
    # The mixes that are near enough to the tests to be given a class.
    is_classifiable: Mask
    error_model: ErrorModel
    # Each stage's strength if the fibres pull out, about which `sd` is defined.
    pull_out_mpa: Sequence[Column]
    # 0 for a version without a rupture model.
    rupture_probability: Column

    def compute_target_probability(
        self, fr1_mpa: Column, fr3_mpa: Column, fr4_mpa: Column = 0.0
    ) -> Column:
        """Return the probability that the mean fR1, fR3 and fR4 all reach these. 0 is no target."""
        fr1, _, fr3, fr4 = self.pull_out_mpa
        fr1_sd, _, fr3_sd, fr4_sd = self.sd
        fr1_z_score = _compute_z_score(fr1, fr1_sd, fr1_mpa, 0.0)
        has_fr4_target = is_any(fr4_mpa > 0)

        def compute_component(loss: float) -> Column:
            fr3_z_score = _compute_z_score(fr3, fr3_sd, fr3_mpa, loss)
            if not has_fr4_target:
                return compute_bivariate_cdf(fr1_z_score, fr3_z_score, self.correlation)
            fr4_loss = loss * self.error_model.blend.item(3, 1)
            correlations = self.error_model.compute_fr4_correlations(self.sd, self.correlation)
            return compute_trivariate_bound(
                (fr1_z_score, fr3_z_score, _compute_z_score(fr4, fr4_sd, fr4_mpa, fr4_loss)),
                (self.correlation, *correlations),
            )

        return self._mix_components(compute_component)

    def compute_ratio_probability(self, min_ratio: float) -> Column:
        """Return the probability that the mean fR3 / fR1 exceeds `min_ratio`.

        √fR3 − √(min_ratio · fR1) is linear in the two errors, so it is normal in each component.
        """
        fr1, _, fr3, _ = self.pull_out_mpa
        fr1_sd, _, fr3_sd, _ = self.sd
        first = sqrt(min_ratio * maximum(fr1, MIN_STRENGTH_MPA))
        third = sqrt(maximum(fr3, MIN_STRENGTH_MPA))
        first_sd, third_sd = first * fr1_sd / 2, third * fr3_sd / 2
        sd = sqrt(first_sd * (first_sd - 2 * self.correlation * third_sd) + third_sd * third_sd)
        return self._mix_components(
            lambda loss: compute_normal_cdf((third * (1 - loss / 2) - first) / sd)
        )

    def _mix_components(self, compute_component: Callable[[float], Column]) -> Column:
        """Average over pull-out and rupture a probability that takes the loss in fR3's error."""
        if not (loss := self.error_model.rupture_error):
            return compute_component(0.0)
        pull_out, rupture = compute_component(0.0), compute_component(loss)
        return pull_out + self.rupture_probability * (rupture - pull_out)


def _compute_z_score(value_mpa: Column, sd: Column, target_mpa: Column, loss: float) -> Column:
    margin = -compute_error(target_mpa / maximum(value_mpa, MIN_STRENGTH_MPA)) - loss
    return maximum(margin / sd, where(target_mpa > 0, -CERTAIN_Z_SCORE, CERTAIN_Z_SCORE))
