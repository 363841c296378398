"""The stress–strain curve of Lam & Teng (2003, eqs. 8 to 10), and its OpenSees material."""

from math import sqrt
from typing import TypedDict

from fibrecast.core.opensees import OpenSeesMaterial, format_material

PARABOLA_STEP_COUNT = 24
MAX_STRAIN = 0.1  # A heuristic: the bundled tests end at 0.056.


class CurvePoint(TypedDict):
    """A point of a curve; compression is positive."""

    strain: float
    stress_mpa: float


class StressStrain(TypedDict):
    """Points to join by straight lines. `reason` says why `confined` and `opensees` are null.

    `plain` is the same law without FRP, up to its peak at a strain of 2 fco / Ec. `opensees` is
    FRPConfinedConcrete02, whose stress drops to 0 past εcu.
    """

    elastic_modulus_mpa: float
    confined: list[CurvePoint] | None
    plain: list[CurvePoint]
    opensees: OpenSeesMaterial | None
    reason: str | None


def compute_elastic_modulus_mpa(fco_mpa: float) -> float:
    """Return Ec = 4730 √fco, as the OpenSees manual suggests for this material."""
    return 4730 * sqrt(fco_mpa)


def build_curve(
    fco_mpa: float, eco: float, fcc_mpa: float, ecu: float, ec_mpa: float | None = None
) -> StressStrain:
    """Return the hardening curve through (`ecu`, `fcc_mpa`). Callers exclude light confinement."""
    ec_mpa = ec_mpa or compute_elastic_modulus_mpa(fco_mpa)
    e2_mpa = (fcc_mpa - fco_mpa) / ecu
    if ecu > MAX_STRAIN:
        reason = f"an ultimate strain above {MAX_STRAIN} is not credible"
    elif e2_mpa <= 0:
        reason = "fcc is no higher than fco, so there is no hardening branch"
    elif e2_mpa >= ec_mpa:
        reason = "the hardening branch would be stiffer than the concrete itself"
    elif (parabola := _build_parabola(fco_mpa, ec_mpa, e2_mpa))[-1]["strain"] >= ecu:
        reason = "the FRP would rupture before the hardening branch begins"
    else:
        return {
            **build_plain_curve(fco_mpa, None, ec_mpa),
            "confined": [*parabola, {"strain": ecu, "stress_mpa": fcc_mpa}],
            "opensees": _build_opensees_material(fco_mpa, ec_mpa, eco, fcc_mpa, ecu),
        }
    return build_plain_curve(fco_mpa, reason, ec_mpa)


def build_plain_curve(
    fco_mpa: float, reason: str | None, ec_mpa: float | None = None
) -> StressStrain:
    """Return the unconfined curve alone, with the `reason` that there is no hardening curve."""
    ec_mpa = ec_mpa or compute_elastic_modulus_mpa(fco_mpa)
    return {
        "elastic_modulus_mpa": ec_mpa,
        "confined": None,
        "plain": _build_parabola(fco_mpa, ec_mpa, 0.0),
        "opensees": None,
        "reason": reason,
    }


def _build_parabola(fco_mpa: float, ec_mpa: float, e2_mpa: float) -> list[CurvePoint]:
    """Return eq. 8a up to the transition strain of eq. 9, where it meets the line of slope E2."""
    step = 2 * fco_mpa / (ec_mpa - e2_mpa) / PARABOLA_STEP_COUNT
    return [
        {
            "strain": strain,
            "stress_mpa": ec_mpa * strain - ((ec_mpa - e2_mpa) * strain) ** 2 / (4 * fco_mpa),
        }
        for strain in (step * index for index in range(PARABOLA_STEP_COUNT + 1))
    ]


def _build_opensees_material(
    fco_mpa: float, ec_mpa: float, eco: float, fcc_mpa: float, ecu: float
) -> OpenSeesMaterial:
    """Ec precedes ec0, contrary to OpenSees's usage message. ft and Ets follow its manual."""
    ecu *= 1 + 1e-5  # Rounded down, it would drop the curve's last point to zero stress.
    tension = 0.632 * sqrt(fco_mpa), 0.05 * ec_mpa
    return format_material(
        "FRPConfinedConcrete02", -fco_mpa, ec_mpa, -eco, "-Ultimate", -fcc_mpa, -ecu, *tension, 1
    )
