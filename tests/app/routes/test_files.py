"""Prediction tables and templates over HTTP."""

import json
from urllib.parse import unquote

import pytest

from tests.support.clients import EXAMPLES, FRP, SFRC, get_error
from tests.support.tables import FIXTURES, HEADER, MIX, ROW, STRIPS, open_workbook, read_records

TABLE = (
    "Prüfung;fc_mpa;fibre_length_mm;aspect_ratio;dosage_kg_m3\r\n"
    "Größe 1;45,5;60;80;30\r\nzwei;4000;60;80;30\r\ndrei;150;60;80;30\r\n"
).encode("cp1252")


def test_file_keeps_its_dialect_and_reports_row_counts(client):
    response = client.post(f"{SFRC}/file", content=TABLE)
    counts = [response.headers[f"X-{prefix}Rows"] for prefix in ("", "Failed-", "Out-Of-Domain-")]
    assert counts == ["3", "1", "1"]
    assert response.headers["content-type"] == "text/csv"
    assert TABLE.splitlines()[1] + b";" in response.content
    assert client.post(f"{SFRC}/file?format=xlsx", content=TABLE).content.startswith(b"PK")
    assert get_error(client.post(f"{SFRC}/file?version=old", content=TABLE), 404)
    assert get_error(client.post(f"{FRP}/file", content=TABLE))["field"] == "file"


@pytest.mark.parametrize("path", EXAMPLES)
def test_template_is_valid_input(client, path):
    template = client.get(f"{path}/template")
    assert template.headers["content-disposition"].endswith('-template.csv"')
    assert client.post(f"{path}/file", content=template.content).headers["X-Failed-Rows"] == "0"
    assert get_error(client.get(f"{path}/template?format=pdf"))["field"] == "format"


def test_unresolved_column_is_shown_rejected_and_then_mapped(client):
    data = (FIXTURES / "paper-symbols.csv").read_bytes()
    assert client.post(f"{SFRC}/file/mapping", content=data).json()["detected_material"] == "frp"
    mapping = client.post(f"{FRP}/file/mapping", content=data).json()
    assert mapping["columns"][10]["status"] == "unresolved"
    assert mapping["preview"][1]["converted"][8] == "0.015"
    assert get_error(client.post(f"{FRP}/file", content=data))["type"] == "column_ambiguous"

    overrides = {"map": ["sf=clear_spacing_mm", "#3=ignore", "eps_co=ignore"]}
    response = client.post(f"{FRP}/file", params=overrides, content=data)
    expected = client.post(FRP, json=STRIPS).json()["fcc_mpa"]["value"]
    assert float(read_records(response.content)[0]["fcc_mpa"]) == expected
    assert "#9=coupon_strain:%," in unquote(response.headers["X-Column-Mapping"])
    assert get_error(client.post(f"{FRP}/file?map=sf", content=data))["field"] == "map"


def test_encoding_is_applied_and_reported(client):
    data = (FIXTURES / "windows-1250.csv").read_bytes()
    response = client.post(f"{SFRC}/file?encoding=cp1250&format=xlsx", files={"file": data})
    assert open_workbook(response.content).active["A1"].value == "směs"
    assert response.headers["X-Encoding"] == "cp1250"
    assert get_error(client.post(f"{SFRC}/file?encoding=x", content=data))["field"] == "encoding"


def test_plant_tests_of_form_apply_to_rows(client):
    tests, files = [MIX | {"fr1_mpa": 6.5}], {"file": f"{HEADER}\n{ROW}".encode()}
    response = client.post(f"{SFRC}/file", data={"plant_tests": json.dumps(tests)}, files=files)
    expected = client.post(SFRC, json=MIX | {"plant_tests": tests}).json()["fr1_mpa"]["value"]
    assert float(read_records(response.content)[0]["fr1_mpa"]) == expected
    invalid = client.post(f"{SFRC}/file", data={"plant_tests": "["}, files=files)
    assert get_error(invalid)["field"] == "plant_tests"


def test_headers_fit_proxy_buffer(client):
    headers = "".join(f",hook remark {'é' * 50}{number}" for number in range(200))
    response = client.post(f"{SFRC}/file", content=f"{HEADER}{headers}\n{ROW}{',=x' * 200}\nNote")
    assert "hook remark" in unquote(response.headers["X-Notes"])
    assert sum(len(name) + len(value) + 4 for name, value in response.headers.items()) < 4096
