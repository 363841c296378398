"""The operation `dosage`: trial mixes, and the minimum dosage that reaches a target."""

from collections.abc import Callable
from typing import Annotated, Literal, TypedDict

from pydantic import Field

from fibrecast.core.diagnostics import DiagnosedResponse, serialise_diagnostics
from fibrecast.core.elementwise import Mask
from fibrecast.core.errors import InputError
from fibrecast.core.operation import Operation
from fibrecast.core.responses import ModelReference
from fibrecast.core.validation import build_field_error, define_quantity
from fibrecast.materials.sfrc import features
from fibrecast.materials.sfrc.classes import BEAM_TESTS_NOTE
from fibrecast.materials.sfrc.codes import mc2010
from fibrecast.materials.sfrc.dosage_curve import compute_dosage_curve
from fibrecast.materials.sfrc.dosage_option import FibreResult, assess_fibre
from fibrecast.materials.sfrc.fibre_comparison import (
    FibreRanking,
    compare_fibres,
    compute_tie_ratio,
)
from fibrecast.materials.sfrc.predictor import SfrcPredictor
from fibrecast.materials.sfrc.requests import Concrete, Fibre, FibreFields, MixRequest, PlantInputs
from fibrecast.materials.sfrc.responses import SfrcResponse
from fibrecast.materials.sfrc.targets import Target
from fibrecast.materials.sfrc.trial_plan import TrialMix

MAX_FIBRES = 12


class Offer(Fibre):
    """A candidate fibre."""

    name: Annotated[str, Field(max_length=200)] | None = None
    price_per_kg: Annotated[float, define_quantity("Price", "per kg", 1e-4, 1e7)] | None = None


class DosageRequest(Target, PlantInputs, FibreFields, Concrete):
    """A mix without its dosage, and a target. Describe one fibre here, or several in `fibres`."""

    fibres: (
        Annotated[list[Offer], Field(min_length=1, max_length=MAX_FIBRES, fail_fast=True)] | None
    ) = None
    rank_by: Literal["steel", "price"] = "steel"

    def check_fields(self, is_violated: Callable[[Mask], bool]) -> None:
        super().check_fields(is_violated)
        if not self.has_target:
            message = "target_class or a strength such as target_fr1k_mpa is required"
            raise build_field_error("target_class", message)
        if self.fibres is None and self.fibre_length_mm is None:
            raise build_field_error("fibre_length_mm", "fibre_length_mm or fibres is required")
        for name in FibreFields.model_fields if self.fibres else ():
            if getattr(self, name) is not None:
                message = (
                    f"{name} cannot be combined with fibres; set it for each fibre in the list"
                )
                raise build_field_error(name, message)
        if self.rank_by == "price" and not all(offer.price_per_kg for offer in self.list_offers()):
            message = "rank_by=price requires fibres, each with price_per_kg"
            raise build_field_error("rank_by", message)

    def list_offers(self) -> list[Offer]:
        """Return `fibres`, or the one fibre that the request's own fields describe."""
        return self.fibres or [Offer.model_construct(**self.select_fields(FibreFields))]


class DosageOption(DiagnosedResponse):
    """One fibre. `fibre_index` is its index in the request's `fibres`.

    `trial_mixes` are the dosages to cast. `dosage_kg_m3` reaches the target strengths with
    `probability`, at least `confidence`, and `prediction` is for that dosage. `letter_probability`
    is the probability that fR3/fR1 reaches the target class's letter there.
    `typical_max_dosage_kg_m3` is what nine in ten training tests of similar fibres did not exceed.
    Fibres whose difference is within the model's error share a `rank`. `min_cost_probability` is
    null unless every fibre has a price.
    """

    name: str
    fibre_index: int
    rank: int | None
    trial_mixes: list[TrialMix]
    dosage_kg_m3: float | None
    even_odds_dosage_kg_m3: float | None
    typical_max_dosage_kg_m3: float
    probability: float | None
    letter_probability: float | None
    min_steel_probability: float
    min_cost_probability: float | None
    price_per_m3: float | None
    reason: str | None
    prediction: SfrcResponse | None


class DosageGrid(TypedDict):
    """The dosages that were evaluated: the whole range of the training tests."""

    from_kg_m3: float
    to_kg_m3: float
    step_kg_m3: float


class DosageResponse(DiagnosedResponse):
    """The first fibre's result and diagnostics, and every fibre's in `options`, best first.

    Without plant tests, start from `trial_mixes`; `dosage_kg_m3` is the dosage that needs no trial,
    or null with a `reason`. `targets` has the minimum of each targeted strength, and `target` is
    the same as text. `tensile_laws` use the target's characteristic strengths, if it has both.
    """

    trial_mixes: list[TrialMix]
    dosage_kg_m3: float | None
    even_odds_dosage_kg_m3: float | None
    reason: str | None
    has_plant_tests: bool
    target: str
    targets: dict[str, float]
    confidence: float
    grid: DosageGrid
    options: list[DosageOption]
    tensile_laws: mc2010.TensileLaws | None
    notes: list[str]
    model: ModelReference


