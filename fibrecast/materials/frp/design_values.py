"""The codes' design values for a prediction request, and for each row of a table."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fibrecast.core.batch import RequestBatch
from fibrecast.materials.frp.codes.inputs import CodeInputs
from fibrecast.materials.frp.codes.material_values import (
    CodeResult,
    WrappedCylinder,
    compute_design_values,
)
from fibrecast.materials.frp.requests import (
    FLAT_CODE_INPUTS,
    WrapRequest,
    compute_coupon_strain,
    compute_fco_mpa,
)
from fibrecast.materials.frp.specimens import build_wrap

NO_CODE_INPUTS = CodeInputs()
# In the order of `CODES`. Each name says what kind of strength it holds.
STRENGTH_COLUMN_NAMES = ("aci_nominal_fcc_mpa", "fib_design_fcc_mpa", "cnr_fccd_mpa")
CODE_COLUMN_NAMES = (*STRENGTH_COLUMN_NAMES, "codes_note")


def compute_code_results(request: WrapRequest) -> list[CodeResult] | None:
    """Return each code's values, or None if `request` has no inputs for the codes."""
    if not (request.design or request.exposure or request.guaranteed_rupture_strain):
        return None
    flat_inputs = {name: value for name in FLAT_CODE_INPUTS if (value := getattr(request, name))}
    inputs = (request.design or NO_CODE_INPUTS).replace_fields(flat_inputs)
    cylinder = WrappedCylinder(
        build_wrap(request),
        request.fibre_type,
        # fck + 8 is an estimate, and CNR's confidence factor applies to a tested mean.
        0.0 if request.fck_mpa else compute_fco_mpa(request),
        request.height_mm,
        compute_coupon_strain(request),
    )
    return compute_design_values(inputs, cylinder)


def build_code_columns(batch: RequestBatch[WrapRequest]) -> dict[str, NDArray[Any]]:
    """Return each code's strength for the valid rows of `batch`, and why any is missing."""
    strengths_mpa = np.full((len(STRENGTH_COLUMN_NAMES), batch.row_count), np.nan)
    notes = np.full(batch.row_count, "", object)
    for row in range(batch.row_count):
        if results := compute_code_results(batch.get_request(row)):
            strengths_mpa[:, row] = [result["fcc_mpa"] or np.nan for result in results]
            reasons = [
                f"{each['short_name']}: {each['reason']}." for each in results if each["reason"]
            ]
            notes[row] = " ".join(reasons)
    return dict(zip(CODE_COLUMN_NAMES, (*strengths_mpa.round(2), notes), strict=True))
