"""The style that all figures share, and their rendering to compact PNGs."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from typing import Any

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator
from PIL import Image

from fibrecast.core.document import Table

WIDTH_IN = 9.0
DPI = 150
PALETTE_SIZE = 96
# Okabe and Ito's colours, which are distinguishable by colour-blind readers.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
BLUE, ORANGE = COLOURS[:2]
GREY, LIGHT_GREY = "#555555", "#d5dae0"
MARKERS = "os^DvP<X>"

STYLE: dict[str, Any] = {
    "text.parse_math": False,  # A laboratory's name may have dollar signs in it.
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.formatter.useoffset": False,
    "figure.constrained_layout.h_pad": 0.07,
    "figure.constrained_layout.w_pad": 0.07,
    "legend.frameon": False,
    "lines.markersize": 4,
}


@dataclass(frozen=True)
class FigureSpec:
    """A figure that is drawn only when it is rendered."""

    name: str
    caption: str
    draw: Callable[[], Figure]


type ReportElement = str | Table | FigureSpec


def create_panels(
    panel_count: int, column_count: int, row_height_in: float, *, share_y: bool = False
) -> tuple[Figure, list[Axes]]:
    """Return a figure of the page's width, and its panels in row order."""
    row_count = -(-panel_count // column_count)
    figure = Figure((WIDTH_IN, row_count * row_height_in), DPI, layout="constrained")
    panels = list(figure.subplots(row_count, column_count, squeeze=False, sharey=share_y).flat)
    for unused in panels[panel_count:]:
        unused.remove()
    for axes in panels[:panel_count]:
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    return figure, panels[:panel_count]


def set_logarithmic_ticks(axis: Axis) -> None:
    """Mark a logarithmic axis in plain numbers, at 1, 2, 5, 10 and so on."""
    axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_locator(NullLocator())


def label_rows(axes: Axes, names: list[str]) -> None:
    """Label the heights 0, 1, 2… from the top down."""
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)


def add_legend(figure: Figure) -> None:
    """Add one legend below the panels, with an entry for each distinct label."""
    entries = {
        name: handle
        for axes in figure.axes
        for handle, name in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if entries:
        figure.legend(entries.values(), entries, loc="outside lower center", ncols=4)


def render_png(spec: FigureSpec) -> bytes:
    """Draw `spec`, ignoring the user's matplotlib settings."""
    with style.context(["default", STYLE]), warnings.catch_warnings():
        # The font lacks some scripts. The table beside such a figure has the names in full.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        pixels, size = FigureCanvasAgg(spec.draw()).print_to_buffer()  # type: ignore[no-untyped-call]
    image = Image.frombytes("RGBA", size, pixels).convert("RGB")
    file = BytesIO()
    image.quantize(PALETTE_SIZE, Image.Quantize.MAXCOVERAGE).save(file, "PNG")
    return file.getvalue()
