"""The diagnostics of an FRP prediction that follow from its request."""

from math import nan

from fibrecast.core.diagnostics import Diagnostic, build_diagnostic
from fibrecast.core.elementwise import fill_missing, is_set, negate
from fibrecast.core.row_diagnostics import RowDiagnostics
from fibrecast.materials.frp.fibres import EFFICIENCY
from fibrecast.materials.frp.limits import (
    MIN_CONFINEMENT_RATIO,
    MIN_STIFFNESS_RATIO,
    is_lightly_confined,
)
from fibrecast.materials.frp.requests import WrapRequest
from fibrecast.materials.frp.specimens import Specimen, compute_default_eco

# Heuristics, for inputs that are possible but unusual, and that raise the estimate.
SLENDER_HEIGHT_RATIO = 5
HIGH_ECO_FACTOR = 1.4
HIGH_EFFICIENCY_FACTOR = 1.2

LIGHT_CONFINEMENT = build_diagnostic(
    "lightly_confined",
    "warning",
    None,
    f"The concrete is lightly confined (fl/fco under {MIN_CONFINEMENT_RATIO}, or a stiffness ratio "
    f"under {MIN_STIFFNESS_RATIO}): it softens after its peak, so count on no gain in strength.",
)
SLENDER = build_diagnostic(
    "slender_member",
    "warning",
    "height_mm",
    f"The column is more than {SLENDER_HEIGHT_RATIO} diameters high. The estimate is for the "
    "material: check the member, which can buckle before the wrap adds strength.",
)
HIGH_ECO = build_diagnostic(
    "high_eco",
    "warning",
    "eco",
    "eco is far above the default of 0.0015 + fco/70000, which raises ecc. It is the strain at "
    "the plain concrete's peak, not a code's ultimate strain of 0.003 or 0.0035.",
)
DEFAULT_ECO = build_diagnostic(
    "default_assumed", "info", "eco", "eco was assumed to be 0.0015 + fco/70000."
)
DEFAULT_EFFICIENCIES = {
    fibre_type: build_diagnostic(
        "default_assumed",
        "info",
        "strain_efficiency",
        f"strain_efficiency was assumed to be {default}, the default for this fibre.",
    )
    for fibre_type, default in EFFICIENCY.items()
}
UNUSED_EFFICIENCY = build_diagnostic(
    "input_unused",
    "info",
    "strain_efficiency",
    "strain_efficiency is not used, since hoop_rupture_strain was measured.",
)


def add_request_diagnostics(
    diagnostics: RowDiagnostics, request: WrapRequest, specimen: Specimen
) -> None:
    """Report what needs care, and then each default."""
    is_measured, is_from_coupon = specimen.measured > 0, specimen.measured == 0
    has_efficiency, default = is_set(request.strain_efficiency), specimen.usual_efficiency
    is_high = fill_missing(request.strain_efficiency, nan) > HIGH_EFFICIENCY_FACTOR * default
    diagnostics.add(is_lightly_confined(specimen), LIGHT_CONFINEMENT)
    diagnostics.add(specimen.slenderness > SLENDER_HEIGHT_RATIO, SLENDER)
    diagnostics.add(
        specimen.eco > HIGH_ECO_FACTOR * compute_default_eco(specimen.fco_mpa), HIGH_ECO
    )
    diagnostics.add_formatted(is_high & is_from_coupon, _build_high_efficiency, default)
    diagnostics.add(negate(is_set(request.eco)), DEFAULT_ECO)
    uses_default = negate(has_efficiency) & is_from_coupon
    diagnostics.add_formatted(uses_default, _get_default_efficiency, request.fibre_type)
    diagnostics.add(has_efficiency & is_measured, UNUSED_EFFICIENCY)


def _build_high_efficiency(default: float) -> Diagnostic:
    return build_diagnostic(
        "high_strain_efficiency",
        "warning",
        "strain_efficiency",
        f"strain_efficiency is well above this fibre's default of {default}, which raises the "
        "estimate. A wrap ruptures at a lower strain than its coupon.",
    )


def _get_default_efficiency(fibre_type: str) -> Diagnostic:
    return DEFAULT_EFFICIENCIES[fibre_type].copy()
