"""The parity plot of an evaluation, as inline SVG, which needs no plotting library."""

from collections.abc import Mapping, Sequence
from math import ceil, floor, log10
from typing import Literal, NamedTuple

from markupsafe import Markup

from fibrecast.core.document import Figure, render_template
from fibrecast.evaluation.assessment import EvaluatedSeries

MAX_PLOTTED_SERIES = 2000
MAX_TICK_INTERVALS = 6
MAX_COLUMNS = 2


class _Point(NamedTuple):
    measured: float
    predicted: float
    style: Literal["inside", "outside", "trained"]
    label: str


class _Panel(NamedTuple):
    title: str
    ticks: list[float]
    points: list[_Point]


def build_parity_figure(series: Sequence[EvaluatedSeries], titles: Mapping[str, str]) -> Figure:
    """Return one panel for each target of `titles` that some series reports."""
    stride = ceil(len(series) / MAX_PLOTTED_SERIES)
    panels = []
    for target, title in titles.items():
        points = [_build_point(each, target) for each in series if target in each["measured"]]
        if points := points[::stride]:
            maximum = max(max(point.measured, point.predicted) for point in points)
            panels.append(_Panel(title, _compute_ticks(maximum), points))
    column_count = min(len(panels), MAX_COLUMNS)
    svg = render_template(
        __package__,
        "parity.svg",
        panels=panels,
        column_count=column_count,
        row_count=ceil(len(panels) / column_count),
    )
    caption = (
        "Points above the line are over-predicted. Blue circle: the test is inside its 90% "
        "interval. Orange triangle: it is outside. Grey ring: the version was trained on it."
    )
    sampling = f" One series in {stride} is drawn." if stride > 1 else ""
    return Figure("parity", caption + sampling, Markup(svg))


def _build_point(series: EvaluatedSeries, target: str) -> _Point:
    measured, estimate = series["measured"][target], series["predicted"][target]
    label = f"{series['id']}: measured {measured:.3g}, predicted {estimate['value']:.3g}"
    if series["status"] == "trained_on":
        return _Point(measured, estimate["value"], "trained", label)
    is_inside = estimate["lower"] <= measured <= estimate["upper"]
    return _Point(measured, estimate["value"], "inside" if is_inside else "outside", label)


def _compute_ticks(maximum: float) -> list[float]:
    """Return ticks from 0 to beyond `maximum`, at a step of 1, 2 or 5 times a power of ten."""
    minimum_step = (1.02 * maximum or 1) / MAX_TICK_INTERVALS
    magnitude = 10.0 ** floor(log10(minimum_step))
    step = next(m * magnitude for m in (1, 2, 5, 10) if m * magnitude >= minimum_step)
    return [index * step for index in range(ceil(MAX_TICK_INTERVALS * minimum_step / step) + 1)]
