"""The diagnostics of a column: why it gets no plies, what was assumed, and what to check next."""

from collections.abc import Iterator
from math import floor, sqrt

from fibrecast.core.diagnostics import Diagnostic, build_diagnostic
from fibrecast.materials.frp.codes.aci440 import Aci440
from fibrecast.materials.frp.codes.base import EurocodeBasedCode
from fibrecast.materials.frp.codes.calculation import Check, describe_failure
from fibrecast.materials.frp.codes.cnr200 import Cnr200
from fibrecast.materials.frp.column.sizing import PLY_DEPENDENT_RULES, ColumnCheck
from fibrecast.materials.frp.fibres import DRY_MODULUS_GPA

MIN_STEEL_RATIO = 0.01
# A heuristic, just above 600 g/m² of dry carbon (0.33 mm) and 900 g/m² of dry glass (0.35 mm).
MAX_USUAL_DRY_PLY_MM = 0.37
# ACI's allowance for accidental eccentricity, which CNR's equation lacks.
ECCENTRICITY_UTILISATION = 0.8

BENDING_REASON = (
    "The member is not checked under bending: take the stress–strain curve to an N–M diagram, in "
    "OpenSees or structuralcodes. For axial load alone, set with_bending to false."
)


def describe_outcome(column: ColumnCheck) -> str | None:
    """Return why the column gets no plies, with the remedy, or None if it gets some."""
    reasons = [_describe_cause(column, check) for check in column.outcome.failures]
    if column.request.with_bending and not reasons:
        return BENDING_REASON
    return " ".join(reasons) or None


def iter_diagnostics(column: ColumnCheck) -> Iterator[Diagnostic]:
    """Yield the errors, then the warnings, then the assumed defaults."""
    for check in column.outcome.failures:
        rule = check.rule
        code = f"limit_{rule.identifier}"
        yield build_diagnostic(code, "error", rule.field, _describe_cause(column, check))
    yield from _iter_warnings(column)
    yield from _iter_assumptions(column)


def _describe_cause(column: ColumnCheck, check: Check) -> str:
    rule, request, trial = check.rule, column.request, column.outcome.trial
    clause = f" ({rule.clause.reference})" if rule.clause.reference else ""
    failure, remedy = f"{describe_failure(check)}{clause}", rule.remedy
    if trial and rule.identifier in PLY_DEPENDENT_RULES:
        failure = f"With {trial.plies} {'ply' if trial.plies == 1 else 'plies'}, {failure}"
        if request.plies is None:
            remedy = "Use a stiffer or thicker sheet, raise max_plies, or enlarge the section"
    elif rule.identifier == "slenderness":
        max_length_mm = floor(check.bound * column.member.section.gyration_radius_mm)
        remedy += f", or brace it to an effective length of at most {max_length_mm} mm"
    elif rule.identifier == "strengthening_limit":
        if isinstance(column.code, Cnr200):
            failure = (
                f"The design load is {check.value:.3f} times the unstrengthened capacity, but FRP "
                f"may give at most {check.bound:g} times{clause}"
            )
            return f"{failure}. {remedy}."
        failure = (
            f"If the FRP is lost, the column must carry {check.value:.1f} kN, but its capacity is "
            f"{check.bound:.1f} kN{clause}"
        )
        if request.dead_load_kn is None:
            remedy = (
                "Provide dead_load_kn and live_load_kn, which may satisfy this limit; "
                "design_load_kn alone is taken as mostly or wholly dead load"
            )
    return f"{failure}. {remedy}."


