"""The conclusion of each code for one column, as a response and a schedule both report it."""

from fibrecast.materials.frp.codes.base import Code
from fibrecast.materials.frp.codes.registry import CODES
from fibrecast.materials.frp.column.diagnostics import describe_outcome
from fibrecast.materials.frp.column.requests import ColumnRequest
from fibrecast.materials.frp.column.responses import ColumnSummary, ConfinedConcrete
from fibrecast.materials.frp.column.sizing import ColumnCheck


def summarise_column(column: ColumnCheck) -> ColumnSummary:
    """Return the plies, load and capacities of `column`."""
    request, (plies, trial, _) = column.request, column.outcome
    summary = _build_empty_summary(column.code, describe_outcome(column))
    summary["plies"], summary["design_load_kn"] = plies, column.loads.design_kn
    if column.unwrapped is None or trial is None:
        return summary
    summary["unstrengthened_capacity_kn"] = column.unwrapped.capacity_kn
    if not request.with_bending:
        summary["adequate"] = plies is not None
        if plies is not None or request.plies is not None:
            summary["capacity_kn"] = trial.capacity_kn
            summary["utilisation"] = column.loads.design_kn / trial.capacity_kn
    return summary


def summarise_other_codes(request: ColumnRequest) -> list[ColumnSummary]:
    """Return the conclusion of each code other than `request.code`."""
    return [
        _build_empty_summary(code, f"{missing[1]}.")
        if (missing := request.find_missing_input(code))
        else summarise_column(ColumnCheck(request, code))
        for code in CODES.values()
        if code.identifier != request.code
    ]


def describe_confined_concrete(column: ColumnCheck) -> ConfinedConcrete | None:
    """Return the code's material values for the wrap, or None if no gain is counted."""
    _, trial, failures = column.outcome
    if trial is None or trial.confinement is None or column.unwrapped is None:
        return None
    if failures and column.request.plies is None:
        return None  # The last wrap of a failed search is no design.
    return {
        "strength_kind": "nominal" if column.code.strength_kind == "nominal" else "design",
        "unconfined_strength_mpa": column.unwrapped.concrete_mpa,
        "fcc_mpa": trial.concrete_mpa,
        "ecu": trial.confinement.ecu,
        "frp_strain": trial.confinement.frp_strain,
        "pressure_mpa": trial.confinement.pressure_mpa,
    }


def compute_sheet_m2_per_m(column: ColumnCheck) -> float | None:
    """Return the sheet area of an adequate wrap per metre of height, without overlaps."""
    plies = column.outcome.plies
    return None if plies is None else round(plies * column.member.section.perimeter_mm / 1000, 3)


def _build_empty_summary(code: Code, reason: str | None) -> ColumnSummary:
    return {
        "code": code.identifier,
        "code_name": code.name,
        "plies": None,
        "adequate": None,
        "reason": reason,
        "design_load_kn": None,
        "unstrengthened_capacity_kn": None,
        "capacity_kn": None,
        "utilisation": None,
    }
