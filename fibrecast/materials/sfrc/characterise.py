"""From a series of beams to its characteristic values, classes and tensile laws."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Self, TypedDict, cast

from pydantic import Field

from fibrecast.core.diagnostics import (
    DiagnosedResponse,
    Diagnostic,
    Severity,
    build_diagnostic,
    format_list,
    serialise_diagnostics,
)
from fibrecast.core.validation import Request, define_quantity
from fibrecast.materials.sfrc.beam import Beam
from fibrecast.materials.sfrc.codes import annex_l, en1990, en14651, mc2010
from fibrecast.materials.sfrc.load_record import EvaluatedRecord
from fibrecast.materials.sfrc.series_class import (
    CLASS_STAGES,
    SeriesClass,
    SeriesStatistics,
    classify_series,
)

MAX_BEAMS = 1000
MAX_LISTED_BEAMS = 10  # In one message.
MIN_DUPLICATE_STRENGTHS = 4  # Two beams may agree in fewer rounded strengths by chance.
EXAMPLE_BEAMS = [(5.1, 4.9), (6.3, 6.0), (4.6, 4.1), (5.8, 5.9), (6.9, 6.6), (5.3, 5.0)]

KnownCov = Annotated[
    float,
    define_quantity("Known CoV", "", 0.05, 0.6, "From long records of this mix, not these beams."),
]


class Series(Request):
    """The beams of one mix, and how to assess them."""

    beams: Annotated[list[Beam], Field(min_length=1, max_length=MAX_BEAMS, fail_fast=True)]
    known_cov: KnownCov | None = None
    distribution: Annotated[
        en1990.Distribution, Field(description="The characteristic value that sets the class.")
    ] = "lower"
    law_factors: mc2010.LawFactors = mc2010.LawFactors()


class BeamStrengths(TypedDict, total=False):
    """A beam's name, if it has one, and the strengths that it gave."""

    name: str
    fl_mpa: float
    fr1_mpa: float
    fr2_mpa: float
    fr3_mpa: float
    fr4_mpa: float


class LoadPoint(TypedDict):
    """Where a load was read. `name` is `fl_kn` or `f1_kn` to `f4_kn`."""

    name: str
    displacement_mm: float
    load_kn: float


class LoadCurve(TypedDict):
    """The record of `beams[beam_index]`, zeroed and thinned for plotting."""

    beam_index: int
    displacement: en14651.Displacement
    displacement_mm: list[float]
    load_kn: list[float]
    points: list[LoadPoint]


class Characterisation(DiagnosedResponse):
    """The result of a series. `strengths` is keyed by `fl_mpa` and `fr1_mpa` to `fr4_mpa`.

    `ratio` is fR3k/fR1k. `reason` says why `mc2010_class` is null, if it is.
    """

    beams: list[BeamStrengths]
    strengths: dict[str, en1990.Statistics]
    basis: str
    fr1k_mpa: float | None
    fr3k_mpa: float | None
    ratio: float | None
    mc2010_class: str | None
    reason: str | None
    minimum_requirements: list[mc2010.Requirement] | None
    annex_l_class: annex_l.AnnexLClass | None
    tensile_laws: mc2010.TensileLaws | None
    curves: list[LoadCurve]


@dataclass(frozen=True)
class SeriesResult:
    """A series' statistics and class. `withheld_stages` have no characteristic value."""

    series: Series
    statistics: SeriesStatistics
    series_class: SeriesClass
    diagnostics: list[Diagnostic]
    withheld_stages: frozenset[str] = frozenset()

    def withhold_values(self, stage_names: list[str], diagnostic: Diagnostic) -> Self:
        """Return the result without the characteristic values of `stage_names`."""
        statistics = dict(self.statistics)
        for name in stage_names:
            stage = statistics[name] = statistics[name].copy()
            stage["normal_mpa"] = stage["lognormal_mpa"] = stage["characteristic_mpa"] = None
            stage["note"] = diagnostic["message"]
        return type(self)(
            self.series,
            statistics,
            classify_series(statistics),
            [*self.diagnostics, diagnostic],
            self.withheld_stages.union(stage_names),
        )


