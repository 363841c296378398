"""The request fields that the design codes read."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from fibrecast.core.validation import Request, define_quantity


def normalise_choice(value: object) -> object:
    """Return text in lower case and without surrounding whitespace, and anything else as it is."""
    return value.strip().lower() if isinstance(value, str) else value


ExposureName = Literal["interior", "exterior", "aggressive"]
Exposure = Annotated[
    ExposureName,
    BeforeValidator(normalise_choice),
    Field(title="Exposure", description="Selects the factors from the codes' tables."),
]
SystemName = Literal["wet-lay-up", "controlled-wet-lay-up", "prefabricated"]
System = Annotated[
    SystemName,
    BeforeValidator(normalise_choice),
    Field(
        title="FRP system",
        description="Selects fib's γf. Default: wet-lay-up, which also covers a difficult site.",
    ),
]
SpecifiedStrength = Annotated[
    float,
    define_quantity("Characteristic cylinder strength", "MPa", 5, 200, "ACI's specified f'c."),
]
GuaranteedStrain = Annotated[
    float,
    define_quantity("Guaranteed rupture strain", "", 0.002, 0.06, "Characteristic, not the mean."),
]


class CodeFactors(Request):
    """An exposure and a system, which select the factors, and an override for each factor."""

    exposure: Exposure | None = None
    system: System | None = None
    gamma_c: Annotated[
        float | None,
        define_quantity("Partial factor of the concrete", "", 1, 3, "For fib and CNR."),
    ] = None
    alpha_cc: Annotated[
        float | None,
        define_quantity("Long-term factor of the concrete", "", 0.5, 1, "For fib and CNR."),
    ] = None
    aci_ce: Annotated[
        float | None,
        define_quantity("ACI environmental factor CE", "", 0.3, 1, "By fibre and exposure."),
    ] = None
    fib_gamma_f: Annotated[
        float | None, define_quantity("fib partial factor of the FRP", "", 1, 3)
    ] = None
    fib_strain_efficiency: Annotated[
        float | None,
        define_quantity(
            "fib hoop strain / guaranteed strain", "", 0.1, 1, "From tests, with exposure."
        ),
    ] = None
    cnr_eta_a: Annotated[
        float | None,
        define_quantity("CNR environmental factor ηa", "", 0.3, 1, "By fibre and exposure."),
    ] = None
    cnr_gamma_f: Annotated[
        float | None, define_quantity("CNR partial factor of the FRP", "", 1, 3)
    ] = None
    cnr_confidence_factor: Annotated[
        float | None,
        define_quantity(
            "CNR confidence factor FC", "", 1, 2, "Divides mean strengths. Default: 1.35."
        ),
    ] = None


class CodeInputs(CodeFactors):
    """Characteristic values and factors. Without `exposure`, a code needs each of its factors."""

    fck_mpa: SpecifiedStrength | None = None
    guaranteed_rupture_strain: GuaranteedStrain | None = None
    aci_with_bending: bool = Field(
        default=True, title="ACI: axial load with bending", description="Limits εfe to 0.004."
    )
