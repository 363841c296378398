"""How steel-fibre tests are read and scored."""

from collections.abc import Sequence

import numpy as np

from fibrecast.core.arrays import Floats
from fibrecast.evaluation.protocol import Breakdown, EvaluationProtocol, Formula, define_bands
from fibrecast.materials.sfrc import features
from fibrecast.materials.sfrc.predictor import SfrcPredictor
from fibrecast.materials.sfrc.requests import (
    STAGES,
    STEEL_KG_M3_PER_PCT,
    Mix,
    MixRequest,
    TestedMix,
)

INPUT_SCENARIO = "mix as specified"
HOOK_TYPES = ("unhooked", "single hook (3D)", "1.5 hooks (4D)", "double hook (5D)")


def predict_power_laws(items: Sequence[MixRequest]) -> Floats:
    """Return fR1 and fR3 by GitHub's briarpt-rgb/sfrc-residual-strength-tool, commit 3ad5fa4."""
    fc, length, aspect, wire, _, dosage = features.build_physical_matrix(items).T
    volume = dosage / STEEL_KG_M3_PER_PCT / 100
    predicted = np.full((len(items), len(STAGES)), np.nan)
    predicted[:, 0] = 6.939 * volume**0.448 * aspect**0.377 * fc**0.265 - 3.823
    size_factor = (wire / 1000) ** 0.411 * (length / 50) ** 0.313
    predicted[:, 2] = 12 * volume**0.613 * aspect**0.370 * fc**0.247 * size_factor - 1.506
    return np.maximum(predicted, 0)


def _split_row(row: TestedMix) -> tuple[MixRequest, list[float]]:
    measured = np.array([getattr(row, stage) for stage in STAGES], float)
    return MixRequest(**row.select_fields(Mix)), measured.tolist()


def _get_exclusion_reason(flag: str) -> str | None:
    return "its beams were cast vertically" if "cast vertically" in flag.lower() else None


def _get_column(items: Sequence[MixRequest], column: int) -> Floats:
    return features.build_physical_matrix(items)[:, column]


def _classify_hooks(items: Sequence[MixRequest]) -> list[str]:
    indices = np.digitize(_get_column(items, features.HOOKS), (1, 1.25, 1.75))
    return [HOOK_TYPES[index] for index in indices]


PROTOCOL = EvaluationProtocol[MixRequest, TestedMix](
    predictor=SfrcPredictor,
    row_type=TestedMix,
    split_row=_split_row,
    targets=STAGES,
    metric="mae",
    primary_targets=("fr1_mpa", "fr3_mpa"),
    input_scenarios={INPUT_SCENARIO: lambda item: item},
    formulas=(
        Formula(
            "power laws",
            predict_power_laws,
            "briarpt-rgb/sfrc-residual-strength-tool, with fibrecast's default wire strength. Its "
            "stated ranges resemble the bundled table's, so it may have been fitted to its tests.",
        ),
    ),
    breakdowns=(
        define_bands(
            "Dosage (kg/m³)",
            lambda items: _get_column(items, features.DOSAGE),
            (15, 25, 35, 50, 70),
        ),
        define_bands(
            "Concrete strength fc (MPa)",
            lambda items: _get_column(items, features.FC),
            (35, 50, 60),
        ),
        Breakdown("Fibre type", _classify_hooks, HOOK_TYPES),
    ),
    labels={
        **{f"fr{stage}_mpa": f"fR{stage} (MPa)" for stage in range(1, 5)},
        "fc_mpa": "fc (MPa)",
        "fibre_length_mm": "Fibre length (mm)",
        "aspect_ratio": "Aspect ratio",
        "fibre_strength_mpa": "Wire strength (MPa)",
        "hooks": "Hooks",
        "dosage_kg_m3": "Dosage (kg/m³)",
    },
    get_exclusion_reason=_get_exclusion_reason,
)
