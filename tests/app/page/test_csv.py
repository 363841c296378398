"""Every chart can be copied or downloaded as CSV."""

import csv
from io import StringIO
from urllib.parse import urlencode

import pytest

MIX = {"fc_mpa": 45, "fibre_length_mm": 60, "aspect_ratio": 80, "dosage_kg_m3": 30}


def test_csv_has_chart_points_and_interval(user, api):
    user.open_link(f"mix?{urlencode(MIX)}")
    header, *rows = user.download_csv("curve")
    assert list(csv.reader(StringIO(user.copy_text("Copy CSV", "curve")))) == [header, *rows]
    assert header == ["Series", "Crack mouth opening, CMOD (mm)", "Mean strength (MPa)"]
    fr3 = api("/sfrc/residual-strength", MIX)["fr3_mpa"]
    assert {label: float(y) for label, x, y in rows if x == "2.5"} == pytest.approx(
        {
            "Prediction": fr3["value"],
            "90% interval, lower": fr3["lower"],
            "90% interval, upper": fr3["upper"],
        }
    )


def test_csv_escapes_formula_in_series_name(user):
    fibre = {"name": '=1+1,"ü"', "fibre_length_mm": 35, "aspect_ratio": 65}
    values = MIX | {f"compare.0.{name}": value for name, value in fibre.items()}
    user.open_link(f"mix?{urlencode(values)}")
    assert user.download_csv("fibres")[-1][0] == "'" + fibre["name"]
