"""The HardPINN. Its constraints hold by construction, for any weights.

The backbone does not depend on the dosage, and outputs z1…z4. With v = Vf / 0.5%,

    fR1 = 5 MPa · exp(z1) · Σ softplus(w_k) · φ_k(v)   φ = v, 2v/(1 + v), 2v³/(1 + v³)
    fRi = f + β · tanh((exp(z_i) − 1) · f / β)         f is the previous stage

Each φ_k is increasing and 0 at 0; the last starts slowly and the last two saturate. The second line
has slope 1 + (exp(z_i) − 1) · sech²(…) > 0 in f, and is 0 where f is. So every stage is 0 without
fibre, increasing in the dosage, non-negative, and within β of the previous stage.

Stored `model.keras` files record this module's path, its layer classes and their arguments.
"""

import numpy as np

from fibrecast.materials.sfrc.features import BACKBONE, OFFSETS, WIDTH
from fibrecast.training.sfrc.backend import keras, ops, tf

HIDDEN_UNITS = 16
# The reinforcement index of Vf = 0.5% at the aspect ratio of 65 on which the features are centred.
REFERENCE_INDEX = 32.5
REFERENCE_FR1_MPA = 5.0
# The prior of d ln fR1 / d ln λ. It also applies beyond the range in which features are clipped.
ASPECT_RATIO_EXPONENT = 0.7
HILL_EXPONENT = 3.0
INITIAL_STEP_BOUND_MPA = 5.0
# Clipping z keeps exp finite, and keeps rounding from taking a stage below 0.
Z_LIMIT = 4.0

_LN_ASPECT_RATIO = OFFSETS.stop + BACKBONE.index("ln aspect ratio")

serializable = keras.saving.register_keras_serializable("fibrecast")


def invert_softplus(value: float) -> float:
    """Return the raw weight whose softplus is `value`."""
    return float(np.log(np.expm1(value)))


@serializable
class NonNegDense(keras.layers.Layer):  # type: ignore[misc]
    """A dense layer without bias, whose weights are softplus(raw)."""

    def __init__(self, units: int = 1, **kwargs: object) -> None:
        super().__init__(**kwargs)
        self.units = units

    def build(self, shape: tuple[int, ...]) -> None:
        initializer = keras.initializers.Constant(invert_softplus(1 / shape[-1]))
        self.raw = self.add_weight(
            name="raw", shape=(shape[-1], self.units), initializer=initializer
        )

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        return ops.matmul(inputs, ops.softplus(self.raw))


@serializable
class BetaTanh(keras.layers.Layer):  # type: ignore[misc]
    """β · tanh(x / β), or β · tanh(x) as published if not `unit_slope`. β is trainable and > 0."""

    def __init__(self, *, unit_slope: bool = True, **kwargs: object) -> None:
        super().__init__(**kwargs)
        self.unit_slope = unit_slope
        initializer = keras.initializers.Constant(invert_softplus(INITIAL_STEP_BOUND_MPA))
        self.raw = self.add_weight(name="raw", shape=(), initializer=initializer)

    @property
    def beta(self) -> tf.Tensor:
        """The bound on the difference between consecutive stages, in MPa."""
        return ops.softplus(self.raw) + 1e-3

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        beta = self.beta
        return beta * ops.tanh(inputs / beta if self.unit_slope else inputs)


@serializable
class StageRecursion(BetaTanh):
    """fR1…fR4 in MPa, from fR1 / `REFERENCE_FR1_MPA` and exp(z) − 1 of the three later stages.

    The recursion runs in units of β, which saves two graph nodes for each stage.
    """

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        first, *changes = inputs
        stages = [first * (REFERENCE_FR1_MPA / self.beta)]
        for change in changes:
            stages.append(stages[-1] + ops.tanh(change * stages[-1]))
        return ops.concatenate(stages, axis=1) * self.beta


@serializable
class Confine(keras.layers.Layer):  # type: ignore[misc]
    """Fitted preprocessing: clip each feature to [`low`, `high`] and subtract `centre`.

    A feature that is constant in training becomes 0, so its untrained weights have no effect.
    """

    def build(self, shape: tuple[int, ...]) -> None:
        self.low, self.high, self.centre = (
            self.add_weight(name=name, shape=shape[-1:], initializer="zeros", trainable=False)
            for name in ("low", "high", "centre")
        )

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        return ops.minimum(ops.maximum(inputs, self.low), self.high) - self.centre


def build_hard_pinn() -> keras.Model:
    """Return the untrained model, from `features.build_network_inputs` to fR1…fR4 in MPa."""
    inputs = keras.Input((WIDTH,), name="features")
    backbone_inputs = Confine(name="confine")(inputs[:, -len(BACKBONE) :])
    hidden = keras.layers.Dense(HIDDEN_UNITS, "tanh", name="hidden")(backbone_inputs)
    z = keras.layers.Dense(4, name="skip")(backbone_inputs)
    z += keras.layers.Dense(4, use_bias=False, name="head")(hidden)

    # The fixed linear terms, as one product. Each z is relative to the previous stage, so the
    # offsets enter as differences.
    fixed_kernel = np.zeros((WIDTH, 4), np.float32)
    fixed_kernel[OFFSETS] = np.eye(4) - np.eye(4, k=1)
    fixed_kernel[_LN_ASPECT_RATIO, 0] = ASPECT_RATIO_EXPONENT
    z += ops.matmul(inputs, fixed_kernel)
    factors = ops.exp(ops.clip(z, -Z_LIMIT, Z_LIMIT)) - np.array([[0, 1, 1, 1]], np.float32)
    level, *changes = ops.split(factors, 4, axis=1)

    index = ops.matmul(inputs, np.eye(WIDTH, 1, dtype=np.float32) / REFERENCE_INDEX)
    volume = index / ops.exp(inputs[:, _LN_ASPECT_RATIO : _LN_ASPECT_RATIO + 1])
    powers = ops.concatenate([volume, ops.power(volume, HILL_EXPONENT)], axis=1)
    # This form of 2x/(1 + x) is monotone after rounding too.
    basis = ops.concatenate([volume, 2 - 2 / (1 + powers)], axis=1)
    stages = StageRecursion(name="step")([level * NonNegDense(name="dosage")(basis), *changes])
    return keras.Model(inputs, stages, name="hard_pinn")
