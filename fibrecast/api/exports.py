"""Converting a response's stress–strain law to a material of the structuralcodes library."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from fibrecast.core.errors import InputError, build_error_detail

if TYPE_CHECKING:
    from structuralcodes.materials.basic import GenericMaterial  # type: ignore[import-untyped]

type Response = Mapping[str, Any]
type Points = Sequence[tuple[float, float]]

DENSITY_KG_M3 = 2400
# Confined concrete carries no tension, and its tensile strain must never govern a section.
UNLIMITED_STRAIN = 1.0


def to_structuralcodes(
    response: Response,
    *,
    law: Literal["rigid_plastic", "linear"] = "rigid_plastic",
    estimate: Literal["lower", "central"] = "lower",
) -> GenericMaterial:
    """Return the concrete of `response` as a structuralcodes material, in N, mm and MPa.

    Args:
        response: A column or an FRP prediction that has `curve`, or a steel-fibre response whose
            `tensile_laws` have `stress_strain`.
        law: The tensile law of steel-fibre concrete.
        estimate: For a steel-fibre prediction, the lower end of its interval or its centre.

    Raises:
        InputError: If `response` has no stress–strain law. The message says how to get one.
        ImportError: If structuralcodes is not installed.
    """
    if not isinstance(response, Mapping):
        raise _build_error("response", "pass one response of fibrecast, not a list or a table")
    if "tensile_laws" in response:
        name, points = _read_fibre_concrete(response["tensile_laws"], law, estimate)
    elif "curve" in response:
        name, points = _read_confined_concrete(response)
    else:
        raise _build_error(
            "response",
            "it has neither curve nor tensile_laws; add one with predict's include, or pass the "
            "prediction of one option",
        )
    try:
        from structuralcodes.materials.basic import GenericMaterial
        from structuralcodes.materials.constitutive_laws import (  # type: ignore[import-untyped]
            UserDefined,
        )
    except ImportError as error:
        message = "to_structuralcodes needs structuralcodes: pip install structuralcodes"
        raise ImportError(message) from error
    strains, stresses = zip(*points, strict=True)
    return GenericMaterial(DENSITY_KG_M3, UserDefined(strains, stresses), name=name)


def _read_fibre_concrete(laws: Response | None, law: str, estimate: str) -> tuple[str, Points]:
    if law not in ("rigid_plastic", "linear"):
        raise _build_error("law", f"{law!r} is neither 'rigid_plastic' nor 'linear'")
    if estimate not in ("lower", "central"):
        raise _build_error("estimate", f"{estimate!r} is neither 'lower' nor 'central'")
    if laws is None:
        raise _build_error("tensile_laws", "they were withheld; see the response's diagnostics")
    selected = laws.get(estimate, laws)
    if selected["stress_strain"] is None:
        raise _build_error("tensile_laws", selected["stress_strain_note"])
    points = selected["stress_strain"][law]["points"]
    return (
        f"Steel-fibre concrete, {law}, design values",
        [(point["strain"], point["stress_mpa"]) for point in points],
    )


def _read_confined_concrete(response: Response) -> tuple[str, Points]:
    curve = response["curve"]
    if curve is None or curve["confined"] is None:
        reason = (curve or response)["reason"] or "the column has no wrap that counts"
        raise _build_error("curve", f"there is no confined curve: {reason}")
    concrete = response.get("confined_concrete")
    points = [(-point["strain"], -point["stress_mpa"]) for point in reversed(curve["confined"])]
    return (
        f"FRP-confined concrete, {concrete['strength_kind'] if concrete else 'mean'} values",
        [*points, (UNLIMITED_STRAIN, 0.0)],
    )


def _build_error(field: str, message: str) -> InputError:
    return InputError(build_error_detail(field, message))
