"""Real training runs on small tables, from a user's file to a current version."""

import pytest

import fibrecast
from fibrecast.cli import main
from fibrecast.core.errors import InputError, StoreError
from fibrecast.storage.loader import load_predictor
from fibrecast.storage.manifest import FORMAT_VERSION, compute_sha256
from fibrecast.storage.store import BUNDLED_STORE, Store
from fibrecast.training.building import QUICK_WARNING
from fibrecast.training.pipeline import assess_promotion
from tests.support.training import FOUR_LABORATORIES, read_bundled_rows, write_table


@pytest.fixture
def store(tmp_path):
    """A store in which the bundled FRP version is current."""
    store = Store(tmp_path / "store")
    store.copy_bundled_versions("frp")
    return store


@pytest.fixture
def rows():
    return read_bundled_rows("frp", *FOUR_LABORATORIES)


def test_command_trains_on_user_table_and_prints_results(tmp_path, rows, capsys):
    rows[1]["fco_mpa"] = "4000"
    table, store_path = write_table(tmp_path / "mine.csv", rows), tmp_path / "store"
    options = ["--data", str(table), "--store", str(store_path), "--seed", "3", "--quick"]
    assert main(["train", "frp", *options]) == 0
    output, version = capsys.readouterr().out, Store(store_path).load_version("frp")
    manifest = version.manifest
    assert "mine.csv: row 3 is excluded: fco_mpa" in output
    assert f"{manifest.validation['scores']['strength_ratio']['rmse']:.3f}" in output
    assert (manifest.seed, manifest.data_sha256) == (3, compute_sha256(table.read_bytes()))
    assert manifest.format_version == FORMAT_VERSION
    assert {"xgboost", "xgboost-cpu"} & set(manifest.libraries)
    predictor = load_predictor(version)
    response = fibrecast.predict("frp", predictor.example, store=store_path)
    assert response["admissible"]
    assert QUICK_WARNING in response["warnings"]


def test_untruncated_run_is_promoted_over_current_version(tmp_path, store, rows):
    previous = store.get_current_version("frp")
    table = write_table(tmp_path / "mine.csv", rows)
    run = fibrecast.train_model("frp", table, store=tmp_path / "store")
    assert (run.promoted, run.rejection_reason, run.warnings) == (True, None, [])
    assert store.read_history("frp") == [previous, run.version]
    assert [comparison.is_regression for comparison in run.comparisons] == [False, False]
    assert run.results.build_summary()["scores"]["strength_ratio"]["rmse"] < 0.35
    assert run.report_path.is_file()


def test_unvalidated_version_has_fallback_variance_and_is_not_promoted(tmp_path, store):
    previous = store.load_version("frp")
    table = write_table(tmp_path / "mine.csv", read_bundled_rows("frp", "pessiki"))
    run = fibrecast.train_model("frp", table, store=tmp_path / "store", quick=True)
    assert (run.results.validated, run.results.scores, run.promoted) == (False, [], False)
    for key, components in store.load_version(
        "frp", run.version
    ).manifest.variance_components.items():
        assert components.sd == pytest.approx(1.5 * previous.manifest.variance_components[key].sd)
    assert store.get_current_version("frp") == previous.id


def test_version_that_fits_only_its_own_table_is_promoted_only_on_request(tmp_path, store, rows):
    for row in rows:
        row |= {"fcc_mpa": 2 * float(row["fcc_mpa"]), "group": f"{row['group']} again"}
    table = write_table(tmp_path / "doubled.csv", rows)
    run = fibrecast.train_model("frp", table, store=tmp_path / "store", quick=True, promote=True)
    assert "worse for strength_ratio" in run.rejection_reason
    assert run.promoted
    assert store.get_current_version("frp") == run.version


def test_version_that_cannot_be_compared_is_not_promoted(store):
    version = Store(BUNDLED_STORE).load_version("frp")
    (store.get_version_path("frp", version.id) / "model.onnx").unlink()
    comparisons, reason = assess_promotion(store, version, quick=False)
    assert comparisons == []
    assert "model.onnx" in reason


def test_table_without_primary_target_is_rejected(tmp_path, rows):
    table = write_table(tmp_path / "mine.csv", [row | {"ecc": ""} for row in rows])
    with pytest.raises(InputError) as raised:
        fibrecast.train_model("frp", table, store=tmp_path / "store")
    assert raised.value.problems[0]["field"] == "strain_ratio"


def test_negative_seed_is_rejected(tmp_path):
    with pytest.raises(InputError, match="seed"):
        fibrecast.train_model("frp", store=tmp_path, seed=-1)


def test_bundled_store_is_rejected_before_training():
    with pytest.raises(StoreError, match="read-only"):
        fibrecast.train_model("frp", store=BUNDLED_STORE)
