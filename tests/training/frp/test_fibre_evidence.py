"""One laboratory cannot set the estimate for a fibre."""

import numpy as np
import pytest

from fibrecast.training.frp.fibre_evidence import find_supported_fibres
from fibrecast.training.frp.trainer import FrpTrainer
from fibrecast.training.tables import load_tables
from tests.support.training import CYLINDER_TEST, build_table, read_bundled_rows
from tests.support.wraps import build_request, fit_predictor, predict_ratios

TRAINER = FrpTrainer(quick=True)
SHEET = {"frp_modulus_gpa": 90, "frp_thickness_mm": 0.5, "coupon_strain": 0.02}


def load_rows(rows):
    return load_tables(TRAINER, build_table(rows)).data


def simulate_laboratory(fibre_type, factor):
    """Return 20 simulated tests whose strength is `factor` times an ordinary one."""
    return [
        CYLINDER_TEST
        | SHEET
        | {"group": "simulated", "fibre_type": fibre_type, "fco_mpa": fco_mpa}
        | {"fcc_mpa": factor * (fco_mpa + 25)}
        for fco_mpa in range(28, 48)
    ]


def test_fibre_needs_two_laboratories_unless_none_has_them():
    assert find_supported_fibres(load_rows(read_bundled_rows("frp", "pessiki", "xiao-wu"))) == [
        "carbon"
    ]
    assert find_supported_fibres(load_rows(read_bundled_rows("frp", "pessiki"))) == [
        "carbon",
        "glass",
    ]


@pytest.mark.parametrize(("fibre_type", "max_change"), [("basalt", 0.02), ("glass", 0.05)])
def test_laboratory_40_percent_high_barely_moves_its_fibre(fibre_type, max_change):
    request = build_request(**SHEET, fibre_type=fibre_type)
    predictors = [
        fit_predictor(
            TRAINER, load_rows(read_bundled_rows("frp") + simulate_laboratory(fibre_type, f))
        )
        for f in (1, 1.4)
    ]
    ordinary, high = (predict_ratios(predictor, [request])[0, 0] for predictor in predictors)
    assert np.abs(high / ordinary - 1) < max_change
    assert "basalt" not in predictors[1].parameters.fibre_types
