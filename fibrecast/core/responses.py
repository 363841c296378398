"""The parts that every prediction has."""

from typing import TypedDict

from fibrecast.core.diagnostics import DiagnosedResponse


class Estimate(TypedDict):
    """The central prediction and a 90% interval for a test series in an unseen laboratory."""

    value: float
    lower: float
    upper: float


class Check(TypedDict):
    """One test of physical admissibility, computed from this prediction."""

    name: str
    passed: bool
    detail: str


class ModelReference(TypedDict):
    """The model that made the prediction. Pin `version` to repeat the calculation later."""

    name: str
    version: str


class PredictionResponse(DiagnosedResponse):
    """Whether a prediction can be trusted, and where it came from."""

    checks: list[Check]
    admissible: bool
    in_domain: bool
    model: ModelReference


class Effect(TypedDict):
    """How much each output moves, in per cent, when one input alone changes as described."""

    input: str
    change: str
    effect_pct: dict[str, float]


class NearbyTest(TypedDict):
    """A real test from the training table. `distance` is in standard deviations of its inputs."""

    id: str
    source: str
    distance: float
    inputs: dict[str, object]
    measured: dict[str, float]