def characterise_series(series: Series) -> SeriesResult:
    """Compute the EN 1990 characteristic values of the beams' strengths, and their class."""
    beams_mpa = [beam.result.strengths_mpa for beam in series.beams]
    statistics = {
        name: en1990.compute_statistics(values_mpa, series.known_cov, series.distribution)
        for name in en14651.CMOD_MM
        if (values_mpa := [beam[name] for beam in beams_mpa if name in beam])
    }
    diagnostics = [
        *_merge_beam_diagnostics(series),
        *_diagnose_duplicates(series),
        *_diagnose_statistics(series, statistics),
    ]
    result = SeriesResult(series, statistics, classify_series(statistics), diagnostics)
    if (index := _find_weakest_incomplete_beam(beams_mpa)) is not None:
        message = (
            f"fR3k is withheld: {_format_beams(series, [index])} has the lowest fR1 and no fR3, so "
            "the other beams overstate the series; set its fr3_mpa to 0 if it broke, or remove it "
            "if its test was invalid"
        )
        field = f"beams.{index}.fr3_mpa"
        diagnostic = build_diagnostic("weakest_beam_incomplete", "error", field, message)
        return result.withhold_values(["fr3_mpa"], diagnostic)
    return result


def serialise_result(result: SeriesResult, fcm_mpa: float | None = None) -> Characterisation:
    """Return the response for `result`. `fcm_mpa` is the mix's mean cylinder strength."""
    series, series_class = result.series, result.series_class
    fr1k_mpa, fr3k_mpa = series_class.fr1k_mpa, series_class.fr3k_mpa
    annex_l_class = tensile_laws = None
    if fr1k_mpa is not None and fr3k_mpa is not None:
        means_mpa = (result.statistics[name]["mean_mpa"] for name in CLASS_STAGES)
        annex_l_class = annex_l.assess_strengths(fr1k_mpa, fr3k_mpa, *means_mpa)
    if fr1k_mpa and fr3k_mpa:
        tensile_laws = mc2010.build_tensile_laws(fr1k_mpa, fr3k_mpa, series.law_factors, fcm_mpa)
    distribution = series.distribution.replace("lower", "lower of the normal and the lognormal")
    cov_source = f"from the beams and at least {en1990.MIN_COV:.2f}"
    if series.known_cov:
        is_rejected = any(stage["known_cov_rejected"] for stage in result.statistics.values())
        cov_source = "known" + ", except where the beams refute it" * is_rejected
    return {
        "beams": [
            cast(BeamStrengths, ({"name": beam.name} if beam.name else {}))
            | cast(BeamStrengths, beam.result.strengths_mpa)
            for beam in series.beams
        ],
        "strengths": dict(result.statistics),
        "basis": f"EN 1990 Annex D: the {distribution} 5% value, with the CoV {cov_source}",
        "fr1k_mpa": fr1k_mpa,
        "fr3k_mpa": fr3k_mpa,
        "ratio": series_class.ratio,
        "mc2010_class": series_class.name,
        "reason": series_class.reason,
        "minimum_requirements": series_class.requirements,
        "annex_l_class": annex_l_class,
        "tensile_laws": tensile_laws,
        "curves": [
            _serialise_curve(index, beam.result.record)
            for index, beam in enumerate(series.beams)
            if beam.result.record
        ],
        **serialise_diagnostics([*result.diagnostics, *series_class.diagnostics]),
    }


def _serialise_curve(beam_index: int, record: EvaluatedRecord) -> LoadCurve:
    indices = record.select_plot_indices()
    return {
        "beam_index": beam_index,
        "displacement": record.displacement,
        "displacement_mm": record.displacement_mm[indices].round(4).tolist(),
        "load_kn": record.load_kn[indices].round(3).tolist(),
        "points": [
            {"name": en14651.LOAD_FIELDS[name], "displacement_mm": mm, "load_kn": load_kn}
            for name, (mm, load_kn) in record.points.items()
        ],
    }


