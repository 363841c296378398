"""Stores as each released format wrote them. The fixtures are frozen: never regenerate one."""

import json
from pathlib import Path

import httpx
import pytest

from fibrecast.cli import main
from fibrecast.materials.registry import MATERIALS
from fibrecast.storage.manifest import FORMAT_VERSION
from tests.support.servers import start_server

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def store(request):
    return FIXTURES / f"store-format-{request.param}"


def complete_request(case):
    """State the wire strength that release 0.1.0 assumed for the one case with fine wire."""
    request = case["request"]
    return {"fibre_strength_mpa": 2800} | request if "fibre_diameter_mm" in request else request


def test_stored_versions_verify(store, capsys):
    assert main(["models", "verify", "--store", str(store)]) == 0
    assert len(capsys.readouterr().out.splitlines()) == len(MATERIALS)


def test_stored_versions_reproduce_recorded_responses(store):
    cases = json.loads(store.with_suffix(".json").read_text("utf-8"))
    assert {case["model"] for case in cases} == set(MATERIALS)
    with (
        start_server(store) as server,
        httpx.Client(base_url=server.url, trust_env=False) as client,
    ):
        for case in cases:
            response = client.post(
                MATERIALS[case["model"]].route, json=complete_request(case)
            ).json()
            for name, recorded in case["reply"].items():
                exact = name in ("in_domain", "admissible", "model")
                assert response[name] == (recorded if exact else pytest.approx(recorded, rel=1e-3))
        for name in MATERIALS:
            assert client.get(f"/models/{name}/report").is_success
