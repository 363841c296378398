"""`POST /frp/column`: one column's conclusion, with the whole calculation."""

from fibrecast.core.concrete import compute_mean_strength_mpa
from fibrecast.core.diagnostics import build_diagnostic, serialise_diagnostics
from fibrecast.core.operation import Operation
from fibrecast.materials.frp.codes.base import ECO
from fibrecast.materials.frp.codes.calculation import (
    serialise_check,
    serialise_factor,
    serialise_steps,
)
from fibrecast.materials.frp.codes.registry import CODES
from fibrecast.materials.frp.column.diagnostics import iter_diagnostics
from fibrecast.materials.frp.column.requests import ColumnRequest
from fibrecast.materials.frp.column.responses import (
    ColumnInput,
    ColumnResponse,
    ConfinedConcrete,
    ModelEstimate,
)
from fibrecast.materials.frp.column.sizing import ColumnCheck
from fibrecast.materials.frp.column.summaries import (
    compute_sheet_m2_per_m,
    describe_confined_concrete,
    summarise_column,
    summarise_other_codes,
)
from fibrecast.materials.frp.curve import StressStrain, build_curve
from fibrecast.materials.frp.predictor import FrpPredictor
from fibrecast.materials.frp.requests import WrapRequest

NOTES = (
    "The scope is a short column in sound concrete under axial load, wrapped over its whole height "
    "with hoop fibres. Service stresses, fire, shear, seismic action, laps and the foundation are "
    "not checked.",
    "CNR-DT 200's capacity is for a concentric load. ACI's includes an allowance for accidental "
    "eccentricity, as does fib's by an own rule, so both usually need more plies.",
    "Every clause is model-transcribed: by a language model, and not checked by a person. A "
    "secondary clause was confirmed only from a paper or program that cites the code, and an own "
    "rule is fibrecast's conservative choice. Check both against your copy of the code.",
)


def design_column(predictor: FrpPredictor, request: ColumnRequest) -> ColumnResponse:
    """Size or check the wrap by `request.code`. The predictor only adds `estimate`."""
    column = ColumnCheck(request, CODES[request.code])
    section, (plies, trial, _) = column.member.section, column.outcome
    calculation = trial.calculation if trial else column.calculation
    confinement = trial.confinement if trial else None
    concrete = describe_confined_concrete(column)
    estimate = None
    if trial and concrete and section.is_circular:
        estimate = _predict_estimate(predictor, request, trial.plies, concrete["fcc_mpa"])

    diagnostics = list(iter_diagnostics(column))
    if estimate and estimate["margin"] < 1:
        message = (
            "The code's confined strength is above the model's estimate of the mean, so only the "
            "factors on the member and on the loads give a margin."
        )
        diagnostics.append(build_diagnostic("low_model_margin", "warning", None, message))
    inputs = _list_inputs(column)
    values = {factor.symbol: factor.value for factor in column.factors}
    values |= {entry["symbol"]: entry["value"] for entry in inputs}
    return {
        **summarise_column(column),
        "evaluated_plies": trial.plies if trial else None,
        "frp_thickness_mm": None if plies is None else round(plies * request.ply_thickness_mm, 6),
        "sheet_m2_per_m": compute_sheet_m2_per_m(column),
        "section": {
            "shape": "circle" if section.is_circular else "rectangle",
            "gross_area_mm2": section.gross_area_mm2,
            "steel_area_mm2": section.steel_area_mm2,
            "slenderness": column.slenderness,
            "effective_area_ratio": confinement.effective_area_ratio if confinement else None,
        },
        "confined_concrete": concrete,
        "estimate": estimate,
        "other_codes": summarise_other_codes(request),
        "capacity_by_plies_kn": _list_capacities_kn(column),
        "inputs": inputs,
        "factors": [serialise_factor(factor) for factor in column.factors],
        "steps": serialise_steps(calculation, values),
        "limits": [serialise_check(check) for check in calculation.checks],
        "curve": _build_design_curve(concrete) if concrete else None,
        **serialise_diagnostics(diagnostics),
        "notes": list(NOTES),
        "model": predictor.model_reference,
    }


def _build_design_curve(concrete: ConfinedConcrete) -> StressStrain:
    """Return Lam & Teng's curve. On design strengths, the unconfined parabola peaks at εco."""
    strength_mpa = concrete["unconfined_strength_mpa"]
    ec_mpa = None if concrete["strength_kind"] == "nominal" else 2 * strength_mpa / ECO
    return build_curve(strength_mpa, ECO, concrete["fcc_mpa"], concrete["ecu"], ec_mpa)


