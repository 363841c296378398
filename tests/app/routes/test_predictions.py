"""Single predictions and JSON batches."""

import pytest

import fibrecast
from fibrecast.app.routes.batches import BLOCK_SIZE, MAX_ITEMS_WITH_SECTIONS
from fibrecast.materials.registry import MATERIALS
from tests.support.clients import EXAMPLES, FRP, MIX, SFRC, WRAP, get_error


@pytest.mark.parametrize("name", MATERIALS)
def test_response_equals_python_result(client, name):
    path, sections = MATERIALS[name].route, MATERIALS[name].predictor.optional_sections
    example = EXAMPLES[path]
    assert client.post(path, json=example).json() == fibrecast.predict(name, example)
    result = client.post(path, json=example, params={"include": ",".join(sections)}).json()
    assert all(result[section] for section in sections)
    batch = client.post(f"{path}/batch", json={"items": [example]}, params={"include": sections})
    assert batch.json() == {"results": [result]}


def test_prediction_with_plant_tests_equals_python_result(client):
    request = MIX | {"plant_tests": [MIX | {"fr1_mpa": 5.5, "fr3_mpa": 6.0, "n_beams": 6}]}
    assert client.post(SFRC, json=request).json() == fibrecast.predict("sfrc", request)


def test_batch_keeps_order_across_blocks(client):
    dosages = [-1 if index % 7 == 0 else 10 + index / 10 for index in range(2 * BLOCK_SIZE + 3)]
    items = [MIX | {"dosage_kg_m3": dosage} for dosage in dosages]
    results = client.post(f"{SFRC}/batch", json={"items": items}).json()["results"]
    assert [-1 if "error" in row else row["inputs"]["dosage_kg_m3"] for row in results] == dosages


def test_empty_batch_has_no_results(client):
    assert client.post(f"{SFRC}/batch", json={"items": []}).json() == {"results": []}


def test_include_lowers_batch_limit(client):
    batch = {"items": [WRAP] * (MAX_ITEMS_WITH_SECTIONS + 1)}
    assert client.post(f"{FRP}/batch", json=batch).status_code == 200
    response = client.post(f"{FRP}/batch?include=curve", json=batch)
    assert get_error(response, 413)["field"] == "items"
