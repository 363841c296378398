"""Correlations, variance inflation factors and input sweeps, for the report."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fibrecast.core.arrays import Floats
from fibrecast.core.predictor import Predictor
from fibrecast.core.validation import Request

MIN_PAIRS = 3
RELATIVE_TOLERANCE = 1e-9
MAX_SWEPT_SERIES = 200
GRID_POINTS = 13


@dataclass(frozen=True)
class Sweep:
    """The predictions as one input takes each of its tested values."""

    # The input's value in each series that has it.
    tested: Floats
    grid: Floats
    # [grid point, output]: the geometric mean of the series' predictions.
    dependence: Floats
    # By output: the typical relative change when a series takes another's value of the input.
    importance: Floats


def has_variance(values: Floats) -> bool:
    """Return whether `values` differ by more than rounding."""
    return bool(np.ptp(values) > RELATIVE_TOLERANCE * np.abs(values).max())


def compute_correlation(first: Floats, second: Floats) -> float:
    """Return Pearson's r where both are known, or NaN if it is undefined."""
    both = np.isfinite(first) & np.isfinite(second)
    if both.sum() < MIN_PAIRS or not (has_variance(first[both]) and has_variance(second[both])):
        return np.nan
    return float(np.corrcoef(first[both], second[both])[0, 1])


def compute_variance_inflation(columns: dict[str, Floats]) -> dict[str, float]:
    """Return 1 / (1 − R²) of each varying column on the others; empty with too few rows."""
    scaled = {name: (v - v.mean()) / v.std() for name, v in columns.items() if has_variance(v)}
    table = np.array(list(scaled.values())).T
    if len(table) <= len(scaled):
        return {}
    factors = {}
    for index, (name, column) in enumerate(scaled.items()):
        others = np.delete(table, index, axis=1)
        unexplained = np.var(column - others @ np.linalg.lstsq(others, column)[0])
        factors[name] = float(1 / unexplained) if unexplained > RELATIVE_TOLERANCE else np.inf
    return factors


def compute_sweeps[R: Request](predictor: Predictor[R], items: Sequence[R]) -> dict[str, Sweep]:
    """Sweep each of the predictor's main inputs that varies among `items`."""
    series_by_input: dict[str, list[tuple[R, float]]] = defaultdict(list)
    for item in items:
        # Each variation states every input in canonical form, and changes only one of them.
        variations = {
            name: varied for (name, _), varied in predictor.build_variations(item).items()
        }
        for name, varied in variations.items():
            original = next(getattr(v, name) for other, v in variations.items() if other != name)
            if isinstance(original, int | float):
                series_by_input[name].append((varied, original))
    return {
        name: _compute_sweep(predictor, name, series)
        for name, series in series_by_input.items()
        if has_variance(np.array([value for _, value in series]))
    }


def _compute_sweep[R: Request](
    predictor: Predictor[R], name: str, series: list[tuple[R, float]]
) -> Sweep:
    tested = np.array([value for _, value in series], float)
    grid = np.unique(tested)
    if len(grid) > GRID_POINTS:
        grid = np.unique(np.quantile(tested, np.linspace(0, 1, GRID_POINTS), method="nearest"))
    weights = np.bincount(np.abs(tested[:, None] - grid).argmin(axis=1)) / len(tested)
    sample = series[:: -(-len(series) // MAX_SWEPT_SERIES)]

    def predict_logarithms(value: float | None) -> Floats:
        changed = [
            item.replace_fields({name: original if value is None else value})
            for item, original in sample
        ]
        return np.log(predictor.estimate(changed).value)

    swept = np.array([predict_logarithms(value) for value in grid.tolist()])
    mean_change = weights @ np.abs(swept - predict_logarithms(None)).mean(axis=1)
    return Sweep(tested, grid, np.exp(swept.mean(axis=1)), np.expm1(mean_change))
