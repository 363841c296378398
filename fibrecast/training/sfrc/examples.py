"""The training examples of a network, and the regression of fR2 and fR4 on fR1 and fR3."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fibrecast.core.arrays import Floats, Labels

# The weights of each stage on fR1 and fR3 under linear interpolation in the crack opening: the
# prior, and the fallback for a table with fewer than `MIN_COMPLETE_CURVES`.
LINEAR_BLEND = np.array([[1, 0], [0.5, 0.5], [0, 1], [-0.5, 1.5]])
LINEAR_BLEND_SD = np.array([0, 0.15, 0, 0.15])
MIN_COMPLETE_CURVES = 5


@dataclass(frozen=True)
class Examples:
    """The rows of one training fold. Column 0 of `inputs` is the reinforcement index."""

    inputs: Floats
    measured: Floats
    groups: Labels
    weights: Floats

    @classmethod
    def from_series(cls, inputs: Floats, measured: Floats, groups: Labels) -> Self:
        """Return real series, each with a weight of 1."""
        return cls(inputs, measured, groups, np.ones(len(groups)))


def fit_blend(measured: Floats) -> tuple[Floats, Floats]:
    """Return each stage's least-squares weights on fR1 and fR3, and its relative residual sd."""
    curves = measured[np.isfinite(measured).all(axis=1)]
    if len(curves) < MIN_COMPLETE_CURVES:
        return LINEAR_BLEND, LINEAR_BLEND_SD
    # fR1 and fR3 are collinear if all curves have one shape; the ridge term then keeps the prior.
    design = curves[:, ::2]
    residuals = curves - design @ LINEAR_BLEND.T
    blend = LINEAR_BLEND + np.linalg.solve(design.T @ design + np.eye(2), design.T @ residuals).T
    return blend, np.sqrt(np.mean((design @ blend.T / curves - 1) ** 2, axis=0))
