"""fibrecast's error on each held-out laboratory."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure

from fibrecast.core.arrays import Floats
from fibrecast.core.document import Cell, Table, format_fixed
from fibrecast.evaluation.metrics import compute_scores
from fibrecast.training.report import plotting
from fibrecast.training.report.context import ReportContext
from fibrecast.training.report.plotting import FigureSpec, ReportElement

MAX_PLOTTED_LABORATORIES = 25
MAX_PLOTTED_NAME_LENGTH = 24
RATIO_TICKS = (0.25, 0.5, 1, 2, 4)


def build_laboratory_section(context: ReportContext) -> list[ReportElement]:
    """Return a figure of the largest laboratories, and a table of all."""
    protocol, names = context.protocol, context.laboratories
    predicted = {
        target: context.get_estimates(protocol.design_scenario, target)[0]
        for target in context.measured
    }
    rows = []
    for number, name in enumerate(names, 1):
        mask = context.data.groups == name
        row: dict[str, Cell] = {"No.": number, "Laboratory": name, "Series": int(mask.sum())}
        for target, measured in context.measured.items():
            scores = compute_scores(predicted[target][mask], measured[mask])
            error = scores.get_error(protocol.metric) if scores else None
            symbol = protocol.get_symbol(target)
            row[f"{context.metric_name} {symbol}"] = format_fixed(error, 2)
            row[f"MEAN {symbol}"] = format_fixed(scores.ratio_mean if scores else None, 2)
        rows.append(row)
    plotted = names[:MAX_PLOTTED_LABORATORIES]
    scope = "" if plotted == names else f" of the {MAX_PLOTTED_LABORATORIES} largest laboratories"
    caption = (
        f"Each series{scope}, with its laboratory held out; {protocol.design_scenario}. A ratio "
        "above 1 is over-predicted. A ratio beyond the axis is drawn at its end."
    )
    return [
        FigureSpec("laboratories", caption, partial(_draw_ratios, context, predicted, plotted)),
        Table("The error, and the mean of prediction / test, in each laboratory.", rows),
    ]


def _draw_ratios(context: ReportContext, predicted: dict[str, Floats], names: list[str]) -> Figure:
    count = len(predicted)
    figure, panels = plotting.create_panels(count, count, 1.1 + 0.21 * len(names), share_y=True)
    heights = np.array([names.index(g) if g in names else np.nan for g in context.data.groups])
    for axes, (target, measured) in zip(panels, context.measured.items(), strict=True):
        with np.errstate(divide="ignore"):  # A measured 0 is drawn at the end of the axis.
            ratios = np.clip(predicted[target] / measured, RATIO_TICKS[0], RATIO_TICKS[-1])
        axes.axvline(0, color=plotting.GREY, linewidth=0.8)
        axes.plot(np.log2(ratios), heights, "o", alpha=0.5, mew=0)
        axes.set_xticks(np.log2(RATIO_TICKS), [f"{tick:g}" for tick in RATIO_TICKS])
        axes.set(xlim=(-2.1, 2.1), title=context.protocol.get_symbol(target))
        axes.grid(axis="y", color=plotting.LIGHT_GREY, linewidth=0.5)
    labels = [f"{number}. {_truncate_name(name)}" for number, name in enumerate(names, 1)]
    plotting.label_rows(panels[0], labels)
    figure.supxlabel("Prediction / test", fontsize="medium")
    return figure


def _truncate_name(name: str) -> str:
    name = "".join(character if character.isprintable() else " " for character in name)
    fits = len(name) <= MAX_PLOTTED_NAME_LENGTH
    return name if fits else name[: MAX_PLOTTED_NAME_LENGTH - 1] + "…"
