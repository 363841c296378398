"""The request for one reinforced column. Its fields are flat, so that a schedule is a table."""

from collections.abc import Iterator
from math import pi
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from fibrecast.core.concrete import CubeStrength, compute_mean_strength_mpa
from fibrecast.core.validation import build_field_error, define_quantity
from fibrecast.materials.frp.codes.base import Code, CodeIdentifier
from fibrecast.materials.frp.codes.calculation import Factor
from fibrecast.materials.frp.codes.factors import resolve_factors
from fibrecast.materials.frp.codes.inputs import (
    CodeFactors,
    GuaranteedStrain,
    SpecifiedStrength,
    normalise_choice,
)
from fibrecast.materials.frp.codes.registry import CODES
from fibrecast.materials.frp.codes.section import Section, build_circle, build_rectangle
from fibrecast.materials.frp.fibres import check_sheet
from fibrecast.materials.frp.requests import (
    MAX_THICKNESS_MM,
    STRAIN_LIMITS,
    FibreType,
    FrpModulus,
    PlyThickness,
)

RECTANGLE_FIELDS = ("width_mm", "depth_mm", "corner_radius_mm")
MAX_STEEL_RATIO = 0.08
MAX_LOAD_KN = 500_000
MAX_PLY_COUNT = 40
# A load of this many times the squash load is a value in newtons or pounds, not a real overload.
MAX_LOAD_TO_SQUASH_RATIO = 50


