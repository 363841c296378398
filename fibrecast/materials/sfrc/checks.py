"""Physical admissibility of residual strengths, checked on what the network returned."""

from itertools import chain, pairwise

from fibrecast.core.elementwise import Mask, intersect_masks, minimum
from fibrecast.materials.sfrc.features import PhysicalInputs
from fibrecast.materials.sfrc.probes import ProbedStrengths
from fibrecast.materials.sfrc.requests import STEEL_KG_M3_PER_PCT

TOLERANCE_MPA = 1e-4
# An own rule. The strongest bundled series has 15.4 MPa.
MAX_RESIDUAL_MPA = 40.0


def describe_rules(step_bound_mpa: float) -> dict[str, str]:
    """Return each check's name and description."""
    return {
        "non_negative": "No residual strength is below 0.",
        "bounded_steps": f"Each stage is within {step_bound_mpa:.2f} MPa of the one before.",
        "rises_with_dosage": "No stage weakens as this mix goes from half to twice the fibre.",
        "strength_possible": (
            f"No stage exceeds {MAX_RESIDUAL_MPA:g} MPa, fc, or the steel's capacity of 3 Vf fu."
        ),
    }


def run_checks(
    probed: ProbedStrengths, inputs: PhysicalInputs, step_bound_mpa: float
) -> list[Mask]:
    """Return a mask for each rule. NaN fails all."""
    stages, max_step = probed.requested, step_bound_mpa + TOLERANCE_MPA
    dosage_steps = chain.from_iterable(map(pairwise, zip(*probed.by_dosage, strict=True)))
    # With every fibre aligned and at its strength over the whole ligament, M = Vf fu b h² / 2.
    steel_mpa = 0.03 * inputs.dosage_kg_m3 / STEEL_KG_M3_PER_PCT * inputs.fibre_strength_mpa
    limit = minimum(minimum(steel_mpa + TOLERANCE_MPA, inputs.fc_mpa), MAX_RESIDUAL_MPA)
    return [
        intersect_masks(stage >= 0 for stage in stages),
        intersect_masks(abs(second - first) <= max_step for first, second in pairwise(stages)),
        intersect_masks(more - less >= -TOLERANCE_MPA for less, more in dosage_steps),
        intersect_masks(stage <= limit for stage in stages),
    ]
