"""Mixes for the steel-fibre tests."""

import numpy as np

from fibrecast.materials.sfrc.predictor import SfrcPredictor
from fibrecast.materials.sfrc.requests import MixRequest

EXAMPLE = dict(SfrcPredictor.example)


def build_fields(**changes):
    """Return the example's fields; a change to None removes one."""
    return {name: value for name, value in (EXAMPLE | changes).items() if value is not None}


def build_mix(**changes):
    return MixRequest.parse(build_fields(**changes))


def draw_mix_fields(rng):
    """Return a random valid mix. Each input is sometimes exactly at one of its limits."""

    def draw_value(low, high):
        return float(np.clip(np.exp(rng.uniform(np.log(low / 1.3), np.log(high * 1.3))), low, high))

    return build_fields(
        fc_mpa=draw_value(10, 200),
        fibre_length_mm=draw_value(6, 120),
        aspect_ratio=draw_value(15, 200),
        dosage_kg_m3=draw_value(3, 400),
        hooks=float(rng.choice([1, 1.5, 2, 3])),
        fibre_strength_mpa=draw_value(300, 5000) if rng.random() < 0.7 else None,
    )
