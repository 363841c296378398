"""The stress–strain laws of fibre concrete, against worked values, structuralcodes and OpenSees."""

import numpy as np
import pytest
from structuralcodes.materials.concrete import ConcreteEC2_2004

from fibrecast.materials.sfrc.codes.mc2010 import LawFactors, build_tensile_laws
from tests.support.opensees import compute_stresses


def build_laws(fr1k_mpa=4.4, fr3k_mpa=3.8, fcm_mpa=38, **factors):
    return build_tensile_laws(fr1k_mpa, fr3k_mpa, LawFactors.parse(factors), fcm_mpa)


def to_arrays(law):
    return np.array([(point["strain"], point["stress_mpa"]) for point in law["points"]]).T


@pytest.mark.parametrize(
    ("length_mm", "wu_mm", "fftu_mpa"), [(100, 2.0, 1.212), (125, 2.5, 1.020), (250, 2.5, 1.020)]
)
def test_ultimate_strain_is_crack_opening_over_length(length_mm, wu_mm, fftu_mpa):
    laws = build_laws(characteristic_length_mm=length_mm)
    assert laws["linear"][-1]["w_mm"] == laws["factors"]["wu_mm"] == wu_mm
    strains, stresses = to_arrays(laws["stress_strain"]["linear"])
    assert strains[-1] == pytest.approx(wu_mm / length_mm)
    assert stresses[-2:] == pytest.approx([1.980 / 1.5, fftu_mpa / 1.5])
    assert to_arrays(laws["stress_strain"]["rigid_plastic"])[1, -1] == pytest.approx(3.8 / 4.5)


@pytest.mark.parametrize("fck_mpa", [12, 30, 50, 55, 70, 90])
def test_compression_matches_structuralcodes(fck_mpa):
    laws = build_laws(characteristic_length_mm=200, fck_mpa=fck_mpa)["stress_strain"]
    strains, stresses = to_arrays(laws["linear"])[:, :-2]
    reference = ConcreteEC2_2004(fck_mpa, alpha_cc=0.85, gamma_c=1.5).constitutive_law
    assert strains[0] == pytest.approx(reference.get_ultimate_strain()[0], rel=1e-3)
    assert stresses[1:] == pytest.approx(reference.get_stress(strains[1:]), rel=1e-3)


def test_missing_input_gives_note_and_no_law():
    for laws in build_laws(), build_laws(fcm_mpa=None, characteristic_length_mm=200):
        assert laws["stress_strain"] is None
        assert laws["stress_strain_note"]
    assert build_laws(characteristic_length_mm=200)["stress_strain"]["fck_mpa"] == 30


@pytest.mark.parametrize("form", ["openseespy", "tcl"])
@pytest.mark.parametrize("name", ["rigid_plastic", "linear"])
@pytest.mark.parametrize(
    "inputs",
    [
        {"characteristic_length_mm": 200},
        {"characteristic_length_mm": 3000, "wu_mm": 0.1, "fck_mpa": 120},
        {"characteristic_length_mm": 150, "fr1k_mpa": 5, "fr3k_mpa": 0},
    ],
)
def test_opensees_follows_law_and_then_fails(inputs, name, form):
    law = build_laws(**inputs)["stress_strain"][name]
    corners = to_arrays(law)
    assert (np.diff(corners[0]) > 0).all()
    for end in corners[0, 0], corners[0, -1]:
        strains = np.linspace(0, 0.9999 * end, 300)
        stresses = compute_stresses(law["opensees"], form, [*strains, 1.01 * end, 5 * end])
        assert stresses == pytest.approx([*np.interp(strains, *corners), 0, 0], abs=1e-3)
