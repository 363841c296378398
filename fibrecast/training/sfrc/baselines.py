"""Regression baselines on the source paper's inputs."""

from collections.abc import Callable, Sequence

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from fibrecast.core.arrays import Floats
from fibrecast.evaluation.dataset import Dataset
from fibrecast.evaluation.protocol import PredictFunction
from fibrecast.materials.sfrc import features
from fibrecast.materials.sfrc.requests import STAGES, STEEL_KG_M3_PER_PCT, MixRequest

CONCRETE_TYPES = ("CC", "HSC", "SCC", "HS-SCC", "HSC-SCC", "HPSFC")


def fit_paper_preprocessing(
    fold: Sequence[MixRequest], *, use_default_wire: bool = False
) -> Callable[[Sequence[MixRequest]], Floats]:
    """Return the paper's preprocessing, fitted to `fold`. Column 0 is the reinforcement index.

    A missing wire strength is the fold's median, or fibrecast's default if `use_default_wire`. If
    the fold's stated strengths do not vary, a held-out row's is ignored: that input is untrained.
    """
    stated_mpa = [item.fibre_strength_mpa for item in fold if item.fibre_strength_mpa]
    wire_varies = len(set(stated_mpa)) > 1
    median_mpa = float(np.median(stated_mpa or features.ORDINARY_WIRE_MPA))

    def build_matrix(items: Sequence[MixRequest]) -> Floats:
        fc, length, aspect, wire, hooks, dosage = features.build_physical_matrix(items).T
        if not use_default_wire:
            is_stated = [wire_varies and bool(item.fibre_strength_mpa) for item in items]
            wire = np.where(is_stated, wire, median_mpa)
        type_codes = [
            CONCRETE_TYPES.index(item.concrete_type) if item.concrete_type else np.nan
            for item in items
        ]
        index = dosage / STEEL_KG_M3_PER_PCT * aspect
        transforms = np.log1p(index), np.log(wire), np.sqrt(fc)
        products = index * wire, index * fc, length * wire, fc * hooks
        return np.column_stack(
            [index, fc, hooks, length, wire, aspect, *transforms, *products, type_codes]
        )

    type_encoder = make_pipeline(
        SimpleImputer(strategy="most_frequent", keep_empty_features=True),
        OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    steps = [("numeric", StandardScaler(), slice(0, -1)), ("type", type_encoder, [-1])]
    transformer = ColumnTransformer(steps).fit(build_matrix(fold))
    return lambda items: transformer.transform(build_matrix(items))


def fit_regression(
    estimator: BaseEstimator,
    data: Dataset[MixRequest],
    seed: int,
    *,
    use_default_wire: bool = False,
) -> PredictFunction[MixRequest]:
    """Fit one clone of `estimator` for each stage, on the series that report that stage."""
    preprocess = fit_paper_preprocessing(data.items, use_default_wire=use_default_wire)
    inputs = preprocess(data.items)
    models = {
        stage: clone(estimator).set_params(random_state=seed).fit(inputs[known], measured[known])
        for stage, measured in enumerate(data.measured.T)
        if (known := np.isfinite(measured)).any()
    }

    def predict_stages(items: Sequence[MixRequest]) -> Floats:
        predicted, matrix = np.full((len(items), len(STAGES)), np.nan), preprocess(items)
        for stage, model in models.items():
            predicted[:, stage] = model.predict(matrix)
        return predicted

    return predict_stages
