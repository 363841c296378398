"""One call of the network for all that a prediction needs.

Besides the mix itself, it gives the mix with less and with more fibre, for the checks, and the mix
as if its fibres pulled out, for the intervals.
"""

from collections.abc import Sequence
from itertools import batched
from typing import NamedTuple

import numpy as np

from fibrecast.core.arrays import Floats
from fibrecast.core.elementwise import Column, call_on_matrix
from fibrecast.core.model import InferenceFunction
from fibrecast.materials.sfrc.features import OFFSETS, WIDTH
from fibrecast.materials.sfrc.requests import STAGES

# The factor on the reinforcement index, and an addition, so that an index of 0 rises too.
DOSAGE_PROBES = ((0.5, 0), (1, 0), (1.1, 1), (2, 2))
REQUESTED_PROBE = DOSAGE_PROBES.index((1, 0))
PROBE_COUNT = len(DOSAGE_PROBES) + 1


class ProbedStrengths(NamedTuple):
    """Each entry has the four stages, in MPa. `by_dosage` follows `DOSAGE_PROBES`."""

    by_dosage: list[Sequence[Column]]
    pull_out: Sequence[Column]

    @property
    def requested(self) -> Sequence[Column]:
        """The central estimates of the mix itself."""
        return self.by_dosage[REQUESTED_PROBE]


class ProbedNetwork:
    """`rupture_offset` is what rupture adds to the logarithm of each stage."""

    def __init__(self, inference_function: InferenceFunction, rupture_offset: Floats) -> None:
        self._inference_function = inference_function
        # From [network inputs, transition, 1] to each probe's inputs. The last is for pull-out.
        weights = np.eye(WIDTH + 2, WIDTH)[:, None].repeat(PROBE_COUNT, axis=1)
        weights[0, :-1, 0], weights[-1, :-1, 0] = np.transpose(DOSAGE_PROBES)
        weights[WIDTH, :-1, OFFSETS] = rupture_offset
        self._weights = weights.reshape(WIDTH + 2, -1)

    def predict_strengths(
        self, network_inputs: Sequence[Column], transition: Column, row_count: int
    ) -> ProbedStrengths:
        """`transition` moves the central estimate from pull-out (0) to rupture (1)."""
        columns, output_count = (*network_inputs, transition, 1.0), PROBE_COUNT * len(STAGES)
        outputs = call_on_matrix(self._run_probes, columns, row_count, output_count)
        *by_dosage, pull_out = batched(outputs, len(STAGES), strict=True)
        return ProbedStrengths(list(by_dosage), pull_out)

    def _run_probes(self, matrix: Floats) -> Floats:
        probes = matrix.dot(self._weights).astype(np.float32).reshape(-1, WIDTH)
        return self._inference_function(probes).reshape(len(matrix), -1)
