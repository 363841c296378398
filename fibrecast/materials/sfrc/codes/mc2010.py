"""fib Model Code 2010, section 5.6: classes, minimum requirements and tensile laws."""

import re
from math import isnan, nan
from typing import Annotated, Literal, NamedTuple, TypedDict

import numpy as np
from pydantic import AfterValidator, Field
from pydantic_core import PydanticCustomError

from fibrecast.core.concrete import MEAN_OVER_CHARACTERISTIC_MPA
from fibrecast.core.elementwise import Column, count_steps, fill_missing, maximum, where
from fibrecast.core.validation import Request, define_quantity
from fibrecast.materials.sfrc.codes.stress_strain import (
    DesignLaw,
    build_compression_branch,
    build_design_law,
)

STRENGTHS_MPA = (1.0, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0)
LETTERS = "abcde"
RATIOS = (0.5, 0.7, 0.9, 1.1, 1.3)  # Where each letter starts, eq. 5.6-1.
CLASS_PATTERN = r"^([1-8](\.0)?|[12]\.5)[a-eA-E]$"
TOLERANCE = 1e-9  # 3.3 / 3.0 evaluates just under 1.1, and is class d all the same.
CMOD3_MM = 2.5
MAX_TENSILE_STRAIN = 0.02  # εFu in bending, clause 5.6.4.
MIN_FCK_MPA = 8
MIN_STRENGTH_RATIO = 0.4  # fR1k/fLk, eq. 5.6-2.
MIN_DUCTILITY_RATIO = 0.5  # fR3k/fR1k, eq. 5.6-3.
# An own rule: a predicted mix meets a minimum requirement only from this probability.
MIN_REQUIREMENT_PROBABILITY = 0.95

# By class index: the name, and the minimum fR1k and fR3k as a target. Index 0 is no class.
CLASS_NAMES = np.array(["", *(f"{fr1k:g}{x}" for fr1k in STRENGTHS_MPA for x in LETTERS)], object)
CLASS_FR1K_MPA = np.append(0, np.repeat(STRENGTHS_MPA, len(LETTERS)))
CLASS_FR3K_MPA = np.append(0, np.outer(STRENGTHS_MPA, RATIOS).round(2))

Status = Literal["met", "uncertain", "not met", "not checked"]


class FibreClass(NamedTuple):
    """A class such as 4b, with the ratio that set its letter."""

    strength_mpa: float
    letter: str
    ratio: float
    name: str


class Requirement(TypedDict):
    """A condition for fibres to replace bars at the ultimate state: `value` must exceed `limit`.

    `probability` is that of a predicted mix, and is null for tested beams. A predicted value above
    the limit is `uncertain` below a probability of 0.95.
    """

    name: str
    clause: str
    status: Status
    value: float | None
    limit: float
    probability: float | None


class LawFactors(Request):
    """The inputs that turn characteristic strengths into design laws."""

    wu_mm: Annotated[
        float, define_quantity("Ultimate crack opening", "mm", 0.1, CMOD3_MM, "Shear takes 1.5.")
    ] = CMOD3_MM
    gamma_f: Annotated[
        float,
        define_quantity("Partial factor", "", 1, 3, "1.5 at the ultimate state, 1 in service."),
    ] = 1.5
    # Annex L's κO multiplies, and is usually 0.5: typed here, it would double the design stress.
    orientation_factor: Annotated[
        float,
        define_quantity(
            "Orientation factor K", "", 1, 5, "A divisor, unlike Annex L's κO: 2 halves."
        ),
    ] = 1.0
    characteristic_length_mm: Annotated[
        float | None,
        define_quantity(
            "Characteristic length",
            "mm",
            10,
            3000,
            "For a stress–strain law; without bars, the depth of the section.",
        ),
    ] = None
    fck_mpa: Annotated[
        float | None,
        define_quantity(
            "Characteristic cylinder strength",
            "MPa",
            MIN_FCK_MPA,
            190,
            "For a stress–strain law. Default: the mix's.",
        ),
    ] = None


