"""The operation `characterise`: a tested series against the codes, a target and the model."""

from collections.abc import Collection
from dataclasses import replace
from math import ceil
from typing import Annotated, NotRequired, TypedDict, cast

from pydantic import Field

from fibrecast.core.concrete import compute_mean_strength_mpa
from fibrecast.core.diagnostics import Diagnostic, build_diagnostic, serialise_diagnostics
from fibrecast.core.errors import InputError
from fibrecast.core.operation import Operation
from fibrecast.materials.sfrc.beam import MAX_USUAL_FR1_MPA
from fibrecast.materials.sfrc.characterise import (
    EXAMPLE_BEAMS,
    Characterisation,
    Series,
    SeriesResult,
    characterise_series,
    serialise_result,
)
from fibrecast.materials.sfrc.codes import en14651
from fibrecast.materials.sfrc.dosage import DosageRequest, DosageResponse, find_dosage, nest_error
from fibrecast.materials.sfrc.plant_posterior import MIN_IMPLAUSIBLE_RATIO
from fibrecast.materials.sfrc.predictor import SfrcPredictor
from fibrecast.materials.sfrc.requests import (
    MAX_BEAM_COV,
    MAX_PLANT_TESTS,
    MIN_RESIDUAL_MPA,
    STAGES,
    Concrete,
    Fibre,
    Mix,
    MixRequest,
    TestedMix,
)
from fibrecast.materials.sfrc.responses import SfrcResponse
from fibrecast.materials.sfrc.series_class import (
    CLASS_STAGES,
    TargetCheck,
    check_target,
    get_stage_name,
    is_target_met,
)
from fibrecast.materials.sfrc.targets import Target
from fibrecast.materials.sfrc.uncertainty import DEFAULT_BEAM_COV

# A heuristic. Loads in kN that are entered as MPa make a standard beam 3.1 times too strong.
# Above this ratio to the model there is a warning, and above `MIN_IMPLAUSIBLE_RATIO` no class.
MAX_USUAL_FR1_RATIO = 2


class SeriesRequest(Target, Series):
    """The beams of one mix. With `mix` they update the model, and with a target too, a dosage."""

    mix: Mix | None = None
    plant_tests: (
        Annotated[list[TestedMix], Field(max_length=MAX_PLANT_TESTS, fail_fast=True)] | None
    ) = Field(None, description="Earlier series of the same plant, for `expected` and `dosage`.")


class WithheldDosage(TypedDict):
    """Stands for the dosage search where the beams cannot support one."""

    dosage_kg_m3: None
    even_odds_dosage_kg_m3: None
    reason: str
    options: list[None]


class SeriesResponse(Characterisation):
    """With a target: `target_met`, which is null if the beams cannot decide it, and its checks.

    With `mix`: what the model `expected` before these beams, and the series as a `plant_test` for
    later requests, which is null if the series must not be used so. With both: the `dosage` that
    this plant needs for the target.
    """

    target_met: NotRequired[bool | None]
    target_checks: NotRequired[list[TargetCheck]]
    expected: NotRequired[SfrcResponse]
    plant_test: NotRequired[dict[str, float | int | str] | None]
    dosage: NotRequired[DosageResponse | WithheldDosage]


class UnusableSeriesError(Exception):
    """The series cannot update the model, or cannot support a dosage."""


