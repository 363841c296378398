"""The class of a tested series and its conformity to a target, from the series' statistics.

Scatter lowers a characteristic value, and so raises a ratio that it divides. As fibrecast's own
rule, a letter or a minimum requirement therefore counts only if the mean strengths reach it too.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypedDict

from fibrecast.core.diagnostics import Diagnostic, build_diagnostic
from fibrecast.materials.sfrc.codes import mc2010
from fibrecast.materials.sfrc.codes.en1990 import Statistics
from fibrecast.materials.sfrc.targets import STRENGTH_LABELS, TargetStrengths

type SeriesStatistics = Mapping[str, Statistics]  # By "fl_mpa" and "fr1_mpa" to "fr4_mpa".

CLASS_STAGES = ("fr1_mpa", "fr3_mpa")


@dataclass(frozen=True)
class SeriesClass:
    """`name` is the Model Code 2010 class, or None with a `reason`. `ratio` is fR3k/fR1k."""

    fr1k_mpa: float | None
    fr3k_mpa: float | None
    ratio: float | None = None
    name: str | None = None
    reason: str | None = None
    requirements: list[mc2010.Requirement] | None = None
    diagnostics: list[Diagnostic] = field(default_factory=list)


class TargetCheck(TypedDict):
    """One part of a target. `value` and `met` are null where the beams do not give the value.

    `name` is `fr1k_mpa`, `fr3k_mpa`, a mean such as `fr1_mpa`, or `ratio` for a class's letter.
    """

    name: str
    label: str
    minimum: float
    value: float | None
    met: bool | None


def classify_series(statistics: SeriesStatistics) -> SeriesClass:
    """Return the class of clause 5.6.3 and the minimum requirements of a tested series."""
    fr1k_mpa, fr3k_mpa = (_get_strength_mpa(statistics, name) for name in ("fr1k_mpa", "fr3k_mpa"))
    if fr1k_mpa is None or fr3k_mpa is None:
        return SeriesClass(fr1k_mpa, fr3k_mpa, reason=_explain_missing_class(statistics))
    requirements, diagnostics = _check_requirements(statistics, fr1k_mpa, fr3k_mpa)
    letter_ratio = _compute_letter_ratio(statistics) or 0.0
    ratio = mc2010.compute_ratio(fr3k_mpa, fr1k_mpa)
    fibre_class = mc2010.classify_strengths(fr1k_mpa, letter_ratio * fr1k_mpa)
    name = fibre_class.name if fibre_class else None
    unlimited = mc2010.classify_strengths(fr1k_mpa, fr3k_mpa)
    if unlimited and unlimited.name != name:
        message = (
            f"fR3k/fR1k = {ratio:.2f} would give class {unlimited.name}, but only because fR1 "
            f"scatters more than fR3; the letter follows the means, fR3/fR1 = {letter_ratio:.2f}"
        )
        diagnostics.append(build_diagnostic("letter_limited_by_means", "warning", "beams", message))
    reason = None if name else _explain_missing_class(statistics)
    return SeriesClass(fr1k_mpa, fr3k_mpa, ratio, name, reason, requirements, diagnostics)


def check_target(statistics: SeriesStatistics, target: TargetStrengths) -> list[TargetCheck]:
    """Compare a tested series with each strength of `target`, and with its class's letter."""
    parts = [
        (name, STRENGTH_LABELS[name], minimum, _get_strength_mpa(statistics, name))
        for name, minimum in target.get_minimum_strengths().items()
    ]
    if minimum_ratio := target.get_minimum_ratio():
        parts.append(("ratio", "fR3/fR1", minimum_ratio, _compute_letter_ratio(statistics)))
    return [
        {
            "name": name,
            "label": label,
            "minimum": minimum,
            "value": value,
            "met": None if value is None else value + mc2010.TOLERANCE >= minimum,
        }
        for name, label, minimum, value in parts
    ]


def is_target_met(checks: list[TargetCheck]) -> bool | None:
    """Return False if any check fails, otherwise None if any is undetermined, otherwise True."""
    outcomes = {check["met"] for check in checks}
    return False if False in outcomes else None if None in outcomes else True


def get_stage_name(strength_name: str) -> str:
    """Return the stage of a mean or characteristic strength: "fr1_mpa" for "fr1k_mpa"."""
    return strength_name.replace("k_mpa", "_mpa")


def _get_strength_mpa(statistics: SeriesStatistics, name: str) -> float | None:
    """Return a mean such as "fr1_mpa", or a characteristic value such as "fr1k_mpa"."""
    if (stage := statistics.get(get_stage_name(name))) is None:
        return None
    return stage["mean_mpa"] if name in statistics else stage["characteristic_mpa"]


def _compute_letter_ratio(statistics: SeriesStatistics) -> float | None:
    """Return the lower of fR3k/fR1k and the ratio of the means."""
    fr1k_mpa, fr3k_mpa = (_get_strength_mpa(statistics, name) for name in ("fr1k_mpa", "fr3k_mpa"))
    if (ratio := mc2010.compute_ratio(fr3k_mpa, fr1k_mpa)) is None:
        return None
    return min(ratio, statistics["fr3_mpa"]["mean_mpa"] / statistics["fr1_mpa"]["mean_mpa"])


def _check_requirements(
    statistics: SeriesStatistics, fr1k_mpa: float, fr3k_mpa: float
) -> tuple[list[mc2010.Requirement], list[Diagnostic]]:
    requirements = mc2010.check_minimum_requirements(
        fr1k_mpa, fr3k_mpa, _get_strength_mpa(statistics, "flk_mpa")
    )
    by_means = mc2010.check_minimum_requirements(
        statistics["fr1_mpa"]["mean_mpa"],
        statistics["fr3_mpa"]["mean_mpa"],
        _get_strength_mpa(statistics, "fl_mpa"),
    )
    diagnostics = []
    for index, (requirement, by_mean) in enumerate(zip(requirements, by_means, strict=True)):
        if (requirement["status"], by_mean["status"]) == ("met", "not met"):
            requirements[index] = by_mean
            message = (
                f"{requirement['name']} = {requirement['value']:.2f} exceeds its limit only "
                f"because its divisor scatters more; it is checked on the means, which give "
                f"{by_mean['value']:.2f}"
            )
            code = "requirement_limited_by_means"
            diagnostics.append(build_diagnostic(code, "warning", "beams", message))
    return requirements, diagnostics


def _explain_missing_class(statistics: SeriesStatistics) -> str:
    for name in CLASS_STAGES:
        if name not in statistics:
            return f"a class needs {name}, which no beam has"
        if not statistics[name]["characteristic_mpa"] and statistics[name]["note"]:
            return f"{name}: {statistics[name]['note']}"
    return (
        f"the lowest class needs fR1k of at least {mc2010.STRENGTHS_MPA[0]:g} MPa and fR3/fR1 "
        f"of at least {mc2010.RATIOS[0]}"
    )
