"""The source paper's two methods of balancing a small table. Both take one training fold."""

from dataclasses import replace

import numpy as np

from fibrecast.core.arrays import Floats, Indices, Labels
from fibrecast.training.sfrc.examples import Examples

INDEX_BIN_COUNT = 5


def resample_examples(examples: Examples, rng: np.random.Generator) -> Examples:
    """Reweight by a bootstrap that favours small laboratories and sparse reinforcement indices."""
    index = examples.inputs[:, 0]
    bins = np.digitize(index, np.histogram_bin_edges(index, INDEX_BIN_COUNT)[1:-1])
    rarity = 1 / np.sqrt(_count_occurrences(examples.groups) * _count_occurrences(bins))
    draw_counts = rng.multinomial(len(index), rarity / rarity.sum())
    return replace(examples, weights=(examples.weights + draw_counts) / 2)


def interpolate_examples(examples: Examples, rng: np.random.Generator) -> Examples:
    """Add a synthetic row between each row and another of its laboratory, at half the weight."""
    groups = examples.groups
    partners = np.array([rng.choice(np.flatnonzero(groups == group)) for group in groups])
    fractions = rng.random((len(groups), 1), np.float32)

    def append_interpolated(rows: Floats) -> Floats:
        return np.concatenate([rows, rows + fractions * (rows[partners] - rows)])

    return Examples(
        inputs=append_interpolated(examples.inputs),
        measured=append_interpolated(examples.measured),
        groups=np.tile(groups, 2),
        weights=np.tile(examples.weights / 2, 2),
    )


def _count_occurrences(labels: Labels | Indices) -> Indices:
    _, inverse, counts = np.unique(labels, return_inverse=True, return_counts=True)
    return counts[inverse]