def assess_series(predictor: SfrcPredictor, request: SeriesRequest) -> SeriesResponse:
    """Characterise the beams, and compare them with the request's target and mix."""
    result, mix = characterise_series(request), request.mix
    fcm_mpa = None
    if mix is not None:
        fcm_mpa = compute_mean_strength_mpa(mix.fc_mpa, mix.fck_mpa, mix.fc_cube_mpa)
        expected = _predict_mix(predictor, mix, request.plant_tests)
    if any(beam.fr1_mpa and not beam.f1_kn for beam in result.series.beams):  # They may be loads.
        if mix is not None and expected["in_domain"]:
            result = _check_plausibility(result, expected)
        else:
            result = _check_usual_range(result)
    response = cast(SeriesResponse, serialise_result(result, fcm_mpa))
    diagnostics = response["diagnostics"]
    if request.has_target:
        checks = check_target(result.statistics, request)
        for check in checks:
            if check["met"] and get_stage_name(check["name"]) in result.withheld_stages:
                check["met"] = None
        response["target_met"], response["target_checks"] = is_target_met(checks), checks
    if mix is None:
        return response
    response["expected"], response["plant_test"] = expected, None
    try:
        plant_test = _build_plant_test(result, mix, CLASS_STAGES, STAGES)
        response["plant_test"] = plant_test.model_dump(exclude_none=True)
    except UnusableSeriesError as error:
        diagnostics.append(_diagnose_withheld("plant_test", error))
    if request.has_target:
        try:
            response["dosage"] = _search_dosage(predictor, request, mix, result)
            tested_kg_m3 = float(expected["inputs"]["dosage_kg_m3"])
            diagnostics += _reconcile_dosage(
                response["dosage"]["dosage_kg_m3"], tested_kg_m3, response["target_met"]
            )
        except UnusableSeriesError as error:
            diagnostics.append(_diagnose_withheld("dosage", error))
            response["dosage"] = {
                "dosage_kg_m3": None,
                "even_odds_dosage_kg_m3": None,
                "reason": str(error),
                "options": [],
            }
    return {**response, **serialise_diagnostics(diagnostics)}


def _predict_mix(
    predictor: SfrcPredictor, mix: Mix, plant_tests: list[TestedMix] | None
) -> SfrcResponse:
    request = MixRequest.model_construct(**mix.select_fields(Mix), plant_tests=plant_tests)
    try:
        return predictor.predict_responses([request])[0]
    except InputError as error:
        raise nest_error(error, "mix") from None


def _check_usual_range(result: SeriesResult) -> SeriesResult:
    """Report strengths as high as loads would be, where no estimate can tell the two apart."""
    fr1 = result.statistics.get("fr1_mpa")
    if not (fr1 and fr1["mean_mpa"] > MAX_USUAL_FR1_MPA):
        return result
    message = (
        f"the mean fR1 of {fr1['mean_mpa']:.1f} MPa is as high as a load in kN would be. If the "
        "values are loads, provide them as f1_kn and f3_kn"
    )
    diagnostic = build_diagnostic("strengths_above_expected", "warning", "beams", message)
    return replace(result, diagnostics=[*result.diagnostics, diagnostic])


def _check_plausibility(result: SeriesResult, expected: SfrcResponse) -> SeriesResult:
    """Withhold the characteristic values of strengths that the mix cannot plausibly have given."""
    fr1, expected_fr1 = result.statistics.get("fr1_mpa"), expected["fr1_mpa"]
    max_mpa = max(MAX_USUAL_FR1_RATIO * expected_fr1["value"], expected_fr1["upper"])
    if not (fr1 and 0 < max_mpa < fr1["mean_mpa"]):
        return result
    message = (
        f"the mean fR1 of {fr1['mean_mpa']:.1f} MPa is over {MAX_USUAL_FR1_RATIO} times the "
        f"{expected_fr1['value']:.1f} MPa expected of this mix. If the values are loads, provide "
        "them as f1_kn and f3_kn; if they are correct, check mix"
    )
    if fr1["mean_mpa"] <= MIN_IMPLAUSIBLE_RATIO * expected_fr1["value"]:
        diagnostic = build_diagnostic("strengths_above_expected", "warning", "beams", message)
        return replace(result, diagnostics=[*result.diagnostics, diagnostic])
    message += ", or omit it to classify the beams"
    diagnostic = build_diagnostic("implausible_strengths", "error", "beams", message)
    return result.withhold_values(list(result.statistics), diagnostic)


