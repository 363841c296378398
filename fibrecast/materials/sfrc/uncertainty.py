"""The joint error of fR1 and fR3 for a series in an unseen laboratory.

An error is 2·(√(test / prediction) − 1). That is ln(test / prediction) for small errors, but gives
equal tails: real series fall far short of a prediction more often than they far exceed it. It is
a laboratory's offset plus the series' own error, both bivariate normal. Too few laboratories
report fR2 and fR4, so their errors are blends of those two. This is the error for fibres that
pull out; `rupture` adds a second component.
"""

from collections.abc import Mapping, Sequence
from math import log, pi
from typing import Any, NamedTuple

import numpy as np

from fibrecast.core.arrays import Floats, Numbers
from fibrecast.core.elementwise import (
    Column,
    add_columns,
    asin,
    erfc,
    exp,
    maximum,
    minimum,
    sin,
    sqrt,
)
from fibrecast.core.variance import Z_90, VarianceComponents
from fibrecast.materials.sfrc.parameters import SfrcParameters
from fibrecast.materials.sfrc.rupture import compute_interval_quantiles, compute_transition

DEFAULT_BEAM_COV = 0.20
MAX_CORRELATION = 0.95
# The quadrature of `compute_bivariate_cdf` loses accuracy above this.
MAX_FR4_CORRELATION = 0.99
# The key of the variance of fR3's error minus fR1's, from which their correlation follows.
DIFFERENCE = "fr3_less_fr1"

ROOT_HALF = sqrt(0.5)
_NODES, _WEIGHTS = np.array(np.polynomial.legendre.leggauss(6)).tolist()


def compute_error(ratio: Numbers) -> Numbers:
    """Return the error of a test that is `ratio` times the prediction."""
    return 2 * sqrt(ratio) - 2


def compute_ratio(error: Numbers) -> Numbers:
    """Return the inverse of `compute_error`."""
    root: Any = 1 + 0.5 * error
    root = maximum(root, 0.0)
    return root * root


class ErrorDistribution(NamedTuple):
    """Log offsets and standard errors indexed [mix, stage], and each fR1–fR3 correlation."""

    offset: Floats
    sd: Floats
    correlation: Floats


class ErrorModel:
    """The covariances of the errors of fR1 and fR3, and each stage's blend of the two."""

    def __init__(
        self, variance_components: Mapping[str, VarianceComponents], parameters: SfrcParameters
    ) -> None:
        parts = [variance_components[name] for name in ("fr1_mpa", "fr3_mpa", DIFFERENCE)]
        self.between = _build_covariance(*(part.between_sd for part in parts))
        self.within = _build_covariance(*(part.within_sd for part in parts))
        self.blend, self._blend_sd = np.array(parameters.blend), np.array(parameters.blend_sd)
        self._fr3_weights: list[float] = self.blend[:, 1].tolist()
        retention = parameters.rupture.retention if parameters.rupture else 1.0
        # What rupture subtracts from the error of fR3, and adds to the logarithm of each stage.
        self.rupture_error = -compute_error(retention)
        self.rupture_offset = log(retention) * self.blend[:, 1]
        self.prior = self.build_distribution(np.zeros((1, 2)), (self.between + self.within)[None])

    def build_distribution(self, offset: Floats, covariance: Floats) -> ErrorDistribution:
        """Return all four stages, from each mix's mean and covariance for fR1 and fR3."""
        variance = np.vecdot(self.blend @ covariance, self.blend) + self._blend_sd**2
        correlation = covariance[:, 0, 1] / np.sqrt(covariance[:, 0, 0] * covariance[:, 1, 1])
        return ErrorDistribution(offset @ self.blend.T, np.sqrt(variance), correlation)

    def compute_central_offset(self, rupture_probability: Column) -> Floats:
        """Return the log offset [mix, stage] of the central estimate from that of pull-out."""
        return np.outer(compute_transition(rupture_probability), self.rupture_offset)

    def compute_interval(
        self, pull_out_mpa: Sequence[Column], sd: Sequence[Column], rupture_probability: Column
    ) -> tuple[list[Column], list[Column]]:
        """Return the lower and the upper end of each stage's 90% interval."""
        lower_shift = upper_shift = 0.0
        if self.rupture_error:
            separation_sd = self.rupture_error / sd[2]
            lower, upper = compute_interval_quantiles(rupture_probability, separation_sd)
            lower_shift, upper_shift = (lower + Z_90) * sd[2], (upper - Z_90) * sd[2]

        def compute_end(z_score: float, fr3_shift: Column) -> list[Column]:
            return [
                value * compute_ratio(z_score * stage_sd + fr3_shift * weight)
                for value, stage_sd, weight in zip(pull_out_mpa, sd, self._fr3_weights, strict=True)
            ]

        return compute_end(-Z_90, lower_shift), compute_end(Z_90, upper_shift)

    def compute_fr4_correlations(
        self, sd: Sequence[Column], correlation: Column
    ) -> tuple[Column, Column]:
        """Return the correlations of fR4's error with those of fR1 and fR3."""
        fr1_sd, _, fr3_sd, fr4_sd = sd
        fr1_weight, fr3_weight = self.blend[3].tolist()
        on_fr1, on_fr3 = fr1_weight * fr1_sd / fr4_sd, fr3_weight * fr3_sd / fr4_sd
        return (
            minimum(on_fr1 + correlation * on_fr3, MAX_FR4_CORRELATION),
            minimum(correlation * on_fr1 + on_fr3, MAX_FR4_CORRELATION),
        )


