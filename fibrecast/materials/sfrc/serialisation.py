"""The steel-fibre fields of a response and the steel-fibre columns of a table."""

from typing import Any

from numpy.typing import NDArray

from fibrecast.core.elementwise import broadcast, call_on_row, is_any, round_to, where
from fibrecast.core.serialisation import serialise_estimates
from fibrecast.materials.sfrc.classes import (
    BEAM_TESTS_NOTE,
    ClassAssessment,
    compute_ductility_probability,
    compute_strength_probability,
)
from fibrecast.materials.sfrc.codes import annex_l, mc2010
from fibrecast.materials.sfrc.features import PHYSICAL
from fibrecast.materials.sfrc.predictions import SfrcPredictions
from fibrecast.materials.sfrc.requests import MixRequest
from fibrecast.materials.sfrc.responses import EstimatedLaws, SfrcResponse

BLENDED_NOTE = "The fR2 and fR4 intervals are derived from those of fR1 and fR3."
INPUT_NAMES = (*PHYSICAL, "fibre_shape", "beam_cov")


def add_class_fields(
    response: SfrcResponse, predictions: SfrcPredictions, classes: ClassAssessment
) -> None:
    """Add the characteristic values, class, minimum requirements and inputs to `response`."""
    response["fr1k_mpa"], response["fr3k_mpa"] = serialise_estimates(classes.characteristic_mpa)
    has_class = classes.class_name != ""
    response["mc2010_class"] = where(has_class, classes.class_name, None)
    response["class_probability"] = where(has_class, classes.class_probability, None)
    has_rupture_model = bool(predictions.error_model.rupture_error)
    rupture_probability = round_to(predictions.rupture_probability, 3)
    response["rupture_probability"] = rupture_probability if has_rupture_model else None
    requirements = mc2010.check_minimum_requirements(
        classes.characteristic_mpa[0],
        classes.characteristic_mpa[1],
        predictions.flk_mpa,
        compute_strength_probability(predictions),
        compute_ductility_probability(predictions, classes),
    )
    response["minimum_requirements"] = where(classes.is_assessed, requirements, [])
    response["notes"] = [BEAM_TESTS_NOTE, BLENDED_NOTE]
    inputs = (*predictions.inputs, predictions.shape, predictions.beam_cov)
    response["inputs"] = dict(zip(INPUT_NAMES, inputs, strict=True))


def add_design_fields(
    response: SfrcResponse,
    request: MixRequest,
    predictions: SfrcPredictions,
    classes: ClassAssessment,
) -> None:
    """Add the Annex L class and the tensile laws, which are null for a mix that is not assessed."""
    fr1k, fr3k, fr1k_lower, fr3k_lower, *_ = classes.characteristic_mpa
    fr1, fr3 = (round_to(mean, 3) for mean in predictions.estimate_columns[:4:2])

    def build_laws(fr1k_mpa: float, fr3k_mpa: float) -> mc2010.TensileLaws:
        return call_on_row(_build_laws, request, fr1k_mpa, fr3k_mpa, predictions.inputs.fc_mpa)

    response["annex_l_class"] = response["tensile_laws"] = None
    if is_any(classes.is_assessed):
        annex_l_class = call_on_row(annex_l.assess_strengths, fr1k, fr3k, fr1, fr3)
        laws = EstimatedLaws(
            lower=build_laws(fr1k_lower, fr3k_lower), central=build_laws(fr1k, fr3k)
        )
        response["annex_l_class"] = where(classes.is_assessed, annex_l_class, None)
        response["tensile_laws"] = where(classes.is_assessed, laws, None)


def build_class_columns(classes: ClassAssessment, row_count: int) -> dict[str, NDArray[Any]]:
    """Return the class columns of a table."""
    return {
        "fr1k_mpa": broadcast(classes.characteristic_mpa[0], row_count),
        "fr3k_mpa": broadcast(classes.characteristic_mpa[1], row_count),
        "mc2010_class": broadcast(classes.class_name, row_count, object),
        "class_probability": broadcast(classes.class_probability, row_count),
    }


def _build_laws(
    request: MixRequest, fr1k_mpa: float, fr3k_mpa: float, fc_mpa: float
) -> mc2010.TensileLaws:
    factors = request.law_factors or mc2010.LawFactors()
    return mc2010.build_tensile_laws(fr1k_mpa, fr3k_mpa, factors, fc_mpa)
