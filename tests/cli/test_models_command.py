import pytest

from fibrecast.cli import main
from fibrecast.storage.manifest import GRAPH
from fibrecast.storage.store import BUNDLED_STORE, Store
from tests.support.stores import append_to_pointer, build_variant, create_store

UNVALIDATED = {"validated": False, "series": 9, "laboratories": 1, "metric": "rmse"}


@pytest.fixture
def store(tmp_path):
    return create_store(tmp_path)


@pytest.fixture
def run_models(tmp_path, capsys):
    def run(*arguments, status=0):
        assert main(["models", *arguments, "--store", str(tmp_path)]) == status
        return "".join(capsys.readouterr())

    return run


def test_init_fills_an_empty_store_and_never_moves_the_current_version(run_models, tmp_path):
    assert "models init" in run_models("verify", status=2)
    assert "no versions" in run_models()
    run_models("init")
    store = Store(tmp_path)
    assert store.load_version("sfrc") == Store(BUNDLED_STORE).load_version("sfrc")
    store.add_version(new := build_variant("frp"))
    run_models("promote", "frp", new.id)
    run_models("init")
    assert store.get_current_version("frp") == new.id
    version_count = sum(len(store.list_versions(material)) for material in ("sfrc", "frp"))
    assert run_models("verify").count("is valid") == version_count


def test_list_marks_current_and_corrupt_versions(run_models, store):
    store.add_version(unscored := build_variant("frp", validation=UNVALIDATED))
    store.add_version(corrupt := build_variant("frp", 2))
    (store.get_version_path("frp", corrupt.id) / GRAPH).unlink()
    lines = {line.split()[1]: line for line in run_models("list", "frp").splitlines()}
    current, second, third = (
        lines[v] for v in (store.get_current_version("frp"), unscored.id, corrupt.id)
    )
    assert [version for version, line in lines.items() if " current " in line] == [
        store.get_current_version("frp")
    ]
    assert "RMSE strength_ratio" in current
    assert "not validated" in second
    assert "model.onnx cannot be read" in third


def test_compare_says_when_the_data_differ(run_models, store):
    assert "only one" in run_models("compare", "frp", status=2)
    store.add_version(same := build_variant("frp"))
    store.add_version(
        other := build_variant("frp", 2, data_sha256="0" * 64, validation=UNVALIDATED)
    )
    rmse = same.manifest.validation["scores"]["strength_ratio"]["rmse"]
    same_output = run_models("compare", "frp", same.id)
    assert f"strength_ratio rmse {rmse:.3f} {rmse:.3f}" in " ".join(same_output.split())
    assert "not scored on the same data" not in same_output
    other_output = run_models("compare", "frp")
    assert "not scored on the same data" in other_output
    assert f"{other.id} could not be validated" in other_output


@pytest.mark.parametrize(
    "changes",
    [
        {"files": {GRAPH: b"not a graph"}},
        {"files": {GRAPH: Store(BUNDLED_STORE).load_version("sfrc").files[GRAPH]}},
        {"parameters": {}},
        {"variance_components": {}},
    ],
    ids=["no graph", "another graph", "no parameters", "no variance"],
)
def test_version_that_cannot_predict_is_never_promoted(run_models, store, changes):
    before = store.get_current_version("frp")
    store.add_version(broken := build_variant("frp", **changes))
    assert "is rejected" in run_models("promote", "frp", broken.id, status=2)
    assert f"{broken.id} is rejected" in run_models("verify", status=2)
    assert store.get_current_version("frp") == before
    append_to_pointer(store, "frp", broken.id)
    append_to_pointer(store, "frp", before)
    assert "is rejected" in run_models("rollback", "frp", status=2)
    assert store.get_current_version("frp") == before


def test_promote_and_rollback(run_models, store):
    before = store.get_current_version("sfrc")
    store.add_version(new := build_variant("sfrc", warnings=["Provisional version."]))
    assert "Warning: Provisional version." in run_models("promote", "sfrc", new.id)
    assert store.get_current_version("sfrc") == new.id
    assert before in run_models("rollback", "sfrc")
    assert store.get_current_version("sfrc") == before
    assert "no sfrc version 'latest'" in run_models("promote", "sfrc", "latest", status=2)
