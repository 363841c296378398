"""The three ways to state a concrete's strength, so that no user has to convert."""

from collections.abc import Callable
from typing import Annotated

from fibrecast.core.elementwise import Column, Mask, fill_missing, is_set, round_to
from fibrecast.core.validation import build_field_error, define_quantity

MEAN_OVER_CHARACTERISTIC_MPA = 8  # fib Model Code 2010, eq. 5.1-1.
CYLINDER_PER_CUBE = 0.8  # As in the steel-fibre table.
# Converted inputs are rounded, so that equivalent ways to state one give identical responses.
INPUT_DECIMALS = 9

CharacteristicStrength = Annotated[
    float,
    define_quantity("Characteristic cylinder strength", "MPa", 8, 190, "The mean is 8 MPa more."),
]
CubeStrength = Annotated[
    float, define_quantity("Mean cube strength", "MPa", 12.5, 250, "A cylinder has 0.8 of it.")
]


def require_one_strength(
    mean_field: str,
    mean_mpa: Column | None,
    fck_mpa: Column | None,
    cube_mpa: Column | None,
    is_violated: Callable[[Mask], bool] = bool,
) -> None:
    """Raise a field error unless exactly one of the three strengths is set."""
    count = 1 * is_set(mean_mpa) + is_set(fck_mpa) + is_set(cube_mpa)
    if is_violated(count != 1):
        rule = "provide only one of" if count else "a strength is required: provide one of"
        names = f"{mean_field} (mean cylinder), fck_mpa and fc_cube_mpa"
        raise build_field_error(mean_field, f"{rule} {names}")


def compute_mean_strength_mpa(
    mean_mpa: Column | None, fck_mpa: Column | None, cube_mpa: Column | None
) -> Column:
    """Return the mean cylinder strength, from whichever strength is set."""
    if cube_mpa is not None:
        mean_mpa = fill_missing(mean_mpa, round_to(CYLINDER_PER_CUBE * cube_mpa, INPUT_DECIMALS))
    if fck_mpa is not None:
        from_fck_mpa = round_to(fck_mpa + MEAN_OVER_CHARACTERISTIC_MPA, INPUT_DECIMALS)
        mean_mpa = fill_missing(mean_mpa, from_fck_mpa)
    return fill_missing(mean_mpa, 0.0)
