"""From requests to the quantities that mechanics and the model use, with defaults filled in."""

from math import nan
from typing import NamedTuple

import numpy as np

from fibrecast.core.arrays import Floats, Indices
from fibrecast.core.batch import Requests, to_batch
from fibrecast.core.concrete import INPUT_DECIMALS
from fibrecast.core.elementwise import (
    Column,
    fill_missing,
    is_set,
    look_up,
    round_to,
    stack_columns,
    where,
)
from fibrecast.materials.frp.fibres import EFFICIENCY, MAX_STRAIN
from fibrecast.materials.frp.mechanics import (
    Wrap,
    compute_arching,
    compute_coverage,
    compute_stiffness_mpa,
)
from fibrecast.materials.frp.requests import (
    Cylinder,
    WrapRequest,
    compute_coupon_strain,
    compute_fco_mpa,
)

STANDARD_SLENDERNESS = 2.0


class Specimen[N = Column](NamedTuple):
    """The quantities of a wrapped cylinder, as columns."""

    diameter_mm: N
    slenderness: N
    spacing_ratio: N
    coverage: N
    arching: N
    fco_mpa: N
    eco: N
    hoop_strain: N
    # 1 if the hoop strain was measured, and 0 if it follows from a coupon.
    measured: N
    usual_efficiency: N
    max_strain: N
    # 0 if only the hoop strain is known.
    coupon_strain: N
    pressure_mpa: N
    # fl/fco, εh,rup/εco, and their quotient, the ρK of Teng et al. (2009).
    confinement_ratio: N
    hoop_ratio: N
    stiffness_ratio: N


def compute_default_eco(fco_mpa: Column) -> Column:
    """Return the strain at the peak of plain concrete, where none was measured."""
    return 0.0015 + fco_mpa / 70000


def compute_peak_strain(cylinder: Cylinder, fco_mpa: Column) -> Column:
    """Return εco as provided, or else from the strength."""
    return fill_missing(cylinder.eco, compute_default_eco(fco_mpa))


def build_wrap(request: WrapRequest) -> Wrap:
    """Return the FRP's geometry and modulus."""
    thickness_mm = request.frp_thickness_mm
    if request.plies is not None and request.ply_thickness_mm is not None:
        stacked_mm = round_to(request.plies * request.ply_thickness_mm, INPUT_DECIMALS)
        thickness_mm = fill_missing(thickness_mm, stacked_mm)
    return Wrap(
        request.diameter_mm,
        1000 * request.frp_modulus_gpa,
        fill_missing(thickness_mm, nan),
        fill_missing(request.strip_width_mm, 1.0),
        fill_missing(request.clear_spacing_mm, 0.0),
    )


def build_specimen(request: WrapRequest) -> Specimen:
    """Return the quantities of a valid `request`, whose fields may hold columns."""
    wrap, fco_mpa, diameter_mm = build_wrap(request), compute_fco_mpa(request), request.diameter_mm
    eco, coupon_strain = compute_peak_strain(request, fco_mpa), compute_coupon_strain(request)
    default_efficiency = look_up(EFFICIENCY, request.fibre_type)
    efficiency = fill_missing(request.strain_efficiency, default_efficiency)
    hoop_strain = fill_missing(request.hoop_rupture_strain, efficiency * coupon_strain)
    stiffness_mpa = compute_stiffness_mpa(wrap)
    pressure_mpa = stiffness_mpa * hoop_strain
    return Specimen(
        diameter_mm,
        fill_missing(request.height_mm, STANDARD_SLENDERNESS * diameter_mm) / diameter_mm,
        wrap.clear_spacing_mm / diameter_mm,
        compute_coverage(wrap),
        compute_arching(wrap),
        fco_mpa,
        eco,
        hoop_strain,
        where(is_set(request.hoop_rupture_strain), 1.0, 0.0),
        default_efficiency,
        look_up(MAX_STRAIN, request.fibre_type),
        coupon_strain,
        pressure_mpa,
        pressure_mpa / fco_mpa,
        hoop_strain / eco,
        stiffness_mpa * eco / fco_mpa,
    )


def build_specimen_matrix[R: WrapRequest](requests: Requests[R]) -> Floats:
    """Return the matrix [request, `Specimen` field]."""
    batch = to_batch(requests)
    return stack_columns(build_specimen(batch.columns), batch.row_count)


def build_specimen_batch[R: WrapRequest](requests: Requests[R]) -> Specimen[Floats]:
    """Return each quantity as an array."""
    return Specimen(*build_specimen_matrix(requests).T)


def get_column_indices(*names: str) -> Indices:
    """Return the indices of the quantities `names` in a specimen matrix."""
    return np.array([Specimen._fields.index(name) for name in names])
