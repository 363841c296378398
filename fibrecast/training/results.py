"""The schema of `results.json`, from which the report and the model card are rendered."""

from typing import Annotated

from pydantic import Field

from fibrecast.core.stored_record import StoredRecord
from fibrecast.evaluation.breakdowns import BandAccuracy
from fibrecast.evaluation.metrics import BootstrapEstimate, Scores
from fibrecast.evaluation.protocol import MODEL_NAME
from fibrecast.storage.manifest import Metric, ValidationSummary
from fibrecast.training.splits import PRIMARY_SCHEME
from fibrecast.training.trainer import Tables

ALL_SERIES = "all"

InputScenario = Annotated[str, Field(alias="view")]
Method = Annotated[str, Field(alias="contender")]


class MethodScores(Scores):
    """The held-out scores of one method for one target."""

    scheme: str
    input_scenario: InputScenario
    method: Method
    target: str
    # 1 − fibrecast's error / this method's error. None for fibrecast itself.
    error_reduction: Annotated[BootstrapEstimate | None, Field(alias="ours_saves")]


class IntervalCoverage(StoredRecord):
    """Coverage of the 90% interval, over all series or those with a `low` or `high` prediction."""

    input_scenario: InputScenario
    target: str
    band: str
    count: Annotated[int, Field(alias="n")]
    coverage: BootstrapEstimate
    below_interval: Annotated[float, Field(alias="below")]
    mean_width: Annotated[float, Field(alias="width")]


class MethodPredictions(StoredRecord):
    """The held-out predictions of one method, indexed [series][target]."""

    input_scenario: InputScenario
    method: Method
    values: list[list[float | None]]


class TrainingResults(StoredRecord):
    """The training data and validation of a version. Unless `validated`, there are no scores."""

    series_count: Annotated[int, Field(alias="series")]
    row_count: Annotated[int, Field(alias="rows")]
    laboratory_count: Annotated[int, Field(alias="laboratories")]
    targets: list[str]
    input_scenarios: Annotated[list[str], Field(alias="views")]
    metric: Metric
    validated: bool
    table_notes: list[str]
    method_notes: Annotated[dict[str, str], Field(alias="contenders")] = Field(default_factory=dict)
    scores: list[MethodScores] = Field(default_factory=list)
    # The remaining results are those of the primary scheme.
    coverage: list[IntervalCoverage] = Field(default_factory=list)
    violations: dict[str, dict[str, int]] = Field(default_factory=dict)
    # By input scenario, indexed [series][value or lower or upper][target].
    estimates: dict[str, list[list[list[float | None]]]] = Field(default_factory=dict)
    predictions: list[MethodPredictions] = Field(default_factory=list)
    ablations: Annotated[Tables, Field(alias="studies")] = Field(default_factory=dict)
    # Since format 2.
    provenance: list[str] = Field(default_factory=list)
    band_accuracies: list[BandAccuracy] = Field(default_factory=list)
    model_tables: Tables = Field(default_factory=dict)

    @property
    def schemes(self) -> list[str]:
        """The splitting schemes that were run."""
        return list(dict.fromkeys(scores.scheme for scores in self.scores))

    def select_scores(
        self, scheme: str = PRIMARY_SCHEME, input_scenario: str | None = None
    ) -> list[MethodScores]:
        """Return the scores of `scheme` under `input_scenario`, by default the first scenario."""
        key = scheme, input_scenario or self.input_scenarios[0]
        return [scores for scores in self.scores if (scores.scheme, scores.input_scenario) == key]

    def build_summary(self) -> ValidationSummary:
        """Return the manifest's summary: fibrecast's scores from what a designer knows."""
        summary: ValidationSummary = {
            "validated": self.validated,
            "series": self.series_count,
            "laboratories": self.laboratory_count,
            "metric": self.metric,
        }
        if self.validated:
            scenario = self.input_scenarios[0]
            coverage = {
                row.target: row.coverage.estimate
                for row in self.coverage
                if (row.input_scenario, row.band) == (scenario, ALL_SERIES)
            }
            summary["scheme"], summary["view"] = PRIMARY_SCHEME, scenario
            summary["scores"] = {
                scores.target: {
                    "n": scores.count,
                    "mae": scores.mae,
                    "rmse": scores.rmse,
                    "r2": scores.r2,
                    "coverage": coverage[scores.target],
                }
                for scores in self.select_scores()
                if scores.method == MODEL_NAME
            }
        return summary
