"""The report's statistics, against independently computed values."""

import numpy as np
import pytest

from fibrecast.core.document import format_cell
from fibrecast.evaluation.metrics import BootstrapEstimate
from fibrecast.storage.loader import load_predictor
from fibrecast.storage.store import BUNDLED_STORE, Store
from fibrecast.training.report.formatting import format_bootstrap_percent
from fibrecast.training.report.statistics import (
    compute_correlation,
    compute_sweeps,
    compute_variance_inflation,
)


def test_variance_inflation_is_the_diagonal_of_the_inverse_correlations():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 50))
    columns = {"a": a, "b": b, "c": a + b + noise}
    expected = np.diag(np.linalg.inv(np.corrcoef(list(columns.values()))))
    factors = compute_variance_inflation(columns | {"constant": np.full(50, 0.1)})
    assert factors == pytest.approx(dict(zip(columns, expected, strict=True)))


def test_variance_inflation_of_a_copy_is_infinite_and_of_too_few_rows_unknown():
    a = np.array([1.0, 2, 4, 8])
    assert compute_variance_inflation({"a": a, "b": 3 * a}) == {"a": np.inf, "b": np.inf}
    assert compute_variance_inflation({"a": a[:2], "b": a[2:]}) == {}


def test_correlation_skips_unknowns_and_has_no_value_for_a_constant():
    rising = np.array([1.0, 2, 3, 4])
    assert compute_correlation(rising, np.array([1, 3, 2, np.nan])) == pytest.approx(0.5)
    assert np.isnan(compute_correlation(rising, np.full(4, 0.1)))


def test_sweep_varies_input_given_by_alternative_field():
    predictor = load_predictor(Store(BUNDLED_STORE).load_version("sfrc"))
    mix = {"fc_cube_mpa": 50, "fibre_length_mm": 60, "aspect_ratio": 80}
    items = [predictor.request.parse(mix | {"volume_fraction_pct": v}) for v in (0.4, 0.8)]
    lean, rich = predictor.predict(items).value
    swept = compute_sweeps(predictor, items)
    assert list(swept) == ["dosage_kg_m3"]
    assert swept["dosage_kg_m3"].grid == pytest.approx([31.4, 62.8])
    assert swept["dosage_kg_m3"].dependence == pytest.approx(np.array([lean, rich]), rel=1e-5)
    # Half of all swaps change nothing, and the other half change it by rich / lean.
    assert swept["dosage_kg_m3"].importance == pytest.approx(np.sqrt(rich / lean) - 1, rel=1e-4)


def test_number_formatting():
    values = [0.0054, 99.96, 1456.2, -2.0, 0.0, 7, None, np.nan, np.inf]
    assert " ".join(map(format_cell, values)) == "0.00540 100 1456 −2.00 0 7 – – ∞"
    assert format_bootstrap_percent(BootstrapEstimate(-0.001, -0.214, 0.05)) == "0% (−21 to 5)"
