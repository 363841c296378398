"""One fibre's result in a dosage search: its trial mixes, and its dosage or why it has none."""

from dataclasses import dataclass

import numpy as np

from fibrecast.core.arrays import Floats
from fibrecast.core.diagnostics import Diagnostic, build_diagnostic
from fibrecast.materials.sfrc import features
from fibrecast.materials.sfrc.classes import compute_characteristic_fraction
from fibrecast.materials.sfrc.codes import mc2010
from fibrecast.materials.sfrc.dosage_curve import MAX_RUPTURE_PROBABILITY, DosageCurve
from fibrecast.materials.sfrc.predictor import SfrcPredictor
from fibrecast.materials.sfrc.targets import Target
from fibrecast.materials.sfrc.trial_plan import (
    TrialMix,
    compute_typical_max_dosage,
    plan_trial_mixes,
)

# Where no dosage is valid, the diagnostics are those of this ordinary one.
REFERENCE_DOSAGE_KG_M3 = 35
DOMAIN_CODES = ("out_of_range", "unusual_combination")


@dataclass(frozen=True)
class FibreResult:
    """Indices are into `curve`. `reference_index` is the dosage that the diagnostics describe."""

    curve: DosageCurve
    physical: Floats
    dosage_index: int | None
    reference_index: int
    trial_mixes: list[TrialMix]
    typical_max_dosage_kg_m3: float
    reason: str | None
    diagnostics: list[Diagnostic]

    @property
    def dosage_kg_m3(self) -> float | None:
        """The minimum dosage that reaches the target with its confidence."""
        index = self.dosage_index
        return None if index is None else float(self.curve.dosages_kg_m3[index])


def assess_fibre(predictor: SfrcPredictor, curve: DosageCurve, target: Target) -> FibreResult:
    """Return the trial mixes and the dosage that `curve` gives for `target`."""
    index = curve.find_index(target.confidence)
    reference_index = _find_reference_index(curve) if index is None else index
    physical = features.build_physical_matrix([curve.build_mix(reference_index)])[0]
    typical_max_kg_m3 = compute_typical_max_dosage(predictor.model.domain, physical)
    # If the wire breaks, more fibre can still give a strength, but not a class's letter.
    attainable_fraction = 1 - curve.rupture_probability if target.target_class else 1.0
    trial_mixes = plan_trial_mixes(*curve.select_candidates(), attainable_fraction)
    if index is None:
        diagnostics = [_explain_missing_dosage(predictor, curve, target, reference_index)]
        highest_kg_m3 = trial_mixes[-1]["dosage_kg_m3"] if trial_mixes else 0.0
    else:
        diagnostics = _check_dosage(curve, index)
        highest_kg_m3 = float(curve.dosages_kg_m3[index])
    if highest_kg_m3 > max(typical_max_kg_m3, _get_max_plant_dosage(curve, physical)):
        message = (
            f"{highest_kg_m3:g} kg/m³ is above the {typical_max_kg_m3:g} kg/m³ that nine in ten "
            "tests of similar fibres did not exceed; check that the concrete is workable with it."
        )
        diagnostics.append(build_diagnostic("dosage_above_typical", "warning", None, message))
    return FibreResult(
        curve=curve,
        physical=physical,
        dosage_index=index,
        reference_index=reference_index,
        trial_mixes=trial_mixes,
        typical_max_dosage_kg_m3=typical_max_kg_m3,
        reason=diagnostics[0]["message"] if index is None else None,
        diagnostics=diagnostics,
    )


def _get_max_plant_dosage(curve: DosageCurve, physical: Floats) -> float:
    """Return the highest dosage in kg/m³ that the plant has tested of this length and ratio."""
    if not curve.mix.plant_tests:
        return 0.0
    tests = features.build_physical_matrix(curve.mix.plant_tests)
    geometry = [features.LENGTH, features.ASPECT]
    is_same_fibre = np.isclose(tests[:, geometry], physical[geometry], rtol=0.05).all(axis=1)
    return float(tests[is_same_fibre, features.DOSAGE].max(initial=0))


