"""The trial plan and the 90% dosage, measured on laboratories that the model never saw.

Each held-out series is its own target: its measured mean fR1 and fR3. The dosage that the
laboratory used is then the one that just reaches the target.
"""

from dataclasses import dataclass
from math import inf

import numpy as np

from fibrecast.core.arrays import Floats
from fibrecast.core.document import Cell
from fibrecast.materials.sfrc import features
from fibrecast.materials.sfrc.dosage_curve import compute_dosage_curve
from fibrecast.materials.sfrc.predictor import SfrcPredictor
from fibrecast.materials.sfrc.requests import MixRequest, TestedMix
from fibrecast.materials.sfrc.targets import Target
from fibrecast.materials.sfrc.trial_plan import plan_trial_mixes
from fibrecast.training.trainer import Tables

TABLE_TITLE = "The dosage search, with each series' measured strengths as the target"


@dataclass(frozen=True)
class TrialProbe:
    """One search for one held-out series, with or without `has_plant_tests`."""

    # Whether the laboratory has enough series for a search with plant tests.
    is_comparable: bool
    has_plant_tests: bool
    is_in_trial_range: bool
    # The 90% dosage over the dosage used; infinite if no dosage in the domain reaches 90%.
    dosage_ratio: float


def probe_search(
    predictor: SfrcPredictor,
    mix: MixRequest,
    measured_mpa: Floats,
    plant_tests: list[TestedMix] | None,
    *,
    is_comparable: bool,
) -> TrialProbe | None:
    """Search for the strengths of one series; return None if it is outside the fold's domain."""
    fr1_mpa, fr3_mpa = np.nan_to_num(measured_mpa[::2]).tolist()
    target = Target.model_construct(target_fr1_mpa=fr1_mpa, target_fr3_mpa=fr3_mpa)
    used_kg_m3 = float(features.build_physical_matrix([mix])[0, features.DOSAGE])
    fields = {"volume_fraction_pct": None, "plant_tests": plant_tests}
    curve = compute_dosage_curve(predictor, mix.replace_fields(fields), target)
    if not curve.is_valid.any():
        return None
    trials = [trial["dosage_kg_m3"] for trial in plan_trial_mixes(*curve.select_candidates())]
    return TrialProbe(
        is_comparable=is_comparable,
        has_plant_tests=plant_tests is not None,
        is_in_trial_range=bool(trials) and trials[0] <= round(used_kg_m3) <= trials[-1],
        dosage_ratio=(curve.find_dosage(target.confidence) or inf) / used_kg_m3,
    )


def tabulate_trials(probes: list[TrialProbe]) -> Tables:
    """Return the table over all series, and before and after plant tests on the same series."""
    subsets = {
        "every series": [each for each in probes if not each.has_plant_tests],
        "before three series": [
            each for each in probes if each.is_comparable and not each.has_plant_tests
        ],
        "after three series": [each for each in probes if each.has_plant_tests],
    }
    rows: list[dict[str, Cell]] = []
    for title, subset in subsets.items():
        if subset:
            ratios = np.sort([each.dosage_ratio for each in subset])
            median = ratios[len(ratios) // 2]
            rows.append(
                {
                    "case": title,
                    "searches": len(subset),
                    "trial range holds the dosage used": (
                        f"{np.mean([each.is_in_trial_range for each in subset]):.0%}"
                    ),
                    "median excess of the 90% dosage": f"{median - 1:.0%}"
                    if median < inf
                    else None,
                    "90% dosage below the dosage used": f"{np.mean(ratios < 1):.0%}",
                    "no 90% dosage": f"{np.mean(ratios == inf):.0%}",
                }
            )
    return {TABLE_TITLE: rows} if rows else {}
