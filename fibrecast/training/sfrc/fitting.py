"""Fit the HardPINN: a masked, robust loss with Gaussian priors, minimised by L-BFGS.

A few hundred series fit in one batch, so a quasi-Newton method needs no learning rate, early
stopping or validation split.
"""

import tempfile
from collections.abc import Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cache
from io import StringIO
from pathlib import Path

import numpy as np
from scipy.optimize import Bounds, minimize

from fibrecast.core.arrays import Floats
from fibrecast.materials.sfrc.features import BACKBONE, OFFSETS, WIDTH
from fibrecast.storage.manifest import GRAPH
from fibrecast.training.sfrc.backend import keras, tf
from fibrecast.training.sfrc.examples import Examples
from fibrecast.training.sfrc.network import build_hard_pinn

KERAS_FILE = "model.keras"

# The error at which the loss changes from quadratic to linear.
ERROR_SD_MPA = 0.85
# The prior sd of a laboratory's random effects, which keep a large study from setting the slopes.
LABORATORY_SD = 0.05
# One effect is common to all stages, and the other grows with the crack opening.
LABORATORY_EFFECTS = ((1, 1, 1, 1), (0, 0.6, 1, 1.2))
# The sd, relative to fR1, of an unmeasured fR2 or fR4 about its blend of fR1 and fR3.
BLEND_SD = 0.1
# fR2 and fR4 are strongly correlated with the other two stages.
STAGE_WEIGHTS = (1, 0.25, 1, 0.25)
# Prior standard deviations of the weights, by the prefix of their path.
PRIOR_SD = {
    "skip/kernel": 0.3,
    "skip/bias": 1.0,
    "hidden": 1.0,
    "head": 0.02,
    "dosage": 1.5,
    "step": 0.5,
}
# A feature is clipped at this fraction of its training range beyond either end.
CLIP_MARGIN = 0.25


@dataclass(frozen=True)
class Network:
    """Fitted weights, evaluated on the process's shared traced graph."""

    trainable: list[Floats]
    non_trainable: list[Floats]

    def __call__(self, inputs: Floats) -> Floats:
        return _get_traced_model().forward(self.trainable, self.non_trainable, inputs).numpy()

    def build_keras_model(self) -> keras.Model:
        """Return a new Keras model with these weights."""
        model = build_hard_pinn()
        variables = model.trainable_variables + model.non_trainable_variables
        for variable, value in zip(variables, self.trainable + self.non_trainable, strict=True):
            variable.assign(value)
        return model

    def export_files(self) -> dict[str, bytes]:
        """Return the ONNX graph and the Keras file, by file name."""
        model = self.build_keras_model()
        model(np.zeros((1, WIDTH), np.float32))
        with tempfile.TemporaryDirectory() as directory, redirect_stdout(StringIO()):
            model.save(Path(directory, KERAS_FILE))
            model.export(str(Path(directory, GRAPH)), format="onnx", verbose=False)
            return {name: Path(directory, name).read_bytes() for name in (GRAPH, KERAS_FILE)}


def fit_network(
    examples: Examples,
    blend: Floats,
    seed: int,
    max_iterations: int,
) -> Network:
    """Return the maximum a posteriori weights. `blend` weights each stage on fR1 and fR3."""
    traced = _get_traced_model()
    features = examples.inputs[:, -len(BACKBONE) :]
    low, high = features.min(axis=0), features.max(axis=0)
    margin = CLIP_MARGIN * (high - low)
    non_trainable = [low - margin, high + margin, features.mean(axis=0)]
    prior_sd = traced.expand_by_path(PRIOR_SD)
    laboratories, laboratory_indices = np.unique(examples.groups, return_inverse=True)
    constants = [
        tf.constant(array, tf.float32)
        for array in (
            examples.inputs,
            np.nan_to_num(examples.measured),
            np.isfinite(examples.measured),
            examples.weights,
            np.eye(len(laboratories))[laboratory_indices],
            blend,
            prior_sd,
            non_trainable,
        )
    ]

    def evaluate_objective(unknowns: Floats) -> tuple[float, Floats]:
        loss, gradient = traced.loss(tf.constant(unknowns, tf.float32), *constants)
        return float(loss), gradient.numpy().astype(float)

    # The unknowns are in prior standard deviations: the weights, then two for each laboratory.
    weight_count = len(prior_sd)
    initial = np.zeros(weight_count + 2 * len(laboratories))
    noise = np.random.default_rng(seed).normal(size=weight_count)
    initial[:weight_count] = noise * traced.expand_by_path({"hidden": 0.5, "head": 0.1})
    lower_bounds = np.full(len(initial), -np.inf)
    lower_bounds[traced.hook_slope_indices] = 0
    optimum = minimize(
        evaluate_objective,
        initial,
        jac=True,
        method="L-BFGS-B",
        bounds=Bounds(lower_bounds),
        options={"maxiter": max_iterations, "maxcor": 40, "ftol": 1e-6},
    ).x
    weights = traced.unflatten(np.float32(traced.prior_mean + prior_sd * optimum[:weight_count]))
    return Network([tensor.numpy() for tensor in weights], non_trainable)


