"""Input sweeps that count the specimens for which a method violates a physical rule."""

from collections.abc import Sequence

import numpy as np

from fibrecast.core.arrays import Flags, Floats
from fibrecast.evaluation.protocol import PredictFunction
from fibrecast.materials.frp.requests import WrapRequest
from fibrecast.materials.frp.specimens import build_wrap

TOLERANCE = 1e-6
MAX_RELATIVE_JUMP = 0.01
FACTORS = np.geomspace(0.25, 4, 13).tolist()

type FieldChanges = dict[str, float | None]


def count_violations(
    predict: PredictFunction[WrapRequest], items: Sequence[WrapRequest]
) -> dict[str, int]:
    """Count the specimens that violate each rule in either ratio. A NaN is not a violation."""

    def predict_sweep(changes: list[list[FieldChanges]]) -> Floats:
        varied = [
            item.model_copy(update=change)
            for item, steps in zip(items, changes, strict=True)
            for change in steps
        ]
        return predict(varied).reshape(len(items), len(changes[0]), -1)

    wraps = [build_wrap(item) for item in items]
    plain = predict_sweep([[_set_thickness(0)]] * len(items))
    thicker = predict_sweep(
        [[_set_thickness(f * wrap.thickness_mm) for f in FACTORS] for wrap in wraps]
    )
    wider = predict_sweep([[_set_strips(f * 30, 45) for f in FACTORS]] * len(items))
    closer = predict_sweep(
        [[_set_strips(30, w.diameter_mm * 0.6 / f) for f in FACTORS] for w in wraps]
    )
    closing = predict_sweep([[_set_strips(30, 1e-3), _set_strips(30, 0)]] * len(items))
    all_ratios = np.concatenate([plain, thicker, wider, closer, closing], axis=1)
    return {
        "a ratio below 1": _count_specimens(all_ratios < 1 - TOLERANCE),
        "a gain with no FRP": _count_specimens(np.abs(plain - 1) > TOLERANCE),
        "a loss with more FRP": _count_specimens(_is_decreasing(thicker)),
        "a loss with wider strips": _count_specimens(_is_decreasing(wider)),
        "a loss with closer strips": _count_specimens(_is_decreasing(closer)),
        "a jump as the gap closes": _count_specimens(
            np.abs(closing[:, 1:] - closing[:, :1]) > MAX_RELATIVE_JUMP * np.abs(closing[:, :1])
        ),
    }


def _set_thickness(total_mm: float) -> FieldChanges:
    return {"frp_thickness_mm": total_mm, "plies": None, "ply_thickness_mm": None}


def _set_strips(width_mm: float, spacing_mm: float) -> FieldChanges:
    return {"strip_width_mm": width_mm, "clear_spacing_mm": spacing_mm}


def _is_decreasing(ratios: Floats) -> Flags:
    return np.diff(ratios, axis=1) < -TOLERANCE * np.abs(ratios[:, 1:])


def _count_specimens(violations: Flags) -> int:
    return int(violations.any(axis=(1, 2)).sum())
