"""How the FRP model is tuned, fitted, calibrated and compared."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from fibrecast.core.arrays import Floats
from fibrecast.core.predictor import Predictor
from fibrecast.core.variance import VarianceComponents
from fibrecast.evaluation.dataset import Dataset
from fibrecast.evaluation.frp import PROTOCOL
from fibrecast.evaluation.protocol import PredictFunction
from fibrecast.materials.frp.law import FEATURE_SIGNS, RATIOS, compute_gains
from fibrecast.materials.frp.parameters import FrpParameters
from fibrecast.materials.frp.predictor import FrpPredictor
from fibrecast.materials.frp.requests import WrapRequest
from fibrecast.materials.frp.specimens import build_specimen_batch
from fibrecast.materials.frp.uncertainty import (
    INPUT_SCENARIOS,
    compute_error_shape,
    get_variance_key,
)
from fibrecast.storage.manifest import GRAPH
from fibrecast.training.calibration import fit_variance_components
from fibrecast.training.frp import ablations, audit, baselines, description, laws
from fibrecast.training.frp.export import export_onnx
from fibrecast.training.frp.fibre_evidence import compute_efficiency_log_sd, find_supported_fibres
from fibrecast.training.frp.model import (
    DEFAULT_HYPERPARAMETERS,
    InnerValidation,
    ResidualProblem,
    predict_correction,
)
from fibrecast.training.splits import MAX_FOLDS
from fibrecast.training.trainer import (
    Baseline,
    CrossValidationResult,
    FittedModel,
    Tables,
    Trainer,
)

TRIAL_COUNT = 12
TUNING_FOLDS = 5
MIN_TUNING_LABORATORIES = 3


class FrpTrainer(Trainer[WrapRequest]):
    """One model for both input scenarios of the rupture strain, and an interval for each."""

    protocol = PROTOCOL
    table = Path(__file__).with_name("table.csv")
    table_credit = (
        "Its LT rows are from Table 1 of Lam and Teng, Construction and Building Materials 17 "
        "(2003) 471–489, who compiled the studies below. Its W21 rows are from Tables 2 and 3 of "
        "Wang, Hajirasouliha, Guadagnini and Pilakoutas, same journal, 267 (2021) 121023."
    )

    def fit(self, data: Dataset[WrapRequest], seed: int) -> FittedModel:
        hyperparameters = [DEFAULT_HYPERPARAMETERS] * len(RATIOS)
        if data.laboratory_count >= MIN_TUNING_LABORATORIES:
            fold_count, trial_count = (2, 2) if self.quick else (TUNING_FOLDS, TRIAL_COUNT)
            tuning = InnerValidation(data, fold_count, seed)
            hyperparameters = [tuning.tune(column, trial_count) for column in range(len(RATIOS))]
        held_out = {}
        if data.laboratory_count > 1:
            validation = InnerValidation(data, 2 if self.quick else MAX_FOLDS, seed)
            ratios = np.array([validation.predict(*tuned) for tuned in enumerate(hyperparameters)])
            held_out = dict(zip(INPUT_SCENARIOS, ratios.T, strict=True))

        problem = ResidualProblem.from_dataset(data, seed)
        boosters = [
            problem.fit_trees(column, tuned, seed) for column, tuned in enumerate(hyperparameters)
        ]

        def predict_corrections(rows: Floats) -> Floats:
            return np.array([predict_correction(booster, rows) for booster in boosters]).T

        def export_files() -> dict[str, bytes]:
            native = zip(RATIOS, boosters, strict=True)
            files = {f"{ratio}.xgboost.json": bytes(b.save_raw("json")) for ratio, b in native}
            return {GRAPH: export_onnx(boosters), **files}

        gains = compute_gains(problem.rows, problem.constants) * predict_corrections(problem.rows)
        specimens = build_specimen_batch(data.items)
        layouts = specimens.coverage * specimens.arching
        parameters = FrpParameters(
            features=[f"ln {name}" for name in FEATURE_SIGNS],
            law=problem.constants.tolist(),
            explicit=laws.distil_equations(problem.rows, 1 + gains),
            hyperparameters=dict(zip(RATIOS, hyperparameters, strict=True)),
            fibre_types=find_supported_fibres(data),
            coverage_times_arching=(layouts.min(), layouts.max()),
            efficiency_log_sd=compute_efficiency_log_sd(),
        ).model_dump(mode="json")
        return FittedModel(predict_corrections, parameters, held_out, export_files)

    def calibrate(
        self, data: Dataset[WrapRequest], held_out: Mapping[str, Floats]
    ) -> dict[str, VarianceComponents]:
        variance_components = {}
        for scenario in INPUT_SCENARIOS:
            predicted = held_out.get(scenario, np.nan * data.measured)
            residuals = np.log(data.measured / predicted) / compute_error_shape(predicted)
            for ratio, column in zip(RATIOS, residuals.T, strict=True):
                variance_components[get_variance_key(ratio, scenario)] = fit_variance_components(
                    column, data.groups
                )
        return variance_components

    def get_baselines(self) -> list[Baseline[WrapRequest]]:
        return baselines.build_baselines(TRIAL_COUNT, quick=self.quick)

    def count_violations(
        self, predict: PredictFunction[WrapRequest], items: Sequence[WrapRequest]
    ) -> dict[str, int]:
        return audit.count_violations(predict, items)

    def tabulate_probes(self, data: Dataset[WrapRequest], result: CrossValidationResult) -> Tables:
        return ablations.tabulate_laboratory_coverage(data, result)

    def run_ablations(self, data: Dataset[WrapRequest], seed: int) -> Tables:
        return ablations.run_ablations(data, seed, fold_count=2 if self.quick else MAX_FOLDS)

    def describe_model(self, predictor: Predictor[WrapRequest]) -> Tables:
        return description.describe_model(FrpPredictor(predictor.model))
