"""The error of an FRP prediction: what validation measured, inflated where there are no tests."""

from collections.abc import Iterable, Sequence
from math import e, log2
from typing import Any

from fibrecast.core.applicability import MAX_INFLATION_FACTOR
from fibrecast.core.diagnostics import Diagnostic, build_diagnostic
from fibrecast.core.elementwise import (
    Column,
    Mask,
    exp,
    log,
    look_up,
    maximum,
    minimum,
    negate,
    sqrt,
    tanh,
    where,
)
from fibrecast.core.model import Model
from fibrecast.core.row_diagnostics import RowDiagnostics
from fibrecast.materials.frp.law import ONSET, RATIOS, get_hoop_strain_exponents
from fibrecast.materials.frp.parameters import FrpParameters
from fibrecast.materials.frp.specimens import STANDARD_SLENDERNESS, Specimen

INPUT_SCENARIOS = ("coupon strain", "measured strain")
CONFINEMENT = "confining_pressure_mpa / fco_mpa"
# The `Specimen` field of each of the domain's inputs.
DOMAIN = {
    "diameter_mm": "diameter_mm",
    "fco_mpa": "fco_mpa",
    CONFINEMENT: "confinement_ratio",
    "hoop_rupture_strain": "hoop_strain",
}
# A domain of store format 1 also has this input. Slenderness is a check of the member, not of the
# material, so every specimen is assessed as a standard cylinder.
CONSTANT_DOMAIN_INPUTS = {"height_mm / diameter_mm": STANDARD_SLENDERNESS}

# Heuristics, since no test lies there. Each is a factor on the error.
INFLATION_PER_DOUBLED_DIAMETER = 0.3
MAX_LAYOUT_INFLATION = 1.5
UNTESTED_FIBRE_INFLATION = 1.25
# Without a gain there is no error; it sets in smoothly over gains of about this size.
ERROR_ONSET_GAIN = 0.1
# The strain ratio's relative error falls as its root over this span; the strength's is constant.
ERROR_SPAN = (3.0, 12.0)
ERROR_POWERS = (0.0, -0.5)
# From this SD of ln(strain efficiency), it dominates the interval and the response says so.
HIGH_EFFICIENCY_LOG_SD = 0.3

NO_STRIP_TESTS = (
    "No training test has strips: their effect rests on mechanics alone (coverage and arching), "
    "and the interval is widened by a heuristic."
)


def get_variance_key(ratio: str, input_scenario: str) -> str:
    """Return the key of a ratio's variance components in a model."""
    return f"{ratio} from {input_scenario}"


def compute_error_shape(ratio: Any, power: Any = ERROR_POWERS) -> Any:
    """Return how the error of ln(`ratio`) varies with it, as a factor on the model's.

    The default `power` suits a matrix [specimen, ratio].
    """
    low, high = ERROR_SPAN
    level = minimum(maximum(ratio, low), high) * (2 / high)
    return level**power * tanh((ratio - 1) * (1 / ERROR_ONSET_GAIN))


def compute_bounds(
    ratios: Sequence[Column], log_sd: Sequence[Column], z_score: float
) -> list[Column]:
    """Return the ratios at `z_score`. Confinement never weakens concrete."""
    pairs = zip(ratios, log_sd, strict=True)
    return [maximum(ratio * exp(z_score * sd), 1.0) for ratio, sd in pairs]


def select_domain_inputs(specimen: Specimen, names: Iterable[str]) -> list[Column]:
    """Return the columns of the domain inputs `names`."""
    return [
        getattr(specimen, DOMAIN[name]) if name in DOMAIN else CONSTANT_DOMAIN_INPUTS[name]
        for name in names
    ]


