"""The physics-informed objective, the ONNX export, and learning from strips."""

from dataclasses import replace

import numpy as np
import pytest
import xgboost

from fibrecast.core.errors import InputError
from fibrecast.core.model import open_graph
from fibrecast.evaluation.frp import PROTOCOL
from fibrecast.materials.frp import law
from fibrecast.materials.frp.predictor import FrpPredictor
from fibrecast.materials.frp.specimens import build_specimen_matrix
from fibrecast.storage.store import BUNDLED_STORE, Store
from fibrecast.training.frp.boosting import fit_booster, predict_margins
from fibrecast.training.frp.export import export_onnx
from fibrecast.training.frp.model import predict_correction
from fibrecast.training.frp.trainer import FrpTrainer
from fibrecast.training.tables import load_tables
from tests.support.wraps import STRIPS, build_request, fit_predictor, predict_ratios, simulate_tests

QUICK_TRAINER = FrpTrainer(quick=True)
NATIVE = {"base_score": 0.1, "max_depth": 3, "gamma": 0.02, "tree_method": "exact"}


@pytest.fixture(scope="module")
def table():
    return load_tables(QUICK_TRAINER).data


@pytest.fixture(scope="module")
def regression():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(200, len(law.FEATURE_SIGNS)))
    return rows, 0.2 * np.sin(rows[:, 0]) + rng.normal(0, 0.1, 200), rng.uniform(0.5, 2, 200)


def test_objective_with_beta_zero_equals_squared_error(regression):
    rows, target, weight = regression
    actual = fit_booster(rows, target, target + 5, weight, NATIVE | {"rounds": 20, "beta": 0}, 0)
    built_in = xgboost.train(NATIVE, xgboost.DMatrix(rows, target, weight=weight), 20)
    np.testing.assert_allclose(
        predict_margins(actual, rows), predict_margins(built_in, rows), atol=1e-5
    )


@pytest.mark.parametrize("beta", [1, 9])
def test_beta_shrinks_towards_law(regression, beta):
    rows, target, weight = regression
    booster = fit_booster(
        rows, 0 * target, 1 + 0 * target, weight, NATIVE | {"rounds": 40, "beta": beta}, 0
    )
    assert predict_margins(booster, rows) == pytest.approx(beta / (1 + beta), abs=1e-3)


def test_export_keeps_base_scores_pruning_and_the_clip(regression):
    rows, target, weight = regression
    boosters = [
        fit_booster(
            rows, 2 * target, target, weight, NATIVE | {"rounds": 20, "beta": 0, "base_score": b}, 0
        )
        for b in (0.5, -0.3)
    ]
    native = np.array([predict_correction(booster, rows) for booster in boosters]).T
    assert native.max() == pytest.approx(law.MAX_CORRECTION)
    np.testing.assert_allclose(
        open_graph(export_onnx(boosters))(np.float32(rows)), native, atol=1e-5
    )


@pytest.mark.parametrize("transform", PROTOCOL.input_scenarios.values())
def test_served_values_match_stored_native_trees(frp_predictor, table, transform):
    version, items = Store(BUNDLED_STORE).load_version("frp"), table.apply_scenario(transform).items
    rows = law.build_features(build_specimen_matrix(items))
    gains = law.compute_gains(rows, np.array(version.manifest.parameters["law"]))
    for column, ratio in enumerate(law.RATIOS):
        booster = xgboost.Booster(model_file=bytearray(version.files[f"{ratio}.xgboost.json"]))
        native = 1 + gains[:, column] * predict_correction(booster, rows)
        np.testing.assert_allclose(
            predict_ratios(frp_predictor, items)[:, column], native, atol=1e-4, rtol=0
        )


@pytest.mark.parametrize(
    "effect",
    [lambda s: 1 + 2.5 * s.spacing_ratio, lambda s: np.exp(-2.5 * s.spacing_ratio)],
    ids=["strips better than mechanics", "strips worse than mechanics"],
)
def test_strip_effect_is_learned(effect):
    learned = fit_predictor(QUICK_TRAINER, simulate_tests(effect, seed=1)[0])
    unseen, truth = simulate_tests(effect, seed=2)
    mechanics = simulate_tests(lambda s: 1, seed=2)[1]
    actual, mechanics_error = (
        np.abs(r / truth - 1).mean(0) for r in (predict_ratios(learned, unseen.items), mechanics)
    )
    assert (actual < mechanics_error / 3).all()

    tested, sparse = learned.predict_responses(
        [build_request(**STRIPS), build_request(strip_width_mm=20, clear_spacing_mm=90)]
    )
    assert tested["in_domain"]
    assert "untested_layout" in {diagnostic["code"] for diagnostic in sparse["diagnostics"]}
    assert " a^" in learned.model.parameters["explicit"]["equations"]["strength_ratio"]
    gaps = np.linspace(0, 100, 2001).tolist()
    swept = predict_ratios(
        learned, [build_request(strip_width_mm=40, clear_spacing_mm=gap) for gap in gaps]
    )
    steps = np.diff(np.log(swept), axis=0)
    assert -0.015 < steps.min() <= steps.max() < 1e-6


def test_fit_is_deterministic_for_seed(table):
    first, again, other = (QUICK_TRAINER.fit(table, seed) for seed in (3, 3, 4))
    assert (first.export(), first.parameters) == (again.export(), again.parameters)
    assert first.export() != other.export()


def test_strains_from_one_laboratory_alone(table):
    measured = table.measured.copy()
    measured[table.groups != "pessiki", 1] = np.nan
    sparse = replace(table, measured=measured)
    fitted = QUICK_TRAINER.fit(sparse, 0)
    assert np.isfinite(fitted.held_out["coupon strain"]).all()
    scatter = QUICK_TRAINER.calibrate(sparse, fitted.held_out)
    assert scatter["strain_ratio from coupon strain"].laboratories == 1


def test_row_requires_one_strain_and_no_ecc():
    row = {**FrpPredictor.example, "coupon_strain": None, "hoop_rupture_strain": 0.01}
    item, measured = PROTOCOL.split_row(PROTOCOL.row_type.parse(row | {"fcc_mpa": 64}))
    np.testing.assert_equal(measured, [2, np.nan])
    assert PROTOCOL.input_scenarios["coupon strain"](item) == item
    assert (
        PROTOCOL.input_scenarios["coupon strain"](build_request(hoop_rupture_strain=0.01))
        == build_request()
    )


@pytest.mark.parametrize("changes", [{"ecc": 1.5}, {"fcc_mpa": 900}, {"frp_thickness_mm": 0}])
def test_implausible_measurement_error_names_field(changes):
    with pytest.raises(InputError) as raised:
        PROTOCOL.row_type.parse({**FrpPredictor.example, "fcc_mpa": 64, **changes})
    assert raised.value.problems[0]["field"] in changes


@pytest.mark.parametrize(
    "baseline",
    [baseline for baseline in QUICK_TRAINER.get_baselines() if baseline.slow],
    ids=lambda baseline: baseline.name,
)
def test_tuned_baseline_beats_constant_prediction(table, baseline):
    error = baseline.fit(table, 0)(table.items) - table.measured
    assert (np.sqrt((error**2).mean(axis=0)) < 0.9 * table.measured.std(axis=0)).all()
