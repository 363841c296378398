"""The model's error about a series mean, as measured on held-out laboratories.

This is neither the scatter between the specimens of a series nor a partial safety factor.
"""

from math import hypot
from typing import Annotated

from pydantic import BaseModel

from fibrecast.core.validation import define_quantity

# Standard deviations from the centre to either end of a two-sided 90% interval.
Z_90 = 1.6448536269514722

Confidence = Annotated[
    float, define_quantity("Confidence", "", 0.5, 0.999, "One-sided, for all targets together.")
]


class VarianceComponents(BaseModel, frozen=True):
    """Normal relative errors: one part shared by a laboratory, one part for each series.

    Both already allow for having been estimated from few laboratories.
    """

    between_sd: float
    within_sd: float
    laboratories: int

    @property
    def sd(self) -> float:
        """The total standard error for one series in a new laboratory."""
        return hypot(self.between_sd, self.within_sd)
