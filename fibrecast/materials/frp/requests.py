"""The request fields of a plain circular column and its FRP wrap."""

from collections.abc import Callable
from math import nan
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from fibrecast.core.concrete import (
    INPUT_DECIMALS,
    CharacteristicStrength,
    CubeStrength,
    compute_mean_strength_mpa,
    require_one_strength,
)
from fibrecast.core.elementwise import Column, Mask, fill_missing, is_set, negate, round_to, where
from fibrecast.core.validation import Request, build_field_error, define_quantity, format_unit_hint
from fibrecast.materials.frp.codes.inputs import (
    CodeInputs,
    Exposure,
    GuaranteedStrain,
    normalise_choice,
)
from fibrecast.materials.frp.fibres import check_sheet

STRAIN_LIMITS = (0.001, 0.1)
MIN_THICKNESS_MM = 0.01
MAX_THICKNESS_MM = 50
THICKNESS_TOLERANCE = 0.02
# A coupon's strain and its strength / modulus may differ by this factor.
COUPON_TOLERANCE = 2
# The inputs of the codes that may also stand outside `design`.
FLAT_CODE_INPUTS = ("fck_mpa", "exposure", "guaranteed_rupture_strain")

FibreType = Annotated[
    Literal["carbon", "hm-carbon", "glass", "aramid", "basalt"],
    BeforeValidator(normalise_choice),
    Field(title="Fibre type", description="hm-carbon is high-modulus carbon."),
]
FrpModulus = Annotated[
    float,
    define_quantity("FRP modulus", "GPa", 1, 1000, "On the same section as the thickness."),
]
PlyThickness = Annotated[float, define_quantity("Thickness of one ply", "mm", MIN_THICKNESS_MM, 10)]
StripWidth = Annotated[float, define_quantity("Strip width", "mm", 2, 5000)]


class Cylinder(Request):
    """The plain concrete, with exactly one of `fco_mpa`, `fck_mpa` and `fc_cube_mpa`."""

    diameter_mm: Annotated[float, define_quantity("Diameter", "mm", 40, 5000)]
    height_mm: (
        Annotated[
            float,
            define_quantity(
                "Height", "mm", 40, 50000, "It moves neither the estimate nor its interval."
            ),
        ]
        | None
    ) = None
    fco_mpa: Annotated[float, define_quantity("Mean cylinder strength", "MPa", 5, 200)] | None = (
        None
    )
    fck_mpa: CharacteristicStrength | None = None
    fc_cube_mpa: CubeStrength | None = None
    eco: (
        Annotated[
            float,
            define_quantity(
                "Strain at the plain peak", "", 0.001, 0.008, "Default: 0.0015 + fco/70000."
            ),
        ]
        | None
    ) = None
    design: CodeInputs | None = Field(
        None,
        title="Inputs for the design codes",
        description="They give the codes' design values, and never move the estimate.",
    )

    def check_fields(self, is_violated: Callable[[Mask], bool]) -> None:
        super().check_fields(is_violated)
        if is_violated(is_set(self.fco_mpa) & is_set(self.fck_mpa)):
            message = "provide only one strength; the codes' fck goes in design.fck_mpa"
            raise build_field_error("fco_mpa", message)
        require_one_strength("fco_mpa", self.fco_mpa, self.fck_mpa, self.fc_cube_mpa, is_violated)


class Sheet(Request):
    """The FRP as a material. A coupon strain, a strength or a measured hoop strain is needed."""

    fibre_type: FibreType
    frp_modulus_gpa: FrpModulus
    coupon_strain: (
        Annotated[float, define_quantity("Coupon rupture strain", "", *STRAIN_LIMITS)] | None
    ) = None
    frp_strength_mpa: (
        Annotated[float, define_quantity("FRP tensile strength", "MPa", 30, 8000)] | None
    ) = None
    hoop_rupture_strain: (
        Annotated[
            float,
            define_quantity(
                "Measured hoop rupture strain", "", *STRAIN_LIMITS, "It overrides the rest."
            ),
        ]
        | None
    ) = None
    strain_efficiency: (
        Annotated[
            float,
            define_quantity("Hoop strain / coupon strain", "", 0.1, 1, "Default: by fibre type."),
        ]
        | None
    ) = None

    def check_fields(self, is_violated: Callable[[Mask], bool]) -> None:
        super().check_fields(is_violated)
        has_coupon = is_set(self.coupon_strain) | is_set(self.frp_strength_mpa)
        if is_violated(negate(has_coupon | is_set(self.hoop_rupture_strain))):
            message = (
                "coupon_strain, frp_strength_mpa or a measured hoop_rupture_strain is required"
            )
            raise build_field_error("coupon_strain", message)
        if self.frp_strength_mpa is None:
            return
        implied = self.frp_strength_mpa / (1000 * self.frp_modulus_gpa)
        stated = fill_missing(self.coupon_strain, nan)
        low = where(stated > 0, stated / COUPON_TOLERANCE, STRAIN_LIMITS[0])
        high = where(stated > 0, stated * COUPON_TOLERANCE, STRAIN_LIMITS[1])
        if is_violated((implied < low) | (implied > high)):
            raise build_field_error(
                "frp_strength_mpa",
                f"divided by frp_modulus_gpa it gives a coupon strain of {implied:.3g}, outside "
                f"{low:g} to {high:g}. Are both for the fibre, or both for the laminate?",
            )


def compute_fco_mpa(column: Cylinder) -> float:
    """Return the mean cylinder strength, from whichever strength was provided."""
    return compute_mean_strength_mpa(column.fco_mpa, column.fck_mpa, column.fc_cube_mpa)


