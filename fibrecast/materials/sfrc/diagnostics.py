"""The diagnostics of a steel-fibre prediction."""

from fibrecast.core.diagnostics import Diagnostic, build_diagnostic
from fibrecast.core.elementwise import Column, is_set, negate, round_to
from fibrecast.core.row_diagnostics import RowDiagnostics
from fibrecast.materials.sfrc.features import PhysicalInputs
from fibrecast.materials.sfrc.requests import Mix

# From this probability, rupture alone keeps the ductility minimum from being met.
MIN_REPORTED_RUPTURE_PROBABILITY = 0.05

CLASS_WITHHELD = build_diagnostic(
    "class_withheld", "error", None, "This mix is too far from every test to be given a class."
)
DEFAULT_SHAPE = build_diagnostic(
    "default_assumed", "info", "fibre_shape", "fibre_shape was assumed to be hooked-end."
)
DEFAULT_HOOKS = build_diagnostic("default_assumed", "info", "hooks", "hooks was assumed to be 1.")


def add_default_diagnostics(diagnostics: RowDiagnostics, mix: Mix, inputs: PhysicalInputs) -> None:
    """Report each default that `inputs` has in place of a field of `mix`."""
    is_hooked = inputs.hooks >= 1
    diagnostics.add(negate(is_set(mix.fibre_shape)) & is_hooked, DEFAULT_SHAPE)
    diagnostics.add(negate(is_set(mix.hooks)) & is_hooked, DEFAULT_HOOKS)
    has_default_wire = negate(is_set(mix.fibre_strength_mpa))
    diagnostics.add_formatted(has_default_wire, _build_wire_diagnostic, inputs.fibre_strength_mpa)


def add_rupture_diagnostic(diagnostics: RowDiagnostics, probability: Column) -> None:
    """Report each rupture `probability` that is high enough to affect a design."""
    is_at_risk = probability >= MIN_REPORTED_RUPTURE_PROBABILITY
    diagnostics.add_formatted(is_at_risk, _build_rupture_diagnostic, round_to(probability, 2))


def _build_rupture_diagnostic(probability: float) -> Diagnostic:
    return build_diagnostic(
        "fibre_rupture_risk",
        "warning",
        "fibre_strength_mpa",
        f"The wire may break before it pulls out (probability {min(probability, 0.99):.0%}), which "
        "makes the mix brittle. The intervals and probabilities include this risk. The remedy is "
        "stronger wire (a higher fibre_strength_mpa), not more fibre.",
    )


def _build_wire_diagnostic(wire_mpa: float) -> Diagnostic:
    return build_diagnostic(
        "default_assumed",
        "info",
        "fibre_strength_mpa",
        f"fibre_strength_mpa was assumed to be {wire_mpa:.0f}, the ordinary wire of this hook "
        "family. It matters most for fR3 and fR4.",
    )
