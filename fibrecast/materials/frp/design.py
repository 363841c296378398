"""The wraps of one sheet that reach a target at a stated confidence, in order of sheet area."""

from collections.abc import Callable
from math import floor, nan, pi
from typing import Annotated, Literal, NamedTuple, TypedDict

import numpy as np
from pydantic import Field

from fibrecast.core.arrays import Floats
from fibrecast.core.batch import RequestBatch
from fibrecast.core.diagnostics import (
    DiagnosedResponse,
    Diagnostic,
    build_diagnostic,
    serialise_diagnostics,
)
from fibrecast.core.elementwise import Mask, broadcast
from fibrecast.core.operation import Operation
from fibrecast.core.responses import ModelReference
from fibrecast.core.validation import Request, build_field_error, define_quantity
from fibrecast.core.variance import Confidence
from fibrecast.materials.frp.limits import MAX_SPACING_RATIO, is_lightly_confined
from fibrecast.materials.frp.predictor import FrpPredictions, FrpPredictor
from fibrecast.materials.frp.requests import (
    MAX_THICKNESS_MM,
    Materials,
    PlyThickness,
    StripWidth,
    WrapRequest,
    compute_fco_mpa,
)
from fibrecast.materials.frp.responses import FrpResponse
from fibrecast.materials.frp.specimens import compute_peak_strain
from fibrecast.materials.frp.uncertainty import CONFINEMENT

DEFAULT_STRIP_WIDTHS_MM = (50.0, 100.0, 150.0, 200.0, 300.0)
SPACING_COUNT = 10
SPACING_STEP_MM = 5
MAX_OPTION_COUNT = 8

NOTES = (
    "The target is met with no partial or environmental factor, so it is not a design value. "
    "Check a member with a code's values.",
    "Lightly confined concrete is credited no gain in strength. A wrap is omitted if it fails a "
    "physical check, confines more heavily than any test, or uses more sheet than a full wrap that "
    "reaches the target.",
)

StrengthBasis = Literal["mean", "characteristic", "mean cube"]


class WrapTarget(Request):
    """A strength, an ultimate strain or both, each as a value or as a ratio to plain concrete."""

    target_fcc_mpa: (
        Annotated[
            float,
            define_quantity(
                "Target strength", "MPa", 5, 600, "On the same basis as the concrete's."
            ),
        ]
        | None
    ) = None
    target_strength_ratio: Annotated[float, define_quantity("Target fcc/fco", "", 1, 10)] | None = (
        None
    )
    target_ecc: (
        Annotated[float, define_quantity("Target ultimate strain", "", 0.001, 0.1)] | None
    ) = None
    target_strain_ratio: Annotated[float, define_quantity("Target εcc/εco", "", 1, 50)] | None = (
        None
    )
    confidence: Confidence = 0.9


class DesignRequest(WrapTarget, Materials):
    """A column, one ply of a sheet, and a target."""

    ply_thickness_mm: PlyThickness
    max_plies: Annotated[int, define_quantity("Maximum plies", "", 1, 20)] = 12
    allow_strips: bool = Field(False, title="Try strips as well as full wraps")
    strip_widths_mm: (
        Annotated[list[StripWidth], Field(min_length=1, max_length=6, fail_fast=True)] | None
    ) = Field(
        None, title="Strip widths to try", description="Default: 50 to 300 mm, up to the diameter."
    )

    @property
    def ply_limit(self) -> int:
        """`max_plies`, or fewer if that many would exceed `MAX_THICKNESS_MM`."""
        return min(self.max_plies, floor(MAX_THICKNESS_MM / self.ply_thickness_mm))

    def check_fields(self, is_violated: Callable[[Mask], bool]) -> None:
        super().check_fields(is_violated)
        if self.target_fcc_mpa and self.target_strength_ratio:
            raise build_field_error("target_fcc_mpa", "provide only it or target_strength_ratio")
        if self.target_ecc and self.target_strain_ratio:
            raise build_field_error("target_ecc", "provide only it or target_strain_ratio")
        targets = self.target_fcc_mpa, self.target_strength_ratio
        if not any((*targets, self.target_ecc, self.target_strain_ratio)):
            raise build_field_error(
                "target_fcc_mpa",
                "provide it, target_strength_ratio, target_ecc or target_strain_ratio",
            )
        if self.strip_widths_mm and not self.allow_strips:
            raise build_field_error("strip_widths_mm", "strips are tried only with allow_strips")


class ResolvedTarget(TypedDict):
    """The target as ratios and as values, each null if it was not set.

    Strengths are on `strength_basis`, the basis on which the concrete's strength was provided.
    """

    strength_basis: StrengthBasis
    unconfined_strength_mpa: float
    strength_ratio: float | None
    fcc_mpa: float | None
    strain_ratio: float | None
    ecc: float | None


class WrapGrid(TypedDict):
    """Every number of plies is tried as a full wrap, and with each width at each spacing."""

    plies: list[int]
    strip_widths_mm: list[float]
    clear_spacings_mm: list[float]


class AtConfidence(TypedDict):
    """What a wrap reaches at the stated confidence. `fcc_mpa` is on the target's basis."""

    strength_ratio: float
    strain_ratio: float
    fcc_mpa: float
    ecc: float