class LawPoint(TypedDict):
    """Tensile stress at a crack opening, before and after the factors."""

    w_mm: float
    characteristic_mpa: float
    design_mpa: float


class StressStrainLaws(TypedDict):
    """Both design laws with strain = w / characteristic length, and the concrete in compression."""

    clause: str
    fck_mpa: float
    rigid_plastic: DesignLaw
    linear: DesignLaw


class TensileLaws(TypedDict):
    """Both laws as straight lines; design = characteristic / (gamma_f × orientation_factor).

    `stress_strain` is null, and `stress_strain_note` names the missing input, without a
    characteristic length or a compressive strength.
    """

    clause: str
    factors: dict[str, float]
    rigid_plastic: list[LawPoint]
    linear: list[LawPoint]
    stress_strain: StressStrainLaws | None
    stress_strain_note: str | None


def compute_ratio(numerator_mpa: float | None, denominator_mpa: float | None) -> float | None:
    """Return the ratio of two strengths, or None if one is unknown or the denominator is 0."""
    ratio = _divide_strengths(numerator_mpa, denominator_mpa)
    return None if isnan(ratio) else ratio


def _divide_strengths(numerator_mpa: Column | None, denominator_mpa: Column | None) -> Column:
    denominator_mpa = fill_missing(denominator_mpa, nan)
    divisor_mpa = where(denominator_mpa >= TOLERANCE, denominator_mpa, nan)
    return fill_missing(numerator_mpa, nan) / divisor_mpa


def find_step_index(steps: tuple[float, ...], value: Column) -> int:
    """Return the index of the highest of `steps` that `value` reaches, or −1."""
    return count_steps(steps, value + TOLERANCE) - 1


def find_class_index(fr1k_mpa: Column, fr3k_mpa: Column) -> int:
    """Return the class of clause 5.6.3, or 0 if fR1k is under 1 MPa or fR3k/fR1k under 0.5."""
    step = find_step_index(STRENGTHS_MPA, fr1k_mpa)
    band = find_step_index(RATIOS, fr3k_mpa / maximum(fr1k_mpa, TOLERANCE))
    return where((step >= 0) & (band >= 0), 1 + step * len(LETTERS) + band, 0)


def classify_strengths(fr1k_mpa: float, fr3k_mpa: float) -> FibreClass | None:
    """Return the class that `find_class_index` finds, if any."""
    if not (index := find_class_index(fr1k_mpa, fr3k_mpa)):
        return None
    name = CLASS_NAMES[index]
    return FibreClass(CLASS_FR1K_MPA.item(index), name[-1], fr3k_mpa / fr1k_mpa, name)


def _normalise_class_name(name: str) -> str:
    if not re.fullmatch(CLASS_PATTERN, name):
        strengths = ", ".join(f"{strength:g}" for strength in STRENGTHS_MPA)
        raise PydanticCustomError(
            "value_error", f"a Model Code class is one of {strengths} and a letter a to e, as in 4c"
        )
    return f"{float(name[:-1]):g}{name[-1].lower()}"


# A request field that takes "4c" or "4.0C", and holds the name as in `CLASS_NAMES`.
ClassName = Annotated[
    str,
    AfterValidator(_normalise_class_name),
    Field(title="Model Code 2010 class", json_schema_extra={"pattern": CLASS_PATTERN}),
]


def get_target_strengths(name: str) -> tuple[float, float]:
    """Return the minimum (fR1k, fR3k) of a target class: "4c" is 4 and 0.9 × 4 MPa."""
    index = CLASS_NAMES.tolist().index(_normalise_class_name(name))
    return CLASS_FR1K_MPA.item(index), CLASS_FR3K_MPA.item(index)