def _build_plant_test(
    result: SeriesResult, mix: Mix, key_stages: Collection[str], stage_names: Collection[str]
) -> TestedMix:
    """Return the series as a plant test. `key_stages` set its `n_beams` and `beam_cov`.

    Another of `stage_names` is included only if at least `n_beams` beams have it.
    """
    stages = {name: result.statistics[name] for name in key_stages if name in result.statistics}
    if not stages:
        raise UnusableSeriesError(f"no beam has {' or '.join(key_stages)}")
    beam_covs = []
    for name, stage in stages.items():
        symbol = en14651.SYMBOLS[name]
        if name in result.withheld_stages:
            raise UnusableSeriesError(stage["note"])
        if stage["min_mpa"] < MIN_RESIDUAL_MPA:
            raise UnusableSeriesError(
                f"a beam has {symbol} = {stage['min_mpa']:g} MPa, and the model's scatter between "
                "beams does not describe beams that lose all their strength"
            )
        # A few beams can show that the scatter is wide, but not that it is narrow.
        known_cov = None if stage["known_cov_rejected"] else result.series.known_cov
        beam_covs.append(known_cov or max(stage["cov"] or 0.0, DEFAULT_BEAM_COV))
        if beam_covs[-1] > MAX_BEAM_COV:
            raise UnusableSeriesError(
                f"the CoV of {symbol}, {beam_covs[-1]:.2f}, exceeds the limit of {MAX_BEAM_COV}"
            )
    beam_count = min(stage["n"] for stage in stages.values())
    means_mpa = {
        name: round(stage["mean_mpa"], 3)
        for name, stage in result.statistics.items()
        if name in stage_names
        and stage["n"] >= beam_count
        and stage["mean_mpa"] >= MIN_RESIDUAL_MPA
    }
    scatter = {"n_beams": beam_count, "beam_cov": ceil(round(1000 * max(beam_covs), 6)) / 1000}
    try:
        return TestedMix.parse(mix.model_dump(exclude_none=True) | means_mpa | scatter)
    except InputError as error:
        raise UnusableSeriesError(str(error)) from None


def _search_dosage(
    predictor: SfrcPredictor, request: SeriesRequest, mix: Mix, result: SeriesResult
) -> DosageResponse:
    """Search with the targeted strengths of the series, and no others."""
    stage_names = {get_stage_name(name) for name in request.get_minimum_strengths()}
    if "fr4_mpa" in stage_names:
        stage_names.add("fr3_mpa")  # The model's fR4 follows a plant's fR3.
    plant_test = _build_plant_test(result, mix, sorted(stage_names), sorted(stage_names))
    search = DosageRequest.model_construct(
        **mix.select_fields(Concrete) | mix.select_fields(Fibre) | request.select_fields(Target),
        plant_tests=[*(request.plant_tests or ()), plant_test],
        law_factors=request.law_factors,
    )
    return find_dosage(predictor, search)


def _reconcile_dosage(
    required_kg_m3: float | None, tested_kg_m3: float, target_met: bool | None
) -> list[Diagnostic]:
    """Compare the search with the beams. Beams that miss the target override a lower dosage."""
    is_enough = required_kg_m3 is not None and required_kg_m3 <= tested_kg_m3
    if target_met is False and is_enough:
        raise UnusableSeriesError(
            f"these beams miss the target at {tested_kg_m3:g} kg/m³, although the model expects "
            "that dosage to be enough; test more beams of this mix, which lowers the factor kn"
        )
    if target_met and not is_enough:
        message = (
            f"these beams reach the target at {tested_kg_m3:g} kg/m³; the search requires more, "
            "since it applies to a further series and allows for the model's error"
        )
        return [build_diagnostic("dosage_above_tested", "warning", "mix.dosage_kg_m3", message)]
    return []


def _diagnose_withheld(field: str, error: UnusableSeriesError) -> Diagnostic:
    return build_diagnostic(f"{field}_withheld", "error", "beams", f"{field} is withheld: {error}")


CHARACTERISE = Operation(
    request=SeriesRequest,
    response=SeriesResponse,
    example={
        "beams": [{"fr1_mpa": fr1_mpa, "fr3_mpa": fr3_mpa} for fr1_mpa, fr3_mpa in EXAMPLE_BEAMS],
        "mix": dict(SfrcPredictor.example),
        "target_class": "4b",
    },
    run=assess_series,
)
