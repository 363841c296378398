"""The routes for a plant's log and for the trial log."""

import pytest

import fibrecast
from fibrecast.tabular.plant.columns import LOG_SCHEMA
from fibrecast.tabular.table import load_grid
from tests.support.plant_logs import MIX, build_rows, format_csv

ROWS = build_rows([7.0] * 12 + [4.0] * 2)
CSV = format_csv(ROWS)


@pytest.mark.parametrize(
    "body",
    [
        {"content": CSV},
        {"files": {"file": ("log.csv", CSV)}},
        {"json": {"beams": ROWS}},
        {"json": ROWS},
    ],
)
def test_log_is_a_file_or_json(client, body):
    response = client.post("/sfrc/plant?target_class=4C", **body)
    assert response.json() == fibrecast.assess_plant(ROWS, target_class="4c")


def test_map_and_encoding_apply(client):
    data = CSV.decode().replace("date,", "Den zkoušky,").replace(",A,", ",Směs,").encode("cp1250")
    query = {"map": "Den zkoušky=date", "encoding": "cp1250"}
    assert (
        client.post("/sfrc/plant", params=query, content=data).json()["alarms"][0]["mix"] == "Směs"
    )


@pytest.mark.parametrize(
    ("query", "data", "field"),
    [("", b"", "file"), ("", b"{", "body"), ("?target_class=4z", CSV, "target_class")],
)
def test_invalid_log_is_422(client, query, data, field):
    response = client.post(f"/sfrc/plant{query}", content=data)
    assert (response.status_code, response.json()["detail"][0]["field"]) == (422, field)


def test_report_is_an_html_download(client):
    response = client.post("/sfrc/plant/report", content=CSV)
    assert response.headers["content-type"].startswith("text/html")
    assert response.headers["content-disposition"].startswith("attachment")
    assert 'class="alarm"' in response.text


def test_trial_log_keeps_a_name_as_text(client):
    fibre = {name: MIX[name] for name in ("fibre_length_mm", "aspect_ratio")} | {"name": "=1+1"}
    request = {"fck_mpa": 35, "target_fr4_mpa": 2.5, "fibres": [fibre, fibre]}
    data = client.post("/sfrc/dosage/trial-log?format=xlsx", json=request).content
    grid = load_grid(data, LOG_SCHEMA)
    header, *rows = map(grid.get_row, range(grid.row_count))
    assert header[:4] == ["date", "mix", "target_fr4_mpa", "fck_mpa"]
    assert {row[1] for row in rows} == {
        f"{number}. =1+1 at {trial['dosage_kg_m3']:g}"
        for number in (1, 2)
        for trial in fibrecast.dosage(request)["trial_mixes"]
    }
    text = client.post("/sfrc/dosage/trial-log", json=request | {"fibres": [fibre]}).text
    assert ",'=1+1 at" in text
