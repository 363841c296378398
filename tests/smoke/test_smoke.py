"""Checks of a running service. With `--noconftest` they need only pytest and httpx.

FIBRECAST_BASE_URL names the service and FIBRECAST_API_KEY its key. Without a URL, one is started.
"""

import csv
import os
from contextlib import ExitStack

import httpx
import pytest

from tests.support.servers import start_server

MIX = {"fc_mpa": 45, "fibre_length_mm": 60, "aspect_ratio": 80, "dosage_kg_m3": 30}
WRAP = {
    "diameter_mm": 150,
    "fco_mpa": 32,
    "fibre_type": "carbon",
    "frp_modulus_gpa": 230,
    "frp_thickness_mm": 0.334,
    "coupon_strain": 0.015,
}


@pytest.fixture(scope="module")
def client():
    with ExitStack() as stack:
        url = os.environ.get("FIBRECAST_BASE_URL") or stack.enter_context(start_server()).url
        key = os.environ.get("FIBRECAST_API_KEY")
        headers = {"X-API-Key": key} if key else {}
        yield stack.enter_context(httpx.Client(base_url=url, headers=headers, timeout=60))


def test_service_is_live_and_ready(client):
    assert client.get("/health/live").status_code == 200
    assert set(client.get("/health/ready").json()["models"]) == {"sfrc", "frp"}


@pytest.mark.parametrize(
    ("path", "case", "output", "plausible_range"),
    [
        ("/sfrc/residual-strength", MIX, "fr1_mpa", (2, 8)),
        ("/frp/confinement", WRAP, "strength_ratio", (1.4, 3)),
    ],
    ids=["sfrc", "frp"],
)
def test_single_batch_and_file_results_agree(client, path, case, output, plausible_range):
    result = client.post(path, json=case).raise_for_status().json()
    estimate, query = result[output], {"version": result["model"]["version"]}
    assert plausible_range[0] < estimate["value"] < plausible_range[1]
    assert estimate["lower"] < estimate["value"] < estimate["upper"]
    assert result["admissible"]

    batch = client.post(f"{path}/batch", params=query, json={"items": [{}, case]})
    invalid, valid = batch.json()["results"]
    assert invalid["error"]
    assert valid[output] == pytest.approx(estimate, abs=2e-3)

    table = f"{','.join(case)}\n{','.join(map(str, case.values()))}\n"
    response = client.post(f"{path}/file", params=query, content=table)
    (row,) = csv.DictReader(response.text.splitlines())
    assert float(row[output]) == pytest.approx(estimate["value"], abs=2e-3)


def test_invalid_field_is_named(client):
    response = client.post("/frp/confinement", json=WRAP | {"coupon_strain": 1.5})
    assert (response.status_code, response.json()["detail"][0]["field"]) == (422, "coupon_strain")


def test_openapi_examples_succeed(client):
    tested_paths = set()
    for path, operations in client.get("/openapi.json").json()["paths"].items():
        content = operations.get("post", {}).get("requestBody", {}).get("content", {})
        if body := content.get("application/json"):
            response = client.post(path, json=body["example"]).raise_for_status()
            if path.endswith("/batch"):  # Its status is 200 even if every item fails.
                errors = [result.get("error") for result in response.json()["results"]]
                assert errors == [None] * len(body["example"]["items"])
            tested_paths.add(path)
    assert tested_paths >= {"/sfrc/dosage", "/frp/design", "/frp/confinement/batch"}


def test_workbook_round_trip(client):
    workbook = client.get("/frp/confinement/template?format=xlsx").content
    response = client.post("/frp/confinement/file", content=workbook)
    assert (response.headers["X-Rows"], response.headers["X-Failed-Rows"]) == ("1", "0")
    assert response.content.startswith(b"PK")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("/", "fibrecast"),
        ("/docs", "swagger-ui-bundle.js"),
        ("/docs/assets/swagger-ui-bundle.js", "SwaggerUIBundle"),
        ("/models", "input_ranges"),
        ("/metrics", "fibrecast_predictions_total"),
    ],
)
def test_page_is_served(client, path, text):
    assert text in client.get(path).raise_for_status().text
