"""The source paper's XGBoost and random forest, as baselines."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from optuna.distributions import BaseDistribution, FloatDistribution, IntDistribution
from sklearn.ensemble import RandomForestRegressor

from fibrecast.core.arrays import Flags, Floats, Labels
from fibrecast.evaluation.dataset import Dataset
from fibrecast.evaluation.frp.formulas import predict_lam_teng
from fibrecast.evaluation.protocol import PredictFunction
from fibrecast.materials.frp.requests import WrapRequest
from fibrecast.materials.frp.specimens import build_specimen_matrix, build_wrap, get_column_indices
from fibrecast.training.frp.boosting import (
    BETA_DISTRIBUTION,
    Hyperparameters,
    fit_booster,
    predict_margins,
    tune_hyperparameters,
)
from fibrecast.training.splits import merge_folds, split_grouped
from fibrecast.training.trainer import Baseline

Regression = Callable[[Floats], Floats]


class Learner(NamedTuple):
    """`fit` takes features, a measured ratio, the law's value of it, hyperparameters and a seed."""

    fit: Callable[[Floats, Floats, Floats, Hyperparameters, int], Regression]
    # The number of trees.
    defaults: Hyperparameters
    space: Mapping[str, BaseDistribution]


def _fit_xgboost(
    features: Floats, ratio: Floats, law: Floats, hyperparameters: Hyperparameters, seed: int
) -> Regression:
    start = {"base_score": float(ratio.mean())}
    return partial(
        predict_margins,
        fit_booster(features, ratio, law, np.ones(len(features)), hyperparameters | start, seed),
    )


def _fit_forest(
    features: Floats, ratio: Floats, law: Floats, hyperparameters: Hyperparameters, seed: int
) -> Regression:
    native = dict(hyperparameters)
    beta = native.pop("beta")
    # This target has the same minimum as the physics-informed loss.
    target = (ratio + beta * law) / (1 + beta)
    return RandomForestRegressor(**native, random_state=seed).fit(features, target).predict


LEARNERS = {
    "XGBoost": Learner(
        _fit_xgboost,
        {"rounds": 100},
        {
            "rounds": IntDistribution(30, 200, log=True),
            "max_depth": IntDistribution(2, 6),
            "learning_rate": FloatDistribution(0.03, 0.3, log=True),
            "gamma": FloatDistribution(1e-4, 1, log=True),
            "reg_alpha": FloatDistribution(1e-3, 1, log=True),
            "reg_lambda": FloatDistribution(0.1, 10, log=True),
            "min_child_weight": FloatDistribution(1, 8, log=True),
            "subsample": FloatDistribution(0.5, 1),
            "colsample_bytree": FloatDistribution(0.5, 1),
        },
    ),
    "Random forest": Learner(
        _fit_forest,
        {"n_estimators": 100},
        {
            "n_estimators": IntDistribution(20, 100, log=True),
            "max_depth": IntDistribution(2, 12),
            "max_features": FloatDistribution(0.3, 1),
        },
    ),
}
TUNING_FOLDS = 5
SPECIMEN_COLUMNS = get_column_indices(
    "slenderness", "fco_mpa", "eco", "hoop_strain", "pressure_mpa"
)


def build_baselines(trial_count: int, *, quick: bool) -> list[Baseline[WrapRequest]]:
    """Return each learner with its defaults, tuned, and tuned with the physics-informed loss."""
    baselines: list[Baseline[WrapRequest]] = []
    for name, learner in LEARNERS.items():
        if quick:
            learner, trial_count = learner._replace(defaults=dict.fromkeys(learner.defaults, 10)), 1
        informed = learner._replace(space={**learner.space, "beta": BETA_DISTRIBUTION})
        baselines += [
            Baseline(
                f"{name}, plain", partial(_fit_learner, learner, 0), "The library's defaults."
            ),
            Baseline(
                f"{name}, tuned",
                partial(_fit_learner, learner, trial_count),
                "A Bayesian search on folds grouped by laboratory, inside the fold.",
                slow=True,
            ),
            Baseline(
                f"{name}, physics-informed",
                partial(_fit_learner, informed, trial_count),
                "Tuned likewise, with a penalty of weight β for departing from Lam & Teng, who "
                "fitted their formula to the bundled table's LT rows.",
                slow=True,
            ),
        ]
    return baselines


def _build_features(items: Sequence[WrapRequest]) -> Floats:
    """Return the source paper's inputs: geometry, concrete, FRP and the pressure."""
    return np.hstack(
        [
            np.array([build_wrap(item) for item in items]),
            build_specimen_matrix(items)[:, SPECIMEN_COLUMNS],
        ]
    )


def _fit_learner(
    learner: Learner, trial_count: int, data: Dataset[WrapRequest], seed: int
) -> PredictFunction[WrapRequest]:
    features, laws = _build_features(data.items), predict_lam_teng(data.items)
    regressions = []
    for ratio, law in zip(data.measured.T, laws.T, strict=True):
        known = np.isfinite(ratio)
        tests = features[known], ratio[known], law[known], data.groups[known]
        regressions.append(
            _fit_ratio(learner, trial_count, seed, *tests) if known.any() else _predict_nan
        )

    def predict(items: Sequence[WrapRequest]) -> Floats:
        features = _build_features(items)
        return np.array([regression(features) for regression in regressions], dtype=float).T

    return predict


def _fit_ratio(
    learner: Learner,
    trial_count: int,
    seed: int,
    features: Floats,
    ratio: Floats,
    law: Floats,
    groups: Labels,
) -> Regression:
    folds = split_grouped(groups, TUNING_FOLDS)

    def fit_subset(mask: Flags | slice, hyperparameters: Hyperparameters) -> Regression:
        return learner.fit(
            features[mask], ratio[mask], law[mask], {"beta": 0} | hyperparameters, seed
        )

    def compute_loss(hyperparameters: Hyperparameters) -> float:
        predicted = merge_folds(
            folds, [fit_subset(~held, hyperparameters)(features[held]) for held in folds]
        )
        return float(np.mean((predicted - ratio) ** 2))

    tuned = (
        tune_hyperparameters(learner.space, {}, compute_loss, trial_count, seed)
        if trial_count and folds
        else learner.defaults
    )
    return fit_subset(slice(None), tuned)


def _predict_nan(features: Floats) -> Floats:
    return np.full(len(features), np.nan)
