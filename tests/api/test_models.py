"""`list_versions` and `promote_version`. tests/training/test_pipeline.py covers `train_model`."""

import pytest

import fibrecast
from fibrecast.storage.manifest import GRAPH
from tests.support.stores import build_variant, create_store


def test_promoted_version_is_listed_as_current_and_predicts(tmp_path, frp_predictor):
    create_store(tmp_path).add_version(new := build_variant("frp"))
    record = fibrecast.promote_version("frp", new.id, store=tmp_path)
    records = fibrecast.list_versions("frp", store=tmp_path)
    assert [each for each in records if each.current] == [record]
    assert record.manifest == new.manifest
    response = fibrecast.predict("frp", frp_predictor.example, store=tmp_path)
    assert response["model"]["version"] == new.id


def test_corrupt_version_is_listed_with_error_and_not_promoted(tmp_path):
    store = create_store(tmp_path)
    store.add_version(corrupt := build_variant("frp"))
    (store.get_version_path("frp", corrupt.id) / GRAPH).unlink()
    with pytest.raises(fibrecast.StoreError):
        fibrecast.promote_version("frp", corrupt.id, store=tmp_path)
    record = fibrecast.list_versions("frp", store=tmp_path)[-1]
    assert (record.version, record.current, record.manifest) == (corrupt.id, False, None)
    assert GRAPH in record.error


def test_unknown_material_is_rejected():
    with pytest.raises(fibrecast.InputError, match="material"):
        fibrecast.list_versions("../frp")
