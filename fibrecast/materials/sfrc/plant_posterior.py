"""What a plant's own beams imply for its other mixes: a normal posterior, in closed form.

Every series of a plant shares its laboratory's offset. Series with similar concrete and fibre also
share part of their own error. No offset falls as the requested dosage rises, so strength still
rises with it.
"""

from collections.abc import Sequence

import numpy as np

from fibrecast.core.arrays import Flags, Floats
from fibrecast.core.diagnostics import Diagnostic, build_diagnostic
from fibrecast.core.elementwise import broadcast, split_columns, to_column
from fibrecast.core.model import Model
from fibrecast.materials.sfrc import features
from fibrecast.materials.sfrc.parameters import SfrcParameters
from fibrecast.materials.sfrc.plant_ceiling import OffsetCeiling
from fibrecast.materials.sfrc.plant_rupture import RupturePosterior
from fibrecast.materials.sfrc.requests import DEFAULT_BEAM_COUNT, STAGES, TestedMix
from fibrecast.materials.sfrc.uncertainty import ErrorDistribution, ErrorModel

# Round figures near the maximum likelihood for the bundled table's held-out errors: the fraction
# of a series' own variance that similar mixes share, and the length scale of that kernel.
CORRELATED_FRACTION = 0.5
KERNEL_LENGTH_SD = 0.4
# A test that exceeds both limits is more likely mistyped than real: loads in kN give 3.1 times.
MAX_Z_SCORE = 3.5
MIN_IMPLAUSIBLE_RATIO = 2.5
# A low test is always used, and is reported below this.
LOW_Z_SCORE = -2.5
# A heuristic: the degrees of freedom of Student's t, by which outlying tests inflate the error.
DEGREES_OF_FREEDOM = 4
# A heuristic: the prior of a plant's offset is widened until its tests lie within this z-score.
MAX_OFFSET_Z_SCORE = 2

TEST_DIAGNOSTICS = {
    "plant_test_shape_unsupported": "is not used: this version has no tests of its fibre shape.",
    "plant_test_implausible": "is not used: it is implausibly far above the model. Is it in kN?",
    "plant_test_low": "is far below what the model expects; check its values.",
}


