"""The response of a steel-fibre prediction."""

from typing import NotRequired, TypedDict

from fibrecast.core.responses import Effect, Estimate, NearbyTest, PredictionResponse
from fibrecast.materials.sfrc.codes.annex_l import AnnexLClass
from fibrecast.materials.sfrc.codes.mc2010 import Requirement, TensileLaws


class EstimatedLaws(TypedDict):
    """Laws from the lower ends of the characteristic estimates, and from their central values."""

    lower: TensileLaws
    central: TensileLaws


class SfrcResponse(PredictionResponse):
    """Mean strengths at CMOD 0.5, 1.5, 2.5 and 3.5 mm, and their code classification.

    `fr1k_mpa` and `fr3k_mpa` are 5% values of single beams. `mc2010_class` is the class of their
    central values, and `class_probability` the probability that the mix reaches both strengths of
    that class. `rupture_probability` is the probability that the wire breaks before it pulls out,
    which every interval and probability includes; it is null for a version without that model.
    `inputs` holds the model's inputs, with defaults filled in.
    """

    fr1_mpa: Estimate
    fr2_mpa: Estimate
    fr3_mpa: Estimate
    fr4_mpa: Estimate
    fr1k_mpa: Estimate
    fr3k_mpa: Estimate
    mc2010_class: str | None
    class_probability: float | None
    rupture_probability: float | None
    minimum_requirements: list[Requirement]
    inputs: dict[str, float | str]
    notes: list[str]
    annex_l_class: NotRequired[AnnexLClass | None]
    tensile_laws: NotRequired[EstimatedLaws | None]
    explanation: NotRequired[list[Effect]]
    nearest_tests: NotRequired[list[NearbyTest]]
