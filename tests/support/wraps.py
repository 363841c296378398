"""Requests, simulated tests and random models for the FRP tests."""

from dataclasses import replace

import numpy as np

from fibrecast.core.model import open_graph
from fibrecast.evaluation.dataset import Dataset
from fibrecast.materials.frp import law
from fibrecast.materials.frp.fibres import FIBRES
from fibrecast.materials.frp.predictor import FrpPredictor
from fibrecast.materials.frp.requests import WrapRequest
from fibrecast.materials.frp.specimens import build_specimen_batch
from fibrecast.training.frp import laws
from fibrecast.training.frp.boosting import fit_booster
from fibrecast.training.frp.export import export_onnx
from fibrecast.training.frp.model import FIXED_HYPERPARAMETERS

STRIPS = {"strip_width_mm": 30, "clear_spacing_mm": 45}


def build_request(**changes):
    return WrapRequest.parse({**FrpPredictor.example, **changes})


def replace_fields(item, **changes):
    return WrapRequest.parse(item.model_dump() | changes)


def predict_ratios(predictor, items):
    return predictor.predict(items).value[:, :2]


def sample_requests(count, seed):
    """Return requests over the whole accepted range, some of them at its limits."""
    rng = np.random.default_rng(seed)

    def sample_value(low, high):
        return float(np.clip(np.exp(rng.uniform(np.log(low / 1.5), np.log(high * 1.5))), low, high))

    def sample_request():
        diameter, fibre_type = sample_value(40, 5000), str(rng.choice(list(FIBRES)))
        fibre = FIBRES[fibre_type]
        modulus_gpa = sample_value(1, fibre.max_modulus_gpa)
        max_strain = min(fibre.max_strain, 0.999 * fibre.max_strength_mpa / (1000 * modulus_gpa))
        return build_request(
            diameter_mm=diameter,
            height_mm=sample_value(40, 50000),
            fco_mpa=sample_value(5, 200),
            eco=sample_value(0.001, 0.008),
            fibre_type=fibre_type,
            frp_modulus_gpa=modulus_gpa,
            frp_thickness_mm=sample_value(0.01, 50),
            coupon_strain=sample_value(0.001, max_strain),
            strain_efficiency=sample_value(0.1, 1),
            strip_width_mm=sample_value(2, 5000),
            clear_spacing_mm=diameter * sample_value(0.01, 3) * int(rng.random() < 0.7),
        )

    return [sample_request() for _ in range(count)]


def randomise_weights(predictor, seed):
    """Return `predictor` with a random law within its bounds, and deep trees fitted to noise."""
    rng = np.random.default_rng(seed)
    rows = rng.normal(laws.TYPICAL_FEATURES, 2, (400, len(law.FEATURE_SIGNS)))
    hyperparameters = FIXED_HYPERPARAMETERS | {
        "beta": 0,
        "max_depth": 5,
        "learning_rate": 0.3,
        "max_delta_step": 0,
    }
    boosters = [
        fit_booster(rows, rng.normal(0, 1, 400), np.zeros(400), np.ones(400), hyperparameters, seed)
        for _ in law.RATIOS
    ]
    constants = laws.expand_constants(rng.uniform(*laws.BOUNDS, laws.PUBLISHED_CONSTANTS.shape))
    parameters = {**predictor.model.parameters, "law": constants.tolist()}
    inference_function = open_graph(export_onnx(boosters))
    return FrpPredictor(
        replace(predictor.model, inference_function=inference_function, parameters=parameters)
    )


def simulate_tests(strip_effect, seed, laboratory_count=6, series_per_laboratory=25):
    """Lam & Teng's gains times `strip_effect` of the specimens: the noisy tests, and the truth."""
    rng = np.random.default_rng(seed)
    items = [
        build_request(
            fco_mpa=float(rng.uniform(25, 50)),
            frp_thickness_mm=0.167 * int(rng.integers(2, 7)),
            strip_width_mm=float(rng.choice([25, 40, 60])),
            clear_spacing_mm=float(rng.choice([0, 15, 30, 45, 60])),
        )
        for _ in range(laboratory_count * series_per_laboratory)
    ]
    s = build_specimen_batch(items)
    x = s.confinement_ratio * strip_effect(s)
    truth = np.array([1 + 3.3 * x, 1.75 + 12 * x * s.hoop_ratio**0.45]).T
    groups = np.arange(len(items)) // series_per_laboratory
    noise = rng.normal(0, 0.03, (laboratory_count, 2))[groups] + rng.normal(0, 0.04, truth.shape)
    names = groups.astype(str)
    return Dataset(items, truth * np.exp(noise), names, names, names, 1 + 0 * groups), truth


def fit_predictor(trainer, data, seed=0):
    fitted = trainer.fit(data, seed)
    return FrpPredictor(
        trainer.assemble_model(data, fitted, trainer.calibrate(data, fitted.held_out))
    )