class ErrorModel:
    """A version's standard errors, and the sizes, strip layouts and fibres that it has tests of."""

    def __init__(self, model: Model, parameters: FrpParameters) -> None:
        self._domain = model.domain
        self._max_diameter_mm = model.domain.ranges["diameter_mm"][1]
        self._fibre_inflation = dict.fromkeys(parameters.fibre_types, 1.0)
        low, high = self._layout_range = parameters.coverage_times_arching
        message = NO_STRIP_TESTS
        if low < 1:
            message = (
                "strip_width_mm and clear_spacing_mm give a coverage × arching outside the tested "
                f"range of {low:.3g} to {high:.3g} (a full wrap has 1), so the interval is widened "
                "by a heuristic."
            )
        self._layout_diagnostic = build_diagnostic(
            "untested_layout", "warning", "clear_spacing_mm", message
        )
        self._efficiency_log_sd = parameters.efficiency_log_sd
        # The arguments of `compute_log_sd` after the first, each with an entry for each ratio.
        self._ratio_constants = (
            *(
                [
                    model.variance_components[get_variance_key(ratio, scenario)].sd
                    for ratio in RATIOS
                ]
                for scenario in INPUT_SCENARIOS
            ),
            ERROR_POWERS,
            get_hoop_strain_exponents(parameters.law),
            [1 + onset for onset in ONSET],
        )

    def assess_specimens(
        self,
        specimen: Specimen,
        fibre_type: str,
        ratios: Sequence[Column],
        row_count: int,
        diagnostics: RowDiagnostics,
    ) -> tuple[Mask, list[Column]]:
        """Return the rows in the domain, and the SD of the logarithm of each of `ratios`."""
        # Size has its own factor, so the domain is assessed at the largest tested diameter.
        size_ratio = maximum(specimen.diameter_mm / self._max_diameter_mm, 1.0)
        inputs = select_domain_inputs(specimen, self._domain.record.names)
        inputs[0] = minimum(specimen.diameter_mm, self._max_diameter_mm)
        assessment = self._domain.assess_inputs(inputs, row_count)
        low, high = self._layout_range
        layout = specimen.coverage * specimen.arching
        layout_excess = maximum(maximum(low - layout, layout - high), 0.0)
        fibre_factor = look_up(self._fibre_inflation, fibre_type, UNTESTED_FIBRE_INFLATION)
        is_large, is_untested_layout = size_ratio > 1, layout_excess > 0
        is_untested_fibre = fibre_factor > 1

        diagnostics.add_formatted(is_large, self._build_size_diagnostic, specimen.diameter_mm)
        self._domain.add_diagnostics(diagnostics, inputs, assessment, is_large)
        diagnostics.add(is_untested_layout, self._layout_diagnostic)
        diagnostics.add_formatted(is_untested_fibre, _build_fibre_diagnostic, fibre_type)
        factor = minimum(
            assessment.inflation_factor
            * (1 + INFLATION_PER_DOUBLED_DIAMETER * log2(e) * log(size_ratio))
            * minimum(1 + layout_excess, MAX_LAYOUT_INFLATION)
            * fibre_factor,
            MAX_INFLATION_FACTOR,
        )
        is_measured = specimen.measured > 0
        efficiency_sd = 0.0
        if self._efficiency_log_sd:
            efficiency_sd = where(is_measured, 0.0, look_up(self._efficiency_log_sd, fibre_type))
            is_variable = efficiency_sd >= HIGH_EFFICIENCY_LOG_SD
            diagnostics.add_formatted(is_variable, _build_efficiency_diagnostic, fibre_type)

        def compute_log_sd(
            ratio: Column,
            coupon: float,
            measured: float,
            power: float,
            exponent: float,
            floor: float,
        ) -> Column:
            model = (
                factor * where(is_measured, measured, coupon) * compute_error_shape(ratio, power)
            )
            # To first order. Only the law's power term, ratio − floor, depends on the hoop strain.
            efficiency = efficiency_sd * exponent * (1 - floor / maximum(ratio, floor))
            return sqrt(model * model + efficiency * efficiency)

        in_domain = assessment.in_domain & negate(is_large | is_untested_layout | is_untested_fibre)
        return in_domain, list(map(compute_log_sd, ratios, *self._ratio_constants, strict=True))

    def _build_size_diagnostic(self, diameter_mm: float) -> Diagnostic:
        return build_diagnostic(
            "larger_than_tests",
            "warning",
            "diameter_mm",
            f"diameter_mm is {diameter_mm:g}, larger than any tested cylinder "
            f"({self._max_diameter_mm:g} mm). A size effect cannot be ruled out, so the interval "
            "is widened by a heuristic.",
        )


def _build_fibre_diagnostic(fibre_type: str) -> Diagnostic:
    return build_diagnostic(
        "untested_fibre",
        "warning",
        "fibre_type",
        f"fibre_type is {fibre_type}, which too few of this version's laboratories tested, so the "
        "interval is widened by a heuristic.",
    )


def _build_efficiency_diagnostic(fibre_type: str) -> Diagnostic:
    return build_diagnostic(
        "uncertain_strain_efficiency",
        "warning",
        "fibre_type",
        f"The strain at which a {fibre_type} wrap ruptures is poorly predicted by its coupon, and "
        "the interval includes that uncertainty. A measured hoop_rupture_strain removes it.",
    )
