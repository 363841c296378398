"""The route of each registered operation."""

import pytest

from fibrecast.materials.registry import MATERIALS
from tests.support.clients import get_error


@pytest.mark.parametrize(
    ("material", "entry"),
    [
        pytest.param(name, entry, id=entry.name)
        for name, material in MATERIALS.items()
        for entry in material.operations
    ],
)
def test_operation_accepts_version(client, material, entry):
    path, example = f"/{material}/{entry.name}", dict(entry.operation.example)
    version = client.get(f"/models/{material}").json()["version"]
    result = client.post(path, json=example, params={"version": version}).raise_for_status().json()
    assert result == client.post(path, json=example).json()
    assert get_error(client.post(f"{path}?version=old", json=example), 404)["field"] == "version"
