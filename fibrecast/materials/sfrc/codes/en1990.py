"""EN 1990:2002 Annex D, D7.2: the 5% characteristic value of a property from n tests."""

from collections.abc import Sequence
from functools import lru_cache
from math import exp, log1p, sqrt
from typing import Literal, TypedDict

import numpy as np

from fibrecast.core.arrays import Floats

Distribution = Literal["lower", "normal", "lognormal"]

MIN_COV = 0.10  # fibrecast's own lower bound on a CoV that is estimated from the tests.
MIN_TEST_COUNT = 3  # Table D1 has no kn for fewer tests, unless the CoV is known.
# fibrecast's own rule: a known CoV is rejected if the tests' CoV has a lower p-value under it.
KNOWN_COV_SIGNIFICANCE = 0.01


class Statistics(TypedDict):
    """One strength over a series. `cov` is the sample's; `cov_used` is bounded below, or known.

    `characteristic_mpa` is the selected one of `normal_mpa` and `lognormal_mpa`. `note` explains a
    value that is null or 0, and a known CoV that the sample refutes (`known_cov_rejected`).
    """

    n: int
    mean_mpa: float
    min_mpa: float
    sd_mpa: float | None
    cov: float | None
    cov_used: float | None
    known_cov_rejected: bool
    kn: float | None
    normal_mpa: float | None
    lognormal_mpa: float | None
    characteristic_mpa: float | None
    note: str | None


@lru_cache(maxsize=1024)
def compute_kn(n: int, *, cov_known: bool) -> float:
    """Return kn of Table D1 in closed form, which also applies between its columns."""
    from scipy.special import ndtri, stdtrit  # Slow to import, and no prediction needs it.

    return float(ndtri(0.95) if cov_known else stdtrit(n - 1, 0.95)) * sqrt(1 + 1 / n)


def compute_statistics(
    values_mpa: Sequence[float] | Floats, known_cov: float | None, distribution: Distribution
) -> Statistics:
    """Return the mean, scatter and characteristic values of one or more non-negative strengths."""
    sample_mpa = np.asarray(values_mpa, float)
    n, minimum = len(sample_mpa), float(sample_mpa.min())
    mean, sd = _compute_moments(sample_mpa)
    cov = sd / mean if sd is not None and mean else None
    cov_used = kn = normal = lognormal = characteristic = None
    notes, is_rejected = [], False
    if known_cov and cov and _compute_p_value(cov / known_cov, n) < KNOWN_COV_SIGNIFICANCE:
        notes.append(f"known_cov={known_cov:g} is not used: a CoV of {cov:.2f} in {n} refutes it")
        known_cov, is_rejected = None, True
    if known_cov is None and n < MIN_TEST_COUNT:
        notes.append(f"EN 1990 needs at least {MIN_TEST_COUNT} beams, or known_cov; there are {n}")
    else:
        cov_used = known_cov or max(cov or 0.0, MIN_COV)
        kn = compute_kn(n, cov_known=known_cov is not None)
        lognormal = _compute_lognormal_mpa(sample_mpa, known_cov, kn) if minimum else 0.0
        normal = mean * (1 - kn * cov_used)
        candidates = {"lower": min(normal, lognormal), "normal": normal, "lognormal": lognormal}
        characteristic = max(candidates[distribution], 0.0)
        if normal < 0:
            notes.append(
                f"a CoV of {cov_used:.2f} with n = {n} makes the normal value negative "
                f"({normal:.2f} MPa), so it counts as 0; test more beams"
            )
            normal = None
        if not minimum:
            notes.append("a beam with no strength makes the lognormal value 0")
    return {
        "n": n,
        "mean_mpa": mean,
        "min_mpa": minimum,
        "sd_mpa": sd,
        "cov": cov,
        "cov_used": cov_used,
        "known_cov_rejected": is_rejected,
        "kn": kn,
        "normal_mpa": normal,
        "lognormal_mpa": lognormal,
        "characteristic_mpa": characteristic,
        "note": "; ".join(notes) or None,
    }


def _compute_moments(sample: Floats) -> tuple[float, float | None]:
    """Return the mean and the sample's standard deviation, without the overhead of `np.std`."""
    mean = float(sample.sum()) / len(sample)
    square_sum = float(np.square(sample - mean).sum())
    return mean, sqrt(square_sum / (len(sample) - 1)) if len(sample) > 1 else None


def _compute_p_value(cov_ratio: float, n: int) -> float:
    """Return P(sample CoV ≥ `cov_ratio` × true CoV): chi-square with n − 1 degrees of freedom."""
    from scipy.special import chdtrc

    return float(chdtrc(n - 1, (n - 1) * cov_ratio**2))


def _compute_lognormal_mpa(sample_mpa: Floats, known_cov: float | None, kn: float) -> float:
    """Return exp(my − kn sy) on y = ln x, with sy = √ln(1 + V²) for a known or minimum V."""
    log_mean, log_sd = _compute_moments(np.log(sample_mpa))
    sy = sqrt(log1p((known_cov or MIN_COV) ** 2))
    return exp(log_mean - kn * (sy if known_cov else max(sy, log_sd or 0.0)))
