"""The exports of the tensile-law panels."""

from playwright.sync_api import expect
from pytest import approx  # noqa: PT013

MIX = {"fck_mpa": 35, "fibre_length_mm": 60, "aspect_ratio": 65, "dosage_kg_m3": 40}


def test_characteristic_length_adds_stress_strain_exports(user, api):
    link = "mix?" + "&".join(f"{name}={value}" for name, value in MIX.items())
    user.open_link(link)
    assert user.download_csv("laws")[0] == ["law", "w_mm", "characteristic_mpa", "design_mpa"]
    expect(user.get_panel("stress-strain")).to_have_count(0)

    user.open_link(f"{link}&law_factors.characteristic_length_mm=200")
    request = MIX | {"law_factors": {"characteristic_length_mm": 200}}
    laws = api("/sfrc/residual-strength?include=tensile_laws", request)["tensile_laws"]
    law = laws["lower"]["stress_strain"]["linear"]
    rows = [row for row in user.download_csv("stress-strain") if row[0] == "Linear"]
    assert [float(row[2]) for row in rows] == approx([each["stress_mpa"] for each in law["points"]])
    assert user.copy_text("Copy Tcl", "opensees-linear") == law["opensees"]["tcl"]
