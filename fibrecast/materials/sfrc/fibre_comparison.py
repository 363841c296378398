"""The ranks of several fibres, and the probability that each needs least steel or costs least.

A fibre's probability of meeting the target, as a function of dosage, is the distribution of the
dosage that it needs. A Gaussian copula joins the fibres' distributions: they share the plant's
offset, and similar fibres share their own error too.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import exp, inf, sqrt
from statistics import NormalDist

import numpy as np

from fibrecast.core.arrays import Floats
from fibrecast.materials.sfrc import features
from fibrecast.materials.sfrc.dosage_option import FibreResult
from fibrecast.materials.sfrc.plant_posterior import KERNEL_LENGTH_SD
from fibrecast.materials.sfrc.predictor import SfrcPredictor

# With antithetic pairs, the sampling error of a probability is under 0.01.
SAMPLE_PAIRS = 2000
SEED = 0
MIN_TAIL_PROBABILITY = 1e-9


@dataclass(frozen=True)
class FibreRanking:
    """`index` is the fibre's in the request. `rank` is None for a fibre without a dosage."""

    index: int
    rank: int | None
    min_steel_probability: float
    min_cost_probability: float | None


def compare_fibres(
    predictor: SfrcPredictor,
    results: Sequence[FibreResult],
    prices_per_kg: Sequence[float | None],
    *,
    by_price: bool,
) -> list[FibreRanking]:
    """Return the fibres in ascending order of dosage or, with `by_price`, of unrounded cost."""
    curves = [result.curve.select_candidates() for result in results]
    dosages = sample_required_dosages(curves, _compute_correlation(predictor, results))
    steel_probabilities, cost_probabilities = compute_minimum_probabilities(dosages), None
    prices = np.array(prices_per_kg, float)
    if np.isfinite(prices).all():
        cost_probabilities = compute_minimum_probabilities(dosages * prices[:, None])
    costs = np.array([result.dosage_kg_m3 or inf for result in results]) * (
        prices if by_price else 1
    )
    tie_breaks = (by_price and cost_probabilities) or steel_probabilities
    rankings, rank, max_tied_cost = [], 0, 0.0
    for position, index in enumerate(np.lexsort((np.negative(tie_breaks), costs)).tolist(), 1):
        if costs[index] > max_tied_cost:
            rank, max_tied_cost = position, costs[index] * compute_tie_ratio(predictor)
        rankings.append(
            FibreRanking(
                index,
                rank if costs[index] < inf else None,
                steel_probabilities[index],
                cost_probabilities[index] if cost_probabilities else None,
            )
        )
    return rankings


def compute_tie_ratio(predictor: SfrcPredictor) -> float:
    """Return the ratio of two dosages that is one standard deviation of the model's error.

    The plant's offset is the same for both fibres, which leaves each series' own error.
    """
    error_sd = sqrt(2) * predictor.model.variance_components["fr1_mpa"].within_sd
    return exp(error_sd / predictor.parameters.dosage_elasticity)


def sample_required_dosages(curves: Sequence[tuple[Floats, Floats]], correlation: Floats) -> Floats:
    """Return [fibre, sample] dosages in kg/m³, infinite where no dosage of the curve suffices.

    Each of `curves` is ascending dosages and their probabilities of meeting the target.
    """
    eigenvalues, eigenvectors = np.linalg.eigh(correlation)
    # The symmetric root exists for a singular matrix too, which identical fibres give.
    root = eigenvectors * np.sqrt(np.maximum(eigenvalues, 0)) @ eigenvectors.T
    scores = root @ _draw_normal_scores(len(curves))
    dosages = np.full_like(scores, np.inf)
    inverse_cdf = NormalDist().inv_cdf
    for row, (curve_dosages, probabilities) in enumerate(curves):
        if len(curve_dosages):
            cdf = np.maximum.accumulate(probabilities).clip(
                MIN_TAIL_PROBABILITY, 1 - MIN_TAIL_PROBABILITY
            )
            curve_scores = [inverse_cdf(probability) for probability in cdf.tolist()]
            dosages[row] = np.interp(scores[row], curve_scores, curve_dosages, right=np.inf)
    return dosages


def compute_minimum_probabilities(costs: Floats) -> list[float]:
    """Return the fraction of samples in which each row of `costs` is least; ties count equally.

    Samples in which every cost is infinite are left out.
    """
    is_minimum = np.isfinite(costs) & (costs <= costs.min(axis=0) * (1 + 1e-6))
    counts = (is_minimum / np.maximum(is_minimum.sum(axis=0), 1)).sum(axis=1)
    return (counts / max(counts.sum(), 1)).round(3).tolist()


def _compute_correlation(predictor: SfrcPredictor, results: Sequence[FibreResult]) -> Floats:
    """Return the correlation between the fibres' errors. Plant tests reduce the shared part."""
    between, within = np.trace(predictor.errors.between), np.trace(predictor.errors.within)
    test_count = len(results[0].curve.mix.plant_tests or ())
    between = between * within / (within + test_count * between)
    physical = np.array([result.physical for result in results])
    points = predictor.model.domain.standardise_inputs(physical)[:, : features.DOSAGE]
    kernel = np.exp(-(((points[:, None] - points) / KERNEL_LENGTH_SD) ** 2).sum(axis=2) / 2)
    return (between + within * kernel) / (between + within)


@cache
def _draw_normal_scores(fibre_count: int) -> Floats:
    scores = np.random.default_rng(SEED).standard_normal((fibre_count, SAMPLE_PAIRS))
    return np.hstack([scores, -scores])
