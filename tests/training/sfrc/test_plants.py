"""The held-out measurement of plant tests and of the trial plan."""

import numpy as np

from fibrecast.evaluation.dataset import Dataset
from fibrecast.materials.sfrc.requests import MixRequest
from fibrecast.training.sfrc import plants, trials

MIX = {"fc_mpa": 45, "fibre_length_mm": 60, "aspect_ratio": 80, "fibre_strength_mpa": 1225}
DOSAGES_KG_M3 = (20, 25, 30, 35, 40)


def tabulate_laboratory(predictor, factor):
    """Return the tables for a laboratory whose every series is `factor` times the model."""
    mixes = [MixRequest.parse(MIX | {"dosage_kg_m3": dosage}) for dosage in DOSAGES_KG_M3]
    labels = np.full(len(mixes), "A")
    measured = factor * predictor.predict(mixes).value
    held = Dataset(mixes, measured, labels, labels, labels, np.ones(len(mixes), int))
    return plants.tabulate_probes(plants.probe_fold(predictor, held, seed=0))


def test_trial_range_holds_the_dosage_of_an_average_laboratory(sfrc_predictor):
    overall, _, after = tabulate_laboratory(sfrc_predictor, 0.95)[trials.TABLE_TITLE]
    assert overall["searches"] == len(DOSAGES_KG_M3)
    assert overall["90% dosage below the dosage used"] == "0%"
    assert overall["trial range holds the dosage used"] == "100%"
    assert after["searches"] == plants.SEARCH_DRAW_COUNT * len(DOSAGES_KG_M3)


def test_three_series_correct_a_weak_laboratory(sfrc_predictor):
    updates, (_, before, after) = tabulate_laboratory(sfrc_predictor, 0.45).values()
    assert before["90% dosage below the dosage used"] == "100%"
    assert after["90% dosage below the dosage used"] == "0%"
    assert all(row["MAE after"] < 0.25 * row["MAE before"] for row in updates)
