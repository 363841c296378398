"""The version that is reported on, with its tests and results as arrays."""

from collections import Counter

import numpy as np

from fibrecast.core.arrays import Floats
from fibrecast.evaluation.protocol import get_protocol
from fibrecast.evaluation.stored_tests import build_stored_dataset
from fibrecast.storage.loader import load_predictor
from fibrecast.storage.manifest import RESULTS, Version
from fibrecast.training.results import TrainingResults

# Resampling fewer laboratories gives too few distinct resamples for a reliable interval.
MIN_BOOTSTRAP_LABORATORIES = 5


class ReportContext:
    """Arrays have a row for each training series, and NaN for an unreported value."""

    def __init__(self, version: Version) -> None:
        self.manifest = version.manifest
        self.protocol = get_protocol(version.manifest.name)
        self.results = TrainingResults.model_validate_json(version.files[RESULTS])
        self.predictor = load_predictor(version)
        self.data = build_stored_dataset(self.protocol, self.predictor)
        inputs = self.predictor.build_domain_inputs(self.data.items)
        self.inputs = dict(zip(self.predictor.domain_names, inputs.T, strict=True))
        # Only the targets that some series reports.
        self.measured = {
            target: values
            for target, values in zip(self.protocol.targets, self.data.measured.T, strict=True)
            if np.isfinite(values).any()
        }
        self.metric_name = self.results.metric.upper()

    @property
    def laboratories(self) -> list[str]:
        """The laboratory names, by descending number of series."""
        return [name for name, _ in Counter(self.data.groups.tolist()).most_common()]

    @property
    def sparse_targets(self) -> dict[str, int]:
        """The laboratory count of each target that has too few for a bootstrap."""
        return {
            target: count
            for target, values in self.measured.items()
            if (count := len(set(self.data.groups[np.isfinite(values)])))
            < MIN_BOOTSTRAP_LABORATORIES
        }

    def get_estimates(self, input_scenario: str, target: str) -> Floats:
        """Return fibrecast's held-out value, lower bound and upper bound, as three rows."""
        estimates = np.array(self.results.estimates[input_scenario], float)
        return estimates[..., self.protocol.targets.index(target)].T

    def get_predictions(self, input_scenario: str, target: str) -> dict[str, Floats]:
        """Return the held-out predictions of each method."""
        return {
            row.method: np.array(row.values, float)[:, self.protocol.targets.index(target)]
            for row in self.results.predictions
            if row.input_scenario == input_scenario
        }
