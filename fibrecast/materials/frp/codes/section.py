"""The geometry of a circular or rectangular section with longitudinal bars."""

from math import pi, sqrt
from typing import NamedTuple

from fibrecast.materials.frp.codes.calculation import (
    DERIVED,
    Calculation,
    Clause,
    Equation,
    Rule,
    cite_own_rule,
)

# The codes take Ag = b·h. Rounded corners that remove more than this fraction are deducted.
MAX_NEGLECTED_CORNER_FRACTION = 0.02
MAX_SIDE_MM = 900
MIN_CORNER_RADIUS_MM = 20

CIRCLE_AREA = Equation("gross_area_mm2", "Gross area", "Ag", "mm²", "π × {D}^2 / 4", DERIVED)
RECTANGLE_AREA = CIRCLE_AREA._replace(formula="{b} × {h}")
ROUNDED_AREA = CIRCLE_AREA._replace(
    title="Gross area, less the rounded corners", formula="{b} × {h} − (4 − π) × {r}^2"
)
STEEL_AREA = Equation(
    "steel_area_mm2", "Area of bars", "As", "mm²", "{nb} × π × {db}^2 / 4", DERIVED
)
STEEL_RATIO = Equation("steel_ratio", "Steel ratio", "ρg", "", "{As} / {Ag}", DERIVED)
CIRCLE_GYRATION = Equation(
    "gyration_radius_mm", "Radius of gyration", "i", "mm", "{D} / 4", DERIVED
)
RECTANGLE_GYRATION = CIRCLE_GYRATION._replace(formula="{b} / √(12)")
ROUNDED_GYRATION = CIRCLE_GYRATION._replace(
    title="Radius of gyration, as for the inscribed circle", formula="{b} / 4"
)


class Section(NamedTuple):
    """A section. A circle has both sides equal to its diameter, and no corner radius."""

    short_side_mm: float
    long_side_mm: float
    corner_radius_mm: float | None
    gross_area_mm2: float
    gyration_radius_mm: float
    steel_area_mm2: float

    @property
    def is_circular(self) -> bool:
        """Whether the section is a circle."""
        return self.corner_radius_mm is None

    @property
    def steel_ratio(self) -> float:
        """ρg = As / Ag."""
        return self.steel_area_mm2 / self.gross_area_mm2

    @property
    def perimeter_mm(self) -> float:
        """The length of one ply, without its overlap."""
        radius = self.short_side_mm / 2 if self.corner_radius_mm is None else self.corner_radius_mm
        return 2 * (self.short_side_mm + self.long_side_mm) - (8 - 2 * pi) * radius

    @property
    def flat_sides_mm(self) -> tuple[float, float]:
        """b − 2r and h − 2r of a rectangle: the spans over which the confinement arches."""
        corners_mm = 2 * (self.corner_radius_mm or 0)
        return self.short_side_mm - corners_mm, self.long_side_mm - corners_mm

    @property
    def unconfined_area_mm2(self) -> float:
        """The area under the four parabolas that leave a rectangle's corners at 45°."""
        flat_b, flat_h = self.flat_sides_mm
        return (flat_b**2 + flat_h**2) / 3


def build_circle(diameter_mm: float, steel_area_mm2: float = 0.0) -> Section:
    """Return a circular section."""
    area_mm2 = pi * diameter_mm**2 / 4
    return Section(diameter_mm, diameter_mm, None, area_mm2, diameter_mm / 4, steel_area_mm2)


def build_rectangle(
    width_mm: float, depth_mm: float, corner_radius_mm: float, steel_area_mm2: float = 0.0
) -> Section:
    """Return a rectangular section, whichever of `width_mm` and `depth_mm` is the longer."""
    b, h = sorted((width_mm, depth_mm))
    corners_mm2 = (4 - pi) * corner_radius_mm**2
    if corners_mm2 > MAX_NEGLECTED_CORNER_FRACTION * b * h:
        return Section(b, h, corner_radius_mm, b * h - corners_mm2, b / 4, steel_area_mm2)
    return Section(b, h, corner_radius_mm, b * h, b / sqrt(12), steel_area_mm2)


def record_section(calculation: Calculation, section: Section) -> None:
    """Record the areas and the radius of gyration of `section`."""
    if section.is_circular:
        area, gyration = CIRCLE_AREA, CIRCLE_GYRATION
    elif section.gross_area_mm2 < section.short_side_mm * section.long_side_mm:
        area, gyration = ROUNDED_AREA, ROUNDED_GYRATION
    else:
        area, gyration = RECTANGLE_AREA, RECTANGLE_GYRATION
    calculation.record(area, section.gross_area_mm2)
    calculation.record(STEEL_AREA, section.steel_area_mm2)
    calculation.record(STEEL_RATIO, section.steel_ratio)
    calculation.record(gyration, section.gyration_radius_mm)


class RectangleLimits:
    """The proportions beyond which a code counts no confinement of a rectangle."""

    def __init__(
        self, max_side_ratio: float, side_clause: Clause, corner_clause: Clause | None = None
    ) -> None:
        self._max_side_ratio = max_side_ratio
        remedy = "Reshape the section to a circle, or strengthen it with a concrete or steel jacket"
        self._side_ratio = Rule("side_ratio", "h/b", "≤", side_clause, "depth_mm", remedy)
        self._size = Rule("size", "h in mm", "≤", side_clause, "depth_mm", remedy)
        self._corner_radius = Rule(
            "corner_radius",
            "r in mm",
            "≥",
            corner_clause or cite_own_rule("as CNR-DT 200 4.8.2.2"),
            "corner_radius_mm",
            f"Round the corners to a radius of at least {MIN_CORNER_RADIUS_MM} mm",
        )

    def check(self, calculation: Calculation, section: Section) -> None:
        """Check the side ratio, size and corner radius. A circle has no such limits."""
        if section.corner_radius_mm is not None:
            ratio = section.long_side_mm / section.short_side_mm
            calculation.check(self._side_ratio, ratio, self._max_side_ratio)
            calculation.check(self._size, section.long_side_mm, MAX_SIDE_MM)
            calculation.check(self._corner_radius, section.corner_radius_mm, MIN_CORNER_RADIUS_MM)