def _list_capacities_kn(column: ColumnCheck) -> list[float]:
    if column.unwrapped is None or column.request.with_bending:
        return []
    max_plies = max(column.max_plies, column.request.plies or 0)
    return [column.evaluate(plies).capacity_kn for plies in range(max_plies + 1)]


def _list_inputs(column: ColumnCheck) -> list[ColumnInput]:
    request, section, trial = column.request, column.member.section, column.outcome.trial
    dimensions: list[tuple[str, str, float | None, str]] = [
        ("Short side", "b", section.short_side_mm, "mm"),
        ("Long side", "h", section.long_side_mm, "mm"),
        ("Corner radius", "r", section.corner_radius_mm, "mm"),
    ]
    if section.is_circular:
        dimensions = [("Diameter", "D", request.diameter_mm, "mm")]
    rows = (
        *dimensions,
        ("Effective length", "l0", request.effective_length_mm, "mm"),
        ("Characteristic cylinder strength", "fck", request.fck_mpa, "MPa"),
        ("Mean cylinder strength", "fcm", request.mean_strength_mpa or None, "MPa"),
        ("Number of bars", "nb", request.bar_count, ""),
        ("Bar diameter", "db", request.bar_diameter_mm, "mm"),
        ("Characteristic yield strength", "fyk", request.fyk_mpa, "MPa"),
        ("Mean yield strength", "fym", request.fym_mpa, "MPa"),
        ("Dead load", "DL", request.dead_load_kn, "kN"),
        ("Live load", "LL", request.live_load_kn, "kN"),
        ("Provided design load", "Nu", request.design_load_kn, "kN"),
        ("FRP modulus", "Ef", 1000 * request.frp_modulus_gpa, "MPa"),
        ("Thickness of one ply", "t", request.ply_thickness_mm, "mm"),
        ("Guaranteed rupture strain", "εfk", request.guaranteed_rupture_strain, ""),
        ("Plies in this calculation", "n", trial.plies if trial else None, ""),
    )
    return [
        {"title": title, "symbol": symbol, "value": value, "unit": unit}
        for title, symbol, value, unit in rows
        if value is not None
    ]


def _predict_estimate(
    predictor: FrpPredictor, request: ColumnRequest, plies: int, code_strength_mpa: float
) -> ModelEstimate | None:
    """Return the model's estimate, or None if it fails a physical check."""
    fco_mpa = request.mean_strength_mpa or compute_mean_strength_mpa(None, request.fck_mpa, None)
    coupon_strain = request.coupon_strain or request.guaranteed_rupture_strain
    wrap = WrapRequest.model_construct(
        diameter_mm=request.diameter_mm or 0.0,
        fco_mpa=fco_mpa,
        fibre_type=request.fibre_type,
        frp_modulus_gpa=request.frp_modulus_gpa,
        frp_thickness_mm=plies * request.ply_thickness_mm,
        coupon_strain=coupon_strain,
    )
    (prediction,) = predictor.predict_responses([wrap])
    if not prediction["admissible"]:
        return None
    return {
        "fco_mpa": fco_mpa,
        "coupon_strain": coupon_strain,
        "fcc_mpa": prediction["fcc_mpa"],
        "ecc": prediction["ecc"],
        "margin": round(prediction["fcc_mpa"]["value"] / code_strength_mpa, 3),
        "margin_lower": round(prediction["fcc_mpa"]["lower"] / code_strength_mpa, 3),
        "in_domain": prediction["in_domain"],
    }


COLUMN = Operation(
    ColumnRequest,
    ColumnResponse,
    {
        "code": "aci-440.2r-17",
        "diameter_mm": 400,
        "effective_length_mm": 2000,
        "fck_mpa": 22,
        "bar_count": 8,
        "bar_diameter_mm": 20,
        "fyk_mpa": 420,
        "transverse_steel": "ties",
        "dead_load_kn": 900,
        "live_load_kn": 650,
        "with_bending": False,
        "exposure": "interior",
        "fibre_type": "carbon",
        "frp_modulus_gpa": 230,
        "ply_thickness_mm": 0.167,
        "guaranteed_rupture_strain": 0.013,
    },
    design_column,
)
