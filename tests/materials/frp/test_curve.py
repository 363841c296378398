"""The stress–strain curve, against worked values and against OpenSees itself."""

import numpy as np
import pytest

from fibrecast.materials.frp.curve import build_curve
from tests.support.opensees import compute_stresses

CASE = 30, 0.002, 59.71, 0.01752


def to_arrays(points):
    return np.array([(point["strain"], point["stress_mpa"]) for point in points]).T


def test_worked_curve():
    curve = build_curve(*CASE)
    strains, stresses = to_arrays(curve["confined"])
    assert curve["elastic_modulus_mpa"] == pytest.approx(25907, abs=0.5)
    assert (strains[0], stresses[0], strains[-1], stresses[-1]) == (0, 0, 0.01752, 59.71)
    assert strains[-2] == pytest.approx(0.002478, abs=1e-6)
    assert np.interp([0.001, 0.01], strains, stresses) == pytest.approx([21.02, 46.96], abs=0.02)


def test_plain_concrete_peaks_at_fco_below_the_confined_curve():
    curve = build_curve(*CASE)
    strains, stresses = to_arrays(curve["plain"])
    assert (strains[-1], stresses[-1]) == pytest.approx((0.002316, 30), rel=1e-4)
    assert np.all(stresses <= np.interp(strains, *to_arrays(curve["confined"])))


@pytest.mark.parametrize(
    ("fcc", "ecu", "reason"),
    [
        (30, 0.004, "no hardening"),
        (120, 0.003, "stiffer"),
        (31, 0.0023, "rupture before"),
        (400, 0.2, "not credible"),
    ],
)
def test_impossible_ultimate_point_has_reason(fcc, ecu, reason):
    curve = build_curve(30, 0.002, fcc, ecu)
    assert curve["confined"] is curve["opensees"] is None
    assert reason in curve["reason"]
    assert curve["plain"] == build_curve(*CASE)["plain"]


@pytest.mark.parametrize("form", ["openseespy", "tcl"])
@pytest.mark.parametrize(
    "case",
    [
        CASE,
        (12.467, 0.002, 18.63, 0.0109, 12467),
        (85.3, 0.00272, 101.234, 0.00712344),
        (12, 0.0017, 70, 0.06),
    ],
)
def test_opensees_follows_curve(case, form):
    curve = build_curve(*case)
    corners = to_arrays(curve["confined"])
    strains = np.union1d(corners[0], np.linspace(0, case[3], 200))
    stresses = compute_stresses(curve["opensees"], form, -np.append(strains, 1.01 * case[3]))
    expected = -np.append(np.interp(strains, *corners), 0)
    assert stresses == pytest.approx(expected, abs=1e-3 * case[0])
