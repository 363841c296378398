"""The model of fibres that pull out: the network, with any effects of the concrete type."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fibrecast.core.arrays import Floats
from fibrecast.evaluation.dataset import Dataset
from fibrecast.materials.sfrc import features
from fibrecast.materials.sfrc.requests import MixRequest
from fibrecast.training.sfrc.concrete_types import fit_type_effects
from fibrecast.training.sfrc.examples import Examples, fit_blend
from fibrecast.training.sfrc.fitting import Network, fit_network

type Augmentation = Callable[[Examples, np.random.Generator], Examples]


@dataclass(frozen=True)
class PullOutModel:
    """Maps requests to fR1…fR4 in MPa. The other fields are those of `SfrcParameters`."""

    network: Network
    # Each stage's weights on the relative errors of fR1 and fR3, which sum to 1.
    error_blend: Floats
    blend_sd: Floats
    type_effects: dict[str, tuple[float, float]]

    def __call__(self, items: Sequence[MixRequest]) -> Floats:
        return self.network(self.build_inputs(items))

    def build_inputs(self, items: Sequence[MixRequest]) -> Floats:
        """Return the network's inputs, with the effect of each concrete type as its offsets."""
        inputs = features.build_network_inputs(features.build_physical_matrix(items))
        effects = features.look_up_type_effects(self.type_effects, items)
        inputs[:, features.OFFSETS] = effects @ self.error_blend.T
        return inputs


def fit_pull_out(
    data: Dataset[MixRequest], seed: int, max_iterations: int, augment: Augmentation | None = None
) -> PullOutModel:
    """Fit the network, and fit it again with the type effects if its residuals support any."""
    blend, blend_sd = fit_blend(data.measured)

    def fit_weights(inputs: Floats) -> Network:
        examples = Examples.from_series(inputs, data.measured, data.groups)
        if augment:
            examples = augment(examples, np.random.default_rng(seed))
        return fit_network(examples, blend, seed, max_iterations)

    inputs = features.build_network_inputs(features.build_physical_matrix(data.items))
    network = fit_weights(inputs)
    types = np.array([item.concrete_type or "" for item in data.items])
    covariates = np.column_stack([np.log(inputs[:, 0]), inputs[:, -len(features.BACKBONE) :]])
    log_residuals = np.log(data.measured / network(inputs))[:, ::2]
    effects = fit_type_effects(types, data.groups, covariates, log_residuals)
    model = PullOutModel(network, blend / blend.sum(axis=1, keepdims=True), blend_sd, effects)
    return replace(model, network=fit_weights(model.build_inputs(data.items))) if effects else model
