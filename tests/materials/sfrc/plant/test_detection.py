"""The detector's targets, on seeded simulations. benchmarks/plant.py measures them precisely."""

import numpy as np
import pytest

from fibrecast.materials.sfrc.plant.detection import DROP, RISE
from tests.support.plant_logs import (
    Scenario,
    detect_in_log,
    measure_detection_rate,
    measure_false_alarm_rate,
    simulate_log,
)

SCENARIOS = [Scenario(), Scenario(mix_count=4, is_lognormal=False), Scenario(mix_count=12)]
PRECISE = Scenario(mix_count=3, beam_cov=0.08, batch_cov=0.0)


def detect_in_factors(scenario, level_factors):
    log = simulate_log(scenario, np.array(level_factors), np.random.default_rng(0))
    return detect_in_log(log)


@pytest.mark.parametrize("scenario", [*SCENARIOS, Scenario(beams_per_series=3, batch_cov=0.1)])
def test_false_alarms_are_under_one_in_200_series(scenario):
    assert measure_false_alarm_rate(scenario, log_count=20, series_count=500) < 1 / 200


@pytest.mark.parametrize("scenario", SCENARIOS)
@pytest.mark.parametrize("one_mix", [False, True])
def test_30_percent_drop_is_found_within_three_series(scenario, one_mix):
    assert measure_detection_rate(scenario, log_count=60, one_mix=one_mix) >= 0.9


def test_drop_of_one_mix_names_only_that_mix():
    (change,) = detect_in_factors(PRECISE, [1] * 30 + [1, 0.7, 1] * 4)
    assert (change.direction, change.mix_indices, change.onset_row) == (DROP, (1,), 31)
    assert change.relative_change == pytest.approx(-0.3, abs=0.05)


def test_small_drop_accumulates_over_all_mixes():
    scenario = Scenario(mix_count=12, beam_cov=0.15, batch_cov=0.0)
    first, *_ = detect_in_factors(scenario, [1] * 120 + [0.86] * 12)
    assert 120 <= first.onset_row < first.signal_row
    assert len(first.mix_indices) > 1


def test_recovery_is_a_rise_and_a_second_drop_is_found():
    changes = detect_in_factors(Scenario(beam_cov=0.08), np.repeat([1, 0.6, 1, 0.6], 10))
    expected = [(DROP, 10), (RISE, 20), (DROP, 30)]
    assert [(change.direction, change.onset_row) for change in changes] == expected


def test_drop_of_fr3_alone_is_found():
    log = simulate_log(Scenario(beam_cov=0.1), np.ones(24), np.random.default_rng(0))
    log.strengths_mpa[-12:, 3] *= 0.6
    (change,) = detect_in_log(log)
    assert (change.strength_index, change.onset_row) == (1, 22)