class WrapOption(TypedDict):
    """A wrap that reaches the target. Sheet is counted per metre of column, without overlaps."""

    plies: int
    frp_thickness_mm: float
    strip_width_mm: float | None
    clear_spacing_mm: float | None
    sheet_m2_per_m: float
    at_confidence: AtConfidence
    prediction: FrpResponse


class DesignResponse(DiagnosedResponse):
    """The wraps with the least sheet, up to the best full wrap; or none, and the `reason`.

    `target_met` is true if there is an option, or if the plain concrete reaches the target.
    """

    options: list[WrapOption]
    target_met: bool
    reason: str | None
    target: ResolvedTarget
    confidence: float
    grid: WrapGrid
    notes: list[str]
    model: ModelReference


class Layout(NamedTuple):
    """One wrap of the grid. Layouts sort by `mean_plies`, the plies averaged over the height."""

    mean_plies: float
    clear_spacing_mm: float
    plies: int
    strip_width_mm: float


def find_wraps(predictor: FrpPredictor, request: DesignRequest) -> DesignResponse:
    """Evaluate the whole grid, because a lower bound need not rise monotonically with the FRP."""
    grid, target = _build_grid(request), _resolve_target(request)
    required = np.array([target["strength_ratio"] or 0, target["strain_ratio"] or 0])
    options: list[WrapOption] = []
    if (required <= 1).all():
        basis = target["strength_basis"] if target["strength_ratio"] else "mean"
        reason = f"the plain concrete's {basis} values already reach the target"
        diagnostics = [build_diagnostic("no_wrap_needed", "info", None, _to_sentence(reason))]
    else:
        layouts = _list_layouts(grid)
        batch = _build_batch(request, layouts)
        predictions = predictor.predict(batch)
        # Two targets share the risk equally, which is safe however their errors are correlated.
        confidence = 1 - (1 - request.confidence) / int((required > 1).sum())
        bounds = _compute_credited_ratios(predictor, predictions, confidence)
        if rows := _select_rows(layouts, (bounds >= required).all(axis=1).tolist()):
            wraps = [batch.get_request(row) for row in rows]
            responses = predictor.predict_responses(wraps, ["curve"])
            options = [
                _build_option(request, target, layouts[row], bounds[row].tolist(), response)
                for row, response in zip(rows, responses, strict=True)
            ]
            reason, diagnostics = None, list(responses[0]["diagnostics"])
        else:
            code, reason = _explain_failure(predictor, request, target, predictions, bounds)
            diagnostics = [build_diagnostic(code, "error", None, _to_sentence(reason))]
    return {
        "options": options,
        "target_met": bool(options or (required <= 1).all()),
        "reason": reason,
        "target": target,
        "confidence": request.confidence,
        "grid": grid,
        **serialise_diagnostics(diagnostics + _describe_basis(request, target)),
        "notes": list(NOTES),
        "model": predictor.model_reference,
    }


def _resolve_target(request: DesignRequest) -> ResolvedTarget:
    basis: StrengthBasis = "mean"
    if request.fco_mpa is None:
        basis = "characteristic" if request.fck_mpa else "mean cube"
    strength_mpa = request.fck_mpa or request.fc_cube_mpa or compute_fco_mpa(request)
    eco = _compute_eco(request)
    strength_ratio = request.target_strength_ratio or (request.target_fcc_mpa or 0) / strength_mpa
    strain_ratio = request.target_strain_ratio or (request.target_ecc or 0) / eco
    return {
        "strength_basis": basis,
        "unconfined_strength_mpa": strength_mpa,
        "strength_ratio": strength_ratio or None,
        "fcc_mpa": round(strength_ratio * strength_mpa, 6) or None,
        "strain_ratio": strain_ratio or None,
        "ecc": round(strain_ratio * eco, 9) or None,
    }


def _compute_eco(request: DesignRequest) -> float:
    return compute_peak_strain(request, compute_fco_mpa(request))


def _describe_basis(request: DesignRequest, target: ResolvedTarget) -> list[Diagnostic]:
    if request.fco_mpa or not request.target_fcc_mpa:
        return []
    message = (
        f"target_fcc_mpa is taken as a {target['strength_basis']} strength, like the concrete's "
        f"{target['unconfined_strength_mpa']:g} MPa, so it requires a strength ratio of "
        f"{target['strength_ratio']:.3f}."
    )
    return [build_diagnostic("target_basis", "info", "target_fcc_mpa", message)]


def _build_grid(request: DesignRequest) -> WrapGrid:
    widths, spacings = [], []
    if request.allow_strips:
        defaults = [width for width in DEFAULT_STRIP_WIDTHS_MM if width <= request.diameter_mm]
        widths = sorted(set(request.strip_widths_mm or defaults or DEFAULT_STRIP_WIDTHS_MM[:1]))
        max_spacing_mm = MAX_SPACING_RATIO * request.diameter_mm
        step_counts = {
            max_spacing_mm * index / SPACING_COUNT // SPACING_STEP_MM
            for index in range(1, SPACING_COUNT + 1)
        }
        spacings = [SPACING_STEP_MM * count for count in sorted(step_counts) if count]
    return {
        "plies": list(range(1, request.ply_limit + 1)),
        "strip_widths_mm": widths,
        "clear_spacings_mm": spacings,
    }


