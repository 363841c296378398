"""The published formulas, against values worked by hand from their printed equations."""

import numpy as np
import pytest

from fibrecast.evaluation.frp.formulas import FORMULAS, predict_source_paper
from tests.support.wraps import build_request

CASE = {"fco_mpa": 30, "eco": 0.002}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Lam & Teng 2003", (1.990, 8.761)),
        ("Teng et al. 2009", (1.897, 8.246)),
        ("Wei & Wu 2012", (2.157, 0.01977 / 0.002)),
        ("fib Bulletin 14", (1.843, 7.198)),
        ("CNR-DT 200 R1/2013", (1.690, 5.907)),
        ("ACI 440.2R-17", (46.78 / 30, 0.01 / 0.002)),
    ],
)
def test_worked_values(name, expected):
    (formula,) = (formula for formula in FORMULAS if formula.name == name)
    assert formula.predict([build_request(**CASE)])[0] == pytest.approx(expected, rel=5e-4)


def test_source_paper_median_specimen():
    """e = 4.46, x = 0.292 and r = 1.458."""
    thickness = 0.292 * 30 * 150 / (2 * 230000 * 0.00892 * (1 - 43.74 / 300) ** 2)
    strips = {"strip_width_mm": 30, "clear_spacing_mm": 43.74, "frp_thickness_mm": thickness}
    median, full = predict_source_paper(
        [build_request(**CASE, **strips, hoop_rupture_strain=0.00892), build_request()]
    )
    assert median == pytest.approx([1.515, 5.861], rel=0.002)
    assert np.isnan(full).all()
