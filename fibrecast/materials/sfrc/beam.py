"""One EN 14651 beam as a laboratory reports it, and the strengths that follow from it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from fibrecast.core.diagnostics import Diagnostic, build_diagnostic
from fibrecast.core.validation import Request, build_field_error, define_quantity
from fibrecast.materials.sfrc.codes import en14651
from fibrecast.materials.sfrc.codes.en14651 import LOAD_FIELDS, STANDARD_BEAM
from fibrecast.materials.sfrc.load_record import EvaluatedRecord, RecordError, evaluate_record

MAX_NAME_LENGTH = 200
MAX_RECORD_POINTS = 500_000
MAX_STRENGTH_MPA = 50
# A heuristic where no mix is described: a higher mean may be a load in kN.
MAX_USUAL_FR1_MPA = 12
MAX_LOAD_KN = 500
MAX_DISPLACEMENT_MM = 100
SIZE_TOLERANCE = 0.05  # Relative to the standard beam.
# A reported strength agrees with its load within the rounding of both to one decimal, plus a
# relative tolerance. That is wider if sizes are assumed, as the laboratory used measured ones.
ROUNDING_MPA = 0.07
MEASURED_SIZE_AGREEMENT = 0.01
ASSUMED_SIZE_AGREEMENT = 0.04

RECORD_LENGTH = Field(min_length=2, max_length=MAX_RECORD_POINTS, fail_fast=True)
DisplacementReading = Annotated[
    float, define_quantity("Gauge reading", "mm", -MAX_DISPLACEMENT_MM, MAX_DISPLACEMENT_MM)
]
LoadReading = Annotated[float, define_quantity("Load", "kN", -MAX_LOAD_KN, MAX_LOAD_KN)]
GaugeDistance = Annotated[
    float, define_quantity("CMOD gauge below the soffit", "mm", 0, en14651.MAX_GAUGE_DISTANCE_MM)
]


def _define_strength(symbol: str) -> object:
    return define_quantity(f"Strength {symbol}", "MPa", 0, MAX_STRENGTH_MPA)


def _define_load(symbol: str) -> object:
    return define_quantity(f"Load {symbol}", "kN", 0, MAX_LOAD_KN)


@dataclass(frozen=True)
class BeamResult:
    """A beam's strengths by the keys of `en14651.CMOD_MM`. Diagnostics name the beam's fields."""

    strengths_mpa: dict[str, float]
    record: EvaluatedRecord | None
    diagnostics: list[Diagnostic]


class Beam(Request):
    """One EN 14651 beam: its strengths, its loads or both, or else its record in time order.

    L is the limit of proportionality; 1 to 4 are CMOD 0.5, 1.5, 2.5 and 3.5 mm. Loads and records
    use the beam's sizes, by default 150 mm wide, 125 mm above the notch and 500 mm in span. A
    record is `load_kn` with `cmod_mm` or `deflection_mm`, of either sign and with any gauge zero.
    """

    name: Annotated[str, Field(max_length=MAX_NAME_LENGTH, title="Specimen name")] | None = None
    fl_mpa: Annotated[float, _define_strength("fL")] | None = None
    fr1_mpa: Annotated[float, _define_strength("fR1")] | None = None
    fr2_mpa: Annotated[float, _define_strength("fR2")] | None = None
    fr3_mpa: Annotated[float, _define_strength("fR3")] | None = None
    fr4_mpa: Annotated[float, _define_strength("fR4")] | None = None
    fl_kn: Annotated[float, _define_load("FL")] | None = None
    f1_kn: Annotated[float, _define_load("F1")] | None = None
    f2_kn: Annotated[float, _define_load("F2")] | None = None
    f3_kn: Annotated[float, _define_load("F3")] | None = None
    f4_kn: Annotated[float, _define_load("F4")] | None = None
    cmod_mm: Annotated[list[DisplacementReading], RECORD_LENGTH] | None = None
    deflection_mm: Annotated[list[DisplacementReading], RECORD_LENGTH] | None = None
    load_kn: Annotated[list[LoadReading], RECORD_LENGTH] | None = None
    width_mm: Annotated[float, define_quantity("Width", "mm", 30, 500)] | None = None
    hsp_mm: Annotated[float, define_quantity("Depth above the notch", "mm", 25, 500)] | None = None
    span_mm: Annotated[float, define_quantity("Span", "mm", 100, 3000)] | None = None
    gauge_distance_mm: GaugeDistance | None = None

    @model_validator(mode="after")
    def _validate_result(self) -> Self:
        for name, strength_mpa in self.result.strengths_mpa.items():
            if strength_mpa > MAX_STRENGTH_MPA:
                raise build_field_error(
                    "load_kn" if self.load_kn else LOAD_FIELDS[name],
                    f"gives {name} = {strength_mpa:.0f}, above the limit of {MAX_STRENGTH_MPA}; "
                    "check that loads are in kN and sizes in mm",
                )
        return self

    @cached_property
    def result(self) -> BeamResult:
        """The beam's strengths, whichever form it was provided in."""
        reported_mpa = self._select_values(LOAD_FIELDS)
        loads_kn = {
            name: load_kn
            for name, field in LOAD_FIELDS.items()
            if (load_kn := getattr(self, field)) is not None
        }
        provided_sizes = self._select_values(STANDARD_BEAM)
        sizes, record = STANDARD_BEAM | provided_sizes, None
        if self.load_kn or self.cmod_mm or self.deflection_mm:
            record = self._evaluate_record(sizes)
            loads_kn = {name: point.load_kn for name, point in record.points.items()}
        elif not reported_mpa and not loads_kn:
            raise build_field_error(
                "fr1_mpa", "strengths, loads (f1_kn…) or a record (cmod_mm, load_kn) are required"
            )
        computed_mpa = {
            name: en14651.compute_strength_mpa(load_kn, **sizes)
            for name, load_kn in loads_kn.items()
        }
        _check_agreement(reported_mpa, computed_mpa, is_measured=sizes == provided_sizes)
        strengths_mpa = computed_mpa | reported_mpa
        return BeamResult(
            {name: strengths_mpa[name] for name in LOAD_FIELDS if name in strengths_mpa},
            record,
            _diagnose_sizes(provided_sizes, are_used=len(strengths_mpa) > len(reported_mpa))
            + (record.diagnostics if record else []),
        )

    def _select_values(self, fields: Iterable[str]) -> dict[str, float]:
        return {field: value for field in fields if (value := getattr(self, field)) is not None}

    def _evaluate_record(self, sizes: dict[str, float]) -> EvaluatedRecord:
        for field in self._select_values([*LOAD_FIELDS, *LOAD_FIELDS.values()]):
            raise build_field_error(field, "cannot be combined with a record (load_kn)")
        if self.cmod_mm and self.deflection_mm:
            raise build_field_error("deflection_mm", "cannot be combined with cmod_mm")
        displacement: en14651.Displacement = "deflection_mm" if self.deflection_mm else "cmod_mm"
        readings_mm, load_kn = np.array(getattr(self, displacement) or []), self.load_kn or []
        if len(readings_mm) != len(load_kn):
            raise build_field_error(
                "load_kn" if len(readings_mm) else displacement,
                f"{displacement} has {len(readings_mm)} readings and load_kn has {len(load_kn)}; "
                "the lengths must be equal",
            )
        if self.cmod_mm:
            depth_mm = sizes["hsp_mm"] + en14651.NOTCH_DEPTH_MM
            readings_mm *= en14651.compute_gauge_factor(depth_mm, self.gauge_distance_mm or 0)
        elif not all(_is_standard_size(name, sizes[name]) for name in ("hsp_mm", "span_mm")):
            raise build_field_error(
                "deflection_mm",
                "EN 14651 9.1 relates deflection to CMOD only for hsp_mm=125 and span_mm=500; "
                "provide cmod_mm",
            )
        try:
            return evaluate_record(displacement, readings_mm, np.array(load_kn))
        except RecordError as error:
            raise build_field_error(displacement, str(error)) from None


