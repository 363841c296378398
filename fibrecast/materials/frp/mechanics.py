"""Mechanics of an FRP jacket on a circular section. Each function takes numbers or arrays.

"Lam & Teng" is Construction and Building Materials 17 (2003) 471–489.
"""

from typing import NamedTuple

from fibrecast.core.arrays import Numbers
from fibrecast.core.elementwise import Column, maximum


class Wrap(NamedTuple):
    """A jacket, as columns. A full wrap has spacing 0 and any positive width."""

    diameter_mm: Column
    modulus_mpa: Column
    thickness_mm: Column
    strip_width_mm: Column = 1.0
    clear_spacing_mm: Column = 0.0


def compute_coverage(wrap: Wrap) -> Column:
    """The fraction of the height under FRP, w / (w + s'). CNR-DT 200 R1/2013, eq. 4.38."""
    return wrap.strip_width_mm / (wrap.strip_width_mm + wrap.clear_spacing_mm)


def compute_arching(wrap: Wrap) -> Column:
    """(1 − s'/2D)², held at 0 from s' = 2D on. fib Bulletin 14, eq. 6-23; CNR-DT 200, eq. 4.35."""
    core = maximum(1 - wrap.clear_spacing_mm / (2 * wrap.diameter_mm), 0.0)
    return core * core


def compute_stiffness_mpa(wrap: Wrap) -> Column:
    """Effective pressure per unit of hoop strain: 2Et/D, reduced for coverage and arching."""
    full_mpa = 2 * wrap.modulus_mpa * wrap.thickness_mm / wrap.diameter_mm
    return full_mpa * compute_coverage(wrap) * compute_arching(wrap)


def compute_pressure_mpa(wrap: Wrap, hoop_strain: Numbers) -> Numbers:
    """Effective confining pressure. Lam & Teng, eq. 4, for a full wrap."""
    return compute_stiffness_mpa(wrap) * hoop_strain


def compute_lam_teng_strength_gain(confinement_ratio: Numbers) -> Numbers:
    """fcc/fco − 1 for fl/fco of 0.07 or more. Lam & Teng, eq. 24."""
    return 3.3 * confinement_ratio


def compute_lam_teng_strain_gain(confinement_ratio: Numbers, hoop_strain_ratio: Numbers) -> Numbers:
    """The confinement term of εcu/εco, from fl/fco and εh,rup/εco. Lam & Teng, eq. 22."""
    return 12 * confinement_ratio * hoop_strain_ratio**0.45
