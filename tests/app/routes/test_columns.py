"""Reinforced columns and their schedules over HTTP."""

from pathlib import Path

import pytest

import fibrecast
from tests.support.clients import get_error
from tests.support.columns import build_column

SCHEDULE = (Path(__file__).parents[3] / "examples" / "column-schedule.csv").read_bytes()
COUNT_HEADERS = ("X-Rows", "X-Failed-Rows", "X-Inadequate-Rows", "X-Unchecked-Rows")


def test_column_route_equals_python_response(client):
    response = client.post("/frp/column", json=build_column())
    assert response.json() == fibrecast.design_column(build_column())
    basalt = build_column(fibre_type="basalt", frp_modulus_gpa=89)
    assert get_error(client.post("/frp/column", json=basalt))["field"] == "aci_ce"


def test_schedule_upload_reports_row_counts(client):
    data = SCHEDULE.replace(b"fck_mpa", b"f'c (MPa)").replace(b"1100,600,false", b"1100,600,true")
    assert get_error(client.post("/frp/column/file", content=data))["type"] == "column_ambiguous"
    response = client.post("/frp/column/file", params={"map": "#8=fck_mpa"}, files={"file": data})
    assert [response.headers[name] for name in COUNT_HEADERS] == ["5", "0", "1", "1"]


@pytest.mark.parametrize("table_format", ["csv", "xlsx"])
def test_template_is_valid_schedule(client, table_format):
    template = client.get("/frp/column/template", params={"format": table_format})
    response = client.post("/frp/column/file", content=template.content)
    assert [response.headers[name] for name in COUNT_HEADERS] == ["1", "0", "0", "0"]
    assert response.headers["content-disposition"].endswith(f'.{table_format}"')
