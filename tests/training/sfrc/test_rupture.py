"""Fitting the rupture risk, and the imputation of fine wire."""

from dataclasses import replace

import numpy as np
import pytest

from fibrecast.evaluation.sfrc import PROTOCOL
from fibrecast.materials.sfrc import features, requests
from fibrecast.materials.sfrc.rupture import RuptureParameters
from fibrecast.training.sfrc import rupture
from fibrecast.training.sfrc.trainer import SfrcTrainer
from fibrecast.training.tables import load_tables
from tests.support.mixes import build_fields, build_mix
from tests.support.sfrc_tables import simulate_dataset


def test_bundled_table_has_six_ruptured_series():
    data = load_tables(SfrcTrainer()).data
    ruptured = rupture.find_ruptured_series(data)
    expected = {"cue-58", "cue-59", "cue-60", "yun-70-NF", "nog-FRC-25A", "nog-FRC-30A"}
    assert set(data.ids[ruptured]) == expected
    masked = rupture.mask_ruptured_stages(data).measured
    assert np.isnan(masked[ruptured, 1:]).all()
    assert np.array_equal(masked[:, 0], data.measured[:, 0])


def test_fit_recovers_simulated_parameters():
    rng, data = np.random.default_rng(0), simulate_dataset(0, laboratory_count=60)
    items = [build_mix(fc_mpa=fc_mpa) for fc_mpa in rng.uniform(40, 100, len(data)).tolist()]
    expected = RuptureParameters(intercept=-1, slope=4, retention=0.25)
    inputs = features.PhysicalInputs(*features.build_physical_matrix(items).T)
    measured = data.measured.copy()
    measured[rng.random(len(data)) < expected.compute_probability(inputs), 2] *= expected.retention
    actual = rupture.fit_rupture(replace(data, items=items, measured=measured), data.measured)
    assert actual.model_dump() == pytest.approx(expected.model_dump(), rel=0.2)


def test_table_without_overloaded_series_keeps_a_risk():
    data = simulate_dataset(0)
    parameters = rupture.fit_rupture(data, data.measured)
    assert parameters.compute_probability(features.resolve_inputs(build_mix(fc_mpa=95))) > 0.5


def test_brittle_series_without_overload_stays_in_the_network_fit():
    data = simulate_dataset(0)
    data = replace(data, items=[build_mix(fc_mpa=30)] * len(data))
    data.measured[:, 2] *= 0.3
    assert not rupture.find_ruptured_series(data).any()


@pytest.mark.parametrize(
    ("diameter_mm", "stated_mpa", "expected_mpa"),
    [(0.38, None, 2800), (0.45, None, 2000), (0.55, None, None), (0.38, 1100, 1100)],
)
def test_only_training_imputes_fine_wire(diameter_mm, stated_mpa, expected_mpa):
    fibre = {"fibre_length_mm": 30, "aspect_ratio": None, "fibre_diameter_mm": diameter_mm}
    row = requests.TestedMix.parse(build_fields(**fibre, fibre_strength_mpa=stated_mpa, fr1_mpa=5))
    assert SfrcTrainer.protocol.split_row(row)[0].fibre_strength_mpa == pytest.approx(expected_mpa)
    assert PROTOCOL.split_row(row)[0].fibre_strength_mpa == stated_mpa