def _is_standard_size(name: str, size_mm: float) -> bool:
    return abs(size_mm / STANDARD_BEAM[name] - 1) <= SIZE_TOLERANCE


def _check_agreement(
    reported_mpa: dict[str, float], computed_mpa: dict[str, float], *, is_measured: bool
) -> None:
    tolerance = MEASURED_SIZE_AGREEMENT if is_measured else ASSUMED_SIZE_AGREEMENT
    for name, strength_mpa in reported_mpa.items():
        expected_mpa = computed_mpa.get(name, strength_mpa)
        if abs(strength_mpa - expected_mpa) > ROUNDING_MPA + tolerance * expected_mpa:
            raise build_field_error(
                name,
                f"{strength_mpa:g} MPa disagrees with {LOAD_FIELDS[name]}, which gives "
                f"{expected_mpa:.2f} MPa; check both, and width_mm, hsp_mm and span_mm",
            )


def _diagnose_sizes(provided_mm: dict[str, float], *, are_used: bool) -> list[Diagnostic]:
    diagnostics = []
    for name, standard_mm in STANDARD_BEAM.items():
        if name not in provided_mm:
            if are_used:
                message = f"{name} was assumed to be {standard_mm:g} mm"
                diagnostics.append(build_diagnostic("beam_size_assumed", "info", name, message))
        elif not _is_standard_size(name, provided_mm[name]):
            message = f"{name} is not the standard {standard_mm:g} mm; no size effect is applied"
            diagnostics.append(build_diagnostic("nonstandard_beam_size", "warning", name, message))
    return diagnostics
