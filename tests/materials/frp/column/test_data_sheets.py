"""Sheets on the dry fibre's basis, on the laminate's basis, and on a mixture of both."""

import pytest

from fibrecast.core.errors import InputError
from tests.support.columns import list_diagnostic_codes

SHEET_FIELDS = ("fibre_type", "frp_modulus_gpa", "ply_thickness_mm", "guaranteed_rupture_strain")


def build_sheet(values):
    return dict(zip(SHEET_FIELDS, values, strict=True), aci_ce=0.75)


@pytest.mark.parametrize(
    ("sheet", "is_heavy"),
    [
        (("carbon", 242, 0.331, 0.0155), False),
        (("carbon", 95.8, 1, 0.01), False),
        (("carbon", 230, 0.51, 0.015), True),
        (("hm-carbon", 640, 0.19, 0.004), False),
        (("glass", 72.4, 0.36, 0.03), False),
        (("glass", 26.1, 1.3, 0.022), False),
        (("aramid", 40, 1.3, 0.017), False),
        (("basalt", 89, 0.14, 0.02), False),
    ],
)
def test_possible_sheet_is_sized(design_column, sheet, is_heavy):
    response = design_column(**build_sheet(sheet))
    assert response["plies"] >= 1
    assert ("heavy_fabric" in list_diagnostic_codes(response, "warning")) == is_heavy


@pytest.mark.parametrize(
    "sheet",
    [
        ("carbon", 225, 1, 0.013),
        ("hm-carbon", 230, 1, 0.013),
        ("glass", 64, 1.3, 0.02),
        ("aramid", 78, 1.3, 0.02),
        ("basalt", 79, 1, 0.02),
    ],
)
def test_dry_modulus_with_laminate_thickness_is_rejected(design_column, sheet):
    with pytest.raises(InputError) as raised:
        design_column(**build_sheet(sheet))
    assert raised.value.problems[0]["field"] == "ply_thickness_mm"
