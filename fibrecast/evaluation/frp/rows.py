"""A row of a table of compression tests."""

from math import nan
from typing import Annotated, Self

from pydantic import model_validator

from fibrecast.core.validation import build_field_error, define_quantity
from fibrecast.materials.frp.requests import WrapRequest, compute_coupon_strain
from fibrecast.materials.frp.specimens import build_specimen

# No test is known outside these ratios, so a value there has a wrong unit or column.
PLAUSIBLE_RATIOS = {"fcc_mpa": (0.5, 20), "ecc": (0.3, 200)}


class TestedWrap(WrapRequest):
    """A wrapped cylinder with its peak stress and, if reported, its axial strain at rupture."""

    fcc_mpa: Annotated[float, define_quantity("Peak stress", "MPa", 5, 1000)]
    ecc: Annotated[float, define_quantity("Axial strain at rupture", "", 0.0005, 0.2)] | None = None
    fcu_mpa: (
        Annotated[float, define_quantity("Stress at rupture", "MPa", 0, 1000, "Not scored.")] | None
    ) = None

    def compute_ratios(self) -> list[float]:
        """Return fcc/fco and εcc/εco, which is NaN if `ecc` is not set."""
        specimen = build_specimen(self)
        return [self.fcc_mpa / specimen.fco_mpa, (self.ecc or nan) / specimen.eco]

    def build_request(self) -> WrapRequest:
        """Return the inputs without the measurements."""
        return WrapRequest.parse(self.select_fields(WrapRequest))

    @model_validator(mode="after")
    def _validate_measurements(self) -> Self:
        if not build_specimen(self).pressure_mpa:
            raise build_field_error(
                "frp_thickness_mm", "the confining pressure is 0, so this is not a test of a wrap"
            )
        for (field, (low, high)), ratio in zip(
            PLAUSIBLE_RATIOS.items(), self.compute_ratios(), strict=True
        ):
            if ratio < low or ratio > high:
                message = f"its ratio to plain concrete is {ratio:.3g}, outside {low} to {high}"
                raise build_field_error(field, message)
        return self


def hide_measured_strain(item: WrapRequest) -> WrapRequest:
    """Unset `hoop_rupture_strain`, which a designer does not know, if `item` has coupon data."""
    if compute_coupon_strain(item):
        return item.model_copy(update={"hoop_rupture_strain": None})
    return item
