"""The harness isolates its folds, and gives the same result in any number of processes."""

from dataclasses import replace

import numpy as np
import pytest

from fibrecast.training.cross_validation import cross_validate
from fibrecast.training.frp.trainer import FrpTrainer
from fibrecast.training.splits import PRIMARY_SCHEME
from fibrecast.training.tables import load_tables
from tests.support.training import FOUR_LABORATORIES, build_table, read_bundled_rows

TRAINER = FrpTrainer(quick=True)


@pytest.fixture(scope="module")
def data():
    return load_tables(TRAINER, build_table(read_bundled_rows("frp", *FOUR_LABORATORIES))).data


def compute_estimates(data, **options):
    result = cross_validate(TRAINER, data, 0, full=False, **options)[PRIMARY_SCHEME]
    return result.estimates[TRAINER.protocol.design_scenario]


@pytest.fixture(scope="module")
def estimates(data):
    return compute_estimates(data)


def test_held_out_results_do_not_affect_own_estimates_or_intervals(data, estimates):
    mask = data.groups == "pessiki"
    changed = compute_estimates(replace(data, measured=data.measured * (1 + mask[:, None])))
    assert np.array_equal(changed[mask], estimates[mask])
    assert not np.allclose(changed[~mask], estimates[~mask])


def test_parallel_folds_equal_sequential_folds(data, estimates):
    np.testing.assert_allclose(compute_estimates(data, process_count=2), estimates, rtol=1e-9)
