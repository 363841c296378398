"""The fitted constants that an FRP version stores outside its graph."""

from typing import Annotated

from pydantic import BaseModel, Field


class ExplicitEquations(BaseModel, frozen=True):
    """The hand equations distilled from the model. The mappings are keyed by ratio."""

    # For `law.compute_gains`.
    constants: list[tuple[float, float]]
    equations: dict[str, str]
    symbols: str
    largest_departure_pct: dict[str, float]


class FrpParameters(BaseModel, frozen=True, validate_by_name=True, serialize_by_alias=True):
    """The manifest's `parameters`."""

    features: list[str]
    law: list[tuple[float, float]]
    explicit: ExplicitEquations
    # The tuned hyperparameters of each ratio's trees.
    hyperparameters: Annotated[dict[str, dict[str, int | float]], Field(alias="settings")]
    # The fibre types that the training tests support, and their range of coverage × arching.
    fibre_types: list[str]
    coverage_times_arching: tuple[float, float]
    # Since format 2: by fibre type, the SD of ln(strain efficiency) that validation did not cover.
    efficiency_log_sd: dict[str, float] = {}
