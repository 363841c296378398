"""The response for a plant's log. Dates are ISO 8601."""

from typing import Literal, TypedDict

from fibrecast.core.diagnostics import DiagnosedResponse
from fibrecast.core.responses import ModelReference
from fibrecast.materials.sfrc.codes.en1990 import Statistics
from fibrecast.materials.sfrc.codes.mc2010 import Requirement
from fibrecast.materials.sfrc.series_class import TargetCheck


class PeriodSummary(TypedDict):
    """The beams of one mix in one period, evaluated as a single sample by EN 1990 Annex D.

    `beam_cov` is the greater CoV of fR1 and fR3. `margin_mpa` is the minimum margin of the
    targeted strengths. `reason` says why `mc2010_class` is null. `target_met` is null without a
    target, or without its strengths.
    """

    first_date: str
    last_date: str
    n_series: int
    n_beams: int
    strengths: dict[str, Statistics]
    fr1k_mpa: float | None
    fr3k_mpa: float | None
    beam_cov: float | None
    mc2010_class: str | None
    reason: str | None
    minimum_requirements: list[Requirement] | None
    target_checks: list[TargetCheck]
    margin_mpa: float | None
    target_met: bool | None


class StrengthChart(TypedDict):
    """One strength's control chart, with a value for each of the chart's dates.

    `centre_mpa` is the mean of the series' period, with limits three standard errors from it.
    `cusum` is the statistic for a drop, which raises an alarm above 1. `required_mean_mpa` is the
    mean that reaches the target at the scatter of the latest results.
    """

    mean_mpa: list[float | None]
    centre_mpa: list[float | None]
    lower_limit_mpa: list[float | None]
    upper_limit_mpa: list[float | None]
    cusum: list[float]
    required_mean_mpa: float | None


class ControlChart(TypedDict):
    """A mix's most recent series. `alarm_indices` are the points at which an alarm was raised."""

    dates: list[str]
    n_beams: list[int]
    alarm_indices: list[int]
    strengths: dict[str, StrengthChart]


class MixSummary(TypedDict):
    """One mix. `label` is its name, with the fibre and dosage if other mixes share the name.

    `mc2010_class`, `reason` and `target_met` are those of the period that `basis` names: `overall`,
    or `latest` once the mix has changed. `changed_on` is the first date of its present level.
    """

    name: str
    label: str
    n_beams: int
    n_series: int
    mc2010_class: str | None
    reason: str | None
    target_class: str | None
    target: str | None
    target_met: bool | None
    basis: Literal["overall", "latest"]
    changed_on: str | None
    overall: PeriodSummary
    latest: PeriodSummary
    chart: ControlChart


class Alarm(TypedDict):
    """A change that was detected on `date` and is estimated to have begun on `since`.

    `mix` is the name of the mix with the strongest evidence, and `mixes` has the label of every mix
    that showed the change.
    """

    mix: str
    date: str
    since: str
    strength: str
    change_pct: float
    mixes: list[str]


class PlantSummary(DiagnosedResponse):
    """The part of a log's response that a prediction or a search takes."""

    plant_tests: list[dict[str, float | int | str]]


class PlantResponse(PlantSummary):
    """A log's mixes, its `alarms` (drops) and `rises`, and `plant_tests` for later requests."""

    n_beams: int
    n_series: int
    first_date: str
    last_date: str
    mixes: list[MixSummary]
    alarms: list[Alarm]
    rises: list[Alarm]
    model: ModelReference
