"""Published formulas for both ratios. Strips enter through the effective pressure."""

from collections.abc import Sequence
from functools import partial
from math import nan

import numpy as np

from fibrecast.core.arrays import Floats, Numbers
from fibrecast.evaluation.protocol import Formula
from fibrecast.materials.frp import mechanics
from fibrecast.materials.frp.codes.unfactored import CODE_NAMES, compute_unfactored_point
from fibrecast.materials.frp.limits import MIN_CONFINEMENT_RATIO, MIN_STIFFNESS_RATIO
from fibrecast.materials.frp.requests import WrapRequest, compute_coupon_strain
from fibrecast.materials.frp.specimens import build_specimen, build_specimen_batch, build_wrap

# The source paper also compares with these, whose equations could not be confirmed.
UNCONFIRMED_FORMULAS = (
    "Jiang & Teng 2006",
    "Yan & Pantelides 2007",
    "Binici 2008",
    "Benzaid & Mesbah 2010",
    "Pham et al. 2015",
    "Guo et al. 2019",
    "Yang et al. 2020",
)


def predict_lam_teng(items: Sequence[WrapRequest]) -> Floats:
    """Construction and Building Materials 17 (2003) 471–489, eqs. 22 and 24."""
    specimens = build_specimen_batch(items)
    x = specimens.confinement_ratio
    strength = 1 + mechanics.compute_lam_teng_strength_gain(x) * (x >= MIN_CONFINEMENT_RATIO)
    return np.array(
        [strength, 1.75 + mechanics.compute_lam_teng_strain_gain(x, specimens.hoop_ratio)]
    ).T


def predict_teng(items: Sequence[WrapRequest]) -> Floats:
    """Teng, Jiang, Lam and Luo, Journal of Composites for Construction 13 (2009) 269–278."""
    specimens = build_specimen_batch(items)
    stiffness, strain = specimens.stiffness_ratio, specimens.hoop_ratio
    strength = 1 + 3.5 * np.maximum(stiffness - MIN_STIFFNESS_RATIO, 0) * strain
    return np.array([strength, 1.75 + 6.5 * stiffness**0.8 * strain**1.45]).T


def predict_wei_wu(items: Sequence[WrapRequest]) -> Floats:
    """Construction and Building Materials 26 (2012) 381–392, on the nominal pressure."""
    specimens = build_specimen_batch(items)
    coupon = np.array([compute_coupon_strain(item) or nan for item in items])
    x, fco = specimens.confinement_ratio * coupon / specimens.hoop_strain, specimens.fco_mpa
    ecu = 0.000937 * fco**0.25 * (1.75 + 12 * x**0.75 * (30 / fco) ** 0.62)
    return np.array([0.5 + 2.7 * x**0.73, ecu / specimens.eco]).T


def compute_source_paper_strip_terms(spacing_to_width: Numbers) -> tuple[Numbers, Numbers]:
    """Return the source paper's fits of both ratios against s'/w, at its median specimen."""
    return 1.528 * spacing_to_width**-0.134, 6.408 * spacing_to_width**-0.245


def predict_source_paper(items: Sequence[WrapRequest]) -> Floats:
    """The explicit equations, on the paper's pressure: no coverage, and arching never held at 0."""
    specimens = build_specimen_batch(items)
    diameter, modulus, thickness, width, spacing = np.array([build_wrap(item) for item in items]).T
    pressure = mechanics.compute_pressure_mpa(
        mechanics.Wrap(diameter, modulus, thickness), specimens.hoop_strain
    )
    x = pressure * (1 - spacing / (2 * diameter)) ** 2 / specimens.fco_mpa
    e, r = specimens.hoop_ratio, np.where(spacing > 0, spacing / width, nan)
    strip_strength, strip_strain = compute_source_paper_strip_terms(r)
    strength = 0.510 * 1.268 * e**0.125 * 0.027 * (x + 2.079) ** 4.521 * strip_strength
    strain = 0.038 * 0.046 * e**3.101 * 16.016 * (x + 0.091) ** 1.102 * strip_strain
    return np.array([strength, strain]).T


def predict_unfactored(code: str, items: Sequence[WrapRequest]) -> Floats:
    """A code's equations on mean values, with every factor 1. Outside its limits, no gain."""
    ratios = []
    for item in items:
        specimen, coupon_strain = build_specimen(item), compute_coupon_strain(item)
        point = compute_unfactored_point(
            code, build_wrap(item), specimen.fco_mpa, coupon_strain, specimen.hoop_strain
        )
        if point:
            ratios.append([point[0] / specimen.fco_mpa, point[1] / specimen.eco])
        else:
            ratios.append([1, 1] if coupon_strain else [nan, nan])
    return np.array(ratios, dtype=float)


_CODE_NOTE = "A conservative design rule, evaluated on mean values with every factor 1."
_SECONDARY_NOTE = "Read from a secondary source. It may have been fitted to some bundled tests."

FORMULAS: tuple[Formula[WrapRequest], ...] = (
    Formula(
        "Lam & Teng 2003",
        predict_lam_teng,
        "Fitted to the bundled table's LT rows, so its score on them is not held out. The same "
        "holds for the strain efficiencies, and for the prior of fibrecast's confinement law.",
    ),
    Formula("Teng et al. 2009", predict_teng, _SECONDARY_NOTE),
    Formula("Wei & Wu 2012", predict_wei_wu, _SECONDARY_NOTE),
    *(
        Formula(name, partial(predict_unfactored, code), _CODE_NOTE)
        for code, name in CODE_NAMES.items()
    ),
    Formula(
        "Source paper's explicit equations",
        predict_source_paper,
        "Infinite for a full wrap, so scored on strips only. The bundled table has none.",
    ),
)
