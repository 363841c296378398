"""What a material declares so that its model can be scored: targets, bands and formulas."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pkgutil import resolve_name
from typing import Any

import numpy as np

from fibrecast.core.arrays import Floats
from fibrecast.core.predictor import Predictor
from fibrecast.core.validation import Request
from fibrecast.materials.registry import get_material
from fibrecast.storage.manifest import Metric

# The name of fibrecast's own model among the methods that are compared.
MODEL_NAME = "fibrecast"

# Maps requests to an array indexed [request, target], with NaN where the method does not apply.
type PredictFunction[R] = Callable[[Sequence[R]], Floats]


@dataclass(frozen=True)
class Formula[R]:
    """A published formula, which is scored beside the model and never fitted."""

    name: str
    predict: PredictFunction[R]
    note: str


@dataclass(frozen=True)
class Breakdown[R]:
    """A partition of the series into bands, each of which is scored separately."""

    title: str
    # Returns the band of each request.
    classify: Callable[[Sequence[R]], Sequence[str]]
    # The bands in display order. By default they are sorted by name.
    bands: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class EvaluationProtocol[R: Request, Row: Request = Any]:
    """How one material's tests are read and scored, in evaluation and in cross-validation."""

    predictor: type[Predictor[R]]
    # A row of a table of tests: the fields of a request, and the measurements.
    row_type: type[Row]
    # Returns a row's request and its targets, with NaN for a target that was not reported.
    split_row: Callable[[Row], tuple[R, list[float]]]
    # The scored outputs, which are the first columns of the predictor's outputs.
    targets: tuple[str, ...]
    metric: Metric
    # The targets that a training table must report, and that decide promotion.
    primary_targets: tuple[str, ...]
    # Transforms that hide measured inputs from the model. The first is what a designer knows.
    input_scenarios: Mapping[str, Callable[[R], R]]
    formulas: Sequence[Formula[R]]
    breakdowns: Sequence[Breakdown[R]]
    # Display names of targets and inputs, with any unit in brackets.
    labels: Mapping[str, str]
    # Maps the text of a row's `flag` column to the reason for excluding the row, if any.
    get_exclusion_reason: Callable[[str], str | None] = lambda flag: None

    @property
    def design_scenario(self) -> str:
        """The name of the input scenario that holds only what a designer knows."""
        return next(iter(self.input_scenarios))

    def get_design_inputs(self, items: Sequence[R]) -> list[R]:
        """Return `items` under `design_scenario`."""
        return list(map(self.input_scenarios[self.design_scenario], items))

    def get_label(self, name: str) -> str:
        """Return the display name of a target or an input."""
        return self.labels.get(name, name)

    def get_symbol(self, name: str) -> str:
        """Return the display name of a target or an input, without its unit."""
        return self.get_label(name).partition(" (")[0]


def define_bands[R](
    title: str, get_values: Callable[[Sequence[R]], Floats], edges: Sequence[float]
) -> Breakdown[R]:
    """Return a breakdown of a numeric input at `edges`. A band includes its lower edge."""
    bands = [
        f"under {edges[0]:g}",
        *(f"{low:g} to under {high:g}" for low, high in pairwise(edges)),
        f"{edges[-1]:g} or more",
    ]
    return Breakdown(
        title, lambda items: [bands[i] for i in np.digitize(get_values(items), edges)], bands
    )


def get_protocol(material: str) -> EvaluationProtocol[Any]:
    """Return `fibrecast.evaluation.<material>.PROTOCOL`; raise `InputError` if there is none."""
    return resolve_name(f"{__package__}.{get_material(material).name}:PROTOCOL")
