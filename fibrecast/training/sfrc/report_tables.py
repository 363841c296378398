"""The steel-fibre tables of a training report and the model card."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fibrecast.core.arrays import Floats
from fibrecast.core.document import Cell
from fibrecast.evaluation.dataset import Dataset
from fibrecast.evaluation.sfrc import INPUT_SCENARIO
from fibrecast.materials.sfrc.classes import assess_classes, compute_ductility_probability
from fibrecast.materials.sfrc.codes import mc2010
from fibrecast.materials.sfrc.parameters import SfrcParameters
from fibrecast.materials.sfrc.predictor import SfrcPredictor
from fibrecast.materials.sfrc.requests import MixRequest
from fibrecast.materials.sfrc.rupture import REFERENCE_LOAD_RATIO, RIGID_MATRIX_MPA
from fibrecast.training.sfrc.imputation import FINE_DIAMETER_MM, FINE_WIRE_MPA
from fibrecast.training.sfrc.rupture import find_brittle_series
from fibrecast.training.trainer import Tables

# The prefix of a bundled row's `study` if its original paper is not known.
UNTRACED_PREFIX = "Untraced"
DUCTILITY_SUBSETS = (
    f"Brittle: fR3/fR1 under {mc2010.MIN_DUCTILITY_RATIO:g}",
    f"Ductile, with fc over {RIGID_MATRIX_MPA:g} MPa and fc·λ/fu over {REFERENCE_LOAD_RATIO:g}",
    "Other ductile series",
)


class DuctilityProbe(NamedTuple):
    """The outcome for one held-out series that reports fR1 and fR3."""

    # An index of `DUCTILITY_SUBSETS`.
    subset: int
    is_minimum_met: bool
    is_inside_interval: bool
    is_below_interval: bool


def probe_ductility(predictor: SfrcPredictor, held: Dataset[MixRequest]) -> list[DuctilityProbe]:
    """Return the ductility status and the fR3 coverage of each series of `held`."""
    predictions = predictor.predict(held.items)
    classes = assess_classes(predictions, predictor.round_columns(predictions))
    ductility_probability = compute_ductility_probability(predictions, classes)
    inputs, fr3_mpa = predictions.inputs, held.measured[:, 2]
    load_ratio = inputs.fc_mpa * inputs.aspect_ratio / inputs.fibre_strength_mpa
    is_overloaded = (inputs.fc_mpa > RIGID_MATRIX_MPA) & (load_ratio > REFERENCE_LOAD_RATIO)
    is_below = fr3_mpa < predictions.lower[:, 2]
    columns = np.broadcast_arrays(
        np.where(find_brittle_series(held), 0, np.where(is_overloaded, 1, 2)),
        classes.is_assessed & (ductility_probability >= mc2010.MIN_REQUIREMENT_PROBABILITY),
        ~is_below & (fr3_mpa <= predictions.upper[:, 2]),
        is_below,
    )
    has_both_stages = np.isfinite(held.measured[:, ::2]).all(axis=1)
    rows = zip(*(column[has_both_stages].tolist() for column in columns), strict=True)
    return [DuctilityProbe(*row) for row in rows]


def tabulate_ductility(probes: Sequence[DuctilityProbe]) -> Tables:
    """Return the counts of `probes` for each of `DUCTILITY_SUBSETS`."""
    rows: list[dict[str, Cell]] = [
        {
            "Subset": name,
            "Series": len(subset),
            "Ductility minimum met": sum(probe.is_minimum_met for probe in subset),
            "Inside the fR3 interval": sum(probe.is_inside_interval for probe in subset),
            "Below the fR3 interval": sum(probe.is_below_interval for probe in subset),
        }
        for index, name in enumerate(DUCTILITY_SUBSETS)
        if (subset := [probe for probe in probes if probe.subset == index])
    ]
    return {"Fibre rupture, leaving one laboratory out": rows} if rows else {}


def tabulate_traced_series(
    data: Dataset[MixRequest], predicted: Mapping[tuple[str, str], Floats]
) -> Tables:
    """Return each method's MAE without the untraced rows of the bundled table, if it has any."""
    is_traced = ~np.strings.startswith(data.sources, UNTRACED_PREFIX)
    is_scored = is_traced & np.isfinite(data.measured[:, ::2]).all(axis=1)
    if is_traced.all() or not is_scored.any():
        return {}
    rows: list[dict[str, Cell]] = []
    for (scenario, method), values in predicted.items():
        if scenario == INPUT_SCENARIO:
            fr1_mae, fr3_mae = np.abs(values - data.measured)[is_scored, ::2].mean(axis=0).tolist()
            rows.append({"Method": method, "MAE, fR1": fr1_mae, "MAE, fR3": fr3_mae})
    return {f"The {is_scored.sum()} series whose original paper is known, in MPa": rows}


def tabulate_parameters(parameters: SfrcParameters) -> Tables:
    """Return the fitted constants of a version, and the imputation that its scores used."""
    values: dict[str, Cell] = {
        "Bound β on the step between stages (MPa)": parameters.step_bound_mpa,
    }
    if rupture := parameters.rupture:
        values |= {
            "Rupture: log odds at an overload of 0": rupture.intercept,
            "Rupture: slope of the log odds": rupture.slope,
            "Rupture: fraction of fR3 retained": rupture.retention,
        }
    effects = [
        f"{name}: fR1 {np.expm1(fr1_effect):+.0%}, fR3 {np.expm1(fr3_effect):+.0%}"
        for name, (fr1_effect, fr3_effect) in parameters.concrete_type_effects.items()
    ]
    values["Effect of the concrete type"] = "; ".join(effects) or "none supported by the table"
    values["Missing wire strength, in training and in the scores"] = (
        f"the served default, but {FINE_WIRE_MPA:,.0f} MPa up to {FINE_DIAMETER_MM:g} mm diameter"
    )
    return {"Fitted constants": [{"Quantity": k, "Value": v} for k, v in values.items()]}
