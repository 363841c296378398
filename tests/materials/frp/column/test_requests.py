"""Invalid column requests name the field at fault."""

import pytest

from fibrecast.core.errors import InputError
from fibrecast.materials.frp.column.requests import ColumnRequest
from tests.support.columns import CNR, FIB, NO_LOADS, SQUARE, build_column

BASALT = {"fibre_type": "basalt", "frp_modulus_gpa": 89}


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"code": "aci"}, "code"),
        ({"diameter_mm": None}, "diameter_mm"),
        ({"diameter_mm": 0.4}, "diameter_mm"),
        ({"width_mm": 400}, "diameter_mm"),
        (SQUARE | {"depth_mm": None}, "depth_mm"),
        (SQUARE | {"corner_radius_mm": None}, "corner_radius_mm"),
        (SQUARE | {"corner_radius_mm": 201}, "corner_radius_mm"),
        ({"effective_length_mm": 2.0}, "effective_length_mm"),
        ({"fck_mpa": None, "fco_mpa": 30}, "fck_mpa"),
        ({"fck_mpa": None, "code": CNR}, "fck_mpa"),
        ({"fco_mpa": 20}, "fck_mpa"),
        ({"fco_mpa": 30, "fc_cube_mpa": 37}, "fco_mpa"),
        ({"fyk_mpa": None, "fym_mpa": 460, "code": FIB}, "fyk_mpa"),
        ({"bar_count": 40}, "bar_count"),
        (NO_LOADS, "design_load_kn"),
        ({"live_load_kn": None}, "live_load_kn"),
        ({"dead_load_kn": None}, "dead_load_kn"),
        ({"dead_load_kn": 400_000}, "dead_load_kn"),
        ({"exposure": None}, "exposure"),
        (BASALT, "aci_ce"),
        (BASALT | {"code": CNR}, "cnr_eta_a"),
        (BASALT | {"code": FIB, "fib_gamma_f": 1.5}, "fib_strain_efficiency"),
        ({"fibre_type": "glass"}, "frp_modulus_gpa"),
        ({"ply_thickness_mm": 1.0}, "ply_thickness_mm"),
        ({"guaranteed_rupture_strain": 0.04}, "guaranteed_rupture_strain"),
        ({"coupon_strain": 0.012}, "guaranteed_rupture_strain"),
        ({"frp_modulus_gpa": 80, "ply_thickness_mm": 2, "plies": 30}, "plies"),
    ],
)
def test_invalid_request_names_field(changes, field):
    with pytest.raises(InputError) as raised:
        ColumnRequest.parse(build_column(**changes))
    assert [problem["field"] for problem in raised.value.problems] == [field]


def test_overrides_replace_exposure(design_column):
    assert design_column(exposure=None, aci_ce=0.95)["plies"] == 2
    assert design_column(**BASALT, aci_ce=0.75)["plies"] == 6


def test_choices_ignore_case(design_column):
    assert design_column(code="ACI-440.2R-17", exposure=" Interior")["plies"] == 2
