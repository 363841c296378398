"""The request fields that describe a steel-fibre concrete."""

from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import Field

from fibrecast.core.concrete import CharacteristicStrength, CubeStrength, require_one_strength
from fibrecast.core.elementwise import Column, Mask, is_set, maximum, negate
from fibrecast.core.validation import Request, build_field_error, define_quantity, format_unit_hint
from fibrecast.materials.sfrc.codes.mc2010 import LawFactors

STEEL_KG_M3_PER_PCT = 78.5
PAIR_TOLERANCE = 0.05
ASPECT_RATIO_LIMITS = (15, 200)
MIN_DOSAGE = {"dosage_kg_m3": 3.0, "volume_fraction_pct": 0.04}
MAX_DOSAGE_KG_M3 = 400
MAX_PLANT_TESTS = 200
MAX_TEST_BEAMS = 1000
# The model's variance was calibrated on means of about this many beams.
DEFAULT_BEAM_COUNT = 6
MAX_BEAM_COV = 0.5
MIN_RESIDUAL_MPA = 0.05
HOOKED_END = "hooked-end"
STAGES = ("fr1_mpa", "fr2_mpa", "fr3_mpa", "fr4_mpa")

FibreLength = Annotated[float, define_quantity("Fibre length", "mm", 6, 120)]
BeamCov = Annotated[
    float,
    define_quantity(
        "Scatter between beams (CoV)",
        "",
        0.05,
        MAX_BEAM_COV,
        "Default: that of plant_tests, or else 0.20.",
    ),
]
Residual = Annotated[
    float, define_quantity("Mean residual flexural strength", "MPa", MIN_RESIDUAL_MPA, 50)
]


class Concrete(Request):
    """The matrix. Provide its strength in exactly one of three ways."""

    fc_mpa: Annotated[float, define_quantity("Mean cylinder strength", "MPa", 10, 200)] | None = (
        None
    )
    fck_mpa: CharacteristicStrength | None = None
    fc_cube_mpa: CubeStrength | None = None
    concrete_type: Literal["CC", "HSC", "SCC", "HS-SCC", "HSC-SCC", "HPSFC"] | None = Field(
        None,
        title="Concrete type",
        description="It changes the estimate only in a version whose training table showed an "
        "effect; the bundled versions have none.",
    )

    def check_fields(self, is_violated: Callable[[Mask], bool]) -> None:
        super().check_fields(is_violated)
        require_one_strength("fc_mpa", self.fc_mpa, self.fck_mpa, self.fc_cube_mpa, is_violated)


class FibreFields(Request):
    """The fields of a fibre, for requests that may describe none."""

    fibre_length_mm: FibreLength | None = None
    aspect_ratio: (
        Annotated[
            float, define_quantity("Aspect ratio, length / diameter", "", *ASPECT_RATIO_LIMITS)
        ]
        | None
    ) = None
    fibre_diameter_mm: Annotated[float, define_quantity("Fibre diameter", "mm", 0.1, 2)] | None = (
        None
    )
    hooks: (
        Annotated[
            float, define_quantity("Hooks", "", 0, 3, "1 (3D, the default), 1.5 (4D) or 2 (5D).")
        ]
        | None
    ) = None
    fibre_strength_mpa: (
        Annotated[
            float,
            define_quantity(
                "Wire strength", "MPa", 300, 5000, "Default: ordinary wire for the hooks."
            ),
        ]
        | None
    ) = None
    fibre_shape: (
        Literal["hooked-end", "straight", "crimped", "twisted", "flat-end", "other"] | None
    ) = Field(
        None,
        title="Fibre shape",
        description="Default: hooked-end. The model version must have tests of it.",
    )

    def check_fields(self, is_violated: Callable[[Mask], bool]) -> None:
        super().check_fields(is_violated)
        if self.fibre_shape is not None and self.hooks is not None:
            is_unhooked = is_set(self.fibre_shape) & (self.fibre_shape != HOOKED_END)
            if is_violated(is_unhooked & (self.hooks > 0)):
                message = f"a {self.fibre_shape} fibre has no hooks; provide 0 or omit it"
                raise build_field_error("hooks", message)
        if self.fibre_length_mm is None:
            return
        has_no_ratio = negate(is_set(self.aspect_ratio))
        if is_violated(has_no_ratio & negate(is_set(self.fibre_diameter_mm))):
            raise build_field_error("aspect_ratio", "aspect_ratio or fibre_diameter_mm is required")
        if self.fibre_diameter_mm is None:
            return
        implied = self.fibre_length_mm / self.fibre_diameter_mm
        _check_pair("aspect_ratio", self.aspect_ratio, "fibre_diameter_mm", implied, is_violated)
        low, high = ASPECT_RATIO_LIMITS
        if is_violated(has_no_ratio & ((implied < low) | (implied > high))):
            raise build_field_error(
                "fibre_diameter_mm",
                f"it makes the aspect ratio {implied:.4g}, outside the limits of {low} to {high}",
            )


