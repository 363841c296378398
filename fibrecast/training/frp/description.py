"""Report tables about a fitted FRP model: equations, hyperparameters, fibres and strips."""

from fibrecast.core.document import Cell
from fibrecast.evaluation.frp.formulas import compute_source_paper_strip_terms
from fibrecast.materials.frp.fibres import EFFICIENCY
from fibrecast.materials.frp.law import RATIOS
from fibrecast.materials.frp.parameters import FrpParameters
from fibrecast.materials.frp.predictor import FrpPredictor
from fibrecast.materials.frp.requests import WrapRequest
from fibrecast.training.frp.fibre_evidence import PUBLISHED_SCATTER
from fibrecast.training.frp.model import FIXED_HYPERPARAMETERS, SEARCH_SPACE
from fibrecast.training.trainer import Tables

# The source paper's median specimen. It gives neither D nor E·t, so D = 150 mm and carbon are
# assumed, and E·t = 83,520 N/mm then reproduces its confining pressure of 9.43 MPa.
MEDIAN_SPACING_MM = 43.75
MEDIAN_SPECIMEN = {
    "diameter_mm": 150,
    "fco_mpa": 32.3,
    "eco": 0.0026,
    "fibre_type": "carbon",
    "frp_modulus_gpa": 230,
    "frp_thickness_mm": 83.52 / 230,
    "hoop_rupture_strain": 0.0116,
    "clear_spacing_mm": MEDIAN_SPACING_MM,
}
SPACING_TO_WIDTH_RATIOS = (0.5, 1, 1.458, 2, 3)


def describe_model(predictor: FrpPredictor) -> Tables:
    """Return the tables by title."""
    parameters = predictor.parameters
    explicit = parameters.explicit
    fixed = ", ".join(f"{name} = {FIXED_HYPERPARAMETERS[name]}" for name in ("rounds", "subsample"))
    return {
        f"Explicit equations, distilled from this version. Here {explicit.symbols}": [
            {
                "equation": equation,
                "largest departure from the model": f"{explicit.largest_departure_pct[ratio]:g}%",
            }
            for ratio, equation in explicit.equations.items()
        ],
        f"Tuned XGBoost hyperparameters, with {fixed}; beta is the physics weight β": [
            {
                "hyperparameter": name,
                "search range": f"{distribution.low:g} to {distribution.high:g}",
                **{ratio: f"{parameters.hyperparameters[ratio][name]:.3g}" for ratio in RATIOS},
            }
            for name, distribution in SEARCH_SPACE.items()
        ],
        "Uncertainty of each fibre's strain efficiency k, which widens an interval from the coupon "
        "strain. The mean and SD are Lam and Teng's": _tabulate_fibres(parameters),
        "Strips: the source paper's sweep of spacing / width at its median specimen (fco = 32.3 "
        "MPa, εco = 0.0026, εh = 0.0116, s' = 43.75 mm; D = 150 mm and carbon assumed). Its curves "
        "are fits to its model of 310 strip tests, not tests": _tabulate_strip_sweep(predictor),
    }


def _tabulate_fibres(parameters: FrpParameters) -> list[dict[str, Cell]]:
    return [
        {
            "fibre": fibre,
            "mean k": EFFICIENCY[fibre],
            "SD of k": PUBLISHED_SCATTER[fibre].sd if fibre in PUBLISHED_SCATTER else None,
            "added SD of ln k": log_sd,
            "supported by tests": "yes" if fibre in parameters.fibre_types else "no",
        }
        for fibre, log_sd in parameters.efficiency_log_sd.items()
    ]


def _tabulate_strip_sweep(predictor: FrpPredictor) -> list[dict[str, Cell]]:
    rows = []
    for spacing_to_width in SPACING_TO_WIDTH_RATIOS:
        width_mm = MEDIAN_SPACING_MM / spacing_to_width
        request = WrapRequest.parse(MEDIAN_SPECIMEN | {"strip_width_mm": width_mm})
        estimates = predictor.estimate([request]).estimates[:, 0, : len(RATIOS)].T
        paper_values = compute_source_paper_strip_terms(spacing_to_width)
        row: dict[str, Cell] = {"spacing / width": f"{spacing_to_width:g}"}
        for ratio, paper, (value, lower, upper) in zip(
            RATIOS, paper_values, estimates, strict=True
        ):
            row[f"{ratio}, paper"] = f"{paper:.2f}"
            row[f"{ratio}, fibrecast (90% interval)"] = f"{value:.2f} ({lower:.2f} to {upper:.2f})"
        rows.append(row)
    return rows