class PlantPosterior:
    """The errors of any mix, conditional on one list of tests."""

    def __init__(
        self,
        tests: Sequence[TestedMix],
        beam_cov: float,
        model: Model,
        errors: ErrorModel,
        parameters: SfrcParameters,
    ) -> None:
        self._errors, self._domain = errors, model.domain
        physical = features.build_physical_matrix(tests)
        self._points = self._compute_points(physical)
        network_inputs = features.build_network_inputs(physical)
        effects = features.look_up_type_effects(parameters.concrete_type_effects, tests)
        network_inputs[:, features.OFFSETS] = effects @ errors.blend.T
        measured = np.array([[getattr(test, stage) for stage in STAGES] for test in tests], float)
        stage_residuals = np.log(measured / model.inference_function(network_inputs))

        prior_sd = errors.prior.sd[:, ::2]
        max_residuals = np.maximum(MAX_Z_SCORE * prior_sd, np.log(MIN_IMPLAUSIBLE_RATIO))
        is_implausible = (stage_residuals[:, ::2] > max_residuals).any(axis=1)
        is_unsupported = np.array(
            [features.resolve_shape(t) not in parameters.shapes for t in tests]
        )
        stage_residuals[is_unsupported | is_implausible] = np.nan
        residuals = stage_residuals[:, ::2]
        self._ceiling = OffsetCeiling(tests, physical, self._points, stage_residuals, beam_cov)

        # The mean of `n_series` series counts as those series would, listed separately.
        series_counts = np.array([test.n_series or 1 for test in tests])
        beam_counts = np.array([test.n_beams or DEFAULT_BEAM_COUNT for test in tests])
        excess_variance = 1 / beam_counts - 1 / (DEFAULT_BEAM_COUNT * series_counts)
        sampling_variance = beam_cov**2 * np.maximum(excess_variance, 0)
        self._rupture = None
        if parameters.rupture:
            self._rupture = RupturePosterior(
                parameters.rupture,
                errors,
                physical,
                residuals,
                sampling_variance,
                series_counts,
                self._compute_kernel(self._points),
            )
            # A loss that rupture explains says nothing about mixes whose fibres pull out.
            residuals = residuals - np.outer(self._rupture.outcomes, errors.rupture_offset[::2])
        is_low = (residuals < LOW_Z_SCORE * prior_sd).any(axis=1)
        self.diagnostics = _build_test_diagnostics(is_unsupported, is_implausible, is_low)

        # A series has less weight if it lies outside the domain, or has few beams.
        assessment = model.domain.assess_inputs(split_columns(physical), len(tests))
        inflation = broadcast(assessment.inflation_factor, len(tests))
        own_fractions = (inflation**2 - CORRELATED_FRACTION) / series_counts
        own_covariance = np.kron(np.diag(own_fractions), errors.within)
        self._condition_on(residuals, own_covariance + np.diag(sampling_variance.repeat(2)))

    def _condition_on(self, residuals: Floats, noise: Floats) -> None:
        """Store the posterior for `residuals` [test, fR1 or fR3] with the covariance `noise`."""
        self._is_tested = np.isfinite(residuals.ravel())
        self._residuals = observed = residuals.ravel()[self._is_tested]
        self._between = self._errors.between
        self._precision = self._compute_precision(noise)
        if len(observed):
            weights = self._precision.sum(axis=0)
            excess = (weights @ observed) ** 2 / weights.sum() / MAX_OFFSET_Z_SCORE**2
            if excess > 1:
                self._between = excess * self._errors.between
                self._precision = self._compute_precision(noise)
        # The conditional scale of a multivariate t, whose mean is the normal's. It never narrows.
        misfit = observed @ self._precision @ observed
        scale = (DEGREES_OF_FREEDOM + misfit) / (DEGREES_OF_FREEDOM + len(observed))
        self._variance_scale = max(float(scale), 1.0)

    def compute_distribution(self, physical: Floats) -> tuple[ErrorDistribution, Floats]:
        """Return the errors and rupture probability of each row of [mix, `PHYSICAL`]."""
        points, rows = np.unique(self._compute_points(physical), axis=0, return_inverse=True)
        covariance = self._compute_covariance(points)
        shape = len(points), 2, len(self._residuals)
        gain = (covariance @ self._precision).reshape(shape)
        remaining = self._between + self._errors.within - gain @ covariance.reshape(shape).mT
        ceilings = self._ceiling.compute_ceilings(points[rows], physical[:, features.DOSAGE])
        probability: Floats = np.zeros(len(physical))
        if self._rupture:
            kernel = self._compute_kernel(points)[rows]
            probability = self._rupture.compute_probability(physical, kernel)
            # The ceilings apply to the central estimate, and the offsets to pull-out.
            ceilings -= self._errors.compute_central_offset(to_column(probability))
        offsets = np.minimum((gain @ self._residuals)[rows], ceilings[:, ::2])
        errors = self._errors.build_distribution(offsets, self._variance_scale * remaining[rows])
        errors.offset[:, 3] = np.minimum(errors.offset[:, 3], ceilings[:, 3])
        return errors, probability

    def _compute_precision(self, noise: Floats) -> Floats:
        covariance = self._compute_covariance(self._points) + noise[:, self._is_tested]
        return np.linalg.inv(covariance[self._is_tested])

    def _compute_points(self, physical: Floats) -> Floats:
        return self._domain.standardise_inputs(physical)[:, : features.DOSAGE] / KERNEL_LENGTH_SD

    def _compute_kernel(self, points: Floats) -> Floats:
        return np.exp(-((points[:, None] - self._points) ** 2).sum(axis=2) / 2)

    def _compute_covariance(self, points: Floats) -> Floats:
        """Return the covariance of these mixes' fR1 and fR3 with each tested strength."""
        kernel = self._compute_kernel(points)
        covariance = np.kron(CORRELATED_FRACTION * kernel, self._errors.within)
        return (covariance + np.tile(self._between, kernel.shape))[:, self._is_tested]


def build_adjustment_diagnostic(fr1_change: float, fr3_change: float) -> Diagnostic:
    """Return the diagnostic for the relative changes that a plant's tests cause."""
    message = f"The plant's tests move fR1 by {fr1_change:+.0%} and fR3 by {fr3_change:+.0%}."
    return build_diagnostic("plant_tests_applied", "info", "plant_tests", message)


def _build_test_diagnostics(*masks: Flags) -> list[Diagnostic]:
    """Return a diagnostic for each test in each mask; the masks follow `TEST_DIAGNOSTICS`."""
    return [
        build_diagnostic(code, "warning", f"plant_tests.{index}", f"plant_tests.{index} {text}")
        for (code, text), mask in zip(TEST_DIAGNOSTICS.items(), masks, strict=True)
        for index in np.flatnonzero(mask)
    ]
