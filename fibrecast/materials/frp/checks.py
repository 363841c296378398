"""Physical admissibility of an FRP prediction."""

from collections.abc import Sequence
from math import log
from types import MappingProxyType

from fibrecast.core.elementwise import Column, Mask
from fibrecast.materials.frp.law import FEATURE_SIGNS
from fibrecast.materials.frp.specimens import Specimen

PROBE_THICKNESS_FACTOR = 1.1
# What that adds to each feature.
PROBE_SHIFT = [
    log(PROBE_THICKNESS_FACTOR) * (name == "confinement_ratio") for name in FEATURE_SIGNS
]
MAX_LAW_FACTOR = 1.5
# A relative loss of this size is the rounding of single precision.
RELATIVE_TOLERANCE = 1e-6
# Own rules. The bundled tests reach a ratio of 3.5, 140 MPa and a strain of 0.056.
MAX_STRENGTH_RATIO = 7
MAX_FCC_MPA = 400
MAX_ECC = 0.1

RULES = MappingProxyType(
    {
        "ratios_at_least_one": "Both ratios are at least 1.",
        "no_loss_with_more_frp": "Neither ratio falls when the FRP is 10% thicker.",
        "agrees_with_confinement_law": (
            f"Both gains are within a factor of {MAX_LAW_FACTOR} of the confinement law's."
        ),
        "rupture_strain_possible": (
            "The hoop strain is at most the coupon's, and the predicted strength needs no more "
            "strain than this fibre can reach."
        ),
        "axial_strain_possible": f"The ultimate axial strain is at most {MAX_ECC}.",
        "strength_possible": f"fcc is at most {MAX_STRENGTH_RATIO} fco and {MAX_FCC_MPA} MPa.",
    }
)


def run_checks(
    specimen: Specimen, probed_ratios: Sequence[Column], corrections: Sequence[Column]
) -> list[Mask]:
    """Return a mask for each of `RULES`. NaN fails all.

    Both sequences have the strength and the strain, and then both for thicker FRP.
    """
    strength, strain, thicker_strength, thicker_strain = probed_ratios
    on_strength, on_strain = corrections[0], corrections[1]
    low, high, retained = 1 / MAX_LAW_FACTOR, MAX_LAW_FACTOR, 1 - RELATIVE_TOLERANCE
    hoop_strain, coupon_strain = specimen.hoop_strain, specimen.coupon_strain
    return [
        (strength >= 1) & (strain >= 1),
        (thicker_strength >= retained * strength) & (thicker_strain >= retained * strain),
        (low <= on_strength) & (on_strength <= high) & (low <= on_strain) & (on_strain <= high),
        # The gain in strength is nearly proportional to the hoop strain.
        (hoop_strain * on_strength <= specimen.max_strain)
        & ((coupon_strain == 0) | (hoop_strain <= coupon_strain)),
        strain * specimen.eco <= MAX_ECC,
        (strength <= MAX_STRENGTH_RATIO) & (strength * specimen.fco_mpa <= MAX_FCC_MPA),
    ]
