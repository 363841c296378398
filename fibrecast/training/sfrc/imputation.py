"""The wire strength that training assumes for fine wire.

Serving defaults to ordinary wire, which is the safe assumption. In published tests, however, wire
of 0.4 mm or less is high-carbon steel: 2,500 to 3,000 MPa in Tiberti et al. (2017).
"""

import numpy as np

from fibrecast.materials.sfrc import features
from fibrecast.materials.sfrc.requests import Mix

FINE_WIRE_MPA = 2800.0
# The strength is interpolated between these diameters.
FINE_DIAMETER_MM, ORDINARY_DIAMETER_MM = 0.4, 0.5


def impute_fine_wire[M: Mix](mix: M) -> M:
    """Return `mix` with `fibre_strength_mpa` set, if it is missing and the wire is fine."""
    inputs = features.resolve_inputs(mix)
    diameter_mm = inputs.fibre_length_mm / inputs.aspect_ratio
    if mix.fibre_strength_mpa is not None or diameter_mm >= ORDINARY_DIAMETER_MM:
        return mix
    wire_mpa = np.interp(
        diameter_mm,
        (FINE_DIAMETER_MM, ORDINARY_DIAMETER_MM),
        (FINE_WIRE_MPA, inputs.fibre_strength_mpa),
    )
    return mix.model_copy(update={"fibre_strength_mpa": float(wire_mpa)})
