"""XGBoost under the physics-informed loss, and the Bayesian search for its hyperparameters."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import optuna
import xgboost
from optuna.distributions import BaseDistribution, FloatDistribution

from fibrecast.core.arrays import Floats

# `rounds` and `beta`, and any of XGBoost's own parameters.
Hyperparameters = dict[str, Any]
Objective = Callable[[Floats, xgboost.DMatrix], tuple[Floats, Floats]]

BETA_DISTRIBUTION = FloatDistribution(0.1, 100, log=True)


def build_physics_objective(target: Floats, law: Floats, weight: Floats, beta: float) -> Objective:
    """Return ½ weight × [(output − target)² + β (output − law)²], as gradient and Hessian."""
    hessian, offset = weight * (1 + beta), weight * (target + beta * law)
    return lambda output, _: (hessian * output - offset, hessian)


def fit_booster(
    features: Floats,
    target: Floats,
    law: Floats,
    weight: Floats,
    hyperparameters: Hyperparameters,
    seed: int,
) -> xgboost.Booster:
    """Fit trees under the physics-informed objective.

    `hyperparameters` must set `base_score`: XGBoost cannot estimate it for a custom objective.
    """
    native = {**hyperparameters, "seed": seed, "nthread": 1, "disable_default_eval_metric": True}
    rounds, beta = native.pop("rounds"), native.pop("beta")
    objective = build_physics_objective(target, law, weight, beta)
    matrix = xgboost.DMatrix(features, nthread=1)
    booster = xgboost.Booster(native, [matrix])
    for index in range(rounds):
        booster.update(matrix, index, objective)
    return booster


def predict_margins(booster: xgboost.Booster, features: Floats) -> Floats:
    """Return the sum of the trees and the base score."""
    return np.asarray(booster.inplace_predict(features, predict_type="margin"))


def tune_hyperparameters(
    space: Mapping[str, BaseDistribution],
    initial: Hyperparameters,
    compute_loss: Callable[[Hyperparameters], float],
    trial_count: int,
    seed: int,
) -> Hyperparameters:
    """Return the best of `trial_count` trials of Optuna's tree-structured Parzen estimator."""
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=max(trial_count // 3, 1))
    study = optuna.create_study(sampler=sampler)
    study.enqueue_trial(initial)
    for _ in range(trial_count):
        trial = study.ask(dict(space))
        study.tell(trial, compute_loss(trial.params))
    return study.best_params
