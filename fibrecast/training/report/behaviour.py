"""Input importance and partial dependence of the final model. Neither is held out."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure

from fibrecast.training.report import plotting
from fibrecast.training.report.context import ReportContext
from fibrecast.training.report.plotting import FigureSpec
from fibrecast.training.report.statistics import Sweep, compute_sweeps

IN_SAMPLE_NOTE = "of the final model on its own training series, not held out"
# An input whose maximum / minimum exceeds this gets a logarithmic axis.
LOG_AXIS_MIN_RATIO = 10


def build_sweep_figures(context: ReportContext) -> list[FigureSpec]:
    """Return importance and partial dependence, unless no input varies."""
    sweeps = compute_sweeps(context.predictor, context.data.items)
    if not sweeps:
        return []
    return [
        FigureSpec(
            "importance",
            f"Importance, {IN_SAMPLE_NOTE}: the typical change of a prediction if one input takes "
            "its value from another series.",
            partial(_draw_importance, context, sweeps),
        ),
        FigureSpec(
            "dependence",
            f"Partial dependence, {IN_SAMPLE_NOTE}: the geometric mean prediction when "
            "an input has one value in every series. Ticks mark tested values. Where inputs are "
            "correlated, this includes untested combinations.",
            partial(_draw_dependence, context, sweeps),
        ),
    ]


def _format_input_label(context: ReportContext, text: str, sweep: Sweep) -> str:
    count = len(sweep.tested)
    return text if count == len(context.data.items) else f"{text}, {count} series"


def _draw_importance(context: ReportContext, sweeps: dict[str, Sweep]) -> Figure:
    order = sorted(sweeps, key=lambda name: -sweeps[name].importance[0])
    count = len(context.protocol.targets)
    figure, panels = plotting.create_panels(count, count, 1 + 0.25 * len(order), share_y=True)
    for column, (axes, target) in enumerate(zip(panels, context.protocol.targets, strict=True)):
        changes_pct = [100 * sweeps[name].importance[column] for name in order]
        axes.bar_label(axes.barh(range(len(order)), changes_pct, 0.65), fmt="%.1f", padding=2)
        axes.set(title=context.protocol.get_symbol(target), xlim=(0, 1.25 * max(1, *changes_pct)))
    plotting.label_rows(
        panels[0],
        [
            _format_input_label(context, context.protocol.get_symbol(name), sweeps[name])
            for name in order
        ],
    )
    figure.supxlabel("Typical change in the prediction (%)", fontsize="medium")
    return figure


def _draw_dependence(context: ReportContext, sweeps: dict[str, Sweep]) -> Figure:
    figure, panels = plotting.create_panels(len(sweeps), 3, 2.4, share_y=True)
    for axes, (name, sweep) in zip(panels, sweeps.items(), strict=True):
        for column, target in enumerate(context.protocol.targets):
            line = sweep.grid, sweep.dependence[:, column]
            axes.plot(
                *line,
                marker=plotting.MARKERS[column],
                ms=3,
                lw=1.2,
                label=context.protocol.get_label(target),
            )
        ticks = np.unique(sweep.tested)
        transform = axes.get_xaxis_transform()
        axes.plot(ticks, np.full(len(ticks), 0.025), "|", color=plotting.GREY, transform=transform)
        axes.set_xlabel(_format_input_label(context, context.protocol.get_label(name), sweep))
        axes.grid(axis="y", color=plotting.LIGHT_GREY, linewidth=0.5)
        if sweep.grid[-1] > LOG_AXIS_MIN_RATIO * sweep.grid[0] > 0:
            axes.set_xscale("log")
            plotting.set_logarithmic_ticks(axes.xaxis)
    plotted = np.concatenate(
        [sweep.dependence[:, : len(context.protocol.targets)] for sweep in sweeps.values()]
    )
    panels[0].set(yscale="log", ylim=(plotted.min() / 1.6, plotted.max() * 1.6))
    plotting.set_logarithmic_ticks(panels[0].yaxis)
    figure.supylabel("Prediction (logarithmic scale)", fontsize="medium")
    plotting.add_legend(figure)
    return figure
