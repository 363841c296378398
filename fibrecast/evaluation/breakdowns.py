"""Error, bias and interval coverage in each band of a material's breakdowns."""

from collections.abc import Iterator, Sequence

import numpy as np

from fibrecast.core.arrays import Floats
from fibrecast.core.document import Cell, Table, format_fixed, format_percent
from fibrecast.core.validation import Request
from fibrecast.evaluation.dataset import Dataset
from fibrecast.evaluation.metrics import Accuracy, compute_accuracy
from fibrecast.evaluation.protocol import EvaluationProtocol

ACCURACY_LEGEND = (
    "Test / prediction is the median: under 1 is over-prediction. Inside and Below refer to the "
    "90% interval; a test below it is the unsafe miss, and 5% are expected."
)


class BandAccuracy(Accuracy):
    """The accuracy for one target in one band of a breakdown."""

    breakdown: str
    band: str
    target: str
    laboratory_count: int


def compute_band_accuracies[R: Request](
    protocol: EvaluationProtocol[R], data: Dataset[R], estimates: Floats
) -> Iterator[BandAccuracy]:
    """Score the primary targets by band. `estimates` is indexed [series, bound, target]."""
    for breakdown in protocol.breakdowns:
        series_bands = np.array(breakdown.classify(data.items))
        for target in protocol.primary_targets:
            column = protocol.targets.index(target)
            measured = data.measured[:, column]
            for band in breakdown.bands or np.unique(series_bands).tolist():
                mask = (series_bands == band) & np.isfinite(measured)
                if accuracy := compute_accuracy(estimates[mask, :, column].T, measured[mask]):
                    yield {
                        "breakdown": breakdown.title,
                        "band": band,
                        "target": target,
                        "laboratory_count": len(set(data.groups[mask])),
                        **accuracy,
                    }


def build_band_tables[R: Request](
    protocol: EvaluationProtocol[R], accuracies: Sequence[BandAccuracy]
) -> list[Table]:
    """Return one report table for each breakdown."""
    rows: dict[str, list[dict[str, Cell]]] = {}
    for accuracy in accuracies:
        rows.setdefault(accuracy["breakdown"], []).append(
            {
                "Target": protocol.get_label(accuracy["target"]),
                "Band": accuracy["band"],
                "Series": accuracy["n"],
                "Laboratories": accuracy["laboratory_count"],
                protocol.metric.upper(): format_fixed(accuracy[protocol.metric]),
                "Test / prediction": format_fixed(accuracy["median_ratio"], 2),
                **format_coverage(accuracy),
            }
        )
    return [Table(f"{title}.", table_rows) for title, table_rows in rows.items()]


def format_coverage(accuracy: Accuracy) -> dict[str, Cell]:
    """Return the cells Inside and Below of `ACCURACY_LEGEND`."""
    return {
        "Inside": format_percent(accuracy["coverage"], 0),
        "Below": format_percent(accuracy["below_interval"], 0),
    }
