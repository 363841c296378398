"""The printable HTML report of a plant's log, with a control chart for each mix."""

from dataclasses import dataclass
from math import ceil, floor, log10

from markupsafe import Markup

from fibrecast.core.document import Figure, Table, render_report, render_template
from fibrecast.materials.sfrc.codes.en14651 import SYMBOLS
from fibrecast.materials.sfrc.plant.responses import ControlChart, MixSummary, PlantResponse
from fibrecast.materials.sfrc.plant.tables import build_alarm_rows, build_mix_rows, format_extent

# The drawing area of a chart, in SVG user units.
PLOT_LEFT, PLOT_WIDTH = 48, 660
MEAN_PANEL_HEIGHT, CUSUM_PANEL_HEIGHT = 120, 60
CUSUM_AXIS_MAX = 1.5
DATE_TICK_COUNT = 6
CHART_CAPTION = (
    "Series means in order of testing. Grey: the mean of the period, and control limits at three "
    "standard errors. Green, dashed: the mean that the target needs. Red: an alarm, which the "
    "CUSUM raises above 1."
)
METHOD = (
    "Classes follow fib Model Code 2010, 5.6.3, from the characteristic values of EN 1990 Annex D. "
    "The latest results are the last 10 series, or 30 beams if that is more, and none from before "
    "the mix's last change. The margin is that of the targeted strength that has the least."
)

type Values = list[float | None]


@dataclass(frozen=True)
class Panel:
    """One panel of a chart. Coordinates are in SVG user units, from the panel's top left."""

    title: str
    height: int
    ticks: list[tuple[float, str]]
    # Each line's style name and points.
    lines: list[tuple[str, list[tuple[float, float]]]]


def render_plant_report(response: PlantResponse) -> str:
    """Return one self-contained HTML page."""
    alarms = build_alarm_rows(response)
    sections: dict[str, list[str | Table | Figure]] = {
        "Mixes": [Table("Class, scatter and margin", build_mix_rows(response)), METHOD],
        "Changes": [Table("Detected changes", alarms) if alarms else "No change was detected."],
        "Control charts": [
            CHART_CAPTION,
            *(
                Figure(f"mix-{index}", _format_caption(mix), _render_chart(mix))
                for index, mix in enumerate(response["mixes"])
                if mix["chart"]["strengths"]
            ),
        ],
    }
    return render_report("Plant log", format_extent(response), response["warnings"], sections)


def _format_caption(mix: MixSummary) -> str:
    shown_count = len(mix["chart"]["dates"])
    extent = f"the last {shown_count} of " if shown_count < mix["n_series"] else ""
    return f"{mix['label']}: {extent}{mix['n_series']} series"


def _render_chart(mix: MixSummary) -> Markup:
    chart = mix["chart"]
    count = len(chart["dates"])
    xs = [round(PLOT_LEFT + PLOT_WIDTH * (index + 0.5) / count, 1) for index in range(count)]
    tick_step = ceil(count / DATE_TICK_COUNT)
    markup = render_template(
        __package__,
        "control_chart.svg",
        label=mix["label"],
        left=PLOT_LEFT,
        right=PLOT_LEFT + PLOT_WIDTH,
        panels=_build_panels(chart, xs),
        alarm_xs=[xs[index] for index in chart["alarm_indices"]],
        date_ticks=list(zip(xs, chart["dates"], strict=True))[::tick_step],
    )
    return Markup(markup)


def _build_panels(chart: ControlChart, xs: list[float]) -> list[Panel]:
    panels = []
    for name, values in chart["strengths"].items():
        lines: list[tuple[str, Values]] = [
            ("limit", values["lower_limit_mpa"]),
            ("limit", values["upper_limit_mpa"]),
            ("centre", values["centre_mpa"]),
            ("target", [values["required_mean_mpa"]] * len(xs)),
            ("mean", values["mean_mpa"]),
        ]
        max_mpa = max(value or 0.1 for _, line in lines for value in line)
        title = f"{SYMBOLS[name]} (MPa)"
        panels.append(_build_panel(title, MEAN_PANEL_HEIGHT, max_mpa, xs, lines))
    cusums = zip(*(values["cusum"] for values in chart["strengths"].values()), strict=True)
    lines = [
        ("threshold", [1.0] * len(xs)),
        ("cusum", [min(max(c), CUSUM_AXIS_MAX) for c in cusums]),
    ]
    return [*panels, _build_panel("CUSUM", CUSUM_PANEL_HEIGHT, CUSUM_AXIS_MAX, xs, lines)]


def _build_panel(
    title: str, height: int, max_value: float, xs: list[float], lines: list[tuple[str, Values]]
) -> Panel:
    decade = 10 ** floor(log10(max_value / 5))
    step = next(factor * decade for factor in (1, 2, 5, 10) if 5 * factor * decade >= max_value)
    tick_count = ceil(max_value / step)

    def compute_y(value: float) -> float:
        return round(height * (1 - value / (tick_count * step)), 1)

    return Panel(
        title,
        height,
        [(compute_y(index * step), f"{index * step:g}") for index in range(tick_count + 1)],
        [
            (style, [(x, compute_y(y)) for x, y in zip(xs, ys, strict=True) if y is not None])
            for style, ys in lines
        ],
    )
