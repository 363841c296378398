"""The dosages to cast as trial mixes, from the probability that each dosage meets the target."""

from typing import TypedDict

import numpy as np

from fibrecast.core.applicability import Domain
from fibrecast.core.arrays import Floats
from fibrecast.materials.sfrc import features

# The lowest and the highest trial enclose these probabilities, and the middle one is nearest 0.5.
LOW_PROBABILITY, HIGH_PROBABILITY = 0.25, 0.75
BATCHING_STEP_KG_M3 = 5
# "Most tests of such a fibre": this quantile of the dosages in the tests of the nearest fibres.
SIMILAR_TEST_COUNT = 30
TYPICAL_DOSAGE_QUANTILE = 0.9


class TrialMix(TypedDict):
    """A dosage to cast, and the probability that its series meets the target."""

    dosage_kg_m3: float
    probability: float


def plan_trial_mixes(
    dosages_kg_m3: Floats, probabilities: Floats, attainable_fraction: float = 1.0
) -> list[TrialMix]:
    """Choose two or three multiples of `BATCHING_STEP_KG_M3` from the ascending `dosages_kg_m3`.

    `attainable_fraction` is the probability that any dosage can succeed; the dosages are chosen on
    that condition. There are none if no such dosage reaches `LOW_PROBABILITY`.
    """
    is_batchable = dosages_kg_m3 % BATCHING_STEP_KG_M3 == 0
    dosages, probabilities = dosages_kg_m3[is_batchable], probabilities[is_batchable]
    conditional = probabilities / attainable_fraction
    if not (conditional >= LOW_PROBABILITY).any():
        return []
    high = int(np.argmax(conditional >= min(HIGH_PROBABILITY, conditional.max())))
    low = max(int(np.argmax(conditional > LOW_PROBABILITY)) - 1, 0)
    high = min(max(high, low + 1), len(dosages) - 1)
    indices = {low, high}
    if high - low > 1:
        indices.add(low + 1 + int(np.abs(conditional[low + 1 : high] - 0.5).argmin()))
    return [
        {
            "dosage_kg_m3": float(dosages[index]),
            "probability": round(float(probabilities[index]), 3),
        }
        for index in sorted(indices)
    ]


def compute_typical_max_dosage(domain: Domain, physical: Floats) -> float:
    """Return the dosage in kg/m³ that most training tests of a similar fibre did not exceed.

    Similarity is by length and aspect ratio, which limit the dosage that a concrete can take.
    """
    tests = np.array(domain.record.tests)
    geometry = [features.LENGTH, features.ASPECT]
    distances = np.hypot(*np.log(tests[:, geometry] / physical[geometry]).T)
    max_distance = np.sort(distances)[:SIMILAR_TEST_COUNT][-1]
    dosages = np.sort(tests[distances <= max_distance, features.DOSAGE])
    return float(np.ceil(dosages[int(TYPICAL_DOSAGE_QUANTILE * (len(dosages) - 1))]))
