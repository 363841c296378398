"""The notation of drawings for a section and its bars, in mm: `400x600`, `Ø400` and `8T20`."""

import re

from fibrecast.core.column_names import Designation, DesignationValues, Requirement

DIAMETER_SIGN = r"(?:[ø⌀∅φϕ]|dia\.?)"
RECTANGLE = re.compile(r"(\d{2,4}) ?[x×*/] ?(\d{2,4})(?: ?mm)?", re.IGNORECASE)
CIRCLE = re.compile(
    rf"(?:{DIAMETER_SIGN}|d ?=) ?(\d{{2,4}})(?: ?mm)?|(\d{{2,4}})(?: ?mm)? ?{DIAMETER_SIGN}",
    re.IGNORECASE,
)
# The letter names a steel grade that differs between countries, so it does not set fyk_mpa.
BARS = re.compile(
    rf"(\d{{1,3}}) ?-? ?(?:{DIAMETER_SIGN}|ha|[thyn]) ?(\d{{1,2}})(?: ?mm)?", re.IGNORECASE
)
BAR_FIELDS = ("bar_count", "bar_diameter_mm")


def parse_section_size(text: str) -> DesignationValues | None:
    """Return the sides of `400x600`, or the diameter of `Ø400`."""
    if match := RECTANGLE.fullmatch(text):
        return {"width_mm": float(match[1]), "depth_mm": float(match[2])}
    if match := CIRCLE.fullmatch(text):
        return {"diameter_mm": float(match[1] or match[2])}
    return None


def parse_bars(text: str) -> DesignationValues:
    """Return the count and diameter of `8T20`. Other text, such as `4T25+4T20`, requires both."""
    if match := BARS.fullmatch(text):
        return dict(zip(BAR_FIELDS, map(float, match.groups()), strict=True))
    return dict.fromkeys(BAR_FIELDS, Requirement.REQUIRED)


DESIGNATIONS = (
    Designation(
        "section_size",
        "Section size",
        "size; column size; section; cross-section; dimensions; b x h; Querschnitt",
        ("diameter_mm", "width_mm", "depth_mm"),
        parse_section_size,
    ),
    Designation(
        "bar_designation",
        "Longitudinal bars",
        "reinforcement; main bars; main reinforcement; vertical bars; longitudinal reinforcement; "
        "Bewehrung",
        BAR_FIELDS,
        parse_bars,
    ),
)
