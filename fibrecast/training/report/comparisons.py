"""Figures that compare held-out predictions with the tests and with each other."""

from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fibrecast.evaluation.metrics import is_covered
from fibrecast.evaluation.protocol import MODEL_NAME
from fibrecast.training.report import plotting
from fibrecast.training.report.context import ReportContext
from fibrecast.training.report.plotting import (
    BLUE,
    GREY,
    LIGHT_GREY,
    ORANGE,
    FigureSpec,
    create_panels,
)
from fibrecast.training.report.statistics import compute_correlation
from fibrecast.training.splits import PRIMARY_SCHEME

TAYLOR_RADIUS = 1.5
TAYLOR_CORRELATIONS = (0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


def build_parity_figure(context: ReportContext) -> FigureSpec:
    """Return predicted against measured, for each input scenario and target."""
    panel_keys = [
        (scenario, target)
        for scenario in context.results.input_scenarios
        for target in context.measured
    ]

    def draw_figure() -> Figure:
        figure, panels = create_panels(len(panel_keys), 4, 2.9)
        for axes, (scenario, target) in zip(panels, panel_keys, strict=True):
            measured = context.measured[target]
            estimates = context.get_estimates(scenario, target)
            value, inside = estimates[0], is_covered(estimates, measured)
            axis_max = 1.06 * np.nanmax([measured, value])
            axes.yaxis.set_major_locator(axes.xaxis.get_major_locator())
            axes.plot([0, axis_max], [0, axis_max], color=GREY, linewidth=0.8)
            for rows, marker, colour, opacity, side in (
                (inside, "o", BLUE, 0.5, "inside"),
                (~inside, "^", ORANGE, 1, "outside"),
            ):
                (points,) = axes.plot(measured[rows], value[rows], marker, color=colour, mew=0)
                points.set(alpha=opacity, label=f"Test {side} its 90% interval")
            title = context.protocol.get_label(target) + (
                f"\nfrom {scenario}" if len(context.results.input_scenarios) > 1 else ""
            )
            axes.set(xlim=(0, axis_max), ylim=(0, axis_max), title=title, xlabel="Measured")
        panels[0].set_ylabel("Predicted")
        plotting.add_legend(figure)
        return figure

    caption = (
        f"Predictions against tests, {PRIMARY_SCHEME}. Points above the line are over-predicted."
    )
    return FigureSpec("parity", caption, draw_figure)


def build_error_reduction_figure(context: ReportContext) -> FigureSpec:
    """Return fibrecast's error reduction over each other method, with its interval."""
    reductions = {
        (scores.method, scores.target): scores.error_reduction
        for scores in context.results.select_scores()
        if scores.error_reduction
    }
    methods = list(dict.fromkeys(method for method, _ in reductions))

    def draw_figure() -> Figure:
        count = len(context.measured)
        figure, panels = create_panels(count, count, 1.1 + 0.24 * len(methods), share_y=True)
        target_panels = dict(zip(context.measured, panels, strict=True))
        for target, axes in target_panels.items():
            axes.axvline(0, color=GREY, linewidth=0.8)
            axes.set(xlim=(-100, 100), xticks=(-50, 0, 50))
            axes.set_title(context.protocol.get_symbol(target))
        for (method, target), reduction in reductions.items():
            axes, height = target_panels[target], methods.index(method)
            estimate, lower, upper = np.maximum(100 * np.array(reduction), -100)
            inconclusive = lower <= 0 <= upper or target in context.sparse_targets
            colour = GREY if inconclusive else BLUE if lower > 0 else ORANGE
            axes.plot([lower, upper], [height, height], color=colour)
            axes.plot(estimate, height, "o" if estimate > -100 else "<", c=colour, clip_on=False)
        plotting.label_rows(panels[0], methods)
        figure.supxlabel(f"Reduction in {context.metric_name} by fibrecast (%)", fontsize="medium")
        return figure

    caption = (
        "Error reduction over each method, with 95% intervals, clipped at −100%; "
        f"{context.protocol.design_scenario}. Blue: fibrecast is better. Orange: the method is "
        "better. Grey: inconclusive, or too few laboratories."
    )
    return FigureSpec("baselines", caption, draw_figure)


def build_taylor_figure(context: ReportContext) -> FigureSpec:
    """Return each method's correlation with the tests, and its SD relative to theirs."""
    scenario = context.protocol.design_scenario

    def draw_figure() -> Figure:
        figure, panels = create_panels(
            len(context.measured), 2, 5.2 if len(context.measured) < 3 else 4.6
        )
        for axes, (target, measured) in zip(panels, context.measured.items(), strict=True):
            _draw_taylor_axes(axes, context.protocol.get_symbol(target))
            styles = zip(cycle(plotting.MARKERS), cycle(plotting.COLOURS[1:]))
            for name, predicted in context.get_predictions(scenario, target).items():
                marker, colour = ("*", BLUE) if name == MODEL_NAME else next(styles)
                if not (r := compute_correlation(predicted, measured)) >= 0:
                    continue
                both = np.isfinite(predicted + measured)
                sd_ratio = predicted[both].std() / measured[both].std()
                if sd_ratio <= TAYLOR_RADIUS:
                    style = {"ms": 11} if name == MODEL_NAME else {"ms": 6, "mfc": "none"}
                    position = sd_ratio * r, sd_ratio * np.sqrt(1 - r**2)
                    axes.plot(*position, marker, color=colour, mew=1.2, label=name, **style)
        plotting.add_legend(figure)
        return figure

    caption = (
        f"Taylor diagram, {PRIMARY_SCHEME}; {scenario}. The distance to the tests' point is the "
        "error without bias; dashed arcs are a quarter of the tests' SD apart. A method is omitted "
        f"if its correlation is negative or undefined, or its SD ratio exceeds {TAYLOR_RADIUS}."
    )
    return FigureSpec("taylor", caption, draw_figure)


def _draw_taylor_axes(axes: Axes, title: str) -> None:
    unit_arc = np.exp(1j * np.linspace(0, np.pi, 181))
    for radius, colour in (0.5, LIGHT_GREY), (1, LIGHT_GREY), (TAYLOR_RADIUS, GREY):
        arc = radius * unit_arc[:91]
        axes.plot(arc.real, arc.imag, color=colour, linewidth=0.8)
    for error in 0.25, 0.5, 0.75, 1:
        arc = 1 + error * unit_arc
        arc = arc[np.abs(arc) <= TAYLOR_RADIUS]
        axes.plot(arc.real, arc.imag, "--", color=LIGHT_GREY, linewidth=0.8)
    for r in TAYLOR_CORRELATIONS:
        x, y = TAYLOR_RADIUS * r, TAYLOR_RADIUS * np.sqrt(1 - r**2)
        axes.plot([0, x], [0, y], color=LIGHT_GREY, linewidth=0.5)
        axes.text(1.015 * x, 1.015 * y, f"{r:g}", fontsize="small")
    axes.text(1.22, 1.2, "Correlation", rotation=-45, ha="center", va="center")
    axes.plot(1, 0, "o", color="black", ms=6, clip_on=False, label="The tests")
    limits, ticks = (0, 1.1 * TAYLOR_RADIUS), (0, 0.5, 1, TAYLOR_RADIUS)
    axes.set(xlim=limits, ylim=limits, xticks=ticks, yticks=ticks, box_aspect=1)
    axes.text(TAYLOR_RADIUS, TAYLOR_RADIUS, title, fontsize="large", ha="center")
    axes.set_xlabel("SD of predictions / SD of tests")
    axes.spines[["left", "bottom"]].set_bounds(0, TAYLOR_RADIUS)
