"""The steel-fibre trainer: fitting, calibration, baselines and the constraint audit."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge

from fibrecast.core.arrays import Floats
from fibrecast.core.predictor import Predictor
from fibrecast.core.variance import VarianceComponents
from fibrecast.evaluation.dataset import Dataset
from fibrecast.evaluation.protocol import PredictFunction
from fibrecast.evaluation.sfrc import INPUT_SCENARIO, PROTOCOL
from fibrecast.materials.sfrc import checks, features
from fibrecast.materials.sfrc.parameters import SfrcParameters
from fibrecast.materials.sfrc.predictor import SfrcPredictor
from fibrecast.materials.sfrc.requests import MixRequest, TestedMix
from fibrecast.materials.sfrc.uncertainty import DIFFERENCE, compute_error
from fibrecast.training import splits
from fibrecast.training.calibration import fit_variance_components
from fibrecast.training.sfrc import augmentation, plants, report_tables, rupture
from fibrecast.training.sfrc.baselines import fit_regression
from fibrecast.training.sfrc.imputation import impute_fine_wire
from fibrecast.training.sfrc.published import fit_published
from fibrecast.training.sfrc.pull_out import Augmentation, PullOutModel, fit_pull_out
from fibrecast.training.trainer import (
    Baseline,
    CrossValidationResult,
    FittedModel,
    Tables,
    Trainer,
)

# The audit multiplies each series' dosage by these.
DOSAGE_FACTORS = (0.0, 0.5, 0.6, 0.7, 0.85, 1.0, 1.2, 1.4, 1.7, 2.0)


class FoldProbes(NamedTuple):
    """The observations of one fold."""

    ductility: list[report_tables.DuctilityProbe]
    plant: list[plants.PlantProbe]


def _split_imputed_row(row: TestedMix) -> tuple[MixRequest, list[float]]:
    return PROTOCOL.split_row(impute_fine_wire(row))


class SfrcTrainer(Trainer[MixRequest, FoldProbes]):
    """Trains the HardPINN, the rupture risk and the concrete-type effects."""

    # Only training imputes: `fibrecast evaluate` scores a table with the served defaults.
    protocol = replace(PROTOCOL, split_row=_split_imputed_row)
    table = Path(__file__).with_name("table.csv")
    table_credit = (
        "The bundled steel-fibre tests are by Tiberti, Cuenca, Gao, Minelli, Yoo, Mandala, "
        "Nogales, Mahmood, Yun and their co-authors, and by untraced studies. They are "
        "model-transcribed from the GitHub repositories 1618Andela/FracHinge, "
        "TheCarlosRamos/projeto_cimento and ibrahimaydogdu/fiberRC_Optimization; docs/data.md "
        "has the citations."
    )

    def fit(self, data: Dataset[MixRequest], seed: int) -> FittedModel:
        pull_out = rupture.mask_ruptured_stages(data)
        held_out: dict[str, Floats] = {}
        if folds := splits.split_grouped(data.groups, 2 if self.quick else 5):
            held_out[INPUT_SCENARIO] = splits.cross_predict(
                pull_out, folds, lambda train, test: self._fit_pull_out(train, seed)(test.items)
            )
        model = self._fit_pull_out(pull_out, seed)
        network, inputs = model.network, model.build_inputs(data.items)
        fitted_mpa = network(inputs)
        inputs[:, 0] *= np.e
        parameters = SfrcParameters(
            step_bound_mpa=float(network.build_keras_model().get_layer("step").beta),
            shapes=frozenset(map(features.resolve_shape, data.items)),
            blend=model.error_blend.tolist(),
            blend_sd=model.blend_sd.tolist(),
            dosage_elasticity=float(np.median(np.log(network(inputs) / fitted_mpa)[:, 0])),
            rupture=rupture.fit_rupture(data, fitted_mpa),
            concrete_type_effects=model.type_effects,
        )
        return FittedModel(
            network,
            parameters.model_dump(mode="json"),
            held_out,
            network.export_files,
        )

    def calibrate(
        self, data: Dataset[MixRequest], held_out: Mapping[str, Floats]
    ) -> dict[str, VarianceComponents]:
        """Return the variance components of pull-out: rupture is a separate mixture component."""
        measured = rupture.mask_ruptured_stages(data).measured
        fr1_errors, fr3_errors = compute_error(measured / held_out[INPUT_SCENARIO])[:, ::2].T
        errors = {"fr1_mpa": fr1_errors, "fr3_mpa": fr3_errors, DIFFERENCE: fr3_errors - fr1_errors}
        return {name: fit_variance_components(each, data.groups) for name, each in errors.items()}

    def get_baselines(self) -> list[Baseline[MixRequest]]:
        forest = RandomForestRegressor(10 if self.quick else 300)
        augmentations = {
            "resampling": augmentation.resample_examples,
            "interpolation": augmentation.interpolate_examples,
        }
        return [
            Baseline("ridge", partial(fit_regression, Ridge()), "α = 1, on the paper's inputs."),
            Baseline(
                "ridge, default wire",
                partial(fit_regression, Ridge(), use_default_wire=True),
                "The same, with fibrecast's default for a missing wire strength.",
            ),
            Baseline(
                "random forest",
                partial(fit_regression, forest),
                "300 trees, on the paper's inputs.",
            ),
            Baseline(
                "HardPINN as published",
                partial(fit_published, epochs=2 if self.quick else 600),
                "Rebuilt from the paper's description, with resampling and interpolation.",
                slow=True,
            ),
            *(
                Baseline(
                    f"network + {name}",
                    partial(self._fit_augmented, augment),
                    f"fibrecast's network without the rupture risk, with the paper's {name}.",
                    slow=True,
                )
                for name, augment in augmentations.items()
            ),
        ]

    def count_violations(
        self, predict: PredictFunction[MixRequest], items: Sequence[MixRequest]
    ) -> dict[str, int]:
        dosages = features.build_physical_matrix(items)[:, features.DOSAGE].tolist()
        swept_mpa = predict(
            [
                item.model_copy(update={"dosage_kg_m3": factor * dosage})
                for item, dosage in zip(items, dosages, strict=True)
                for factor in DOSAGE_FACTORS
            ]
        ).reshape(len(items), len(DOSAGE_FACTORS), -1)
        violations = {
            "negative": swept_mpa[:, 1:] < 0,
            "decreases with dosage": np.diff(swept_mpa[:, 1:], axis=1) < -checks.TOLERANCE_MPA,
            "not 0 without fibre": np.abs(swept_mpa[:, :1]) > checks.TOLERANCE_MPA,
        }
        return {rule: int(mask.any(axis=(1, 2)).sum()) for rule, mask in violations.items()}

    def probe_fold(
        self, predictor: Predictor[MixRequest], held: Dataset[MixRequest], seed: int
    ) -> list[FoldProbes]:
        sfrc_predictor = SfrcPredictor(predictor.model)
        ductility = report_tables.probe_ductility(sfrc_predictor, held)
        return [FoldProbes(ductility, plants.probe_fold(sfrc_predictor, held, seed))]

    def tabulate_probes(
        self, data: Dataset[MixRequest], result: CrossValidationResult[FoldProbes], /
    ) -> Tables:
        return (
            report_tables.tabulate_ductility([p for fold in result.probes for p in fold.ductility])
            | report_tables.tabulate_traced_series(data, result.predicted)
            | plants.tabulate_probes([p for fold in result.probes for p in fold.plant])
        )

    def describe_model(self, predictor: Predictor[MixRequest]) -> Tables:
        return report_tables.tabulate_parameters(
            SfrcParameters.model_validate(predictor.model.parameters)
        )

    def _fit_pull_out(
        self, data: Dataset[MixRequest], seed: int, augment: Augmentation | None = None
    ) -> PullOutModel:
        return fit_pull_out(data, seed, 40 if self.quick else 500, augment)

    def _fit_augmented(
        self, augment: Augmentation, data: Dataset[MixRequest], seed: int
    ) -> PredictFunction[MixRequest]:
        return self._fit_pull_out(rupture.mask_ruptured_stages(data), seed, augment)
