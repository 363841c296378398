"""Design stress–strain laws of fibre concrete, from a crack-opening law and a length."""

from typing import TypedDict

from fibrecast.core.opensees import OpenSeesMaterial, format_material

PARABOLA_STEP_COUNT = 12
# An own rule: the lower of the usual long-term factors on the compressive strength.
ALPHA_CC = 0.85
# OpenSees extrapolates a law's last segment, so the stress is taken to zero just past each end.
RUPTURE_STRAIN_FACTORS = (1.001, 2.0)


class StrainPoint(TypedDict):
    """A point of a design law; tension is positive."""

    strain: float
    stress_mpa: float


class DesignLaw(TypedDict):
    """Points to join by straight lines, and the same law as OpenSees's ElasticMultiLinear.

    That material unloads along its loading curve, so it suits only a monotonic analysis.
    """

    points: list[StrainPoint]
    opensees: OpenSeesMaterial


def build_compression_branch(fck_mpa: float, gamma_c: float) -> list[tuple[float, float]]:
    """Return (strain, stress) on the parabola–rectangle of EN 1992-1-1:2004, 3.1.7, up to zero.

    Its Table 3.1 ends at 90 MPa; a stronger concrete gets the law of that class.
    """
    fck_mpa = min(fck_mpa, 90)
    peak_strain, ultimate_strain, exponent = 0.002, 0.0035, 2.0
    if fck_mpa > 50:
        decay = ((90 - fck_mpa) / 100) ** 4
        ultimate_strain, exponent = 0.0026 + 0.035 * decay, 1.4 + 23.4 * decay
        peak_strain = min(0.002 + 0.000085 * (fck_mpa - 50) ** 0.53, ultimate_strain)
    fcd_mpa = ALPHA_CC * fck_mpa / gamma_c
    fractions = (index / PARABOLA_STEP_COUNT for index in range(PARABOLA_STEP_COUNT, 0, -1))
    parabola = [(-x * peak_strain, -fcd_mpa * (1 - (1 - x) ** exponent)) for x in fractions]
    plateau = [(-ultimate_strain, -fcd_mpa)] if ultimate_strain > peak_strain else []
    return [*plateau, *parabola, (0.0, 0.0)]


def build_design_law(
    compression: list[tuple[float, float]],
    cracking_mpa: float,
    ultimate_mpa: float,
    ultimate_strain: float,
) -> DesignLaw:
    """Return `compression`, continued in tension from `cracking_mpa` to `ultimate_mpa`.

    By an own rule, the tensile strength of the uncracked matrix is not counted.
    """
    first_strain, first_stress_mpa = compression[-2]
    elastic_strain = cracking_mpa * first_strain / first_stress_mpa
    cracking_strain = min(elastic_strain, ultimate_strain / 2) or ultimate_strain / 2
    points = [*compression, (cracking_strain, cracking_mpa), (ultimate_strain, ultimate_mpa)]
    crushed = [(factor * points[0][0], 0.0) for factor in reversed(RUPTURE_STRAIN_FACTORS)]
    ruptured = [(factor * ultimate_strain, 0.0) for factor in RUPTURE_STRAIN_FACTORS]
    strains, stresses = zip(*crushed, *points, *ruptured, strict=True)
    return {
        "points": [{"strain": strain, "stress_mpa": stress} for strain, stress in points],
        "opensees": format_material(
            "ElasticMultiLinear", 0.0, "-strain", *strains, "-stress", *stresses
        ),
    }
