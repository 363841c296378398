"""The codes' confinement equations on mean values, as baselines for the model."""

from fibrecast.materials.frp.codes.base import Member
from fibrecast.materials.frp.codes.calculation import Calculation
from fibrecast.materials.frp.codes.fib14 import Fib14
from fibrecast.materials.frp.codes.registry import CODES
from fibrecast.materials.frp.codes.section import build_circle
from fibrecast.materials.frp.mechanics import Wrap

CODE_NAMES = {identifier: code.name for identifier, code in CODES.items()}


def compute_unfactored_point(
    identifier: str, wrap: Wrap, fco_mpa: float, coupon_strain: float, hoop_strain: float
) -> tuple[float, float] | None:
    """Return (fcc in MPa, εcu) with every factor 1, or None outside the code's limits."""
    code, calculation = CODES[identifier], Calculation()
    member = Member(
        build_circle(float(wrap.diameter_mm)),
        fck_mpa=fco_mpa,
        fcm_mpa=0.0,
        # ACI and CNR reduce the coupon strain themselves.
        guaranteed_strain=hoop_strain if isinstance(code, Fib14) else coupon_strain,
        with_bending=False,
        factors=dict.fromkeys(code.factor_names, 1.0),
    )
    result = code.confine(calculation, member, wrap, fco_mpa)
    return None if calculation.failed_checks else (result.fcc_mpa, result.ecu)