class Fibre(FibreFields):
    """A steel fibre. Provide its aspect ratio, its diameter or both."""

    fibre_length_mm: FibreLength


class Mix(Fibre, Concrete):
    """A concrete, a fibre and its content. Provide the dosage, the volume fraction or both."""

    dosage_kg_m3: (
        Annotated[
            float,
            define_quantity(
                "Fibre dosage", "kg/m³", 0, MAX_DOSAGE_KG_M3, "Either 0 or at least 3."
            ),
        ]
        | None
    ) = None
    volume_fraction_pct: (
        Annotated[float, define_quantity("Fibre volume", "%", 0, 5, "Either 0 or at least 0.04.")]
        | None
    ) = None

    def check_fields(self, is_violated: Callable[[Mask], bool]) -> None:
        super().check_fields(is_violated)
        dosage, volume = self.dosage_kg_m3, self.volume_fraction_pct
        if is_violated(negate(is_set(dosage) | is_set(volume))):
            message = "dosage_kg_m3 or volume_fraction_pct is required"
            raise build_field_error("dosage_kg_m3", message)
        for field, value in ("dosage_kg_m3", dosage), ("volume_fraction_pct", volume):
            if value is not None and is_violated((value > 0) & (value < MIN_DOSAGE[field])):
                hint = format_unit_hint(field, value, too_large=False)
                message = f"{value:g} is neither 0 nor at least {MIN_DOSAGE[field]:g}{hint}"
                raise build_field_error(field, message)
        if volume is not None:
            implied = volume * STEEL_KG_M3_PER_PCT
            _check_pair("dosage_kg_m3", dosage, "volume_fraction_pct", implied, is_violated)


class TestedMix(Mix):
    """A mix and the mean strengths of its notched beams (EN 14651)."""

    fr1_mpa: Residual | None = None
    fr2_mpa: Residual | None = None
    fr3_mpa: Residual | None = None
    fr4_mpa: Residual | None = None
    n_beams: (
        Annotated[int, define_quantity("Beams in the mean", "", 1, MAX_TEST_BEAMS, "Default: 6.")]
        | None
    ) = None
    n_series: (
        Annotated[int, define_quantity("Series in the mean", "", 1, 100, "Batches. Default: 1.")]
        | None
    ) = None
    beam_cov: BeamCov | None = None

    def check_fields(self, is_violated: Callable[[Mask], bool]) -> None:
        super().check_fields(is_violated)
        if is_violated(negate(is_set(self.fr1_mpa) | is_set(self.fr3_mpa))):
            raise build_field_error("fr1_mpa", "a test requires fr1_mpa, fr3_mpa or both")
        if is_violated((self.dosage_kg_m3 == 0) | (self.volume_fraction_pct == 0)):
            raise build_field_error("dosage_kg_m3", "a test requires a dosage above 0")


class PlantInputs(Request):
    """Inputs that describe the plant that will make the concrete."""

    beam_cov: BeamCov | None = None
    flk_mpa: (
        Annotated[float, define_quantity("Characteristic limit of proportionality", "MPa", 0.5, 30)]
        | None
    ) = None
    plant_tests: (
        Annotated[list[TestedMix], Field(max_length=MAX_PLANT_TESTS, fail_fast=True)] | None
    ) = Field(
        None,
        title="Tests from the same plant",
        description="Series of related mixes. They update the estimate, and are not stored.",
    )
    law_factors: LawFactors | None = Field(None, description="For the tensile laws.")


class MixRequest(PlantInputs, Mix, has_compiled_checks=True):
    """A mix whose residual flexural strengths are to be predicted."""


def _check_pair(
    field: str,
    value: Column | None,
    other_field: str,
    implied: Column,
    is_violated: Callable[[Mask], bool],
) -> None:
    if value is not None and is_violated(
        abs(value - implied) > PAIR_TOLERANCE * maximum(value, implied)
    ):
        message = f"{value:g} is more than 5% from the {implied:.4g} that {other_field} implies"
        raise build_field_error(field, message)