def compute_normal_cdf(z: Column) -> Column:
    """Return P(Z ≤ z) for a standard normal."""
    return 0.5 * erfc(-ROOT_HALF * z)


def compute_bivariate_cdf(first: Column, second: Column, correlation: Column) -> Column:
    """Return P(X ≤ first and Y ≤ second) for standard normals, by Sheppard's integral.

    SciPy's takes longer than a whole request, and importing it slows every command's start.
    """
    product, squares = first * second, first * first + second * second
    integral = add_columns(
        weight * exp(on_product * product - on_squares * squares)
        for weight, on_product, on_squares in _build_quadrature_terms(correlation)
    )
    return compute_normal_cdf(first) * compute_normal_cdf(second) + integral


def compute_trivariate_bound(
    limits: tuple[Column, Column, Column], correlations: tuple[Column, Column, Column]
) -> Column:
    """Return Hunter's lower bound on P(X ≤ x, Y ≤ y and Z ≤ z) for standard normals.

    `correlations` are those of XY, XZ and YZ. The bound is exact if any limit is infinite, and
    nearly exact if two of the variables are strongly correlated, as fR3 and fR4 are.
    """
    x, y, z = limits
    xy, xz, yz = map(compute_bivariate_cdf, (x, x, y), (y, z, z), correlations, strict=True)
    return maximum(
        maximum(xy + xz - compute_normal_cdf(x), xy + yz - compute_normal_cdf(y)),
        maximum(xz + yz - compute_normal_cdf(z), 0.0),
    )


def _build_quadrature_terms(correlation: Column) -> list[tuple[Column, Column, Column]]:
    max_angle, terms = asin(correlation), []
    for node, weight in zip(_NODES, _WEIGHTS, strict=True):
        sine = sin(max_angle * (node + 1) / 2)
        cosine_squared = 1 - sine * sine
        terms.append((weight * max_angle / (4 * pi), sine / cosine_squared, 0.5 / cosine_squared))
    return terms


def _build_covariance(first_sd: float, third_sd: float, difference_sd: float) -> Floats:
    first_sd, third_sd = max(first_sd, 1e-3), max(third_sd, 1e-3)
    limit = MAX_CORRELATION * first_sd * third_sd
    shared = np.clip((first_sd**2 + third_sd**2 - difference_sd**2) / 2, -limit, limit)
    return np.array([[first_sd**2, shared], [shared, third_sd**2]])