def _list_layouts(grid: WrapGrid) -> list[Layout]:
    """Return the layouts in order of sheet area. A full wrap has a width and spacing of 0."""
    full_wraps = [Layout(plies, 0, plies, 0) for plies in grid["plies"]]
    strips = [
        Layout(round(plies * width / (width + spacing), 9), spacing, plies, width)
        for plies in grid["plies"]
        for width in grid["strip_widths_mm"]
        for spacing in grid["clear_spacings_mm"]
    ]
    return sorted(full_wraps + strips)


def _build_batch(request: DesignRequest, layouts: list[Layout]) -> RequestBatch[WrapRequest]:
    _, spacings, plies, widths = np.array(layouts, float).T
    arrays = {
        "plies": plies,
        "strip_width_mm": np.where(widths > 0, widths, nan),
        "clear_spacing_mm": np.where(widths > 0, spacings, nan),
    }
    shared = request.select_fields(Materials)
    return RequestBatch.from_columns(WrapRequest, arrays, len(layouts), shared)


def _compute_credited_ratios(
    predictor: FrpPredictor, predictions: FrpPredictions, confidence: float
) -> Floats:
    """Return the lower bounds [layout, ratio], with NaN for a wrap that must not be offered."""
    bounds, specimen = predictions.compute_lower_bounds(confidence), predictions.specimen
    bounds[broadcast(is_lightly_confined(specimen), len(bounds), bool), 0] = 1
    is_too_heavy = specimen.confinement_ratio > predictor.model.domain.ranges[CONFINEMENT][1]
    bounds[is_too_heavy | ~predictions.passed.all(axis=1)] = nan
    return bounds


def _select_rows(layouts: list[Layout], reaches_target: list[bool]) -> list[int]:
    """Return the best full wrap, and the first layouts that use no more sheet than it does."""
    rows = [row for row, is_reached in enumerate(reaches_target) if is_reached]
    best_full_row = next((row for row in rows if not layouts[row].strip_width_mm), None)
    if best_full_row is None:
        return rows[:MAX_OPTION_COUNT]
    max_mean_plies = layouts[best_full_row].mean_plies
    rows = [row for row in rows if layouts[row].mean_plies <= max_mean_plies]
    return sorted({*rows[:MAX_OPTION_COUNT], best_full_row})


def _explain_failure(
    predictor: FrpPredictor,
    request: DesignRequest,
    target: ResolvedTarget,
    predictions: FrpPredictions,
    bounds: Floats,
) -> tuple[str, str]:
    """Return the diagnostic code and the reason for a search without options."""
    if np.isnan(bounds).all():
        rules = predictor.describe_rules().items()
        for (name, rule), passes in zip(rules, predictions.passed.any(axis=0), strict=True):
            if not passes:
                return "check_failed", f"every wrap fails the check {name}: {rule}"
        return "confinement_untested", "even one ply confines more heavily than any test"
    strength, strain = np.nanmax(bounds, axis=0)
    return "target_not_reached", (
        f"no wrap of up to {request.ply_limit} plies reaches the target at this confidence; the "
        f"maximum is {strength * target['unconfined_strength_mpa']:.1f} MPa (a ratio of "
        f"{strength:.2f}) and a strain of {strain * _compute_eco(request):.4f} (a ratio of "
        f"{strain:.1f})"
    )


def _to_sentence(reason: str) -> str:
    return f"{reason[0].upper()}{reason[1:].removesuffix('.')}."


def _build_option(
    request: DesignRequest,
    target: ResolvedTarget,
    layout: Layout,
    ratios: list[float],
    prediction: FrpResponse,
) -> WrapOption:
    strength, strain = ratios
    return {
        "plies": layout.plies,
        "frp_thickness_mm": round(layout.plies * request.ply_thickness_mm, 6),
        "strip_width_mm": layout.strip_width_mm or None,
        "clear_spacing_mm": layout.clear_spacing_mm or None,
        "sheet_m2_per_m": round(layout.mean_plies * pi * request.diameter_mm / 1000, 3),
        "at_confidence": {
            "strength_ratio": round(strength, 4),
            "strain_ratio": round(strain, 4),
            "fcc_mpa": round(strength * target["unconfined_strength_mpa"], 2),
            "ecc": round(strain * prediction["eco"], 6),
        },
        "prediction": prediction,
    }


DESIGN = Operation(
    DesignRequest,
    DesignResponse,
    {
        "diameter_mm": 400,
        "fco_mpa": 30,
        "fibre_type": "carbon",
        "frp_modulus_gpa": 230,
        "ply_thickness_mm": 0.167,
        "coupon_strain": 0.015,
        "strain_efficiency": 0.55,
        "target_fcc_mpa": 40,
        "allow_strips": True,
        "design": {"fck_mpa": 22, "guaranteed_rupture_strain": 0.013, "exposure": "interior"},
    },
    find_wraps,
)
