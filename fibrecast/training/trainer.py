"""The interface that a material implements so that one harness can validate and export it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar

from pydantic import JsonValue

from fibrecast.core.arrays import Floats
from fibrecast.core.document import Cell
from fibrecast.core.model import InferenceFunction, Model
from fibrecast.core.predictor import Predictor
from fibrecast.core.validation import Request
from fibrecast.core.variance import VarianceComponents
from fibrecast.evaluation.dataset import Dataset
from fibrecast.evaluation.protocol import EvaluationProtocol, PredictFunction
from fibrecast.materials.registry import get_material
from fibrecast.training.calibration import fit_domain

# Report tables by title, each a list of rows keyed by column heading.
type Tables = dict[str, list[dict[str, Cell]]]


@dataclass(frozen=True)
class CrossValidationResult[Probe = Any]:
    """The held-out predictions of one splitting scheme, with series in dataset order."""

    # By (input scenario, method), indexed [series, target].
    predicted: Mapping[tuple[str, str], Floats]
    # fibrecast's, by input scenario, indexed [series, value or lower or upper, target].
    estimates: Mapping[str, Floats]
    # By method and rule, the number of series that violate the rule.
    violations: Mapping[str, Mapping[str, int]]
    probes: list[Probe]


@dataclass(frozen=True)
class FittedModel:
    """fibrecast's model, tuned and fitted on one dataset."""

    inference_function: InferenceFunction
    # The manifest's `parameters`.
    parameters: dict[str, JsonValue]
    # By input scenario, the prediction of each training series without its laboratory.
    # Empty if there is only one laboratory.
    held_out: Mapping[str, Floats]
    # Returns the ONNX graph and the native model files, by file name.
    export: Callable[[], dict[str, bytes]]


@dataclass(frozen=True)
class Baseline[R: Request]:
    """A competing method. `fit` takes the training set of a fold and a seed."""

    name: str
    fit: Callable[[Dataset[R], int], PredictFunction[R]]
    note: str
    # A slow baseline runs only with `full`.
    slow: bool = False


class Trainer[R: Request, Probe = Any](ABC):
    """The material-specific part of training. Instances are pickled to the fold processes."""

    protocol: EvaluationProtocol[R]
    # The bundled table, and the citation of its sources for the report.
    table: ClassVar[Path]
    table_credit: ClassVar[str]

    def __init__(self, *, quick: bool = False) -> None:
        """`quick` truncates tuning and fitting, for a smoke test."""
        self.quick = quick

    @abstractmethod
    def fit(self, data: Dataset[R], seed: int) -> FittedModel:
        """Tune and fit on `data` only."""

    @abstractmethod
    def calibrate(
        self, data: Dataset[R], held_out: Mapping[str, Floats]
    ) -> dict[str, VarianceComponents]:
        """Return the model's variance components, from the held-out predictions by scenario."""

    @abstractmethod
    def get_baselines(self) -> list[Baseline[R]]:
        """Return the baselines that are fitted in each fold. The harness adds the formulas."""

    @abstractmethod
    def count_violations(self, predict: PredictFunction[R], items: Sequence[R]) -> dict[str, int]:
        """Sweep the inputs of `items`, and count the items that violate each physical rule."""

    def probe_fold(self, predictor: Predictor[R], held: Dataset[R], seed: int) -> list[Probe]:
        """Return observations that need the fold's own `predictor`, for `tabulate_probes`."""
        return []

    def tabulate_probes(self, data: Dataset[R], result: CrossValidationResult[Probe], /) -> Tables:
        """Return report tables from the leave-one-laboratory-out `result`."""
        return {}

    def run_ablations(self, data: Dataset[R], seed: int) -> Tables:
        """Return report tables that need additional fits."""
        return {}

    def describe_model(self, predictor: Predictor[R]) -> Tables:
        """Return report tables about the final model, such as its tuned hyperparameters."""
        return {}

    def assemble_model(
        self,
        data: Dataset[R],
        fitted: FittedModel,
        variance_components: Mapping[str, VarianceComponents],
    ) -> Model:
        """Return the model as the service holds it."""
        predictor = self.protocol.predictor
        inputs = predictor.build_domain_inputs(data.items)
        domain = fit_domain(predictor.domain_names, inputs, data.groups)
        return Model(fitted.inference_function, fitted.parameters, domain, variance_components)


def create_trainer(material: str, *, quick: bool = False) -> Trainer[Any]:
    """Instantiate `fibrecast.training.<material>.trainer.<Material>Trainer`.

    It is imported here, so that one material's training does not import another's libraries.
    """
    name = get_material(material).name
    return resolve_name(f"{__package__}.{name}.trainer:{name.capitalize()}Trainer")(quick=quick)
