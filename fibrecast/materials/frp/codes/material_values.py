"""Each code's strength and ultimate strain for a plain circular section."""

from collections.abc import Mapping
from typing import NamedTuple, TypedDict

from fibrecast.materials.frp.codes.aci440 import Aci440
from fibrecast.materials.frp.codes.base import Code, Member, StrengthKind
from fibrecast.materials.frp.codes.calculation import (
    Calculation,
    CodeLimit,
    Rule,
    cite_own_rule,
    describe_failure,
    serialise_check,
)
from fibrecast.materials.frp.codes.factors import resolve_factors
from fibrecast.materials.frp.codes.inputs import CodeInputs
from fibrecast.materials.frp.codes.registry import CODES
from fibrecast.materials.frp.codes.section import build_circle
from fibrecast.materials.frp.mechanics import Wrap

MAX_HEIGHT_RATIO = 10
HEIGHT_RULE = Rule("slenderness", "height/D", "≤", cite_own_rule())

KIND_NOTES: Mapping[StrengthKind, str] = {
    "nominal": "A nominal strength: ACI's φ and its other factors on the member still apply.",
    "design": "A design strength. By fibrecast's own rule, the gain is computed on fck and applied "
    "to fcd, which gives no more than fcd in the equations would.",
    "design before gamma_rd": "A design strength before γRd: a member's resistance takes it "
    "divided by gamma_rd, as in concrete_resistance_kn (no bars).",
}
CAP_NOTES = {
    "strain_cap": "The strain is capped at 0.01; by fibrecast's own rule, the strength is the "
    "stress at that strain.",
    "pressure_cap": "By fibrecast's own rule, a pressure above fck is not counted.",
    "gain_cap": "The gain in capacity is capped at 50% (3.3.4), which lowers the strength.",
}
AXIAL_NOTE = "For axial load alone, because aci_with_bending is false."
BENDING_NOTE = "For axial load with bending; set aci_with_bending to false for axial load alone."
EQUALS_MEAN_NOTE = (
    "fck_mpa or guaranteed_rupture_strain equals the mean beside it, and is used as a "
    "characteristic value. Lower it if it is a mean."
)
NO_GAIN_NOTE = "No gain: the stress peaks at fcd and falls to rupture_stress_mpa at ecu."


class CodeResult(TypedDict):
    """One code's confined strength and ultimate strain, or null for both and the `reason`.

    `strength_kind` says which factors `fcc_mpa` already includes. `missing_inputs` lists the
    fields that the code still needs. `factors` holds the inputs and constants used, and `steps`
    the intermediate values.
    """

    code: str
    short_name: str
    clause: str
    strength_kind: StrengthKind
    fcc_mpa: float | None
    ecu: float | None
    reason: str | None
    missing_inputs: list[str]
    limits: list[CodeLimit]
    factors: dict[str, float]
    steps: dict[str, float]
    notes: list[str]


class WrappedCylinder(NamedTuple):
    """A wrapped circular section. `fcm_mpa` is 0 unless the user provided a mean strength."""

    wrap: Wrap
    fibre_type: str
    fcm_mpa: float = 0.0
    height_mm: float | None = None
    coupon_strain: float = 0.0


def compute_design_values(inputs: CodeInputs, cylinder: WrappedCylinder) -> list[CodeResult]:
    """Return what ACI 440.2R, fib Bulletin 14 and CNR-DT 200 each allow for `cylinder`."""
    return [_compute_result(code, inputs, cylinder) for code in CODES.values()]


def _compute_result(code: Code, inputs: CodeInputs, cylinder: WrappedCylinder) -> CodeResult:
    resolved = resolve_factors(code.factor_names, inputs, cylinder.fibre_type)
    member = Member(
        build_circle(float(cylinder.wrap.diameter_mm)),
        inputs.fck_mpa or 0.0,
        cylinder.fcm_mpa if code.accepts_mean_strength else 0.0,
        inputs.guaranteed_rupture_strain or 0.0,
        with_bending=isinstance(code, Aci440) and inputs.aci_with_bending,
        factors={factor.name: factor.value for factor in (*resolved.values(), *code.constants)},
    )
    result: CodeResult = {
        "code": code.name,
        "short_name": code.short_name,
        "clause": code.clause,
        "strength_kind": code.strength_kind,
        "fcc_mpa": None,
        "ecu": None,
        "reason": None,
        "missing_inputs": _find_missing_inputs(code, member),
        "limits": [],
        "factors": _list_used_values(code, member),
        "steps": {},
        "notes": [],
    }
    if result["missing_inputs"]:
        result["reason"] = f"needs {', '.join(result['missing_inputs'])}"
        if inputs.exposure and len(resolved) < len(code.factor_names):
            result["reason"] = f"{result['reason']}: its tables have no {cylinder.fibre_type}"
        return result

    calculation = Calculation()
    concrete_mpa = code.compute_concrete_strength(calculation, member)
    confinement = code.confine(calculation, member, cylinder.wrap, concrete_mpa)
    if cylinder.height_mm:
        height_ratio = cylinder.height_mm / member.section.short_side_mm
        calculation.check(HEIGHT_RULE, height_ratio, MAX_HEIGHT_RATIO)
    if failed_checks := calculation.failed_checks:
        failures = "; ".join(map(describe_failure, failed_checks))
        result["reason"] = f"no gain may be counted: {failures}"
    else:
        fcc_mpa = code.limit_plain_strength(calculation, member, concrete_mpa, confinement.fcc_mpa)
        result["fcc_mpa"], result["ecu"] = fcc_mpa, confinement.ecu
        result["steps"] = {equation.name: value for equation, value in calculation.steps}
        result["notes"] = _list_notes(code, member, calculation, has_gain=fcc_mpa > concrete_mpa)
        if inputs.fck_mpa == cylinder.fcm_mpa or member.guaranteed_strain == cylinder.coupon_strain:
            result["notes"].append(EQUALS_MEAN_NOTE)
    result["limits"] = [serialise_check(check) for check in calculation.checks]
    return result


def _find_missing_inputs(code: Code, member: Member) -> list[str]:
    is_known = {
        "fck_mpa": bool(member.fck_mpa or member.fcm_mpa),
        "guaranteed_rupture_strain": bool(member.guaranteed_strain),
        **{name: name in member.factors for name in code.factor_names},
    }
    return [f"design.{name}" for name, known in is_known.items() if not known]


def _list_used_values(code: Code, member: Member) -> dict[str, float]:
    inputs = {
        "fck_mpa": member.fck_mpa,
        "guaranteed_rupture_strain": member.guaranteed_strain,
    }
    values = {name: float(value) for name, value in inputs.items() if value}
    if isinstance(code, Aci440):
        values["aci_with_bending"] = float(member.with_bending)
    return {**values, **member.factors}


def _list_notes(
    code: Code, member: Member, calculation: Calculation, *, has_gain: bool
) -> list[str]:
    notes = [KIND_NOTES[code.strength_kind]]
    if isinstance(code, Aci440):
        notes.append(BENDING_NOTE if member.with_bending else AXIAL_NOTE)
    governing = {check.rule.identifier for check in calculation.checks if check.governs}
    notes += [note for identifier, note in CAP_NOTES.items() if identifier in governing]
    return notes if has_gain else [*notes, NO_GAIN_NOTE]
