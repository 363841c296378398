"""The steel-fibre trainer, its baselines and its stored files."""

import os
import subprocess
import sys

import numpy as np
import pytest

from fibrecast.core.model import open_graph
from fibrecast.evaluation.sfrc import predict_power_laws
from fibrecast.materials.sfrc import features
from fibrecast.materials.sfrc.predictor import SfrcPredictor
from fibrecast.storage.loader import load_predictor
from fibrecast.storage.manifest import GRAPH
from fibrecast.storage.store import BUNDLED_STORE, Store
from fibrecast.training.sfrc import augmentation, baselines, report_tables
from fibrecast.training.sfrc.backend import keras
from fibrecast.training.sfrc.examples import Examples, fit_blend
from fibrecast.training.sfrc.fitting import KERAS_FILE
from fibrecast.training.sfrc.published import fit_published
from fibrecast.training.sfrc.trainer import SfrcTrainer
from fibrecast.training.tables import load_tables
from tests.support.mixes import build_mix

TRAINER = SfrcTrainer(quick=True)
BUNDLED_DIRECTORIES = sorted(path.parent for path in BUNDLED_STORE.glob(f"sfrc/*/{GRAPH}"))


def build_inputs(mixes):
    return features.build_network_inputs(features.build_physical_matrix(mixes))


@pytest.fixture(scope="module")
def data():
    return load_tables(TRAINER).data


@pytest.fixture(scope="module")
def examples(data):
    return Examples.from_series(build_inputs(data.items), data.measured, data.groups)


def test_bundled_table_is_averaged_into_series(data):
    assert (data.row_counts.sum(), len(data), data.laboratory_count) == (261, 211, 21)
    assert "tib-S71" not in data.ids
    assert data.measured[data.ids == "pc-12"][0, 0] == pytest.approx((4.128 + 4.1088) / 2)


@pytest.mark.parametrize("directory", BUNDLED_DIRECTORIES, ids=lambda path: path.name)
def test_bundled_keras_file_matches_its_graph(directory, examples):
    expected = keras.saving.load_model(directory / KERAS_FILE)(examples.inputs).numpy()
    predictor = load_predictor(Store(BUNDLED_STORE).load_version("sfrc", directory.name))
    assert predictor.model.inference_function(examples.inputs) == pytest.approx(expected, abs=1e-4)


def test_fit_exports_a_servable_model(data, examples):
    fitted = TRAINER.fit(data, seed=0)
    actual = open_graph(fitted.export()[GRAPH])(examples.inputs)
    assert actual == pytest.approx(fitted.inference_function(examples.inputs), abs=1e-4)
    model = TRAINER.assemble_model(data, fitted, TRAINER.calibrate(data, fitted.held_out))
    probes = report_tables.probe_ductility(SfrcPredictor(model), data)
    ((brittle, overloaded, other),) = report_tables.tabulate_ductility(probes).values()
    assert (brittle["Series"], overloaded["Series"], other["Series"]) == (6, 16, 185)
    assert brittle["Ductility minimum met"] == 0


def test_seed_determines_the_model(data, examples):
    first, repeated, other = (
        TRAINER.fit(data, seed).inference_function(examples.inputs) for seed in (1, 1, 2)
    )
    assert np.array_equal(first, repeated)
    assert not np.array_equal(first, other)


def test_constant_training_input_has_no_effect(data):
    single_hook = data.take(features.build_physical_matrix(data.items)[:, features.HOOKS] == 1)
    inputs = build_inputs([build_mix(hooks=hooks) for hooks in (0, 1, 2)])
    assert np.ptp(TRAINER.fit(single_hook, 0).inference_function(inputs), axis=0).max() < 1e-5


def test_blend_regresses_fr2_and_fr4(data):
    blend, _ = fit_blend(data.measured)
    assert blend[1::2] == pytest.approx(np.array([[0.372, 0.683], [-0.2, 1.112]]), abs=0.02)


def test_interpolated_rows_follow_the_real_ones_and_are_in_range(examples):
    augmented = augmentation.interpolate_examples(examples, np.random.default_rng(0))
    assert np.array_equal(np.split(augmented.inputs, 2)[0], examples.inputs)
    assert (augmented.inputs.max(axis=0) <= examples.inputs.max(axis=0) + 1e-6).all()


def test_resampling_favours_small_laboratories(examples):
    weights = augmentation.resample_examples(examples, np.random.default_rng(0)).weights
    is_largest = examples.groups == "Brescia"
    assert weights[is_largest].mean() < 1 < weights[~is_largest].mean()


def test_power_laws_match_worked_values():
    mix = build_mix(fc_mpa=38, aspect_ratio=65, dosage_kg_m3=39.25, fibre_strength_mpa=1160)
    assert predict_power_laws([mix])[0, ::2] == pytest.approx([4.35, 4.53], abs=0.005)


def test_audit_detects_published_network_violations(data):
    counts = TRAINER.count_violations(fit_published(data, 0, epochs=2), data.items)
    assert counts["not 0 without fibre"] == len(data)
    assert counts["negative"] == 0


def test_baseline_ignores_wire_strength_missing_from_its_fold(data):
    preprocess = baselines.fit_paper_preprocessing(data.take(data.groups == "Gao").items)
    weak, strong = preprocess([build_mix(fibre_strength_mpa=mpa) for mpa in (1100, 3000)])
    assert np.array_equal(weak, strong)


def test_import_restores_the_environment():
    script = (
        "import os, fibrecast; before = dict(os.environ); import fibrecast.training.sfrc.network; "
        "assert os.environ == before"
    )
    subprocess.run([sys.executable, "-c", script], check=True, env=os.environ)
