"""Refitting the confinement law near Lam & Teng's constants, and distilling hand equations."""

import numpy as np
from scipy.optimize import least_squares

from fibrecast.core.arrays import Flags, Floats, Labels
from fibrecast.materials.frp import law
from fibrecast.materials.frp.fibres import FIBRES
from fibrecast.materials.frp.parameters import ExplicitEquations

# The free constants of one ratio's gain, about a typical specimen: ln of its gain; the exponents of
# fl/fco, εh,rup/εco, fco and the fibre's usual efficiency; and ln of how many times more than
# mechanics says coverage and arching matter.
TYPICAL_FEATURES = np.log([0.25, 4, 1, 1, 0.632, 35, 150])
PUBLISHED_CONSTANTS = np.array(
    [[np.log(3.3 * 0.25), 1, 0, 0, 0, 0, 0], [np.log(12 * 0.25 * 4**0.45), 1, 0.45, 0, 0, 0, 0]]
)
# The prior SD of each. The last three have little published evidence.
PRIOR_SD = np.array([0.05, 0.05, 0.05, 0.05, 0.5, 0.5, 0.5])
# Within these bounds a gain rises with thickness, modulus, strain, width and closeness.
BOUNDS = ([-5, 0.5, -0.4, -0.5, -2, -1.6, -1.6], [5, 1.5, 1.0, 0.5, 2, 1.6, 1.6])
# The SD of ln(ratio) within a campaign. The SD between campaigns is assumed to equal it.
WITHIN_SD = np.array([0.08, 0.2])
DISTILLED_DECIMALS = 3


def expand_constants(free: Floats) -> Floats:
    """Convert a row of free constants for each ratio to the constants of `law.compute_gains`."""
    level, pressure, hoop, concrete, fibre, coverage, arching = free.T
    # fl/fco already holds coverage and arching once.
    extra = pressure * np.expm1([coverage, arching])
    exponents = np.array([pressure, hoop, *extra, fibre, concrete, 0 * level])
    return np.vstack([exponents, level - TYPICAL_FEATURES @ exponents, law.ONSET])


def fit_law(
    scenario_features: list[Floats], measured: Floats, campaigns: Labels, is_supported: Flags
) -> Floats:
    """Return the posterior mode of the constants, with each campaign's offset integrated out.

    A campaign is one laboratory's tests of one fibre. Where `is_supported` is false its offset is
    unconstrained, so only the differences within it count. `scenario_features` holds the features
    of the same tests under each input scenario; together they count once.
    """
    fitted = [
        _fit_posterior_mode(
            column,
            [features[known] for features in scenario_features],
            np.log(measured[known, column]),
            campaigns[known],
            is_supported[known],
        )
        for column, known in enumerate(np.isfinite(measured).T)
    ]
    return expand_constants(np.array(fitted))


def _fit_posterior_mode(
    column: int,
    scenario_features: list[Floats],
    target: Floats,
    campaigns: Labels,
    is_supported: Flags,
) -> Floats:
    _, indices, sizes = np.unique(campaigns, return_inverse=True, return_counts=True)
    # Subtracting this multiple of a campaign's summed error whitens its errors.
    shrinkage = (1 - is_supported / np.sqrt(1 + sizes[indices])) / sizes[indices]

    def compute_residuals(free: Floats) -> Floats:
        errors = [_compute_log_ratio(rows, free, column) - target for rows in scenario_features]
        whitened = [error - shrinkage * np.bincount(indices, error)[indices] for error in errors]
        data = np.concatenate(whitened) / (WITHIN_SD[column] * np.sqrt(len(scenario_features)))
        return np.concatenate([data, (free - PUBLISHED_CONSTANTS[column]) / PRIOR_SD])

    return least_squares(compute_residuals, PUBLISHED_CONSTANTS[column], bounds=BOUNDS).x


def distil_equations(rows: Floats, ratios: Floats) -> ExplicitEquations:
    """Fit the law's form to the whole model's `ratios`, and round it for use by hand."""

    def fit_ratio(column: int) -> Floats:
        def compute_residuals(free: Floats) -> Floats:
            errors = _compute_log_ratio(rows, free, column) - np.log(ratios[:, column])
            # The weak prior determines any constant that these rows do not identify.
            return np.concatenate([errors, 0.01 * (free - PUBLISHED_CONSTANTS[column])])

        return least_squares(compute_residuals, PUBLISHED_CONSTANTS[column], bounds=BOUNDS).x

    exact = expand_constants(np.array([fit_ratio(0), fit_ratio(1)]))
    exponents = exact[:-2].round(DISTILLED_DECIMALS) + 0.0
    factors = np.exp(exact[-2] + TYPICAL_FEATURES @ (exact[:-2] - exponents)).round(
        DISTILLED_DECIMALS
    )
    rounded = np.vstack([exponents, np.log(factors), law.ONSET])
    departure = np.abs((1 + law.compute_gains(rows, rounded)) / ratios - 1).max(axis=0)
    onset = f"{law.ONSET[1]:g} (1 − exp(−x/{law.ONSET_CONFINEMENT_RATIO:g}))"
    efficiencies = ", ".join(f"{name} {fibre.efficiency}" for name, fibre in FIBRES.items())
    strength_gain, strain_gain = map(_format_product, factors, exponents.T, strict=True)
    return ExplicitEquations(
        constants=rounded.tolist(),
        equations={
            "strength_ratio": f"fcc/fco = 1 + {strength_gain}",
            "strain_ratio": f"εcc/εco = 1 + {onset} + {strain_gain}",
        },
        symbols=(
            "x = fl/fco, with fl = 2 c a Ef tf εh,rup / D; e = εh,rup/εco; fco in MPa; "
            f"k depends on the fibre only: {efficiencies}; "
            "c = w/(w + s') and a = (1 − s'/2D)² for strips, and both are 1 for a full wrap"
        ),
        largest_departure_pct=dict(zip(law.RATIOS, (100 * departure).round(1), strict=True)),
    )


def _compute_log_ratio(rows: Floats, free: Floats, column: int) -> Floats:
    return np.log1p(law.compute_gains(rows, expand_constants(np.array([free, free])))[:, column])


def _format_product(factor: float, exponents: Floats) -> str:
    powers = zip(("x", "e", "c", "a", "k", "fco", "D"), exponents, strict=True)
    return " ".join([f"{factor:g}", *(f"{symbol}^{power:g}" for symbol, power in powers if power)])
