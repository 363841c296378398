"""Prometheus metrics. Each worker counts in plain integers, and a scrape sums over the workers.

Workers publish snapshots as one file each in a temporary directory. The file of a dead worker
remains, so that no counter decreases.
"""

import threading
import time
import uuid
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import TypedDict

import orjson
from prometheus_client import generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)

from fibrecast.core.responses import PredictionResponse

BUCKETS_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)
# A worker whose snapshot is older than this counts as dead.
SNAPSHOT_TIMEOUT_SECONDS = 3
PREDICTION_COUNTERS = {
    "fibrecast_predictions": "Predictions made: single, in batches and in files.",
    "fibrecast_out_of_domain": "Predictions for an input outside the model's domain.",
    "fibrecast_inadmissible": "Predictions that failed a physical check.",
}

# The count in each bucket and above the last one, then the sum of the durations.
Histogram = list[float]


class Snapshot(TypedDict):
    """One worker's state. `predictions` has counts in the order of `PREDICTION_COUNTERS`."""

    time: float
    requests: list[tuple[str, int, Histogram]]
    predictions: Mapping[str, Sequence[int]]
    versions: Mapping[str, str]
    rejected_models: Sequence[str]


class Metrics:
    """One worker's counters. Only the `count_…` methods are thread-safe."""

    def __init__(self, model_names: Sequence[str], directory: Path | None) -> None:
        self._predictions = {name: [0] * len(PREDICTION_COUNTERS) for name in model_names}
        self._predictions_lock = threading.Lock()
        self._requests = defaultdict[tuple[str, int], Histogram](_create_histogram)
        self._snapshot_path = directory and directory / f"{uuid.uuid4().hex}.json"
        self._snapshots: dict[Path | None, Snapshot] = {}

    def observe_request(self, route: str, status: int, seconds: float) -> None:
        """Count a request. `route` is a declared path, never the client's text."""
        histogram = self._requests[route, status]
        histogram[bisect_left(BUCKETS_SECONDS, seconds)] += 1
        histogram[-1] += seconds

    def count_predictions(
        self, model_name: str, total_count: int, out_of_domain_count: int, inadmissible_count: int
    ) -> None:
        """Add to the prediction counters of one model."""
        counts = self._predictions[model_name]
        with self._predictions_lock:
            counts[0] += total_count
            counts[1] += out_of_domain_count
            counts[2] += inadmissible_count

    def count_responses(self, model_name: str, responses: Sequence[PredictionResponse]) -> None:
        """Add `responses` to the prediction counters of one model."""
        out_of_domain_count = inadmissible_count = 0
        for response in responses:
            out_of_domain_count += not response["in_domain"]
            inadmissible_count += not response["admissible"]
        self.count_predictions(model_name, len(responses), out_of_domain_count, inadmissible_count)

    def publish_snapshot(self, versions: Mapping[str, str], rejected_models: Sequence[str]) -> None:
        """Make this worker's state available to a scrape of any worker."""
        self._snapshots[self._snapshot_path] = snapshot = Snapshot(
            time=time.time(),
            requests=[(*key, histogram) for key, histogram in self._requests.items()],
            predictions=self._predictions,
            versions=versions,
            rejected_models=rejected_models,
        )
        if self._snapshot_path:
            with suppress(OSError):  # A full disk must not stop predictions.
                temporary_path = self._snapshot_path.with_suffix(".part")
                temporary_path.write_bytes(orjson.dumps(snapshot))
                temporary_path.replace(self._snapshot_path)

    def render_exposition(self) -> bytes:
        """Return all workers' metrics in Prometheus's text format."""
        for path in self._snapshot_path.parent.glob("*.json") if self._snapshot_path else ():
            if path != self._snapshot_path:
                with suppress(OSError):  # Windows denies access during a replacement.
                    self._snapshots[path] = orjson.loads(path.read_bytes())
        return generate_latest(self)

    def collect(self) -> Iterator[Metric]:
        """Yield the sums over workers. This is prometheus_client's collector interface."""
        snapshots = list(self._snapshots.values())
        yield from _collect_request_metrics(snapshots)
        for index, (name, description) in enumerate(PREDICTION_COUNTERS.items()):
            counter = CounterMetricFamily(name, description, labels=["model"])
            for model in self._predictions:
                total = sum(snapshot["predictions"][model][index] for snapshot in snapshots)
                counter.add_metric([model], total)
            yield counter
        min_time = time.time() - SNAPSHOT_TIMEOUT_SECONDS
        live_snapshots = [snapshot for snapshot in snapshots if snapshot["time"] > min_time]
        yield from _collect_worker_metrics(live_snapshots, list(self._predictions))


def _create_histogram() -> Histogram:
    return [0] * (len(BUCKETS_SECONDS) + 2)


def _collect_request_metrics(snapshots: Sequence[Snapshot]) -> Iterator[Metric]:
    totals = defaultdict[tuple[str, str], float](float)
    by_route = defaultdict[str, Histogram](_create_histogram)
    for snapshot in snapshots:
        for route, status, histogram in snapshot["requests"]:
            totals[route, str(status)] += sum(histogram[:-1])
            by_route[route] = [a + b for a, b in zip(by_route[route], histogram, strict=True)]
    requests = CounterMetricFamily("fibrecast_requests", "Requests.", labels=["route", "status"])
    for labels, total in sorted(totals.items()):
        requests.add_metric(labels, total)
    latency = HistogramMetricFamily(
        "fibrecast_request_duration_seconds", "Request latency.", labels=["route"]
    )
    bounds = [*(str(float(bound)) for bound in BUCKETS_SECONDS), "+Inf"]
    for route, (*counts, seconds) in sorted(by_route.items()):
        latency.add_metric([route], list(zip(bounds, accumulate(counts), strict=True)), seconds)
    yield from (requests, latency)


def _collect_worker_metrics(
    snapshots: Sequence[Snapshot], model_names: Sequence[str]
) -> Iterator[Metric]:
    yield GaugeMetricFamily("fibrecast_workers", "Live workers.", len(snapshots))
    serving = GaugeMetricFamily(
        "fibrecast_model_workers", "Workers serving a version.", labels=["model", "version"]
    )
    versions = Counter(pair for snapshot in snapshots for pair in snapshot["versions"].items())
    for labels, worker_count in versions.items():
        serving.add_metric(labels, worker_count)
    rejected = GaugeMetricFamily(
        "fibrecast_model_refused", "1 if the current version is unusable.", labels=["model"]
    )
    for name in model_names:
        is_rejected = any(name in snapshot["rejected_models"] for snapshot in snapshots)
        rejected.add_metric([name], is_rejected)
    yield from (serving, rejected)
