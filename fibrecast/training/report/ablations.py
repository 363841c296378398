"""The tables that a material's trainer adds to its results."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from fibrecast.core.document import Cell, Table, format_fixed
from fibrecast.training.report import plotting
from fibrecast.training.report.context import ReportContext
from fibrecast.training.report.formatting import capitalise_first
from fibrecast.training.report.plotting import FigureSpec, ReportElement
from fibrecast.training.trainer import Tables

# A table with this column is plotted. Its other columns are headed "<target>, <input scenario>".
BETA = "β"


def build_trainer_tables(context: ReportContext, tables: Tables) -> list[ReportElement]:
    """Format each of `tables`, and plot any that varies β."""
    elements: list[ReportElement] = []
    for title, rows in tables.items():
        formatted_rows = [
            {
                _format_heading(context, key): (
                    f"{value:g}" if key == BETA else _format_value(context, value)
                )
                for key, value in row.items()
            }
            for row in rows
        ]
        elements.append(Table(f"{title}.", formatted_rows))
        if rows and BETA in rows[0]:
            caption = "The table above, with the values of β evenly spaced."
            elements.append(FigureSpec("beta", caption, partial(_draw_beta_sweep, context, rows)))
    return elements


def _replace_targets(context: ReportContext, text: str) -> str:
    for target in context.protocol.targets:
        text = text.replace(target, context.protocol.get_symbol(target))
    return text


def _format_value(context: ReportContext, value: Cell) -> Cell:
    if isinstance(value, str):
        return _replace_targets(context, value)
    return format_fixed(value) if isinstance(value, float) else value


def _format_heading(context: ReportContext, key: str) -> str:
    heading = _replace_targets(context, key)
    return capitalise_first(key) if heading == key and key.isascii() else heading


def _draw_beta_sweep(context: ReportContext, rows: Sequence[Mapping[str, Cell]]) -> Figure:
    figure, panels = plotting.create_panels(len(context.measured), 2, 2.9)
    for axes, target in zip(panels, context.measured, strict=True):
        for scenario, marker in zip(
            context.results.input_scenarios, plotting.MARKERS, strict=False
        ):
            errors = np.array([row[f"{target}, {scenario}"] for row in rows], float)
            axes.plot(errors, marker=marker, label=f"From {scenario}")
        axes.set_xticks(range(len(rows)), [f"{row[BETA]:g}" for row in rows])
        axes.set(title=context.protocol.get_symbol(target), xlabel=BETA, ylabel=context.metric_name)
        axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
    plotting.add_legend(figure)
    return figure
