"""From predicted mean strengths to characteristic values, classes and minimum requirements."""

from collections.abc import Sequence
from math import nan
from typing import NamedTuple

from fibrecast.core.elementwise import (
    Column,
    Mask,
    is_any,
    round_to,
    take,
    where,
)
from fibrecast.core.variance import Z_90
from fibrecast.materials.sfrc.codes import mc2010
from fibrecast.materials.sfrc.predictions import SfrcPredictions
from fibrecast.materials.sfrc.requests import PlantInputs, TestedMix
from fibrecast.materials.sfrc.uncertainty import DEFAULT_BEAM_COV

BEAM_TESTS_NOTE = "A code class requires beam tests. This estimate is for choosing what to test."


class ClassAssessment(NamedTuple):
    """What Model Code 2010 makes of a batch.

    `characteristic_mpa` has fR1k and fR3k, then their lower and then their upper ends.
    `class_name` is "" and `class_probability` NaN where there is no class.
    """

    characteristic_mpa: Sequence[Column]
    is_assessed: Mask
    class_name: str
    class_probability: Column


def compute_tests_beam_cov(tests: list[TestedMix] | None) -> float:
    """Return the largest beam scatter of `tests`. A test that states none has the default."""
    return max(
        (test.beam_cov or DEFAULT_BEAM_COV for test in tests or ()), default=DEFAULT_BEAM_COV
    )


def compute_fractile_factor(beam_cov: Column) -> Column:
    """Return the 5% value of single beams over their mean: normal, which is below lognormal."""
    return 1 - Z_90 * beam_cov


def compute_characteristic_fraction(plant: PlantInputs) -> float:
    """Return `compute_fractile_factor` for the beam scatter that a request states or implies."""
    return compute_fractile_factor(plant.beam_cov or compute_tests_beam_cov(plant.plant_tests))


def assess_classes(predictions: SfrcPredictions, reported_mpa: Sequence[Column]) -> ClassAssessment:
    """Classify the rounded estimates `reported_mpa`, so that a hand check gives the same class."""
    factor = compute_fractile_factor(predictions.beam_cov)
    characteristic_mpa = [round_to(mean * factor, 3) for mean in reported_mpa[::2]]
    fr1k_mpa, fr3k_mpa = characteristic_mpa[0], characteristic_mpa[1]
    is_assessed = predictions.is_classifiable & predictions.is_admissible
    class_index = where(is_assessed, mc2010.find_class_index(fr1k_mpa, fr3k_mpa), 0)
    probability = predictions.compute_target_probability(
        take(mc2010.CLASS_FR1K_MPA, class_index) / factor,
        take(mc2010.CLASS_FR3K_MPA, class_index) / factor,
    )
    return ClassAssessment(
        characteristic_mpa,
        is_assessed,
        take(mc2010.CLASS_NAMES, class_index),
        where(class_index > 0, round_to(probability, 3), nan),
    )


def compute_strength_probability(predictions: SfrcPredictions) -> Column:
    """Return the probability that fR1k/fLk exceeds its limit, or NaN without `flk_mpa`."""
    if not is_any(has_flk := predictions.flk_mpa > 0):
        return nan
    min_fr1k_mpa = mc2010.MIN_STRENGTH_RATIO * predictions.flk_mpa
    min_fr1_mpa = min_fr1k_mpa / compute_fractile_factor(predictions.beam_cov)
    probability = predictions.compute_target_probability(min_fr1_mpa, 0.0)
    return where(has_flk, round_to(probability, 3), nan)


def compute_ductility_probability(predictions: SfrcPredictions, classes: ClassAssessment) -> Column:
    """Return the probability that fR3k/fR1k exceeds its limit."""
    probability = predictions.compute_ratio_probability(mc2010.MIN_DUCTILITY_RATIO)
    return where(classes.characteristic_mpa[1] > 0, round_to(probability, 3), 0.0)
