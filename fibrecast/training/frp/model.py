"""fibrecast's FRP model: the refitted law, and trees fitted to its residuals."""

from dataclasses import dataclass
from math import ceil, log
from typing import Self

import numpy as np
import xgboost
from optuna.distributions import FloatDistribution, IntDistribution

from fibrecast.core.arrays import Floats
from fibrecast.evaluation.dataset import Dataset
from fibrecast.evaluation.frp.rows import hide_measured_strain
from fibrecast.materials.frp import law
from fibrecast.materials.frp.requests import WrapRequest
from fibrecast.materials.frp.specimens import build_specimen_matrix
from fibrecast.training.frp import laws
from fibrecast.training.frp.boosting import (
    BETA_DISTRIBUTION,
    Hyperparameters,
    fit_booster,
    predict_margins,
    tune_hyperparameters,
)
from fibrecast.training.frp.fibre_evidence import find_supported_fibres
from fibrecast.training.splits import merge_folds, split_grouped

FIXED_HYPERPARAMETERS: Hyperparameters = {
    "base_score": 0.0,
    "tree_method": "exact",
    "monotone_constraints": str(tuple(law.FEATURE_SIGNS.values())),
    "rounds": 40,
    "subsample": 0.5,
    # No leaf moves a gain by more than this times the learning rate.
    "max_delta_step": 0.15,
}
SEARCH_SPACE: dict[str, FloatDistribution | IntDistribution] = {
    "beta": BETA_DISTRIBUTION,
    "max_depth": IntDistribution(1, 3),
    "learning_rate": FloatDistribution(0.02, 0.08, log=True),
    "min_child_weight": FloatDistribution(0.5, 20, log=True),
    "reg_lambda": FloatDistribution(0.1, 30, log=True),
    "colsample_bytree": FloatDistribution(0.5, 1),
}
# The first trial of the search, and the fallback when there are too few laboratories to tune.
DEFAULT_HYPERPARAMETERS: Hyperparameters = {
    "beta": 10.0,
    "max_depth": 2,
    "learning_rate": 0.05,
    "min_child_weight": 3.0,
    "reg_lambda": 3.0,
    "colsample_bytree": 0.8,
}
# The trees see each test several times, jittered by this fraction of each feature's SD. Their
# splits then spread between the tests, which turns one large step into many small ones.
JITTER_SD = 0.3
JITTERED_ROW_COUNT = 400
IS_FIBRE_FEATURE = np.array([name == "usual_efficiency" for name in law.FEATURE_SIGNS])


def _build_features(items: list[WrapRequest]) -> Floats:
    return law.build_features(build_specimen_matrix(items))


def build_scenario_features(data: Dataset[WrapRequest]) -> list[Floats]:
    """Return the features from the coupon strain, and those from the measured strain."""
    return [
        _build_features(data.apply_scenario(hide_measured_strain).items),
        _build_features(data.items),
    ]


def predict_correction(booster: xgboost.Booster, rows: Floats) -> Floats:
    """Return the factor on the law's gain, by the native trees."""
    limit = log(law.MAX_CORRECTION)
    return np.exp(np.clip(predict_margins(booster, rows), -limit, limit))


@dataclass(frozen=True)
class ResidualProblem:
    """A law refitted on some tests, and the regression that is left for the trees."""

    constants: Floats
    rows: Floats
    target: Floats
    weight: Floats

    @classmethod
    def from_dataset(cls, data: Dataset[WrapRequest], seed: int) -> Self:
        """The error in ln(ratio), linearised about the law, is a weighted square in the margin."""
        scenario_features = build_scenario_features(data)
        fibres = np.array([item.fibre_type for item in data.items])
        is_supported = np.isin(fibres, find_supported_fibres(data))
        campaigns = np.strings.add(fibres, data.groups)
        constants = laws.fit_law(scenario_features, data.measured, campaigns, is_supported)
        copy_count = ceil(JITTERED_ROW_COUNT / (len(scenario_features) * len(data)))
        rows = np.concatenate(scenario_features * copy_count)
        repeats = len(rows) // len(data), 1
        gain = law.compute_gains(rows, constants)
        slope = gain / (1 + gain)
        target = (np.log(np.tile(data.measured, repeats)) - np.log1p(gain)) / slope
        _, indices, sizes = np.unique(data.groups, return_inverse=True, return_counts=True)
        # A laboratory's weight is the square root of its series count; the mean weight is 1.
        weight = slope**2 * np.tile((is_supported / np.sqrt(sizes[indices]))[:, None], repeats)
        weight *= np.isfinite(target) * len(data) / weight.sum(axis=0)
        noise = np.random.default_rng(seed).normal(0, JITTER_SD * rows.std(axis=0), rows.shape)
        return cls(constants, rows + noise, np.nan_to_num(target), weight)

    def fit_trees(
        self, column: int, hyperparameters: Hyperparameters, seed: int
    ) -> xgboost.Booster:
        """Fit one ratio's trees. The law is a margin of 0, so β shrinks towards it."""
        target, weight = self.target[:, column], self.weight[:, column]
        # The Hessian grows with β, which would otherwise weaken these two regularisers.
        scaled = {
            k: hyperparameters[k] * (1 + hyperparameters["beta"])
            for k in ("min_child_weight", "reg_lambda")
        }
        # The trees must not split on the fibre: they cannot separate it from a laboratory.
        features = np.where(IS_FIBRE_FEATURE, 0, self.rows)
        merged = FIXED_HYPERPARAMETERS | hyperparameters | scaled
        return fit_booster(features, target, 0 * target, weight, merged, seed)


class InnerValidation:
    """Folds of whole laboratories, each with its law already refitted."""

    def __init__(self, data: Dataset[WrapRequest], fold_count: int, seed: int) -> None:
        self._data, self._seed = data, seed
        self._folds = split_grouped(data.groups, fold_count)
        self._problems = [
            ResidualProblem.from_dataset(data.take(~held), seed) for held in self._folds
        ]
        self._scenario_features = build_scenario_features(data)

    def predict(self, column: int, hyperparameters: Hyperparameters) -> Floats:
        """Predict one ratio of each series without its laboratory, in a column per scenario."""
        fold_ratios: list[Floats] = []
        for held, problem in zip(self._folds, self._problems, strict=True):
            booster = problem.fit_trees(column, hyperparameters, self._seed)
            rows = np.concatenate([features[held] for features in self._scenario_features])
            gain = law.compute_gains(rows, problem.constants)[:, column]
            gain *= predict_correction(booster, rows)
            fold_ratios.append(1 + gain.reshape(len(self._scenario_features), -1).T)
        return merge_folds(self._folds, fold_ratios)

    def tune(self, column: int, trial_count: int) -> Hyperparameters:
        """Return the hyperparameters with the minimum penalised held-out error."""
        measured = self._data.measured[:, [column]]
        if np.isnan(measured).all():
            return DEFAULT_HYPERPARAMETERS

        def compute_loss(hyperparameters: Hyperparameters) -> float:
            # The best of many trials is optimistic, more so with few laboratories and a small β.
            penalty = 1 / (self._data.laboratory_count * (1 + hyperparameters["beta"]))
            error = self.predict(column, hyperparameters) - measured
            return float(np.nanmean(error**2) * (1 + penalty))

        return tune_hyperparameters(
            SEARCH_SPACE, DEFAULT_HYPERPARAMETERS, compute_loss, trial_count, self._seed
        )
