"""The response of an FRP prediction."""

from typing import NotRequired, TypedDict

from fibrecast.core.responses import Effect, Estimate, NearbyTest, PredictionResponse
from fibrecast.materials.frp.codes import CodeResult
from fibrecast.materials.frp.codes.limit import Limit
from fibrecast.materials.frp.curve import StressStrain


class ExplicitRatios(TypedDict):
    """The ratios by the hand equations distilled from the model, whose text is in its manifest."""

    strength_ratio: float
    strain_ratio: float


class FrpResponse(PredictionResponse):
    """Mean values: fcc is the peak stress, and εcc the axial strain when the FRP ruptures.

    `code_limits` are on mean values too. `codes` holds design values, or null and `codes_note`.
    """

    strength_ratio: Estimate
    strain_ratio: Estimate
    fcc_mpa: Estimate
    ecc: Estimate
    fco_mpa: float
    eco: float
    hoop_rupture_strain: float
    confining_pressure_mpa: float
    lightly_confined: bool
    explicit_equations: ExplicitRatios
    code_limits: list[Limit]
    codes: list[CodeResult] | None
    codes_note: str | None
    curve: NotRequired[StressStrain]
    explanation: NotRequired[list[Effect]]
    nearest_tests: NotRequired[list[NearbyTest]]
