"""The response for one reinforced column."""

from typing import Literal, TypedDict

from fibrecast.core.diagnostics import DiagnosedResponse
from fibrecast.core.responses import Estimate, ModelReference
from fibrecast.materials.frp.codes.base import CodeIdentifier, StrengthKind
from fibrecast.materials.frp.codes.calculation import CodeFactor, CodeLimit, CodeStep
from fibrecast.materials.frp.curve import StressStrain


class ColumnSummary(TypedDict):
    """One code's conclusion.

    `plies` is 0 if no wrap is needed, and null, with a `reason`, unless the column is shown to be
    adequate. `adequate` is null if the member was not checked. `capacity_kn` and `utilisation`
    belong to the wrap that was selected or provided.
    """

    code: CodeIdentifier
    code_name: str
    plies: int | None
    adequate: bool | None
    reason: str | None
    design_load_kn: float | None
    unstrengthened_capacity_kn: float | None
    capacity_kn: float | None
    utilisation: float | None


class ColumnInput(TypedDict):
    """A value of the request, with the symbol that the steps use for it."""

    title: str
    symbol: str
    value: float
    unit: str


class SectionProperties(TypedDict):
    """`effective_area_ratio` is the code's confined fraction, or null if no gain is counted."""

    shape: Literal["circle", "rectangle"]
    gross_area_mm2: float
    steel_area_mm2: float
    slenderness: float
    effective_area_ratio: float | None


class ConfinedConcrete(TypedDict):
    """The code's material values for `evaluated_plies`, through which `curve` passes.

    ACI's are nominal. The others are design values; CNR's `fcc_mpa` includes γRd and its cap.
    """

    strength_kind: StrengthKind
    unconfined_strength_mpa: float
    fcc_mpa: float
    ecu: float
    frp_strain: float
    pressure_mpa: float


class ModelEstimate(TypedDict):
    """The model's mean values for the same circular wrap, with no factors. They decide nothing.

    `margin` is `fcc_mpa` over the code's confined strength, and `margin_lower` the same for the
    lower end of its interval.
    """

    fco_mpa: float
    coupon_strain: float
    fcc_mpa: Estimate
    ecc: Estimate
    margin: float
    margin_lower: float
    in_domain: bool


class ColumnResponse(ColumnSummary, DiagnosedResponse):
    """The chosen code's conclusion and calculation, and the other codes' conclusions.

    `steps`, `limits` and `curve` describe a wrap of `evaluated_plies`: the one selected, provided
    or last tried. `capacity_by_plies_kn[n]` is the axial capacity with n plies.
    """

    evaluated_plies: int | None
    frp_thickness_mm: float | None
    sheet_m2_per_m: float | None
    section: SectionProperties
    confined_concrete: ConfinedConcrete | None
    estimate: ModelEstimate | None
    other_codes: list[ColumnSummary]
    capacity_by_plies_kn: list[float]
    inputs: list[ColumnInput]
    factors: list[CodeFactor]
    steps: list[CodeStep]
    limits: list[CodeLimit]
    curve: StressStrain | None
    notes: list[str]
    model: ModelReference
