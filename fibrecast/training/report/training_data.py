"""The sources and statistics of the series that a version was trained on."""

from collections import Counter, defaultdict
from functools import partial

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from fibrecast.core.arrays import Floats
from fibrecast.core.document import Cell, Table, format_fixed
from fibrecast.training.report.context import ReportContext
from fibrecast.training.report.plotting import FigureSpec, ReportElement, create_panels
from fibrecast.training.report.statistics import (
    compute_correlation,
    compute_variance_inflation,
    has_variance,
)

BIN_COUNT = 14


def describe_size(context: ReportContext) -> str:
    """Return the numbers of rows, series and laboratories."""
    results = context.results
    return (
        f"Rows used: {results.row_count:,}. Series, after averaging rows of one laboratory with "
        f"the same inputs: {results.series_count:,}. Laboratories: {results.laboratory_count:,}."
    )


def build_range_table(context: ReportContext) -> Table:
    """Return the tested range of each input."""
    return Table(
        "Outside these ranges, or in a combination unlike any test, a response has a warning and "
        "a wider interval.",
        [
            {"Input": name, "Minimum": f"{low:.4g}", "Maximum": f"{high:.4g}"}
            for name, (low, high) in context.manifest.input_ranges.items()
        ],
    )


def build_source_table(context: ReportContext) -> Table:
    """Return each citation in the training tables, with its laboratory and number of series."""
    counts = Counter(zip(context.data.sources.tolist(), context.data.groups.tolist(), strict=True))
    return Table(
        "The study and source of the series, as the tables give them.",
        [
            {"Study and source": source, "Laboratory": laboratory, "Series": count}
            for (source, laboratory), count in sorted(counts.items())
        ],
    )


def build_statistics_section(context: ReportContext) -> list[ReportElement]:
    """Return statistics, histograms and correlations of the inputs and the targets."""
    columns = context.inputs | context.measured
    inflation = compute_variance_inflation(context.inputs)
    known = {name: values[np.isfinite(values)] for name, values in columns.items()}
    rows: list[dict[str, Cell]] = [
        {
            "Quantity": context.protocol.get_label(name),
            "Series": len(values),
            "Mean": float(values.mean()),
            "SD": float(values.std(ddof=1)) if has_variance(values) else 0,
            "Minimum": float(values.min()),
            "Median": float(np.median(values)),
            "Maximum": float(values.max()),
            "VIF": inflation.get(name),
        }
        for name, values in known.items()
    ]
    elements: list[ReportElement] = [
        Table(
            "Inputs as the model sees them, defaults filled in, and then the measured results. A "
            "variance inflation factor (VIF) above about 5 means that the tests barely separate "
            "that input's effect from the others'. A constant input has none.",
            rows,
        ),
        *(
            f"No test reports {context.protocol.get_symbol(target)}, so it is not validated."
            for target in context.protocol.targets
            if target not in context.measured
        ),
        _build_field_table(context),
        FigureSpec(
            "histograms",
            "Distributions of the inputs and the targets.",
            partial(_draw_histograms, context, known),
        ),
    ]
    varying = {name: v for name, v in columns.items() if np.isfinite(compute_correlation(v, v))}
    if len(varying) > 1:
        caption = "Pearson's correlation, over the series that have both. Constants are omitted."
        elements.append(
            FigureSpec("correlations", caption, partial(_draw_correlations, context, varying))
        )
    return elements


def build_table_notes(context: ReportContext) -> Table | str:
    """Return the notes from reading the tables, which name each excluded row."""
    if notes := context.results.table_notes:
        return Table("Notes from reading the tables.", [{"Note": note} for note in notes])
    return "Every row was used."


def _build_field_table(context: ReportContext) -> Table:
    field_values: dict[str, list[object]] = defaultdict(list)
    for test in context.predictor.model.tests:
        for name, value in test.inputs.items():
            field_values[name].append(value)
    rows: list[dict[str, Cell]] = []
    for name, values in field_values.items():
        counts = Counter(value for value in values if isinstance(value, str)).most_common()
        categories = ", ".join(f"{category} ({count})" for category, count in counts)
        rows.append({"Field": name, "Series": len(values), "Categories": categories})
    return Table("The fields that the tables provide.", rows)


def _draw_histograms(context: ReportContext, columns: dict[str, Floats]) -> Figure:
    figure, panels = create_panels(len(columns), 4, 1.8)
    for axes, (name, values) in zip(panels, columns.items(), strict=True):
        span = (float(values.min()), float(values.max()))
        if not has_variance(values):
            span = (0.5 * values[0], 1.5 * values[0])
        counts, edges = np.histogram(values.astype(np.float64), BIN_COUNT, span)
        axes.stairs(counts, edges, fill=True)
        axes.set_xlabel(context.protocol.get_label(name))
        axes.yaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
    figure.supylabel("Series", fontsize="medium")
    return figure


def _draw_correlations(context: ReportContext, columns: dict[str, Floats]) -> Figure:
    values, names = list(columns.values()), [context.protocol.get_symbol(name) for name in columns]
    matrix = np.array([[compute_correlation(a, b) for b in values[:-1]] for a in values[1:]])
    matrix[np.triu_indices_from(matrix, 1)] = np.nan
    figure, (axes,) = create_panels(1, 1, 0.8 + 0.34 * len(matrix))
    axes.imshow(matrix, cmap="RdBu_r", vmin=-1, vmax=1, aspect="auto", interpolation="nearest")
    for row, column in np.argwhere(np.isfinite(matrix)).tolist():
        r = matrix[row, column]
        text_colour = "white" if abs(r) > 0.6 else "black"
        axes.text(
            column,
            row,
            format_fixed(r, 2),
            color=text_colour,
            ha="center",
            va="center",
            in_layout=False,
        )
    axes.set_xticks(range(len(matrix)), [name.replace(" ", "\n", 1) for name in names[:-1]])
    axes.set_yticks(range(len(matrix)), names[1:])
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    return figure
