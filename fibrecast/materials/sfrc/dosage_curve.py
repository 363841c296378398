"""The probability that one fibre meets a target, at every dosage of the model's range."""

from dataclasses import dataclass
from math import ceil, floor

import numpy as np

from fibrecast.core.arrays import Flags, Floats
from fibrecast.core.batch import RequestBatch
from fibrecast.materials.sfrc.classes import compute_characteristic_fraction
from fibrecast.materials.sfrc.predictor import SfrcPredictor
from fibrecast.materials.sfrc.requests import MixRequest
from fibrecast.materials.sfrc.targets import TargetStrengths

# The class is taken from strengths that are rounded to 0.001 MPa, which can lower their ratio.
RATIO_ROUNDING = 0.002
# Above this, the expected outcome is that the wire breaks, and a brittle mix has no class.
MAX_RUPTURE_PROBABILITY = 0.5


@dataclass(frozen=True)
class DosageCurve:
    """One mix at each of `dosages_kg_m3`, which ascend in steps of 1."""

    mix: MixRequest
    dosages_kg_m3: Floats
    in_domain: Flags
    # In the domain, and admissible.
    is_valid: Flags
    # Valid, and with an expected fR3k/fR1k that reaches the letter of the target class.
    is_candidate: Flags
    fr1_mpa: Floats
    # The expected fR3/fR1.
    ratios: Floats
    # The probability of reaching all targeted strengths, and that of reaching the letter.
    probabilities: Floats
    letter_probabilities: Floats | None
    rupture_probability: float

    def find_index(self, min_probability: float) -> int | None:
        """Return the index of the lowest candidate with `min_probability`, if there is one.

        Every dosage is compared, since the probability can fall where the interval widens.
        """
        indices = np.flatnonzero(self.is_candidate & (self.probabilities >= min_probability))
        return int(indices[0]) if len(indices) else None

    def find_dosage(self, min_probability: float) -> float | None:
        """Return the dosage at `find_index`, in kg/m³."""
        index = self.find_index(min_probability)
        return None if index is None else float(self.dosages_kg_m3[index])

    def select_candidates(self) -> tuple[Floats, Floats]:
        """Return the dosages and the probabilities of the candidates."""
        return self.dosages_kg_m3[self.is_candidate], self.probabilities[self.is_candidate]

    def build_mix(self, index: int) -> MixRequest:
        """Return the request for the dosage at `index`."""
        return self.mix.replace_fields({"dosage_kg_m3": float(self.dosages_kg_m3[index])})


def build_dosage_grid(predictor: SfrcPredictor) -> Floats:
    """Return every whole dosage in kg/m³ within the range of the training tests."""
    low, high = predictor.model.domain.ranges["dosage_kg_m3"]
    return np.arange(ceil(low), max(floor(high), ceil(low)) + 1, dtype=float)


def compute_dosage_curve(
    predictor: SfrcPredictor, mix: MixRequest, target: TargetStrengths
) -> DosageCurve:
    """Predict `mix`, which has no dosage, over the whole grid."""
    dosages = build_dosage_grid(predictor)
    count = len(dosages)
    batch = RequestBatch.from_columns(MixRequest, {"dosage_kg_m3": dosages}, count, dict(mix))
    predictions = predictor.estimate(batch)
    minimums, fraction = target.get_minimum_strengths(), compute_characteristic_fraction(mix)
    probabilities = predictions.compute_target_probability(
        max(minimums.get("fr1k_mpa", 0.0) / fraction, minimums.get("fr1_mpa", 0.0)),
        max(minimums.get("fr3k_mpa", 0.0) / fraction, minimums.get("fr3_mpa", 0.0)),
        minimums.get("fr4_mpa", 0.0),
    )
    fr1_mpa, _, fr3_mpa, _ = predictions.value.T
    ratios = np.divide(fr3_mpa, fr1_mpa, out=np.zeros(count), where=fr1_mpa > 0)
    is_candidate = is_valid = predictions.in_domain & predictions.is_admissible
    letter_probabilities = None
    rupture_probability = float(np.max(predictions.rupture_probability))
    if min_ratio := target.get_minimum_ratio():
        is_candidate = is_valid & (ratios >= min_ratio + RATIO_ROUNDING)
        is_candidate &= rupture_probability <= MAX_RUPTURE_PROBABILITY
        letter_probabilities = np.atleast_1d(predictions.compute_ratio_probability(min_ratio))
    return DosageCurve(
        mix=mix,
        dosages_kg_m3=dosages,
        in_domain=predictions.in_domain,
        is_valid=is_valid,
        is_candidate=is_candidate,
        fr1_mpa=fr1_mpa,
        ratios=ratios,
        probabilities=np.atleast_1d(probabilities),
        letter_probabilities=letter_probabilities,
        rupture_probability=rupture_probability,
    )