class ColumnRequest(CodeFactors):
    """A column with its bars and axial loads, an exposure, and one ply of a sheet.

    A circle has `diameter_mm`; a rectangle has `width_mm`, `depth_mm` and `corner_radius_mm`.
    """

    code: Annotated[CodeIdentifier, BeforeValidator(normalise_choice), Field(title="Design code")]
    diameter_mm: Annotated[float, define_quantity("Diameter", "mm", 100, 5000)] | None = None
    width_mm: Annotated[float, define_quantity("Width", "mm", 100, 5000)] | None = None
    depth_mm: Annotated[float, define_quantity("Depth", "mm", 100, 5000)] | None = None
    corner_radius_mm: (
        Annotated[float, define_quantity("Corner radius", "mm", 0, 2500, "After rounding.")] | None
    ) = None
    effective_length_mm: Annotated[
        float, define_quantity("Effective length", "mm", 100, 50000, "k·l, for buckling.")
    ]
    fck_mpa: SpecifiedStrength | None = None
    fco_mpa: (
        Annotated[
            float,
            define_quantity("Mean cylinder strength", "MPa", 5, 200, "From cores; CNR uses it."),
        ]
        | None
    ) = None
    fc_cube_mpa: CubeStrength | None = None
    bar_count: Annotated[int, define_quantity("Number of bars", "", 4, 400)]
    bar_diameter_mm: Annotated[float, define_quantity("Bar diameter", "mm", 6, 60)]
    fyk_mpa: (
        Annotated[float, define_quantity("Characteristic yield strength", "MPa", 150, 1000)] | None
    ) = None
    fym_mpa: (
        Annotated[
            float,
            define_quantity("Mean yield strength", "MPa", 150, 1000, "From tests; CNR uses it."),
        ]
        | None
    ) = None
    transverse_steel: Annotated[
        Literal["ties", "spiral"],
        BeforeValidator(normalise_choice),
        Field(title="Transverse steel", description="A spiral must meet ACI 318 to count."),
    ] = "ties"
    dead_load_kn: (
        Annotated[float, define_quantity("Dead load", "kN", 1, MAX_LOAD_KN, "Unfactored.")] | None
    ) = None
    live_load_kn: (
        Annotated[float, define_quantity("Live load", "kN", 0, MAX_LOAD_KN, "Unfactored.")] | None
    ) = None
    design_load_kn: (
        Annotated[
            float,
            define_quantity(
                "Design load", "kN", 1, MAX_LOAD_KN, "Factored. It may replace the other two."
            ),
        ]
        | None
    ) = None
    sustained_live_load: bool = Field(
        False,
        title="The live load is sustained",
        description="As in a warehouse or a library. It raises ACI's strengthening limit.",
    )
    with_bending: bool = Field(
        True,
        title="Axial load with bending",
        description="If true (the default), the result is a material law and no member check.",
    )
    fibre_type: FibreType
    frp_modulus_gpa: FrpModulus
    ply_thickness_mm: PlyThickness
    guaranteed_rupture_strain: GuaranteedStrain
    coupon_strain: (
        Annotated[
            float,
            define_quantity(
                "Mean rupture strain", "", *STRAIN_LIMITS, "Only for the model's estimate."
            ),
        ]
        | None
    ) = None
    plies: (
        Annotated[
            int, define_quantity("Plies to check", "", 0, MAX_PLY_COUNT, "Default: the fewest.")
        ]
        | None
    ) = None
    max_plies: Annotated[int, define_quantity("Maximum plies", "", 1, MAX_PLY_COUNT)] = 12
    gamma_s: Annotated[
        float | None, define_quantity("Partial factor of the steel", "", 1, 2, "For fib and CNR.")
    ] = None
    fib_eccentricity_factor: Annotated[
        float | None,
        define_quantity("fib allowance for eccentricity", "", 0.3, 1, "Default: 0.8."),
    ] = None

    @property
    def mean_strength_mpa(self) -> float:
        """The mean cylinder strength that the user provided, or 0."""
        return compute_mean_strength_mpa(self.fco_mpa, None, self.fc_cube_mpa)

    def build_section(self) -> Section:
        """Return the section with its bars."""
        steel_area_mm2 = self.bar_count * pi * self.bar_diameter_mm**2 / 4
        if self.width_mm and self.depth_mm:
            radius_mm = self.corner_radius_mm or 0.0
            return build_rectangle(self.width_mm, self.depth_mm, radius_mm, steel_area_mm2)
        return build_circle(self.diameter_mm or 0.0, steel_area_mm2)

    def resolve_factors(self, code: Code) -> dict[str, Factor]:
        """Return the factors of `code` that were provided or that its tables hold."""
        return resolve_factors(code.factor_names + code.member_factor_names, self, self.fibre_type)

    def find_missing_input(self, code: Code) -> tuple[str, str] | None:
        """Return the first field that `code` needs and lacks, with a message, or None."""
        for field, characteristic_mpa, mean_mpa in self._iter_strengths():
            if not characteristic_mpa and not (mean_mpa and code.accepts_mean_strength):
                hint = "; a mean strength cannot replace it" if mean_mpa else ""
                return field, f"{code.name} needs {field}{hint}"
        factors = self.resolve_factors(code)
        if not (missing := [name for name in code.factor_names if name not in factors]):
            return None
        names = " and ".join(missing)
        if self.exposure is None:
            return "exposure", f"{code.name} needs exposure (interior, exterior or aggressive)"
        return missing[0], f"{code.name} has no factors for {self.fibre_type}; provide {names}"

    def _iter_strengths(self) -> Iterator[tuple[str, float | None, float | None]]:
        """Yield the field, the characteristic strength and the mean of each material."""
        yield "fck_mpa", self.fck_mpa, self.mean_strength_mpa
        yield "fyk_mpa", self.fyk_mpa, self.fym_mpa

    @model_validator(mode="after")
    def _validate_column(self) -> Self:
        self._validate_shape()
        self._validate_strengths()
        self._validate_sheet()
        if missing := self.find_missing_input(CODES[self.code]):
            raise build_field_error(*missing)
        section = self.build_section()
        if section.steel_ratio > MAX_STEEL_RATIO:
            raise build_field_error(
                "bar_count",
                f"{self.bar_count} bars of {self.bar_diameter_mm:g} mm are "
                f"{section.steel_ratio:.1%} of the section, above {MAX_STEEL_RATIO:.0%}",
            )
        self._validate_loads(section)
        return self

    def _validate_shape(self) -> None:
        missing = [name for name in RECTANGLE_FIELDS if getattr(self, name) is None]
        if (self.diameter_mm is None) == (len(missing) == len(RECTANGLE_FIELDS)):
            raise build_field_error(
                "diameter_mm",
                "provide either diameter_mm for a circle, or width_mm, depth_mm and "
                "corner_radius_mm for a rectangle",
            )
        if self.diameter_mm is None and missing:
            raise build_field_error(missing[0], "this field is required for a rectangle")
        if self.width_mm and self.depth_mm and self.corner_radius_mm:
            max_radius_mm = min(self.width_mm, self.depth_mm) / 2
            if self.corner_radius_mm > max_radius_mm:
                raise build_field_error(
                    "corner_radius_mm",
                    f"{self.corner_radius_mm:g} exceeds half the short side, {max_radius_mm:g} mm",
                )

    def _validate_strengths(self) -> None:
        if self.fco_mpa and self.fc_cube_mpa:
            raise build_field_error("fco_mpa", "provide only one of fco_mpa and fc_cube_mpa")
        for field, characteristic_mpa, mean_mpa in self._iter_strengths():
            if characteristic_mpa and mean_mpa and characteristic_mpa > mean_mpa:
                raise build_field_error(
                    field, f"{characteristic_mpa:g} exceeds the mean strength of {mean_mpa:g} MPa"
                )

    def _validate_sheet(self) -> None:
        strains = {"guaranteed_rupture_strain": self.guaranteed_rupture_strain}
        if self.coupon_strain:
            strains["coupon_strain"] = self.coupon_strain
            if self.guaranteed_rupture_strain > self.coupon_strain:
                raise build_field_error(
                    "guaranteed_rupture_strain",
                    f"{self.guaranteed_rupture_strain:g} exceeds the mean, "
                    f"coupon_strain={self.coupon_strain:g}",
                )
        check_sheet(self.fibre_type, self.frp_modulus_gpa, strains, self.ply_thickness_mm)
        if (thickness_mm := (self.plies or 0) * self.ply_thickness_mm) > MAX_THICKNESS_MM:
            raise build_field_error(
                "plies", f"the wrap is {thickness_mm:.4g} mm thick, above {MAX_THICKNESS_MM} mm"
            )

    def _validate_loads(self, section: Section) -> None:
        if self.dead_load_kn is None and self.live_load_kn is not None:
            raise build_field_error("dead_load_kn", "this field is required with live_load_kn")
        if self.live_load_kn is None and self.dead_load_kn is not None:
            raise build_field_error(
                "live_load_kn", "this field is required with dead_load_kn; it may be 0"
            )
        if self.dead_load_kn is None and self.design_load_kn is None:
            raise build_field_error(
                "design_load_kn", "provide dead_load_kn and live_load_kn, or design_load_kn"
            )
        squash_load_kn = section.gross_area_mm2 * (self.fck_mpa or self.mean_strength_mpa) / 1000
        for field in "dead_load_kn", "live_load_kn", "design_load_kn":
            if (load_kn := getattr(self, field) or 0) > MAX_LOAD_TO_SQUASH_RATIO * squash_load_kn:
                raise build_field_error(
                    field,
                    f"{load_kn:g} is {load_kn / squash_load_kn:.0f} times the squash load of the "
                    "concrete. Is it in newtons? Values are never converted",
                )