def compute_coupon_strain(sheet: Sheet) -> float:
    """Return the flat coupon's rupture strain, or 0 if only the hoop strain is known."""
    strain = sheet.coupon_strain
    if sheet.frp_strength_mpa is not None:
        implied = round_to(sheet.frp_strength_mpa / (1000 * sheet.frp_modulus_gpa), INPUT_DECIMALS)
        strain = fill_missing(strain, implied)
    return fill_missing(strain, 0.0)


class Materials(Sheet, Cylinder):
    """A column and a sheet, whose characteristic values cannot be above their means."""

    ply_thickness_mm: PlyThickness | None = None
    # The same as in `design`, which a table cannot hold.
    exposure: Exposure | None = None
    guaranteed_rupture_strain: GuaranteedStrain | None = None

    def check_fields(self, is_violated: Callable[[Mask], bool]) -> None:
        super().check_fields(is_violated)
        if self.design:
            for name in FLAT_CODE_INPUTS:
                flat, nested = getattr(self, name), getattr(self.design, name)
                if nested and is_violated(is_set(flat) & (flat != nested)):
                    raise build_field_error(name, f"it differs from design.{name}, the same input")
        strains = {}
        if self.coupon_strain is not None:
            strains["coupon_strain"] = self.coupon_strain
        if self.frp_strength_mpa is not None:
            strains["frp_strength_mpa"] = self.frp_strength_mpa / (1000 * self.frp_modulus_gpa)
        if self.hoop_rupture_strain is not None:
            strains["hoop_rupture_strain"] = self.hoop_rupture_strain
        if self.design and (fck_mpa := self.design.fck_mpa):
            mean_mpa = compute_fco_mpa(self)
            if is_violated(fck_mpa > mean_mpa):
                message = f"{fck_mpa:g} is above the mean strength of {mean_mpa:g} MPa"
                raise build_field_error("design.fck_mpa", message)
        for field, guaranteed in (
            ("guaranteed_rupture_strain", self.guaranteed_rupture_strain),
            (
                "design.guaranteed_rupture_strain",
                self.design.guaranteed_rupture_strain if self.design else None,
            ),
        ):
            if guaranteed is None:
                continue
            mean = compute_coupon_strain(self)
            if is_violated((mean > 0) & (guaranteed > mean + 1e-9)):
                message = f"{guaranteed:g} is above the coupon's mean strain of {mean:.4g}"
                raise build_field_error(field, message)
            strains[field] = guaranteed
        ply_mm = fill_missing(self.ply_thickness_mm, 0.0)
        check_sheet(self.fibre_type, self.frp_modulus_gpa, strains, ply_mm, is_violated)


class WrapRequest(Materials, has_compiled_checks=True):
    """A wrapped column, with `frp_thickness_mm` or with `plies` and `ply_thickness_mm`."""

    frp_thickness_mm: (
        Annotated[
            float,
            define_quantity(
                "Total FRP thickness", "mm", 0, MAX_THICKNESS_MM, "0, or at least 0.01."
            ),
        ]
        | None
    ) = None
    plies: Annotated[int, define_quantity("Plies", "", 0, 100)] | None = None
    strip_width_mm: StripWidth | None = None
    clear_spacing_mm: (
        Annotated[
            float, define_quantity("Clear gap between strips", "mm", 0, 20000, "0 is a full wrap.")
        ]
        | None
    ) = None

    def check_fields(self, is_violated: Callable[[Mask], bool]) -> None:
        super().check_fields(is_violated)
        has_plies, has_ply_thickness = is_set(self.plies), is_set(self.ply_thickness_mm)
        total_mm = fill_missing(self.frp_thickness_mm, nan)
        if is_violated(has_plies & negate(has_ply_thickness)):
            message = "ply_thickness_mm is required when plies is set"
            raise build_field_error("ply_thickness_mm", message)
        if is_violated(has_ply_thickness & negate(has_plies)):
            raise build_field_error("plies", "plies is required when ply_thickness_mm is set")
        if is_violated(negate(has_plies | is_set(self.frp_thickness_mm))):
            message = "frp_thickness_mm, or plies and ply_thickness_mm, is required"
            raise build_field_error("frp_thickness_mm", message)
        if is_violated((total_mm > 0) & (total_mm < MIN_THICKNESS_MM)):
            hint = format_unit_hint("frp_thickness_mm", total_mm, too_large=False)
            message = f"{total_mm:g} is neither 0 nor at least {MIN_THICKNESS_MM:g}{hint}"
            raise build_field_error("frp_thickness_mm", message)
        if self.plies is not None and self.ply_thickness_mm is not None:
            _check_plies(self.plies * self.ply_thickness_mm, total_mm, is_violated)
        has_width = is_set(self.strip_width_mm)
        if is_violated((fill_missing(self.clear_spacing_mm, 0.0) > 0) & negate(has_width)):
            message = "strip_width_mm is required when clear_spacing_mm is above 0"
            raise build_field_error("strip_width_mm", message)
        if is_violated(has_width & negate(is_set(self.clear_spacing_mm))):
            message = "clear_spacing_mm is required when strip_width_mm is set; 0 is a full wrap"
            raise build_field_error("clear_spacing_mm", message)


def _check_plies(stacked_mm: Column, total_mm: Column, is_violated: Callable[[Mask], bool]) -> None:
    if is_violated(stacked_mm > MAX_THICKNESS_MM):
        message = f"the plies total {stacked_mm:.4g} mm, above the limit of {MAX_THICKNESS_MM}"
        raise build_field_error("plies", message)
    if is_violated(abs(total_mm - stacked_mm) > THICKNESS_TOLERANCE * stacked_mm):
        message = f"{total_mm:g} is not the {stacked_mm:.4g} that plies × ply_thickness_mm gives"
        raise build_field_error("frp_thickness_mm", message)