def find_dosage(predictor: SfrcPredictor, request: DosageRequest) -> DosageResponse:
    """Evaluate every fibre at every dosage, and rank the fibres."""
    offers = request.list_offers()
    curves = [
        compute_dosage_curve(predictor, mix, request) for mix in _build_mixes(predictor, request)
    ]
    results = [assess_fibre(predictor, curve, request) for curve in curves]
    prices = [offer.price_per_kg for offer in offers]
    rankings = compare_fibres(predictor, results, prices, by_price=request.rank_by == "price")
    options = [
        _serialise_option(predictor, offers[each.index], results[each.index], each)
        for each in rankings
    ]
    best, targets, grid = options[0], request.get_minimum_strengths(), curves[0].dosages_kg_m3
    laws = None
    if "fr1k_mpa" in targets and "fr3k_mpa" in targets:
        factors = request.law_factors or mc2010.LawFactors()
        fcm_mpa = float(results[0].physical[features.FC])
        laws = mc2010.build_tensile_laws(targets["fr1k_mpa"], targets["fr3k_mpa"], factors, fcm_mpa)
    return {
        "trial_mixes": [trial.copy() for trial in best["trial_mixes"]],
        "dosage_kg_m3": best["dosage_kg_m3"],
        "even_odds_dosage_kg_m3": best["even_odds_dosage_kg_m3"],
        "reason": best["reason"],
        "has_plant_tests": bool(request.plant_tests),
        "target": request.format_target(),
        "targets": targets,
        "confidence": request.confidence,
        "grid": {"from_kg_m3": float(grid[0]), "to_kg_m3": float(grid[-1]), "step_kg_m3": 1.0},
        "options": options,
        "tensile_laws": laws,
        "notes": _build_notes(predictor, request),
        **serialise_diagnostics(best["diagnostics"]),
        "model": predictor.model_reference,
    }


def nest_error(error: InputError, *path: str | int) -> InputError:
    """Return `error` with its fields under `path`, such as `fibres.0`."""
    details = [detail.copy() for detail in error.problems]
    for detail in details:
        detail["loc"] = [*path, *detail["loc"]]
        detail["field"] = ".".join(map(str, [*path, detail["field"]]))
    return InputError(*details)


def _build_mixes(predictor: SfrcPredictor, request: DosageRequest) -> list[MixRequest]:
    """Return each fibre's request, without a dosage; raise `InputError` if it is unsupported."""
    shared = request.select_fields(Concrete) | request.select_fields(PlantInputs)
    mixes = []
    for index, offer in enumerate(request.list_offers()):
        mix = MixRequest.model_construct(**shared, **offer.select_fields(Fibre))
        try:
            mixes.append(predictor.require_support(mix))
        except InputError as error:
            raise nest_error(error, "fibres", index) if request.fibres else error from None
    return mixes


def _serialise_option(
    predictor: SfrcPredictor, offer: Offer, result: FibreResult, ranking: FibreRanking
) -> DosageOption:
    curve, index = result.curve, result.dosage_index
    mix = curve.build_mix(result.reference_index)
    (prediction,) = predictor.predict_responses([mix], [] if index is None else ["tensile_laws"])
    option: DosageOption = {
        "name": offer.name or f"fibre {ranking.index + 1}",
        "fibre_index": ranking.index,
        "rank": ranking.rank,
        "trial_mixes": result.trial_mixes,
        "dosage_kg_m3": result.dosage_kg_m3,
        "even_odds_dosage_kg_m3": curve.find_dosage(0.5),
        "typical_max_dosage_kg_m3": result.typical_max_dosage_kg_m3,
        "probability": None,
        "letter_probability": None,
        "min_steel_probability": ranking.min_steel_probability,
        "min_cost_probability": ranking.min_cost_probability,
        "price_per_m3": None,
        "reason": result.reason,
        **serialise_diagnostics([*result.diagnostics, *prediction["diagnostics"]]),
        "prediction": None,
    }
    if index is not None:
        option["probability"] = round(float(curve.probabilities[index]), 3)
        option["prediction"] = prediction
        if curve.letter_probabilities is not None:
            option["letter_probability"] = round(float(curve.letter_probabilities[index]), 3)
        if offer.price_per_kg:
            price = offer.price_per_kg * float(curve.dosages_kg_m3[index])
            option["price_per_m3"] = round(price, 2 if price >= 1 else 6)
    return option


def _build_notes(predictor: SfrcPredictor, request: DosageRequest) -> list[str]:
    notes = [BEAM_TESTS_NOTE]
    if len(request.list_offers()) > 1:
        notes.append(
            f"Fibres within {compute_tie_ratio(predictor) - 1:.0%} of each other share a rank: "
            "that is one standard deviation of the model's error in comparing two fibres."
        )
    if request.target_class:
        fr1k_mpa, fr3k_mpa = mc2010.get_target_strengths(request.target_class)
        notes.append(
            f"Class {request.target_class} requires fR1k ≥ {fr1k_mpa:g} MPa and fR3k ≥ "
            f"{fr3k_mpa:g} MPa, to which the probabilities apply, and an expected fR3k/fR1k of at "
            f"least {request.get_minimum_ratio():g}."
        )
    return notes


DOSAGE = Operation(
    request=DosageRequest,
    response=DosageResponse,
    example={
        "fck_mpa": 50,
        "target_class": "4c",
        "fibres": [
            {
                "name": "3D 65/35",
                "fibre_length_mm": 35,
                "aspect_ratio": 65,
                "fibre_strength_mpa": 1345,
            },
            {
                "name": "3D 80/60",
                "fibre_length_mm": 60,
                "aspect_ratio": 80,
                "fibre_strength_mpa": 1225,
            },
            {
                "name": "4D 65/60",
                "fibre_length_mm": 60,
                "aspect_ratio": 65,
                "hooks": 1.5,
                "fibre_strength_mpa": 1600,
            },
        ],
    },
    run=find_dosage,
)