def _find_weakest_incomplete_beam(beams_mpa: list[dict[str, float]]) -> int | None:
    """Return the index of a beam without fR3 whose fR1 is below that of every beam with fR3."""
    fr1_mpa = {index: beam["fr1_mpa"] for index, beam in enumerate(beams_mpa) if "fr1_mpa" in beam}
    complete_mpa = [value for index, value in fr1_mpa.items() if "fr3_mpa" in beams_mpa[index]]
    if not complete_mpa or min(fr1_mpa.values()) == min(complete_mpa):
        return None
    return min(fr1_mpa, key=fr1_mpa.__getitem__)


def _format_beams(series: Series, indices: list[int]) -> str:
    if len(indices) == len(series.beams) > 1:
        return "every beam"
    names = [series.beams[index].name or f"beams.{index}" for index in indices]
    return format_list(names, MAX_LISTED_BEAMS)


def _merge_beam_diagnostics(series: Series) -> Iterator[Diagnostic]:
    """Yield each distinct diagnostic of the beams once, with the beams that it concerns."""
    beam_indices: dict[tuple[str, Severity, str | None, str], list[int]] = {}
    for index, beam in enumerate(series.beams):
        for each in beam.result.diagnostics:
            key = each["code"], each["severity"], each["field"], each["message"]
            beam_indices.setdefault(key, []).append(index)
    for (code, severity, field, message), indices in beam_indices.items():
        path = f"beams.{indices[0]}.{field}" if len(indices) == 1 else "beams"
        beams = _format_beams(series, indices)
        yield build_diagnostic(code, severity, path, f"for {beams}: {message}")


def _diagnose_duplicates(series: Series) -> Iterator[Diagnostic]:
    beam_indices: dict[tuple[str, object], list[int]] = {}
    for index, beam in enumerate(series.beams):
        strengths_mpa = tuple(round(value, 3) for value in beam.result.strengths_mpa.values())
        if len(strengths_mpa) >= MIN_DUPLICATE_STRENGTHS:
            beam_indices.setdefault(("strengths", strengths_mpa), []).append(index)
        if beam.name:
            beam_indices.setdefault(("name", beam.name), []).append(index)
    duplicates = [(key[0], indices) for key, indices in beam_indices.items() if len(indices) > 1]
    for attribute, indices in duplicates[:MAX_LISTED_BEAMS]:
        message = (
            f"{len(indices)} beams have the same {attribute} ({_format_beams(series, indices)}); "
            "check that no test is counted twice"
        )
        yield build_diagnostic("duplicate_beams", "warning", "beams", message)


def _diagnose_statistics(series: Series, statistics: SeriesStatistics) -> Iterator[Diagnostic]:
    raised_symbols = []
    for name, stage in statistics.items():
        symbol, cov, cov_used = en14651.SYMBOLS[name], stage["cov"], stage["cov_used"]
        if stage["n"] < len(series.beams):
            message = (
                f"{symbol} is based on {stage['n']} of the {len(series.beams)} beams; enter 0 for "
                "any beam that broke"
            )
            yield build_diagnostic("strength_missing_for_beams", "warning", "beams", message)
        if cov is None:
            continue
        sample = f"the CoV of {symbol} in these beams, {cov:.3f},"
        if stage["known_cov_rejected"]:
            message = f"{sample} refutes known_cov={series.known_cov:g}, which is not used for it"
            yield build_diagnostic("known_cov_rejected", "warning", "known_cov", message)
        elif series.known_cov and cov > series.known_cov:
            message = f"{sample} exceeds known_cov={series.known_cov:g}, within sampling error"
            yield build_diagnostic("known_cov_exceeded", "warning", "known_cov", message)
        elif not series.known_cov and cov_used and cov_used > cov:
            raised_symbols.append(symbol)
    if raised_symbols:
        message = f"the CoV of {', '.join(raised_symbols)} was raised to {en1990.MIN_COV:.2f}"
        yield build_diagnostic("cov_raised_to_minimum", "info", "known_cov", message)
