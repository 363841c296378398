"""What each type of fibre can physically be, and the rules that reject an impossible sheet."""

from collections.abc import Callable
from typing import NamedTuple

from fibrecast.core.elementwise import Column, Mask, look_up
from fibrecast.core.validation import build_field_error


class Fibre(NamedTuple):
    """The properties of one fibre type. The limits are own rules, above commercial dry fibres."""

    # Hoop strain / coupon strain: Lam & Teng (2003), Table 2. Basalt takes their mean of all FRP.
    efficiency: float
    max_strain: float
    max_modulus_gpa: float
    max_strength_mpa: float
    # A modulus of at least this is the dry fibre's: no wet lay-up laminate reaches it.
    dry_modulus_gpa: float


FIBRES = {
    "carbon": Fibre(0.586, 0.03, 1000, 7000, 200),
    "hm-carbon": Fibre(0.788, 0.015, 1000, 6000, 200),
    "glass": Fibre(0.624, 0.06, 100, 5000, 60),
    "aramid": Fibre(0.851, 0.05, 190, 4500, 70),
    "basalt": Fibre(0.632, 0.05, 120, 5000, 70),
}
# Each property by fibre type, for `look_up`.
EFFICIENCY, MAX_STRAIN, MAX_MODULUS_GPA, MAX_STRENGTH_MPA, DRY_MODULUS_GPA = (
    dict(zip(FIBRES, values, strict=True)) for values in zip(*FIBRES.values(), strict=True)
)

# An own rule: a ply at least this thick is a cured laminate, since no dry fabric is so heavy.
MIN_LAMINATE_PLY_MM = 0.8


def check_sheet(
    fibre_type: str,
    modulus_gpa: Column,
    strains: dict[str, Column],
    ply_thickness_mm: Column = 0.0,
    is_violated: Callable[[Mask], bool] = bool,
) -> None:
    """Raise a field error if no sheet of `fibre_type` has these properties.

    `strains` holds each rupture strain by the name of the field that it came from.
    """
    max_modulus_gpa = look_up(MAX_MODULUS_GPA, fibre_type)
    if is_violated(modulus_gpa > max_modulus_gpa):
        raise build_field_error(
            "frp_modulus_gpa",
            f"{modulus_gpa:g} exceeds the {max_modulus_gpa:g} GPa that {fibre_type} fibre can "
            "reach; check fibre_type",
        )
    max_strain = look_up(MAX_STRAIN, fibre_type)
    max_strength_mpa = look_up(MAX_STRENGTH_MPA, fibre_type)
    for field, strain in strains.items():
        if is_violated(strain > max_strain):
            raise build_field_error(
                field,
                f"a rupture strain of {strain:.4g} exceeds the {max_strain:g} that {fibre_type} "
                "fibre can reach",
            )
        if is_violated((strength_mpa := 1000 * modulus_gpa * strain) > max_strength_mpa):
            raise build_field_error(
                field,
                f"a rupture strain of {strain:.4g} at frp_modulus_gpa={modulus_gpa:g} implies "
                f"{strength_mpa:,.0f} MPa, above the {max_strength_mpa:,.0f} MPa that {fibre_type} "
                "fibre can reach",
            )
    is_dry = modulus_gpa >= look_up(DRY_MODULUS_GPA, fibre_type)
    if is_violated(is_dry & (ply_thickness_mm >= MIN_LAMINATE_PLY_MM)):
        raise build_field_error(
            "ply_thickness_mm",
            f"{ply_thickness_mm:g} mm is the thickness of a cured laminate, but "
            f"frp_modulus_gpa={modulus_gpa:g} is the modulus of the dry fibre; provide both for "
            "the dry fibre or both for the laminate",
        )