class _TracedModel:
    """The model as pure functions of its weights, traced once for any number of rows."""

    def __init__(self) -> None:
        self.model = build_hard_pinn()
        self.variables = self.model.trainable_variables
        self.sizes = [int(np.prod(variable.shape)) for variable in self.variables]
        initial = np.concatenate([variable.numpy().ravel() for variable in self.variables])
        self.prior_mean = initial * self.expand_by_path({"dosage": 1, "step": 1})
        # Hooks and wire strength are confounded in the tests, so an unconstrained fit can give
        # hooks a negative effect. These weights have a lower bound of 0.
        linear_indices = np.flatnonzero(self.expand_by_path({"skip/kernel": 1}))
        self.hook_slope_indices = linear_indices.reshape(len(BACKBONE), -1)[BACKBONE.index("hooks")]
        self.forward = tf.function(self._run_forward, reduce_retracing=True)
        shapes = [[None] * rank for rank in (1, 2, 2, 2, 1, 2, 2, 1, 2)]
        specifications = [tf.TensorSpec(shape) for shape in shapes]
        specifications[1] = tf.TensorSpec([None, WIDTH])
        self.loss = tf.function(self._compute_loss, specifications)

    def expand_by_path(self, by_prefix: Mapping[str, float]) -> Floats:
        """Return one value for each weight, by the prefix of its variable's path; by default 0."""
        values = [
            next((value for key, value in by_prefix.items() if variable.path.startswith(key)), 0.0)
            for variable in self.variables
        ]
        return np.repeat(values, self.sizes)

    def unflatten(self, flat: tf.Tensor) -> list[tf.Tensor]:
        """Return one tensor for each trainable variable."""
        parts = zip(tf.split(flat, self.sizes), self.variables, strict=True)
        return [tf.reshape(part, variable.shape) for part, variable in parts]

    def _run_forward(
        self, trainable: list[tf.Tensor], non_trainable: list[tf.Tensor], inputs: tf.Tensor
    ) -> tf.Tensor:
        return self.model.stateless_call(trainable, non_trainable, inputs)[0]

    def _compute_loss(
        self, unknowns: tf.Tensor, *constants: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        inputs, measured, mask, row_weights, membership, blend, prior_sd, limits = constants
        weight_count = sum(self.sizes)
        non_trainable = tf.unstack(tf.reshape(limits, (3, len(BACKBONE))))
        with tf.GradientTape() as tape:
            tape.watch(unknowns)
            weights = self.unflatten(self.prior_mean + prior_sd * unknowns[:weight_count])
            effects = LABORATORY_SD * tf.reshape(unknowns[weight_count:], (-1, 2))
            offsets = membership @ effects @ tf.constant(LABORATORY_EFFECTS)
            offsets = tf.pad(offsets, [[0, 0], [OFFSETS.start, WIDTH - OFFSETS.stop]])
            predicted = self._run_forward(weights, non_trainable, inputs + offsets)
            error = (predicted - measured) / ERROR_SD_MPA
            blended = predicted[:, ::2] @ tf.transpose(blend)
            blend_error = (predicted - blended) / (predicted[:, :1] * BLEND_SD)
            # Pseudo-Huber for a measured stage; a penalty towards its blend for the others.
            terms = mask * (tf.sqrt(1 + error**2) - 1) + (1 - mask) * blend_error**2 / 2
            loss = tf.reduce_sum(row_weights[:, None] * terms * tf.constant(STAGE_WEIGHTS))
            loss += tf.reduce_sum(unknowns**2) / 2
        return loss, tf.convert_to_tensor(tape.gradient(loss, unknowns))


@cache
def _get_traced_model() -> _TracedModel:
    return _TracedModel()