def _iter_warnings(column: ColumnCheck) -> Iterator[Diagnostic]:
    request, outcome, section = column.request, column.outcome, column.member.section
    if request.with_bending:
        yield build_diagnostic("member_not_checked", "warning", "with_bending", BENDING_REASON)
    if outcome.plies == 0 and request.plies:
        message = "The provided wrap misses a limit and adds nothing, but the column needs none."
        yield build_diagnostic("wrap_not_counted", "warning", "plies", message)
    if section.steel_ratio < MIN_STEEL_RATIO:
        message = (
            f"The bars are {section.steel_ratio:.2%} of the section. Check the minimum "
            "reinforcement of your building code, which may allow only part of the area to count."
        )
        yield build_diagnostic("low_steel_ratio", "warning", "bar_count", message)
    is_dry = request.frp_modulus_gpa >= DRY_MODULUS_GPA[request.fibre_type]
    if is_dry and request.ply_thickness_mm > MAX_USUAL_DRY_PLY_MM:
        message = (
            f"frp_modulus_gpa={request.frp_modulus_gpa:g} is the dry fibre's, and only a very "
            f"heavy fabric has a dry thickness of {request.ply_thickness_mm:g} mm. If that is the "
            "cured laminate's thickness, provide the laminate's modulus."
        )
        yield build_diagnostic("heavy_fabric", "warning", "ply_thickness_mm", message)
    if outcome.plies is None or outcome.trial is None:
        return
    if outcome.plies and request.dead_load_kn is None and isinstance(column.code, Aci440):
        message = (
            "The strengthening limit was checked for a live load of a quarter of the dead load. "
            "A smaller live load makes it up to 6% stricter: provide dead_load_kn and live_load_kn."
        )
        yield build_diagnostic("load_split_assumed", "warning", "design_load_kn", message)
    utilisation = column.loads.design_kn / outcome.trial.capacity_kn
    if isinstance(column.code, Cnr200) and utilisation > ECCENTRICITY_UTILISATION:
        message = (
            "CNR-DT 200 eq. 4.30 is for a concentric load, with no allowance for accidental "
            f"eccentricity. At a utilisation of {utilisation:.2f}, check the minimum eccentricity "
            "of your building code on the N–M diagram."
        )
        yield build_diagnostic("eccentricity_check", "warning", "with_bending", message)
    if isinstance(column.code, EurocodeBasedCode):
        # EN 1992-1-1:2004, eq. 5.13N, with its values of A, B and C for when they are not known.
        concrete_kn = section.gross_area_mm2 * outcome.trial.concrete_mpa / 1000
        limit = 20 * 0.7 * 1.1 * 0.7 / sqrt(column.loads.design_kn / concrete_kn)
        if column.slenderness > limit:
            message = (
                f"λ = {column.slenderness:.1f} is within fibrecast's limit of 22, but above the "
                f"{limit:.1f} of EN 1992-1-1 eq. 5.13N with its default A, B and C. Check "
                "second-order effects with the column's own creep and end moments."
            )
            yield build_diagnostic("second_order_check", "warning", "effective_length_mm", message)


def _iter_assumptions(column: ColumnCheck) -> Iterator[Diagnostic]:
    request, code = column.request, column.code
    provided = request.model_fields_set
    if "with_bending" not in provided:
        yield _build_assumption("with_bending", "The column is assumed to bend.")
    if isinstance(code, Aci440):
        if "transverse_steel" not in provided:
            yield _build_assumption(
                "transverse_steel", "The transverse steel is assumed to be ties."
            )
        if "sustained_live_load" not in provided and request.live_load_kn:
            yield _build_assumption(
                "sustained_live_load", "The live load is assumed not to be sustained."
            )
    elif isinstance(code, Cnr200):
        if not request.mean_strength_mpa:
            message = "CNR-DT 200 takes a tested mean strength. None was provided, so fck is used."
            yield _build_assumption("fco_mpa", message)
    elif request.system is None and request.fib_gamma_f is None:
        yield _build_assumption("system", "A wet lay-up under normal control is assumed.")
    if request.design_load_kn and request.design_load_kn < column.loads.design_kn:
        message = (
            f"design_load_kn={request.design_load_kn:g} is below the {column.loads.design_kn:g} "
            "kN that dead_load_kn and live_load_kn give, so the larger is used."
        )
        yield build_diagnostic("design_load_raised", "info", "design_load_kn", message)


def _build_assumption(field: str, message: str) -> Diagnostic:
    return build_diagnostic("default_assumed", "info", field, message)
