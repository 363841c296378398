"""What published rules require of a wrap. Missing one does not make it inadmissible."""

from fibrecast.core.elementwise import Mask
from fibrecast.materials.frp.codes.limit import Limit
from fibrecast.materials.frp.specimens import Specimen

MIN_CONFINEMENT_RATIO = 0.07
MIN_STIFFNESS_RATIO = 0.01
MAX_SPACING_RATIO = 0.5

NEEDS_DESIGN = (
    "For the values of ACI 440.2R, fib Bulletin 14 and CNR-DT 200, add exposure, "
    "guaranteed_rupture_strain and a characteristic strength (fck_mpa, or design.fck_mpa beside a "
    "mean). Mean values never stand in."
)

_CONFINEMENT = f"fl/fco ≥ {MIN_CONFINEMENT_RATIO}"
_STIFFNESS = f"ρK ≥ {MIN_STIFFNESS_RATIO}"
_SPACING = f"s'/D ≤ {MAX_SPACING_RATIO}"


def is_lightly_confined(specimen: Specimen) -> Mask:
    """Return where the stress falls after its peak, by Lam & Teng (2003) or Teng et al. (2009)."""
    is_weak = specimen.confinement_ratio < MIN_CONFINEMENT_RATIO
    return is_weak | (specimen.stiffness_ratio < MIN_STIFFNESS_RATIO)


def check_code_limits(confinement: float, stiffness: float, spacing: float) -> list[Limit]:
    """Check fl/fco, ρK and s'/D, on mean values."""
    return [
        {
            "name": _CONFINEMENT,
            "clause": "Lam & Teng (2003), eq. 24",
            "value": confinement,
            "passed": confinement >= MIN_CONFINEMENT_RATIO,
        },
        {
            "name": _STIFFNESS,
            "clause": "Teng et al. (2009)",
            "value": stiffness,
            "passed": stiffness >= MIN_STIFFNESS_RATIO,
        },
        {
            "name": _SPACING,
            "clause": "CNR-DT 200 R1/2013, 4.5.2",
            "value": spacing,
            "passed": spacing <= MAX_SPACING_RATIO,
        },
    ]
