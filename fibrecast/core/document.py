"""Self-contained, printable HTML reports made of paragraphs, tables and figures."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from markupsafe import Markup

MISSING = "–"

type Cell = str | int | float | None


@dataclass(frozen=True)
class Table:
    """Rows keyed by column heading. A row may omit a column."""

    caption: str
    rows: Sequence[Mapping[str, Cell]]

    @property
    def columns(self) -> dict[str, bool]:
        """Each heading, and whether all of its cells are numeric."""
        headings = dict.fromkeys(heading for row in self.rows for heading in row)
        return {
            heading: all(re.match(r"[-+−–∞\d]", format_cell(row.get(heading))) for row in self.rows)
            for heading in headings
        }


@dataclass(frozen=True)
class Figure:
    """An inline `<svg>` or `<img>` element. `name` is its id in the page."""

    name: str
    caption: str
    markup: Markup


type Element = str | Table | Figure


def render_report(
    title: str, summary: str, warnings: Sequence[str], sections: Mapping[str, Sequence[Element]]
) -> str:
    """Return one HTML page with no external resources. Empty sections are omitted."""
    return render_template(
        __package__,
        "report.html",
        title=title,
        summary=summary,
        warnings=warnings,
        sections={heading: elements for heading, elements in sections.items() if elements},
    )


def render_template(package: str, template_name: str, /, **context: object) -> str:
    """Render a file in the `templates` directory of `package`. HTML and SVG are autoescaped."""
    # Imported on first use, because it would slow the start of the service.
    from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

    environment = Environment(
        loader=PackageLoader(package),
        autoescape=select_autoescape(("html", "svg")),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["format_cell"] = format_cell
    environment.tests["table"] = lambda element: isinstance(element, Table)
    return environment.get_template(template_name).render(context)


def format_cell(value: Cell) -> str:
    """Format a float to three significant figures or the nearest unit; pass other cells through."""
    if not isinstance(value, float):
        return MISSING if value is None else str(value)
    if not math.isfinite(value):
        return "∞" if value > 0 else MISSING
    text = f"{value:.0f}" if abs(value) >= 99.95 or not value else f"{value:#.3g}"
    return text.replace("-", "−")


def format_fixed(value: float | None, decimals: int = 3) -> str:
    """Format `value` with a fixed number of decimals."""
    return MISSING if value is None else f"{value:z.{decimals}f}".replace("-", "−")


def format_percent(fraction: float | None, decimals: int = 1) -> str:
    """Format `fraction` as a percentage."""
    return MISSING if fraction is None else f"{format_fixed(100 * fraction, decimals)}%"