def check_minimum_requirements(
    fr1k_mpa: float,
    fr3k_mpa: float,
    flk_mpa: float | None,
    strength_probability: float | None = None,
    ductility_probability: float | None = None,
) -> list[Requirement]:
    """Check eqs. 5.6-2 and 5.6-3. The first is not checked without `flk_mpa`."""
    strength, ductility = (
        _divide_strengths(fr1k_mpa, flk_mpa),
        _divide_strengths(fr3k_mpa, fr1k_mpa),
    )
    ductility = where(ductility == ductility, ductility, 0.0)  # NaN without an fR1k.
    return [
        _check_limit("fR1k/fLk", "eq. 5.6-2", strength, MIN_STRENGTH_RATIO, strength_probability),
        _check_limit(
            "fR3k/fR1k", "eq. 5.6-3", ductility, MIN_DUCTILITY_RATIO, ductility_probability
        ),
    ]


def _check_limit(
    name: str, clause: str, value: Column, limit: float, probability: Column | None
) -> Requirement:
    """Check one row's `value`, which is NaN if unknown."""
    is_checked = value == value
    is_uncertain = fill_missing(probability, nan) < MIN_REQUIREMENT_PROBABILITY
    status: Status = where(is_uncertain, "uncertain", "met")
    status = where(value <= limit + TOLERANCE, "not met", status)
    return {
        "name": name,
        "clause": clause,
        "status": where(is_checked, status, "not checked"),
        "value": where(is_checked, value, None),
        "limit": limit,
        "probability": where(is_checked, probability, None),
    }


def build_tensile_laws(
    fr1k_mpa: float, fr3k_mpa: float, factors: LawFactors, fcm_mpa: float | None = None
) -> TensileLaws:
    """Return the rigid-plastic law (eq. 5.6-4) and the linear law (eqs. 5.6-5 and 5.6-6).

    `fcm_mpa` is the mix's mean cylinder strength, for the stress–strain laws.
    """
    wu_mm, length_mm = factors.wu_mm, factors.characteristic_length_mm
    if length_mm:
        wu_mm = min(wu_mm, length_mm * MAX_TENSILE_STRAIN)
    divisor = factors.gamma_f * factors.orientation_factor
    ffts = 0.45 * fr1k_mpa
    fftu = max(ffts - wu_mm / CMOD3_MM * (ffts - 0.5 * fr3k_mpa + 0.2 * fr1k_mpa), 0.0)

    def build_line(start_mpa: float, end_mpa: float) -> list[LawPoint]:
        return [
            {"w_mm": w_mm, "characteristic_mpa": stress, "design_mpa": stress / divisor}
            for w_mm, stress in ((0.0, start_mpa), (wu_mm, end_mpa))
        ]

    laws: TensileLaws = {
        "clause": "fib Model Code 2010, eqs. 5.6-4 to 5.6-6",
        "factors": factors.model_dump(exclude_none=True) | {"wu_mm": wu_mm},
        "rigid_plastic": build_line(fr3k_mpa / 3, fr3k_mpa / 3),
        "linear": build_line(ffts, fftu),
        "stress_strain": None,
        "stress_strain_note": None,
    }
    fck_mpa = factors.fck_mpa or (fcm_mpa or 0) - MEAN_OVER_CHARACTERISTIC_MPA
    if length_mm is None or fck_mpa < MIN_FCK_MPA:
        field = "fck_mpa" if length_mm else "characteristic_length_mm"
        laws["stress_strain_note"] = f"A stress–strain law needs law_factors.{field}."
        return laws
    # γc equals γF in each design situation: 1.5 at the ultimate state, and 1 in service.
    compression = build_compression_branch(fck_mpa, factors.gamma_f)

    def convert_line(line: list[LawPoint]) -> DesignLaw:
        start_mpa, end_mpa = (point["design_mpa"] for point in line)
        return build_design_law(compression, start_mpa, end_mpa, wu_mm / length_mm)

    laws["stress_strain"] = {
        "clause": "fib Model Code 2010, 5.6.4, and EN 1992-1-1:2004, 3.1.7",
        "fck_mpa": fck_mpa,
        "rigid_plastic": convert_line(laws["rigid_plastic"]),
        "linear": convert_line(laws["linear"]),
    }
    return laws
