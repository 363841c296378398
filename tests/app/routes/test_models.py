"""Model cards and reports."""

import json

from fibrecast.materials.registry import MATERIALS
from fibrecast.storage.manifest import MANIFEST, REPORT
from tests.support.clients import create_client, get_error
from tests.support.servers import BUNDLED_STORE, start_server
from tests.support.stores import build_variant, create_store


def test_card_has_stored_manifest_fields(client):
    listing = client.get("/models").json()
    assert ([card["name"] for card in listing["models"]], listing["problems"]) == ([*MATERIALS], {})
    for card in listing["models"]:
        path = BUNDLED_STORE / card["name"] / card["version"] / MANIFEST
        manifest = json.loads(path.read_bytes())
        for field in "validation", "parameters", "input_ranges", "cautions":
            assert card[field] == manifest[field]
        assert card["version"] in card["versions"]
        assert client.get(f"/models/{card['name']}").json() == card


def test_pinned_report_needs_api_key_and_may_run_no_script(tmp_path):
    store = create_store(tmp_path)
    store.add_version(with_report := build_variant("sfrc", files={REPORT: b"<p>Report</p>"}))
    store.add_version(without_report := build_variant("sfrc", 2, files={REPORT: None}))
    with (
        start_server(tmp_path, api_key="key") as server,
        create_client(server, headers={"X-API-Key": "key"}) as client,
    ):
        path = client.get(f"/models/sfrc?version={with_report.id}").json()["report"]
        response = client.get(path)
        assert response.text == "<p>Report</p>"
        assert response.headers["content-security-policy"].startswith("default-src 'none'")
        assert get_error(client.get(path, headers={"X-API-Key": ""}), 401)
        assert client.get(f"/models/sfrc?version={without_report.id}").json()["report"] is None
        assert get_error(client.get(f"/models/sfrc/report?version={without_report.id}"), 404)