def _find_reference_index(curve: DosageCurve) -> int:
    """Return the most probable candidate, or else the valid dosage nearest to an ordinary one."""
    if curve.is_candidate.any():
        return int(np.where(curve.is_candidate, curve.probabilities, -1).argmax())
    distances = np.abs(curve.dosages_kg_m3 - REFERENCE_DOSAGE_KG_M3)
    return int(np.lexsort((distances, ~curve.in_domain, ~curve.is_valid))[0])


def _explain_missing_dosage(
    predictor: SfrcPredictor, curve: DosageCurve, target: Target, index: int
) -> Diagnostic:
    if not curve.in_domain.any():
        causes = predictor.estimate([curve.build_mix(index)]).diagnostics.to_list()
        cause = min(causes, key=lambda each: each["code"] not in DOMAIN_CODES)
        message = f"This mix is outside the model's domain at every dosage. {cause['message']}"
        return build_diagnostic("no_dosage_in_domain", "error", cause["field"], message)
    if not curve.is_valid.any():
        message = "The predictions for this mix fail the admissibility checks at every dosage."
        return build_diagnostic("no_admissible_dosage", "error", None, message)
    if target.target_class and curve.rupture_probability > MAX_RUPTURE_PROBABILITY:
        message = (
            f"The wire is expected to break (probability {curve.rupture_probability:.0%}), so no "
            f"dosage gives class {target.target_class}. Use stronger wire, or set target_fr1k_mpa "
            "and target_fr3k_mpa in place of target_class."
        )
        return build_diagnostic("class_letter_missed", "error", "target_class", message)
    reaches_strengths = curve.is_valid & (curve.probabilities >= target.confidence)
    if target.target_class and (reaches_strengths.any() or not curve.is_candidate.any()):
        ratio = curve.ratios[reaches_strengths.argmax() if reaches_strengths.any() else index]
        fr1k_mpa, fr3k_mpa = mc2010.get_target_strengths(target.target_class)
        message = (
            f"The expected fR3k/fR1k is {np.floor(100 * ratio) / 100:.2f}, and class "
            f"{target.target_class} requires at least {target.get_minimum_ratio():g}. If the "
            f"design needs only the strengths, set target_fr1k_mpa={fr1k_mpa:g} and "
            f"target_fr3k_mpa={fr3k_mpa:g} in place of target_class."
        )
        return build_diagnostic("class_letter_missed", "error", "target_class", message)
    message = (
        f"No dosage within the model's domain reaches the target with {100 * target.confidence:g}% "
        f"confidence. The maximum is {np.floor(100 * curve.probabilities[index]):.0f}%, "
        f"at {curve.dosages_kg_m3[index]:g} kg/m³."
    )
    return build_diagnostic("confidence_not_reached", "error", "confidence", message)


def _check_dosage(curve: DosageCurve, index: int) -> list[Diagnostic]:
    """Report a dosage that the domain limits, and Model Code's minimum ratios that it misses."""
    diagnostics = []
    if not curve.is_valid[:index].any():
        message = "A lower dosage may suffice, but it is outside the model's domain."
        diagnostics.append(build_diagnostic("dosage_at_domain_limit", "warning", None, message))
    fr1k_mpa = compute_characteristic_fraction(curve.mix) * float(curve.fr1_mpa[index])
    fr3k_mpa = fr1k_mpa * float(curve.ratios[index])
    for requirement in mc2010.check_minimum_requirements(fr1k_mpa, fr3k_mpa, curve.mix.flk_mpa):
        if requirement["status"] == "not met":
            message = (
                f"At this dosage {requirement['name']} is {requirement['value']:.2f} and must "
                f"exceed {requirement['limit']} ({requirement['clause']}), so the fibres may not "
                "replace bars."
            )
            diagnostics.append(build_diagnostic("requirement_not_met", "warning", None, message))
    return diagnostics
