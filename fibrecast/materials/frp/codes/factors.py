"""The codes' tables of factors, by fibre, exposure and system."""

from collections.abc import Mapping
from functools import cache

from fibrecast.materials.frp.codes.calculation import PROVIDED, Clause, Factor, cite_own_rule
from fibrecast.materials.frp.codes.inputs import CodeFactors, ExposureName, SystemName

# ACI 440.2R-17 Table 9.4 and CNR-DT 200 R1/2013 Table 3-2 are identical. Neither has basalt.
ENVIRONMENTAL_FACTORS = {
    "carbon": {"interior": 0.95, "exterior": 0.85, "aggressive": 0.85},
    "aramid": {"interior": 0.85, "exterior": 0.75, "aggressive": 0.70},
    "glass": {"interior": 0.75, "exterior": 0.65, "aggressive": 0.50},
}
# fib Bulletin 14, Table 3-1, by application type.
FIB_PARTIAL_FACTORS = {
    "carbon": {"A": 1.20, "B": 1.35},
    "aramid": {"A": 1.25, "B": 1.45},
    "glass": {"A": 1.30, "B": 1.50},
}
ACI_STRAIN_EFFICIENCY = 0.55

EUROCODE_MATERIALS = Clause("EN 1992-1-1, recommended value", "secondary")

# The title and symbol of each factor that a request can override.
LABELS = {
    "gamma_c": ("Partial factor of the concrete", "γc"),
    "alpha_cc": ("Long-term factor of the concrete", "αcc"),
    "gamma_s": ("Partial factor of the steel", "γs"),
    "aci_ce": ("Environmental factor", "CE"),
    "fib_gamma_f": ("Partial factor of the FRP", "γf"),
    "fib_strain_efficiency": ("Hoop strain / guaranteed strain", "ηe"),
    "fib_eccentricity_factor": ("Allowance for accidental eccentricity", "ξ"),
    "cnr_eta_a": ("Environmental factor", "ηa"),
    "cnr_gamma_f": ("Partial factor of the FRP", "γf"),
    "cnr_confidence_factor": ("Confidence factor", "FC"),
}

type Defaults = Mapping[str, tuple[float, Clause]]

# These only reduce a strength, so they apply with or without an exposure.
UNCONDITIONAL_DEFAULTS: Defaults = {
    "cnr_confidence_factor": (1.35, cite_own_rule("as in the guide's example")),
    "gamma_s": (1.15, EUROCODE_MATERIALS),
    "fib_eccentricity_factor": (0.8, cite_own_rule("as ACI's for a tied column")),
}


@cache
def get_default_factors(
    fibre_type: str, exposure: ExposureName | None, system: SystemName | None
) -> Defaults:
    """Return the value and clause of each factor that has a default for these inputs."""
    if exposure is None:
        return UNCONDITIONAL_DEFAULTS
    defaults = {
        **UNCONDITIONAL_DEFAULTS,
        "gamma_c": (1.5, EUROCODE_MATERIALS),
        "alpha_cc": (0.85, cite_own_rule()),
        "cnr_gamma_f": (1.1, Clause("3.4.1", "primary")),
    }
    fibre = fibre_type.removeprefix("hm-")
    if fibre not in ENVIRONMENTAL_FACTORS:
        return defaults
    environmental = ENVIRONMENTAL_FACTORS[fibre][exposure]
    application = "B" if system in (None, "wet-lay-up") else "A"
    return defaults | {
        "aci_ce": (environmental, Clause(f"Table 9.4, {fibre}, {exposure}", "secondary")),
        "cnr_eta_a": (environmental, Clause(f"Table 3-2, {fibre}/epoxy, {exposure}", "primary")),
        "fib_gamma_f": (
            FIB_PARTIAL_FACTORS[fibre][application],
            Clause(f"Table 3-1, {fibre}, type {application}", "primary"),
        ),
        "fib_strain_efficiency": (
            round(ACI_STRAIN_EFFICIENCY * environmental, 6),
            cite_own_rule("ACI's 0.55 CE; 6.2.2 asks for tests"),
        ),
    }


def resolve_factors(
    names: tuple[str, ...], provided: CodeFactors, fibre_type: str
) -> dict[str, Factor]:
    """Return each factor in `names` that was provided or has a default, by name."""
    defaults = get_default_factors(fibre_type, provided.exposure, provided.system)
    factors = {}
    for name in names:
        if (value := getattr(provided, name)) is not None:
            factors[name] = Factor(name, *LABELS[name], float(value), PROVIDED)
        elif name in defaults:
            factors[name] = Factor(name, *LABELS[name], *defaults[name])
    return factors
