import numpy as np
import pytest

from fibrecast.training.calibration import fit_variance_components


def test_variance_components_recover_simulated_variances():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(400), 6)
    residuals = rng.normal(0, 0.3, 400)[groups] + rng.normal(0, 0.15, len(groups))
    components = fit_variance_components(residuals, groups.astype(str))
    assert (components.between_sd, components.within_sd) == pytest.approx((0.3, 0.15), rel=0.08)


def test_intervals_from_five_laboratories_still_cover_a_sixth():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(6), 4)
    covered = []
    for _ in range(600):
        residuals = rng.normal(0, 0.3, 6)[groups] + rng.normal(0, 0.15, len(groups))
        sd = fit_variance_components(residuals[:20], groups[:20].astype(str)).sd
        covered.append(np.abs(residuals[20:]) < 1.645 * sd)
    assert 0.88 < np.mean(covered) < 0.94
