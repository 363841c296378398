"""A running service follows its store."""

import pytest

from fibrecast.app.runtime.model_cache import MAX_PINNED_VERSIONS, ModelCache
from fibrecast.storage.manifest import FORMAT_VERSION, GRAPH
from tests.support.clients import FRP, MIX, SFRC, WRAP, create_client, get_error, read_metric
from tests.support.servers import start_server, wait_until
from tests.support.stores import append_to_pointer, build_variant, create_store


@pytest.fixture(scope="module")
def store_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("store")


@pytest.fixture(scope="module")
def store(store_directory):
    return create_store(store_directory)


@pytest.fixture(scope="module")
def client(store, store_directory):
    with (
        start_server(store_directory, poll_seconds=0.05) as server,
        create_client(server) as client,
    ):
        yield client


def get_active_version(client):
    return client.post(FRP, json=WRAP).raise_for_status().json()["model"]["version"]


def test_readiness_requires_every_model(tmp_path):
    directory = tmp_path / "new"
    with start_server(directory, poll_seconds=0.05) as server, create_client(server) as client:
        assert "sfrc" in get_error(client.get("/health/ready"), 503)["msg"]
        assert get_error(client.post(FRP, json=WRAP), 503)["type"] == "not_ready"
        assert client.get("/models").json()["models"] == []
        assert not directory.exists()
        create_store(directory, ["frp"])
        wait_until(lambda: client.post(FRP, json=WRAP).is_success)
        assert get_error(client.get("/health/ready"), 503)
        assert get_error(client.post(SFRC, json=MIX), 503)
        create_store(directory)
        wait_until(lambda: client.get("/health/ready").is_success)


def test_promoted_version_is_served_and_previous_one_can_be_pinned(store, client):
    previous_result = client.post(FRP, json=WRAP).json()
    store.add_version(promoted := build_variant("frp"))
    store.promote("frp", promoted.id)
    wait_until(lambda: get_active_version(client) == promoted.id)
    assert client.post(FRP, json=WRAP).json()["fcc_mpa"] != previous_result["fcc_mpa"]
    query = {"version": previous_result["model"]["version"]}
    assert client.post(FRP, json=WRAP, params=query).json() == previous_result
    table = client.get(f"{FRP}/template").content
    assert query["version"] in client.post(f"{FRP}/file", content=table, params=query).text
    store.roll_back("frp", print)
    wait_until(lambda: client.post(FRP, json=WRAP).json() == previous_result)


@pytest.mark.parametrize(
    ("changes", "deleted_file", "message"),
    [
        ({"seed": 1}, GRAPH, GRAPH),
        ({"format_version": FORMAT_VERSION + 1}, None, "upgrade fibrecast"),
        ({"files": {GRAPH: b"not a graph"}}, None, "cannot be loaded"),
    ],
    ids=["incomplete", "newer format", "invalid graph"],
)
def test_unusable_version_leaves_previous_one_served(store, client, changes, deleted_file, message):
    previous_id = get_active_version(client)
    store.add_version(unusable := build_variant("frp", 2, **changes))
    if deleted_file:
        (store.get_version_path("frp", unusable.id) / deleted_file).unlink()
    append_to_pointer(store, "frp", unusable.id)
    assert message in wait_until(lambda: client.get("/models").json()["problems"])["frp"]
    assert get_active_version(client) == previous_id
    assert client.get("/health/ready").status_code == 200
    assert read_metric(client, "model_refused", model="frp") == 1
    response = client.post(FRP, json=WRAP, params={"version": unusable.id})
    assert message in get_error(response, 503)["msg"]

    new_worker_cache = ModelCache(store)
    new_worker_cache.refresh_models()
    assert new_worker_cache.get_versions()["frp"] == previous_id

    store.roll_back("frp", print)
    wait_until(lambda: not client.get("/models").json()["problems"])


def test_least_recently_pinned_version_is_evicted(store, client):
    versions = [build_variant("frp", number) for number in range(10, 11 + MAX_PINNED_VERSIONS)]
    for version in versions:
        store.add_version(version)
        assert client.get(f"/models/frp?version={version.id}").is_success
        (store.get_version_path("frp", version.id) / GRAPH).unlink()
    assert client.get(f"/models/frp?version={versions[-1].id}").is_success
    assert get_error(client.get(f"/models/frp?version={versions[0].id}"), 503)
